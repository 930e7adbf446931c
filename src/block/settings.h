/* A context's options, resolved for one write. */
#ifndef VTKP_BLOCK_SETTINGS_H
#define VTKP_BLOCK_SETTINGS_H

#include "base/options.h"
#include "codec/codec.h"

struct vtkp_settings {
    struct vtkp_method method; /* decides the file's compressor; an array may get another */
    struct vtkp_method
        strong;        /* what sink-speed may choose besides `fast`; its codec may be NULL */
    int64_t sink_cost; /* picoseconds per byte, or 0 to leave all arrays to `method` */
    int threads, model_threads, encoding;
    int header_word; /* in bytes; 0 leaves the blocks bare */
    int64_t block_size, max_memory, store;
    bool sync, shuffles;
};

int vtkp_resolve_settings(const struct vtkp_options *options, struct vtkp_settings *settings,
                          struct vtkp_error *error);

VTKP_INLINE bool vtkp_is_compressed(const struct vtkp_settings *settings)
{
    return settings->method.codec->vtk_name != NULL;
}

VTKP_INLINE bool vtkp_is_appended(const struct vtkp_settings *settings)
{
    return settings->encoding == VTKP_ENCODING_RAW || settings->encoding == VTKP_ENCODING_BASE64;
}

enum { VTKP_ATTRIBUTES_ROOM = 96 };

/* The attributes of <VTKFile> that tell a reader these settings. */
void vtkp_spell_settings(const struct vtkp_settings *settings, char text[VTKP_ATTRIBUTES_ROOM]);

#endif
