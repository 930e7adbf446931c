#define _GNU_SOURCE /* MAP_ANONYMOUS, memmem and nftw */
#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/mman.h>
#include <unistd.h>

struct possession {
    struct possession *earlier;
    vtkp_dataset *dataset;
    max_align_t memory[];
};

vtkp_context *context;
static struct possession *possessions;
static char folder[32];

int start_test(void **state)
{
    (void)state;
    (void)snprintf(folder, sizeof folder, "scratch-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) != 0 || vtkp_context_create(&context) != VTKP_OK;
}

static int visit_files(int (*action)(const char *))
{
    DIR *here = opendir(".");
    int count = 0;
    for (struct dirent *entry; here && (entry = readdir(here));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            count += !action || action(entry->d_name) == 0;
    return here && closedir(here) == 0 ? count : -1;
}

int end_test(void **state)
{
    (void)state;
    vtkp_context_destroy(context);
    while (possessions) {
        struct possession *latest = possessions;
        possessions = latest->earlier;
        vtkp_dataset_destroy(latest->dataset);
        free(latest);
    }
    visit_files(remove);
    return chdir("..") != 0 || rmdir(folder) != 0;
}

void expect_status(int status, int expected, const char *words, const char *file, int line)
{
    if (status == expected && strstr(vtkp_message(context), words))
        return;
    print_error("expected status %d with \"%s\", but got %d with \"%s\"\n", expected, words, status,
                vtkp_message(context));
    _fail(file, line);
}

void *test_memory(size_t size)
{
    struct possession *made = calloc(1, sizeof *made + size);
    if (!made)
        abort();
    made->earlier = possessions;
    possessions = made;
    return made->memory;
}

void *pattern_of(int pattern, int value_size, size_t size)
{
    uint8_t *bytes = test_memory(size);
    fill_pattern(pattern, value_size, size, bytes, size);
    return bytes;
}

uint8_t *reordered(const void *values, size_t size, size_t value_size)
{
    uint8_t *copy = test_memory(size);
    vtkp_swap_bytes(copy, values, size, VTKP_BIG_ENDIAN ? value_size : 1);
    return copy;
}

vtkp_dataset *owned(vtkp_dataset *dataset)
{
    test_memory(0);
    return possessions->dataset = dataset;
}

struct fenced fenced_memory(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = (size + page - 1) / page * page;
    uint8_t *pages = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, size, PROT_READ | PROT_WRITE), 0);
    return (struct fenced){ pages + page, pages + page + size };
}

void free_fenced(struct fenced memory)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap(memory.start - page, (size_t)(memory.end - memory.start) + 2 * page);
}

vtkp_dataset *image_of(vtkp_array array)
{
    vtkp_dataset *image;
    ASSERT_OK(vtkp_image_create(context,
                                DIMS(array.extent[0] * array.extent[1] * array.extent[2], 1, 1),
                                NULL, NULL, &image));
    vtkp_add_point_array(image, "values", &array);
    return owned(image);
}

struct bytes written(const vtkp_dataset *dataset)
{
    void *data;
    int64_t size;
    ASSERT_OK(vtkp_write_memory(context, dataset, &data, &size));
    struct bytes file = { memcpy(test_memory((size_t)size + 1), data, (size_t)size), (size_t)size };
    vtkp_free(context, data);
    return file;
}

struct bytes contents_of(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("%s is missing", path);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t size = (size_t)ftell(file);
    struct bytes contents = { test_memory(size + 1), size };
    rewind(file);
    assert_int_equal(fread(contents.data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return contents;
}

void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void assert_same(struct bytes a, struct bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.data, b.data, a.size) == 0);
}

int count_files(void)
{
    return visit_files(NULL);
}

int remove_files(void)
{
    return visit_files(remove);
}

static int hidden_files;

static int remove_entry(const char *path, const struct stat *facts VTKP_UNUSED,
                        int kind VTKP_UNUSED, struct FTW *place)
{
    if (strcmp(path, ".") == 0)
        return 0;
    hidden_files += path[place->base] == '.';
    return remove(path);
}

void remove_tree(const char *path)
{
    enum { MOST_DESCRIPTORS = 8 };
    if (access(path, F_OK) == 0)
        assert_int_equal(nftw(path, remove_entry, MOST_DESCRIPTORS, FTW_PHYS | FTW_DEPTH), 0);
}

int clear_folder(void)
{
    hidden_files = 0;
    remove_tree(".");
    return hidden_files;
}

int count_in(struct bytes text, const char *words)
{
    int count = 0;
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), words, strlen(words)));)
        count += at++ < end;
    return count;
}

static const char *after(const char *text, const char *words)
{
    const char *found = strstr(text, words);
    if (!found)
        fail_msg("the file lacks %s", words);
    return found + strlen(words);
}

const uint8_t *appended_array(struct bytes file, const char *name)
{
    char attribute[64];
    (void)snprintf(attribute, sizeof attribute, " Name=\"%s\"", name);
    long long offset = strtoll(after(after(file.data, attribute), "offset=\""), NULL, 10);
    return (const uint8_t *)after(after(file.data, "<AppendedData"), "_") + offset;
}

int append_to_bytes(void *user, const void *data, int64_t size)
{
    struct bytes *file = user;
    memcpy(file->data + file->size, data, (size_t)size);
    file->size += (size_t)size;
    return 0;
}

int write_into_bytes(void *user, const void *data, int64_t size, int64_t position)
{
    struct bytes *file = user;
    if (position < 0 || (size_t)(position + size) > file->size)
        return -1;
    memcpy(file->data + position, data, (size_t)size);
    return 0;
}

bool use_codec(int codec)
{
    if (vtkp_set_int(context, VTKP_OPT_CODEC, codec) == VTKP_OK)
        return true;
    print_message("skipped: %s\n", vtkp_message(context));
    return false;
}
