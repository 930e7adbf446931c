# Adds arrays, and their attributes, to a dataset.

const Strings = Union{
    AbstractString,
    AbstractArray{<:AbstractString},
    Tuple{AbstractString,Vararg{AbstractString}},
}

"""
    vtk[name, [place]; component_names, copy, options...] = data

Add an array to a dataset, or replace the one of that name and place. The file gets the values that
`data` has now, unless `copy` is `false`.

`data` is an array of numbers, whose first axes may hold components; an array of tuples or static
arrays; a tuple of arrays, one for each component; a number; one or more strings; or the result of
[`computed`](@ref) or [`padded`](@ref). Unless it is given, `place` follows from the size:
`VTKPointData()`, `VTKCellData()`, or else `VTKFieldData()`.

The options are the library's for one array, such as `rel_error = 1e-3` or `store = :f32`.
"""
function Base.setindex!(
    file::DatasetFile,
    @nospecialize(data::Any),
    name::AbstractString,
    place::Union{AbstractFieldData,Nothing} = nothing;
    component_names::Union{Strings,Nothing} = nothing,
    copy::Union{Bool,Nothing} = nothing,
    options...,
)::DatasetFile
    names = isnothing(component_names) ? String[] : string_list(component_names)
    chosen = isnothing(place) ? nothing : place_of(place)
    return assign!(file, data, String(name), chosen, names, copy, option_text(options))
end

string_list(text::AbstractString)::Vector{String} = [text]
string_list(texts::Strings)::Vector{String} = vec(String[text for text in texts])

function assign!(
    file::DatasetFile,
    @nospecialize(data::Any),
    name::String,
    place::Union{Place,Nothing},
    component_names::Vector{String},
    copies::Union{Bool,Nothing},
    options::String,
)::DatasetFile
    require_open(file)
    if data isa Strings
        strings = string_list(data)
        place = @something place place_of_strings(file, data)
        is_new = add_strings!(file, place, name, strings)
    else
        place, view = naming("array '$name'") do
            describe(file, data, place, @something copies copies_arrays(file))
        end
        count = data isa Padded ? data.components : view.array.components
        length(component_names) in (0, count) || throw(
            DimensionMismatch("array '$name': $(length(component_names)) names, $count components"),
        )
        is_new = add_view!(file, place, name, view)
    end
    try
        label_array(file.geometry.handle, place, name, component_names, options)
    catch
        is_new && remove_array!(file, place, name)
        rethrow()
    end
    return file
end

# Says in the message of a refusal what it is about.
function naming(@nospecialize(action::Function), subject::String)::Any
    try
        return action()
    catch failure
        failure isa Union{ArgumentError,DimensionMismatch} || rethrow()
        rethrow(typeof(failure)("$subject: $(failure.msg)"))
    end
end

function place_of_strings(file::DatasetFile, @nospecialize(data::Strings))::Place
    data isa AbstractArray || return FIELD_DATA
    length(data) == prod(file.geometry.point_shape) && return POINT_DATA
    return length(data) == prod(file.geometry.cell_shape) ? CELL_DATA : FIELD_DATA
end

function describe(
    file::DatasetFile,
    @nospecialize(data::Any),
    place::Union{Place,Nothing},
    copies::Bool,
)::Tuple{Place,View}
    if data isa Padded
        place, view = describe(file, data.data, place, copies)
        return place, padded_view(view, data.components)
    end
    (; point_shape, cell_shape) = file.geometry
    values = values_of(data, copies)
    place = @something place deduce_place(values, point_shape, cell_shape)
    place == POINT_DATA && return place, view_of(as_tuples(values, point_shape, "points"))
    place == CELL_DATA && return place, view_of(as_tuples(values, cell_shape, "cells"))
    return place, view_of(values)
end

# Returns whether the array is new. One that is replaced keeps its options and component names.
function add_view!(file::DatasetFile, place::Place, name::String, view::View)::Bool
    handle = file.geometry.handle
    is_new = isnothing(get(file.arrays, (place, name), nothing))
    is_new && remove_array!(file, place, name)
    status = if !is_new
        @ccall libvtkpress.vtkp_rebind_array(
            handle::Ptr{Cvoid}, place::Cint, name::Cstring, view::Ptr{CArray},
        )::Cint
    elseif place == POINT_DATA
        @ccall libvtkpress.vtkp_add_point_array(
            handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
        )::Cint
    elseif place == CELL_DATA
        @ccall libvtkpress.vtkp_add_cell_array(
            handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
        )::Cint
    else
        @ccall libvtkpress.vtkp_add_field_array(
            handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
        )::Cint
    end
    check(handle, status)
    file.arrays[(place, name)] = view
    return is_new
