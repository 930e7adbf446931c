#include "base/name_list.h"

/* Three arrays of one length share an allocation. */
struct vtkp_name_cell {
    /* The items in order. A hole has no name. */
    const char *name;
    void *item;
    /* A Fenwick tree that counts the holes, so that a position can be found without a search. */
    size_t holes;
    /* A hash table with linear probing, at most half full. Each is a cell's index plus 1, or 0. */
    size_t buckets[2];
};

/* Most lists never have to grow beyond this. */
enum { LEAST_CAPACITY = 8 };

/* The table's address seeds the hash, so that a file cannot hold names that always collide. */
static size_t hash_of(const struct vtkp_name_list *list, const char *name)
{
    uint64_t hash = (uintptr_t)list->cells;
    for (; *name; name++) {
        hash = (hash ^ (uint8_t)*name) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return (size_t)hash;
}

static size_t *bucket_at(const struct vtkp_name_list *list, size_t probe)
{
    return &list->cells[probe / 2 & (list->capacity - 1)].buckets[probe % 2];
}

static struct vtkp_name_cell *cell_called(const struct vtkp_name_list *list, const char *name)
{
    if (list->count == 0)
        return NULL;
    for (size_t probe = hash_of(list, name); *bucket_at(list, probe); probe++) {
        struct vtkp_name_cell *cell = &list->cells[*bucket_at(list, probe) - 1];
        if (cell->name && strcmp(cell->name, name) == 0)
            return cell;
    }
    return NULL;
}

static void append(struct vtkp_name_list *list, const char *name, void *item)
{
    /* The bucket of a hole is reused, or removing and adding one name would lengthen its probes. */
    size_t probe = hash_of(list, name);
    while (*bucket_at(list, probe) && list->cells[*bucket_at(list, probe) - 1].name)
        probe++;
    list->cells[list->used].name = name;
    list->cells[list->used].item = item;
    *bucket_at(list, probe) = ++list->used;
    list->count++;
}

static bool rebuild(struct vtkp_name_list *list, const struct vtkp_allocator *allocator)
{
    struct vtkp_name_list rebuilt = { .capacity = LEAST_CAPACITY };
    while (rebuilt.capacity < 2 * list->count)
        rebuilt.capacity *= 2;
    rebuilt.cells = vtkp_allocate_zeros(allocator, (int64_t)rebuilt.capacity, sizeof *list->cells);
    if (!rebuilt.cells)
        return false;
    for (size_t i = 0; i < list->used; i++)
        if (list->cells[i].name)
            append(&rebuilt, list->cells[i].name, list->cells[i].item);
    vtkp_name_list_free(list, allocator);
    *list = rebuilt;
    return true;
}

bool vtkp_name_list_add(struct vtkp_name_list *list, const char *name, void *item,
                        const struct vtkp_allocator *allocator)
{
    if (list->used == list->capacity && !rebuild(list, allocator))
        return false;
    append(list, name, item);
    return true;
}

void *vtkp_name_list_find(const struct vtkp_name_list *list, const char *name)
{
    const struct vtkp_name_cell *cell = cell_called(list, name);
    return cell ? cell->item : NULL;
}

void *vtkp_name_list_at(const struct vtkp_name_list *list, size_t position)
{
    if (list->count == list->used)
        return list->cells[position].item;
    size_t passed = 0;
    for (size_t span = list->capacity / 2; span > 0; span /= 2) {
        size_t items = span - list->cells[passed + span - 1].holes;
        if (items <= position) {
            position -= items;
            passed += span;
        }
    }
    return list->cells[passed].item;
}

void vtkp_name_list_remove(struct vtkp_name_list *list, const char *name)
{
    struct vtkp_name_cell *cell = cell_called(list, name);
    cell->name = NULL;
    list->count--;
    for (size_t node = (size_t)(cell - list->cells); node < list->capacity; node |= node + 1)
        list->cells[node].holes++;
}

void vtkp_name_list_free(struct vtkp_name_list *list, const struct vtkp_allocator *allocator)
{
    vtkp_release(allocator, list->cells);
    *list = (struct vtkp_name_list){ .cells = NULL };
}
