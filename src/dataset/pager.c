#include "dataset/pager.h"

#include <stdatomic.h>

#include "array/source.h"
#include "base/number.h"
#include "block/digest.h"

void vtkp_start_pager(struct vtkp_pager *pager, const struct vtkp_view *view, const char *subject,
                      vtkp_page_checksum *checksums, struct vtkp_error *error)
{
    pager->view = view;
    pager->is_in_memory = view && vtkp_is_in_memory(&view->array);
    pager->subject = subject;
    pager->checksums = checksums;
    pager->error = error;
    pager->first = pager->count = 0;
}

static int compare_with_first_answer(const struct vtkp_pager *pager)
{
    const vtkp_array *array = &pager->view->array;
    const size_t size = (size_t)(pager->count * vtkp_type_size(array->type));
    const uint64_t own =
        vtkp_digest_bytes((struct vtkp_digest){ { 0, 0 } }, pager->page, size).words[0] | 1;
    uint64_t first = 0;
    if (atomic_compare_exchange_strong(&pager->checksums[pager->first / VTKP_PAGE_VALUES], &first,
                                       own) ||
        first == own)
        return VTKP_OK;
    return VTKP_FAIL(pager->error, VTKP_ERROR_DATA,
                     "the fill callback has changed its answer for tuples %" PRId64 " to %" PRId64,
                     pager->first / vtkp_width(array),
                     (pager->first + pager->count - 1) / vtkp_width(array));
}

static int load_page(struct vtkp_pager *pager, int64_t index)
{
    const vtkp_array *array = &pager->view->array;
    struct vtkp_source source = vtkp_view_source(pager->view, array->type, vtkp_width(array));
    source.error = pager->error;
    pager->first = index - index % VTKP_PAGE_VALUES;
    pager->count = VTKP_MIN(source.values - pager->first, (int64_t)VTKP_PAGE_VALUES);
    fenv_t host; /* A callback must give the same within a sweep and outside one. */
    vtkp_enter_default_arithmetic(&host);
    const bool is_loaded = vtkp_fetch_into(&source, pager->first, pager->count, pager->page);
    vtkp_leave_default_arithmetic(&host);
    if (!is_loaded)
        return VTKP_ERROR_DATA;
    return pager->checksums ? compare_with_first_answer(pager) : VTKP_OK;
}

const uint8_t *vtkp_turn_page(struct vtkp_pager *pager, int64_t index)
{
    if (pager->error->status == VTKP_OK &&
        vtkp_blame(pager->error, load_page(pager, index), "%s", pager->subject) == VTKP_OK)
        return pager->page + (index - pager->first) * vtkp_type_size(pager->view->array.type);
    pager->first = pager->count = 0;
    return memset(pager->page, 0, sizeof(int64_t));
}

void vtkp_pager_integers(struct vtkp_pager *pager, int64_t first, int64_t count, int64_t *to)
{
    if (pager->is_in_memory) {
        vtkp_view_integers(pager->view, first, count, to);
        return;
    }
    for (int64_t done = 0, length; done < count; done += length) {
        const uint8_t *values = vtkp_pager_address(pager, first + done);
        length = VTKP_MIN(VTKP_MAX(pager->first + pager->count - first - done, 1), count - done);
        const struct vtkp_view run = vtkp_packed_view(pager->view->array.type, values, length, 1);
        vtkp_view_integers(&run, 0, length, to + done);
    }
}
