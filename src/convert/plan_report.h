/* Fills the rows of the context's report, which the facts VTKP_REPORT_PLAN_... query. */
#ifndef VTKP_CONVERT_PLAN_REPORT_H
#define VTKP_CONVERT_PLAN_REPORT_H

#include "context/context.h"

/* Adds the row of an output. `real` is a path without symbolic links, and the notice may be NULL.
 * `copy` gets the report's copy of the path, which lasts until the next conversion. */
int vtkp_report_output(vtkp_context *context, const char *real, bool exists, const char *notice,
                       const char **copy);

/* Gives the first output a notice, unless it has one. */
int vtkp_report_notice(vtkp_context *context, const char *notice);

/* Tells of an input that option skip-unreadable passes over. */
int vtkp_report_skipped(vtkp_context *context, const char *path, const char *cause);

#endif
