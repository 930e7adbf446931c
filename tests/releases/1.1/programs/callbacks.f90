! What release 1.1 has added to Fortran, apart from MPI, with arguments given by keyword.
module listeners
    use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real64
    use vtkpress
    implicit none

    type, extends(vtkp_float64_filler) :: ramp
        real(real64) :: scale = 1
    contains
        procedure :: fill => fill_ramp
    end type

    type, extends(vtkp_int32_filler) :: sevens
    contains
        procedure :: fill => fill_sevens
    end type

    type, extends(vtkp_progress) :: watcher
        logical :: has_ended = .false.
    contains
        procedure :: update
    end type

    type, extends(vtkp_sink) :: counter
        integer :: bytes = 0
    contains
        procedure :: write => count_bytes
    end type

    type, extends(vtkp_seekable_sink) :: tape
        integer(int8) :: bytes(10000) = 0
        integer :: length = 0
    contains
        procedure :: write => append
        procedure :: write_at
    end type

contains

    subroutine fill_ramp(self, first_tuple, values, status)
        class(ramp), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        real(real64), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        integer :: i
        do i = 1, size(values, 2)
            values(:, i) = self%scale * (first_tuple + i - 1)
        end do
        status = 0
    end subroutine

    subroutine fill_sevens(self, first_tuple, values, status)
        class(sevens), intent(in) :: self
        integer(int64), intent(in) :: first_tuple
        integer(int32), intent(out) :: values(:, :)
        integer, intent(inout) :: status
        values = 7
        if (first_tuple < 1) status = 1
    end subroutine

    subroutine update(self, done, total, status)
        class(watcher), intent(inout) :: self
        integer(int64), intent(in) :: done, total
        integer, intent(inout) :: status
        self%has_ended = done == total
        status = 0
    end subroutine

    subroutine count_bytes(self, bytes, status)
        class(counter), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer, intent(inout) :: status
        self%bytes = self%bytes + size(bytes)
        status = 0
    end subroutine

    subroutine append(self, bytes, status)
        class(tape), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer, intent(inout) :: status
        call self%write_at(bytes, self%length + 1_int64, status)
        self%length = self%length + size(bytes)
    end subroutine

    subroutine write_at(self, bytes, position, status)
        class(tape), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer(int64), intent(in) :: position
        integer, intent(inout) :: status
        self%bytes(position:position + size(bytes) - 1) = bytes
        status = 0
    end subroutine
end module

program callbacks
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_null_char
    use listeners
    use vtkpress_hdf5
    use vtkpress_particles
    implicit none

    ! HDF5's own module would tie this program to one compiler.
    interface
        integer(c_int64_t) function H5Fcreate(name, flags, create, access) bind(c, name='H5Fcreate')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: flags
            integer(c_int64_t), value :: create, access
        end function

        integer(c_int) function H5Fclose(file) bind(c, name='H5Fclose')
            import
            integer(c_int64_t), value :: file
        end function
    end interface

    type(ramp), target :: filler
    type(sevens), target :: constant
    real(real64), target :: wind(3, 4, 3)
    type(vtkp_context) :: context
    type(vtkp_dataset) :: grid
    type(vtkp_reader) :: reader
    integer :: status, i

    call vtkp_context_create(context=context)
    call vtkp_image_create(context=context, dims=[4, 3, 1], dataset=grid)
    call vtkp_add_point_array(grid, 'wind', &
        vtkp_padded(array=vtkp_computed(filler=filler, tuples=12, components=2), components=3))
    call vtkp_add_cell_array(grid, 'sevens', vtkp_computed(filler=constant, tuples=6_int64))
    call in_memory()
    call composites()
    call own_xml()
    call single_blocks()
    call with_hdf5()
    call particles()
    call vtkp_dataset_destroy(grid)
    call vtkp_context_destroy(context, status)

