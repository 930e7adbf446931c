/* The half of reading a tile that calls HDF5. */
#include "hdf5/read/tile.h"
#include "read/cut.h"

/* Each chunk has a record among the bytes, so tiny ones must not fill a tile. */
enum { MOST_CHUNKS = 1024 };

struct fetch {
    struct vtkp_h5_session *session;
    struct vtkp_tile_sink *sink;
    bool leaves_to_hdf5;
};

/* Moves `part` to the next group of chunks in the slab, or with `is_first` to the first. */
static bool advance(struct vtkp_h5_slab *part, const struct vtkp_h5_slab *slab,
                    const int64_t group[VTKP_H5_DIRECTIONS], bool is_first)
{
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        const bool wraps = is_first || part->high[direction] == slab->high[direction];
        part->low[direction] = wraps ? slab->low[direction] : part->high[direction];
        part->high[direction] =
            vtkp_h5_chunks_end(slab, direction, part->low[direction], group[direction]);
        if (!wraps)
            return true;
    }
    return is_first;
}

/* Reserves memory for the chunk's record and its data, and returns where the data goes. */
static uint8_t *reserve(const struct fetch *fetch, const struct vtkp_h5_chunk *chunk)
{
    uint8_t *memory =
        vtkp_h5_need(fetch->session,
                     vtkp_buffer_reserve(fetch->sink->bytes, sizeof *chunk + (size_t)chunk->size));
    return memory ? memory + sizeof *chunk : NULL;
}

static void fetch_plain(const struct fetch *fetch, const struct vtkp_h5_slab *part,
                        struct vtkp_h5_chunk *chunk)
{
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(part, start, count);
    chunk->values = 1;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        chunk->strides[direction] = chunk->values;
        chunk->values *= chunk->counts[direction];
    }
    chunk->size = chunk->values * vtkp_type_size(part->dataset->type);
    vtkp_h5_read(fetch->session, part->dataset, start, count, vtkp_h5_value_type(part->dataset),
                 reserve(fetch, chunk));
}

static herr_t read_chunk(hid_t dataset, const hsize_t *corner, uint32_t *skipped, void *bytes,
                         VTKP_UNUSED size_t size)
{
#if H5_VERS_MAJOR >= 2
    return H5Dread_chunk2(dataset, H5P_DEFAULT, corner, skipped, bytes, &size);
#else
    return H5Dread_chunk(dataset, H5P_DEFAULT, corner, skipped, bytes);
#endif
}

/* Returns false if the chunk cannot be found. HDF5 then gives the fill value, or says why not. */
static bool fetch_raw(const struct fetch *fetch, const struct vtkp_h5_slab *part,
                      const int64_t *start, struct vtkp_h5_chunk *chunk)
{
    struct vtkp_h5_session *session = fetch->session;
    const struct vtkp_h5_dataset *dataset = part->dataset;
    hsize_t corner[VTKP_H5_MOST_AXES] = { 0 }, size = 0;
    int64_t strides[VTKP_H5_MOST_AXES] = { 0 }, first = 0, values = 1;
    for (int axis = dataset->axes; axis-- > 0; values *= dataset->chunk[axis]) {
        corner[axis] = (hsize_t)chunk->corner[axis];
        strides[axis] = values;
        first += (start[axis] - chunk->corner[axis]) * values;
    }
    const hid_t id = vtkp_h5_id(session, part->dataset);
    if (H5Dget_chunk_storage_size(id, corner, &size) < 0 || size == 0)
        return false;
    if (size > (hsize_t)dataset->file_size)
        VTKP_H5_DAMAGED(session, "it is longer than the file");
    chunk->size = vtkp_h5_ok(session) ? (int64_t)size : 0;
    chunk->values = values;
    chunk->first = first;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        chunk->strides[direction] =
            part->axis[direction] == VTKP_H5_NO_AXIS ? 0 : strides[part->axis[direction]];
    uint32_t skipped = 0;
    uint8_t *memory = reserve(fetch, chunk);
    if (memory)
        vtkp_h5_try(session, read_chunk(id, corner, &skipped, memory, (size_t)size));
    const struct vtkp_h5_filters *filters = &dataset->filters;
    chunk->is_shuffled =
        filters->has_shuffle && !(skipped & 1) && vtkp_type_size(dataset->type) > 1;
    chunk->is_compressed = filters->codec && !(skipped >> filters->has_shuffle & 1);
    return true;
}

