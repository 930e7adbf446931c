# Decides whether a do-block's arrays can be written from where they lie.
#
# An assignment takes the values that the array has at that moment, but the file is written when
# the block ends. So the values are copied, unless no code that could change them runs in between.
# This file looks for such code in the block's lowered form. Whatever it does not recognise counts
# as a change, so a new form of lowered code costs a copy and never a wrong file.

# A value that is at hand before the block runs.
struct Known
    value::Any
end

# What is known of any other value.
@enum Knowledge begin
    UNKNOWN
    PLAIN         # It passes `is_plain`.
    THE_FILE      # It is the block's argument.
    KEYWORDS_TYPE # It is a type of NamedTuple.
    MAY_CHANGE    # Getting it may have changed an array.
end

# Only Base has methods for these types, so the functions below do with them what Base says.
is_plain(@nospecialize(value::Any))::Bool = false
is_plain(::Union{StorableNumber,String,Symbol,Colon,Nothing})::Bool = true
is_plain(::Union{UnitRange{Int},StepRange{Int,Int},Array{<:StorableNumber}})::Bool = true
is_plain(@nospecialize(tuple::Tuple))::Bool = all(is_plain, Any[tuple...])
is_plain(@nospecialize(view::SubArray))::Bool = is_plain(parent(view))
is_plain(known::Known)::Bool = is_plain(known.value)
is_plain(known::Knowledge)::Bool = known == PLAIN

const PURE_FUNCTIONS = Any[
    view, Base.maybeview, getindex, :, firstindex, lastindex, size, length, +, -, *, /,
    transpose, adjoint, PermutedDimsArray, reshape, vec, Pair, Dict, string,
]

# These keep their arguments without looking at them.
const CONSTRUCTORS = Any[VTKPointData, VTKCellData, VTKFieldData, padded]

is_among(@nospecialize(f::Any), list::Vector{Any})::Bool = any(member -> member === f, list)

function field_of(@nospecialize(owner::Any), @nospecialize(name::Any))::Any
    owner isa Known && name isa Known && name.value isa Symbol || return UNKNOWN
    return isdefined(owner.value, name.value) ? Known(getfield(owner.value, name.value)) : UNKNOWN
end

# A type's own getproperty() may compute the result, into a buffer that it reuses.
function has_plain_properties(@nospecialize(owner::Any))::Bool
    owner isa Known || return false
    method = which(getproperty, Tuple{Core.Typeof(owner.value),Symbol})
    return owner.value isa Module || method === which(getproperty, Tuple{Any,Symbol})
end

function result_of_call(@nospecialize(callee::Any), arguments::Vector{Any})::Any
    callee === KEYWORDS_TYPE && return UNKNOWN
    callee isa Known || return MAY_CHANGE
    f = callee.value
    f === Core.kwcall && return result_of_call(arguments[2], arguments[3:end])
    f === tuple && return all(is_plain, arguments) ? PLAIN : UNKNOWN
    f === getfield && return field_of(arguments[1], arguments[2])
    f === Core.apply_type && return arguments[1] === Known(NamedTuple) ? KEYWORDS_TYPE : UNKNOWN
    (f === isdefined || is_among(f, CONSTRUCTORS)) && return UNKNOWN
    is_among(f, PURE_FUNCTIONS) && all(is_plain, arguments) && return PLAIN
    length(arguments) >= 2 || return MAY_CHANGE
    owner, second = arguments
    f === getproperty && has_plain_properties(owner) && return field_of(owner, second)
    is_step = owner isa Known && owner.value isa AbstractCollection && second === THE_FILE
    return f === setindex! && (owner === THE_FILE || is_step) ? UNKNOWN : MAY_CHANGE
end

const BLOCK_SLOT, FILE_SLOT = 1, 2

struct Trace
    results::Vector{Any}
    slots::Vector{Any}
    assignments::Vector{Int} # It counts the statements that assign to each slot.
end

function evaluate!(trace::Trace, @nospecialize(code::Any))::Any
    code isa Core.SSAValue && return trace.results[code.id]
    code isa Core.SlotNumber && return trace.slots[code.id]
    code isa GlobalRef && return field_of(Known(code.mod), Known(code.name))
    code isa QuoteNode && return Known(code.value)
    code isa Union{Number,String,Nothing,Tuple,Function,Type} && return Known(code)
    code isa Union{Core.ReturnNode,Core.NewvarNode,Core.GotoNode,Core.GotoIfNot} && return UNKNOWN
    if Meta.isexpr(code, :call)
        callee, arguments... = Any[evaluate!(trace, part) for part in code.args]
        return result_of_call(callee, arguments)
    end
    Meta.isexpr(code, :(=)) && code.args[1] isa Core.SlotNumber || return MAY_CHANGE
    slot, result = code.args[1].id, evaluate!(trace, code.args[2])
    slot > FILE_SLOT && trace.assignments[slot] == 1 && (trace.slots[slot] = result)
    return slot > FILE_SLOT ? result : MAY_CHANGE
end

mentions_file(@nospecialize(code::Any))::Bool =
    code isa Expr ? any(mentions_file, code.args) : code === Core.SlotNumber(FILE_SLOT)

jump_target(@nospecialize(code::Any))::Int =
    code isa Core.GotoNode ? code.label : code isa Core.GotoIfNot ? code.dest : typemax(Int)

# Tells whether `block(file)` can change no array: at all, or from its first use of the file on.
function leaves_arrays_alone(@nospecialize(block::Function), File::Type; from_start::Bool)::Bool
    candidates = methods(block, Tuple{File})
    length(candidates) == 1 || return false
    method = only(candidates)
    (method.isva || isdefined(method, :generator) || !isdefined(method, :source)) && return false
    lowered = Base.uncompressed_ir(method)
    slots = length(lowered.slotnames)
    trace = Trace(fill!(similar(lowered.code), UNKNOWN), fill(UNKNOWN, slots), zeros(Int, slots))
    trace.slots[BLOCK_SLOT], trace.slots[FILE_SLOT] = Known(block), THE_FILE
    for code in lowered.code
        is_assignment = Meta.isexpr(code, :(=)) && code.args[1] isa Core.SlotNumber
        is_assignment && (trace.assignments[code.args[1].id] += 1)
    end
    counts = from_start
    for (i, code) in enumerate(lowered.code)
        counts |= mentions_file(code)
        result = evaluate!(trace, code)
        counts && (result === MAY_CHANGE || jump_target(code) <= i) && return false
        trace.results[i] = result
    end
    return true
end
