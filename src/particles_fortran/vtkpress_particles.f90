! vtkpress/particles.h for Fortran.
module vtkpress_particles
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_particles_fit, vtkp_particles_sample, vtkp_particles_query

    include 'particles_constants.inc'
    include 'vtkpress_particles.inc'

contains

    ! As everywhere, messages count from 0.
    subroutine vtkp_particles_fit(context, grid, positions, velocities, mixtures, weights, &
        max_gaussians, min_particles, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: grid
        type(vtkp_array), intent(in) :: positions, velocities
        type(vtkp_dataset), intent(out) :: mixtures
        type(vtkp_array), intent(in), optional :: weights
        integer(c_int), intent(in), optional :: max_gaussians, min_particles
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held(3)
        integer(c_int), parameter :: by_default = 0
        call tell(c_particles_fit(context%handle, grid%handle, address_of(positions, held(1)), &
            address_of(velocities, held(2)), address_of(weights, held(3)), &
            value_or(max_gaussians, by_default), &
            int(value_or(min_particles, by_default), c_int64_t), mixtures%handle), status)
    end subroutine

    ! Fills the arrays that the views describe.
    subroutine vtkp_particles_sample(context, mixtures, seed, positions, velocities, status, &
        weights)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: mixtures
        integer(c_int), intent(in) :: seed
        type(vtkp_array), intent(in) :: positions, velocities
        integer(c_int), intent(out) :: status
        type(vtkp_array), intent(in), optional :: weights
        type(vtkp_array), target :: held(3)
        status = c_particles_sample(context%handle, mixtures%handle, int(seed, c_int64_t), &
            address_of(positions, held(1)), address_of(velocities, held(2)), &
            address_of(weights, held(3)))
    end subroutine

    subroutine vtkp_particles_query(context, mixtures, fact, value, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(in) :: mixtures
        integer(c_int), intent(in) :: fact
        integer(c_int64_t), intent(out) :: value
        integer(c_int), intent(out) :: status
        status = c_particles_query(context%handle, mixtures%handle, fact, value)
    end subroutine
end module
