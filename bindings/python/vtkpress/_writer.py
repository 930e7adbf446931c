"""Writes single files, with options that stay from one to the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._errors import ArgumentError
from ._gate import HDF5_GATE, Cleanup
from ._library import Handle, writing_function
from ._mpi import ranks_of
from ._options import Options
from ._output import Output
from ._reports import ArrayReport, array_reports
from ._text import PathLike, encode_path, names_hdf5


class Writer:
    """Writes files with the same keywords, which are those of `write`. Threads may share it.

    It has a queue of its own for writes in the background. Leaving its `with` block waits for them.
    """

    def __init__(self, **options: Any) -> None:
        self._keywords = options
        self._output = Output()
        self._gate = self._output.context.gate
        Cleanup(self, self._gate, self._output.drop)
        self._output.configure(options)

    def _open_output(self) -> Output:
        if not self._output.context.handle:
            raise ArgumentError("the writer is closed")
        return self._output

    def write(self, path: PathLike, dataset: Any, **options: Any) -> None:
        """Does what `vtkpress.write` does. Keywords replace the writer's, for this file only."""
        self._write(path, lambda: dataset, options)

    def _write(self, path: PathLike, make_dataset: Callable[[], object], options: Options) -> None:
        keywords = {**self._keywords, **options}
        ranks, is_hdf5 = ranks_of(keywords.get("comm")), names_hdf5(path)

        def find_call(handle: Handle) -> tuple[Any, ...]:
            function = writing_function("write", ranks is not None, is_hdf5)
            comm = () if ranks is None else (ranks.handle,)
            return function, self._output.context.handle, *comm, handle, encode_path(path)

        def write() -> None:
            heeds_mode = ranks is None and not is_hdf5
            self._open_output().write(make_dataset, keywords, ranks, find_call, heeds_mode)

        self._gate.run((lambda: HDF5_GATE.run(write)) if is_hdf5 else write)

    def report(self) -> list[ArrayReport]:
        """Waits as `wait` does, and tells how each array of the latest file was written."""

        def report() -> list[ArrayReport]:
            self._open_output().wait()
            return array_reports(self._output.context.handle)

        return self._gate.run(report)

    def wait(self) -> None:
        """Waits for the writes in the background, and raises the first failure among them."""
        self._gate.run(self._output.wait)

    def close(self) -> None:
        """Waits as `wait` does, and frees the writer's memory."""
        self._gate.run(self._output.close)

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
