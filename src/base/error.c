#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LONGEST_PATH = 4096,
    /* A subject that does not fit loses its middle, since its start says what kind of thing it is,
     * and its end which one. */
    KEPT_START = 24,
};

void vtkp_set_error(struct vtkp_error *error, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void vtkp_set_system_error(struct vtkp_error *error, int number, const char *action)
{
    char cause[128];
#ifdef _WIN32
    bool is_known = number > 0 && strerror_s(cause, sizeof cause, number) == 0;
#else
    bool is_known = number > 0 && strerror_r(number, cause, sizeof cause) == 0;
#endif
    if (!is_known)
        (void)snprintf(cause, sizeof cause, "error %d", number);
    vtkp_set_error(error, VTKP_ERROR_IO, "cannot %s: %s", action, cause);
}

static size_t next_character(const char *text, size_t at)
{
    while (((uint8_t)text[at] & 0xC0) == 0x80)
        at++;
    return at;
}

int vtkp_blame(struct vtkp_error *error, int status, const char *format, ...)
{
    if (status == VTKP_OK)
        return status;
    char subject[LONGEST_PATH];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);

    const struct vtkp_error cause = *error;
    /* The subject gets half of what is left, since callers further up have subjects too. */
    size_t capacity = (sizeof error->message - strlen(cause.message)) / 2;
    size_t length = strlen(subject);
    if (length + sizeof ": " <= capacity)
        vtkp_set_error(error, status, "%s: %s", subject, cause.message);
    else if (capacity >= (size_t)2 * KEPT_START)
        vtkp_set_error(
            error, status, "%.*s...%s: %s", (int)next_character(subject, KEPT_START), subject,
            subject + next_character(subject, length - capacity + KEPT_START + 8), cause.message);
    return status;
}
