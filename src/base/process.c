#include "base/process.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"

enum {
    /* A few microseconds, which is how long a small block takes. */
    SPINS = 128,
    /* About half a millisecond: a large block of `fast`. Yielding also serves crowded cores. */
    YIELDS = 1024,
    /* A longer wait is for a slow codec or sink, where this much delay does not show. */
    SHORTEST_SLEEP_NS = 20 * 1000,
    LONGEST_SLEEP_NS = 1000 * 1000,
};

static pid_t process_at_load;

__attribute__((constructor)) static void remember_process(void)
{
    process_at_load = getpid();
}

long vtkp_process_id(void)
{
    return (long)getpid();
}

int64_t vtkp_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

bool vtkp_is_forked_child(void)
{
    return getpid() != process_at_load;
}

void vtkp_back_off(unsigned *rounds)
{
    unsigned round = (*rounds)++;
    if (round < SPINS) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    } else if (round < SPINS + YIELDS) {
        sched_yield();
    } else {
        /* Each sleep is a small part of the wait so far. */
        long growing =
            (long)SHORTEST_SLEEP_NS * (long)VTKP_MIN(1 + (round - SPINS - YIELDS) / 8, 1000U);
        nanosleep(&(struct timespec){ .tv_nsec = VTKP_MIN(growing, (long)LONGEST_SLEEP_NS) }, NULL);
    }
}

void vtkp_nap(void)
{
    /* About the time of one block. Waking more often would slow the thread that has the core. */
    nanosleep(&(struct timespec){ .tv_nsec = 400000 }, NULL);
}
