# Where the C libraries are, and the types that cross into them.

libvtkpress::String = ""
libvtkpress_hdf5::String = ""

function locate_libraries()::Nothing
    prefix = get(ENV, "VTKPRESS_PREFIX", "")
    isempty(prefix) && (prefix = joinpath(@__DIR__, "..", "..", "..", "build-julia"))
    global libvtkpress = abspath(prefix, "lib", "libvtkpress.$dlext")
    global libvtkpress_hdf5 = abspath(prefix, "lib", "libvtkpress_hdf5.$dlext")
    return nothing
end

function require_library()::Nothing
    isfile(libvtkpress) && return nothing
    error(
        "$libvtkpress does not exist. Run Pkg.build(\"VTKPress\"), or set VTKPRESS_PREFIX to " *
        "a build folder or an installation of vtkpress.",
    )
end

"""
    VTKPressError <: Exception

A failure that the library reports. `message` names the cause, and `status` is one of `:argument`,
`:memory`, `:io`, `:unsupported`, `:data` and `:cancelled`.
"""
struct VTKPressError <: Exception
    status::Symbol
    message::String
end

const STATUSES = (:argument, :memory, :io, :unsupported, :data, :cancelled)

VTKPressError(status::Cint, message::Cstring)::VTKPressError =
    VTKPressError(STATUSES[status], unsafe_string(message))

Base.showerror(io::IO, error::VTKPressError)::Nothing = print(io, "VTKPressError: ", error.message)

is_hdf5(path::String)::Bool = lowercase(splitext(path)[2]) in (".vtkhdf", ".hdf", ".hdf5", ".h5")

function require_hdf5(path::String)::Nothing
    isfile(libvtkpress_hdf5) && return nothing
    advice = "install libhdf5-dev and build again"
    throw(VTKPressError(:unsupported, "$path: VTKHDF needs $libvtkpress_hdf5; $advice"))
end

# A type's index is its vtkp_type.
const NUMBER_TYPES = (Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64)
const STRING_TYPE = 11
const BIT_TYPE = 12

# A Bool is a byte that holds 0 or 1.
const StorableNumber = Union{Bool,NUMBER_TYPES...}

type_number(T::Type)::Int32 = findfirst(==(T === Bool ? UInt8 : T), NUMBER_TYPES)

# This is vtkp_array.
struct CArray
    data::Ptr{Cvoid}
    component_data::Ptr{Ptr{Cvoid}}
    type::Int32
    components::Int32
    extent::NTuple{3,Int64}
    stride::NTuple{3,Int64}
    component_stride::Int64
    reserved::NTuple{4,Int64}
end

# A vtkp_array, with all that must stay alive while the library uses it.
struct View
    array::CArray
    roots::Vector{Any}
end

function bytes_of(view::View)::Int
    (; type, components, extent) = view.array
    return sizeof(NUMBER_TYPES[type]) * components * prod(extent)
end

Base.cconvert(::Type{Ptr{CArray}}, view::View)::Pair = Ref(view.array) => view
Base.unsafe_convert(::Type{Ptr{CArray}}, held::Pair{<:Ref{CArray},View})::Ptr{CArray} =
    Base.unsafe_convert(Ptr{CArray}, held.first)

# An object of the library. Passing the owner to a call, and not its pointer, keeps it alive.
abstract type Handle end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, handle::Handle)::Ptr{Cvoid}
    handle.pointer == C_NULL && throw(ArgumentError("the file is closed"))
    return handle.pointer
end

function take_pointer!(handle::Handle)::Ptr{Cvoid}
    pointer, handle.pointer = handle.pointer, C_NULL
    return pointer
end

# Makes a call that takes long. Other threads may collect garbage meanwhile, and Ctrl-C waits for
# its end, since an exception must not unwind through C.
macro blocking(call::Expr)
    return esc(:(disable_sigint(() -> @ccall gc_safe = true $call)))
end

# Gives three values, of which the missing last ones are `default`.
three(values::Any, default::T) where {T} = ntuple(i -> T(get(values, i, default)), 3)::NTuple{3,T}
