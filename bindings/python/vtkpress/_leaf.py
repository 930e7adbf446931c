"""Describes one mesh to the library, and keeps that description while it has static arrays."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ._arrays import Arrays, role_number
from ._cells import Cells, CellType
from ._context import Context
from ._datasets import (
    Grid,
    ImageData,
    Mesh,
    PointSet,
    PolyData,
    RectilinearGrid,
    StructuredGrid,
    UnstructuredGrid,
)
from ._errors import ArgumentError, error_of
from ._library import CELL_DATA, FIELD_DATA, GEOMETRY, POINT_DATA, CArray, Handle, Triple, core
from ._settings import ArrayOptions, Settings
from ._sources import Source, numbers_or_strings, source_of
from ._text import encode
from ._views import View, view_of

_PLACE_NOUNS = ("point array", "cell array", "field array")
_ADDERS = ("add_point_array", "add_cell_array", "add_field_array")
_EXACT = ArrayOptions(b"store=native abs-error=0")


def doubles(values: Sequence[float]) -> Any:
    """Makes a C array."""
    return (ctypes.c_double * len(values))(*values)


class CDataset:
    """A vtkp_dataset, which its maker destroys."""

    def __init__(self) -> None:
        self.handle = Handle()

    def create(self, context: Context, function: Any, *arguments: object) -> None:
        """Calls one of the library's constructors."""
        context.check(function(context.handle, *arguments, ctypes.byref(self.handle)))

    def call(self, function: Any, *arguments: object) -> None:
        """Calls a function that changes the dataset."""
        status = function(self.handle, *arguments)
        if status != 0:
            raise error_of(status, core.dataset_message(self.handle))

    def set_time(self, time: float | None) -> None:
        """Sets the time, if there is one."""
        if time is not None:
            self.call(core.set_time, float(time))

    def destroy(self) -> None:
        """Frees it, once no composite holds it."""
        handle, self.handle = self.handle, Handle()
        core.dataset_destroy(handle)


class NamedArray(NamedTuple):
    """A point, cell or field array, checked."""

    place: int
    name: bytes
    label: str
    values: Source | tuple[bytes, ...]
    options: ArrayOptions
    roles: tuple[int, ...]
    component_names: tuple[bytes | None, ...]

    def identity(self) -> Hashable:
        """Gives what is equal for arrays that are written alike."""
        values = self.values.identity if isinstance(self.values, Source) else self.values
        return (self.place, self.name, values, self.options, self.roles, self.component_names)


class CellList(NamedTuple):
    """Cells as the library takes them. `cell_type` is None if they are mixed."""

    cell_type: CellType | None
    sources: dict[str, Source]

    @staticmethod
    def of(cells: Cells) -> CellList:
        """Lays the arrays out."""
        arrays = {
            "connectivity": cells.connectivity,
            "offsets": cells.offsets,
            "faces": cells.faces,
        }
        cell_type = cells.types if isinstance(cells.types, CellType) else None
        if not isinstance(cells.types, CellType):
            arrays["types"] = cells.types
        if cells.offsets is None and (cell_type is None or cells.connectivity.size == 0):
            arrays["connectivity"], arrays["offsets"] = cells.connectivity.ravel(), cells._bounds()
        given = {name: array for name, array in arrays.items() if array is not None}
        return CellList(cell_type, {k: source_of(v, None, f"the {k}") for k, v in given.items()})

    def identity(self) -> Hashable:
        """Gives what is equal for the same cells."""
        return self.cell_type, tuple(source.identity for source in self.sources.values())


def _named_arrays(
    arrays: Arrays, place: int, shape: tuple[int, ...] | None, settings: Settings
) -> list[NamedArray]:
    noun = _PLACE_NOUNS[place]
    for name in (*arrays.roles.values(), *arrays.component_names):
        if name not in arrays:
            raise ArgumentError(f"there is no {noun} {name!r} for its role or component names")
    result = []
    for name, given in arrays.items():
        label = f"{noun} {name!r}"
        values = numbers_or_strings(given, shape, label)
        names = arrays.component_names.get(name, ())
        result.append(
            NamedArray(
                place,
                encode(name, f"the name of {label}"),
                label,
                values if isinstance(values, Source) else tuple(encode(s, label) for s in values),
                settings.arrays.get(name, _EXACT if name in arrays._exact else ArrayOptions()),
                tuple(role_number(role) for role, held in arrays.roles.items() if held == name),
                tuple(encode(n, f"a component's name in {label}") if n else None for n in names),
            )
        )
    return result


