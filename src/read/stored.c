#include "read/stored.h"

#include <errno.h>

#include "array/view.h"
#include "read/inline_text.h"

#define DAMAGED(stored, ...) VTKP_FAIL(&(stored)->context->error, VTKP_ERROR_DATA, __VA_ARGS__)

int vtkp_fetch_status(int result, struct vtkp_error *error)
{
    return result == VTKP_NOT_BASE64 ? VTKP_FAIL(error, VTKP_ERROR_DATA, "the base64 is damaged")
                                     : vtkp_input_status(result, error);
}

int vtkp_fetch_stored(const struct vtkp_stored *stored, int64_t at, size_t size,
                      struct vtkp_buffer *scratch, const uint8_t **bytes)
{
    int64_t position = vtkp_stored_position(stored, at);
    if (!stored->is_base64)
        return vtkp_fetch_input(&stored->input, position, size, scratch, bytes);
    size_t lead = (size_t)(stored->skip + at) % 3, length = (4 * (lead + size) + 2) / 3;
    uint8_t *text = vtkp_buffer_reuse(scratch, length);
    if (!text)
        return ENOMEM;
    int result = vtkp_read_input(&stored->input, position, length, text);
    *bytes = text + lead;
    return result != 0 || vtkp_unbase64(text, lead + size) ? result : VTKP_NOT_BASE64;
}

/* Reads the words of a header one stretch after another, and never beyond `end`. */
struct header {
    struct vtkp_stored *stored;
    int64_t word, end;
    struct vtkp_buffer scratch;
};

static int64_t bytes_left(const struct header *header)
{
    const struct vtkp_stored *stored = header->stored;
    int64_t length = header->end - stored->start;
    return (stored->is_base64 ? length / 4 * 3 + length % 4 * 3 / 4 : length) - stored->skip;
}

static int check_room(const struct header *header, int64_t needed, const char *what)
{
    int64_t left = VTKP_MAX(bytes_left(header), 0);
    if (needed > left)
        return DAMAGED(header->stored,
                       "%s needs %" PRId64 " bytes, but only %" PRId64
                       " are left; the file is cut short or damaged",
                       what, needed, left);
    return VTKP_OK;
}

static int read_words(struct header *header, int64_t count, int64_t *words)
{
    struct vtkp_stored *stored = header->stored;
    const uint8_t *bytes;
    VTKP_TRY(check_room(header, count * header->word, "its header"));
    int result =
        vtkp_fetch_stored(stored, 0, (size_t)(count * header->word), &header->scratch, &bytes);
    if (result != 0)
        return vtkp_fetch_status(result, &stored->context->error);
    stored->skip += count * header->word;
    bool is_big_endian = stored->needs_swap != VTKP_BIG_ENDIAN;
    for (int64_t i = 0; i < count; i++, bytes += header->word) {
        uint64_t word = 0;
        for (int64_t byte = 0; byte < header->word; byte++)
            word = word << 8 | bytes[is_big_endian ? byte : header->word - 1 - byte];
        words[i] = (int64_t)VTKP_MIN(word, (uint64_t)VTKP_LARGEST_ARRAY);
    }
    return VTKP_OK;
}

/* In base64 the data either continues the header's run, or starts its own after the padding. */
static int pass_header(struct header *header)
{
    struct vtkp_stored *stored = header->stored;
    int64_t run_end = stored->start + vtkp_base64_length(stored->skip);
    char last = 0;
    if (stored->is_base64 && run_end <= header->end)
        VTKP_TRY(vtkp_input_status(vtkp_read_input(&stored->input, run_end - 1, 1, &last),
                                   &stored->context->error));
    /* One byte of data could share the last four characters with the header. */
    char after_header = last;
    if (last == '=' && stored->skip % 3 == 1)
        VTKP_TRY(vtkp_input_status(vtkp_read_input(&stored->input, run_end - 2, 1, &after_header),
                                   &stored->context->error));
    if (after_header == '=') {
        stored->start = run_end;
        stored->skip = 0;
    }
    return VTKP_OK;
}

