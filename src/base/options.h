/* The one table of options, and its two front ends: numbers and text. */
#ifndef VTKP_BASE_OPTIONS_H
#define VTKP_BASE_OPTIONS_H

#include "base/error.h"

enum { VTKP_OPTION_END = VTKP_OPT_STATIC + 1 };

enum vtkp_scope { VTKP_ON_CONTEXT = 1, VTKP_ON_ARRAY = 2 };

/* All zeros means that nothing is given. */
struct vtkp_options {
    int64_t values[VTKP_OPTION_END];
    bool is_given[VTKP_OPTION_END];
};

int vtkp_check_option_key(int key, enum vtkp_scope scope, struct vtkp_error *error);

/* The value that was given, or else the default. */
int64_t vtkp_option(const struct vtkp_options *options, int key);

int vtkp_options_set(struct vtkp_options *options, enum vtkp_scope scope, int key, int64_t value,
                     struct vtkp_error *error);

/* May have set some options when it fails. */
int vtkp_options_parse(struct vtkp_options *options, enum vtkp_scope scope, const char *text,
                       struct vtkp_error *error);

void vtkp_options_merge(struct vtkp_options *options, const struct vtkp_options *changes);

#endif
