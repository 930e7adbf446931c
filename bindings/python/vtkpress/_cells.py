"""The cells of a mesh, and the forms in which they may be given."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import ArgumentError, DataError
from ._sources import Array, as_array


class CellType(enum.IntEnum):
    """VTK's cell types. Their numbers, and their names in lower case, are accepted too."""

    EMPTY_CELL = 0
    VERTEX = 1
    POLY_VERTEX = 2
    LINE = 3
    POLY_LINE = 4
    TRIANGLE = 5
    TRIANGLE_STRIP = 6
    POLYGON = 7
    PIXEL = 8
    QUAD = 9
    TETRA = 10
    VOXEL = 11
    HEXAHEDRON = 12
    WEDGE = 13
    PYRAMID = 14
    PENTAGONAL_PRISM = 15
    HEXAGONAL_PRISM = 16
    QUADRATIC_EDGE = 21
    QUADRATIC_TRIANGLE = 22
    QUADRATIC_QUAD = 23
    QUADRATIC_TETRA = 24
    QUADRATIC_HEXAHEDRON = 25
    QUADRATIC_WEDGE = 26
    QUADRATIC_PYRAMID = 27
    BIQUADRATIC_QUAD = 28
    TRIQUADRATIC_HEXAHEDRON = 29
    QUADRATIC_LINEAR_QUAD = 30
    QUADRATIC_LINEAR_WEDGE = 31
    BIQUADRATIC_QUADRATIC_WEDGE = 32
    BIQUADRATIC_QUADRATIC_HEXAHEDRON = 33
    BIQUADRATIC_TRIANGLE = 34
    CUBIC_LINE = 35
    QUADRATIC_POLYGON = 36
    TRIQUADRATIC_PYRAMID = 37
    CONVEX_POINT_SET = 41
    POLYHEDRON = 42
    LAGRANGE_CURVE = 68
    LAGRANGE_TRIANGLE = 69
    LAGRANGE_QUADRILATERAL = 70
    LAGRANGE_TETRAHEDRON = 71
    LAGRANGE_HEXAHEDRON = 72
    LAGRANGE_WEDGE = 73
    BEZIER_CURVE = 75
    BEZIER_TRIANGLE = 76
    BEZIER_QUADRILATERAL = 77
    BEZIER_TETRAHEDRON = 78
    BEZIER_HEXAHEDRON = 79
    BEZIER_WEDGE = 80


def cell_type_of(value: int | str) -> CellType:
    """Finds a cell type by its number or its name."""
    try:
        return CellType[value.upper()] if isinstance(value, str) else CellType(value)
    except (KeyError, ValueError):
        raise ArgumentError(f"unknown cell type {value!r}; see vtkpress.CellType") from None


def _integers(values: ArrayLike, label: str, most_axes: int = 1) -> Array:
    array = as_array(values, label)
    if array.size > 0 and array.dtype.kind not in "iu":
        raise TypeError(f"{label} must be integers, not {array.dtype}")
    if array.ndim > most_axes:
        raise ArgumentError(f"{label} cannot have the shape {array.shape}")
    return array if array.dtype.kind in "iu" else array.astype(np.int64)


def _ids(values: ArrayLike, label: str, most_axes: int = 1) -> Array:
    array = _integers(values, label, most_axes)
    # VTK has no narrower ids, and only a small mesh can have had them.
    return array if array.dtype.itemsize >= 4 else array.astype(np.int32)


def offsets_of(sizes: ArrayLike) -> Array:
    """Gives where each cell starts, and where the last one ends."""
    return np.append(np.int64(0), np.cumsum(sizes, dtype=np.int64))


