"""The solver's end of a stream."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any

from ._errors import Error
from ._library import add_on
from ._mpi import ClosedByAnotherRank, Ranks
from ._series import OpenSeries, Series
from ._stream_ends import StreamFacts, check_intercomm, close_after, facts_of, failure_of


class _OpenStreamSeries(OpenSeries):
    ranks: Ranks

    def __init__(self, ranks: Ranks, intercomm: Any) -> None:
        super().__init__("the stream", ranks)
        self.intercomm = intercomm
        self._facts = StreamFacts()

    def open(self, restart: float | bool | None, keywords: Mapping[str, Any]) -> None:
        check_intercomm(self.intercomm)
        context, create = self.output.context, add_on("mpi").stream_series_create
        intercomm = self.ranks.handle_of(self.intercomm)
        try:
            with self.ranks.agreeing():
                self.output.configure(keywords)
        except Exception:
            # This call fails too, and so tells the consumers not to wait.
            create(context.handle, self.ranks.handle, intercomm, None)
            raise
        self.ranks = self.ranks.duplicate()
        status = create(context.handle, self.ranks.handle, intercomm, ctypes.byref(self.handle))
        if status != 0:
            self.ranks.free()
        context.check(status)

    def facts(self) -> StreamFacts:
        if self.handle:
            self._facts = facts_of(add_on("mpi").stream_series_query, self.handle)
        return self._facts

    def check_open(self) -> None:
        super().check_open()
        check_intercomm(self.intercomm)

    def close_collectively(self) -> None:
        if self.handle:
            self.facts()
            self.check_open()
        super().close_collectively()

    def close(self) -> None:
        is_open = bool(self.handle)
        self.handle.value = None
        super().close()
        if is_open:
            raise Error("the stream's series has not been closed, so its consumers go on waiting")


class StreamSeries(Series):
    """A series whose steps go to consumer ranks. Values may change as soon as a write returns.

    All the solver's ranks make each call, and must close the series. Closing waits for the
    consumers. An exception that leaves the `with` block raises there too, after the steps that were
    sent.

    Args:
        comm: An mpi4py communicator of the solver's ranks.
        intercomm: The intercommunicator to the consumers, which nothing else may use meanwhile.
        **options: The keywords of `write`, such as `stream_queue=4` or `stream_full="drop"`.
    """

    def __init__(self, comm: Any, intercomm: Any, **options: Any) -> None:
        self._stream = _OpenStreamSeries(Ranks(comm), intercomm)
        self._open(self._stream, None, {**options, "comm": comm})

    def query(self) -> StreamFacts:
        """Tells how the stream stood at the latest write. It is not collective."""
        return self._gate.run(self._stream.facts)

    def fail(self, error: BaseException | str) -> None:
        """Says that this rank has failed. The next call ends the stream, and both sides raise."""
        status, text = failure_of(error)
        self._gate.run(lambda: add_on("mpi").stream_series_fail(self._stream.handle, status, text))

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # The consumers are to hear of the cause, which the rank that is closing tells them.
        is_echo = isinstance(error, ClosedByAnotherRank)
        close_after(error, (lambda _: None) if is_echo else self.fail, self.close)

    def __repr__(self) -> str:
        return f"<vtkpress.StreamSeries{'' if self._stream.handle else ', closed'}>"
