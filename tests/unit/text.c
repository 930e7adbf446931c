/* Numbers, names and base64. */
#include "harness.h"

#include "base/cpu.h"
#include "base/number.h"
#include "codec/base64.h"

TEST(numbers_are_spelled_briefly)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = { { 0, "0" },           { -0.0, "-0" },
                  { 0.1, "0.1" },       { 1500, "1500" },
                  { 0.0001, "0.0001" }, { 1.5e-5, "1.5e-5" },
                  { 1e16, "1e16" },     { 8e6 + 0.1, "8000000.1" } };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        char text[VTKP_NUMBER_CAPACITY];
        assert_int_equal(vtkp_format_real(text, cases[i].value, false), strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
}

TEST(whole_numbers_and_their_neighbours_are_spelled_as_printf_would)
{
    for (int64_t whole = 0; whole < 999990; whole += 1 + whole / 50)
        for (int eighths = -16; eighths <= 16; eighths++) {
            char text[VTKP_NUMBER_CAPACITY], expected[VTKP_NUMBER_CAPACITY];
            double value = (double)(whole % 2 ? -whole : whole) + eighths / 8.0;
            (void)snprintf(expected, sizeof expected, "%.15g", value);
            assert_int_equal(vtkp_format_real(text, value, eighths % 8 == 0), strlen(expected));
            assert_string_equal(text, expected);
        }
}

TEST(any_finite_number_reads_back)
{
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        uint64_t bits = next_random(&seed) >> (round % 8 ? 0 : round % 61);
        char text[VTKP_NUMBER_CAPACITY];
        double wide, parsed;
        float narrow;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        if (vtkp_is_finite(wide)) {
            assert_true(vtkp_parse_real(text, vtkp_format_real(text, wide, false), &parsed));
            assert_true(parsed == wide && strtod(text, NULL) == wide);
        }
        if (vtkp_is_finite((double)narrow)) {
            vtkp_format_real(text, (double)narrow, true);
            assert_true(strtof(text, NULL) == narrow && (float)strtod(text, NULL) == narrow);
        }
    }
}

TEST(numbers_are_parsed_however_they_are_spelled)
{
    static const char *const good[] = { "12.5",    " +12.50 ", "1.25E+01",
                                        "0.125D2", ".125e2",   "000125e-1" };
    static const char *const bad[] = { "", ".", "12,5", "1e", "1e999", "nan", "1 2", "--1" };
    double value;
    for (size_t i = 0; i < VTKP_COUNT_OF(good); i++)
        assert_true(vtkp_parse_real(good[i], strlen(good[i]), &value) && value == 12.5);
    for (size_t i = 0; i < VTKP_COUNT_OF(bad); i++)
        assert_false(vtkp_parse_real(bad[i], strlen(bad[i]), &value));
}

static size_t base64_bit_by_bit(const uint8_t *data, size_t size, char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = 0;
    for (; length * 6 < size * 8; length++) {
        int digit = 0;
        for (size_t bit = length * 6; bit < length * 6 + 6; bit++)
            digit = 2 * digit + (bit < size * 8 && data[bit / 8] >> (7 - bit % 8) & 1);
        text[length] = digits[digit];
    }
    while (length % 4)
        text[length++] = '=';
    return length;
}

TEST(base64_in_pieces_is_one_run_on_every_path)
{
    enum { LONGEST = 400 };
    struct fenced memory = fenced_memory(LONGEST);
    uint64_t seed = 4;
    for (size_t round = 0; round < (size_t)20 * LONGEST; round++) {
        size_t size = round % LONGEST, length = 0, at = 0;
        int cpu = round / LONGEST % 2 ? VTKP_CPU_PORTABLE : vtkp_cpu_resolve(VTKP_CPU_AUTO);
        uint8_t *data = round % 3 ? memory.end - size : memory.start, text[2 * LONGEST];
        char expected[2 * LONGEST];
        fill_pattern(NOISE, 8, round, data, size);
        struct vtkp_carry carry = { .count = 0 };
        do {
            size_t piece = random_below(&seed, size - at + 1);
            length += vtkp_base64(cpu, carry, data + at, piece, at + piece == size, text + length);
            carry = vtkp_carry_after(carry, data + at, piece);
            at += piece;
        } while (at < size);
        assert_int_equal(length, base64_bit_by_bit(data, size, expected));
        assert_memory_equal(text, expected, length);
    }
    free_fenced(memory);
}

TEST(names_stay_text)
{
    vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "a", 1, 1));
    vtkp_add_point_array(image, "<u'v'> & \"T\"\n%s", VIEW(vtkp_packed(VTKP_INT8, "a", 1, 1)));
    assert_int_equal(count_in(written(image), "Name=\"&lt;u'v'&gt; &amp; &quot;T&quot;&#10;%s\""),
                     1);
}

TEST(names_that_xml_cannot_hold_are_refused)
{
    static const char *const cases[][2] = {
        { NULL, "is NULL" },
        { "", "is empty" },
        { "values", "already in use" },
        { "a\x01", "U+0001 at byte 1" },
        { "\xEF\xBF\xBF", "U+FFFF" },
        { "caf\xE9", "not valid UTF-8 at byte 3" },
        { "\xC0\xAF", "not valid UTF-8" },
        { "\xED\xA0\x80", "not valid UTF-8" },
        { "\xF4\x90\x80\x80", "not valid UTF-8" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(cases); i++) {
        vtkp_dataset *image = image_of(vtkp_packed(VTKP_INT8, "a", 1, 1));
        vtkp_add_point_array(image, cases[i][0], VIEW(vtkp_packed(VTKP_INT8, "a", 1, 1)));
        ASSERT_REFUSED(vtkp_write(context, image, "out.vti"), cases[i][1]);
    }
    assert_int_equal(count_files(), 0);
}

RUN_TESTS(LISTED(numbers_are_spelled_briefly),
          LISTED(whole_numbers_and_their_neighbours_are_spelled_as_printf_would),
          LISTED(any_finite_number_reads_back), LISTED(numbers_are_parsed_however_they_are_spelled),
          LISTED(base64_in_pieces_is_one_run_on_every_path), LISTED(names_stay_text),
          LISTED(names_that_xml_cannot_hold_are_refused))
