# The arrays of an open file, which are read only where they are indexed.

"""
    VTKPress.LazyArray <: AbstractArray

An array in an open file. Indexing it with ranges reads just the blocks that hold that box.
`Array(lazy)` reads all of it, and `read!(lazy, destination)` does so into any array of its
size, also of another number type.

If there are several components, they are the first axis. On a grid, the other axes are x, y and z,
without any trailing ones that have a single point. Elsewhere one axis runs over the tuples.
`lazy.component_names` has a name for each component, which is empty if the file gives none.
"""
struct LazyArray{T,N} <: AbstractArray{T,N}
    handle::ReaderHandle
    index::Int
    size::NTuple{N,Int}
    has_component_axis::Bool
    corner::Union{NTuple{3,Int},Nothing} # On a grid, it is the index of the first tuple.
    component_names::Vector{String}
end

function lazy_array(handle::ReaderHandle, index::Int)::AbstractArray
    type = query_int(handle, ARRAY_TYPE, index)
    components = query_int(handle, ARRAY_COMPONENTS, index)
    place = Place(query_int(handle, ARRAY_PLACE, index))
    is_points = place == GEOMETRY && query_text(handle, ARRAY_NAME, index) == "points"
    shape, corner = [query_int(handle, ARRAY_TUPLES, index)], nothing
    if (is_points || place <= CELL_DATA) && is_grid(handle)
        extent = extent_of(handle)
        counts = Int[length(range) for range in extent]
        shape = counts[1:something(findlast(!=(1), counts), 1)]
        place == CELL_DATA && (shape = [count > 1 ? count - 1 : count for count in shape])
        corner = first.(extent)
    end
    size = Tuple(components > 1 ? [components; shape] : shape)
    type == STRING_TYPE && return reshape(read_strings(handle, index), size)
    T = type == BIT_TYPE ? Bool : NUMBER_TYPES[type]
    names = [component_name(handle, index, component) for component in 0:(components-1)]
    return LazyArray{T,length(size)}(handle, index, size, components > 1, corner, names)
end

function read_strings(handle::ReaderHandle, index::Int)::Vector{String}
    context, bytes, size = context_of(handle), Ref(Ptr{UInt8}(C_NULL)), Ref{Int64}(0)
    text = locked(handle) do
        status = @blocking libvtkpress.vtkp_read_all(
            handle::Ptr{Cvoid}, index::Int64, bytes::Ptr{Ptr{UInt8}}, size::Ptr{Int64},
        )::Cint
        check(context, status)
        try
            size[] == 0 ? "" : unsafe_string(bytes[], size[])
        finally
            @ccall libvtkpress.vtkp_free(context::Ptr{Cvoid}, bytes[]::Ptr{Cvoid})::Cvoid
        end
    end
    return split(text, '\0')[1:(end-1)]
end

Base.size(lazy::LazyArray)::Dims = lazy.size
Base.propertynames(::LazyArray)::Tuple = (:component_names,)

# Fills `destination`, which has all components, with the box of its size that starts at `first`.
function read_box(
    @nospecialize(lazy::LazyArray),
    destination::Layout,
    first::Vector{Int},
)::Nothing
    (; handle, index, corner) = lazy
    layout = fold_into_components(destination, Int(lazy.has_component_axis))
    prod(layout.shape) == 0 && return nothing
    view, offsets = view_of(layout), first[(1+lazy.has_component_axis):end] .- 1
    locked(handle) do
        status = if isnothing(corner)
            @blocking libvtkpress.vtkp_read_range(
                handle::Ptr{Cvoid}, index::Int64, offsets[1]::Int64, view::Ptr{CArray},
            )::Cint
        else
            @blocking libvtkpress.vtkp_read_box(
                handle::Ptr{Cvoid},
                index::Int64,
                (corner .+ three(offsets, 0))::Ref{NTuple{3,Int64}},
                three(layout.shape, 1)::Ref{NTuple{3,Int64}},
                view::Ptr{CArray},
            )::Cint
        end
        check(context_of(handle), status)
    end
end

const AxisIndex = Union{Integer,Colon,AbstractVector{<:Integer}}

# Base would read one value at a time.
function Base.getindex(lazy::LazyArray, index::AxisIndex, indices::AxisIndex...)::Any
    checkbounds(lazy, index, indices...)
    plain = to_indices(lazy, (index, indices...))
    lists = Any[list isa Base.LogicalIndex ? collect(list) : list for list in plain]
    length(lists) == 1 < ndims(lazy) && return read_linear(lazy, only(lists))
    # Julia lets indices leave out last axes of length 1, or add some.
    values = read_indexed(lazy, Any[get(lists, axis, 1) for axis in 1:ndims(lazy)])
    added = lists[(ndims(lazy)+1):end]
    all(list -> list isa Integer, added) && return values
    return (values isa Array ? values : fill(values))[fill(:, ndims(values))..., added...]
