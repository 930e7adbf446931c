/* Each rank sends to the next and receives from the one before, which may be itself. */
#include <math.h>
#include <vtkpress/link.h>

#include "array/view.h"
#include "ledger.h"
#include "ranks.h"

#define NEXT ((rank + 1) % ranks)
#define PREVIOUS ((rank + ranks - 1) % ranks)

enum layout { PACKED, PADDED_BOX, Z_FASTEST, BACKWARDS, PLANES, LAYOUTS };

struct grid {
    int type, components;
    int64_t dims[3];
};

static int64_t values_of(struct grid grid)
{
    return grid.dims[0] * grid.dims[1] * grid.dims[2] * grid.components;
}

/* Its memory is zeroed, and lasts until the end of the test. */
static vtkp_array laid_out(struct grid grid, int layout)
{
    const int64_t *n = grid.dims, size = vtkp_type_size(grid.type), tuple = size * grid.components;
    const int64_t whole[3] = { n[0] + 2, n[1] + 1, n[2] };
    const size_t bytes = (size_t)(whole[0] * whole[1] * whole[2] * tuple);
    uint8_t *memory = memset(test_memory(bytes + 1), 0, bytes);
    if (layout == PADDED_BOX)
        return vtkp_box(grid.type, memory, whole, DIMS(1, 1, 0), n, grid.components);
    vtkp_array array = vtkp_box(grid.type, memory, n, DIMS(0, 0, 0), n, grid.components);
    if (layout == Z_FASTEST)
        memcpy(array.stride, DIMS(tuple * n[2] * n[1], tuple * n[2], tuple), sizeof array.stride);
    if (layout == BACKWARDS) {
        array.data = memory + (n[0] - 1) * tuple;
        array.stride[0] = -tuple;
    }
    if (layout == PLANES) {
        memcpy(array.stride, DIMS(size, size * n[0], size * n[0] * n[1]), sizeof array.stride);
        array.component_stride = size * n[0] * n[1] * n[2];
    }
    return array;
}

static uint8_t *value_in(const vtkp_array *array, int64_t index)
{
    return (uint8_t *)array->data + index % array->components * array->component_stride +
           vtkp_tuple_offset(array, index / array->components);
}

static int64_t count_in_view(const vtkp_array *array)
{
    return array->extent[0] * array->extent[1] * array->extent[2] * array->components;
}

