"""The arrays of an open file, which read only what is asked of them."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _reader
from ._arrays import ROLES
from ._errors import DataError
from ._indexing import split_index
from ._library import Triple, core
from ._reader import Reader
from ._sources import Array, Shape, source_of
from ._views import DTYPES, is_addressable, view_of_memory

_STRING, _BIT = 11, 12
_DTYPES: dict[int, np.dtype[Any]] = {**DTYPES, _STRING: np.dtype(object), _BIT: np.dtype(np.uint8)}

# A slice with a step is read in slabs of this size, which keep all threads busy.
_SLAB_SIZE = 16 << 20
# It pays to pass over a gap only if that can hold a whole block.
_LEAST_GAP = 1 << 20


class LazyArray:
    """An array in a file. Index it as in NumPy; `[...]` or `np.asarray` reads all of it.

    On a grid its axes are always x, y and z. Several components are a further, last axis. An index
    reads only the blocks that hold the box around what it selects. Strings come as `str` objects.

    Attributes:
        name: Its name in the file.
        dtype: The type of its values.
    """

    def __init__(self, reader: Reader, index: int, grid: tuple[Shape, Shape] | None) -> None:
        """`grid` has the first index and the number of tuples along each axis."""
        self._reader = reader
        self._index = index
        self._grid = grid
        self._components = reader.integer(_reader.ARRAY_COMPONENTS, index)
        self.name = reader.text(_reader.ARRAY_NAME, index) or ""
        number = reader.integer(_reader.ARRAY_TYPE, index)
        self.dtype: np.dtype[Any] = _DTYPES[number]

    @functools.cached_property
    def _tuples(self) -> Shape:
        if self._grid is not None:
            return self._grid[1]
        return (self._reader.integer(_reader.ARRAY_TUPLES, self._index),)

    @property
    def shape(self) -> Shape:
        """The shape of the whole array."""
        return self._tuples + (self._components,) * (self._components != 1)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    @property
    def stored_bytes(self) -> int:
        """What the array takes in the file."""
        return self._reader.integer(_reader.STORED_BYTES, self._index)

    @property
    def max_error(self) -> float | None:
        """How far lossy output has changed a value at most, or None if the file does not say."""
        return self._reader.real(_reader.MAX_ERROR, self._index)

    @property
    def component_names(self) -> list[str | None]:
        """The name of each component, or None."""
        return self._reader.component_names(self._index, self._components)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self[...])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an array in a file cannot be had without reading it")
        return np.asarray(self[...], dtype)

    def __repr__(self) -> str:
        facts = "closed" if self._reader.is_closed else f"shape {self.shape}, {self.dtype}"
        return f"<vtkpress.LazyArray {self.name!r}: {facts}>"

    def __getitem__(self, key: Any) -> Any:
        if self.dtype.kind == "O":
            return self._read_strings()[key]
        ranges, rest = split_index(key, self.shape)
        axes = len(self._tuples)
        box = self._read_ranges(ranges[:axes])
        if len(ranges) > axes and len(ranges[axes]) < self._components:
            box = box[..., _as_slice(ranges[axes], 0)].copy(order="K")
        return box[rest]

    def read_into(self, out: Array) -> None:
        """Reads all values into an array of any numeric type and any strides, without a copy."""
        label = f"the destination of {self.name!r}"
        if not isinstance(out, np.ndarray) or out.dtype.kind == "b" or not out.flags.writeable:
            raise TypeError(f"{label} must be a NumPy array of numbers that can be written to")
        source = source_of(out, self._tuples, label)
        if not is_addressable(source):
            raise TypeError(f"{label} cannot be of the type {out.dtype}")
        view = view_of_memory(source)
        self._reader.read(out.nbytes, core.read_array, self._index, view.array)

    def _read_strings(self) -> Array:
        strings = self._empty(self._tuples)
        in_file_order = strings.swapaxes(0, len(self._tuples) - 1)
        values = np.array(self._reader.read_strings(self._index), object)
        if values.size != strings.size:
            raise DataError(f"{self.name!r} has {values.size} strings, not {strings.size}")
        in_file_order[...] = values.reshape(in_file_order.shape)
        return strings

    def _empty(self, counts: Sequence[int]) -> Array:
        """Makes room for tuples in the file's own order, so that nothing has to be transposed."""
        array = np.empty((*reversed(counts), *self.shape[len(counts) :]), self.dtype)
        return array.swapaxes(0, len(counts) - 1)

    def _read_box(self, spans: Sequence[range]) -> Array:
        """Reads all tuples from the first to the last of each range."""
        box = self._empty([span[-1] - span[0] + 1 for span in spans])
        view = view_of_memory(source_of(box, box.shape[: len(spans)], self.name))
        if self._grid is None:
            self._reader.read(box.nbytes, core.read_range, self._index, spans[0][0], view.array)
        else:
            first = Triple(*(low + span[0] for low, span in zip(self._grid[0], spans)))
            count = Triple(*box.shape[:3])
            self._reader.read(box.nbytes, core.read_box, self._index, first, count, view.array)
        return box

    def _read_ranges(self, ranges: Sequence[range]) -> Array:
        if not all(ranges):
            return self._empty([len(chosen) for chosen in ranges])
        if all(len(chosen) == 1 or chosen.step == 1 for chosen in ranges):
            return self._read_box(ranges)
        result = self._empty([len(chosen) for chosen in ranges])
        # Slabs are cut along the slowest axis that has more than one index.
        axis = max(axis for axis, chosen in enumerate(ranges) if len(chosen) > 1)
        layer_size = math.prod(self._tuples[:axis]) * self._components * self.dtype.itemsize
        step = ranges[axis].step
        has_gaps = (step - 1) * layer_size >= _LEAST_GAP
        layers = 1 if has_gaps else max(1, _SLAB_SIZE // (step * layer_size))
        for start in range(0, len(ranges[axis]), layers):
            slab = [*ranges[:axis], ranges[axis][start : start + layers], *ranges[axis + 1 :]]
            picks = tuple(_as_slice(chosen, chosen[0]) for chosen in slab)
            place = (*[slice(None)] * axis, slice(start, start + layers))
            result[place] = self._read_box(slab)[picks]
        return result


def _as_slice(chosen: range, origin: int) -> slice:
    if not chosen:
        return slice(0, 0)
    return slice(chosen[0] - origin, chosen[-1] - origin + 1, chosen.step)


class LazyArrays(Mapping[str, LazyArray]):
    """The point, cell or field arrays of a file, by name."""

    def __init__(self, noun: str, arrays: Sequence[LazyArray]) -> None:
        self._noun = noun
        self._arrays = {array.name: array for array in arrays}

    @property
    def roles(self) -> dict[str, str]:
        """The name of the active array of each role."""
        result: dict[str, str] = {}
        for name, array in self._arrays.items():
            bits = array._reader.integer(_reader.ARRAY_ROLES, array._index)
            result.update((role, name) for bit, role in enumerate(ROLES) if bits >> bit & 1)
        return result

    def __getitem__(self, name: str) -> LazyArray:
        if name not in self._arrays:
            raise KeyError(f"there is no {self._noun} {name!r} among {list(self)}")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<arrays of a vtkpress.File: {', '.join(map(repr, self)) or 'none'}>"
