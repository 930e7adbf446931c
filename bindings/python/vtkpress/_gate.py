"""Lets one thread at a time into a C object, and frees objects when no one is in them."""

from __future__ import annotations

import atexit
import collections
import contextlib
import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("vtkpress")

_gates: weakref.WeakSet[Gate] = weakref.WeakSet()
_cleanups: dict[Cleanup, None] = {}  # It keeps their order.
_helping = threading.local()
_is_exiting = threading.Event()


def current_caller() -> int:
    """Identifies this thread, or within a callback the thread whose call it serves."""
    return getattr(_helping, "caller", 0) or threading.get_ident()


@contextlib.contextmanager
def helping(caller: int) -> Iterator[None]:
    """Marks this thread as one that `caller` waits for, so that it never waits for `caller`."""
    earlier = getattr(_helping, "caller", 0)
    _helping.caller = caller
    try:
        yield
    finally:
        _helping.caller = earlier


class Gate:
    """A lock that refuses where waiting would never end, and that finalizers do not wait for."""

    def __init__(self) -> None:
        # A signal handler may enter after its thread has the lock, but before that is the holder.
        self._lock = threading.RLock()
        self._holder = 0
        self._is_lost = False
        self._successor: Gate | None = None
        self._deferred: collections.deque[Callable[[], object]] = collections.deque()
        _gates.add(self)

    def is_held_by_caller(self) -> bool:
        """Tells whether this code has interrupted a call that is within the gate."""
        return self._holder == current_caller()

    def run(self, action: Callable[[], T]) -> T:
        """Runs `action` once no other thread is within the gate."""
        if self._is_lost:
            raise RuntimeError("another thread was using this object or HDF5 at the fork")
        if self.is_held_by_caller():
            raise RuntimeError(
                "a callback or a signal handler cannot use the object whose call it has "
                "interrupted, nor VTKHDF within a call on VTKHDF"
            )
        try:
            with self._lock:
                self._drain()
                if self._successor is None:
                    return self._run_locked(action)
        finally:
            self._drain()
        return self._successor.run(action)

    def merge_into(self, successor: Gate) -> None:
        """Waits for its turn, and from then on sends all actions through `successor` instead."""

        def merge() -> None:
            self._successor = successor

        self.run(merge)

    def run_soon(self, action: Callable[[], object]) -> None:
        """Runs `action` now, or else leaves it to the thread that is within the gate."""
        self._deferred.append(action)
        self._drain()

    def _run_locked(self, action: Callable[[], T]) -> T:
        try:
            self._holder = current_caller()
            return action()
        finally:
            self._holder = 0

    def _drain(self) -> None:
        while self._deferred and not self._holder and self._lock.acquire(blocking=False):
            try:
                if self._deferred and self._successor is not None:
                    self._successor.run_soon(self._deferred.popleft())
                elif self._deferred:
                    self._run_locked(self._deferred.popleft())
            except Exception as error:
                # There is no caller to raise it to. Warnings are too often turned off.
                log.error("vtkpress: %s", error)
            finally:
                self._lock.release()

    def _note_fork(self) -> None:
        self._is_lost = not self._lock.acquire(blocking=False)
        if not self._is_lost:
            self._lock.release()


HDF5_GATE = Gate()
"""HDF5 need not be thread-safe, so all calls that reach it share this gate."""


class Cleanup:
    """Runs an action once: on request, when its owner is dropped, or at exit.

    The action must not refer to the owner. What it does refer to outlives it, also in a cycle.
    """

    def __init__(self, owner: object, gate: Gate, action: Callable[[], object]) -> None:
        self._gate = gate
        self._action: Callable[[], object] | None = action
        self._owner = weakref.ref(owner, self._run_soon)
        _cleanups[self] = None

    @property
    def has_run(self) -> bool:
        """Whether it has run or begun to."""
        return self._action is None

    def run(self) -> None:
        """Runs the action unless that has happened. The caller is within the gate."""
        action, self._action = self._action, None
        _cleanups.pop(self, None)
        if action is not None:
            action()

    def _run_soon(self, _: object = None) -> None:
        self._gate.run_soon(self.run)


@atexit.register
def run_cleanups() -> None:
    """Finishes the writes in flight, and closes all that is open, the newest first."""
    _is_exiting.set()
    for cleanup in reversed(_cleanups.copy()):
        cleanup._run_soon()


def cleanups_have_run() -> bool:
    """Tells whether the process is exiting, so that nothing may be left for later."""
    return _is_exiting.is_set()


def _note_fork() -> None:
    for gate in _gates:
        gate._note_fork()


os.register_at_fork(after_in_child=_note_fork)
