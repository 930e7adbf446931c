# vtk_grid(), with a path and without one. Its form for a multiblock is in multiblock.jl.

"""
    vtk_grid([f], path, geometry...; options...)
    vtk_grid(geometry...; options...)

Start a VTK file. Add arrays with `vtk[name] = data`, and write it with `close(vtk)`. With a
do-block, the file is written when the block ends, and the result is the list of files.

| `geometry`                                          | File   |
|:----------------------------------------------------|:-------|
| Numbers of points, or ranges, along each axis       | `.vti` |
| A vector of coordinates for each axis               | `.vtr` |
| Arrays `x, y, z` of one size, or one array of them  | `.vts` |
| Points, and a vector of [`MeshCell`](@ref)s         | `.vtu` |
| Points, and vectors of [`PolyData`](@ref) cells     | `.vtp` |

The extension is added to `path` if it is missing. A `path` that ends in `.vtkhdf` gives VTKHDF.
Without a `path`, the result is a dataset that can be written many times: by [`vtk_write`](@ref), as
a step of a collection, or as a block of a multiblock.

# Keywords
- `origin` and `spacing` place an image that is given by its sizes.
- `direction` is a 3×3 matrix whose columns are the directions of an image's axes.
- `extent` has the ranges of indices, from 1, that a grid covers within a larger one.
- `copy = false` never copies the arrays. The file gets the values that they have when it is closed.
- `static_mesh = true` compresses the points and cells once, however often the dataset is written.
- `geometry_options` has array options for `points` and `cells`, or for the coordinates `x`, `y` and
  `z`, as in `(; points = (; store = :f32))`.
- `compress`, `append`, `ascii`, `vtkversion` and `parallel_compression` are WriteVTK.jl's.
- All others are the library's options, such as `rel_error = 1e-3` or `mode = :async`.
"""
vtk_grid(path::AbstractString, @nospecialize(geometry::Any...); keywords...)::DatasetFile =
    open_grid(nothing, String(path), Any[geometry...], ""; keywords...)

function vtk_grid(
    @nospecialize(block::Function),
    path::AbstractString,
    @nospecialize(geometry::Any...);
    keywords...,
)::Vector{String}
    return fill_and_close(block, open_grid(block, String(path), Any[geometry...], ""; keywords...))
end

const Coordinates = Union{Integer,AbstractArray,Tuple}

vtk_grid(
    @nospecialize(first::Coordinates),
    @nospecialize(rest::Any...);
    keywords...,
)::DatasetFile = open_grid(nothing, nothing, Any[first, rest...], ""; keywords...)

# `block` is the do-block at whose end the file will be written, if there is one.
function open_grid(
    @nospecialize(block::Union{Function,Nothing}),
    path::Union{String,Nothing},
    arguments::Vector{Any},
    inherited::String;
    origin::Union{Numbers,Nothing} = nothing,
    spacing::Union{Numbers,Nothing} = nothing,
    direction::Union{AbstractMatrix{<:Real},Nothing} = nothing,
    extent::Union{Extent,Nothing} = nothing,
    vtkversion::Union{Symbol,VersionNumber} = :default,
    copy::Union{Bool,Nothing} = nothing,
    static_mesh::Bool = false,
    geometry_options::NamedTuple = (;),
    options...,
)::DatasetFile
    keywords = GeometryKeywords(origin, spacing, direction, extent, vtkversion)
    text = inherited * file_option_text(; options...)
    file = open_dataset(block, path, arguments, keywords, copy, text)
    static_mesh && set_array_options(file.geometry.handle, GEOMETRY, nothing, "static=on")
    for (name, given) in pairs(geometry_options)
        set_geometry_options(file, name, given)
    end
    return file
end

function set_geometry_options(file::DatasetFile, name::Symbol, @nospecialize(options::Any))::Nothing
    example = "(; points = (; store = :f32))"
    options isa NamedTuple ||
        throw(ArgumentError("'geometry_options' has options for each array, as in $example"))
    return set_array_options(file.geometry.handle, GEOMETRY, String(name), option_text(options))
end

function open_dataset(
    @nospecialize(block::Union{Function,Nothing}),
    path::Union{String,Nothing},
    arguments::Vector{Any},
    keywords::GeometryKeywords,
    copy::Union{Bool,Nothing},
    options::String,
)::DatasetFile
    is_borrowing = with_new_context(borrows, options)
    copies = if !isnothing(copy) || is_borrowing || isnothing(block)
        something(copy, !is_borrowing)
    else
        leaves_arrays_alone(block, DatasetFile; from_start = true) ? false : block
    end
    geometry = make_geometry(arguments, keywords, copies !== false)
    target = isnothing(path) ? "" : with_extension(path, ".$(geometry.kind.extension)")
    return DatasetFile(geometry, target, options, copies)
end