end

# Reads the smallest box that holds all values from the lowest index to the highest.
function read_linear(@nospecialize(lazy::LazyArray), @nospecialize(list::Any))::Any
    isempty(list) && return eltype(lazy)[]
    low, high = CartesianIndices(lazy)[[extrema(list)...]]
    slowest = something(findlast(Tuple(low) .!= Tuple(high)), 1)
    box = Any[axis < slowest ? axes(lazy, axis) : low[axis]:high[axis] for axis in 1:ndims(lazy)]
    return read_indexed(lazy, box)[list .- (LinearIndices(lazy)[first.(box)...] - 1)]
end

# Reads the smallest box that holds the indices, and picks from that.
function read_indexed(@nospecialize(lazy::LazyArray), lists::Vector{Any})::Any
    box = UnitRange{Int}[isempty(list) ? (1:0) : range(extrema(list)...) for list in lists]
    lazy.has_component_axis && (box[1] = 1:size(lazy, 1))
    values = new_array(eltype(lazy), Tuple(length.(box)))
    read_box(lazy, layout_in_place(values), first.(box))
    shape = Int[length(list) for list in lists if !(list isa Integer)]
    is_box = all(list -> list isa Union{Integer,AbstractUnitRange}, lists)
    is_box && !isempty(shape) && prod(shape) == length(values) && return reshape(values, shape...)
    return values[(list .- (first(range) - 1) for (list, range) in zip(lists, box))...]
end

"""
    read!(lazy::VTKPress.LazyArray, destination) -> destination

Read a whole array into `destination`, which has the same size. A strided one, such as a view of the
inside of an array with ghost layers, is filled without a temporary copy.
"""
function Base.read!(lazy::LazyArray, destination::AbstractArray)::AbstractArray
    size(destination) == size(lazy) || throw(
        DimensionMismatch("the array has the size $(size(lazy)), and not $(size(destination))"),
    )
    # The library would put any byte into a Bool.
    is_direct = eltype(destination) in NUMBER_TYPES || eltype(destination) === eltype(lazy)
    layout = is_direct ? layout_in_place(destination) : nothing
    isnothing(layout) && return copyto!(destination, Array(lazy))
    read_box(lazy, layout, ones(Int, ndims(lazy)))
    return destination
end

# Base would read each of these value by value.
Base.Array{T,N}(lazy::LazyArray{<:Any,N}) where {T,N} =
    read!(lazy, new_array(T, size(lazy)))::Array{T,N}
Base.collect(lazy::LazyArray)::Array = Array(lazy)
Base.copy(lazy::LazyArray)::Array = Array(lazy)
Base.broadcastable(lazy::LazyArray)::Array = Array(lazy)
Base.mapreduce(f::Any, op::Any, lazy::LazyArray; options...)::Any =
    mapreduce(f, op, Array(lazy); options...)

function Base.iterate(lazy::LazyArray, state::Tuple{Array,Int} = (Array(lazy), 1))::Any
    values, i = state
    return i > length(values) ? nothing : (values[i]::eltype(lazy), (values, i + 1))
end

Base.show(io::IO, lazy::LazyArray)::Nothing =
    print(io, join(size(lazy), '×'), " LazyArray of ", eltype(lazy))
Base.show(io::IO, ::MIME"text/plain", lazy::LazyArray)::Nothing = show(io, lazy)

# The arrays of one place, by name.
struct LazyArrays <: AbstractDict{String,AbstractArray}
    handle::ReaderHandle
    place::Place
end

function Base.keys(arrays::LazyArrays)::Vector{String}
    (; handle, place) = arrays
    is_here(index::Int)::Bool = query_int(handle, ARRAY_PLACE, index) == Int(place)
    indices = filter(is_here, 0:(query_int(handle, ARRAY_COUNT)-1))
    return [query_text(handle, ARRAY_NAME, index) for index in indices]
end

Base.length(arrays::LazyArrays)::Int = length(keys(arrays))

Base.haskey(arrays::LazyArrays, name::Any)::Bool =
    name isa AbstractString && !isnothing(find_array(arrays.handle, arrays.place, String(name)))

function Base.get(arrays::LazyArrays, name::Any, default::Any)::Any
    haskey(arrays, name) || return default
    return lazy_array(arrays.handle, find_array(arrays.handle, arrays.place, String(name)))
end

function Base.iterate(arrays::LazyArrays, state::Tuple = (keys(arrays), 1))::Any
    names, i = state
    return i > length(names) ? nothing : (names[i] => arrays[names[i]], (names, i + 1))
end
