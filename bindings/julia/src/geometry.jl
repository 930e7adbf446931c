# Makes the five kinds of geometry from the arguments of vtk_grid().

const Extent = Tuple{Vararg{AbstractUnitRange{<:Integer}}}
const Numbers = Union{Tuple{Vararg{Real}},AbstractVector{<:Real}}

# The keywords of vtk_grid() that concern the geometry.
struct GeometryKeywords
    origin::Union{Numbers,Nothing}
    spacing::Union{Numbers,Nothing}
    direction::Union{AbstractMatrix{<:Real},Nothing}
    extent::Union{Extent,Nothing}
    vtkversion::Union{Symbol,VersionNumber}
end

is_cell_list(@nospecialize(argument::Any))::Bool =
    argument isa AbstractVector && (
        eltype(argument) <: AbstractMeshCell ||
        eltype(argument) === Any && all(cell -> cell isa AbstractMeshCell, argument)
    )

function make_geometry(arguments::Vector{Any}, keywords::GeometryKeywords, copies::Bool)::Geometry
    if !isempty(arguments) && arguments[1] isa Tuple
        arguments = Any[arguments[1]..., arguments[2:end]...]
    end
    count = something(findfirst(is_cell_list, arguments), length(arguments) + 1) - 1
    axes, lists = arguments[1:count], arguments[(count+1):end]
    are_all(T::Type)::Bool = all(axis -> axis isa T, axes)
    is_image = isempty(lists) && (are_all(Integer) || are_all(AbstractRange))
    1 <= count <= 3 && all(is_cell_list, lists) && (is_image || are_all(AbstractArray)) || throw(
        ArgumentError(
            "a grid takes one to three sizes, ranges or arrays of coordinates, and then any " *
            "vectors of cells, but not ($(join(typeof.(arguments), ", ")))",
        ),
    )
    is_image && are_all(Integer) || refuse_keywords(keywords, :origin, :spacing)
    is_image || refuse_keywords(keywords, :direction)
    isempty(lists) || return mesh(axes, lists, keywords, copies)
    geometry = if is_image
        image(axes, keywords)
    elseif are_all(AbstractVector{<:Real})
        rectilinear_grid(axes, copies)
    else
        structured_grid(axes, copies)
    end
    isnothing(keywords.extent) || place_grid(geometry, keywords.extent)
    return geometry
end

function refuse_keywords(keywords::GeometryKeywords, names::Symbol...)::Nothing
    for name in names
        isnothing(getfield(keywords, name)) ||
            throw(ArgumentError("'$name' does not apply to a grid that is given in this way"))
    end
    return nothing
end

grid(handle::DatasetHandle, kind::Kind, shape::Vector{Int}, views::Vector{View})::Geometry =
    Geometry(handle, kind, shape, [count > 1 ? count - 1 : count for count in shape], views)

first_index(::Nothing)::NTuple{3,Int} = (0, 0, 0)
first_index(extent::Extent)::NTuple{3,Int} = three(first.(extent) .- 1, 0)

function place_grid(geometry::Geometry, extent::Extent)::Nothing
    (; handle, point_shape) = geometry
    length(extent) <= 3 && three(length.(extent), 1) == three(point_shape, 1) ||
        throw(DimensionMismatch("the extent $extent does not fit $(join(point_shape, '×')) points"))
    status = @ccall libvtkpress.vtkp_set_first_index(
        handle::Ptr{Cvoid}, first_index(extent)::Ref{NTuple{3,Int64}},
    )::Cint
    return check(handle, status)
end

function image_vector(values::Union{Numbers,Nothing}, name::String, default::Float64)::Vector
    isnothing(values) && return fill(default, 3)
    length(values) <= 3 || throw(DimensionMismatch("the $name has more than three values"))
    return collect(three(Float64[values...], default))
end

