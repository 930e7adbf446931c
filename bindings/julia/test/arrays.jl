# Whatever form the data has, VTK finds its values, in the right place and components.

function judge_array(@nospecialize(data), geometry...; keywords...)
    vtk = vtk_grid("array", geometry...)
    setindex!(vtk, data, "a"; keywords...)
    found = judge(close(vtk))
    place = only(place for place in ("point", "cell", "field") if haskey(found[place], "a"))
    return place, found[place]["a"]["components"], found[place]["a"]["values"]
end

@testset "the size tells the place and the components" begin
    for (geometry, size, place, components) in Any[
        ((5, 4, 3), (5, 4, 3), "point", 1),
        ((5, 4, 3), (4, 3, 2), "cell", 1),
        ((5, 4, 3), (3, 5, 4, 3), "point", 3),
        ((5, 4, 3), (3, 3, 5, 4, 3), "point", 9),
        ((5, 4, 3), (5, 4, 3, 2), "cell", 5),
        ((5, 4, 3), (60,), "point", 1),
        ((5, 4, 3), (2, 60), "point", 2),
        ((5, 4, 3), (180,), "point", 3),
        ((5, 4, 3), (7, 2), "field", 1),
        ((3, 3, 3), (3, 3, 3), "point", 1),
        ((5, 1, 3), (5, 3), "point", 1),
        ((5, 3), (5, 3, 1), "point", 1),
        ((5, 3), (4, 2), "cell", 1),
        ((2, 2), (1,), "cell", 1),
        ((2, 2), (8,), "point", 2),
        ((2, 2), (3, 1, 1), "cell", 3),
        ((rand(3, 5), CELLS), (1, 5), "point", 1),
        ((rand(3, 5), CELLS), (5, 2), "cell", 5),
        ((rand(3, 5), repeat(CELLS, 5)), (10,), "cell", 1),
        ((rand(3, 5), repeat(CELLS, 5)), (2, 5), "point", 2),
    ]
        data = rand(size...)
        @test judge_array(data, geometry...) == (place, components, vec(data))
    end
    @test judge_array(0.5, 2, 2) == ("field", 1, [0.5])
    @test judge_array((1, 2.5), 2, 2) == ("field", 2, [1, 2.5])
    @test judge_array("Größe <&>", 3, 3) == ("field", 1, ["Größe <&>"])
    @test judge_array(("a", "bc"), 2) == ("field", 1, ["a", "bc"])
    @test judge_array(["a", "", "c"], 3) == ("point", 1, ["a", "", "c"])
    @test judge_array(split("a b"), 3) == ("cell", 1, ["a", "b"])
    @test judge_array(zeros(3, 0), zeros(3, 0), MeshCell[]) == ("point", 3, [])
end

@testset "a place that is given holds" begin
    vtk = vtk_grid("places", 3, 2)
    vtk["a", VTKCellData()] = 1:6
    vtk["a", VTKFieldData()] = 2:7
    vtk_point_data(vtk, 3:8, "a")
    vtk_cell_data(vtk, [1, 2], "b")
    vtk_field_data(vtk, [3, 4], "b")
    found = judge(close(vtk))
    @test [values_in(found, place, "a") for place in ("cell", "field", "point")] == [1:6, 2:7, 3:8]
    @test found["cell"]["a"]["components"] == 3
    @test (values_in(found, "cell", "b"), values_in(found, "field", "b")) == ([1, 2], [3, 4])
end

@testset "number types" begin
    vtk = vtk_grid("types", 3)
    types = Dict{Type,Type}(T => T for T in VTKPress.NUMBER_TYPES)
    push!(types, Bool => UInt8, Float16 => Float32)
    foreach(T -> vtk[string(T)] = T[1, 0, 1], keys(types))
    found = judge(close(vtk))["point"]
    for (given, written) in types
        @test found["$given"]["type"] == lowercase("$written")
        @test found["$given"]["values"] == [1, 0, 1]
    end
end

is_in_place(@nospecialize(data)) = !isnothing(VTKPress.layout_in_place(data))

