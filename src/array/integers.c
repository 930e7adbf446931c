/* Moves batches of integers between their own type and int64_t. */
#include "array/view.h"

VTKP_INLINE void widen(int type, const uint8_t *restrict from, int64_t count, int64_t *restrict to)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = vtkp_load_integer(type, from + i * vtkp_type_size(type));
}

/* The usual types get a loop of their own, which compilers vectorise. */
void vtkp_view_integers(const struct vtkp_view *view, int64_t first, int64_t count, int64_t *to)
{
    int type = view->is_packed ? view->array.type : 0;
    if (type == VTKP_UINT8)
        widen(VTKP_UINT8, vtkp_view_address(view, first), count, to);
    else if (type == VTKP_INT32)
        widen(VTKP_INT32, vtkp_view_address(view, first), count, to);
    else if (type == VTKP_INT64 || type == VTKP_UINT64)
        widen(VTKP_INT64, vtkp_view_address(view, first), count, to);
    else
        for (int64_t i = 0; i < count; i++)
            to[i] = vtkp_view_integer(view, first + i);
}

VTKP_INLINE void shorten(uint8_t *restrict to, int size, const int64_t *restrict from,
                         int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        vtkp_store_integer(to + i * size, size, (uint64_t)from[i]);
}

void vtkp_store_integers(uint8_t *to, int size, const int64_t *from, int64_t count)
{
    if (size == 1)
        shorten(to, 1, from, count);
    else if (size == 4)
        shorten(to, 4, from, count);
    else
        shorten(to, 8, from, count);
}
