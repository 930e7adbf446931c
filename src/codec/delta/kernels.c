#include "codec/delta/kernels.h"

#include <tgmath.h>

#include "base/cpu.h"
#include "codec/delta/heads.h"
#include "codec/shuffle.h"

#define HAS_AVX2 0
#define TARGET

#define WORD_BITS 16
#define NAMED(name) name##_16
#include "codec/delta/loops/all.h"

#define WORD_BITS 32
#define NAMED(name) name##_32
#include "codec/delta/loops/all.h"

#define WORD_BITS 64
#define NAMED(name) name##_64
#include "codec/delta/loops/all.h"

#if VTKP_HAVE_X86
#include "codec/delta/x86.h"

#undef HAS_AVX2
#undef TARGET
#define HAS_AVX2 1
#define TARGET VTKP_TARGET_AVX2

#define WORD_BITS 16
#define NAMED(name) name##_16_avx2
#include "codec/delta/loops/all.h"

#define WORD_BITS 32
#define NAMED(name) name##_32_avx2
#include "codec/delta/loops/all.h"

#define WORD_BITS 64
#define NAMED(name) name##_64_avx2
#include "codec/delta/loops/all.h"

#endif

const struct vtkp_word_kernels *vtkp_word_kernels(int cpu, int size)
{
#if VTKP_HAVE_X86
    if (cpu != VTKP_CPU_PORTABLE)
        return size == 2 ? &kernels_16_avx2 : size == 4 ? &kernels_32_avx2 : &kernels_64_avx2;
#else
    (void)cpu;
#endif
    return size == 2 ? &kernels_16 : size == 4 ? &kernels_32 : &kernels_64;
}