@testset "kinds of arrays" begin
    box, u, v = rand(8, 7), rand(4, 3), rand(4, 3)
    strided = Any[
        view(box, 2:5, 3:5),
        view(box, 8:-2:1, 7:-3:1),
        view(box, 3:14),
        rand(3, 4)',
        PermutedDimsArray(rand(4, 3, 2), (3, 1, 2)),
        PermutedDimsArray(rand(3, 2, 4, 3), (2, 4, 3, 1)),
        reshape(view(box, 1:12), 4, 3),
        reinterpret(Int32, rand(Float32, 4, 3)),
        reinterpret(reshape, Float64, complex.(u, v)),
        tuple.(u, v),
        view(SVector.(tuple.(box, 2box, 3box)), 1:2:8, 2:4),
        Array(u .> v),
    ]
    others = Any[
        u .> v,
        view(box, [1, 5, 2, 3], 1:3),
        reshape(view(box, 1:6, 1:2), 4, 3),
        0.5:12,
        Doubled(u),
        view(Symmetric(rand(4, 4)), :, 1:3),
        view(UpperTriangular(rand(4, 4)), :, 1:3),
        ZeroBased(u),
        RowMatrix.(tuple.(u, v, 2u, 2v)),
        transpose([rand(2, 2) for _ in 1:3, _ in 1:4]),
        [i:(i+1) for i in 1:12],
        [[i, 0.5] for i in 1:12],
        [(i, 0.5) for i in 1:12],
        Real[1:11; 0.5],
    ]
    @test all(is_in_place, strided) && !any(is_in_place, others)
    for data in [strided; others], copy in (false, true)
        expected = flat(data)
        @test judge_array(data, 4, 3; copy) == ("point", length(expected) ÷ 12, expected)
    end
    for members in Any[(u, v), (u, strided[1], u .> v), (u, Float32.(v)), (u, strided[2])]
        expected = Any[member[i] for i in 1:12 for member in members]
        @test judge_array(members, 4, 3; copy = false) == ("point", length(members), expected)
    end
    scattered = view(rand(4, 4, 4, 4), 1:2, 1:3, 1:2, 1:3)
    @test judge_array(scattered, 36; copy = false) == ("point", 1, flat(scattered))
end

@testset "random views" begin
    for _ in 1:40
        box, order = rand(Float32, 7, 7, 7, 7), randperm(4)
        ranges = [rand([1:1:7, 2:1:4, 7:-2:1, 6:-1:4, 1:3:7]) for _ in 1:4]
        # The order is left out of the type, so that each case is not compiled anew.
        layout = VTKPress.layout_in_place(view(box, ranges...))
        permute!(layout.shape, order), permute!(layout.strides, order)
        expected = permutedims(box[ranges...], order)
        vtk = vtk_grid("random", size(expected)[2:4])
        tuples = VTKPress.as_tuples(layout, vtk.geometry.point_shape, "points")
        assignment = VTKPress.Assignment(VTKPress.view_of(tuples), [], "")
        VTKPress.put_array!(vtk, VTKPress.POINT_DATA, "a", assignment)
        @test values_in(judge(close(vtk)), "point", "a") == vec(expected)
    end
end

@testset "names, roles and replacing" begin
    vtk = vtk_grid("roles", 3, 2)
    vtk[VTKPointData()] = Dict("Scalars" => "p", "Vectors" => "u")
    vtk["p"] = "first a string"
    vtk["p"] = zeros(6)
    vtk["p"] = 1:6
    vtk["u", component_names = ("east", "north", "up")] = rand(3, 6)
    vtk["id", VTKCellData()] = [7, 8]
    vtk[VTKCellData()] = "GlobalIds" => "id"
    found = judge(close(vtk))
    @test found["point_roles"] == Dict("Scalars" => "p", "Vectors" => "u")
    @test found["cell_roles"] == Dict("GlobalIds" => "id")
    @test found["point"]["u"]["names"] == ["east", "north", "up"]
    @test values_in(found, "point", "p") == 1:6
end

