#include "block/tiles.h"

struct vtkp_tuple_box vtkp_intersect(const struct vtkp_tuple_box *a, const struct vtkp_tuple_box *b)
{
    struct vtkp_tuple_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t end =
            VTKP_MIN(a->start[axis] + a->lengths[axis], b->start[axis] + b->lengths[axis]);
        box.start[axis] = VTKP_MAX(a->start[axis], b->start[axis]);
        box.lengths[axis] = VTKP_MAX(end - box.start[axis], 0);
    }
    return box;
}

/* A range of a tile's values, on its way to `to`. */
struct request {
    const struct vtkp_source *source;
    struct vtkp_tuple_box tile;
    int64_t first, end;
    uint8_t *to;
};

/* Returns the index among a box's values of a tuple so far from the corner of `inner`. */
static int64_t index_in(const struct vtkp_tuple_box *box, const struct vtkp_tuple_box *inner,
                        int64_t z, int64_t y, int components)
{
    const int64_t row = (inner->start[0] - box->start[0] + z) * box->lengths[1] +
                        (inner->start[1] - box->start[1] + y);
    return (row * box->lengths[2] + inner->start[2] - box->start[2]) * components;
}

/* Makes rows that follow each other in both the tile and the fragment into longer ones. */
static void join_rows(const struct vtkp_tuple_box *tile, const struct vtkp_tuple_box *fragment,
                      struct vtkp_tuple_box *common)
{
    const struct vtkp_tuple_box before = *common;
    for (int axis = 2; axis > 0 && before.lengths[axis] == tile->lengths[axis] &&
                       before.lengths[axis] == fragment->lengths[axis];
         axis--) {
        common->lengths[2] *= common->lengths[axis - 1];
        common->lengths[axis - 1] = 1;
    }
}

/* Returns `to`, or where the values lie if one row has them all and `may_point` allows that. */
static const uint8_t *copy_fragment(const struct request *request,
                                    const struct vtkp_fragment *fragment, bool may_point)
{
    const int components = request->source->components;
    const struct vtkp_tuple_box *tile = &request->tile;
    const struct vtkp_view *view = vtkp_view_behind(&fragment->source);
    struct vtkp_source own =
        view ? vtkp_view_source(view, request->source->type, components) : fragment->source;
    own.rounding = request->source->rounding;
    own.error = request->source->error;
    struct vtkp_tuple_box common = vtkp_intersect(tile, &fragment->box);
    join_rows(tile, &fragment->box, &common);
    const int64_t row = tile->lengths[2] * components, plane = tile->lengths[1] * row;
    const int64_t skipped = request->first - index_in(tile, &common, 0, 0, components);
    for (int64_t z = VTKP_MIN(VTKP_MAX(skipped / plane, 0), common.lengths[0] - 1);
         z < common.lengths[0]; z++)
        for (int64_t y = VTKP_MIN(VTKP_MAX((skipped - z * plane) / row, 0), common.lengths[1] - 1);
             y < common.lengths[1]; y++) {
            const int64_t at = index_in(tile, &common, z, y, components);
            if (at >= request->end)
                return request->to;
            const int64_t first = VTKP_MAX(at, request->first);
            const int64_t count =
                VTKP_MIN(at + common.lengths[2] * components, request->end) - first;
            const int64_t from = index_in(&fragment->box, &common, z, y, components) + first - at;
            uint8_t *to = request->to + (first - request->first) * vtkp_type_size(own.type);
            if (may_point && count == request->end - request->first)
                return own.fetch(&own, from, count, to);
            if (count > 0 && !vtkp_fetch_into(&own, from, count, to))
                return NULL;
        }
    return request->to;
}

static const uint8_t *fetch_from_tile(const struct vtkp_source *source,
                                      const struct vtkp_tile *tile, int64_t first, int64_t count,
                                      uint8_t *to)
{
    const struct vtkp_tile_list *tiling = source->state;
    const struct vtkp_fragment *fragments = tiling->fragments + tile->first_fragment;
    struct request request = { source, .first = first, .end = first + count, .to = to };
    memcpy(request.tile.start, tile->start, sizeof tile->start);
    memcpy(request.tile.lengths, tiling->lengths, sizeof tiling->lengths);
    const struct vtkp_tuple_box covered = vtkp_intersect(&request.tile, &fragments[0].box);
    if (vtkp_box_tuples(covered.lengths) < vtkp_box_tuples(tiling->lengths))
        memset(to, 0, (size_t)(count * vtkp_type_size(source->type)));
    const uint8_t *values = to;
    for (int64_t i = 0; values && i < tile->fragment_count; i++)
        values = copy_fragment(&request, &fragments[i], i + 1 == tile->fragment_count);
    return values;
}

static const uint8_t *fetch_tiles(const struct vtkp_source *source, int64_t first, int64_t count,
                                  uint8_t *scratch)
{
    const struct vtkp_tile_list *tiling = source->state;
    const int64_t per_tile = vtkp_box_tuples(tiling->lengths) * source->components;
    const int64_t size = vtkp_type_size(source->type);
    for (int64_t done = 0, length; done < count; done += length) {
        const int64_t within = (first + done) % per_tile;
        uint8_t *to = scratch + done * size;
        length = VTKP_MIN(per_tile - within, count - done);
        const uint8_t *values =
            fetch_from_tile(source, &tiling->tiles[(first + done) / per_tile], within, length, to);
        if (!values || length == count)
            return values;
        if (values != to)
            memcpy(to, values, (size_t)(length * size));
    }
    return scratch;
}

struct vtkp_source vtkp_tiled_source(const struct vtkp_tile_list *tiling, int type, int components)
{
    return (struct vtkp_source){ type, components,
                                 tiling->count * vtkp_box_tuples(tiling->lengths) * components,
                                 tiling, .fetch = fetch_tiles };
}

struct vtkp_source vtkp_unrounded(const struct vtkp_source *source)
{
    const struct vtkp_tile_list *tiling = source->state;
    if (source->fetch != fetch_tiles || !source->rounding.mode)
        return vtkp_exact_source(source);
    const struct vtkp_source exact =
        vtkp_tiled_source(tiling, tiling->exact_type, source->components);
    return vtkp_reporting_source(&exact, source->error);
}
