! Three ranks send messages in a ring. Then two of them stream a row of cells each to the third.
program in_transit
    use, intrinsic :: iso_fortran_env, only: int64, dp => real64
    use mpi_f08
    use vtkpress_link
    use vtkpress_mpi
    use vtkpress_stream
    use checks
    implicit none

    type(vtkp_link) :: link
    type(MPI_Comm) :: comm, intercomm
    integer :: rank, left, right, i

    call vtkp_context_create(context)
    call vtkp_link_create(context, 0, link, status)
    call fails(VTKP_ERROR_ARGUMENT, 'MPI is not initialized')
    call vtkp_stream_split(context, 0, VTKP_STREAM_SOLVER, left, right, status)
    call fails(VTKP_ERROR_ARGUMENT, 'MPI is not initialized')

    call MPI_Init_thread(MPI_THREAD_FUNNELED, i)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    left = modulo(rank - 1, 3)
    right = modulo(rank + 1, 3)
    call vtkp_link_create(context, MPI_COMM_WORLD%mpi_val, link, status)
    call ok('a link')
    call exchange_faces('codec=none', 0)
    call exchange_faces('codec=fast', 0)
    call exchange_faces('codec=delta abs-error=4', 4)
    call vtkp_set_options(context, 'codec=auto abs-error=0', status)
    call start_messages()
    call vtkp_link_close(link, status)
    call vtkp_link_close(link, status)
    call ok('closing twice')

    call vtkp_stream_split(context, MPI_COMM_WORLD%mpi_val, &
        merge(VTKP_STREAM_SOLVER, VTKP_STREAM_CONSUMER, rank < 2), comm%mpi_val, &
        intercomm%mpi_val, status)
    call ok('splitting')
    if (rank < 2) call solve()
    if (rank == 2) call consume()
    call MPI_Comm_free(intercomm)
    call MPI_Comm_free(comm)
    call vtkp_context_destroy(context, status)
    call MPI_Finalize()

contains

    subroutine exchange_faces(options, bound)
        character(*), intent(in) :: options
        integer, intent(in) :: bound
        real(dp), allocatable, target :: u(:, :, :)
        real(dp) :: error
        allocate (u(0:3, 100, 100))
        u(:, :, :) = reshape([(1.1_dp * i, i = 1, size(u))], shape(u))
        u(2, :, :) = u(1, :, :) + 10 * rank
        call vtkp_set_options(context, options, status)
        call vtkp_link_exchange(link, vtkp_view(u(2, :, :)), right, vtkp_view(u(0, :, :)), left, &
            5, status)
        call ok(options)
        error = maxval(abs(u(0, :, :) - (u(1, :, :) + 10 * left)))
        call require(error <= bound .and. (error > 0 .eqv. bound > 0), options)
    end subroutine

    ! The list of separate components is gone by the time that the values arrive.
    subroutine start_messages()
        integer, target :: pairs(2, 5000), x(5000), y(5000)
        integer(int64) :: unfinished
        pairs = reshape([(i + rank, i = 1, size(pairs))], shape(pairs))
        call vtkp_link_start_receive(link, vtkp_separate([vtkp_view(x), vtkp_view(y)]), left, 0, &
            status)
        call vtkp_link_start_send(link, vtkp_view(pairs, components=2), right, 0, status)
        unfinished = 1
        do while (unfinished > 0)
            call vtkp_link_progress(link, unfinished, status)
        end do
        call vtkp_link_wait(link, status)
        call ok('started messages')
        call require(all(x == pairs(1, :) - rank + left .and. y == x + 1), 'their values')

        call vtkp_link_send(link, vtkp_view(x), merge(1, MPI_PROC_NULL, rank == 0), 0, status)
        call ok('a send')
        call vtkp_link_receive(link, vtkp_view(y(2:)), merge(0, MPI_PROC_NULL, rank == 1), 0, &
            status)
        if (rank == 1) call fails(VTKP_ERROR_DATA, '4999')
        if (rank /= 1) call ok('no message')
    end subroutine

    subroutine solve()
        type(vtkp_dataset) :: piece
        type(vtkp_mpi_series) :: series
        integer, target :: cells(4)
        integer :: step
        call vtkp_image_create(context, [5, 2, 1], piece)
        call vtkp_set_first_index(piece, [0, rank, 0])
        call vtkp_add_cell_array(piece, 'number', vtkp_view(cells))
        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        do step = 1, 3
            cells = step * [(4 * rank + i, i = 1, 4)]
            call vtkp_mpi_series_write(series, piece, 0.5_dp * step, status)
            call ok('a step')
        end do
        call require(vtkp_stream_series_query(series, VTKP_STREAM_STEPS) == 3, 'the steps sent')
        call vtkp_mpi_series_close(series, status)
        call ok('closing the series')
        call vtkp_dataset_destroy(piece)

        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        call vtkp_mpi_series_close(series, status)
        call fails(VTKP_ERROR_IO, 'the disk is full')
        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        call vtkp_mpi_series_close(series, status)
        call fails(VTKP_ERROR_ARGUMENT, 'nonsense')
        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        call vtkp_stream_series_fail(series, VTKP_ERROR_DATA, 'it has diverged')
        call vtkp_mpi_series_close(series, status)
        call fails(VTKP_ERROR_DATA, 'it has diverged')
    end subroutine

    subroutine consume()
        type(vtkp_stream) :: stream
        type(vtkp_dataset) :: step
        type(vtkp_reader) :: reader
        type(vtkp_mpi_series) :: series
        integer, target :: cells(8)
        real(dp) :: time
        logical :: has_step
        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_stream_receive(stream, step, time, has_step, status)
        call require(has_step .and. abs(time - 0.5_dp) < epsilon(time), 'the first step')
        call vtkp_reader_open_dataset(context, step, reader, status)
        call vtkp_dataset_destroy(step)
        call vtkp_read_array(reader, vtkp_find_array(reader, VTKP_CELL_DATA, 'number'), &
            vtkp_view(cells), status)
        call vtkp_stream_fail(stream, status)
        call require(all(cells == [(i, i = 1, 8)]), 'its values')
        call vtkp_reader_close(reader)

        call vtkp_mpi_series_create(context, comm%mpi_val, 'forwarded.pvd', series, status)
        call vtkp_stream_forward(stream, series, status)
        call ok('forwarding')
        call vtkp_mpi_series_close(series, status)
        call vtkp_stream_receive(stream, step, time, has_step, status)
        call require(.not. has_step, 'the end')
        call require(vtkp_stream_query(stream, VTKP_STREAM_STEPS) == 3, 'the steps received')
        call vtkp_stream_close(stream, status)
        call ok('closing the stream')

        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_stream_fail(stream, VTKP_ERROR_IO, 'the disk is full')
        call vtkp_stream_close(stream, status)
        call fails(VTKP_ERROR_IO, 'the disk is full')
        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_set_options(context, 'nonsense=1', status)
        call vtkp_stream_fail(stream, status)
        call vtkp_stream_close(stream, status)
        call fails(VTKP_ERROR_ARGUMENT, 'nonsense')
        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_stream_close(stream, status)
        call fails(VTKP_ERROR_DATA, 'it has diverged')
    end subroutine
end program
