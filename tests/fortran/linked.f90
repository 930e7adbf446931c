! Calls into each add-on. test_fortran.py links it with an installed copy.
program linked
    use vtkpress
    use vtkpress_hdf5
    use vtkpress_mpi
    use vtkpress_mpi_hdf5
    implicit none

    real, target :: values(4) = [1, 2, 3, 4]
    type(vtkp_context) :: context
    type(vtkp_dataset) :: image
    integer :: statuses(4)

    call vtkp_context_create(context)
    call vtkp_image_create(context, [4, 1, 1], image)
    call vtkp_add_point_array(image, 'values', vtkp_view(values))
    call vtkp_hdf5_write(context, image, 'linked.vtkhdf', statuses(1))
    call vtkp_mpi_write(context, 0, image, 'early.vti', statuses(2))
    call vtkp_mpi_hdf5_write(context, 0, image, 'early.vtkhdf', statuses(3))
    call vtkp_dataset_destroy(image)
    call vtkp_context_destroy(context, statuses(4))
    if (any(statuses /= [VTKP_OK, VTKP_ERROR_ARGUMENT, VTKP_ERROR_ARGUMENT, VTKP_OK])) error stop 1
end program