class Cells:
    """Cells in VTK's own form, whose arrays are used without a copy.

    Args:
        types: The type of all cells, or an array with that of each.
        connectivity: The point ids of all cells in a row, counted from 0 and in VTK's order of
            nodes. If all cells have as many, it may be `(cells, nodes)` instead.
        offsets: Where each cell ends in a flat `connectivity`, with or without a leading 0.
        faces: For each polyhedron in turn, its number of faces, and then for each face its number
            of points and their ids. Its `connectivity` lists each of its points once.

    Each argument is also an attribute. Cells that were read have a flat `connectivity`, and
    `offsets` with a leading 0, so cell i is `connectivity[offsets[i] : offsets[i + 1]]`.
    """

    def __init__(
        self,
        types: int | str | ArrayLike,
        connectivity: ArrayLike,
        offsets: ArrayLike | None = None,
        faces: ArrayLike | None = None,
    ) -> None:
        self.types: CellType | Array = (
            cell_type_of(types if isinstance(types, str) else int(types))
            if isinstance(types, (str, int, np.integer))
            else _integers(types, "the cell types")
        )
        self.connectivity = _ids(connectivity, "the connectivity", 2 if offsets is None else 1)
        self.offsets = None if offsets is None else _ids(offsets, "the offsets")
        self.faces = None if faces is None else _ids(faces, "the faces")
        if offsets is None and self.connectivity.ndim == 1 and self.connectivity.size > 0:
            raise ArgumentError("the connectivity needs the shape (cells, nodes), or offsets")

    def __len__(self) -> int:
        if not isinstance(self.types, CellType):
            return len(self.types)
        if self.offsets is None:
            return len(self.connectivity)
        return len(self.offsets) - int(len(self.offsets) > 0 and self.offsets[0] == 0)

    def __repr__(self) -> str:
        kind = self.types.name.lower() if isinstance(self.types, CellType) else "any type"
        return f"<vtkpress.Cells: {len(self)} of {kind}>"

    def _bounds(self) -> Array:
        """Gives the offsets with a leading 0, however they were given."""
        if self.offsets is None:
            nodes: int = self.connectivity.shape[-1]
            return np.arange(len(self.connectivity) + 1) * nodes
        if len(self.offsets) > len(self):
            return self.offsets
        return np.concatenate((np.zeros(1, self.offsets.dtype), self.offsets))

    def _type_array(self) -> Array:
        """Gives the type of each cell."""
        types = self.types
        return np.full(len(self), types, np.uint8) if isinstance(types, CellType) else types

    def _check(self, point_count: int) -> None:
        """Refuses cells that would make another library read outside its arrays."""
        bounds, ids = self._bounds(), self.connectivity
        is_rising = bool((bounds[1:] >= bounds[:-1]).all())
        if len(bounds) != len(self) + 1 or bounds[0] or bounds[-1] != ids.size or not is_rising:
            raise DataError("the offsets of the cells do not fit their connectivity")
        if ids.size > 0 and (ids.min() < 0 or ids.max() >= point_count):
            raise DataError(f"a cell has a point id outside the {point_count} points")

    def _polyhedra(self) -> list[list[Array]]:
        """Gives the faces of each polyhedron."""
        faces = np.empty(0, np.int64) if self.faces is None else self.faces
        numbers, at = faces.tolist(), 0
        result: list[list[Array]] = []
        while at < len(numbers):
            result.append([])
            count, at = numbers[at], at + 1
            for _ in range(count):
                if at >= len(numbers) or not 0 <= numbers[at] < len(numbers) - at:
                    raise DataError(f"the faces end within polyhedron {len(result) - 1}")
                result[-1].append(faces[at + 1 : at + 1 + numbers[at]])
                at += 1 + numbers[at]
        if len(result) != np.count_nonzero(self._type_array() == CellType.POLYHEDRON):
            raise DataError("the faces are not those of as many polyhedra as there are")
        return result


CellsLike = Cells | Mapping[Any, Any] | Iterable[tuple[Any, Any]]


def _cells_of_polyhedra(polyhedra: Iterable[Sequence[Sequence[int]]]) -> Cells:
    ids: list[int] = []
    stream: list[int] = []
    sizes = []
    for polyhedron in polyhedra:
        if any(np.ndim(face) != 1 for face in polyhedron):
            raise ArgumentError("a polyhedron must be a list of faces, each a list of point ids")
        faces = [np.asarray(face).tolist() for face in polyhedron]
        points = sorted(set(itertools.chain.from_iterable(faces)))
        ids += points
        sizes.append(len(points))
        stream.append(len(faces))
        for face in faces:
            stream += [len(face), *face]
    return Cells(CellType.POLYHEDRON, ids, offsets_of(sizes), stream)


def cells_of_type(cell_type: CellType, cells: Any) -> Cells:
    """Takes `Cells`, an array of `(cells, nodes)`, or a list with the point ids of each cell."""
    if isinstance(cells, Cells):
        return cells
    if cell_type == CellType.POLYHEDRON:
        return _cells_of_polyhedra(cells)
    if isinstance(cells, (list, tuple)) and all(hasattr(cell, "__len__") for cell in cells):
        ids = list(itertools.chain.from_iterable(cells))
        return Cells(cell_type, ids, offsets_of([len(cell) for cell in cells]))
    return Cells(cell_type, cells)


def join_cells(blocks: Sequence[Cells]) -> Cells:
    """Puts blocks of cells one after the other. Only a single block is not copied."""
    blocks = [block for block in blocks if len(block) > 0]
    if len(blocks) <= 1:
        return blocks[0] if blocks else Cells([], [], [0])
    is_narrow = all(block.connectivity.dtype == np.int32 for block in blocks)
    ids = [block.connectivity.ravel() for block in blocks]
    faces = [block.faces.astype(np.int64) for block in blocks if block.faces is not None]
    return Cells(
        np.concatenate([block._type_array() for block in blocks]),
        np.concatenate(ids, dtype=np.int32 if is_narrow else np.int64),
        offsets_of(np.concatenate([np.diff(block._bounds()) for block in blocks], dtype=np.int64)),
        np.concatenate(faces) if faces else None,
    )


def cells_of(cells: CellsLike) -> Cells:
    """Takes `Cells`, or blocks of one type each, as a dict or as a list of pairs."""
    if isinstance(cells, Cells):
        return cells
    pairs = list(cells.items() if isinstance(cells, Mapping) else cells)
    if not all(isinstance(pair, (tuple, list)) and len(pair) == 2 for pair in pairs):
        raise TypeError("the cells must say their type, as in {'tetra': connectivity}")
    return join_cells([cells_of_type(cell_type_of(kind), block) for kind, block in pairs])