static int read_plain_header(struct header *header)
{
    VTKP_TRY(read_words(header, 1, &header->stored->size));
    VTKP_TRY(pass_header(header));
    return check_room(header, header->stored->size, "its data");
}

/* Turns the blocks' lengths into their starts. */
static int add_up_blocks(struct header *header, int64_t last_size)
{
    struct vtkp_stored *stored = header->stored;
    int64_t *starts = stored->block_starts, left = bytes_left(header);
    for (int64_t block = 0; block < stored->blocks; block++) {
        int64_t length = starts[block + 1],
                size = block + 1 < stored->blocks ? stored->block_size : last_size;
        if (length > left - starts[block])
            return DAMAGED(stored,
                           "block %" PRId64 " of %" PRId64
                           " runs past the end; the file is cut short or damaged",
                           block, stored->blocks);
        if (size / stored->codec->most_expansion > length)
            return DAMAGED(stored,
                           "block %" PRId64 " of %" PRId64 " cannot expand from %" PRId64
                           " to %" PRId64 " bytes",
                           block, stored->blocks, length, size);
        if (VTKP_MAX(size, length) > stored->codec->largest_block)
            return VTKP_FAIL(&stored->context->error, VTKP_ERROR_UNSUPPORTED,
                             "block %" PRId64 " has over %" PRId64 " bytes", block,
                             stored->codec->largest_block);
        starts[block + 1] = starts[block] + length;
        stored->size += size;
    }
    return VTKP_OK;
}

static int read_compressed_header(struct header *header)
{
    struct vtkp_stored *stored = header->stored;
    int64_t words[3];
    VTKP_TRY(read_words(header, 3, words));
    if (words[2] > words[1] && words[0] > 1)
        return DAMAGED(stored, "its header is damaged: the last block is larger than the others");
    stored->blocks = words[0];
    int64_t last_size = words[2] > 0 ? words[2] : words[1];
    stored->block_size = stored->blocks > 1 ? words[1] : last_size;
    if (stored->blocks > 1 && stored->block_size == 0)
        return DAMAGED(stored, "its header is damaged: the blocks have no size");
    VTKP_TRY(check_room(header, stored->blocks * header->word, "its header"));
    stored->block_starts =
        vtkp_allocate_zeros(&stored->context->allocator, stored->blocks + 1, sizeof(int64_t));
    if (!stored->block_starts)
        return VTKP_OUT_OF_MEMORY(&stored->context->error);
    VTKP_TRY(read_words(header, stored->blocks, stored->block_starts + 1));
    VTKP_TRY(pass_header(header));
    return add_up_blocks(header, last_size);
}

static int read_header(const struct vtkp_xml_file *file, int64_t end, struct vtkp_stored *stored)
{
    struct header header = { stored, file->header_word, end,
                             .scratch.allocator = stored->held.allocator };
    int64_t begin = stored->start;
    stored->needs_swap = file->is_big_endian != VTKP_BIG_ENDIAN;
    stored->codec = file->codec->vtk_name ? file->codec : NULL;
    int status = stored->codec ? read_compressed_header(&header) : read_plain_header(&header);
    vtkp_buffer_free(&header.scratch);
    VTKP_TRY(status);
    int64_t data =
        stored->skip + (stored->codec ? stored->block_starts[stored->blocks] : stored->size);
    stored->length = stored->start - begin + (stored->is_base64 ? vtkp_base64_length(data) : data);
    stored->values = stored->type == VTKP_BIT
                         ? 8 * stored->size
                         : stored->size / vtkp_type_size(vtkp_unit_type(stored->type));
    return VTKP_OK;
}

static void hold(struct vtkp_stored *stored)
{
    if (stored->has_own_descriptor)
        vtkp_close_input(&stored->input);
    stored->has_own_descriptor = false;
    stored->input = vtkp_memory_input(stored->held.bytes, (int64_t)stored->held.size);
}

enum format { ASCII, BINARY, APPENDED };

