/* Decides which files a conversion writes, and which of them must be put in place together. It
 * changes nothing on the disk. */
#ifndef VTKP_CONVERT_PLAN_H
#define VTKP_CONVERT_PLAN_H

#include "convert/survey.h"

struct vtkp_planned_file {
    const struct vtkp_original *original;
    const char *path, *real;
    /* An index that gets a new name has a path for each part, or NULL for a part without a file. In
     * place, the whole list is NULL. */
    const char **part_paths;
    const char *folder; /* If it is set, this folder for the parts may have to be made. */
    bool exists;
    bool is_withdrawn; /* The older index is made unreadable while the files of its unit change. */
    int64_t unit, number;
};

/* The caller sets the survey, `is_in_place` and the allocators, and leaves the rest zero. */
struct vtkp_plan {
    struct vtkp_survey *survey;
    bool is_in_place;
    /* It has a pointer to each planned file. They are sorted by unit, and within a unit each index
     * follows its parts. */
    struct vtkp_buffer outputs;
    /* A union-find forest: each unit has the number of an earlier one that it joins, or else its
     * own. */
    struct vtkp_buffer units;
    struct vtkp_buffer text;
    struct vtkp_map locations;
};

/* Plans the outputs, and lists them in the context's report. */
int vtkp_make_plan(struct vtkp_plan *plan, const char *out);

/* Tells whether a collection is to be written as JSON instead of XML. */
VTKP_INLINE bool vtkp_is_json_series(enum vtkp_file_form form, const char *path)
{
    return form == VTKP_COLLECTION && path && vtkp_has_extension(path, "series");
}

VTKP_INLINE int64_t vtkp_output_total(const struct vtkp_plan *plan)
{
    return (int64_t)(plan->outputs.size / sizeof(void *));
}

VTKP_INLINE struct vtkp_planned_file *vtkp_output_at(const struct vtkp_plan *plan, int64_t index)
{
    return ((struct vtkp_planned_file **)(void *)plan->outputs.bytes)[index];
}

#endif
