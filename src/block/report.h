/* What happened to each array of a write. */
#ifndef VTKP_BLOCK_REPORT_H
#define VTKP_BLOCK_REPORT_H

#include "block/entry.h"

/* The numbers are in the order of enum vtkp_report_fact. */
struct vtkp_report_row {
    int64_t integers[VTKP_REPORT_SLOT_BYTES - VTKP_REPORT_PLACE + 1];
    int64_t nanoseconds[2];
    double max_error;
    size_t name; /* It is a position in the texts. */
    const char *codec;
};

struct vtkp_report {
    struct vtkp_buffer rows, texts; /* The texts start with the file's name. */
};

/* `path` may be NULL. */
int vtkp_make_report(struct vtkp_report *report, const struct vtkp_contents *contents,
                     const char *path, struct vtkp_error *error);
void vtkp_free_report(struct vtkp_report *report);

VTKP_INLINE struct vtkp_report vtkp_empty_report(const struct vtkp_allocator *allocator)
{
    return (struct vtkp_report){ .rows.allocator = allocator, .texts.allocator = allocator };
}

#endif
