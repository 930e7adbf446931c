"""The datasets that hold others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ._datasets import Dataset, ImageData, Vector, vector_of
from ._errors import ArgumentError


class Pieces(Dataset):
    """One dataset in pieces of one kind and with the same arrays, for a .vtu, a .pvtu or the like.

    Grids are placed by their `first_index`, and neighbours share their boundary points.

    Attributes:
        pieces: The list of the pieces.
    """

    _kind = "Pieces"

    def __init__(self, pieces: Iterable[Any] = (), *, time: float | None = None) -> None:
        self.pieces = list(pieces)
        self.time = time

    def __repr__(self) -> str:
        return f"<vtkpress.Pieces: {len(self.pieces)}>"


class MultiBlock(Dataset, MutableMapping[str, Any]):
    """A dict of named blocks, for a .vtm. A block is any dataset but AMR, or None if empty."""

    _kind = "MultiBlock"

    def __init__(
        self, blocks: Mapping[str, Any] | None = None, *, time: float | None = None
    ) -> None:
        if blocks is not None and not hasattr(blocks, "keys"):
            raise TypeError(f"blocks must be given as a dict by name, not {type(blocks).__name__}")
        self._blocks = dict(blocks or {})
        self.time = time

    def __getitem__(self, name: str) -> Any:
        return self._blocks[name]

    def __setitem__(self, name: str, block: Any) -> None:
        self._blocks[name] = block

    def __delitem__(self, name: str) -> None:
        del self._blocks[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._blocks)

    def __len__(self) -> int:
        return len(self._blocks)

    def __repr__(self) -> str:
        return f"<vtkpress.MultiBlock: {list(self)}>"


def unique_names(names: Iterable[str | None]) -> list[str]:
    """Gives each block a name of its own, which files and other libraries do not ensure."""
    result: dict[str, None] = {}
    for index, name in enumerate(names):
        name = name or f"Block-{index:02}"
        while name in result:
            name = f"{name}-{index}"
        result[name] = None
    return list(result)


class AMR(Dataset):
    """Levels of boxes that refine each other, for a .vthb.

    Args:
        spacings: The spacing of each level that the run may use, the coarsest first.
        origin: Where index 0 of all levels lies.

    Attributes:
        levels: For each level, the list of its boxes, which are images.
    """

    _kind = "AMR"

    def __init__(
        self,
        spacings: Iterable[ArrayLike],
        *,
        origin: ArrayLike = (0, 0, 0),
        time: float | None = None,
    ) -> None:
        self._spacings = tuple(vector_of(spacing, 1.0, "a level's spacing") for spacing in spacings)
        self._origin = vector_of(origin, 0.0, "origin")
        self.levels: list[list[Any]] = [[] for _ in self._spacings]
        self.time = time

    @property
    def spacings(self) -> tuple[Vector, ...]:
        """The spacing of each level."""
        return self._spacings

    @property
    def origin(self) -> Vector:
        """Where index 0 of all levels lies."""
        return self._origin

    def add_box(
        self, level: int, first_index: Sequence[int], dims: Sequence[int] | None = None, **data: Any
    ) -> ImageData:
        """Adds a box to a level, and returns it as an image with that level's spacing.

        `first_index` places its first point, and counts in points of that level. `dims` and the
        keywords, such as `cell_data`, are those of `ImageData`.
        """
        if not 0 <= level < len(self.spacings):
            raise ArgumentError(f"there is no level {level} among {len(self.spacings)}")
        spacing = self.spacings[level]
        box = ImageData(dims, origin=self.origin, spacing=spacing, first_index=first_index, **data)
        self.levels[level].append(box)
        return box

    def __repr__(self) -> str:
        return f"<vtkpress.AMR: {[len(boxes) for boxes in self.levels]} boxes>"
