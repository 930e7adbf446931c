#include "block/digest.h"

#include "block/cache.h"
#include "block/sweep.h"

/* A part of this many values is gathered within L2. */
enum { PART = 1 << 15 };

/* The lanes are independent, which hides the time of their multiplications. */
enum { LANES = 4, STRIPE = LANES * sizeof(uint64_t) };

/* Both steps can be undone, so one word that differs always changes the state. */
VTKP_INLINE uint64_t absorb(uint64_t state, uint64_t word)
{
    state += word * 0x9E3779B97F4A7C15U;
    return (state << 29 | state >> 35) * 0xD1342543DE82EF95U;
}

static uint64_t scramble(uint64_t word)
{
    return absorb(word ^ word >> 32, 1) ^ word >> 47;
}

struct vtkp_digest vtkp_digest_bytes(struct vtkp_digest earlier, const void *bytes, size_t size)
{
    uint64_t lanes[LANES] = { earlier.words[0], earlier.words[1], size, 1 };
    const uint8_t *from = bytes;
    for (; size >= STRIPE; size -= STRIPE, from += STRIPE)
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = absorb(lanes[i], vtkp_load64(from + i * sizeof(uint64_t)));
    uint8_t rest[STRIPE] = { 0 };
    if (size > 0)
        memcpy(rest, from, size);
    struct vtkp_digest digest = { { 1, 2 } };
    for (size_t i = 0; i < LANES; i++) {
        uint64_t lane = absorb(lanes[i], vtkp_load64(rest + i * sizeof(uint64_t)));
        digest.words[0] = scramble(absorb(digest.words[0], lane));
        digest.words[1] = scramble(digest.words[1] ^ scramble(lane));
    }
    return digest;
}

struct vtkp_digest vtkp_digest_words(struct vtkp_digest earlier, const int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[sizeof *words];
        vtkp_store64(bytes, (uint64_t)words[i]);
        earlier = vtkp_digest_bytes(earlier, bytes, sizeof bytes);
    }
    return earlier;
}

static struct vtkp_source given_values(const struct vtkp_entry *entry)
{
    const struct vtkp_view *view = vtkp_view_behind(&entry->input.source);
    return view ? vtkp_view_source(view, view->array.type, vtkp_width(&view->array))
                : entry->input.source;
}

static bool is_known(const struct vtkp_entry *entry)
{
    return entry->input.cache && entry->input.cache->has_digest;
}

static int64_t count_parts(const struct vtkp_entry *entry, void *state)
{
    (void)state;
    return is_known(entry) ? 0 : vtkp_divide_up(given_values(entry).values, PART);
}

/* Leaves the part's digest in the slot. */
static void digest_part(const struct vtkp_sweep_part *part, struct vtkp_worker *worker)
{
    struct vtkp_source source = given_values(part->entry);
    source.error = part->error;
    const int64_t first = part->index * PART,
                  count = VTKP_MIN(source.values - first, (int64_t)PART);
    const size_t value_size = (size_t)vtkp_type_size(source.type),
                 size = (size_t)count * value_size;
    uint8_t *scratch = vtkp_buffer_reuse(&worker->gathered, size);
    uint8_t *result = vtkp_buffer_reuse(&part->slot->binary, sizeof(struct vtkp_digest));
    const uint8_t *values = scratch && result ? source.fetch(&source, first, count, scratch) : NULL;
    if (!values) {
        part->slot->status = scratch && result ? VTKP_ERROR_DATA : VTKP_ERROR_MEMORY;
        return;
    }
    if (VTKP_BIG_ENDIAN) {
        vtkp_swap_bytes(scratch, values, size, value_size);
        values = scratch;
    }
    const struct vtkp_digest place = { { (uint64_t)first, (uint64_t)source.components << 8 |
                                                              (uint64_t)source.type } };
    const struct vtkp_digest digest = vtkp_digest_bytes(place, values, size);
    memcpy(result, &digest, sizeof digest);
}

static int add_part(const struct vtkp_sweep_part *part)
{
    struct vtkp_digest *digests = part->state, term;
    memcpy(&term, part->slot->binary.bytes, sizeof term);
    vtkp_add_digest(&digests[part->entry - part->contents->entries], term);
    return VTKP_OK;
}

int vtkp_digest_entries(const struct vtkp_call *call, const struct vtkp_contents *contents,
                        struct vtkp_digest *digests)
{
    for (int64_t i = 0; i < contents->count; i++)
        digests[i] = is_known(&contents->entries[i]) ? contents->entries[i].input.cache->digest
                                                     : (struct vtkp_digest){ { 0, 0 } };
    VTKP_TRY(vtkp_sweep(call, contents,
                        &(struct vtkp_sweep){ count_parts, digest_part, add_part, digests,
                                              .per_worker = PART * (int64_t)sizeof(double) }));
    for (int64_t i = 0; i < contents->count; i++)
        if (contents->entries[i].input.cache) {
            contents->entries[i].input.cache->has_digest = true;
            contents->entries[i].input.cache->digest = digests[i];
        }
    return VTKP_OK;
}
