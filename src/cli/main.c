#include <signal.h>
#include <stdbool.h>
#include <string.h>

#include "cli/arguments.h"

static const struct command *const commands[] = { &pack_command, NULL };

static int print_help(FILE *out)
{
    (void)fprintf(out, "vtkpress writes compressed VTK files that ParaView opens.\n");
    for (const struct command *const *command = commands; *command; command++)
        (void)fprintf(out, "\nusage: vtkpress %s %s [options]\n%s", (*command)->name,
                      (*command)->usage, (*command)->help);
    (void)fprintf(out, "\noptions:\n");
    print_options(out);
    (void)fprintf(out, "  --help, --version\n\nThe exit status is 0 for success, 1 for a failure "
                       "and 2 for wrong usage.\n");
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
    struct arguments arguments = { { NULL }, { NULL } };
    int status = parse_arguments(command, words, context, &arguments);
    if (status == SUCCEEDED)
        status = command->run(context, &arguments);
    vtkp_context_destroy(context);
    return status;
}

int main(int argc, char **argv)
{
    /* Both then come back as errors, which can be reported. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    if (argc < 2)
        return print_help(stderr);
    if (has_flag(argv + 1, "--help") || has_flag(argv + 1, "-h") || strcmp(argv[1], "help") == 0)
        return print_help(stdout);
    if (has_flag(argv + 1, "--version"))
        return printf("vtkpress %s\n", vtkp_version()) > 0 ? SUCCEEDED : FAILED;
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0)
            return run(*command, argv + 2);
    return complain(WRONG_USAGE, "unknown command '%s'", argv[1]);
}
