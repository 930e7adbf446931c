# Contexts of the library, and the one through which files are written.

mutable struct Context <: Handle
    pointer::Ptr{Cvoid}
end

function Context()::Context
    made = Ref(C_NULL)
    status = @ccall libvtkpress.vtkp_context_create(made::Ptr{Ptr{Cvoid}})::Cint
    status == 0 || throw(OutOfMemoryError())
    return Context(made[])
end

function destroy(context::Context)::Nothing
    @ccall libvtkpress.vtkp_context_destroy(take_pointer!(context)::Ptr{Cvoid})::Cint
    return nothing
end

function check(context::Context, status::Cint)::Nothing
    status == 0 && return nothing
    throw(VTKPressError(status, @ccall libvtkpress.vtkp_message(context::Ptr{Cvoid})::Cstring))
end

set_options(context::Context, text::String)::Nothing =
    check(context, @ccall libvtkpress.vtkp_set_options(context::Ptr{Cvoid}, text::Cstring)::Cint)

const OPTION_MODE, OPTION_BACKGROUND_MEMORY = 20, 22
const MODE_SYNC, MODE_BORROW = 0, 2

function get_option(context::Context, key::Int)::Int64
    value = Ref{Int64}()
    status = @ccall libvtkpress.vtkp_get_int(
        context::Ptr{Cvoid}, key::Cint, value::Ptr{Int64},
    )::Cint
    check(context, status)
    return value[]
end

function with_new_context(@nospecialize(action::Function), options::String)::Any
    context = Context()
    try
        set_options(context, options)
        return action(context)
    finally
        destroy(context)
    end
end

# Checks the options too, so that a wrong one is refused before any work is done.
mode_of(options::String)::Int64 = with_new_context(c -> get_option(c, OPTION_MODE), options)

# One context serves the whole process. So its scratch memory is reused, and background writes
# land in order and share one limit. Its lock also guards HDF5, which is not thread-safe.
mutable struct Writer
    const context::Context
    const lock::ReentrantLock
    const borrowed::Vector{View} # Background writes may still read these.
    borrowed_bytes::Int
    is_in_call::Bool
    waits_at_exit::Bool
    @atomic has_background_work::Bool
end

const shared_writer = OncePerProcess{Writer}() do
    return Writer(Context(), ReentrantLock(), [], 0, false, false, false)
end

function with_shared_context(@nospecialize(action::Function), options::String)::Any
    writer = shared_writer()
    @lock writer.lock begin
        writer.is_in_call && error("the function of a computed array must not call VTKPress")
        set_options(writer.context, default_options() * options)
        if get_option(writer.context, OPTION_MODE) != MODE_SYNC
            @atomic writer.has_background_work = true
            writer.waits_at_exit || atexit(wait_at_exit)
            writer.waits_at_exit = true
        end
        writer.is_in_call = true
        try
            return action(writer.context)
        finally
            writer.is_in_call = false
        end
    end
end

# A synchronous write takes a context of its own while another task uses the shared one, unless it
# must follow background writes.
function with_any_context(@nospecialize(action::Function), options::String)::Any
    writer = shared_writer()
    is_free = !islocked(writer.lock)
    if is_free || (@atomic writer.has_background_work) || mode_of(options) != MODE_SYNC
        return with_shared_context(action, options)
    end
    return with_new_context(action, options)
end

# Describing an array takes about this much memory, which for a tiny one is more than its values.
const VIEW_BYTES = 1024

# The library does not tell which background writes have ended, so only a wait frees what they
# borrow. To bound that for a program which never waits, it counts towards `background-memory`.
function lend_to_background(context::Context, views::Vector{View})::Nothing
    writer, bytes = shared_writer(), sum(view -> bytes_of(view) + VIEW_BYTES, views; init = 0)
    limit = get_option(context, OPTION_BACKGROUND_MEMORY)
    writer.borrowed_bytes > 0 && writer.borrowed_bytes + bytes > limit && drain(writer)
    append!(writer.borrowed, views)
    writer.borrowed_bytes += bytes
    @atomic writer.has_background_work = true
    return nothing
end

function drain(writer::Writer)::Nothing
    status = @blocking libvtkpress.vtkp_wait(writer.context::Ptr{Cvoid})::Cint
    empty!(writer.borrowed)
    writer.borrowed_bytes = 0
    return check(writer.context, status)
end

"""
    vtk_wait()

Wait until all background writes have ended, and throw the error of the first that failed. Arrays
that were written with `mode = :borrow` may change afterwards. Julia also waits before it exits.
"""
function vtk_wait()::Nothing
    writer = shared_writer()
    (@atomic writer.has_background_work) || return nothing
    with_shared_context("") do _
        try
            drain(writer)
        finally
            @atomic writer.has_background_work = false
        end
    end
    return nothing
end

# A job that has lost a file must not look successful.
function wait_at_exit()::Nothing
    shared_writer().waits_at_exit = false
    try
        vtk_wait()
    catch failure
        println(stderr, "ERROR: ", sprint(showerror, failure))
        exit(1)
    end
    return nothing
end

# Has the garbage collector call `release(object)` under the lock. A finalizer must not wait for a
# lock, so it tries again at a later collection.
function finalize_under(release::Function, lock::ReentrantLock, object::Any)::Nothing
    finalizer(object) do dropped
        islocked(lock) && return finalize_under(release, lock, dropped)
        trylock(lock) || return finalize_under(release, lock, dropped)
        try
            release(dropped)
        finally
            unlock(lock)
        end
    end
    return nothing
end
