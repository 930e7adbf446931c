! Arrays whose values a procedure of the user's fills, block by block.
module vtkpress_computed
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_callbacks
    use vtkpress_views
    implicit none
    private
    public :: vtkp_int8_filler, vtkp_int16_filler, vtkp_int32_filler, vtkp_int64_filler
    public :: vtkp_float32_filler, vtkp_float64_filler, vtkp_computed

    type, abstract, extends(vtkp_callback) :: vtkp_filler
        integer(c_int), private :: vtkp_components = 0
    end type

    ! A user extends one of these. Its `fill` puts tuples from `first_tuple` on, which counts from
    ! 1, into values(component, tuple). It runs on any thread, several at once, and may be asked for
    ! a tuple more than once. `status` starts as 0, and any other value fails the write.
    type, abstract, extends(vtkp_filler) :: vtkp_int8_filler
    contains
        procedure(fill_int8), deferred :: fill
    end type

    type, abstract, extends(vtkp_filler) :: vtkp_int16_filler
    contains
        procedure(fill_int16), deferred :: fill
    end type

    type, abstract, extends(vtkp_filler) :: vtkp_int32_filler
    contains
        procedure(fill_int32), deferred :: fill
    end type

    type, abstract, extends(vtkp_filler) :: vtkp_int64_filler
    contains
        procedure(fill_int64), deferred :: fill
    end type

    type, abstract, extends(vtkp_filler) :: vtkp_float32_filler
    contains
        procedure(fill_float32), deferred :: fill
    end type

    type, abstract, extends(vtkp_filler) :: vtkp_float64_filler
    contains
        procedure(fill_float64), deferred :: fill
    end type

    abstract interface
        subroutine fill_int8(self, first_tuple, values, status)
            import
            class(vtkp_int8_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            integer(c_int8_t), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine fill_int16(self, first_tuple, values, status)
            import
            class(vtkp_int16_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            integer(c_int16_t), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine fill_int32(self, first_tuple, values, status)
            import
            class(vtkp_int32_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            integer(c_int32_t), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine fill_int64(self, first_tuple, values, status)
            import
            class(vtkp_int64_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            integer(c_int64_t), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine fill_float32(self, first_tuple, values, status)
            import
            class(vtkp_float32_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            real(c_float), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine

        subroutine fill_float64(self, first_tuple, values, status)
            import
            class(vtkp_float64_filler), intent(in) :: self
            integer(c_int64_t), intent(in) :: first_tuple
            real(c_double), intent(out) :: values(:, :)
            integer(c_int), intent(inout) :: status
        end subroutine
    end interface

    ! The view borrows the filler, which must therefore be a target. `components` is 1 unless it is
    ! given, and must be the same for all views of one filler.
    interface vtkp_computed
        module procedure vtkp_computed32, vtkp_computed64
    end interface

    interface
        subroutine describe(view, type, fill, user, tuples, components, components_filled) &
            bind(c, name='vtkp_describe_computed')
            import
            type(vtkp_array), intent(out) :: view
            integer(c_int), value :: type, components, components_filled
            type(c_funptr), value :: fill
            type(c_ptr), value :: user
            integer(c_int64_t), value :: tuples
        end subroutine
    end interface

contains

    function vtkp_computed32(filler, tuples, components) result(view)
        class(vtkp_filler), pointer, intent(in) :: filler
        integer(c_int), intent(in) :: tuples
        integer(c_int), intent(in), optional :: components
        type(vtkp_array) :: view
        view = vtkp_computed64(filler, int(tuples, c_int64_t), components)
    end function

    function vtkp_computed64(filler, tuples, components) result(view)
        class(vtkp_filler), pointer, intent(in) :: filler
        integer(c_int64_t), intent(in) :: tuples
        integer(c_int), intent(in), optional :: components
        type(vtkp_array) :: view
        integer(c_int) :: wanted
        wanted = value_or(components, 1)
        if (.not. associated(filler)) then
            call describe(view, VTKP_INT8, c_null_funptr, c_null_ptr, tuples, wanted, wanted)
            return
        end if
        if (.not. is_lent(filler) .or. filler%vtkp_components < 1) filler%vtkp_components = wanted
        call describe(view, type_of(filler), c_funloc(fill_block), lend(filler), tuples, wanted, &
            filler%vtkp_components)
    end function

    integer(c_int) function type_of(filler)
        class(vtkp_filler), intent(in) :: filler
        type_of = 0
        select type (filler)
        class is (vtkp_int8_filler)
            type_of = VTKP_INT8
        class is (vtkp_int16_filler)
            type_of = VTKP_INT16
        class is (vtkp_int32_filler)
            type_of = VTKP_INT32
        class is (vtkp_int64_filler)
            type_of = VTKP_INT64
        class is (vtkp_float32_filler)
            type_of = VTKP_FLOAT32
        class is (vtkp_float64_filler)
            type_of = VTKP_FLOAT64
        end select
    end function

    function fill_block(user, first_tuple, tuples, values) result(status) bind(c, name='')
        type(c_ptr), value :: user, values
        integer(c_int64_t), value :: first_tuple, tuples
        integer(c_int) :: status
        class(vtkp_callback), pointer :: filler
        integer(c_int8_t), pointer :: int8(:, :)
        integer(c_int16_t), pointer :: int16(:, :)
        integer(c_int32_t), pointer :: int32(:, :)
        integer(c_int64_t), pointer :: int64(:, :)
        real(c_float), pointer :: float32(:, :)
        real(c_double), pointer :: float64(:, :)
        integer(c_int64_t) :: extents(2)
        status = -1
        call find_callback(user, filler)
        if (.not. associated(filler)) return
        status = 0
        extents = tuples
        select type (filler)
        class is (vtkp_filler)
            extents(1) = filler%vtkp_components
        end select
        select type (filler)
        class is (vtkp_int8_filler)
            call c_f_pointer(values, int8, extents)
            call filler%fill(first_tuple + 1, int8, status)
        class is (vtkp_int16_filler)
            call c_f_pointer(values, int16, extents)
            call filler%fill(first_tuple + 1, int16, status)
        class is (vtkp_int32_filler)
            call c_f_pointer(values, int32, extents)
            call filler%fill(first_tuple + 1, int32, status)
        class is (vtkp_int64_filler)
            call c_f_pointer(values, int64, extents)
            call filler%fill(first_tuple + 1, int64, status)
        class is (vtkp_float32_filler)
            call c_f_pointer(values, float32, extents)
            call filler%fill(first_tuple + 1, float32, status)
        class is (vtkp_float64_filler)
            call c_f_pointer(values, float64, extents)
            call filler%fill(first_tuple + 1, float64, status)
        end select
    end function
end module
