#include "read/cut.h"

#include "read/transfer.h"

enum {
    /* Uncompressed data has no blocks, so it is cut at this size. Skipping a smaller gap would save
     * less than the further read costs. */
    PLAIN_BLOCK = 8 << 10,
    /* Smaller ranges are read through the cache, where the next reader finds them. */
    LEAST_DIRECT = 32 << 20,
    /* Below this length, the system's own read-ahead does as well as ours. */
    LEAST_READ_AHEAD = 4 << 20,
};

int64_t vtkp_least_load(const struct vtkp_stored *stored)
{
    const int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type));
    /* A block may split a value, but a task may not. */
    return stored->block_size == 0 ? PLAIN_BLOCK
                                   : stored->block_size * (stored->block_size % unit ? unit : 1);
}

/* A codec may be faster with several blocks at once, but a task gets them only if that leaves no
 * thread without work. */
int64_t vtkp_blocks_per_task(const struct vtkp_call *call, const struct vtkp_codec_info *codec,
                             int64_t block_size, int64_t work)
{
    const int64_t threads = vtkp_team_size(call->threads),
                  together = vtkp_blocks_side_by_side(codec), usual = VTKP_TASK_BYTES / block_size;
    const int64_t most =
        VTKP_MIN(vtkp_divide_up(vtkp_divide_up(work, block_size), threads),
                 vtkp_option(call->options, VTKP_OPT_MAX_MEMORY) / (2 * threads) / block_size);
    return usual >= together ? usual / together * together
                             : VTKP_MAX(VTKP_MIN(together, most), VTKP_MAX(usual, 1));
}

bool vtkp_is_long_and_plain(const struct vtkp_stored *stored, int64_t size)
{
    return size >= LEAST_DIRECT && !stored->codec && !stored->is_base64 &&
           stored->load == vtkp_load_range;
}

/* Compressed data is read ahead while it is expanded, but plain data comes fastest straight from
 * the disk. Neither is done for a box that leaves out most of what lies between its ends. */
struct vtkp_cut vtkp_plan_reading(const struct vtkp_call *call, struct vtkp_stored *stored,
                                  const struct vtkp_placement *box, struct vtkp_interval values,
                                  const struct vtkp_view *destination)
{
    const int64_t unit = vtkp_type_size(vtkp_unit_type(stored->type));
    const int64_t begin = values.begin * unit, size = values.end * unit - begin;
    const bool is_dense =
        2 * vtkp_tuples_in_box(box) * destination->array.components > values.end - values.begin;
    if (is_dense && vtkp_is_long_and_plain(stored, size) && !call->is_concurrent &&
        vtkp_start_direct(&stored->direct, &stored->input, stored->start + stored->skip + begin,
                          size, VTKP_MOST_DIRECT_WORKERS))
        return (struct vtkp_cut){ VTKP_DIRECT_READ / unit, VTKP_DIRECT_READ / unit };
    const bool is_long = is_dense && VTKP_MIN(size, stored->length) >= LEAST_READ_AHEAD;
    stored->read_ahead_end = is_long && stored->load == vtkp_load_range ? begin + size : 0;
    vtkp_read_range_ahead(stored, (struct vtkp_interval){ begin, begin + VTKP_READ_AHEAD });
    const int64_t block_size = vtkp_least_load(stored),
                  work = VTKP_MAX(size, vtkp_view_values(destination) * unit);
    return (struct vtkp_cut){ block_size / unit,
                              vtkp_blocks_per_task(call, stored->codec, block_size, work) *
                                  block_size / unit };
}

struct vtkp_interval vtkp_take_task(struct vtkp_cut cut, const struct vtkp_placement *box,
                                    int64_t width, struct vtkp_interval *values)
{
    const int64_t begin = values->begin, start = begin / cut.block * cut.block;
    const int64_t limit = VTKP_MIN(start + cut.step, values->end);
    int64_t end = start + cut.block;
    while (end < limit && vtkp_next_in_box(box, width, end) < end + cut.block)
        end += cut.block;
    end = VTKP_MIN(end, limit);
    values->begin = vtkp_next_in_box(box, width, end);
    return (struct vtkp_interval){ begin, vtkp_end_in_box(box, width, end) };
}
