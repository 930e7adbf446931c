! Opens and closes a file through HDF5's C library, whose own modules serve only one compiler.
module hdf5_files
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: create_file, close_file

    interface
        integer(c_int64_t) function h5fcreate(path, flags, creation, access) &
            bind(c, name='H5Fcreate')
            import
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int), value :: flags
            integer(c_int64_t), value :: creation, access
        end function

        integer(c_int) function close_file(file) bind(c, name='H5Fclose')
            import
            integer(c_int64_t), value :: file
        end function
    end interface

contains

    integer(c_int64_t) function create_file(path)
        character(*), intent(in) :: path
        integer(c_int), parameter :: truncate = 2
        integer(c_int64_t), parameter :: default = 0
        create_file = h5fcreate(path // c_null_char, truncate, default, default)
    end function
end module
