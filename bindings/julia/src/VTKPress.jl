"""
Writes compressed VTK files at about the speed of uncompressed ones, and reads them.

Writing uses the calls of WriteVTK.jl: start with [`vtk_grid`](@ref). For reading, see
[`vtk_open`](@ref). The manual is docs/julia.md.
"""
module VTKPress

using Libdl: dlext
using LinearAlgebra: Adjoint, Transpose

export vtk_grid, vtk_save, vtk_write, vtk_wait, vtk_open
export VTKPointData, VTKCellData, VTKFieldData, vtk_point_data, vtk_cell_data, vtk_field_data
export MeshCell, MeshCells, VTKPolyhedron, VTKCellType, VTKCellTypes, PolyData
export paraview_collection, paraview_collection_load, collection_add_timestep
export vtk_multiblock, multiblock_add_block, pvtk_grid, vtk_write_array, vtk_surface
export VTKPressError
# These two are such common words that scripts have variables of their names.
public computed, padded
# These are for type annotations. Their constructors and fields are not public.
public DatasetFile, CollectionFile, MultiblockFile, AbstractMeshCell, Reader, LazyArray

# Each file uses only those before it.
include("library.jl")
include("options.jl")
include("context.jl")
include("layout.jl")
include("computed.jl")
include("cell_types.jl")
include("cells.jl")
include("places.jl")
include("files.jl")
include("borrowing.jl")
include("dataset.jl")
include("arrays.jl")
include("geometry.jl")
include("writing.jl")
include("grids.jl")
include("pieces.jl")
include("multiblock.jl")
include("collection.jl")
include("shortcuts.jl")
include("queries.jl")
include("lazy_array.jl")
include("stored_cells.jl")
include("reader.jl")
include("precompile.jl")

function __init__()::Nothing
    locate_libraries()
    require_library()
    atexit(() -> IS_EXITING[] = true)
    return nothing
end

end
