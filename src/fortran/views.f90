! Views of native arrays.
module vtkpress_views
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_guard
    implicit none
    private
    public :: vtkp_array, vtkp_view, vtkp_member, vtkp_separate, vtkp_padded, vtkp_unsigned
    public :: address_of, find_bytes

    ! C's vtkp_array, and room for the pointers to separate components.
    type, bind(c) :: vtkp_array
        type(c_ptr) :: data = c_null_ptr, component_data = c_null_ptr
        integer(c_int32_t) :: type = 0, components = 0
        integer(c_int64_t) :: extent(3) = 0, stride(3) = 0, component_stride = 0, reserved(4) = 0
        type(c_ptr) :: parts(9) = c_null_ptr
    end type

    ! The standard allows arrays of up to 15 dimensions.
    integer, parameter :: dimensions(*) = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
    integer, parameter :: most_dimensions = size(dimensions)

    ! This is the struct layout of view.c.
    type, bind(c) :: layout
        integer(c_int) :: rank = -1
        integer(c_int64_t) :: span = 0, extents(most_dimensions) = 1
        type(c_ptr) :: addresses(0:most_dimensions) = c_null_ptr
    end type

    ! Describes a scalar, an array, a section or p%x where it lies, so it must be a target or a
    ! pointer. By default each value is a tuple. With `component_dim`, the values along that
    ! dimension form a tuple. With `components`, that many do, starting at `component_dim` or else
    ! at the first dimension. It never fails: a wrong view is refused where it is used.
    interface vtkp_view
        module procedure of_int8, of_int16, of_int32, of_int64, of_float32, of_float64
        module procedure of_complex32, of_complex64, of_bool, of_logical
    end interface

    ! These are subroutines, since not every compiler takes a struct as C returns it.
    interface
        subroutine describe(view, type, values_each, found, components, component_dim, first, &
            last) bind(c, name='vtkp_describe_array')
            import
            type(vtkp_array), intent(out) :: view
            integer(c_int), value :: type, values_each
            type(layout), intent(in) :: found
            integer(c_int), intent(in), optional :: components, component_dim
            type(*), intent(in), target, optional :: first, last
        end subroutine

        subroutine describe_member(view, first, last, count) bind(c, name='vtkp_describe_member')
            import
            type(vtkp_array), intent(out) :: view
            type(vtkp_array), intent(in) :: first, last
            integer(c_int), value :: count
        end subroutine

        subroutine join(view, parts, count) bind(c, name='vtkp_join_components')
            import
            type(vtkp_array), intent(out) :: view
            type(vtkp_array), intent(in) :: parts(*)
            integer(c_int), value :: count
        end subroutine

        subroutine pad(view, components) bind(c, name='vtkp_pad_components')
            import
            type(vtkp_array), intent(inout) :: view
            integer(c_int), value :: components
        end subroutine
    end interface

    include 'views.inc'

contains

    function of_int8(values, components, component_dim, first, last) result(view)
        integer(c_int8_t), pointer, intent(in) :: values(..)
        integer(c_int8_t), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_INT8, values_each = 1
        include 'view_body.inc'
    end function

    function of_int16(values, components, component_dim, first, last) result(view)
        integer(c_int16_t), pointer, intent(in) :: values(..)
        integer(c_int16_t), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_INT16, values_each = 1
        include 'view_body.inc'
    end function

    function of_int32(values, components, component_dim, first, last) result(view)
        integer(c_int32_t), pointer, intent(in) :: values(..)
        integer(c_int32_t), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_INT32, values_each = 1
        include 'view_body.inc'
    end function

    function of_int64(values, components, component_dim, first, last) result(view)
        integer(c_int64_t), pointer, intent(in) :: values(..)
        integer(c_int64_t), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_INT64, values_each = 1
        include 'view_body.inc'
    end function

    function of_float32(values, components, component_dim, first, last) result(view)
        real(c_float), pointer, intent(in) :: values(..)
        real(c_float), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_FLOAT32, values_each = 1
        include 'view_body.inc'
    end function

    function of_float64(values, components, component_dim, first, last) result(view)
        real(c_double), pointer, intent(in) :: values(..)
        real(c_double), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_FLOAT64, values_each = 1
        include 'view_body.inc'
    end function

    function of_complex32(values, components, component_dim, first, last) result(view)
        complex(c_float_complex), pointer, intent(in) :: values(..)
        complex(c_float_complex), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_FLOAT32, values_each = 2
        include 'view_body.inc'
    end function

    function of_complex64(values, components, component_dim, first, last) result(view)
        complex(c_double_complex), pointer, intent(in) :: values(..)
        complex(c_double_complex), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_FLOAT64, values_each = 2
        include 'view_body.inc'
    end function

    function of_bool(values, components, component_dim, first, last) result(view)
        logical(c_bool), pointer, intent(in) :: values(..)
        logical(c_bool), target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_UINT8, values_each = 1
        include 'view_body.inc'
    end function

    function of_logical(values, components, component_dim, first, last) result(view)
        logical, pointer, intent(in) :: values(..)
        logical, target, intent(in), optional :: first, last
        integer(c_int), parameter :: type = VTKP_INT32, values_each = 1
        include 'view_body.inc'
    end function

    ! Some compilers warn of c_loc() for a default logical, but not for an assumed type.
    type(c_ptr) function place_of(element)
        type(*), intent(in), target :: element
        place_of = c_loc(element)
    end function

    ! A member of `count` structs, from its views in the first and the last of them. All its values
    ! form a tuple.
    function vtkp_member(first, last, count) result(view)
        type(vtkp_array), intent(in) :: first, last
        integer(c_int), intent(in) :: count
        type(vtkp_array) :: view
        call describe_member(view, first, last, count)
    end function

    ! One view of scalars per component, up to nine, all laid out alike.
    function vtkp_separate(components) result(view)
        type(vtkp_array), intent(in) :: components(:)
        type(vtkp_array) :: view
        call join(view, components, size(components, kind=c_int))
    end function

    ! The same view, written with `components` components, the added ones 0.
    function vtkp_padded(array, components) result(view)
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(in) :: components
        type(vtkp_array) :: view
        view = array
        call pad(view, components)
    end function

    ! The same bits as unsigned integers, as vtkGhostType needs them. Reals stay as they are.
    function vtkp_unsigned(array) result(view)
        type(vtkp_array), intent(in) :: array
        type(vtkp_array) :: view
        view = array
        if (any(array%type == [VTKP_INT8, VTKP_INT16, VTKP_INT32, &
            VTKP_INT64])) view%type = array%type + 1
    end function

    ! Returns C's pointer to the view, or NULL if it is absent. It lasts as long as `held`.
    function address_of(array, held) result(address)
        type(vtkp_array), intent(in), optional :: array
        type(vtkp_array), intent(out), target :: held
        type(c_ptr) :: address
        address = c_null_ptr
        if (.not. present(array)) return
        held = array
        if (c_associated(held%component_data)) held%component_data = c_loc(held%parts)
        address = c_loc(held)
    end function

    ! Gives the address and the size in bytes of a contiguous view, and refuses any other.
    subroutine find_bytes(context, array, address, size, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_array), intent(in) :: array
        type(c_ptr), intent(out) :: address
        integer(c_int64_t), intent(out) :: size
        integer(c_int), intent(out) :: status
        type(vtkp_array), target :: held
        status = c_fortran_find_bytes(context%handle, address_of(array, held), address, size)
    end subroutine
end module
