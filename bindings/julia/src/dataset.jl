# A dataset that is being put together.

mutable struct DatasetHandle <: Handle
    pointer::Ptr{Cvoid}
end

function destroy(handle::DatasetHandle)::Nothing
    @ccall libvtkpress.vtkp_dataset_destroy(take_pointer!(handle)::Ptr{Cvoid})::Cvoid
end

# At its exit Julia finalizes all objects, also those that another thread is still writing.
const IS_EXITING = Threads.Atomic{Bool}(false)

destroy_dropped(handle::DatasetHandle)::Nothing = IS_EXITING[] ? nothing : destroy(handle)

# `create(context, place)` is one of the library's calls that make a dataset.
function new_dataset(@nospecialize(create::Function))::DatasetHandle
    made = Ref(C_NULL)
    with_new_context(context -> check(context, create(context, made)::Cint), "")
    return finalizer(destroy_dropped, DatasetHandle(made[]))
end

# The exception reports the error, so the dataset need not keep it.
function check(handle::DatasetHandle, status::Cint)::Nothing
    status == 0 && return nothing
    message = @ccall libvtkpress.vtkp_dataset_message(handle::Ptr{Cvoid})::Cstring
    failure = GC.@preserve handle VTKPressError(status, message)
    @ccall libvtkpress.vtkp_dataset_clear_error(handle::Ptr{Cvoid})::Cvoid
    throw(failure)
end

struct Kind
    name::String
    extension::String
end

const IMAGE = Kind("ImageData", "vti")
const RECTILINEAR = Kind("RectilinearGrid", "vtr")
const STRUCTURED = Kind("StructuredGrid", "vts")
const UNSTRUCTURED = Kind("UnstructuredGrid", "vtu")
const POLYDATA = Kind("PolyData", "vtp")

struct Geometry
    handle::DatasetHandle
    kind::Kind
    point_shape::Vector{Int}
    cell_shape::Vector{Int}
    views::Vector{View}
end

# The parallel index that a piece belongs to. Only one piece writes it.
struct PieceIndex
    path::String
    files::Vector{String}
    extents::Vector{Int64}
    is_own::Bool
end

# All that one assignment has said about an array.
struct Assignment
    values::Union{View,Vector{String}}
    component_names::Vector{String}
    options::String
end

"""
    VTKPress.DatasetFile

A grid and its arrays, as [`vtk_grid`](@ref) returns it.
"""
mutable struct DatasetFile <: Contents
    const geometry::Geometry
    const path::String # It is empty for a dataset without a file of its own.
    const options::String
    const arrays::Dict{Tuple{Place,String},Assignment}
    const roles::Dict{Tuple{Place,Cint},String}
    const saved::Vector{String}
    copies::Union{Bool,Function} # It is the do-block until copies_arrays() has examined that.
    index::Union{PieceIndex,Nothing}
end

DatasetFile(geometry::Geometry, path::String, options::String, copies::Any)::DatasetFile =
    DatasetFile(geometry, path, options, Dict(), Dict(), [], copies, nothing)

kind_of(file::DatasetFile)::String = file.geometry.kind.name

Base.isopen(file::DatasetFile)::Bool = file.geometry.handle.pointer != C_NULL

function discard(file::DatasetFile)::Nothing
    destroy(file.geometry.handle)
    empty!(file.geometry.views)
    empty!(file.arrays)
    file.copies = true
    return nothing
end

function views_of(file::DatasetFile)::Vector{View}
    views = (array.values for array in values(file.arrays) if array.values isa View)
    return append!(copy(file.geometry.views), views)
end

# The block is looked at only now, when its variables have the values that the assignments see.
function copies_arrays(file::DatasetFile)::Bool
    if file.copies isa Function
        file.copies = !leaves_arrays_alone(file.copies, DatasetFile; from_start = false)
    end
    return file.copies
end
