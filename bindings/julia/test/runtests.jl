# Tests the VTKPress of the active project; scripts/test-julia installs one and runs this.
# Arguments choose among the files below.

using LinearAlgebra, Random, Test, TOML, VTKPress

include("support.jl")

const FILES =
    split("grids arrays copying indexes background reading errors lifetimes docs releases lint")

@testset verbose = true "VTKPress" begin
    @testset "$name" for name in (isempty(ARGS) ? FILES : ARGS)
        Random.seed!(1)
        mktempdir(folder -> cd(() -> include(joinpath(@__DIR__, "$name.jl")), folder))
    end
end
close(JUDGE)
