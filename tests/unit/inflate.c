/* The inflater on crafted and random streams, with zlib as the judge. */
#include <zlib.h>

#include "base/cpu.h"
#include "beside_zlib.h"
#include "codec/codec.h"
#include "crafted.h"
#include "deflate/format.h"
#include "harness.h"

enum { END_OF_BLOCK = 256, SHORTEST = 257, LONGEST = 285, FILLING = 700 };

static struct crafted stream;

static struct claim kept(size_t size)
{
    return (struct claim){ memcpy(test_memory(size + 4), stream.bytes, size), size,
                           stream.plain_size };
}

static void assert_like_zlib(const struct claim *claims, size_t count)
{
    const char *fault = compare_with_zlib(claims, count);
    if (fault)
        fail_msg("%s", fault);
}

/* Tries the stream in each number of lanes. The verdict is stated, so that a slip in crafting the
 * stream cannot pass for agreement. */
static void assert_verdict(struct claim claim, bool is_sound)
{
    assert_int_equal(zlib_accepts(claim), is_sound);
    const struct claim claims[] = { claim, claim, claim, claim, claim };
    for (size_t count = 1; count <= VTKP_COUNT_OF(claims); count++)
        assert_like_zlib(claims, count);
}

static void assert_crafted(bool is_sound)
{
    const size_t size = craft_end(&stream);
    assert_verdict((struct claim){ stream.bytes, size, stream.plain_size }, is_sound);
}

static void end_block(void)
{
    craft_symbol(&stream, &stream.litlens, END_OF_BLOCK);
}

/* Gives the literals below 128 half of the code, and the 32 symbols from 256 on `1 / 2^depth`, as
 * far as `count` goes. The literals from 128 on take what is left. The depth decides the loop. */
static void use_codes(uint8_t depth, uint32_t count, uint32_t distances)
{
    uint8_t *lengths = stream.litlens.lengths;
    stream.litlens.count = count;
    memset(lengths, 8, 128);
    memset(lengths + END_OF_BLOCK, depth + 5, count - END_OF_BLOCK);
    uint8_t *spare = lengths + 128;
    for (uint8_t length = 2; length <= depth; length++)
        *spare++ = length;
    memset(spare, depth + 5, CRAFTED_LITLENS - count);
    stream.distances.count = distances;
    memset(stream.distances.lengths, 5, distances);
    memset(stream.distances.lengths, 4, CRAFTED_DISTANCES - distances);
    use_full_header_code(&stream);
}

static const uint8_t depths[] = { 1, 3, 6, 9 };

static void begin_usual_block(uint8_t depth)
{
    craft_begin(&stream);
    use_codes(depth, 286, 30);
    craft_dynamic_header(&stream, true);
}

static void fill(size_t count)
{
    uint64_t seed = stream.plain_size;
    while (count-- > 0)
        craft_literal(&stream, (uint8_t)random_below(&seed, 128));
}

TEST(the_first_two_bytes_are_judged_as_in_zlib)
{
    craft_begin(&stream);
    craft_fixed_header(&stream, true);
    /* This distance passes the smallest window that a header can state. */
    fill(300);
    craft_match(&stream, (struct crafted_match){ SHORTEST, 0, 16, 9 });
    end_block();
    const struct claim claim = { stream.bytes, craft_end(&stream), stream.plain_size };
    int sound = 0;
    for (uint32_t header = 0; header < 1 << 16; header += header >> 8 & 7 ? 31 : 1) {
        vtkp_store_le(stream.bytes, __builtin_bswap16((uint16_t)header), 2);
        assert_like_zlib(&claim, 1);
        sound += zlib_accepts(claim);
    }
    assert_in_range(sound, 24, 40);
}

TEST(empty_blocks_of_every_kind_are_sound)
{
    craft_begin(&stream);
    for (int i = 0; i < 300; i++) {
        if (i % 7 == 0) {
            craft_stored_block(&stream, false, NULL, 0);
            continue;
        }
        if (i % 5 == 0) {
            stream.litlens = (struct crafted_code){ .lengths[END_OF_BLOCK] = 1, .count = 257 };
            stream.distances = (struct crafted_code){ .count = 1 };
            use_full_header_code(&stream);
            craft_dynamic_header(&stream, false);
        } else {
            craft_fixed_header(&stream, i == 299);
        }
        end_block();
    }
    assert_crafted(true);
}

TEST(a_block_of_the_fourth_kind_or_a_wrong_stored_length_is_refused)
{
    const uint8_t *noise = pattern_of(NOISE, 1, UINT16_MAX);
    for (int flipped = -1; flipped < 32; flipped += 3) {
        craft_begin(&stream);
        craft_stored_block(&stream, true, noise, UINT16_MAX);
        if (flipped >= 0)
            stream.bytes[3 + flipped / 8] ^= (uint8_t)(1 << flipped % 8);
        assert_crafted(flipped < 0);
    }
    begin_usual_block(1);
    end_block();
    stream.bytes[2] |= 6;
    assert_crafted(false);
}

