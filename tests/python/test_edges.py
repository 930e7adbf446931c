"""Inputs that other writers of VTK files have got wrong."""
import itertools
import re

import numpy as np
import pytest

from binding import CONSTANTS, HEADER, Failure
from environment import CORPUS
from models import CODECS, ENCODINGS, cells_of, library, numbers, places, set_cells, write_row
from readers import VTK_READERS, assert_read, read


@pytest.mark.parametrize("codec", CODECS)
def test_the_corpus_comes_back_bit_for_bit(tmp_path, codec):
    sources = sorted(CORPUS.glob("arrays/*.[fiu][0-9]*"))
    if not sources:
        pytest.skip(f"there is no corpus in {CORPUS}")
    lib, expectations = library(f"codec={codec}"), {}
    for source in sources:
        values = np.fromfile(source, f"<{source.suffix[1]}{int(source.suffix[2:]) // 8}")
        last = int(re.split("[_x]", source.stem)[-1])
        expectations |= write_row(
            lib,
            tmp_path / f"{source.stem}.vti",
            {"values": values.reshape(-1, last if last <= 9 else 1)},
        )
    assert_read("vtk", expectations)


@pytest.mark.parametrize("reader", VTK_READERS)
def test_sizes_around_whole_blocks(tmp_path, reader):
    """One, two and three blocks also give a base64 header each kind of padding."""
    block, expectations = 131072 // 8, {}
    for codec, encoding in itertools.product(["none", "fast"], ENCODINGS[:3]):
        lib = library(f"codec={codec} encoding={encoding}")
        dataset = lib.image_create([1, 1, 1], None, None)
        arrays = {
            str(count): numbers("float64", count)
            for count in [0, 1, block - 1, block, block + 1, 2 * block, 2 * block + 1]
        }
        for name, values in arrays.items():
            lib.add_field_array(dataset, name, values)
        lib.write(dataset, tmp_path / f"{codec}-{encoding}.vti")
        expectations[tmp_path / f"{codec}-{encoding}.vti"] = {"field": arrays}
    assert_read(reader, expectations)


def test_the_padding_is_what_lets_paraview_open_appended_data(tmp_path):
    expectations = {}
    for encoding, length in itertools.product(
        ["raw", "base64"], [*range(1, 9000, 97), *range(9000, 70000, 1999)]
    ):
        expectations |= write_row(
            library(f"encoding={encoding}"),
            tmp_path / f"{encoding}{length}.vti",
            {"n" * length: numbers("int32", 5000)},
        )
    assert_read("paraview", expectations)

    unpadded = tmp_path / "unpadded.vti"
    unpadded.write_bytes(
        re.sub(b" +<AppendedData", b"<AppendedData", (tmp_path / "raw1.vti").read_bytes())
    )
    assert "not well-formed" in read("paraview", [unpadded], may_complain=True)[0]["complaints"]


def test_meshio_keeps_arrays_of_equal_size_apart(tmp_path):
    expectations = {}
    for codec, count in itertools.product(["none", "fast"], range(1, 13)):
        lib, path = library(f"codec={codec}"), tmp_path / f"{codec}{count}.vtu"
        dataset = lib.unstructured_create(places(count))
        lib.set_vertex_cells(dataset)
        expectations[path] = {
            "point": {name: np.full(count, ord(name), "int32") for name in "abcdef"}
        }
        for name, values in expectations[path]["point"].items():
            lib.add_point_array(dataset, name, values)
        lib.write(dataset, path)
    assert_read("meshio", expectations)


@pytest.mark.parametrize("reader", VTK_READERS)
def test_special_numbers_keep_every_bit(tmp_path, reader):
    ordinary = np.array([np.nan, np.inf, -0.0, 5e-324, 1e300, 1e-45, 0.1, 16777217])
    rare = np.array([0xFFF0000000000000, 0x7FF0000000000001, 0xFFF8000000000000] * 3, "uint64")[:8]
    arrays, expectations = {"ordinary": ordinary, "rare": rare.view("float64")}, {}
    for encoding in ENCODINGS:
        expectations |= write_row(
            library(f"encoding={encoding}"), tmp_path / f"{encoding}.vti", arrays
        )
        path = tmp_path / f"{encoding}-f32.vti"
        write_row(library(f"encoding={encoding} store=f32"), path, {"ordinary": ordinary})
        with np.errstate(over="ignore"):
            expectations[path] = {"point": {"ordinary": ordinary.astype("float32")}}
    assert_read(reader, expectations)


