"""An open file, with its arrays, pieces, blocks and steps."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from . import _reader
from ._cells import Cells, CellType
from ._composites import MultiBlock, unique_names
from ._datasets import (
    POLY_LISTS,
    ImageData,
    Mesh,
    PolyData,
    RectilinearGrid,
    StructuredGrid,
    UnstructuredGrid,
    cell_dims_of,
)
from ._errors import ArgumentError
from ._lazy import LazyArray, LazyArrays
from ._library import CELL_DATA, FIELD_DATA, GEOMETRY, POINT_DATA
from ._reader import Reader
from ._sources import Array, Shape
from ._text import PathLike

MULTIBLOCK, SERIES = "vtkMultiBlockDataSet", "Collection"
_GRID_KINDS = ("ImageData", "RectilinearGrid", "StructuredGrid")
_TIME_NAME = "TimeValue"


def wanted_names(arrays: Collection[str] | None) -> set[str] | None:
    """Takes the names of arrays, one name by itself, or None for all."""
    return None if arrays is None else {arrays} if isinstance(arrays, str) else set(arrays)


@dataclass
class _Entry:
    """A block or a step, which is one of the reader's parts or else a group of further entries."""

    name: str | None
    part: int | None
    children: list[_Entry] = field(default_factory=list)


class Parts(Sequence["File"]):
    """The steps or the pieces of a file, each of which is opened when it is asked for."""

    def __init__(self, count: int, open_part: Callable[[int], File]) -> None:
        self._indices = range(count)
        self._open_part = open_part

    @overload
    def __getitem__(self, index: int) -> File: ...

    @overload
    def __getitem__(self, index: slice) -> Parts: ...

    def __getitem__(self, index: int | slice) -> File | Parts:
        if isinstance(index, slice):
            chosen = self._indices[index]
            return Parts(len(chosen), lambda number: self._open_part(chosen[number]))
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step or piece {index} among {len(self)}")
        return self._open_part(self._indices[index])

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        return f"<{len(self)} steps or pieces of a vtkpress.File>"


class Blocks(Mapping[str, "File | None"]):
    """The blocks of a file by name, each opened when it is asked for. An empty one is None."""

    def __init__(self, entries: list[_Entry], open_entry: Callable[[_Entry], File]) -> None:
        self._entries = dict(zip(unique_names(entry.name for entry in entries), entries))
        self._open_entry = open_entry

    def __getitem__(self, name: str) -> File | None:
        if name not in self:
            raise KeyError(f"there is no block {name!r} among {list(self)}")
        entry = self._entries[name]
        return None if entry.part is None and not entry.children else self._open_entry(entry)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<blocks of a vtkpress.File: {list(self)}>"


