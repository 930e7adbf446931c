#include "hdf5/exchange.h"

#include "base/number.h"

/* The bytes that this rank sends, or those that it receives. `positions` has the place of the next
 * transfer for each rank. */
struct direction {
    struct vtkp_h5_messages messages;
    int64_t *positions;
};

/* Rounding is left to the rank that writes the chunk. */
static int type_to_send(const struct vtkp_h5_array *array)
{
    return vtkp_describes_cells(array) ? (int)array->placement.shape.type : array->exact_type;
}

static int64_t size_of(const struct vtkp_h5_transfer *transfer)
{
    const struct vtkp_h5_array *array = transfer->joined->array;
    const int64_t size = vtkp_box_tuples(transfer->box.lengths) * array->components *
                         vtkp_type_size(type_to_send(array));
    return vtkp_divide_up(size, sizeof(int64_t)) * (int64_t)sizeof(int64_t);
}

static int allocate_transfers(struct vtkp_h5_layout *layout, const struct vtkp_buffer *transfers,
                              bool is_sent, struct vtkp_buffer *bytes, struct direction *direction)
{
    const struct vtkp_h5_transfer *all = (const void *)transfers->bytes;
    int64_t *sizes = vtkp_layout_take(layout, layout->ranks.size, 2 * sizeof *sizes), total = 0;
    if (!sizes)
        return VTKP_OUT_OF_MEMORY(layout->call.error);
    for (size_t i = 0; i < transfers->size / sizeof *all; i++)
        sizes[all[i].rank] += all[i].is_sent == is_sent ? size_of(&all[i]) : 0;
    direction->positions = sizes + layout->ranks.size;
    for (int rank = 0; rank < layout->ranks.size; total += sizes[rank++])
        direction->positions[rank] = total;
    direction->messages =
        (struct vtkp_h5_messages){ vtkp_buffer_reuse(bytes, (size_t)total), sizes };
    return direction->messages.bytes ? VTKP_OK : VTKP_OUT_OF_MEMORY(layout->call.error);
}

static int pack(const struct vtkp_h5_layout *layout, const struct vtkp_h5_transfer *transfer,
                uint8_t *to)
{
    const struct vtkp_h5_array *array = transfer->joined->array;
    struct vtkp_tile tile = { .fragment_count = 1 };
    struct vtkp_tile_list tiling = { .tiles = &tile, .fragments = &transfer->share, .count = 1 };
    memcpy(tile.start, transfer->box.start, sizeof tile.start);
    memcpy(tiling.lengths, transfer->box.lengths, sizeof tiling.lengths);
    struct vtkp_error cause = { VTKP_OK, "its values are not valid" };
    struct vtkp_source source = vtkp_tiled_source(&tiling, type_to_send(array), array->components);
    source.error = &cause;
    memset(to + size_of(transfer) - sizeof(int64_t), 0, sizeof(int64_t));
    if (vtkp_fetch_into(&source, 0, source.values, to))
        return VTKP_OK;
    return vtkp_blame_h5_array(
        layout, VTKP_FAIL(layout->call.error, VTKP_ERROR_DATA, "%s", cause.message), array);
}

static void point_fragment_at(struct vtkp_h5_transfer *transfer, const uint8_t *bytes)
{
    const struct vtkp_h5_array *array = transfer->joined->array;
    struct vtkp_fragment *fragments = (void *)transfer->joined->fragments.bytes;
    const int64_t tuples = vtkp_box_tuples(transfer->box.lengths);
    transfer->view = vtkp_packed_view(type_to_send(array), bytes, tuples, array->components);
    fragments[transfer->fragment].source =
        vtkp_view_source(&transfer->view, type_to_send(array), array->components);
}

static int prepare(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout,
                   struct vtkp_buffer *sent, struct direction directions[2])
{
    struct vtkp_h5_transfer *all = (void *)join->transfers.bytes;
    VTKP_TRY(allocate_transfers(layout, &join->transfers, false, &join->received, &directions[0]));
    VTKP_TRY(allocate_transfers(layout, &join->transfers, true, sent, &directions[1]));
    for (size_t i = 0; i < join->transfers.size / sizeof *all; i++) {
        const struct direction *direction = all[i].is_sent ? &directions[1] : &directions[0];
        uint8_t *bytes = direction->messages.bytes + direction->positions[all[i].rank];
        direction->positions[all[i].rank] += size_of(&all[i]);
        if (all[i].is_sent)
            VTKP_TRY(pack(layout, &all[i], bytes));
        else
            point_fragment_at(&all[i], bytes);
    }
    return VTKP_OK;
}

int vtkp_exchange_values(struct vtkp_h5_join *join, struct vtkp_h5_layout *layout)
{
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    if (ranks->size == 1)
        return VTKP_OK;
    struct vtkp_buffer sent = { .allocator = layout->call.allocator };
    struct direction directions[2] = { { .positions = NULL } };
    fenv_t host; /* Packing may narrow floats. */
    vtkp_enter_default_arithmetic(&host);
    int status = prepare(join, layout, &sent, directions);
    vtkp_leave_default_arithmetic(&host);
    status = vtkp_ranks_agree(ranks, status);
    if (status == VTKP_OK)
        status = ranks->exchange(ranks->group, directions[1].messages, directions[0].messages);
    vtkp_buffer_free(&sent);
    return status;
}
