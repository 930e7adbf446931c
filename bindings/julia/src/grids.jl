# vtk_grid() in its forms with a file of its own, and without any.

"""
    vtk_grid([block], path, geometry...; options...)

Start a VTK file. Add arrays with `vtk[name] = data`, and write it with `close(vtk)`. With a
do-block, the file is written when the block ends, and the result is the list of files.

| `geometry`                                          | File   |
|:----------------------------------------------------|:-------|
| Numbers of points, or ranges, along each axis       | `.vti` |
| A vector of coordinates for each axis               | `.vtr` |
| Arrays `x, y, z` of one size, or one array of them  | `.vts` |
| Points, and a vector of [`MeshCell`](@ref)s         | `.vtu` |
| Points, and vectors of [`PolyData`](@ref) cells     | `.vtp` |

The extension is added to `path`, unless that ends in it or in `.vtkhdf`. Without a `path`, the
result is a dataset for [`vtk_write`](@ref), a collection or a multiblock, which can be reused.

# Keywords
- `origin` and `spacing` place an image that is given by its sizes, and `direction` turns any image.
- `extent` has the ranges of indices, from 1, that a grid covers within a larger one.
- `copy = false` reads the arrays only when the file is written, and so never copies them.
- `geometry_options` has array options for the points and cells, such as `(; static = true)`.
- `compress`, `append`, `ascii` and `vtkversion` are as in WriteVTK.jl.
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
    geometry_options::NamedTuple = (;),
    options...,
)::DatasetFile
    keywords = GeometryKeywords(origin, spacing, direction, extent, vtkversion)
    text = inherited * file_option_text(; options...)
    return open_dataset(block, path, arguments, keywords, copy, option_text(geometry_options), text)
end

function open_dataset(
    @nospecialize(block::Union{Function,Nothing}),
    path::Union{String,Nothing},
    arguments::Vector{Any},
    keywords::GeometryKeywords,
    copy::Union{Bool,Nothing},
    geometry_options::String,
    options::String,
)::DatasetFile
    is_borrowing = with_new_context(borrows, options)
    copies = if !isnothing(copy) || is_borrowing || isnothing(block)
        something(copy, !is_borrowing)
    else
        leaves_arrays_alone(block, DatasetFile; from_start = true) ? false : block
    end
    geometry = make_geometry(arguments, keywords, copies !== false)
    set_array_options(geometry.handle, GEOMETRY, nothing, geometry_options)
    target = isnothing(path) ? "" : with_extension(path, ".$(geometry.kind.extension)")
    return DatasetFile(geometry, target, options, copies)
end
