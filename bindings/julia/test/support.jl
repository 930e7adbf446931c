# The judge, and stand-ins for the array types of other packages.

const ROOT = abspath(dirname(pathof(VTKPress)), "..", "..", "..")
const PYTHON = get(ENV, "PYTHON", "/usr/bin/python3")
const JUDGE = open(addenv(`$PYTHON $(@__DIR__)/judge.py`, "PYTHONUTF8" => "1"), "r+")

function ask(command, argument)
    println(JUDGE, command, " ", argument)
    reply = TOML.parse(readuntil(JUDGE, "\nend\n"))
    isempty(reply["complaint"]) || error("$argument: $(reply["complaint"])")
    return reply["answer"]
end

"Gives what VTK finds in a file, or in the first of a list."
judge(path::String) = ask("read", abspath(path))
judge(paths::Vector{String}) = judge(first(paths))

files_below(root) =
    [joinpath(folder, name) for (folder, _, names) in walkdir(root) for name in names]

values_in(found, place, name) = found[place][name]["values"]

"Gives the numbers of an array in the order of a file."
flat(@nospecialize(array)) = Any[number for element in Any[array...] for number in element]

function lacking(what)
    isempty(get(ENV, "VTKP_NO_SKIPS", "")) || error("missing: $what")
    println("skipped: the tests that need $what")
    return false
end

const HAS_HDF5 = isfile(VTKPress.libvtkpress_hdf5) || lacking("libvtkpress_hdf5")

"Runs a script in a new process, and gives its exit status and all that it printed."
function run_script(text; threads = 1)
    output = IOBuffer()
    command = `$(Base.julia_cmd()) --project=$(Base.active_project()) -t $threads -e $text`
    process = run(pipeline(ignorestatus(command); stdout = output, stderr = output))
    return process.termsignal == 0 ? process.exitcode : -process.termsignal, String(take!(output))
end

"It is laid out as StaticArrays.jl lays out its vectors."
struct SVector{N,T} <: AbstractVector{T}
    data::NTuple{N,T}
end
Base.size(::SVector{N}) where {N} = (N,)
Base.getindex(vector::SVector, i::Int) = vector.data[i]

"It stores its four numbers row by row, which is not the order in which it gives them."
struct RowMatrix <: AbstractMatrix{Float64}
    data::NTuple{4,Float64}
end
Base.size(::RowMatrix) = (2, 2)
Base.getindex(matrix::RowMatrix, i::Int, j::Int) = matrix.data[2i+j-2]

"It has a parent, but other values than that."
struct Doubled{N} <: AbstractArray{Float64,N}
    parent::Array{Float64,N}
end
Base.parent(array::Doubled) = array.parent
Base.size(array::Doubled) = size(array.parent)
Base.getindex(array::Doubled{N}, index::Vararg{Int,N}) where {N} = 2 * array.parent[index...]

"Its indices start at 0, as those of OffsetArrays.jl may."
struct ZeroBased <: AbstractMatrix{Float64}
    parent::Matrix{Float64}
end
Base.size(array::ZeroBased) = size(array.parent)
Base.axes(array::ZeroBased) = map(n -> Base.IdentityUnitRange(0:(n-1)), size(array))
Base.getindex(array::ZeroBased, i::Int, j::Int) = array.parent[i+1, j+1]

const TRIANGLE, QUAD = VTKCellTypes.VTK_TRIANGLE, VTKCellTypes.VTK_QUAD
const CELLS = [MeshCell(TRIANGLE, [1, 4, 2]), MeshCell(QUAD, [2, 4, 3, 5])]
const CUBE_FACES =
    [(1, 4, 3, 2), (1, 5, 8, 4), (5, 6, 7, 8), (6, 2, 3, 7), (1, 2, 6, 5), (3, 4, 8, 7)]
const CUBE_POINTS = Float64[0 1 1 0 0 1 1 0; 0 0 1 1 0 0 1 1; 0 0 0 0 1 1 1 1]
