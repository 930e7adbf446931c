"""Lays the user's values out as tuples of components, in the order of a file and without a copy."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._values import Computed, Derived, Padded, Values

Array = NDArray[Any]
Shape = tuple[int, ...]
Grid = Shape | None
"""The tuples that an array must have: along x, y and z, in a list, or None for any number."""

# A tensor has two. More would be a sign that the shape is wrong.
_MOST_COMPONENT_AXES = 2


@dataclass(frozen=True)
class Source:
    """Numbers that can be fetched in runs of tuples."""

    dtype: np.dtype[Any]  # It is one that VTK has, in this machine's byte order.
    tuples: int
    components: int
    fill: Callable[[int, Array], None]  # It takes the first tuple, and (count, components) to fill.
    identity: Hashable  # Sources that are alive and equal in this have the same values.
    parts: Sequence[Array] = ()  # Its memory as (x, y, z, ...): one array, or one per component.
    padding: int = 0  # These components of zeros follow, and `fill` knows nothing of them.

    def fetch(self, first: int, count: int) -> Array:
        """Copies tuples, as (count,) or (count, components)."""
        values = np.zeros((count, self.components + self.padding), self.dtype)
        if count > 0:
            self.fill(first, values[:, : self.components])
        return values[:, 0] if values.shape[1] == 1 else values

    def to_numpy(self) -> Array:
        """Gives all tuples packed, as `fetch` does, but without a copy if they lie so in memory."""
        if len(self.parts) == 1 and not self.padding and self.parts[0].dtype == self.dtype:
            shape = (self.tuples, self.components) if self.components > 1 else (self.tuples,)
            return np.ascontiguousarray(self.parts[0].swapaxes(0, 2)).reshape(shape)
        return self.fetch(0, self.tuples)


def is_separate(values: Values) -> bool:
    """Tells whether the values are a tuple of one array for each component."""
    return (
        isinstance(values, tuple)
        and bool(values)
        and all(getattr(part, "ndim", 0) > 0 for part in values)
    )


def shape_of(values: Values) -> Shape:
    """Gives the shape of the values, without the components that are separate or added."""
    if isinstance(values, Padded):
        return shape_of(values._values)
    if isinstance(values, Derived):
        return min((shape_of(array) for array in values._arrays), key=len)
    return tuple(np.shape(values[0] if is_separate(values) else values))


def as_array(values: Values, label: str) -> Array:
    """Gives a plain array of at least one axis, which shares the memory of `values` if it can."""
    if hasattr(values, "recordmask") and np.any(values.recordmask):
        raise TypeError(f"{label}: VTK has no masks; give `array.filled(np.nan)` or the like")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"{label}: {error}") from None
    return array.reshape(array.shape or (1,))


def _stored_type(dtype: np.dtype[Any], label: str) -> np.dtype[Any]:
    if dtype.kind == "b":
        return np.dtype(np.uint8)
    if dtype.kind in "iuf" and dtype.itemsize <= 8:
        size = max(dtype.itemsize, 4) if dtype.kind == "f" else dtype.itemsize
        return np.dtype(f"{dtype.kind}{size}")
    hint = {"c": "; give `(z.real, z.imag)`", "V": "; give each field by itself"}.get(dtype.kind)
    raise TypeError(f"{label}: VTK has no type for {dtype}{hint or ''}")


def _accepted_shapes(grid: Shape) -> list[Shape]:
    """Lists how the axes of an array may start, the most explicit first."""
    shapes = [grid[:axes] for axes in (3, 2, 1) if all(length == 1 for length in grid[axes:])]
    return shapes + [tuple(length for length in grid if length != 1) or (1,), (math.prod(grid),)]


def _explain_misfit(shape: Shape, grid: Shape) -> str:
    wanted = f"{grid} or ({math.prod(grid)},)" if len(grid) > 1 else f"{grid}"
    message = f"its shape is {shape}, but must be {wanted}, with any components as a last axis"
    if shape[1:] in _accepted_shapes(grid):
        return message + "; for components on the first axis, give `tuple(array)`"
    if shape[::-1] in _accepted_shapes(grid):
        return message + "; x comes first, so give `array.T`"
    return message


def split_shape(shape: Shape, grid: Grid, label: str) -> tuple[Shape, Shape]:
    """Splits a shape into three axes of tuples, x first, and the axes of the components."""
    if grid is None:
        return (shape[0], 1, 1), shape[1:]
    for start in _accepted_shapes(grid):
        if shape[: len(start)] == start and len(shape) <= len(start) + _MOST_COMPONENT_AXES:
            return (*start, 1, 1)[:3], shape[len(start) :]
    raise ArgumentError(f"{label}: {_explain_misfit(shape, grid)}")


def _copy_run(array: Array, axes: int, first: int, out: Array) -> None:
    """Copies a run of the tuples that the first `axes` axes of `array` list in C order."""
    inner = math.prod(array.shape[1:axes])
    done = 0
    while done < len(out):
        index, offset = divmod(first + done, inner)
        whole = 0 if offset else (len(out) - done) // inner
        count = whole * inner or min(inner - offset, len(out) - done)
        if whole:
            # This only splits axes, so it never makes a copy.
            target = out[done : done + count].reshape(whole, *array.shape[1:])
            target[...] = array[index : index + whole]
        else:
            _copy_run(array[index], axes - 1, offset, out[done : done + count])
        done += count


def _from_memory(arrays: Sequence[Array], grid: Grid, label: str) -> Source:
    if len({array.shape for array in arrays}) > 1:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise ArgumentError(f"{label}: its components have different shapes: {shapes}")
    dtype = np.result_type(*(_stored_type(array.dtype, label) for array in arrays))
    extent, trailing = split_shape(arrays[0].shape, grid, label)
    width = math.prod(trailing)
    if len(arrays) > 1 and width != 1:
        raise ArgumentError(f"{label}: each component must be a scalar, not of shape {trailing}")
    parts = [
        (array.view(np.uint8) if array.dtype.kind == "b" else array).reshape(extent + trailing)
        for array in arrays
    ]

    def fill(first: int, out: Array) -> None:
        for index, part in enumerate(parts):
            _copy_run(part.swapaxes(0, 2), 3, first, out[:, index * width : (index + 1) * width])

    identity = tuple((part.ctypes.data, part.dtype, part.shape, part.strides) for part in parts)
    return Source(dtype, math.prod(extent), width * len(parts), fill, identity, parts)


def _store_result(result: Values, out: Array, label: str) -> None:
    values = np.column_stack(result) if is_separate(result) else as_array(result, label)
    if len(values) != len(out) or values.size != out.size:
        raise ArgumentError(
            f"{label}: the function was asked for {len(out)} tuples of {out.shape[1]} components, "
            f"but gave the shape {values.shape}"
        )
    if values.dtype.kind not in ("biuf" if out.dtype.kind == "f" else "biu"):
        raise TypeError(f"{label}: the function gave {values.dtype} for an array of {out.dtype}")
    values = values.reshape(out.shape)
    out[...] = values
    if out.dtype.kind != "f" and values.dtype != out.dtype and not np.array_equal(out, values):
        raise ArgumentError(f"{label}: the function gave a value that {out.dtype} cannot hold")


def _from_computed(computed: Computed, grid: Grid, label: str) -> Source:
    extent, trailing = split_shape(computed.shape or (1,), grid, label)

    def fill(first: int, out: Array) -> None:
        _store_result(computed._function(first, first + len(out)), out, label)

    dtype = _stored_type(computed.dtype, label)
    return Source(dtype, math.prod(extent), math.prod(trailing), fill, computed)


def _from_derived(derived: Derived, grid: Grid, label: str) -> Source:
    first_input = source_of(derived._arrays[0], grid, label)
    tuples = first_input.tuples
    inputs = [first_input, *(source_of(a, grid or (tuples,), label) for a in derived._arrays[1:])]

    def evaluate(first: int, count: int) -> Values:
        return derived._function(*(source.fetch(first, count) for source in inputs))

    def fill(first: int, out: Array) -> None:
        _store_result(evaluate(first, len(out)), out, label)

    sample = source_of(evaluate(0, min(tuples, 1)), None, label)
    return Source(sample.dtype, tuples, sample.components, fill, derived)


def _from_padded(padded: Padded, grid: Grid, label: str) -> Source:
    source = source_of(padded._values, grid, label)
    if padded._components < source.components + source.padding:
        raise ArgumentError(
            f"{label}: {source.components + source.padding} components cannot be padded to "
            f"{padded._components}"
        )
    identity = (source.identity, padded._components)
    return replace(source, identity=identity, padding=padded._components - source.components)


def source_of(values: Values, grid: Grid, label: str) -> Source:
    """Checks numbers against the tuples that they must have. Errors start with `label`."""
    if isinstance(values, Padded):
        return _from_padded(values, grid, label)
    if isinstance(values, Computed):
        return _from_computed(values, grid, label)
    if isinstance(values, Derived):
        return _from_derived(values, grid, label)
    parts = values if is_separate(values) else (values,)
    return _from_memory([as_array(part, label) for part in parts], grid, label)


def numbers_or_strings(values: Values, grid: Grid, label: str) -> Source | list[Any]:
    """Does the same for a named array, which may be strings. Those are listed in file order."""
    if isinstance(values, (Padded, Computed, Derived)) or is_separate(values):
        return source_of(values, grid, label)
    array = as_array(values, label)
    if array.dtype.kind not in "USTO":
        return source_of(array, grid, label)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        # NumPy would turn the numbers among strings into text, and drop the NULs at their ends.
        array = np.array(values, object, ndmin=1)
    extent, trailing = split_shape(array.shape, grid, label)
    if grid is not None and math.prod(trailing) != 1:
        raise ArgumentError(f"{label}: strings have one component, not the shape {trailing}")
    strings: list[Any] = array.reshape(extent + trailing).swapaxes(0, 2).ravel().tolist()
    for item in strings:
        if not isinstance(item, (str, bytes)):
            raise TypeError(
                f"{label}: it must be a regular array of numbers, or all strings, but it holds "
                f"an object of type {type(item).__name__}"
            )
    return strings
