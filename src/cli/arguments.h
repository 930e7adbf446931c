/* The command line: flags from the library's option table, and a command's own. */
#ifndef VTKP_CLI_ARGUMENTS_H
#define VTKP_CLI_ARGUMENTS_H

#include <stdbool.h>
#include <stdio.h>
#include <vtkpress/vtkpress.h>

#include "base/bits.h"

enum exit_status { SUCCEEDED = 0, FAILED = 1, WRONG_USAGE = 2 };

enum { MOST_FLAGS = 4 };

struct arguments {
    char **operands; /* A NULL follows the last operand. */
    /* The values of the command's own flags, in the order in which it lists them. A flag that is
     * absent or switched off is NULL. */
    const char *flags[MOST_FLAGS];
};

struct command {
    const char *name;
    const char *usage, *help;
    int operand_count;
    /* It takes any number of operands beyond `operand_count`. */
    bool takes_more;
    bool writes;            /* It writes VTK files, and takes the options for that. */
    bool converts;          /* It takes the options that only vtkp_convert() uses. */
    int further_options[2]; /* These are the keys of other options that it takes, or 0. */
    const char *flags[MOST_FLAGS];
    unsigned switches; /* Bit i is set if flag i takes no value. */
    int (*run)(vtkp_context *context, const struct arguments *arguments);
};

extern const struct command pack_command, convert_command, info_command, check_command,
    extract_command, diff_command;

/* Prints "vtkpress: ..." as one line, and returns `status`. */
VTKP_PRINTF(2, 3) int complain(int status, const char *format, ...);

/* Sets the library's options on the context, and moves the operands to the front of `words`. */
int parse_arguments(const struct command *command, char **words, vtkp_context *context,
                    struct arguments *arguments);

/* Prints the options that a command takes, or those of all commands if it is NULL. */
void print_options(FILE *out, const struct command *command);

#endif