static vtkp_array filled(struct grid grid, int layout, int pattern, int sender)
{
    const size_t size = (size_t)vtkp_type_size(grid.type), count = (size_t)values_of(grid);
    const vtkp_array array = laid_out(grid, layout);
    uint8_t *bytes = test_memory(count * size + 1);
    fill_pattern(pattern, (int)size, (uint64_t)sender + 1, bytes, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(value_in(&array, (int64_t)i), bytes + i * size, size);
    return array;
}

static void assert_equal_values(const vtkp_array *a, const vtkp_array *b)
{
    int64_t differing = 0;
    for (int64_t i = 0; i < count_in_view(a); i++)
        differing += memcmp(value_in(a, i), value_in(b, i), (size_t)vtkp_type_size(a->type)) != 0;
    assert_int_equal(differing, 0);
}

static vtkp_array wave(struct grid grid, int layout, int sender)
{
    const vtkp_array array = laid_out(grid, layout);
    for (int64_t i = 0; i < values_of(grid); i++) {
        const int64_t tuple = i / grid.components, row = tuple / grid.dims[0];
        const double value =
            sin(0.05 * (double)(tuple % grid.dims[0]) + sender) * cos(0.001 * (double)row);
        memcpy(value_in(&array, i), &value, sizeof value);
    }
    return array;
}

static double largest_difference(const vtkp_array *a, const vtkp_array *b)
{
    double largest = 0;
    for (int64_t i = 0; i < count_in_view(a); i++) {
        const double difference =
            fabs(VTKP_LOAD_AS(double, value_in(a, i)) - VTKP_LOAD_AS(double, value_in(b, i)));
        largest = difference <= largest ? largest : difference;
    }
    return largest;
}

static vtkp_link *open_link(void)
{
    vtkp_link *link;
    ASSERT_OK(vtkp_link_create(context, WORLD, &link));
    return link;
}

static const char *codec_used(void)
{
    return vtkp_report_text(context, VTKP_REPORT_CODEC, 0);
}

TEST(any_view_arrives_in_any_other)
{
    static const int codecs[] = { VTKP_CODEC_AUTO, VTKP_CODEC_FAST, VTKP_CODEC_DELTA,
                                  VTKP_CODEC_LZ4,  VTKP_CODEC_NONE, VTKP_CODEC_LIBDEFLATE };
    static const struct grid grids[] = {
        { VTKP_FLOAT32, 1, { 67, 45, 31 } }, { VTKP_FLOAT64, 3, { 101, 53, 3 } },
        { VTKP_UINT8, 1, { 300007, 1, 1 } }, { VTKP_INT16, 2, { 1, 333, 211 } },
        { VTKP_INT64, 19, { 13, 11, 17 } },  { VTKP_INT32, 70001, { 2, 1, 1 } },
        { VTKP_FLOAT64, 1, { 1, 1, 1 } },
    };
    vtkp_link *link = open_link();
    uint64_t seed = 20;
    for (size_t c = 0; c < VTKP_COUNT_OF(codecs); c++)
        for (size_t g = 0; g < VTKP_COUNT_OF(grids) && use_codec(codecs[c]); g++) {
            const int pattern = (int)random_below(&seed, PATTERNS);
            const vtkp_array sent = filled(grids[g], (int)((c + g) % LAYOUTS), pattern, rank);
            const vtkp_array received = laid_out(grids[g], (int)random_below(&seed, LAYOUTS));
            ASSERT_OK(vtkp_set_int(context, VTKP_OPT_THREADS, 1 + (int64_t)random_below(&seed, 3)));
            ASSERT_OK(vtkp_link_exchange(link, &sent, NEXT, &received, PREVIOUS, (int)g));
            assert_equal_values(&received, VIEW(filled(grids[g], PACKED, pattern, PREVIOUS)));
        }
    ASSERT_OK(vtkp_link_close(link));
}

TEST(only_the_count_of_values_has_to_match)
{
    vtkp_link *link = open_link();
    const struct grid box = { VTKP_INT32, 2, { 50, 40, 30 } },
                      row = { VTKP_INT32, 1, { 120000, 1, 1 } };
    ASSERT_OK(vtkp_set_options(context, "codec=delta"));
    const vtkp_array received = laid_out(row, PADDED_BOX);
    ASSERT_OK(vtkp_link_exchange(link, VIEW(filled(box, PLANES, NEARBY_IDS, rank)), NEXT, &received,
                                 PREVIOUS, 0));
    assert_equal_values(&received, VIEW(filled(row, PACKED, NEARBY_IDS, PREVIOUS)));
    const vtkp_array nothing = vtkp_packed(VTKP_INT32, NULL, 0, 1);
    ASSERT_OK(vtkp_link_exchange(link, &nothing, NEXT, &nothing, PREVIOUS, 0));
    ASSERT_OK(vtkp_link_exchange(link, NULL, MPI_PROC_NULL, NULL, MPI_PROC_NULL, 0));
    ASSERT_OK(vtkp_link_start_send(link, NULL, MPI_PROC_NULL, 0));
    ASSERT_OK(vtkp_link_close(link));
}

static int count_up(void *user, int64_t first_tuple, int64_t tuples, void *values)
{
    for (int64_t i = 0; i < 2 * tuples; i++)
        ((int32_t *)values)[i] = (int32_t)(2 * first_tuple + i);
    return first_tuple + tuples > *(const int64_t *)user;
}

TEST(computed_and_padded_views_are_sent_but_not_filled)
{
    enum { TUPLES = 90000 };
    int64_t first_failing = TUPLES;
    const struct grid pairs = { VTKP_INT32, 2, { TUPLES, 1, 1 } },
                      triples = { VTKP_INT32, 3, { TUPLES, 1, 1 } };
    const vtkp_array packed = laid_out(pairs, PACKED), expected = laid_out(triples, PACKED);
    count_up(&first_failing, 0, TUPLES, value_in(&packed, 0));
    for (int64_t tuple = 0; tuple < TUPLES; tuple++)
        memcpy(value_in(&expected, 3 * tuple), value_in(&packed, 2 * tuple), 8);
    const vtkp_array computed = vtkp_computed(VTKP_INT32, count_up, &first_failing, TUPLES, 2);
    vtkp_link *link = open_link();
    for (int i = 0; i < 4; i++) {
        const vtkp_array received = filled(triples, PACKED, NOISE, 0);
        ASSERT_OK(vtkp_set_options(context, i < 2 ? "codec=delta" : "codec=none"));
        ASSERT_OK(vtkp_link_exchange(link, VIEW(vtkp_padded(i % 2 ? &computed : &packed, 3)), NEXT,
                                     &received, PREVIOUS, 0));
        assert_equal_values(&received, &expected);
    }
    ASSERT_REFUSED(vtkp_link_exchange(link, &packed, NEXT, &computed, PREVIOUS, 0),
                   "a computed view");
    first_failing = TUPLES - 1;
    ASSERT_FAILS(vtkp_link_start_send(link, &computed, NEXT, 0), VTKP_ERROR_DATA, "fill callback");
    ASSERT_FAILS(vtkp_link_receive(link, &packed, PREVIOUS, 0), VTKP_ERROR_DATA,
                 "its sender could not");
    ASSERT_OK(vtkp_link_close(link));
}

TEST(a_bound_is_kept_and_used)
{
    static const char *const settings[] = { "local-link-speed=100 abs-error=1e-3",
                                            "local-link-speed=100 rel-error=5e-4",
                                            "codec=fast abs-error=1e-3" };
    const struct grid grid = { VTKP_FLOAT64, 2, { 130, 50, 21 } };
    vtkp_link *link = open_link();
    for (size_t i = 0; i < VTKP_COUNT_OF(settings); i++) {
        ASSERT_OK(vtkp_set_options(context, "abs-error=0 rel-error=0"));
        ASSERT_OK(vtkp_set_options(context, settings[i]));
        const vtkp_array received = laid_out(grid, (int)i);
        ASSERT_OK(vtkp_link_exchange(link, VIEW(wave(grid, (int)i + 1, rank)), NEXT, &received,
                                     PREVIOUS, 0));
        assert_string_equal(codec_used(), i < 2 ? "delta" : "fast");
        assert_true(5 * vtkp_report_int(context, VTKP_REPORT_STORED_BYTES, 0) <
                    8 * values_of(grid));
        const double error = largest_difference(&received, VIEW(wave(grid, PACKED, PREVIOUS)));
        assert_true(error > 0 && error <= 1e-3);
    }
    ASSERT_OK(vtkp_link_close(link));
}

TEST(compression_is_chosen_only_where_it_pays)
{
    static const struct {
        const char *options, *codec;
        int pattern;
        int64_t tuples;
    } cases[] = {
        { "", "none", CONSTANT, 100000 },
        { "link-speed=1", "none", CONSTANT, 100000 }, /* All ranks of a test share a node. */
        { "local-link-speed=100", "fast", CONSTANT, 100000 },
        { "local-link-speed=100", "none", CONSTANT, 10 },
        { "local-link-speed=400", "fast", CONSTANT, 100000 },
        { "local-link-speed=400", "none", NOISE, 100000 },
        { "local-link-speed=400", "none", NOISE, 30000 },
        { "local-link-speed=20000", "none", CONSTANT, 100000 },
        { "local-link-speed=20000 rel-error=0.1", "none", NOISE, 100000 },
        { "rel-error=0 codec=zlib", "zlib", CONSTANT, 100000 },
    };
    vtkp_link *link = open_link();
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        const struct grid grid = { VTKP_FLOAT32, 1, { cases[i].tuples, 1, 1 } };
        const vtkp_array received = laid_out(grid, PACKED);
        ASSERT_OK(vtkp_set_options(context, cases[i].options));
        ASSERT_OK(vtkp_link_exchange(link, VIEW(filled(grid, (int)i % 2, cases[i].pattern, rank)),
                                     NEXT, &received, PREVIOUS, 0));
        assert_string_equal(codec_used(), cases[i].codec);
        assert_equal_values(&received, VIEW(filled(grid, PACKED, cases[i].pattern, PREVIOUS)));
    }
    ASSERT_OK(vtkp_link_close(link));
}

