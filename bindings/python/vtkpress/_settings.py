"""What a write is told beside the dataset and the path."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._context import Progress
from ._errors import ArgumentError
from ._options import Options, format_options, join_options

_GEOMETRY = ("points", "cells")

# The library ignores these in a write, which would then replace a file in spite of `dry_run`.
_ONLY_FOR_CONVERTING = ("dry_run", "skip_unreadable")


@dataclass(frozen=True)
class ArrayOptions:
    """The options of one array, as the library takes them."""

    text: bytes = b""
    is_static: bool = False

    @staticmethod
    def of(options: Options) -> ArrayOptions:
        """Checks and formats keywords."""
        formatted = format_options(options)
        is_static = formatted.get("static", "").lower() in ("on", "1", "true", "yes")
        return ArrayOptions(join_options(formatted), is_static)


@dataclass(frozen=True)
class Settings:
    """The keywords of a write, sorted and checked."""

    options: Options
    arrays: Mapping[str, ArrayOptions]
    points: ArrayOptions
    cells: ArrayOptions
    progress: Progress
    comm: Any
    time: float | None

    @staticmethod
    def of(keywords: Mapping[str, Any]) -> Settings:
        """Sorts the keywords that `write` describes."""
        options = dict(keywords)
        for name in filter(options.get, _ONLY_FOR_CONVERTING):
            raise TypeError(f"option '{name}' is only for convert")
        progress, comm = options.pop("progress", None), options.pop("comm", None)
        time = options.pop("time", None)
        arrays = options.pop("array_options", None) or {}
        geometry = options.pop("geometry_options", None) or {}
        for name in set(geometry).difference(_GEOMETRY):
            raise ArgumentError(f"geometry_options are for 'points' and 'cells', not for {name!r}")
        shared = {"static": True} if options.pop("static_mesh", False) else {}
        points, cells = (
            ArrayOptions.of({**shared, **format_options(geometry.get(name, {}))})
            for name in _GEOMETRY
        )
        by_name = {name: ArrayOptions.of(given) for name, given in arrays.items()}
        return Settings(format_options(options), by_name, points, cells, progress, comm, time)
