# Collections, multiblocks, pieces and VTKHDF.

step_values(paths) = [values_in(judge(path), "point", "p")[1] for path in paths]

function add_step(collection, time, path = "step_$time")
    vtk_grid(path, 3, 2) do vtk
        vtk["p"] = fill(time, 6)
        collection[time] = vtk
    end
end

@testset "collections" begin
    files = paraview_collection(pvd -> foreach(time -> add_step(pvd, time), (0.5, 1.0)), "run")
    @test files == ["run.pvd", "step_0.5.vti", "step_1.0.vti"]
    @test judge("run.pvd") == Dict("times" => [0.5, 1], "files" => files[2:3])
    @test step_values(files[2:3]) == [0.5, 1]

    pvd = paraview_collection("run.pvd"; append = true)
    saved = vtk_grid("saved", 3, 2)
    close(saved)
    collection_add_timestep(pvd, saved, 2)
    @test judge("run.pvd")["times"] == [0.5, 1, 2] # It is valid while it is open.
    @test vtk_save(pvd) == ["run.pvd", "saved.vti"] && !isopen(pvd)
    paraview_collection_load(pvd -> add_step(pvd, 3), "run")
    @test judge("run.pvd")["times"] == [0.5, 1, 2, 3]
    paraview_collection(pvd -> add_step(pvd, 1.5), "run"; restart = 1)
    @test judge("run.pvd")["times"] == [0.5, 1.5]

    forgotten = paraview_collection("run")
    paraview_collection(pvd -> add_step(pvd, 7), "run")
    @test judge("run.pvd")["times"] == [7] && !isopen(forgotten)

    mkpath("out/steps")
    paraview_collection("out/run") do pvd
        add_step(pvd, 1, "out/steps/a")
        add_step(pvd, 2, abspath("out/b"))
        add_step(pvd, 3, "c")
    end
    @test judge("out/run.pvd")["files"] == ["steps/a.vti", "b.vti", "../c.vti"]
    symlink("out/steps", "link")
    paraview_collection(pvd -> add_step(pvd, 4), "link/run")
    @test step_values(joinpath.("out/steps", judge("link/run.pvd")["files"])) == [4]

    @test_throws "stop" paraview_collection(pvd -> (add_step(pvd, 1); error("stop")), "stopped")
    @test judge("stopped.pvd")["times"] == [1]
end

function write_steps(path; keywords...)
    mesh = vtk_grid(CUBE_POINTS, CELLS; static_mesh = true)
    paraview_collection(path; keywords...) do collection
        for time in get(keywords, :restart, 1):3
            mesh["p"] = fill(10.0 * time, 8)
            collection[time] = mesh
        end
    end
end

@testset "one dataset as many steps" begin
    for path in ("mesh.pvd", "mesh.vtu.series")
        @test write_steps(path; mode = :async) == [path]
        found = judge(path)
        @test (found["times"], step_values(found["files"])) == (1:3, [10, 20, 30])
        @test judge(found["files"][3])["points"] == vec(CUBE_POINTS)
    end
end

@testset "multiblocks" begin
    vtm = vtk_multiblock("all"; compress = false)
    vtk_grid(vtk -> vtk["p"] = 1:4, vtm, 2, 2)
    vtk_grid(vtm, "named", [0, 1.0], [0, 2.0])["p"] = 5:8
    group = multiblock_add_block(vtm, "solids")
    vtk_grid(multiblock_add_block(group), CUBE_POINTS, CELLS)
    multiblock_add_block(group, vtk_grid("apart", 3), "added")
    @test_throws "stop" vtk_grid(_ -> error("stop"), vtm, 2, 2)
    files = vtk_save(vtm)
    @test files == ["all.vtm", "all_1.vti", "named.vtr", "all_3_1_1.vtu", "apart.vti"] == close(vtm)
    @test !contains(read("named.vtr", String), "compressor")
    found = judge(files)
    @test found["names"] == ["", "named", "solids"]
    @test [values_in(block, "point", "p") for block in found["blocks"][1:2]] == [1:4, 5:8]
    solids = found["blocks"][3]
    @test solids["names"] == ["", "added"]
    @test solids["blocks"][1]["blocks"][1]["points"] == vec(CUBE_POINTS)

    files = paraview_collection("nested/run"; create_folders = true) do pvd
        vtk_multiblock("nested/step") do vtm
            vtk_grid(vtk -> vtk["p"] = 1:4, vtm, 2, 2)
            pvd[1] = vtm
        end
    end
    @test files == ["nested/run.pvd", "nested/step.vtm", "nested/step_1.vti"]
    @test judge(files)["files"] == ["step.vtm"]
    @test values_in(judge(files[2])["blocks"][1], "point", "p") == 1:4
