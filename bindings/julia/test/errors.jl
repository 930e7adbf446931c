# Wrong input is refused with its cause, and loses nothing.

@testset "wrong grids" begin
    points = rand(3, 5)
    line, polygon = MeshCell(PolyData.Lines(), 1:2), MeshCell(PolyData.Polys(), 1:3)
    for (arguments, keywords, cause) in Any[
        ((), (;), "one to three"),
        ((2, 2, 2, 2), (;), "one to three"),
        ((2, 1:3), (;), "not (Int64, UnitRange{Int64})"),
        ((-1, 2), (;), "-1"),
        ((1:2, 1:2), (; origin = (1, 1)), "'origin' does not apply"),
        ((2, 2), (; spacing = (1, NaN)), "spacing"),
        ((2, 2), (; extent = (1:3, 1:2)), "does not fit 2×2 points"),
        ((2, 2), (; direction = [1 0; 0 1]), "3×3"),
        ((2, 2), (; rel_eror = 1), "unknown option 'rel-eror'"),
        ((2, 2), (; codec = :zip), "option 'codec'"),
        ((2, 2), (; codec = "none level=3"), "one word"),
        ((2, 2), (; codec = "", threads = 1), "one word"),
        ((2, 2), (; dry_run = true), "'dry_run' is only for converting"),
        ((2, 2), (; skip_unreadable = true), "'skip_unreadable' is only for converting"),
        ((2, 2), (; compress = 99), "option 'level'"),
        ((points, CELLS), (; geometry_options = (; static = true)), "options for each array"),
        ((points, CELLS), (; geometry_options = (; point = (; static = true))), "'point'"),
        ((rand(2, 3), rand(3, 2)), (;), "the points: the components have the sizes"),
        ((points', CELLS), (;), "1 to 3 coordinates"),
        ((points[:, 1:4], CELLS), (;), "cell 1"),
        ((points, [MeshCell(TRIANGLE, (0, 1, 2))]), (;), "cell 0"),
        ((points, [MeshCell(TRIANGLE, (1, 2, 2^32 + 3))]), (;), "cell 0"),
        ((points, [line, polygon]), (;), "a vector of its own"),
        ((points, [line, CELLS[1]]), (;), "a vector of its own"),
        ((points, [line], [line]), (;), "another kind"),
        ((points, CELLS, CELLS), (;), "another kind"),
    ]
        @test_throws cause close(vtk_grid("wrong", arguments...; keywords...))
    end
    @test_throws "has 3 points, not 2" MeshCell(TRIANGLE, (1, 2))
    @test_throws "needs 3 rows" MeshCells(TRIANGLE, ones(Int, 4, 3))
    @test_throws "ends at 2" MeshCells(TRIANGLE, [1, 2, 3], [2])
    @test_throws "unknown cell type 99" VTKCellType(99)
    @test_throws "names no file" vtk_grid("", 2)
    @test_throws "need 'extents'" pvtk_grid("wrong", 2, 2; part = 1, nparts = 2)
    @test_throws "no part 3 among 2" pvtk_grid("wrong", points, CELLS; part = 3, nparts = 2)
    @test_throws "give the options to" vtk_grid(vtk_multiblock(), 2; rel_error = 0.1)
    @test_throws "only for converting" vtk_write("wrong", vtk_grid(2); dry_run = true)
    @test_throws "only for converting" vtk_multiblock("wrong"; dry_run = true)
    @test_throws "only for converting" paraview_collection("wrong"; dry_run = true)
    @test_throws "say append = true" paraview_collection("wrong"; restart = true)
    @test isempty(readdir())
end

@testset "wrong arrays leave the file as it was" begin
    vtk = vtk_grid("kept", 5, 3)
    vtk["p", component_names = "kept"] = 1:15
    vtk["s"] = fill("kept", 15)
    for (data, keywords, cause) in Any[
        (rand(3, 5), (;), "3×5 values do not fit 5×3 points"),
        (VTKPress.computed(identity, Float64, 3, 5), (;), "3×5 values do not fit 5×3 points"),
        (rand(5, 3, 2), (;), "components come first"),
        (rand(15, 3), (;), "components come first"),
        (rand(ComplexF64, 15), (;), "array 'NAME': VTK has no type for ComplexF64"),
        ([missing; 1:14], (;), "VTK has no type"),
        (Dict(), (;), "is no array"),
        ((), (;), "a tuple must hold"),
        ((rand(15), rand(14)), (;), "sizes (15,), (14,)"),
        ([ones(i) for i in 1:15], (;), "one length"),
        ("a\0b", (;), "NUL"),
        (rand(2, 15), (; component_names = ("x",)), "1 names, 2 components"),
        (rand(15), (; codec = :none), "not on an array"),
        (rand(15), (; component_names = "a\0b"), "NUL"),
        (2:16, (; abs_error = 1), "for floats"),
        (fill("new", 15), (; abs_error = 1), "for floats"),
        (VTKPress.padded(rand(4, 15)), (;), "'NAME'"),
    ], name in ("new", "p", "s")
        @test_throws replace(cause, "NAME" => name) setindex!(vtk, data, name; keywords...)
    end
    @test_throws "point array 'p'" vtk["p", VTKPointData()] = ["too few"]
    surface = vtk_surface("surface", 1:5, 1:3, rand(5, 3))
    @test_throws "3×5 values do not fit 5×3 points" surface["p"] = rand(3, 5)
    @test_throws "array 'p': 14 values do not fit 5×3 points" vtk["p", VTKPointData()] = 1:14
    @test_throws VTKPressError vtk[""] = 1:15
    @test_throws "unknown attribute 'Colors'" vtk[VTKPointData()] = "Colors" => "p"
    @test_throws "given as pairs" vtk[VTKPointData()] = ("Scalars", "p")
    vtk[VTKPointData()] = "Scalars" => "later"
    @test_throws "'later': there is no such array" close(vtk)
    vtk[VTKPointData()] = "Scalars" => "p"
    found = judge(close(vtk))
    @test keys(found["point"]) == Set(["p", "s"]) && isempty(found["field"])
    @test values_in(found, "point", "p") == 1:15 && found["point"]["p"]["names"] == ["kept"]
    @test values_in(found, "point", "s") == fill("kept", 15)
    @test_throws "kept.vti is closed" vtk["q"] = 1:15
end

@testset "no step or block overwrites another" begin
    write_step(pvd, time) = vtk_grid(vtk -> (vtk["p"] = [time, time]; pvd[time] = vtk), "step", 2)
    paraview_collection("steps") do pvd
        write_step(pvd, 1)
        @test_throws "step.vti is the step at time 1" write_step(pvd, 2)
    end
    @test judge("steps.pvd")["times"] == [1] && values_in(judge("step.vti"), "point", "p") == [1, 1]

    paraview_collection("closed") do pvd
        closed_step() = (vtk = vtk_grid("closed", 2); close(vtk); vtk)
        unchanging = closed_step()
        pvd[1] = unchanging
        pvd[2] = unchanging
        @test_throws "closed.vti is the step at time 2" pvd[3] = closed_step()
    end
    @test judge("closed.pvd")["times"] == [1, 2]

    files = vtk_multiblock("walls") do vtm
        vtk_grid(vtk -> vtk["p"] = [1, 1], multiblock_add_block(vtm, "left"), "wall", 2)
        right = multiblock_add_block(vtm, "right")
        @test_throws "wall.vti is the file of another block" vtk_grid(identity, right, "wall", 2)
        @test_throws "stop" vtk_grid(_ -> error("stop"), vtm, 2)
        vtk_grid(identity, vtm, 2) # It takes the number of the one that has failed.
    end
    @test files == ["walls.vtm", "wall.vti", "walls_3.vti"]
    @test values_in(judge("wall.vti"), "point", "p") == [1, 1]
end

@testset "failures of files" begin
    before = read("kept.vti")
    @test_throws "stop" vtk_grid(vtk -> (vtk["p"] = 1:2; error("stop")), "kept", 2)
    @test read("kept.vti") == before

    vtk = vtk_grid("folder/a", 2)
    failure = (@test_throws VTKPressError close(vtk)).value
    @test failure.status == :io && contains(failure.message, "folder/a.vti")
    mkdir("folder")
    @test close(vtk) == ["folder/a.vti"]

    paraview_collection("run") do pvd
        pvd[2] = vtk
        @test_throws "time 1 does not come after" pvd[1] = vtk
        pvd[3] = vtk
    end
    @test judge("run.pvd")["times"] == [2, 3]

    @test_throws "absent.vti" vtk_open("absent.vti")
    write("text.vti", "no XML")
    @test (@test_throws VTKPressError vtk_open("text.vti")).value.status == :data
end
