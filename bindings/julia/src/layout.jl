# Describes Julia's arrays to the library: where they lie if that is possible, or else as a copy.

# Values with a shape. Each of their elements has `components` numbers.
abstract type Values end

# Component c of the element at the 0-based index i lies at `starts[c] + sum(i .* strides)`.
struct Layout <: Values
    type::DataType
    starts::Vector{Ptr{Cvoid}}
    shape::Vector{Int}
    strides::Vector{Int} # in bytes
    roots::Vector{Any}
end

shape_of(layout::Layout)::Vector{Int} = layout.shape
components_of(layout::Layout)::Int = length(layout.starts)

# Gives the Array that a chain of wrappers leads to, or nothing. Other dense arrays may lie on a
# GPU, and a transpose also transposes elements that are matrices.
function storage_of(@nospecialize(array::AbstractArray))::Union{Array,Memory,Nothing}
    array isa Union{Array,Memory} && return array
    array isa Union{Adjoint,Transpose} && !(eltype(array) <: Real) && return nothing
    inner = parent(array)
    return inner === array || !(inner isa AbstractArray) ? nothing : storage_of(inner)
end

# The probe below counts to twice this, which an Int8 must hold. A tensor has only 9 numbers.
const MOST_PROBED = 60

# Gives the number type that an element consists of, if its memory has just those numbers, in order.
# A range or a symmetric tensor looks alike, so a probe tells them apart.
function packed_number_type(E::Type)::Union{DataType,Nothing}
    isbitstype(E) || return nothing
    E <: StorableNumber && return E
    E <: Union{Tuple,AbstractArray} || return nothing
    T = eltype(E)
    T in NUMBER_TYPES || return nothing
    E <: Tuple && return T
    count = sizeof(E) ÷ sizeof(T)
    consists_of(E, T) && 0 < count <= MOST_PROBED || return nothing
    probe = T[2i + 1 for i in 1:count]
    element = only(reinterpret(E, probe))
    return length(element) == count && all(splat(==), zip(element, probe)) ? T : nothing
end

consists_of(E::Type, T::Type)::Bool =
    E === T || (isstructtype(E) && all(field -> consists_of(field, T), fieldtypes(E)))

# Gives nothing for an array whose values do not lie in memory at fixed strides.
function layout_in_place(@nospecialize(array::AbstractArray))::Union{Layout,Nothing}
    T, storage = packed_number_type(eltype(array)), storage_of(array)
    (isnothing(T) || isnothing(storage)) && return nothing
    # No trait tells whether a wrapper is strided. One that is not throws here.
    start, steps = try
        Ptr{Cvoid}(pointer(array)), Int[strides(array)...] .* Int(Base.elsize(array))::Int
    catch failure
        failure isa InterruptException && rethrow()
        return nothing
    end
    starts = Ptr{Cvoid}[start + at for at in 0:sizeof(T):(sizeof(eltype(array))-1)]
    # Holding the memory itself keeps it valid even if a vector is resized.
    return Layout(T, starts, Int[size(array)...], steps, Any[Base.cconvert(Ptr{Cvoid}, storage)])
end

function storable_type(T::Type)::DataType
    T === Float16 && return Float32
    T <: StorableNumber && isconcretetype(T) && return T
    throw(ArgumentError("VTK has no type for $T; convert the values to integers or floats"))
end

number_type(array::AbstractArray{T}) where {T} =
    (isconcretetype(T) || isempty(array) ? T : mapreduce(typeof, promote_type, array))::Type

const HUGE_PAGE, MADV_HUGEPAGE = 2 << 20, 14

# Touching new memory in small pages takes five times as long as filling it.
function new_array(::Type{T}, size::Dims)::Array{T} where {T}
    array = Array{T}(undef, size)
    lead = mod(-Int(pointer(array)), HUGE_PAGE)
    bytes = fld(sizeof(array) - lead, HUGE_PAGE) * HUGE_PAGE
    if Sys.islinux() && bytes > 0
        start = pointer(array) + lead
        GC.@preserve array @ccall madvise(start::Ptr{T}, bytes::Csize_t, MADV_HUGEPAGE::Cint)::Cint
    end
    return array
end

# Copies by linear position, so that the array's indices may start anywhere.
copy_as(T::Type, array::AbstractArray)::Array = copyto!(new_array(T, size(array)), array)

function layout_of_copy(@nospecialize(array::AbstractArray))::Layout
    E = eltype(array)
    isnothing(packed_number_type(E)) || return layout_in_place(copy_as(E, array))
    if isempty(array) || !(first(array) isa Union{Tuple,AbstractArray})
        return layout_in_place(copy_as(storable_type(number_type(array)), array))
    end
    return fold_into_components(layout_in_place(stack_elements(array)), 1)
end

