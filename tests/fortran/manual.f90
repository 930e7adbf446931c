! Runs the code of docs/fortran.md from top to bottom, with what the page takes for granted.
include 'manual_modules.inc'

program manual
    use, intrinsic :: iso_fortran_env
    use mpi_f08
    use vtkpress_hdf5
    use vtkpress_link
    use vtkpress_mpi
    use vtkpress_mpi_hdf5
    use checks
    use derived_fields
    use hdf5_files
    implicit none

    integer, parameter :: nx = 4, ny = 3, nz = 2, n = 8

    type :: particle
        real(real64) :: mass, v(3)
    end type

    type(particle), target :: p(n)
    real(real64), target :: pressure(0:nx + 1, 0:ny + 1, 0:nz + 1), u(3, nx, ny, nz), xyz(3, n)
    real(real64), target :: uv(2, n), time = 0.5
    integer, target :: corners(8, 1)
    type(speed_of), target :: speed
    type(vtkp_dataset) :: grid, mesh, scene, amr
    type(vtkp_series) :: series
    type(vtkp_mpi_series) :: shared
    type(vtkp_link) :: link
    type(vtkp_reader) :: reader, last
    integer(int64) :: file
    integer :: i, steps, comm, left = 0, right = 0

    pressure = reshape([(i, i = 1, size(pressure))], shape(pressure))
    u = reshape([(i, i = 1, size(u))], shape(u))
    xyz = reshape([(i, i = 1, size(xyz))], shape(xyz))
    uv = reshape([(3 * i, 4 * i, i = 1, n)], shape(uv))
    corners(:, 1) = [(i, i = 1, n)]
    p = [(particle(i, [i, 0, -i]), i = 1, n)]
    call MPI_Init_thread(MPI_THREAD_FUNNELED, i)
    comm = MPI_COMM_WORLD%mpi_val
    open (newunit=i, file='run.vtkhdf') ! An earlier run has left a step at the same time.
    close (i, status='delete')
    file = create_file('state.h5')

    include 'manual_statements.inc'

    call require(close_file(file) == 0, 'closing the file')
    call MPI_Finalize()
end program
