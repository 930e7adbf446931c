/* Stands in front of the library, and counts the blocks of memory that all its contexts hold. */
#include <stdatomic.h>
#include <stdlib.h>
#include <vtkpress/vtkpress.h>

static atomic_long blocks;

static void *allocate(void *user, size_t size)
{
    (void)user;
    void *memory = malloc(size);
    blocks += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    (void)user;
    blocks -= memory != NULL;
    free(memory);
}

int vtkp_context_create(vtkp_context **context)
{
    return vtkp_context_create_with_allocator(allocate, release, NULL, context);
}

long blocks_in_use(void)
{
    return blocks;
}
