#include "write_case.h"

#include <errno.h>
#include <fcntl.h>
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

static void write_plainly(const char *path, const struct sample *sample)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (int64_t done = 0; done < sample->size;) {
        ssize_t written =
            file < 0 ? -1 : write(file, sample->bytes + done, (size_t)(sample->size - done));
        if (written <= 0)
            die("%s: %s", path, strerror(errno));
        done += written;
    }
    close(file);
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
    write->started = now();
    if (write->throttle.speed > 0)
        check(write->context, vtkp_write_callback(write->context, write->dataset, write_throttled,
                                                  correct_throttled, &write->throttle));
    else if (write->context)
        check(write->context, vtkp_write(write->context, write->dataset, write->path));
    else
        write_plainly(write->path, write->plain);
}

static void tidy_up(void *state)
{
    struct write_case *write = state;
    write->file_size = remove_file(write->path);
}

/* A virtual machine takes back memory that has been free for a second or two, and the next write
 * pays several times its usual cost to get it again. So a slow writer leaves warm pages behind. */
static void tidy_up_and_warm(void *state)
{
    struct write_case *write = state;
    tidy_up(write);
    static double largest;
    largest = VTKP_MAX(largest, write->file_size);
    if (now() - write->started < 0.25)
        return;
    /* Never touched, so that it takes no memory. */
    struct sample filler = { .size = (int64_t)(1.1 * largest) };
    filler.bytes = calloc((size_t)filler.size, 1);
    if (filler.bytes) {
        write_plainly(write->path, &filler);
        remove_file(write->path);
    }
    free(filler.bytes);
}

struct contender contender_for(struct write_case *write, int number)
{
    name_file(write->path, number);
    if (write->overwrites)
        run_write(write);
    bool leaves_nothing = write->overwrites || write->throttle.speed > 0;
    return (struct contender){ run_write, leaves_nothing ? NULL : tidy_up_and_warm, write, 0 };
}

void race_writes(struct write_case *writes, int count, int runs)
{
    struct contender *contenders = allocate(sizeof *contenders * (size_t)count);
    for (int i = 0; i < count; i++)
        contenders[i] = contender_for(&writes[i], i);
    race(contenders, count, runs);
    for (int i = 0; i < count; i++) {
        if (writes[i].overwrites)
            tidy_up(&writes[i]);
        writes[i].seconds = contenders[i].seconds;
        vtkp_context_destroy(writes[i].context);
    }
    free(contenders);
}

vtkp_dataset *image_of(const vtkp_array *array, int64_t side)
{
    const int64_t cube[3] = { side, side, side },
                  line[3] = { array->extent[0] * array->extent[1], 1, 1 };
    vtkp_context *context = new_context("%s", "");
    vtkp_dataset *image;
    check(context, vtkp_image_create(context, side > 0 ? cube : line, NULL, NULL, &image));
    vtkp_add_point_array(image, "values", array);
    vtkp_context_destroy(context);
    return image;
}
