/* Reads gfortran's own descriptor of an array; guard.f90 tells why. */
#include <stddef.h>
#include <stdint.h>

/* It has been like this since version 8. */
struct gfortran_descriptor {
    const char *base;
    size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; /* the size of the struct, for one of its members */
    struct {
        ptrdiff_t stride, lower_bound, upper_bound; /* The stride counts spans. */
    } dimensions[];
};

void vtkp_span_(const struct gfortran_descriptor *array, const int64_t *size, int64_t *span,
                const char **addresses);

/* The array is not empty, and an element has `size` bytes. `addresses` is as in the struct layout
 * of ../view.c. */
void vtkp_span_(const struct gfortran_descriptor *array, const int64_t *size, int64_t *span,
                const char **addresses)
{
    if (array->rank == 0)
        return;
    *span = array->span;
    if (array->span <= *size)
        return;
    addresses[0] = array->base;
    for (int at = 0; at < array->rank; at++) {
        int has_neighbour = array->dimensions[at].upper_bound > array->dimensions[at].lower_bound;
        addresses[1 + at] =
            array->base + has_neighbour * array->dimensions[at].stride * array->span;
    }
}
