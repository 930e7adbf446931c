# Writes a dataset or a multiblock: to its own file, to another, or as a step.

# What one write reads. `handle` is the dataset as the library has it.
struct Payload
    handle::DatasetHandle
    views::Vector{View}
end

function with_payload(@nospecialize(action::Function), file::DatasetFile)::Any
    require_open(file)
    apply_roles(file)
    return action(Payload(file.geometry.handle, views_of(file)))
end

borrows(context::Context)::Bool = get_option(context, OPTION_MODE) == MODE_BORROW

# Julia would have to adopt each foreign thread that calls it. It never forgets one, so a long run
# would use up its thread ids, and it dies on a thread that blocks signals, as the library's own do.
function keep_callbacks_in_this_task(context::Context)::Nothing
    return set_options(context, borrows(context) ? "threads=1 mode=async" : "threads=1")
end

# Has `write(handle)`, a call of the library that reads the arrays, run safely under the context.
function run_write(@nospecialize(write::Function), context::Context, contents::Contents)::Nothing
    with_payload(contents) do payload
        functions = Computed[r for view in payload.views for r in view.roots if r isa Computed]
        foreach(array -> array.failure = nothing, functions)
        isempty(functions) || keep_callbacks_in_this_task(context)
        borrows(context) && lend_to_background(context, payload.views)
        status = GC.@preserve payload write(payload.handle)::Cint
        status == 0 || foreach(array -> isnothing(array.failure) || throw(array.failure), functions)
        check(context, status)
    end
    return nothing
end

function write_file(context::Context, contents::Contents, path::String)::Nothing
    run_write(context, contents) do handle
        is_hdf5(path) && return @blocking libvtkpress_hdf5.vtkp_hdf5_write(
            context::Ptr{Cvoid}, handle::Ptr{Cvoid}, path::Cstring,
        )::Cint
        return @blocking libvtkpress.vtkp_write(
            context::Ptr{Cvoid}, handle::Ptr{Cvoid}, path::Cstring,
        )::Cint
    end
end

function write_file(contents::Contents, path::String, options::String)::Nothing
    # A single VTKHDF file is never written in the background, and so must wait for its turn.
    is_hdf5(path) && vtk_wait()
    with_context = is_hdf5(path) ? with_shared_context : with_any_context
    return with_context(context -> write_file(context, contents, path), options)
end

# Has `write(context)` write an index, once the files that it lists are in place.
function write_index(@nospecialize(write::Function), options::String)::Nothing
    vtk_wait()
    return with_new_context(context -> check(context, write(context)::Cint), options)
end

function write_piece_index(file::DatasetFile, index::PieceIndex, options::String)::Nothing
    write_index(options) do context
        @ccall libvtkpress.vtkp_write_piece_index(
            context::Ptr{Cvoid},
            file.geometry.handle::Ptr{Cvoid},
            length(index.files)::Int64,
            index.files::Ptr{Cstring},
            (isempty(index.extents) ? C_NULL : index.extents)::Ptr{Int64},
            index.path::Cstring,
        )::Cint
    end
end

# `inherited` has the options of the collection or multiblock that closes the file.
function close_under(file::DatasetFile, inherited::String)::Vector{String}
    if isopen(file) && !isempty(file.path)
        options, index = inherited * file.options, file.index
        write_file(file, file.path, options)
        if !isnothing(index) && index.is_own
            write_piece_index(file, index, options)
            push!(file.saved, index.path)
        end
        push!(file.saved, file.path)
    end
    discard(file)
    return copy(file.saved)
end

Base.close(file::Contents)::Vector{String} = close_under(file, "")

extension_of(file::DatasetFile)::String = ".$(file.geometry.kind.extension)"

"""
    vtk_write(path, dataset; options...) -> String

Write a dataset or a multiblock to `path`, and leave it open, so that it can be changed and written
again. The extension is added if it is missing, and `.vtkhdf` chooses VTKHDF. Return the path.
"""
function vtk_write(path::AbstractString, contents::Contents; options...)::String
    target = with_extension(path, extension_of(contents))
    write_file(contents, target, contents.options * file_option_text(; options...))
    return target
end
