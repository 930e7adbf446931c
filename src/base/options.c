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
    enum vtkp_option_use use;
    const char *values; /* a choice's value is its position here */
    int64_t least, most;
    double fallback;
    const char *fallback_text, *help;
};

/* clang-format off */
static const struct option table[VTKP_OPTION_END] = {
    [VTKP_OPT_CODEC] = { "codec", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "auto|none|fast|zlib|libdeflate|lz4|lzma|delta|zfp", 0, VTKP_CODEC_ZFP, 0, "auto",
        "The compressor. auto means fast, or zlib if a level is set. delta and zfp are for "
        "HDF5, where other programs need a plugin to read them." },
    [VTKP_OPT_LEVEL] = { "level", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "N", -1, 12, -1, "-1",
        "The compression level: 1 to 9, or to 12 for libdeflate. fast, delta and zfp ignore it. "
        "0 turns compression off, and -1 means the codec's usual level." },
    [VTKP_OPT_THREADS] = { "threads", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_ANY_WORK,
        "N", 0, MOST_THREADS, 0, "0",
        "The threads that compress or expand. 0 means OpenMP's number. It never changes the "
        "file." },
    [VTKP_OPT_BLOCK_SIZE] = { "block-size", BYTES, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "BYTES", 0, INT64_MAX / 2, 0, "0",
        "The uncompressed bytes in a block, rounded up to whole values. 0 chooses by the size "
        "of the array." },
    [VTKP_OPT_MAX_MEMORY] = { "max-memory", BYTES, VTKP_ON_CONTEXT, VTKP_FOR_ANY_WORK,
        "BYTES", 0, INT64_MAX, 1 << 30, "1G",
        "Limits the memory for blocks that are being worked on; one block is always allowed. It "
        "never changes the file." },
    [VTKP_OPT_CPU] = { "cpu", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_ANY_WORK,
        "auto|portable|avx2|avx512|neon", 0, VTKP_CPU_NEON, 0, "auto",
        "The instruction set that compresses. It never changes the file." },
    [VTKP_OPT_ENCODING] = { "encoding", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "raw|base64|inline|ascii", 0, VTKP_ENCODING_ASCII, 0, "raw",
        "How XML holds the arrays. raw and base64 append them to the file, inline puts base64 "
        "into each element, and ascii is text and not compressed." },
    [VTKP_OPT_HEADER_TYPE] = { "header-type", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "uint64|uint32", 0, VTKP_HEADER_UINT32, 0, "uint64",
        "The integer type of the sizes that precede each array in XML." },
    [VTKP_OPT_SYNC] = { "sync", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "off|on", 0, 1, 0, "off",
        "Flush each file and its folder to the disk, so that they survive a power cut." },
    [VTKP_OPT_STORE] = { "store", CHOICE, ON_BOTH, VTKP_FOR_WRITING,
        "native|f32", 0, VTKP_STORE_FLOAT32, 0, "native",
        "f32 rounds Float64 to Float32. Unless it is set on an array, it applies only to point "
        "and cell data." },
    [VTKP_OPT_STATIC] = { "static", FLAG, VTKP_ON_ARRAY, VTKP_FOR_SOLVERS,
        "off|on", 0, 1, 0, "off",
        "The values do not change, so compress them once and reuse the bytes." },
    [VTKP_OPT_MIN_SAVING] = { "min-saving", REAL, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "FRACTION", 0, 1, 0.02, "0.02",
        "A block that would shrink by less than this is stored as it is. It applies to fast, "
        "zlib and libdeflate." },
    [VTKP_OPT_SINK_SPEED] = { "sink-speed", REAL, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "MBPS", 0, 1000000, 0, "0",
        "The speed of the disk in MB/s. An array is then compressed only if that gets it "
        "written sooner. With 0, and with lz4, lzma, delta and zfp, all arrays are compressed." },
    [VTKP_OPT_MODEL_THREADS] = { "model-threads", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "N", 1, MOST_THREADS, 1, "1",
        "The number of threads to assume when deciding whether compression pays at the given "
        "speed of the disk or link." },
    [VTKP_OPT_ABS_ERROR] = { "abs-error", REAL, ON_BOTH, VTKP_FOR_WRITING,
        "E", 0, INT64_MAX, 0, "0",
        "Lossy: each value may change by this much." },
    [VTKP_OPT_REL_ERROR] = { "rel-error", REAL, ON_BOTH, VTKP_FOR_WRITING,
        "FRACTION", 0, 1, 0, "0",
        "Lossy: each value may change by this fraction of the array's range." },
    [VTKP_OPT_KEEP_BITS] = { "keep-bits", COUNT, ON_BOTH, VTKP_FOR_WRITING,
        "N", 0, VTKP_ALL_BITS, VTKP_ALL_BITS, "52",
        "Lossy: each value is rounded to this many bits of mantissa." },
    [VTKP_OPT_FILL_VALUE] = { "fill-value", REAL_OR_NAN, ON_BOTH, VTKP_FOR_WRITING,
        "X", 0, 0, (double)NAN, "nan",
        "The value that marks missing data. Lossy output keeps it exactly, rounds no other "
        "value to it, and leaves it out of the range." },
    [VTKP_OPT_PREDICT] = { "predict", FLAG, ON_BOTH, VTKP_FOR_WRITING,
        "off|on", 0, 1, 1, "on",
        "With abs-error or rel-error, choose among the values that the bound allows one that "
        "compresses better than the nearest. It does not apply to delta and zfp." },
    [VTKP_OPT_MODE] = { "mode", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "sync|async|borrow|hybrid", 0, VTKP_MODE_HYBRID, 0, "sync",
        "When a write returns: once the file is in place (sync), once the values are copied "
        "(async), at once (borrow), or once they are compressed (hybrid)." },
    [VTKP_OPT_BACKGROUND_THREADS] = { "background-threads", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "N", 1, MOST_THREADS, 1, "1",
        "The threads that compress and write in the background." },
    [VTKP_OPT_BACKGROUND_MEMORY] = { "background-memory", BYTES, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "BYTES", 0, INT64_MAX, 1 << 30, "1G",
        "Limits the memory that background writes hold. A write that would exceed it waits for "
        "earlier ones; one write is always allowed." },
    [VTKP_OPT_BACKGROUND_CPUS] = { "background-cpus", CPU_LIST, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "LIST", 0, 0, 0, "auto",
        "The processors for the background threads, as in 6,14-15. auto means all that OpenMP's "
        "threads may use." },
    [VTKP_OPT_MPI_FILES] = { "mpi-files", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "N", 0, INT32_MAX, 0, "0",
        "The number of files that the ranks share, behind a parallel index or in a step of a "
        "series. 0 means one for each rank behind an index, and one file for a step." },
    [VTKP_OPT_MPI_SCHEDULE] = { "mpi-schedule", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "exact|predicted", 0, VTKP_SCHEDULE_PREDICTED, 0, "exact",
        "How ranks find their places in a shared file: from the true compressed sizes, or from "
        "predicted ones." },
    [VTKP_OPT_MPI_EXTRA_SPACE] = { "mpi-extra-space", REAL, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "FRACTION", 0, 10, 0.04, "0.04",
        "With predicted sizes, the room for an array exceeds the prediction by this fraction." },
    [VTKP_OPT_MPI_OVERLAP] = { "mpi-overlap", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "off|on", 0, 1, 1, "on",
        "A further thread compresses while the calling one writes. It never changes the file." },
    [VTKP_OPT_MPI_REORDER] = { "mpi-reorder", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "off|on", 0, 1, 1, "on",
        "With predicted sizes, compress the arrays in the order that ends the write soonest. It "
        "never changes the file." },
    [VTKP_OPT_DRY_RUN] = { "dry-run", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_CONVERTING,
        "off|on", 0, 1, 0, "off",
        "Only for converting: find out which files would be written, and change nothing." },
    [VTKP_OPT_SKIP_UNREADABLE] = { "skip-unreadable", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_CONVERTING,
        "off|on", 0, 1, 0, "off",
        "Only for converting: pass over the steps and blocks whose files are missing or cut short." },
    [VTKP_OPT_EFFORT] = { "effort", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "least|usual|most", 0, VTKP_EFFORT_MOST, VTKP_EFFORT_USUAL, "usual",
        "How hard the codec fast works. least suits a fast disk, and most gives about the size "
        "of zlib. Other codecs ignore it." },
    [VTKP_OPT_SAME_TIME] = { "same-time", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "refuse|replace", 0, VTKP_SAME_TIME_REPLACE, 0, "refuse",
        "What a series does with a step that has the same time as its latest one." },
    [VTKP_OPT_CREATE_FOLDERS] = { "create-folders", FLAG, VTKP_ON_CONTEXT, VTKP_FOR_WRITING,
        "off|on", 0, 1, 0, "off",
        "Make the folders that are missing on the way to a new file." },
    [VTKP_OPT_STREAM_QUEUE] = { "stream-queue", COUNT, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "N", 1, 1024, 2, "2",
        "The steps that a solver may hold for consumers that have not yet asked for them." },
    [VTKP_OPT_STREAM_FULL] = { "stream-full", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "wait|drop", 0, VTKP_STREAM_FULL_DROP, 0, "wait",
        "What a solver does with a step when the queue of its stream is full." },
    [VTKP_OPT_STREAM_COMPRESS] = { "stream-compress", CHOICE, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "consumer|solver", 0, VTKP_STREAM_COMPRESS_SOLVER, 0, "consumer",
        "The side of a stream that rounds and compresses." },
    [VTKP_OPT_LINK_SPEED] = { "link-speed", REAL, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "MBPS", 0, 1000000, 0, "0",
        "The speed between two nodes in MB/s. A message is then compressed if that makes it "
        "arrive sooner, and with 0 never. Setting a codec overrides this." },
    [VTKP_OPT_LOCAL_LINK_SPEED] = { "local-link-speed", REAL, VTKP_ON_CONTEXT, VTKP_FOR_SOLVERS,
        "MBPS", 0, 1000000, 0, "0",
        "As link-speed, but between two ranks of one node." },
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

int vtkp_find_option(const char *name, size_t length)
{
    for (int key = 1; is_key(key); key++)
        if (vtkp_same_word(table[key].name, strlen(table[key].name), name, length))
            return key;
    return 0;
}

enum vtkp_option_use vtkp_use_of_option(int key)
{
    return table[key].use;
}

bool vtkp_is_switch(int key)
{
    return is_key(key) && table[key].type == FLAG;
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
    const int key = vtkp_find_option(name.text, name.length);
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
