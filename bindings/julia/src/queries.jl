# An open file as the library has it, and the questions that it answers.

# What a file shares with its parts.
mutable struct Session
    const context::Context
    const open_handles::Set{Ptr{Cvoid}} # Closing the file closes these: its own and its parts'.
    @atomic lock::ReentrantLock # It becomes the shared writer's once a file has needed HDF5.
end

lock_of(session::Session)::ReentrantLock = @atomic session.lock

function guarded(action::Function, session::Session)::Any
    while true
        guard = lock_of(session)
        # Another task may have changed the lock while this one waited for it.
        @lock guard guard === lock_of(session) && return action()
    end
end

mutable struct ReaderHandle <: Handle
    pointer::Ptr{Cvoid}
    const session::Session
    const is_part::Bool
end

context_of(handle::ReaderHandle)::Context = handle.session.context

is_open(handle::ReaderHandle)::Bool =
    handle.pointer != C_NULL && context_of(handle).pointer != C_NULL

function locked(action::Function, handle::ReaderHandle)::Any
    guarded(handle.session) do
        is_open(handle) || throw(ArgumentError("the file is closed"))
        action()
    end
end

function close_pointer(session::Session, pointer::Ptr{Cvoid})::Nothing
    delete!(session.open_handles, pointer)
    @ccall libvtkpress.vtkp_reader_close(pointer::Ptr{Cvoid})::Cvoid
    isempty(session.open_handles) && destroy(session.context)
    return nothing
end

# A file that is only dropped leaves its parts open, since they may still be in use.
function release(handle::ReaderHandle)::Nothing
    is_open(handle) && close_pointer(handle.session, take_pointer!(handle))
    return nothing
end

function release_when_dropped(handle::ReaderHandle)::Nothing
    guard = lock_of(handle.session)
    finalize_under(guard, handle) do dropped
        guard === lock_of(dropped.session) ? release(dropped) : release_when_dropped(dropped)
    end
end

function close_with_parts(handle::ReaderHandle)::Nothing
    (; session) = handle
    guarded(session) do
        handle.is_part && return release(handle)
        foreach(pointer -> close_pointer(session, pointer), collect(session.open_handles))
    end
end

function adopt(handle::ReaderHandle)::ReaderHandle
    push!(handle.session.open_handles, handle.pointer)
    release_when_dropped(handle)
    return handle
end

# HDF5 is loaded only for a file that needs it, since such a reader takes turns with all writers.
# Without HDF5, the library refuses that file as unsupported.
function with_hdf5_if_needed(@nospecialize(open_file::Function), session::Session)::ReaderHandle
    shared = shared_writer().lock
    had_hdf5 = lock_of(session) === shared
    try
        return open_file()
    catch failure
        may_be_hdf5 = failure isa VTKPressError && failure.status == :unsupported
        may_be_hdf5 && !had_hdf5 && isfile(libvtkpress_hdf5) || rethrow()
    end
    guarded(session) do
        status = @ccall libvtkpress_hdf5.vtkp_hdf5_enable(session.context::Ptr{Cvoid})::Cint
        check(session.context, status)
        @atomic session.lock = shared
    end
    return open_file()
end

function open_reader(path::String, options::String)::ReaderHandle
    is_hdf5(path) && require_hdf5(path)
    context, made = Context(), Ref(C_NULL)
    session = Session(context, Set(), ReentrantLock())
    function open_file()::ReaderHandle
        status = @blocking libvtkpress.vtkp_reader_open(
            context::Ptr{Cvoid}, path::Cstring, made::Ptr{Ptr{Cvoid}},
        )::Cint
        check(context, status)
        return adopt(ReaderHandle(made[], session, false))
    end
    try
        set_options(context, options)
        return with_hdf5_if_needed(() -> guarded(open_file, session), session)
    catch
        destroy(context)
        rethrow()
    end
end

# A part holds a file descriptor until it is closed or collected, and a loop over steps may allocate
# too little to start a collection. This many are well within the lowest usual limit, of 256.
const PARTS_PER_COLLECTION = 64

function open_part(handle::ReaderHandle, part::Int)::ReaderHandle
    session, made = handle.session, Ref(C_NULL)
    locked(() -> length(session.open_handles), handle) % PARTS_PER_COLLECTION == 0 && GC.gc(false)
    function open_file()::ReaderHandle
        status = @blocking libvtkpress.vtkp_reader_open_part(
            handle::Ptr{Cvoid}, part::Int64, made::Ptr{Ptr{Cvoid}},
        )::Cint
        check(session.context, status)
        return adopt(ReaderHandle(made[], session, true))
    end
    return with_hdf5_if_needed(() -> locked(open_file, handle), session)
end

# This is the part of vtkp_query_fact that is used here.
@enum Fact::Cint begin
    ARRAY_COUNT = 101
    PART_COUNT = 102
    POINT_COUNT = 103
    CELL_COUNT = 104
    EXTENT = 105
    PART_DEPTH = 106
    ARRAY_PLACE = 200
    ARRAY_TYPE = 201
    ARRAY_COMPONENTS = 202
    ARRAY_TUPLES = 203
    ORIGIN = 300
    SPACING = 301
    DIRECTION = 302
    PART_TIME = 303
    KIND = 400
    ARRAY_NAME = 402
    PART_NAME = 403
end

const NO_ANSWER = typemin(Int32)
const STATUS_DATA = Cint(5)

# Only questions that have an answer are asked, so the lack of one means a damaged file.
function query_int(handle::ReaderHandle, fact::Fact, index::Int = 0)::Int
    locked(handle) do
        value = @ccall libvtkpress.vtkp_query_int(
            handle::Ptr{Cvoid}, fact::Cint, index::Int64,
        )::Int64
        value == NO_ANSWER && check(context_of(handle), STATUS_DATA)
        value
    end
end

function query_real(handle::ReaderHandle, fact::Fact, index::Int)::Float64
    locked(handle) do
        @ccall libvtkpress.vtkp_query_real(handle::Ptr{Cvoid}, fact::Cint, index::Int64)::Float64
    end
end

text_at(pointer::Cstring)::String = pointer == C_NULL ? "" : unsafe_string(pointer)

function query_text(handle::ReaderHandle, fact::Fact, index::Int = 0)::String
    locked(handle) do
        text = @ccall libvtkpress.vtkp_query_text(
            handle::Ptr{Cvoid}, fact::Cint, index::Int64,
        )::Cstring
        text_at(text)
    end
end

of_each_part(query::Function, handle::ReaderHandle, fact::Fact)::Vector =
    [query(handle, fact, part) for part in 0:(query_int(handle, PART_COUNT)-1)]

function component_name(handle::ReaderHandle, array::Int, component::Int)::String
    locked(handle) do
        name = @ccall libvtkpress.vtkp_query_component_name(
            handle::Ptr{Cvoid}, array::Int64, component::Cint,
        )::Cstring
        text_at(name)
    end
end

function find_array(handle::ReaderHandle, place::Place, name::String)::Union{Int,Nothing}
    index = locked(handle) do
        @ccall libvtkpress.vtkp_find_array(handle::Ptr{Cvoid}, place::Cint, name::Cstring)::Int64
    end
    return index < 0 ? nothing : index
end

is_grid(handle::ReaderHandle)::Bool =
    query_text(handle, KIND) in (IMAGE.name, RECTILINEAR.name, STRUCTURED.name)

# These are the file's own indices, which count from 0.
extent_of(handle::ReaderHandle)::NTuple{3,UnitRange{Int}} =
    ntuple(axis -> query_int(handle, EXTENT, 2axis - 2):query_int(handle, EXTENT, 2axis - 1), 3)
