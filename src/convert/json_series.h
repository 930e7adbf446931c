/* Writes the steps of a collection as ParaView's .series. */
#ifndef VTKP_CONVERT_JSON_SERIES_H
#define VTKP_CONVERT_JSON_SERIES_H

#include "convert/rewrite.h"

/* Stages the new file in the transaction. */
int vtkp_write_json_series(const struct vtkp_rewrite *rewrite, const char *path);

#endif
