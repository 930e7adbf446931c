! Single blocks. Their values and bytes are views of contiguous arrays, which give the sizes.
module vtkpress_blocks
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_views
    implicit none
    private
    public :: vtkp_plan_blocks, vtkp_compress_bound, vtkp_compress_block, vtkp_expand_block

    include 'blocks.inc'

contains

    subroutine vtkp_plan_blocks(context, type, size, block_size, block_count, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: size
        integer(c_int64_t), intent(out) :: block_size, block_count
        integer(c_int), intent(out) :: status
        status = c_plan_blocks(context%handle, type, size, block_size, block_count)
    end subroutine

    function vtkp_compress_bound(context, size) result(room)
        type(vtkp_context), intent(in) :: context
        integer(c_int64_t), intent(in) :: size
        integer(c_int64_t) :: room
        room = c_compress_bound(context%handle, size)
    end function

    subroutine vtkp_compress_block(context, data, out, out_size, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_array), intent(in) :: data, out
        integer(c_int64_t), intent(out) :: out_size
        integer(c_int), intent(out) :: status
        integer(c_int64_t) :: size, room
        type(c_ptr) :: from, to
        out_size = 0
        call find_bytes(context, data, from, size, status)
        if (status == VTKP_OK) call find_bytes(context, out, to, room, status)
        if (status == VTKP_OK) status = c_compress_block(context%handle, data%type, &
            data%components, from, size, to, room, out_size)
    end subroutine

    subroutine vtkp_expand_block(context, data, out, status)
        type(vtkp_context), intent(in) :: context
        type(vtkp_array), intent(in) :: data, out
        integer(c_int), intent(out) :: status
        integer(c_int64_t) :: size, out_size
        type(c_ptr) :: from, to
        call find_bytes(context, data, from, size, status)
        if (status == VTKP_OK) call find_bytes(context, out, to, out_size, status)
        if (status == VTKP_OK) status = c_expand_block(context%handle, from, size, to, out_size)
    end subroutine
end module
