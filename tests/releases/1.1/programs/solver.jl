# A program against VTKPress 1.1. It writes each kind of file into the working directory, and
# checks what it reads back. It uses only what docs/julia.md and the docstrings of 1.1 promise.

using Test, VTKPress

const NX, NY, NZ = 6, 5, 4
const X, Y, Z = range(0, 2.5, NX), range(1, 2, NY), 0:(NZ-1)
const P = [sin(i + 2j + 3k) for i in 1:NX, j in 1:NY, k in 1:NZ]
const POINTS = Float64[0 1 0 0 1; 0 0 1 0 1; 0 0 0 1 1]
const TETRA, TRIANGLE = VTKCellTypes.VTK_TETRA, VTKCellTypes.VTK_TRIANGLE
const CELLS = [MeshCell(TETRA, (1, 2, 3, 4)), MeshCell(TRIANGLE, [2, 3, 5])]

read_array(path, name) = vtk_open(file -> Array(file[name]), path)

function add_fields(vtk::VTKPress.DatasetFile)
    vtk["p"] = P
    vtk["u", component_names = ("east", "north", "up")] = (P, 2P, 3P)
    vtk["tuples"] = tuple.(P, -P)
    vtk["flat", VTKPointData()] = VTKPress.padded((P, P), 3)
    vtk["rounded", abs_error = 0.01, store = :f32] = P
    vtk["inner", VTKCellData(), copy = false] = view(P, 2:NX, 2:NY, 2:NZ)
    vtk["index"] = VTKPress.computed(Int32, size(P); components = 2) do values, range
        values .= [1, -1] .* range'
    end
    vtk["solver", VTKFieldData()] = "flow 3.1"
    vtk["TimeValue"] = 0.25
    vtk[VTKPointData()] = ("Scalars" => "p", "Vectors" => "u")
end

@testset "an image" begin
    @test vtk_grid(add_fields, "image", X, Y, Z; threads = 2, effort = :most) == ["image.vti"]
    file::VTKPress.Reader = vtk_open("image.vti"; threads = 1, max_memory = "64M")
    @test (file.kind, file.point_count, file.cell_count) == ("ImageData", 120, 60)
    @test file.extent == (1:NX, 1:NY, 1:NZ) && file.direction == [1 0 0; 0 1 0; 0 0 1]
    @test file.origin == (0, 1, 0) && file.spacing == (0.5, 0.25, 1) && isnothing(file.points)
    @test file["p"] isa VTKPress.LazyArray && file["p"][2:4, :, 3] == P[2:4, :, 3]
    @test file["u"][3, :, :, :] == 3P && file["u"].component_names == ["east", "north", "up"]
    @test file.point_data["tuples"][2, :, :, :] == -P && iszero(file["flat"][3, :, :, :])
    @test eltype(file["rounded"]) == Float32 && maximum(abs, file["rounded"] .- P) <= 0.01
    @test file["inner", VTKCellData()] == P[2:end, 2:end, 2:end]
    @test collect(keys(file.cell_data)) == ["inner"] && !haskey(file, "outer")
    @test vec(file["index"][2, :, :, :]) == -(1:120)
    @test file.field_data["solver"] == ["flow 3.1"] && file["TimeValue"][1] == 0.25
    ghosted = zeros(NX + 2, NY + 2, NZ + 2)
    @test read!(file["p"], view(ghosted, 2:(NX+1), 2:(NY+1), 2:(NZ+1))) == P
    close(file)
    @test !isopen(file)
end

@testset "other grids" begin
    turn = [0 -1 0; 1 0 0; 0 0 1]
    vtk = vtk_grid("placed", 3, 2; origin = (1, 2), spacing = (2, 4), direction = turn,
                   extent = (5:7, 1:2), compress = 6, append = false, parallel_compression = true)
    vtk_point_data(vtk, 1:6, "a")
    vtk_cell_data(vtk, [true, false], "b")
    vtk_field_data(vtk, [7, 8], "c")
    @test isopen(vtk) && vtk_save(vtk) == ["placed.vti"] && !isopen(vtk)
    vtk_open("placed.vti") do file
        @test (file.origin, file.spacing, file.direction) == ((1, 2, 0), (2, 4, 1), turn)
        @test file.extent == (5:7, 1:2, 1:1)
        @test [vec(Array(file[name])) for name in ("a", "b", "c")] == [1:6, [1, 0], [7, 8]]
    end

    axes = ([0, 1, 3.0], [0, 0.5], [2, 4.0])
    close(vtk_grid("stretched", axes...; append = false, ascii = true))
    @test vtk_open(file -> file.coordinates, "stretched.vtr") == axes
    close(vtk_grid("curved", P, 2P, 3P; compress = false))
    @test vtk_open(file -> file.points[2, :, :, :], "curved.vts") == 2P

    @test read_array(only(vtk_write_array("quick", P, "p")), "p") == P
    @test read_array(only(vtk_write_array("both", (P, 2P), ("p", "q"))), "q") == 2P
    vtk_surface(vtk -> vtk["height"] = P[:, :, 1], "surface", X, Y, P[:, :, 1])
    @test read_array("surface.vtu", "height") == vec(P[:, :, 1])
end

