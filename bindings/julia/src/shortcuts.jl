# One call for a quick look at an array or a surface.

"""
    vtk_write_array(path, array, label = "array"; options...) -> Vector{String}
    vtk_write_array(path, arrays::Tuple, labels::Tuple; options...)

Write arrays of one size, with up to three axes, as the point data of an image.
"""
function vtk_write_array(
    path::AbstractString,
    arrays::Tuple{AbstractArray,Vararg{AbstractArray}},
    labels::Tuple{Vararg{AbstractString}};
    options...,
)::Vector{String}
    length(arrays) == length(labels) && allunique(labels) ||
        throw(ArgumentError("each array needs a label of its own"))
    allequal(size, arrays) ||
        throw(DimensionMismatch("the arrays have the sizes $(join(size.(arrays), ", "))"))
    return vtk_grid(path, size(arrays[1]); copy = false, options...) do vtk
        foreach((array, label) -> vtk_point_data(vtk, array, label), arrays, labels)
    end
end

vtk_write_array(
    path::AbstractString,
    array::AbstractArray,
    label::AbstractString = "array";
    options...,
)::Vector{String} = vtk_write_array(path, (array,), (label,); options...)

"""
    vtk_surface([f], path, xs, ys, zs; options...)

Start a `.vtu` of the surface with the heights `zs`, which is a matrix. `xs` and `ys` are vectors
along its axes, or matrices of its size. It is used like [`vtk_grid`](@ref).
"""
vtk_surface(
    path::AbstractString,
    xs::AbstractVecOrMat,
    ys::AbstractVecOrMat,
    zs::AbstractMatrix;
    options...,
)::DatasetFile = vtk_grid(path, surface_mesh(xs, ys, zs)...; options...)

vtk_surface(
    block::Function,
    path::AbstractString,
    xs::AbstractVecOrMat,
    ys::AbstractVecOrMat,
    zs::AbstractMatrix;
    options...,
)::Vector{String} = vtk_grid(block, path, surface_mesh(xs, ys, zs)...; options...)

function surface_mesh(xs::AbstractVecOrMat, ys::AbstractVecOrMat, zs::AbstractMatrix)::Tuple
    nx, ny = size(zs)
    x = xs isa AbstractVector ? repeat(collect(xs), 1, ny) : xs
    y = ys isa AbstractVector ? repeat(permutedims(collect(ys)), nx, 1) : ys
    corners = Int[i + nx * (j - 1) for j in 1:(ny-1) for i in 1:(nx-1)]
    quads = Int[corner + step for step in (0, 1, nx + 1, nx), corner in corners]
    return x, y, zs, MeshCells(VTKCellTypes.VTK_QUAD, quads)
end
