#include "xml/appended.h"

#include "base/number.h"
#include "block/estimate.h"
#include "xml/framing.h"

#define OFFSET_START "offset=\""
#define CLOSING_TAG "\n  </AppendedData>\n"

/* VTK feeds expat 4096 bytes at a time. With expat 2.6 or later, older versions of VTK notice the
 * opening tag only if such a boundary falls about this far into it. */
enum { PARSER_CHUNK = 4096, BOUNDARY_IN_TAG = 18 };

/* Puts the first uncompressed values 128 bytes into a page. Without this they would land just after
 * where malloc() starts an array, and Zen 3 copies at half speed over such a short distance. */
enum { DATA_IN_CHUNK = 120 };

bool vtkp_predict_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml)
{
    uint64_t offset = 0; /* It may wrap around, though only where no disk gets that far. */
    for (int64_t turn = 0; turn < contents->count; turn++) {
        const struct vtkp_entry *entry = vtkp_stored_entry(contents, turn);
        int64_t size = vtkp_known_size(&contents->settings, entry);
        if (size == VTKP_UNKNOWN_SIZE)
            return false;
        vtkp_mark_at(xml, entry - contents->entries)->offset = (int64_t)(offset & INT64_MAX);
        offset += (uint64_t)size;
    }
    return true;
}

void vtkp_copy_offsets(const struct vtkp_contents *contents, const struct vtkp_xml *xml)
{
    for (int64_t i = 0; i < contents->count; i++)
        vtkp_mark_at(xml, i)->offset = contents->entries[i].result.offset;
}

/* The blanks go after the attribute, since meshio takes none within the quotes. */
static int fill_in_offsets(const struct vtkp_xml *xml, struct vtkp_sink *sink)
{
    for (int64_t i = 0; i < vtkp_mark_count(xml); i++) {
        const struct vtkp_mark *mark = vtkp_mark_at(xml, i);
        char field[VTKP_OFFSET_ROOM + VTKP_NUMBER_CAPACITY] = OFFSET_START;
        size_t length = strlen(OFFSET_START);
        length += vtkp_format_integer(field + length, (uint64_t)mark->offset, false);
        field[length++] = '"';
        memset(field + length, ' ', sizeof field - length);
        if (xml->text.size > 0)
            memcpy(xml->text.bytes + mark->position, field, VTKP_OFFSET_ROOM);
        else if (mark->position >= 0)
            VTKP_TRY(vtkp_sink_correct(sink, field, VTKP_OFFSET_ROOM, mark->position));
    }
    return VTKP_OK;
}

/* expat also puts off an unfinished tag until twice as much text has come. Behind a tag of about a
 * chunk or more, it needs as much again to catch up before the opening tag. */
static void pad_after_long_tags(struct vtkp_buffer *xml)
{
    size_t longest = 0;
    for (size_t at = 0; at < xml->size;) {
        const uint8_t *end = memchr(xml->bytes + at, '\n', xml->size - at);
        size_t line = end ? (size_t)(end - xml->bytes) - at : xml->size - at;
        longest = VTKP_MAX(longest, line);
        at += line + 1;
    }
    for (size_t added = 0; longest > PARSER_CHUNK / 2 && added < longest; added += PARSER_CHUNK)
        vtkp_print(xml, "%*s\n", PARSER_CHUNK - 1, "");
}

static int open_element(const struct vtkp_settings *settings, struct vtkp_xml *xml,
                        struct vtkp_sink *sink)
{
    pad_after_long_tags(&xml->text);
    VTKP_TRY(vtkp_xml_status(xml, sink->error));
    VTKP_TRY(vtkp_sink_write(sink, xml->text.bytes, xml->text.size));
    char spaces[PARSER_CHUNK];
    memset(spaces, ' ', sizeof spaces);
    int64_t into_chunk = (vtkp_sink_position(sink) + BOUNDARY_IN_TAG) % PARSER_CHUNK;
    VTKP_TRY(vtkp_sink_write(sink, spaces, (size_t)(PARSER_CHUNK - into_chunk) % PARSER_CHUNK));
    VTKP_TRY(vtkp_sink_text(sink, settings->form == VTKP_AS_BYTES
                                      ? "<AppendedData encoding=\"raw\">\n"
                                      : "<AppendedData encoding=\"base64\">\n"));
    VTKP_TRY(vtkp_sink_write(
        sink, spaces, (size_t)(DATA_IN_CHUNK - 1 - vtkp_sink_position(sink) % PARSER_CHUNK)));
    return vtkp_sink_text(sink, "_");
}

int vtkp_begin_appended(const struct vtkp_settings *settings, struct vtkp_xml *xml,
                        struct vtkp_sink *sink)
{
    if (xml->text.size > 0)
        vtkp_sink_hold(sink);
    return open_element(settings, xml, sink);
}

int vtkp_end_appended(const struct vtkp_xml *xml, struct vtkp_sink *sink)
{
    VTKP_TRY(vtkp_sink_text(sink, CLOSING_TAG));
    VTKP_TRY(fill_in_offsets(xml, sink));
    if (xml->text.size == 0)
        return VTKP_OK;
    vtkp_sink_let_go(sink);
    return vtkp_sink_correct(sink, xml->text.bytes, xml->text.size, 0);
}

int vtkp_start_appended(const struct vtkp_contents *contents, struct vtkp_xml *xml,
                        struct vtkp_sink *sink, bool *has_final_offsets)
{
    VTKP_TRY(vtkp_xml_status(xml, sink->error));
    /* With the offsets known, a target that cannot seek gets the file as it is made. */
    *has_final_offsets = xml->text.size > 0 && vtkp_predict_offsets(contents, xml);
    if (!*has_final_offsets)
        return vtkp_begin_appended(&contents->settings, xml, sink);
    VTKP_TRY(fill_in_offsets(xml, sink));
    return open_element(&contents->settings, xml, sink);
}

int vtkp_finish_appended(const struct vtkp_contents *contents, const struct vtkp_xml *xml,
                         struct vtkp_sink *sink, bool has_final_offsets)
{
    vtkp_copy_offsets(contents, xml);
    return has_final_offsets ? vtkp_sink_text(sink, CLOSING_TAG) : vtkp_end_appended(xml, sink);
}

int vtkp_write_appended(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        struct vtkp_xml *xml, struct vtkp_sink *sink)
{
    bool has_final_offsets;
    VTKP_TRY(vtkp_start_appended(contents, xml, sink, &has_final_offsets));
    VTKP_TRY(vtkp_write_framed(call, contents, NULL, sink));
    return vtkp_finish_appended(contents, xml, sink, has_final_offsets);
}
