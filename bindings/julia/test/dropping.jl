# Closes, finalizes and drops objects in many orders, and then finds all memory and files released.
# lifetimes.jl runs it in a process of its own, with the library of counting.c.

using Random, VTKPress

blocks_in_use() = @ccall VTKPress.libvtkpress.blocks_in_use()::Clong
open_files() = length(readdir("/proc/self/fd"))

function make_and_drop(i, random)
    pvd, multiblock = paraview_collection("run$(i % 7)"), vtk_multiblock()
    vtk = vtk_grid(multiblock, zeros(3, 3), [MeshCell(VTKCellTypes.VTK_TRIANGLE, [1, 2, 3])])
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
    @assert length(only(block["text"])) == 10_000 && blocks_in_use() > 0
    finalized = Any[pvd, vtk.geometry.handle, file.handle, step.handle, block.handle]
    for (action, objects) in (finalize => finalized, close => Any[pvd, vtk, multiblock, file, step])
        foreach(action, shuffle(random, randsubseq(random, objects, 0.5)))
    end
end

files, random = open_files(), Xoshiro(1)
foreach(i -> make_and_drop(i, random), 1:300)
GC.gc()
VTKPress.destroy(VTKPress.shared_writer().context)
@assert blocks_in_use() == 0 "$(blocks_in_use()) blocks of memory have leaked"
@assert open_files() == files "$(open_files() - files) files are still open"
