"""Messages between MPI ranks."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from ._context import Context
from ._errors import ArgumentError
from ._gate import Cleanup
from ._library import CArray, Handle, add_on
from ._messages import view_to_fill, view_to_send
from ._mpi import Ranks
from ._options import Options
from ._reports import ArrayReport, array_reports
from ._views import View

T = TypeVar("T")


def _c_int(number: int, noun: str) -> int:
    """ctypes would drop the high bits, and so name another rank or tag."""
    if not -(2**31) <= operator.index(number) < 2**31:
        raise ArgumentError(f"there is no {noun} {number}")
    return operator.index(number)


class _Arguments:
    """The views of one call. One that cannot be made is NULL, with which the library still takes
    part in the message, so that the other rank does not wait in vain."""

    def __init__(self) -> None:
        self.views: list[View] = []
        self.error: Exception | None = None

    def add(self, make: Callable[[], View]) -> CArray | None:
        try:
            self.views.append(make())
        except Exception as error:
            self.error = self.error or error
            return None
        return self.views[-1].array

    def conclude(self, context: Context, status: int) -> None:
        error, self.error = self.error, None
        if error is not None:
            raise error
        context.check(status)


class _OpenLink:
    """A vtkp_link, with the memory of its started messages."""

    def __init__(self) -> None:
        self.context = Context({})
        self.handle = Handle()
        self.started: list[View] = []

    def drop(self) -> None:
        """Does what one rank can do alone. MPI may use started messages until it is finalized."""
        if self.started:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.started))
        self.handle = Handle()
        self.context.close()


class Link:
    """Sends arrays between the ranks of a communicator, compressed where that pays.

    A message is an array's values in the order of `array.ravel()`, whatever the strides. Both ends
    have the same type and number of values. A rank of None or MPI.PROC_NULL means no message.

    A call that raises because of its array or its options still takes part in the message. All
    ranks make a link together, and close it together.

    Args:
        comm: An mpi4py communicator.
        **options: The library's options, such as `link_speed=125` or `rel_error=1e-4`. The keywords
            of a call that sends replace them for that message.
    """

    def __init__(self, comm: Any, **options: Any) -> None:
        self._ranks = ranks = Ranks(comm)
        self._options = options
        self._link = link = _OpenLink()
        self._context = context = link.context
        self._mpi = add_on("mpi")
        self._cleanup = Cleanup(self, context.gate, link.drop)
        with ranks.agreeing():
            context.configure(options)
        context.check(
            self._mpi.link_create(context.handle, ranks.handle, ctypes.byref(link.handle))
        )

    def _run(self, action: Callable[[Handle], T]) -> T:
        def run_if_open() -> T:
            if not self._link.handle:
                raise ArgumentError("the link is closed")
            self._ranks.check_running()
            return action(self._link.handle)

        return self._context.gate.run(run_if_open)

    def _rank(self, rank: int | None) -> int:
        return self._ranks.no_rank if rank is None else _c_int(rank, "rank")

    def _outgoing(self, arguments: _Arguments, array: Any, options: Options) -> CArray | None:
        def make() -> View:
            self._context.configure({**self._options, **options})
            return view_to_send(array)

        return arguments.add(make)

    def exchange(
        self, array: Any, to: int | None, out: Any, source: int | None, tag: int = 0, **options: Any
    ) -> None:
        """Sends `array` and receives into `out` at once. The two must not overlap."""

        def exchange(link: Handle) -> None:
            ranks, arguments = (self._rank(to), self._rank(source)), _Arguments()
            sends, receives = (rank != self._ranks.no_rank for rank in ranks)
            sent = self._outgoing(arguments, array, options) if sends else None
            apart = arguments.views
            filled = arguments.add(lambda: view_to_fill(out, *apart)) if receives else None
            ends = sent, ranks[0], filled, ranks[1]
            status = self._mpi.link_exchange(link, *ends, _c_int(tag, "tag"))
            arguments.conclude(self._context, status)

        self._run(exchange)

    def send(self, array: Any, to: int | None, tag: int = 0, **options: Any) -> None:
        """Sends an array, and may wait for the receiver."""
        self.exchange(array, to, None, None, tag, **options)

    def receive(self, out: Any, source: int | None, tag: int = 0) -> None:
        """Receives into a NumPy array. A message of another type or size leaves it untouched."""
        self.exchange(None, None, out, source, tag)

    def _start(
        self, function: Any, rank: int | None, tag: int, add: Callable[[_Arguments], CArray | None]
    ) -> None:
        def start(link: Handle) -> None:
            address, arguments = (self._rank(rank), _c_int(tag, "tag")), _Arguments()
            view = None if address[0] == self._ranks.no_rank else add(arguments)
            self._link.started += arguments.views
            arguments.conclude(self._context, function(link, view, *address))

        self._run(start)

    def start_send(self, array: Any, to: int | None, tag: int = 0, **options: Any) -> None:
        """Sends without waiting. The link holds the array, which must not change until `wait`."""
        self._start(
            self._mpi.link_start_send, to, tag, lambda it: self._outgoing(it, array, options)
        )

    def start_receive(self, out: Any, source: int | None, tag: int = 0) -> None:
        """Receives without waiting. The link holds the array, which has the values after `wait`."""
        self._start(
            self._mpi.link_start_receive, source, tag, lambda it: it.add(lambda: view_to_fill(out))
        )

    def progress(self) -> int:
        """Expands the blocks that have arrived, and tells how many started messages are left."""

        def progress(link: Handle) -> int:
            unfinished = ctypes.c_int64()
            self._context.check(self._mpi.link_progress(link, ctypes.byref(unfinished)))
            if unfinished.value == 0:
                self._link.started.clear()
            return unfinished.value

        return self._run(progress)

    def _finish(self, status: int) -> None:
        self._link.started.clear()
        self._context.check(status)

    def wait(self) -> None:
        """Waits for all started messages, and raises the first failure among them."""
        self._run(lambda link: self._finish(self._mpi.link_wait(link)))

    def report(self) -> ArrayReport | None:
        """Tells the codec and the sizes of the latest message that was sent, if there is one."""
        return self._run(lambda _: next(iter(array_reports(self._context.handle)), None))

    def close(self) -> None:
        """Waits as `wait` does, and frees the link."""

        def close() -> None:
            try:
                link, self._link.handle = self._link.handle, Handle()
                if link:
                    self._ranks.check_running()
                    self._finish(self._mpi.link_close(link))
            finally:
                self._cleanup.run()

        self._context.gate.run(close)

    def __enter__(self) -> Link:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
