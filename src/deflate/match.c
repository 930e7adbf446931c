#include "deflate/match.h"

#include "deflate/words.h"

/* A run and the byte that ends it take four bytes, and the kernel stores up to 32 more edges. */
enum { MOST_EDGES = VTKP_RUN_BATCH / 2 + 48 };

/* Places keep clear of the block's ends, so that no kernel has to check what it reads. */
static uint32_t first_place(const struct vtkp_probe *probe, uint32_t begin)
{
    uint32_t step = probe->strategy.step;
    begin = VTKP_MAX(begin, probe->strategy.near_distance + VTKP_REACH_BACK);
    return (begin + step - 1) & ~(step - 1);
}

/* No group starts at or after the position that this returns. */
static uint32_t groups_end(const struct vtkp_probe *probe, uint32_t end)
{
    uint32_t margin = VTKP_GROUP_READS + VTKP_COPY_PIECE;
    return probe->size < margin ? 0 : VTKP_MIN(end, probe->size - margin);
}

static uint32_t batch_places(const struct vtkp_probe *probe, uint32_t position, uint32_t end)
{
    uint32_t groups =
        ((end - position - 1) >> vtkp_trailing_zeros(probe->strategy.step)) / VTKP_GROUP + 1;
    return VTKP_MIN(groups * VTKP_GROUP, (uint32_t)VTKP_BATCH);
}

static uint32_t with_length(uint32_t shape, uint32_t length)
{
    return length << 16 | (shape & 0xFFFF);
}

/* Appends a match of any length, cut into lengths that deflate has. Returns the new count. */
VTKP_INLINE size_t append_match(const struct vtkp_matches *matches, size_t count, uint32_t start,
                                uint32_t length, uint32_t distance)
{
    while (length > VTKP_MAX_MATCH) {
        uint32_t piece = VTKP_MIN(length - VTKP_MIN_MATCH, (uint32_t)VTKP_MAX_MATCH);
        matches->starts[count] = start;
        matches->shapes[count++] = piece << 16 | distance;
        start += piece;
        length -= piece;
    }
    matches->starts[count] = start;
    matches->shapes[count] = length << 16 | distance;
    return count + 1;
}

/* Appends the `count` matches that lie just past the list, of which some are too long. */
static void append_in_pieces(struct vtkp_matches *matches, uint32_t count)
{
    uint32_t starts[VTKP_BATCH + 1], shapes[VTKP_BATCH + 1];
    size_t next = matches->count;
    memcpy(starts, matches->starts + next, count * sizeof *starts);
    memcpy(shapes, matches->shapes + next, count * sizeof *shapes);
    for (uint32_t i = 0; i < count; i++)
        next = append_match(matches, next, starts[i], shapes[i] >> 16, shapes[i] & 0xFFFF);
    matches->count = (uint32_t)next;
}

/* `first` is where the run would start whose first edge is 0. */
static void append_runs(const struct vtkp_kernels *kernels, struct vtkp_matches *matches,
                        const struct vtkp_run_scan *scan, uint32_t first, const uint16_t *edges,
                        size_t runs)
{
    const uint32_t lag = scan->least_run - 1, distance = scan->distance;
    uint32_t *starts = matches->starts + matches->count;
    uint32_t *shapes = matches->shapes + matches->count;
    const bool fit = kernels->pair_edges(scan, first, edges, runs, starts, shapes);
    size_t count = matches->count;
    for (size_t i = 0; !fit && i < runs; i++)
        count = append_match(matches, count, first + edges[2 * i],
                             edges[2 * i + 1] - edges[2 * i] + lag, distance);
    matches->count = (uint32_t)(fit ? count + runs : count);
}

static void append_run(struct vtkp_matches *matches, uint32_t start, uint32_t stop)
{
    matches->count = (uint32_t)append_match(matches, matches->count, start, stop - start,
                                            matches->only_distance);
}

static void find_runs(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                      uint32_t begin, uint32_t end, struct vtkp_matches *matches)
{
    const uint32_t distance = probe->strategy.near_distance, lag = probe->strategy.least_run - 1;
    const struct vtkp_run_scan scan = { probe->data, VTKP_MAX(begin, distance + VTKP_REACH_BACK),
                                        groups_end(probe, end), distance,
                                        probe->strategy.least_run };
    uint16_t edges[MOST_EDGES];
    size_t count = 0;
    uint32_t open = 0; /* where a run starts that has not ended yet */
    for (uint32_t position = scan.begin; position <= scan.stop; position += VTKP_RUN_BATCH) {
        count = kernels->find_edges(&scan, position, count, edges);
        /* No run starts close to the block's end, but one may go on there. */
        count -= count > 0 && position + edges[count - 1] == scan.stop;
        if (count == 0)
            continue;
        size_t closing = open != 0;
        if (closing)
            append_run(matches, open, position + edges[0]);
        append_runs(kernels, matches, &scan, position - lag, edges + closing,
                    (count - closing) / 2);
        open = (count - closing) % 2 ? position - lag + edges[count - 1] : 0;
    }
    if (open != 0)
        append_run(matches, open,
                   scan.stop + vtkp_count_equal_words(scan.data + scan.stop,
                                                      scan.data + scan.stop - distance,
                                                      end - scan.stop));
}

