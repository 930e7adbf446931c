! vtkpress for Fortran. Names, ownership, thread safety and errors are those of vtkpress.h; see
! docs/fortran.md for what differs.
module vtkpress
    use vtkpress_base
    use vtkpress_views
    use vtkpress_contexts
    use vtkpress_datasets
    use vtkpress_composites
    use vtkpress_arrays
    use vtkpress_writing
    use vtkpress_reading
    implicit none
    private :: string_list, tell, c_text, length_at, copy_text, list_address, from_zero, address_of
end module
