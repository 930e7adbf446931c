#include "block/settings.h"

#include <stdio.h>

#include "base/cpu.h"

int vtkp_resolve_settings(const struct vtkp_options *options, struct vtkp_settings *settings,
                          struct vtkp_error *error)
{
    *settings = (struct vtkp_settings){
        .cpu = vtkp_cpu_resolve((int)vtkp_option(options, VTKP_OPT_CPU)),
        .threads = (int)vtkp_option(options, VTKP_OPT_THREADS),
        .encoding = (int)vtkp_option(options, VTKP_OPT_ENCODING),
        .header_word = vtkp_option(options, VTKP_OPT_HEADER_TYPE) == VTKP_HEADER_UINT32 ? 4 : 8,
        .block_size = vtkp_option(options, VTKP_OPT_BLOCK_SIZE),
        .max_memory = vtkp_option(options, VTKP_OPT_MAX_MEMORY),
        .store = vtkp_option(options, VTKP_OPT_STORE),
        .sync = vtkp_option(options, VTKP_OPT_SYNC) != 0,
    };
    VTKP_TRY(vtkp_choose_codec((int)vtkp_option(options, VTKP_OPT_CODEC),
                               (int)vtkp_option(options, VTKP_OPT_LEVEL), &settings->codec,
                               &settings->level, error));
    if (settings->encoding == VTKP_ENCODING_ASCII)
        settings->codec = &vtkp_codec_none;
    return VTKP_OK;
}

void vtkp_spell_settings(const struct vtkp_settings *settings, char text[VTKP_ATTRIBUTES_ROOM])
{
    int length =
        snprintf(text, VTKP_ATTRIBUTES_ROOM, "byte_order=\"LittleEndian\" header_type=\"UInt%d\"",
                 8 * settings->header_word);
    if (vtkp_is_compressed(settings))
        (void)snprintf(text + length, VTKP_ATTRIBUTES_ROOM - (size_t)length, " compressor=\"%s\"",
                       settings->codec->vtk_name);
}
