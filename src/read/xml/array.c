/* Finds the data of an array element, and checks its header against the file. */
#include "base/words.h"
#include "read/xml/file.h"
#include "read/xml/text.h"

/* No more blanks and padding than this lie between the last array and the closing tags. */
enum { LONGEST_TAIL = 64 };

/* Reads the words of a header one stretch after another, and never beyond `end`. */
struct header {
    const struct vtkp_call *call;
    const struct vtkp_xml_file *file;
    struct vtkp_stored *stored;
    bool is_appended;
    int64_t word, end;
    struct vtkp_buffer scratch;
};

static int64_t bytes_left(const struct header *header)
{
    const struct vtkp_stored *stored = header->stored;
    int64_t length = header->end - stored->start;
    return (stored->is_base64 ? length / 4 * 3 + length % 4 * 3 / 4 : length) - stored->skip;
}

static int check_available(const struct header *header, int64_t needed, const char *what)
{
    int64_t left = VTKP_MAX(bytes_left(header), 0);
    if (needed > left)
        return VTKP_DAMAGED(header->call,
                            "%s needs %" PRId64 " bytes, but only %" PRId64
                            " are left; the file is cut short or damaged",
                            what, needed, left);
    return VTKP_OK;
}

static int read_words(struct header *header, int64_t count, int64_t *words)
{
    struct vtkp_stored *stored = header->stored;
    const uint8_t *bytes;
    VTKP_TRY(check_available(header, count * header->word, "its header"));
    VTKP_TRY(vtkp_fetch_stored(header->call, stored, 0, (size_t)(count * header->word),
                               &header->scratch, &bytes));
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
    /* Only the character right after the header's bytes tells which it is, since data that
     * continues the run shares the header's last group of four. */
    int64_t after = run_end - (stored->skip % 3 == 1 ? 2 : 1);
    char next = 0;
    if (stored->is_base64 && run_end <= header->end)
        VTKP_TRY(vtkp_input_status(vtkp_read_input(&stored->input, after, 1, &next),
                                   header->call->error));
    if (next == '=') {
        stored->start = run_end;
        stored->skip = 0;
    }
    return VTKP_OK;
}

