#include "array/scatter.h"

#include "array/strided.h"

enum { BATCH = VTKP_BATCH_BYTES / sizeof(int64_t) };

static void load_integers(struct vtkp_values values, int64_t *to)
{
    const struct vtkp_view packed = vtkp_packed_view(values.type, values.bytes, values.count, 1);
    vtkp_view_integers(&packed, 0, values.count, to);
}

static void load_reals(struct vtkp_values values, double *to)
{
    if (values.type == VTKP_FLOAT64) {
        memcpy(to, values.bytes, (size_t)values.count * sizeof *to);
    } else if (values.type == VTKP_FLOAT32) {
        for (int64_t i = 0; i < values.count; i++)
            to[i] = (double)VTKP_LOAD_AS(float, values.bytes + 4 * i);
    } else {
        int64_t integers[BATCH];
        load_integers(values, integers);
        for (int64_t i = 0; i < values.count; i++)
            to[i] =
                values.type == VTKP_UINT64 ? (double)(uint64_t)integers[i] : (double)integers[i];
    }
    for (int64_t i = 0; values.shift != 0 && i < values.count; i++)
        to[i] += (double)values.shift;
}

static bool load_whole_reals(struct vtkp_values values, int64_t *to)
{
    double reals[BATCH];
    load_reals(values, reals);
    for (int64_t i = 0; i < values.count; i++) {
        if (!(reals[i] >= -0x1p63 && reals[i] < 0x1p63))
            return false;
        to[i] = (int64_t)reals[i];
        if ((double)to[i] != reals[i])
            return false;
    }
    return true;
}

static bool convert_to_integers(struct vtkp_values values, int type, int64_t *wide, uint8_t *to)
{
    bool fits = true;
    if (vtkp_is_integer_type(values.type)) {
        load_integers(values, wide);
        for (int64_t i = 0; i < values.count; i++)
            fits &= (wide[i] >= 0 || values.type != VTKP_UINT64) &
                    vtkp_add(wide[i], values.shift, &wide[i]);
    } else if (!load_whole_reals(values, wide)) {
        return false;
    }
    int size = vtkp_type_size(type);
    int64_t least = vtkp_least_integer(type), most = vtkp_most_integer(type);
    for (int64_t i = 0; i < values.count; i++)
        fits &= (wide[i] >= least) & (wide[i] <= most);
    const uint8_t *low_bytes = (const uint8_t *)wide + (VTKP_BIG_ENDIAN ? 8 - size : 0);
    vtkp_copy_run((struct vtkp_run){ to, low_bytes, size, sizeof *wide, values.count }, size, size);
    return fits;
}

/* The upper half of UInt64 does not fit the int64_t that other conversions pass through. */
static bool convert_reals_to_uint64(struct vtkp_values values, double *reals, uint8_t *to)
{
    load_reals(values, reals);
    for (int64_t i = 0; i < values.count; i++) {
        if (!(reals[i] >= 0 && reals[i] < 0x1p64) || (double)(uint64_t)reals[i] != reals[i])
            return false;
        vtkp_store_integer(to + 8 * i, 8, (uint64_t)reals[i]);
    }
    return true;
}

static bool convert(struct vtkp_values values, int type, uint8_t *to)
{
    union {
        int64_t integers[BATCH];
        double reals[BATCH];
    } wide;
    if (type == VTKP_UINT64 && !vtkp_is_integer_type(values.type))
        return convert_reals_to_uint64(values, wide.reals, to);
    if (vtkp_is_integer_type(type))
        return convert_to_integers(values, type, wide.integers, to);
    int size = vtkp_type_size(type);
    load_reals(values, wide.reals);
    vtkp_copy_run(
        (struct vtkp_run){ to, (const uint8_t *)wide.reals, size, sizeof(double), values.count },
        size, sizeof(double));
    return true;
}

/* The values are of the view's type, and stay within one row. */
static void spread_in_row(const struct vtkp_view *view, int64_t first, int64_t count,
                          const uint8_t *from)
{
    int64_t width = view->array.components;
    int size = vtkp_type_size(view->array.type);
    if (view->array.component_stride == size && view->array.stride[0] == width * size) {
        memcpy((uint8_t *)vtkp_view_address(view, first), from, (size_t)(count * size));
        return;
    }
    for (int64_t at = 0; at < VTKP_MIN(width, count); at++)
        vtkp_copy_run((struct vtkp_run){ (uint8_t *)vtkp_view_address(view, first + at),
                                         from + at * size, view->array.stride[0], width * size,
                                         vtkp_divide_up(count - at, width) },
                      size, size);
}

bool vtkp_scatter(const struct vtkp_view *view, int64_t first, struct vtkp_values values)
{
    int64_t row = view->array.extent[0] * view->array.components;
    bool converts = values.type != view->array.type || values.shift != 0;
    if (view->is_packed && !converts && values.count > 0) {
        memcpy((uint8_t *)vtkp_view_address(view, first), values.bytes,
               (size_t)(values.count * vtkp_type_size(values.type)));
        return true;
    }
    for (int64_t done = 0; done < values.count;) {
        uint8_t converted[VTKP_BATCH_BYTES];
        struct vtkp_values batch = values;
        batch.bytes += done * vtkp_type_size(values.type);
        batch.count =
            VTKP_MIN(VTKP_MIN(values.count - done, (int64_t)BATCH), row - (first + done) % row);
        if (converts && !convert(batch, view->array.type, converted))
            return false;
        spread_in_row(view, first + done, batch.count, converts ? converted : batch.bytes);
        done += batch.count;
    }
    return true;
}
