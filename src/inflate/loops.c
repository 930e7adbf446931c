#include "inflate/loops.h"

#include <vtkpress/vtkpress.h>

#include "base/cpu.h"
#include "inflate/alone.h"
#include "inflate/side_by_side.h"

_Static_assert(VTKP_INFLATE_LANES == 4, "each number of lanes needs its row of loops");

/* Each loop is a function of its own, so that it has all the registers. */
#define DEFINE_LOOP(name, target, call)                                                            \
    static target void name(struct vtkp_inflate_lane *lanes)                                       \
    {                                                                                              \
        call;                                                                                      \
    }
#define DEFINE_ROW(set, target, count)                                                             \
    DEFINE_LOOP(set##_few_##count, target,                                                         \
                vtkp_decode_side_by_side(lanes, count, VTKP_FEW_MATCHES))                          \
    DEFINE_LOOP(set##_some_##count, target,                                                        \
                vtkp_decode_side_by_side(lanes, count, VTKP_SOME_MATCHES))                         \
    DEFINE_LOOP(set##_many_##count, target,                                                        \
                vtkp_decode_side_by_side(lanes, count, VTKP_MANY_MATCHES))
#define ROW(set, count)                                                                            \
    {                                                                                              \
        set##_few_##count, set##_some_##count, set##_many_##count                                  \
    }
#define DEFINE_SET(set, target)                                                                    \
    DEFINE_LOOP(set##_alone, target, vtkp_decode_alone(lanes))                                     \
    DEFINE_ROW(set, target, 2)                                                                     \
    DEFINE_ROW(set, target, 3)                                                                     \
    DEFINE_ROW(set, target, 4)                                                                     \
    static const struct vtkp_inflate_loops set = { set##_alone,                                    \
                                                   { ROW(set, 2), ROW(set, 3), ROW(set, 4) } }

DEFINE_SET(portable, );
#if VTKP_HAVE_X86
/* What counts here is BMI2, whose shifts take their count from any register. */
DEFINE_SET(avx2, VTKP_TARGET_AVX2);
#endif

const struct vtkp_inflate_loops *vtkp_inflate_loops_for(int cpu VTKP_UNUSED)
{
#if VTKP_HAVE_X86
    if (cpu == VTKP_CPU_AVX2 || cpu == VTKP_CPU_AVX512)
        return &avx2;
#endif
    return &portable;
}
