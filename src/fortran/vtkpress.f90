! vtkpress for Fortran. Names, ownership, thread safety and errors are those of vtkpress.h; see
! docs/fortran.md for what differs.
module vtkpress
    use vtkpress_base
    use vtkpress_views
    use vtkpress_computed
    use vtkpress_contexts
    use vtkpress_datasets
    use vtkpress_composites
    use vtkpress_arrays
    use vtkpress_writing
    use vtkpress_sinks
    use vtkpress_reading
    use vtkpress_sections
    use vtkpress_blocks
    implicit none
    private :: string_list, tell, fail, c_text, length_at, copy_text, list_address, from_zero
    private :: value_or, address_of, find_bytes, sink_write, sink_write_at
end module
