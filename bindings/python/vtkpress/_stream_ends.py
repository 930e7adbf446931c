"""What the two ends of a stream have in common: communicators, facts and failures."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._context import Context
from ._errors import ArgumentError, DataError, Error, status_of
from ._library import Handle, add_on
from ._mpi import Ranks

_SIDES = ("solver", "consumer")
_FACTS = range(3001, 3006)


@dataclass(frozen=True)
class StreamFacts:
    """What one end of a stream knows, as of its latest step.

    Attributes:
        steps: The number of steps that were sent or received.
        dropped: The number that were not sent, as the queue was full or the consumers had left.
        waits: The number that have waited for room in the queue.
        bytes: The size of all that this rank has sent or received.
        has_ended: Whether the other side is known to be closed.
    """

    steps: int = 0
    dropped: int = 0
    waits: int = 0
    bytes: int = 0
    has_ended: bool = False


def facts_of(query: Any, handle: Handle) -> StreamFacts:
    """Asks for each vtkp_stream_fact."""
    steps, dropped, waits, size, has_ended = (query(handle, fact) for fact in _FACTS)
    return StreamFacts(steps, dropped, waits, size, bool(has_ended))


def close_after(
    error: BaseException | None, fail: Callable[[BaseException], None], close: Callable[[], None]
) -> None:
    """Ends a `with` block, and passes the exception that leaves it on to the other ranks."""
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return close()
    fail(error)
    # Closing only echoes the exception that is on its way.
    with contextlib.suppress(Error, MemoryError):
        close()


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
    """Divides the ranks of one launch into the solver and the consumers.

    All ranks of `world` call it. Those that run a C program call vtkp_stream_split().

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
        context.close()