static void fetch_chunk(const struct fetch *fetch, const struct vtkp_h5_slab *tile,
                        const struct vtkp_h5_slab *part)
{
    const struct vtkp_h5_dataset *dataset = part->dataset;
    struct vtkp_h5_chunk chunk = { .size = 0 };
    int64_t start[VTKP_H5_MOST_AXES], count[VTKP_H5_MOST_AXES];
    vtkp_h5_bounds(part, start, count);
    for (int axis = 0; axis < dataset->axes; axis++)
        chunk.corner[axis] = start[axis] / dataset->chunk[axis] * dataset->chunk[axis];
    for (int direction = VTKP_H5_DIRECTIONS; direction-- > 0;) {
        chunk.counts[direction] = part->high[direction] - part->low[direction];
        chunk.first_in_tile = chunk.first_in_tile * (tile->high[direction] - tile->low[direction]) +
                              part->low[direction] - tile->low[direction];
    }
    if (fetch->leaves_to_hdf5 || !fetch_raw(fetch, part, start, &chunk))
        fetch_plain(fetch, part, &chunk);
    struct vtkp_h5 *h5 = &fetch->session->h5;
    struct vtkp_buffer *bytes = fetch->sink->bytes;
    if (vtkp_h5_blame_chunk(h5->error, h5->status, dataset, chunk.corner) != VTKP_OK)
        return;
    memcpy(bytes->bytes + bytes->size, &chunk, sizeof chunk);
    bytes->size += sizeof chunk + (size_t)chunk.size;
}

static void fetch_tile(const struct fetch *fetch, const struct vtkp_h5_slab *tile)
{
    static const int64_t one_by_one[VTKP_H5_DIRECTIONS] = { 1, 1, 1, 1 };
    struct vtkp_h5_session *session = fetch->session;
    struct vtkp_h5_tile head = { tile->dataset, .chunks = vtkp_h5_slab_chunks(tile) };
    struct vtkp_grid_box box;
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++)
        head.lengths[direction] = tile->high[direction] - tile->low[direction];
    memcpy(box.low, tile->low + VTKP_H5_X, sizeof box.low);
    memcpy(box.high, tile->high + VTKP_H5_X, sizeof box.high);
    const size_t start = fetch->sink->bytes->size;
    vtkp_append(fetch->sink->bytes, &head, sizeof head);
    struct vtkp_h5_slab part = *tile;
    for (bool is_first = true; vtkp_h5_ok(session) && advance(&part, tile, one_by_one, is_first);
         is_first = false)
        fetch_chunk(fetch, tile, &part);
    if (vtkp_h5_ok(session))
        session->h5.status = fetch->sink->add(fetch->sink, &box, tile->dataset->type, start);
}

void vtkp_h5_fetch_tiles(struct vtkp_h5_session *session, const struct vtkp_h5_slab *slab,
                         bool leaves_to_hdf5, int64_t work, struct vtkp_tile_sink *sink)
{
    const struct vtkp_h5_dataset *dataset = slab->dataset;
    const struct fetch fetch = { session, sink, leaves_to_hdf5 || !dataset->filters.are_ours };
    int64_t group[VTKP_H5_DIRECTIONS],
        left = VTKP_MIN(vtkp_blocks_per_task(session->call, dataset->filters.codec,
                                             dataset->chunk_values * vtkp_type_size(dataset->type),
                                             work),
                        MOST_CHUNKS);
    for (int direction = 0; direction < VTKP_H5_DIRECTIONS; direction++) {
        const int64_t chunks = vtkp_h5_chunks_along(slab, direction);
        group[direction] = direction == VTKP_H5_COMPONENT ? chunks : VTKP_MIN(chunks, left);
        left = VTKP_MAX(left / group[direction], 1);
    }
    struct vtkp_h5_slab tile = *slab;
    for (bool is_first = true; vtkp_h5_ok(session) && advance(&tile, slab, group, is_first);
         is_first = false)
        fetch_tile(&fetch, &tile);
}
