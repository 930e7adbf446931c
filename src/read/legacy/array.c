#include "read/legacy/array.h"

#include "base/number.h"
#include "read/legacy/numbers.h"
#include "read/legacy/scanner.h"
#include "read/legacy/stream.h"
#include "read/queue.h"

static uint8_t byte_for(enum vtkp_legacy_encoding encoding, int type, const uint8_t *value)
{
    if (encoding == VTKP_AS_COLOURS) {
        /* A colour outside 0 to 1 wraps around, as in VTK. */
        const double scaled = 255 * vtkp_load_real(type, value) + 0.5;
        return scaled > INT32_MIN && scaled < INT32_MAX ? (uint8_t)(int32_t)scaled : 0;
    }
    const bool is_set = vtkp_load_integer(type, value) != 0;
    return encoding == VTKP_AS_FLAGS ? is_set : is_set ? 0 : VTKP_HIDDEN_POINT;
}

static int read_as_bytes(const struct vtkp_call *call, struct vtkp_legacy_source source,
                         struct vtkp_stored *stored, struct vtkp_buffer *bytes)
{
    VTKP_TRY(vtkp_open_numbers(call, source, stored));
    VTKP_TRY(vtkp_read_stored(call, stored, bytes));
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    for (int64_t i = 0; i < stored->values; i++)
        bytes->bytes[i] = byte_for(source.array->encoding, stored->type,
                                   bytes->bytes + i * vtkp_type_size(stored->type));
    vtkp_leave_default_arithmetic(&host);
    bytes->size = (size_t)stored->values;
    return VTKP_OK;
}

static int read_strings(const struct vtkp_call *call, struct vtkp_legacy_source source,
                        const struct vtkp_input *input, struct vtkp_buffer *text)
{
    struct vtkp_scanner *scanner =
        vtkp_new_scanner(call, input, source.index, source.array->run.begin);
    if (!scanner)
        return VTKP_OUT_OF_MEMORY(call->error);
    const int status = vtkp_scan_status(scanner, vtkp_scan_strings(scanner, source.array, text));
    vtkp_release(call->allocator, scanner);
    return status;
}

static int hold_bytes(const struct vtkp_call *call, struct vtkp_legacy_source source,
                      struct vtkp_stored *stored)
{
    struct vtkp_buffer bytes = { .allocator = call->allocator };
    const bool is_text = source.array->type == VTKP_STRING;
    int status = is_text ? read_strings(call, source, &stored->input, &bytes)
                         : read_as_bytes(call, source, stored, &bytes);
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, stored, is_text ? VTKP_STRING : VTKP_UINT8, &bytes);
    vtkp_buffer_free(&bytes);
    return status;
}

static void borrow_derived(const struct vtkp_call *call, const struct vtkp_legacy_array *array,
                           struct vtkp_stored *stored)
{
    vtkp_close_stored(call, stored);
    stored->type = array->type;
    stored->values = array->run.count;
    stored->size = array->run.count * (int64_t)sizeof *array->derived;
    stored->input = vtkp_memory_input(array->derived, stored->size);
}

static int open_values(const struct vtkp_call *call, struct vtkp_legacy_source source,
                       struct vtkp_stored *stored)
{
    const struct vtkp_legacy_array *array = source.array;
    if (array->run.count < array->least_count)
        return vtkp_blame_position(
            source.index, &stored->input, array->header,
            VTKP_DAMAGED(call, "it has %" PRId64 " values, but the geometry calls for %" PRId64,
                         array->run.count, array->least_count),
            call->error);
    switch (array->encoding) {
    case VTKP_AS_WRITTEN:
        return vtkp_open_numbers(call, source, stored);
    case VTKP_AS_CELL_IDS:
    case VTKP_AS_CELL_ENDS:
        return vtkp_open_cell_stream(call, source, stored);
    case VTKP_AS_DERIVED:
        borrow_derived(call, array, stored);
        return VTKP_OK;
    default:
        return hold_bytes(call, source, stored);
    }
}

int vtkp_open_legacy_array(const struct vtkp_call *call, const struct vtkp_input_file *file,
                           const void *handle, bool only_measures, struct vtkp_stored *stored)
{
    const struct vtkp_legacy_array *array = handle;
    const int status =
        only_measures ? VTKP_OK : open_values(call, vtkp_source_in(file, array), stored);
    stored->length = array->run.end - array->run.begin;
    return status;
}
