#include "write_case.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void name_file(char path[4096], int number)
{
    (void)snprintf(path, 4096, "%s/vtkpress-bench-%ld-%d", options.folder, (long)getpid(), number);
}

double remove_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || unlink(path) != 0)
        die("%s: %s", path, strerror(errno));
    return (double)status.st_size;
}

int write_throttled(void *throttle, const void *bytes, int64_t size)
{
    (void)bytes;
    pass_throttle(throttle, size);
    return 0;
}

int correct_throttled(void *throttle, const void *bytes, int64_t size, int64_t position)
{
    (void)position;
    return write_throttled(throttle, bytes, size);
}

static void run_write(void *state)
{
    struct write_case *write = state;
    const struct library *library = write->library;
    write->started = now();
    if (write->throttle.speed > 0)
        check_in(library, write->context,
                 library->write_callback(write->context, write->dataset, write_throttled,
                                         correct_throttled, &write->throttle));
    else if (write->context)
        check_in(library, write->context,
                 library->write(write->context, write->dataset, write->path));
    else if (!write_plainly(write->path, write->plain, write->style, write->syncs))
        die("%s: this system has no %s", write->path, plain_names[write->style]);
}

static void tidy_up(void *state)
{
    struct write_case *write = state;
    write->file_size = remove_file(write->path);
}

/* A virtual machine takes back large pages that have been free for a moment, and the next write
 * pays several times its usual cost to get them again. So a slow writer leaves warm pages behind,
 * both small and large. */
static void tidy_up_and_warm(void *state)
{
    struct write_case *write = state;
    tidy_up(write);
    static double largest;
    largest = VTKP_MAX(largest, write->file_size);
    if (now() - write->started < 0.1)
        return;
    /* Never touched, so that it takes no memory. */
    struct sample filler = { .size = (int64_t)(1.25 * largest) };
    filler.bytes = calloc((size_t)filler.size, 1);
    if (filler.bytes && write_plainly(write->path, &filler, IN_PIECES, false))
        remove_file(write->path);
    free(filler.bytes);
}

struct contender contender_for(struct write_case *write, int number)
{
    name_file(write->path, number);
    if (!write->library)
        write->library = &this_library;
    if (write->overwrites)
        run_write(write);
    bool leaves_nothing = write->overwrites || write->throttle.speed > 0;
    return (struct contender){ run_write, leaves_nothing ? NULL : tidy_up_and_warm, write, 0 };
}

void race_writes(struct write_case *writes, int count, int runs)
{
    struct contender *contenders = allocate(sizeof *contenders * (size_t)count);
    int slow_count = 0;
    for (int i = 0; i < count; i++) {
        contenders[i] = contender_for(&writes[i], i);
        slow_count += writes[i].is_slow;
    }
    race_in_changing_order(contenders, count, runs, slow_count);
    for (int i = 0; i < count; i++) {
        if (writes[i].overwrites)
            tidy_up(&writes[i]);
        writes[i].seconds = contenders[i].seconds;
        writes[i].library->context_destroy(writes[i].context);
    }
    free(contenders);
}

vtkp_dataset *image_of(const vtkp_array *array, int64_t side)
{
    return image_in(&this_library, array, side);
}
