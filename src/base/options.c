#include "base/options.h"

#include "base/words.h"

enum { MOST_THREADS = 4096, LONGEST_QUOTE = 80 };

enum option_type { CHOICE, FLAG, COUNT, BYTES };

struct option {
    const char *name;
    enum option_type type;
    int scopes;
    const char *values; /* a choice's value is its position here */
    int64_t least, most, fallback;
    const char *fallback_text, *help;
};

/* clang-format off */
static const struct option table[VTKP_OPTION_END] = {
    [VTKP_OPT_CODEC] = { "codec", CHOICE, VTKP_ON_CONTEXT,
        "auto|none|fast|zlib|libdeflate|lz4|lzma", 0, VTKP_CODEC_LZMA, 0, "auto",
        "The compressor. auto is fast, or zlib when a level is set." },
    [VTKP_OPT_LEVEL] = { "level", COUNT, VTKP_ON_CONTEXT, "N", -1, 12, -1, "-1",
        "1 to 9, or to 12 for libdeflate; fast ignores it. 0 turns compression off. "
        "-1 is the codec's usual level." },
    [VTKP_OPT_THREADS] = { "threads", COUNT, VTKP_ON_CONTEXT, "N", 0, MOST_THREADS, 0, "0",
        "Threads that compress or expand. 0 is OpenMP's number. Never changes the file." },
    [VTKP_OPT_BLOCK_SIZE] = { "block-size", BYTES, VTKP_ON_CONTEXT, "BYTES", 0, INT64_MAX / 2, 0, "0",
        "Uncompressed bytes per block, rounded up to whole values. 0 goes by the array's size." },
    [VTKP_OPT_MAX_MEMORY] = { "max-memory", BYTES, VTKP_ON_CONTEXT, "BYTES", 0, INT64_MAX, 1 << 30, "1G",
        "Limits the blocks in flight; one always proceeds. Never changes the file." },
    [VTKP_OPT_CPU] = { "cpu", CHOICE, VTKP_ON_CONTEXT,
        "auto|portable|avx2|avx512|neon", 0, VTKP_CPU_NEON, 0, "auto",
        "The instruction set of the kernels. Never changes the file." },
    [VTKP_OPT_ENCODING] = { "encoding", CHOICE, VTKP_ON_CONTEXT,
        "raw|base64|inline|ascii", 0, VTKP_ENCODING_ASCII, 0, "raw",
        "raw and base64 are appended; inline is base64 within the XML; ascii is not compressed." },
    [VTKP_OPT_HEADER_TYPE] = { "header-type", CHOICE, VTKP_ON_CONTEXT,
        "uint64|uint32", 0, VTKP_HEADER_UINT32, 0, "uint64",
        "The width of the sizes before each array." },
    [VTKP_OPT_SYNC] = { "sync", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 0, "off",
        "Flush each file and its folder to the disk, so that they survive a power cut." },
    [VTKP_OPT_STORE] = { "store", CHOICE, VTKP_ON_CONTEXT | VTKP_ON_ARRAY,
        "native|f32", 0, VTKP_STORE_FLOAT32, 0, "native",
        "f32 rounds Float64 to Float32. On a context it covers point and cell data only." },
    [VTKP_OPT_STATIC] = { "static", FLAG, VTKP_ON_ARRAY, "off|on", 0, 1, 0, "off",
        "The values do not change, so compress them once and reuse the bytes." },
};
/* clang-format on */

#define QUOTED(word) (int)VTKP_MIN((word).length, (size_t)LONGEST_QUOTE), (word).text

static bool is_key(int key)
{
    return key > 0 && key < VTKP_OPTION_END;
}

const char *vtkp_option_info(int key, int field)
{
    static const char *const scopes[] = { "", "context", "array", "context, array" };
    if (!is_key(key))
        return NULL;
    const struct option *option = &table[key];
    const char *fields[] = { option->name, option->values, option->fallback_text, option->help,
                             scopes[option->scopes] };
    return field >= 0 && field < (int)VTKP_COUNT_OF(fields) ? fields[field] : NULL;
}

int vtkp_check_option_key(int key, enum vtkp_scope scope, struct vtkp_error *error)
{
    if (!is_key(key))
        return VTKP_REFUSE(error, "unknown option key %d", key);
    if (!(table[key].scopes & (int)scope))
        return VTKP_REFUSE(error, "option '%s' is set on %s", table[key].name,
                           scope == VTKP_ON_ARRAY ? "a context, not on an array"
                                                  : "an array, not on a context");
    return VTKP_OK;
}

