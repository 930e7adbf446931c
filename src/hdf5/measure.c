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
    if (shares.count > 0 && array->unit->first_own == 0)
        findings->added_error = shares.entries[0].plan.source.rounding.max_error;
    /* Only the steps of a series reuse arrays, and those of AMR never do. */
    return layout->is_step && !layout->is_amr ? digest_shares(layout, array, findings) : VTKP_OK;
}

enum { LOSS_MODES = VTKP_OPT_KEEP_BITS - VTKP_OPT_ABS_ERROR + 1 };

/* The bits of a bound and of its largest error. Neither is negative, so their bits have their
 * order. They are inverted where more is looser, so that the minimum is always the loosest. */
struct loss_key {
    int64_t bound, max_error;
};

static int64_t invert_bound(int mode, int64_t bits)
{
    return mode == VTKP_OPT_KEEP_BITS ? bits : ~bits;
}

static void take_loss_keys(const struct vtkp_h5_array *array, struct loss_key keys[LOSS_MODES])
{
    for (int i = 0; i < LOSS_MODES; i++)
        keys[i] = (struct loss_key){ INT64_MAX, INT64_MAX };
    for (int64_t i = 0; i < array->share_count; i++) {
        const struct vtkp_rounding own = vtkp_total_rounding(&array->shares[i]);
        if (!own.mode)
            continue;
        struct loss_key *key = &keys[own.mode - VTKP_OPT_ABS_ERROR];
        key->bound =
            VTKP_MIN(key->bound, invert_bound(own.mode, VTKP_LOAD_AS(int64_t, &own.bound)));
        key->max_error = VTKP_MIN(key->max_error, ~VTKP_LOAD_AS(int64_t, &own.max_error));
    }
}

static int join_loss_keys(const struct loss_key keys[LOSS_MODES], struct vtkp_h5_loss *loss,
                          struct vtkp_error *error)
{
    *loss = (struct vtkp_h5_loss){ .mode = 0 };
    for (int mode = VTKP_OPT_ABS_ERROR; mode <= VTKP_OPT_KEEP_BITS; mode++) {
        const struct loss_key key = keys[mode - VTKP_OPT_ABS_ERROR];
        const int64_t bound = invert_bound(mode, key.bound), max_error = ~key.max_error;
        const struct vtkp_h5_loss own = { mode, VTKP_LOAD_AS(double, &bound),
                                          VTKP_LOAD_AS(double, &max_error) };
        if (key.bound != INT64_MAX)
            VTKP_TRY(vtkp_join_h5_losses(loss, own, error));
    }
    return VTKP_OK;
}

/* All pieces are rounded alike, but those that were read from files may have lost more before. */
static int find_losses(struct vtkp_h5_layout *layout, struct loss_key (*keys)[LOSS_MODES])
{
    struct vtkp_h5_array **due = layout->due;
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    for (int64_t i = 0; i < layout->due_count; i++)
        take_loss_keys(due[i], keys[i]);
    VTKP_TRY(
        ranks->minimum(ranks->group, (int64_t *)(void *)keys, layout->due_count * LOSS_MODES * 2));
    for (int64_t i = 0; i < layout->due_count; i++)
        VTKP_TRY(vtkp_blame_h5_array(
            layout, join_loss_keys(keys[i], &due[i]->loss, layout->call.error), due[i]));
    return VTKP_OK;
}

int vtkp_measure_h5_arrays(struct vtkp_h5_layout *layout)
{
    struct vtkp_h5_array **due = layout->due;
    const int64_t count = layout->due_count;
    const struct vtkp_h5_ranks *ranks = &layout->ranks;
    int64_t(*keys)[2] = vtkp_layout_take(layout, count, sizeof *keys);
    struct vtkp_h5_findings *findings = vtkp_layout_take(layout, count, sizeof *findings);
    struct loss_key(*loss_keys)[LOSS_MODES] = vtkp_layout_take(layout, count, sizeof *loss_keys);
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
    return find_losses(layout, loss_keys);
}
