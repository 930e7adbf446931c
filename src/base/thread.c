#define _GNU_SOURCE /* affinity */
#include "base/thread.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/stack.h"

int vtkp_count_cpus(const struct vtkp_cpu_set *set)
{
    int count = 0;
    for (size_t i = 0; i < VTKP_COUNT_OF(set->words); i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

struct vtkp_cpu_set vtkp_own_cpus(void)
{
    struct vtkp_cpu_set cpus = { { 0 } };
#ifdef __linux__
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0) {
        for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
            if (CPU_ISSET((size_t)cpu, &set))
                vtkp_add_cpu(&cpus, cpu);
        return cpus;
    }
#endif
#ifdef _WIN32
    long online = pthread_num_processors_np();
#else
    long online = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    for (long cpu = VTKP_MIN(online, (long)VTKP_MOST_CPUS); cpu-- > 0;)
        vtkp_add_cpu(&cpus, (int)cpu);
    return cpus;
}

/* Returns an errno value. */
static int confine(pthread_attr_t *attributes, const struct vtkp_cpu_set *cpus)
{
#ifdef __GLIBC__
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int cpu = 0; cpu < VTKP_MOST_CPUS; cpu++)
        if (vtkp_has_cpu(cpus, cpu))
            CPU_SET((size_t)cpu, &set);
    return pthread_attr_setaffinity_np(attributes, sizeof set, &set);
#else
    (void)attributes;
    (void)cpus;
    return ENOSYS;
#endif
}

static int create_without_signals(pthread_t *thread, const pthread_attr_t *attributes,
                                  void *(*run)(void *), void *argument)
{
#ifdef _WIN32
    return pthread_create(thread, attributes, run, argument);
#else
    sigset_t all, before;
    static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
    sigfillset(&all);
    /* These go to the thread that caused them, and kill the process if it has blocked them. Some
     * runtimes cause them on purpose, also within a callback. */
    for (size_t i = 0; i < VTKP_COUNT_OF(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int number = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return number;
#endif
}

int vtkp_start_thread(vtkp_thread *thread, void *(*run)(void *), void *argument,
                      const struct vtkp_cpu_set *cpus, struct vtkp_error *error)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return VTKP_OUT_OF_MEMORY(error);
    (void)pthread_attr_setstacksize(&attributes, vtkp_own_stack_size());
    bool is_confined = vtkp_count_cpus(cpus) > 0;
    int number = is_confined ? confine(&attributes, cpus) : 0;
    if (number == 0)
        number = create_without_signals(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (is_confined && (number == EINVAL || number == ENOSYS))
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED, "option 'background-cpus': %s",
                         number == EINVAL ? "this process may run on none of them"
                                          : "this system cannot bind threads");
    return vtkp_check_system(error, number, "start a thread");
}

void vtkp_join_thread(vtkp_thread thread)
{
    pthread_join(thread, NULL);
}

void vtkp_lock(struct vtkp_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void vtkp_unlock(struct vtkp_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void vtkp_await_change(struct vtkp_monitor *monitor)
{
    pthread_cond_wait(&monitor->change, &monitor->mutex);
}

void vtkp_announce_change(struct vtkp_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->change);
}

void vtkp_free_monitor(struct vtkp_monitor *monitor)
{
    pthread_cond_destroy(&monitor->change);
    pthread_mutex_destroy(&monitor->mutex);
}
