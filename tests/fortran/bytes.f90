! Files in memory, sinks, progress, sections and single blocks.
module listeners
    use, intrinsic :: iso_fortran_env, only: int8, int64
    use vtkpress
    implicit none

    type, extends(vtkp_sink) :: pipe
        integer(int8), allocatable :: bytes(:)
        integer :: room = huge(0)
    contains
        procedure :: write => pour
    end type

    type, extends(vtkp_seekable_sink) :: tape
        type(pipe) :: kept
        integer :: corrections = 0
    contains
        procedure :: write => record
        procedure :: write_at => correct
    end type

    type, extends(vtkp_progress) :: watcher
        integer(int64) :: done = 0, total = 0, patience = huge(0)
    contains
        procedure :: update
    end type

contains

    subroutine pour(self, bytes, status)
        class(pipe), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer, intent(inout) :: status
        if (.not. allocated(self%bytes)) allocate (self%bytes(0))
        self%bytes = [self%bytes, bytes]
        if (size(self%bytes) > self%room) status = 5
    end subroutine

    subroutine record(self, bytes, status)
        class(tape), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer, intent(inout) :: status
        call self%kept%write(bytes, status)
    end subroutine

    subroutine correct(self, bytes, position, status)
        class(tape), intent(inout) :: self
        integer(int8), intent(in) :: bytes(:)
        integer(int64), intent(in) :: position
        integer, intent(inout) :: status
        self%kept%bytes(position:position + size(bytes) - 1) = bytes
        self%corrections = self%corrections + 1
        status = 0
    end subroutine

    subroutine update(self, done, total, status)
        class(watcher), intent(inout) :: self
        integer(int64), intent(in) :: done, total
        integer, intent(inout) :: status
        self%done = done
        self%total = total
        if (done > self%patience) status = 1
    end subroutine
end module

program bytes
    use checks
    use listeners
    implicit none

    ! Compressed, this is more than the library holds back from a sink, so it has to correct some.
    integer, parameter :: n = 100000
    integer, allocatable, target :: noise(:), back(:)
    integer(int8), allocatable, target :: file(:)
    type(vtkp_dataset) :: image
    integer :: i

    allocate (noise(n), back(n))
    do i = 1, n
        noise(i) = int(mod(int(i, int64)**2 * 7919, 2147483647_int64))
    end do
    call vtkp_context_create(context)
    call vtkp_image_create(context, [n, 1, 1], image)
    call vtkp_add_point_array(image, 'noise', vtkp_view(noise))
    call vtkp_add_point_array(image, 'backwards', vtkp_view(noise(n:1:-1)))
    call in_memory()
    call sinks()
    call progress()
    call own_xml('compressed.vti', reserves=.false.)
    call own_xml('reserved.vti', reserves=.true.)
    call wrong_units()
    call blocks()
    call vtkp_dataset_destroy(image)
    call vtkp_context_destroy(context, status)
    deallocate (noise, back, file)

