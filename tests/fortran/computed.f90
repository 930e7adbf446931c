! Computed and padded arrays, in folders that do not exist yet.
program computed
    use checks
    use fillers
    implicit none

    integer, parameter :: n = 30000

    call vtkp_context_create(context)
    call vtkp_set_options(context, 'threads=3 block-size=4096', status)
    call vtkp_set_int(context, VTKP_OPT_CREATE_FOLDERS, 1, status)
    call ok('the options')
    call every_type()
    call in_every_mode()
    call padded()
    call failures()
    call vtkp_context_destroy(context, status)

contains

    subroutine every_type()
        type(int8_saw), target :: int8s
        type(int16_saw), target :: int16s
        type(int32_saw), target :: int32s
        type(int64_saw), target :: int64s
        type(float32_saw), target :: float32s
        class(ramp), allocatable, target :: vectors
        type(vtkp_dataset) :: image
        allocate (vectors, source=ramp(scale=10.0_real64))
        call vtkp_image_create(context, [n / 100, 10, 10], image)
        call vtkp_add_point_array(image, 'int8', vtkp_computed(int8s, n))
        call vtkp_add_point_array(image, 'uint8', vtkp_unsigned(vtkp_computed(int8s, n)))
        call vtkp_add_point_array(image, 'int16', vtkp_computed(int16s, n))
        call vtkp_add_point_array(image, 'int32', vtkp_computed(int32s, n))
        call vtkp_add_point_array(image, 'int64', vtkp_computed(int64s, int(n, int64)))
        call vtkp_add_point_array(image, 'float32', vtkp_computed(float32s, n))
        call vtkp_add_point_array(image, 'vectors', vtkp_computed(vectors, n, components=2))
        call vtkp_add_point_array(image, 'padded', vtkp_padded(vtkp_computed(vectors, n, 2), 3))
        call vtkp_write(context, image, 'made/for/types.vti', status)
        call ok('every type')
        call vtkp_dataset_destroy(image)
    end subroutine

    ! Each write asks the filler again. Only a borrowed one must stay as it is until the wait.
    subroutine in_every_mode()
        type(ramp), target :: filler
        type(vtkp_dataset) :: image
        type(vtkp_series) :: series
        integer :: mode
        call vtkp_image_create(context, [n, 1, 1], image)
        call vtkp_add_point_array(image, 'ramp', vtkp_computed(filler, n))
        call vtkp_series_create(context, 'made/modes.pvd', series, status)
        do mode = VTKP_MODE_SYNC, VTKP_MODE_HYBRID
            filler%scale = mode
            call vtkp_set_int(context, VTKP_OPT_MODE, mode, status)
            call vtkp_series_write(series, image, real(mode, real64), status)
            call ok('a step')
            if (mode == VTKP_MODE_BORROW) call vtkp_wait(context, status)
        end do
        filler%scale = -1
        call vtkp_series_close(series, status)
        call ok('the series')
        call vtkp_set_options(context, 'mode=sync', status)
        call vtkp_dataset_destroy(image)
    end subroutine

    subroutine padded()
        real, target :: u(2, 4) = reshape([1, 2, 3, 4, 5, 6, 7, 8], [2, 4])
        type(vtkp_dataset) :: image
        call vtkp_image_create(context, [4, 1, 1], image)
        call vtkp_add_point_array(image, 'packed', vtkp_padded(vtkp_view(u, 2), 3))
        call vtkp_set_role(image, VTKP_POINT_DATA, 'packed', VTKP_ROLE_VECTORS)
        call vtkp_add_point_array(image, 'separate', &
            vtkp_padded(vtkp_separate([vtkp_view(u(2, :)), vtkp_view(u(1, :))]), components=3))
        call vtkp_write(context, image, 'made/padded.vti', status)
        call ok('padded')
        call vtkp_dataset_destroy(image)
        call require(outcome(vtkp_padded(vtkp_view(u, 2), 1)) == VTKP_ERROR_ARGUMENT, 'too few')
    end subroutine

    integer function outcome(view)
        type(vtkp_array), intent(in) :: view
        type(vtkp_dataset) :: image
        logical :: exists
        call vtkp_image_create(context, [1, 1, 1], image)
        call vtkp_add_field_array(image, 'values', view)
        call vtkp_write(context, image, 'failed.vti', status)
        call vtkp_dataset_destroy(image)
        inquire (file='failed.vti', exist=exists)
        call require(.not. exists, 'no file')
        outcome = status
    end function

    subroutine failures()
        type(ramp), target :: filler, other
        type(ramp), pointer :: none
        type(vtkp_array) :: view, others
        none => null()
        call require(outcome(vtkp_computed(none, n)) == VTKP_ERROR_ARGUMENT, 'no filler')
        call require(outcome(vtkp_computed(filler, n, 0)) == VTKP_ERROR_ARGUMENT, 'no components')
        filler%bad = n
        view = vtkp_computed(filler, n)
        call require(outcome(view) /= VTKP_OK, 'a failure in the last tuple')
        call fails(status, "'values'")
        call require(outcome(vtkp_computed(filler, n, 3)) /= VTKP_OK, 'other components')
        call fails(VTKP_ERROR_ARGUMENT, 'components do not fit')

        filler = ramp()
        call require(outcome(view) /= VTKP_OK, 'a view of a filler that was assigned to')
        view = vtkp_computed(filler, n)
        others = vtkp_computed(other, n, 3)
        filler = other
        call require(outcome(view) /= VTKP_OK, 'nor does it follow the link of another')
    end subroutine
end program
