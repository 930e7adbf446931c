#include "dataset/cell_cursor.h"

void vtkp_start_cell_cursor(struct vtkp_cell_cursor *cursor, const struct vtkp_topology *topology)
{
    cursor->topology = topology;
    cursor->error.status = VTKP_OK;
    for (int part = 0; part <= VTKP_FACES; part++)
        vtkp_start_pager(&cursor->parts[part], vtkp_view_of_part(topology, part),
                         vtkp_cell_part_nouns[part], topology->checksums[part], &cursor->error);
    vtkp_start_pager(&cursor->degrees, topology->degrees, "the higher-order degrees", NULL,
                     &cursor->error);
}

int vtkp_cell_cursor_status(const struct vtkp_cell_cursor *cursor, struct vtkp_error *error)
{
    if (cursor->error.status != VTKP_OK && error)
        *error = cursor->error;
    return cursor->error.status;
}

const int64_t *vtkp_degrees_of_cell(struct vtkp_cell_cursor *cursor, int64_t cell,
                                    int64_t degrees[3])
{
    const struct vtkp_topology *topology = cursor->topology;
    if (!topology->degrees)
        return NULL;
    int type = topology->degrees->array.type;
    for (int axis = 0; axis < 3; axis++) {
        const uint8_t *value = vtkp_pager_address(&cursor->degrees, 3 * cell + axis);
        if (vtkp_is_integer_type(type)) {
            degrees[axis] = vtkp_load_integer(type, value);
            continue;
        }
        double real = vtkp_load_real(type, value);
        degrees[axis] = real >= 0 && real <= INT32_MAX ? (int64_t)real : -1;
    }
    return degrees;
}
