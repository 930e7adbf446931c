"""One context that writes: it runs each call, and holds what its background thread still reads."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._context import Context
from ._describe import Describer
from ._errors import ArgumentError
from ._gate import cleanups_have_run, run_cleanups
from ._library import Handle, core
from ._mpi import Ranks, agreeing
from ._settings import Settings
from ._views import View, is_addressable

_SYNC, _ASYNC, _BORROW = range(3)

# This is about what Python takes to remember a view, so that tiny writes count too.
_VIEW_SIZE = 2048


@functools.lru_cache(maxsize=None)
def _finish_writes_in_worker(process: int) -> None:
    """A process of multiprocessing ends without `atexit`, and would lose its writes in flight."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing is not None and multiprocessing.parent_process() is not None:
        multiprocessing.util.Finalize(None, run_cleanups, exitpriority=0)


class Output:
    """The state behind a Writer or a Series. All its methods are called within `context.gate`."""

    def __init__(self, uses_hdf5: bool = False) -> None:
        self.context = Context({}, uses_hdf5)
        self.has_background = False
        self._describer = Describer(self.context)
        self._borrowed: list[list[View]] = []
        self._borrowed_size = 0

    @property
    def writes_in_background(self) -> bool:
        """Whether the latest options ask for that."""
        return self.context.integer_option("mode") != _SYNC

    def configure(self, keywords: Mapping[str, Any]) -> Settings:
        """Checks the keywords of a write, and sets the options among them."""
        settings = Settings.of(keywords)
        self.context.configure(settings.options)
        if settings.progress is not None and self.writes_in_background:
            raise ArgumentError("`progress` cannot be told of a write in the background")
        return settings

    def write(
        self,
        make_dataset: Callable[[], object],
        keywords: Mapping[str, Any],
        ranks: Ranks | None,
        find_call: Callable[[Handle], tuple[Any, ...]],
        heeds_mode: bool = True,
    ) -> None:
        """Describes a dataset, and makes the call that `find_call` gives with its arguments.

        The dataset is made here, so that all ranks hear of it if that fails on one.
        """
        with self.context.trap.armed(), self._releasing():
            with agreeing(ranks):
                settings = self.configure(keywords)
                call = find_call(self._describer.describe(make_dataset(), settings))
            if heeds_mode and self.writes_in_background:
                self._start_in_background(settings, ranks is None, *call)
            else:
                if ranks is None:
                    self.wait()
                self.context.call_cancellably(settings.progress, *call)

    @contextlib.contextmanager
    def _releasing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._describer.release()

    def _start_in_background(
        self, settings: Settings, is_serial: bool, function: Any, *arguments: object
    ) -> None:
        """No Python runs on the background thread, where a finalizer could wait for that thread."""
        context, views = self.context, self._describer.views()
        borrows = context.integer_option("mode") == _BORROW
        if borrows and not all(is_addressable(view.source) for view in views):
            context.configure({**settings.options, "mode": "async"})
            borrows = False
        # The library does not tell which writes have ended, so the list is emptied when it is full.
        is_full = self._borrowed_size > context.integer_option("background_memory")
        if is_full and is_serial:
            self.wait()
        earlier = len(self._borrowed)
        if borrows:
            self._borrowed.append(views)
            self._borrowed_size += sum(
                _VIEW_SIZE + sum(part.nbytes for part in view.source.parts) for view in views
            )
        self.has_background = True
        _finish_writes_in_worker(os.getpid())
        context.check(function(*arguments))
        if not is_serial:
            del self._borrowed[:earlier]  # A collective step has waited for those before it.
        if cleanups_have_run():
            self.wait()

    def wait(self) -> None:
        """Waits for the background, and raises its failure."""
        if self.has_background:
            with self.context.trap.armed():
                status = core.wait(self.context.handle)
                self.has_background = False
                self._borrowed, self._borrowed_size = [], 0
                self.context.check(status)

    def to_bytes(self, data: object, keywords: Mapping[str, Any]) -> bytes:
        """Writes into memory."""
        if keywords.get("comm") is not None:
            raise TypeError("`comm` is for files; to_bytes gives the bytes of one rank's mesh")
        start, size, context = Handle(), ctypes.c_int64(), self.context.handle
        results = ctypes.byref(start), ctypes.byref(size)

        def find_call(dataset: Handle) -> tuple[Any, ...]:
            return core.write_memory, context, dataset, *results

        try:
            self.write(lambda: data, keywords, None, find_call, heeds_mode=False)
            return bytes((ctypes.c_char * size.value).from_address(start.value or 0))
        finally:
            core.free(context, start)

    def close(self) -> None:
        """Waits, and frees everything whatever the outcome."""
        with self.context.trap.armed():
            try:
                self.wait()
            finally:
                self._describer.forget()
                self.context.close()

    def drop(self) -> None:
        """Closes it, but at exit only waits, as daemon threads and `atexit` may go on writing."""
        if cleanups_have_run():
            self.wait()
        else:
            self.close()
