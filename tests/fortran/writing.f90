! Every call that writes. The files stay, for real readers to compare.
program writing
    use, intrinsic :: iso_fortran_env, only: dp => real64, int8, int64
    use checks
    implicit none

    real(dp), target :: corners(3, 5) = &
        reshape([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1], [3, 5])
    real, target :: values(4, 3) = reshape([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], [4, 3])

    call vtkp_context_create(context, status)
    call ok('a context')
    call options()
    call meshes()
    call grids()
    call indexes()
    call composites()
    call in_the_background()
    call vtkp_context_destroy(context, status)
    call require(status == VTKP_OK .and. vtkp_message(context) == 'the context is NULL', 'the end')

contains

    subroutine finish(dataset, path)
        type(vtkp_dataset), intent(inout) :: dataset
        character(*), intent(in) :: path
        call vtkp_write(context, dataset, path, status)
        call ok(path)
        call vtkp_dataset_destroy(dataset)
    end subroutine

    subroutine options()
        character(20) :: version
        integer(int64) :: whole
        real(dp) :: part
        write (version, '(i0, ".", i0, ".", i0)') VTKP_VERSION_MAJOR, VTKP_VERSION_MINOR, &
            VTKP_VERSION_PATCH
        call require(vtkp_version() == version, 'the version')
        call require(vtkp_option_info(VTKP_OPT_CODEC, VTKP_OPTION_NAME) == 'codec', 'a name')
        call require(len(vtkp_option_info(0, VTKP_OPTION_NAME)) == 0, 'no name')
        call vtkp_set_int(context, VTKP_OPT_THREADS, 2, status)
        call vtkp_set_int(context, VTKP_OPT_MAX_MEMORY, 2_int64**33, status)
        call vtkp_get_int(context, VTKP_OPT_MAX_MEMORY, whole, status)
        call vtkp_set_real(context, VTKP_OPT_MIN_SAVING, 0.25_dp, status)
        call vtkp_get_real(context, VTKP_OPT_MIN_SAVING, part, status)
        call require(whole == 2_int64**33 .and. part == 0.25_dp, 'typed options')
        call vtkp_set_options(context, 'codec=zip', status)
        call fails(VTKP_ERROR_ARGUMENT, "not 'zip'")
    end subroutine

    subroutine meshes()
        integer, target :: tetras(4, 2) = reshape([1, 2, 3, 4, 2, 3, 4, 5], [4, 2])
        integer, target :: ids(7) = [1, 2, 3, 4, 2, 3, 5], rows(3) = [1, 5, 8]
        integer, target :: types(2) = [VTKP_POLYHEDRON, VTKP_TRIANGLE]
        integer, target :: faces(17) = [4, 3, 1, 3, 2, 3, 1, 2, 4, 3, 2, 3, 4, 3, 1, 4, 3]
        integer(int8), target :: ghosts(2) = int([0, VTKP_DUPLICATE_CELL], int8)
        character(40) :: padded = 'place <&>'
        type(vtkp_dataset) :: mesh

        call vtkp_unstructured_create(context, vtkp_view(corners, 3), mesh)
        call vtkp_set_cells_of_type(mesh, VTKP_TETRA, vtkp_view(tetras), first_id=0)
        call vtkp_write(context, mesh, 'tetras.vtu', status)
        call fails(VTKP_ERROR_DATA, 'cell 1')
        call vtkp_set_cells_of_type(mesh, VTKP_TETRA, vtkp_view(tetras))
        call vtkp_add_point_array(mesh, padded, vtkp_view(corners(3:1:-1, :), 3))
        call vtkp_set_component_name(mesh, VTKP_POINT_DATA, padded, 1, 'up')
        call vtkp_set_role(mesh, VTKP_POINT_DATA, padded, VTKP_ROLE_VECTORS)
        call vtkp_set_array_int(mesh, VTKP_POINT_DATA, key=VTKP_OPT_STORE, value=VTKP_STORE_FLOAT32)
        call vtkp_add_cell_array(mesh, 'vtkGhostType', vtkp_unsigned(vtkp_view(ghosts)))
        call vtkp_add_strings(mesh, VTKP_FIELD_DATA, 'notes', ['one  ', '     ', ' two '])
        call vtkp_set_time(mesh, 2.5_dp)
        call finish(mesh, 'tetras.vtu   ')

        call vtkp_unstructured_create(context, vtkp_view(corners, 3), mesh)
        call vtkp_set_cells(mesh, vtkp_view(types), vtkp_view(ids), vtkp_view(rows))
        call vtkp_set_faces(mesh, vtkp_view(faces))
        call finish(mesh, 'mixed.vtu')

        call vtkp_polydata_create(context, vtkp_view(corners(:2, :), 2), mesh)
        call vtkp_set_cells_of_type(mesh, VTKP_POLYGON, vtkp_view(ids), vtkp_view(rows))
        call finish(mesh, 'polygons.vtp')
    end subroutine

    subroutine grids()
        type(vtkp_dataset) :: grid
        real, target :: brief(4, 3)
        integer(int64) :: estimate

        call vtkp_image_create(context, [4, 3, 1], grid, origin=[1.0_dp, 2.0_dp, 3.0_dp])
        call vtkp_set_direction(grid, reshape([0, 1, 0, -1, 0, 0, 0, 0, 1] * 1.0_dp, [3, 3]))
        call vtkp_add_point_array(grid, 'copied', vtkp_view(values))
        call vtkp_add_point_array(grid, 'copied', vtkp_view(values), status)
        call require(status /= VTKP_OK .and. index(vtkp_dataset_message(grid), 'in use') > 0, &
            'a name twice')
        call vtkp_dataset_clear_error(grid)
        brief = -values
        call vtkp_rebind_array(grid, VTKP_POINT_DATA, 'copied', vtkp_view(brief))
        call vtkp_copy_array(grid, VTKP_POINT_DATA)
        brief = 0
        call vtkp_add_field_array(grid, 'gone', vtkp_view(values))
        call vtkp_remove_array(grid, VTKP_FIELD_DATA, 'gone')
        call vtkp_add_point_array(grid, 'rounded', vtkp_view(values))
        call vtkp_set_array_real(grid, VTKP_POINT_DATA, 'rounded', VTKP_OPT_ABS_ERROR, 0.25_dp)
        call vtkp_estimate_size(context, grid, VTKP_POINT_DATA, size=estimate, status=status)
        call require(status == VTKP_OK .and. estimate > 48, 'an estimate')
        call finish(grid, 'turned.vti')
        call require(vtkp_report_int(context, VTKP_REPORT_ARRAYS) == 2, 'the arrays')
        call require(vtkp_report_int(context, VTKP_REPORT_BLOCKS, 3) == VTKP_NO_ANSWER, 'no answer')
        call require(vtkp_report_text(context, VTKP_REPORT_NAME, 2) == 'rounded', 'a name')
        call require(vtkp_report_text(context, VTKP_REPORT_FILE) == 'turned.vti', 'the file')
        call require(vtkp_report_real(context, VTKP_REPORT_MAX_ERROR, 2) == 0.25_dp, 'the error')

        call vtkp_rectilinear_create(context, vtkp_view(values(:, 1)), &
            z=vtkp_view(values(1, :)), dataset=grid)
        call finish(grid, 'axes.vtr')
        call vtkp_structured_create(context, [5, 1, 1], vtkp_view(corners, 3), grid)
        call finish(grid, 'curve.vts')
    end subroutine

    subroutine indexes()
        character(12), parameter :: files(2) = ['left.vti ', 'right.vti']
        type(vtkp_dataset) :: piece
        integer :: i
        do i = 1, 2
            call vtkp_dataset_destroy(piece)
            call vtkp_image_create(context, [5, 2, 1], piece)
            call vtkp_set_first_index(piece, [0, i - 1, 0])
            call vtkp_set_ghost_layers(piece, 1)
            call vtkp_add_cell_array(piece, 'row', vtkp_view(values(:, i)))
            call vtkp_write(context, piece, files(i), status)
            call ok(files(i))
        end do
        call vtkp_write_piece_index(context, piece, files, 'whole.pvti', status)
        call fails(VTKP_ERROR_ARGUMENT, 'need extents')
        call vtkp_write_piece_index(context, piece, files, 'whole.pvti', status, &
            reshape([0, 4, 0, 1, 0, 0, 0, 4, 1, 2, 0, 0], [6, 2]))
        call ok('an index')
        call vtkp_dataset_destroy(piece)
        call vtkp_write_multiblock(context, [character(12) :: '', files], 'tree.vtm', status, &
            names=['both', 'west', '    '], depths=[0, 1, 1], time=4.0_dp)
        call ok('a tree')
    end subroutine

    subroutine composites()
        type(vtkp_dataset) :: rows, row, tree, amr
        integer :: j
        call vtkp_pieces_create(context, rows)
        call vtkp_amr_create(context, reshape([2.0_dp, 2.0_dp, 1.0_dp], [3, 1]), amr, &
            origin=[1.0_dp, 0.0_dp, 0.0_dp])
        do j = 1, 2
            call vtkp_image_create(context, [5, 2, 1], row, origin=[3.0_dp, 0.0_dp, 0.0_dp], &
                spacing=[2.0_dp, 2.0_dp, 1.0_dp])
            call vtkp_set_first_index(row, [0, j - 1, 0])
            call vtkp_add_cell_array(row, 'row', vtkp_view(values(:, j)))
            call vtkp_pieces_add(rows, row)
            call vtkp_remove_parts(amr)
            call vtkp_amr_add(amr, 0, row)
            call vtkp_dataset_destroy(row)
        end do
        call vtkp_multiblock_create(context, tree)
        call vtkp_multiblock_add(tree, 'rows  ', rows)
        call vtkp_dataset_destroy(rows)
        call finish(tree, 'parts.vtm')
        call finish(amr, 'levels.vthb')
        call vtkp_amr_create(context, reshape([1.0_dp, 1.0_dp], [2, 1]), amr, status=status)
        call fails(VTKP_ERROR_ARGUMENT, 'the shape (3, levels)')
        call vtkp_write(context, amr, 'flat.vthb', status)
        call fails(VTKP_ERROR_ARGUMENT, 'the shape (3, levels)')
    end subroutine

    subroutine in_the_background()
        type(vtkp_dataset) :: image
        type(vtkp_series) :: series
        real, target :: state(4)
        integer :: step
        call vtkp_set_options(context, 'mode=async', status)
        call vtkp_image_create(context, [4, 1, 1], image)
        call vtkp_add_point_array(image, 'state', vtkp_view(state))
        call vtkp_series_create(context, 'steps.pvd', series, status)
        do step = 1, 3
            state = real(step)
            call vtkp_series_write(series, image, real(step, dp), status)
            call ok('a step')
        end do
        call vtkp_series_close(series, status)
        call vtkp_series_restart(context, 'steps.pvd', 3.0_dp, series, status)
        call vtkp_series_add(series, 'left.vti', 7.0_dp, status)
        call vtkp_series_close(series, status)
        call ok('the series')
        call vtkp_write(context, image, 'no/such/folder.vti', status)
        call vtkp_wait(context, status)
        call fails(VTKP_ERROR_IO, 'folder.vti')
        call vtkp_dataset_destroy(image)
    end subroutine
end program
