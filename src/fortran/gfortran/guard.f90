! gfortran's extra: a guard for members of derived types.
!
! gfortran (12 to 16 at least) has no safe way to pass p%x. A target dummy gets a temporary. For a
! bind(c) procedure, it moves the caller's own array by the member's offset if p is allocatable. A
! pointer dummy, as in vtkp_view(), may lose that offset, and if p is of a class, the stride. Only
! the addresses of the caller's single elements can be trusted. So a member is recognised by its
! span, the size of its struct, and refused unless its first and last element come with it and fit.
module vtkpress_guard
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_ptr
    implicit none
    private
    public :: vtkp_span

    ! It is not bind(c), since only gfortran's own descriptor has the span. `select rank` overlooks
    ! the span, so this also corrects a member's addresses.
    interface
        subroutine vtkp_span(values, size, span, addresses)
            import
            type(*), intent(in) :: values(..)
            integer(c_int64_t), intent(in) :: size
            integer(c_int64_t), intent(inout) :: span
            type(c_ptr), intent(inout) :: addresses(*)
        end subroutine
    end interface
end module
