#include "write/likeness.h"

#include "base/xml.h"
#include "dataset/amr.h"
#include "write/elements.h"

int64_t vtkp_common_entries(const vtkp_dataset *dataset)
{
    int geometry;
    return vtkp_array_count(dataset, VTKP_POINT_DATA) + vtkp_array_count(dataset, VTKP_CELL_DATA) +
           (vtkp_geometry_element(dataset, &geometry) ? geometry : 0);
}

static void describe_entry(struct vtkp_buffer *text, const struct vtkp_document *document,
                           int64_t index)
{
    const struct vtkp_array_input *input = &document->contents.entries[index].input;
    const struct vtkp_rounding *rounding = &input->source.rounding;
    vtkp_print(text, "%s '", input->noun);
    vtkp_print_escaped(text, input->name);
    vtkp_print(text, "' (%d x %s)", input->source.components,
               document->arrays[index]->is_text ? "String" : vtkp_type_name(input->source.type));
    if (rounding->mode)
        vtkp_reals_attribute(text, vtkp_option_info(rounding->mode, VTKP_OPTION_NAME),
                             &rounding->bound, 1);
    vtkp_print(text, "\n");
}

void vtkp_describe_piece(struct vtkp_buffer *text, const struct vtkp_document *document,
                         const int64_t *box)
{
    const vtkp_dataset *dataset = document->dataset;
    if (!box) {
        vtkp_print(text, "%s", dataset->kind->name);
        vtkp_print_frame(text, dataset, NULL);
    } else if (vtkp_flat_axis(box) >= 0) {
        vtkp_print(text, "a flat %c axis", "xyz"[vtkp_flat_axis(box)]);
    } else {
        vtkp_print(text, "no flat axis");
    }
    vtkp_print(text, "\n");
    for (int64_t i = 0; i < vtkp_common_entries(dataset); i++)
        describe_entry(text, document, document->field_count + i);
    vtkp_print(text, "no more arrays\n");
}

int vtkp_compare_descriptions(const char *own, const char *wanted, const char *other,
                              const char *all, struct vtkp_error *error)
{
    enum { LONGEST_QUOTE = 300 };
    size_t line = 0, at = 0;
    for (; own[at] && own[at] == wanted[at]; at++)
        line = own[at] == '\n' ? at + 1 : line;
    if (own[at] == wanted[at])
        return VTKP_OK;
    own += line;
    wanted += line;
    return VTKP_REFUSE(error, "it has %.*s where %s has %.*s; all %s must agree",
                       (int)VTKP_MIN(strcspn(own, "\n"), (size_t)LONGEST_QUOTE), own, other,
                       (int)VTKP_MIN(strcspn(wanted, "\n"), (size_t)LONGEST_QUOTE), wanted, all);
}
