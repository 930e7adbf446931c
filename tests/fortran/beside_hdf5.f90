! HDF5's own module opens the file, and reads back with the same shape what vtkpress wrote.
program beside_hdf5
    use hdf5
    use vtkpress
    use vtkpress_hdf5
    implicit none

    real, target :: values(4, 3), back(4, 3)
    type(vtkp_context) :: context
    integer(hid_t) :: file, dataset, space
    integer(hsize_t) :: dims(2), most(2)
    integer :: status, i

    values = reshape([(i, i = 1, 12)], shape(values))
    call h5open_f(status)
    call h5fcreate_f('beside.h5', H5F_ACC_TRUNC_F, file, status)
    call vtkp_context_create(context)
    call vtkp_hdf5_write_array(context, file, 'values', vtkp_view(values), &
        shape(values, hsize_t), status)
    if (status /= VTKP_OK) error stop 1
    call vtkp_context_destroy(context, status)

    call h5dopen_f(file, 'values', dataset, status)
    call h5dget_space_f(dataset, space, status)
    call h5sget_simple_extent_dims_f(space, dims, most, status)
    call h5dread_f(dataset, H5T_NATIVE_REAL, back, dims, status)
    if (any(dims /= shape(values)) .or. any(back /= values)) error stop 2
    call h5sclose_f(space, status)
    call h5dclose_f(dataset, status)
    call h5fclose_f(file, status)
    call h5close_f(status)
end program
