"""Writes files again, with other options or in another format."""

from __future__ import annotations

import contextlib
from typing import Any

from ._context import Context, Progress, raise_if_hdf5_is_missing
from ._errors import UnsupportedError
from ._library import core
from ._reports import PlannedFile, planned_files
from ._text import PathLike, encode_path, names_hdf5


def _convert(
    context: Context, source: PathLike, target: PathLike, progress: Progress
) -> list[PlannedFile]:
    paths = encode_path(source), encode_path(target)

    def run() -> list[PlannedFile]:
        with context.trap.armed():
            context.call_cancellably(progress, core.convert, context.handle, *paths)
        return planned_files(context.handle)

    return context.gate.run(run)


def convert(
    source: PathLike, target: PathLike, *, progress: Progress = None, **options: Any
) -> list[PlannedFile]:
    """Writes a file again, with other options or in another format.

    The files that an index lists are converted with it. A failure leaves an older target as it was.

    Args:
        source: Any file that `open` takes, or a folder of numbered files for a series.
        target: An XML file or a .vtkhdf. It may be `source` itself.
        progress: As for `write`. If the target is a .vtkhdf, the counts start again for each array
            that is read and for each step that is written.
        **options: The library's options. With `dry_run=True`, no file is changed.

    Returns:
        The files that were written or skipped, or in a dry run would have been.
    """
    if not names_hdf5(target):
        with contextlib.closing(Context(options)) as context:
            try:
                return _convert(context, source, target, progress)
            except UnsupportedError as error:
                # Only a conversion without a plan is sure to have changed nothing.
                if planned_files(context.handle):
                    raise
                raise_if_hdf5_is_missing(error)
    with contextlib.closing(Context(options, uses_hdf5=True)) as context:
        return _convert(context, source, target, progress)
