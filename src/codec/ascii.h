/* Values as decimal text that reads back bit for bit. */
#ifndef VTKP_CODEC_ASCII_H
#define VTKP_CODEC_ASCII_H

#include "array/source.h"

/* Whether VTK reads every value back from text. It does not for -inf, nor for a NaN's sign and
 * payload. */
bool vtkp_survives_ascii(const struct vtkp_source *source);

size_t vtkp_ascii_bound(int type, size_t count);

/* Formats values `first` to `first + count` of the source, each followed by white space. */
size_t vtkp_ascii(const struct vtkp_source *source, int64_t first, size_t count,
                  const uint8_t *values, char *text);

/* Returns false unless all of the text is a value of that type. It needs the default arithmetic. */
bool vtkp_parse_value(int type, const char *text, size_t length, uint8_t *to);

#endif
