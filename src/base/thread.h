/* Threads of our own, for work that goes on while the host computes. */
#ifndef VTKP_BASE_THREAD_H
#define VTKP_BASE_THREAD_H

#include <pthread.h>

#include "base/error.h"

enum { VTKP_MOST_CPUS = 1024 };

struct vtkp_cpu_set {
    uint64_t words[VTKP_MOST_CPUS / 64];
};

VTKP_INLINE void vtkp_add_cpu(struct vtkp_cpu_set *set, int cpu)
{
    set->words[cpu / 64] |= (uint64_t)1 << cpu % 64;
}

VTKP_INLINE bool vtkp_has_cpu(const struct vtkp_cpu_set *set, int cpu)
{
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

int vtkp_count_cpus(const struct vtkp_cpu_set *set);

/* Where the calling thread may run. */
struct vtkp_cpu_set vtkp_own_cpus(void);

typedef pthread_t vtkp_thread;

/* The thread takes no signals. With no CPUs in the set, it runs where its creator may. */
int vtkp_start_thread(vtkp_thread *thread, void *(*run)(void *), void *argument,
                      const struct vtkp_cpu_set *cpus, struct vtkp_error *error);
void vtkp_join_thread(vtkp_thread thread);

/* A lock, and a way to sleep under it until another thread says that something has changed. */
struct vtkp_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t change;
};

#define VTKP_NEW_MONITOR                                                                           \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                        \
    }

void vtkp_lock(struct vtkp_monitor *monitor);
void vtkp_unlock(struct vtkp_monitor *monitor);
void vtkp_await_change(struct vtkp_monitor *monitor);
void vtkp_announce_change(struct vtkp_monitor *monitor);
void vtkp_free_monitor(struct vtkp_monitor *monitor);

#endif
