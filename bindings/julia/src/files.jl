# What datasets, multiblocks and collections have in common.

# It is anything that is being put together for writing.
abstract type VTKFile end

# It is a dataset or a multiblock: what the library can write as one file or as one step.
abstract type Contents <: VTKFile end

# It lists other files.
abstract type AbstractCollection <: VTKFile end

"""
    vtk_save(file) -> Vector{String}

Write and close a dataset, a multiblock or a collection, and return the paths of its files. It is
the same as `close(file)`. After a failure, a dataset or a multiblock is still open, so that it can
be saved again. Saving a closed file only returns its paths.
"""
vtk_save(file::VTKFile)::Vector{String} = close(file)

# A block that throws leaves no file, since one that lacks arrays would pass for a whole one.
function fill_and_close(@nospecialize(block::Function), file::Contents)::Vector{String}
    try
        block(file)
        return close(file)
    catch
        discard(file)
        rethrow()
    end
end

function require_open(file::VTKFile)::Nothing
    isopen(file) && return nothing
    throw(ArgumentError("$(isempty(file.path) ? "the dataset" : file.path) is closed"))
end

const VTK_EXTENSIONS = r"\.(p?vt[irsup]|vt[km]|pvd)$"

# A dot within a name, as in "step_0.5", starts no extension.
function with_extension(path::AbstractString, extension::String)::String
    isempty(basename(path)) && throw(ArgumentError("the path '$path' names no file"))
    if is_hdf5(String(path))
        require_hdf5(String(path))
        return path
    end
    endswith(path, extension) && return path
    occursin(VTK_EXTENSIONS, path) && @warn "$path has the wrong extension, so $extension is added"
    return path * extension
end

# An index names its files relative to its own folder. A link may make ".." lead elsewhere.
function path_in_index(file::String, index::String)::String
    relative = relpath(abspath(file), dirname(abspath(index)))
    folders = dirname(abspath(file)), dirname(abspath(index))
    startswith(relative, "..") && all(isdir, folders) || return relative
    return relpath(joinpath(realpath(folders[1]), basename(file)), realpath(folders[2]))
end

function Base.show(io::IO, file::VTKFile)::Nothing
    name = isempty(file.path) ? "VTK dataset" : "VTK file '$(file.path)'"
    return print(io, name, " (", kind_of(file), ", ", isopen(file) ? "open" : "closed", ")")
end
