# Trees of named datasets.

"""
    VTKPress.MultiblockFile

A multiblock, as [`vtk_multiblock`](@ref) returns it, or a group of blocks within one.
"""
mutable struct MultiblockFile <: Contents
    const path::String
    const options::String
    # The files of its datasets are named after this. It is empty if they have none of their own.
    const stem::String
    const blocks::Vector{Pair{String,Contents}}
    # The datasets that have files, by absolute path. Groups share it with their multiblock.
    const files::Dict{String,DatasetFile}
    const saved::Vector{String}
    is_open::Bool
end

MultiblockFile(path::String, options::String, stem::AbstractString, files::Dict)::MultiblockFile =
    MultiblockFile(path, options, stem, [], files, [], true)

kind_of(::MultiblockFile)::String = "MultiBlock"
extension_of(::MultiblockFile)::String = ".vtm"

Base.isopen(multiblock::MultiblockFile)::Bool = multiblock.is_open

"""
    vtk_multiblock([f], path; options...)
    vtk_multiblock(; options...)

Start a multiblock. Add datasets with `vtk_grid(multiblock, [name], geometry...)`, and groups with
[`multiblock_add_block`](@ref). `close` writes the `.vtm`, and any dataset that is still open. The
options are the defaults of its datasets.

For a `path` that ends in `.vtkhdf`, all datasets go into that one file when it is closed. Without a
`path`, the result can be written many times, by [`vtk_write`](@ref) or as a step of a collection.
"""
function vtk_multiblock(path::AbstractString; options...)::MultiblockFile
    target = with_extension(path, ".vtm")
    stem = is_hdf5(target) ? "" : chopsuffix(target, ".vtm")
    return MultiblockFile(target, checked_options(; options...), stem, Dict())
end

vtk_multiblock(; options...)::MultiblockFile =
    MultiblockFile("", checked_options(; options...), "", Dict())

vtk_multiblock(block::Function, path::AbstractString; options...)::Vector{String} =
    fill_and_close(block, vtk_multiblock(path; options...))

function checked_options(; options...)::String
    text = file_option_text(; options...)
    mode_of(text)
    return text
end

has_own_files(multiblock::MultiblockFile)::Bool = !isempty(multiblock.stem)

next_stem(multiblock::MultiblockFile)::String =
    "$(multiblock.stem)_$(length(multiblock.blocks) + 1)"

"""
    multiblock_add_block(multiblock, [name]) -> group
    multiblock_add_block(multiblock, dataset, [name])

The first form adds an empty group, which is filled like a multiblock. The second adds a dataset
from [`vtk_grid`](@ref).
"""
function multiblock_add_block(multiblock::MultiblockFile, name::AbstractString = "")::MultiblockFile
    require_open(multiblock)
    stem = has_own_files(multiblock) ? next_stem(multiblock) : ""
    group = MultiblockFile("", multiblock.options, stem, multiblock.files)
    push!(multiblock.blocks, name => group)
    return group
end

function multiblock_add_block(
    multiblock::MultiblockFile,
    dataset::DatasetFile,
    name::AbstractString = "",
)::Nothing
    require_open(multiblock)
    if has_own_files(multiblock)
        isempty(dataset.path) && throw(ArgumentError("a block of a .vtm needs a path of its own"))
        get!(multiblock.files, abspath(dataset.path), dataset) === dataset ||
            throw(ArgumentError("$(dataset.path) is the file of another block"))
    elseif !(dataset.options in ("", multiblock.options))
        throw(ArgumentError("give the options to the multiblock, or to single arrays of a block"))
    end
    push!(multiblock.blocks, name => dataset)
    return nothing
end

"""
    vtk_grid([f], multiblock, [name], geometry...; options...)

Start a dataset within a multiblock. In a `.vtm`, `name` is also the path of the dataset's file,
relative to the working directory. Without a `name`, the blocks of `all.vtm` get the files
`all_1.vti`, `all_2.vtu` and so on.
"""
vtk_grid(multiblock::MultiblockFile, @nospecialize(arguments::Any...); keywords...)::DatasetFile =
    open_block(nothing, multiblock, Any[arguments...]; keywords...)

function vtk_grid(
    @nospecialize(block::Function),
    multiblock::MultiblockFile,
    @nospecialize(arguments::Any...);
    keywords...,
)::Vector{String}
    is_written_now = has_own_files(multiblock)
    file = open_block(is_written_now ? block : nothing, multiblock, Any[arguments...]; keywords...)
    try
        is_written_now && return fill_and_close(block, file)
        block(file)
        return []
    catch
        filter!(entry -> entry.second !== file, multiblock.blocks)
        delete!(multiblock.files, abspath(file.path))
        rethrow()
    end
