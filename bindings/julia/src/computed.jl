# Arrays that are not stored as they are written: computed ones, and padded ones.

mutable struct Computed <: Values
    const fill::Any
    const type::DataType
    const shape::Vector{Int}
    const components::Int
    failure::Any # It is what `fill` threw in the latest write, or nothing.
end

"""
    VTKPress.computed(fill, T, dims...; components = 1)

An array of the size `dims` that is computed while the file is written, and never held whole. Each
of its elements has `components` numbers of the type `T`.

`fill(values, range)` must put the elements with the linear indices `range` into `values`. That is a
vector, or for several components a matrix with a row for each, and is valid only during the call.
`fill` may be asked for the same range again, and must then give the same values. It must not change
any other array of the file, or call VTKPress. If it throws, the write fails with that exception.

`fill` runs in the task that writes, so the file is compressed on one thread. With `mode = :async`,
the background threads compress it instead.

```julia
vtk["speed"] = VTKPress.computed(Float32, size(u)) do values, range
    @views values .= hypot.(u[range], v[range])
end
```
"""
function computed(
    @nospecialize(fill::Any),
    T::Type,
    dims::Tuple{Vararg{Integer}};
    components::Integer = 1,
)::Computed
    T <: StorableNumber && isconcretetype(T) || throw(ArgumentError("VTK has no type for $T"))
    components >= 1 && all(>=(0), dims) ||
        throw(ArgumentError("there cannot be $dims tuples of $components components"))
    return Computed(fill, T, Int[dims...], components, nothing)
end

computed(@nospecialize(fill::Any), T::Type, dims::Integer...; options...)::Computed =
    computed(fill, T, dims; options...)

shape_of(array::Computed)::Vector{Int} = array.shape
components_of(array::Computed)::Int = array.components
values_of(array::Computed, ::Bool)::Computed = array

function fill_block(user::Ptr{Cvoid}, first::Int64, tuples::Int64, values::Ptr{Cvoid})::Cint
    array = unsafe_pointer_to_objref(user)::Computed
    try
        shape = array.components == 1 ? (tuples,) : (array.components, tuples)
        array.fill(unsafe_wrap(Array, Ptr{array.type}(values), shape), (first+1):(first+tuples))
        return 0
    catch failure
        array.failure = failure
        return 1
    end
end

function view_of(array::Computed)::View
    fill = @cfunction(fill_block, Cint, (Ptr{Cvoid}, Int64, Int64, Ptr{Cvoid}))
    described = @ccall libvtkpress.vtkp_computed(
        type_number(array.type)::Cint,
        fill::Ptr{Cvoid},
        pointer_from_objref(array)::Ptr{Cvoid},
        prod(array.shape)::Int64,
        array.components::Cint,
    )::CArray
    return View(described, Any[array])
end

struct Padded
    data::Any
    components::Int
end

"""
    VTKPress.padded(data, components = 3)

`data`, written with `components` components, of which the added ones are 0. ParaView draws arrows
and streamlines only for three.

```julia
vtk["velocity"] = VTKPress.padded((u, v))
```
"""
padded(@nospecialize(data::Any), components::Integer = 3)::Padded = Padded(data, components)

function padded_view(view::View, components::Int)::View
    array = @ccall libvtkpress.vtkp_padded(view::Ptr{CArray}, components::Cint)::CArray
    return View(array, view.roots)
end
