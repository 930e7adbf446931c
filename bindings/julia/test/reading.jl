# Reading what VTK wrote, and what the other tests have shown VTK to agree with.

@testset "VTK's $path" for path in ("by_vtk.vti", "by_vtk.vtk")
    ask("write", abspath(path))
    vtk_open(path) do file
        @test (file.kind, file.point_count, file.cell_count) == ("ImageData", 60, 24)
        @test file.spacing == (0.5, 1, 2) && file.direction == I
        @test file.origin .+ (first.(file.extent) .- 1) .* file.spacing == (1, 0, -2)
        @test sort(keys(file.point_data)) == ["flags", "vectors"] && isempty(file.field_data)
        @test Array(file["vectors"]) == reshape(1:180, 3, 5, 4, 3)
        @test file["vectors"][2, 2:4, 3, 2:3] == reshape(1:180, 3, 5, 4, 3)[2, 2:4, 3, 2:3]
        @test Array(file["flags"])::Array{Bool} == reshape((0:59) .% 3 .== 0, 5, 4, 3)
        @test file["labels", VTKCellData()][2:4, :, 2]::Matrix{Int16} ==
              reshape(1:24, 4, 3, 2)[2:4, :, 2]
        @test isnothing(file.points) && isnothing(file.cells) && isnothing(file.coordinates)
    end
end

u = rand(Float32, 3, 9, 8, 7)
vtk_grid("box", 9, 8, 7; block_size = 256, direction = [0 -1 0; 1 0 0; 0 0 1]) do vtk
    vtk["u", component_names = ["a", "b", "c"]] = u
    vtk["both", VTKPointData()] = u
    vtk["both", VTKFieldData()] = 5
    vtk["notes"] = ("Größe", "")
end

@testset "indexing is that of arrays" begin
    file = vtk_open("box.vti"; threads = 2)
    lazy = file["u"]
    @test lazy isa AbstractArray{Float32,4} && size(lazy) == size(u)
    for indices in Any[
        (2, 3, 4, 5),
        (:, 2:5, :, 7),
        (2:3, 9:-2:1, [8, 1, 1], 3:3),
        (:, 3:2, 1, 1),
        ([true, false, true], 1, 1, 2:4),
        (100,),
        (:,),
        (2:3,),
        (30:7:500,),
        ([700, 2, 700],),
        (5:4,),
        (:, 2, 3:4, 5, 1),
        (1, 2, 3, 4, :),
        (1, :, 3, 4, 1:1, 1),
        (CartesianIndex(1, 2, 3, 4),),
    ]
        @test lazy[indices...] == u[indices...]
    end
    for _ in 1:50
        box = [range(extrema(rand(1:count, 2))...) for count in size(u)]
        @test lazy[box...] == u[box...]
    end
    @test_throws BoundsError lazy[:, 0:2, 1, 1]
    @test lazy == u && collect(lazy) == u && lazy .+ 1 == u .+ 1
    @test maximum(lazy) == maximum(u)
    @test Array{Float64}(lazy) == u

    ghosted = zeros(3, 11, 10, 9)
    read!(lazy, view(ghosted, :, 2:10, 2:9, 2:8))
    @test ghosted[:, 2:10, 2:9, 2:8] == u && count(!iszero, ghosted) == length(u)
    @test read!(lazy, PermutedDimsArray(zeros(Float32, 7, 8, 9, 3), (4, 3, 2, 1))) == u
    @test read!(lazy, Array{Any}(undef, size(u))) == u
    @test_throws DimensionMismatch read!(lazy, zeros(3, 8, 9, 7))
    @test_throws VTKPressError read!(lazy, zeros(Int, size(u)))

    @test lazy.component_names == ["a", "b", "c"] && file["notes"] == ["Größe", ""]
    @test file.direction == [0 -1 0; 1 0 0; 0 0 1]
    @test repr("text/plain", lazy) == "3×9×8×7 LazyArray of Float32"
    @test Dict(file.field_data)["both"][1] == 5
    @test_throws "several places" file["both"]
    @test_throws KeyError file["missing"]
    @test_throws KeyError file.cell_data["u"]
    close(file)
    @test !isopen(file) && repr(file) == "VTK reader of 'box.vti' (closed)"
    @test_throws "closed" lazy[1, 1, 1, 1]
end

@testset "a box reads only its own blocks" begin
    p = Float64.(reshape(1:32^3, 32, 32, 32))
    vtk_write_array("damaged", p; block_size = "8K")
    bytes = read("damaged.vti")
    bytes[end-200] ⊻= 0xff
    write("damaged.vti", bytes)
    vtk_open("damaged.vti") do file
        @test file["array"][:, :, 1:2] == p[:, :, 1:2] && file["array"][5:2000] == 5:2000
        @test_throws VTKPressError Array(file["array"])
    end
end

