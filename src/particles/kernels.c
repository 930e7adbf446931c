#include "particles/kernels.h"

#include <float.h>

#include "base/cpu.h"
#include "particles/elementary.h"

/* Compilers turn vectors of this size into SSE2, NEON, or plain arithmetic. */
#define NAMED(name) portable_##name
#define TARGET
#define VECTOR_BYTES 16
#include "particles/loops.h"

#if VTKP_HAVE_X86
#define NAMED(name) avx2_##name
#define TARGET VTKP_TARGET_AVX2
#define VECTOR_BYTES 32
#include "particles/loops.h"

#define NAMED(name) avx512_##name
#define TARGET VTKP_TARGET_AVX512
#define VECTOR_BYTES 64
#include "particles/loops.h"
#endif

const struct vtkp_mixture_kernels *vtkp_mixture_kernels_for(int cpu)
{
    switch (vtkp_cpu_resolve(cpu)) {
#if VTKP_HAVE_X86
    case VTKP_CPU_AVX2:
        return &avx2_kernels;
    case VTKP_CPU_AVX512:
        return &avx512_kernels;
#endif
    default:
        return &portable_kernels;
    }
}

void vtkp_end_batch(struct vtkp_batch *batch, int count, int axes)
{
    batch->count = count;
    batch->axes = axes;
    for (int at = count; at < vtkp_padded_count(count); at++) {
        batch->weights[at] = 0;
        for (int i = 0; i < axes; i++)
            batch->velocities[i][at] = 0;
    }
}
