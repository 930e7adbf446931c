/* The ways to get a load into one shared file. */
#include <stdlib.h>

#include "mpi/census.h"
#include "mpi/consistency.h"
#include "mpi/shared_xml.h"
#include "shared.h"
#include "write_case.h"
#if VTKP_HAVE_HDF5
#include "hdf5/objects.h"
#include "mpi_hdf5/shared_hdf5.h"
#endif

/* The arrays of a dataset have one number of tuples, and ours have one size. So the dataset has a
 * single point, and each entry is then lengthened; VTK ignores the surplus. */
struct listed_load {
    const struct load *load;
    vtkp_dataset *dataset;
    struct vtkp_view *views;
};

static struct listed_load list_load(vtkp_context *context, const struct load *load)
{
    struct listed_load listed = { load, NULL,
                                  allocate(sizeof *listed.views * (size_t)load->count) };
    vtkp_image_create(context, (const int64_t[]){ 1, 1, 1 }, NULL, NULL, &listed.dataset);
    for (int i = 0; i < load->count; i++) {
        vtkp_array array = view_of(&load->arrays[i]);
        check(context,
              vtkp_view_init(&listed.views[i], &array, &context->allocator, &context->error));
        array = vtkp_packed(array.type, array.data, 1, array.components);
        vtkp_add_point_array(listed.dataset, load->arrays[i].name, &array);
    }
    return listed;
}

static void lengthen(const struct listed_load *listed, const struct vtkp_document *document)
{
    for (int i = 0; i < listed->load->count; i++) {
        struct vtkp_source *source = &document->contents.entries[i].input.source;
        source->state = &listed->views[i];
        source->values = vtkp_view_values(&listed->views[i]);
    }
}

static void free_listed(const struct listed_load *listed)
{
    vtkp_dataset_destroy(listed->dataset);
    free(listed->views);
}

void round_load(struct load *load)
{
    vtkp_context *context = new_context("rel-error=%s", options.bound);
    const struct listed_load listed = list_load(context, load);
    struct vtkp_bundle bundle;
    check(context, vtkp_open_bundle(&bundle, context, vtkp_call_of(context), listed.dataset, NULL));
    lengthen(&listed, bundle.documents);
    check(context, vtkp_prepare_bundle(&bundle, NULL));
    for (int i = 0; i < load->count; i++) {
        const struct vtkp_source *source = &bundle.contents.entries[i].plan.source;
        uint8_t *rounded = allocate((size_t)load->arrays[i].size);
        source->fetch(source, 0, source->values, rounded);
        load->arrays[i].bytes = rounded;
    }
    vtkp_close_bundle(&bundle, VTKP_OK);
    free_listed(&listed);
    vtkp_context_destroy(context);
}

