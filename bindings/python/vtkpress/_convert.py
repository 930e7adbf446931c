"""Writes files again, with other options or in another format."""

from __future__ import annotations

import os
import subprocess
from typing import Any, NamedTuple

from ._context import Context, Progress
from ._errors import ArgumentError, Error, UnsupportedError, file_error
from ._library import PREFIX, add_on, core
from ._options import TABLE, Options, format_options
from ._reader import lacks_hdf5
from ._text import PathLike, encode_path, names_hdf5

_PLAN_FILES, _PLAN_PATH, _PLAN_ACTION, _PLAN_NOTICE = 1009, 1203, 1204, 1205


class ConvertedFile(NamedTuple):
    """A file of a conversion. `action` is "create", "replace" or "skip"."""

    path: str
    action: str
    notice: str


def _convert(
    source: bytes, target: bytes, progress: Progress, options: Options, uses_hdf5: bool
) -> list[ConvertedFile]:
    context = Context(options, uses_hdf5)

    def text(fact: int, index: int) -> str:
        return os.fsdecode(core.report_text(context.handle, fact, index) or b"")

    def run() -> list[ConvertedFile]:
        with context.trap.armed():
            context.call_cancellably(progress, core.convert, context.handle, source, target)
        files = range(core.report_int(context.handle, _PLAN_FILES, 0))
        return [
            ConvertedFile(text(_PLAN_PATH, i), text(_PLAN_ACTION, i), text(_PLAN_NOTICE, i))
            for i in files
        ]

    try:
        return context.gate.run(run)
    finally:
        context.destroy()


def _convert_to_vtkhdf(source: bytes, target: bytes, options: Options) -> list[ConvertedFile]:
    """Runs the command, since the library has no call for this."""
    Context(options).destroy()  # It refuses wrong options in the usual way.
    add_on("hdf5")
    flags = [f"--{TABLE[key].name}={value}" for key, value in format_options(options).items()]
    path = os.path.realpath(os.fsdecode(target))
    action = "replace" if os.path.exists(path) else "create"
    operands = [os.path.abspath(source), os.path.abspath(target)]
    result = subprocess.run(
        [PREFIX / "bin/vtkpress", "convert", *flags, *operands],
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    message = os.fsdecode(result.stderr).replace("vtkpress: ", "").strip()
    if result.returncode != 0:
        error = file_error(message or f"the command has ended with the status {result.returncode}")
        raise error if error.errno else Error(str(error))
    return [ConvertedFile(path, action, message)]


def convert(
    source: PathLike, target: PathLike, *, progress: Progress = None, **options: Any
) -> list[ConvertedFile]:
    """Writes a file again with all that it lists, and holds only one array at a time.

    A failure leaves an older target as it was.

    Args:
        source: Any file that `open` takes, or a folder of numbered files for a series.
        target: An XML file, which may be `source` itself, or a .vtkhdf.
        progress: As for `write`, but not for a .vtkhdf.
        **options: The library's options. `dry_run=True` changes nothing.

    Returns:
        The files that were written, or would have been.
    """
    paths = encode_path(source), encode_path(target)
    if names_hdf5(target):
        if progress is not None:
            raise ArgumentError("`progress` cannot be told of a conversion to VTKHDF")
        return _convert_to_vtkhdf(*paths, options)
    try:
        return _convert(*paths, progress, options, uses_hdf5=False)
    except UnsupportedError as error:
        if not lacks_hdf5(error):
            raise
    return _convert(*paths, progress, options, uses_hdf5=True)
