#include "mpi/spread.h"

#include "dataset/coverage.h"
#include "series/pieces.h"

void vtkp_print_file_name(struct vtkp_buffer *name, const struct vtkp_spread *spread, int file)
{
    vtkp_print(name, "%s/%s_%d.%s", spread->stem, spread->stem, file,
               spread->model->dataset->kind->extension);
}

struct listing {
    struct vtkp_buffer names; /* each with its NUL */
    struct vtkp_buffer extents;
    int64_t count;
};

/* A structured file whose pieces do not form a box is listed once for each of them. */
static int list_file(const struct vtkp_spread *spread, int file, const int64_t *extents,
                     struct listing *listing)
{
    vtkp_context *context = spread->model->context;
    int64_t first = vtkp_divide_up((int64_t)file * spread->ranks, spread->files), box[6];
    int64_t ranks = vtkp_divide_up((int64_t)(file + 1) * spread->ranks, spread->files) - first;
    extents += 6 * first;
    int status = vtkp_check_coverage(extents, ranks, box, &context->allocator, &context->error);
    if (status != VTKP_OK && status != VTKP_ERROR_DATA)
        return status;
    for (int64_t i = 0; i < (status == VTKP_OK ? 1 : ranks); i++, listing->count++) {
        vtkp_print_file_name(&listing->names, spread, file);
        vtkp_append(&listing->names, "", 1);
        vtkp_append(&listing->extents, status == VTKP_OK ? box : extents + 6 * i, sizeof box);
    }
    VTKP_TRY(vtkp_buffer_status(&listing->names, &context->error));
    return vtkp_buffer_status(&listing->extents, &context->error);
}

static int print_listing(struct vtkp_buffer *xml, const struct vtkp_spread *spread,
                         const struct listing *listing)
{
    vtkp_context *context = spread->model->context;
    vtkp_dataset model = *spread->model->dataset;
    model.has_time = spread->model->time != NULL;
    model.time = model.has_time ? *spread->model->time : 0;
    const char **files = vtkp_allocate_zeros(&context->allocator, listing->count, sizeof *files);
    if (!files)
        return VTKP_OUT_OF_MEMORY(&context->error);
    for (int64_t i = 0; i < listing->count; i++)
        files[i] = i == 0 ? vtkp_text_of(&listing->names) : files[i - 1] + strlen(files[i - 1]) + 1;
    struct vtkp_index index = { context, &model, listing->count, files,
                                .extents = (const void *)listing->extents.bytes };
    int status = vtkp_print_index(xml, &index);
    vtkp_release(&context->allocator, (void *)files);
    return status;
}

int vtkp_print_spread(struct vtkp_buffer *index, const struct vtkp_spread *spread,
                      const int64_t *extents)
{
    const struct vtkp_buffer empty = { .allocator = &spread->model->context->allocator };
    struct listing listing = { empty, empty, 0 };
    int status = VTKP_OK;
    for (int file = 0; file < spread->files && status == VTKP_OK; file++)
        status = list_file(spread, file, extents, &listing);
    if (status == VTKP_OK)
        status = print_listing(index, spread, &listing);
    vtkp_buffer_free(&listing.names);
    vtkp_buffer_free(&listing.extents);
    return status;
}