end

@testset "pieces" begin
    files = map(1:2) do part
        pvtk_grid("flow", CUBE_POINTS .+ part, CELLS; part, nparts = 2, ghost_level = 1) do vtk
            vtk["p"] = fill(part, 8)
        end
    end
    @test files == [["flow.pvtu", "flow/flow_1.vtu"], ["flow/flow_2.vtu"]]
    found = judge("flow.pvtu")
    @test values_in(found, "point", "p") == repeat(1:2; inner = 8)
    @test found["points"] == [vec(CUBE_POINTS) .+ 1; vec(CUBE_POINTS) .+ 2]
    @test contains(read("flow.pvtu", String), "GhostLevel=\"1\"")

    xs, ys, whole = range(0.1, 2; length = 7), range(-1, 1; length = 5), rand(7, 5)
    extents = [(1:4, 1:3) (1:4, 3:5); (4:7, 1:3) (4:7, 3:5)]
    for (form, path) in ((identity, "out/grid.pvti"), (collect, "out/grid.pvtr")), part in 1:4
        is, js = extents[part]
        vtk = pvtk_grid(path, form(xs[is]), form(ys[js]); part, extents, ismain = part == 4)
        vtk["p"] = whole[is, js]
        @test (first(close(vtk)) == path) == (part == 4)
        part == 4 || continue
        found = judge(path)
        @test values_in(found, "point", "p") == vec(whole)
        @test found["points"] ≈ [c for y in ys for x in xs for c in (x, y, 0)]
        @test vtk_open(file -> Array(file["p"]), path) == whole
    end
    paraview_collection(pvd -> pvd[1] = pvtk_grid("a", 2; part = 1, extents = [(1:2,)]), "pieces")
    @test judge("pieces.pvd")["files"] == ["a.pvti"]
end

HAS_HDF5 && @testset "VTKHDF" begin
    p = rand(4, 3, 2)
    @test vtk_grid(vtk -> vtk["p"] = p, "image.vtkhdf", 4, 3, 2) == ["image.vtkhdf"]
    @test judge("image.vtkhdf")["PointData/p"] == vec(p)

    files = vtk_multiblock("blocks.vtkhdf") do multiblock
        vtk_grid(vtk -> vtk["p"] = 1:8, multiblock, "cube", CUBE_POINTS, CELLS)
    end
    @test files == ["blocks.vtkhdf"]
    @test [values for (name, values) in judge(files) if endswith(name, "PointData/p")] == [1:8]

    for keywords in ((;), (; restart = 2, mode = :async))
        write_steps("run.vtkhdf"; keywords...)
        found = judge("run.vtkhdf")
        @test found["Steps/Values"] == 1:3
        @test found["PointData/p"][found["Steps/PointDataOffsets/p"].+1] == [10, 20, 30]
        @test found["Points"] == vec(CUBE_POINTS)
    end

    # Replacing an array with other options changes the order of the arrays.
    mesh = vtk_grid(CUBE_POINTS, CELLS)
    paraview_collection("reordered.vtkhdf") do series
        mesh["a", keep_bits = 20] = fill(1.0, 8)
        mesh["b"] = fill(2.0, 8)
        series[1] = mesh
        mesh["a", keep_bits = 30] = fill(3.0, 8)
        series[2] = mesh
    end
    found = judge("reordered.vtkhdf")
    @test [found["PointData/$n"][found["Steps/PointDataOffsets/$n"].+1] for n in "ab"] ==
          [[1, 3], [2, 2]]

    @test paraview_collection(series -> add_step(series, 9), "ported.vtkhdf") == ["ported.vtkhdf"]
    @test judge("ported.vtkhdf")["PointData/p"] == fill(9, 6) && !isfile("step_9.vti")
end