end

function add_strings!(file::DatasetFile, place::Place, name::String, strings::Vector{String})::Bool
    any(contains('\0'), strings) && throw(ArgumentError("array '$name': a string has a NUL"))
    handle, count = file.geometry.handle, length(strings)
    remove_array!(file, place, name)
    status = @ccall libvtkpress.vtkp_add_strings(
        handle::Ptr{Cvoid}, place::Cint, name::Cstring, strings::Ptr{Cstring}, count::Int64,
    )::Cint
    check(handle, status)
    file.arrays[(place, name)] = nothing
    return true
end

function remove_array!(file::DatasetFile, place::Place, name::String)::Nothing
    haskey(file.arrays, (place, name)) || return nothing
    handle = file.geometry.handle
    status = @ccall libvtkpress.vtkp_remove_array(
        handle::Ptr{Cvoid}, place::Cint, name::Cstring,
    )::Cint
    check(handle, status)
    delete!(file.arrays, (place, name))
    return nothing
end

# Without a name, the options go to all arrays of the place.
function set_array_options(
    handle::DatasetHandle,
    place::Place,
    name::Union{String,Nothing},
    options::String,
)::Nothing
    isempty(options) && return nothing
    status = @ccall libvtkpress.vtkp_set_array_options(
        handle::Ptr{Cvoid}, place::Cint, something(name, C_NULL)::Cstring, options::Cstring,
    )::Cint
    return check(handle, status)
end

function label_array(
    handle::DatasetHandle,
    place::Place,
    name::String,
    component_names::Vector{String},
    options::String,
)::Nothing
    for (i, label) in enumerate(component_names)
        status = @ccall libvtkpress.vtkp_set_component_name(
            handle::Ptr{Cvoid}, place::Cint, name::Cstring, (i - 1)::Cint, label::Cstring,
        )::Cint
        check(handle, status)
    end
    return set_array_options(handle, place, name, options)
end

# These are in the order of vtkp_role.
const ROLES = [
    "Scalars", "Vectors", "Normals", "Tangents", "Tensors", "TCoords", "GlobalIds", "PedigreeIds",
    "RationalWeights", "HigherOrderDegrees",
]

"""
    vtk[place] = "Scalars" => name

Give arrays their roles, by a pair or by a tuple, vector or dictionary of pairs. The roles are
$(join(ROLES, ", ", " and ")). The arrays may be added later.
"""
function Base.setindex!(
    file::DatasetFile,
    attributes::Union{Pair,Tuple,AbstractVector,AbstractDict},
    place::AbstractFieldData,
)::DatasetFile
    require_open(file)
    place isa VTKFieldData && throw(ArgumentError("only point and cell arrays have roles"))
    for (attribute, name) in (attributes isa Pair ? (attributes,) : attributes)
        role = findfirst(==(string(attribute)), ROLES)
        isnothing(role) &&
            throw(ArgumentError("unknown attribute '$attribute'; VTK has $(join(ROLES, ", "))"))
        file.roles[(place_of(place), role - 1)] = name
    end
    return file
end

function apply_roles(file::DatasetFile)::Nothing
    handle = file.geometry.handle
    for ((place, role), name) in file.roles
        status = @ccall libvtkpress.vtkp_set_role(
            handle::Ptr{Cvoid}, place::Cint, name::Cstring, role::Cint,
        )::Cint
        check(handle, status)
    end
    return nothing
end

"`vtk_point_data(vtk, data, name)` is `vtk[name, VTKPointData()] = data`."
vtk_point_data(file::DatasetFile, data::Any, name::AbstractString; options...)::DatasetFile =
    setindex!(file, data, name, VTKPointData(); options...)

"`vtk_cell_data(vtk, data, name)` is `vtk[name, VTKCellData()] = data`."
vtk_cell_data(file::DatasetFile, data::Any, name::AbstractString; options...)::DatasetFile =
    setindex!(file, data, name, VTKCellData(); options...)

"`vtk_field_data(vtk, data, name)` is `vtk[name, VTKFieldData()] = data`."
vtk_field_data(file::DatasetFile, data::Any, name::AbstractString; options...)::DatasetFile =
    setindex!(file, data, name, VTKFieldData(); options...)
