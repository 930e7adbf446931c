"""Importing this module lets h5py read and write the codec `delta`.

    import vtkpress.h5py

    file.create_dataset("p", data=p, chunks=(64, 64, 64), **vtkpress.h5py.Delta(abs_error=1e-3))
"""

from __future__ import annotations

import decimal
import math
import numbers
import os

import h5py

from ._library import PREFIX

__all__ = ["Delta", "PLUGIN_PATH"]

PLUGIN_PATH = str(PREFIX / "lib" / "hdf5" / "plugin")
"""The plugin's folder. Other programs, such as ParaView, need it in HDF5_PLUGIN_PATH."""

# Any number of so many digits fits into one of the filter's parameters, which have 32 bits.
_DIGITS = 9


class Delta(h5py.filters.FilterRefBase):  # type: ignore[misc]
    """Makes `create_dataset` use `delta`, as `**Delta()` or as `compression=Delta()`.

    With `abs_error`, little-endian float32 and float64 values change by at most that much, unless
    `shuffle` is on. Everything else is kept exactly, as are NaN, infinities and the fill value.
    """

    filter_id = 47987

    def __init__(self, *, abs_error: float = 0.0) -> None:
        if not isinstance(abs_error, numbers.Real):
            raise TypeError(f"abs_error must be a number, not {type(abs_error).__name__}")
        bound = float(abs_error)
        if not 0 <= bound < math.inf:
            raise ValueError(f"abs_error must be finite and not negative, but is {bound}")
        self.filter_options = _parameters(bound) if bound else ()


def _parameters(bound: float) -> tuple[int, int]:
    """Gives m and e for the filter's bound of m * 10^-e, which never exceeds the one asked for."""
    context = decimal.Context(prec=_DIGITS, rounding=decimal.ROUND_DOWN)
    rounded = context.create_decimal(repr(min(bound, 10**_DIGITS - 1)))
    exponent = max(0, -int(rounded.normalize(context).as_tuple().exponent))
    return int(rounded.scaleb(exponent, context)), exponent


# It comes first, since HDF5 gives up at a folder that does not exist, as its default often does.
h5py.h5pl.prepend(os.fsencode(PLUGIN_PATH))
if not h5py.h5z.filter_avail(Delta.filter_id):
    raise ImportError(f"h5py cannot load vtkpress's plugin from {PLUGIN_PATH}")
