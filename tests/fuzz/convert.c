/* libFuzzer target: a conversion that fails to a new name changes nothing, and one that succeeds
 * keeps all values and leaves no temporary.
 *
 * The first byte chooses the options. The rest is up to four files, with a form feed between two.
 * They are named a, b, c and d, and the first is converted. */
#define _GNU_SOURCE /* nftw */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "digest.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

enum { MOST_FILES = 4, MOST_DESCRIPTORS = 8 };
enum { FORM_BITS = 3, IS_IN_PLACE = 4, NARROWS = 8, ROUNDS = 16, SKIPS = 32 };

static vtkp_context *context;
static char folder[] = "scratch-XXXXXX";
static int entries;

static void require(bool condition)
{
    if (condition)
        return;
    (void)fprintf(stderr, "%s\n", vtkp_message(context));
    abort();
}

static int remove_entry(const char *path, const struct stat *facts VTKP_UNUSED,
                        int kind VTKP_UNUSED, struct FTW *place)
{
    require(path[place->base] != '.');
    entries += place->level > 0;
    return remove(path);
}

static int save_files(const uint8_t *at, const uint8_t *end)
{
    int count = 0;
    for (; count < MOST_FILES && at < end; count++) {
        const uint8_t *stop = memchr(at, '\f', (size_t)(end - at));
        size_t size = (size_t)((stop && count + 1 < MOST_FILES ? stop : end) - at);
        char path[32];
        (void)snprintf(path, sizeof path, "%s/%c", folder, 'a' + count);
        FILE *file = fopen(path, "wb");
        require(file && fwrite(at, 1, size, file) == size && fclose(file) == 0);
        at += VTKP_MIN(size + 1, (size_t)(end - at));
    }
    return count;
}

/* Adds the values of all datasets below the reader to the digest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int digest_tree(vtkp_reader *reader, uint64_t *digest)
{
    uint64_t own = 0;
    int status = digest_arrays(context, reader, &own);
    *digest = *digest * 31 + own;
    for (int64_t i = 0; status == VTKP_OK && i < vtkp_query_int(reader, VTKP_QUERY_PART_COUNT, 0);
         i++) {
        vtkp_reader *part = NULL;
        if (vtkp_query_text(reader, VTKP_QUERY_PART_FILE, i))
            status = vtkp_reader_open_part(reader, i, &part);
        if (part)
            status = digest_tree(part, digest);
        vtkp_reader_close(part);
    }
    return status;
}

static bool digest_file(const char *path, uint64_t *digest)
{
    vtkp_reader *reader;
    int status = vtkp_reader_open(context, path, &reader);
    if (status == VTKP_OK)
        status = digest_tree(reader, digest);
    vtkp_reader_close(reader);
    return status == VTKP_OK;
}

/* An index could name any file of the machine, and the plan says beforehand if it does. */
static bool stays_in_folder(const char *in, const char *out)
{
    vtkp_set_int(context, VTKP_OPT_DRY_RUN, 1);
    bool stays = vtkp_convert(context, in, out) == VTKP_OK;
    vtkp_set_int(context, VTKP_OPT_DRY_RUN, 0);
    for (int64_t i = 0; stays && i < vtkp_report_int(context, VTKP_REPORT_PLAN_FILES, 0); i++)
        stays = strstr(vtkp_report_text(context, VTKP_REPORT_PLAN_PATH, i), folder) != NULL;
    return stays;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static const char *const forms[] = { "encoding=raw codec=fast", "encoding=ascii",
                                         "encoding=inline codec=zlib",
                                         "encoding=base64 codec=none" };
    if (size == 0)
        return 0;
    const int choice = input[0];
    vtkp_context_create(&context);
    vtkp_set_options(context, forms[choice & FORM_BITS]);
    vtkp_set_options(context, choice & NARROWS ? "store=f32" : "");
    vtkp_set_options(context, choice & ROUNDS ? "rel-error=1e-2" : "");
    vtkp_set_int(context, VTKP_OPT_SKIP_UNREADABLE, (choice & SKIPS) != 0);

    (void)snprintf(folder, sizeof folder, "scratch-XXXXXX");
    require(mkdtemp(folder) != NULL);
    int files = save_files(input + 1, input + size);
    char in[32], out[32];
    (void)snprintf(in, sizeof in, "%s/a", folder);
    (void)snprintf(out, sizeof out, "%s/%s", folder, choice & IS_IN_PLACE ? "a" : "out.xml");
    uint64_t before = 0, after = 0;
    bool was_sound = digest_file(in, &before);
    bool is_converted = stays_in_folder(in, out) && vtkp_convert(context, in, out) == VTKP_OK;
    if (was_sound && !(choice & SKIPS)) {
        require(digest_file(is_converted ? out : in, &after));
        require(before == after || choice & (NARROWS | ROUNDS));
    }
    entries = 0;
    require(nftw(folder, remove_entry, MOST_DESCRIPTORS, FTW_PHYS | FTW_DEPTH) == 0);
    require(entries == files || (is_converted && !(choice & IS_IN_PLACE)));
    vtkp_context_destroy(context);
    return 0;
}
