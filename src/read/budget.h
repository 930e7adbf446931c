/* The one limit on the reader's work, which keeps a small file from costing unbounded time or
 * memory. Using each byte on disk once is free, since a codec bounds what that can cost. Any other
 * work, such as expanding the same data again for another array, is spent from an allowance that
 * grows with the size of the files. Its unit is one expanded byte. */
#ifndef VTKP_READ_BUDGET_H
#define VTKP_READ_BUDGET_H

#include "io/file_set.h"
#include "read/backend.h"

/* Each price is about the number of bytes that expand in the same time. The manual states them. */
enum {
    VTKP_PRICE_OF_ELEMENT = 1024, /* An element of a file is parsed or listed again. */
    VTKP_PRICE_OF_LOOKUP = 32,    /* An array is looked for in a piece. */
    VTKP_PRICE_OF_STEP = 8,       /* A byte of XML, a block's size or a piece's box is looked at. */
};

/* All zeros, but for the set's allocator, is a budget without files. */
struct vtkp_budget {
    struct vtkp_file_set files;
    int64_t disk_size;
    _Atomic int64_t used_size, spent;
    /* If it is set, the datasets that are opened through an index spend from this budget. Otherwise
     * each has its own. */
    bool covers_parts;
};

int64_t vtkp_budget_left(const struct vtkp_budget *budget);

/* Spends `count` times the price. Once this has failed, it keeps failing. Like
 * vtkp_pay_for_array(), it may run on any thread. */
int vtkp_spend(struct vtkp_budget *budget, int64_t count, int64_t price, struct vtkp_error *error);

/* Pays for an array. It is free as long as the arrays so far add up to no more bytes than the files
 * have; only the excess costs. */
int vtkp_pay_for_array(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                       struct vtkp_error *error);

/* Pays for an array that a step repeats, such as one of a static mesh, at a small fraction of its
 * size. */
int vtkp_pay_for_repeat(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                        struct vtkp_error *error);

/* A new file adds to the allowance. A file that is already known costs instead, since it has been
 * described once more. */
int vtkp_admit_file(struct vtkp_budget *budget, const struct vtkp_input_file *file,
                    struct vtkp_error *error);

/* Admits a file and pays for every array in it, for a caller that also reads undeclared ones. */
int vtkp_pay_for_file(const struct vtkp_call *call, struct vtkp_budget *budget,
                      const struct vtkp_input_file *file);

#endif
