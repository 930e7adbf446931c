# Each way to give a geometry leads to the points and cells that VTK finds.

points_of(x, y, z) = [c for k in z for j in y for i in x for c in (i, j, k)]
judge_grid(arguments...; keywords...) = judge(close(vtk_grid("grid", arguments...; keywords...)))
cells_in(found) = [(cell["type"], cell["ids"]) for cell in found["cells"]]

@testset "images" begin
    @test vtk_grid(identity, "sizes", 2, 3, 4) == ["sizes.vti"]
    @test judge("sizes.vti")["points"] == points_of(0:1, 0:2, 0:3)
    @test judge_grid((2, 3))["points"] == points_of(0:1, 0:2, 0)
    @test judge_grid(3)["points"] == points_of(0:2, 0, 0)
    @test judge_grid(2, 3; origin = (1, 2), spacing = [0.5, 2])["points"] ==
          points_of([1, 1.5], 2:2:6, 0)
    found = judge_grid(1:3, 0:0.25:1, LinRange(2, 3, 3))
    @test found["kind"] == "vtkImageData"
    @test found["points"] == points_of(1:3, 0:0.25:1, 2:0.5:3)
    @test judge_grid(3:-1:1, range(5, 5, 1))["points"] == points_of(3:-1:1, 5, 0)
    found = judge_grid(5:7, 1:2; extent = (11:13, 1:2))
    @test found["extent"] == [10, 12, 0, 1, 0, 0]
    @test found["points"] == points_of(5:7, 1:2, 0)
    turn = [0 -1 0; 1 0 0; 0 0 1]
    @test judge_grid(2, 1, 1; direction = turn)["points"] == [0, 0, 0, 0, 1, 0]
    found = judge_grid(5:6, 0:0; direction = turn, extent = (3:4, 1:1))
    @test found["points"] == [5, 0, 0, 5, 1, 0]
end

@testset "rectilinear grids" begin
    x, y, z = [0, 0.1, 0.5], Float32[1, 3], [2, 5, 7, 8]
    found = judge_grid(x, y, z)
    @test found["kind"] == "vtkRectilinearGrid"
    @test found["points"] == points_of(x, y, z)
    @test judge_grid((x, 0:0.5:1))["points"] == points_of(x, 0:0.5:1, 0)
end

@testset "structured grids" begin
    xyz = rand(3, 2, 3, 4)
    x, y, z = (xyz[c, :, :, :] for c in 1:3)
    for geometry in Any[(xyz,), (x, y, z), (SVector.(tuple.(x, y, z)),)]
        found = judge_grid(geometry...)
        @test (found["kind"], found["extent"]) == ("vtkStructuredGrid", [0, 1, 0, 2, 0, 3])
        @test found["points"] == vec(xyz)
    end
    plane = vec([xyz[1:2, :, :, 1]; zeros(1, 2, 3)])
    @test judge_grid(xyz[1:2, :, :, 1])["points"] == plane
    @test judge_grid(x[:, :, 1], y[:, :, 1])["points"] == plane
end

