#include "pins.h"

#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <zlib.h>
#if VTKP_HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#define LIBDEFLATE_VERSION_STRING "missing"
#endif
#if VTKP_HAVE_LZ4
#include <lz4.h>
#else
#define LZ4_versionString() "missing"
#endif
#if VTKP_HAVE_LZMA
#include <lzma.h>
#else
#define lzma_version_string() "missing"
#endif

#include "digest.h"

enum { LINE_SIZE = 256 };

static struct {
    char path[4096];
    FILE *recording;
    struct bytes recorded;
    int checked, differing;
    bool has_skipped;
} pins;

void hash_bytes(struct hash *hash, const void *bytes, size_t size)
{
    digest_bytes(&hash->value, bytes, (int64_t)size);
    hash->size += size;
}

void hash_number(struct hash *hash, int64_t number)
{
    hash->value = (hash->value ^ hash->value >> 29 ^ (uint64_t)number) * 0x9E3779B97F4A7C15U + 1;
}

void hash_text(struct hash *hash, const char *text)
{
    do
        hash_number(hash, (uint8_t)*text);
    while (*text++);
}

static void hash_file(struct hash *hash, const char *path)
{
    static uint8_t buffer[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        hash_bytes(hash, buffer, size);
    assert_int_equal(fclose(file), 0);
}

struct hash take_output(void)
{
    struct hash hash = { 0 };
    glob_t found = { 0 };
    assert_int_equal(glob("out*", 0, NULL, &found), 0);
    glob("out*/*", GLOB_APPEND, NULL, &found);
    for (size_t i = found.gl_pathc; i-- > 0;) {
        struct stat status;
        hash_text(&hash, found.gl_pathv[i]);
        if (stat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode))
            hash_file(&hash, found.gl_pathv[i]);
        assert_int_equal(remove(found.gl_pathv[i]), 0);
    }
    globfree(&found);
    return hash;
}

struct hash hash_of_report(void)
{
    struct hash hash = { 0 };
    for (int64_t i = 0; i < vtkp_report_int(context, VTKP_REPORT_ARRAYS, 0); i++) {
        for (int fact = VTKP_REPORT_PLACE; fact <= VTKP_REPORT_SLOT_BYTES; fact++)
            hash_number(&hash, vtkp_report_int(context, fact, i));
        for (int fact = VTKP_REPORT_NAME; fact <= VTKP_REPORT_CODEC; fact++) {
            const char *text = vtkp_report_text(context, fact, i);
            hash_text(&hash, text ? text : "");
        }
    }
    return hash;
}

bool start_case(const char *options)
{
    /* With sink-speed, codec=auto may choose libdeflate. */
    const struct {
        const char *option, *found, *recorded;
    } libraries[] = {
        { "codec=zlib", zlibVersion(), "1.2.13" },
        { "codec=libdeflate", LIBDEFLATE_VERSION_STRING, "1.14" },
        { "codec=auto", LIBDEFLATE_VERSION_STRING, "1.14" },
        /* LZ4 finds other matches on a big-endian processor. */
        { "codec=lz4", VTKP_BIG_ENDIAN ? "big-endian" : LZ4_versionString(), "1.9.4" },
        { "codec=lzma", lzma_version_string(), "5.4.1" },
    };
    for (size_t i = 0; i < VTKP_COUNT_OF(libraries); i++)
        if (strstr(options, libraries[i].option) &&
            strcmp(libraries[i].found, libraries[i].recorded) != 0) {
            print_message("skipped: the hashes of %s need version %s of its library, which is %s\n",
                          libraries[i].option, libraries[i].recorded, libraries[i].found);
            pins.has_skipped = true;
            return false;
        }
    assert_int_equal(vtkp_context_destroy(context), VTKP_OK);
    assert_int_equal(vtkp_context_create(&context), VTKP_OK);
    ASSERT_OK(vtkp_set_options(context, options));
    return true;
}

void open_pins(const char *list)
{
    memset(&pins, 0, sizeof pins);
    (void)snprintf(pins.path, sizeof pins.path, "%s/pins/hashes/%s.txt", TESTS_FOLDER, list);
    if (!getenv("VTKP_RECORD_PINS")) {
        pins.recorded = contents_of(pins.path);
        return;
    }
    pins.recording = fopen(pins.path, "w");
    assert_non_null(pins.recording);
}

/* Returns the rest of the line that starts with `name`, or NULL. */
static const char *recorded_for(const char *name)
{
    for (const char *at = pins.recorded.data; (at = strstr(at, name)); at++)
        if (at == pins.recorded.data || at[-1] == '\n')
            return at + strlen(name);
    return NULL;
}

static void check_line(const char *subject, const char *options, struct hash hash, const char *end)
{
    char name[LINE_SIZE], found[LINE_SIZE];
    (void)snprintf(name, sizeof name, "%s, %s: ", subject, options);
    (void)snprintf(found, sizeof found, "%" PRIu64 " bytes %016" PRIx64 "%s\n", hash.size,
                   hash.value, end);
    if (pins.recording) {
        assert_true(fprintf(pins.recording, "%s%s", name, found) > 0);
        return;
    }
    const char *recorded = recorded_for(name);
    pins.checked++;
    if (recorded && strncmp(recorded, found, strlen(found)) == 0)
        return;
    pins.differing++;
    recorded = recorded ? recorded : "nothing";
    print_error("differs: %s\n    recorded %.*s\n    found    %s", name,
                (int)strcspn(recorded, "\n"), recorded, found);
}

void check_pin(const char *subject, const char *options, struct hash hash)
{
    check_line(subject, options, hash, "");
}

void check_pin_and_report(const char *subject, const char *options, struct hash hash)
{
    char report[LINE_SIZE / 4];
    (void)snprintf(report, sizeof report, ", report %08" PRIx64, hash_of_report().value >> 32);
    check_line(subject, options, hash, report);
}

void close_pins(void)
{
    if (pins.recording) {
        assert_int_equal(fclose(pins.recording), 0);
        assert_false(pins.has_skipped);
        return;
    }
    if (pins.differing > 0)
        fail_msg("%d of %d cases differ from %s", pins.differing, pins.checked, pins.path);
    if (!pins.has_skipped)
        assert_int_equal(pins.checked, count_in(pins.recorded, "\n"));
}
