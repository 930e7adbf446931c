/* Packs a range of a view's values, converting them on the way. */
#include "array/source.h"

#include "array/computed.h"
#include "array/strided.h"
#include "base/number.h"

/* Some components of some tuples of one row. */
struct part {
    int64_t tuple, tuples;
    int64_t component, components;
};

static void gather_part(const struct vtkp_source *source, struct part part, uint8_t *to)
{
    static const uint8_t zero[sizeof(double)];
    const vtkp_array *array = &((const struct vtkp_view *)source->state)->array;
    int to_size = vtkp_type_size(source->type), from_size = vtkp_type_size(array->type);
    int64_t offset = vtkp_tuple_offset(array, part.tuple);

    if (source->components == array->components && array->component_stride == from_size &&
        (part.tuples == 1 || array->stride[0] == part.components * from_size)) {
        const uint8_t *from = vtkp_component_start(array, part.component) + offset;
        vtkp_copy_run(
            (struct vtkp_run){ to, from, to_size, from_size, part.tuples * part.components },
            to_size, from_size);
        return;
    }
    /* Plane vectors are common enough to get one pass instead of three. */
    if (array->components == 2 && source->components == 3 && part.components == 3 &&
        array->component_stride == from_size && to_size == from_size && to_size >= 4) {
        vtkp_pad_pairs(to, vtkp_component_start(array, 0) + offset, array->stride[0], part.tuples,
                       to_size);
        return;
    }
    for (int64_t c = part.component; c < part.component + part.components; c++, to += to_size) {
        struct vtkp_run run = { to, zero, part.components * to_size, 0, part.tuples };
        if (c < array->components) {
            run.from = vtkp_component_start(array, c) + offset;
            run.from_stride = array->stride[0];
        }
        vtkp_copy_run(run, to_size, from_size);
    }
}

/* Copies whole rows of one plane that are packed but lie apart, as they do within ghost layers.
 * Returns their number. */
static int64_t gather_rows(const struct vtkp_source *source, int64_t tuple, int64_t most,
                           uint8_t *to)
{
    /* The processor's own prefetching stops at each gap between rows. */
    enum { ROWS_AHEAD = 4, BYTES_AHEAD = 1024 };
    const vtkp_array *array = &((const struct vtkp_view *)source->state)->array;
    int64_t size = array->extent[0] * array->stride[0];
    const uint8_t *from = vtkp_component_start(array, 0) + vtkp_tuple_offset(array, tuple);
    int64_t rows_left = array->extent[1] - tuple / array->extent[0] % array->extent[1];
    int64_t rows = VTKP_MIN(most, rows_left);
    for (int64_t row = 0; row < rows; row++) {
        int64_t ahead = row + ROWS_AHEAD < rows_left ? VTKP_MIN(size, (int64_t)BYTES_AHEAD) : 0;
        for (int64_t at = 0; at < ahead; at += VTKP_CACHE_LINE)
            __builtin_prefetch(from + (row + ROWS_AHEAD) * array->stride[1] + at);
        memcpy(to + row * size, from + row * array->stride[1], (size_t)size);
    }
    return rows;
}

void vtkp_gather_transposed(const struct vtkp_source *source, struct vtkp_packed_range to)
{
    const struct vtkp_view *view = source->state;
    const struct vtkp_transposition transposition =
        vtkp_transposition_of(&view->array, source->type, source->components);
    vtkp_transpose_from(&transposition, to);
}

static const uint8_t *gather_by_rows(const struct vtkp_source *source, int64_t first, int64_t count,
                                     uint8_t *scratch)
{
    const struct vtkp_view *view = source->state;
    int64_t width = source->components, size = vtkp_type_size(source->type);
    int64_t row = view->array.extent[0];
    int64_t batch = VTKP_MAX(VTKP_BATCH_BYTES / (width * size), 1);
    const vtkp_array *array = &view->array;
    bool has_packed_rows =
        source->type == array->type && width == array->components &&
        array->stride[0] == width * size &&
        (width == 1 || (!array->component_data && array->component_stride == size));
    for (int64_t done = 0; done < count;) {
        struct part part = { (first + done) / width, 1, (first + done) % width, width };
        int64_t left = count - done;
        if (has_packed_rows && left >= row * width && (first + done) % (row * width) == 0) {
            done += row * width *
                    gather_rows(source, part.tuple, left / (row * width), scratch + done * size);
            continue;
        }
        if (part.component > 0 || left < width) /* a block may split a tuple */
            part.components = VTKP_MIN(width - part.component, left);
        else
            part.tuples = VTKP_MIN(VTKP_MIN(left / width, batch), row - part.tuple % row);
        gather_part(source, part, scratch + done * size);
        done += part.tuples * part.components;
    }
    return scratch;
}

