/* The text of a tag after its element's name. */
#ifndef VTKP_SERIES_PVD_ATTRIBUTES_H
#define VTKP_SERIES_PVD_ATTRIBUTES_H

#include "base/error.h"
#include "base/words.h"

/* Fails with VTKP_ERROR_DATA unless an XML parser would accept the text. */
int vtkp_check_attributes(const char *text, struct vtkp_error *error);

/* Returns the value as it is written. Its text is NULL if there is no such attribute. */
struct vtkp_word vtkp_find_attribute(const char *text, const char *name);

#endif