TEST(started_messages_match_by_tag_and_then_in_order)
{
    enum { MESSAGES = 4 };
    static const int tags[MESSAGES] = { 7, 3, 7, 0 }, order[MESSAGES] = { 3, 1, 0, 2 };
    /* Without compression, these have more blocks than can travel at once. */
    const struct grid grid = { VTKP_INT64, 1, { 900, 700, 1 } };
    vtkp_link *link = open_link();
    vtkp_array received[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        ASSERT_OK(vtkp_set_options(context, i % 2 ? "codec=none" : "codec=fast"));
        ASSERT_OK(vtkp_link_start_send(link, VIEW(filled(grid, i / 2, i, rank)), NEXT, tags[i]));
    }
    /* The user's own messages do not mix with those of the link. */
    int mine = rank, theirs = -1;
    MPI_Sendrecv(&mine, 1, MPI_INT, NEXT, 7, &theirs, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, MPI_STATUS_IGNORE);
    assert_int_equal(theirs, PREVIOUS);
    for (int i = 0; i < MESSAGES; i++) {
        received[order[i]] = laid_out(grid, i % 2);
        ASSERT_OK((i == 0 ? vtkp_link_receive : vtkp_link_start_receive)(link, &received[order[i]],
                                                                         PREVIOUS, tags[order[i]]));
    }
    for (int64_t unfinished = 1; unfinished > 0;)
        ASSERT_OK(vtkp_link_progress(link, &unfinished));
    for (int i = 0; i < MESSAGES; i++)
        assert_equal_values(&received[i], VIEW(filled(grid, PACKED, i, PREVIOUS)));
    ASSERT_OK(vtkp_link_close(link));
}

