/* All three axes are done for one plane before the next, while it is in cache. Near the start of an
 * axis the order is no higher than the index. */
#include "codec/delta/differences.h"

/* Returns how many rows of a plane have no difference across rows or planes, and so need the base.
 */
static int64_t rows_with_base(const struct vtkp_field *field,
                              const struct vtkp_predictor *predictor, int order_across_planes)
{
    return order_across_planes > 0 ? 0 : predictor->orders[1] > 0 ? 1 : field->lengths[1];
}

void vtkp_take_differences(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                           const struct vtkp_delta_buffers *buffers)
{
    const struct vtkp_word_kernels *kernels = field->kernels;
    const int64_t rows = field->lengths[1], length = field->lengths[2], plane = rows * length;
    const int64_t row_size = length * kernels->size, plane_size = plane * kernels->size;
    for (int64_t z = 0; z < field->lengths[0]; z++) {
        const uint8_t *words = buffers->words + z * plane_size;
        uint8_t *spare = buffers->spare, *residuals = buffers->residuals + z * plane_size;
        const int order = (int)VTKP_MIN(predictor->orders[0], z);
        if (order > 0) {
            kernels->subtract(words, plane, plane, order, spare);
            words = spare;
            spare += plane_size;
        }
        if (predictor->orders[1] > 0 && rows > 1) {
            memcpy(spare, words, (size_t)row_size);
            kernels->subtract(words + row_size, length, length, 1, spare + row_size);
            kernels->subtract(words + 2 * row_size, plane - 2 * length, length,
                              predictor->orders[1], spare + 2 * row_size);
            words = spare;
        }
        const int64_t based = rows_with_base(field, predictor, order);
        kernels->subtract_in_rows(words, based, length, predictor->orders[2], predictor->base,
                                  residuals);
        kernels->subtract_in_rows(words + based * row_size, rows - based, length,
                                  predictor->orders[2], 0, residuals + based * row_size);
    }
}

void vtkp_sum_differences(const struct vtkp_field *field, const struct vtkp_predictor *predictor,
                          uint8_t *words)
{
    const struct vtkp_word_kernels *kernels = field->kernels;
    const int64_t rows = field->lengths[1], length = field->lengths[2], plane = rows * length;
    const int64_t row_size = length * kernels->size;
    for (int64_t z = 0; z < field->lengths[0]; z++, words += rows * row_size) {
        const int order = (int)VTKP_MIN(predictor->orders[0], z);
        const int64_t based = rows_with_base(field, predictor, order);
        kernels->add_in_rows(words, based, length, predictor->orders[2], predictor->base);
        kernels->add_in_rows(words + based * row_size, rows - based, length, predictor->orders[2],
                             0);
        if (predictor->orders[1] > 0 && rows > 1) {
            kernels->add(words + row_size, length, length, 1);
            kernels->add(words + 2 * row_size, plane - 2 * length, length, predictor->orders[1]);
        }
        if (order > 0)
            kernels->add(words, plane, plane, order);
    }
}
