! Writes whose bytes go to procedures of the user's.
module vtkpress_sinks
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_callbacks
    implicit none
    private
    public :: vtkp_sink, vtkp_seekable_sink, vtkp_write_callback, sink_write, sink_write_at

    ! A user extends one of these. `write` appends the bytes. `status` starts as 0, and any other
    ! value fails the write.
    type, abstract, extends(vtkp_callback) :: vtkp_sink
    contains
        procedure(append_bytes), deferred :: write
    end type

    ! `write_at` replaces bytes that were written earlier, of which the first is at position 1.
    type, abstract, extends(vtkp_sink) :: vtkp_seekable_sink
    contains
        procedure(replace_bytes), deferred :: write_at
    end type

    abstract interface
        subroutine append_bytes(self, bytes, status)
            import
            class(vtkp_sink), intent(inout) :: self
            integer(c_int8_t), intent(in) :: bytes(:)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine replace_bytes(self, bytes, position, status)
            import
            class(vtkp_seekable_sink), intent(inout) :: self
            integer(c_int8_t), intent(in) :: bytes(:)
            integer(c_int64_t), intent(in) :: position
            integer(c_int), intent(inout) :: status
        end subroutine
    end interface

    include 'sinks.inc'

contains

    ! Borrows the sink until the write has ended, so it must be a target.
    subroutine vtkp_write_callback(context, dataset, sink, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: dataset
        class(vtkp_sink), pointer, intent(in) :: sink
        integer(c_int), intent(out) :: status
        type(c_funptr) :: write_at
        if (.not. associated(sink)) then
            status = fail(context, VTKP_ERROR_ARGUMENT, 'the sink is not associated')
            return
        end if
        write_at = c_null_funptr
        select type (sink)
        class is (vtkp_seekable_sink)
            write_at = c_funloc(sink_write_at)
        end select
        status = c_write_callback(context%handle, dataset%handle, c_funloc(sink_write), write_at, &
            lend(sink))
    end subroutine

    ! These two give -1 for any failure, since C would take another number for an errno value.
    function sink_write(user, bytes, size) result(status) bind(c, name='')
        type(c_ptr), value :: user
        integer(c_int64_t), value :: size
        integer(c_int8_t), intent(in) :: bytes(size)
        integer(c_int) :: status
        class(vtkp_callback), pointer :: sink
        status = -1
        call find_callback(user, sink)
        if (.not. associated(sink)) return
        status = 0
        select type (sink)
        class is (vtkp_sink)
            call sink%write(bytes, status)
        end select
        if (status /= 0) status = -1
    end function

    function sink_write_at(user, bytes, size, position) result(status) bind(c, name='')
        type(c_ptr), value :: user
        integer(c_int64_t), value :: size, position
        integer(c_int8_t), intent(in) :: bytes(size)
        integer(c_int) :: status
        class(vtkp_callback), pointer :: sink
        status = -1
        call find_callback(user, sink)
        if (.not. associated(sink)) return
        status = 0
        select type (sink)
        class is (vtkp_seekable_sink)
            call sink%write_at(bytes, position + 1, status)
        end select
        if (status /= 0) status = -1
    end function
end module