/* libdeflate 1.14 accepts most of the damaged streams of this test and the next three. */
TEST(too_many_codes_are_refused_even_if_they_are_not_used)
{
    for (uint32_t litlens = 285; litlens <= CRAFTED_LITLENS; litlens++)
        for (uint32_t distances = 29; distances <= CRAFTED_DISTANCES; distances++) {
            craft_begin(&stream);
            use_codes(3, litlens, distances);
            craft_dynamic_header(&stream, true);
            fill(FILLING);
            end_block();
            assert_crafted(litlens <= 286 && distances <= 30);
        }
}

TEST(the_spare_symbols_of_the_fixed_codes_are_refused)
{
    for (uint32_t length = LONGEST; length < CRAFTED_LITLENS; length++)
        for (uint32_t distance = 29; distance < CRAFTED_DISTANCES; distance++)
            for (size_t after = 0; after <= FILLING; after += FILLING) {
                craft_begin(&stream);
                craft_fixed_header(&stream, true);
                fill(25000);
                craft_match(&stream, (struct crafted_match){ length, 0, distance, 0 });
                fill(after);
                end_block();
                assert_crafted(length == LONGEST && distance == 29);
            }
}

TEST(a_code_may_be_incomplete_only_if_it_has_one_bit_or_is_empty)
{
    static const struct {
        uint8_t lengths[3];
        int used_code; /* or -1 */
        bool is_sound;
    } cases[] = {
        { { 1 }, 0, true },         { { 1 }, 1, false },         { { 0 }, -1, true },
        { { 0 }, 0, false },        { { 2 }, -1, false },        { { 1, 2 }, -1, false },
        { { 1, 1, 1 }, -1, false }, { { 1, 1, 15 }, -1, false }, { { 1, 2, 2 }, 0, true }
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++)
        for (size_t depth = 0; depth < VTKP_COUNT_OF(depths); depth++) {
            craft_begin(&stream);
            use_codes(depths[depth], 286, 30);
            memcpy(stream.distances.lengths, cases[i].lengths, stream.distances.count = 3);
            craft_dynamic_header(&stream, true);
            fill(FILLING);
            stream.distances.lengths[0] = 1;
            stream.distances.codes[0] = (uint16_t)cases[i].used_code;
            if (cases[i].used_code >= 0)
                craft_match(&stream, (struct crafted_match){ SHORTEST, 0, 0, 0 });
            fill(FILLING);
            end_block();
            assert_crafted(cases[i].is_sound);
        }
    for (uint8_t length = 0; length <= 2; length++)
        for (uint16_t code = 0; code <= 1; code++) {
            craft_begin(&stream);
            stream.litlens = (struct crafted_code){ .lengths[END_OF_BLOCK] = length, .count = 257 };
            stream.distances.count = 1;
            use_full_header_code(&stream);
            craft_dynamic_header(&stream, true);
            craft_bits(&stream, code, length);
            assert_crafted(length == 1 && code == 0);
        }
}

TEST(repeats_must_stay_within_the_lengths)
{
    enum { SOUND, TOO_LONG, FIRST, INCOMPLETE, OVERFULL, CASES };
    for (int fault = SOUND; fault < CASES; fault++) {
        craft_begin(&stream);
        stream.litlens = (struct crafted_code){ .lengths[END_OF_BLOCK] = 1, .count = 258 };
        stream.distances.count = 4;
        use_full_header_code(&stream);
        stream.header.lengths[15] = fault == INCOMPLETE ? 0 : fault == OVERFULL ? 4 : 5;
        craft_header_code(&stream, true);
        /* The last repeat runs from one code's lengths into the other's. */
        const uint32_t items[][3] = { { fault == FIRST ? 16 : 17, 0, fault == FIRST ? 2 : 3 },
                                      { 18, 127, 7 },
                                      { 18, 104, 7 },
                                      { 1, 0, 0 },
                                      { 17, fault == TOO_LONG ? 3 : 2, 3 } };
        for (size_t i = 0; i < VTKP_COUNT_OF(items); i++) {
            craft_symbol(&stream, &stream.header, items[i][0]);
            craft_bits(&stream, items[i][1], items[i][2]);
        }
        end_block();
        assert_crafted(fault == SOUND);
    }
}

TEST(a_match_reaches_to_the_first_byte_and_no_further)
{
    for (size_t depth = 0; depth < VTKP_COUNT_OF(depths); depth++)
        for (uint32_t length = SHORTEST; length <= LONGEST; length += 14)
            for (uint32_t beyond = 0; beyond <= 1; beyond++) {
                begin_usual_block(depths[depth]);
                fill(260);
                craft_match(&stream, (struct crafted_match){ length, 0, 16, 3 + beyond });
                fill(FILLING);
                end_block();
                assert_crafted(!beyond);
            }
}

