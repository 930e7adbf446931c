#include "hdf5/measure.h"

#include "base/number.h"
#include "block/ranges.h"

/* Gives two keys, whose minima over the ranks are those of the whole range. */
static int measure_range(const struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                         int64_t keys[2])
{
    const struct vtkp_contents shares = vtkp_own_shares(layout, array);
    for (int64_t i = 0; i < shares.count; i++)
        shares.entries[i].plan.source = shares.entries[i].input.source;
    VTKP_TRY(vtkp_measure_ranges(&layout->call, &shares));
    vtkp_range_to_keys(VTKP_EMPTY_RANGE, keys);
    for (int64_t i = 0; i < shares.count; i++) {
        int64_t own[2];
        vtkp_range_to_keys(shares.entries[i].plan.range, own);
        keys[0] = VTKP_MIN(keys[0], own[0]);
        keys[1] = VTKP_MIN(keys[1], own[1]);
    }
    return VTKP_OK;
}

static int digest_shares(struct vtkp_h5_layout *layout, const struct vtkp_h5_array *array,
                         struct vtkp_h5_findings *findings)
{
    const struct vtkp_contents shares = vtkp_own_shares(layout, array);
    /* Data arrays get a digest only if they are marked as static. The geometry always does, since
     * reading it once more costs little beside storing it again. */
    for (int64_t i = 0; array->place != VTKP_GEOMETRY && !array->is_text && i < shares.count; i++)
        findings->undigested_pieces += !shares.entries[i].input.cache;
    if (findings->undigested_pieces > 0)
        return VTKP_OK;
    struct vtkp_digest *digests = vtkp_layout_take(layout, shares.count, sizeof *digests);
    VTKP_TRY(vtkp_layout_status(layout));
    VTKP_TRY(vtkp_digest_entries(&layout->call, &shares, digests));
    for (int64_t i = 0; i < shares.count; i++) {
        const struct vtkp_h5_unit *unit = array->unit;
        const struct vtkp_rounding *rounding = &shares.entries[i].plan.source.rounding;
        const int64_t facts[] = { unit->first_own + i, rounding->mode,
                                  rounding->mode ? VTKP_LOAD_AS(int64_t, &rounding->bound) : 0,
                                  rounding->mode && !vtkp_is_nan(rounding->fill)
                                      ? VTKP_LOAD_AS(int64_t, &rounding->fill)
                                      : -1 };
        struct vtkp_digest digest = vtkp_digest_words(digests[i], facts, VTKP_COUNT_OF(facts));
        vtkp_add_digest(&findings->digest,
                        vtkp_digest_words(digest, unit->pieces[unit->first_own + i].extent, 6));
    }
    return VTKP_OK;
}

static int find_own(struct vtkp_h5_layout *layout, struct vtkp_h5_array *array,
                    const int64_t keys[2], struct vtkp_h5_findings *findings)
{
    const struct vtkp_contents shares = vtkp_own_shares(layout, array);
    array->range = vtkp_range_from_keys(keys);
    for (int64_t i = 0; i < shares.count; i++)
        shares.entries[i].plan.range = array->range;
    vtkp_scale_bounds(&shares);
    if (shares.count > 0 && array->unit->first_own == 0) {
        const struct vtkp_rounding total = vtkp_total_rounding(&shares.entries[0]);
        if (total.mode)
            findings->loss = (struct vtkp_h5_loss){ total.mode, total.bound, total.max_error };
        findings->added_error = shares.entries[0].plan.source.rounding.max_error;
    }
    /* Only the steps of a series reuse arrays, and those of AMR never do. */
    return layout->is_step && !layout->is_amr ? digest_shares(layout, array, findings) : VTKP_OK;
}

int vtkp_measure_h5_arrays(struct vtkp_h5_layout *layout)
{
    struct vtkp_h5_array **due = layout->due;
    const int64_t count = layout->due_count;
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    int64_t(*keys)[2] = vtkp_layout_take(layout, count, sizeof *keys);
    struct vtkp_h5_findings *findings = vtkp_layout_take(layout, count, sizeof *findings);
    int status = vtkp_layout_status(layout);
    for (int64_t i = 0; status == VTKP_OK && i < count; i++)
        status = measure_range(layout, due[i], keys[i]);
    VTKP_TRY(vtkp_ranks_agree(ranks, status));
    VTKP_TRY(ranks->minimum(ranks->group, keys[0], 2 * count));
    for (int64_t i = 0; status == VTKP_OK && i < count; i++)
        status = find_own(layout, due[i], keys[i], &findings[i]);
    VTKP_TRY(vtkp_ranks_agree(ranks, status));
    VTKP_TRY(ranks->sum(ranks->group, (int64_t *)(void *)findings,
                        count * (int64_t)(sizeof *findings / sizeof(int64_t))));
    for (int64_t i = 0; i < count; i++)
        due[i]->findings = findings[i];
    return VTKP_OK;
}
