"""Carries exceptions from Python code that the library calls back to the caller of the library.

ctypes prints an exception that leaves a callback, and gives C an arbitrary result. A signal handler
such as that of Ctrl-C can raise one before the callback's first line, where no `try` catches it. So
during a call, each handler is wrapped in one that catches.
"""

from __future__ import annotations

import contextlib
import functools
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from ._gate import current_caller, helping

# Each callback needs the GIL, for which a busy thread makes it wait this many seconds. Python's
# usual 5 ms is ten times as long as a block takes.
_SWITCH_INTERVAL = 1e-4

_SIGNALS = sorted(int(number) for number in signal.valid_signals())


def is_main_thread() -> bool:
    """Tells whether signal handlers run on this thread."""
    return threading.get_ident() == threading.main_thread().ident


@contextlib.contextmanager
def _switching_often() -> Iterator[None]:
    usual = sys.getswitchinterval()
    changes = threading.active_count() > 1 and usual > _SWITCH_INTERVAL
    try:
        if changes:
            sys.setswitchinterval(_SWITCH_INTERVAL)
        yield
    finally:
        if changes:
            sys.setswitchinterval(usual)


def _clear_own_frames(error: BaseException) -> None:
    """Drops our views of the library's buffers, which a debugger would read after they are gone."""
    for frame, _ in list(traceback.walk_tb(error.__traceback__))[1:]:
        if frame.f_globals.get("__package__") == __package__:
            frame.clear()


class Trap:
    """Keeps the first exception that is raised during a call into the library."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []
        self._caller = 0

    def call_back(self, function: Callable[..., object] | None, *arguments: object) -> int:
        """Runs the body of a callback on any thread. The result tells C whether to stop."""
        if function is not None and not self._errors:
            try:
                with helping(self._caller):
                    function(*arguments)
            except BaseException as error:
                self._errors.append(error)
                _clear_own_frames(error)
        return len(self._errors)

    def _handle_signal(self, handler: Callable[..., object], *arguments: object) -> None:
        if not self._caller:
            handler(*arguments)
            return
        try:
            handler(*arguments)
        except BaseException as error:
            self._errors.append(error)

    @contextlib.contextmanager
    def _catching_signals(self) -> Iterator[None]:
        replaced: list[tuple[int, Any, Any]] = []
        try:
            for number in _SIGNALS:
                handler = signal.getsignal(number)
                if callable(handler):
                    wrapper: Any = functools.partial(self._handle_signal, handler)
                    replaced.append((number, handler, wrapper))
                    signal.signal(number, wrapper)
            yield
        finally:
            for number, handler, wrapper in replaced:
                if signal.getsignal(number) is wrapper:
                    signal.signal(number, handler)

    @contextlib.contextmanager
    def armed(self) -> Iterator[None]:
        """Surrounds a call that may call back, and raises afterwards what was caught meanwhile."""
        if self._caller:
            yield
            return
        try:
            self._caller = current_caller()
            if is_main_thread():
                with self._catching_signals(), _switching_often():
                    yield
            else:
                yield
        finally:
            self._caller = 0
            if self._errors:
                self._errors, errors = [], self._errors
                raise errors.pop(0)
