"""The functions that write a file in one call."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ._cells import CellsLike
from ._datasets import ImageData, Mesh, PolyData, RectilinearGrid, StructuredGrid, UnstructuredGrid
from ._text import PathLike
from ._values import Values
from ._writer import Writer

# Each thread keeps a writer, whose scratch memory then serves all its writes.
_own = threading.local()
_writers: list[weakref.ref[Writer]] = []

_MESH_KEYWORDS = "field_data roles component_names ghost_layers first_index direction".split()


def _own_writer() -> Writer:
    writer: Writer | None = getattr(_own, "writer", None)
    if writer is None:
        writer = _own.writer = Writer()
        _writers.append(weakref.ref(writer, _writers.remove))
    # A signal handler or a callback may write while this thread is within another write.
    return Writer() if writer._gate.is_held_by_caller() else writer


def write(path: PathLike, dataset: Any, **options: Any) -> None:
    """Writes a dataset of vtkpress, PyVista, VTK or meshio. The file appears whole or not at all.

    The extension is that of the dataset's kind, such as .vtu, or .vtkhdf for any kind. Other
    threads run meanwhile, and Ctrl-C cancels the write and leaves an older file as it was.

    Args:
        path: The file.
        dataset: What to write.
        **options: Any option of the library, with `_` for `-`: `rel_error=1e-3`, `threads=4`,
            `create_folders=True`, `mode="async"`. Besides those, it takes the following.
        time: What ParaView takes as the file's time, in place of the dataset's own.
        array_options: The options of single arrays, as in `{"p": {"abs_error": 0.5}}`.
        geometry_options: The same for "points" and "cells".
        static_mesh: A promise that the points and the cells do not change while they are in the
            same memory, so that they are compressed only once.
        progress: Is called with the bytes that are done and their total. Raising cancels.
        comm: An mpi4py communicator, all of whose ranks then write their pieces together.
    """
    _own_writer().write(path, dataset, **options)


def to_bytes(dataset: Any, **options: Any) -> bytes:
    """Gives the bytes of the XML file that `write` would make of a mesh with these options."""
    writer = _own_writer()
    return writer._gate.run(lambda: writer._output.to_bytes(dataset, options))


def wait() -> None:
    """Waits for the background writes of the `write` functions, and raises the first failure.

    A `Writer` and a `Series` have a `wait` of their own.
    """
    for reference in _writers.copy():
        writer = reference()
        if writer is not None and writer._output.has_background:
            writer.wait()


def _write_new(
    path: PathLike, keywords: dict[str, Any], kind: Callable[..., Mesh], *args: Any, **named: Any
) -> None:
    named.update({name: keywords.pop(name) for name in _MESH_KEYWORDS if name in keywords})
    _own_writer()._write(path, lambda: kind(*args, **named), keywords)


def write_image(
    path: PathLike,
    *,
    point_data: Mapping[str, Values] | None = None,
    cell_data: Mapping[str, Values] | None = None,
    dims: Sequence[int] | None = None,
    origin: ArrayLike = (0, 0, 0),
    spacing: ArrayLike = (1, 1, 1),
    **keywords: Any,
) -> None:
    """Writes an `ImageData`. It takes all keywords of that class and of `write`."""
    data = {"point_data": point_data, "cell_data": cell_data}
    _write_new(path, keywords, ImageData, dims, origin=origin, spacing=spacing, **data)


def write_rectilinear(
    path: PathLike,
    x: Values = (0.0,),
    y: Values = (0.0,),
    z: Values = (0.0,),
    *,
    point_data: Mapping[str, Values] | None = None,
    cell_data: Mapping[str, Values] | None = None,
    **keywords: Any,
) -> None:
    """Writes a `RectilinearGrid`. It takes all keywords of that class and of `write`."""
    data = {"point_data": point_data, "cell_data": cell_data}
    _write_new(path, keywords, RectilinearGrid, x, y, z, **data)


def write_structured(
    path: PathLike,
    points: Values,
    dims: Sequence[int] | None = None,
    *,
    point_data: Mapping[str, Values] | None = None,
    cell_data: Mapping[str, Values] | None = None,
    **keywords: Any,
) -> None:
    """Writes a `StructuredGrid`. It takes all keywords of that class and of `write`."""
    data = {"point_data": point_data, "cell_data": cell_data}
    _write_new(path, keywords, StructuredGrid, points, dims, **data)


def write_unstructured(
    path: PathLike,
    points: Values,
    cells: CellsLike,
    *,
    point_data: Mapping[str, Values] | None = None,
    cell_data: Mapping[str, Values] | None = None,
    **keywords: Any,
) -> None:
    """Writes an `UnstructuredGrid`. It takes all keywords of that class and of `write`."""
    data = {"point_data": point_data, "cell_data": cell_data}
    _write_new(path, keywords, UnstructuredGrid, points, cells, **data)


def write_polydata(
    path: PathLike,
    points: Values,
    *,
    verts: Any = None,
    lines: Any = None,
    polys: Any = None,
    strips: Any = None,
    point_data: Mapping[str, Values] | None = None,
    cell_data: Mapping[str, Values] | None = None,
    **keywords: Any,
) -> None:
    """Writes a `PolyData`. It takes all keywords of that class and of `write`."""
    data = {"point_data": point_data, "cell_data": cell_data}
    lists = {"verts": verts, "lines": lines, "polys": polys, "strips": strips}
    _write_new(path, keywords, PolyData, points, **lists, **data)