contains

    subroutine in_memory()
        type(vtkp_dataset) :: none
        type(vtkp_reader) :: reader
        integer :: unit
        call vtkp_write_memory(context, none, file, status)
        call require(status == VTKP_ERROR_ARGUMENT .and. .not. allocated(file), 'no dataset')
        call vtkp_write_memory(context, image, file, status)
        call ok('to memory')
        open (newunit=unit, file='memory.vti', access='stream', status='replace')
        write (unit) file
        close (unit)
        call vtkp_reader_open_memory(context, file(::2), reader, status)
        call fails(VTKP_ERROR_ARGUMENT, 'contiguous')
        call vtkp_reader_open_memory(context, file, reader, status)
        call vtkp_read_array(reader, 1, vtkp_view(back), status)
        call require(status == VTKP_OK .and. all(back == noise), 'from memory')
        call vtkp_reader_close(reader)
    end subroutine

    subroutine sinks()
        type(pipe), target :: plain, narrow
        type(tape), target :: seekable
        call vtkp_write_callback(context, image, plain, status)
        call require(status == VTKP_OK .and. size(plain%bytes) == size(file), 'a sink')
        call require(all(plain%bytes == file), 'the bytes of a sink')
        call vtkp_set_options(context, 'mode=async', status)
        call vtkp_write_callback(context, image, seekable, status)
        call vtkp_wait(context, status)
        call require(status == VTKP_OK .and. seekable%corrections > 0, 'a sink that seeks')
        call require(all(seekable%kept%bytes == file), 'the corrected bytes')
        call vtkp_set_options(context, 'mode=sync', status)
        narrow%room = 1000
        call vtkp_write_callback(context, image, narrow, status)
        call require(status == VTKP_ERROR_IO, 'a sink that fails')
    end subroutine

    subroutine progress()
        type(watcher), target :: seen
        call vtkp_set_progress(context, seen, status)
        call vtkp_write_memory(context, image, file, status)
        call require(status == VTKP_OK .and. seen%done == 8 * n .and. seen%total == 8 * n, 'done')
        seen%patience = n
        call vtkp_write_memory(context, image, file, status)
        call require(status == VTKP_ERROR_CANCELLED .and. seen%done < 8 * n, 'cancelled')
        call vtkp_set_progress(context, status=status)
        call vtkp_write_memory(context, image, file, status)
        call ok('removed')
    end subroutine

    subroutine own_xml(path, reserves)
        character(*), intent(in) :: path
        logical, intent(in) :: reserves
        character(*), parameter :: names(2) = ['noise    ', 'backwards']
        real(8), target :: thirds(3) = [1, 2, 3] / 3.0d0
        character(VTKP_OFFSET_ROOM) :: offset
        type(vtkp_section) :: section
        integer(int64) :: position
        integer :: unit
        call vtkp_section_create(context, section)
        call vtkp_section_add(section, vtkp_view(noise))
        call vtkp_section_add(section, vtkp_view(noise(n:1:-1)), VTKP_STORE_NATIVE)
        if (.not. reserves) call vtkp_section_compress(section)
        open (newunit=unit, file=path, access='stream', status='replace')
        write (unit) '<VTKFile type="ImageData" version="1.0" ' // vtkp_section_attributes(section)
        write (unit) '><ImageData WholeExtent="1 100000 0 0 0 0" Origin="0 0 0" Spacing="1 1 1">'
        write (unit) '<FieldData><DataArray type="Float32" Name="thirds" NumberOfTuples="3"'
        write (unit) ' format="binary">'
        call vtkp_section_emit_inline(section, vtkp_view(thirds), unit, status, VTKP_STORE_FLOAT32)
        call ok('inline')
        write (unit) '</DataArray></FieldData><Piece Extent="1 100000 0 0 0 0"><PointData>'
        do i = 1, 2
            write (unit) '<DataArray type="Int32" Name="', trim(names(i)), '" format="appended" '
            offset = ''
            inquire (unit, pos=position)
            if (reserves) then
                call vtkp_section_reserve(section, i, position)
            else
                position = vtkp_section_offset(section, i)
                write (offset, '(a, i0, a)') 'offset="', position, '"'
            end if
            write (unit) offset, '/>'
        end do
        write (unit) '</PointData></Piece></ImageData>'
        call vtkp_section_emit(section, unit, status)
        call ok(path)
        write (unit) '</VTKFile>'
        close (unit)
        call vtkp_section_destroy(section)
    end subroutine

    subroutine wrong_units()
        type(vtkp_section) :: section
        integer :: unit
        call vtkp_section_create(context, section)
        call vtkp_section_emit(section, 77, status)
        call fails(VTKP_ERROR_ARGUMENT, "access='stream'")
        open (newunit=unit, status='scratch', form='unformatted')
        call vtkp_section_emit(section, unit, status)
        call fails(VTKP_ERROR_ARGUMENT, "access='stream'")
        close (unit)
        open (newunit=unit, file='memory.vti', access='stream', action='read')
        call vtkp_section_emit(section, unit, status)
        call fails(VTKP_ERROR_IO, 'cannot write to the unit: ')
        close (unit)
        call vtkp_section_destroy(section)
        call vtkp_section_emit(section, 77, status)
        call require(status == VTKP_ERROR_ARGUMENT, 'no section')
    end subroutine

    subroutine blocks()
        integer(int8), allocatable, target :: packed(:)
        integer(int64) :: block_size, count, length
        integer :: unit
        call vtkp_plan_blocks(context, VTKP_INT32, 4_int64 * n, block_size, count, status)
        call require(status == VTKP_OK .and. count == (4 * n - 1) / block_size + 1, 'a plan')
        allocate (packed(vtkp_compress_bound(context, 4000_int64)))
        call vtkp_compress_block(context, vtkp_view(noise(:1000)), vtkp_view(packed), length, &
            status)
        call ok('a block')
        open (newunit=unit, file='block.zlib', access='stream', status='replace')
        write (unit) packed(:length)
        close (unit)
        call vtkp_expand_block(context, vtkp_view(packed(:length)), vtkp_view(back(2:1001)), status)
        call require(status == VTKP_OK .and. all(back(2:1001) == noise(:1000)), 'expanded')
        call vtkp_expand_block(context, vtkp_view(packed(:length)), vtkp_view(back(:999)), status)
        call require(status == VTKP_ERROR_DATA, 'another size')
        call vtkp_compress_block(context, vtkp_view(noise(:9:2)), vtkp_view(packed), length, status)
        call fails(VTKP_ERROR_ARGUMENT, 'contiguous')
        call vtkp_compress_block(context, vtkp_padded(vtkp_view(noise(:9)), 3), vtkp_view(packed), &
            length, status)
        call fails(VTKP_ERROR_ARGUMENT, 'contiguous')
    end subroutine
end program
