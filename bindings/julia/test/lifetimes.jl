# Objects may be dropped in any order, also at exit and with writes in flight.

"Gives the bytes that glibc's malloc has handed out."
function bytes_in_use()
    foreach(_ -> GC.gc(), 1:2)
    counts = @ccall mallinfo2()::NTuple{10,Csize_t}
    return Int(counts[5] + counts[8])
end

open_files() = length(readdir("/proc/self/fd"))

function make_and_drop(i)
    pvd, multiblock = paraview_collection("run$(i % 7)"), vtk_multiblock()
    vtk = vtk_grid(multiblock, CUBE_POINTS, CELLS)
    vtk["text"] = "x"^10_000
    pvd[1] = multiblock
    vtk_write("borrowed", vtk; mode = :borrow)
    try
        vtk_open("absent.vtu")
    catch
    end
    file = vtk_open("run$(i % 7).pvd")
    step = file[1]
    block = step[1]
    @assert length(only(block["text"])) == 10_000
    # Some are finalized now in a random order, some are closed, and the rest is only dropped.
    for object in shuffle(Any[pvd, vtk.geometry.handle, file.handle, step.handle, block.handle])
        rand(Bool) && finalize(object)
    end
    foreach(object -> rand(Bool) && close(object), shuffle(Any[pvd, vtk, multiblock, file, step]))
end

@testset "nothing leaks" begin
    foreach(make_and_drop, 1:30)
    bytes, files = bytes_in_use(), open_files()
    foreach(make_and_drop, 1:300)
    # The smallest object, a context, takes over 1,000 bytes.
    @test bytes_in_use() - bytes < 300 * 500
    @test open_files() == files
end

@testset "an array outlives its reader, and a view its array" begin
    vtk = vtk_grid("resized", 10_000; copy = false)
    let data = collect(1.0:10_000)
        vtk["p"] = data
        resize!(data, 1_000_000)
    end
    paraview_collection(pvd -> (GC.gc(); fill(-1.0, 10_000); pvd[1] = vtk), "outlived")
    stored = vtk_open("outlived.pvd")[1]["p"]
    GC.gc()
    @test Array(stored) == values_in(judge("resized.vti"), "point", "p") == 1:10_000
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

    status, output = run_script(
        """
        using VTKPress
        vtk = vtk_grid(200, 200, 50)
        vtk["p"] = rand(200, 200, 50)
        file = vtk_open(vtk_write("busy", vtk))
        rounds = Channel(Inf)
        Threads.@spawn while true put!(rounds, vtk_write("busier", vtk)) end
        Threads.@spawn while true Array(file["p"]); yield() end
        foreach(_ -> take!(rounds), 1:3)
        """;
        threads = "2,1",
    )
    @test (status, output) == (0, "")
end
