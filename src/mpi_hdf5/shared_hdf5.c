#include "mpi_hdf5/shared_hdf5.h"

#include "hdf5/skeleton.h"
#include "mpi/schedule.h"

static int put_skeleton(const struct vtkp_shared_layout *layout,
                        const struct vtkp_document *document, const uint8_t *records)
{
    struct vtkp_h5_driver driver = { .tail.allocator = document->call.allocator,
                                     .tail_position = layout->start + layout->size };
    int status = vtkp_build_skeleton(document, records, layout->group->size, &driver);
    if (status == VTKP_OK)
        status = vtkp_shared_put(layout->file, driver.head, sizeof driver.head, 0);
    if (status == VTKP_OK)
        status = vtkp_shared_put(layout->file, driver.tail.bytes, driver.tail.size,
                                 driver.tail_position);
    vtkp_buffer_free(&driver.tail);
    return status;
}

int vtkp_write_shared_hdf5(const struct vtkp_group *group, struct vtkp_h5_piece *piece,
                           struct vtkp_shared_file *file, const char *path)
{
    VTKP_TRY(vtkp_agree(group, vtkp_begin_h5_record(piece)));
    struct vtkp_shared_layout layout = { group, &piece->document.contents, file, VTKP_H5_HEAD,
                                         .format = vtkp_chunk_writer(&layout.sink) };
    VTKP_TRY(vtkp_place_entries(&layout));
    VTKP_TRY(vtkp_agree(group, vtkp_record_h5_piece(piece, layout.start, path)));
    struct vtkp_buffer records = { .allocator = group->call.allocator };
    int status = vtkp_gather(group, piece->record.bytes, piece->record.size, &records);
    if (status == VTKP_OK && group->rank == 0)
        status = put_skeleton(&layout, &piece->document, records.bytes);
    vtkp_buffer_free(&records);
    return status;
}