/* Whole groups, and the reach ahead, can carry matches past the end of the range. */
static void clip_matches(struct vtkp_matches *matches, uint32_t end)
{
    while (matches->count > 0 && matches->starts[matches->count - 1] + VTKP_MIN_MATCH > end)
        matches->count--;
    if (matches->count > 0) {
        uint32_t *shape = &matches->shapes[matches->count - 1];
        *shape =
            with_length(*shape, VTKP_MIN(*shape >> 16, end - matches->starts[matches->count - 1]));
    }
}

static uint32_t find_by_keys(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                             uint32_t begin, uint32_t end, struct vtkp_matches *matches)
{
    _Alignas(VTKP_CACHE_LINE) uint32_t hits[VTKP_BATCH + 2 * VTKP_GROUP];
    struct vtkp_parse parse = { .data = probe->data, .end = end, .covered = begin };
    uint32_t step = probe->strategy.step;
    uint32_t last = groups_end(probe, end);
    uint32_t examined = 0;

    for (uint32_t position = first_place(probe, begin); position < last;) {
        uint32_t places = batch_places(probe, position, last);
        uint32_t found = 0;
        /* The tables know nothing of what a very long match passed over, so offer its distance. */
        if (parse.longest >= VTKP_LONGEST_EXTENSION)
            hits[found++] = matches->shapes[matches->count - 1] & 0xFFFF;
        parse.longest = 0;
        found += kernels->find_hits(probe, position, places, hits + found);
        if (found > 0) {
            memset(hits + found, 0, VTKP_GROUP * sizeof *hits);
            uint32_t count =
                kernels->parse(&parse, position, hits, found, matches->starts + matches->count,
                               matches->shapes + matches->count);
            if (parse.longest > VTKP_MAX_MATCH)
                append_in_pieces(matches, count);
            else
                matches->count += count;
            examined += found;
        }
        /* What a long match has covered beyond this batch is not probed at all. */
        position = VTKP_MAX(position + places * step, parse.covered & ~(step - 1));
    }
    clip_matches(matches, end);
    return examined;
}

uint32_t vtkp_find_matches(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                           uint32_t begin, uint32_t end, struct vtkp_matches *matches)
{
    matches->count = 0;
    matches->only_distance = probe->strategy.key_count > 0 ? 0 : probe->strategy.near_distance;
    if (probe->strategy.key_count > 0)
        return find_by_keys(kernels, probe, begin, end, matches);
    find_runs(kernels, probe, begin, end, matches);
    return 0;
}

void vtkp_remember_range(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                         uint32_t begin, uint32_t end, uint32_t spacing)
{
    /* Rounded down, since a place from the range that follows would hide its own match. */
    uint32_t group_bytes = VTKP_GROUP * probe->strategy.step, stride = group_bytes * spacing;
    uint32_t last = groups_end(probe, end - VTKP_MIN(end, group_bytes - 1));
    for (uint32_t position = first_place(probe, begin); position < last;) {
        uint32_t groups =
            VTKP_MIN((last - position - 1) / stride + 1, (uint32_t)(VTKP_BATCH / VTKP_GROUP));
        kernels->remember(probe, position, groups, stride);
        position += groups * stride;
    }
}

uint32_t vtkp_gather_literals(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                              uint32_t begin, uint32_t end, const struct vtkp_matches *matches,
                              uint8_t *literals)
{
    /* The pieces of a long run can start too close to the block's end for the kernel's copies.
     * No literals lie between those. */
    struct vtkp_matches clear = *matches;
    uint32_t rest = begin;
    if (clear.count > 0)
        rest = clear.starts[clear.count - 1] + (clear.shapes[clear.count - 1] >> 16);
    while (clear.count > 0 && clear.starts[clear.count - 1] + VTKP_COPY_PIECE > probe->size)
        clear.starts[--clear.count] = 0;

    uint8_t *next = kernels->gather_literals(probe->data, begin, &clear, literals);
    memcpy(next, probe->data + rest, end - rest);
    return (uint32_t)(next - literals) + end - rest;
}
