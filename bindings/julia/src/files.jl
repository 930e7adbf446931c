# What datasets, multiblocks and collections have in common.

"""
    VTKPress.VTKFile

Anything that is being put together for writing. `close` writes it and returns the paths of its
files, and `isopen` tells whether that is still to come.
"""
abstract type VTKFile end

# It is a dataset or a multiblock: what the library can write as one file or as one step.
abstract type Contents <: VTKFile end

# It lists other files.
abstract type AbstractCollection <: VTKFile end

"""
    vtk_save(file) -> Vector{String}

The same as `close(file)`: write the file, and return the paths of all that was written for it.
After a failure the file is still open. Saving it twice writes it once.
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

const XML_EXTENSIONS = r"\.(p?vt[irsup]|vtm|pvd)$"

# A dot within a name, as in "step_0.5", starts no extension.
function with_extension(path::AbstractString, extension::String)::String
    isempty(basename(path)) && throw(ArgumentError("the path '$path' names no file"))
    if is_hdf5(String(path))
        require_hdf5(String(path))
        return path
    end
    endswith(path, extension) && return path
    occursin(XML_EXTENSIONS, path) && @warn "$path is of another kind, so it gets $extension too"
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
