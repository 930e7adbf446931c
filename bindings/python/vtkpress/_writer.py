"""Writes single files, with options that stay from one to the next."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ._errors import ArgumentError
from ._gate import HDF5_GATE, Cleanup
from ._library import Handle, add_on, core
from ._mpi import ranks_of
from ._output import Output
from ._text import PathLike, decode, encode_path, names_hdf5

_ARRAYS, _PLACE, _RAW_BYTES, _STORED_BYTES = range(1001, 1005)
_MAX_ERROR, _NAME, _CODEC = 1102, 1200, 1201
_PLACES = ("point_data", "cell_data", "field_data", "geometry")


class WrittenArray(NamedTuple):
    """What has become of an array. `max_error` is 0 if it is exact, and None under keep_bits."""

    place: str
    name: str
    raw_bytes: int
    stored_bytes: int
    codec: str
    max_error: float | None


class Writer:
    """Writes files with the same keywords, which are those of `write`. Threads may share it.

    It has a queue of its own for writes in the background. Leaving its `with` block waits for them.
    """

    def __init__(self, **options: Any) -> None:
        self._keywords = options
        self._output = Output()
        self._gate = self._output.context.gate
        self._cleanup = Cleanup(self, self._gate, self._output.close)
        self._output.configure(options)

    def _open_output(self) -> Output:
        if self._cleanup.has_run:
            raise ArgumentError("the writer is closed")
        return self._output

    def write(self, path: PathLike, dataset: Any, **options: Any) -> None:
        """Does what `vtkpress.write` does. Keywords replace the writer's, for this file only."""
        keywords = {**self._keywords, **options}
        ranks, is_hdf5 = ranks_of(keywords.get("comm")), names_hdf5(path)

        def find_call(handle: Handle) -> tuple[Any, ...]:
            name = "_".join(["mpi"] * (ranks is not None) + ["hdf5"] * is_hdf5)
            function = getattr(add_on(name), f"{name}_write") if name else core.write
            comm = () if ranks is None else (ranks.handle,)
            return function, self._output.context.handle, *comm, handle, encode_path(path)

        def write() -> None:
            heeds_mode = ranks is None and not is_hdf5
            self._open_output().write(dataset, keywords, ranks, find_call, heeds_mode)

        self._gate.run((lambda: HDF5_GATE.run(write)) if is_hdf5 else write)

    def to_bytes(self, dataset: Any, **options: Any) -> bytes:
        """Gives the bytes of a mesh's XML file."""
        keywords = {**self._keywords, **options}
        return self._gate.run(lambda: self._open_output().to_bytes(dataset, keywords))

    def report(self) -> list[WrittenArray]:
        """Waits, and tells of each array in the latest file."""

        def row(context: Handle, index: int) -> WrittenArray:
            error = core.report_real(context, _MAX_ERROR, index)
            return WrittenArray(
                _PLACES[core.report_int(context, _PLACE, index)],
                decode(core.report_text(context, _NAME, index)),
                core.report_int(context, _RAW_BYTES, index),
                core.report_int(context, _STORED_BYTES, index),
                decode(core.report_text(context, _CODEC, index)),
                None if math.isnan(error) else error,
            )

        def rows() -> list[WrittenArray]:
            self._open_output().wait()
            context = self._output.context.handle
            return [row(context, index) for index in range(core.report_int(context, _ARRAYS, 0))]

        return self._gate.run(rows)

    def wait(self) -> None:
        """Waits for the writes in the background, and raises the first failure among them."""
        self._gate.run(self._output.wait)

    def close(self) -> None:
        """Waits likewise, and frees the writer's memory."""
        self._gate.run(self._cleanup.run)

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