static int get_format(const struct vtkp_node *array, int *format, struct vtkp_error *error)
{
    *format = ASCII;
    VTKP_TRY(vtkp_get_choice(array, "format", "ascii|binary|appended", format, error));
    if (vtkp_attribute(array, "offset"))
        *format = APPENDED;
    else if (*format == APPENDED)
        return VTKP_FAIL(error, VTKP_ERROR_DATA, "it is appended, but has no offset");
    return VTKP_OK;
}

static int open_appended(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                         struct vtkp_stored *stored)
{
    int64_t offset = 0;
    VTKP_TRY(vtkp_get_count(array, "offset", &offset, &file->context->error));
    if (!file->tree.appended)
        return DAMAGED(stored, "it has an offset, but the file has no appended data");
    stored->is_base64 = file->is_appended_as_base64;
    stored->start = file->appended_begin + offset;
    return read_header(file, file->appended_end, stored);
}

static int open_base64(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                       struct vtkp_stored *stored)
{
    stored->is_base64 = true;
    if (!array->has_gaps) {
        stored->start = array->spans->begin;
        return read_header(file, array->spans->end, stored);
    }
    VTKP_TRY(vtkp_join_text(&stored->input, array, &stored->held, &file->context->error));
    hold(stored);
    return read_header(file, stored->input.size, stored);
}

static int open_ascii(const struct vtkp_node *array, struct vtkp_stored *stored)
{
    VTKP_TRY(vtkp_parse_text(&stored->input, array, stored->type, &stored->held, &stored->values,
                             &stored->context->error));
    hold(stored);
    stored->size = stored->input.size;
    return VTKP_OK;
}

int vtkp_open_stored(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                     struct vtkp_stored *stored)
{
    struct vtkp_error *error = &file->context->error;
    int format;
    *stored = (struct vtkp_stored){ file->context, .input = file->input,
                                    .held.allocator = &file->context->allocator };
    VTKP_TRY(vtkp_get_type(array, &stored->type, error));
    VTKP_TRY(get_format(array, &format, error));
    /* Pieces stay closed between reads, as there may be more of them than descriptors. */
    if (!file->input.memory && file->input.descriptor < 0) {
        VTKP_TRY(vtkp_reopen_input(&stored->input, file->absolute, error));
        stored->has_own_descriptor = true;
    }
    if (format == APPENDED)
        return open_appended(file, array, stored);
    return format == BINARY && array->spans ? open_base64(file, array, stored)
                                            : open_ascii(array, stored);
}

void vtkp_close_stored(struct vtkp_stored *stored)
{
    if (stored->has_own_descriptor)
        vtkp_close_input(&stored->input);
    vtkp_buffer_free(&stored->held);
    vtkp_release(&stored->context->allocator, stored->block_starts);
    *stored = (struct vtkp_stored){ stored->context, .held = stored->held };
}

int vtkp_replace_stored(struct vtkp_stored *stored, int type, struct vtkp_buffer *buffer)
{
    vtkp_close_stored(stored);
    stored->type = type;
    stored->held = *buffer;
    *buffer = (struct vtkp_buffer){ .allocator = buffer->allocator };
    hold(stored);
    stored->size = stored->input.size;
    stored->values = stored->size / vtkp_type_size(type);
    return vtkp_buffer_status(&stored->held, &stored->context->error);
}

int vtkp_measure_stored(const struct vtkp_xml_file *file, const struct vtkp_node *array,
                        int64_t *length, int64_t *blocks)
{
    int format;
    *length = *blocks = 0;
    VTKP_TRY(get_format(array, &format, &file->context->error));
    for (const struct vtkp_span *span = array->spans; span; span = span->next)
        *length += span->end - span->begin;
    if (format == ASCII)
        return VTKP_OK;
    struct vtkp_stored stored;
    int status = vtkp_open_stored(file, array, &stored);
    *length = stored.length;
    *blocks = stored.blocks;
    vtkp_close_stored(&stored);
    return status;
}
