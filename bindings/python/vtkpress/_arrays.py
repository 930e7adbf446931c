"""The named arrays of a dataset's points, cells or field."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping, Sequence

from ._errors import ArgumentError
from ._values import Values

ROLES = (
    "scalars",
    "vectors",
    "normals",
    "tangents",
    "tensors",
    "texture_coordinates",
    "global_ids",
    "pedigree_ids",
    "rational_weights",
    "higher_order_degrees",
)
"""The roles, in the order of vtkp_role."""


def role_number(role: str) -> int:
    """Gives the vtkp_role of a name."""
    if role not in ROLES:
        raise ArgumentError(f"unknown role {role!r}; the roles are {', '.join(ROLES)}")
    return ROLES.index(role)


class Arrays(MutableMapping[str, Values]):
    """A dict of arrays, which holds them as they are given and does not copy them.

    Attributes:
        roles: The name of the active array of each role, as in `{"vectors": "velocity"}`.
        component_names: The names of each array's components. None leaves one unnamed.
    """

    def __init__(self, arrays: Mapping[str, Values] | None = None) -> None:
        if arrays is not None and not hasattr(arrays, "keys"):
            raise TypeError(f"arrays must be given as a dict by name, not {type(arrays).__name__}")
        self._arrays = dict(arrays or {})
        self.roles: dict[str, str] = dict(getattr(arrays, "roles", {}))
        # Only their own `array_options` may round these arrays, or narrow them to Float32.
        self._exact: set[str] = set(getattr(arrays, "_exact", ()))
        self.component_names: dict[str, Sequence[str | None]] = dict(
            getattr(arrays, "component_names", {})
        )

    def __getitem__(self, name: str) -> Values:
        return self._arrays[name]

    def __setitem__(self, name: str, values: Values) -> None:
        self._arrays[name] = values

    def __delitem__(self, name: str) -> None:
        del self._arrays[name]
        self.component_names.pop(name, None)
        self._exact.discard(name)
        self.roles = {role: active for role, active in self.roles.items() if active != name}

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<arrays of a vtkpress.Mesh: {', '.join(map(repr, self)) or 'none'}>"
