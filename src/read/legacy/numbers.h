/* Reads the numbers of an array as the file has them, in ascii or binary. */
#ifndef VTKP_READ_LEGACY_NUMBERS_H
#define VTKP_READ_LEGACY_NUMBERS_H

#include "read/legacy/file.h"

/* Returns false unless all of the text is a value of that type. It needs the default arithmetic. */
bool vtkp_parse_legacy_value(int type, const char *text, size_t length, uint8_t *to);

/* Reads a range of values on the calling thread, in the host's byte order. In a binary file,
 * they must be of 32 bits. */
int vtkp_load_numbers(const struct vtkp_call *call, const struct vtkp_input *input,
                      struct vtkp_legacy_source source, struct vtkp_interval values, uint8_t *to);

/* Fills in `stored`, whose input is open. */
int vtkp_open_numbers(const struct vtkp_call *call, struct vtkp_legacy_source source,
                      struct vtkp_stored *stored);

/* Reads a range of values on all threads, as another type. The file's input must be open. */
int vtkp_read_numbers(const struct vtkp_call *call, const struct vtkp_input_file *file,
                      const struct vtkp_legacy_array *array, struct vtkp_interval values, int type,
                      void *to);

VTKP_INLINE struct vtkp_legacy_source vtkp_source_in(const struct vtkp_input_file *file,
                                                     const struct vtkp_legacy_array *array)
{
    return (struct vtkp_legacy_source){ &((const struct vtkp_legacy_file *)file->state)->index,
                                        array };
}

VTKP_INLINE struct vtkp_legacy_source vtkp_source_held(const struct vtkp_stored *stored)
{
    return *(const struct vtkp_legacy_source *)(void *)stored->held.bytes;
}

#endif