TEST(a_blocking_message_holds_only_a_few_blocks)
{
    const struct grid grid = { VTKP_INT64, 1, { 2000, 2000, 1 } };
    vtkp_context *counted;
    vtkp_link *link;
    ASSERT_OK(create_counted_context(&counted));
    ASSERT_OK(vtkp_set_options(counted, "threads=1"));
    ASSERT_OK(vtkp_link_create(counted, WORLD, &link));
    const int64_t idle = ledger.held;
    const vtkp_array sent = laid_out(grid, PADDED_BOX), received = laid_out(grid, PADDED_BOX);
    *value_in(&sent, values_of(grid) - 1) = 1;
    ASSERT_OK(vtkp_link_exchange(link, &sent, NEXT, &received, PREVIOUS, 0));
    assert_int_equal(*value_in(&received, values_of(grid) - 1), 1);
    assert_true(ledger.most_held - idle < 16 << 20);
    /* They may go in any order. */
    ASSERT_OK(vtkp_context_destroy(counted));
    ASSERT_OK(vtkp_link_close(link));
    assert_int_equal(ledger.held, 0);
}

static void assert_link_works(vtkp_link *link)
{
    int32_t mine = rank, theirs = -1;
    ASSERT_OK(vtkp_link_exchange(link, VIEW(vtkp_packed(VTKP_INT32, &mine, 1, 1)), NEXT,
                                 VIEW(vtkp_packed(VTKP_INT32, &theirs, 1, 1)), PREVIOUS, 0));
    assert_int_equal(theirs, PREVIOUS);
}

