#include "particles/quota.h"

static int64_t least_of(const struct vtkp_table_cell *cell)
{
    return VTKP_MIN(cell->particles, 2);
}

int vtkp_total_particles(const struct vtkp_mixture_table *table,
                         struct vtkp_particle_totals *totals, struct vtkp_error *error)
{
    *totals = (struct vtkp_particle_totals){ .all = 0 };
    for (int64_t row = 0; row < table->rows;) {
        const struct vtkp_table_cell cell = vtkp_cell_from_row(table, row);
        if (!vtkp_add(totals->all, cell.particles, &totals->all))
            return VTKP_FAIL(error, VTKP_ERROR_DATA, "the cells have too many particles to count");
        totals->least += least_of(&cell);
        if (cell.is_kept) {
            totals->kept += cell.particles;
            totals->least_of_kept += least_of(&cell);
        }
        row += cell.rows;
    }
    return VTKP_OK;
}

struct vtkp_quota vtkp_start_quota(const struct vtkp_particle_totals *totals, int64_t count)
{
    const int64_t bases = totals->kept + (totals->least - totals->least_of_kept);
    if (count < bases)
        return (struct vtkp_quota){ VTKP_THIN_KEPT, count - totals->least,
                                    .claims = totals->kept - totals->least_of_kept };
    if (count < totals->all)
        return (struct vtkp_quota){ VTKP_THIN_FITTED, count - bases,
                                    .claims = totals->all - bases };
    if (totals->kept < totals->all)
        return (struct vtkp_quota){ VTKP_GROW_FITTED, count - totals->all,
                                    .claims = totals->all - totals->kept };
    return (struct vtkp_quota){ VTKP_SPLIT_KEPT, count - totals->all, .claims = totals->all };
}

/* Divides spare * claim + remainder by the claims, and keeps the new remainder. The product may
 * exceed 64 bits, so it is built up bit by bit. */
static int64_t take_spare(struct vtkp_quota *quota, int64_t claim)
{
    const uint64_t claims = (uint64_t)quota->claims;
    uint64_t quotient = 0, remainder = (uint64_t)quota->remainder;
    uint64_t whole = (uint64_t)quota->spare / claims, rest = (uint64_t)quota->spare % claims;
    for (; claim != 0; claim >>= 1) {
        if (claim & 1) {
            remainder += rest;
            quotient += whole + remainder / claims;
            remainder %= claims;
        }
        whole = 2 * whole + 2 * rest / claims;
        rest = 2 * rest % claims;
    }
    quota->remainder = (int64_t)remainder;
    return (int64_t)quotient;
}

bool vtkp_next_quota(const struct vtkp_mixture_table *table, struct vtkp_quota *quota)
{
    const int64_t row = quota->cell.first_row + quota->cell.rows;
    if (row == table->rows)
        return false;
    const struct vtkp_table_cell cell = vtkp_cell_from_row(table, row);
    const bool thins = quota->rule == VTKP_THIN_KEPT || quota->rule == VTKP_THIN_FITTED;
    const bool scales_kept = quota->rule == VTKP_THIN_KEPT || quota->rule == VTKP_SPLIT_KEPT;
    const int64_t base = thins && (scales_kept || !cell.is_kept) ? least_of(&cell) : cell.particles;
    const int64_t claim = cell.is_kept == scales_kept ? cell.particles - (thins ? base : 0) : 0;
    quota->cell = cell;
    quota->first += quota->count;
    quota->count = base + take_spare(quota, claim);
    return true;
}
