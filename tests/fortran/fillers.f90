! A filler of each type.
module fillers
    use, intrinsic :: iso_fortran_env
    use vtkpress
    implicit none

    ! Component c of tuple t is scale * t + c, and the tuple `bad` cannot be computed.
    type, extends(vtkp_float64_filler) :: ramp
        real(real64) :: scale = 1
        integer(int64) :: bad = 0
    contains
        procedure :: fill => fill_ramp
    end type

    ! These give the tuple's number modulo `period`, less 50.
    type, extends(vtkp_int8_filler) :: int8_saw
        integer(int64) :: period = 101
    contains
        procedure :: fill => fill_int8
    end type

    type, extends(vtkp_int16_filler) :: int16_saw
        integer(int64) :: period = 101
    contains
        procedure :: fill => fill_int16
    end type

    type, extends(vtkp_int32_filler) :: int32_saw
        integer(int64) :: period = 101
    contains
        procedure :: fill => fill_int32
    end type

    type, extends(vtkp_int64_filler) :: int64_saw
        integer(int64) :: period = 101
    contains
        procedure :: fill => fill_int64
    end type

    type, extends(vtkp_float32_filler) :: float32_saw
        integer(int64) :: period = 101
    contains
        procedure :: fill => fill_float32
    end type

contains

    subroutine fill_ramp(self, first_tuple, values, status)
        class(ramp), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        real(real64), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        integer :: c, t
        do t = 1, size(values, 2)
            if (first_tuple + t - 1 == self%bad) status = 7
            do c = 1, size(values, 1)
                values(c, t) = self%scale * real(first_tuple + t - 1, real64) + c
            end do
        end do
    end subroutine

    function saw(first_tuple, tuples, period)
        integer(int64), intent(in) :: first_tuple, period
        integer, intent(in) :: tuples
        integer(int64), allocatable :: saw(:)
        integer :: t
        saw = [(mod(first_tuple + t, period) - 50, t = 0, tuples - 1)]
    end function

    subroutine fill_int8(self, first_tuple, values, status)
        class(int8_saw), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        integer(int8), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values(1, :) = int(saw(first_tuple, size(values, 2), self%period), int8)
        if (size(values, 1) /= 1) status = 1
    end subroutine

    subroutine fill_int16(self, first_tuple, values, status)
        class(int16_saw), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        integer(int16), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values(1, :) = int(saw(first_tuple, size(values, 2), self%period), int16)
        if (size(values, 1) /= 1) status = 1
    end subroutine

    subroutine fill_int32(self, first_tuple, values, status)
        class(int32_saw), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        integer(int32), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values(1, :) = int(saw(first_tuple, size(values, 2), self%period), int32)
        if (size(values, 1) /= 1) status = 1
    end subroutine

    subroutine fill_int64(self, first_tuple, values, status)
        class(int64_saw), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        integer(int64), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values(1, :) = saw(first_tuple, size(values, 2), self%period)
        if (size(values, 1) /= 1) status = 1
    end subroutine

    subroutine fill_float32(self, first_tuple, values, status)
        class(float32_saw), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        real(real32), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values(1, :) = real(saw(first_tuple, size(values, 2), self%period), real32)
        if (size(values, 1) /= 1) status = 1
    end subroutine
end module
