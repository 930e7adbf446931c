/* Orders a rank's arrays so that compressing and writing them, which overlap, ends soonest. */
#ifndef VTKP_MPI_ORDER_H
#define VTKP_MPI_ORDER_H

#include "block/entry.h"

struct vtkp_turn {
    int64_t entry;
    int64_t compressing, writing; /* Both are expected times, in any one unit. */
};

/* Gives each entry a turn, in the stored order, from its estimated size. */
void vtkp_expect_times(const struct vtkp_contents *contents, const int64_t *sizes, int threads,
                       struct vtkp_turn *turns);

/* Sorts them by Johnson's rule for two stages. */
void vtkp_order_turns(struct vtkp_turn *turns, int64_t count);

#endif