TEST(a_message_that_does_not_match_fails_on_the_receiver)
{
    const struct grid grid = { VTKP_FLOAT32, 1, { 1500, 1000, 1 } };
    const struct grid wrong[] = { { VTKP_INT32, 1, { 1500, 1000, 1 } },
                                  { VTKP_FLOAT32, 1, { 10, 1, 1 } },
                                  { VTKP_FLOAT32, 1, { 1500, 1001, 1 } } };
    static const char *const words[] = {
        "1500000 values of Float32, but the destination has 1500000 of Int32", "has 10 of Float32",
        "has 1501500 of"
    };
    const vtkp_array sent = filled(grid, PACKED, MASKED, rank);
    vtkp_link *link = open_link();
    for (size_t i = 0; i < 2 * VTKP_COUNT_OF(wrong); i++) {
        const vtkp_array received = laid_out(wrong[i / 2], PACKED);
        ASSERT_OK(vtkp_set_options(context, i % 2 ? "codec=fast" : "codec=none"));
        ASSERT_OK(vtkp_link_start_receive(link, &received, PREVIOUS, 0));
        ASSERT_OK(vtkp_link_send(link, &sent, NEXT, 0));
        ASSERT_FAILS(vtkp_link_wait(link), VTKP_ERROR_DATA, words[i / 2]);
        ASSERT_OK(vtkp_link_wait(link));
        assert_equal_values(&received, VIEW(laid_out(wrong[i / 2], PACKED)));
        assert_link_works(link);
    }
    ASSERT_OK(vtkp_link_close(link));
}

static int cancel_halfway(void *user, int64_t done, int64_t total)
{
    (void)user;
    return 2 * done > total;
}

TEST(a_failure_of_one_end_leaves_the_other_no_wait)
{
    const struct grid grid = { VTKP_FLOAT32, 1, { 500, 1000, 1 } };
    const vtkp_array sent = filled(grid, PACKED, SMOOTH, rank), received = laid_out(grid, PACKED);
    const vtkp_array wrong = vtkp_packed(VTKP_FLOAT32, NULL, 5, 1);
    vtkp_link *link = open_link();
    ASSERT_FAILS(vtkp_link_start_send(link, &wrong, NEXT, 4), VTKP_ERROR_ARGUMENT,
                 "tag 4: the data is NULL");
    ASSERT_FAILS(vtkp_link_receive(link, &received, PREVIOUS, 4), VTKP_ERROR_DATA,
                 "could not send it");
    ASSERT_REFUSED(vtkp_link_start_receive(link, NULL, PREVIOUS, 0), "the view is NULL");
    ASSERT_OK(vtkp_link_send(link, &sent, NEXT, 0));
    ASSERT_OK(vtkp_link_wait(link));

    ASSERT_OK(vtkp_set_options(context, "codec=fast"));
    ASSERT_OK(vtkp_set_progress(context, cancel_halfway, NULL));
    ASSERT_FAILS(vtkp_link_start_send(link, &sent, NEXT, 0), VTKP_ERROR_CANCELLED, "");
    ASSERT_OK(vtkp_set_progress(context, NULL, NULL));
    ASSERT_FAILS(vtkp_link_receive(link, &received, PREVIOUS, 0), VTKP_ERROR_DATA,
                 "could not finish it");
    assert_link_works(link);
    ASSERT_OK(vtkp_link_close(link));
}

