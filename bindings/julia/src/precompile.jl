# Runs the common calls while the package is precompiled, so that a script's first file does not
# wait seconds for the compiler.

function rehearse(folder::String)::Nothing
    path = joinpath(folder, "rehearsal")
    cells = [MeshCell(VTKCellTypes.VTK_TRIANGLE, [1, 2, 3])]
    for T in (Float32, Float64)
        scalars, points = zeros(T, 2, 3, 4), zeros(T, 3, 3)
        paraview_collection(path) do collection
            vtk_grid(path, 2, 3, 4) do vtk
                vtk["scalars"] = scalars
                vtk["vectors", VTKPointData()] = (scalars, scalars, scalars)
                vtk["time"] = 0.5
                vtk["text"] = "text"
                collection[0.5] = vtk
            end
        end
        vtk_open(file -> (Array(file["scalars"]), file["scalars"][:, :, 1]), "$path.vti")
        vtk_multiblock(path) do multiblock
            vtk_grid(multiblock, 0:1, 0:0.5:1, 0:3)["vectors"] = zeros(T, 3, 2, 3, 4)
            vtk_grid(multiblock, T[0, 1], T[0, 1, 3])["scalars"] = zeros(T, 2, 3)
            vtk_grid(multiblock, points, cells)["scalars"] = zeros(T, 3)
        end
    end
    return nothing
end

# Without the library, it is loading that says what to do.
if Base.generating_output()
    locate_libraries()
    isfile(libvtkpress) && mktempdir(rehearse)
end
