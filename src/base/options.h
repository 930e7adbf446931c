/* The one table of options, and its two front ends: numbers and text. */
#ifndef VTKP_BASE_OPTIONS_H
#define VTKP_BASE_OPTIONS_H

#include "base/thread.h"

enum { VTKP_OPTION_END = VTKP_OPT_LOCAL_LINK_SPEED + 1, VTKP_ALL_BITS = 52 };

/* These spell a flag. A word at an odd position turns it on. */
#define VTKP_FLAG_WORDS "off|on|0|1|no|yes|false|true"

enum vtkp_scope { VTKP_ON_CONTEXT = 1, VTKP_ON_ARRAY = 2 };

/* The work that heeds an option. A command offers the options of the work that it does. */
enum vtkp_option_use {
    VTKP_FOR_ANY_WORK,
    VTKP_FOR_WRITING,
    VTKP_FOR_CONVERTING,
    VTKP_FOR_SOLVERS /* background writes, series, MPI, streams and links */
};

/* Returns the key of the option of that name, or 0. */
int vtkp_find_option(const char *name, size_t length);

enum vtkp_option_use vtkp_use_of_option(int key);

/* Tells whether the key is that of an option whose values are off and on. */
bool vtkp_is_switch(int key);

/* All zeros means that nothing is given. */
struct vtkp_options {
    int64_t values[VTKP_OPTION_END]; /* of a real, its bits */
    bool is_given[VTKP_OPTION_END];
    struct vtkp_cpu_set cpus;
};

/* The value that was given, or else the default. */
int64_t vtkp_option(const struct vtkp_options *options, int key);
double vtkp_real_option(const struct vtkp_options *options, int key);

/* The same for a key that a user gives. One of the places is NULL. */
int vtkp_options_get(const struct vtkp_options *options, int key, int64_t *whole, double *real,
                     struct vtkp_error *error);

int vtkp_options_set_real(struct vtkp_options *options, enum vtkp_scope scope, int key,
                          double value, struct vtkp_error *error);
int vtkp_options_set(struct vtkp_options *options, enum vtkp_scope scope, int key, int64_t value,
                     struct vtkp_error *error);

/* May have set some options when it fails. */
int vtkp_options_parse(struct vtkp_options *options, enum vtkp_scope scope, const char *text,
                       struct vtkp_error *error);

void vtkp_options_merge(struct vtkp_options *options, const struct vtkp_options *changes);

/* The key of the option that makes values inexact, or 0. Checking refuses more than one. */
int vtkp_error_mode(const struct vtkp_options *options);
int vtkp_check_error_mode(const struct vtkp_options *options, struct vtkp_error *error);

#endif
