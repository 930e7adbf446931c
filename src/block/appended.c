#include "block/appended.h"

#include <stdio.h>

#include "block/frame.h"

/* VTK feeds expat 4096 bytes at a time. With expat 2.6 or later, older versions of VTK notice the
 * opening tag only if such a boundary falls about this far into it. */
enum { PARSER_CHUNK = 4096, BOUNDARY_IN_TAG = 18 };

/* Puts the first uncompressed values 128 bytes into a page. Without this they would land just after
 * where malloc() starts an array, and Zen 3 copies at half speed over such a short distance. */
enum { DATA_IN_CHUNK = 120 };

bool vtkp_predict_offsets(const struct vtkp_contents *contents)
{
    if (vtkp_is_compressed(&contents->settings))
        return false;
    uint64_t offset = 0;
    for (int64_t i = 0; i < contents->count; i++) {
        struct vtkp_entry *entry = vtkp_stored_entry(contents, i);
        entry->offset = (int64_t)(offset & INT64_MAX); /* no disk gets that far */
        offset += (uint64_t)vtkp_plain_length(&contents->settings, entry);
    }
    return true;
}

void vtkp_spell_offset(const struct vtkp_entry *entry, uint8_t field[VTKP_OFFSET_ROOM])
{
    char text[2 * VTKP_OFFSET_ROOM];
    (void)snprintf(text, sizeof text, "offset=\"%" PRId64 "\"%*s", entry->offset,
                   VTKP_OFFSET_ROOM - 1, "");
    memcpy(field, text, VTKP_OFFSET_ROOM);
}

void vtkp_fill_in_offsets(const struct vtkp_contents *contents, const struct vtkp_buffer *xml)
{
    for (int64_t i = 0; i < contents->count; i++)
        vtkp_spell_offset(&contents->entries[i], xml->bytes + contents->entries[i].mark);
}

/* expat also puts off an unfinished tag until twice as much text has come. Behind a tag of about a
 * chunk or more, it needs as much again to catch up before the opening tag. */
void vtkp_pad_after_long_tags(struct vtkp_buffer *xml)
{
    size_t longest = 0;
    for (size_t at = 0, line = 0; at < xml->size; at++) {
        line = xml->bytes[at] == '\n' ? 0 : line + 1;
        longest = VTKP_MAX(longest, line);
    }
    for (size_t added = 0; longest > PARSER_CHUNK / 2 && added < longest; added += PARSER_CHUNK)
        vtkp_print(xml, "%*s\n", PARSER_CHUNK - 1, "");
}

int vtkp_begin_appended(const struct vtkp_settings *settings, struct vtkp_sink *sink)
{
    char spaces[PARSER_CHUNK];
    memset(spaces, ' ', sizeof spaces);
    int64_t into_chunk = (vtkp_sink_position(sink) + BOUNDARY_IN_TAG) % PARSER_CHUNK;
    VTKP_TRY(vtkp_sink_write(sink, spaces, (size_t)(PARSER_CHUNK - into_chunk) % PARSER_CHUNK));
    VTKP_TRY(vtkp_sink_text(sink, settings->encoding == VTKP_ENCODING_RAW
                                      ? "<AppendedData encoding=\"raw\">\n"
                                      : "<AppendedData encoding=\"base64\">\n"));
    VTKP_TRY(vtkp_sink_write(
        sink, spaces, (size_t)(DATA_IN_CHUNK - 1 - vtkp_sink_position(sink) % PARSER_CHUNK)));
    return vtkp_sink_text(sink, "_");
}

int vtkp_write_appended(vtkp_context *context, const struct vtkp_contents *contents,
                        struct vtkp_sink *sink)
{
    VTKP_TRY(vtkp_begin_appended(&contents->settings, sink));
    VTKP_TRY(vtkp_write_entries(context, contents, NULL, sink));
    return vtkp_sink_text(sink, VTKP_APPENDED_END);
}