@testset "unstructured grids" begin
    points = rand(3, 5)
    x, y, z = (points[c, :] for c in 1:3)
    expected = [(5, [1, 4, 2]), (9, [2, 4, 3, 5])]
    for geometry in Any[(points,), (x, y, z), (SVector.(tuple.(x, y, z)),), ([x y z]',)]
        found = judge_grid(geometry..., CELLS)
        @test found["kind"] == "vtkUnstructuredGrid"
        @test (found["points"], cells_in(found)) == (vec(points), expected)
    end
    @test judge_grid(x, y, CELLS)["points"] == vec([x y 0z]')
    @test judge_grid(x, CELLS)["points"] == vec([x 0y 0z]')
    @test judge_grid(1:5, 1:5, CELLS)["points"] == vec([1:5 1:5 0z]')
    for cells in Any[
        [MeshCell(TRIANGLE, (1, 4, 2)), MeshCell(QUAD, Int32[2, 4, 3, 5])],
        Any[CELLS...],
        MeshCells([5, 9], Int16[1, 4, 2, 2, 4, 3, 5], [3, 7]),
    ]
        @test cells_in(judge_grid(points, cells)) == expected
    end
    triangles = [(5, [1, 2, 3]), (5, [3, 4, 5])]
    @test cells_in(judge_grid(points, MeshCells(TRIANGLE, [1 2 3; 3 4 5]'))) == triangles
    @test cells_in(judge_grid(points, MeshCells(TRIANGLE, [1, 2, 3, 3, 4, 5], 3:3:6))) == triangles
    @test isempty(judge_grid(points, MeshCell[])["cells"])
    @test isempty(judge_grid(zeros(3, 0), MeshCell[])["points"])

    found = judge_grid(CUBE_POINTS, [CELLS[1], VTKPolyhedron(1:8, CUBE_FACES...)])
    @test [cell["type"] for cell in found["cells"]] == [5, 42]
    @test found["cells"][2]["faces"] == collect.(CUBE_FACES)

    curved = [MeshCell(VTKCellTypes.VTK_LAGRANGE_HEXAHEDRON, 1:27)]
    @test cells_in(judge_grid(rand(3, 27), curved; vtkversion = :latest)) == [(72, 1:27)]
    @test_throws "vtkversion = :latest" vtk_grid("old", rand(3, 27), curved)
end

@testset "polygonal data" begin
    points = rand(3, 9)
    polys = [MeshCell(PolyData.Polys(), i:(i+4)) for i in 1:2]
    lines = [MeshCell(PolyData.Lines(), (1, 5, 9))]
    verts = [MeshCell(PolyData.Verts(), [7])]
    strips = MeshCells(PolyData.Strips(), reshape(1:4, 4, 1))
    found = judge(vtk_grid(vtk -> vtk["id"] = 1:5, "poly", points, polys, strips, lines, verts))
    @test found["kind"] == "vtkPolyData"
    @test cells_in(found) == [(1, [7]), (4, [1, 5, 9]), (7, 1:5), (7, 2:6), (6, 1:4)]
    @test values_in(found, "cell", "id") == 1:5
    @test judge_grid(points, empty(lines))["kind"] == "vtkPolyData"
end

@testset "cell types are VTK's, and the library's" begin
    header = read(joinpath(ROOT, "include/vtkpress/vtkpress.h"), String)
    listed = eachmatch(r"VTKP_(\w+) = (\d+)", match(r"enum vtkp_cell_type \{[^}]*", header).match)
    @test [("VTK_$(m[1])", parse(Int, m[2])) for m in listed] ==
          [(type.vtk_name, type.vtk_id) for type in VTKCellTypes.ALL]
    @test all(type -> ask("cell_type", type.vtk_name)["id"] == type.vtk_id, VTKCellTypes.ALL)
    cells = [MeshCell(t, 1:VTKCellTypes.nodes(t)) for t in VTKCellTypes.ALL if t.nodes > 0]
    found = judge_grid(rand(3, 27), cells)
    @test cells_in(found) == [(c.ctype.vtk_id, c.connectivity) for c in cells]
end

@testset "paths, and what closing returns" begin
    vtk = vtk_grid("step_0.5", 2, 2)
    @test isopen(vtk) && !isfile("step_0.5.vti")
    @test repr(vtk) == "VTK file 'step_0.5.vti' (ImageData, open)"
    @test vtk_save(vtk) == close(vtk) == ["step_0.5.vti"]
    @test !isopen(vtk) && isfile("step_0.5.vti")
    @test close(vtk_grid("Größe 温度.vti", 2)) == ["Größe 温度.vti"]
    for path in ("other.vtu", "legacy.vtk")
        @test (@test_logs (:warn,) close(vtk_grid(path, 2))) == ["$path.vti"]
    end
    @test judge(close(vtk_grid("new/folder/a", 2; create_folders = true)))["kind"] == "vtkImageData"
end

@testset "encodings" begin
    p = repeat(rand(10), 100)
    for (keywords, format, is_compressed) in Any[
        ((;), "appended", true),
        ((; compress = false), "appended", false),
        ((; compress = 9, parallel_compression = true), "appended", true),
        ((; compress = 0, ascii = true), "appended", false),
        ((; append = false), "binary", true),
        ((; append = false, ascii = true), "ascii", false),
        ((; codec = :none, encoding = "inline", threads = 1, sync = true), "binary", false),
    ]
        files = vtk_grid(vtk -> vtk["p"] = p, "encoded", 1000; keywords...)
        text = read("encoded.vti", String)
        @test values_in(judge(files), "point", "p") == p
        @test contains(text, "format=\"$format\"")
        @test contains(text, "compressor=") == is_compressed
    end
end

@testset "a dataset's keywords override those of its multiblock" begin
    add_array(vtk) = vtk["p"] = repeat(1.0:10, 100)
    bytes_alone(keywords) = read(only(vtk_grid(add_array, "alone", 1000; keywords...)))
    levels = [(; compress) for compress in Any[true, false, 0, 6]]
    for choices in (levels, [(; append = true), (; append = false)]), outer in choices
        vtm = vtk_multiblock("outer"; outer...)
        for inner in choices
            @test read(only(vtk_grid(add_array, vtm, 1000; inner...))) == bytes_alone(inner)
        end
    end
end

@testset "arrays and surfaces in one call" begin
    u, v = rand(3, 4), rand(Float32, 3, 4)
    @test values_in(judge(vtk_write_array("one", u)), "point", "array") == vec(u)
    @test keys(judge(vtk_write_array("one", u, "u"))["point"]) == Set(["u"])
    found = judge(vtk_write_array("two", (u, v), ("u", "v")))
    @test (found["extent"], values_in(found, "point", "v")) == ([0, 2, 0, 3, 0, 0], vec(v))

    files = vtk_surface("surface", 1:3, 0:0.5:1.5, u) do vtk
        vtk["height"] = u
        vtk["slope"] = u[1:2, 1:3]
    end
    found = judge(files)
    @test found["points"] == [c for j in 1:4 for i in 1:3 for c in (i, (j - 1) / 2, u[i, j])]
    @test cells_in(found)[[1, end]] == [(9, [1, 2, 5, 4]), (9, [8, 9, 12, 11])]
    @test values_in(found, "point", "height") == vec(u)
    @test values_in(found, "cell", "slope") == vec(u[1:2, 1:3])
    @test judge(close(vtk_surface("bent", u, 2u, 3u)))["points"] == vec([1, 2, 3] .* vec(u)')
end
