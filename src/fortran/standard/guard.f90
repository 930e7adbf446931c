! A compiler that keeps to the standard passes p%x like any other section, and needs no guard.
! ../gfortran/guard.f90 takes this module's place for gfortran.
module vtkpress_guard
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_ptr
    implicit none
    private
    public :: vtkp_span

contains

    subroutine vtkp_span(values, size, span, addresses)
        type(*), intent(in) :: values(..)
        integer(c_int64_t), intent(in) :: size
        integer(c_int64_t), intent(inout) :: span
        type(c_ptr), intent(inout) :: addresses(*)
    end subroutine
end module
