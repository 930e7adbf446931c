# The places of arrays, and how the shape of an array tells its place and its components.

abstract type AbstractFieldData end

"`VTKPointData()` says that an array has a tuple for each point."
struct VTKPointData <: AbstractFieldData end

"`VTKCellData()` says that an array has a tuple for each cell."
struct VTKCellData <: AbstractFieldData end

"`VTKFieldData()` says that an array belongs to the dataset as a whole."
struct VTKFieldData <: AbstractFieldData end

# This is vtkp_place.
@enum Place::Cint POINT_DATA CELL_DATA FIELD_DATA GEOMETRY

place_of(::VTKPointData)::Place = POINT_DATA
place_of(::VTKCellData)::Place = CELL_DATA
place_of(::VTKFieldData)::Place = FIELD_DATA

# How well values suit the points or the cells, the best first.
@enum Fit begin
    SAME_SHAPE  # Their last axes are those of the place.
    SAME_COUNT  # Their last axes hold as many tuples as the place has.
    FLAT_LIST   # They have one axis, which can be cut into tuples.
    SOLE_TUPLE  # The place has one tuple, and any values can be its components.
    WRONG_ORDER # Their number would fit, but their axes do not.
    NO_FIT
end

without_ones(shape::Vector{Int})::Vector{Int} = filter(!=(1), shape)

# Also gives the number of first axes that hold components.
function fit_of(values::Values, wanted::Vector{Int})::Tuple{Fit,Int}
    shape, tuples = shape_of(values), prod(wanted)
    count = prod(shape)
    # A computed array has declared all its components.
    for axes in 0:(values isa Layout ? length(shape) : 0)
        rest = shape[(axes+1):end]
        prod(rest) == tuples && prod(shape[1:axes]) > 0 || continue
        tuples == 1 && count > 1 && return SOLE_TUPLE, axes
        if tuples == 0 # The last empty axis counts the tuples.
            return SAME_SHAPE, values isa Layout ? findfirst(==(0), shape) - 1 : 0
        end
        return without_ones(rest) == without_ones(wanted) ? SAME_SHAPE : SAME_COUNT, axes
    end
    values isa Layout && count > 0 && tuples > 0 && count % tuples == 0 || return NO_FIT, 0
    return length(without_ones(shape)) == 1 ? FLAT_LIST : WRONG_ORDER, 0
end

function deduce_place(values::Values, points::Vector{Int}, cells::Vector{Int})::Place
    isempty(shape_of(values)) && return FIELD_DATA
    as_points, as_cells = fit_of(values, points)[1], fit_of(values, cells)[1]
    return min(as_points, as_cells) == NO_FIT ? FIELD_DATA :
           as_points <= as_cells ? POINT_DATA : CELL_DATA
end

# Gives the values with a tuple for each point or cell.
function as_tuples(values::Values, wanted::Vector{Int}, noun::String)::Values
    fit, axes = fit_of(values, wanted)
    # The library knows no shape of a computed array or of a mesh, and so cannot check this.
    has_as_many_axes = count(!=(1), shape_of(values)[(axes+1):end]) == count(!=(1), wanted)
    fit == SAME_COUNT && has_as_many_axes && (fit = WRONG_ORDER)
    fit == FLAT_LIST && return split_into_tuples(values, prod(wanted))
    fit < WRONG_ORDER && return axes == 0 ? values : fold_into_components(values, axes)
    size = join(shape_of(values), '×')
    cause = "$(isempty(size) ? 1 : size) values do not fit $(join(wanted, '×')) $noun"
    advice = "; components come first, so permute the axes, or say VTKFieldData()"
    throw(DimensionMismatch(fit == WRONG_ORDER ? cause * advice : cause))
end