@pytest.mark.parametrize("reader", VTK_READERS)
def test_datasets_without_cells_or_points(tmp_path, reader):
    expectations = {}
    for encoding, count in itertools.product(ENCODINGS, [0, 1, 3]):
        lib, points = library(f"encoding={encoding}"), places(count)
        datasets = {
            "vtu": lib.unstructured_create(points),
            "vtp": lib.polydata_create(points),
            "vts": lib.structured_create([1, count, 1], points),
            "vtr": lib.rectilinear_create(points[:, 0], None, None),
            "vti": lib.image_create([1, 1, count], None, None),
        }
        for extension, dataset in datasets.items():
            bare, path = (tmp_path / f"{encoding}{count}{end}.{extension}" for end in ["-bare", ""])
            lib.write(dataset, bare)
            lib.add_point_array(dataset, "values", points)
            lib.write(dataset, path)
            expectations[bare] = {"point count": count}
            expectations[path] = {
                "point count": count,
                "point": {"values": points} if count else {},
            }
    assert_read(reader, expectations)


def fewest_nodes(lib, name, path):
    for nodes in range(65):
        dataset = lib.unstructured_create(places(64))
        set_cells(lib, dataset, cells_of((name, nodes)))
        try:
            lib.write(dataset, path)
            return nodes
        except Failure as failure:
            assert "nodes" in str(failure)


def test_cell_types_have_the_numbers_and_node_counts_of_vtk(tmp_path):
    model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
    names = re.findall(r"VTKP_(\w+) =", re.search(r"enum vtkp_cell_type {(.*?)}", HEADER, re.S)[1])
    lib, cell, fixed = library(""), model.vtkGenericCell(), 0
    for name in names:
        assert CONSTANTS[name] == getattr(model, "VTK_" + name)
        cell.SetCellType(CONSTANTS[name])
        if CONSTANTS[name] < CONSTANTS["CONVEX_POINT_SET"] and cell.GetNumberOfPoints() > 0:
            assert fewest_nodes(lib, name, tmp_path / "cell.vtu") == cell.GetNumberOfPoints(), name
            fixed += 1
    assert fixed > 25


@pytest.mark.parametrize("reader", VTK_READERS)
def test_every_role_is_active(tmp_path, reader):
    roles = {
        "Scalars": 2,
        "Vectors": 3,
        "Normals": 3,
        "Tangents": 3,
        "Tensors": 9,
        "TCoords": 2,
        "RationalWeights": 1,
    }
    spelled = {"TCoords": "TEXTURE_COORDINATES", "RationalWeights": "RATIONAL_WEIGHTS"}
    lib, cells = library(""), cells_of(("BEZIER_QUADRILATERAL", 6))
    dataset = lib.unstructured_create(places(64))
    set_cells(lib, dataset, cells)
    for role, width in roles.items():
        lib.add_point_array(dataset, role, places(64, components=width))
        lib.set_role(dataset, "POINT_DATA", role, "ROLE_" + spelled.get(role, role.upper()))
    for role, values in {
        "GLOBAL_IDS": [7],
        "PEDIGREE_IDS": [8],
        "HIGHER_ORDER_DEGREES": [[2, 1, 0]],
    }.items():
        lib.add_cell_array(dataset, role, np.array(values))
        lib.set_role(dataset, "CELL_DATA", role, "ROLE_" + role)
    lib.write(dataset, tmp_path / "roles.vtu")
    active = {
        "cell GlobalIds": "GLOBAL_IDS",
        "cell PedigreeIds": "PEDIGREE_IDS",
        "cell HigherOrderDegrees": "HIGHER_ORDER_DEGREES",
        **{f"point {role}": role for role in roles},
    }
    assert_read(reader, {tmp_path / "roles.vtu": {"active": active, "cells": cells}})


@pytest.mark.parametrize("reader", VTK_READERS)
def test_many_polyhedra_in_many_blocks(tmp_path, reader):
    lib = library("block-size=1000")
    cells = cells_of(*[("POLYHEDRON", 5), ("POLYHEDRON", 5), ("TETRA", 4)] * 300)
    faces = [
        [[a, d, c, b], [a, b, e], [b, c, e], [c, d, e], [d, a, e]]
        for a, b, c, d, e in (nodes for _, nodes in cells if len(nodes) == 5)
    ]
    dataset = lib.unstructured_create(places(64))
    set_cells(lib, dataset, cells)
    lib.set_faces(
        dataset,
        np.array(
            [
                value
                for solid in faces
                for part in [[5], *([len(face), *face] for face in solid)]
                for value in part
            ]
        ),
    )
    lib.write(dataset, tmp_path / "solids.vtu")
    assert_read(reader, {tmp_path / "solids.vtu": {"cells": cells, "faces": faces}})
