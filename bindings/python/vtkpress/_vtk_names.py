"""What the conversions to and from VTK share."""

from __future__ import annotations

import importlib
from typing import Any

from ._arrays import ROLES

ATTRIBUTES = dict(zip(ROLES, (0, 1, 2, 8, 4, 3, 5, 6, 9, 10)))
"""The number that vtkDataSetAttributes has for each role."""


def vtk_module(name: str) -> Any:
    """Imports one module of VTK, which is far quicker than importing all."""
    return importlib.import_module("vtkmodules." + name)


def has_face_arrays(grid: Any) -> bool:
    """Tells whether the faces of polyhedra are cell arrays, as from VTK 9.4 on, or one stream."""
    return hasattr(grid, "GetPolyhedronFaces")
