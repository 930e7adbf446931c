"""What the library reports of its latest write, message or conversion."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass

from ._library import NO_ANSWER, Handle, core
from ._text import decode

_ARRAYS, _PLACE, _RAW_BYTES, _STORED_BYTES = range(1001, 1005)
_MAX_ERROR, _NAME, _CODEC = 1102, 1200, 1201
_PLAN_FILES, _PLAN_PATH, _PLAN_ACTION, _PLAN_NOTICE = 1009, 1203, 1204, 1205
_PLACES = {0: "point_data", 1: "cell_data", 2: "field_data", 3: "geometry", NO_ANSWER: ""}


@dataclass(frozen=True)
class ArrayReport:
    """How one array was written or sent.

    Attributes:
        place: "point_data", "cell_data", "field_data" or "geometry". It is empty for a message.
        name: The array's name. It is empty for a message.
        codec: The codec that was used.
        raw_bytes: The size before compression.
        stored_bytes: The size in the file, or on the way to the other rank.
        max_error: The most by which a value has changed: 0 if the array is exact, and None if it
            was rounded by `keep_bits`.
    """

    place: str
    name: str
    codec: str
    raw_bytes: int
    stored_bytes: int
    max_error: float | None


@dataclass(frozen=True)
class PlannedFile:
    """One file of a conversion.

    Attributes:
        path: Its absolute path.
        action: "create", "replace" or "skip".
        notice: What a user should be told about it, such as why it was skipped. It may be empty.
    """

    path: str
    action: str
    notice: str


def array_reports(context: Handle) -> list[ArrayReport]:
    """Gives the arrays of the context's latest file or message."""

    def row(index: int) -> ArrayReport:
        error = core.report_real(context, _MAX_ERROR, index)
        return ArrayReport(
            _PLACES[core.report_int(context, _PLACE, index)],
            decode(core.report_text(context, _NAME, index) or b""),
            decode(core.report_text(context, _CODEC, index)),
            core.report_int(context, _RAW_BYTES, index),
            core.report_int(context, _STORED_BYTES, index),
            None if math.isnan(error) else error,
        )

    return [row(index) for index in range(core.report_int(context, _ARRAYS, 0))]


def planned_files(context: Handle) -> list[PlannedFile]:
    """Gives the plan of the context's latest conversion."""

    def row(index: int) -> PlannedFile:
        facts = _PLAN_PATH, _PLAN_ACTION, _PLAN_NOTICE
        texts = (core.report_text(context, fact, index) or b"" for fact in facts)
        return PlannedFile(*map(os.fsdecode, texts))

    return [row(index) for index in range(core.report_int(context, _PLAN_FILES, 0))]
