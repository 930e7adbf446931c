/* The second half of matching: grows each hit into a match and decides which ones to keep. */
#ifndef VTKP_DEFLATE_STAGES_PARSE_H
#define VTKP_DEFLATE_STAGES_PARSE_H

struct measurements {
    _Alignas(VTKP_CACHE_LINE) uint32_t equal_bytes[VTKP_BATCH + 2 * VTKP_GROUP];
    uint32_t extension[VTKP_BATCH + 2 * VTKP_GROUP]; /* beyond the reach ahead */
    uint32_t start[VTKP_BATCH + 2 * VTKP_GROUP], stop[VTKP_BATCH + 2 * VTKP_GROUP];
};

LANE_OP void compare_hits(const uint8_t *data, uint32_t position, const uint32_t *hits,
                          size_t count, struct measurements *m)
{
    uint32_t *here = m->start, *there = m->stop;
    for (size_t i = 0; i < count; i += LANES) {
        lanes anchor = (load(hits + i) >> 16) + position;
        store(here + i, anchor);
        store(there + i, anchor - (load(hits + i) & 0xFFFF));
    }
    for (size_t i = 0; i < count; i += 4) {
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            m->equal_bytes[i + j] = compare_around(data + here[i + j], data + there[i + j]);
    }
    for (size_t i = 0; i < VTKP_GROUP; i += LANES)
        store(m->equal_bytes + count + i, splat(0));
}

/* Follows the hits that match as far as one comparison reaches. */
LANE_OP void extend_hits(struct vtkp_parse *state, uint32_t position, const uint32_t *hits,
                         size_t count, struct measurements *m)
{
    const lanes all_ahead = splat(UINT32_MAX >> VTKP_REACH_BACK);
    uint32_t *open = m->start;
    size_t open_count = 0;
    for (size_t i = 0; i <= count; i += LANES) {
        lane_mask is_open = equal(load(m->equal_bytes + i) >> VTKP_REACH_BACK, all_ahead);
        squeeze(open + open_count, lane_numbers() + (uint32_t)i, is_open);
        open_count += count_chosen(is_open);
        store(m->extension + i, splat(0));
    }
    for (uint32_t n = 0, reach = 0; n < open_count; n++) {
        size_t i = open[n];
        /* Of the hits well inside a long match, only the last may be a run that reaches further. */
        if (i + 1 < count && (hits[i + 1] >> 16) + 8 < reach) {
            m->equal_bytes[i] = 0;
            continue;
        }
        uint32_t offset = (hits[i] >> 16) + VTKP_REACH_AHEAD;
        uint32_t limit = state->end - VTKP_MIN(position + offset, state->end);
        const uint8_t *here = state->data + position + offset;
        uint32_t extension = count_equal(here, here - (hits[i] & 0xFFFF),
                                         VTKP_MIN(limit, (uint32_t)VTKP_LONGEST_EXTENSION));
        m->extension[i] = extension;
        state->longest = VTKP_MAX(state->longest, extension + VTKP_REACH_BACK + VTKP_REACH_AHEAD);
        reach = offset + extension;
    }
}

/* Works out where each match starts and stops. One too short stops at 0. */
LANE_OP void find_spans(uint32_t position, const uint32_t *hits, size_t count,
                        struct measurements *m)
{
    for (size_t i = 0; i <= count; i += LANES) {
        lanes anchor = (load(hits + i) >> 16) + position;
        lanes differing = ~load(m->equal_bytes + i);
        lanes ahead = differing >> VTKP_REACH_BACK | 1U << VTKP_REACH_AHEAD;
        lanes start = anchor - VTKP_REACH_BACK + floor_log2((differing & 0xFF) << 1 | 1);
        lanes stop = anchor + floor_log2(ahead & (0 - ahead)) + load(m->extension + i);
        store(m->start + i, start);
        store(m->stop + i, choose(less(stop - start, splat(VTKP_MIN_MATCH)), splat(0), stop));
    }
}

/* A span is dropped if the next one covers it. Otherwise it gives up what earlier spans cover, and
 * is kept if enough is left. Neither rule waits for the outcome of another span, so all lanes
 * decide at once. Returns the number of matches; `hits` has a group to spare. */
KERNEL uint32_t parse(struct vtkp_parse *state, uint32_t position, const uint32_t *hits,
                      uint32_t count, uint32_t *starts, uint32_t *shapes)
{
    struct measurements m;
    compare_hits(state->data, position, hits, count, &m);
    extend_hits(state, position, hits, count, &m);
    find_spans(position, hits, count, &m);

    /* Three short loops, because the processor overlaps the rounds of a long one poorly. */
    uint32_t *covered = m.extension;
    lanes so_far = splat(state->covered);
    for (size_t i = 0; i < count; i += LANES) {
        lanes stop = load(m.stop + i);
        stop = choose(less(load(m.start + i), load(m.start + i + 1)) |
                          less(load(m.stop + i + 1), stop),
                      stop, splat(0));
        store(m.stop + i, stop);
        lanes furthest = running_max(stop);
        store(covered + i + 1, larger(furthest, so_far));
        so_far = larger(so_far, last_lane(furthest));
    }
    covered[0] = state->covered;
    state->covered = covered[count];

    size_t kept = 0;
    for (size_t i = 0; i < count; i += LANES) {
        lanes start = larger(load(m.start + i), load(covered + i)), stop = load(m.stop + i);
        lane_mask wanted = less(start + (VTKP_MIN_MATCH - 1), stop);
        squeeze(starts + kept, start, wanted);
        squeeze(shapes + kept, (stop - start) << 16 | (load(hits + i) & 0xFFFF), wanted);
        kept += count_chosen(wanted);
    }
    return (uint32_t)kept;
}

#endif
