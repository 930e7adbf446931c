"""Passes an mpi4py communicator to the library, and keeps ranks together when Python raises."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
from collections.abc import Iterator
from typing import Any

from ._errors import ArgumentError, Error, UnsupportedError
from ._library import add_on

_CLOSING, _READY, _FAILED = range(3)


class ClosedByAnotherRank(Error):
    """It only follows from what has happened on that rank."""


class Ranks:
    """The ranks of a communicator."""

    def __init__(self, comm: Any) -> None:
        if not hasattr(comm, "Get_rank"):
            raise TypeError(f"comm must be a communicator of mpi4py, not {type(comm).__name__}")
        self.mpi = importlib.import_module("mpi4py.MPI")
        self._comm = comm
        self.check_running()
        if not comm or comm.Is_inter():
            raise ArgumentError("comm is null, has been freed, or is an intercommunicator")
        # A handle of one MPI crashes another.
        is_ours = ctypes.c_int()
        add_on("mpi").symbols.MPI_Initialized(ctypes.byref(is_ours))
        if not is_ours:
            raise UnsupportedError(
                "mpi4py uses another MPI library than vtkpress was built with; install both "
                "from source with the same one"
            )

    def check_running(self) -> None:
        """Raises where a call of MPI would end the process."""
        if not self.mpi.Is_initialized() or self.mpi.Is_finalized():
            raise Error("MPI is not initialized, or has been finalized")

    def duplicate(self) -> Ranks:
        """Gives the same ranks with a communicator that the user cannot free."""
        return Ranks(self._comm.Dup())

    def free(self) -> None:
        """Frees a duplicate."""
        self._comm.Free()

    @property
    def handle(self) -> Any:
        """Their MPI_Comm."""
        return self.handle_of(self._comm)

    def handle_of(self, comm: Any) -> Any:
        """Gives an MPI_Comm, which is a pointer in Open MPI and an int in MPICH."""
        is_int = self.mpi._sizeof(comm) == ctypes.sizeof(ctypes.c_int)
        handle_type = ctypes.c_int if is_int else ctypes.c_void_p
        return handle_type.from_address(self.mpi._addressof(comm))

    @property
    def no_rank(self) -> int:
        """MPI_PROC_NULL."""
        return int(self.mpi.PROC_NULL)

    def any(self, flag: bool) -> bool:
        """Tells all ranks whether any has given True."""
        return bool(self._comm.allreduce(int(flag)))

    def _vote(self, state: int, message: str = "") -> tuple[int, str, bool]:
        """Gives the gravest state with its message, and whether any rank is closing."""
        self.check_running()
        own = (state, -self._comm.Get_rank(), message, state == _CLOSING)
        state, rank, message, is_closing = self._comm.allreduce(
            own, op=lambda a, b: (*max(a, b)[:3], a[3] or b[3])
        )
        return state, f"rank {-rank}: {message}", is_closing

    @contextlib.contextmanager
    def agreeing(self) -> Iterator[None]:
        """Surrounds what precedes a collective call. If that raises on one rank, it does on all."""
        try:
            yield
        except BaseException as error:
            self._vote(_FAILED, str(error) or type(error).__name__)
            raise
        state, message, is_closing = self._vote(_READY)
        if state == _FAILED:
            raise ArgumentError(message)
        if is_closing:
            raise ClosedByAnotherRank(
                "another rank is closing the series, perhaps after an exception"
            )

    def agree_to_close(self) -> None:
        """Waits until all ranks are closing, and makes the writes of the others fail meanwhile."""
        while self._vote(_CLOSING)[0] != _CLOSING:
            pass


def agreeing(ranks: Ranks | None) -> contextlib.AbstractContextManager[None]:
    """Is `ranks.agreeing()`, or does nothing without MPI."""
    return contextlib.nullcontext() if ranks is None else ranks.agreeing()


def ranks_of(comm: Any) -> Ranks | None:
    """Wraps a communicator, if there is one."""
    return None if comm is None else Ranks(comm)