TEST(wrong_calls_are_refused)
{
    vtkp_link *link = open_link(), *none = link;
    int64_t unfinished;
    const vtkp_array array = vtkp_packed(VTKP_INT32, &rank, 1, 1);
    ASSERT_REFUSED(vtkp_link_send(link, &array, ranks, 0), "there is no rank");
    ASSERT_REFUSED(vtkp_link_receive(link, &array, MPI_ANY_SOURCE, 0), "there is no rank");
    ASSERT_REFUSED(vtkp_link_start_receive(link, &array, 0, MPI_ANY_TAG), "tags run from 0");
    ASSERT_REFUSED(vtkp_link_progress(link, NULL), "is NULL");
    assert_int_equal(vtkp_link_send(NULL, &array, 0, 0), VTKP_ERROR_ARGUMENT);
    assert_int_equal(vtkp_link_start_send(NULL, &array, 0, 0), VTKP_ERROR_ARGUMENT);
    assert_int_equal(vtkp_link_progress(NULL, &unfinished), VTKP_ERROR_ARGUMENT);
    assert_int_equal(vtkp_link_wait(NULL), VTKP_ERROR_ARGUMENT);
    ASSERT_OK(vtkp_link_close(NULL));
    ASSERT_REFUSED(unanimous(vtkp_link_create(context, WORLD, rank == 0 ? NULL : &none)),
                   "is NULL");
    ASSERT_REFUSED(vtkp_link_create(context, MPI_COMM_NULL, &none), "MPI_COMM_NULL");
    assert_null(none);
    ASSERT_OK(vtkp_link_close(link));
}

/* One rank runs out of memory. What arrives without an error is right, and nothing is left. */
TEST(each_allocation_may_fail)
{
    static const char *const settings[] = { "codec=delta threads=2", "local-link-speed=400", "" };
    const struct grid grid = { VTKP_INT32, 1, { 300, 250, 1 } };
    const vtkp_array sent = filled(grid, PADDED_BOX, LABELS, rank),
                     received = laid_out(grid, BACKWARDS);
    const vtkp_array expected = filled(grid, PACKED, LABELS, PREVIOUS);
    for (size_t i = 0; i < VTKP_COUNT_OF(settings); i++)
        for (int countdown = 1, has_failed = true; has_failed; countdown++) {
            vtkp_context *counted;
            vtkp_link *link;
            ASSERT_OK(create_counted_context(&counted));
            ASSERT_OK(vtkp_set_options(counted, settings[i]));
            *value_in(&received, 0) = (uint8_t) ~*value_in(&expected, 0);
            ledger.calls_left = rank == 0 ? countdown : -1;
            if (vtkp_link_create(counted, WORLD, &link) == VTKP_OK) {
                const int sending = vtkp_link_start_send(link, &sent, NEXT, 0);
                const int receiving = vtkp_link_receive(link, &received, PREVIOUS, 0);
                assert_true(sending == VTKP_OK || (sending == VTKP_ERROR_MEMORY && rank == 0));
                if (receiving == VTKP_OK)
                    assert_equal_values(&received, &expected);
                assert_int_equal(vtkp_link_close(link), VTKP_OK);
            }
            has_failed = has_struck((int)ledger.calls_left, 0);
            ledger.calls_left = -1;
            vtkp_context_destroy(counted);
            assert_int_equal(ledger.held, 0);
        }
}

RUN_TOGETHER(TOGETHER(any_view_arrives_in_any_other),
             TOGETHER(only_the_count_of_values_has_to_match),
             TOGETHER(computed_and_padded_views_are_sent_but_not_filled),
             TOGETHER(a_bound_is_kept_and_used), TOGETHER(compression_is_chosen_only_where_it_pays),
             TOGETHER(started_messages_match_by_tag_and_then_in_order),
             TOGETHER(a_blocking_message_holds_only_a_few_blocks),
             TOGETHER(a_message_that_does_not_match_fails_on_the_receiver),
             TOGETHER(a_failure_of_one_end_leaves_the_other_no_wait),
             TOGETHER(wrong_calls_are_refused), TOGETHER(each_allocation_may_fail))
