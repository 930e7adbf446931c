/* The public calls for one block at a time. */
#include "array/view.h"
#include "block/plan.h"
#include "context/context.h"

static int check_values(int type, int64_t size, struct vtkp_error *error)
{
    VTKP_TRY(vtkp_check_type(type, error));
    if (size < 0 || size > VTKP_LARGEST_ARRAY || size % vtkp_type_size(type) != 0)
        return VTKP_REFUSE(error, "%" PRId64 " bytes are no size for %s values", size,
                           vtkp_type_name(type));
    return VTKP_OK;
}

int vtkp_plan_blocks(vtkp_context *context, int type, int64_t size, int64_t *block_size,
                     int64_t *block_count)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    if (!block_size || !block_count)
        return VTKP_REFUSE(&context->error, "a place for the plan is NULL");
    VTKP_TRY(check_values(type, size, &context->error));
    struct vtkp_blocks blocks = vtkp_cut_blocks(
        size, vtkp_type_size(type), vtkp_option(&context->options, VTKP_OPT_BLOCK_SIZE));
    *block_size = blocks.size;
    *block_count = blocks.count;
    return VTKP_OK;
}

static int settings_for_block(vtkp_context *context, int64_t size, struct vtkp_settings *settings)
{
    if (!context)
        return VTKP_ERROR_ARGUMENT;
    const struct vtkp_call call = vtkp_call_of(context);
    VTKP_TRY(vtkp_resolve_settings(&call, settings));
    VTKP_TRY(
        vtkp_check_takes_bytes(settings->method.codec, "a single block has no shape", call.error));
    if (size < 0 || size > settings->method.codec->largest_block)
        return VTKP_REFUSE(
            &context->error, "codec '%s' takes blocks of 0 to %" PRId64 " bytes, not %" PRId64,
            settings->method.codec->name, settings->method.codec->largest_block, size);
    return VTKP_OK;
}

int64_t vtkp_compress_bound(vtkp_context *context, int64_t size)
{
    struct vtkp_settings settings;
    if (settings_for_block(context, size, &settings) != VTKP_OK)
        return -1;
    return (int64_t)vtkp_block_bound(settings.method.codec, (size_t)size);
}

int vtkp_compress_block(vtkp_context *context, int type, int components, const void *data,
                        int64_t size, void *out, int64_t room, int64_t *out_size)
{
    struct vtkp_settings settings;
    VTKP_TRY(settings_for_block(context, size, &settings));
    struct vtkp_error *error = &context->error;
    VTKP_TRY(check_values(type, size, error));
    if (components < 1)
        return VTKP_REFUSE(error, "%d components; there must be at least 1", components);
    if ((!data && size > 0) || !out || !out_size)
        return VTKP_REFUSE(error,
                           "the block, the room for its result or the place for its size is NULL");
    int64_t needed = (int64_t)vtkp_block_bound(settings.method.codec, (size_t)size);
    if (room < needed)
        return VTKP_REFUSE(error, "the result needs room for %" PRId64 " bytes, not %" PRId64,
                           needed, room);

    VTKP_TRY(vtkp_workspace_prepare(&context->workspace, 1, 0, &context->allocator, error));
    size_t length;
    if (!vtkp_compress(&context->workspace.workers[0].compressor, &settings.method,
                       (struct vtkp_value_shape){ vtkp_type_size(type), components, 1,
                                                  vtkp_is_integer_type(type) },
                       data ? data : "", (size_t)size, out, &length))
        return VTKP_OUT_OF_MEMORY(error);
    *out_size = (int64_t)length;
    return VTKP_OK;
}

int vtkp_expand_block(vtkp_context *context, const void *data, int64_t size, void *out,
                      int64_t out_size)
{
    struct vtkp_settings settings;
    VTKP_TRY(settings_for_block(context, out_size, &settings));
    struct vtkp_error *error = &context->error;
    if ((!data && size > 0) || (!out && out_size > 0))
        return VTKP_REFUSE(error, "the block or the room for its values is NULL");
    if (size < 0 || (vtkp_is_compressed(&settings) && size > INT32_MAX))
        return VTKP_REFUSE(error, "%" PRId64 " bytes are no size for a compressed block", size);
    uint8_t nothing;
    VTKP_TRY(vtkp_workspace_prepare(&context->workspace, 1, 0, &context->allocator, error));
    int status =
        vtkp_expand(&context->workspace.workers[0].expander, settings.method.codec,
                    data ? data : "", (size_t)size, out ? out : &nothing, (size_t)out_size);
    if (status == VTKP_ERROR_DATA)
        return VTKP_FAIL(
            error, status,
            "the block is damaged, is not of codec '%s', or does not expand to %" PRId64 " bytes",
            settings.method.codec->name, out_size);
    return status == VTKP_OK ? status : VTKP_OUT_OF_MEMORY(error);
}
