/* Deals streams out to the lanes, takes each through its framing, and chooses the loops. */
#include "inflate/inflate.h"

#include <vtkpress/vtkpress.h>

#include "deflate/kernels.h"
#include "inflate/loops.h"

struct inflater {
    const struct vtkp_inflate_loops *loops;
    const struct vtkp_kernels *kernels;
};

static const struct vtkp_kernels *checksum_kernels_for(int cpu)
{
#if VTKP_HAVE_X86
    return cpu == VTKP_CPU_PORTABLE ? &vtkp_kernels_portable : &vtkp_kernels_avx2;
#elif VTKP_HAVE_NEON
    return cpu == VTKP_CPU_PORTABLE ? &vtkp_kernels_portable : &vtkp_kernels_neon;
#else
    (void)cpu;
    return &vtkp_kernels_portable;
#endif
}

size_t vtkp_inflate_scratch_size(void)
{
    return VTKP_INFLATE_LANES * sizeof(struct vtkp_inflate_lane);
}

static void open_stream(struct vtkp_inflate_lane *lane, const struct vtkp_expansion *streams,
                        size_t index)
{
    enum { DEFLATE = 8, LARGEST_WINDOW = 7, NEEDS_DICTIONARY = 0x20, HEADER_DIVISOR = 31 };
    lane->stream = streams[index];
    lane->index = index;
    lane->position = 0;
    lane->summed = lane->out = lane->stream.out;
    lane->adler = 1;
    lane->is_last_block = lane->has_fixed_codes = false;
    /* Like zlib, it does not hold distances to a smaller window that the header states. */
    const uint32_t method = vtkp_take_bits(lane, 8), flags = vtkp_take_bits(lane, 8);
    bool is_sound = method % 16 == DEFLATE && method / 16 <= LARGEST_WINDOW &&
                    !(flags & NEEDS_DICTIONARY) && (method << 8 | flags) % HEADER_DIVISOR == 0;
    lane->state = is_sound ? VTKP_BETWEEN_BLOCKS : VTKP_STREAM_DAMAGED;
}

static enum vtkp_lane_state close_stream(struct vtkp_inflate_lane *lane)
{
    lane->position = (lane->position + 7) / 8 * 8;
    bool is_sound = __builtin_bswap32(vtkp_take_bits(lane, 32)) == lane->adler &&
                    vtkp_input_left(lane, lane->position) >= 0 &&
                    vtkp_output_left(lane, lane->out) == 0;
    return is_sound ? VTKP_STREAM_SOUND : VTKP_STREAM_DAMAGED;
}

static void begin_block(struct vtkp_inflate_lane *lane)
{
    /* So short a rest would keep stopping the other lanes. With so many matches, the rounds look
     * up literals in vain, and a branch on the kind of symbol is seldom wrong. */
    enum { SHORT_REST = 512, NEARLY_ALL_MATCHES = VTKP_ALL_SYMBOLS * 7 / 10 };
    lane->state = vtkp_begin_deflate_block(lane);
    lane->goes_alone =
        lane->state == VTKP_IN_BLOCK && (vtkp_input_left(lane, lane->position) < SHORT_REST ||
                                         lane->tables.match_share > NEARLY_ALL_MATCHES);
}

/* Does all that the loops do not. Returns true if one can go on, and false at the stream's end. */
static bool prepare_lane(const struct inflater *inflater, struct vtkp_inflate_lane *lane)
{
    for (;;) {
        if (lane->state == VTKP_IN_BLOCK) {
            if (vtkp_has_margins(lane))
                return true;
            lane->state = vtkp_input_left(lane, lane->position) > 0 ? vtkp_decode_symbol(lane)
                                                                    : VTKP_STREAM_DAMAGED;
        } else if (lane->state == VTKP_BETWEEN_BLOCKS) {
            /* The block is still in the cache. */
            lane->adler = inflater->kernels->adler32(lane->adler, lane->summed,
                                                     (size_t)(lane->out - lane->summed));
            lane->summed = lane->out;
            if (lane->is_last_block)
                lane->state = close_stream(lane);
            else
                begin_block(lane);
        } else {
            return false;
        }
    }
}

static enum vtkp_match_density density_of(const struct vtkp_inflate_lane *lanes, size_t count)
{
    /* These are the shares of matches at which the loops are equally fast on Zen 3. */
    enum { SOME = VTKP_ALL_SYMBOLS / 8, MANY = VTKP_ALL_SYMBOLS / 4 };
    size_t shares = 0;
    for (size_t i = 0; i < count; i++)
        shares += lanes[i].tables.match_share;
    return shares < count * SOME   ? VTKP_FEW_MATCHES
           : shares < count * MANY ? VTKP_SOME_MATCHES
                                   : VTKP_MANY_MATCHES;
}

static void run_lanes(const struct vtkp_inflate_loops *loops, struct vtkp_inflate_lane *lanes,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lanes[i].goes_alone || count == 1) {
            loops->alone(&lanes[i]);
            return;
        }
    loops->side_by_side[count - 2][density_of(lanes, count)](lanes);
}

size_t vtkp_inflate_streams(struct vtkp_inflate_lane *scratch, int cpu,
                            const struct vtkp_expansion *streams, size_t count)
{
    const struct inflater inflater = { vtkp_inflate_loops_for(cpu), checksum_kernels_for(cpu) };
    size_t next = 0, busy = 0, first_damaged = count;
    do {
        /* The busy lanes stay at the front. One that ends takes the next stream or the last lane.
         */
        for (size_t i = 0; i < busy || (busy < VTKP_INFLATE_LANES && next < first_damaged);) {
            struct vtkp_inflate_lane *lane = &scratch[i];
            if (i == busy)
                open_stream(&scratch[busy++], streams, next++);
            if (prepare_lane(&inflater, lane)) {
                i++;
                continue;
            }
            if (lane->state == VTKP_STREAM_DAMAGED)
                first_damaged = VTKP_MIN(first_damaged, lane->index);
            if (next < first_damaged)
                open_stream(lane, streams, next++);
            else if (i != --busy)
                *lane = scratch[busy];
        }
        if (busy > 0)
            run_lanes(inflater.loops, scratch, busy);
    } while (busy > 0);
    return first_damaged;
}