@testset "options of files and of arrays" begin
    p, points = rand(500), rand(3, 500)
    geometry_options = (; points = (; store = :f32), cells = (; static = true))
    vtk = vtk_grid("lossy", points, CELLS; abs_error = 0.01, geometry_options)
    vtk["rounded"] = p
    vtk["exact", abs_error = 0] = p
    vtk["single", abs_error = 0, store = :f32] = p
    found = judge(close(vtk))
    @test 0.001 < maximum(abs, values_in(found, "point", "rounded") - p) <= 0.01
    @test values_in(found, "point", "exact") == p
    @test values_in(found, "point", "single") == Float32.(p)
    @test found["points"] == vec(Float32.(points))
    @test judge_array(p, 500)[3] == p # The next file has none of these options.
end

@testset "an array that is replaced leaves no options or names behind" begin
    u, vtk = rand(2, 500), vtk_grid("replaced", 500)
    for name in ("floats", "integers")
        vtk[name, abs_error = 0.1, component_names = ("a", "b")] = u
    end
    vtk["floats"] = u
    vtk["integers"] = 1:500
    found = judge(close(vtk))
    @test values_in(found, "point", "floats") == vec(u)
    @test values_in(found, "point", "integers") == 1:500
    @test found["point"]["floats"]["names"] == ["", ""]
end

@testset "static_mesh compresses the geometry once" begin
    for static_mesh in (false, true)
        points = copy(CUBE_POINTS)
        mesh = vtk_grid(points, CELLS; static_mesh, copy = false)
        vtk_write("first", mesh)
        points .+= 1
        @test judge(vtk_write("second", mesh))["points"] == vec(static_mesh ? CUBE_POINTS : points)
    end
end

@testset "padded arrays" begin
    u, v = rand(4, 3), rand(4, 3)
    expected = vec([vec(u) vec(v) zeros(12)]')
    @test judge_array(VTKPress.padded((u, v)), 4, 3) == ("point", 3, expected)
    @test judge_array(VTKPress.padded(stack((u, v); dims = 1)), 4, 3) == ("point", 3, expected)
    @test judge_array(VTKPress.padded([5, 6], 2), 3) == ("cell", 2, [5, 0, 6, 0])
end

@testset "computed arrays" begin
    tasks = Set()
    squares = VTKPress.computed(Int32, 4, 3) do values, range
        push!(tasks, current_task())
        yield()
        values .= range .^ 2
    end
    @test judge_array(squares, 4, 3) == ("point", 1, (1:12) .^ 2)
    @test judge_array(squares, 5, 4) == ("cell", 1, (1:12) .^ 2)
    pairs = VTKPress.computed(Int, 2; components = 2) do values, range
        values .= [1, -1] .* range'
    end
    @test judge_array(VTKPress.padded(pairs), 2) == ("point", 3, [1, -1, 0, 2, -2, 0])

    # However the file is written, no foreign thread enters Julia, and the collector may run.
    known_threads = Threads.maxthreadid()
    counting = VTKPress.computed(Float32, 20_000) do values, range
        push!(tasks, current_task())
        first(range) == 1 && GC.gc(false)
        values .= collect(range)
    end
    vtk = vtk_grid(20_000; threads = 3, block_size = "4K", abs_error = 0.1)
    vtk["a"] = counting
    vtk["b", abs_error = 0, rel_error = 1e-6] = counting
    for mode in (:sync, :async, :borrow, :hybrid)
        path = vtk_write("counting_$mode", vtk; mode, background_threads = 2)
        vtk_wait()
        @test values_in(judge(path), "point", "a") == 1:20_000
        HAS_HDF5 || continue
        paraview_collection(series -> series[1] = vtk, "counting.vtkhdf"; mode)
        @test judge("counting.vtkhdf")["PointData/a"] == 1:20_000
    end
    @test tasks == Set([current_task()]) && Threads.maxthreadid() == known_threads

    vtk["a"] = VTKPress.computed((_, _) -> throw(DomainError(-1)), Float64, 20_000)
    @test_throws DomainError vtk_write("failed", vtk)
    @test_throws DomainError vtk_write("failed", vtk; mode = :borrow)
    vtk["a"] = VTKPress.computed((_, _) -> paraview_collection("inner"), Float64, 20_000)
    @test_throws "must not call VTKPress" vtk_write("failed", vtk)
    @test !isfile("failed.vti")
end
