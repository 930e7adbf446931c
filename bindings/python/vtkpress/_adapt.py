"""Recognises the meshes of other libraries, without importing any of them."""

from __future__ import annotations

import sys
from typing import Any

from ._datasets import Dataset
from ._from_meshio import from_meshio
from ._from_vtk import from_vtk


def as_dataset(data: Any) -> Dataset:
    """Gives one of our datasets for a mesh of PyVista, VTK or meshio, and shares its arrays."""
    if isinstance(data, Dataset):
        return data
    if hasattr(data, "GetDataObjectType"):
        return from_vtk(data)
    if isinstance(data, getattr(sys.modules.get("meshio"), "Mesh", ())):
        return from_meshio(data)
    raise TypeError(
        f"expected a dataset of vtkpress, PyVista, VTK or meshio, not {type(data).__name__}"
    )
