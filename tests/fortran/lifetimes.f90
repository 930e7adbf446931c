! Releases five objects in each of their 120 orders, with writes in flight. The build with sanitizers
! sees a leak, and the files show that no write was lost.
program lifetimes
    use checks
    use fillers
    implicit none

    integer, parameter :: n = 20000
    type(ramp), target, save :: filler
    type(vtkp_context), save :: own
    type(vtkp_dataset), save :: image, pieces
    type(vtkp_series), save :: series
    type(vtkp_section), save :: section
    integer :: order, left(5), count, digits, pick

    call vtkp_context_create(context)
    do order = 0, 119
        call start(VTKP_MODE_ASYNC + mod(order, 3))
        left = [1, 2, 3, 4, 5]
        digits = order
        do count = 5, 1, -1
            pick = 1 + mod(digits, count)
            digits = digits / count
            call release(left(pick))
            call release(left(pick))
            left(pick) = left(count)
        end do
        call has_both_steps()
    end do
    call vtkp_context_destroy(context, status)
    call start(VTKP_MODE_BORROW) ! Nor may the program crash if it just ends.

contains

    subroutine start(mode)
        integer, intent(in) :: mode
        filler%scale = order
        call vtkp_context_create(own)
        call vtkp_set_int(own, VTKP_OPT_MODE, mode, status)
        call vtkp_image_create(own, [n, 1, 1], image)
        call vtkp_add_point_array(image, 'ramp', vtkp_computed(filler, n))
        call vtkp_pieces_create(own, pieces)
        call vtkp_pieces_add(pieces, image)
        call vtkp_section_create(own, section)
        call vtkp_section_add(section, vtkp_computed(filler, n))
        call vtkp_series_create(own, 'flight.pvd', series, status)
        call vtkp_series_write(series, image, 1.0_real64, status)
        call vtkp_series_write(series, pieces, 2.0_real64, status)
        call require(status == VTKP_OK, vtkp_message(own))
    end subroutine

    ! Each call clears its handle, so a second one does nothing.
    subroutine release(which)
        integer, intent(in) :: which
        select case (which)
        case (1)
            call vtkp_context_destroy(own, status)
        case (2)
            call vtkp_dataset_destroy(image)
        case (3)
            call vtkp_dataset_destroy(pieces)
        case (4)
            call vtkp_series_close(series, status)
        case (5)
            call vtkp_section_destroy(section)
        end select
        call ok('releasing')
    end subroutine

    subroutine has_both_steps()
        type(vtkp_reader) :: index, step
        real(real64), target :: last
        call vtkp_reader_open(context, 'flight.pvd', index, status)
        call vtkp_reader_open_part(index, 2, step, status)
        call ok('the second step')
        if (mod(order, 2) == 0) call vtkp_reader_close(index)
        call vtkp_read_range(step, vtkp_find_array(step, VTKP_POINT_DATA, 'ramp'), n, &
            vtkp_view(last), status)
        call require(status == VTKP_OK .and. last == order * n + 1, 'its last value')
        call vtkp_reader_close(step)
        call vtkp_reader_close(index)
    end subroutine
end program
