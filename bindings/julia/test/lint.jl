# What the standard library can check in place of a linter.

const MODULES = [VTKPress, VTKCellTypes, PolyData]
const SOURCES = [readdir(dirname(pathof(VTKPress)); join = true); "$ROOT/bindings/julia/build.jl"
                 "$ROOT/scripts/bench_julia.jl"]

function visit(action, @nospecialize(code))
    action(code)
    code isa Expr && foreach(part -> visit(action, part), code.args)
    code isa Core.CodeInfo && foreach(part -> visit(action, part), code.code)
end

@testset "methods" begin
    @test isempty(detect_ambiguities(VTKPress; recursive = true))
    @test isempty(detect_unbound_args(VTKPress; recursive = true))
    @test isempty(mapreduce(Docs.undocumented_names, vcat, MODULES))
    @test all(name -> isdefined(VTKPress, name), names(VTKPress))
end

@testset "globals are defined, and functions are used" begin
    globals, own = Set{GlobalRef}(), Method[]
    Base.visit(method -> method.module in MODULES && push!(own, method), Core.methodtable)
    for method in own
        visit(code -> code isa GlobalRef && push!(globals, code), Base.uncompressed_ir(method))
    end
    @test length(own) > 200
    @test isempty([name for name in globals if !isdefined(name.mod, name.name)])
    text = join(read(path, String) for path in SOURCES)
    functions = [m.name for m in own if !isdefined(Base, m.name) && Base.isidentifier(m.name)]
    @test [name for name in functions if count(String(name), text) == 1] == []
end

is_annotated(argument) =
    Meta.isexpr(argument, :macrocall) ? is_annotated(argument.args[end]) :
    Meta.isexpr(argument, :parameters) ?
    all(keyword -> Meta.isexpr(keyword, :...) || is_annotated(keyword), argument.args) :
    Meta.isexpr(argument, (:kw, :...)) ? is_annotated(argument.args[1]) :
    Meta.isexpr(argument, :(::))

function lacks_annotations(@nospecialize(code))
    Meta.isexpr(code, (:function, :(=))) || return false
    head = code.args[1]
    head = Meta.isexpr(head, :where) ? head.args[1] : head
    has_result = Meta.isexpr(head, :(::))
    call = has_result ? head.args[1] : head
    Meta.isexpr(call, :call) || return false
    # The short form cannot have both a result type and type parameters, so its body asserts one.
    has_result |= Meta.isexpr(code.args[2].args[end], :(::))
    return !(has_result && all(is_annotated, call.args[2:end]))
end

@testset "sources" begin
    bare = []
    for path in SOURCES
        visit(Meta.parseall(read(path, String))) do code
            lacks_annotations(code) && push!(bare, code.args[1])
        end
    end
    @test isempty(bare)
    tests = filter(endswith(".jl"), readdir(@__DIR__; join = true))
    is_untidy(line) = textwidth(line) > 100 || contains(line, r"\t|\s$")
    @test isempty([line for path in [SOURCES; tests] for line in eachline(path) if is_untidy(line)])
end

@testset "the version and the constants are the library's" begin
    header = read(joinpath(ROOT, "include/vtkpress/vtkpress.h"), String)
    numbers = Dict(m[1] => parse(Int, m[2]) for m in eachmatch(r"VTKP_(\w+) (?:= )?(\d+)", header))
    @test TOML.parsefile(joinpath(ROOT, "JuliaProject.toml"))["version"] ==
          join((numbers["VERSION_$part"] for part in ("MAJOR", "MINOR", "PATCH")), '.')
    @test all(fact -> numbers["QUERY_$fact"] == Int(fact), instances(VTKPress.Fact))
    @test all(place -> numbers["$place"] == Int(place), instances(VTKPress.Place))
    @test [numbers["ERROR_$(uppercase("$status"))"] for status in VTKPress.STATUSES] == 1:6
end
