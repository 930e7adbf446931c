# The file has the values of the moment of each assignment, and they are copied only if need be.

const BUFFER = zeros(4, 3)

refill(value) = fill!(BUFFER, value)

"It computes each of its fields into the same buffer."
struct Model end
Base.getproperty(::Model, name::Symbol) = refill(name === :a ? 1 : 2)
Base.getindex(::Model, value) = refill(value)
Base.setindex!(::Model, _, value) = refill(value)

function add_both(vtk)
    vtk["a"] = refill(1)
    vtk["b"] = refill(2)
end

function has_both(paths)
    found = judge(paths)
    return [values_in(found, "point", name) for name in ("a", "b")] == fill.(1:2, 12)
end

@testset "a buffer may be reused" begin
    model, twos = Model(), fill(2.0, 4, 3)
    blocks = Function[
        add_both,
        vtk -> add_both(vtk),
        vtk -> (vtk["a"] = BUFFER; BUFFER .= 2; vtk["b"] = BUFFER),
        vtk -> (vtk["a"] = view(BUFFER, :, :); vtk["b"] = twos; BUFFER[1] = 7),
        vtk -> (vtk["a"] = (BUFFER,); vtk["b"] = twos; model[7] = vtk),
        vtk -> (vtk["a"] = model.a; vtk["b"] = model.b),
        vtk -> (vtk["a"] = model[1]; vtk["b"] = model[2]),
        vtk -> (same = vtk; same["a"] = BUFFER; refill(2); same["b"] = BUFFER),
        vtk -> (vtk["a"] = BUFFER; vtk["b"] = twos; vtk = BUFFER; vtk[1] = 7),
        vtk -> foreach(i -> vtk["ab"[i:i]] = refill(i), 1:2),
        vtk -> for (name, value) in ("a" => 1, "b" => 2)
            refill(value)
            vtk[name] = BUFFER
        end,
        vtk -> try
            vtk["a"] = BUFFER
            vtk["wrong", VTKCellData()] = BUFFER[1:5]
        catch
            vtk["b"] = refill(2)
        end,
        function (vtk)
            name, is_last = "b", true
            @label again
            is_last = !is_last
            name = is_last ? "b" : "a"
            refill(1 + is_last)
            vtk[name] = BUFFER
            is_last || @goto again
        end,
        (files...) -> add_both(files[1]),
        identity ∘ add_both,
    ]
    for block in blocks
        refill(1)
        @test has_both(vtk_grid(block, "reused", 4, 3))
    end

    vtk = vtk_grid("open", 4, 3)
    add_both(vtk)
    refill(3)
    @test has_both(close(vtk))

    vtk_multiblock("blocks") do multiblock
        vtk_grid(add_both, multiblock, 4, 3)
        add_both(vtk_grid(multiblock, 4, 3))
        refill(3)
    end
    @test has_both("blocks_1.vti") && has_both("blocks_2.vti")

    reusable = vtk_multiblock()
    vtk_grid(vtk -> vtk["a"] = BUFFER, reusable, 4, 3)
    refill(4)
    @test values_in(judge(vtk_write("later", reusable))["blocks"][1], "point", "a") == fill(3, 12)
end

@testset "so may the points and the cells" begin
    points, ids = rand(3, 5), reshape([1, 2, 3], 3, 1)
    original = copy(points)
    files = vtk_grid("moved", points, MeshCells(TRIANGLE, ids)) do vtk
        points .+= 1
        ids .+= 1
        vtk["moved"] = points
    end
    found = judge(files)
    @test (found["points"], found["cells"][1]["ids"]) == (vec(original), [1, 2, 3])
    @test values_in(found, "point", "moved") == vec(points)
end

@testset "copy = false reads the values at the write" begin
    for (of_file, of_array) in ((false, nothing), (nothing, false))
        vtk = vtk_grid("late", 4, 3; copy = of_file)
        vtk["a", copy = of_array] = refill(5)
        vtk["b", copy = true] = refill(2)
        refill(1)
        @test has_both(close(vtk))
    end
end

mutable struct State
    u::Array{Float32,3}
end

large = rand(Float32, 128, 128, 64)

# An array of 4 MiB is not copied if the call allocates far less.
function copies(write)
    write()
    return @allocated(write()) > sizeof(large) ÷ 4
end

@testset "arrays that cannot change are not copied" begin
    u, state, collection = large, State(large), paraview_collection("run"; same_time = :replace)
    boxed = nothing
    boxed = u
    for block in Function[
        vtk -> vtk["u"] = u,
        vtk -> (vtk["u"] = large; vtk["v", VTKPointData(), store = :f32] = (u, boxed)),
        vtk -> (v = identity(u); vtk["v"] = v; vtk["w"] = state.u; vtk["t"] = 1),
        vtk -> (vtk["u"] = u; vtk[VTKPointData()] = "Scalars" => "u"),
        vtk -> (vtk["u"] = u; vtk["v"] = @view u[2:end, 1:(end-1), 2:end]),
        vtk -> @views((vtk["u"] = u; vtk["v"] = VTKPress.padded((u[:, :, :], u[:, :, :])))),
        vtk -> (vtk["u"] = u; vtk["v"] = PermutedDimsArray(u, (2, 1, 3))),
        vtk -> (vtk["u"] = u; collection[0.5] = vtk),
    ]
        @test !copies(() -> vtk_grid(block, "large", size(u)))
    end
    @test copies(() -> vtk_grid(vtk -> (vtk["u"] = u; yield()), "large", size(u)))
    @test !copies(() -> vtk_grid(vtk -> (vtk["u"] = u; yield()), "large", size(u); copy = false))
    @test !copies(() -> vtk_grid(vtk -> vtk["u"] = u, "large", u, u, u))
    @test !copies(() -> vtk_write_array("large", u))
    close(collection)
end
