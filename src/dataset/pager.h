/* Reads single values of any view. One that is computed or padded is read a page at a time. */
#ifndef VTKP_DATASET_PAGER_H
#define VTKP_DATASET_PAGER_H

#include "array/view.h"

/* A page hides the cost of a call, yet the pages of all arrays of the cells fit a stack. */
enum { VTKP_PAGE_VALUES = 1024 };

/* This is a digest of the callback's first answer for a page, or 0 before there is one. Cells are
 * checked in one pass and written in another, so those must see the same values. */
typedef _Atomic uint64_t vtkp_page_checksum;

struct vtkp_pager {
    const struct vtkp_view *view;
    bool is_in_memory;
    const char *subject;           /* It names the view in messages. */
    vtkp_page_checksum *checksums; /* NULL, or one for each page, shared by all threads */
    struct vtkp_error *error;
    int64_t first, count; /* of the values in the page */
    _Alignas(int64_t) uint8_t page[VTKP_PAGE_VALUES * sizeof(int64_t)];
};

/* The status of `error` must be VTKP_OK. After a failure it is not, and all values that would need
 * a callback read as 0, wherever they lie. A NULL view must not be read. */
void vtkp_start_pager(struct vtkp_pager *pager, const struct vtkp_view *view, const char *subject,
                      vtkp_page_checksum *checksums, struct vtkp_error *error);

/* Loads the page that has this value, and returns the address of the value. */
const uint8_t *vtkp_turn_page(struct vtkp_pager *pager, int64_t index);

/* The address lasts until the pager is used again. */
VTKP_INLINE const uint8_t *vtkp_pager_address(struct vtkp_pager *pager, int64_t index)
{
    if (pager->is_in_memory)
        return vtkp_view_address(pager->view, index);
    if (index < pager->first || index >= pager->first + pager->count)
        return vtkp_turn_page(pager, index);
    return pager->page + (index - pager->first) * vtkp_type_size(pager->view->array.type);
}

VTKP_INLINE int64_t vtkp_pager_integer(struct vtkp_pager *pager, int64_t index)
{
    return vtkp_load_integer(pager->view->array.type, vtkp_pager_address(pager, index));
}

void vtkp_pager_integers(struct vtkp_pager *pager, int64_t first, int64_t count, int64_t *to);

#endif
