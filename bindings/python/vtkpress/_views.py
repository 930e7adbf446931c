"""Describes a source to the library as a vtkp_array."""

from __future__ import annotations

import ctypes
import functools
from typing import Any, NamedTuple

import numpy as np

from ._callbacks import Trap
from ._errors import ArgumentError
from ._library import CArray, FillFunction, Handle, Triple, core
from ._sources import Array, Source

DTYPES = {
    number: np.dtype(code)
    for number, code in enumerate("i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split(), start=1)
}
"""NumPy's type for each vtkp_type that is a number."""

_TYPE_NUMBERS = {dtype: number for number, dtype in DTYPES.items()}
_MOST_COMPONENTS = 2**31 - 1


class View(NamedTuple):
    """A vtkp_array, with all that it points to."""

    array: CArray
    source: Source
    support: object  # It is a list of components, or a callback.


def is_addressable(source: Source) -> bool:
    """Tells whether the library can take the values from memory as they are."""
    parts = source.parts
    return bool(parts) and all(
        part.dtype == source.dtype and part.strides == parts[0].strides for part in parts
    )


def view_of_memory(source: Source) -> View:
    """Describes a source that is addressable, without its padding."""
    part = source.parts[0]
    array = CArray(
        part.ctypes.data,
        None,
        _TYPE_NUMBERS[source.dtype],
        source.components,
        Triple(*part.shape[:3]),
        Triple(*part.strides[:3]),
        part.strides[3] if part.ndim > 3 else 0,
    )
    if len(source.parts) == 1 and part.ndim <= 4:
        return View(array, source, None)
    addresses = _component_addresses(source.parts[0], [part.ctypes.data for part in source.parts])
    steps = {later - earlier for earlier, later in zip(addresses, addresses[1:])}
    if len(steps) <= 1:
        array.component_stride = steps.pop() if steps else 0
        return View(array, source, None)
    pointers = (Handle * len(addresses))(*addresses)
    array.component_data = ctypes.addressof(pointers)
    return View(array, source, pointers)


def _component_addresses(part: Array, starts: list[int]) -> list[int]:
    for length, stride in zip(part.shape[3:], part.strides[3:]):
        starts = [start + index * stride for start in starts for index in range(length)]
    return starts


def _fill_memory(source: Source, first: int, count: int, address: int) -> None:
    if count > 0:
        size = count * source.components * source.dtype.itemsize
        buffer: Any = (ctypes.c_char * size).from_address(address)
        memory = np.frombuffer(buffer, source.dtype)
        source.fill(first, memory.reshape(count, source.components))


def _fill(trap: Trap, source: Source, _: object, first: int, count: int, address: int) -> int:
    return trap.call_back(_fill_memory, source, first, count, address)


def view_of(source: Source, trap: Trap, label: str) -> View:
    """Describes any source. What cannot be taken from memory is filled in block by block."""
    width = source.components + source.padding
    if width > _MOST_COMPONENTS or source.tuples >= 2**63:
        raise ArgumentError(f"{label}: its size overflows")
    if is_addressable(source):
        view = view_of_memory(source)
    else:
        callback = FillFunction(functools.partial(_fill, trap, source))
        number = _TYPE_NUMBERS[source.dtype]
        array = core.computed(number, callback, None, source.tuples, source.components)
        view = View(array, source, callback)
    return view._replace(array=core.padded(view.array, width)) if source.padding else view