static const uint8_t *gather(const struct vtkp_source *source, int64_t first, int64_t count,
                             uint8_t *scratch)
{
    const struct vtkp_view *view = source->state;
    const struct vtkp_packed_range *gathered = source->gathered;
    if (gathered && first >= gathered->first && first + count <= gathered->first + gathered->count)
        return gathered->bytes + (first - gathered->first) * vtkp_type_size(source->type);
    if (view->is_packed && source->type == view->array.type &&
        source->components == view->array.components)
        return vtkp_view_address(view, first);
    if (count < 2 * view->array.extent[0] * source->components ||
        vtkp_tuples_to_transpose(&view->array) == 0)
        return gather_by_rows(source, first, count, scratch);
    vtkp_gather_transposed(source, (struct vtkp_packed_range){ scratch, first, count, 0, 1 });
    return scratch;
}

/* Returns how many of the wanted tuples the callback can put straight into `to`. */
static int64_t tuples_to_fill(const struct vtkp_source *source, const struct vtkp_stage *stage,
                              int64_t first, int64_t count, const uint8_t *to)
{
    const struct vtkp_view *view = source->state;
    const vtkp_array *array = &view->array;
    const int64_t width = source->components, size = vtkp_type_size(source->type);
    const bool is_plain = source->type == array->type && width == array->components &&
                          array->extent[0] == view->tuples && array->stride[0] != 0;
    /* If more tuples are wanted afterwards, the stage gets them all with one call. */
    if (!is_plain || first % width != 0 || (uintptr_t)to % (uintptr_t)size != 0 ||
        vtkp_divide_up(first + count, width) < stage->end ||
        vtkp_is_staged(stage, array, first / width))
        return 0;
    return VTKP_MIN(count, VTKP_LARGEST_FILL / size) / width;
}

static const uint8_t *gather_computed(const struct vtkp_source *source, struct vtkp_stage *stage,
                                      int64_t first, int64_t count, uint8_t *scratch)
{
    const struct vtkp_view *view = source->state;
    const int64_t width = source->components;
    for (int64_t done = 0, length; done < count; done += length) {
        const int64_t tuple = (first + done) / width, within = (first + done) % width;
        uint8_t *to = scratch + done * vtkp_type_size(source->type);
        length = width * tuples_to_fill(source, stage, first + done, count - done, to);
        if (length > 0) {
            if (!vtkp_fill(&view->array, tuple, length / width, to, source->error))
                return NULL;
            continue;
        }
        struct vtkp_view run;
        if (!vtkp_stage_run(stage, view, tuple, &run, source->error))
            return NULL;
        const struct vtkp_source staged = vtkp_view_source(&run, source->type, source->components);
        length = VTKP_MIN(staged.values - within, count - done);
        vtkp_fetch_into(&staged, within, length, to);
    }
    return scratch;
}

