! Datasets: their geometry and cells.
module vtkpress_datasets
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_image_create, vtkp_rectilinear_create, vtkp_structured_create
    public :: vtkp_unstructured_create, vtkp_polydata_create, vtkp_dataset_destroy
    public :: vtkp_dataset_message, vtkp_dataset_clear_error, vtkp_set_first_index
    public :: vtkp_set_direction, vtkp_set_ghost_layers, vtkp_set_time, vtkp_set_cells
    public :: vtkp_set_cells_of_type, vtkp_set_vertex_cells, vtkp_set_faces

    include 'datasets.inc'

contains

    subroutine vtkp_image_create(context, dims, dataset, origin, spacing, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: dims(3)
        type(vtkp_dataset), intent(out) :: dataset
        real(c_double), intent(in), optional :: origin(3), spacing(3)
        integer(c_int), intent(out), optional :: status
        call tell(c_image_create(context%handle, int(dims, c_int64_t), origin, spacing, &
            dataset%handle), status)
    end subroutine

    subroutine vtkp_rectilinear_create(context, x, y, z, dataset, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(out) :: dataset
        type(vtkp_array), intent(in), optional :: x, y, z
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held(3)
        call tell(c_rectilinear_create(context%handle, address_of(x, held(1)), address_of(y, &
            held(2)), address_of(z, held(3)), dataset%handle), status)
    end subroutine

    subroutine vtkp_structured_create(context, dims, points, dataset, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: dims(3)
        type(vtkp_array), intent(in) :: points
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_structured_create(context%handle, int(dims, c_int64_t), address_of(points, &
            held), dataset%handle), status)
    end subroutine

    subroutine vtkp_unstructured_create(context, points, dataset, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_array), intent(in) :: points
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_unstructured_create(context%handle, address_of(points, held), &
            dataset%handle), status)
    end subroutine

    subroutine vtkp_polydata_create(context, points, dataset, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_array), intent(in) :: points
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_polydata_create(context%handle, address_of(points, held), dataset%handle), &
            status)
    end subroutine

    subroutine vtkp_dataset_destroy(dataset)
        type(vtkp_dataset), intent(inout) :: dataset
        call c_dataset_destroy(dataset%handle)
        dataset%handle = c_null_ptr
    end subroutine

    function vtkp_dataset_message(dataset) result(text)
        type(vtkp_dataset), intent(in) :: dataset
        character(length_at(c_dataset_message(dataset%handle))) :: text
        call copy_text(c_dataset_message(dataset%handle), text)
    end function

    subroutine vtkp_dataset_clear_error(dataset)
        type(vtkp_dataset), intent(in) :: dataset
        call c_dataset_clear_error(dataset%handle)
    end subroutine

    ! As in VTK's extents, an image's origin lies at index 0.
    subroutine vtkp_set_first_index(dataset, first, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: first(3)
        integer(c_int), intent(out), optional :: status
        call tell(c_set_first_index(dataset%handle, int(first, c_int64_t)), status)
    end subroutine

    ! The matrix is indexed as direction(row, column).
    subroutine vtkp_set_direction(dataset, direction, status)
        type(vtkp_dataset), intent(in) :: dataset
        real(c_double), intent(in) :: direction(3, 3)
        integer(c_int), intent(out), optional :: status
        call tell(c_set_direction(dataset%handle, transpose(direction)), status)
    end subroutine

    subroutine vtkp_set_ghost_layers(dataset, layers, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: layers
        integer(c_int), intent(out), optional :: status
        call tell(c_set_ghost_layers(dataset%handle, layers), status)
    end subroutine

    subroutine vtkp_set_time(dataset, time, status)
        type(vtkp_dataset), intent(in) :: dataset
        real(c_double), intent(in) :: time
        integer(c_int), intent(out), optional :: status
        call tell(c_set_time(dataset%handle, time), status)
    end subroutine

    ! For both calls, ids count from 1 unless `first_id` is 0.
    subroutine vtkp_set_cells(dataset, types, connectivity, offsets, first_id, status)
        type(vtkp_dataset), intent(in) :: dataset
        type(vtkp_array), intent(in) :: types, connectivity, offsets
        integer(c_int), intent(in), optional :: first_id
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held(3)
        call tell(c_set_cells(dataset%handle, address_of(types, held(1)), &
            address_of(connectivity, held(2)), address_of(offsets, held(3)), &
            value_or(first_id, 1)), status)
    end subroutine

    subroutine vtkp_set_cells_of_type(dataset, cell_type, connectivity, offsets, first_id, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: cell_type
        type(vtkp_array), intent(in) :: connectivity
        type(vtkp_array), intent(in), optional :: offsets
        integer(c_int), intent(in), optional :: first_id
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held(2)
        call tell(c_set_cells_of_type(dataset%handle, cell_type, address_of(connectivity, &
            held(1)), address_of(offsets, held(2)), value_or(first_id, 1)), status)
    end subroutine

    subroutine vtkp_set_vertex_cells(dataset, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(out), optional :: status
        call tell(c_set_vertex_cells(dataset%handle), status)
    end subroutine

    subroutine vtkp_set_faces(dataset, faces, status)
        type(vtkp_dataset), intent(in) :: dataset
        type(vtkp_array), intent(in) :: faces
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_set_faces(dataset%handle, address_of(faces, held)), status)
    end subroutine
end module