function image(axes::Vector{Any}, keywords::GeometryKeywords)::Geometry
    direction = something(keywords.direction, [1 0 0; 0 1 0; 0 0 1])
    size(direction) == (3, 3) || throw(DimensionMismatch("the direction must be a 3×3 matrix"))
    rows = Float64[direction[i, j] for j in 1:3, i in 1:3]
    if axes[1] isa Integer
        shape = Int[axes...]
        origin = image_vector(keywords.origin, "origin", 0.0)
        spacing = image_vector(keywords.spacing, "spacing", 1.0)
    else
        shape = Int[length(axis) for axis in axes]
        origin = image_vector(Float64[first(axis) for axis in axes], "origin", 0.0)
        # A range of one point may have any step, also 0 or NaN.
        steps = Float64[length(axis) > 1 ? step(axis) : 1 for axis in axes]
        spacing = image_vector(steps, "spacing", 1.0)
        # Ranges tell where these points are, but an image's origin is that of index 0.
        for (axis, index) in enumerate(first_index(keywords.extent)), i in 1:3
            origin[i] -= rows[axis, i] * index * spacing[axis]
        end
    end
    handle = new_dataset() do context, made
        @ccall libvtkpress.vtkp_image_create(
            context::Ptr{Cvoid},
            three(shape, 1)::Ref{NTuple{3,Int64}},
            origin::Ptr{Float64},
            spacing::Ptr{Float64},
            made::Ptr{Ptr{Cvoid}},
        )::Cint
    end
    if !isnothing(keywords.direction)
        status = @ccall libvtkpress.vtkp_set_direction(handle::Ptr{Cvoid}, rows::Ptr{Float64})::Cint
        check(handle, status)
    end
    return grid(handle, IMAGE, shape, View[])
end

function rectilinear_grid(axes::Vector{Any}, copies::Bool)::Geometry
    views = naming(() -> View[view_of(values_of(axis, copies)) for axis in axes], "the coordinates")
    x, y, z = (get(views, axis, C_NULL) for axis in 1:3)
    handle = new_dataset() do context, made
        @ccall libvtkpress.vtkp_rectilinear_create(
            context::Ptr{Cvoid},
            x::Ptr{CArray},
            y::Ptr{CArray},
            z::Ptr{CArray},
            made::Ptr{Ptr{Cvoid}},
        )::Cint
    end
    return grid(handle, RECTILINEAR, Int[length(axis) for axis in axes], views)
end

# One array of numbers has the coordinates along its first axis, unless it is a vector.
function point_layout(axes::Vector{Any}, copies::Bool)::Layout
    layout = naming("the points") do
        values_of(length(axes) == 1 ? axes[1] : Tuple(axes), copies)
    end
    has_axis = components_of(layout) == 1 && length(layout.shape) > 1
    count = has_axis ? layout.shape[1] : components_of(layout)
    1 <= count <= 3 || throw(
        DimensionMismatch("points have 1 to 3 coordinates, along the first axis, and not $count"),
    )
    return has_axis ? fold_into_components(layout, 1) : layout
end

function structured_grid(axes::Vector{Any}, copies::Bool)::Geometry
    layout = point_layout(axes, copies)
    length(layout.shape) <= 3 ||
        throw(DimensionMismatch("a grid has up to three axes, and not $(length(layout.shape))"))
    points = view_of(layout)
    handle = new_dataset() do context, made
        @ccall libvtkpress.vtkp_structured_create(
            context::Ptr{Cvoid},
            three(layout.shape, 1)::Ref{NTuple{3,Int64}},
            points::Ptr{CArray},
            made::Ptr{Ptr{Cvoid}},
        )::Cint
    end
    return grid(handle, STRUCTURED, layout.shape, [points])
end

function mesh(
    axes::Vector{Any},
    lists::Vector{Any},
    keywords::GeometryKeywords,
    copies::Bool,
)::Geometry
    refuse_keywords(keywords, :extent)
    layout = point_layout(axes, copies)
    views = [view_of(layout)]
    flat_lists = MeshCells[flatten_cells(list, prod(layout.shape)) for list in lists]
    kind = kind_of_mesh(lists, flat_lists)
    handle = new_dataset() do context, made
        kind === POLYDATA && return @ccall libvtkpress.vtkp_polydata_create(
            context::Ptr{Cvoid}, views[1]::Ptr{CArray}, made::Ptr{Ptr{Cvoid}},
        )::Cint
        return @ccall libvtkpress.vtkp_unstructured_create(
            context::Ptr{Cvoid}, views[1]::Ptr{CArray}, made::Ptr{Ptr{Cvoid}},
        )::Cint
    end
    for (list, flat) in zip(lists, flat_lists)
        isempty(flat) && continue
        is_given_flat = list === flat
        is_given_flat || check_node_order(flat, keywords.vtkversion)
        set_cells!(views, handle, flat, copies && is_given_flat)
        set_faces!(views, handle, flatten_faces(list))
    end
    return Geometry(handle, kind, layout.shape, [sum(length, flat_lists)], views)
