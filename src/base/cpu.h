/* Which vector instruction sets this build has kernels for, and which this processor runs. */
#ifndef VTKP_BASE_CPU_H
#define VTKP_BASE_CPU_H

#include <stdbool.h>

#if defined(__x86_64__)
#define VTKP_HAVE_X86 1
#else
#define VTKP_HAVE_X86 0
#endif

#if defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define VTKP_HAVE_NEON 1
#else
#define VTKP_HAVE_NEON 0
#endif

/* Kernels name their instruction set one by one, so no file needs special compiler flags. */
#define VTKP_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#define VTKP_TARGET_AVX512                                                                         \
    __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl,"         \
                          "avx512cd,avx512vbmi,avx512vbmi2,avx512vnni")))

/* `path` is a VTKP_CPU_ constant. */
bool vtkp_cpu_runs(int path);

/* Turns VTKP_CPU_AUTO into the best path that runs here; leaves the others as they are. */
int vtkp_cpu_resolve(int path);

#endif