function stack_elements(array::AbstractArray)::Array
    count = length(first(array))
    count > 0 && all(element -> length(element) == count, array) ||
        throw(DimensionMismatch("the elements must all have one length, of at least 1"))
    T = mapreduce(element -> mapreduce(typeof, promote_type, element), promote_type, array)
    return copyto!(Array{storable_type(T)}(undef, count, size(array)...), Iterators.flatten(array))
end

# With `copies`, the result no longer depends on `data`.
function values_of(@nospecialize(data::AbstractArray), copies::Bool)::Layout
    layout = copies ? nothing : layout_in_place(data)
    return isnothing(layout) ? layout_of_copy(data) : layout
end

values_of(number::Number, ::Bool)::Layout = layout_of_copy(fill(number))

values_of(@nospecialize(data::Any), ::Bool)::Layout = throw(
    ArgumentError("a $(typeof(data)) is no array, tuple of arrays, number or string"),
)

# The members of a tuple are the components.
function values_of(@nospecialize(members::Tuple), copies::Bool)::Layout
    arrays = Any[member isa Number ? fill(member) : member for member in members]
    !isempty(arrays) && all(array -> array isa AbstractArray, arrays) ||
        throw(ArgumentError("a tuple must hold one array, or one number, for each component"))
    allequal(size, arrays) ||
        throw(DimensionMismatch("the components have the sizes $(join(size.(arrays), ", "))"))
    layouts = Layout[values_of(array, copies) for array in arrays]
    if !allequal(layout -> layout.type, layouts)
        T = mapreduce(layout -> layout.type, promote_type, layouts)
        layouts = Layout[layout_in_place(copy_as(T, array)) for array in arrays]
    elseif !allequal(layout -> layout.strides, layouts)
        layouts = Layout[layout_of_copy(array) for array in arrays]
    end
    allequal(components_of, layouts) ||
        throw(DimensionMismatch("the components have elements of different lengths"))
    starts = Ptr{Cvoid}[start for layout in layouts for start in layout.starts]
    roots = Any[layout.roots for layout in layouts]
    return Layout(layouts[1].type, starts, layouts[1].shape, layouts[1].strides, roots)
end

# Makes components of the first axes.
function fold_into_components(layout::Layout, axes::Int)::Layout
    starts = layout.starts
    for axis in 1:axes
        offsets = (0:(layout.shape[axis]-1)) .* layout.strides[axis]
        starts = Ptr{Cvoid}[start + offset for offset in offsets for start in starts]
    end
    rest = (axes+1):length(layout.shape)
    return Layout(layout.type, starts, layout.shape[rest], layout.strides[rest], layout.roots)
end

# Cuts a flat list into tuples.
function split_into_tuples(layout::Layout, tuples::Int)::Layout
    axis = argmax(layout.shape)
    components, stride = layout.shape[axis] ÷ tuples, layout.strides[axis]
    shape, strides = [components, tuples], [stride, components * stride]
    return fold_into_components(Layout(layout.type, layout.starts, shape, strides, layout.roots), 1)
end

# Gives at most three axes with their strides, or nothing. Axes are joined only where there are too
# many, since the library checks the others against the grid.
function three_axes(layout::Layout)::Union{NTuple{2,Vector{Int}},Nothing}
    kept = findall(!=(1), layout.shape)
    shape, strides = layout.shape[kept], layout.strides[kept]
    length(shape) <= 3 && return shape, strides
    for axis in length(shape):-1:2
        strides[axis] == shape[axis-1] * strides[axis-1] || continue
        shape[axis-1] *= popat!(shape, axis)
        deleteat!(strides, axis)
    end
    return length(shape) <= 3 ? (shape, strides) : nothing
end

function packed_copy(layout::Layout)::Layout
    size, components = sizeof(layout.type), components_of(layout)
    packed = Array{layout.type}(undef, components, layout.shape...)
    to = Ptr{Cvoid}(pointer(packed))
    GC.@preserve layout packed for index in CartesianIndices(Tuple(layout.shape))
        offset = sum((Tuple(index) .- 1) .* layout.strides)
        for start in layout.starts
            unsafe_copyto!(Ptr{UInt8}(to), Ptr{UInt8}(start + offset), size)
            to += size
        end
    end
    return fold_into_components(layout_in_place(packed), 1)
end

function view_of(layout::Layout)::View
    axes = three_axes(layout)
    isnothing(axes) && return view_of(packed_copy(layout))
    starts, size = layout.starts, sizeof(layout.type)
    isempty(starts) && throw(DimensionMismatch("there are no components"))
    step = length(starts) > 1 ? Int(starts[2]) - Int(starts[1]) : size
    is_regular =
        length(layout.roots) == 1 && all(i -> starts[i] == starts[i-1] + step, 2:length(starts))
    array = CArray(
        is_regular ? starts[1] : C_NULL,
        is_regular ? C_NULL : pointer(starts),
        type_number(layout.type),
        length(starts),
        three(axes[1], 1),
        three(axes[2], 0),
        is_regular ? step : 0,
        (0, 0, 0, 0),
    )
    return View(array, Any[layout])
end
