"""The consumer's end of a stream."""

from __future__ import annotations

import ctypes
from collections.abc import Collection
from typing import Any

from ._composites import MultiBlock, Pieces
from ._context import Context
from ._datasets import Dataset
from ._errors import ArgumentError, DataError, Error
from ._file import MULTIBLOCK, File, wanted_names
from ._gate import Cleanup
from ._library import Handle, add_on, core
from ._mpi import Ranks
from ._reader import Reader
from ._series import Series
from ._stream_ends import StreamFacts, check_intercomm, close_after, facts_of, failure_of

# These apply while Python describes a dataset, which it does not do for a forwarded step.
_NOT_FORWARDED = ("array_options", "geometry_options", "static_mesh", "progress", "time")


def _dataset_of(file: File, wanted: set[str] | None) -> Dataset:
    if file.kind == MULTIBLOCK:
        blocks = file.blocks.items()
        return MultiBlock({name: block and _dataset_of(block, wanted) for name, block in blocks})
    try:
        return file._read(wanted, set())
    except DataError:
        # Grids that do not form a box cannot be joined.
        if len(file.pieces) < 2:
            raise
        return Pieces(piece._read(wanted, set()) for piece in file.pieces)


class _OpenStream:
    """A vtkp_stream. It outlives its Stream, and is then left open, as closing is collective."""

    def __init__(self) -> None:
        self.context = Context({})
        self.handle = Handle()

    def drop(self) -> None:
        handle, self.handle = self.handle, Handle()
        self.context.close()
        if handle:
            raise Error("the stream has not been closed, so its solver goes on waiting")


class Stream:
    """The steps that a solver sends. Iterating gives this rank's part of each, with its `time`.

    All the consumer's ranks make each call, and must close the stream. If one closes it, the steps
    end on all. An exception that leaves the `with` block on one rank raises on all other ranks, the
    solver's included.

    Args:
        comm: An mpi4py communicator of the consumer's ranks.
        intercomm: The intercommunicator to the solver, which nothing else may use meanwhile.
        **options: Of the library's options, `threads` and `max_memory` apply.
    """

    def __init__(self, comm: Any, intercomm: Any, **options: Any) -> None:
        ranks = Ranks(comm)
        check_intercomm(intercomm)
        self._intercomm, self._options, self._facts = intercomm, options, StreamFacts()
        self._mpi = add_on("mpi")
        self._stream = stream = _OpenStream()
        self._context = context = stream.context
        self._cleanup = Cleanup(self, context.gate, stream.drop)
        self._ranks = ranks = ranks.duplicate()
        comms = ranks.handle, ranks.handle_of(intercomm)
        status = self._mpi.stream_open(context.handle, *comms, ctypes.byref(stream.handle))
        if status != 0:
            ranks.free()
        context.check(status)
        # The stream is open first, so that the solver learns of a wrong option.
        try:
            with ranks.agreeing():
                context.configure(options)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise

    def _is_any_closing(self, is_closing: bool) -> bool:
        """Starts each collective call, so that ranks which make different ones all close."""
        if not self._stream.handle:
            raise ArgumentError("the stream is closed")
        self._ranks.check_running()
        check_intercomm(self._intercomm)
        if not self._ranks.any(is_closing):
            return False
        self._note_facts()
        handle, self._stream.handle = self._stream.handle, Handle()
        try:
            status = self._mpi.stream_close(handle)
            self._ranks.free()
            self._context.check(status)
        finally:
            self._cleanup.run()
        return True

    def _note_facts(self) -> StreamFacts:
        if self._stream.handle:
            self._facts = facts_of(self._mpi.stream_query, self._stream.handle)
        return self._facts

    def query(self) -> StreamFacts:
        """Tells how the stream stood at the latest step, or at its end. It is not collective."""
        return self._context.gate.run(self._note_facts)

    def receive(self, arrays: Collection[str] | None = None) -> Any:
        """Waits for the next step, and gives this rank's part of it, or None at the end.

        The pieces of several solver ranks are joined. Grids that do not form a box come as
        `Pieces`, and a rank that gets no piece receives empty `Pieces`. If the solver could not
        send a step, this raises, and the next call goes on with the step after it.

        Args:
            arrays: The names of the arrays to keep, if not all.
        """

        def receive() -> Dataset | None:
            if self._is_any_closing(False):
                return None
            step, time = Handle(), ctypes.c_double()
            try:
                results = ctypes.byref(step), ctypes.byref(time)
                self._context.check(self._mpi.stream_receive(self._stream.handle, *results))
                if not step:
                    return None
                with File(Reader.open_dataset(step, self._options), "step") as file:
                    is_empty = file.kind == MULTIBLOCK and not file.blocks
                    dataset = Pieces() if is_empty else _dataset_of(file, wanted_names(arrays))
            finally:
                core.dataset_destroy(step)
            dataset.time = time.value
            return dataset

        return self._context.gate.run(receive)

    def __iter__(self) -> Stream:
        return self

    def __next__(self) -> Any:
        step = self.receive()
        if step is None:
            raise StopIteration
        return step

    def forward(self, series: Series) -> None:
        """Writes all further steps to a series of the same ranks, with no copy in Python."""
        if not isinstance(series, Series) or series._series.ranks is None:
            raise TypeError("steps are forwarded to a Series that has been given `comm`")
        for name in _NOT_FORWARDED:
            if series._keywords.get(name):
                raise ArgumentError(f"`{name}` cannot apply to forwarded steps; write each instead")

        def forward() -> None:
            target = series._open_series()
            target.output.configure(series._keywords)
            if not self._is_any_closing(False):
                self._context.check(self._mpi.stream_forward(self._stream.handle, target.handle))

        self._context.gate.run(lambda: series._gate.run(forward))

    def fail(self, error: BaseException | str) -> None:
        """Says that this rank has failed. The next call ends the stream, and both sides raise."""
        status, text = failure_of(error)
        self._context.gate.run(lambda: self._mpi.stream_fail(self._stream.handle, status, text))

    def close(self) -> None:
        """Ends the stream, and raises its failure. It waits for the solver's next call."""
        self._context.gate.run(lambda: self._stream.handle and self._is_any_closing(True))

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        close_after(error, self.fail, self.close)
