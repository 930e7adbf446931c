#define _GNU_SOURCE /* dl_iterate_phdr */
#include "base/stack.h"

#include <pthread.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <link.h>
#endif
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "base/words.h"

enum {
    /* The encoder keeps about 100 KiB on the stack, and several times that under sanitizers. */
    LEAST_FREE_STACK = 512 << 10,
    /* The host's callbacks run on our threads too. Some C libraries would give them 128 KiB. */
    OWN_FREE_STACK = 2 << 20,
    /* glibc reserves this much address space for each thread that allocates. */
    HEAP_PER_THREAD = 64 << 20,
};

/* Both are fixed when the program is loaded, and are 0 where they are not known. Measuring them
 * later would take a lock of the loader, which a forked child may find held for ever. */
static size_t thread_local_size, openmp_stack_size;

#ifdef __GLIBC__
static int add_thread_locals(struct dl_phdr_info *module, size_t size VTKP_UNUSED,
                             void *user VTKP_UNUSED)
{
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS) /* it is padded, and so is the stack */
            thread_local_size += module->dlpi_phdr[i].p_memsz + 4 * module->dlpi_phdr[i].p_align;
    return 0;
}

/* Reads a size such as "16 M", which is in KiB if it has no unit. Returns 0 if there is none. */
static size_t size_in_environment(const char *variable)
{
    static const char units[] = "bkmg";
    const char *text = getenv(variable);
    if (!text)
        return 0;
    char *end;
    size_t number = strtoul(text, &end, 10);
    end += strspn(end, VTKP_BLANKS);
    const char *unit = strchr(units, *end ? vtkp_fold(*end) : 'k');
    return unit ? number << 10 * (unit - units) : 0;
}

/* The priority puts this before a host's constructors, which may write files. */
__attribute__((constructor(101))) static void measure_stacks(void)
{
    dl_iterate_phdr(add_thread_locals, NULL);
    openmp_stack_size = size_in_environment("OMP_STACKSIZE");
    if (openmp_stack_size == 0)
        openmp_stack_size = size_in_environment("GOMP_STACKSIZE");
    pthread_attr_t defaults;
    if (openmp_stack_size == 0 && pthread_attr_init(&defaults) == 0) {
        (void)pthread_attr_getstacksize(&defaults, &openmp_stack_size);
        pthread_attr_destroy(&defaults);
    }
}
#endif

size_t vtkp_own_stack_size(void)
{
    return OWN_FREE_STACK + thread_local_size;
}

bool vtkp_openmp_stacks_suffice(void)
{
    return openmp_stack_size == 0 || openmp_stack_size >= thread_local_size + LEAST_FREE_STACK;
}

static uint64_t memory_limit(void)
{
    uint64_t least = UINT64_MAX;
#ifndef _WIN32
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        least = (uint64_t)limit.rlim_cur;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        least = VTKP_MIN(least, (uint64_t)limit.rlim_cur);
#endif
    return least;
}

bool vtkp_has_memory_limit(void)
{
    return memory_limit() != UINT64_MAX;
}

/* Half of the limit is left to the host and to our buffers. */
int vtkp_affordable_threads(int wanted)
{
    if (wanted <= 1)
        return wanted;
    uint64_t each = HEAP_PER_THREAD + (uint64_t)VTKP_MAX(openmp_stack_size, vtkp_own_stack_size());
    return (int)VTKP_MIN(1 + memory_limit() / 2 / each, (uint64_t)wanted);
}
