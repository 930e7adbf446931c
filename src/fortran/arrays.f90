! The named arrays of a dataset.
module vtkpress_arrays
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_add_point_array, vtkp_add_cell_array, vtkp_add_field_array, vtkp_add_strings
    public :: vtkp_rebind_array, vtkp_remove_array, vtkp_copy_array, vtkp_set_array_int
    public :: vtkp_set_array_real, vtkp_set_array_options, vtkp_set_component_name, vtkp_set_role

    include 'arrays.inc'

contains

    subroutine vtkp_add_point_array(dataset, name, array, status)
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_add_point_array(dataset%handle, c_text(name), address_of(array, held)), status)
    end subroutine

    subroutine vtkp_add_cell_array(dataset, name, array, status)
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_add_cell_array(dataset%handle, c_text(name), address_of(array, held)), status)
    end subroutine

    subroutine vtkp_add_field_array(dataset, name, array, status)
        type(vtkp_dataset), intent(in) :: dataset
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_add_field_array(dataset%handle, c_text(name), address_of(array, held)), status)
    end subroutine

    subroutine vtkp_add_strings(dataset, place, name, strings, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in) :: name, strings(:)
        integer(c_int), intent(out), optional :: status
        type(string_list), target :: held
        call tell(c_add_strings(dataset%handle, place, c_text(name), list_address(strings, &
            .false., held), size(strings, kind=c_int64_t)), status)
    end subroutine

    subroutine vtkp_rebind_array(dataset, place, name, array, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in) :: name
        type(vtkp_array), intent(in) :: array
        integer(c_int), intent(out), optional :: status
        type(vtkp_array), target :: held
        call tell(c_rebind_array(dataset%handle, place, c_text(name), address_of(array, held)), &
            status)
    end subroutine

    subroutine vtkp_remove_array(dataset, place, name, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in) :: name
        integer(c_int), intent(out), optional :: status
        call tell(c_remove_array(dataset%handle, place, c_text(name)), status)
    end subroutine

    ! For the next four, an absent name means every array that the place has now.
    subroutine vtkp_copy_array(dataset, place, name, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in), optional :: name
        integer(c_int), intent(out), optional :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        call tell(c_copy_array(dataset%handle, place, held), status)
    end subroutine

    subroutine vtkp_set_array_int(dataset, place, name, key, value, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place, key, value
        character(*), intent(in), optional :: name
        integer(c_int), intent(out), optional :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        call tell(c_set_array_int(dataset%handle, place, held, key, int(value, c_int64_t)), status)
    end subroutine

    subroutine vtkp_set_array_real(dataset, place, name, key, value, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place, key
        character(*), intent(in), optional :: name
        real(c_double), intent(in) :: value
        integer(c_int), intent(out), optional :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        call tell(c_set_array_real(dataset%handle, place, held, key, value), status)
    end subroutine

    subroutine vtkp_set_array_options(dataset, place, name, text, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place
        character(*), intent(in), optional :: name
        character(*), intent(in) :: text
        integer(c_int), intent(out), optional :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        call tell(c_set_array_options(dataset%handle, place, held, c_text(text)), status)
    end subroutine

    subroutine vtkp_set_component_name(dataset, place, name, component, component_name, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place, component
        character(*), intent(in) :: name, component_name
        integer(c_int), intent(out), optional :: status
        call tell(c_set_component_name(dataset%handle, place, c_text(name), component - 1, &
            c_text(component_name)), status)
    end subroutine

    subroutine vtkp_set_role(dataset, place, name, role, status)
        type(vtkp_dataset), intent(in) :: dataset
        integer(c_int), intent(in) :: place, role
        character(*), intent(in), optional :: name
        integer(c_int), intent(out), optional :: status
        character(:, c_char), allocatable :: held
        if (present(name)) held = c_text(name)
        call tell(c_set_role(dataset%handle, place, held, role), status)
    end subroutine
end module
