/* The first half of matching: one look per place for an earlier place that may match.
 *
 * A hit is a distance and, above it, the offset from the batch's start of a byte that is expected
 * to match. Hits are hints: parsing checks them. */
#ifndef VTKP_DEFLATE_STAGES_PROBE_H
#define VTKP_DEFLATE_STAGES_PROBE_H

/* Odd, with well-mixed bits. */
#define FIRST_MULTIPLIER 0x9E3779B1U
#define SECOND_MULTIPLIER 0x85EBCA77U

enum { OFFSET_SHIFT = 16, DISTANCE_MASK = 0xFFFF };

/* The places of a batch that do not continue a run. */
struct candidates {
    _Alignas(VTKP_CACHE_LINE) uint32_t hashes[VTKP_KEYS][VTKP_BATCH + VTKP_GROUP];
    uint32_t ousted[VTKP_KEYS][VTKP_BATCH + VTKP_GROUP];
    uint32_t offsets[VTKP_BATCH + VTKP_GROUP]; /* as in a hit, above the two flags below */
};

enum { NEAR_MATCHES = 1, STARTS_RUN = 2 };

LANE_OP lanes hash_places(const uint8_t *here, struct vtkp_key key, uint32_t step)
{
    lanes hash = (load_words(here + key.offset[0], step) & key.mask[0]) * FIRST_MULTIPLIER;
    if (key.mask[1])
        hash += (load_words(here + key.offset[1], step) & key.mask[1]) * SECOND_MULTIPLIER;
    return hash;
}

/* An entry is a position plus the bits of the hash that did not pick its bucket. Subtracting two
 * entries gives a distance when the hashes agree, and nearly always a huge number otherwise, so a
 * probe never has to fetch the data that it points to. */
LANE_OP lanes entry_for(lanes hash, lanes position)
{
    return (hash << VTKP_HASH_BITS) + position;
}

LANE_OP lanes bucket_for(lanes hash)
{
    return hash >> (32 - VTKP_HASH_BITS);
}

LANE_OP void remember_by_step(const struct vtkp_probe *probe, uint32_t position, size_t groups,
                              uint32_t stride, uint32_t step)
{
    _Alignas(VTKP_CACHE_LINE) uint32_t buckets[VTKP_BATCH], entries[VTKP_BATCH];
    for (uint32_t k = 0; k < probe->strategy.key_count; k++) {
        const struct vtkp_key key = *probe->strategy.keys[k];
        const uint8_t *here = probe->data + position;
        uint32_t *table = probe->tables[k];
        lanes positions = lane_numbers() * step + position;
        for (size_t i = 0; i < groups * VTKP_GROUP;
             i += VTKP_GROUP, here += stride, positions += stride)
#pragma GCC unroll 4
            for (uint32_t j = 0; j < VTKP_GROUP; j += LANES) {
                lanes hash = hash_places(here + (size_t)j * step, key, step);
                store(buckets + i + j, bucket_for(hash));
                store(entries + i + j, entry_for(hash, positions + j * step));
            }
        for (size_t i = 0; i < groups * VTKP_GROUP; i += VTKP_GROUP) {
#pragma GCC unroll 16
            for (size_t j = 0; j < VTKP_GROUP; j++)
                table[buckets[i + j]] = entries[i + j];
        }
    }
}

/* Enters groups of places, `stride` bytes apart, into the tables without looking for hits. */
KERNEL void remember(const struct vtkp_probe *probe, uint32_t position, uint32_t groups,
                     uint32_t stride)
{
    uint32_t step = probe->strategy.step;
    if (step == 8)
        remember_by_step(probe, position, groups, stride, 8);
    else if (step == 4)
        remember_by_step(probe, position, groups, stride, 4);
    else
        remember_by_step(probe, position, groups, stride, step & 3);
}

LANE_OP uint32_t near_hit(const struct vtkp_strategy *strategy)
{
    return vtkp_trailing_zeros(strategy->near_mask) / 8 << OFFSET_SHIFT | strategy->near_distance;
}

struct near_tests {
    lane_mask matches, in_run, continues_run;
};

/* `earlier` carries what the lanes before these differed by. */
LANE_OP struct near_tests test_near(const uint8_t *here, const struct vtkp_strategy *strategy,
                                    uint32_t step, lanes *earlier)
{
    const uint8_t *near = here - strategy->near_distance;
    lanes low = load_words(here, step) ^ load_words(near, step);
    lanes high = load_words(here + 4, step) ^ load_words(near + 4, step);
    lanes masked =
        (low & (uint32_t)strategy->near_mask) | (high & (uint32_t)(strategy->near_mask >> 32));
    lanes whole = low | high;
    lanes with_previous = whole | shift_in(whole, *earlier);
    *earlier = whole;
    return (struct near_tests){ equal(masked, splat(0)), equal(whole, splat(0)),
                                equal(with_previous, splat(0)) };
}

/* All lanes at `here` continue a run. Gives the places, in whole vectors, that do so after them. */
LANE_OP uint32_t places_left_in_run(const uint8_t *here, const struct vtkp_strategy *strategy,
                                    uint32_t step, uint32_t places)
{
    const uint8_t *unseen = here + (size_t)(LANES - 1) * step + 8;
    uint32_t bytes = count_equal(unseen, unseen - strategy->near_distance, (places - LANES) * step);
    return (bytes >> vtkp_trailing_zeros(step)) / LANES * LANES;
}