int64_t vtkp_option(const struct vtkp_options *options, int key)
{
    return options->is_given[key] ? options->values[key] : table[key].fallback;
}

int vtkp_options_set(struct vtkp_options *options, enum vtkp_scope scope, int key, int64_t value,
                     struct vtkp_error *error)
{
    VTKP_TRY(vtkp_check_option_key(key, scope, error));
    const struct option *option = &table[key];
    if (value < option->least || value > option->most)
        return VTKP_REFUSE(error,
                           "option '%s' must be from %" PRId64 " to %" PRId64 ", not %" PRId64,
                           option->name, option->least, option->most, value);
    options->values[key] = value;
    options->is_given[key] = true;
    return VTKP_OK;
}

void vtkp_options_merge(struct vtkp_options *options, const struct vtkp_options *changes)
{
    for (int key = 1; key < VTKP_OPTION_END; key++)
        if (changes->is_given[key]) {
            options->values[key] = changes->values[key];
            options->is_given[key] = true;
        }
}

/* Sizes may end in K, M or G, alone or with "iB"; all are powers of 1024. */
static bool parse_number(struct vtkp_word word, bool may_have_unit, int64_t *value)
{
    bool is_negative = word.text[0] == '-';
    size_t first = is_negative || word.text[0] == '+', at = first;
    for (*value = 0; at < word.length && word.text[at] >= '0' && word.text[at] <= '9'; at++)
        if (!vtkp_multiply(*value, 10, value) || !vtkp_add(*value, word.text[at] - '0', value))
            return false;
    int unit = vtkp_find_word("|B|K|KiB|M|MiB|G|GiB", word.text + at, word.length - at);
    if (at == first || unit < 0 || (unit > 0 && !may_have_unit))
        return false;
    return vtkp_multiply(is_negative ? -*value : *value, (int64_t)1 << (unit / 2 * 10), value);
}

static int parse_value(const struct option *option, struct vtkp_word word, int64_t *value,
                       struct vtkp_error *error)
{
    const char *expected = option->values;
    if (option->type == COUNT || option->type == BYTES) {
        if (parse_number(word, option->type == BYTES, value))
            return VTKP_OK;
        expected = option->type == BYTES ? "a size such as 65536, 64K or 1M" : "a whole number";
    } else {
        const char *list = option->type == FLAG ? "off|on|0|1|no|yes|false|true" : option->values;
        int index = vtkp_find_word(list, word.text, word.length);
        *value = option->type == FLAG ? index % 2 : index;
        if (index >= 0)
            return VTKP_OK;
    }
    return VTKP_REFUSE(error, "option '%s' takes %s, not '%.*s'", option->name, expected,
                       QUOTED(word));
}

#define SEPARATORS VTKP_BLANKS ",;"

static struct vtkp_word take_word(const char **text, const char *enders)
{
    struct vtkp_word word = { *text, strcspn(*text, enders) };
    *text += word.length;
    *text += strspn(*text, VTKP_BLANKS);
    return word;
}

static int parse_option(struct vtkp_options *options, enum vtkp_scope scope, const char **text,
                        struct vtkp_error *error)
{
    struct vtkp_word name = take_word(text, SEPARATORS "=");
    int key = 1;
    while (is_key(key) &&
           !vtkp_same_word(table[key].name, strlen(table[key].name), name.text, name.length))
        key++;
    if (!is_key(key))
        return VTKP_REFUSE(error, "unknown option '%.*s'", QUOTED(name));

    struct vtkp_word word = { "", 0 };
    if (**text == '=') {
        *text += 1 + strspn(*text + 1, VTKP_BLANKS);
        word = take_word(text, SEPARATORS);
    }
    if (word.length == 0)
        return VTKP_REFUSE(error, "option '%s' needs a value, as in %s=%s", table[key].name,
                           table[key].name, table[key].fallback_text);
    int64_t value;
    VTKP_TRY(parse_value(&table[key], word, &value, error));
    return vtkp_options_set(options, scope, key, value, error);
}

int vtkp_options_parse(struct vtkp_options *options, enum vtkp_scope scope, const char *text,
                       struct vtkp_error *error)
{
    if (!text)
        return VTKP_REFUSE(error, "the text of the options is NULL");
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS))
        VTKP_TRY(parse_option(options, scope, &text, error));
    return VTKP_OK;
}
