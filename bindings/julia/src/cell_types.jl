# The types of cells, under the names that VTK and WriteVTK.jl give them.

"""
The cell types of unstructured grids, such as `VTKCellTypes.VTK_TRIANGLE`.
"""
module VTKCellTypes

export VTKCellType
public nodes

"""
    VTKCellType(id)

The cell type with VTK's number `id`. Its fields are `vtk_name`, `vtk_id` and `nodes`.
"""
struct VTKCellType
    vtk_name::String
    vtk_id::UInt8
    nodes::Int
end

const ALL = [
    VTKCellType("VTK_EMPTY_CELL", 0, 0),
    VTKCellType("VTK_VERTEX", 1, 1),
    VTKCellType("VTK_POLY_VERTEX", 2, -1),
    VTKCellType("VTK_LINE", 3, 2),
    VTKCellType("VTK_POLY_LINE", 4, -1),
    VTKCellType("VTK_TRIANGLE", 5, 3),
    VTKCellType("VTK_TRIANGLE_STRIP", 6, -1),
    VTKCellType("VTK_POLYGON", 7, -1),
    VTKCellType("VTK_PIXEL", 8, 4),
    VTKCellType("VTK_QUAD", 9, 4),
    VTKCellType("VTK_TETRA", 10, 4),
    VTKCellType("VTK_VOXEL", 11, 8),
    VTKCellType("VTK_HEXAHEDRON", 12, 8),
    VTKCellType("VTK_WEDGE", 13, 6),
    VTKCellType("VTK_PYRAMID", 14, 5),
    VTKCellType("VTK_PENTAGONAL_PRISM", 15, 10),
    VTKCellType("VTK_HEXAGONAL_PRISM", 16, 12),
    VTKCellType("VTK_QUADRATIC_EDGE", 21, 3),
    VTKCellType("VTK_QUADRATIC_TRIANGLE", 22, 6),
    VTKCellType("VTK_QUADRATIC_QUAD", 23, 8),
    VTKCellType("VTK_QUADRATIC_TETRA", 24, 10),
    VTKCellType("VTK_QUADRATIC_HEXAHEDRON", 25, 20),
    VTKCellType("VTK_QUADRATIC_WEDGE", 26, 15),
    VTKCellType("VTK_QUADRATIC_PYRAMID", 27, 13),
    VTKCellType("VTK_BIQUADRATIC_QUAD", 28, 9),
    VTKCellType("VTK_TRIQUADRATIC_HEXAHEDRON", 29, 27),
    VTKCellType("VTK_QUADRATIC_LINEAR_QUAD", 30, 6),
    VTKCellType("VTK_QUADRATIC_LINEAR_WEDGE", 31, 12),
    VTKCellType("VTK_BIQUADRATIC_QUADRATIC_WEDGE", 32, 18),
    VTKCellType("VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON", 33, 24),
    VTKCellType("VTK_BIQUADRATIC_TRIANGLE", 34, 7),
    VTKCellType("VTK_CUBIC_LINE", 35, 4),
    VTKCellType("VTK_QUADRATIC_POLYGON", 36, -1),
    VTKCellType("VTK_TRIQUADRATIC_PYRAMID", 37, 19),
    VTKCellType("VTK_CONVEX_POINT_SET", 41, -1),
    VTKCellType("VTK_POLYHEDRON", 42, -1),
    VTKCellType("VTK_LAGRANGE_CURVE", 68, -1),
    VTKCellType("VTK_LAGRANGE_TRIANGLE", 69, -1),
    VTKCellType("VTK_LAGRANGE_QUADRILATERAL", 70, -1),
    VTKCellType("VTK_LAGRANGE_TETRAHEDRON", 71, -1),
    VTKCellType("VTK_LAGRANGE_HEXAHEDRON", 72, -1),
    VTKCellType("VTK_LAGRANGE_WEDGE", 73, -1),
    VTKCellType("VTK_BEZIER_CURVE", 75, -1),
    VTKCellType("VTK_BEZIER_TRIANGLE", 76, -1),
    VTKCellType("VTK_BEZIER_QUADRILATERAL", 77, -1),
    VTKCellType("VTK_BEZIER_TETRAHEDRON", 78, -1),
    VTKCellType("VTK_BEZIER_HEXAHEDRON", 79, -1),
    VTKCellType("VTK_BEZIER_WEDGE", 80, -1),
]
const BY_ID = Dict(Int(type.vtk_id) => type for type in ALL)

for type in ALL
    name = Symbol(type.vtk_name)
    @eval begin
        @doc $("VTK's cell type $(type.vtk_id).") const $name = $type
        export $name
    end
end

VTKCellType(id::Integer)::VTKCellType =
    get(() -> throw(ArgumentError("unknown cell type $id")), BY_ID, id)

"""
    VTKCellTypes.nodes(type)

The number of points in a cell of this type, or -1 if it varies.
"""
nodes(type::VTKCellType)::Int = type.nodes

Base.broadcastable(type::VTKCellType)::Ref{VTKCellType} = Ref(type)

end

"""
The kinds of cells in polygonal data: `PolyData.Verts()`, `Lines()`, `Polys()` and `Strips()`.
"""
module PolyData

public Verts, Lines, Polys, Strips

abstract type CellType end

"Cells of one or more separate points."
struct Verts <: CellType end

"Lines through two or more points."
struct Lines <: CellType end

"Polygons."
struct Polys <: CellType end

"Strips of triangles."
struct Strips <: CellType end

Base.broadcastable(type::CellType)::Ref = Ref(type)

end

using .VTKCellTypes: VTKCellType

const AnyCellType = Union{VTKCellType,PolyData.CellType}

type_id(type::VTKCellType)::UInt8 = type.vtk_id
type_id(::PolyData.Verts)::UInt8 = VTKCellTypes.VTK_POLY_VERTEX.vtk_id
type_id(::PolyData.Lines)::UInt8 = VTKCellTypes.VTK_POLY_LINE.vtk_id
type_id(::PolyData.Polys)::UInt8 = VTKCellTypes.VTK_POLYGON.vtk_id
type_id(::PolyData.Strips)::UInt8 = VTKCellTypes.VTK_TRIANGLE_STRIP.vtk_id
