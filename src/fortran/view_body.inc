! The body of vtkp_view() for every type. It finds the strides from the addresses of elements, since
! each compiler has its own descriptor of an array, and its own place for the header of that.
integer(c_int), intent(in), optional :: components, component_dim
type(vtkp_array) :: view
type(layout) :: found
integer(c_int64_t) :: i(most_dimensions)
integer :: axis

if (associated(values)) then
    found%rank = rank(values)
    found%extents(:found%rank) = shape(values, c_int64_t)
end if
if (found%rank >= 0 .and. all(found%extents > 0)) then
    do axis = 0, found%rank
        i = merge(1, 0, dimensions == axis .and. found%extents > 1)
        i(:found%rank) = i(:found%rank) + lbound(values, kind=c_int64_t)
        select rank (values)
        rank (0)
            found%addresses(axis) = place_of(values)
        rank (1)
            found%addresses(axis) = place_of(values(i(1)))
        rank (2)
            found%addresses(axis) = place_of(values(i(1), i(2)))
        rank (3)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3)))
        rank (4)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4)))
        rank (5)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5)))
        rank (6)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6)))
        rank (7)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7)))
        rank (8)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8)))
        rank (9)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9)))
        rank (10)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10)))
        rank (11)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10), i(11)))
        rank (12)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10), i(11), i(12)))
        rank (13)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10), i(11), i(12), i(13)))
        rank (14)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10), i(11), i(12), i(13), i(14)))
        rank (15)
            found%addresses(axis) = place_of(values(i(1), i(2), i(3), i(4), i(5), i(6), &
                i(7), i(8), i(9), i(10), i(11), i(12), i(13), i(14), i(15)))
        end select
    end do
    call vtkp_span(values, storage_size(values, c_int64_t) / 8, found%span, found%addresses)
end if
call describe(view, type, values_each, found, components, component_dim, first, last)
