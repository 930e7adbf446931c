! Smoke from a chimney, carried and spread by a wind, with tracer particles. It writes plume.pvd in
! the background, and tracers.vtp at the end. Run it again, and it goes on from the last step.
program plume
    use, intrinsic :: iso_fortran_env, only: dp => real64, error_unit
    use vtkpress
    implicit none

    integer, parameter :: nx = 48, ny = 24, nz = 16, steps_per_file = 10, files_per_run = 4
    real(dp), parameter :: dt = 0.25_dp, diffusivity = 0.1_dp

    type :: tracer
        integer :: id
        real(dp) :: place(3)
    end type

    ! What is viewed must be a target, since it is read at each write.
    real(dp), target :: smoke(0:nx + 1, 0:ny + 1, 0:nz + 1), wind(3, nx, ny, nz)
    type(tracer), target :: tracers(nz)
    type(vtkp_context) :: context
    type(vtkp_dataset) :: grid
    type(vtkp_series) :: series
    real(dp) :: time
    integer :: status, k, step

    smoke = 0
    wind = 0
    do k = 1, nz
        wind(1, :, :, k) = real(k, dp) / nz
    end do

    call vtkp_context_create(context)
    call vtkp_set_options(context, 'mode=async', status)
    call check()
    call resume()

    call vtkp_image_create(context, [nx, ny, nz] + 1, grid)
    call vtkp_add_cell_array(grid, 'smoke', vtkp_view(smoke(1:nx, 1:ny, 1:nz)))
    call vtkp_add_cell_array(grid, 'wind', vtkp_view(wind, components=3))
    call vtkp_set_array_options(grid, VTKP_CELL_DATA, 'wind', 'static=on store=f32')

    call vtkp_series_restart(context, 'plume.pvd', huge(time), series, status)
    call check()
    do step = 1, steps_per_file * files_per_run
        call advance()
        if (mod(step, steps_per_file) /= 0) cycle
        call vtkp_series_write(series, grid, time, status) ! also reports a failure on the grid
        call check()
    end do
    call vtkp_series_close(series, status)
    call check()
    call vtkp_dataset_destroy(grid)

    call write_tracers()
    call vtkp_context_destroy(context, status)

contains

    subroutine check()
        if (status == VTKP_OK) return
        write (error_unit, '(a)') vtkp_message(context)
        error stop 1
    end subroutine

    ! Reads the last step, if there is one, straight into the cells within the ghost layer.
    subroutine resume()
        type(vtkp_reader) :: index, last
        integer :: steps
        logical :: exists
        time = 0
        inquire (file='plume.pvd', exist=exists)
        if (.not. exists) return
        call vtkp_reader_open(context, 'plume.pvd', index, status)
        call check()
        steps = int(vtkp_query_int(index, VTKP_QUERY_PART_COUNT))
        if (steps > 0) then
            time = vtkp_query_real(index, VTKP_QUERY_PART_TIME, steps)
            call vtkp_reader_open_part(index, steps, last, status)
            call check()
            call vtkp_read_array(last, vtkp_find_array(last, VTKP_CELL_DATA, 'smoke'), &
                vtkp_view(smoke(1:nx, 1:ny, 1:nz)), status)
            call check()
            call vtkp_reader_close(last)
        end if
        call vtkp_reader_close(index)
    end subroutine

    ! Upwind transport and diffusion. The ghost cells stay clean air.
    subroutine advance()
        real(dp), allocatable :: old(:, :, :)
        integer :: i, j
        allocate (old, source=smoke)
        do concurrent (i = 1:nx, j = 1:ny, k = 1:nz)
            smoke(i, j, k) = old(i, j, k) &
                - dt * wind(1, i, j, k) * (old(i, j, k) - old(i - 1, j, k)) &
                + dt * diffusivity * (sum(old(i - 1:i + 1, j, k)) + sum(old(i, j - 1:j + 1, k)) &
                + sum(old(i, j, k - 1:k + 1)) - 9 * old(i, j, k))
        end do
        smoke(8, ny / 2, nz / 2) = smoke(8, ny / 2, nz / 2) + dt
        time = time + dt
    end subroutine

    subroutine write_tracers()
        type(vtkp_dataset) :: cloud
        tracers = [(tracer(k, [time * wind(1, 1, 1, k), 0.5_dp * ny, k - 0.5_dp]), k = 1, nz)]
        call vtkp_polydata_create(context, &
            vtkp_member(vtkp_view(tracers(1)%place), vtkp_view(tracers(nz)%place), nz), cloud)
        call vtkp_set_vertex_cells(cloud)
        call vtkp_add_point_array(cloud, 'id', &
            vtkp_view(tracers%id, first=tracers(1)%id, last=tracers(nz)%id))
        call vtkp_write(context, cloud, 'tracers.vtp', status)
        call check()
        call vtkp_wait(context, status)
        call check()
        call vtkp_dataset_destroy(cloud)
    end subroutine
end program
