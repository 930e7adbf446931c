# Reads the cells of a mesh, in the form that vtk_grid() takes.

const POLYDATA_LISTS = (
    verts = PolyData.Verts(),
    lines = PolyData.Lines(),
    polys = PolyData.Polys(),
    strips = PolyData.Strips(),
)

# A mesh without cells may lack their arrays.
read_integers(geometry::LazyArrays, name::String)::Vector{Int} =
    vec(Array{Int}(get(geometry, name, Int[])))

function read_cell_list(geometry::LazyArrays, prefix::String, types::Any)::MeshCells
    ids = read_integers(geometry, prefix * "connectivity") .+= 1
    return MeshCells(types, ids, read_integers(geometry, prefix * "offsets"))
end

function read_cells(handle::ReaderHandle)::Union{AbstractVector,NamedTuple,Nothing}
    kind, geometry = query_text(handle, KIND), LazyArrays(handle, GEOMETRY)
    if kind == POLYDATA.name
        lists = pairs(POLYDATA_LISTS)
        return NamedTuple(name => read_cell_list(geometry, "$name/", of) for (name, of) in lists)
    end
    kind == UNSTRUCTURED.name || return nothing
    cells = read_cell_list(geometry, "", Vector{UInt8}(get(geometry, "types", UInt8[])))
    type_id(VTKCellTypes.VTK_POLYHEDRON) in cells.types || return cells
    return with_faces(cells, read_integers(geometry, "faces"))
end

function with_faces(cells::MeshCells, stream::Vector{Int})::Vector{AbstractMeshCell}
    used = 0
    function take(count::Int)::Vector{Int}
        0 <= count <= length(stream) - used ||
            throw(VTKPressError(:data, "the faces of the polyhedra are cut short"))
        return stream[(used+1):(used+=count)]
    end
    return map(cells) do cell
        cell.ctype === VTKCellTypes.VTK_POLYHEDRON || return cell
        faces = [take(only(take(1))) .+ 1 for _ in 1:only(take(1))]
        return VTKPolyhedron(cell.connectivity, faces...)
    end
end
