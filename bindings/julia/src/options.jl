# Turns keywords into the text that the library parses and checks.

const Keywords = Union{NamedTuple,AbstractDict{Symbol}}

option_word(value::Bool)::String = value ? "on" : "off"
option_word(value::Integer)::String = string(value)
option_word(value::Real)::String = string(Float64(value))
option_word(values::AbstractVector{<:Integer})::String = join(values, ',')
option_word(value::Any)::String = string(value)

function option_text(@nospecialize(options::Keywords))::String
    text = ""
    for (name, value) in pairs(options)
        isnothing(value) && continue
        word = option_word(value)::String
        occursin(r"^$|[\s;=]", word) &&
            throw(ArgumentError("option '$name' takes one word or number, not $(repr(value))"))
        text *= "$(replace(String(name), '_' => '-'))=$word "
    end
    return text
end

# The library ignores these in a write, which would then replace a file in spite of `dry_run`.
const ONLY_FOR_CONVERTING = (:dry_run, :skip_unreadable)

# WriteVTK.jl's keywords come first in the text, so that ours override them. `compress` sets both
# the codec and the level, since a collection or a multiblock may have set either.
function file_option_text(;
    compress::Union{Integer,Nothing} = nothing,
    append::Union{Bool,Nothing} = nothing,
    ascii::Bool = false,
    parallel_compression::Bool = true, # Compression is always parallel.
    options...,
)::String
    for name in ONLY_FOR_CONVERTING
        get(options, name, nothing) in (nothing, false) ||
            throw(ArgumentError("option '$name' is only for converting, and not for writing"))
    end
    level = compress === true ? -1 : compress === false ? 0 : compress
    codec = isnothing(compress) ? nothing : :auto
    encoding = isnothing(append) ? nothing : append ? :raw : ascii ? :ascii : :inline
    return option_text((; codec, level, encoding)) * option_text(options)
end

function option_info(key::Int, field::Int)::Union{String,Nothing}
    text = @ccall libvtkpress.vtkp_option_info(key::Cint, field::Cint)::Cstring
    return text == C_NULL ? nothing : unsafe_string(text)
end

const OPTION_NAME, OPTION_DEFAULT, OPTION_SCOPE = 0, 2, 4

# Setting these options resets a context.
const default_options = OncePerProcess{String}() do
    keys = Iterators.takewhile(key -> !isnothing(option_info(key, OPTION_NAME)), 1:typemax(Cint))
    return join(
        "$(option_info(key, OPTION_NAME))=$(option_info(key, OPTION_DEFAULT)) " for
        key in keys if startswith(option_info(key, OPTION_SCOPE), "context")
    )
end
