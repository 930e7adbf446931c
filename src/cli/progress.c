#include "cli/progress.h"

#include <stdbool.h>

#include "base/process.h"
#include "base/program.h"
#include "cli/escape.h"

/* Both are in seconds. The delay keeps short runs silent, and the interval is about as fast as the
 * eye can follow. */
static const double first_delay = 0.5, interval = 0.1;

static struct {
    char label[60];
    double due;
    bool is_shown;
    int64_t part, parts;
} line = { .parts = 1 };

static double now(void)
{
    return 1e-9 * (double)vtkp_nanoseconds();
}

static int show(void *user, int64_t done, int64_t total)
{
    (void)user;
    if (now() < line.due || total <= 0)
        return 0;
    const double parts_done = (double)line.part + (double)done / (double)total;
    (void)fprintf(stderr, "\r\x1B[K%3.0f%% ", 100.0 * parts_done / (double)line.parts);
    print_for_terminal(stderr, line.label);
    (void)fflush(stderr);
    line.is_shown = true;
    line.due = now() + interval;
    return 0;
}

void start_progress(vtkp_context *context)
{
    line.due = now() + first_delay;
    if (vtkp_errors_go_to_terminal())
        vtkp_set_progress(context, show, NULL);
}

void name_progress(const char *label)
{
    (void)snprintf(line.label, sizeof line.label, "%s", label);
}

void divide_progress(int64_t part, int64_t count)
{
    line.part = part;
    line.parts = count;
}

void clear_progress(void)
{
    if (line.is_shown)
        (void)fputs("\r\x1B[K", stderr);
    line.is_shown = false;
}