class File:
    """An open file, or a step, block or piece of one. `vtkpress.open` makes it.

    It reads values only when they are asked for. Threads may share it, and then take turns.

    Attributes:
        kind: "ImageData", "RectilinearGrid", "StructuredGrid", "UnstructuredGrid", "PolyData",
            "vtkMultiBlockDataSet", or "Collection" for a series. AMR is a multiblock with a block
            for each level.
    """

    def __init__(
        self, reader: Reader, name: str, time: float | None = None, group: _Entry | None = None
    ) -> None:
        self._reader = reader
        self._name = name
        self._time = time
        self._group = group
        self.kind = MULTIBLOCK if group else reader.text(_reader.KIND) or ""

    def close(self) -> None:
        """Closes the file, with its arrays and the parts that were opened from it."""
        if self._group is None:
            self._reader.close()

    def __enter__(self) -> File:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<vtkpress.File {self._name!r}: {'closed' if self._reader.is_closed else self.kind}>"
        )

    def _require(self, what: str, *kinds: str) -> None:
        if self.kind not in kinds:
            parts = {SERIES: "steps", MULTIBLOCK: "blocks"}.get(self.kind)
            hint = f"; take one of its {parts}" if parts else ""
            raise ArgumentError(f"{self._name}: a file of the kind {self.kind} has no {what}{hint}")

    def _require_mesh(self, what: str) -> None:
        self._require(what, *_GRID_KINDS, "UnstructuredGrid", "PolyData")

    @functools.cached_property
    def _places(self) -> list[LazyArrays]:
        reader = self._reader
        self._require_mesh("arrays")
        grids: dict[int, tuple[Shape, Shape]] = {}
        if self.kind in _GRID_KINDS:
            first = self.first_index
            grids = {POINT_DATA: (first, self.dims), CELL_DATA: (first, cell_dims_of(self.dims))}
        if self.kind == "StructuredGrid":
            grids[GEOMETRY] = grids[POINT_DATA]
        places: list[list[LazyArray]] = [[], [], [], []]
        for index in range(reader.integer(_reader.ARRAY_COUNT)):
            place = reader.integer(_reader.ARRAY_PLACE, index)
            places[place].append(LazyArray(reader, index, grids.get(place)))
        nouns = ("point array", "cell array", "field array", "geometry array")
        return [LazyArrays(noun, arrays) for noun, arrays in zip(nouns, places)]

    @property
    def point_data(self) -> LazyArrays:
        """The point arrays by name. Its attribute `roles` names the active ones."""
        return self._places[POINT_DATA]

    @property
    def cell_data(self) -> LazyArrays:
        """The cell arrays by name. Its attribute `roles` names the active ones."""
        return self._places[CELL_DATA]

    @property
    def field_data(self) -> LazyArrays:
        """The field arrays by name."""
        return self._places[FIELD_DATA]

    @property
    def point_count(self) -> int:
        """The number of points."""
        self._require_mesh("points")
        return self._reader.integer(_reader.POINT_COUNT)

    @property
    def cell_count(self) -> int:
        """The number of cells."""
        self._require_mesh("cells")
        return self._reader.integer(_reader.CELL_COUNT)

    @property
    def extent(self) -> Shape:
        """The first and the last index of a grid's points along x, y and z."""
        self._require("extent", *_GRID_KINDS)
        return tuple(self._reader.integer(_reader.EXTENT, index) for index in range(6))

    @property
    def first_index(self) -> Shape:
        """The index that a grid's first point has within a larger one. Slices count from 0."""
        return self.extent[::2]

    @property
    def dims(self) -> Shape:
        """The number of a grid's points along x, y and z."""
        extent = self.extent
        return tuple(max(last - first + 1, 0) for first, last in zip(extent[::2], extent[1::2]))

    def _reals(self, what: str, fact: int, count: int) -> tuple[float, ...]:
        self._require(what, "ImageData")
        values = (self._reader.real(fact, index) for index in range(count))
        return tuple(math.nan if value is None else value for value in values)

    @property
    def origin(self) -> tuple[float, ...]:
        """Where an image's point of index 0 lies."""
        return self._reals("origin", _reader.ORIGIN, 3)

    @property
    def spacing(self) -> tuple[float, ...]:
        """The distance between an image's points along each axis."""
        return self._reals("spacing", _reader.SPACING, 3)

    @property
    def direction(self) -> Array:
        """The matrix that turns an image's axes into those of space."""
        return np.reshape(self._reals("direction", _reader.DIRECTION, 9), (3, 3))

    @property
    def coordinates(self) -> tuple[LazyArray, ...]:
        """A rectilinear grid's coordinates along x, y and z."""
        self._require("coordinates", "RectilinearGrid")
        return tuple(self._places[GEOMETRY][axis] for axis in "xyz")

    @property
    def points(self) -> LazyArray:
        """The points of a structured grid, an unstructured grid or PolyData."""
        self._require("list of points", "StructuredGrid", "UnstructuredGrid", "PolyData")
        return self._places[GEOMETRY]["points"]

    @property
    def time(self) -> float | None:
        """The time of a step, or else the one that the dataset states, or None."""
        if self._time is not None or self.kind in (MULTIBLOCK, SERIES):
            return self._time
        array = self.field_data.get(_TIME_NAME)
        is_number = array is not None and array.size == 1 and array.dtype.kind == "f"
        return float(array[0]) if array is not None and is_number else None

    def _open_entry(self, entry: _Entry, time: float | None = None) -> File:
        if entry.part is None:
            return File(self._reader, self._name, time, entry)
        return File(self._reader.open_part(entry.part), f"{self._name}: part {entry.part}", time)

    @property
    def pieces(self) -> Parts:
        """The pieces of a mesh or a grid, one by one. The file's own arrays join them."""
        self._require_mesh("pieces")
        count = self._reader.integer(_reader.PART_COUNT)
        return Parts(count, lambda part: self._open_entry(_Entry(None, part), self._time))

    @property
    def blocks(self) -> Blocks:
        """The blocks of a multiblock. They may be multiblocks themselves."""
        self._require("blocks", MULTIBLOCK)
        return Blocks((self._group or self._outline).children, self._open_entry)

    @functools.cached_property
    def _outline(self) -> _Entry:
        reader, path = self._reader, [_Entry(None, None)]
        for part in range(reader.integer(_reader.PART_COUNT)):
            has_file = reader.text(_reader.PART_FILE, part) is not None
            entry = _Entry(reader.text(_reader.PART_NAME, part), part if has_file else None)
            del path[reader.integer(_reader.PART_DEPTH, part) + 1 :]
            path[-1].children.append(entry)
            path.append(entry)
        return path[0]

    @functools.cached_property
    def _steps(self) -> list[tuple[float, _Entry]]:
        self._require("steps", SERIES)
        reader = self._reader
        by_time: dict[float, list[_Entry]] = {}
        for part in range(reader.integer(_reader.PART_COUNT)):
            entry = _Entry(reader.text(_reader.PART_NAME, part), part)
            by_time.setdefault(reader.real(_reader.PART_TIME, part) or 0.0, []).append(entry)
        return [
            (time, entries[0] if len(entries) == 1 else _Entry(None, None, entries))
            for time, entries in sorted(by_time.items())
        ]

    @property
    def times(self) -> list[float]:
        """The time of each step of a series, rising."""
        return [time for time, _ in self._steps]

    @property
    def steps(self) -> Parts:
        """The steps of a series. Files that have the same time are the blocks of one step."""
        steps = self._steps
        return Parts(len(steps), lambda step: self._open_entry(steps[step][1], steps[step][0]))

    def read(self, arrays: Collection[str] | None = None) -> Any:
        """Reads the dataset into memory, with all its arrays or only the named ones.

        The result is an `ImageData`, `RectilinearGrid`, `StructuredGrid`, `UnstructuredGrid`,
        `PolyData` or `MultiBlock`. Pieces are joined.
        """
        wanted = wanted_names(arrays)
        seen: set[str] = set()
        dataset = self._read(wanted, seen)
        for name in (wanted or seen) - seen:
            raise KeyError(f"{self._name}: there is no array {name!r} among {sorted(seen)}")
        return dataset

    def _read(self, wanted: set[str] | None, seen: set[str]) -> Mesh | MultiBlock:
        if self.kind == MULTIBLOCK:
            blocks = MultiBlock(time=self.time)
            for name, block in self.blocks.items():
                blocks[name] = block and block._read(wanted, seen)
            return blocks
        self._require_mesh("single dataset")
        mesh = self._read_geometry()
        mesh.time = self.time
        for lazy, held in zip(self._places, (mesh.point_data, mesh.cell_data, mesh.field_data)):
            seen.update(lazy)
            for name, array in lazy.items():
                # The attribute takes the place of an array that it would be written as again.
                is_time = held is mesh.field_data and name == _TIME_NAME and mesh.time is not None
                is_time = is_time and array.dtype == np.float64
                if (wanted is None or name in wanted) and not is_time:
                    held[name] = array[...]
                    if array.size > 0 and any(names := array.component_names):
                        held.component_names[name] = names
            held.roles = {role: name for role, name in lazy.roles.items() if name in held}
        return mesh

    def _read_geometry(self) -> Mesh:
        geometry = self._places[GEOMETRY]
        if self.kind == "UnstructuredGrid":
            types = np.empty(self.cell_count, np.uint8)
            if "types" in geometry:
                geometry["types"].read_into(types)
            faces = geometry["faces"][...] if "faces" in geometry else None
            return UnstructuredGrid(self.points[...], self._read_cells("", types, faces))
        if self.kind == "PolyData":
            lists = {key: self._read_cells(f"{key}/", kind) for key, kind in POLY_LISTS.items()}
            return PolyData(self.points[...], **lists)
        first = self.first_index
        if self.kind == "StructuredGrid":
            return StructuredGrid(self.points[...], self.dims, first_index=first)
        if self.kind == "RectilinearGrid":
            return RectilinearGrid(*(axis[...] for axis in self.coordinates), first_index=first)
        return ImageData(
            self.dims,
            origin=self.origin,
            spacing=self.spacing,
            direction=self.direction,
            first_index=first,
        )

    def _read_cells(
        self, prefix: str, types: CellType | Array, faces: Array | None = None
    ) -> Cells:
        geometry = self._places[GEOMETRY]
        if prefix + "offsets" not in geometry:
            return Cells(types, [], [0])
        ids, ends = geometry[prefix + "connectivity"], geometry[prefix + "offsets"]
        # VTK wants both in one signed type, which the library converts to as it reads.
        is_narrow = ids.dtype == np.int32 and ids.size < 2**31
        connectivity = np.empty(ids.size, np.int32 if is_narrow else np.int64)
        offsets = np.zeros(ends.size + 1, connectivity.dtype)
        ids.read_into(connectivity)
        ends.read_into(offsets[1:])
        return Cells(types, connectivity, offsets, faces)


def open(source: PathLike | bytes | bytearray | memoryview, **options: Any) -> File:
    """Opens a VTK XML, VTKHDF or legacy file, or an index of them, and reads no values yet.

    Args:
        source: The path, or the bytes of the file. The contents decide the format.
        **options: Of the library's options, `threads` and `max_memory` apply.
    """
    if isinstance(source, (bytes, bytearray, memoryview)):
        return File(Reader.open(bytes(source), options), "memory")
    return File(Reader.open(source, options), os.fsdecode(source))


def read(
    source: PathLike | bytes | bytearray | memoryview,
    *,
    step: int | None = None,
    arrays: Collection[str] | None = None,
    **options: Any,
) -> Any:
    """Reads a whole file into one of the datasets, as `File.read` does.

    Args:
        source: As for `open`.
        step: Which step of a series to read; -1 is the last. It is needed if there are several.
        arrays: The names of the arrays to read, if not all.
        **options: As for `open`.
    """
    with open(source, **options) as file:
        if step is None and file.kind != SERIES:
            return file.read(arrays)
        if step is None and len(file.steps) != 1:
            raise ArgumentError(
                f"{file._name}: it has {len(file.steps)} steps; say which, as in step=-1"
            )
        return file.steps[step or 0].read(arrays)
