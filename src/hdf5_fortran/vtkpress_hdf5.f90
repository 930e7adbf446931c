! vtkpress/hdf5.h for Fortran. It does not need HDF5's own Fortran modules.
module vtkpress_hdf5
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_hdf5_write, vtkp_hdf5_series_create, vtkp_hdf5_series_restart
    public :: vtkp_hdf5_write_array, vtkp_hdf5_enable

    ! `location` is the integer(hid_t) of an open file or group. `shape` has Fortran's order, as in
    ! HDF5's own modules: the components first if there are several, and then the fastest axis.
    interface vtkp_hdf5_write_array
        module procedure vtkp_hdf5_write_array32, vtkp_hdf5_write_array64
    end interface

    include 'vtkpress_hdf5.inc'

contains

    subroutine vtkp_hdf5_write(context, dataset, path, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: status
        status = c_hdf5_write(context%handle, dataset%handle, c_text(path))
    end subroutine

    subroutine vtkp_hdf5_series_create(context, path, series, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: path
        type(vtkp_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_hdf5_series_create(context%handle, c_text(path), series%handle)
    end subroutine

    ! huge(time) keeps all steps.
    subroutine vtkp_hdf5_series_restart(context, path, time, series, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: path
        real(c_double), intent(in) :: time
        type(vtkp_series), intent(out) :: series
        integer(c_int), intent(out) :: status
        status = c_hdf5_series_restart(context%handle, c_text(path), time, series%handle)
    end subroutine

    subroutine vtkp_hdf5_write_array32(context, location, name, array, shape, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int64_t), intent(in) :: location
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(in) :: shape(:)
        integer(c_int), intent(out) :: status
        call vtkp_hdf5_write_array64(context, location, name, array, int(shape, c_int64_t), status)
    end subroutine

    subroutine vtkp_hdf5_write_array64(context, location, name, array, shape, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int64_t), intent(in) :: location
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int64_t), intent(in) :: shape(:)
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        integer(c_int64_t) :: slowest_first(size(shape))
        status = c_fortran_check_shape(context%handle, c_text(name), address_of(array, held), &
            size(shape, kind=c_int), shape)
        if (status /= VTKP_OK) return
        slowest_first = shape(size(shape):1:-1)
        status = c_hdf5_write_array(context%handle, location, c_text(name), &
            address_of(array, held), size(shape, kind=c_int), slowest_first)
    end subroutine

    subroutine vtkp_hdf5_enable(context, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(out), optional :: status
        call tell(c_hdf5_enable(context%handle), status)
    end subroutine
end module
