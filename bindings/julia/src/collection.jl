# Time series: a .pvd, a .series, or one VTKHDF file. They all use the shared context.

mutable struct SeriesHandle <: Handle
    pointer::Ptr{Cvoid}
    const path::String # It is absolute.
end

# A series can have only one writer. A script that fails in the REPL leaves its series open, so
# opening the same path again closes the earlier one. The shared writer's lock guards this table.
const OPEN_SERIES = Dict{String,SeriesHandle}()

function close_series(context::Context, series::SeriesHandle)::Nothing
    series.pointer == C_NULL && return nothing
    delete!(OPEN_SERIES, series.path)
    pointer = take_pointer!(series)
    return check(context, @blocking libvtkpress.vtkp_series_close(pointer::Ptr{Cvoid})::Cint)
end

"""
    VTKPress.CollectionFile

A time series, as [`paraview_collection`](@ref) returns it.
"""
mutable struct CollectionFile <: AbstractCollection
    const series::SeriesHandle
    const path::String
    const options::String
    const saved::Vector{String}
    const listed::Dict{String,Pair{Float64,Contents}} # It has each step by its absolute path.
end

kind_of(::CollectionFile)::String = "Collection"

Base.isopen(collection::CollectionFile)::Bool = collection.series.pointer != C_NULL

"""
    paraview_collection([f], path; append = false, restart = nothing, options...)

Start a time series, and add its steps with `collection[time] = vtk`. It is a `.pvd`, unless `path`
ends in `.series` or `.vtkhdf`. It is valid at every moment, so ParaView can open it during the run.

`append = true` keeps the steps of an earlier series, and `restart = time` those before `time`.
The options are defaults for the steps that are still open when they are added. `close` waits for
background writes.
"""
function paraview_collection(
    path::AbstractString;
    append::Bool = false,
    restart::Union{Real,Nothing} = append ? Inf : nothing,
    options...,
)::CollectionFile
    restart isa Bool &&
        throw(ArgumentError("'restart' takes a time; to keep all steps, say append = true"))
    target = endswith(path, ".series") ? String(path) : with_extension(path, ".pvd")
    time = isnothing(restart) ? nothing : Float64(restart)
    return open_collection(target, time, file_option_text(; options...))
end

function paraview_collection(block::Function, path::AbstractString; keywords...)::Vector{String}
    collection = paraview_collection(path; keywords...)
    try
        block(collection)
    finally # The steps so far are whole, and stay.
        close(collection)
    end
    return close(collection)
end

"""
    paraview_collection_load([f], path; options...)

The same as [`paraview_collection`](@ref) with `append = true`.
"""
paraview_collection_load(arguments::Any...; options...)::Union{CollectionFile,Vector{String}} =
    paraview_collection(arguments...; append = true, options...)

function open_collection(
    path::String,
    restart::Union{Float64,Nothing},
    options::String,
)::CollectionFile
    series = with_shared_context(options) do context
        earlier = get(OPEN_SERIES, abspath(path), nothing)
        isnothing(earlier) || close_series(context, earlier)
        made = Ref(C_NULL)
        check(context, start_series(context, path, restart, made))
        OPEN_SERIES[abspath(path)] = SeriesHandle(made[], abspath(path))
    end
    collection = CollectionFile(series, path, options, [path], Dict())
    finalize_under(close_dropped, shared_writer().lock, collection)
    return collection
end

function start_series(context::Context, path::String, ::Nothing, made::Ref{Ptr{Cvoid}})::Cint
    is_hdf5(path) && return @blocking libvtkpress_hdf5.vtkp_hdf5_series_create(
        context::Ptr{Cvoid}, path::Cstring, made::Ptr{Ptr{Cvoid}},
    )::Cint
    return @blocking libvtkpress.vtkp_series_create(
        context::Ptr{Cvoid}, path::Cstring, made::Ptr{Ptr{Cvoid}},
    )::Cint
