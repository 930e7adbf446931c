#include "base/options.h"

#include <math.h>

#include "base/number.h"
#include "base/words.h"

enum { MOST_THREADS = 4096, LONGEST_QUOTE = 80 };

enum option_type { CHOICE, FLAG, COUNT, BYTES, REAL, REAL_OR_NAN, CPU_LIST };

enum { ON_BOTH = VTKP_ON_CONTEXT | VTKP_ON_ARRAY };

struct option {
    const char *name;
    enum option_type type;
    int scopes;
    const char *values; /* a choice's value is its position here */
    int64_t least, most;
    double fallback;
    const char *fallback_text, *help;
};

/* clang-format off */
static const struct option table[VTKP_OPTION_END] = {
    [VTKP_OPT_CODEC] = { "codec", CHOICE, VTKP_ON_CONTEXT,
        "auto|none|fast|zlib|libdeflate|lz4|lzma|delta|zfp", 0, VTKP_CODEC_ZFP, 0, "auto",
        "The compressor. auto is fast, or zlib when a level is set. delta and zfp are for HDF5, "
        "and readers need their plugin." },
    [VTKP_OPT_LEVEL] = { "level", COUNT, VTKP_ON_CONTEXT, "N", -1, 12, -1, "-1",
        "1 to 9, or to 12 for libdeflate; fast, delta and zfp ignore it. 0 turns compression off. "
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
    [VTKP_OPT_STORE] = { "store", CHOICE, ON_BOTH,
        "native|f32", 0, VTKP_STORE_FLOAT32, 0, "native",
        "f32 rounds Float64 to Float32. On a context it covers point and cell data only." },
    [VTKP_OPT_STATIC] = { "static", FLAG, VTKP_ON_ARRAY, "off|on", 0, 1, 0, "off",
        "The values do not change, so compress them once and reuse the bytes." },
    [VTKP_OPT_MIN_SAVING] = { "min-saving", REAL, VTKP_ON_CONTEXT, "FRACTION", 0, 1, 0.02, "0.02",
        "A block that would shrink by less is stored as it is. Only for fast, zlib and libdeflate." },
    [VTKP_OPT_SINK_SPEED] = { "sink-speed", REAL, VTKP_ON_CONTEXT, "MBPS", 0, 1000000, 0, "0",
        "The speed of the disk in MB/s. Each array is then stored or compressed, whichever is "
        "sooner written. 0 always compresses, as do lz4, lzma, delta and zfp." },
    [VTKP_OPT_MODEL_THREADS] = { "model-threads", COUNT, VTKP_ON_CONTEXT, "N", 1, MOST_THREADS, 1, "1",
        "The threads that sink-speed reckons with." },
    [VTKP_OPT_ABS_ERROR] = { "abs-error", REAL, ON_BOTH, "E", 0, INT64_MAX, 0, "0",
        "Lossy: each value may change by this much." },
    [VTKP_OPT_REL_ERROR] = { "rel-error", REAL, ON_BOTH, "FRACTION", 0, 1, 0, "0",
        "Lossy: each value may change by this part of the array's range." },
    [VTKP_OPT_KEEP_BITS] = { "keep-bits", COUNT, ON_BOTH, "N", 0, VTKP_ALL_BITS, VTKP_ALL_BITS, "52",
        "Lossy: each value is rounded to this many bits of mantissa." },
    [VTKP_OPT_FILL_VALUE] = { "fill-value", REAL_OR_NAN, ON_BOTH, "X", 0, 0, (double)NAN, "nan",
        "Marks missing data. Lossy output keeps it, makes no more of it, and leaves it out of the "
        "range." },
    [VTKP_OPT_PREDICT] = { "predict", FLAG, ON_BOTH, "off|on", 0, 1, 1, "on",
        "Within abs-error or rel-error, prefer a neighbour's value to the nearest one. Not for delta "
        "and zfp." },
    [VTKP_OPT_MODE] = { "mode", CHOICE, VTKP_ON_CONTEXT,
        "sync|async|borrow|hybrid", 0, VTKP_MODE_HYBRID, 0, "sync",
        "A write returns when the file is in place, the values are copied, at once, or when they "
        "are compressed." },
    [VTKP_OPT_BACKGROUND_THREADS] = { "background-threads", COUNT, VTKP_ON_CONTEXT, "N", 1, MOST_THREADS, 1, "1",
        "Threads that compress and write in the background." },
    [VTKP_OPT_BACKGROUND_MEMORY] = { "background-memory", BYTES, VTKP_ON_CONTEXT, "BYTES", 0, INT64_MAX, 1 << 30, "1G",
        "A write waits while those before it hold too much for it to fit; one always proceeds." },
    [VTKP_OPT_BACKGROUND_CPUS] = { "background-cpus", CPU_LIST, VTKP_ON_CONTEXT, "LIST", 0, 0, 0, "auto",
        "Where the background threads run, as in 6,14-15. auto is wherever OpenMP's threads may." },
    [VTKP_OPT_MPI_FILES] = { "mpi-files", COUNT, VTKP_ON_CONTEXT, "N", 0, INT32_MAX, 0, "0",
        "The files that ranks share behind a parallel index or in a step. 0 is one per rank "
        "behind an index, and one for a step." },
    [VTKP_OPT_MPI_SCHEDULE] = { "mpi-schedule", CHOICE, VTKP_ON_CONTEXT,
        "exact|predicted", 0, VTKP_SCHEDULE_PREDICTED, 0, "exact",
        "Ranks find their places in a shared file from true sizes, or from estimates." },
    [VTKP_OPT_MPI_EXTRA_SPACE] = { "mpi-extra-space", REAL, VTKP_ON_CONTEXT, "FRACTION", 0, 10, 0.04, "0.04",
        "An array's slot is larger than its estimate by this part." },
    [VTKP_OPT_MPI_OVERLAP] = { "mpi-overlap", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 1, "on",
        "A further thread compresses while the calling one writes. Never changes the file." },
    [VTKP_OPT_MPI_REORDER] = { "mpi-reorder", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 1, "on",
        "Take predicted arrays in the order that ends soonest. Never changes the file." },
    [VTKP_OPT_DRY_RUN] = { "dry-run", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 0, "off",
        "Only for converting: find out which files would be written, and change nothing." },
    [VTKP_OPT_SKIP_UNREADABLE] = { "skip-unreadable", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 0, "off",
        "Only for converting: pass over the steps and blocks whose files are missing or cut short." },
    [VTKP_OPT_EFFORT] = { "effort", CHOICE, VTKP_ON_CONTEXT,
        "least|usual|most", 0, VTKP_EFFORT_MOST, VTKP_EFFORT_USUAL, "usual",
        "How hard fast works: least for a fast disk, most for about the size of zlib. Other codecs "
        "ignore it." },
    [VTKP_OPT_SAME_TIME] = { "same-time", CHOICE, VTKP_ON_CONTEXT,
        "refuse|replace", 0, VTKP_SAME_TIME_REPLACE, 0, "refuse",
        "What a series does with a step at the time of its latest one." },
    [VTKP_OPT_CREATE_FOLDERS] = { "create-folders", FLAG, VTKP_ON_CONTEXT, "off|on", 0, 1, 0, "off",
        "Make the folders that are missing on the way to a new file." },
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

static int check_key(int key, enum vtkp_scope scope, struct vtkp_error *error)
{
    if (!is_key(key))
        return VTKP_REFUSE(error, "unknown option key %d", key);
    if (!(table[key].scopes & (int)scope))
        return VTKP_REFUSE(error, "option '%s' is set on %s", table[key].name,
                           scope == VTKP_ON_ARRAY ? "a context, not on an array"
                                                  : "an array, not on a context");
    return VTKP_OK;
}

static bool is_real(int key)
{
    return table[key].type == REAL || table[key].type == REAL_OR_NAN;
}

int64_t vtkp_option(const struct vtkp_options *options, int key)
{
    return options->is_given[key] ? options->values[key] : (int64_t)table[key].fallback;
}

double vtkp_real_option(const struct vtkp_options *options, int key)
{
    double value = table[key].fallback;
    if (options->is_given[key])
        memcpy(&value, &options->values[key], sizeof value);
    return value;
}

static int refuse_type(int key, struct vtkp_error *error)
{
    return VTKP_REFUSE(error, "option '%s' is %s", table[key].name,
                       is_real(key)                  ? "a real number"
                       : table[key].type == CPU_LIST ? "a list, given as text"
                                                     : "a whole number");
}

int vtkp_options_get(const struct vtkp_options *options, int key, int64_t *whole, double *real,
                     struct vtkp_error *error)
{
    if (!whole && !real)
        return VTKP_REFUSE(error, "the place for the option's value is NULL");
    VTKP_TRY(check_key(key, VTKP_ON_CONTEXT, error));
    if (is_real(key) != (real != NULL) || table[key].type == CPU_LIST)
        return refuse_type(key, error);
    if (real)
        *real = vtkp_real_option(options, key);
    else
        *whole = vtkp_option(options, key);
    return VTKP_OK;
}

static int check_real(const struct option *option, double value, struct vtkp_error *error)
{
    if (option->type == REAL_OR_NAN)
        return VTKP_OK;
    char text[VTKP_NUMBER_CAPACITY];
    vtkp_format_real(text, value, false);
    if (!vtkp_is_finite(value) || vtkp_is_before(value, 0))
        return VTKP_REFUSE(error, "option '%s' must be finite and not negative, not %s",
                           option->name, text);
    if (option->most < INT64_MAX && vtkp_is_before((double)(int32_t)option->most, value))
        return VTKP_REFUSE(error, "option '%s' must be from 0 to %" PRId64 ", not %s", option->name,
                           option->most, text);
    return VTKP_OK;
}

int vtkp_options_set_real(struct vtkp_options *options, enum vtkp_scope scope, int key,
                          double value, struct vtkp_error *error)
{
    VTKP_TRY(check_key(key, scope, error));
    if (!is_real(key))
        return refuse_type(key, error);
    VTKP_TRY(check_real(&table[key], value, error));
    memcpy(&options->values[key], &value, sizeof value);
    options->is_given[key] = true;
    return VTKP_OK;
}

int vtkp_options_set(struct vtkp_options *options, enum vtkp_scope scope, int key, int64_t value,
                     struct vtkp_error *error)
{
    VTKP_TRY(check_key(key, scope, error));
    const struct option *option = &table[key];
    if (is_real(key) && value >= INT32_MIN && value <= INT32_MAX)
        return vtkp_options_set_real(options, scope, key, (int32_t)value, error);
    if (is_real(key) || option->type == CPU_LIST)
        return refuse_type(key, error);
    if (value < option->least || value > option->most)
        return VTKP_REFUSE(error,
                           "option '%s' must be from %" PRId64 " to %" PRId64 ", not %" PRId64,
                           option->name, option->least, option->most, value);
    options->values[key] = value;
    options->is_given[key] = true;
    return VTKP_OK;
}

static bool is_inexact(const struct vtkp_options *options, int key)
{
    return key == VTKP_OPT_KEEP_BITS ? vtkp_option(options, key) < VTKP_ALL_BITS
                                     : vtkp_is_before(0, vtkp_real_option(options, key));
}

int vtkp_error_mode(const struct vtkp_options *options)
{
    for (int key = VTKP_OPT_ABS_ERROR; key <= VTKP_OPT_KEEP_BITS; key++)
        if (is_inexact(options, key))
            return key;
    return 0;
}

int vtkp_check_error_mode(const struct vtkp_options *options, struct vtkp_error *error)
{
    int first = vtkp_error_mode(options);
    for (int key = VTKP_OPT_KEEP_BITS; first && key > first; key--)
        if (is_inexact(options, key))
            return VTKP_REFUSE(
                error, "options '%s' and '%s' exclude each other; set %s=%s or %s=%s",
                table[first].name, table[key].name, table[first].name, table[first].fallback_text,
                table[key].name, table[key].fallback_text);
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

static int refuse_word(const struct option *option, const char *expected, struct vtkp_word word,
                       struct vtkp_error *error)
{
    return VTKP_REFUSE(error, "option '%s' takes %s, not '%.*s'", option->name, expected,
                       QUOTED(word));
}

/* Also takes Fortran's 1d-3. */
static bool parse_real(struct vtkp_word word, double *value)
{
    char text[LONGEST_QUOTE];
    *value = (double)NAN;
    if (word.length > sizeof text)
        return false;
    for (size_t i = 0; i < word.length; i++)
        text[i] = (char)(vtkp_fold(word.text[i]) == 'd' ? 'e' : word.text[i]);
    return vtkp_find_word("nan", text, word.length) == 0 ||
           vtkp_parse_real(text, word.length, value);
}

static bool parse_cpus(struct vtkp_word list, struct vtkp_cpu_set *cpus)
{
    *cpus = (struct vtkp_cpu_set){ { 0 } };
    if (vtkp_find_word("auto", list.text, list.length) == 0)
        return true;
    int64_t number = 0, first = -1;
    for (size_t at = 0; at < list.length;) {
        struct vtkp_word word = { list.text + at, strspn(list.text + at, "0123456789") };
        if (word.length == 0 || !parse_number(word, false, &number) || number >= VTKP_MOST_CPUS ||
            number < first)
            return false;
        at += word.length;
        bool opens_range = at < list.length && list.text[at] == '-' && first < 0;
        if (at < list.length && list.text[at++] != ',' && !opens_range)
            return false;
        for (int64_t cpu = first < 0 ? number : first; cpu <= number; cpu++)
            vtkp_add_cpu(cpus, (int)cpu);
        first = opens_range ? number : -1;
    }
    return first < 0;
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
        const char *list = option->type == FLAG ? VTKP_FLAG_WORDS : option->values;
        int index = vtkp_find_word(list, word.text, word.length);
        *value = option->type == FLAG ? index % 2 : index;
        if (index >= 0)
            return VTKP_OK;
    }
    return refuse_word(option, expected, word, error);
}

#define SEPARATORS VTKP_BLANKS ",;"

static struct vtkp_word take_word(const char **text, const char *enders)
{
    struct vtkp_word word = { *text, strcspn(*text, enders) };
    *text += word.length;
    *text += strspn(*text, VTKP_BLANKS);
    return word;
}

/* A comma before a digit belongs to the value: it is a list, or else a decimal comma to refuse. */
static struct vtkp_word take_value(const char **text)
{
    struct vtkp_word value = take_word(text, SEPARATORS);
    while (*text == value.text + value.length && **text == ',' && (*text)[1] >= '0' &&
           (*text)[1] <= '9') {
        ++*text;
        value.length += 1 + take_word(text, SEPARATORS).length;
    }
    return value;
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
        word = take_value(text);
    }
    if (word.length == 0)
        return VTKP_REFUSE(error, "option '%s' needs a value, as in %s=%s", table[key].name,
                           table[key].name, table[key].fallback_text);
    double real;
    if (is_real(key))
        return parse_real(word, &real) ? vtkp_options_set_real(options, scope, key, real, error)
                                       : refuse_word(&table[key], "a finite number", word, error);
    if (table[key].type == CPU_LIST) {
        VTKP_TRY(check_key(key, scope, error));
        return parse_cpus(word, &options->cpus)
                   ? VTKP_OK
                   : refuse_word(&table[key], "a list such as 6,14-15", word, error);
    }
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
