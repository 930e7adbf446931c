# An open file as users see it.

"""
    VTKPress.Reader

An open file, as [`vtk_open`](@ref) returns it. `file[name]` is the array of that name, from the
point, cell or field data, and `file[name, place]` looks in one place only. `file[i]` opens a step,
a block or a piece, and iterating goes through them. In a multiblock, `file[name]` is a block.

| Property                                | Is                                                 |
|:----------------------------------------|:---------------------------------------------------|
| `kind`                                  | `"ImageData"`, `"Collection"` and so on            |
| `point_data`, `cell_data`, `field_data` | Dictionaries of [`LazyArray`](@ref)s               |
| `point_count`, `cell_count`             | Numbers                                            |
| `extent`                                | A grid's ranges of indices, which count from 1     |
| `origin`, `spacing`, `direction`        | Those of an image                                  |
| `coordinates`                           | The three axes of a rectilinear grid               |
| `points`                                | Those of a structured grid or a mesh               |
| `cells`                                 | A vector of cells; for PolyData, a tuple of four   |
| `times`, `names`                        | The time and the name of each part                 |
| `depths`                                | How deep each block is nested, from 0              |

The properties from `extent` to `cells` are `nothing` for a kind of file that lacks them.
"""
struct Reader
    handle::ReaderHandle
    path::String
end

"""
    vtk_open([f], path; threads, max_memory)

Open a VTK XML, legacy or VTKHDF file as a [`Reader`](@ref), without reading its arrays. With a
do-block, return the block's result and close the file. Closing a file also closes its parts, and
their arrays can then no longer be read. Background writes are waited for first.
"""
function vtk_open(path::AbstractString; options...)::Reader
    vtk_wait()
    return Reader(open_reader(String(path), option_text(options)), path)
end

function vtk_open(@nospecialize(block::Function), path::AbstractString; keywords...)::Any
    file = vtk_open(path; keywords...)
    try
        return block(file)
    finally
        close(file)
    end
end

Base.close(file::Reader)::Nothing = close_with_parts(file.handle)
Base.isopen(file::Reader)::Bool = is_open(file.handle)

image_numbers(handle::ReaderHandle, fact::Fact, count::Int)::Union{Tuple,Nothing} =
    query_text(handle, KIND) == IMAGE.name ? ntuple(i -> query_real(handle, fact, i - 1), count) :
    nothing

function direction_of(handle::ReaderHandle)::Union{Matrix{Float64},Nothing}
    rows = image_numbers(handle, DIRECTION, 9)
    return isnothing(rows) ? nothing : [rows[3i+j-3] for i in 1:3, j in 1:3]
end

function coordinates_of(handle::ReaderHandle)::Union{NTuple{3,Vector},Nothing}
    query_text(handle, KIND) == RECTILINEAR.name || return nothing
    return map(name -> Array(LazyArrays(handle, GEOMETRY)[name]), ("x", "y", "z"))
end

const PROPERTIES = (
    kind = handle -> query_text(handle, KIND),
    point_data = handle -> LazyArrays(handle, POINT_DATA),
    cell_data = handle -> LazyArrays(handle, CELL_DATA),
    field_data = handle -> LazyArrays(handle, FIELD_DATA),
    point_count = handle -> query_int(handle, POINT_COUNT),
    cell_count = handle -> query_int(handle, CELL_COUNT),
    extent = handle -> is_grid(handle) ? map(range -> range .+ 1, extent_of(handle)) : nothing,
    origin = handle -> image_numbers(handle, ORIGIN, 3),
    spacing = handle -> image_numbers(handle, SPACING, 3),
    direction = direction_of,
    coordinates = coordinates_of,
    points = handle -> get(LazyArrays(handle, GEOMETRY), "points", nothing),
    cells = read_cells,
    times = handle -> of_each_part(query_real, handle, PART_TIME),
    names = handle -> of_each_part(query_text, handle, PART_NAME),
    depths = handle -> of_each_part(query_int, handle, PART_DEPTH),
)

Base.propertynames(::Reader)::Tuple = keys(PROPERTIES)

Base.getproperty(file::Reader, name::Symbol)::Any =
    haskey(PROPERTIES, name) ? PROPERTIES[name](getfield(file, :handle)) : getfield(file, name)

is_multiblock(file::Reader)::Bool = file.kind == "vtkMultiBlockDataSet"

places_of(file::Reader)::Vector{LazyArrays} = [file.point_data, file.cell_data, file.field_data]

Base.haskey(file::Reader, name::AbstractString)::Bool =
    is_multiblock(file) ? name in file.names : any(arrays -> haskey(arrays, name), places_of(file))

function Base.getindex(file::Reader, name::AbstractString)::Union{AbstractArray,Reader}
    haskey(file, name) || throw(KeyError(name))
    if is_multiblock(file)
        parts = findall(==(name), file.names)
        length(parts) == 1 && return file[only(parts)]
        throw(ArgumentError("$(file.path): the blocks $parts are all named '$name'"))
    end
    places = filter(arrays -> haskey(arrays, name), places_of(file))
    length(places) == 1 && return only(places)[name]
    throw(ArgumentError("$(file.path): '$name' is in several places; say which, as VTKPointData()"))
end

Base.getindex(file::Reader, name::AbstractString, place::AbstractFieldData)::AbstractArray =
    LazyArrays(file.handle, place_of(place))[name]

Base.length(file::Reader)::Int = query_int(file.handle, PART_COUNT)
Base.firstindex(::Reader)::Int = 1
Base.lastindex(file::Reader)::Int = length(file)
Base.eltype(::Type{Reader})::Type = Reader

function Base.getindex(file::Reader, part::Integer)::Reader
    1 <= part <= length(file) || throw(BoundsError(file, part))
    return Reader(open_part(file.handle, Int(part) - 1), file.path)
end

Base.iterate(file::Reader, part::Int = 1)::Union{Tuple{Reader,Int},Nothing} =
    part > length(file) ? nothing : (file[part], part + 1)

Base.show(io::IO, file::Reader)::Nothing =
    print(io, "VTK reader of '", file.path, "' (", isopen(file) ? file.kind : "closed", ")")
