# Pieces that several processes write, behind one parallel index.

"""
    pvtk_grid([f], path, geometry...; part, nparts, extents, ismain, ghost_level, options...)

Start one piece of a dataset that several processes write. It is used like [`vtk_grid`](@ref), and
needs no communication. The pieces of `"flow"` are `flow/flow_1.vtu` and so on.

`part` counts from 1 to `nparts`. Grids give `extents` in place of `nparts`: for each part, the
ranges of its points in the whole grid. Neighbours share their boundary points. The part with
`ismain = true`, by default the first, also writes the index, such as `flow.pvtu`. `ghost_level` is
the number of layers of ghost cells that the index declares.
"""
pvtk_grid(path::AbstractString, @nospecialize(geometry::Any...); keywords...)::DatasetFile =
    open_piece(nothing, String(path), Any[geometry...]; keywords...)

function pvtk_grid(
    @nospecialize(block::Function),
    path::AbstractString,
    @nospecialize(geometry::Any...);
    keywords...,
)::Vector{String}
    return fill_and_close(block, open_piece(block, String(path), Any[geometry...]; keywords...))
end

function open_piece(
    @nospecialize(block::Union{Function,Nothing}),
    path::String,
    arguments::Vector{Any};
    part::Integer,
    extents::Union{AbstractArray,Nothing} = nothing,
    nparts::Union{Integer,Nothing} = isnothing(extents) ? nothing : length(extents),
    ismain::Bool = part == 1,
    ghost_level::Integer = 0,
    options...,
)::DatasetFile
    isnothing(nparts) && throw(ArgumentError("give 'nparts' for a mesh, or 'extents' for a grid"))
    1 <= part <= nparts || throw(ArgumentError("there is no part $part among $nparts"))
    isnothing(extents) || length(extents) == nparts ||
        throw(DimensionMismatch("$(length(extents)) extents for $nparts parts"))
    is_hdf5(path) && throw(ArgumentError("$path: pieces are written as XML only"))
    stem = replace(path, r"\.p?vt[irsup]$" => "")
    name = basename(stem)
    isempty(name) && throw(ArgumentError("the path '$path' names no file"))
    stems = ["$name/$(name)_$(lpad(i, ndigits(nparts), '0'))" for i in 1:nparts]
    extent = isnothing(extents) ? nothing : extents[begin+part-1]
    piece = joinpath(dirname(stem), stems[part])
    file = open_grid(block, piece, arguments, "create-folders=on "; extent, options...)
    (; handle, kind) = file.geometry
    isnothing(extents) && !(kind in (UNSTRUCTURED, POLYDATA)) &&
        throw(ArgumentError("the pieces of a grid need 'extents'"))
    status = @ccall libvtkpress.vtkp_set_ghost_layers(handle::Ptr{Cvoid}, ghost_level::Cint)::Cint
    check(handle, status)
    files = stems .* extension_of(file)
    file.index = PieceIndex("$stem.p$(kind.extension)", files, extent_list(extents), ismain)
    return file
end

extent_list(::Nothing)::Vector{Int64} = []

function extent_list(extents::AbstractArray)::Vector{Int64}
    ranges = (get(extent, axis, 1:1) for extent in extents for axis in 1:3)
    return Int64[index - 1 for range in ranges for index in (first(range), last(range))]
end
