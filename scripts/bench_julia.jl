# julia --project=. scripts/bench_julia.jl [FOLDER] times a cube through vtk_grid() beside the same
# write from a C program, on two threads and in rounds whose order changes.
#
# It needs a C compiler, and a build: set VTKPRESS_PREFIX=build.

using Printf, Random, VTKPress

const ROUNDS = 61
const SIDE = 256

# For each line of its input, it writes the cube and prints the seconds that this took.
const C_SOURCE = raw"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vtkpress/vtkpress.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    const size_t count = SIDE * SIDE * SIDE;
    float *values = malloc(count * sizeof *values);
    vtkp_context *context;
    if (argc != 2 || !values || fread(values, sizeof *values, count, stdin) != count ||
        vtkp_context_create(&context) || vtkp_set_options(context, "threads=2"))
        return 1;
    while (getchar() != EOF) {
        const double start = now();
        vtkp_dataset *grid;
        vtkp_image_create(context, (int64_t[]){ SIDE, SIDE, SIDE }, NULL, NULL, &grid);
        vtkp_array p = vtkp_packed(VTKP_FLOAT32, values, (int64_t)count, 1);
        vtkp_add_point_array(grid, "p", &p);
        if (vtkp_write(context, grid, argv[1]) != VTKP_OK)
            return 1;
        vtkp_dataset_destroy(grid);
        printf("%.6f\n", now() - start);
        fflush(stdout);
    }
    return 0;
}
"""

function start_c_program(folder::String, path::String, cube::Array{Float32,3})::Base.Process
    program, library = joinpath(folder, "cube"), VTKPress.libvtkpress
    headers = joinpath(dirname(@__DIR__), "include")
    compile = `cc -O2 -DSIDE=$SIDE -I$headers -o $program -x c - -x none $library
               -Wl,-rpath,$(dirname(library))`
    run(pipeline(compile; stdin = IOBuffer(C_SOURCE)))
    process = open(`$program $path`, "r+")
    write(process, cube)
    return process
end

function write_in_block(path::String, cube::Array{Float32,3})::Vector{String}
    vtk_grid(path, size(cube)...; threads = 2) do vtk
        vtk["p"] = cube
    end
end

function write_and_close(path::String, cube::Array{Float32,3}; keywords...)::Vector{String}
    vtk = vtk_grid(path, size(cube)...; threads = 2, keywords...)
    vtk["p"] = cube
    return close(vtk)
end

median(values::Vector{Float64})::Float64 = sort(values)[(end+1)÷2]

function main(folder::String)::Nothing
    Random.seed!(1)
    cube, path = rand(Float32, SIDE, SIDE, SIDE), joinpath(folder, "cube.vti")
    c_program = start_c_program(folder, path, cube)
    writers = [
        "C" => () -> (println(c_program); parse(Float64, readline(c_program))),
        "do-block" => () -> @elapsed(write_in_block(path, cube)),
        "close, copy = false" => () -> @elapsed(write_and_close(path, cube; copy = false)),
        "close, which copies" => () -> @elapsed(write_and_close(path, cube)),
    ]
    # This first round compiles, and shows that all do the same work.
    allequal((writer(); read(path)) for (_, writer) in writers) || error("the files differ")
    seconds = Dict(name => Float64[] for (name, _) in writers)
    for _ in 1:ROUNDS, (name, writer) in shuffle(writers)
        rm(path)
        sleep(0.02) # OpenMP's threads spin for a while, which would slow the other process.
        push!(seconds[name], writer())
    end
    close(c_program)
    println("$SIDE^3 random Float32 on two threads: median ms of $ROUNDS rounds, and against C")
    for (name, _) in writers
        time = median(seconds[name])
        @printf("  %-22s %7.1f %6.2f\n", name, 1e3 * time, time / median(seconds["C"]))
    end
    return nothing
end

mktempdir(main, abspath(get(ARGS, 1, ".")))
