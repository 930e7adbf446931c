"""The other libraries that judge our files, and sample datasets for them to judge."""

import importlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import vtkpress

ROOT = Path(__file__).resolve().parents[3]
DIMS = (5, 4, 3)
CUBE = np.array([[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], float)
CUBE_FACES = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]
TETRA_FACES = [[0, 3, 1], [0, 1, 4], [1, 3, 4], [0, 4, 3]]


def lacking(what):
    """Skips the test, unless every tool is meant to be there."""
    (pytest.fail if os.environ.get("VTKP_NO_SKIPS") else pytest.skip)(f"missing: {what}")


def need(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        lacking(name)


def run_python(code, status=0):
    """Runs code in a new process, which has imported what most of it needs."""
    code = "import os, sys, numpy as np, vtkpress\n" + textwrap.dedent(code)
    result = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", code],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def noise(*shape, dtype="f8", seed=0):
    return (np.random.default_rng([seed, *shape]).random(shape) * 100).astype(dtype)


def flat(array):
    """Lists the tuples of a grid with x running fastest."""
    return array.swapaxes(0, 2).reshape(-1, *array.shape[3:])


def vtk_read(path, time=None):
    """Reads a file with VTK's own reader for its extension."""
    suffix = Path(path).suffix
    if suffix == ".vtkhdf":
        version = need("vtkmodules.vtkCommonCore").vtkVersion
        if (version.GetVTKMajorVersion(), version.GetVTKMinorVersion()) < (9, 6):
            lacking("VTK 9.6, for polyhedra and steps in VTKHDF")
        reader = need("vtkmodules.vtkIOHDF").vtkHDFReader()
    elif suffix == ".vtk":
        reader = need("vtkmodules.vtkIOLegacy").vtkDataSetReader()
    elif suffix == ".vthb":
        reader = need("vtkmodules.vtkIOXML").vtkXMLUniformGridAMRReader()
        reader.SetMaximumLevelsToReadByDefault(0)
    elif suffix == ".vtm":
        reader = need("vtkmodules.vtkIOXML").vtkXMLMultiBlockDataReader()
    else:
        reader = need("vtkmodules.vtkIOXML").vtkXMLGenericDataObjectReader()
    errors = []
    reader.AddObserver("ErrorEvent", lambda *_: errors.append(path))
    reader.SetFileName(str(path))
    reader.Update() if time is None else reader.UpdateTimeStep(time)
    assert not errors
    return reader.GetOutputDataObject(0)


def values_of(array):
    if array.IsA("vtkStringArray"):
        return np.array([array.GetValue(i) for i in range(array.GetNumberOfValues())])
    return need("vtkmodules.util.numpy_support").vtk_to_numpy(array).copy()


def point_array(data, name="p"):
    data = vtk_read(data) if isinstance(data, (str, Path)) else data
    return values_of(data.GetPointData().GetAbstractArray(name))


def cells_of(data):
    """Lists each cell's type and point ids, or for a polyhedron its faces."""

    def ids(cell):
        return [cell.GetPointId(i) for i in range(cell.GetNumberOfPoints())]

    cells = []
    for index in range(data.GetNumberOfCells()):
        cell = data.GetCell(index)
        if cell.GetCellType() == 42:
            cells.append((42, [ids(cell.GetFace(i)) for i in range(cell.GetNumberOfFaces())]))
        else:
            cells.append((cell.GetCellType(), ids(cell)))
    return cells


def contents(data):
    """All that VTK knows of a data object, in a form that can be compared."""
    if data is None:
        return None
    if data.IsA("vtkMultiBlockDataSet"):
        blocks = range(data.GetNumberOfBlocks())
        return [(data.GetMetaData(i).Get(data.NAME()), contents(data.GetBlock(i))) for i in blocks]
    result = {
        "kind": data.GetDataObjectType(),
        "extent": data.GetExtent() if hasattr(data, "GetExtent") else None,
        "points": [data.GetPoint(i) for i in range(data.GetNumberOfPoints())],
        "cells": cells_of(data),
    }
    for place in ("Point", "Cell", "Field"):
        arrays = getattr(data, f"Get{place}Data")()
        for index in range(arrays.GetNumberOfArrays()):
            array = arrays.GetAbstractArray(index)
            values = values_of(array)
            names = [array.GetComponentName(c) for c in range(array.GetNumberOfComponents())]
            role = -1 if place == "Field" else arrays.IsArrayAnAttribute(index)
            result[place, array.GetName()] = values.dtype.name, values.tolist(), names, role
    return result


def samples():
    """One dataset of each kind by its extension, with arrays in all places."""
    turn = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    cells = [
        ("tetra", [[0, 1, 3, 4]]),
        ("polyhedron", [CUBE_FACES, TETRA_FACES]),
        (vtkpress.CellType.WEDGE, np.array([[0, 3, 1, 4, 7, 5]], "i4")),
        (7, [[0, 1, 2], [4, 5, 6, 7]]),
    ]
    meshes = {
        "vti": vtkpress.ImageData(
            DIMS, origin=(1, 2, 3), spacing=(0.5, 1, 2), direction=turn, first_index=(2, -1, 0)
        ),
        "vtr": vtkpress.RectilinearGrid(*(np.sort(noise(n)) for n in DIMS), first_index=(1, 1, 1)),
        "vts": vtkpress.StructuredGrid(noise(*DIMS, 3)),
        "vtu": vtkpress.UnstructuredGrid(CUBE, cells),
        "vtp": vtkpress.PolyData(
            CUBE, verts=[[0], [1, 2]], lines=[[0, 1, 2]], polys=CUBE_FACES, strips=[[0, 1, 3, 2]]
        ),
    }
    for mesh in meshes.values():
        mesh.point_data.update(
            p=noise(*mesh.point_shape), u=noise(*mesh.point_shape, 3, dtype="f4")
        )
        mesh.point_data.roles.update(scalars="p", vectors="u")
        mesh.point_data.component_names["u"] = ["east", None, "up"]
        mesh.cell_data["id"] = noise(*mesh.cell_shape, dtype="i2")
        mesh.field_data.update(solver="flöw <3>", cycle=7)
    return meshes
