"""C's vtkp_context: options, messages, progress and scratch memory."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from ._callbacks import Trap, is_main_thread
from ._errors import UnsupportedError, error_of
from ._gate import HDF5_GATE, Gate
from ._library import Handle, ProgressFunction, add_on, core
from ._options import TABLE, Options, format_options, join_options

Progress = Callable[[int, int], object] | None


def _tell_progress(trap: Trap, progress: Progress, _: object, done: int, total: int) -> int:
    return trap.call_back(progress, done, total)


def raise_if_hdf5_is_missing(error: UnsupportedError) -> None:
    """Raises the error of a context without HDF5, unless a context with HDF5 can try again.

    The library refuses an HDF5 file as unsupported, and only then is HDF5 worth loading.
    """
    try:
        add_on("hdf5")
    except UnsupportedError as missing:
        raise error from missing


class Context:
    """A C context. Its owner closes it, and makes all calls on it within `gate`."""

    def __init__(self, options: Options, uses_hdf5: bool = False) -> None:
        self.gate = HDF5_GATE if uses_hdf5 else Gate()
        self.has_hdf5 = False
        self.trap = Trap()
        self.handle = Handle()
        self._options: dict[str, str] = {}
        if core.context_create(ctypes.byref(self.handle)) != 0:
            raise MemoryError("out of memory")
        try:
            self.configure(options)
            if uses_hdf5:
                self.enable_hdf5()
        except BaseException:
            self.close()
            raise

    def enable_hdf5(self) -> None:
        """Lets it read VTKHDF. Its gate is HDF5's, or has been merged into that."""
        self.check(add_on("hdf5").hdf5_enable(self.handle))
        self.has_hdf5 = True

    def configure(self, options: Options) -> None:
        """Sets these options, and all others to their defaults."""
        formatted = format_options(options)
        if formatted != self._options:
            defaults = {keyword: TABLE[keyword].default for keyword in self._options}
            self.check(core.set_options(self.handle, join_options({**defaults, **formatted})))
            self._options = formatted

    def integer_option(self, keyword: str) -> int:
        """Gives the present value of an option, or the number of its word."""
        value = ctypes.c_int64()
        self.check(core.get_int(self.handle, TABLE[keyword].key, ctypes.byref(value)))
        return value.value

    def check(self, status: int) -> None:
        """Raises the failure that a status tells of."""
        if status != 0:
            raise error_of(status, core.message(self.handle))

    def call_cancellably(self, progress: Progress, function: Any, *arguments: object) -> None:
        """Makes a call that stops when `progress` or a signal handler raises. The trap is armed."""
        if progress is None and not is_main_thread():
            return self.check(function(*arguments))
        # The callback gives Python the chance to run its signal handlers.
        callback = ProgressFunction(functools.partial(_tell_progress, self.trap, progress))
        try:
            core.set_progress(self.handle, callback, None)
            self.check(function(*arguments))
        finally:
            core.set_progress(self.handle, None, None)

    def close(self) -> None:
        """Frees the context, whose writes have been waited for."""
        handle, self.handle = self.handle, Handle()
        core.context_destroy(handle)
