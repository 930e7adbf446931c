# Writes in the background, and from several tasks.

@testset "mode $mode" for mode in (:async, :hybrid)
    p = zeros(20, 20)
    paraview_collection("run"; mode) do pvd
        for step in 1:5
            p .= step
            vtk_grid(vtk -> (vtk["p"] = p; pvd[step] = vtk), "step$step", 20, 20)
        end
    end
    found = judge("run.pvd")
    @test [values_in(judge(file), "point", "p") for file in found["files"]] == fill.(1:5, 400)
end

# The background thread cannot open this file until it is read, so later writes stay queued.
function hold_up_background()
    run(`mkfifo gate.vti`)
    close(vtk_grid("gate", 2; mode = :async))
    return () -> (run(pipeline(`cat gate.vti`, devnull)); vtk_wait(); rm("gate.vti"))
end

@noinline function write_temporary(path, value)
    data = fill(Float32(value), 100, 100)
    vtk_grid(vtk -> vtk["p"] = data, path, 100, 100; mode = :borrow)
    return WeakRef(data.ref.mem)
end

@testset "borrowed arrays live as long as their write, and no longer" begin
    resume = hold_up_background()
    memories = [write_temporary("borrowed$i", i) for i in 1:3]
    GC.gc()
    @test !any(memory -> isnothing(memory.value), memories) && !isfile("borrowed1.vti")
    resume()
    @test [values_in(judge("borrowed$i.vti"), "point", "p") for i in 1:3] == fill.(1:3, 10_000)
    GC.gc()
    @test all(memory -> isnothing(memory.value), memories)

    for _ in 1:20
        vtk_write_array("bounded", rand(1000); mode = :borrow, background_memory = "20K")
    end
    @test length(VTKPress.shared_writer().borrowed) <= 2
    vtk_wait()
end

@testset "files land in order" begin
    vtk_write_array("same", fill(1, 1_000_000); mode = :async, level = 6)
    vtk_write_array("same", [2, 2])
    @test values_in(judge("same.vti"), "point", "array") == [2, 2]
    vtk_write_array("same", fill(3, 1_000_000); mode = :async, level = 6)
    @test vtk_open(file -> file["array"][end], "same.vti") == 3
end

@testset "a failure is thrown once, by a later call" begin
    vtk_write_array("missing/a", [1, 2]; mode = :async)
    @test_throws r"in the background: .*missing/a.vti" vtk_wait()
    @test isnothing(vtk_wait())
    vtk_write_array("missing/a", [1, 2]; mode = :async)
    vtk = vtk_grid("next", 2)
    @test_throws "missing/a.vti" close(vtk)
    @test close(vtk) == ["next.vti"] && isfile("next.vti")
end

@testset "a collection that is dropped does not swallow a failure" begin
    pvd = paraview_collection("dropped")
    vtk_write_array("missing/a", [1, 2]; mode = :async)
    finalize(pvd)
    @test_throws "missing/a.vti" vtk_wait()
    finalize(pvd)
    @test !isopen(pvd)
end

@testset "tasks write and read side by side" begin
    shared = rand(50, 50, 20)
    vtk_write_array("shared", shared)
    file = vtk_open("shared.vti")
    tasks = map(1:8) do i
        Threads.@spawn for _ in 1:5
            vtk_write_array("task$i", file["array"][:, :, i]; mode = i > 6 ? :async : :sync)
        end
    end
    foreach(wait, tasks)
    vtk_wait()
    @test all(i -> values_in(judge("task$i.vti"), "point", "array") == vec(shared[:, :, i]), 1:8)
end
