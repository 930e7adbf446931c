/* The public call that tells how many bytes an array would take in a file. */
#include "block/estimate.h"
#include "dataset/validate.h"
#include "write/bundle.h"
#include "write/shapes.h"

/* Drops the entries that are not meant, so that their values are not read. */
static int keep_only(struct vtkp_document *document, int place, const char *name)
{
    struct vtkp_error *error = &document->context->error;
    if (place < 0 || place >= VTKP_PLACES)
        return VTKP_REFUSE(error, "unknown place %d", place);
    if (name && !vtkp_array_called(document->dataset, place, name))
        return VTKP_REFUSE(error, "%s '%.200s': there is no such array", vtkp_place_nouns[place],
                           name);
    struct vtkp_contents *contents = &document->contents;
    int64_t count = 0;
    for (int64_t i = 0; i < contents->count; i++)
        if (contents->entries[i].input.place == place &&
            (!name || strcmp(document->arrays[i]->name, name) == 0))
            contents->entries[count++] = contents->entries[i];
    contents->count = count;
    return VTKP_OK;
}

static int estimate(struct vtkp_bundle *bundle, int place, const char *name, int64_t *size)
{
    struct vtkp_document *document = bundle->documents;
    const struct vtkp_contents *contents = &document->contents;
    if (contents->settings.method.codec->boxes)
        VTKP_TRY(vtkp_chunk_document(document));
    VTKP_TRY(keep_only(document, place, name));
    bundle->common_entries[0] = 0; /* They are no longer in place, and there is one leaf anyway. */
    VTKP_TRY(vtkp_prepare_bundle(bundle, NULL));
    int64_t *sizes = vtkp_allocate_zeros(document->call.allocator, contents->count, sizeof *sizes);
    int status = sizes ? vtkp_estimate_sizes(&document->call, contents, sizes)
                       : VTKP_OUT_OF_MEMORY(document->call.error);
    for (int64_t i = 0; status == VTKP_OK && i < contents->count; i++)
        if (!vtkp_add(*size, sizes[i], size))
            *size = INT64_MAX;
    vtkp_release(document->call.allocator, sizes);
    return status;
}

int vtkp_estimate_size(vtkp_context *context, const vtkp_dataset *dataset, int place,
                       const char *name, int64_t *size)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!size)
        return VTKP_REFUSE(&context->error, "the place for the size is NULL");
    *size = 0;
    VTKP_TRY(vtkp_check_plain(dataset, &context->error));
    struct vtkp_bundle bundle;
    const struct vtkp_call call = vtkp_call_of(context);
    struct vtkp_settings settings;
    VTKP_TRY(vtkp_resolve_settings(&call, &settings));
    if (settings.method.codec == &vtkp_codec_zfp)
        return VTKP_FAIL(&context->error, VTKP_ERROR_UNSUPPORTED,
                         "codec 'zfp' has no estimate, since only the HDF5 writers link it");
    int status = settings.method.codec->boxes
                     ? vtkp_open_chunked_bundle(&bundle, context, call, dataset)
                     : vtkp_open_bundle(&bundle, context, call, dataset, NULL);
    if (status == VTKP_OK)
        status = estimate(&bundle, place, name, size);
    return vtkp_close_bundle(&bundle, status);
}
