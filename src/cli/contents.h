/* What the commands that read have in common. */
#ifndef VTKP_CLI_CONTENTS_H
#define VTKP_CLI_CONTENTS_H

#include <stdbool.h>

#include "cli/arguments.h"

#define PLACE_NAMES "point|cell|field|geometry"
extern const char *const place_names[];

struct array_facts {
    const char *name;
    int place, type, components;
    int64_t tuples; /* VTKP_NO_ANSWER on failure */
};

struct array_facts facts_of(vtkp_reader *reader, int64_t array);

/* A fact of either kind of number, or NaN. */
double number_of(vtkp_reader *reader, int fact, int64_t index);

/* Whether it is a .vtm or a .pvd, whose contents are in its parts. */
bool is_collection(vtkp_reader *reader);

/* Complains with the context's message unless the status is VTKP_OK, and gives the exit status. */
int outcome_of(const vtkp_context *context, int status);

#endif
