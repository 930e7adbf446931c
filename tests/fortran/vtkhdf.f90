! Every call of the module vtkpress_hdf5.
program vtkhdf
    use vtkpress_hdf5
    use checks
    use fillers
    use hdf5_files
    implicit none

    real, target :: box(0:5, 0:4, 0:3), u(4, 3, 2, 3)
    type(ramp), target :: filler
    type(vtkp_dataset) :: image
    integer :: i

    box = -1
    box(1:4, 1:3, 1:2) = reshape([(i, i = 1, 24)], [4, 3, 2])
    u = reshape([(i, i = 1, 72)], shape(u))
    call vtkp_context_create(context)
    call vtkp_image_create(context, [4, 3, 2], image)
    call vtkp_add_point_array(image, 'inner', vtkp_view(box(1:4, 1:3, 1:2)))
    call vtkp_add_point_array(image, 'ramp', vtkp_padded(vtkp_computed(filler, 24, 2), 3))
    call vtkp_hdf5_write(context, image, 'image.vtkhdf  ', status)
    call ok('a file')
    call vtkp_hdf5_write(context, image, 'no/such/folder.vtkhdf', status)
    call fails(VTKP_ERROR_IO, 'folder.vtkhdf')
    call own_file()
    call steps()
    call reading()

contains

    subroutine own_file()
        integer(int64) :: file
        file = create_file('own.h5')
        call vtkp_hdf5_write_array(context, file, 'inner ', vtkp_view(box(1:4, 1:3, 1:2)), &
            [4, 3, 2], status)
        call ok('scalars')
        call vtkp_hdf5_write_array(context, file, 'as it lies', vtkp_view(u), shape(u, int64), &
            status)
        call ok('four dimensions')
        call vtkp_hdf5_write_array(context, file, 'vectors', vtkp_view(u, component_dim=4), &
            shape(u), status)
        call fails(VTKP_ERROR_ARGUMENT, "'vectors': the shape must start with the components")
        call vtkp_hdf5_write_array(context, file, 'vectors', vtkp_view(u, component_dim=4), &
            [3, 4, 3, 2], status)
        call ok('vectors')
        call vtkp_hdf5_write_array(context, file, 'tensors', vtkp_view(u, 12), shape(u), status)
        call ok('components in two dimensions')
        call vtkp_hdf5_write_array(context, file, 'flat', vtkp_computed(filler, 5, 2), [10], status)
        call ok('flat')
        call vtkp_hdf5_write_array(context, file, 'padded', &
            vtkp_padded(vtkp_computed(filler, 2, 2), 3), [2, 3], status)
        call fails(VTKP_ERROR_ARGUMENT, 'must start with the components')
        call vtkp_hdf5_write_array(context, file, 'padded', &
            vtkp_padded(vtkp_computed(filler, 2, 2), 3), [3, 2], status)
        call ok('padded')
        call vtkp_hdf5_write_array(context, file, 'wrong', vtkp_view(u), [4, 3], status)
        call fails(VTKP_ERROR_ARGUMENT, 'the shape has 12 values')
        call vtkp_hdf5_write_array(context, file, 'wrong', vtkp_view(u), [integer ::], status)
        call fails(VTKP_ERROR_ARGUMENT, '1 to 8 lengths')
        call require(close_file(file) == 0, 'the file is still open')
        call vtkp_hdf5_write_array(context, file, 'late', vtkp_view(u), shape(u), status)
        call require(status == VTKP_ERROR_IO, 'a closed file')
    end subroutine

    ! The restart drops the third step. The last is in flight while all else is released.
    subroutine steps()
        type(vtkp_series) :: series
        call vtkp_set_options(context, 'mode=async', status)
        call vtkp_hdf5_series_create(context, 'steps.vtkhdf', series, status)
        do i = 1, 3
            filler%scale = i
            call vtkp_series_write(series, image, real(i, real64), status)
            call ok('a step')
        end do
        call vtkp_series_close(series, status)
        call vtkp_hdf5_series_restart(context, 'steps.vtkhdf', 2.5_real64, series, status)
        filler%scale = 4
        call vtkp_series_write(series, image, 4.0_real64, status)
        call vtkp_series_close(series, status)
        call vtkp_hdf5_series_restart(context, 'steps.vtkhdf', huge(0.0_real64), series, status)
        filler%scale = 5
        call vtkp_series_write(series, image, 5.0_real64, status)
        call vtkp_dataset_destroy(image)
        call vtkp_context_destroy(context, status)
        call vtkp_series_close(series, status)
        call ok('the series')
    end subroutine

    subroutine reading()
        type(vtkp_reader) :: file, step
        real, target :: ramps(3, 24)
        call vtkp_context_create(context)
        call vtkp_reader_open(context, 'steps.vtkhdf', file, status)
        call require(status == VTKP_ERROR_UNSUPPORTED, 'not yet enabled')
        call vtkp_hdf5_enable(context)
        call vtkp_reader_open(context, 'steps.vtkhdf', file, status)
        call require(vtkp_query_int(file, VTKP_QUERY_PART_COUNT) == 4, 'the steps')
        call require(vtkp_query_real(file, VTKP_QUERY_PART_TIME, 3) == 4, 'a time')
        call vtkp_reader_open_part(file, 3, step, status)
        call vtkp_reader_close(file)
        call vtkp_convert(context, 'image.vtkhdf', 'converted.vti', status)
        call ok('converting')
        call vtkp_context_destroy(context, status)
        call vtkp_read_array(step, vtkp_find_array(step, VTKP_POINT_DATA, 'ramp'), &
            vtkp_view(ramps, 3), status)
        call require(status == VTKP_OK .and. all(ramps(:, 24) == [97, 98, 0]), 'a step')
        call vtkp_reader_close(step)
    end subroutine
end program
