# What earlier releases promised still holds. Nothing under tests/releases may change to pass.

include("public_names.jl")

has_julia(release) = isdir(release) && VersionNumber(basename(release)) >= v"1.1"
releases = filter(has_julia, readdir(joinpath(ROOT, "tests/releases"); join = true))
@test !isempty(releases)

@testset "release $(basename(release))" for release in releases
    listed = readlines(joinpath(release, "julia.txt"))
    @test !isempty(listed) && isempty(setdiff(listed, public_names()))
    programs = filter(endswith(".jl"), readdir(joinpath(release, "programs"); join = true))
    @test !isempty(programs)
    @testset "$(basename(program))" for program in programs
        contains(read(program, String), ".vtkhdf") && !HAS_HDF5 && continue
        cd(mktempdir(pwd())) do
            Base.include(Module(), program)
            @test all(path -> !isempty(judge(path)), files_below("."))
        end
    end
end
