! On three ranks, with arguments given by keyword: VTKHDF from all of them, messages in a ring, and
! a stream from two solver ranks to a consumer.
program staging
    use, intrinsic :: iso_fortran_env, only: int64
    use mpi_f08
    use vtkpress
    use vtkpress_hdf5
    use vtkpress_link
    use vtkpress_mpi
    use vtkpress_mpi_hdf5
    use vtkpress_stream
    implicit none

    integer, target :: number(1)
    type(vtkp_context) :: context
    type(vtkp_dataset) :: piece
    type(vtkp_mpi_series) :: series
    type(vtkp_reader) :: reader
    type(MPI_Comm) :: comm, intercomm
    integer :: status, world, rank

    call MPI_Init_thread(MPI_THREAD_FUNNELED, status)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    world = MPI_COMM_WORLD%mpi_val
    call vtkp_context_create(context)
    call vtkp_hdf5_enable(context)
    call vtkp_image_create(context, [2, 2, 1], piece)
    call vtkp_set_first_index(piece, [rank, 0, 0])
    call vtkp_add_cell_array(piece, 'number', vtkp_view(number))

    call shared_files()
    call messages()
    call vtkp_stream_split(context=context, world=world, &
        side=merge(VTKP_STREAM_SOLVER, VTKP_STREAM_CONSUMER, rank < 2), comm=comm%mpi_val, &
        intercomm=intercomm%mpi_val, status=status)
    if (rank < 2) call solve()
    if (rank == 2) call consume()

    call MPI_Comm_free(intercomm)
    call MPI_Comm_free(comm)
    call vtkp_dataset_destroy(piece)
    call vtkp_context_destroy(context, status)
    call MPI_Finalize()

contains

    subroutine check(is_right, what)
        logical, intent(in) :: is_right
        character(*), intent(in) :: what
        if (is_right) return
        print '(3a)', what, ': ', vtkp_message(context)
        error stop 1
    end subroutine

    subroutine write_step(step)
        integer, intent(in) :: step
        number = 10 * step + rank
        call vtkp_mpi_series_write(series=series, piece=piece, time=dble(step), status=status)
        call check(status == VTKP_OK, 'writing a step')
    end subroutine

    ! Reads the numbers of the open reader, and closes that.
    subroutine check_numbers(expected, what)
        integer, intent(in) :: expected(:)
        character(*), intent(in) :: what
        integer, target :: found(size(expected))
        call vtkp_read_array(reader, vtkp_find_array(reader, VTKP_CELL_DATA, 'number'), &
            vtkp_view(found), status)
        call check(status == VTKP_OK .and. all(found == expected), what)
        call vtkp_reader_close(reader)
    end subroutine

    subroutine open_step(path, step)
        character(*), intent(in) :: path
        integer, intent(in) :: step
        type(vtkp_reader) :: run
        call vtkp_reader_open(context, path, run, status)
        call vtkp_reader_open_part(run, step, reader, status)
        call vtkp_reader_close(run)
    end subroutine

    subroutine shared_files()
        number = rank
        call vtkp_mpi_hdf5_write(context=context, comm=world, piece=piece, path='shared.vtkhdf', &
            status=status)
        call vtkp_reader_open(context, 'shared.vtkhdf', reader, status)
        call check_numbers([0, 1, 2], 'a shared file')
        call vtkp_mpi_hdf5_series_create(context=context, comm=world, path='run.vtkhdf', &
            series=series, status=status)
        call write_step(1)
        call vtkp_mpi_series_close(series, status)
        call vtkp_mpi_hdf5_series_restart(context=context, comm=world, path='run.vtkhdf', &
            time=2d0, series=series, status=status)
        call write_step(2)
        call vtkp_mpi_series_close(series, status)
        call open_step('run.vtkhdf', 2)
        call check_numbers([20, 21, 22], 'a shared series')
    end subroutine

    subroutine messages()
        integer, target :: u(0:2, 500)
        type(vtkp_link) :: link
        integer(int64) :: unfinished
        integer :: left, right
        left = modulo(rank - 1, 3)
        right = modulo(rank + 1, 3)
        u = rank
        call vtkp_link_create(context=context, comm=world, link=link, status=status)
        call vtkp_link_exchange(link=link, array=vtkp_view(u(1, :)), to=right, &
            destination=vtkp_view(u(0, :)), from=left, tag=0, status=status)
        call vtkp_link_start_receive(link=link, destination=vtkp_view(u(2, :)), from=right, tag=1, &
            status=status)
        call vtkp_link_start_send(link=link, array=vtkp_view(u(1, :)), to=left, tag=1, &
            status=status)
        call vtkp_link_progress(link=link, unfinished=unfinished, status=status)
        call vtkp_link_wait(link=link, status=status)
        call check(unfinished <= 2 .and. all(u(0, :) == left .and. u(2, :) == right), 'the halos')
        if (rank == 0) call vtkp_link_send(link=link, array=vtkp_view(u), to=1, tag=2, &
            status=status)
        if (rank == 1) call vtkp_link_receive(link=link, destination=vtkp_view(u), from=0, tag=2, &
            status=status)
        call check(rank == 2 .or. all(u(1, :) == 0), 'a message')
        call vtkp_link_close(link=link, status=status)
    end subroutine

    subroutine solve()
        call vtkp_stream_series_create(context=context, comm=comm%mpi_val, &
            intercomm=intercomm%mpi_val, series=series, status=status)
        call write_step(1)
        call write_step(2)
        call check(vtkp_stream_series_query(series=series, fact=VTKP_STREAM_STEPS) == 2, 'sent')
        call vtkp_mpi_series_close(series, status)
        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        call vtkp_stream_series_fail(series=series, status=VTKP_ERROR_DATA, message='diverged')
        call vtkp_mpi_series_close(series, status)
        call vtkp_stream_series_create(context, comm%mpi_val, intercomm%mpi_val, series, status)
        call vtkp_mpi_series_close(series, status)
        call check(index(vtkp_message(context), 'no room') > 0, "the consumer's failure")
    end subroutine

    subroutine consume()
        type(vtkp_stream) :: stream
        type(vtkp_dataset) :: step
        double precision :: time
        logical :: has_step
        call vtkp_stream_open(context=context, comm=comm%mpi_val, intercomm=intercomm%mpi_val, &
            stream=stream, status=status)
        call vtkp_stream_receive(stream=stream, dataset=step, time=time, has_step=has_step, &
            status=status)
        call check(has_step .and. time == 1, 'receiving')
        call vtkp_reader_open_dataset(context, step, reader, status)
        call vtkp_dataset_destroy(step)
        call check_numbers([10, 11], 'the first step')
        call vtkp_mpi_series_create(context, comm%mpi_val, 'forwarded.pvd', series, status)
        call vtkp_stream_forward(stream=stream, series=series, status=status)
        call vtkp_mpi_series_close(series, status)
        call check(vtkp_stream_query(stream=stream, fact=VTKP_STREAM_HAS_ENDED) == 1, 'the end')
        call vtkp_stream_close(stream=stream, status=status)
        call open_step('forwarded.pvd', 1)
        call check_numbers([20, 21], 'the second step')

        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_stream_close(stream, status)
        call check(index(vtkp_message(context), 'diverged') > 0, "the solver's failure")
        call vtkp_stream_open(context, comm%mpi_val, intercomm%mpi_val, stream, status)
        call vtkp_stream_fail(stream=stream, status=VTKP_ERROR_IO, message='no room')
        call vtkp_stream_close(stream, status)
    end subroutine
end program
