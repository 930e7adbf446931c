/* Reads JSON from memory, one token after another. Like ParaView, it allows comments, and a comma
 * before a closing bracket. */
#ifndef VTKP_READ_SERIES_JSON_H
#define VTKP_READ_SERIES_JSON_H

#include "base/buffer.h"

struct vtkp_json {
    const char *text, *at, *end; /* A NUL follows the end. */
    struct vtkp_buffer string;   /* It has the latest string or key. */
    struct vtkp_error *error;
};

/* Says that something else is due here, and names the line and the column. */
int vtkp_json_expected(struct vtkp_json *json, const char *what);

/* Gives the first character of the next token. */
char vtkp_json_peek(struct vtkp_json *json);

/* Moves to the next member of the object or list that `bracket` opens. `count` starts at 0, before
 * that bracket, and becomes -1 after the closing one. In an object, it also reads the key. */
int vtkp_json_next(struct vtkp_json *json, char bracket, int64_t *count);

int vtkp_json_string(struct vtkp_json *json);

/* The number may also stand in quotes. */
int vtkp_json_number(struct vtkp_json *json, double *number);

/* Passes over any value. */
int vtkp_json_pass(struct vtkp_json *json);

#endif
