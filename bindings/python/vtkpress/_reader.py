"""C's vtkp_reader, safe to share between threads and to close or drop at any time."""

from __future__ import annotations

import ctypes
import functools
import math
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from ._context import Context, raise_if_hdf5_is_missing
from ._errors import ArgumentError, UnsupportedError, error_of
from ._gate import HDF5_GATE, Cleanup
from ._library import NO_ANSWER, Handle, core
from ._options import Options
from ._text import PathLike, decode, encode_path

T = TypeVar("T")

ARRAY_COUNT, PART_COUNT, POINT_COUNT, CELL_COUNT, EXTENT, PART_DEPTH = range(101, 107)
ARRAY_PLACE, ARRAY_TYPE, ARRAY_COMPONENTS, ARRAY_TUPLES, ARRAY_ROLES, STORED_BYTES = range(200, 206)
ORIGIN, SPACING, DIRECTION, PART_TIME, ERROR_BOUND, MAX_ERROR = range(300, 306)
KIND, COMPRESSOR, ARRAY_NAME, PART_NAME, PART_FILE = range(400, 405)

_DATA_ERROR = 5

# A smaller read ends within a few milliseconds, and is spared the cost of preparing for Ctrl-C.
_LEAST_CANCELLABLE = 4 << 20


class _Session:
    """The context that a file shares with its parts."""

    def __init__(self, options: Options) -> None:
        self.context = Context(options)
        self.cleanup = Cleanup(self, self.context.gate, self.context.close)


def _close(handle: Handle, memory: bytes | None) -> None:
    """It takes `memory` only to keep it alive until now."""
    core.reader_close(handle)


class Reader:
    """An open file, or a part of one. A part keeps its parent open, and is closed with it."""

    def __init__(self, session: _Session, parent: Reader | None, memory: bytes | None) -> None:
        self._session = session
        self._context = session.context
        self._parent = parent
        self._memory = memory
        self._handle = Handle()
        self._parts: weakref.WeakSet[Reader] = weakref.WeakSet()
        close = functools.partial(_close, self._handle, memory)
        self._cleanup = Cleanup(self, self._context.gate, close)

    @staticmethod
    def open(source: PathLike | bytes, options: Options) -> Reader:
        """Opens a path, or the bytes of a file."""
        reader = Reader(_Session(options), None, source if isinstance(source, bytes) else None)

        def open_it() -> None:
            if isinstance(source, bytes):
                reader._open_with(core.reader_open_memory, source, len(source))
            else:
                reader._open_with(core.reader_open, encode_path(source))

        reader._run_with_hdf5_if_needed(open_it)
        return reader

    @staticmethod
    def open_dataset(dataset: Handle, options: Options) -> Reader:
        """Opens a vtkp_dataset."""
        reader = Reader(_Session(options), None, None)
        reader._run(lambda: reader._open_with(core.reader_open_dataset, dataset))
        return reader

    def _open_with(self, function: Any, *arguments: object) -> None:
        self._context.check(function(self._context.handle, *arguments, ctypes.byref(self._handle)))

    def open_part(self, index: int) -> Reader:
        """Opens a piece, a block or a step."""
        part = Reader(self._session, self, self._memory)

        def open_it() -> None:
            self._parts.add(part)
            self._context.check(
                core.reader_open_part(self._handle, index, ctypes.byref(part._handle))
            )

        self._run_with_hdf5_if_needed(open_it)
        return part

    def _run_with_hdf5_if_needed(self, open_file: Callable[[], None]) -> None:
        """Loads HDF5 only for a file that needs it, since all its users must take turns."""
        had_hdf5 = self._context.has_hdf5
        try:
            return self._run(open_file)
        except UnsupportedError as error:
            if had_hdf5:
                raise
            raise_if_hdf5_is_missing(error)
        self._context.gate.merge_into(HDF5_GATE)
        self._run(self._context.enable_hdf5)
        self._run(open_file)

    @property
    def is_closed(self) -> bool:
        """Whether it has been closed."""
        return self._cleanup.has_run

    def close(self) -> None:
        """Closes it with all parts that were opened from it."""
        self._context.gate.run(self._close_tree)

    def _close_tree(self) -> None:
        for part in list(self._parts):
            part._close_tree()
        self._cleanup.run()
        if self._parent is None:
            self._session.cleanup.run()

    def _run(self, action: Callable[[], T]) -> T:
        def run_if_open() -> T:
            if self.is_closed or self._session.cleanup.has_run:
                raise ArgumentError("the file is closed")
            return action()

        return self._context.gate.run(run_if_open)

    def integer(self, fact: int, index: int = 0) -> int:
        """Answers a query that has an answer unless the file is damaged."""

        def query() -> int:
            value: int = core.query_int(self._handle, fact, index)
            if value == NO_ANSWER:
                raise error_of(_DATA_ERROR, core.message(self._context.handle))
            return value

        return self._run(query)

    def real(self, fact: int, index: int = 0) -> float | None:
        """Answers a query, or gives None if the file does not say."""
        value = self._run(lambda: float(core.query_real(self._handle, fact, index)))
        return None if math.isnan(value) else value

    def text(self, fact: int, index: int = 0) -> str | None:
        """Answers a query, or gives None if the file does not say."""
        text: bytes | None = self._run(
            functools.partial(core.query_text, self._handle, fact, index)
        )
        return None if text is None else decode(text)

    def component_names(self, array: int, components: int) -> list[str | None]:
        """Gives the name of each component, or None."""
        names = self._run(
            lambda: [core.query_component_name(self._handle, array, c) for c in range(components)]
        )
        return [None if name is None else decode(name) for name in names]

    def read(self, size: int, function: Any, *arguments: object) -> None:
        """Calls one of the functions that fill `size` bytes of memory."""
        context = self._context

        def read() -> None:
            if size < _LEAST_CANCELLABLE:
                return context.check(function(self._handle, *arguments))
            with context.trap.armed():
                context.call_cancellably(None, function, self._handle, *arguments)

        self._run(read)

    def read_strings(self, array: int) -> list[str]:
        """Reads a whole array of strings."""

        def read() -> bytes:
            start, size = Handle(), ctypes.c_int64()
            try:
                results = ctypes.byref(start), ctypes.byref(size)
                self._context.check(core.read_all(self._handle, array, *results))
                return bytes((ctypes.c_char * size.value).from_address(start.value or 0))
            finally:
                core.free(self._context.handle, start)

        return decode(self._run(read)).split("\0")[:-1]
