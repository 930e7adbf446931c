"""Describes any dataset to the library, for the time of one write."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Hashable, Iterator

from ._adapt import as_dataset
from ._composites import AMR, MultiBlock, Pieces
from ._context import Context
from ._datasets import Dataset, Mesh
from ._errors import ArgumentError
from ._leaf import CDataset, Leaf, Plan, doubles
from ._library import Handle, core
from ._settings import Settings
from ._text import encode
from ._views import View

_DEEPEST = 64  # The library allows no more, and this ends a multiblock that holds itself.


@contextlib.contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except (ArgumentError, TypeError) as error:
        if len(error.args) == 1:
            error.args = (f"{part}: {error}",)
        raise


class Describer:
    """Makes vtkp_datasets. It keeps those with static arrays, which hold the compressed bytes, for
    as long as each write has a use for them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._kept: dict[Hashable, list[Leaf]] = {}
        self._made: list[tuple[CDataset, Hashable | None]] = []
        self._names: set[str] = set()
        self._is_whole = False

    def describe(self, data: object, settings: Settings) -> Handle:
        """Gives the dataset, which lasts until `release`. Call that after a failure too."""
        self._names.clear()
        dataset = as_dataset(data)
        if settings.time is not None:
            dataset = copy.copy(dataset)
            dataset.time = settings.time
        handle = self._describe(dataset, settings, 0)
        self._is_whole = True
        # A rank may have no piece, and so no arrays.
        for name in settings.arrays if settings.comm is None else ():
            if name not in self._names:
                raise ArgumentError(f"array_options names {name!r}, but there is no such array")
        return handle

    def views(self) -> list[View]:
        """Gives all that the dataset borrows."""
        return [view for made, _ in self._made if isinstance(made, Leaf) for view in made.views]

    def release(self) -> None:
        """Destroys the dataset, but for what a later write may use again."""
        made, is_whole, self._made, self._is_whole = self._made, self._is_whole, [], False
        self.forget()
        for dataset, identity in made:
            if is_whole and identity is not None and isinstance(dataset, Leaf):
                self._kept.setdefault(identity, []).append(dataset)
                dataset.unbind()
            else:
                dataset.destroy()

    def forget(self) -> None:
        """Destroys what has been kept."""
        while self._kept:
            for leaf in self._kept.popitem()[1]:
                leaf.destroy()

    def _describe(self, dataset: Dataset, settings: Settings, depth: int) -> Handle:
        if isinstance(dataset, Mesh):
            return self._describe_mesh(dataset, settings)
        if depth > _DEEPEST:
            raise ArgumentError(f"composites nest at most {_DEEPEST} deep")
        composite = CDataset()
        self._made.append((composite, None))

        def describe_part(part: object, label: str) -> Handle:
            with _blaming(label):
                return self._describe(as_dataset(part), settings, depth + 1)

        if isinstance(dataset, Pieces):
            composite.create(self._context, core.pieces_create)
            for index, piece in enumerate(dataset.pieces):
                composite.call(core.pieces_add, describe_part(piece, f"piece {index}"))
        elif isinstance(dataset, MultiBlock):
            composite.create(self._context, core.multiblock_create)
            for name, block in dataset.items():
                part = describe_part(Pieces() if block is None else block, f"block {name!r}")
                composite.call(core.multiblock_add, encode(name, "a block's name"), part)
        elif isinstance(dataset, AMR):
            spacings = doubles([number for spacing in dataset.spacings for number in spacing])
            levels = len(dataset.spacings)
            composite.create(
                self._context, core.amr_create, doubles(dataset.origin), levels, spacings
            )
            for level, boxes in enumerate(dataset.levels):
                for index, box in enumerate(boxes):
                    part = describe_part(box, f"level {level}: box {index}")
                    composite.call(core.amr_add, level, part)
        composite.set_time(dataset.time)
        return composite.handle

    def _describe_mesh(self, mesh: Mesh, settings: Settings) -> Handle:
        plan = Plan(mesh, settings)
        self._names.update(mesh.point_data, mesh.cell_data, mesh.field_data)
        identity = plan.identity() if plan.has_static_arrays() else None
        kept = self._kept.get(identity)
        leaf = kept.pop(0) if kept else Leaf(self._context)
        self._made.append((leaf, identity))
        if not leaf.handle:
            leaf.build(plan)
        leaf.bind(plan)
        return leaf.handle
