/* The public call that writes a VTKHDF file from many ranks. */
#include <vtkpress/mpi_hdf5.h>

#include "hdf5/skeleton.h"
#include "io/path.h"
#include "mpi/consistency.h"
#include "mpi_hdf5/shared_hdf5.h"

struct shared_write {
    struct vtkp_group group;
    struct vtkp_h5_piece piece;
    struct vtkp_shared_file file;
    struct vtkp_buffer gathered;
};

static int prepare_on_first_rank(struct shared_write *write, const char *path)
{
    vtkp_context *context = write->group.context;
    int64_t whole[6];
    VTKP_TRY(vtkp_check_extents(&write->group, write->piece.document.dataset,
                                (const void *)write->gathered.bytes, whole));
    VTKP_TRY(vtkp_check_whole_extent(write->piece.document.dataset, whole, &context->error));
    write->gathered.size = 0;
    return vtkp_absolute_path(path, &write->gathered, &context->error);
}

static int write_file(struct shared_write *write, const vtkp_dataset *dataset, const char *path)
{
    const struct vtkp_group *group = &write->group;
    struct vtkp_h5_piece *piece = &write->piece;
    VTKP_TRY(
        vtkp_agree(group, vtkp_open_h5_piece(piece, group->context, group->call, dataset, path)));
    VTKP_TRY(vtkp_check_consistency(group, &piece->document, path));
    VTKP_TRY(vtkp_gather_extents(group, dataset, &write->gathered));
    VTKP_TRY(vtkp_agree(group, group->rank == 0 ? prepare_on_first_rank(write, path) : VTKP_OK));
    if (group->rank > 0)
        vtkp_drop_fields(&piece->document);
    VTKP_TRY(vtkp_agree(group, vtkp_chunk_document(&piece->document)));
    VTKP_TRY(vtkp_prepare_together(group, &piece->document));
    VTKP_TRY(vtkp_shared_begin(group, &write->file, vtkp_text_of(&write->gathered)));
    return vtkp_write_shared_hdf5(group, piece, &write->file, path);
}

int vtkp_mpi_hdf5_write(vtkp_context *context, MPI_Comm comm, const vtkp_dataset *piece,
                        const char *path)
{
    struct shared_write write = { .gathered.size = 0 };
    VTKP_TRY(vtkp_open_group(&write.group, context, comm));
    write.file = vtkp_new_shared_file(context);
    write.gathered.allocator = &context->allocator;
    int status = vtkp_shared_close(&write.file, write_file(&write, piece, path));
    status = vtkp_close_together(&write.group, &write.piece.document, status);
    status = vtkp_shared_finish(&write.group, &write.file, status);
    vtkp_free_h5_piece(&write.piece);
    vtkp_free_shared_file(&write.file);
    vtkp_buffer_free(&write.gathered);
    return vtkp_leave_group(&write.group, status, path);
}
