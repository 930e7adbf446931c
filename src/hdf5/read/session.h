/* An open HDF5 file, which its steps and blocks share, and one run of calls into it. */
#ifndef VTKP_HDF5_READ_SESSION_H
#define VTKP_HDF5_READ_SESSION_H

#include "hdf5/objects.h"
#include "read/budget.h"

/* This many datasets stay open. That is enough for the arrays of a step, and too few for linked
 * files to use up the descriptors. */
enum { VTKP_H5_OPEN_DATASETS = 64 };

/* What the map of a file holds under a path. */
enum vtkp_h5_record_kind { VTKP_H5_DATASET, VTKP_H5_NAMES };

struct vtkp_h5_file {
    const struct vtkp_input_file *top; /* It owns this struct. */
    hid_t id;
    bool has_gaps; /* Each step starts a new chunk, and the rest of its last one is unused. */
    struct vtkp_arena arena;
    struct vtkp_map records;
    struct vtkp_budget budget; /* The records are charged to it. */
    struct vtkp_h5_dataset *open[VTKP_H5_OPEN_DATASETS];
    int64_t opened;
    struct vtkp_buffer outline; /* It has the blocks of a composite. */
};

/* One run of calls into a file. It keeps the first failure, after which every function that takes
 * it does nothing, and gives NULL or 0. */
struct vtkp_h5_session {
    struct vtkp_h5 h5;
    const struct vtkp_call *call;
    struct vtkp_h5_file *file;
    struct vtkp_arena scratch; /* It lasts until the session ends. */
};

#define VTKP_H5_FAIL(session, code, ...)                                                           \
    ((session)->h5.status = vtkp_h5_ok(session)                                                    \
                                ? VTKP_FAIL((session)->h5.error, code, __VA_ARGS__)                \
                                : (session)->h5.status)
#define VTKP_H5_DAMAGED(session, ...) VTKP_H5_FAIL(session, VTKP_ERROR_DATA, __VA_ARGS__)

VTKP_INLINE bool vtkp_h5_ok(const struct vtkp_h5_session *session)
{
    return session->h5.status == VTKP_OK;
}

/* Ending a session returns its first failure. */
struct vtkp_h5_session vtkp_h5_begin(const struct vtkp_call *call, struct vtkp_h5_file *file);
int vtkp_h5_end(struct vtkp_h5_session *session);

/* Notes a failure if `result` is negative, and returns `result`. HDF5 does not tell a damaged file
 * from other failures, so each counts as damage. */
hid_t vtkp_h5_try(struct vtkp_h5_session *session, hid_t result);

/* Puts the name before the message of a failure. Call it only if the session had not failed before
 * the work on that object began, or it would blame the wrong one. */
void vtkp_h5_blame(struct vtkp_h5_session *session, const char *name);

/* Returns `memory`, and fails if that is NULL. */
void *vtkp_h5_need(struct vtkp_h5_session *session, void *memory);

/* Fails if so many things of that size are more than the budget has left. */
bool vtkp_h5_can_afford(struct vtkp_h5_session *session, int64_t count, int64_t size,
                        const char *things);

/* Gives zeroed memory that lasts as long as the file, and charges it to the budget. */
void *vtkp_h5_keep(struct vtkp_h5_session *session, int64_t count, size_t size);
const char *vtkp_h5_keep_text(struct vtkp_h5_session *session, const char *text);

/* Formats a string that lasts until the session ends. It is empty after a failure. */
VTKP_PRINTF(2, 3)
const char *vtkp_h5_print(struct vtkp_h5_session *session, const char *format, ...);

/* Gives the entry for a path, whose value is NULL if it is new. */
struct vtkp_map_entry *vtkp_h5_record(struct vtkp_h5_session *session,
                                      enum vtkp_h5_record_kind kind, const char *path);

#endif
