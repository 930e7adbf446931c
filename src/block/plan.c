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

struct vtkp_blocks vtkp_cut_blocks(int64_t size, int value_size, int64_t wanted)
{
    if (size == 0)
        return (struct vtkp_blocks){ 0, 1, 0 };
    int64_t block =
        vtkp_divide_up(wanted > 0 ? wanted : target_size(size), value_size) * value_size;
    int64_t count = vtkp_divide_up(size, block);
    return (struct vtkp_blocks){ block, count, size - (count - 1) * block };
}

int vtkp_cut_array(const struct vtkp_settings *settings, int64_t size, int value_size,
                   int64_t wanted, struct vtkp_blocks *blocks, struct vtkp_error *error)
{
    const struct vtkp_codec_info *codec = settings->method.codec;
    *blocks = vtkp_cut_blocks(size, value_size, wanted);
    if (!vtkp_is_compressed(settings))
        *blocks =
            vtkp_cut_blocks(size, value_size, VTKP_MIN(blocks->size, LARGEST_UNCOMPRESSED_PIECE));
    else if (blocks->size > codec->largest_block)
        return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                         "codec '%s' takes blocks of up to %" PRId64 " bytes, not %" PRId64
                         "; set a smaller block-size",
                         codec->name, codec->largest_block, blocks->size);
    return settings->container.check_size ? settings->container.check_size(settings, size, error)
                                          : VTKP_OK;
}
