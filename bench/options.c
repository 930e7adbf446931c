/* The flags that all benchmark programs take. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

struct bench_options options = {
    .folder = ".", .bound = "1e-3", .settings = "", .size = 256, .threads = 1
};

static bool parse_count(const char *text, int most, int *count)
{
    char *end;
    long value = strtol(text, &end, 10);
    *count = (int)value;
    return *end == '\0' && value >= 1 && value <= most;
}

static bool set_option(const char *flag, const char *value)
{
    if (strcmp(flag, "--size") == 0)
        return parse_count(value, 2048, &options.size);
    if (strcmp(flag, "--runs") == 0)
        return parse_count(value, 10000, &options.runs);
    if (strcmp(flag, "--threads") == 0)
        return parse_count(value, 4096, &options.threads);
    if (strcmp(flag, "--corpus") == 0)
        options.corpus = value;
    else if (strcmp(flag, "--dir") == 0)
        options.folder = value;
    else if (strcmp(flag, "--file") == 0)
        options.file = value;
    else if (strcmp(flag, "--bound") == 0)
        options.bound = value;
    else if (strcmp(flag, "--options") == 0)
        options.settings = value;
    else if (strcmp(flag, "--earlier") == 0)
        options.earlier = value;
    else if (strcmp(flag, "--only") == 0)
        options.only = value;
    else
        return false;
    return true;
}

bool parse_options(char **words)
{
    for (; *words; words++) {
        if (strcmp(*words, "--csv") == 0) {
            options.as_csv = true;
        } else if (strcmp(*words, "--fastest") == 0) {
            options.takes_fastest = true;
        } else if (words[1] && set_option(words[0], words[1])) {
            words++;
        } else {
            (void)fprintf(stderr, "vtkpress-bench: unknown option, or wrong value for, '%s'\n",
                          *words);
            return false;
        }
    }
    return true;
}
