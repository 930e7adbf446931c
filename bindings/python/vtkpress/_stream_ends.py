"""What the two ends of a stream have in common: their communicators and their counts."""

from __future__ import annotations

import traceback
from typing import Any, NamedTuple

from ._context import Context
from ._errors import ArgumentError, DataError, status_of
from ._library import Handle, add_on
from ._mpi import Ranks

_SIDES = ("solver", "consumer")


class StreamCounts(NamedTuple):
    """What one end of a stream knows, as of its latest step.

    Attributes:
        steps: Those that were sent, or received.
        dropped: Those that were not, because the queue was full or the consumers had left.
        waits: Those that have waited for room in the queue.
        nbytes: What this rank has sent or received.
        has_ended: Whether the other side is known to be closed.
    """

    steps: int = 0
    dropped: int = 0
    waits: int = 0
    nbytes: int = 0
    has_ended: bool = False


def counts_of(function: Any, handle: Handle) -> StreamCounts:
    """Asks for each vtkp_stream_fact."""
    steps, dropped, waits, nbytes, has_ended = (function(handle, fact) for fact in range(1, 6))
    return StreamCounts(steps, dropped, waits, nbytes, bool(has_ended))


def is_failure(error: BaseException) -> bool:
    """Tells an exception that the other side should hear of from a normal exit."""
    return not isinstance(error, SystemExit) or bool(error.code)


def failure_of(error: BaseException | str) -> tuple[int, bytes]:
    """Gives the status and the message that the other side is to get."""
    if isinstance(error, str):
        status, message = status_of(DataError()), error
    else:
        status = status_of(error)
        message = traceback.format_exception_only(type(error), error)[-1].strip()
    return status, message.replace("\0", " ").encode(errors="backslashreplace")


def check_intercomm(intercomm: Any) -> None:
    """Refuses what the library could not use. A copy would need the other side to make one too."""
    if not hasattr(intercomm, "Is_inter"):
        name = type(intercomm).__name__
        raise TypeError(f"intercomm must be a communicator of mpi4py, not {name}")
    if not intercomm:
        raise ArgumentError("intercomm is null, or has been freed or disconnected")


def stream_split(world: Any, side: str) -> tuple[Any, Any]:
    """Divides the ranks of one launch, which all call this or vtkp_stream_split() of C.

    Args:
        world: An mpi4py communicator.
        side: "solver" or "consumer".

    Returns:
        The communicator of this side's ranks, and the intercommunicator to the other side.
    """
    ranks, context = Ranks(world), Context({})
    try:
        comm, intercomm = ranks.mpi.Intracomm(), ranks.mpi.Intercomm()
        places = map(ranks.mpi._addressof, (comm, intercomm))
        # The library refuses -1 on all ranks.
        number = _SIDES.index(side) if side in _SIDES else -1
        status = add_on("mpi").stream_split(context.handle, ranks.handle, number, *places)
        if number < 0:
            raise ArgumentError(f"the side must be 'solver' or 'consumer', not {side!r}")
        context.check(status)
        return comm, intercomm
    finally:
        context.destroy()
