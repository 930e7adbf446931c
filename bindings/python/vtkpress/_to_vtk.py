"""Turns our datasets into those of VTK and PyVista."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from ._arrays import Arrays, role_number
from ._cells import Cells, CellType, offsets_of
from ._errors import DataError
from ._sources import Array, Grid, Source, numbers_or_strings
from ._vtk_names import ATTRIBUTES, has_face_arrays, vtk_module


def _new(class_name: str) -> Any:
    return getattr(vtk_module("vtkCommonDataModel"), class_name)()


def _share(values: Array) -> Any:
    """VTK may write into the array, so one that is read-only is copied."""
    usable = np.require(values, requirements=["C", "W", "A"])
    return vtk_module("util.numpy_support").numpy_to_vtk(usable)


def _copy_ids(values: Array, is_narrow: bool = False) -> Any:
    """Cell arrays take over the memory of what they are given but not its owner, so VTK owns it."""
    ids = getattr(vtk_module("vtkCommonCore"), f"vtkTypeInt{32 if is_narrow else 64}Array")()
    ids.SetNumberOfValues(values.size)
    if values.size > 0:
        vtk_module("util.numpy_support").vtk_to_numpy(ids)[:] = values.ravel()
    return ids


def _cell_array(bounds: Array, ids: Array) -> Any:
    is_narrow = ids.dtype == np.int32 and ids.size < 2**31
    cells = _new("vtkCellArray")
    cells.SetData(_copy_ids(bounds, is_narrow), _copy_ids(ids, is_narrow))
    return cells


def _strings(strings: list[Any]) -> Any:
    array = vtk_module("vtkCommonCore").vtkStringArray()
    for string in strings:
        is_text = isinstance(string, str)
        array.InsertNextValue(string.encode(errors="surrogateescape") if is_text else string)
    return array


def _add_arrays(target: Any, arrays: Arrays, grid: Grid) -> None:
    for name, given in arrays.items():
        values = numbers_or_strings(given, grid, f"array {name!r}")
        array = _share(values.to_numpy()) if isinstance(values, Source) else _strings(values)
        array.SetName(name)
        for component, component_name in enumerate(arrays.component_names.get(name, ())):
            if component_name:
                array.SetComponentName(component, component_name)
        target.AddArray(array)
    for role, name in arrays.roles.items():
        role_number(role)
        target.SetActiveAttribute(name, ATTRIBUTES[role])


def _points(source: Source) -> Any:
    values = source.to_numpy().reshape(source.tuples, source.components + source.padding)
    if values.shape[1] > 3:
        raise DataError(f"the points have {values.shape[1]} components; there may be at most 3")
    points = vtk_module("vtkCommonCore").vtkPoints()
    missing = 3 - values.shape[1]
    points.SetData(_share(np.pad(values, ((0, 0), (0, missing))) if missing else values))
    return points


def _set_polyhedra(grid: Any, types: Any, cell_array: Any, cells: Cells, point_count: int) -> None:
    polyhedra = cells._polyhedra()
    is_polyhedron = cells._type_array() == CellType.POLYHEDRON
    faces = [face for polyhedron in polyhedra for face in polyhedron]
    ids = np.concatenate([np.empty(0, np.int64), *faces], dtype=np.int64)
    bounds = offsets_of([len(face) for face in faces])
    Cells(CellType.POLYGON, ids, bounds)._check(point_count)
    counts = np.zeros(len(cells), np.int64)
    counts[is_polyhedron] = [len(polyhedron) for polyhedron in polyhedra]
    if has_face_arrays(grid):
        locations = _cell_array(offsets_of(counts), np.arange(len(faces)))
        grid.SetPolyhedralCells(types, cell_array, locations, _cell_array(bounds, ids))
        return
    starts = np.full(len(cells), -1)
    lengths = [1 + sum(1 + len(face) for face in polyhedron) for polyhedron in polyhedra]
    starts[is_polyhedron] = offsets_of(lengths)[:-1]
    copy = vtk_module("util.numpy_support").numpy_to_vtkIdTypeArray
    stream = np.ascontiguousarray(cells.faces, np.int64)
    grid.SetCells(types, cell_array, copy(starts, deep=True), copy(stream, deep=True))


def _unstructured(mesh: Any) -> Any:
    grid, cells = _new("vtkUnstructuredGrid"), mesh.cells
    cells._check(mesh.point_count)
    type_array = cells._type_array().astype(np.uint8)
    types = vtk_module("util.numpy_support").numpy_to_vtk(type_array, deep=True)
    cell_array = _cell_array(cells._bounds(), cells.connectivity)
    if (type_array == CellType.POLYHEDRON).any():
        _set_polyhedra(grid, types, cell_array, cells, mesh.point_count)
    else:
        grid.SetCells(types, cell_array)
    return grid


def _polydata(mesh: Any) -> Any:
    surface = _new("vtkPolyData")
    lists = mesh._cell_lists() or {"verts": Cells("vertex", np.arange(mesh.point_count)[:, None])}
    for name, cells in lists.items():
        cells._check(mesh.point_count)
        getattr(surface, "Set" + name.title())(_cell_array(cells._bounds(), cells.connectivity))
    return surface


def _grid(mesh: Any, geometry: dict[str, Source]) -> Any:
    grid = _new("vtk" + mesh._kind)
    grid.SetExtent(mesh.extent)
    if mesh._kind == "ImageData":
        origin, spacing, direction = mesh._placement()
        grid.SetOrigin(origin)
        grid.SetSpacing(spacing)
        grid.SetDirectionMatrix(direction.ravel().tolist())
    elif mesh._kind == "RectilinearGrid":
        for axis, source in geometry.items():
            getattr(grid, f"Set{axis.upper()}Coordinates")(_share(source.to_numpy()))
    return grid


def _mesh(mesh: Any) -> Any:
    geometry = mesh._geometry()
    makers = {"UnstructuredGrid": _unstructured, "PolyData": _polydata}
    result = makers[mesh._kind](mesh) if mesh._kind in makers else _grid(mesh, geometry)
    if "points" in geometry:
        result.SetPoints(_points(geometry["points"]))
    _add_arrays(result.GetPointData(), mesh.point_data, mesh.point_shape)
    _add_arrays(result.GetCellData(), mesh.cell_data, mesh.cell_shape)
    _add_arrays(result.GetFieldData(), mesh.field_data, None)
    return result


def _multiblock(blocks: dict[str, Any]) -> Any:
    result = _new("vtkMultiBlockDataSet")
    for index, (name, block) in enumerate(blocks.items()):
        if getattr(block, "_kind", None) == "Pieces":  # VTK takes no partitions as a block.
            block = _numbered("Piece", block.pieces)
        result.SetBlock(index, None if block is None else to_vtk(block))
        result.GetMetaData(index).Set(result.NAME(), name)
    return result


def _numbered(noun: str, parts: list[Any]) -> Any:
    return _multiblock({f"{noun}{index}": part for index, part in enumerate(parts)})


def to_vtk(dataset: Any) -> Any:
    """Converts any of our datasets. A part of a composite may already be VTK's."""
    if hasattr(dataset, "GetDataObjectType"):
        return dataset
    if not hasattr(dataset, "_kind"):
        raise TypeError(f"convert the part of type {type(dataset).__name__} by `as_dataset` first")
    if dataset._kind == "Pieces":
        result = _new("vtkPartitionedDataSet")
        for index, piece in enumerate(dataset.pieces):
            result.SetPartition(index, to_vtk(piece))
    elif dataset._kind == "AMR":
        result = _numbered("Level", [_numbered("Box", boxes) for boxes in dataset.levels])
    else:
        result = _multiblock(dataset) if dataset._kind == "MultiBlock" else _mesh(dataset)
    stated = result.GetFieldData().GetArray("TimeValue")
    is_stated = stated and stated.GetNumberOfValues() == 1 and stated.GetTuple1(0) == dataset.time
    if dataset.time is not None and not is_stated:
        _add_arrays(result.GetFieldData(), Arrays({"TimeValue": float(dataset.time)}), None)
    return result


def to_pyvista(dataset: Any) -> Any:
    """Converts any of our datasets, and restores the types of arrays that PyVista has saved."""
    result = importlib.import_module("pyvista").wrap(to_vtk(dataset))
    result._restore_metadata()
    return result
