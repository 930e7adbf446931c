#include "convert/loss.h"

#include "base/words.h"
#include "dataset/dataset.h"

/* Returns the type of an array whose parent is among `parents`, or 0 for any other node. */
static int type_within(const char *parents, const struct vtkp_node *node)
{
    struct vtkp_error ignored;
    int type;
    bool is_array = vtkp_find_word(VTKP_ARRAY_ELEMENTS, node->text, strlen(node->text)) >= 0 &&
                    vtkp_find_word(parents, node->parent->text, strlen(node->parent->text)) >= 0;
    return is_array && vtkp_get_type(node, &type, &ignored) == VTKP_OK ? type : 0;
}

bool vtkp_is_narrowed(const struct vtkp_settings *settings, const struct vtkp_node *node)
{
    return settings->store == VTKP_STORE_FLOAT32 &&
           type_within("PointData|CellData|PPointData|PCellData", node) == VTKP_FLOAT64;
}

struct vtkp_rounding vtkp_rounding_for(const struct vtkp_options *options, int cpu,
                                       const struct vtkp_node *node)
{
    int type = vtkp_error_mode(options) ? type_within("PointData|CellData", node) : 0;
    bool is_covered = type == VTKP_FLOAT32 || type == VTKP_FLOAT64;
    const char *name = is_covered ? vtkp_attribute(node, "Name") : NULL;
    for (int role = VTKP_FIRST_EXACT_ROLE; is_covered && role < VTKP_ROLES; role++) {
        const char *active = vtkp_attribute(node->parent, vtkp_role_names[role]);
        is_covered = !active || !name || strcmp(name, active) != 0;
    }
    /* An array without a bound still needs the fill value, since its range may be measured if it is
     * narrowed. */
    return is_covered
               ? vtkp_rounding_from(options, NULL, cpu)
               : (struct vtkp_rounding){ .cpu = cpu,
                                         .fill = vtkp_real_option(options, VTKP_OPT_FILL_VALUE) };
}
