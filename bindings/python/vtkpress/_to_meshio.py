"""Turns any of the five kinds into a mesh of meshio."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Arrays
from ._cells import Cells, CellType, cell_type_of, join_cells
from ._errors import UnsupportedError
from ._meshio_names import NAMES, WEDGE_ORDER
from ._sources import Array, Grid, Source, numbers_or_strings

_HEXAHEDRON_ORDER = [0, 1, 3, 2, 4, 5, 7, 6]
_REORDERED = {
    CellType.PIXEL: ("quad", _HEXAHEDRON_ORDER[:4]),
    CellType.VOXEL: ("hexahedron", _HEXAHEDRON_ORDER),
    CellType.WEDGE: ("wedge", WEDGE_ORDER),
}
# meshio has only the simple cells that these consist of.
_SPLIT = {
    CellType.POLY_VERTEX: ("vertex", 1),
    CellType.POLY_LINE: ("line", 2),
    CellType.TRIANGLE_STRIP: ("triangle", 3),
}


class _Block(NamedTuple):
    name: str
    data: Any
    origins: slice | Array  # These are the cells that its data comes from.


def _grid_cells(dims: tuple[int, ...]) -> Cells:
    ids: Any = np.arange(np.prod(dims)).reshape(dims[::-1]).squeeze()
    if ids.size == 0:
        return Cells([], [], [0])
    corners = [
        ids[(..., *(slice(1, None) if side else slice(-1) for side in corner))].ravel()
        for corner in np.ndindex(*[2] * ids.ndim)
    ]
    return Cells(("vertex", "line", "pixel", "voxel")[ids.ndim], np.column_stack(corners))


def _grid_points(mesh: Any, geometry: dict[str, Source]) -> Array:
    if mesh._kind == "RectilinearGrid":
        axes = [source.to_numpy() for source in geometry.values()]
    else:
        axes = [np.arange(low, high + 1) for low, high in zip(mesh.extent[::2], mesh.extent[1::2])]
    points = np.column_stack([axis.T.ravel() for axis in np.meshgrid(*axes, indexing="ij")])
    if mesh._kind == "ImageData":
        origin, spacing, direction = mesh._placement()
        points = origin + (points * spacing) @ direction.T
    return points


def _cells(mesh: Any) -> Cells:
    if mesh._kind == "UnstructuredGrid":
        cells: Cells = mesh.cells
        return cells
    if mesh._kind != "PolyData":
        return _grid_cells(mesh.dims)
    vertices = Cells("vertex", np.arange(mesh.point_count)[:, None])
    return join_cells(list(mesh._cell_lists().values()) or [vertices])


def _split(name: str, nodes: int, ids: Array, first: int) -> _Block:
    count = max(ids.shape[1] - nodes + 1, 0)
    windows = np.arange(count)[:, None] + np.arange(nodes)
    if nodes == 3:
        windows[1::2] = windows[1::2, [1, 0, 2]]  # Every other triangle of a strip is mirrored.
    origins = np.repeat(np.arange(first, first + len(ids)), count)
    return _Block(name, ids[:, windows].reshape(-1, nodes), origins)


def _blocks(cells: Cells, names_polygons: bool) -> Iterator[_Block]:
    types, bounds, ids = cells._type_array(), cells._bounds(), cells.connectivity.ravel()
    sizes = np.diff(bounds)
    changes = np.flatnonzero((types[1:] != types[:-1]) | (sizes[1:] != sizes[:-1])) + 1
    edges = [0, *changes.tolist(), len(cells)] if len(cells) > 0 else []
    polyhedra = iter(cells._polyhedra())
    for first, end in zip(edges, edges[1:]):
        cell_type, size, run = cell_type_of(int(types[first])), int(sizes[first]), slice(first, end)
        table = ids[bounds[first] : bounds[end]].reshape(end - first, size)
        if cell_type == CellType.POLYHEDRON:
            yield _Block(f"polyhedron{size}", [next(polyhedra) for _ in table], run)
        elif cell_type in _SPLIT:
            yield _split(*_SPLIT[cell_type], table, first)
        elif cell_type in _REORDERED:
            yield _Block(_REORDERED[cell_type][0], table[:, _REORDERED[cell_type][1]], run)
        elif cell_type == CellType.POLYGON and names_polygons:
            yield _Block({3: "triangle", 4: "quad"}.get(size, "polygon"), table, run)
        else:
            yield _Block(NAMES.get(cell_type, cell_type.name.lower()), table, run)


def _arrays(arrays: Arrays, grid: Grid) -> dict[str, Array]:
    result = {}
    for name, given in arrays.items():
        values = numbers_or_strings(given, grid, f"array {name!r}")
        result[name] = values.to_numpy() if isinstance(values, Source) else np.array(values)
    return result


def to_meshio(mesh: Any) -> Any:
    """Converts a mesh. Its cells keep their order, and a grid gets explicit points and cells."""
    meshio = importlib.import_module("meshio")
    geometry, cells = mesh._geometry(), _cells(mesh)
    cells._check(mesh.point_count)
    points = geometry["points"].to_numpy() if "points" in geometry else _grid_points(mesh, geometry)
    blocks = list(_blocks(cells, names_polygons=mesh._kind == "PolyData"))
    cell_blocks = []
    for block in blocks:
        try:
            cell_blocks.append(meshio.CellBlock(block.name, block.data))
        except KeyError:
            raise UnsupportedError(f"meshio has no cells of the type {block.name!r}") from None
    cell_data = _arrays(mesh.cell_data, mesh.cell_shape)
    time = {} if mesh.time is None else {"TimeValue": np.array([mesh.time], float)}
    return meshio.Mesh(
        points[:, None] if points.ndim == 1 else points,
        cell_blocks,
        _arrays(mesh.point_data, mesh.point_shape),
        {name: [values[block.origins] for block in blocks] for name, values in cell_data.items()},
        {**_arrays(mesh.field_data, None), **time},
    )