/* Fresh literals before each match make a copy from the wrong place show. */
static void craft_all_lengths(uint32_t distance_symbol, uint32_t distance_extra, size_t gap)
{
    for (uint32_t symbol = SHORTEST; symbol <= LONGEST; symbol++) {
        const uint32_t extras = symbol < 265 || symbol == LONGEST ? 1 : 1U << (symbol - 261) / 4;
        for (uint32_t extra = 0; extra < extras; extra++) {
            fill(gap);
            craft_match(&stream,
                        (struct crafted_match){ symbol, extra, distance_symbol, distance_extra });
        }
    }
    end_block();
}

TEST(every_length_is_copied_from_every_short_distance_and_the_longest)
{
    for (uint32_t symbol = 0; symbol <= 10; symbol++)
        for (uint32_t extra = 0; extra < 1U << vtkp_distance_extra_bits(symbol); extra++) {
            begin_usual_block(depths[(symbol + extra) % VTKP_COUNT_OF(depths)]);
            craft_all_lengths(symbol, extra, 48);
            assert_crafted(true);
        }
    begin_usual_block(1);
    fill(VTKP_WINDOW);
    craft_all_lengths(29, UINT32_MAX, 1);
    assert_crafted(true);
}

TEST(a_stream_must_be_whole_and_give_just_its_size_but_more_may_follow_it)
{
    for (size_t depth = 0; depth < VTKP_COUNT_OF(depths); depth++) {
        begin_usual_block(depths[depth]);
        fill(FILLING);
        for (uint32_t i = 0; i < 20; i++)
            craft_match(&stream,
                        (struct crafted_match){ 256 + 5U * depths[depth] % 29, i, i % 16, i });
        end_block();
        const struct claim whole = kept(craft_end(&stream));
        for (size_t cut = 1; cut <= whole.size; cut += 1 + cut / 48 * 5)
            assert_verdict((struct claim){ whole.data, whole.size - cut, whole.out_size }, false);
        for (size_t size = whole.out_size + 50; size + 100 > whole.out_size; size--)
            assert_verdict((struct claim){ whole.data, whole.size, size }, size == whole.out_size);
        assert_verdict((struct claim){ whole.data, whole.size, 0 }, false);
        assert_verdict((struct claim){ whole.data, 0, 0 }, false);
        assert_verdict((struct claim){ stream.bytes, whole.size + 100, whole.out_size }, true);
        for (size_t back = 1; back <= 4; back++) {
            stream.bytes[whole.size - back] ^= 16;
            assert_verdict((struct claim){ stream.bytes, whole.size, whole.out_size }, false);
            stream.bytes[whole.size - back] ^= 16;
        }
    }
}

static size_t craft_some(uint64_t *seed)
{
    const size_t most = (size_t)256 << random_below(seed, 8);
    return craft_at_random(&stream, seed, random_below(seed, most));
}

TEST(random_streams_expand_in_any_company)
{
    static uint8_t copies[MOST_JUDGED_STREAMS][CRAFTED_ROOM];
    uint64_t seed = 1;
    for (size_t round = 0; round < 400; round++) {
        struct claim claims[MOST_JUDGED_STREAMS];
        const size_t count = round % (MOST_JUDGED_STREAMS + 1);
        for (size_t i = 0; i < count; i++) {
            const size_t size = craft_some(&seed);
            claims[i] =
                (struct claim){ memcpy(copies[i], stream.bytes, size), size, stream.plain_size };
            assert_true(zlib_accepts(claims[i]));
        }
        assert_like_zlib(claims, count);
    }
}

TEST(changed_streams_get_the_verdict_of_zlib_and_the_first_damaged_one_is_named)
{
    enum { ROUNDS = 3000, COUNT = 6 };
    uint64_t seed = 2;
    struct claim sound[16];
    for (size_t i = 0; i < VTKP_COUNT_OF(sound); i++)
        sound[i] = kept(craft_at_random(&stream, &seed, 2000));
    int accepted = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t size = craft_at_random(&stream, &seed, random_below(&seed, 3000));
        const size_t bit = random_below(&seed, 8 * (round % 3 ? size : VTKP_MIN(size, 100)));
        stream.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        const struct claim changed = round % 2
                                         ? mend_for_zlib(stream.bytes, size)
                                         : mend_for_inflater(stream.bytes, size, 1 + round / 2 % 4);
        accepted += zlib_accepts(changed);
        struct claim claims[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            claims[i] = random_below(&seed, 3) ? sound[random_below(&seed, 16)] : changed;
        /* This one fails sooner, but comes later. */
        claims[COUNT - 1].size = round % 5 ? claims[COUNT - 1].size : 1;
        assert_like_zlib(claims, COUNT);
    }
    assert_in_range(accepted, ROUNDS / 5, ROUNDS * 4 / 5);
}

