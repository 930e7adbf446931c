# Compiles the shared libraries into build-julia/lib, unless VTKPRESS_PREFIX names others.

const SOURCE = dirname(dirname(@__DIR__))
const BUILD = joinpath(SOURCE, "build-julia")

function build_libraries()::Nothing
    isnothing(Sys.which("cmake")) &&
        error("VTKPress needs CMake, a C compiler, zlib and expat; or set VTKPRESS_PREFIX")
    arguments = Base.shell_split(get(ENV, "VTKPRESS_CMAKE_ARGS", ""))
    run(`cmake -S $SOURCE -B $BUILD -DVTKP_BUILD_PROGRAMS=OFF -DVTKP_BUILD_TESTS=OFF
         -DVTKP_WITH_MPI=OFF -DVTKP_WITH_FORTRAN=OFF $arguments`)
    jobs = get(ENV, "CMAKE_BUILD_PARALLEL_LEVEL", string(Sys.CPU_THREADS))
    run(`cmake --build $BUILD --parallel $jobs`)
    return nothing
end

isempty(get(ENV, "VTKPRESS_PREFIX", "")) && build_libraries()
