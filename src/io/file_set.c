#include "io/file_set.h"

/* The file's bucket, or the empty one where it would go. */
static struct vtkp_identity *bucket_for(const struct vtkp_file_set *set, struct vtkp_identity file)
{
    size_t at = (size_t)(file.inode * 0x9E3779B97F4A7C15U >> 32) & (set->capacity - 1);
    while (set->buckets[at].inode != 0 && !vtkp_is_same_file(set->buckets[at], file))
        at = (at + 1) & (set->capacity - 1);
    return &set->buckets[at];
}

bool vtkp_set_has(const struct vtkp_file_set *set, struct vtkp_identity file)
{
    return set->count > 0 && bucket_for(set, file)->inode != 0;
}

int vtkp_set_add(struct vtkp_file_set *set, struct vtkp_identity file, struct vtkp_error *error)
{
    if (2 * set->count >= set->capacity) {
        struct vtkp_file_set larger = { set->allocator, NULL, set->count,
                                        VTKP_MAX(2 * set->capacity, (size_t)16) };
        larger.buckets = vtkp_allocate_zeros(set->allocator, (int64_t)larger.capacity, sizeof file);
        if (!larger.buckets)
            return VTKP_OUT_OF_MEMORY(error);
        for (size_t i = 0; i < set->capacity; i++)
            if (set->buckets[i].inode != 0)
                *bucket_for(&larger, set->buckets[i]) = set->buckets[i];
        vtkp_set_free(set);
        *set = larger;
    }
    struct vtkp_identity *bucket = bucket_for(set, file);
    set->count += bucket->inode == 0;
    *bucket = file;
    return VTKP_OK;
}

void vtkp_set_free(struct vtkp_file_set *set)
{
    vtkp_release(set->allocator, set->buckets);
    *set = (struct vtkp_file_set){ .allocator = set->allocator };
}
