#include "xml/format.h"

struct vtkp_carry vtkp_plain_header(const struct vtkp_settings *settings,
                                    const struct vtkp_entry *entry)
{
    struct vtkp_carry header = { .count = (size_t)settings->container.size_width };
    vtkp_store_le(header.bytes, (uint64_t)vtkp_source_size(&entry->plan.source), (int)header.count);
    return header;
}

static int64_t overhead(const struct vtkp_settings *settings, const struct vtkp_entry *entry)
{
    int64_t word = settings->container.size_width;
    if (!vtkp_is_compressed(settings))
        return entry->plan.form == VTKP_AS_BYTES ? word : 0;
    int64_t size = (VTKP_LEADING_WORDS + entry->plan.blocks.count) * word;
    return entry->plan.form == VTKP_AS_BYTES ? size : vtkp_base64_length(size);
}

/* In base64, the header of a compressed array is a run of its own, but that of a plain one is not.
 */
static struct vtkp_carry prefix(const struct vtkp_settings *settings,
                                const struct vtkp_entry *entry)
{
    return vtkp_is_compressed(settings) ? (struct vtkp_carry){ .count = 0 }
                                        : vtkp_plain_header(settings, entry);
}

static int check_narrow(const struct vtkp_settings *settings, int64_t size,
                        struct vtkp_error *error)
{
    if (!vtkp_is_compressed(settings) && size > UINT32_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "a UInt32 header cannot hold %" PRId64 " bytes; set header-type=uint64",
                         size);
    return VTKP_OK;
}

int vtkp_xml_settings(const struct vtkp_call *call, int64_t encoding,
                      struct vtkp_settings *settings)
{
    VTKP_TRY(vtkp_resolve_settings(call, settings));
    VTKP_TRY(vtkp_check_takes_bytes(settings->method.codec,
                                    "VTK's XML readers cannot load a plugin to decode it",
                                    call->error));
    bool is_appended = encoding == VTKP_ENCODING_RAW || encoding == VTKP_ENCODING_BASE64;
    bool is_narrow = vtkp_option(call->options, VTKP_OPT_HEADER_TYPE) == VTKP_HEADER_UINT32;
    /* Appended arrays are stored last to first, which keeps meshio from mixing up their offsets. */
    settings->container =
        (struct vtkp_container){ is_appended, false,  is_narrow ? 4 : 8,
                                 overhead,    prefix, is_narrow ? check_narrow : NULL };
    settings->may_go_plain = !is_narrow; /* A plain array may not fit a narrow header. */
    settings->form = encoding == VTKP_ENCODING_RAW ? VTKP_AS_BYTES : VTKP_AS_BASE64;
    if (encoding == VTKP_ENCODING_ASCII) {
        settings->form = VTKP_AS_DIGITS;
        settings->method.codec = &vtkp_codec_none;
        settings->sink_cost = 0;
    }
    return VTKP_OK;
}

void vtkp_print_settings(struct vtkp_buffer *text, const struct vtkp_settings *settings)
{
    vtkp_print(text, "byte_order=\"LittleEndian\" header_type=\"UInt%d\"",
               8 * settings->container.size_width);
    if (vtkp_is_compressed(settings))
        vtkp_print(text, " compressor=\"%s\"", settings->method.codec->vtk_name);
}
