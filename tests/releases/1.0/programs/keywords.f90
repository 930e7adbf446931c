! A mesh of two triangles as a series, read back, with arguments given by keyword.
program keywords
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use vtkpress
    implicit none

    type :: node
        real(dp) :: xy(2), heat
    end type

    type(node), allocatable, target :: nodes(:)
    integer, target :: corners(3, 2) = reshape([1, 2, 3, 1, 3, 4], [3, 2]), ids(6)
    real, target :: heat(4)
    type(vtkp_context) :: context
    type(vtkp_dataset) :: mesh
    type(vtkp_series) :: series
    type(vtkp_reader) :: index, step
    integer :: status

    allocate (nodes(4))
    nodes(:) = [node([0, 0], 1), node([1, 0], 2), node([1, 1], 3), node([0, 1], 4)]
    call vtkp_context_create(context=context)
    call vtkp_set_options(context, text='mode=hybrid', status=status)
    call vtkp_unstructured_create(context, dataset=mesh, &
        points=vtkp_member(first=vtkp_view(nodes(1)%xy), last=vtkp_view(nodes(4)%xy), count=4))
    call vtkp_set_cells_of_type(mesh, cell_type=VTKP_TRIANGLE, &
        connectivity=vtkp_view(values=corners, component_dim=1))
    call vtkp_add_point_array(mesh, name='heat', &
        array=vtkp_view(nodes%heat, first=nodes(1)%heat, last=nodes(4)%heat))
    call vtkp_series_create(context, path='keywords.pvd', series=series, status=status)
    call vtkp_series_write(series, dataset=mesh, time=0.5_dp, status=status)
    call check(status == VTKP_OK)
    call vtkp_series_close(series, status=status)
    call vtkp_dataset_destroy(mesh)

    call vtkp_reader_open(context, path='keywords.pvd', reader=index, status=status)
    call vtkp_reader_open_part(index, part=1, part_reader=step, status=status)
    call vtkp_read_array(step, array=vtkp_find_array(step, place=VTKP_POINT_DATA, name='heat'), &
        destination=vtkp_view(heat), status=status)
    call check(status == VTKP_OK .and. all(heat == [1, 2, 3, 4]))
    call vtkp_read_array(step, vtkp_find_array(step, VTKP_GEOMETRY, 'connectivity'), &
        vtkp_view(ids), status)
    call check(all(ids == [0, 1, 2, 0, 2, 3]))
    call vtkp_reader_close(step)
    call vtkp_reader_close(index)
    call vtkp_context_destroy(context, status)
    deallocate (nodes)

contains

    subroutine check(is_right)
        logical, intent(in) :: is_right
        if (is_right) return
        print '(a)', vtkp_message(context)
        error stop 1
    end subroutine
end program
