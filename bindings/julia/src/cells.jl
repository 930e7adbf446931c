# Single cells, and lists of them in the arrays that the library takes.

"""
    VTKPress.AbstractMeshCell

A [`MeshCell`](@ref) or a [`VTKPolyhedron`](@ref).
"""
abstract type AbstractMeshCell end

const PointIds = Union{AbstractVector{<:Integer},Tuple{Vararg{Integer}}}

"""
    MeshCell(ctype, connectivity)

A cell with a type from [`VTKCellTypes`](@ref) or [`PolyData`](@ref). `connectivity` is a vector or
a tuple of its points, which count from 1. Both arguments are kept in fields of their names.
"""
struct MeshCell{Kind<:AnyCellType,Ids<:PointIds} <: AbstractMeshCell
    ctype::Kind
    connectivity::Ids

    function MeshCell(ctype::AnyCellType, connectivity::PointIds)::MeshCell
        count = length(connectivity)
        if ctype isa VTKCellType && ctype.nodes >= 0 && ctype.nodes != count
            throw(ArgumentError("a $(ctype.vtk_name) has $(ctype.nodes) points, not $count"))
        end
        return new{typeof(ctype),typeof(connectivity)}(ctype, connectivity)
    end
end

"""
    VTKPolyhedron(connectivity, faces...)

A cell of any shape. `connectivity` lists each of its points once, and each face lists the points
around it. Points count from 1 in the whole mesh. The fields are `connectivity` and `faces`.
"""
struct VTKPolyhedron{Ids<:PointIds,Faces<:Tuple{Vararg{PointIds}}} <: AbstractMeshCell
    connectivity::Ids
    faces::Faces

    VTKPolyhedron(connectivity::PointIds, faces::PointIds...)::VTKPolyhedron =
        new{typeof(connectivity),typeof(faces)}(connectivity, faces)
end

type_of(cell::MeshCell)::AnyCellType = cell.ctype
type_of(::VTKPolyhedron)::VTKCellType = VTKCellTypes.VTK_POLYHEDRON

"""
    MeshCells(ctype, connectivity::AbstractMatrix)
    MeshCells(ctype, connectivity, offsets)
    MeshCells(types, connectivity, offsets)

A vector of `MeshCell`s that is held in flat arrays, and so needs no object for each cell.

In the first two forms, all cells have the type `ctype`. In the third, `types` has VTK's number for
the type of each cell. A matrix has a column of points for each cell. A vector has the points of all
cells in a row, and `offsets[i]` is the index of the last point of cell `i` in it. Points count
from 1. The arguments are kept in the fields `types`, `connectivity` and `offsets`.
"""
struct MeshCells{
    Types<:Union{AnyCellType,AbstractVector{<:Integer}},
    Ids<:AbstractVecOrMat{<:Integer},
    Offsets<:Union{AbstractVector{<:Integer},Nothing},
} <: AbstractVector{MeshCell}
    types::Types
    connectivity::Ids
    offsets::Offsets

    function MeshCells(ctype::AnyCellType, connectivity::AbstractMatrix{<:Integer})::MeshCells
        Base.require_one_based_indexing(connectivity)
        rows = size(connectivity, 1)
        if ctype isa VTKCellType && ctype.nodes >= 0 && ctype.nodes != rows
            throw(DimensionMismatch("a $(ctype.vtk_name) needs $(ctype.nodes) rows, not $rows"))
        end
        return new{typeof(ctype),typeof(connectivity),Nothing}(ctype, connectivity, nothing)
    end

    function MeshCells(
        types::Union{AnyCellType,AbstractVector{<:Integer}},
        connectivity::AbstractVector{<:Integer},
        offsets::AbstractVector{<:Integer},
    )::MeshCells
        Base.require_one_based_indexing(connectivity, offsets)
        types isa AbstractVector && axes(types) != axes(offsets) &&
            throw(DimensionMismatch("$(length(types)) types, but $(length(offsets)) offsets"))
        last_end = isempty(offsets) ? 0 : last(offsets)
        last_end == length(connectivity) || throw(
            DimensionMismatch("the last cell ends at $last_end, not at $(length(connectivity))"),
        )
        types isa AnyCellType && !isempty(offsets) && first(offsets) == 0 &&
            throw(ArgumentError("offsets tell where each cell ends, so the first cannot be 0"))
        return new{typeof(types),typeof(connectivity),typeof(offsets)}(types, connectivity, offsets)
    end
end

Base.size(cells::MeshCells)::Tuple{Int} =
    (isnothing(cells.offsets) ? size(cells.connectivity, 2) : length(cells.offsets),)

function Base.getindex(cells::MeshCells, i::Int)::MeshCell
    checkbounds(cells, i)
    (; types, connectivity, offsets) = cells
    ctype = types isa AnyCellType ? types : VTKCellType(types[i])
    isnothing(offsets) && return MeshCell(ctype, connectivity[:, i])
    return MeshCell(ctype, connectivity[(i == 1 ? 1 : offsets[i-1] + 1):offsets[i]])
end

# Ids of 32 bits take half the time to write, so they are used wherever they fit.
function flatten_cells(cells::AbstractVector, points::Int)::MeshCells
    total = sum(cell -> length(cell.connectivity)::Int, cells; init = 0)
    Id = max(points, total) < typemax(Int32) ? Int32 : Int64
    return flatten_cells!(Vector{Id}(undef, total), cells)
end

flatten_cells(cells::MeshCells, ::Int)::MeshCells = cells

function flatten_cells!(ids::Vector{Id}, cells::AbstractVector)::MeshCells where {Id<:Integer}
    types, offsets = Vector{UInt8}(undef, length(cells)), Vector{Id}(undef, length(cells))
    used = 0
    for (i, cell) in enumerate(cells)
        types[i] = type_id(type_of(cell))
        offsets[i] = used = put_ids!(ids, used, cell.connectivity)::Int
    end
    isempty(cells) && return MeshCells(types, ids, offsets)
    kind = type_of(first(cells))
    kind isa VTKCellType && all(cell -> type_of(cell) isa VTKCellType, cells) &&
        return MeshCells(types, ids, offsets)
    all(cell -> type_of(cell) === kind, cells) ||
        throw(ArgumentError("give each kind of PolyData cells in a vector of its own"))
    return MeshCells(kind, ids, offsets)
end

# An id that does not fit stays out of range, so that the library refuses it and names its cell.
function put_ids!(ids::Vector{Id}, used::Int, points::PointIds)::Int where {Id<:Integer}
    for point in points
        ids[used+=1] = clamp(point, Id)
    end
    return used
end

# Gives the faces in the form that vtkp_set_faces() takes.
function flatten_faces(cells::AbstractVector)::Vector{Int64}
    stream = Int64[]
    eltype(cells) <: MeshCell && return stream
    for cell in cells
        cell isa VTKPolyhedron || continue
        push!(stream, length(cell.faces))
        for face in cell.faces
            append!(push!(stream, length(face)), face)
        end
    end
    return stream
end
