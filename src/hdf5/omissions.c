#include "hdf5/omissions.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "read/catalog.h"

#define MORE ", ..."

int vtkp_read_time_value(vtkp_reader *reader, double *time)
{
    const struct vtkp_item *item = vtkp_item_called(reader, VTKP_FIELD_DATA, VTKP_TIME_NAME);
    const vtkp_array destination = vtkp_packed(VTKP_FLOAT64, time, 1, 1);
    *time = (double)NAN;
    if (item && vtkp_is_type(item->type) && item->tuples == 1 && item->components == 1)
        VTKP_TRY(vtkp_read_array(reader, vtkp_find_array(reader, VTKP_FIELD_DATA, VTKP_TIME_NAME),
                                 &destination));
    *time = vtkp_is_finite(*time) ? *time : (double)NAN;
    return VTKP_OK;
}

static void add_name(struct vtkp_h5_omissions *omissions, const char *name)
{
    char quoted[sizeof omissions->names / 2];
    (void)snprintf(quoted, sizeof quoted, "'%.*s'", (int)(sizeof quoted - sizeof "''"), name);
    const size_t used = strlen(omissions->names), left = sizeof omissions->names - used;
    if (strstr(omissions->names, quoted) || (used > 0 && omissions->names[used - 1] == '.'))
        return;
    if (strlen(", ") + strlen(quoted) + sizeof MORE > left)
        memcpy(omissions->names + used, MORE, sizeof MORE);
    else
        (void)snprintf(omissions->names + used, left, "%s%s", used > 0 ? ", " : "", quoted);
}

/* An index often has a time with more digits than its file's Float32, or with only six. */
static bool is_same_time(double own, double time)
{
    fenv_t host;
    vtkp_enter_default_arithmetic(&host);
    volatile bool is_same = fabs(own - time) <= 1e-5 * fabs(time);
    vtkp_leave_default_arithmetic(&host);
    return is_same;
}

int vtkp_add_omissions(struct vtkp_h5_omissions *omissions, vtkp_reader *reader, double time)
{
    for (int64_t i = 0; i < vtkp_item_total(reader); i++) {
        const struct vtkp_item *item = vtkp_item_at(reader, i);
        if (item->place != VTKP_FIELD_DATA)
            continue;
        bool is_lost = !reader->kind;
        if (!vtkp_is_nan(time) && strcmp(item->name, VTKP_TIME_NAME) == 0) {
            double own;
            VTKP_TRY(vtkp_read_time_value(reader, &own));
            is_lost = !is_same_time(own, time);
        }
        if (is_lost)
            add_name(omissions, item->name);
    }
    return VTKP_OK;
}
