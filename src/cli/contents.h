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
    int64_t tuples; /* It is VTKP_NO_ANSWER if the array cannot be counted. */
};

struct array_facts facts_of(vtkp_reader *reader, int64_t array);

/* Queries an integer or a real fact, and returns NaN if the file has no answer. */
double number_of(vtkp_reader *reader, int fact, int64_t index);

/* Tells whether the file is a multiblock or a series, whose contents are in its parts. */
bool is_collection(vtkp_reader *reader);

/* Tells whether a part of a collection has contents, rather than being empty or a mere group. */
bool has_file(vtkp_reader *reader, int64_t part);

/* Complains with the context's message unless the status is VTKP_OK, and gives the exit status. */
int outcome_of(const vtkp_context *context, int status);

#endif
