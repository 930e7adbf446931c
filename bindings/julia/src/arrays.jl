# Adds arrays, and their attributes, to a dataset.

const Strings = Union{
    AbstractString,
    AbstractArray{<:AbstractString},
    Tuple{AbstractString,Vararg{AbstractString}},
}

"""
    vtk[name, [place]; component_names, copy, options...] = data

Add an array to a dataset. It replaces any array of that name and place, along with that array's
options and component names. The file gets the values that `data` has now, unless `copy` is `false`.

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
        values = string_list(data)
        any(contains('\0'), values) && throw(ArgumentError("array '$name': a string has a NUL"))
        place = @something place place_of_strings(file, data)
    else
        place, values = naming("array '$name'") do
            describe(file, data, place, @something copies copies_arrays(file))
        end
        count = data isa Padded ? data.components : values.array.components
        length(component_names) in (0, count) || throw(
            DimensionMismatch("array '$name': $(length(component_names)) names, $count components"),
        )
    end
    put_array!(file, place, name, Assignment(values, component_names, options))
    return file
end

# Puts `subject` before the message of any error about a wrong shape or type.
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

# After a failure, the dataset has the earlier array of that name again.
function put_array!(file::DatasetFile, place::Place, name::String, array::Assignment)::Nothing
    handle, earlier = file.geometry.handle, get(file.arrays, (place, name), nothing)
    if isnothing(earlier)
        add_array(handle, place, name, array)
    elseif can_rebind(earlier, array)
        status = @ccall libvtkpress.vtkp_rebind_array(
            handle::Ptr{Cvoid}, place::Cint, name::Cstring, array.values::Ptr{CArray},
        )::Cint
        check(handle, status)
    else
        remove_array(handle, place, name)
        try
            add_array(handle, place, name, array)
        catch
            add_array(handle, place, name, earlier)
            rethrow()
        end
    end
    file.arrays[(place, name)] = array
    return nothing
end

# Rebinding keeps an array's position in the file, but also its options and component names.
can_rebind(earlier::Assignment, later::Assignment)::Bool =
    earlier.values isa View && later.values isa View &&
    (earlier.component_names, earlier.options) == (later.component_names, later.options)

function add_array(handle::DatasetHandle, place::Place, name::String, array::Assignment)::Nothing
    check(handle, add_values(handle, place, name, array.values))
    try
        for (i, label) in enumerate(array.component_names)
            status = @ccall libvtkpress.vtkp_set_component_name(
                handle::Ptr{Cvoid}, place::Cint, name::Cstring, (i - 1)::Cint, label::Cstring,
            )::Cint
            check(handle, status)
        end
        set_array_options(handle, place, name, array.options)
    catch
        remove_array(handle, place, name)
        rethrow()
    end
end

function add_values(handle::DatasetHandle, place::Place, name::String, view::View)::Cint
    place == POINT_DATA && return @ccall libvtkpress.vtkp_add_point_array(
        handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
    )::Cint
    place == CELL_DATA && return @ccall libvtkpress.vtkp_add_cell_array(
        handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
    )::Cint
    return @ccall libvtkpress.vtkp_add_field_array(
        handle::Ptr{Cvoid}, name::Cstring, view::Ptr{CArray},
    )::Cint
end

function add_values(handle::DatasetHandle, place::Place, name::String, texts::Vector{String})::Cint
    return @ccall libvtkpress.vtkp_add_strings(
        handle::Ptr{Cvoid}, place::Cint, name::Cstring, texts::Ptr{Cstring}, length(texts)::Int64,
    )::Cint
end

function remove_array(handle::DatasetHandle, place::Place, name::String)::Nothing
    status = @ccall libvtkpress.vtkp_remove_array(
        handle::Ptr{Cvoid}, place::Cint, name::Cstring,
    )::Cint
    return check(handle, status)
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
    given = attributes isa Pair ? (attributes,) : attributes
    any(pair -> pair isa AbstractString, given) &&
        throw(ArgumentError("roles are given as pairs, such as \"Scalars\" => name"))
    for (attribute, name) in given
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
