# The code of the manual runs, one block after another, and VTK opens what it writes.

page = read(joinpath(@__DIR__, "../../../docs/julia.md"), String)
blocks = [found[1] for found in eachmatch(r"```julia\n(.*?)```"s, page)]
manual = Module()

@testset "block $i" for (i, code) in enumerate(blocks)
    contains(code, ".vtkhdf") && !HAS_HDF5 && continue
    @test_nowarn include_string(manual, code)
end

@testset "its files" begin
    paths = files_below(".")
    @test length(paths) > length(blocks)
    @test all(path -> !isempty(judge(path)), paths)
    @test values_in(judge("flow.vti"), "point", "pressure") == vec(invokelatest(() -> manual.p))
end
