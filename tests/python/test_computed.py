"""Real readers judge arrays that a callback fills, and vectors that are padded."""
import ctypes

import numpy as np
import pytest

from binding import CONSTANTS, LIBRARY, View, need_function, view_of
from models import ENCODINGS, library, numbers, padded, places
from readers import VTK_READERS, assert_read, assert_vtkhdf_read

FILL = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p
)
LIBRARY.vtkp_computed.restype = LIBRARY.vtkp_padded.restype = View


def handle_of(view, *borrowed):
    """The binding passes a handle on as it is."""
    handle = ctypes.c_void_p(ctypes.addressof(view))
    handle.borrowed = view, borrowed
    return handle


def computed(values):
    @FILL
    def fill(_, first, tuples, to):
        part = values[first : first + tuples].tobytes()
        ctypes.memmove(to, part, len(part))
        return 0

    kind, tuples = CONSTANTS[values.dtype.name.upper()], ctypes.c_int64(len(values))
    return handle_of(LIBRARY.vtkp_computed(kind, fill, None, tuples, values[0].size), fill)


def widened(handle):
    return handle_of(LIBRARY.vtkp_padded(handle, 3), handle)


def make_strip(lib, count=5000):
    """Triangles and lines take turns."""
    points, flow = places(count, components=2), numbers("float32", count, 2)
    density = numbers("float64", count - 2)
    cells = [
        [CONSTANTS["LINE" if i % 2 else "TRIANGLE"], list(range(i, i + 3 - i % 2))]
        for i in range(count - 2)
    ]
    mesh = lib.unstructured_create(widened(computed(points)))
    lib.set_cells(
        mesh,
        computed(np.array([kind for kind, _ in cells])),
        computed(np.concatenate([nodes for _, nodes in cells])),
        computed(np.cumsum([len(nodes) for _, nodes in cells])),
        0,
    )
    lib.add_point_array(mesh, "stored", widened(handle_of(view_of(flow), flow)))
    lib.add_point_array(mesh, "derived", widened(computed(flow)))
    lib.add_cell_array(mesh, "density", computed(density))
    return mesh, {
        "points": padded(points),
        "cells": cells,
        "point": {"stored": padded(flow), "derived": padded(flow)},
        "cell": {"density": density},
    }


@pytest.mark.parametrize("reader", VTK_READERS)
def test_vtk_reads_them_in_every_encoding(tmp_path, reader):
    expectations = {}
    for encoding in ENCODINGS:
        lib, path = library(f"encoding={encoding} block-size=10000"), tmp_path / f"{encoding}.vtu"
        mesh, expectations[path] = make_strip(lib)
        lib.write(mesh, path)
    assert_read(reader, expectations)


def test_vtk_reads_them_from_vtkhdf(tmp_path):
    need_function("hdf5_write", "libhdf5-dev")
    lib = library("block-size=10000")
    mesh, expected = make_strip(lib)
    lib.hdf5_write(mesh, tmp_path / "strip.vtkhdf")
    assert_vtkhdf_read("current-vtk", {tmp_path / "strip.vtkhdf": expected})
