"""Stores the velocities of particles as a mixture of Gaussians in each cell, and draws from them.

mixtures = vtkpress.particles.fit(grid, positions, velocities)
vtkpress.write("mixtures.vtu", mixtures)
positions, velocities, weights = vtkpress.particles.sample(vtkpress.read("mixtures.vtu"), seed=1)
"""

from __future__ import annotations

import contextlib
import ctypes
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._context import Context, Progress
from ._datasets import UnstructuredGrid
from ._describe import Describer
from ._errors import ArgumentError
from ._file import File
from ._leaf import CDataset
from ._library import Handle, add_on
from ._options import Options
from ._reader import Reader
from ._settings import Settings
from ._sources import Array, source_of
from ._values import Values
from ._views import View, view_of

__all__ = ["Particles", "fit", "sample"]

_COUNT, _POSITION_COMPONENTS, _VELOCITY_COMPONENTS = 2001, 2003, 2004


class Particles(NamedTuple):
    """Arrays of float64, with the shape `(count, components)`, or `(count,)` for one component."""

    positions: Array
    velocities: Array
    weights: Array


def _integer(value: int, bits: int, label: str) -> int:
    """ctypes would drop the high bits of a larger one."""
    number = operator.index(value)
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise ArgumentError(f"{label} must be an integer of {bits} bits, not {number}")
    return number


@contextlib.contextmanager
def _described(dataset: object, options: Options) -> Iterator[tuple[Context, Handle]]:
    """Gives a context of its own, which no other thread sees, and the dataset as C knows it."""
    with contextlib.ExitStack() as stack:
        context = Context(options)
        stack.callback(context.close)
        stack.enter_context(context.trap.armed())
        describer = Describer(context)
        stack.callback(describer.release)
        yield context, describer.describe(dataset, Settings.of({}))


def _views(context: Context, particles: tuple[Values | None, ...]) -> list[View | None]:
    labels = (f"the {name}" for name in Particles._fields)
    return [
        None if values is None else view_of(source_of(values, None, label), context.trap, label)
        for values, label in zip(particles, labels)
    ]


def _load(dataset: Handle) -> UnstructuredGrid:
    with File(Reader.open_dataset(dataset, {}), "the mixtures") as file:
        mesh: UnstructuredGrid = file.read()
    arrays = mesh.point_data
    arrays._exact.update(name for name in arrays if np.asarray(arrays[name]).dtype.kind == "f")
    return mesh


def fit(
    grid: Any,
    positions: Values,
    velocities: Values,
    weights: Values | None = None,
    *,
    max_gaussians: int = 8,
    min_particles: int = 16,
    progress: Progress = None,
    **options: Any,
) -> UnstructuredGrid:
    """Fits a mixture to each cell, and gives a mesh with a point for each Gaussian.

    An error bound or `store="f32"` of a later write leaves the arrays of that mesh exact, unless it
    is given in `array_options`.

    Args:
        grid: An image of vtkpress, PyVista or VTK, whose cells sort the particles.
        positions, velocities: Arrays of `(n,)` or `(n, components)`, or tuples such as `(x, y, z)`.
        weights: An array of `(n,)`. Without it, each particle has weight 1.
        max_gaussians: The most Gaussians in a cell, up to 16.
        min_particles: A cell with fewer particles keeps them as they are.
        progress: Is called with the particles that are done and their total. Raising cancels.
        **options: Of the library's options, `threads` and `cpu` apply.

    Raises:
        DataError: It names the first particle that is outside the grid, has a value that is not
            finite, or has a negative weight.
    """
    gaussians = _integer(max_gaussians, 32, "max_gaussians")
    particles = _integer(min_particles, 64, "min_particles")
    mixtures = CDataset()
    with _described(grid, options) as (context, image):
        views = _views(context, (positions, velocities, weights))
        arguments = *(view and view.array for view in views), gaussians, particles
        function, result = add_on("particles").particles_fit, ctypes.byref(mixtures.handle)
        try:
            context.call_cancellably(progress, function, context.handle, image, *arguments, result)
            return _load(mixtures.handle)
        finally:
            mixtures.destroy()


def sample(
    mixtures: Any,
    count: int | None = None,
    *,
    seed: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Particles:
    """Draws particles, so that each cell has its mass, momentum and energy again.

    Args:
        mixtures: What `fit` gave, or what vtkpress, PyVista, VTK or meshio has read of its file.
        count: How many to draw, at least two for each cell; or None for as many as were fitted.
        seed: The same seed gives the same particles.
        progress, **options: As for `fit`.
    """
    library, seed = add_on("particles"), _integer(seed, 64, "seed")
    with _described(mixtures, options) as (context, dataset):

        def query(fact: int) -> int:
            value = ctypes.c_int64()
            context.check(
                library.particles_query(context.handle, dataset, fact, ctypes.byref(value))
            )
            return value.value

        length = query(_COUNT) if count is None else operator.index(count)
        if length < 0:
            raise ArgumentError(f"count must not be negative, but is {length}")
        widths = query(_POSITION_COMPONENTS), query(_VELOCITY_COMPONENTS), 1
        particles = Particles(*(np.empty((length, w) if w > 1 else length) for w in widths))
        views = _views(context, particles)
        arguments = context.handle, dataset, seed, *(view and view.array for view in views)
        context.call_cancellably(progress, library.particles_sample, *arguments)
        return particles