static void add_up(struct writer *writer, const struct vtkp_contents *contents)
{
    double sums[3] = { 0, 0, 0 };
    for (int64_t i = 0; i < contents->count; i++) {
        const struct vtkp_entry *entry = &contents->entries[i];
        double stored = (double)entry->result.stored_bytes;
        sums[0] += stored;
        sums[1] += 1e-9 * (double)entry->result.compressing / ranks / options.threads;
        sums[2] += entry->result.reserved_bytes > 0 &&
                           entry->result.stored_bytes > entry->result.reserved_bytes
                       ? stored - (double)entry->result.split
                       : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    writer->stored = sums[0];
    writer->compressing = sums[1];
    writer->overflowed = sums[2];
}

/* The steps of vtkp_mpi_write() for a shared file. */
static void write_xml(struct writer *writer)
{
    vtkp_context *context = writer->context;
    struct vtkp_group group;
    struct vtkp_bundle bundle;
    struct vtkp_shared_file file = vtkp_new_shared_file(context);
    check(context, vtkp_open_group(&group, context, MPI_COMM_WORLD));
    const struct listed_load listed = list_load(context, writer->load);
    check(context, vtkp_open_bundle(&bundle, context, group.call, listed.dataset, NULL));
    lengthen(&listed, bundle.documents);
    check(context, vtkp_take_census(&group, &bundle, writer->path));
    check(context, vtkp_prepare_bundles(&group, &bundle));
    int status = vtkp_write_shared_xml(&group, &bundle, 0, 1, &file, writer->path);
    check(context,
          vtkp_leave_group(&group, vtkp_shared_finish(&group, &file, status), writer->path));
    add_up(writer, &bundle.contents);
    vtkp_free_shared_file(&file);
    vtkp_close_bundle(&bundle, VTKP_OK);
    free_listed(&listed);
}

#if VTKP_HAVE_HDF5
static struct vtkp_shape shape_of(const struct sample *sample)
{
    struct vtkp_shape shape = { sample->type,
                                3,
                                { sample->dims[2], sample->dims[1], sample->dims[0] },
                                .has_components = sample->components > 1 };
    if (shape.has_components)
        shape.lengths[shape.axes++] = sample->components;
    return shape;
}

/* Each array is the cell data of a block, in which the ranks' pieces lie on top of each other. */
static vtkp_dataset *stack_load(vtkp_context *context, const struct load *load)
{
    vtkp_dataset *blocks, *piece;
    check(context, vtkp_multiblock_create(context, &blocks));
    for (int i = 0; i < load->count; i++) {
        const int64_t *cells = load->arrays[i].dims;
        const vtkp_array array = view_of(&load->arrays[i]);
        vtkp_image_create(context, (const int64_t[]){ cells[0] + 1, cells[1] + 1, cells[2] + 1 },
                          NULL, NULL, &piece);
        vtkp_set_first_index(piece, (const int64_t[]){ 0, 0, rank * cells[2] });
        vtkp_add_cell_array(piece, load->arrays[i].name, &array);
        vtkp_multiblock_add(blocks, load->arrays[i].name, piece);
        vtkp_dataset_destroy(piece);
    }
    return blocks;
}

/* An array gets the chunks of its original. So no chunk holds a value twice, which would flatter
 * the ratio. */
static void cut_like_originals(const struct load *load, const struct vtkp_h5_layout *layout)
{
    const struct vtkp_box_codec *codec = layout->settings.method.codec->boxes;
    for (int i = 0; codec && i < load->count; i++) {
        struct vtkp_shape original = shape_of(&load->originals[i]);
        vtkp_cut_boxes(&original, codec, layout->settings.block_size);
        if (load->arrays[i].size >= load->originals[i].size)
            vtkp_adopt_chunks(&layout->arrays[i].placement.shape, &original);
    }
}

/* The steps of vtkp_mpi_hdf5_write(). */
static void write_hdf5(struct writer *writer)
{
    vtkp_context *context = writer->context;
    struct vtkp_group group;
    struct vtkp_bundle bundle;
    struct vtkp_h5_output output = { .script.size = 0 };
    struct vtkp_shared_file file = vtkp_new_shared_file(context);
    vtkp_dataset *blocks = stack_load(context, writer->load);
    check(context, vtkp_open_group(&group, context, MPI_COMM_WORLD));
    check(context, vtkp_open_shared_bundle(&group, &bundle, blocks, "load.vtkhdf"));
    check(context, vtkp_begin_h5_output(&output, &bundle, vtkp_ranks_of_group(&group), NULL));
    check(context, vtkp_plan_h5_output(&output));
    cut_like_originals(writer->load, &output.layout);
    check(context, vtkp_prepare_h5_output(&output));
    int status =
        vtkp_shared_close(&file, vtkp_fill_shared_hdf5(&group, &output, &file, writer->path));
    check(context,
          vtkp_leave_group(&group, vtkp_shared_finish(&group, &file, vtkp_agree(&group, status)),
                           writer->path));
    add_up(writer, &output.join.contents);
    vtkp_free_shared_file(&file);
    vtkp_free_h5_output(&output);
    vtkp_close_bundle(&bundle, VTKP_OK);
    vtkp_dataset_destroy(blocks);
}
#else
static void write_hdf5(const struct writer *writer)
{
    die("%s needs libhdf5-dev", writer->name);
}
#endif

#if HAVE_PARALLEL_HDF5
/* With shuffling and its quickest level. Each rank has a row of the dataset. */
static void write_row_with_filter(struct vtkp_h5 *h5, hid_t file, const struct sample *array)
{
    enum { CHUNK_BYTES = 1 << 20 };
    int64_t size = vtkp_type_size(array->type), values = array->size / size;
    const hsize_t start[] = { (hsize_t)rank, 0 }, row[] = { 1, (hsize_t)values };
    const hsize_t chunk[] = { 1, (hsize_t)vtkp_divide_up(
                                     values, vtkp_divide_up(array->size, CHUNK_BYTES)) };
    hid_t properties = vtkp_h5_properties(h5), transfer = H5Pcreate(H5P_DATASET_XFER);
    hid_t type = vtkp_h5_stored_type(array->type), own = vtkp_h5_space(h5, 1, &values);
    hid_t space = vtkp_h5_space(h5, 2, (const int64_t[]){ ranks, values });
    H5Pset_chunk(properties, 2, chunk);
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, 1);
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    hid_t dataset = vtkp_h5_dataset(h5, file, array->name, type, H5Scopy(space), properties);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, row, NULL);
    vtkp_h5_check(h5, H5Dwrite(dataset, type, own, space, transfer, array->bytes));
    const hid_t ids[] = { dataset, transfer, own, space };
    for (size_t i = 0; i < VTKP_COUNT_OF(ids); i++)
        vtkp_h5_close(h5, ids[i]);
}

static void write_with_filter(const struct writer *writer)
{
    struct vtkp_error error;
    struct vtkp_h5 h5 = vtkp_enter_h5(&error);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = vtkp_h5_check(&h5, H5Fcreate(writer->path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    for (int i = 0; i < writer->load->count; i++)
        write_row_with_filter(&h5, file, &writer->load->arrays[i]);
    if (writer->syncs)
        vtkp_h5_check(&h5, H5Fflush(file, H5F_SCOPE_GLOBAL));
    vtkp_h5_close(&h5, file);
    vtkp_h5_close(&h5, access);
    if (vtkp_leave_h5(&h5) != VTKP_OK)
        die("%s", error.message);
}
#else
static void write_with_filter(const struct writer *writer)
{
    die("%s needs libhdf5-openmpi-dev", writer->name);
}
#endif

void write_load(void *state)
{
    struct writer *writer = state;
    if (writer->writes_hdf5)
        write_hdf5(writer);
    else if (writer->context)
        write_xml(writer);
    else
        write_with_filter(writer);
    MPI_Barrier(MPI_COMM_WORLD);
}

void remove_load(void *state)
{
    struct writer *writer = state;
    writer->file_size = rank == 0 ? remove_file(writer->path) : 0;
    MPI_Bcast(&writer->file_size, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}
