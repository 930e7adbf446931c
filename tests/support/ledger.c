#include "ledger.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct ledger ledger;

static void *allocate(void *user, size_t size)
{
    (void)user;
    max_align_t *block = --ledger.calls_left == 0 ? NULL : malloc(sizeof *block + size);
    if (!block)
        return NULL;
    memcpy(block, &size, sizeof size);
    int64_t held = atomic_fetch_add(&ledger.held, (int64_t)size) + (int64_t)size;
    int64_t most = atomic_load(&ledger.most_held);
    while (held > most && !atomic_compare_exchange_weak(&ledger.most_held, &most, held))
        continue;
    return block + 1;
}

static void release(void *user, void *memory)
{
    (void)user;
    size_t size;
    memcpy(&size, (max_align_t *)memory - 1, sizeof size);
    ledger.held -= (int64_t)size;
    free((max_align_t *)memory - 1);
}

int create_counted_context(vtkp_context **counted)
{
    return vtkp_context_create_with_allocator(allocate, release, NULL, counted);
}
