# The part of solver.jl that needs a build with HDF5.

using Test, VTKPress

@testset "VTKHDF" begin
    p = [sin(i + 2j + 3k) for i in 1:6, j in 1:5, k in 1:4]
    @test vtk_grid(vtk -> vtk["p"] = p, "image.vtkhdf", size(p)...) == ["image.vtkhdf"]
    @test vtk_open(file -> file["p"][2:3, :, 4], "image.vtkhdf") == p[2:3, :, 4]

    points, cells = Float64[0 1 0; 0 0 1; 0 0 0], [MeshCell(VTKCellTypes.VTK_TRIANGLE, 1:3)]
    vtk_multiblock(vtm -> vtk_grid(vtm, "wing", points, cells), "all.vtkhdf")
    @test vtk_open(blocks -> Array(blocks["wing"].points), "all.vtkhdf") == points

    mesh = vtk_grid(points, cells; static_mesh = true)
    for (restart, times) in ((nothing, [1, 2, 3]), (3, [3.5]))
        paraview_collection("run.vtkhdf"; restart) do series
            for time in times
                mesh["t"] = fill(Float64(time), 3)
                series[time] = mesh
            end
        end
    end
    vtk_open("run.vtkhdf") do run
        @test run.times == [step["t"][1] for step in run] == [1, 2, 3.5]
    end
end