@testset "grids" begin
    p, xy = rand(3, 2), rand(2, 3, 2)
    vtk_grid(vtk -> (vtk["p"] = p; vtk["c"] = [1, 2]), "flat", [1, 2, 4.0], [0, 3.0])
    vtk_open("flat.vtr") do file
        @test file.coordinates == ([1, 2, 4], [0, 3], [0]) && file.extent == (1:3, 1:2, 1:1)
        @test Array(file["p"]) == p && Array(file["c"]) == [1; 2;;] && file["c"][:] == [1, 2]
    end
    close(vtk_grid("curved", xy; extent = (4:6, 2:3)))
    @test vtk_open(file -> file.points[1:2, 2:3, :], "curved.vts") == xy[:, 2:3, :]
end

@testset "a mesh that is read can be written again" begin
    lines, polys = [MeshCell(PolyData.Lines(), 1:3)], [MeshCell(PolyData.Polys(), 2:6)]
    polyhedra = [CELLS[1], VTKPolyhedron(1:8, CUBE_FACES...), VTKPolyhedron(8:-1:1, CUBE_FACES...)]
    for lists in Any[(CELLS,), (polyhedra,), (lines, polys), (MeshCell[],)]
        original = vtk_grid(vtk -> vtk["p"] = 11:18, "original", CUBE_POINTS, lists...)
        again = vtk_open(original[1]) do file
            @test file["p"][3:5] == 13:15
            cells = file.kind == "PolyData" ? values(file.cells) : (file.cells,)
            vtk_grid(vtk -> vtk["p"] = file["p"], "again", file.points, cells...)
        end
        @test judge(again) == judge(original)
    end
    close(vtk_grid("mesh", CUBE_POINTS, CELLS))
    cell = vtk_open(file -> file.cells[2], "mesh.vtu")
    @test (cell.ctype, cell.connectivity) == (QUAD, [2, 4, 3, 5])
end

@testset "steps and blocks of $path" for path in ["run.pvd"; HAS_HDF5 ? "run.vtkhdf" : []]
    all = vtk_multiblock()
    fluid = vtk_grid(all, "fluid", CUBE_POINTS, CELLS)
    vtk_grid(multiblock_add_block(all, "solids"), "wall", 2CUBE_POINTS, CELLS)
    paraview_collection(path) do collection
        for time in 1:3
            fluid["p"] = fill(time, 8)
            collection[time/2] = all
        end
    end
    step = vtk_open(path) do file
        @test (file.kind, length(file), file.times) == ("Collection", 3, [0.5, 1, 1.5])
        @test [step["fluid"]["p"][1] for step in file] == 1:3
        @test (file[end].names, file[end].depths) == (["fluid", "solids", "wall"], [0, 0, 1])
        @test Array(file[begin]["wall"].points) == 2CUBE_POINTS
        @test_throws BoundsError file[4]
        file[1]
    end
    @test !isopen(step)
end

HAS_HDF5 && @testset "VTKHDF under another name, and behind an index" begin
    paraview_collection("listed.vtkhdf.series") do series
        vtk_grid(vtk -> vtk["p"] = [5, 6], "step.vtkhdf", 2)
        series[1] = vtk_grid("other.vtkhdf", 3)
    end
    @test vtk_open(file -> file[1].point_count, "listed.vtkhdf.series") == 3
    @test vtk_open(file -> Array(file["p"]), cp("step.vtkhdf", "step.dat")) == [5, 6]

    function write_index(path, kind, files)
        entries = ("<DataSet timestep='$i' file='$file'/>" for (i, file) in enumerate(files))
        write(path, "<VTKFile type='$kind'><$kind>$(join(entries))</$kind></VTKFile>")
    end
    vtk_write_array("step.vti", [3, 4], "p")
    write_index("nested.pvd", "Collection", ["blocks.vtm"])
    for name in ("step.vtkhdf", "step.dat")
        write_index("blocks.vtm", "vtkMultiBlockDataSet", ["step.vti", name])
        vtk_open("nested.pvd") do run
            takes_turns() = VTKPress.lock_of(run.handle.session) === VTKPress.shared_writer().lock
            early = run[1][1]
            @test !takes_turns()
            @test Array(run[1][2]["p"]) == [5, 6] && Array(early["p"]) == [3, 4]
            @test takes_turns()
            # The first finalizer has the earlier lock, and so leaves the work to a second.
            finalize(early.handle)
            @test isopen(early)
            finalize(early.handle)
            @test !isopen(early)
        end
    end
end

@testset "a loop over steps does not use up the file descriptors" begin
    step = vtk_grid(2)
    paraview_collection("long") do pvd
        for time in 1:400
            step["p"] = [time, time]
            pvd[time] = step
        end
    end
    GC.gc()
    open_files() = length(readdir("/proc/self/fd"))
    before = open_files()
    seen = vtk_open(run -> [(step["p"][1], open_files()) for step in run], "long.pvd")
    @test first.(seen) == 1:400 && maximum(last, seen) - before < 100
end
