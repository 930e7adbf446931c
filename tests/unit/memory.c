/* How much the library allocates, seen through its hooks, and which pages it asks for. */
#define _GNU_SOURCE /* madvise and mincore */
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "ledger.h"
#include "scenes.h"

#define MIB ((int64_t)1 << 20)

static void use_hooks(const char *options)
{
    vtkp_context_destroy(context);
    ledger.most_held = ledger.held;
    ASSERT_OK(create_counted_context(&context));
    ASSERT_OK(vtkp_set_options(context, options));
}

/* Keeps only the start of what it is given. */
struct head {
    struct bytes start;
    int64_t size;
};

static int keep_head_at(void *user, const void *bytes, int64_t size, int64_t position)
{
    struct head *head = user;
    int64_t room = (int64_t)head->start.size - position;
    if (room > 0)
        memcpy(head->start.data + position, bytes, (size_t)VTKP_MIN(size, room));
    return 0;
}

static int keep_head(void *user, const void *bytes, int64_t size)
{
    struct head *head = user;
    head->size += size;
    return keep_head_at(user, bytes, size, head->size - size);
}

static struct head head_of(const vtkp_dataset *dataset)
{
    struct head head = { { test_memory(MIB + 1), MIB }, 0 };
    ASSERT_OK(vtkp_write_callback(context, dataset, keep_head, keep_head_at, &head));
    return head;
}

/* The same row of noise over and over: large and incompressible, without the memory for it. */
static vtkp_array repeated_noise(int64_t mebibytes)
{
    vtkp_array array = vtkp_packed(VTKP_FLOAT64, pattern_of(NOISE, 8, MIB), MIB / 8, 1);
    array.extent[1] = mebibytes;
    return array;
}

TEST(an_array_over_4_gib_gets_the_right_header_and_offsets_in_little_memory)
{
    const int64_t size = 4100 * MIB, trailer = sizeof "\n  </AppendedData>\n</VTKFile>\n" - 1;
    use_hooks("threads=2");
    vtkp_dataset *image = image_of(repeated_noise(size / MIB));
    vtkp_add_field_array(image, "last", VIEW(vtkp_packed(VTKP_INT8, "a", 1, 1)));
    struct head file = head_of(image);
    const uint8_t *header = appended_array(file.start, "values");
    assert_int_equal(vtkp_load64(header), 1024);
    assert_int_equal(1023 * vtkp_load64(header + 8) + vtkp_load64(header + 16), size);
    uint64_t length = sizeof(uint64_t[3 + 1024]);
    for (size_t block = 0; block < 1024; block++)
        length += vtkp_load64(header + 24 + 8 * block);
    long long offset =
        strtoll(strstr(file.start.data, "offset=\"") + strlen("offset=\""), NULL, 10);
    assert_true(offset > size && (uint64_t)offset == length);
    assert_in_range(file.size - trailer - offset - ((const char *)header - file.start.data), 33,
                    64);
    assert_true(ledger.most_held < 48 * MIB);

    ASSERT_OK(vtkp_set_options(context, "codec=none"));
    assert_int_equal(vtkp_load64(appended_array(head_of(image).start, "values")), size);
}

TEST(gathering_converting_and_base64_need_only_a_few_blocks)
{
    use_hooks("threads=2 encoding=base64 store=f32");
    head_of(image_of(repeated_noise(512)));
    assert_true(ledger.most_held < 24 * MIB);
}

TEST(max_memory_limits_many_threads)
{
    use_hooks("threads=64 max-memory=16M");
    head_of(image_of(repeated_noise(256)));
    assert_true(ledger.most_held < 17 * MIB);
}

TEST(a_long_series_holds_no_more_than_a_short_one)
{
    use_hooks("");
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "abc", 3, 1));
    vtkp_series *series;
    int64_t early = 0;
    ASSERT_OK(vtkp_series_create(context, "run.pvd", &series));
    for (int step = 0; step < 3000; step++) {
        ASSERT_OK(vtkp_series_write(series, image, step));
        early = step < 500 ? ledger.most_held : early;
    }
    ASSERT_OK(vtkp_series_close(series));
    assert_in_range(ledger.most_held, early, early + 64);
}

TEST(prefaulting_supplies_the_pages_within_a_range_and_changes_no_byte)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGES = 64, FIRST = 5, LAST = 50 };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    (void)madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    const bool is_known = madvise(memory + FIRST * page, page, MADV_POPULATE_WRITE) == 0;
    memory[FIRST * page] = 7;
    vtkp_prefault(memory + FIRST * page - 1, (LAST + 1 - FIRST) * page + 2);
    unsigned char residence[PAGES];
    assert_int_equal(mincore(memory, PAGES * page, residence), 0);
    for (size_t i = 0; i < PAGES; i++) {
        assert_int_equal(residence[i] & 1, i == FIRST || (is_known && i > FIRST && i <= LAST));
        assert_int_equal(memory[i * page], i == FIRST ? 7 : 0);
    }
    assert_int_equal(munmap(memory, PAGES * page), 0);
#else
    skip();
#endif
}

RUN_TESTS(LISTED(an_array_over_4_gib_gets_the_right_header_and_offsets_in_little_memory),
          LISTED(gathering_converting_and_base64_need_only_a_few_blocks),
          LISTED(max_memory_limits_many_threads),
          LISTED(a_long_series_holds_no_more_than_a_short_one),
          LISTED(prefaulting_supplies_the_pages_within_a_range_and_changes_no_byte))
