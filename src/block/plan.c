#include "block/plan.h"

/* The rule is that of WriteVTK.jl 1.22, so that both cut an array at the same places. */
enum {
    LARGE_ARRAY = 128 << 20,
    MOST_BLOCKS_IF_SMALL = 128,
    LEAST_BLOCK_IF_SMALL = 128 << 10,
    MOST_BLOCKS_IF_LARGE = 1024,
    LEAST_BLOCK_IF_LARGE = 1 << 20,
    /* Without a codec the cuts leave no trace in the file, so pieces can be kept within L2. */
    LARGEST_UNCOMPRESSED_PIECE = 512 << 10,
};

static int64_t target_size(int64_t size)
{
    if (size < LARGE_ARRAY)
        return VTKP_MAX(vtkp_divide_up(size, MOST_BLOCKS_IF_SMALL), LEAST_BLOCK_IF_SMALL);
    return VTKP_MAX(vtkp_divide_up(size, MOST_BLOCKS_IF_LARGE), LEAST_BLOCK_IF_LARGE);
}

struct vtkp_plan vtkp_plan(int64_t size, int value_size, int64_t wanted)
{
    if (size == 0)
        return (struct vtkp_plan){ 0, 1, 0 };
    int64_t block =
        vtkp_divide_up(wanted > 0 ? wanted : target_size(size), value_size) * value_size;
    int64_t blocks = vtkp_divide_up(size, block);
    return (struct vtkp_plan){ block, blocks, size - (blocks - 1) * block };
}

int vtkp_plan_array(const struct vtkp_settings *settings, int64_t size, int value_size,
                    struct vtkp_plan *plan, struct vtkp_error *error)
{
    *plan = vtkp_plan(size, value_size, settings->block_size);
    if (!vtkp_is_compressed(settings)) {
        *plan = vtkp_plan(size, value_size, VTKP_MIN(plan->block_size, LARGEST_UNCOMPRESSED_PIECE));
        if (settings->header_word == 4 && size > UINT32_MAX)
            return VTKP_FAIL(
                error, VTKP_ERROR_UNSUPPORTED,
                "a UInt32 header cannot hold %" PRId64 " bytes; set header-type=uint64", size);
        return VTKP_OK;
    }
    if (plan->block_size > settings->method.codec->largest_block)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "codec '%s' takes blocks of up to %" PRId64 " bytes, not %" PRId64
                         "; set a smaller block-size",
                         settings->method.codec->name, settings->method.codec->largest_block,
                         plan->block_size);
    if (plan->blocks > UINT32_MAX)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "VTK cannot read %" PRId64 " blocks; set a larger block-size",
                         plan->blocks);
    return VTKP_OK;
}
