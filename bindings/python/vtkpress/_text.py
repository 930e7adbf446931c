"""Turns names and paths into C strings, which ctypes would silently cut at a NUL."""

from __future__ import annotations

import os

from ._errors import ArgumentError

PathLike = str | os.PathLike[str]

_HDF5_EXTENSIONS = (".vtkhdf", ".hdf", ".hdf5", ".h5")


def encode(text: str | bytes, label: str) -> bytes:
    """Gives text as UTF-8. Bytes that `decode` could not understand come back as they were."""
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"{label} must be a string, not {type(text).__name__}")
    encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else bytes(text)
    if b"\0" in encoded:
        raise ArgumentError(f"{label} has a NUL character, which VTK cannot store: {text!r}")
    return encoded


def decode(text: bytes) -> str:
    """The reverse of `encode`."""
    return text.decode(errors="surrogateescape")


def encode_path(path: PathLike) -> bytes:
    """Gives a path as the file system has it."""
    return encode(os.fsencode(path), "the path")


def names_hdf5(path: PathLike) -> bool:
    """Tells whether the extension asks for VTKHDF."""
    return os.fsdecode(path).lower().endswith(_HDF5_EXTENSIONS)
