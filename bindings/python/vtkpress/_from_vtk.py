"""Turns the datasets of VTK and PyVista into ours, which share their arrays."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from ._arrays import Arrays
from ._cells import Cells, CellType, offsets_of
from ._composites import AMR, MultiBlock, Pieces, unique_names
from ._datasets import (
    POLY_LISTS,
    Dataset,
    ImageData,
    Mesh,
    PolyData,
    RectilinearGrid,
    StructuredGrid,
    UnstructuredGrid,
)
from ._sources import Array
from ._vtk_names import ATTRIBUTES, has_face_arrays, vtk_module

_GHOST_NAME = "vtkGhostType"


def _values(array: Any) -> Array:
    if array.IsA("vtkStringArray"):
        return np.array([array.GetValue(i) for i in range(array.GetNumberOfValues())], object)
    if not array.IsA("vtkDataArray"):
        raise TypeError(f"array {array.GetName()!r}: a {array.GetClassName()} cannot be written")
    if array.IsA("vtkBitArray"):
        bits, array = array, vtk_module("vtkCommonCore").vtkUnsignedCharArray()
        array.DeepCopy(bits)
    values: Array = vtk_module("util.numpy_support").vtk_to_numpy(array)
    return values


def _take_arrays(source: Any, arrays: Arrays) -> None:
    for index in range(source.GetNumberOfArrays()):
        array = source.GetAbstractArray(index)
        name = array.GetName() or f"Array {index}"
        arrays[name] = _values(array)
        if array.HasAComponentName():
            components = range(array.GetNumberOfComponents())
            arrays.component_names[name] = [array.GetComponentName(c) for c in components]
        for role, attribute in ATTRIBUTES.items() if source.IsA("vtkDataSetAttributes") else ():
            if source.GetAbstractAttribute(attribute) is array:
                arrays.roles[role] = name


def _points(data: Any) -> Array:
    points = data.GetPoints()
    return np.empty((0, 3), np.float32) if points is None else _values(points.GetData())


def _ids_and_offsets(cells: Any) -> tuple[Array, Array]:
    if cells is None or cells.GetNumberOfCells() == 0:
        return np.empty(0, np.int64), np.zeros(1, np.int64)
    return _values(cells.GetConnectivityArray()), _values(cells.GetOffsetsArray())


def _ranges(starts: Array, lengths: Array) -> Array:
    """Joins the ranges that have these starts and lengths."""
    bounds = offsets_of(lengths)
    joined: Array = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return joined


def _face_stream(grid: Any, is_polyhedron: Array) -> Array:
    if not has_face_arrays(grid):
        return _values(grid.GetFaces())
    ids, bounds = _ids_and_offsets(grid.GetPolyhedronFaces())
    faces, cell_bounds = _ids_and_offsets(grid.GetPolyhedronFaceLocations())
    counts = np.diff(cell_bounds)[is_polyhedron]
    faces = faces[_ranges(cell_bounds[:-1][is_polyhedron], counts)]
    sizes = np.diff(bounds)[faces]
    stream = np.insert(ids[_ranges(bounds[faces], sizes)], offsets_of(sizes)[:-1], sizes)
    return np.insert(stream, offsets_of(sizes + 1)[offsets_of(counts)[:-1]], counts)


def _unstructured(grid: Any) -> UnstructuredGrid:
    if grid.GetNumberOfCells() == 0:
        return UnstructuredGrid(_points(grid), [])
    # VTK 9.6 has deprecated the older name, and has changed what the newer one does.
    is_recent = vtk_module("vtkCommonCore").vtkVersion.GetVTKMinorVersion() >= 6
    is_recent |= vtk_module("vtkCommonCore").vtkVersion.GetVTKMajorVersion() > 9
    types = _values(grid.GetCellTypes() if is_recent else grid.GetCellTypesArray())
    is_polyhedron = types == CellType.POLYHEDRON
    faces = _face_stream(grid, is_polyhedron) if is_polyhedron.any() else None
    return UnstructuredGrid(_points(grid), Cells(types, *_ids_and_offsets(grid.GetCells()), faces))


def _grid(data: Any) -> Mesh:
    extent = data.GetExtent()
    first = extent[::2]
    dims = [max(last - low + 1, 0) for low, last in zip(first, extent[1::2])]
    if data.IsA("vtkStructuredGrid"):
        return StructuredGrid(_points(data), dims, first_index=first)
    if data.IsA("vtkRectilinearGrid"):
        axes = (getattr(data, f"Get{axis}Coordinates")() for axis in "XYZ")
        coordinates = (_values(axis)[:count] for axis, count in zip(axes, dims))
        return RectilinearGrid(*coordinates, first_index=first)
    matrix = data.GetDirectionMatrix()
    direction = [[matrix.GetElement(row, column) for column in range(3)] for row in range(3)]
    origin, spacing = data.GetOrigin(), data.GetSpacing()
    return ImageData(dims, origin=origin, spacing=spacing, direction=direction, first_index=first)


def _geometry(data: Any) -> Mesh:
    if any(map(data.IsA, ("vtkImageData", "vtkRectilinearGrid", "vtkStructuredGrid"))):
        return _grid(data)
    if data.IsA("vtkUnstructuredGrid"):
        return _unstructured(data)
    if data.IsA("vtkPolyData"):
        lists = {
            name: Cells(cell_type, *_ids_and_offsets(getattr(data, "Get" + name.title())()))
            for name, cell_type in POLY_LISTS.items()
        }
        return PolyData(_points(data), **lists)
    if data.GetClassName() == "vtkPointSet":
        return PolyData(_points(data), verts=[])
    raise TypeError(f"a {data.GetClassName()} cannot be written; make an unstructured grid of it")


def _mesh(data: Any) -> Mesh:
    mesh = _geometry(data)
    _take_arrays(data.GetPointData(), mesh.point_data)
    _take_arrays(data.GetCellData(), mesh.cell_data)
    _take_arrays(data.GetFieldData(), mesh.field_data)
    return mesh


def _amr(data: Any) -> AMR:
    spacings = [[0.0] * 3 for _ in range(data.GetNumberOfLevels())]
    for level, spacing in enumerate(spacings):
        data.GetSpacing(level, spacing)
    bounds = [0.0] * 6
    data.GetBounds(bounds)
    amr = AMR(spacings, origin=bounds[::2])
    walk = data.NewIterator()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        box = _mesh(walk.GetCurrentDataObject())
        # VTK marks the refined cells of only some boxes, and its readers do that again.
        box.cell_data.pop(_GHOST_NAME, None)
        amr.levels[walk.GetCurrentLevel()].append(box)
        walk.GoToNextItem()
    return amr


def _multiblock(data: Any, blocks: list[Any]) -> MultiBlock:
    names = [
        data.GetMetaData(index).Get(data.NAME()) if data.HasMetaData(index) else None
        for index in range(len(blocks))
    ]
    parts = (None if block is None else from_vtk(block) for block in blocks)
    return MultiBlock(dict(zip(unique_names(names), parts)))


def _composite(data: Any) -> Dataset:
    if data.IsA("vtkOverlappingAMR"):
        return _amr(data)
    if data.IsA("vtkMultiBlockDataSet"):
        return _multiblock(data, [data.GetBlock(i) for i in range(data.GetNumberOfBlocks())])
    if data.IsA("vtkPartitionedDataSetCollection"):
        count = data.GetNumberOfPartitionedDataSets()
        return _multiblock(data, [data.GetPartitionedDataSet(i) for i in range(count)])
    if data.IsA("vtkPartitionedDataSet"):
        pieces = (data.GetPartitionAsDataObject(i) for i in range(data.GetNumberOfPartitions()))
        return Pieces(from_vtk(piece) for piece in pieces if piece is not None)
    raise TypeError(f"a {data.GetClassName()} cannot be written; make a multiblock of it")


def from_vtk(data: Any) -> Dataset:
    """Converts a data object of VTK or PyVista."""
    if not data.IsA("vtkCompositeDataSet"):
        return _mesh(data)
    composite, field = _composite(data), Arrays()
    _take_arrays(data.GetFieldData(), field)
    if "TimeValue" in field and field["TimeValue"].size == 1:
        composite.time = float(field.pop("TimeValue").item())
    if field:
        warnings.warn(f"a composite holds no field data of its own, so {list(field)} is left out")
    return composite
