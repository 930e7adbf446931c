#include "mpi_hdf5/shared_hdf5.h"

#include "io/path.h"
#include "mpi/census.h"
#include "mpi/schedule.h"

static int agree(const void *group, int status)
{
    return vtkp_agree(group, status);
}

/* The words are added as unsigned, since only such sums may wrap around. */
static int sum(const void *state, int64_t *words, int64_t count)
{
    const struct vtkp_group *group = state;
    return vtkp_check_group(
        group, MPI_Allreduce(MPI_IN_PLACE, words, (int)count, MPI_UINT64_T, MPI_SUM, group->comm));
}

static int minimum(const void *group, int64_t *words, int64_t count)
{
    return vtkp_allreduce(group, words, count, MPI_MIN);
}

static int gather(const void *state, struct vtkp_buffer *buffer)
{
    const struct vtkp_group *group = state;
    struct vtkp_buffer all = { .allocator = buffer->allocator };
    VTKP_TRY(vtkp_agree(group, vtkp_buffer_status(buffer, group->call.error)));
    int status = vtkp_gather(group, buffer->bytes, buffer->size, &all);
    vtkp_buffer_free(buffer);
    *buffer = all;
    return status;
}

static int broadcast(const void *group, struct vtkp_buffer *buffer)
{
    return vtkp_broadcast_buffer(group, buffer);
}

/* Fills in MPI's counts of words, and after them its displacements. */
static int count_words(const struct vtkp_group *group, const int64_t *sizes, int *counts)
{
    for (int64_t rank = 0, words = 0; rank < group->size; words += counts[rank++]) {
        if (sizes[rank] / (int64_t)sizeof(int64_t) > INT32_MAX - words)
            return VTKP_FAIL(group->call.error, VTKP_ERROR_UNSUPPORTED,
                             "over 16 GiB of its values lie in chunks that it shares with other "
                             "ranks; set a smaller block-size");
        counts[rank] = (int)(sizes[rank] / (int64_t)sizeof(int64_t));
        counts[group->size + rank] = (int)words;
    }
    return VTKP_OK;
}

static int exchange(const void *state, struct vtkp_h5_messages sent,
                    struct vtkp_h5_messages received)
{
    const struct vtkp_group *group = state;
    const ptrdiff_t ranks = group->size;
    int *lists = vtkp_allocate_zeros(group->call.allocator, ranks, 4 * sizeof *lists);
    int status =
        lists ? count_words(group, sent.sizes, lists) : VTKP_OUT_OF_MEMORY(group->call.error);
    if (status == VTKP_OK)
        status = count_words(group, received.sizes, lists + 2 * ranks);
    status = vtkp_agree(group, status);
    if (status == VTKP_OK && lists)
        status = vtkp_check_group(
            group, MPI_Alltoallv(sent.bytes, lists, lists + ranks, MPI_INT64_T, received.bytes,
                                 lists + 2 * ranks, lists + 3 * ranks, MPI_INT64_T, group->comm));
    vtkp_release(group->call.allocator, lists);
    return status;
}

struct vtkp_h5_ranks vtkp_ranks_of_group(const struct vtkp_group *group)
{
    return (struct vtkp_h5_ranks){ group->rank, group->size, group,     agree,   sum,
                                   minimum,     gather,      broadcast, exchange };
}

int vtkp_open_shared_bundle(const struct vtkp_group *group, struct vtkp_bundle *bundle,
                            const vtkp_dataset *dataset, const char *path)
{
    int status = vtkp_open_chunked_bundle(bundle, group->context, group->call, dataset);
    if (status == VTKP_OK)
        status = vtkp_check_extension(path, "", "vtkhdf", group->call.error);
    VTKP_TRY(vtkp_agree(group, status == VTKP_OK ? vtkp_wait(group->context) : status));
    return vtkp_take_census(group, bundle, path);
}

int vtkp_prepare_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                             const struct vtkp_bundle *bundle, const struct vtkp_h5_step *step)
{
    VTKP_TRY(vtkp_begin_h5_output(output, bundle, vtkp_ranks_of_group(group), step));
    VTKP_TRY(vtkp_plan_h5_output(output));
    return vtkp_prepare_h5_output(output);
}

int vtkp_write_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                           struct vtkp_shared_file *file, const char *path, int64_t *end)
{
    const struct vtkp_contents *contents = &output->join.contents;
    struct vtkp_shared_layout layout = { group, contents, file, *end,
                                         .format = vtkp_chunk_writer(&layout.sink) };
    VTKP_TRY(vtkp_place_entries(&layout));
    *end += layout.size;
    vtkp_list_chunks(&output->chunks, &output->join, layout.start);
    VTKP_TRY(vtkp_agree(
        group, vtkp_make_report(&group->context->report, contents, path, group->call.error)));
    return vtkp_finish_h5_script(output);
}

static int put_metadata(const struct vtkp_h5_output *output, struct vtkp_shared_file *file,
                        int64_t end)
{
    struct vtkp_h5_driver driver = vtkp_new_driver(output->layout.call.allocator, end);
    int status = vtkp_build_h5_file(output, &driver);
    if (status == VTKP_OK)
        status = vtkp_shared_put(file, driver.superblock, sizeof driver.superblock, 0);
    if (status == VTKP_OK)
        status = vtkp_shared_put(file, driver.tail.bytes, driver.tail.size, end);
    vtkp_free_driver(&driver);
    return status;
}

int vtkp_fill_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_output *output,
                          struct vtkp_shared_file *file, const char *path)
{
    struct vtkp_buffer absolute = { .allocator = group->call.allocator };
    int64_t end = VTKP_H5_HEAD;
    int status = vtkp_agree(
        group, group->rank == 0 ? vtkp_absolute_path(path, &absolute, group->call.error) : VTKP_OK);
    if (status == VTKP_OK)
        status = vtkp_shared_begin(group, file, vtkp_text_of(&absolute));
    vtkp_buffer_free(&absolute);
    VTKP_TRY(status);
    VTKP_TRY(vtkp_write_shared_hdf5(group, output, file, path, &end));
    return group->rank == 0 ? put_metadata(output, file, end) : VTKP_OK;
}
