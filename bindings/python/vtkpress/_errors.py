"""The exceptions, which carry the library's messages."""

from __future__ import annotations

import errno
import os


class Error(Exception):
    """The base of vtkpress's exceptions."""


class ArgumentError(Error, ValueError):
    """An argument has a wrong value or shape."""


class DataError(Error, ValueError):
    """A mesh or a file is not valid."""


class UnsupportedError(Error):
    """The request is beyond this build, this processor or the format."""


class FileError(Error, OSError):
    """The system has reported a failure, which `errno` tells if it is known."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or a folder does not exist."""


class ForbiddenFileError(FileError, PermissionError):
    """A file or a folder may not be used in that way."""


_IO, _DATA = 3, 5
_BY_STATUS = {1: ArgumentError, 2: MemoryError, 4: UnsupportedError, _DATA: DataError}
_BY_ERRNO = {errno.ENOENT: MissingFileError, errno.EACCES: ForbiddenFileError}


def file_error(message: str) -> FileError:
    """Makes the exception for a message, which may have the system's words for an errno."""
    known = (number for number in errno.errorcode if f": {os.strerror(number)};" in message + ";")
    number = next(known, 0)
    error = _BY_ERRNO.get(number, FileError)(message)
    if number:
        error.errno = number
    return error


def status_of(error: BaseException) -> int:
    """Gives the library's status for an exception. One that has none is taken for bad data."""
    known = (status for status, kind in _BY_STATUS.items() if isinstance(error, kind))
    return _IO if isinstance(error, OSError) else next(known, _DATA)


def error_of(status: int, message: bytes) -> Exception:
    """Makes the exception for a status of the library."""
    text = message.decode(errors="backslashreplace")
    return file_error(text) if status == _IO else _BY_STATUS.get(status, Error)(text)
