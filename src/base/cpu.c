#include "base/cpu.h"

#include <vtkpress/vtkpress.h>

#if VTKP_HAVE_X86 && defined(__APPLE__)
#include <sys/sysctl.h>

/* Not every compiler for macOS has the runtime that tells this. The kernel does, but too slowly to
 * be asked for each block. */
static bool has_avx2;

static bool has_feature(const char *name)
{
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value != 0;
}

__attribute__((constructor)) static void ask_kernel(void)
{
    has_avx2 = has_feature("hw.optional.avx2_0") && has_feature("hw.optional.bmi1") &&
               has_feature("hw.optional.bmi2");
}

static bool runs_avx2(void)
{
    return has_avx2;
}

/* Few Macs have all the extensions that our kernels need, so those make do with AVX2. */
static bool runs_avx512(void)
{
    return false;
}
#elif VTKP_HAVE_X86
/* The compiler's runtime also checks that the operating system saves the wide registers. */
static bool runs_avx2(void)
{
    /* Every processor with BMI2 has LZCNT, which not all compilers can ask about. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static bool runs_avx512(void)
{
    return runs_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni");
}
#endif

bool vtkp_cpu_runs(int path)
{
#if VTKP_HAVE_X86
    if (path == VTKP_CPU_AVX2)
        return runs_avx2();
    if (path == VTKP_CPU_AVX512)
        return runs_avx512();
#endif
    if (path == VTKP_CPU_NEON)
        return VTKP_HAVE_NEON;
    return path == VTKP_CPU_AUTO || path == VTKP_CPU_PORTABLE;
}

int vtkp_cpu_resolve(int path)
{
    if (path != VTKP_CPU_AUTO)
        return path;
    path = VTKP_CPU_NEON;
    while (!vtkp_cpu_runs(path))
        path--;
    return path;
}
