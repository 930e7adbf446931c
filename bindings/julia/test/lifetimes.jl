# Objects may be dropped in any order, also at exit and with writes in flight.

@testset "nothing leaks" begin
    # The package loads this library instead, and finds all other functions behind it.
    counting, library = joinpath(mkpath("counting/lib"), "libvtkpress.so"), VTKPress.libvtkpress
    run(`cc -shared -fPIC -I$ROOT/include -o $counting $(@__DIR__)/counting.c $library
         -Wl,-rpath,$(dirname(library))`)
    script = "include($(repr(joinpath(@__DIR__, "dropping.jl"))))"
    @test withenv(() -> run_script(script), "VTKPRESS_PREFIX" => abspath("counting")) == (0, "")
end

@testset "an array outlives its reader, and a view its array" begin
    vtk = vtk_grid("resized", 10_000; copy = false)
    let data = collect(1.0:10_000)
        vtk["p"] = data
        resize!(data, 1_000_000)
    end
    paraview_collection(pvd -> (GC.gc(); fill(-1.0, 10_000); pvd[1] = vtk), "outlived")
    lazy = vtk_open("outlived.pvd")[1]["p"]
    GC.gc()
    @test Array(lazy) == values_in(judge("resized.vti"), "point", "p") == 1:10_000
end

@testset "at exit" begin
    status, output = run_script(
        """
        atexit(() -> vtk_write_array("last", [1.0, 2.0]; mode = :async))
        using VTKPress
        pvd = paraview_collection("unclosed"; mode = :borrow, level = 6)
        series = $HAS_HDF5 ? paraview_collection("unclosed.vtkhdf"; mode = :async) : pvd
        for time in 1:3, collection in unique([pvd, series])
            vtk = vtk_grid(100, 100, 10)
            vtk["p"] = fill(time / 2, 100, 100, 10)
            collection[time] = vtk
        end
        unwritten = vtk_grid("unwritten", 2)
        """,
    )
    @test (status, output) == (0, "")
    found = judge("unclosed.pvd")
    @test found["times"] == 1:3 && all(==(1.5), values_in(judge(found["files"][3]), "point", "p"))
    HAS_HDF5 && @test judge("unclosed.vtkhdf")["Steps/Values"] == 1:3
    @test values_in(judge("last.vti"), "point", "array") == [1, 2] && !isfile("unwritten.vti")

    status, output = run_script("""using VTKPress; close(vtk_grid("absent/a", 2; mode = :async))""")
    @test status == 1 && contains(output, "absent/a.vti")

    # Another thread is in the middle of a write to a pipe, and holds a reader's lock as a read
    # does. Finalizers run last to first, so the pipe is emptied after those of the package.
    run(`mkfifo pipe.vti`)
    status, output = run_script(
        """
        last_to_go = finalizer(Ref(0)) do _
            ccall(:system, Cint, (Cstring,), "cat pipe.vti > busy.vti")
            Core.println(isopen(file), " ", isopen(vtk))
        end
        using VTKPress
        file = vtk_open("last.vti")
        vtk = vtk_grid(100_000; compress = false, block_size = "4K", threads = 2)
        vtk["a"] = 1:100_000
        vtk["b"] = 2:100_001
        Threads.@spawn @lock VTKPress.lock_of(file.handle.session) vtk_write("pipe.vti", vtk)
        # Opening the pipe returns once the write has begun, and this end stays open.
        @ccall gc_safe = true open("pipe.vti"::Cstring, 0::Cint)::Cint
        """;
        threads = "2,1",
    )
    @test (status, output) == (0, "true true\n")
    @test values_in(judge("busy.vti"), "point", "b") == 2:100_001
end
