"""Describes an array as the contents of a message, which are its values in NumPy's C order."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ._errors import ArgumentError
from ._sources import Array, Source
from ._views import DTYPES, View, view_of_memory

# Behind three axes, one of up to a tensor's length is taken for components, which are then
# predicted each from its own neighbours.
_MOST_COMPONENTS = 9

# Slices of one array are told apart in a few steps, but the general problem is NP-complete.
_MOST_WORK = 1000


def _as_reals(array: Array) -> Array:
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind != "c":
        return array
    return as_strided(array.real, (*array.shape, 2), (*array.strides, array.real.itemsize))


def _with_fewer_axes(array: Array) -> Array:
    """Merges the slowest axes that allow it, until three are left before any components."""
    shape, strides = list(array.shape), list(array.strides)
    wanted = 4 if shape[-1] <= _MOST_COMPONENTS else 3
    axis = 0
    while len(shape) > wanted and axis + 1 < len(shape):
        if strides[axis] == shape[axis + 1] * strides[axis + 1]:
            shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
            del strides[axis]
        else:
            axis += 1
    return as_strided(array, shape, strides)


def _view_of(array: Array, label: str) -> View:
    reals = _as_reals(array)
    if reals.dtype not in DTYPES.values():
        raise TypeError(f"{label} cannot be of the type {array.dtype}")
    reals = reals.squeeze() if reals.size > 0 else np.empty(0, reals.dtype)
    # The parts of complex numbers are components also where there are fewer than three axes.
    while reals.ndim < (4 if array.dtype.kind == "c" and array.size > 0 else 3):
        reals = reals[np.newaxis]
    part = (_with_fewer_axes(reals) if reals.ndim > 3 else reals).swapaxes(0, 2)
    tuples = part.shape[0] * part.shape[1] * part.shape[2]
    components = part.size // tuples if tuples else 1
    return view_of_memory(Source(part.dtype, tuples, components, lambda *_: None, None, [part]))


def view_to_send(values: Any) -> View:
    """Describes an array, or whatever NumPy makes one of."""
    if hasattr(values, "recordmask") and np.any(values.recordmask):
        raise TypeError("a message has no mask; give `array.filled(np.nan)` or the like")
    return _view_of(np.asarray(values), "a message")


def view_to_fill(out: Any, sent: View | None = None) -> View:
    """Describes a destination, which must lie apart from what is sent at the same time."""
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise TypeError("the destination must be a NumPy array that can be written to")
    overlaps = False
    with contextlib.suppress(RuntimeError):  # NumPy raises it when it gives up.
        shares_memory: Any = np.shares_memory
        overlaps = sent is not None and shares_memory(out, sent.source.parts[0], _MOST_WORK)
    if overlaps:
        raise ArgumentError("the destination overlaps the array that is sent")
    return _view_of(np.asarray(out), "the destination")