end

function start_series(context::Context, path::String, time::Float64, made::Ref{Ptr{Cvoid}})::Cint
    is_hdf5(path) && return @blocking libvtkpress_hdf5.vtkp_hdf5_series_restart(
        context::Ptr{Cvoid}, path::Cstring, time::Float64, made::Ptr{Ptr{Cvoid}},
    )::Cint
    return @blocking libvtkpress.vtkp_series_restart(
        context::Ptr{Cvoid}, path::Cstring, time::Float64, made::Ptr{Ptr{Cvoid}},
    )::Cint
end

function Base.close(collection::CollectionFile)::Vector{String}
    if isopen(collection)
        with_shared_context(context -> close_series(context, collection.series), collection.options)
        vtk_wait()
    end
    return copy(collection.saved)
end

# Closing would wait for background writes and take their error, which a finalizer cannot throw. So
# a dropped collection stays open until they have been waited for.
function close_dropped(collection::CollectionFile)::Nothing
    isopen(collection) || return nothing
    writer = shared_writer()
    (@atomic writer.has_background_work) &&
        return finalize_under(close_dropped, writer.lock, collection)
    try
        set_options(writer.context, default_options() * collection.options)
        close_series(writer.context, collection.series)
    catch failure # A finalizer must not switch tasks, as printing to `stderr` may.
        Core.println(Core.stderr, "ERROR: ", sprint(showerror, failure))
    end
    return nothing
end

"""
    collection[time] = vtk

Add a step. Times must rise, but the latest may be repeated under `same_time = :replace`.

A `vtk` with a path is written to that path, unless it has been already, and is closed. A `vtk`
without a path is written to a numbered file beside the collection, and stays open for the next
step. In a VTKHDF collection, every step goes into the collection's file instead.
"""
function Base.setindex!(collection::CollectionFile, step::Contents, time::Real)::CollectionFile
    require_open(collection)
    if isempty(step.path) || is_hdf5(collection.path)
        write_step(collection, step, Float64(time))
        isempty(step.path) || discard(step)
    else
        list_step(collection, step, Float64(time))
    end
    return collection
end

"`collection_add_timestep(collection, vtk, time)` is `collection[time] = vtk`."
collection_add_timestep(collection::CollectionFile, step::Contents, time::Real)::CollectionFile =
    setindex!(collection, step, time)

function write_step(collection::CollectionFile, step::Contents, time::Float64)::Nothing
    step isa DatasetFile && !isnothing(step.index) &&
        throw(ArgumentError("$(collection.path): a VTKHDF series cannot list pieces"))
    with_shared_context(collection.options * step.options) do context
        run_write(context, step) do handle
            @blocking libvtkpress.vtkp_series_write(
                collection.series::Ptr{Cvoid}, handle::Ptr{Cvoid}, time::Float64,
            )::Cint
        end
    end
end

function list_step(collection::CollectionFile, step::Contents, time::Float64)::Nothing
    # One file may be listed at many times, but another under its path would replace those steps.
    earlier, owner = get(collection.listed, abspath(step.path), time => step)
    owner === step || earlier == time || throw(
        ArgumentError("$(step.path) is the step at time $earlier; give each step its own path"),
    )
    paths = close_under(step, collection.options)
    isempty(paths) && throw(ArgumentError("$(step.path) was closed without being written"))
    path = step isa DatasetFile && !isnothing(step.index) ? step.index.path : step.path
    file = path_in_index(path, collection.series.path)
    # In the step's mode, the entry queues behind its file instead of waiting for it.
    with_shared_context(collection.options * step.options) do context
        status = @blocking libvtkpress.vtkp_series_add(
            collection.series::Ptr{Cvoid}, file::Cstring, time::Float64,
        )::Cint
        check(context, status)
    end
    append!(collection.saved, paths)
    collection.listed[abspath(step.path)] = time => step
    return nothing
end
