/* The loops that decode the bulk of a block, compiled once per instruction set. */
#ifndef VTKP_INFLATE_LOOPS_H
#define VTKP_INFLATE_LOOPS_H

#include "inflate/copy.h"
#include "inflate/lane.h"

/* Counts up to a `count` of at most 8 that is a constant, with the loop written out in full. Clang
 * unrolls before it inlines, and so needs a bound that is a constant already. */
#define VTKP_UNROLLED_FOR(i, count)                                                                \
    _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++) if (i < (count))

/* No round of a loop reads or writes further ahead than this. */
enum { VTKP_INPUT_MARGIN = 24, VTKP_OUTPUT_MARGIN = 8 + VTKP_COPY_BYTES };

VTKP_INLINE bool vtkp_has_margins(const struct vtkp_inflate_lane *lane)
{
    return vtkp_input_left(lane, lane->position) >= VTKP_INPUT_MARGIN &&
           vtkp_output_left(lane, lane->out) >= VTKP_OUTPUT_MARGIN;
}

/* Takes lanes that are in a block and have their margins. It returns once one of them is no longer
 * so, or sooner. */
typedef void vtkp_inflate_loop(struct vtkp_inflate_lane *lanes);

/* Each has a loop of its own. All loops give the same result, so the choice decides only speed. */
enum vtkp_match_density {
    VTKP_FEW_MATCHES,
    VTKP_SOME_MATCHES,
    VTKP_MANY_MATCHES,
    VTKP_MATCH_DENSITIES
};

struct vtkp_inflate_loops {
    vtkp_inflate_loop *alone;
    /* The first index is the number of lanes, less two. */
    vtkp_inflate_loop *side_by_side[VTKP_INFLATE_LANES - 1][VTKP_MATCH_DENSITIES];
};

const struct vtkp_inflate_loops *vtkp_inflate_loops_for(int cpu);

#endif
