"""Turns a mesh of meshio into an unstructured grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._cells import Cells, CellType, cells_of_type, join_cells
from ._datasets import UnstructuredGrid
from ._errors import ArgumentError, UnsupportedError
from ._meshio_names import NAMES, WEDGE_ORDER
from ._sources import Array

_TYPES = {name: cell_type for cell_type, name in NAMES.items()}


def _cells(block: Any) -> Cells:
    if block.type.startswith("polyhedron"):
        return cells_of_type(CellType.POLYHEDRON, block.data)
    if block.type not in _TYPES:
        raise UnsupportedError(f"VTK has no cell type for meshio's {block.type!r}")
    ids = np.asarray(block.data)
    return Cells(_TYPES[block.type], ids[:, WEDGE_ORDER] if block.type == "wedge" else ids)


def _join(name: str, arrays: Sequence[Any], blocks: Sequence[Any]) -> Array:
    lengths, wanted = [len(array) for array in arrays], [len(block) for block in blocks]
    if lengths != wanted:
        raise ArgumentError(f"cell array {name!r}: its blocks have {lengths} tuples, not {wanted}")
    filled: list[Array] = [array for array in arrays if len(array) > 0] or [np.empty(0)]
    return np.concatenate(filled) if len(filled) > 1 else filled[0]


def _mask(members: Any, count: int) -> Array:
    mask = np.zeros(count, np.uint8)
    if members is not None:
        mask[np.asarray(members, np.intp)] = 1
    return mask


def from_meshio(mesh: Any) -> UnstructuredGrid:
    """Converts a `meshio.Mesh`, and leaves it as it is. A set becomes the mask "set:NAME"."""
    cells = join_cells([_cells(block) for block in mesh.cells if len(block) > 0])
    grid = UnstructuredGrid(
        mesh.points, cells, point_data=mesh.point_data, field_data=mesh.field_data
    )
    for name, arrays in mesh.cell_data.items():
        grid.cell_data[name] = _join(name, arrays, mesh.cells)
    for name, members in mesh.point_sets.items():
        grid.point_data[f"set:{name}"] = _mask(members, len(mesh.points))
    for name, blocks in mesh.cell_sets.items():
        # Under this name, meshio keeps the tags of Gmsh's geometry instead of cells.
        if name != "gmsh:bounding_entities":
            masks = [_mask(members, len(block)) for members, block in zip(blocks, mesh.cells)]
            grid.cell_data[f"set:{name}"] = _join(name, masks, mesh.cells)
    return grid
