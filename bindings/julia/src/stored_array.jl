# The arrays of an open file, which are read only where they are indexed.

"""
    VTKPress.StoredArray <: AbstractArray

An array in an open file. Indexing it with ranges reads just the blocks that hold that box.
`Array(stored)` reads all of it, and `read!(stored, destination)` does so into any array of its
size, also of another number type.

Components, if there are several, are the first axis. The other axes are those of the grid, without
any last ones that have one point, or else one that runs over the tuples. `stored.component_names`
has the names of the components, which are empty where the file gives none.
"""
struct StoredArray{T,N} <: AbstractArray{T,N}
    handle::ReaderHandle
    index::Int
    size::NTuple{N,Int}
    has_component_axis::Bool
    corner::Union{NTuple{3,Int},Nothing} # On a grid, it is the index of the first tuple.
    component_names::Vector{String}
end

function stored_array(handle::ReaderHandle, index::Int)::AbstractArray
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
    return StoredArray{T,length(size)}(handle, index, size, components > 1, corner, names)
end

function read_strings(handle::ReaderHandle, index::Int)::Vector{String}
    bytes, size = Ref(Ptr{UInt8}(C_NULL)), Ref{Int64}(0)
    text = locked(handle) do
        status = @blocking libvtkpress.vtkp_read_all(
            handle::Ptr{Cvoid}, index::Int64, bytes::Ptr{Ptr{UInt8}}, size::Ptr{Int64},
        )::Cint
        check(handle.context, status)
        try
            size[] == 0 ? "" : unsafe_string(bytes[], size[])
        finally
            @ccall libvtkpress.vtkp_free(handle.context::Ptr{Cvoid}, bytes[]::Ptr{Cvoid})::Cvoid
        end
    end
    return split(text, '\0')[1:(end-1)]
end

Base.size(stored::StoredArray)::Dims = stored.size

# Fills `destination`, which has all components, with the box of its size that starts at `first`.
function read_box(
    @nospecialize(stored::StoredArray),
    destination::Layout,
    first::Vector{Int},
)::Nothing
    (; handle, index, corner) = stored
    layout = fold_into_components(destination, Int(stored.has_component_axis))
    prod(layout.shape) == 0 && return nothing
    view, offsets = view_of(layout), first[(1+stored.has_component_axis):end] .- 1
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
        check(handle.context, status)
    end
end

const AxisIndex = Union{Integer,Colon,AbstractVector{<:Integer}}

function Base.getindex(stored::StoredArray{T,N}, indices::Vararg{AxisIndex,N})::Any where {T,N}
    checkbounds(stored, indices...)
    return read_indexed(stored, to_indices(stored, indices))
end

# Reads the smallest box that holds the indices, and picks from that.
function read_indexed(@nospecialize(stored::StoredArray), @nospecialize(indices::Tuple))::Any
    lists = Any[index isa Base.LogicalIndex ? collect(index) : index for index in indices]
    box = UnitRange{Int}[isempty(list) ? (1:0) : range(extrema(list)...) for list in lists]
    stored.has_component_axis && (box[1] = 1:size(stored, 1))
    values = new_array(eltype(stored), Tuple(length.(box)))
    read_box(stored, layout_in_place(values), first.(box))
    shape = Int[length(list) for list in lists if !(list isa Integer)]
    is_box = all(list -> list isa Union{Integer,AbstractUnitRange}, lists)
    is_box && !isempty(shape) && prod(shape) == length(values) && return reshape(values, shape...)
    return values[(list .- (first(range) - 1) for (list, range) in zip(lists, box))...]
end

"""
    read!(stored::VTKPress.StoredArray, destination) -> destination

Read a whole array into another of its size. A strided one is filled where it lies.
"""
function Base.read!(stored::StoredArray, destination::AbstractArray)::AbstractArray
    size(destination) == size(stored) || throw(
        DimensionMismatch("the array has the size $(size(stored)), and not $(size(destination))"),
    )
    # The library would put any byte into a Bool.
    is_direct = eltype(destination) in NUMBER_TYPES || eltype(destination) === eltype(stored)
    layout = is_direct ? layout_in_place(destination) : nothing
    isnothing(layout) && return copyto!(destination, Array(stored))
    read_box(stored, layout, ones(Int, ndims(stored)))
    return destination
end

# Base would read each of these value by value.
Base.Array{T,N}(stored::StoredArray{<:Any,N}) where {T,N} =
    read!(stored, new_array(T, size(stored)))::Array{T,N}
Base.collect(stored::StoredArray)::Array = Array(stored)
Base.copy(stored::StoredArray)::Array = Array(stored)
Base.broadcastable(stored::StoredArray)::Array = Array(stored)
Base.mapreduce(f::Any, op::Any, stored::StoredArray; options...)::Any =
    mapreduce(f, op, Array(stored); options...)

function Base.iterate(stored::StoredArray, state::Tuple{Array,Int} = (Array(stored), 1))::Any
    values, i = state
    return i > length(values) ? nothing : (values[i]::eltype(stored), (values, i + 1))
end

Base.show(io::IO, stored::StoredArray)::Nothing =
    print(io, join(size(stored), '×'), " StoredArray of ", eltype(stored))
Base.show(io::IO, ::MIME"text/plain", stored::StoredArray)::Nothing = show(io, stored)

# The arrays of one place, by name.
struct StoredArrays <: AbstractDict{String,AbstractArray}
    handle::ReaderHandle
    place::Place
end

function Base.keys(arrays::StoredArrays)::Vector{String}
    (; handle, place) = arrays
    is_here(index::Int)::Bool = query_int(handle, ARRAY_PLACE, index) == Int(place)
    indices = filter(is_here, 0:(query_int(handle, ARRAY_COUNT)-1))
    return [query_text(handle, ARRAY_NAME, index) for index in indices]
end

Base.length(arrays::StoredArrays)::Int = length(keys(arrays))

Base.haskey(arrays::StoredArrays, name::Any)::Bool =
    name isa AbstractString && !isnothing(find_array(arrays.handle, arrays.place, String(name)))

function Base.get(arrays::StoredArrays, name::Any, default::Any)::Any
    haskey(arrays, name) || return default
    return stored_array(arrays.handle, find_array(arrays.handle, arrays.place, String(name)))
end

function Base.iterate(arrays::StoredArrays, state::Tuple = (keys(arrays), 1))::Any
    names, i = state
    return i > length(names) ? nothing : (names[i] => arrays[names[i]], (names, i + 1))
end