class Plan:
    """A mesh at one moment, checked. Whatever happens to the mesh later does not change it."""

    def __init__(self, mesh: Mesh, settings: Settings) -> None:
        self.kind = type(mesh)
        self.time = mesh.time
        self.ghost_layers = max(-1, min(operator.index(mesh.ghost_layers), 2**31 - 1))
        self.point_shape = mesh.point_shape
        self.first_index = mesh.extent[::2] if isinstance(mesh, Grid) else None
        self.placement = None
        if isinstance(mesh, ImageData):
            origin, spacing, direction = mesh._placement()
            self.placement = origin, spacing, tuple(direction.ravel().tolist())
        self.geometry = mesh._geometry()
        self.point_options, self.cell_options = settings.points, settings.cells
        lists = [mesh.cells] if isinstance(mesh, UnstructuredGrid) else []
        lists += mesh._cell_lists().values() if isinstance(mesh, PolyData) else []
        self.cell_lists = [CellList.of(cells) for cells in lists]
        self.arrays = [
            *_named_arrays(mesh.point_data, POINT_DATA, self.point_shape, settings),
            *_named_arrays(mesh.cell_data, CELL_DATA, mesh.cell_shape, settings),
            *_named_arrays(mesh.field_data, FIELD_DATA, None, settings),
        ]

    def has_static_arrays(self) -> bool:
        """Tells whether the library would cache anything."""
        options = (self.point_options, self.cell_options, *(a.options for a in self.arrays))
        return any(option.is_static for option in options)

    def identity(self) -> Hashable:
        """Gives what is equal for plans that differ only in what `Leaf.bind` sets."""
        is_static = self.point_options.is_static
        return (
            (self.kind, self.time is None, self.ghost_layers, self.point_shape),
            (self.first_index, self.placement, self.point_options, self.cell_options),
            tuple(source.identity for source in self.geometry.values() if is_static),
            tuple(cells.identity() for cells in self.cell_lists),
            tuple(array.identity() for array in self.arrays if array.options.is_static),
        )


class Leaf(CDataset):
    """The vtkp_dataset of a mesh. What lasts is set by `build`, and the rest by `bind`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._bound: list[NamedArray] = []
        self._lasting_views = 0
        self.views: list[View] = []

    def _view(self, source: Source, label: str) -> CArray:
        self.views.append(view_of(source, self._context.trap, label))
        return self.views[-1].array

    def build(self, plan: Plan) -> None:
        """Creates the dataset with its geometry, its cells and its static arrays."""
        self._create(plan)
        if not plan.point_options.is_static:
            self.views.clear()  # `bind` replaces them before anything is read.
        if plan.first_index is not None:
            self.call(core.set_first_index, Triple(*plan.first_index))
        self.call(core.set_ghost_layers, plan.ghost_layers)
        for cells in plan.cell_lists:
            self._set_cells(cells)
        if issubclass(plan.kind, PolyData) and not plan.cell_lists:
            self.call(core.set_vertex_cells)
        for name in plan.geometry:
            self.call(core.set_array_options, GEOMETRY, name.encode(), plan.point_options.text)
        if issubclass(plan.kind, PointSet):
            self.call(core.set_array_options, GEOMETRY, b"cells", plan.cell_options.text)
        for array in plan.arrays:
            if array.options.is_static:
                self._add(array)
        self._lasting_views = len(self.views)

    def bind(self, plan: Plan) -> None:
        """Sets the time, the points unless they are static, and all other arrays."""
        self.set_time(plan.time)
        if not plan.point_options.is_static:
            for name, source in plan.geometry.items():
                self.call(core.rebind_array, GEOMETRY, name.encode(), self._view(source, name))
        for array in plan.arrays:
            if not array.options.is_static:
                self._add(array)
                self._bound.append(array)

    def unbind(self) -> None:
        """Lets go of the memory that `bind` has borrowed."""
        while self._bound:
            array = self._bound.pop()
            self.call(core.remove_array, array.place, array.name)
        del self.views[self._lasting_views :]

    def _create(self, plan: Plan) -> None:
        context, dims = self._context, Triple(*plan.point_shape)
        views = [self._view(source, name) for name, source in plan.geometry.items()]
        if plan.placement is not None:
            origin, spacing, direction = map(doubles, plan.placement)
            self.create(context, core.image_create, dims, origin, spacing)
            self.call(core.set_direction, direction)
        elif issubclass(plan.kind, RectilinearGrid):
            self.create(context, core.rectilinear_create, *views)
        elif issubclass(plan.kind, StructuredGrid):
            self.create(context, core.structured_create, dims, *views)
        elif issubclass(plan.kind, UnstructuredGrid):
            self.create(context, core.unstructured_create, *views)
        else:
            self.create(context, core.polydata_create, *views)

    def _set_cells(self, cells: CellList) -> None:
        views = {name: self._view(source, name) for name, source in cells.sources.items()}
        ids, offsets = views["connectivity"], views.get("offsets")
        if cells.cell_type is None:
            self.call(core.set_cells, views["types"], ids, offsets, 0)
        else:
            self.call(core.set_cells_of_type, cells.cell_type, ids, offsets, 0)
        if "faces" in views:
            self.call(core.set_faces, views["faces"])

    def _add(self, array: NamedArray) -> None:
        place, name, values = array.place, array.name, array.values
        if isinstance(values, Source):
            self.call(getattr(core, _ADDERS[place]), name, self._view(values, array.label))
        else:
            strings = (ctypes.c_char_p * len(values))(*values)
            self.call(core.add_strings, place, name, strings, len(values))
        if array.options.text:
            self.call(core.set_array_options, place, name, array.options.text)
        for role in array.roles:
            self.call(core.set_role, place, name, role)
        for component, component_name in enumerate(array.component_names):
            if component_name is not None:
                self.call(core.set_component_name, place, name, component, component_name)