contains

    subroutine check(is_right, what)
        logical, intent(in) :: is_right
        character(*), intent(in) :: what
        if (is_right .and. status == VTKP_OK) return
        print '(3a)', what, ': ', vtkp_message(context)
        error stop 1
    end subroutine

    ! Reads the wind of the open reader, and closes that.
    subroutine check_wind(scale, what)
        integer, intent(in) :: scale
        character(*), intent(in) :: what
        call check(.true., what)
        wind = -1
        call vtkp_read_box(reader=reader, array=vtkp_find_array(reader, VTKP_POINT_DATA, 'wind'), &
            first=[0, 1, 0], count=[4, 2, 1], destination=vtkp_view(wind(:, :, 2:), components=3), &
            status=status)
        call check(all(wind(:, 4, 3) == [12, 12, 0] * scale) .and. wind(1, 1, 1) == -1, what)
        call vtkp_reader_close(reader)
    end subroutine

    subroutine in_memory()
        integer(int8), allocatable, target :: file(:)
        type(watcher), target :: progress
        type(counter), target :: plain
        type(tape), target :: seekable
        call vtkp_set_progress(context=context, progress=progress, status=status)
        call vtkp_write_memory(context=context, dataset=grid, bytes=file, status=status)
        call check(progress%has_ended, 'progress')
        call vtkp_set_progress(context=context, status=status)
        call vtkp_write_callback(context=context, dataset=grid, sink=plain, status=status)
        call check(plain%bytes == size(file), 'a sink')
        call vtkp_write_callback(context=context, dataset=grid, sink=seekable, status=status)
        call check(all(seekable%bytes(:size(file)) == file), 'a seekable sink')
        call vtkp_reader_open_memory(context=context, bytes=file, reader=reader, status=status)
        call check_wind(1, 'memory')
        call vtkp_reader_open_dataset(context=context, dataset=grid, reader=reader, status=status)
        call check_wind(1, 'a dataset')
    end subroutine

    subroutine composites()
        type(vtkp_dataset) :: pieces, scene, amr
        type(vtkp_reader) :: index
        logical :: exists
        call vtkp_pieces_create(context=context, dataset=pieces, status=status)
        call vtkp_pieces_add(pieces=pieces, piece=grid, status=status)
        call vtkp_write(context, pieces, 'pieces.pvti', status)
        call vtkp_reader_open(context, 'pieces.pvti', reader, status)
        call check_wind(1, 'pieces')
        call vtkp_multiblock_create(context=context, dataset=scene, status=status)
        call vtkp_multiblock_add(multiblock=scene, name='unwanted', block=pieces, status=status)
        call vtkp_remove_parts(composite=scene, status=status)
        call vtkp_multiblock_add(multiblock=scene, name='fluid', block=grid)
        call vtkp_write(context, scene, 'scene.vtm', status)
        call vtkp_reader_open(context, 'scene.vtm', index, status)
        call check(vtkp_query_text(index, VTKP_QUERY_PART_NAME, 1) == 'fluid', 'a name')
        call vtkp_reader_open_part(index, 1, reader, status)
        call vtkp_reader_close(index)
        call check_wind(1, 'a block')
        call vtkp_amr_create(context=context, spacings=reshape([1d0, 1d0, 1d0], [3, 1]), &
            dataset=amr, origin=[0d0, 0d0, 0d0], status=status)
        call vtkp_amr_add(amr=amr, level=0, box=grid, status=status)
        call vtkp_write(context, amr, 'levels.vthb', status)
        inquire (file='levels/levels_box0.vti', exist=exists)
        call check(exists, 'AMR')
        call vtkp_dataset_destroy(pieces)
        call vtkp_dataset_destroy(scene)
        call vtkp_dataset_destroy(amr)
    end subroutine

    subroutine own_xml()
        character(VTKP_OFFSET_ROOM), parameter :: room = ''
        integer, target :: numbers(4) = [1, 2, 3, 4], found(4)
        type(vtkp_section) :: section
        integer(int64) :: position
        integer :: unit
        call vtkp_section_create(context=context, section=section, status=status)
        call vtkp_section_add(section=section, array=vtkp_view(numbers), store=VTKP_STORE_NATIVE, &
            status=status)
        open (newunit=unit, file='own.vti', access='stream', status='replace')
        write (unit) '<VTKFile type="ImageData" version="1.0" ', &
            vtkp_section_attributes(section=section), '><ImageData WholeExtent="0 3 0 0 0 0">', &
            '<Piece Extent="0 3 0 0 0 0"><PointData>', &
            '<DataArray type="Int32" Name="a" format="appended" '
        inquire (unit, pos=position)
        call vtkp_section_reserve(section=section, index=1, position=position, status=status)
        write (unit) room, '/><DataArray type="Int32" Name="b" format="binary">'
        call vtkp_section_emit_inline(section=section, array=vtkp_view(numbers), unit=unit, &
            status=status, store=VTKP_STORE_NATIVE)
        write (unit) '</DataArray></PointData></Piece></ImageData>'
        call vtkp_section_emit(section=section, unit=unit, status=status)
        write (unit) '</VTKFile>'
        close (unit)
        call vtkp_section_destroy(section=section)
        call vtkp_reader_open(context, 'own.vti', reader, status)
        do i = 1, 2
            found = 0
            call vtkp_read_array(reader, i, vtkp_view(found), status)
            call check(all(found == numbers), 'a section')
        end do
        call vtkp_reader_close(reader)

        call vtkp_section_create(context, section)
        call vtkp_section_add(section, vtkp_view(numbers))
        call vtkp_section_compress(section=section, status=status)
        call check(vtkp_section_offset(section=section, index=1) == 0, 'an offset')
        call vtkp_section_destroy(section)
    end subroutine

    subroutine single_blocks()
        integer, target :: numbers(100), found(100)
        integer(int8), allocatable, target :: packed(:)
        integer(int64) :: block_size, block_count, length
        numbers = [(i, i = 1, 100)]
        call vtkp_plan_blocks(context=context, type=VTKP_INT32, size=400_int64, &
            block_size=block_size, block_count=block_count, status=status)
        call check(block_count == 1, 'a plan')
        allocate (packed(vtkp_compress_bound(context=context, size=400_int64)))
        call vtkp_compress_block(context=context, data=vtkp_view(numbers), out=vtkp_view(packed), &
            out_size=length, status=status)
        call vtkp_expand_block(context=context, data=vtkp_view(packed(:length)), &
            out=vtkp_view(found), status=status)
        call check(all(found == numbers), 'a single block')
    end subroutine

    subroutine with_hdf5()
        integer(c_int), parameter :: truncate = 2
        type(vtkp_series) :: series
        type(vtkp_reader) :: run
        integer(int64) :: file
        call vtkp_hdf5_enable(context=context, status=status)
        call vtkp_hdf5_write(context=context, dataset=grid, path='grid.vtkhdf', status=status)
        call vtkp_reader_open(context, 'grid.vtkhdf', reader, status)
        call check_wind(1, 'VTKHDF')

        call vtkp_hdf5_series_create(context=context, path='run.vtkhdf', series=series, &
            status=status)
        call vtkp_series_write(series, grid, 1d0, status)
        call vtkp_series_close(series, status)
        call vtkp_hdf5_series_restart(context=context, path='run.vtkhdf', time=huge(1d0), &
            series=series, status=status)
        filler%scale = 2
        call vtkp_series_write(series, grid, 2d0, status)
        call vtkp_series_close(series, status)
        call vtkp_reader_open(context, 'run.vtkhdf', run, status)
        call vtkp_reader_open_part(run, 2, reader, status)
        call vtkp_reader_close(run)
        call check_wind(2, 'a step')

        file = H5Fcreate('own.h5' // c_null_char, truncate, 0_int64, 0_int64)
        call vtkp_hdf5_write_array(context=context, location=file, name='wind', &
            array=vtkp_view(wind, components=3), shape=shape(wind), status=status)
        call check(.true., 'an array')
        call vtkp_hdf5_write_array(context=context, location=file, name='flat', &
            array=vtkp_view(wind), shape=[36_int64], status=status)
        call check(H5Fclose(file) == 0, 'a flat array')
    end subroutine

    subroutine particles()
        real(real64), target :: x(40), v(40), w(40)
        type(vtkp_dataset) :: line, mixtures
        integer(int64) :: count
        x = 0.5d0
        v = [(i, i = 1, 40)]
        w = 2
        call vtkp_image_create(context, [2, 1, 1], line)
        call vtkp_particles_fit(context=context, grid=line, positions=vtkp_view(x), &
            velocities=vtkp_view(v), mixtures=mixtures, weights=vtkp_view(w), &
            max_gaussians=VTKP_PARTICLES_MAX_GAUSSIANS, min_particles=10, status=status)
        call vtkp_particles_query(context=context, mixtures=mixtures, fact=VTKP_PARTICLES_COUNT, &
            value=count, status=status)
        call check(count == 40, 'a fit')
        call vtkp_particles_sample(context=context, mixtures=mixtures, seed=1, &
            positions=vtkp_view(x(:20)), velocities=vtkp_view(v(:20)), status=status, &
            weights=vtkp_view(w(:20)))
        call check(abs(sum(w(:20) * v(:20)) - 1640) < 1d-6, 'the momentum')
        call vtkp_dataset_destroy(mixtures)
        call vtkp_dataset_destroy(line)
    end subroutine
end program
