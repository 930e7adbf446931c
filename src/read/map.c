/* The entries form a binary tree, in which the bits of a key's hash choose the way down. */
#include "read/map.h"

#include <string.h>

static struct vtkp_map_entry **find_link(struct vtkp_map_entry **link, int number, const char *name)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    /* The root's address seeds the hash, so that no file can choose names that collide. */
    uint64_t hash = ((uintptr_t)*link + (uint64_t)number) * golden_ratio;
    for (const char *at = name; *at; at++)
        hash = (hash ^ hash >> 32 ^ (uint8_t)*at) * golden_ratio;
    for (; *link && ((*link)->number != number || strcmp((*link)->name, name) != 0); hash <<= 1)
        link = &(*link)->children[hash >> 63];
    return link;
}

struct vtkp_map_entry *vtkp_map_find(const struct vtkp_map *map, int number, const char *name)
{
    struct vtkp_map_entry *root = map->first;
    return *find_link(&root, number, name);
}

struct vtkp_map_entry *vtkp_map_add(struct vtkp_map *map, struct vtkp_arena *arena, int number,
                                    const char *name)
{
    struct vtkp_map_entry **link = find_link(&map->first, number, name);
    if (*link || !(*link = vtkp_arena_take(arena, sizeof **link)))
        return *link;
    **link = (struct vtkp_map_entry){ number, name,
                                      .position = map->last ? map->last->position + 1 : 0 };
    if (map->last)
        map->last->next = *link;
    return map->last = *link;
}

struct vtkp_map_entry *vtkp_map_add_copy(struct vtkp_map *map, struct vtkp_arena *arena, int number,
                                         const char *name)
{
    struct vtkp_map_entry *entry = vtkp_map_find(map, number, name);
    if (entry)
        return entry;
    const char *copy = vtkp_arena_string(arena, name);
    return copy ? vtkp_map_add(map, arena, number, copy) : NULL;
}
