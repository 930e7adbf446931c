/* A status with its message. Callers add what they were doing as the failure travels up. */
#ifndef VTKP_BASE_ERROR_H
#define VTKP_BASE_ERROR_H

#include <inttypes.h>
#include <vtkpress/vtkpress.h>

#include "base/bits.h"

struct vtkp_error {
    int status;
    char message[1024];
};

VTKP_PRINTF(3, 4)
void vtkp_set_error(struct vtkp_error *error, int status, const char *format, ...);

/* A macro, so that compilers and analysers see which status comes back. */
#define VTKP_FAIL(error, status, ...) (vtkp_set_error(error, status, __VA_ARGS__), (status))
#define VTKP_REFUSE(error, ...) VTKP_FAIL(error, VTKP_ERROR_ARGUMENT, __VA_ARGS__)
#define VTKP_OUT_OF_MEMORY(error) VTKP_FAIL(error, VTKP_ERROR_MEMORY, "out of memory")
#define VTKP_FAIL_SYSTEM(error, number, action)                                                    \
    (vtkp_set_system_error(error, number, action), VTKP_ERROR_IO)

/* Returns from the calling function if `call` fails. */
#define VTKP_TRY(call)                                                                             \
    do {                                                                                           \
        int tried = (call);                                                                        \
        if (tried != VTKP_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Sets the message "cannot <action>: <what the errno value means>". */
void vtkp_set_system_error(struct vtkp_error *error, int number, const char *action);

/* Does that and returns VTKP_ERROR_IO, unless the number is 0. */
VTKP_INLINE int vtkp_check_system(struct vtkp_error *error, int number, const char *action)
{
    return number == 0 ? VTKP_OK : VTKP_FAIL_SYSTEM(error, number, action);
}

/* If `status` is a failure, puts "<subject>: " before the message. Returns `status`. A long subject
 * is shortened, so that the cause always fits. */
VTKP_PRINTF(3, 4) int vtkp_blame(struct vtkp_error *error, int status, const char *format, ...);

#endif
