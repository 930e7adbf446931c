#include "codec/speed.h"

/* MB/s on a 3 GHz core with AVX2, from `vtkpress-bench codec` and `lossy`; docs/insitu.md has the
 * table. Time grows in a line from constant data to data that shrinks to a quarter. */
static const struct speed {
    const struct vtkp_codec_info *codec;
    int up_to_level, usual, constant;
} speeds[] = {
    { &vtkp_codec_stored, 0, 8000, 8000 },   { &vtkp_codec_fast, 0, 750, 5000 },
    { &vtkp_codec_libdeflate, 1, 150, 900 }, { &vtkp_codec_libdeflate, 6, 65, 400 },
    { &vtkp_codec_libdeflate, 9, 30, 200 },  { &vtkp_codec_libdeflate, 12, 6, 20 },
    { &vtkp_codec_zlib, 3, 45, 300 },        { &vtkp_codec_zlib, 6, 20, 150 },
    { &vtkp_codec_zlib, 9, 8, 100 },         { &vtkp_codec_lz4, 9, 500, 5000 },
    { &vtkp_codec_lzma, 9, 3, 30 },          { NULL, 0, 1000000, 1000000 },
};

int64_t vtkp_compression_cost(const struct vtkp_method *method, int64_t compressed_size)
{
    const struct speed *speed = speeds;
    while (speed->codec && (speed->codec != method->codec || speed->up_to_level < method->level))
        speed++;
    int64_t most = 1000000 / speed->usual, least = 1000000 / speed->constant;
    return VTKP_MIN(least + (most - least) * 4 * compressed_size / VTKP_WHOLE_SIZE, most);
}