/* The stage is NULL unless the view is computed. */
VTKP_INLINE const uint8_t *gather_and_round(const struct vtkp_source *source,
                                            struct vtkp_stage *stage, int64_t first, int64_t count,
                                            uint8_t *scratch)
{
    if (!source->rounding.mode)
        return stage ? gather_computed(source, stage, first, count, scratch)
                     : gather(source, first, count, scratch);
    const struct vtkp_source exact = vtkp_exact_source(source);
    _Alignas(double) uint8_t gathered[VTKP_ROUNDING_BATCH * sizeof(double)];
    size_t batch_size = (size_t)VTKP_ROUNDING_BATCH * (size_t)vtkp_type_size(exact.type);
    struct vtkp_rounder rounder =
        vtkp_start_rounding(&source->rounding, exact.type, source->type, source->components);
    while (rounder.done < count) {
        int64_t batch = VTKP_MIN(count - rounder.done, (int64_t)VTKP_ROUNDING_BATCH);
        const uint8_t *from =
            stage ? gather_computed(&exact, stage, first + rounder.done, batch, gathered)
                  : gather(&exact, first + rounder.done, batch, gathered);
        if (!from)
            return NULL;
        /* The loops of a batch are too short for the processor to read ahead by itself. */
        bool has_more = from != gathered && rounder.done + 3 * batch <= count;
        for (size_t at = 0; has_more && at < batch_size; at += VTKP_CACHE_LINE)
            __builtin_prefetch(from + 2 * batch_size + at);
        if (!vtkp_round(&rounder, from, batch,
                        scratch + rounder.done * vtkp_type_size(source->type)))
            return NULL;
    }
    return scratch;
}

/* It is kept apart so that other views do not pay for the stage's stack. */
__attribute__((noinline)) static const uint8_t *
fetch_computed(const struct vtkp_source *source, int64_t first, int64_t count, uint8_t *scratch)
{
    struct vtkp_stage stage;
    stage.first = stage.count = 0;
    stage.end = vtkp_divide_up(first + count, source->components);
    return gather_and_round(source, &stage, first, count, scratch);
}

static const uint8_t *fetch_view(const struct vtkp_source *source, int64_t first, int64_t count,
                                 uint8_t *scratch)
{
    const struct vtkp_view *view = source->state;
    return vtkp_is_computed(&view->array) ? fetch_computed(source, first, count, scratch)
                                          : gather_and_round(source, NULL, first, count, scratch);
}

struct vtkp_source vtkp_view_source(const struct vtkp_view *view, int type, int components)
{
    return (struct vtkp_source){ type, components, view->tuples * components, view,
                                 .fetch = fetch_view };
}

const struct vtkp_view *vtkp_view_behind(const struct vtkp_source *source)
{
    return source->fetch == fetch_view ? source->state : NULL;
}

struct vtkp_source vtkp_exact_source(const struct vtkp_source *source)
{
    if (!source->rounding.mode)
        return *source;
    const struct vtkp_view *view = source->state;
    struct vtkp_source exact = vtkp_view_source(view, view->array.type, source->components);
    exact.gathered = source->gathered;
    exact.error = source->error;
    return exact;
}

struct vtkp_source vtkp_source_to_copy(const struct vtkp_source *source)
{
    const struct vtkp_source exact = vtkp_exact_source(source);
    const struct vtkp_view *view = vtkp_view_behind(source);
    return view ? vtkp_view_source(view, exact.type, view->array.components) : exact;
}

int vtkp_view_keep_copy(struct vtkp_view *view, const struct vtkp_allocator *allocator,
                        struct vtkp_error *error)
{
    if (view->tuples == 0 || (view->owned && view->owned == view->array.data))
        return VTKP_OK;
    struct vtkp_source source = vtkp_view_source(view, view->array.type, view->array.components);
    size_t size = (size_t)vtkp_source_size(&source);
    uint8_t *copy =
        (int64_t)size == vtkp_source_size(&source) ? vtkp_allocate(allocator, size) : NULL;
    if (!copy)
        return VTKP_OUT_OF_MEMORY(error);
    error->status = VTKP_OK;
    source.error = error;
    fenv_t host; /* A callback must give what it would give in a write. */
    vtkp_enter_default_arithmetic(&host);
    const bool is_copied = vtkp_fetch_into(&source, 0, source.values, copy);
    vtkp_leave_default_arithmetic(&host);
    if (!is_copied) {
        vtkp_release(allocator, copy);
        return VTKP_ERROR_DATA;
    }
    vtkp_release(allocator, view->owned);
    const vtkp_array packed = vtkp_packed(source.type, copy, view->tuples, source.components);
    view->array = vtkp_padded(&packed, vtkp_width(&view->array));
    view->is_packed = true;
    view->owned = copy;
    return VTKP_OK;
}
