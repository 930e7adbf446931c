/* The one limit on the reader's work. Using each byte on disk once is free, since a codec bounds
 * what that can cost. Work that no byte pays for, such as expanding the same data again for another
 * array, is spent from an allowance that grows with the files. Its unit is one expanded byte. */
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
    bool covers_parts; /* Otherwise each dataset that is opened through an index has its own. */
};

int64_t vtkp_budget_left(const struct vtkp_budget *budget);

/* Once this has failed, it keeps failing. Like the next function, it may run on any thread. */
int vtkp_spend(struct vtkp_budget *budget, int64_t count, int64_t price, struct vtkp_error *error);

/* Pays for as much of the array as exceeds what is still unused of the files. */
int vtkp_pay_for_array(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                       struct vtkp_error *error);

/* Pays a small part of that for an array that a step repeats, as those of a static mesh are. */
int vtkp_pay_for_repeat(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                        struct vtkp_error *error);

/* A new file adds to the allowance. One that is known is paid for, as it was described again. */
int vtkp_admit_file(struct vtkp_budget *budget, const struct vtkp_input_file *file,
                    struct vtkp_error *error);

/* Admits a file and pays for every array in it, for a caller that also reads undeclared ones. */
int vtkp_pay_for_file(const struct vtkp_call *call, struct vtkp_budget *budget,
                      const struct vtkp_input_file *file);

#endif
