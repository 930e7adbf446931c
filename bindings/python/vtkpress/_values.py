"""Values that are not one array in memory: computed, derived and padded ones."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

Values = Any
"""An array or what NumPy makes one of, a tuple of one array for each component, strings, or an
instance of a class of this module."""


class Computed:
    """An array whose values a function gives block by block, so that it never exists whole.

    `function(start, stop)` returns the tuples from `start` to before `stop`. On a grid they count
    with x running fastest. It runs on several threads at once, and may be asked for a tuple more
    than once. An exception in it fails the write, which raises it again.

    `shape` and `dtype` are those that the whole array would have.
    """

    def __init__(
        self,
        function: Callable[[int, int], ArrayLike],
        shape: int | Sequence[int],
        dtype: DTypeLike = np.float64,
    ) -> None:
        self._function = function
        lengths = shape if isinstance(shape, Sequence) else (shape,)
        self.shape = tuple(operator.index(length) for length in lengths)
        self.dtype = np.dtype(dtype)


class Derived:
    """An array that is worked out from others block by block: `Derived(np.hypot, u, v)`.

    `function` gets the same run of tuples from each array, as `(n,)` or `(n, components)`, and
    returns `n` tuples. It is first tried on one, to learn their type. Otherwise it runs as the
    function of a `Computed` does.
    """

    def __init__(self, function: Callable[..., ArrayLike], *arrays: Values) -> None:
        if not arrays:
            raise TypeError("Derived needs at least one array")
        self._function = function
        self._arrays = arrays


class Padded:
    """An array that is written with more components, the added ones 0.

    ParaView needs three components to draw a vector, also in 2-D: `Padded((u, v))`.
    """

    def __init__(self, values: Values, components: int = 3) -> None:
        self._values = values
        self._components = operator.index(components)
