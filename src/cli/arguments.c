#include "cli/arguments.h"

#include <stdarg.h>
#include <string.h>

#include "base/options.h"
#include "base/words.h"
#include "block/settings.h"
#include "cli/escape.h"
#include "cli/progress.h"
#include "context/context.h"

int complain(int status, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    clear_progress();
    (void)fflush(stdout);
    (void)fputs("vtkpress: ", stderr);
    print_for_terminal(stderr, text);
    (void)fputs(status == WRONG_USAGE ? " (see --help)\n" : "\n", stderr);
    return status;
}

/* Tells whether the command takes the option. If the command is NULL, tells whether any does. */
static bool applies(const struct command *command, int key)
{
    const enum vtkp_option_use use = vtkp_use_of_option(key);
    if (!command)
        return use != VTKP_FOR_SOLVERS;
    return use == VTKP_FOR_ANY_WORK || (use == VTKP_FOR_WRITING && command->writes) ||
           (use == VTKP_FOR_CONVERTING && command->converts) ||
           key == command->further_options[0] || key == command->further_options[1];
}

struct flag {
    const char *name;
    size_t length;
};

static bool is_named(struct flag flag, const char *name)
{
    return name && strlen(name) == flag.length && strncmp(name, flag.name, flag.length) == 0;
}

/* Returns the flag's position among the command's own, or -1 if it is not one of them. */
static int own_flag(const struct command *command, struct flag flag)
{
    for (int i = 0; i < MOST_FLAGS; i++)
        if (is_named(flag, command->flags[i]))
            return i;
    return -1;
}

static int set_option(vtkp_context *context, int key, const char *value)
{
    const char *name = vtkp_option_info(key, VTKP_OPTION_NAME);
    char text[128];
    if (strchr(value, '=') || snprintf(text, sizeof text, "%s=%s", name, value) >= (int)sizeof text)
        return complain(WRONG_USAGE, "--%s cannot be '%s'", name, value);
    int status = vtkp_set_options(context, text);
    if (status != VTKP_OK)
        return complain(status == VTKP_ERROR_ARGUMENT ? WRONG_USAGE : FAILED, "%s",
                        vtkp_message(context));
    return SUCCEEDED;
}

/* Takes "--name value" or "--name=value", and leaves `*words` at the last word that it used. */
static int parse_flag(const struct command *command, char ***words, vtkp_context *context,
                      struct arguments *arguments)
{
    const char *word = **words;
    struct flag flag = { word + 2, word[1] == '-' ? strcspn(word + 2, "=") : 0 };
    int own = own_flag(command, flag), key = vtkp_find_option(flag.name, flag.length);
    if (own < 0 && (key == 0 || !applies(NULL, key)))
        return complain(WRONG_USAGE, "unknown option '%s'", word);
    if (own < 0 && !applies(command, key))
        return complain(WRONG_USAGE, "--%.*s does not apply to %s", (int)flag.length, flag.name,
                        command->name);
    const char *value = "on";
    if (flag.name[flag.length] == '=')
        value = flag.name + flag.length + 1;
    else if (own >= 0 ? !(command->switches >> own & 1) : !vtkp_is_switch(key))
        value = *++*words;
    if (!value)
        return complain(WRONG_USAGE, "%s needs a value", word);
    if (own < 0)
        return set_option(context, key, value);
    int word_index =
        command->switches >> own & 1 ? vtkp_find_word(VTKP_FLAG_WORDS, value, strlen(value)) : 1;
    if (word_index < 0)
        return complain(WRONG_USAGE, "--%s takes off|on, not '%s'", command->flags[own], value);
    /* The words for off have even positions in their list, and those for on odd ones. */
    arguments->flags[own] = word_index % 2 ? value : NULL;
    return SUCCEEDED;
}

int parse_arguments(const struct command *command, char **words, vtkp_context *context,
                    struct arguments *arguments)
{
    int operands = 0;
    arguments->operands = words;
    for (bool takes_flags = true; *words; words++) {
        int status = SUCCEEDED;
        if (takes_flags && strcmp(*words, "--") == 0)
            takes_flags = false;
        else if (takes_flags && (*words)[0] == '-' && (*words)[1])
            status = parse_flag(command, &words, context, arguments);
        else if (operands < command->operand_count || command->takes_more)
            arguments->operands[operands++] = *words;
        else
            status = complain(WRONG_USAGE, "unexpected argument '%s'", *words);
        if (status != SUCCEEDED)
            return status;
    }
    arguments->operands[operands] = NULL;
    if (operands < command->operand_count)
        return complain(WRONG_USAGE, "usage: vtkpress %s %s", command->name, command->usage);
    /* A level that the codec lacks shows only once all options are resolved together. */
    const struct vtkp_call call = vtkp_call_of(context);
    return vtkp_resolve_settings(&call, &(struct vtkp_settings){ 0 }) == VTKP_OK
               ? SUCCEEDED
               : complain(WRONG_USAGE, "%s", vtkp_message(context));
}

void print_options(FILE *out, const struct command *command)
{
    for (int key = 1; vtkp_option_info(key, VTKP_OPTION_NAME); key++)
        if (applies(command, key))
            (void)fprintf(out, "  --%s%s%s  (default: %s)\n      %s\n",
                          vtkp_option_info(key, VTKP_OPTION_NAME), vtkp_is_switch(key) ? "" : " ",
                          vtkp_is_switch(key) ? "[=off]"
                                              : vtkp_option_info(key, VTKP_OPTION_VALUES),
                          vtkp_option_info(key, VTKP_OPTION_DEFAULT),
                          vtkp_option_info(key, VTKP_OPTION_HELP));
}
