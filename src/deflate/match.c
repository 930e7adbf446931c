#include "deflate/match.h"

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

/* Appends the `count` matches that lie just past the list, cut into lengths that deflate has. */
static void append_in_pieces(struct vtkp_matches *matches, uint32_t count)
{
    uint32_t starts[VTKP_BATCH + 1], shapes[VTKP_BATCH + 1];
    size_t next = matches->count;
    memcpy(starts, matches->starts + next, count * sizeof *starts);
    memcpy(shapes, matches->shapes + next, count * sizeof *shapes);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = starts[i], left = shapes[i] >> 16;
        while (left > VTKP_MAX_MATCH) {
            uint32_t length = VTKP_MIN(left - VTKP_MIN_MATCH, (uint32_t)VTKP_MAX_MATCH);
            matches->starts[next] = start;
            matches->shapes[next++] = with_length(shapes[i], length);
            start += length;
            left -= length;
        }
        matches->starts[next] = start;
        matches->shapes[next++] = with_length(shapes[i], left);
    }
    matches->count = (uint32_t)next;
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

uint32_t vtkp_find_matches(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                           uint32_t begin, uint32_t end, struct vtkp_matches *matches)
{
    _Alignas(VTKP_CACHE_LINE) uint32_t hits[VTKP_BATCH + 2 * VTKP_GROUP];
    struct vtkp_parse parse = { .data = probe->data, .end = end, .covered = begin };
    uint32_t step = probe->strategy.step;
    uint32_t last = groups_end(probe, end);
    uint32_t examined = 0;

    matches->count = 0;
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

void vtkp_remember_range(const struct vtkp_kernels *kernels, const struct vtkp_probe *probe,
                         uint32_t begin, uint32_t end)
{
    /* Rounded down, since a place from the range that follows would hide its own match. */
    uint32_t group_bytes = VTKP_GROUP * probe->strategy.step;
    uint32_t last = groups_end(probe, end - VTKP_MIN(end, group_bytes - 1));
    for (uint32_t position = first_place(probe, begin); position < last;) {
        uint32_t places = batch_places(probe, position, last);
        kernels->remember(probe, position, places);
        position += places * probe->strategy.step;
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
