"""A list of cells has one type for its ids, offsets and faces, whatever the caller's types are."""
import itertools
import re

import numpy as np
import pytest

from binding import CONSTANTS
from models import cells_of, library, places
from readers import VTK_READERS, assert_read

WIDTHS = ["int32", "uint32", "int64", "uint64"]


def index_types(path):
    pattern = rb'type="(\w+)" Name="(?:connectivity|offsets|faces|faceoffsets)"'
    return [name.decode() for name in re.findall(pattern, path.read_bytes())]


def ids_and_ends(cells, id_type, end_type):
    ids = np.array([node for _, nodes in cells for node in nodes], id_type)
    return ids, np.cumsum([len(nodes) for _, nodes in cells]).astype(end_type)


@pytest.mark.parametrize("reader", VTK_READERS)
def test_offsets_and_faces_take_the_width_of_the_ids(tmp_path, reader):
    solids = cells_of(("POLYHEDRON", 4), ("WEDGE", 6))
    a, b, c, d = solids[0][1]
    faces = [[a, b, c], [a, d, b], [b, d, c], [c, d, a]]
    stream = [4, *(value for face in faces for value in [3, *face])]
    lists = [
        cells_of((name, 5), (name, 6))
        for name in ["POLY_VERTEX", "POLY_LINE", "POLYGON", "TRIANGLE_STRIP"]
    ]
    lib, expectations = library(""), {}
    for id_type, end_type in itertools.product(WIDTHS, WIDTHS):
        mesh, path = lib.unstructured_create(places(64)), tmp_path / f"{id_type}-{end_type}.vtu"
        types = np.uint8([CONSTANTS["POLYHEDRON"], CONSTANTS["WEDGE"]])
        lib.set_cells(mesh, types, *ids_and_ends(solids, id_type, end_type), 0)
        lib.set_faces(mesh, np.array(stream, end_type))
        lib.write(mesh, path)
        assert index_types(path) == [f"Int{id_type[-2:]}"] * 4
        expectations[path] = {"cells": solids, "faces": [faces]}

        surface, path = lib.polydata_create(places(64)), path.with_suffix(".vtp")
        for cells in lists:
            lib.set_cells_of_type(surface, cells[0][0], *ids_and_ends(cells, id_type, end_type), 0)
        lib.write(surface, path)
        assert index_types(path) == [f"Int{id_type[-2:]}"] * 8
        expectations[path] = {"cells": sum(lists, [])}
    assert_read(reader, expectations)
