! Contexts: options, messages, progress, waiting and reports.
module vtkpress_contexts
    use, intrinsic :: iso_c_binding
    use vtkpress_base
    use vtkpress_callbacks
    implicit none
    private
    public :: vtkp_set_int, vtkp_report_text, vtkp_version, vtkp_context_create
    public :: vtkp_context_destroy, vtkp_message, vtkp_set_options, vtkp_get_int, vtkp_set_real
    public :: vtkp_get_real, vtkp_option_info, vtkp_wait, vtkp_report_int, vtkp_report_real
    public :: vtkp_progress, vtkp_set_progress

    ! A user extends this. Its `update` is told how many bytes are done. `status` starts as 0, and
    ! any other value cancels.
    type, abstract, extends(vtkp_callback) :: vtkp_progress
    contains
        procedure(update_progress), deferred :: update
    end type

    abstract interface
        subroutine update_progress(self, done, total, status)
            import
            class(vtkp_progress), intent(inout) :: self
            integer(c_int64_t), intent(in) :: done, total
            integer(c_int), intent(inout) :: status
        end subroutine
    end interface

    interface vtkp_set_int
        module procedure vtkp_set_int32, vtkp_set_int64
    end interface

    ! There are two procedures, since an optional argument may not decide a result's length.
    interface vtkp_report_text
        module procedure vtkp_report_text_at, vtkp_report_text_whole
    end interface

    include 'contexts.inc'

contains

    function vtkp_version() result(text)
        character(length_at(c_version())) :: text
        call copy_text(c_version(), text)
    end function

    subroutine vtkp_context_create(context, status)
        type(vtkp_context), intent(out) :: context
        integer(c_int), intent(out), optional :: status
        call tell(c_context_create(context%handle), status)
    end subroutine

    ! The status is that of the last background writes.
    subroutine vtkp_context_destroy(context, status)
        type(vtkp_context), intent(inout) :: context
        integer(c_int), intent(out) :: status
        status = c_context_destroy(context%handle)
        context%handle = c_null_ptr
    end subroutine

    function vtkp_message(context) result(text)
        type(vtkp_context), intent(in) :: context
        character(length_at(c_message(context%handle))) :: text
        call copy_text(c_message(context%handle), text)
    end function

    ! Borrows `progress`, which must therefore be a target. Leaving it out removes the callback.
    subroutine vtkp_set_progress(context, progress, status)
        type(vtkp_context), intent(in) :: context
        class(vtkp_progress), pointer, intent(in), optional :: progress
        integer(c_int), intent(out) :: status
        status = c_set_progress(context%handle, c_null_funptr, c_null_ptr)
        if (.not. present(progress)) return
        if (associated(progress)) &
            status = c_set_progress(context%handle, c_funloc(tell_progress), lend(progress))
    end subroutine

    function tell_progress(user, done, total) result(status) bind(c, name='')
        type(c_ptr), value :: user
        integer(c_int64_t), value :: done, total
        integer(c_int) :: status
        class(vtkp_callback), pointer :: progress
        status = -1
        call find_callback(user, progress)
        if (.not. associated(progress)) return
        status = 0
        select type (progress)
        class is (vtkp_progress)
            call progress%update(done, total, status)
        end select
    end function

    subroutine vtkp_set_options(context, text, status)
        type(vtkp_context), intent(in) :: context
        character(*), intent(in) :: text
        integer(c_int), intent(out) :: status
        status = c_set_options(context%handle, c_text(text))
    end subroutine

    subroutine vtkp_set_int32(context, key, value, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: key, value
        integer(c_int), intent(out) :: status
        status = c_set_int(context%handle, key, int(value, c_int64_t))
    end subroutine

    subroutine vtkp_set_int64(context, key, value, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: key
        integer(c_int64_t), intent(in) :: value
        integer(c_int), intent(out) :: status
        status = c_set_int(context%handle, key, value)
    end subroutine

    subroutine vtkp_get_int(context, key, value, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: key
        integer(c_int64_t), intent(out) :: value
        integer(c_int), intent(out) :: status
        status = c_get_int(context%handle, key, value)
    end subroutine

    subroutine vtkp_set_real(context, key, value, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: key
        real(c_double), intent(in) :: value
        integer(c_int), intent(out) :: status
        status = c_set_real(context%handle, key, value)
    end subroutine

    subroutine vtkp_get_real(context, key, value, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: key
        real(c_double), intent(out) :: value
        integer(c_int), intent(out) :: status
        status = c_get_real(context%handle, key, value)
    end subroutine

    function vtkp_option_info(key, field) result(text)
        integer(c_int), intent(in) :: key, field
        character(length_at(c_option_info(key, field))) :: text
        call copy_text(c_option_info(key, field), text)
    end function

    subroutine vtkp_wait(context, status)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(out) :: status
        status = c_wait(context%handle)
    end subroutine

    function vtkp_report_int(context, fact, index) result(value)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: fact
        integer(c_int), intent(in), optional :: index
        integer(c_int64_t) :: value
        value = c_report_int(context%handle, fact, from_zero(index))
    end function

    function vtkp_report_real(context, fact, index) result(value)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: fact
        integer(c_int), intent(in), optional :: index
        real(c_double) :: value
        value = c_report_real(context%handle, fact, from_zero(index))
    end function

    function vtkp_report_text_at(context, fact, index) result(text)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: fact, index
        character(length_at(c_report_text(context%handle, fact, from_zero(index)))) :: text
        call copy_text(c_report_text(context%handle, fact, from_zero(index)), text)
    end function

    function vtkp_report_text_whole(context, fact) result(text)
        type(vtkp_context), intent(in) :: context
        integer(c_int), intent(in) :: fact
        character(length_at(c_report_text(context%handle, fact, 0_c_int64_t))) :: text
        call copy_text(c_report_text(context%handle, fact, 0_c_int64_t), text)
    end function
end module
