! vtkpress/link.h for Fortran. Ranks count from 0, as in MPI.
module vtkpress_link
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_link, vtkp_link_create, vtkp_link_close, vtkp_link_send, vtkp_link_receive
    public :: vtkp_link_exchange, vtkp_link_start_send, vtkp_link_start_receive
    public :: vtkp_link_progress, vtkp_link_wait

    type :: vtkp_link
        type(c_ptr) :: handle = c_null_ptr
    end type

    include 'vtkpress_link.inc'

contains

    subroutine vtkp_link_create(context, comm, link, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: comm
        type(vtkp_link), intent(out) :: link
        integer(c_int), intent(out) :: status
        status = c_fortran_link_create(context%handle, comm, link%handle)
    end subroutine

    subroutine vtkp_link_close(link, status)
        type(vtkp_link), intent(inout) :: link
        integer(c_int), intent(out) :: status
        status = c_link_close(link%handle)
        link%handle = c_null_ptr
    end subroutine

    subroutine vtkp_link_send(link, array, to, tag, status)
        type(vtkp_link), intent(in) :: link
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(in) :: to, tag
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_link_send(link%handle, address_of(array, held), to, tag)
    end subroutine

    subroutine vtkp_link_receive(link, destination, from, tag, status)
        type(vtkp_link), intent(in) :: link
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(in) :: from, tag
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_link_receive(link%handle, address_of(destination, held), from, tag)
    end subroutine

    subroutine vtkp_link_exchange(link, array, to, destination, from, tag, status)
        type(vtkp_link), intent(in) :: link
        type(vtkp_array), intent(in) :: array, destination
        integer(c_int), intent(in) :: to, from, tag
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held_array, held_destination
        status = c_link_exchange(link%handle, address_of(array, held_array), to, &
            address_of(destination, held_destination), from, tag)
    end subroutine

    subroutine vtkp_link_start_send(link, array, to, tag, status)
        type(vtkp_link), intent(in) :: link
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(in) :: to, tag
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_link_start_send(link%handle, address_of(array, held), to, tag)
    end subroutine

    subroutine vtkp_link_start_receive(link, destination, from, tag, status)
        type(vtkp_link), intent(in) :: link
        type(vtkp_array), intent(in) :: destination
        integer(c_int), intent(in) :: from, tag
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_link_start_receive(link%handle, address_of(destination, held), from, tag)
    end subroutine

    subroutine vtkp_link_progress(link, unfinished, status)
        type(vtkp_link), intent(in) :: link
        integer(c_int64_t), intent(out) :: unfinished
        integer(c_int), intent(out) :: status
        status = c_link_progress(link%handle, unfinished)
        if (status /= VTKP_OK) unfinished = 0
    end subroutine

    subroutine vtkp_link_wait(link, status)
        type(vtkp_link), intent(in) :: link
        integer(c_int), intent(out) :: status
        status = c_link_wait(link%handle)
    end subroutine
end module
