#include "hdf5/levels.h"

#include <stdio.h>

#include "base/number.h"
#include "dataset/nesting.h"
#include "write/bundle.h"

bool vtkp_states_levels(const vtkp_reader *reader)
{
    int count = 0;
    for (int64_t i = 0; reader->form == VTKP_MULTIBLOCK && i < reader->part_count; i++) {
        const struct vtkp_part *part = &reader->parts[i];
        if (part->depth > 0)
            continue;
        char name[sizeof "Level" + VTKP_NUMBER_CAPACITY];
        (void)snprintf(name, sizeof name, "Level%d", count);
        if (count++ == VTKP_MOST_LEVELS || !part->spacing || strcmp(part->name, name) != 0)
            return false;
    }
    return count > 0;
}

void vtkp_add_levels(struct vtkp_h5_levels *levels, const vtkp_reader *reader)
{
    int level = 0;
    for (int64_t i = 0; i < reader->part_count; i++)
        if (reader->parts[i].depth == 0 && level++ == levels->count)
            memcpy(levels->spacings + 3 * (size_t)levels->count++, reader->parts[i].spacing,
                   3 * sizeof(double));
}

/* A box of a .vthb may have the time as a field array. In VTKHDF, only the whole has it. */
static int check_field_data(const vtkp_dataset *box, struct vtkp_error *error)
{
    for (int64_t i = 0; i < vtkp_array_count(box, VTKP_FIELD_DATA); i++) {
        const struct vtkp_named_array *array = vtkp_array_at(box, VTKP_FIELD_DATA, i);
        if (strcmp(array->name, VTKP_TIME_NAME) != 0 || vtkp_view_values(&array->view) != 1 ||
            vtkp_is_integer_type(array->view.array.type) ||
            !vtkp_is_finite(vtkp_load_real(array->view.array.type, array->view.array.data)))
            return VTKP_FAIL(error, VTKP_ERROR_UNSUPPORTED,
                             "a box has the field array '%s', which VTKHDF's AMR cannot hold",
                             array->name);
    }
    return VTKP_OK;
}

static int add_boxes(vtkp_dataset *amr, const vtkp_dataset *blocks, struct vtkp_error *error)
{
    for (int level = 0; level < vtkp_child_count(blocks); level++) {
        const vtkp_dataset *boxes = vtkp_child_at(blocks, level)->dataset;
        for (int64_t i = 0; i < vtkp_child_count(boxes); i++) {
            vtkp_dataset *box = vtkp_child_at(boxes, i)->dataset;
            VTKP_TRY(check_field_data(box, error));
            if (vtkp_amr_add(amr, level, box) != VTKP_OK)
                return (*error = amr->error).status;
        }
    }
    return VTKP_OK;
}

/* Makes the checks that the writer would. Opening a bundle compares the arrays of the boxes. */
static int check_boxes(vtkp_context *context, const vtkp_dataset *amr)
{
    struct vtkp_bundle bundle;
    struct vtkp_level_survey survey;
    int status = vtkp_open_chunked_bundle(&bundle, context, vtkp_call_of(context), amr);
    if (status == VTKP_OK) {
        vtkp_survey_levels(&bundle.outline, &survey);
        status = vtkp_check_nesting(&bundle.outline, &survey, &context->error);
    }
    return vtkp_close_bundle(&bundle, status);
}

int vtkp_make_amr(const vtkp_reader *reader, const struct vtkp_h5_levels *levels,
                  const vtkp_dataset *blocks, vtkp_dataset **amr)
{
    vtkp_context *context = reader->context;
    VTKP_TRY(vtkp_amr_create(context, reader->file->origin, levels->count, levels->spacings, amr));
    if (blocks->has_time)
        vtkp_set_time(*amr, blocks->time);
    int status = add_boxes(*amr, blocks, &context->error);
    if (status == VTKP_OK)
        status = check_boxes(context, *amr);
    if (status != VTKP_OK) {
        vtkp_dataset_destroy(*amr);
        *amr = NULL;
    }
    return status;
}
