/* A map from a number and a name to a value, which also keeps the order of insertion. */
#ifndef VTKP_READ_MAP_H
#define VTKP_READ_MAP_H

#include "base/arena.h"

struct vtkp_map_entry {
    int number;
    const char *name; /* vtkp_map_add() does not copy it. */
    void *value;
    int64_t position;
    struct vtkp_map_entry *next, *children[2];
};

/* All zeros is an empty map. */
struct vtkp_map {
    struct vtkp_map_entry *first, *last;
};

/* Returns NULL if the key is not there. */
struct vtkp_map_entry *vtkp_map_find(const struct vtkp_map *map, int number, const char *name);

/* Returns the key's entry, whose value is NULL if it is new. Returns NULL if memory runs out. */
struct vtkp_map_entry *vtkp_map_add(struct vtkp_map *map, struct vtkp_arena *arena, int number,
                                    const char *name);

/* Does the same, but a new entry gets a copy of the name, so the caller's may be temporary. */
struct vtkp_map_entry *vtkp_map_add_copy(struct vtkp_map *map, struct vtkp_arena *arena, int number,
                                         const char *name);

#endif
