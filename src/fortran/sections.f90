! Sections, for programs that write their own XML to a unit.
module vtkpress_sections
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_callbacks
    use vtkpress_sinks
    use vtkpress_views
    implicit none
    private
    public :: vtkp_section, vtkp_section_create, vtkp_section_destroy, vtkp_section_attributes
    public :: vtkp_section_add, vtkp_section_compress, vtkp_section_offset, vtkp_section_reserve
    public :: vtkp_section_emit, vtkp_section_emit_inline

    type :: vtkp_section
        type(c_ptr) :: handle = c_null_ptr
        type(vtkp_context), private :: context ! C's section keeps it alive.
    end type

    type, extends(vtkp_seekable_sink) :: unit_sink
        integer :: unit = 0
        character(256) :: io_message = ''
    contains
        procedure :: write => append
        procedure :: write_at => replace
    end type

    include 'sections.inc'

contains

    subroutine vtkp_section_create(context, section, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_section), intent(out) :: section
        integer(c_int), intent(out), optional :: status
        call tell(c_section_create(context%handle, section%handle), status)
        if (c_associated(section%handle)) section%context = context
    end subroutine

    subroutine vtkp_section_destroy(section)
        type(vtkp_section), intent(inout) :: section
        call c_section_destroy(section%handle)
        section%handle = c_null_ptr
        section%context%handle = c_null_ptr
    end subroutine

    function vtkp_section_attributes(section) result(text)
        type(vtkp_section), intent(in) :: section
        character(length_at(c_section_attributes(section%handle))) :: text
        call copy_text(c_section_attributes(section%handle), text)
    end function

    subroutine vtkp_section_add(section, array, store, status)
        type(vtkp_section), intent(in) :: section
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(in), optional :: store
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_section_add(section%handle, address_of(array, held), &
            value_or(store, VTKP_STORE_NATIVE)), status)
    end subroutine

    subroutine vtkp_section_compress(section, status)
        type(vtkp_section), intent(in) :: section
        integer(c_int), intent(out), optional :: status
        call tell(c_section_compress(section%handle), status)
    end subroutine

    function vtkp_section_offset(section, index) result(offset)
        type(vtkp_section), intent(in) :: section
        integer(c_int), intent(in) :: index
        integer(c_int64_t) :: offset
        offset = c_section_offset(section%handle, from_zero(index))
    end function

    ! `position` counts from 1, as inquire(pos=) gives it.
    subroutine vtkp_section_reserve(section, index, position, status)
        type(vtkp_section), intent(in) :: section
        integer(c_int), intent(in) :: index
        integer(c_int64_t), intent(in) :: position
        integer(c_int), intent(out), optional :: status
        call tell(c_section_reserve(section%handle, from_zero(index), position - 1), status)
    end subroutine

    ! These two write at the unit's current position. It must be open as an unformatted stream.
    subroutine vtkp_section_emit(section, unit, status)
        type(vtkp_section), intent(in) :: section
        integer, intent(in) :: unit
        integer(c_int), intent(out) :: status
        type(unit_sink), target :: sink
        integer(c_int64_t) :: position
        call open_sink(section, unit, sink, status)
        if (status /= VTKP_OK) return
        inquire (unit, pos=position)
        status = c_section_emit(section%handle, position - 1, c_funloc(sink_write), &
            c_funloc(sink_write_at), lend(sink))
        call explain(section, sink, status)
    end subroutine

    subroutine vtkp_section_emit_inline(section, array, unit, status, store)
        type(vtkp_section), intent(in) :: section
        type(vtkp_array), intent(in) :: array
        integer, intent(in) :: unit
        integer(c_int), intent(out) :: status
        integer(c_int), intent(in), optional :: store
        type(unit_sink), target :: sink
        type(vtkp_array), target :: held
        call open_sink(section, unit, sink, status)
        if (status /= VTKP_OK) return
        status = c_section_emit_inline(section%handle, address_of(array, held), &
            value_or(store, VTKP_STORE_NATIVE), c_funloc(sink_write), lend(sink))
        call explain(section, sink, status)
    end subroutine

    ! Refuses other units: writing would add record marks to them, or create a new file.
    subroutine open_sink(section, unit, sink, status)
        type(vtkp_section), intent(in) :: section
        integer, intent(in) :: unit
        type(unit_sink), intent(inout) :: sink
        integer(c_int), intent(out) :: status
        character(16) :: access, form
        sink%unit = unit
        inquire (unit, access=access, form=form, iostat=status)
        if (status == 0) then
            if (access == 'STREAM' .and. form == 'UNFORMATTED') return
        end if
        status = fail(section%context, VTKP_ERROR_ARGUMENT, &
            "the unit must be open with access='stream' and form='unformatted'")
    end subroutine

    ! Replaces C's message for a sink that has failed with that of Fortran's runtime.
    subroutine explain(section, sink, status)
        type(vtkp_section), intent(in) :: section
        type(unit_sink), intent(in) :: sink
        integer(c_int), intent(inout) :: status
        if (sink%io_message /= '') status = fail(section%context, VTKP_ERROR_IO, &
            'cannot write to the unit: ' // sink%io_message)
    end subroutine

    subroutine append(self, bytes, status)
        class(unit_sink), intent(inout) :: self
        integer(c_int8_t), intent(in) :: bytes(:)
        integer(c_int), intent(inout) :: status
        write (self%unit, iostat=status, iomsg=self%io_message) bytes
    end subroutine

    subroutine replace(self, bytes, position, status)
        class(unit_sink), intent(inout) :: self
        integer(c_int8_t), intent(in) :: bytes(:)
        integer(c_int64_t), intent(in) :: position
        integer(c_int), intent(inout) :: status
        integer(c_int64_t) :: next
        inquire (self%unit, pos=next)
        write (self%unit, pos=position, iostat=status, iomsg=self%io_message) bytes
        if (status == 0) write (self%unit, pos=next, iostat=status, iomsg=self%io_message)
    end subroutine
end module
