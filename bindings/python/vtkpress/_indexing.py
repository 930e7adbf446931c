"""Splits a NumPy index into the box that must be read, and the index into that box."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np


def _normalize(item: Any) -> Any:
    """Gives None, Ellipsis, a slice, an int, or an array of integers or booleans."""
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    array = np.asarray(item)
    if array.size == 0 and not isinstance(item, np.ndarray):
        return array.astype(np.intp)
    if array.dtype.kind not in "biu":
        raise IndexError(f"an index must be an integer, a slice or an array of them, not {item!r}")
    return operator.index(item) if array.ndim == 0 and array.dtype.kind != "b" else array


def _axes_taken(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if isinstance(item, np.ndarray) and item.dtype.kind == "b" else 1


def _narrow(item: Any, axis: int, length: int) -> tuple[range, Any]:
    """Gives the rising indices to read along one axis, and the index into those."""
    if isinstance(item, slice):
        chosen = range(length)[item]
        return (chosen, slice(None)) if chosen.step > 0 else (chosen[::-1], slice(None, None, -1))
    is_one = isinstance(item, int)
    if not is_one and item.size == 0:
        return range(0), item
    for index in (item,) if is_one else (int(item.min()), int(item.max())):
        if not -length <= index < length:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")
    if is_one:
        return range(item % length, item % length + 1), 0
    indices = item.astype(np.intp) % length
    return range(indices.min(), indices.max() + 1), indices - indices.min()


def split_index(key: Any, shape: tuple[int, ...]) -> tuple[list[range], tuple[Any, ...]]:
    """Gives ranges and a rest, such that `array[key]` is `array[np.ix_(*ranges)][rest]`."""
    items = [_normalize(item) for item in (key if isinstance(key, tuple) else (key,))]
    free = len(shape) - sum(map(_axes_taken, items))
    if free < 0:
        raise IndexError(f"too many indices for an array of the shape {shape}")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")
    ranges: list[range] = []
    rest = []
    for item in items:
        lengths = shape[len(ranges) :]
        if item is Ellipsis:
            ranges += map(range, lengths[:free])
        if _axes_taken(item) == 0:
            rest.append(item)
            continue
        is_mask = isinstance(item, np.ndarray) and item.dtype.kind == "b"
        if is_mask and item.shape != lengths[: item.ndim]:
            raise IndexError(f"a mask of the shape {item.shape} does not fit the shape {shape}")
        for part in item.nonzero() if is_mask else (item,):
            chosen, inner = _narrow(part, len(ranges), shape[len(ranges)])
            ranges.append(chosen)
            rest.append(inner)
    ranges += map(range, shape[len(ranges) :])
    return ranges, tuple(rest)
