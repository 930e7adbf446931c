program particles
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use checks
    use vtkpress_particles
    implicit none
    integer, parameter :: n = 600, drawn = 50
    real(real64), target :: x(n), v(2, n), w(n), new_x(drawn), new_v(drawn, 2), new_w(drawn)
    type(vtkp_dataset) :: grid, mixtures
    integer(int64) :: count
    integer :: i

    x = [(mod(i, 3) + 0.25_real64, i=1, n)]
    v(1, :) = [(merge(-5, 5, i <= n / 2) + sin(real(i, real64)), i=1, n)]
    v(2, :) = [(cos(real(i, real64)**2), i=1, n)]
    w = [(1 + mod(i, 7), i=1, n)]
    call vtkp_context_create(context, status)
    call vtkp_image_create(context, [4, 1, 1], grid)

    call vtkp_particles_fit(context, grid, vtkp_view(x), vtkp_view(v, components=2), mixtures, &
        weights=vtkp_view(w), max_gaussians=2, status=status)
    call ok('fit')
    call vtkp_particles_query(context, mixtures, VTKP_PARTICLES_MIN_COUNT, count, status)
    call require(status == VTKP_OK .and. count == 6, 'two particles for each cell')
    call vtkp_particles_sample(context, mixtures, 7, vtkp_view(new_x), &
        vtkp_view(new_v, component_dim=2), status, weights=vtkp_view(new_w))
    call ok('sample')
    do i = 0, 2
        call require_sum(w, new_w, 'mass')
        call require_sum(w * v(1, :), new_w * new_v(:, 1), 'momentum')
        call require_sum(w * sum(v**2, 1), new_w * sum(new_v**2, 2), 'energy')
    end do
    call require(all(abs(new_v(:, 1)) > 2), 'both beams')
    call vtkp_particles_sample(context, mixtures, 7, vtkp_view(new_x), &
        vtkp_view(new_v, component_dim=2), status)
    call fails(VTKP_ERROR_ARGUMENT, 'would differ')
    call vtkp_dataset_destroy(mixtures)

    call vtkp_particles_fit(context, grid, vtkp_view(x(1:drawn)), vtkp_view(v(2, 1:drawn)), &
        mixtures, min_particles=drawn)
    call vtkp_particles_sample(context, mixtures, 7, vtkp_view(new_x), vtkp_view(new_w), status)
    call ok('sample kept particles')
    call require(all(new_w(1:16) == v(2, 3:drawn:3)), 'the particles of the first cell')
    call vtkp_dataset_destroy(mixtures)

    w(5) = -1
    call vtkp_particles_fit(context, grid, vtkp_view(x), vtkp_view(v, components=2), mixtures, &
        weights=vtkp_view(w), status=status)
    call fails(VTKP_ERROR_DATA, 'particle 4: its weight is negative')
    call vtkp_dataset_destroy(grid)
    call vtkp_context_destroy(context, status)

contains

    subroutine require_sum(before, after, what)
        real(real64), intent(in) :: before(n), after(drawn)
        character(*), intent(in) :: what
        call require(abs(sum(before, int(x) == i) - sum(after, int(new_x) == i)) <= &
            1e-12_real64 * sum(abs(before), int(x) == i), what)
    end subroutine
end program
