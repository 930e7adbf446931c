! By address: a view lies on the caller's own memory, and no temporary is made.
program views
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: compiler_version
    use checks
    implicit none

    type :: particle
        integer(c_int8_t) :: kind
        real(c_double) :: x, v(3)
        integer :: id
    end type

    type, extends(particle) :: charged
        real(c_double) :: charge
    end type

    type(charged), target :: heavy(4)
    type(particle), target :: p(10), sheet(4, 5)
    real(c_double), target :: box(0:5, 0:6, 0:7), u(3, 4, 5, 6), flat(12), five(3, 3, 4, 5, 6)
    integer(c_int8_t), target :: many(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2)
    integer(c_int64_t), parameter :: each = storage_size(p) / 8, row = 6 * 8, slice = 7 * row
    logical, parameter :: is_gfortran = index(compiler_version(), 'GCC') > 0

    call vtkp_context_create(context)
    call sections()
    call spellings(box(1:3, 2, :), flat, flat)
    call every_rank()
    call members(p)
    call of_a_class(heavy)
    call components()
    call kinds()
    call refusals()
    call vtkp_context_destroy(context, status)

contains

    subroutine lies(view, first, extent, stride, what)
        type(vtkp_array), intent(in) :: view
        type(c_ptr), intent(in) :: first
        integer, intent(in) :: extent(:)
        integer(c_int64_t), intent(in) :: stride(:)
        character(*), intent(in) :: what
        call require(c_associated(view%data, first), what // ': address')
        call require(all(pack(view%extent, view%extent /= 1) == extent) .and. &
            count(view%extent /= 1) == size(extent), what // ': extents')
        call require(all(pack(view%stride, view%extent /= 1) == stride), what // ': strides')
    end subroutine

    subroutine sections()
        real(c_double), allocatable, target :: made(:, :)
        real(c_double), pointer :: plane(:, :)
        allocate (made(-1:3, 2))
        plane => box(2, 1:3, ::2)
        call lies(vtkp_view(box(1:4, 1:5, 1:6)), c_loc(box(1, 1, 1)), [4, 5, 6], &
            [8_c_int64_t, row, slice], 'interior')
        call lies(vtkp_view(box(5:0:-2, 3, :)), c_loc(box(5, 3, 0)), [3, 8], &
            [-16_c_int64_t, slice], 'backwards')
        call lies(vtkp_view(plane), c_loc(box(2, 1, 0)), [3, 4], [row, 2 * slice], 'pointer')
        call lies(vtkp_view(made), c_loc(made), [5, 2], [8_c_int64_t, 40_c_int64_t], 'allocatable')
        call lies(vtkp_view(flat(7)), c_loc(flat(7)), [integer ::], [integer(c_int64_t) ::], &
            'scalar')
    end subroutine

    subroutine is_row(view, first, what)
        type(vtkp_array), intent(in) :: view
        real(c_double), intent(in), target :: first
        character(*), intent(in) :: what
        call lies(view, c_loc(first), [3], [8_c_int64_t], what)
    end subroutine

    subroutine spellings(shaped, sized, assumed)
        real(c_double), intent(in), target :: shaped(:, :), sized(3), assumed(*)
        type :: holder
            real(c_double), allocatable :: made(:)
            real(c_double) :: fixed(3)
        end type
        type(holder), target :: one, copy
        class(holder), allocatable, target :: any
        real(c_double), allocatable, target :: assigned(:), moved(:), sourced(:)
        real(c_double), pointer :: from_c(:), remapped(:, :)
        flat = 0
        assigned = flat(:3)
        allocate (sourced, source=assigned)
        one = holder(assigned, assigned)
        copy = one
        allocate (any, source=one)
        call c_f_pointer(c_loc(flat), from_c, [3])
        remapped(1:3, 1:4) => flat
        call is_row(vtkp_view(shaped(:, 2)), box(1, 2, 1), 'assumed shape')
        call lies(vtkp_view(shaped), c_loc(box(1, 2, 0)), [3, 8], [8_c_int64_t, slice], 'whole')
        call is_row(vtkp_view(sized), flat(1), 'explicit shape')
        call is_row(vtkp_view(assumed(2:4)), flat(2), 'assumed size')
        call is_row(vtkp_view(assigned), assigned(1), 'allocated by assignment')
        call is_row(vtkp_view(sourced), sourced(1), 'allocated from a source')
        call is_row(vtkp_view(one%made), one%made(1), 'constructed')
        call is_row(vtkp_view(one%fixed), one%fixed(1), 'a fixed component')
        call is_row(vtkp_view(copy%made), copy%made(1), 'copied')
        call is_row(vtkp_view(any%made), any%made(1), 'of a class')
        call is_row(vtkp_view(from_c), flat(1), 'from C')
        call is_row(vtkp_view(remapped(:, 2)), flat(4), 'remapped')
        call move_alloc(assigned, moved)
        call is_row(vtkp_view(moved), moved(1), 'moved')
        associate (named => flat(4:6))
            call is_row(vtkp_view(named), flat(4), 'associated')
        end associate
    end subroutine

    subroutine every_rank()
        real(c_double), pointer :: shifted(:, :)
        call ends_backwards(vtkp_view(many(2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 1)
        call ends_backwards(vtkp_view(many(:, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 2)
        call ends_backwards(vtkp_view(many(:, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 3)
        call ends_backwards(vtkp_view(many(:, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 4)
        call ends_backwards(vtkp_view(many(:, :, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 5)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1, 1)), 6)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1, 1)), 7)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1, 1)), 8)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, 2:1:-1, 1, 1, 1, 1, 1, 1)), 9)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, 2:1:-1, 1, 1, 1, 1, 1)), 10)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, :, 2:1:-1, 1, 1, 1, 1)), 11)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, :, :, 2:1:-1, 1, 1, 1)), 12)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, :, :, :, 2:1:-1, 1, 1)), 13)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, :, :, :, :, 2:1:-1, 1)), 14)
        call ends_backwards(vtkp_view(many(:, :, :, :, :, :, :, :, :, :, :, :, :, :, 2:1:-1)), 15)
        shifted(-7:, 100:) => box(1:3, 2:5:3, 4)
        call lies(vtkp_view(shifted), c_loc(box(1, 2, 4)), [3, 2], [8_c_int64_t, 3 * row], 'bounds')
        call lies(of_any_rank(shifted), c_loc(box(1, 2, 4)), [3, 2], [8_c_int64_t, 3 * row], 'any')
    end subroutine

    type(vtkp_array) function of_any_rank(values)
        real(c_double), pointer, intent(in) :: values(..)
        of_any_rank = vtkp_view(values)
    end function

    ! All dimensions have two elements, and only the last runs backwards.
    subroutine ends_backwards(view, dimensions)
        type(vtkp_array), intent(in) :: view
        integer, intent(in) :: dimensions
        integer(c_int8_t), pointer :: bytes(:)
        integer :: half, last
        half = 2**(dimensions - 1)
        last = min(dimensions, 3)
        call c_f_pointer(c_loc(many), bytes, [size(many)])
        call require(c_associated(view%data, c_loc(bytes(half + 1))), 'the start at each rank')
        call require(product(view%extent) == 2 * half .and. view%extent(last) == 2 .and. &
            view%stride(last) == -half, 'the strides at each rank')
    end subroutine

    ! gfortran treats each of these spellings in its own way.
    subroutine members(dummy)
        type(particle), intent(in), target :: dummy(:)
        type(particle), allocatable, target :: q(:)
        type(particle), pointer :: w(:)
        complex(c_double), allocatable, target :: z(:)
        real(c_double), pointer :: xs(:)
        type(c_ptr) :: start
        type(vtkp_array) :: view
        allocate (q(5), z(4))
        start = c_loc(q(1))
        w => p(2:)
        xs => p%x
        call lies(vtkp_view(p%x, first=p(1)%x, last=p(10)%x), c_loc(p(1)%x), [10], [each], 'p%x')
        call lies(vtkp_view(p%id, first=p(1)%id, last=p(10)%id), c_loc(p(1)%id), [10], [each], 'id')
        call lies(vtkp_view(p(9:1:-2)%v(2), first=p(9)%v(2), last=p(1)%v(2)), c_loc(p(9)%v(2)), &
            [5], [-2 * each], 'backwards')
        call lies(vtkp_view(sheet(2:, 2:)%x, first=sheet(2, 2)%x, last=sheet(4, 5)%x), &
            c_loc(sheet(2, 2)%x), [3, 4], [each, 4 * each], 'two dimensions')
        call lies(vtkp_view(q%x, first=q(1)%x, last=q(5)%x), c_loc(q(1)%x), [5], [each], 'q%x')
        call lies(vtkp_view(w%x, first=w(1)%x, last=w(9)%x), c_loc(p(2)%x), [9], [each], 'w%x')
        call lies(vtkp_view(dummy%x, first=dummy(1)%x, last=dummy(10)%x), c_loc(p(1)%x), [10], &
            [each], 'dummy%x')
        call lies(vtkp_view(xs, first=xs(1), last=xs(10)), c_loc(p(1)%x), [10], [each], 'xs')
        call lies(vtkp_view(z%im, first=z(1)%im, last=z(4)%im), c_loc(z(1)%im), [4], &
            [16_c_int64_t], 'z%im')

        view = vtkp_member(vtkp_view(q(2)%v), vtkp_view(q(5)%v), 4)
        call lies(view, c_loc(q(2)%v), [4], [each], 'a vector in each')
        call has(view, 3, 8, 'a vector in each')
        view = vtkp_separate([vtkp_view(q%v(3), first=q(1)%v(3), last=q(5)%v(3)), &
            vtkp_member(vtkp_view(q(1)%x), vtkp_view(q(5)%x), 5)])
        call require(view%components == 2 .and. c_associated(view%parts(1), c_loc(q(1)%v(3))) &
            .and. c_associated(view%parts(2), c_loc(q(1)%x)), 'separate members')

        call is_bare(vtkp_view(p%x), c_loc(p(1)%x), 10, each, 'bare p%x')
        call is_bare(vtkp_view(q%x), c_loc(q(1)%x), 5, each, 'bare q%x')
        call is_bare(vtkp_view(dummy%x), c_loc(p(1)%x), 10, each, 'bare dummy%x')
        call is_bare(vtkp_view(z%im), c_loc(z(1)%im), 4, 16_c_int64_t, 'bare z%im')
        call is_bare(vtkp_view(xs(2:8:2)), c_loc(p(2)%x), 4, 2 * each, 'bare xs')
        call is_refused(vtkp_view(q(:)%x, first=q(1)%x), 'first and last')
        call is_refused(vtkp_view(q(2:)%x, first=q(1)%x, last=q(4)%x), 'first and last')
        call is_refused(vtkp_member(vtkp_view(q(1)%v), vtkp_view(q(5)%v), 6), 'first and last')
        call is_refused(vtkp_separate([vtkp_view(q%x, last=q(5)%x), vtkp_view(q%x)]), 'first and')
        view = vtkp_view(q(:0)%v(1), components=3)
        call require(view%extent(1) == 0 .and. view%components == 3, 'no vectors')
        view = vtkp_view(q(:0)%x)
        call require(view%extent(1) == 0, 'no structs')
        call require(c_associated(start, c_loc(q(1))) .and. associated(w, p(2:)), 'the arrays stay')
    end subroutine

    ! Without its ends, a member is refused under gfortran, and is right under any other compiler.
    subroutine is_bare(view, first, count, stride, what)
        type(vtkp_array), intent(in) :: view
        type(c_ptr), intent(in) :: first
        integer, intent(in) :: count
        integer(c_int64_t), intent(in) :: stride
        character(*), intent(in) :: what
        if (is_gfortran) then
            call is_refused(view, 'first and last')
        else
            call lies(view, first, [count], [stride], what)
        end if
    end subroutine

    ! gfortran gives such a member the stride of the declared type.
    subroutine of_a_class(c)
        class(particle), intent(in), target :: c(:)
        type(vtkp_array) :: view
        view = vtkp_view(c%x, first=c(1)%x, last=c(4)%x)
        if (view%extent(1) > 0 .or. .not. is_gfortran) &
            call lies(view, c_loc(heavy(1)%x), [4], [each + 8], 'or refused')
        call lies(vtkp_member(vtkp_view(c(1)%v), vtkp_view(c(4)%v), 4), c_loc(heavy(1)%v), [4], &
            [each + 8], 'of a class')
    end subroutine

    subroutine has(view, count, stride, what)
        type(vtkp_array), intent(in) :: view
        integer, intent(in) :: count, stride
        character(*), intent(in) :: what
        call require(view%components == count .and. view%component_stride == stride, what)
    end subroutine

    subroutine components()
        integer(c_int64_t), parameter :: b = 8
        call has(vtkp_view(u, components=3), 3, 8, 'leading')
        call lies(vtkp_view(u, component_dim=1), c_loc(u), [4, 5, 6], b * [3, 12, 60], 'leading')
        call has(vtkp_view(u, component_dim=4), 6, 480, 'trailing')
        call lies(vtkp_view(u, component_dim=4), c_loc(u), [3, 4, 5], b * [1, 3, 12], 'trailing')
        call has(vtkp_view(u(1:3:2, 2:, :, 2), 2), 2, 16, 'a section')
        call lies(vtkp_view(flat, 3), c_loc(flat), [4], [3 * b], 'flat')
        call has(vtkp_view(five, 9), 9, 8, 'tensors')
        call lies(vtkp_view(five(:, :, 2:3, 2:4, 2:5), 9), c_loc(five(1, 1, 2, 2, 2)), [2, 3, 4], &
            b * [9, 36, 180], 'tensors')
        call has(vtkp_view(five, 30, 4), 30, 288, 'two trailing dimensions')
        call lies(vtkp_view(five), c_loc(five), [36, 5, 6], b * [1, 36, 180], 'five dimensions')
    end subroutine

    subroutine is_of(view, type, count)
        type(vtkp_array), intent(in) :: view
        integer, intent(in) :: type, count
        call require(view%type == type .and. view%components == count, 'a kind')
    end subroutine

    subroutine kinds()
        integer(c_int16_t), target :: short(2)
        integer(c_int64_t), target :: long(2)
        real, target :: single(2)
        complex, target :: narrow(2)
        complex(c_double), target :: wide(3, 2)
        integer(c_int8_t), target :: bytes(2)
        logical, target :: flags(2)
        logical(c_bool), target :: bools(2)
        call is_of(vtkp_view(bytes), VTKP_INT8, 1)
        call is_of(vtkp_unsigned(vtkp_view(bytes)), VTKP_UINT8, 1)
        call is_of(vtkp_view(short), VTKP_INT16, 1)
        call is_of(vtkp_view(p(1)%id), VTKP_INT32, 1)
        call is_of(vtkp_view(flags), VTKP_INT32, 1)
        call is_of(vtkp_unsigned(vtkp_view(long)), VTKP_UINT64, 1)
        call is_of(vtkp_unsigned(vtkp_view(single)), VTKP_FLOAT32, 1)
        call is_of(vtkp_view(narrow), VTKP_FLOAT32, 2)
        call is_of(vtkp_view(wide, 3), VTKP_FLOAT64, 6)
        call is_of(vtkp_view(bools), VTKP_UINT8, 1)
    end subroutine

    subroutine is_refused(view, words)
        type(vtkp_array), intent(in) :: view
        character(*), intent(in) :: words
        type(vtkp_dataset) :: image
        call vtkp_image_create(context, [6, 5, 4], image)
        call vtkp_add_point_array(image, 'values', view)
        call vtkp_write(context, image, 'refused.vti', status)
        call fails(VTKP_ERROR_ARGUMENT, words)
        call vtkp_dataset_destroy(image)
    end subroutine

    subroutine refusals()
        real, pointer :: nothing(:)
        type(vtkp_array) :: unset, view
        nothing => null()
        call is_refused(vtkp_view(nothing), 'not allocated')
        call is_refused(unset, 'type')
        call is_refused(vtkp_view(u, 3), 'the view is 4 x 5 x 6, but the grid is 6 x 5 x 4')
        call is_refused(vtkp_view(box(:, :, 1), 3), 'components do not fit')
        call is_refused(vtkp_view(flat, 5), 'components do not fit')
        call is_refused(vtkp_view(flat, 0), 'components do not fit')
        call is_refused(vtkp_view(u, component_dim=5), 'components do not fit')
        call is_refused(vtkp_view(u(:2, :3, :4, :5)), 'more than three strides')
        call is_refused(vtkp_view(five(:2, :2, :, :, :), 4), 'or one for its components')
        call is_refused(vtkp_separate([vtkp_view(flat(::2)), vtkp_view(flat(:6))]), 'one type')
        call is_refused(vtkp_separate(spread(vtkp_view(flat), 1, 10)), '1 to 9')
        view = vtkp_padded(vtkp_view(flat), 3)
        call is_refused(vtkp_separate([view, view]), '1 to 9')
        call is_refused(vtkp_member(view, view, 1), 'strides')
        call is_refused(vtkp_padded(vtkp_view(nothing), 3), 'not allocated')
    end subroutine
end program
