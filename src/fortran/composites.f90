! Datasets that hold other datasets: pieces, multiblocks and AMR.
module vtkpress_composites
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    implicit none
    private
    public :: vtkp_pieces_create, vtkp_pieces_add, vtkp_multiblock_create, vtkp_multiblock_add
    public :: vtkp_amr_create, vtkp_amr_add, vtkp_remove_parts

    include 'composites.inc'

contains

    subroutine vtkp_pieces_create(context, dataset, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out), optional :: status
        call tell(c_pieces_create(context%handle, dataset%handle), status)
    end subroutine

    subroutine vtkp_pieces_add(pieces, piece, status)
        type(vtkp_dataset), intent(in) :: pieces, piece
        integer(c_int), intent(out), optional :: status
        call tell(c_pieces_add(pieces%handle, piece%handle), status)
    end subroutine

    subroutine vtkp_multiblock_create(context, dataset, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_dataset), intent(out) :: dataset
        integer(c_int), intent(out), optional :: status
        call tell(c_multiblock_create(context%handle, dataset%handle), status)
    end subroutine

    subroutine vtkp_multiblock_add(multiblock, name, block, status)
        type(vtkp_dataset), intent(in) :: multiblock, block
        character(*), intent(in) :: name
        integer(c_int), intent(out), optional :: status
        call tell(c_multiblock_add(multiblock%handle, c_text(name), block%handle), status)
    end subroutine

    ! The spacings are indexed as spacings(axis, level).
    subroutine vtkp_amr_create(context, spacings, dataset, origin, status)
        type(vtkp_context), intent(in) :: context
        real(c_double), intent(in) :: spacings(:, :)
        type(vtkp_dataset), intent(out) :: dataset
        real(c_double), intent(in), optional :: origin(3)
        integer(c_int), intent(out), optional :: status
        if (size(spacings, 1) == 3) then
            call tell(c_amr_create(context%handle, origin, size(spacings, 2), spacings, &
                dataset%handle), status)
        else
            call tell(c_fortran_refuse_creation(context%handle, &
                c_text('the spacings must have the shape (3, levels), also in 2-D')), status)
        end if
    end subroutine

    ! As in the file, the coarsest level is 0.
    subroutine vtkp_amr_add(amr, level, box, status)
        type(vtkp_dataset), intent(in) :: amr, box
        integer(c_int), intent(in) :: level
        integer(c_int), intent(out), optional :: status
        call tell(c_amr_add(amr%handle, level, box%handle), status)
    end subroutine

    subroutine vtkp_remove_parts(composite, status)
        type(vtkp_dataset), intent(in) :: composite
        integer(c_int), intent(out), optional :: status
        call tell(c_remove_parts(composite%handle), status)
    end subroutine
end module
