# Julia's package manager runs this file, from this fixed place, when it installs VTKPress.
include("../bindings/julia/build.jl")