end

function open_block(
    @nospecialize(block::Union{Function,Nothing}),
    multiblock::MultiblockFile,
    arguments::Vector{Any};
    keywords...,
)::DatasetFile
    require_open(multiblock)
    name = get(arguments, 1, nothing) isa AbstractString ? String(popfirst!(arguments)) : nothing
    path = has_own_files(multiblock) ? something(name, next_stem(multiblock)) : nothing
    file = open_grid(block, path, arguments, multiblock.options; keywords...)
    label = isnothing(name) ? "" : isnothing(path) ? name : basename(name)
    multiblock_add_block(multiblock, file, chopsuffix(label, extension_of(file)))
    return file
end

function with_payload(@nospecialize(action::Function), multiblock::MultiblockFile)::Any
    has_own_files(multiblock) &&
        throw(ArgumentError("the blocks of a .vtm have files; make the multiblock without a path"))
    require_open(multiblock)
    handle = new_dataset() do context, made
        @ccall libvtkpress.vtkp_multiblock_create(context::Ptr{Cvoid}, made::Ptr{Ptr{Cvoid}})::Cint
    end
    views = View[]
    # Destroying a composite touches its parts, so that cannot be left to another thread.
    try
        for (i, (name, block)) in enumerate(multiblock.blocks)
            with_payload(block) do part
                label = isempty(name) ? "block$i" : name
                status = @ccall libvtkpress.vtkp_multiblock_add(
                    handle::Ptr{Cvoid}, label::Cstring, part.handle::Ptr{Cvoid},
                )::Cint
                check(handle, status)
                append!(views, part.views)
            end
        end
        return GC.@preserve multiblock action(Payload(handle, views))
    finally
        destroy(handle)
    end
end

# Lists all blocks, each before those within it, as (depth, name, block).
function outline_of(multiblock::MultiblockFile, depth::Int = 0)::Vector{Tuple{Int,String,Contents}}
    outline = Tuple{Int,String,Contents}[]
    for (name, block) in multiblock.blocks
        push!(outline, (depth, name, block))
        block isa MultiblockFile && append!(outline, outline_of(block, depth + 1))
    end
    return outline
end

# An empty text stands for NULL.
pointers_to(texts::Vector{String})::Vector{Ptr{UInt8}} =
    [isempty(text) ? C_NULL : Base.unsafe_convert(Cstring, text) for text in texts]

function write_vtm(multiblock::MultiblockFile, inherited::String)::Vector{String}
    saved, files, names, depths = [multiblock.path], String[], String[], Int32[]
    for (depth, name, block) in outline_of(multiblock)
        paths = block isa DatasetFile ? close_under(block, inherited) : String[]
        append!(saved, paths)
        push!(files, isempty(paths) ? "" : path_in_index(last(paths), multiblock.path))
        push!(names, name)
        push!(depths, depth)
    end
    GC.@preserve files names write_index(inherited * multiblock.options) do context
        @ccall libvtkpress.vtkp_write_multiblock(
            context::Ptr{Cvoid},
            length(files)::Int64,
            pointers_to(files)::Ptr{Ptr{UInt8}},
            pointers_to(names)::Ptr{Ptr{UInt8}},
            depths::Ptr{Int32},
            C_NULL::Ptr{Float64},
            multiblock.path::Cstring,
        )::Cint
    end
    return saved
end

function close_under(multiblock::MultiblockFile, inherited::String)::Vector{String}
    if isempty(multiblock.path) && has_own_files(multiblock) # It is a group, and stays listed.
        blocks = last.(multiblock.blocks)
        return String[path for block in blocks for path in close_under(block, inherited)]
    elseif isopen(multiblock) && has_own_files(multiblock)
        append!(multiblock.saved, write_vtm(multiblock, inherited))
    elseif isopen(multiblock) && !isempty(multiblock.path)
        write_file(multiblock, multiblock.path, inherited * multiblock.options)
        push!(multiblock.saved, multiblock.path)
    end
    discard(multiblock)
    return copy(multiblock.saved)
end

# Its datasets may be in use elsewhere, so it only lets go of them.
function discard(multiblock::MultiblockFile)::Nothing
    multiblock.is_open = false
    foreach(discard, block for (_, block) in multiblock.blocks if block isa MultiblockFile)
    empty!(multiblock.blocks)
    return nothing
end
