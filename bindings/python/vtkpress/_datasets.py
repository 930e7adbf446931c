"""The five kinds of mesh. They are plain objects, which the library sees only during a write."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _to_meshio, _to_vtk
from ._arrays import Arrays
from ._cells import Cells, CellsLike, CellType, cells_of, cells_of_type
from ._errors import ArgumentError
from ._sources import Array, Shape, Source, as_array, is_separate, shape_of, source_of
from ._values import Values

Vector = tuple[float, ...]


def vector_of(values: ArrayLike, rest: float, label: str) -> Vector:
    """Takes a number for all axes, or a number for each of up to three."""
    array = as_array(values, label)
    if array.dtype.kind not in "iuf" or array.ndim > 1 or not 1 <= len(array) <= 3:
        raise ArgumentError(f"{label} must be 1 to 3 numbers, not {values!r}")
    numbers = array.astype(float).tolist() * (3 if np.ndim(values) == 0 else 1)
    return (*numbers, rest, rest)[:3]


def _three_integers(values: Iterable[int], rest: int, label: str) -> Shape:
    try:
        numbers = [operator.index(value) for value in values]
    except TypeError:
        raise TypeError(f"{label} must be 1 to 3 integers, not {values!r}") from None
    if not 1 <= len(numbers) <= 3 or any(abs(number) >= 2**31 for number in numbers):
        raise ArgumentError(f"{label} must be 1 to 3 integers of 32 bits, not {values!r}")
    return (*numbers, rest, rest)[:3]


def cell_dims_of(dims: Shape) -> Shape:
    """Gives the cells along each axis. A flat axis has one layer of them."""
    return tuple(points - (points > 1) for points in dims)


def _reals(values: Values) -> Values:
    """Makes floats of a list of whole coordinates, which were hardly meant as integers."""
    is_literal = isinstance(values, (list, tuple, range)) and not is_separate(values)
    if not is_literal:
        return values
    array = as_array(values, "the coordinates")
    return array.astype(float) if array.dtype.kind in "iu" else array


class Dataset:
    """Anything that can be written: a grid, a mesh or a composite.

    Attributes:
        time: What ParaView takes as the file's time, or None.
    """

    _kind: ClassVar[str]
    time: float | None = None

    def to_vtk(self) -> Any:
        """Gives a VTK data object, which shares the point, cell and field arrays where it can."""
        return _to_vtk.to_vtk(self)

    def to_pyvista(self) -> Any:
        """Gives a PyVista object. Its arrays on a grid are flat, with x running fastest."""
        return _to_vtk.to_pyvista(self)


class _Place:
    """An attribute of a mesh that is always `Arrays`, also after a dict has been assigned to it."""

    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, mesh: Mesh | None, owner: type) -> Arrays:
        return Arrays() if mesh is None else mesh._places[self._index]

    def __set__(self, mesh: Mesh, arrays: Mapping[str, Values]) -> None:
        places = mesh._places.copy()  # A shallow copy of the mesh has the same list.
        places[self._index] = Arrays(arrays)
        mesh._places = places


class Mesh(Dataset):
    """A geometry with named arrays. Each of the five kinds takes these keywords.

    Arrays are not copied, so describe a mesh once and write it at every step. They are checked
    when they are written.

    Args:
        point_data: Arrays by name. On a grid `p[i, j, k]` lies at point i along x, and so on, in
            any memory order. Components are a last axis, or a tuple of arrays.
        cell_data: Likewise for the cells.
        field_data: Arrays, numbers and strings that belong to the whole dataset.
        roles: The active point or cell array of each role, as in `{"vectors": "velocity"}`.
        component_names: The names of each array's components.
        time: What ParaView takes as the file's time.
        ghost_layers: The layers of ghost cells around a piece, which a parallel index declares.

    All but `roles` and `component_names` are attributes too. Those two belong to each of the three
    dicts of arrays, as in `mesh.point_data.roles["scalars"] = "p"`.
    """

    point_data = _Place(0)
    cell_data = _Place(1)
    field_data = _Place(2)

    def __init__(
        self,
        *,
        point_data: Mapping[str, Values] | None = None,
        cell_data: Mapping[str, Values] | None = None,
        field_data: Mapping[str, Values] | None = None,
        roles: Mapping[str, str] | None = None,
        component_names: Mapping[str, Sequence[str | None]] | None = None,
        time: float | None = None,
        ghost_layers: int = 0,
    ) -> None:
        self._places = [Arrays(point_data), Arrays(cell_data), Arrays(field_data)]
        self.time = time
        self.ghost_layers = ghost_layers
        for role, name in (roles or {}).items():
            for arrays in self._holders(name, self._places[:2]):
                arrays.roles[role] = name
        for name, names in (component_names or {}).items():
            for arrays in self._holders(name, self._places):
                arrays.component_names[name] = names

    @staticmethod
    def _holders(name: str, places: list[Arrays]) -> list[Arrays]:
        holders = [arrays for arrays in places if name in arrays]
        if not holders:
            raise ArgumentError(f"there is no array {name!r} to give a role or component names")
        return holders

    @property
    def point_shape(self) -> Shape:
        """The shape of a scalar point array."""
        raise NotImplementedError

    @property
    def cell_shape(self) -> Shape:
        """The shape of a scalar cell array."""
        raise NotImplementedError

    @property
    def point_count(self) -> int:
        """The number of points."""
        return math.prod(self.point_shape)

    @property
    def cell_count(self) -> int:
        """The number of cells."""
        return math.prod(self.cell_shape)

    def _geometry(self) -> dict[str, Source]:
        """Gives the coordinates, under the names that the library has for them."""
        return {}

    def to_meshio(self) -> Any:
        """Gives a `meshio.Mesh`, with a block for each run of cells of one type and size."""
        return _to_meshio.to_meshio(self)

    def __repr__(self) -> str:
        names = ("point_data", "cell_data", "field_data")
        arrays = "".join(f", {key}={list(held)}" for key, held in zip(names, self._places) if held)
        counts = f"{self.point_count} points, {self.cell_count} cells"
        return f"<vtkpress.{type(self).__name__}: {counts}{arrays}>"


class Grid(Mesh):
    """A mesh whose points lie in rows along three axes."""

    def __init__(self, first_index: Sequence[int], **data: Any) -> None:
        super().__init__(**data)
        self.first_index = first_index

    @property
    def dims(self) -> Shape:
        """The number of points along x, y and z."""
        return self.point_shape

    @property
    def cell_shape(self) -> Shape:
        return cell_dims_of(self.dims)

    @property
    def extent(self) -> Shape:
        """The first and the last index of the points along x, y and z."""
        first = _three_integers(self.first_index, 0, "first_index")
        return tuple(end for low, count in zip(first, self.dims) for end in (low, low + count - 1))


class ImageData(Grid):
    """Evenly spaced points, for a .vti. It also takes the keywords of `Mesh`.

    Args:
        dims: The number of points along each axis. Without it, the array with the fewest axes
            tells them, and up to three of its axes count as x, y and z.
        origin: Where the point of index 0 lies.
        spacing: The distance between points, for all axes or for each.
        direction: The 3 x 3 matrix that turns the image's axes into those of space.
        first_index: The index of its first point within a larger image.
    """

    _kind = "ImageData"

    def __init__(
        self,
        dims: Sequence[int] | None = None,
        *,
        origin: ArrayLike = (0, 0, 0),
        spacing: ArrayLike = (1, 1, 1),
        direction: ArrayLike | None = None,
        first_index: Sequence[int] = (0, 0, 0),
        **data: Any,
    ) -> None:
        super().__init__(first_index, **data)
        self._dims = _three_integers(self._infer_dims() if dims is None else dims, 1, "dims")
        self.origin = origin
        self.spacing = spacing
        self.direction = direction
        self.origin, self.spacing, _ = self._placement()

    def _infer_dims(self) -> Shape:
        shapes = [shape_of(values) for values in self.point_data.values()]
        for values in self.cell_data.values():
            shapes.append(tuple(cells + 1 for cells in shape_of(values)))
        if not shapes:
            raise ArgumentError("an image needs `dims`, or a point or cell array that tells them")
        return min(shapes, key=len)[:3] or (1,)

    def _placement(self) -> tuple[Vector, Vector, Array]:
        """Gives the origin, the spacing and the direction, in full."""
        direction = np.eye(3) if self.direction is None else np.asarray(self.direction, float)
        if direction.shape not in ((3, 3), (9,)):
            raise ArgumentError(f"direction must have the shape (3, 3), not {direction.shape}")
        origin = vector_of(self.origin, 0.0, "origin")
        spacing = vector_of(self.spacing, 1.0, "spacing")
        return origin, spacing, direction.reshape(3, 3)

    @property
    def point_shape(self) -> Shape:
        return self._dims


class RectilinearGrid(Grid):
    """Points at any coordinates along each axis, for a .vtr. It also takes the keywords of `Mesh`.

    Args:
        x, y, z: The coordinates. An axis without any has one point, at 0.
        first_index: The index of its first point within a larger grid.
    """

    _kind = "RectilinearGrid"

    def __init__(
        self,
        x: Values = (0.0,),
        y: Values = (0.0,),
        z: Values = (0.0,),
        *,
        first_index: Sequence[int] = (0, 0, 0),
        **data: Any,
    ) -> None:
        super().__init__(first_index, **data)
        self.x, self.y, self.z = _reals(x), _reals(y), _reals(z)

    @property
    def point_shape(self) -> Shape:
        return tuple((*shape_of(axis), 1)[0] for axis in (self.x, self.y, self.z))

    def _geometry(self) -> dict[str, Source]:
        axes = {"x": self.x, "y": self.y, "z": self.z}
        return {key: source_of(axis, None, f"the {key} coordinates") for key, axis in axes.items()}


class StructuredGrid(Grid):
    """A grid whose points lie anywhere, for a .vts. It also takes the keywords of `Mesh`.

    Args:
        points: An array of `(nx, ny, nz, 3)` or `(nx, ny, 2)`, or a tuple of one array for each
            coordinate, as `np.meshgrid(..., indexing="ij")` gives.
        dims: The number of points along each axis, if `points` is a flat list with x fastest.
        first_index: The index of its first point within a larger grid.
    """

    _kind = "StructuredGrid"

    def __init__(
        self,
        points: Values,
        dims: Sequence[int] | None = None,
        *,
        first_index: Sequence[int] = (0, 0, 0),
        **data: Any,
    ) -> None:
        super().__init__(first_index, **data)
        # Before NumPy 2, meshgrid gives its arrays as a list.
        is_meshgrid = isinstance(points, list) and len(points) <= 3 and is_separate(tuple(points))
        self.points = tuple(points) if is_meshgrid else _reals(points)
        shape = shape_of(self.points)
        if dims is None:
            dims = shape if is_separate(self.points) else shape[:-1]
        self._dims = _three_integers(dims, 1, "the dims of the points")

    @property
    def point_shape(self) -> Shape:
        return self._dims

    def _geometry(self) -> dict[str, Source]:
        return {"points": source_of(self.points, self.dims, "the points")}


class PointSet(Mesh):
    """A mesh with a list of points."""

    def __init__(self, points: Values, **data: Any) -> None:
        super().__init__(**data)
        self.points = _reals(points)

    @property
    def point_shape(self) -> Shape:
        return shape_of(self.points)[:1] or (1,)

    def _geometry(self) -> dict[str, Source]:
        return {"points": source_of(self.points, self.point_shape, "the points")}


class UnstructuredGrid(PointSet):
    """Points and cells of any types, for a .vtu. It also takes the keywords of `Mesh`.

    Args:
        points: An array of `(n, 3)`, or a tuple `(x, y, z)`. Missing coordinates are 0.
        cells: `Cells`, or blocks of one type each: `{"tetra": ids}` or `[("tetra", ids)]`. A block
            is an array of `(cells, nodes)`, or a list of lists. A polyhedron is a list of faces.
            Several blocks are joined into a copy, and cell arrays run through them in order.
    """

    _kind = "UnstructuredGrid"

    def __init__(self, points: Values, cells: CellsLike, **data: Any) -> None:
        super().__init__(points, **data)
        self._cells = cells_of(cells)

    @property
    def cells(self) -> Cells:
        """The cells. They can be replaced by any form that the constructor takes."""
        return self._cells

    @cells.setter
    def cells(self, cells: CellsLike) -> None:
        self._cells = cells_of(cells)

    @property
    def cell_shape(self) -> Shape:
        return (len(self.cells),)


POLY_LISTS = {
    "verts": CellType.POLY_VERTEX,
    "lines": CellType.POLY_LINE,
    "polys": CellType.POLYGON,
    "strips": CellType.TRIANGLE_STRIP,
}


class PolyData(PointSet):
    """Particles, lines and surfaces, for a .vtp. It also takes the keywords of `Mesh`.

    Each list of cells is an array of `(cells, nodes)`, a list of lists, or `Cells`. Cell arrays run
    through the lists in the order below. If none is given, each point is a cell, so that ParaView
    draws it; `verts=[]` prevents that.

    Args:
        points: An array of `(n, 3)`, or a tuple `(x, y, z)`. Missing coordinates are 0.
        verts, lines, polys, strips: The vertices, lines, polygons and triangle strips.
    """

    _kind = "PolyData"

    def __init__(
        self,
        points: Values,
        *,
        verts: Any = None,
        lines: Any = None,
        polys: Any = None,
        strips: Any = None,
        **data: Any,
    ) -> None:
        super().__init__(points, **data)
        self.verts, self.lines, self.polys, self.strips = verts, lines, polys, strips
        for name, cells in self._cell_lists().items():
            setattr(self, name, cells)

    def _cell_lists(self) -> dict[str, Cells]:
        """Gives the lists that are set. Without any, each point is a cell."""
        lists = {}
        for name, cell_type in POLY_LISTS.items():
            if getattr(self, name) is not None:
                cells = cells_of_type(cell_type, getattr(self, name))
                lists[name] = Cells(cell_type, cells.connectivity, cells.offsets)
        return lists

    @property
    def cell_shape(self) -> Shape:
        lists = self._cell_lists()
        return (sum(map(len, lists.values())),) if lists else self.point_shape
