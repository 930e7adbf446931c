"""C's vtkp_context: options, messages, progress and scratch memory."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any, Optional

from ._callbacks import Trap, is_main_thread
from ._errors import error_of
from ._gate import HDF5_GATE, Gate
from ._library import Handle, ProgressFunction, add_on, core
from ._options import TABLE, Options, format_options, join_options

Progress = Optional[Callable[[int, int], object]]


def _tell_progress(trap: Trap, progress: Progress, _: object, done: int, total: int) -> int:
    return trap.call_back(progress, done, total)


class Context:
    """A C context. Its owner destroys it, and makes all calls on it within `gate`."""

    def __init__(self, options: Options, uses_hdf5: bool = False) -> None:
        self.gate = HDF5_GATE if uses_hdf5 else Gate()
        self.trap = Trap()
        self.handle = Handle()
        self._options: dict[str, str] = {}
        if core.context_create(ctypes.byref(self.handle)) != 0:
            raise MemoryError("out of memory")
        try:
            self.configure(options)
            if uses_hdf5:
                self.check(add_on("hdf5").hdf5_enable_reading(self.handle))
        except BaseException:
            self.destroy()
            raise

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

    def destroy(self) -> None:
        """Frees the context, whose writes have been waited for."""
        handle, self.handle = self.handle, Handle()
        core.context_destroy(handle)
