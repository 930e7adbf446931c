/* Finds all the files below an index, and checks their sizes. Each is opened once, however often it
 * is listed, and only a small record of it stays. */
#ifndef VTKP_CONVERT_SURVEY_H
#define VTKP_CONVERT_SURVEY_H

#include "convert/location.h"
#include "read/reader.h"

struct vtkp_original {
    const char *name; /* It is the path by which the file was first reached. */
    enum vtkp_file_form form;
    const struct vtkp_kind *kind;
    const char *extension; /* A copy gets this one. */
    bool is_xml;
    struct vtkp_identity identity;
    int64_t size, part_count;
    /* Progress is counted in this: the size of an XML file, or that of the values of any other. */
    int64_t work;
    /* A step or a block that lies inside another file has the record of that file, and its number
     * among the parts there. */
    const struct vtkp_original *container;
    int64_t number;
    /* An index has a record for each entry, or NULL if the entry has no file. */
    struct vtkp_original **parts;
    /* A serial file with hard links has the record of the first of them, which may be its own. */
    struct vtkp_original *first_link;
    const char *fault; /* If it is set, the file is skipped for this reason. */
    /* If an index reaches the file by an absolute path, a link or a way out of its folder, this
     * says so for a notice. Otherwise it is NULL. */
    const char *detour;
    bool declares_float64, is_unfinished;
    /* The plan sets these. */
    bool is_planned;
    struct vtkp_planned_file *output;
    /* The first of several hard links notes which of them was converted, and where it is staged. */
    const struct vtkp_planned_file *converted_link;
    const char *staged_link;
};

/* The caller sets the context and the allocators, and leaves the rest zero. */
struct vtkp_survey {
    vtkp_context *context;
    struct vtkp_arena arena;
    struct vtkp_location location; /* All look-ups share this, to reuse its buffers. */
    struct vtkp_map originals;
    /* It pays for copying the files, while the budget of the top reader pays for checking them. */
    struct vtkp_budget budget;
    struct vtkp_original *top;
    /* If it is set, it is told how many entries of the top index are done. It may fail. */
    int (*note_progress)(void *user, int64_t parts);
    void *user;
};

/* `top` comes from vtkp_open_listing(). */
int vtkp_survey_files(struct vtkp_survey *survey, vtkp_reader *top);

/* Gives the extension of the file that converting makes of this one. */
const char *vtkp_converted_extension(const vtkp_reader *reader);

/* Tells whether option skip-unreadable excuses a file that has failed with this status. */
bool vtkp_may_skip(const vtkp_context *context, int status);

/* Tells whether one of the files is at the location. */
bool vtkp_is_original(const struct vtkp_survey *survey, const struct vtkp_location *location);

#endif