/* Gives the position of the first appended array from `position` on, or else the data's end. */
static int64_t next_array(const struct header *header, int64_t position)
{
    const struct vtkp_xml_file *file = header->file;
    int64_t count = header->is_appended ? file->offset_count : 0, low = 0;
    for (int64_t high = count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (file->appended_begin + file->offsets[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? VTKP_MIN(file->appended_begin + file->offsets[low], header->end)
                       : header->end;
}

static int64_t end_of_data(const struct vtkp_stored *stored)
{
    int64_t data =
        stored->skip + (stored->codec ? stored->block_starts[stored->blocks] : stored->size);
    return stored->start + (stored->is_base64 ? vtkp_base64_length(data) : data);
}

/* Moves the end back over the padding of base64, and over the blanks after that. */
static int drop_padding(struct header *header)
{
    char tail[LONGEST_TAIL];
    int64_t size = VTKP_MIN(VTKP_MAX(header->end - header->stored->start, 0), LONGEST_TAIL);
    VTKP_TRY(vtkp_input_status(
        vtkp_read_input(&header->stored->input, header->end - size, (size_t)size, tail),
        header->call->error));
    while (size-- > 0 && (tail[size] == '=' || vtkp_is_blank(tail[size])))
        header->end--;
    return VTKP_OK;
}

/* VTK takes an array's length from the XML, so some writers get away with a byte count that is too
 * large. Such an array is taken to end where the next one or the data does, and fails only if more
 * than that is needed. */
static int read_plain_header(struct header *header)
{
    struct vtkp_stored *stored = header->stored;
    int64_t next = next_array(header, stored->start + 1);
    VTKP_TRY(read_words(header, 1, &stored->size));
    VTKP_TRY(pass_header(header));
    int64_t end = end_of_data(stored);
    /* If it ends just where another array begins, or near the end of the data, the count is taken
     * to be right and the arrays to overlap. */
    if (stored->size <= bytes_left(header) &&
        (next == header->end || end <= next || next_array(header, end) == end ||
         header->end - end < LONGEST_TAIL))
        return VTKP_OK;
    if (header->is_appended && next == header->end && !header->file->has_closing_tags)
        return check_available(header, stored->size, "its data");
    header->end = next;
    if (stored->is_base64)
        VTKP_TRY(drop_padding(header));
    stored->stated_size = stored->size;
    stored->size = VTKP_MIN(VTKP_MAX(bytes_left(header), 0), stored->size);
    return VTKP_OK;
}

/* Turns the blocks' lengths into their starts. */
static int add_up_blocks(struct header *header, int64_t last_size)
{
    struct vtkp_stored *stored = header->stored;
    int64_t *starts = stored->block_starts, left = bytes_left(header);
    stored->size = 0;
    for (int64_t block = 0; block < stored->blocks; block++) {
        int64_t length = starts[block + 1],
                size = block + 1 < stored->blocks ? stored->block_size : last_size;
        if (length > left - starts[block])
            return VTKP_DAMAGED(header->call,
                                "block %" PRId64 " of %" PRId64
                                " runs past the end; the file is cut short or damaged",
                                block, stored->blocks);
        if (size / stored->codec->most_expansion > length)
            return VTKP_DAMAGED(header->call,
                                "block %" PRId64 " of %" PRId64 " cannot expand from %" PRId64
                                " to %" PRId64 " bytes",
                                block, stored->blocks, length, size);
        if (VTKP_MAX(size, length) > stored->codec->largest_block)
            return VTKP_FAIL(header->call->error, VTKP_ERROR_UNSUPPORTED,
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
        return VTKP_DAMAGED(header->call,
                            "its header is damaged: the last block is larger than the others");
    stored->blocks = words[0];
    int64_t last_size = words[2] > 0 ? words[2] : words[1];
    stored->block_size = stored->blocks > 1 ? words[1] : last_size;
    if (stored->blocks > 1 && stored->block_size == 0)
        return VTKP_DAMAGED(header->call, "its header is damaged: the blocks have no size");
    VTKP_TRY(check_available(header, stored->blocks * header->word, "its header"));
    stored->block_starts =
        vtkp_allocate_zeros(header->call->allocator, stored->blocks + 1, sizeof(int64_t));
    if (!stored->block_starts)
        return VTKP_OUT_OF_MEMORY(header->call->error);
    VTKP_TRY(read_words(header, stored->blocks, stored->block_starts + 1));
    VTKP_TRY(pass_header(header));
    return add_up_blocks(header, last_size);
}

static int read_header(const struct vtkp_call *call, const struct vtkp_xml_file *file,
                       bool is_appended, int64_t end, struct vtkp_stored *stored)
{
    struct header header = { call,
                             file,
                             stored,
                             is_appended,
                             file->header_word,
                             end,
                             .scratch.allocator = call->allocator };
    int64_t begin = stored->start;
    stored->needs_swap = file->is_big_endian != VTKP_BIG_ENDIAN;
    stored->codec = file->codec->vtk_name ? file->codec : NULL;
    int status = stored->codec ? read_compressed_header(&header) : read_plain_header(&header);
    vtkp_buffer_free(&header.scratch);
    VTKP_TRY(status);
    stored->length = end_of_data(stored) - begin;
    stored->values = stored->type == VTKP_BIT
                         ? 8 * stored->size
                         : stored->size / vtkp_type_size(vtkp_unit_type(stored->type));
    return VTKP_OK;
}

static int open_appended(const struct vtkp_call *call, const struct vtkp_xml_file *file,
                         const struct vtkp_node *array, struct vtkp_stored *stored)
{
    int64_t offset = 0;
    VTKP_TRY(vtkp_get_count(array, "offset", &offset, call->error));
    if (!file->tree.appended)
        return VTKP_DAMAGED(call, "it has an offset, but the file has no appended data");
    stored->is_base64 = file->is_appended_as_base64;
    stored->start = file->appended_begin + offset;
    return read_header(call, file, true, file->appended_end, stored);
}

/* Replaces the input by the values of ascii text, or by base64 without its gaps. */
static int hold_text(const struct vtkp_call *call, const struct vtkp_node *array, bool is_ascii,
                     struct vtkp_stored *stored)
{
    struct vtkp_buffer held = { .allocator = call->allocator };
    int64_t values = 0;
    int status =
        is_ascii ? vtkp_parse_text(&stored->input, array, stored->type, &held, &values, call->error)
                 : vtkp_join_text(&stored->input, array, &held, call->error);
    if (status == VTKP_OK)
        status = vtkp_replace_stored(call, stored, stored->type, &held);
    stored->values = values;
    vtkp_buffer_free(&held);
    return status;
}

static int open_base64(const struct vtkp_call *call, const struct vtkp_xml_file *file,
                       const struct vtkp_node *array, struct vtkp_stored *stored)
{
    if (array->has_gaps)
        VTKP_TRY(hold_text(call, array, false, stored));
    stored->is_base64 = true;
    stored->start = array->has_gaps ? 0 : array->spans->begin;
    return read_header(call, file, false, array->has_gaps ? stored->input.size : array->spans->end,
                       stored);
}

int vtkp_open_xml_array(const struct vtkp_call *call, const struct vtkp_input_file *document,
                        const void *handle, bool only_measures, struct vtkp_stored *stored)
{
    enum { ASCII, BINARY, APPENDED };
    const struct vtkp_node *array = handle;
    int format = ASCII;
    VTKP_TRY(vtkp_get_type(array, &stored->type, call->error));
    VTKP_TRY(vtkp_get_choice(array, "format", "ascii|binary|appended", &format, call->error));
    if (vtkp_attribute(array, "offset"))
        return open_appended(call, vtkp_xml_of(document), array, stored);
    if (format == APPENDED)
        return VTKP_DAMAGED(call, "it is appended, but has no offset");
    if (format == BINARY && array->spans)
        return open_base64(call, vtkp_xml_of(document), array, stored);
    if (!only_measures)
        VTKP_TRY(hold_text(call, array, true, stored));
    for (const struct vtkp_span *span = array->spans; span; span = span->next)
        stored->length += span->end - span->begin;
    return VTKP_OK;
}