@testset "meshes" begin
    @test (TETRA.vtk_name, TETRA.vtk_id, TETRA.nodes) == ("VTK_TETRA", 10, 4)
    @test VTKCellType(10) == TETRA && VTKCellTypes.nodes(VTKCellTypes.VTK_POLYGON) == -1
    for cells in (CELLS, MeshCells([10, 5], [1, 2, 3, 4, 2, 3, 5], [4, 7]))
        close(vtk_grid("mesh", POINTS, cells; vtkversion = :latest))
        found = vtk_open(file -> file.cells, "mesh.vtu")
        @test (found.types, found.offsets) == ([10, 5], [4, 7])
        @test found.connectivity == [1, 2, 3, 4, 2, 3, 5]
        @test (found[2].ctype, found[2].connectivity) == (TRIANGLE, [2, 3, 5])
    end
    for cells in (MeshCells(TRIANGLE, [1 2; 2 3; 3 5]), MeshCells(TRIANGLE, [1:3; 2:4], [3, 6]))
        geometry_options = (; points = (; store = :f32), cells = (; static = true))
        close(vtk_grid("triangles", POINTS, cells; geometry_options))
        @test vtk_open(file -> (eltype(file.points), file.cell_count), "triangles.vtu") ==
              (Float32, 2)
    end

    faces = ([1, 3, 2], [1, 2, 4], [2, 3, 4], [3, 1, 4])
    mixed = VTKPress.AbstractMeshCell[CELLS[2], VTKPolyhedron(1:4, faces...)]
    close(vtk_grid("polyhedron", POINTS, mixed))
    polyhedron = vtk_open(file -> file.cells[2], "polyhedron.vtu")
    @test polyhedron.connectivity == 1:4 && polyhedron.faces == faces

    kinds = (PolyData.Verts(), PolyData.Lines(), PolyData.Polys(), PolyData.Strips())
    close(vtk_grid("poly", POINTS, ([MeshCell(kinds[n], 1:n)] for n in 1:4)...))
    (; verts, lines, polys, strips) = vtk_open(file -> file.cells, "poly.vtp")
    @test [only(list).connectivity for list in (verts, lines, polys, strips)] == [1:n for n in 1:4]
end

@testset "time series" begin
    function add_step(pvd::VTKPress.CollectionFile, time)
        vtk_grid("step_$time", X, Y, Z) do vtk
            vtk["p"] = time * P
            pvd[time] = vtk
        end
    end
    @test paraview_collection(pvd -> add_step(pvd, 1), "run") == ["run.pvd", "step_1.vti"]
    paraview_collection(pvd -> add_step(pvd, 2), "run"; append = true)
    pvd = paraview_collection_load("run")
    collection_add_timestep(pvd, vtk_grid("step_3", X, Y, Z), 3)
    close(pvd)
    paraview_collection(pvd -> add_step(pvd, 4), "run"; restart = 3)
    vtk_open("run.pvd") do run
        @test (run.kind, length(run), run.times) == ("Collection", 3, [1, 2, 4])
        @test [Array(step["p"]) for step in run] == [P, 2P, 4P] && run[end]["p"] == 4P
    end

    mesh = vtk_grid(POINTS, CELLS; static_mesh = true)
    paraview_collection("mesh.vtu.series"; mode = :async) do series
        for time in 1:2
            mesh["t"] = fill(time, 5)
            series[time] = mesh
        end
    end
    @test vtk_open(run -> [step["t"][5] for step in run], "mesh.vtu.series") == [1, 2]
    @test vtk_write("out/last", mesh; mode = :borrow, create_folders = true) == "out/last.vtu"
    vtk_wait()
    @test isfile("out/last.vtu") && read_array("out/last.vtu", "t") == fill(2, 5)
end

@testset "multiblocks and pieces" begin
    files = vtk_multiblock("all") do vtm::VTKPress.MultiblockFile
        vtk_grid(add_fields, vtm, X, Y, Z)
        solids = multiblock_add_block(vtm, "solids")
        vtk_grid(solids, "wing", POINTS, CELLS)
        multiblock_add_block(solids, vtk_grid("apart", 2, 2), "plate")
    end
    @test files == ["all.vtm", "all_1.vti", "wing.vtu", "apart.vti"]
    vtk_open("all.vtm") do blocks
        @test blocks.kind == "vtkMultiBlockDataSet" && blocks.depths == [0, 0, 1, 1]
        @test blocks.names == ["", "solids", "wing", "plate"]
        @test blocks[1]["p"] == P && blocks["wing"].points == POINTS
    end
    scene = vtk_multiblock()
    vtk_grid(scene, "fluid", X, Y, Z)["p"] = P
    @test vtk_open(blocks -> Array(blocks["fluid"]["p"]), vtk_write("scene", scene)) == P

    extents = [(1:3, 1:NY, 1:NZ), (3:NX, 1:NY, 1:NZ)]
    for part in 1:2
        i = extents[part][1]
        pvtk_grid(vtk -> vtk["p"] = P[i, :, :], "whole", X[i], Y, Z; part, extents)
        vtk = pvtk_grid("parts", POINTS, CELLS; part, nparts = 2, ismain = part == 2,
                        ghost_level = 1)
        vtk["part"] = [part, part]
        close(vtk)
    end
    @test read_array("whole.pvti", "p") == P && read_array("parts.pvtu", "part") == [1, 1, 2, 2]
end

@testset "errors" begin
    failure = (@test_throws VTKPressError vtk_open("absent.vti")).value
    @test failure.status == :io && contains(failure.message, "absent.vti")
    @test_throws DimensionMismatch vtk_grid("wrong", 2, 2)["p", VTKPointData()] = 1:3
    @test_throws ArgumentError MeshCell(TRIANGLE, (1, 2))
    @test_throws ErrorException vtk_grid(_ -> error("stop"), "wrong", 2, 2)
    @test !isfile("wrong.vti")
end
