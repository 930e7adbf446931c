#include "codec/speed.h"

/* The speeds are in MB/s on a 3 GHz core with AVX2, from `vtkpress-bench insitu`. For
 * ratios between the first two columns, the time is interpolated linearly. */
static const struct speed {
    const struct vtkp_codec_info *codec;
    int up_to_level, constant, usual, noise;
} speeds[] = {
    { &vtkp_codec_stored, 0, 8000, 8000, 8000 }, { &vtkp_codec_fast, 0, 4000, 800, 2000 },
    { &vtkp_codec_libdeflate, 1, 600, 100, 80 }, { &vtkp_codec_libdeflate, 6, 200, 35, 45 },
    { &vtkp_codec_libdeflate, 9, 150, 15, 40 },  { &vtkp_codec_libdeflate, 12, 20, 4, 8 },
    { &vtkp_codec_zlib, 3, 300, 40, 25 },        { &vtkp_codec_zlib, 6, 120, 15, 20 },
    { &vtkp_codec_zlib, 9, 100, 5, 20 },         { &vtkp_codec_lz4, 9, 5000, 500, 2000 },
    { &vtkp_codec_lzma, 9, 30, 3, 3 },           { &vtkp_codec_delta, 0, 4000, 1500, 1000 },
    { &vtkp_codec_zfp, 0, 400, 100, 50 },        { NULL, 0, 1000000, 1000000, 1000000 },
};

/* What effort=most adds to `fast`. */
static const struct speed search = { &vtkp_codec_fast, 0, 500, 100, 300 };

enum {
    /* In a result that is larger than this, matches play little part. */
    NOISE_SIZE = VTKP_WHOLE_SIZE * 3 / 4,
    /* The checksum and the trials, which the encoder's own model leaves out. */
    UNMODELLED_COST = 130,
};

static int64_t cost_at(const struct speed *speed, int64_t compressed_size)
{
    if (compressed_size > NOISE_SIZE)
        return 1000000 / speed->noise;
    int64_t most = 1000000 / speed->usual, least = 1000000 / speed->constant;
    return VTKP_MIN(least + (most - least) * 4 * compressed_size / VTKP_WHOLE_SIZE, most);
}

static int64_t cost_of_search(const struct vtkp_method *method, int64_t compressed_size)
{
    return method->codec == &vtkp_codec_fast && method->effort == VTKP_EFFORT_MOST
               ? cost_at(&search, compressed_size)
               : 0;
}

int64_t vtkp_compression_cost(const struct vtkp_method *method, int64_t compressed_size)
{
    const struct speed *speed = speeds;
    while (speed->codec && (strcmp(speed->codec->name, method->codec->name) != 0 ||
                            speed->up_to_level < method->level))
        speed++;
    return cost_at(speed, compressed_size) + cost_of_search(method, compressed_size);
}

int64_t vtkp_sampled_cost(const struct vtkp_method *method, int64_t compressed_size,
                          int64_t modelled_cost)
{
    if (method->codec != &vtkp_codec_fast)
        return vtkp_compression_cost(method, compressed_size);
    return UNMODELLED_COST + modelled_cost + cost_of_search(method, compressed_size);
}
