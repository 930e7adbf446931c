"""Turns keyword arguments into the library's text of options, by the library's own table."""

from __future__ import annotations

import difflib
import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._errors import ArgumentError
from ._library import core

Options = Mapping[str, Any]

_NAME, _DEFAULT = 0, 2

# A hint is for a typing error. difflib's own limit would offer `stream_compress` for `compress`.
_LEAST_SIMILARITY = 0.75


class Option(NamedTuple):
    """A row of the table."""

    key: int
    name: str
    default: str


def _read_table() -> dict[str, Option]:
    table = {}
    for key in itertools.takewhile(lambda key: core.option_info(key, _NAME), itertools.count(1)):
        name = core.option_info(key, _NAME).decode()
        table[name.replace("-", "_")] = Option(key, name, core.option_info(key, _DEFAULT).decode())
    return table


TABLE = _read_table()


def _format_value(keyword: str, value: object) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    if isinstance(value, (int, np.integer)):
        return str(int(value))
    if isinstance(value, (float, np.floating)):
        return repr(float(value))
    if isinstance(value, str):
        # Anything else could be taken for the start of another option.
        if not re.fullmatch(r"[\w.+-]+(,[\d-]+)*", value):
            raise ArgumentError(f"option '{keyword}' cannot be {value!r}")
        return value
    if keyword == "background_cpus" and isinstance(value, Iterable):
        return ",".join(_format_value(keyword, cpu) for cpu in value)
    raise TypeError(f"option '{keyword}' takes a number, a string or a bool, not {value!r}")


def format_options(options: Options) -> dict[str, str]:
    """Gives the text of each option that is not None."""
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict, such as {{'store': 'f32'}}, not {options!r}")
    for keyword in options:
        if keyword not in TABLE:
            similar = difflib.get_close_matches(str(keyword), TABLE, 1, _LEAST_SIMILARITY)
            hint = f"; did you mean '{similar[0]}'?" if similar else ""
            raise TypeError(f"unknown option '{keyword}'{hint}")
    return {key: _format_value(key, value) for key, value in options.items() if value is not None}


def join_options(formatted: Mapping[str, str]) -> bytes:
    """Joins the result of `format_options` into what the library parses."""
    return " ".join(f"{TABLE[key].name}={value}" for key, value in formatted.items()).encode()