end

function kind_of_mesh(lists::Vector{Any}, flat_lists::Vector{MeshCells})::Kind
    is_polydata = any(list -> eltype(list) <: MeshCell{<:PolyData.CellType}, lists) ||
                  any(flat -> flat.types isa PolyData.CellType, flat_lists)
    length(lists) == 1 && return is_polydata ? POLYDATA : UNSTRUCTURED
    kinds = Any[flat.types for flat in flat_lists if !isempty(flat)]
    all(kind -> kind isa PolyData.CellType, kinds) && allunique(kinds) && return POLYDATA
    throw(ArgumentError("several vectors of cells must each have another kind of PolyData cells"))
end

# WriteVTK.jl declares an old version of the format by default, in which two edges of higher-order
# hexahedra change places. Cells that were made for it would silently be twisted in our files.
function check_node_order(cells::MeshCells, version::Union{Symbol,VersionNumber})::Nothing
    (version === :latest || version isa VersionNumber && version >= v"2.1") && return nothing
    cells.types isa AbstractVector || return nothing
    hexahedra = VTKCellTypes.VTK_LAGRANGE_HEXAHEDRON, VTKCellTypes.VTK_BEZIER_HEXAHEDRON
    has_edge_nodes(i::Int)::Bool = length(cells[i].connectivity) > 8
    any(has_edge_nodes, findall(in(type_id.(hexahedra)), cells.types)) && throw(
        ArgumentError(
            "Lagrange and Bezier hexahedra are written in the node order of VTK 9.1 and later; " *
            "give them in that order, and say so with vtkversion = :latest",
        ),
    )
    return nothing
end

# The library takes ids of 32 or 64 bits.
function id_layout(@nospecialize(ids::AbstractArray), copies::Bool)::Layout
    is_wide = eltype(ids) <: Union{Int32,UInt32,Int64,UInt64}
    return is_wide ? values_of(ids, copies) : values_of(copy_as(Int64, ids), false)
end

function set_cells!(
    views::Vector{View},
    handle::DatasetHandle,
    @nospecialize(cells::MeshCells),
    copies::Bool,
)::Nothing
    is_matrix = isnothing(cells.offsets)
    ids = view_of(fold_into_components(id_layout(cells.connectivity, copies), Int(is_matrix)))
    offsets = is_matrix ? C_NULL : view_of(id_layout(cells.offsets, copies))
    types = cells.types isa AnyCellType ? nothing : view_of(values_of(cells.types, copies))
    append!(views, view for view in (ids, offsets, types) if view isa View)
    status = if isnothing(types)
        type = type_id(cells.types)
        @ccall libvtkpress.vtkp_set_cells_of_type(
            handle::Ptr{Cvoid}, type::Cint, ids::Ptr{CArray}, offsets::Ptr{CArray}, 1::Cint,
        )::Cint
    else
        @ccall libvtkpress.vtkp_set_cells(
            handle::Ptr{Cvoid}, types::Ptr{CArray}, ids::Ptr{CArray}, offsets::Ptr{CArray}, 1::Cint,
        )::Cint
    end
    return check(handle, status)
end

function set_faces!(views::Vector{View}, handle::DatasetHandle, stream::Vector{Int64})::Nothing
    isempty(stream) && return nothing
    faces = view_of(values_of(stream, false))
    push!(views, faces)
    status = @ccall libvtkpress.vtkp_set_faces(handle::Ptr{Cvoid}, faces::Ptr{CArray})::Cint
    return check(handle, status)
end
