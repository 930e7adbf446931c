#include "read/budget.h"

#include <stdatomic.h>

#include "base/number.h"
#include "read/tiles.h"

enum {
    /* This much takes about a second, and a quarter of the memory of a small machine. */
    LEAST_ALLOWANCE = 256 << 20,
    /* Real files spend next to nothing: they share few arrays, and list few files twice. */
    ALLOWANCE_PER_BYTE = 16,
    /* Starting on a block costs this much, however small it is. */
    PRICE_OF_BLOCK = 256,
    /* With the allowance, a step may repeat a mesh that is a thousand times its own bytes. */
    REPEATS_PER_PAYMENT = 64,
};

int64_t vtkp_budget_left(const struct vtkp_budget *budget)
{
    return LEAST_ALLOWANCE + ALLOWANCE_PER_BYTE * budget->disk_size - budget->spent;
}

int vtkp_spend(struct vtkp_budget *budget, int64_t count, int64_t price, struct vtkp_error *error)
{
    int64_t left = vtkp_budget_left(budget);
    /* What exceeds the budget counts as 1, so that the sum cannot overflow. */
    if (left >= 0)
        budget->spent += count > left / price ? left + 1 : count * price;
    if (vtkp_budget_left(budget) >= 0)
        return VTKP_OK;
    return VTKP_FAIL(
        error, VTKP_ERROR_UNSUPPORTED,
        "it asks for the same data or work again and again, beyond the reader's budget "
        "of %d MiB plus %d times the %" PRId64 " bytes on disk",
        LEAST_ALLOWANCE >> 20, ALLOWANCE_PER_BYTE, budget->disk_size);
}

static int add_file(struct vtkp_budget *budget, struct vtkp_identity identity, int64_t size,
                    struct vtkp_error *error)
{
    VTKP_TRY(vtkp_set_add(&budget->files, identity, error));
    budget->disk_size += size;
    return VTKP_OK;
}

/* Only the calling thread opens a tiled array, so this may change the set of files. */
static int pay_for_tiles(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                         struct vtkp_error *error)
{
    const struct vtkp_tiling *tiling = vtkp_tiling_of(stored);
    for (int64_t i = 0; tiling && i < tiling->linked_count; i++)
        if (!vtkp_set_has(&budget->files, tiling->linked[i].identity))
            VTKP_TRY(add_file(budget, tiling->linked[i].identity, tiling->linked[i].size, error));
    int status = tiling ? vtkp_spend(budget, tiling->unbacked_size, 1, error) : VTKP_OK;
    if (status == VTKP_OK || tiling->unbacked_size == 0)
        return status;
    return VTKP_FAIL(
        error, VTKP_ERROR_UNSUPPORTED,
        "it takes %" PRId64 " bytes that were never written or are not its own, beyond "
        "the reader's budget of %d MiB plus %d times the %" PRId64 " bytes on disk",
        tiling->unbacked_size, LEAST_ALLOWANCE >> 20, ALLOWANCE_PER_BYTE, budget->disk_size);
}

int vtkp_pay_for_repeat(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                        struct vtkp_error *error)
{
    VTKP_TRY(pay_for_tiles(budget, stored, error));
    return vtkp_spend(budget, stored->size / REPEATS_PER_PAYMENT, 1, error);
}

int vtkp_pay_for_array(struct vtkp_budget *budget, const struct vtkp_stored *stored,
                       struct vtkp_error *error)
{
    VTKP_TRY(pay_for_tiles(budget, stored, error));
    int64_t before = budget->used_size, free_length;
    do
        free_length = VTKP_MIN(stored->length, budget->disk_size - before);
    while (!atomic_compare_exchange_weak(&budget->used_size, &before, before + free_length));
    int64_t cost = stored->length + stored->size + PRICE_OF_BLOCK * stored->blocks;
    return vtkp_spend(budget, stored->length - free_length,
                      VTKP_MAX(cost / VTKP_MAX(stored->length, 1), 1), error);
}

int vtkp_admit_file(struct vtkp_budget *budget, const struct vtkp_input_file *file,
                    struct vtkp_error *error)
{
    if (vtkp_set_has(&budget->files, file->input.identity)) {
        VTKP_TRY(vtkp_spend(budget, file->elements, VTKP_PRICE_OF_ELEMENT, error));
        return vtkp_spend(budget, file->parsed_size, VTKP_PRICE_OF_STEP, error);
    }
    return add_file(budget, file->input.identity, file->input.size, error);
}

struct bill {
    const struct vtkp_call *call;
    struct vtkp_budget *budget;
    const struct vtkp_input_file *file;
};

static int add_to_bill(void *state, const void *handle)
{
    struct bill *bill = state;
    struct vtkp_stored stored;
    int status = vtkp_open_array(bill->call, bill->file, handle, true, &stored);
    if (status == VTKP_OK)
        status = vtkp_pay_for_array(bill->budget, &stored, bill->call->error);
    vtkp_close_stored(bill->call, &stored);
    return status;
}

int vtkp_pay_for_file(const struct vtkp_call *call, struct vtkp_budget *budget,
                      const struct vtkp_input_file *file)
{
    int status = vtkp_admit_file(budget, file, call->error);
    if (status == VTKP_OK)
        status =
            file->backend->visit_arrays(file, add_to_bill, &(struct bill){ call, budget, file });
    return vtkp_blame(call->error, status, "%s", file->name);
}
