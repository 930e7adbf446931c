/* Each level has a packed grid of its own, so that every run of words is contiguous. A level is
 * refined along its rows first, which are the hardest to vectorise and then have the fewest words.
 */
#include "codec/delta/interpolation.h"

struct descent {
    const struct vtkp_field *field;
    const struct vtkp_predictor *predictor;
    bool encodes;
    uint8_t *residuals; /* It points to the next one. */
    int shift;
};

int64_t vtkp_known_words(const struct vtkp_field *field, int level, int axis)
{
    int64_t count = 1;
    for (int other = 0; other < VTKP_CHUNK_AXES; other++)
        count *= vtkp_length_at(field, other, other < axis ? level + 1 : level);
    return count;
}

/* The word lies after the known one at `index`, of `known` on its line. */
static enum vtkp_stencil stencil_at(const struct descent *descent, int64_t index, int64_t known)
{
    if (descent->predictor->kind == VTKP_LINEAR)
        return index + 1 < known ? VTKP_ONE_EACH : VTKP_ONE_BEFORE;
    if (index + 2 < known)
        return index > 0 ? VTKP_TWO_EACH : VTKP_ONE_BEFORE_TWO_AFTER;
    if (index + 1 < known)
        return index > 0 ? VTKP_TWO_BEFORE_ONE_AFTER : VTKP_ONE_EACH;
    return index > 0 ? VTKP_TWO_BEFORE : VTKP_ONE_BEFORE;
}

static void refine(struct descent *descent, struct vtkp_refinement *run)
{
    const struct vtkp_word_kernels *kernels = descent->field->kernels;
    run->residuals = descent->residuals;
    run->shift = descent->shift;
    (descent->encodes ? kernels->encode_run : kernels->decode_run)(run);
    descent->residuals += run->count * kernels->size;
}

static void refine_row(struct descent *descent, const uint8_t *coarse, uint8_t *row, int64_t length)
{
    const int64_t size = descent->field->kernels->size, known = (length + 1) / 2;
    for (int64_t i = 0, count; i < length / 2; i += count) {
        enum vtkp_stencil stencil = stencil_at(descent, i, known);
        count = stencil == VTKP_TWO_EACH   ? known - 2 - i
                : stencil == VTKP_ONE_EACH ? known - 1 - i
                                           : 1;
        refine(descent,
               &(struct vtkp_refinement){ coarse + i * size, 1, stencil, row + 2 * i * size,
                                          .count = count, .is_along_row = true });
    }
    if (length % 2)
        memcpy(row + (length - 1) * size, coarse + (known - 1) * size, (size_t)size);
}

/* Fills in the odd ones of `lines` rows or planes, which have `count` words each. */
static void refine_across(struct descent *descent, uint8_t *words, int64_t lines, int64_t count)
{
    const int64_t size = count * descent->field->kernels->size;
    for (int64_t i = 0; i < lines / 2; i++)
        refine(descent, &(struct vtkp_refinement){ words + 2 * i * size, 2 * count,
                                                   stencil_at(descent, i, (lines + 1) / 2),
                                                   words + (2 * i + 1) * size, .count = count });
}

/* Copies every other word of a level's grid, along each axis, to the next coarser grid. */
static void thin_out(const struct vtkp_field *field, int level, const uint8_t *words,
                     uint8_t *coarse)
{
    const int64_t rows = vtkp_length_at(field, 1, level), length = vtkp_length_at(field, 2, level);
    const int64_t size = field->kernels->size, coarse_length = (length + 1) / 2;
    for (int64_t z = 0; z < vtkp_length_at(field, 0, level); z += 2)
        for (int64_t y = 0; y < rows; y += 2, coarse += coarse_length * size)
            field->kernels->take_even(words + (z * rows + y) * length * size, coarse_length,
                                      coarse);
}

static void refine_level(struct descent *descent, int level, const uint8_t *coarse, uint8_t *words)
{
    const struct vtkp_field *field = descent->field;
    const int64_t size = field->kernels->size, planes = vtkp_length_at(field, 0, level);
    const int64_t rows = vtkp_length_at(field, 1, level), length = vtkp_length_at(field, 2, level);
    const int64_t row_size = length * size, coarse_length = (length + 1) / 2;
    descent->shift = descent->predictor->shifts[VTKP_MIN(level, VTKP_LEVEL_SHIFTS - 1)];
    for (int64_t z = 0; z < planes; z += 2)
        for (int64_t y = 0; y < rows; y += 2, coarse += coarse_length * size)
            refine_row(descent, coarse, words + (z * rows + y) * row_size, length);
    for (int64_t z = 0; z < planes; z += 2)
        refine_across(descent, words + z * rows * row_size, rows, length);
    refine_across(descent, words, planes, rows * length);
}

/* The coarser grids lie in the spare buffer, one after the other. */
static void descend(struct descent *descent, const struct vtkp_delta_buffers *buffers)
{
    enum { MOST_GRIDS = 34 }; /* No axis is longer than 2^31. */
    const struct vtkp_field *field = descent->field;
    uint8_t *grids[MOST_GRIDS] = { buffers->words, buffers->spare };
    int level = 0;
    for (; vtkp_known_words(field, level, 0) > 1; level++) {
        grids[level + 2] =
            grids[level + 1] + vtkp_known_words(field, level + 1, 0) * field->kernels->size;
        if (descent->encodes)
            thin_out(field, level, grids[level], grids[level + 1]);
    }
    vtkp_store_integer(grids[level], field->kernels->size, (uint64_t)descent->predictor->base);
    while (level-- > 0)
        refine_level(descent, level, grids[level + 1], grids[level]);
}

void vtkp_encode_levels(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                        const struct vtkp_delta_buffers *buffers)
{
    descend(&(struct descent){ field, predictor, true, buffers->residuals, 0 }, buffers);
}

void vtkp_decode_levels(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                        const struct vtkp_delta_buffers *buffers)
{
    descend(&(struct descent){ field, predictor, false, buffers->residuals, 0 }, buffers);
}
