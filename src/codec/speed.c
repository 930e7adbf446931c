#include "codec/speed.h"

/* MB/s on a 3 GHz core with AVX2, from `vtkpress-bench insitu`; docs/insitu.md has the table. For
 * ratios between the first two columns, the time is interpolated linearly. */
static const struct speed {
    const struct vtkp_codec_info *codec;
    int up_to_level, constant, usual, noise;
} speeds[] = {
    { &vtkp_codec_stored, 0, 4000, 4000, 4000 }, { &vtkp_codec_fast, 0, 2000, 400, 800 },
    { &vtkp_codec_libdeflate, 1, 600, 100, 80 }, { &vtkp_codec_libdeflate, 6, 200, 35, 45 },
    { &vtkp_codec_libdeflate, 9, 150, 15, 40 },  { &vtkp_codec_libdeflate, 12, 20, 4, 8 },
    { &vtkp_codec_zlib, 3, 300, 40, 25 },        { &vtkp_codec_zlib, 6, 120, 15, 20 },
    { &vtkp_codec_zlib, 9, 100, 5, 20 },         { &vtkp_codec_lz4, 9, 5000, 500, 2000 },
    { &vtkp_codec_lzma, 9, 30, 3, 3 },           { &vtkp_codec_delta, 0, 3000, 1000, 600 },
    { &vtkp_codec_zfp, 0, 400, 100, 50 },        { NULL, 0, 1000000, 1000000, 1000000 },
};

/* Of a larger result, little comes from matches. */
enum { NOISE_SIZE = VTKP_WHOLE_SIZE * 3 / 4 };

int64_t vtkp_compression_cost(const struct vtkp_method *method, int64_t compressed_size)
{
    const struct speed *speed = speeds;
    while (speed->codec && (strcmp(speed->codec->name, method->codec->name) != 0 ||
                            speed->up_to_level < method->level))
        speed++;
    if (compressed_size > NOISE_SIZE)
        return 1000000 / speed->noise;
    int64_t most = 1000000 / speed->usual, least = 1000000 / speed->constant;
    return VTKP_MIN(least + (most - least) * 4 * compressed_size / VTKP_WHOLE_SIZE, most);
}
