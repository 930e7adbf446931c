! Views of native arrays.
!
! gfortran (12 to 16 at least) has no safe way to pass p%x. A target dummy gets a temporary. For a
! bind(c) procedure, it moves the caller's own array by the member's offset if p is allocatable. A
! pointer dummy, as here, may lose that offset, and if p is of a class, the stride. Only the
! addresses of single elements can be trusted. So a member is recognised by its span, and refused
! unless its first and last element come with it and fit.
module vtkpress_views
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    implicit none
    private
    public :: vtkp_array, vtkp_view, vtkp_member, vtkp_separate, vtkp_unsigned, address_of

    ! C's vtkp_array, and room for the pointers to separate components.
    type, bind(c) :: vtkp_array
        type(c_ptr) :: data = c_null_ptr, component_data = c_null_ptr
        integer(c_int32_t) :: type = 0, components = 0
        integer(c_int64_t) :: extent(3) = 0, stride(3) = 0, component_stride = 0, reserved(4) = 0
        type(c_ptr) :: parts(9) = c_null_ptr
    end type

    ! Describes a scalar, an array, a section or p%x where it lies, so it must be a target or a
    ! pointer. A tuple is one value; or those along `component_dim`; or `components` of them, from
    ! that dimension or the first on. Never fails: a wrong view is refused where it is used.
    interface vtkp_view
        module procedure of_int8, of_int16, of_int32, of_int64, of_float32, of_float64
        module procedure of_complex32, of_complex64, of_bool, of_logical
    end interface

    interface
        type(vtkp_array) function describe(type, values_each, values, span, components, &
            component_dim, first, last) bind(c, name='vtkp_describe_array')
            import
            integer(c_int), value :: type, values_each
            type(*), intent(in), target :: values(..)
            integer(c_int64_t), value :: span
            integer(c_int), intent(in), optional :: components, component_dim
            type(*), intent(in), target, optional :: first, last
        end function

        ! Not bind(c), as only gfortran's own descriptor tells this.
        integer(c_int64_t) function vtkp_span(values)
            import
            type(*), intent(in) :: values(..)
        end function

        ! A member of `count` structs, from its views in the first and the last of them. All its
        ! values form a tuple.
        function vtkp_member(first, last, count) bind(c, name='vtkp_describe_member')
            import
            type(vtkp_array), intent(in) :: first, last
            integer(c_int), value :: count
            type(vtkp_array) :: vtkp_member
        end function
    end interface

contains

    function of_int8(values, components, component_dim, first, last)
        integer(c_int8_t), pointer, intent(in) :: values(..)
        integer(c_int8_t), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_int8
        of_int8 = describe(VTKP_INT8, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_int16(values, components, component_dim, first, last)
        integer(c_int16_t), pointer, intent(in) :: values(..)
        integer(c_int16_t), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_int16
        of_int16 = describe(VTKP_INT16, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_int32(values, components, component_dim, first, last)
        integer(c_int32_t), pointer, intent(in) :: values(..)
        integer(c_int32_t), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_int32
        of_int32 = describe(VTKP_INT32, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_int64(values, components, component_dim, first, last)
        integer(c_int64_t), pointer, intent(in) :: values(..)
        integer(c_int64_t), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_int64
        of_int64 = describe(VTKP_INT64, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_float32(values, components, component_dim, first, last)
        real(c_float), pointer, intent(in) :: values(..)
        real(c_float), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_float32
        of_float32 = describe(VTKP_FLOAT32, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_float64(values, components, component_dim, first, last)
        real(c_double), pointer, intent(in) :: values(..)
        real(c_double), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_float64
        of_float64 = describe(VTKP_FLOAT64, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_complex32(values, components, component_dim, first, last)
        complex(c_float_complex), pointer, intent(in) :: values(..)
        complex(c_float_complex), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_complex32
        of_complex32 = describe(VTKP_FLOAT32, 2, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_complex64(values, components, component_dim, first, last)
        complex(c_double_complex), pointer, intent(in) :: values(..)
        complex(c_double_complex), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_complex64
        of_complex64 = describe(VTKP_FLOAT64, 2, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_bool(values, components, component_dim, first, last)
        logical(c_bool), pointer, intent(in) :: values(..)
        logical(c_bool), target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_bool
        of_bool = describe(VTKP_UINT8, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    function of_logical(values, components, component_dim, first, last)
        logical, pointer, intent(in) :: values(..)
        logical, target, intent(in), optional :: first, last
        integer(c_int), intent(in), optional :: components, component_dim
        type(vtkp_array) :: of_logical
        of_logical = describe(VTKP_INT32, 1, values, vtkp_span(values), components, &
            component_dim, first, last)
    end function

    ! One view of scalars per component, up to nine, all laid out alike.
    function vtkp_separate(components) result(view)
        type(vtkp_array), intent(in) :: components(:)
        type(vtkp_array) :: view
        interface
            type(vtkp_array) function join(parts, count) bind(c, name='vtkp_join_components')
                import
                type(vtkp_array), intent(in) :: parts(*)
                integer(c_int), value :: count
            end function
        end interface
        view = join(components, size(components, kind=c_int))
    end function

    ! The same bits as unsigned integers, as vtkGhostType needs them. Reals stay as they are.
    function vtkp_unsigned(array) result(view)
        type(vtkp_array), intent(in) :: array
        type(vtkp_array) :: view
        view = array
        if (any(array%type == [VTKP_INT8, VTKP_INT16, VTKP_INT32, &
            VTKP_INT64])) view%type = array%type + 1
    end function

    ! What C takes for an optional view. It lasts as long as `held`.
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
end module
