#include "block/entry.h"

int64_t vtkp_raw_block_size(const struct vtkp_array_plan *plan, int64_t block)
{
    return plan->shape
               ? vtkp_chunk_region(plan->shape, block).values * vtkp_type_size(plan->source.type)
               : vtkp_block_size(&plan->blocks, block);
}

int64_t vtkp_raw_size(const struct vtkp_contents *contents)
{
    int64_t size = 0;
    for (int64_t i = 0; i < contents->count && size < VTKP_LARGEST_ARRAY; i++)
        size += vtkp_source_size(&contents->entries[i].input.source);
    return size;
}

int64_t vtkp_overhead(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    return settings->container.overhead ? settings->container.overhead(settings, entry) : 0;
}

struct vtkp_carry vtkp_prefix(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    return settings->container.prefix ? settings->container.prefix(settings, entry)
                                      : (struct vtkp_carry){ .count = 0 };
}

/* Cells are made as they are fetched, and what the dataset owns may be freed with it. */
bool vtkp_may_borrow(int mode, const struct vtkp_entry *entry)
{
    const struct vtkp_view *view = vtkp_view_behind(&entry->input.source);
    return mode == VTKP_MODE_BORROW && !entry->input.is_shared && view &&
           (!view->owned || view->owned != view->array.data);
}

int vtkp_blame_entry(struct vtkp_error *error, int status, const struct vtkp_contents *contents,
                     const struct vtkp_entry *entry)
{
    if (entry->input.name)
        return vtkp_blame(error, status, "%s '%s'", entry->input.noun, entry->input.name);
    return vtkp_blame(error, status, "array %" PRId64, (int64_t)(entry - contents->entries));
}
