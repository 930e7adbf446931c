#include "hdf5/detach.h"

#include "block/sweep.h"

/* Each task copies this many values, which outweighs the cost of starting it. */
enum { PART = 1 << 16 };

struct copying {
    int mode;
    struct vtkp_view *views; /* Each share of the array gets a new view here. */
};

static int64_t size_of_copy(int mode, const struct vtkp_entry *share)
{
    const struct vtkp_source copied = vtkp_source_to_copy(&share->input.source);
    return vtkp_may_borrow(mode, share)
               ? 0
               : vtkp_divide_up(vtkp_source_size(&copied), VTKP_CACHE_LINE) * VTKP_CACHE_LINE;
}

static int64_t count_parts(const struct vtkp_entry *share, void *state)
{
    const struct copying *copying = state;
    return vtkp_may_borrow(copying->mode, share)
               ? 0
               : vtkp_divide_up(vtkp_source_to_copy(&share->input.source).values, PART);
}

static void copy_part(const struct vtkp_sweep_part *part, VTKP_UNUSED struct vtkp_worker *worker)
{
    const struct copying *copying = part->state;
    struct vtkp_source copied = vtkp_source_to_copy(&part->entry->input.source);
    copied.error = part->error;
    uint8_t *copy = (uint8_t *)copying->views[part->entry - part->contents->entries].array.data;
    const int64_t first = part->index * PART;
    if (!vtkp_fetch_into(&copied, first, VTKP_MIN(copied.values - first, (int64_t)PART),
                         copy + first * vtkp_type_size(copied.type)))
        part->slot->status = VTKP_ERROR_DATA;
}

static struct vtkp_view new_view(struct vtkp_h5_layout *layout, const struct vtkp_entry *share,
                                 const uint8_t *copy)
{
    const struct vtkp_source copied = vtkp_source_to_copy(&share->input.source);
    const int64_t tuples = copied.values / copied.components;
    if (!vtkp_may_borrow(layout->call.mode, share))
        return vtkp_packed_view(copied.type, copy, tuples, copied.components);
    struct vtkp_view view = *vtkp_view_behind(&share->input.source);
    vtkp_array *array = &view.array;
    void *list =
        array->component_data ? vtkp_layout_take(layout, array->components, sizeof(void *)) : NULL;
    if (list)
        array->component_data =
            memcpy(list, array->component_data, (size_t)array->components * sizeof(void *));
    return view;
}

static int detach_array(struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                        struct vtkp_buffer *copies)
{
    const struct vtkp_contents shares = vtkp_own_shares(layout, array);
    struct copying copying = { layout->call.mode,
                               vtkp_layout_take(layout, shares.count, sizeof(struct vtkp_view)) };
    for (int64_t i = 0; copying.views && i < shares.count; i++) {
        copying.views[i] = new_view(layout, &shares.entries[i], copies->bytes + copies->size);
        copies->size += (size_t)size_of_copy(copying.mode, &shares.entries[i]);
    }
    VTKP_TRY(vtkp_layout_status(layout));
    VTKP_TRY(vtkp_sweep(&layout->call, &shares,
                        &(struct vtkp_sweep){ count_parts, copy_part, .state = &copying }));
    for (int64_t i = 0; i < shares.count; i++) {
        struct vtkp_source *source = &shares.entries[i].input.source;
        const struct vtkp_rounding rounding = source->rounding;
        *source = vtkp_view_source(&copying.views[i], source->type, source->components);
        source->rounding = rounding;
    }
    return VTKP_OK;
}

static bool has_chunks_to_store(const struct vtkp_h5_array *array)
{
    return !array->placement.is_reused && !array->is_text;
}

int vtkp_detach_layout(struct vtkp_h5_layout *layout, struct vtkp_buffer *copies)
{
    const struct vtkp_h5_array *const end = layout->arrays + layout->array_count;
    int64_t size = 0;
    for (const struct vtkp_h5_array *array = layout->arrays; array < end; array++)
        for (int64_t i = 0; has_chunks_to_store(array) && i < array->share_count; i++)
            size = VTKP_MIN(size + size_of_copy(layout->call.mode, &array->shares[i]),
                            VTKP_LARGEST_ARRAY);
    /* A buffer that is far too large, as after a first step that also stored the mesh, is given
     * back. */
    if (copies->capacity / 2 > (size_t)size)
        vtkp_buffer_free(copies);
    if ((int64_t)(size_t)size != size || !vtkp_buffer_reuse(copies, (size_t)size))
        return VTKP_OUT_OF_MEMORY(layout->call.error);
    for (const struct vtkp_h5_array *array = layout->arrays; array < end; array++)
        if (has_chunks_to_store(array))
            VTKP_TRY(detach_array(layout, array, copies));
    return VTKP_OK;
}