LANE_OP size_t list_candidates(const struct vtkp_probe *probe, uint32_t position, uint32_t places,
                               struct candidates *list, uint32_t step, uint32_t key_count)
{
    const struct vtkp_strategy strategy = probe->strategy;
    const struct vtkp_key first = *strategy.keys[0], last = *strategy.keys[key_count - 1];
    const uint8_t *here = probe->data + position;
    lanes earlier = splat(1);
    lanes offsets = lane_numbers() * step << OFFSET_SHIFT;
    size_t count = 0;
    for (size_t i = 0; i < places; i += LANES, offsets += LANES * step << OFFSET_SHIFT) {
        struct near_tests near = test_near(here + i * step, &strategy, step, &earlier);
        lane_mask wanted = (lane_mask)~near.continues_run;
        if (VTKP_RARELY(count_chosen(wanted) == 0)) {
            uint32_t skipped =
                places_left_in_run(here + i * step, &strategy, step, places - (uint32_t)i);
            i += skipped;
            offsets += skipped * step << OFFSET_SHIFT;
            continue;
        }
        lanes flagged = choose(near.in_run, offsets + (STARTS_RUN | NEAR_MATCHES),
                               choose(near.matches, offsets + NEAR_MATCHES, offsets));
        squeeze(list->offsets + count, flagged, wanted);
        squeeze(list->hashes[0] + count, hash_places(here + i * step, first, step), wanted);
        if (key_count > 1)
            squeeze(list->hashes[1] + count, hash_places(here + i * step, last, step), wanted);
        count += count_chosen(wanted);
    }
    return count;
}

/* Replaces each hash by its entry, enters that into the table, and notes the entry that it ousts.
 */
LANE_OP void exchange_hashes(uint32_t *table, struct candidates *list, uint32_t key, size_t count,
                             uint32_t position)
{
    uint32_t *entries = list->hashes[key], *buckets = list->ousted[key];
    for (size_t i = 0; i < count; i += LANES) {
        lanes hash = load(entries + i);
        store(buckets + i, bucket_for(hash));
        store(entries + i, entry_for(hash, (load(list->offsets + i) >> OFFSET_SHIFT) + position));
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t bucket = buckets[i];
        buckets[i] = table[bucket];
        table[bucket] = entries[i];
    }
}

LANE_OP size_t pick_hits(const struct vtkp_strategy *strategy, const struct candidates *list,
                         size_t count, uint32_t position, uint32_t *hits, uint32_t key_count)
{
    const lanes farthest = splat(VTKP_MIN(position - VTKP_REACH_BACK, (uint32_t)VTKP_WINDOW));
    const lanes near = splat(near_hit(strategy));
    lanes anchor[VTKP_KEYS], next_in_match[VTKP_KEYS];
    for (uint32_t k = 0; k < key_count; k++) {
        anchor[k] = splat((uint32_t)strategy->keys[k]->offset[0] << OFFSET_SHIFT);
        next_in_match[k] =
            splat(strategy->keys[k]->has_no_gaps ? strategy->step << OFFSET_SHIFT : 0);
    }
    lanes earlier = splat(0), left = splat((uint32_t)count);
    size_t found = 0;
    for (size_t i = 0; i < count; i += LANES, left -= LANES) {
        lanes flagged = load(list->offsets + i);
        lanes hit = choose(equal(flagged & NEAR_MATCHES, splat(0)), splat(0), near);
        lanes step_of_repeat = splat(0);
        for (uint32_t k = 0; k < key_count; k++) {
            lanes distance = load(list->hashes[k] + i) - load(list->ousted[k] + i);
            lane_mask seen = less(distance - 1, farthest) & equal(flagged & STARTS_RUN, splat(0));
            hit = choose(seen, anchor[k] + distance, hit);
            step_of_repeat = choose(seen, next_in_match[k], step_of_repeat);
        }
        lane_mask missed = equal(hit, splat(0));
        hit += flagged & ~(uint32_t)DISTANCE_MASK;
        /* A hit that only continues the match of the one before would be measured in vain. */
        lane_mask repeats = equal(hit - shift_in(hit, earlier), step_of_repeat);
        earlier = hit;
        lane_mask wanted = less(lane_numbers(), left) & (lane_mask) ~(missed | repeats);
        squeeze(hits + found, hit, wanted);
        found += count_chosen(wanted);
    }
    return found;
}

LANE_OP size_t find_hashed_hits(const struct vtkp_probe *probe, uint32_t position, uint32_t places,
                                uint32_t *hits, uint32_t step, uint32_t key_count)
{
    struct candidates list;
    size_t count = list_candidates(probe, position, places, &list, step, key_count);
    for (uint32_t k = 0; k < key_count; k++)
        exchange_hashes(probe->tables[k], &list, k, count, position);
    return pick_hits(&probe->strategy, &list, count, position, hits, key_count);
}

LANE_OP size_t find_hits_by_step(const struct vtkp_probe *probe, uint32_t position, uint32_t places,
                                 uint32_t *hits, uint32_t step)
{
    if (probe->strategy.key_count == 1)
        return find_hashed_hits(probe, position, places, hits, step, 1);
    return find_hashed_hits(probe, position, places, hits, step, 2);
}

/* Lists the hits of whole groups of places, which lie at least near_distance + VTKP_REACH_BACK
 * into the block. The common steps get their own copy, in which loading is a constant pattern. */
KERNEL uint32_t find_hits(const struct vtkp_probe *probe, uint32_t position, uint32_t places,
                          uint32_t *hits)
{
    const struct vtkp_strategy *strategy = &probe->strategy;
    if (strategy->step == 4)
        return (uint32_t)find_hits_by_step(probe, position, places, hits, 4);
    if (strategy->step < 4)
        return (uint32_t)find_hits_by_step(probe, position, places, hits, strategy->step & 3);
    return (uint32_t)find_hits_by_step(probe, position, places, hits, 8);
}

#endif