TEST(the_streams_of_real_encoders_expand)
{
    enum { SIZE = 150000, COUNT = 5 };
    static const int strategies[] = { Z_DEFAULT_STRATEGY, Z_HUFFMAN_ONLY, Z_FIXED };
    const struct vtkp_allocator heap = { 0 };
    struct vtkp_compressor compressor = { .allocator = &heap };
    const size_t room = 2 * (size_t)SIZE;
    uint8_t *memory = test_memory(COUNT * room);
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        const int value_size = 8 >> pattern % 2;
        uint8_t *data = pattern_of(pattern, value_size, SIZE);
        struct claim claims[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            uint8_t *out = memory + i * room;
            claims[i] = (struct claim){ out, 0, SIZE };
            if (i < VTKP_COUNT_OF(strategies)) {
                z_stream z = { data, SIZE, .next_out = out, .avail_out = (uInt)room };
                assert_int_equal(deflateInit2(&z, 3, Z_DEFLATED, MAX_WBITS, 8, strategies[i]),
                                 Z_OK);
                assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
                claims[i].size = z.total_out;
                deflateEnd(&z);
            } else {
                const struct vtkp_method method = { &vtkp_codec_fast, 0, VTKP_CPU_PORTABLE, 0,
                                                    i % 2 ? VTKP_EFFORT_USUAL : VTKP_EFFORT_MOST };
                assert_true(vtkp_compress(&compressor, &method,
                                          (struct vtkp_value_shape){ value_size, 1, .planes = 1 },
                                          data, SIZE, out, &claims[i].size));
            }
            assert_true(zlib_accepts(claims[i]));
        }
        assert_like_zlib(claims, COUNT);
    }
    vtkp_compressor_free(&compressor);
}

/* Neighbouring places belong to other lanes or threads, so not even a rewrite would do. */
TEST(nothing_is_touched_outside_a_stream_and_its_place)
{
    struct fenced in = fenced_memory(CRAFTED_ROOM), out[VTKP_INFLATE_LANES];
    for (size_t i = 0; i < VTKP_INFLATE_LANES; i++)
        out[i] = fenced_memory(CRAFTED_ROOM);
    void *scratch = test_memory(vtkp_inflate_scratch_size());
    uint64_t seed = 3;
    for (size_t round = 0; round < 900; round++) {
        size_t size = craft_some(&seed), out_size = stream.plain_size;
        const bool is_cut = round % 3 == 1, is_cramped = round % 3 == 2 && out_size > 0;
        size = is_cut ? random_below(&seed, size) : size;
        out_size = is_cramped ? random_below(&seed, out_size) : out_size;
        const uint8_t *data = memcpy(round % 7 ? in.end - size : in.start, stream.bytes, size);
        struct vtkp_expansion streams[VTKP_INFLATE_LANES];
        const size_t count = 1 + round % VTKP_INFLATE_LANES;
        for (size_t i = 0; i < count; i++)
            streams[i] =
                (struct vtkp_expansion){ data, size, i == 1 ? out[i].start : out[i].end - out_size,
                                         out_size };
        assert_int_equal(
            vtkp_inflate_streams(scratch, vtkp_cpu_resolve(VTKP_CPU_AUTO), streams, count),
            is_cut || is_cramped ? 0 : count);
    }
    free_fenced(in);
    for (size_t i = 0; i < VTKP_INFLATE_LANES; i++)
        free_fenced(out[i]);
}

RUN_TESTS(LISTED(the_first_two_bytes_are_judged_as_in_zlib),
          LISTED(empty_blocks_of_every_kind_are_sound),
          LISTED(a_block_of_the_fourth_kind_or_a_wrong_stored_length_is_refused),
          LISTED(too_many_codes_are_refused_even_if_they_are_not_used),
          LISTED(the_spare_symbols_of_the_fixed_codes_are_refused),
          LISTED(a_code_may_be_incomplete_only_if_it_has_one_bit_or_is_empty),
          LISTED(repeats_must_stay_within_the_lengths),
          LISTED(a_match_reaches_to_the_first_byte_and_no_further),
          LISTED(every_length_is_copied_from_every_short_distance_and_the_longest),
          LISTED(a_stream_must_be_whole_and_give_just_its_size_but_more_may_follow_it),
          LISTED(random_streams_expand_in_any_company),
          LISTED(changed_streams_get_the_verdict_of_zlib_and_the_first_damaged_one_is_named),
          LISTED(the_streams_of_real_encoders_expand),
          LISTED(nothing_is_touched_outside_a_stream_and_its_place))
