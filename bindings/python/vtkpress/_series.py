"""Time series."""

from __future__ import annotations

import ctypes
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import ArgumentError, Error
from ._gate import Cleanup
from ._library import Handle, add_on, core, writing_function
from ._mpi import Ranks, agreeing, ranks_of
from ._output import Output
from ._text import PathLike, encode_path, names_hdf5


def _restart_time(restart: float | bool | None) -> tuple[float, ...]:
    if restart is None or isinstance(restart, (bool, np.bool_)):
        return (math.inf,) if restart else ()
    return (float(restart),)


class OpenSeries:
    """A vtkp_series or a vtkp_mpi_series. It outlives its Series until it is closed."""

    def __init__(self, path: PathLike, ranks: Ranks | None) -> None:
        self.path = os.fsdecode(path)
        self.ranks = ranks
        self.handle = Handle()
        self.output = Output(uses_hdf5=names_hdf5(path))

    def open(self, restart: float | bool | None, keywords: Mapping[str, Any]) -> None:
        context = self.output.context
        with agreeing(self.ranks):
            self.output.configure(keywords)
            time, path = _restart_time(restart), encode_path(self.path)
            name = "series_restart" if time else "series_create"
            function = writing_function(name, self.ranks is not None, names_hdf5(self.path))
        self.ranks = self.ranks and self.ranks.duplicate()
        comm = () if self.ranks is None else (self.ranks.handle,)
        status = function(context.handle, *comm, path, *time, ctypes.byref(self.handle))
        if status != 0 and self.ranks is not None:
            self.ranks.free()
        context.check(status)

    def check_open(self) -> None:
        if not self.handle:
            raise ArgumentError(f"{self.path}: the series is closed")

    def close_collectively(self) -> None:
        if self.handle and self.ranks is not None:
            self.ranks.agree_to_close()
            handle, self.handle = self.handle, Handle()
            status = add_on("mpi").mpi_series_close(handle)
            self.ranks.free()
            self.output.context.check(status)

    def close(self) -> None:
        """Does what one rank can do alone."""
        with self.output.context.trap.armed():
            handle, self.handle = self.handle, Handle()
            lacks_step = self.ranks is not None and handle and self.output.writes_in_background
            try:
                if self.ranks is None:
                    self.output.context.check(core.series_close(handle))
            finally:
                self.output.close()
        if lacks_step:
            raise Error(f"{self.path}: the ranks have not closed it, so it lacks its last step")


class Series:
    """A time series, which is valid at every moment and lists only whole steps.

    Args:
        path: An index of files beside it, such as run.pvd or run.vtu.series, or run.vtkhdf for one
            file with all steps.
        restart: The time of the next step, to keep the steps before that and drop the rest; or True
            to keep all. Without it, the series starts empty.
        **options: The keywords of `write`, for all steps. With `comm`, all ranks make each call,
            and must close the series.
    """

    def __init__(
        self, path: PathLike, *, restart: float | bool | None = None, **options: Any
    ) -> None:
        self._open(OpenSeries(path, ranks_of(options.get("comm"))), restart, options)

    def _open(
        self, series: OpenSeries, restart: float | bool | None, options: Mapping[str, Any]
    ) -> None:
        self._keywords = options
        self._series = series
        self._gate = self._series.output.context.gate
        self._cleanup = Cleanup(self, self._gate, self._series.close)
        self._gate.run(lambda: self._series.open(restart, options))

    def _open_series(self) -> OpenSeries:
        self._series.check_open()
        return self._series

    def write(self, dataset: Any, time: float, **options: Any) -> None:
        """Writes a step. Times must rise. Keywords replace those of the series, for this step."""

        def find_call(handle: Handle) -> tuple[Any, ...]:
            if "comm" in options:
                raise TypeError("give `comm` to the series, and not to a step")
            function = writing_function("series_write", self._series.ranks is not None, False)
            return function, self._series.handle, handle, float(time)

        def write() -> None:
            series = self._open_series()
            keywords = {**self._keywords, **options}
            series.output.write(lambda: dataset, keywords, series.ranks, find_call)

        self._gate.run(write)

    def add(self, file: PathLike, time: float) -> None:
        """Lists a file that is already written, by its path from the folder of the index."""

        def add() -> None:
            series = self._open_series()
            if series.ranks is not None:
                raise ArgumentError("a series of many ranks lists only the steps that it writes")
            context = series.output.context
            series.output.wait()
            context.configure({**series.output.configure(self._keywords).options, "mode": "sync"})
            context.check(core.series_add(series.handle, encode_path(file), float(time)))

        self._gate.run(add)

    def wait(self) -> None:
        """Waits for the steps in the background, and raises the first failure among them."""
        self._gate.run(self._series.output.wait)

    def close(self) -> None:
        """Waits as `wait` does, and ends the series."""

        def close() -> None:
            with self._series.output.context.trap.armed():
                try:
                    self._series.close_collectively()
                finally:
                    self._cleanup.run()

        self._gate.run(close)

    def __enter__(self) -> Series:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<vtkpress.Series {self._series.path!r}{'' if self._series.handle else ', closed'}>"
