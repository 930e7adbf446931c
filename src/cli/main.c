#include <errno.h>
#include <string.h>

#include "base/program.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/progress.h"

static const struct command *const commands[] = {
    &pack_command,    &convert_command, &info_command, &check_command,
    &extract_command, &diff_command,    NULL
};

static const struct command *find_command(const char *name)
{
    const struct command *const *command = commands;
    while (*command && !(name && strcmp(name, (*command)->name) == 0))
        command++;
    return *command;
}

/* Prints the help of one command if `only` names it, or else that of all. */
static int print_help(FILE *out, const char *only)
{
    const struct command *chosen = find_command(only);
    (void)fprintf(out, "vtkpress writes, reads and converts compressed VTK files.\n");
    for (const struct command *const *command = commands; *command; command++)
        if (!chosen || chosen == *command)
            (void)fprintf(out, "\nusage: vtkpress %s %s [options]\n%s", (*command)->name,
                          (*command)->usage, (*command)->help);
    (void)fprintf(out, "\noptions:\n");
    print_options(out, chosen);
    (void)fprintf(out,
                  "  --help, --version\n\nThe exit status is 0 for success, 1 for a failure or a "
                  "difference, and 2 for wrong usage.\n");
    return out == stdout ? SUCCEEDED : WRONG_USAGE;
}

static bool has_flag(char **words, const char *flag)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, flag) == 0)
            return true;
    return false;
}

static int run(const struct command *command, char **words)
{
    vtkp_context *context;
    if (vtkp_context_create(&context) != VTKP_OK)
        return complain(FAILED, "out of memory");
    struct arguments arguments = { NULL, { NULL } };
    int status = parse_arguments(command, words, context, &arguments);
    enable_vtkhdf(context);
    start_progress(context);
    if (status == SUCCEEDED)
        status = command->run(context, &arguments);
    clear_progress();
    vtkp_context_destroy(context);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        return complain(FAILED, "cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv)
{
    argv = vtkp_start_program(argv);
    if (!argv)
        return complain(FAILED, "out of memory");
    if (argc < 2)
        return print_help(stderr, NULL);
    if (has_flag(argv + 1, "--help") || has_flag(argv + 1, "-h") || strcmp(argv[1], "help") == 0)
        return print_help(stdout, find_command(argv[1]) ? argv[1] : argv[2]);
    if (has_flag(argv + 1, "--version"))
        return printf("vtkpress %s\n", vtkp_version()) > 0 ? SUCCEEDED : FAILED;
    const struct command *command = find_command(argv[1]);
    if (!command)
        return complain(WRONG_USAGE, "unknown command '%s'", argv[1]);
    hand_over_for_vtkhdf(argv, command->converts);
    return run(command, argv + 2);
}
