/* Numbers as text that is the same in every locale, and arithmetic that is the same in every host.
 */
#ifndef VTKP_BASE_NUMBER_H
#define VTKP_BASE_NUMBER_H

#include <fenv.h>

#include "base/bits.h"

/* Holds any number below, with its NUL. */
enum { VTKP_NUMBER_CAPACITY = 32 };

/* Rounds to nearest, with traps and flush-to-zero off, until the matching call. */
VTKP_INLINE void vtkp_enter_default_arithmetic(fenv_t *host)
{
    fegetenv(host);
    fesetenv(FE_DFL_ENV);
}

VTKP_INLINE void vtkp_leave_default_arithmetic(const fenv_t *host)
{
    fesetenv(host);
}

/* These look only at bits, so they raise nothing and ignore flush-to-zero. */
bool vtkp_is_finite(double value);
bool vtkp_is_nan(double value);
bool vtkp_is_before(double a, double b);

/* A short text that reads back as the same value. Both return the length. */
size_t vtkp_format_real(char *text, double value, bool is_float32);
size_t vtkp_format_integer(char *text, uint64_t magnitude, bool is_negative);

/* Reads all of `length` characters as a finite decimal number, with optional spaces around it. */
bool vtkp_parse_real(const char *text, size_t length, double *value);

/* The same without the spaces, for a caller that has entered the default arithmetic. */
bool vtkp_parse_decimal(const char *text, size_t length, bool is_float32, double *value);

#endif
