"""Each model describes a dataset to the library, and says what a reader must then find."""
import numpy as np

from binding import CONSTANTS, Failure, Library
from environment import lacking

TYPES = [
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
]
CODECS = ["none", "fast", "zlib", "libdeflate", "lz4", "lzma"]
ENCODINGS = ["raw", "base64", "inline", "ascii"]
AWKWARD_NAME = "<u'v'> & \"T\" ρ\n"


def library(options):
    try:
        return Library(options)
    except Failure as failure:
        if "not built in" in str(failure):
            lacking(str(failure))
        raise


def numbers(dtype, *shape):
    """Any bit patterns, the extremes among them; for floats the finite ones."""
    random = np.random.default_rng([TYPES.index(dtype), *shape])
    values = np.frombuffer(random.bytes(np.prod(shape) * np.dtype(dtype).itemsize), dtype).copy()
    limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
    values[~np.isfinite(values)] = 0
    values[:2] = [limits.min, limits.max][: values.size]
    return values.reshape(shape)


def places(count, dtype="float64", components=3):
    return np.random.default_rng(count).random((count, components)).astype(dtype)


def padded(points):
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def add_arrays(lib, dataset, points, cells, with_strings=True):
    expected = {
        "point": {dtype: numbers(dtype, points) for dtype in TYPES},
        "cell": {
            AWKWARD_NAME: numbers("int16", cells, 2),
            "stress": numbers("float32", cells, 6),
            "vtkGhostType": np.arange(cells, dtype="uint8") % 2,
        },
        "field": {"table": numbers("float64", 5, 2), "nothing": numbers("int32", 0)},
    }
    expected["point"]["velocity"] = numbers("float64", 2 * points, 4)[::-2, 1:]
    for place, arrays in expected.items():
        for name, values in arrays.items():
            getattr(lib, f"add_{place}_array")(dataset, name, values)
    wide = places(points)
    lib.add_point_array(dataset, "narrowed", wide)
    lib.set_array_options(dataset, "POINT_DATA", "narrowed", "store=f32")
    expected["point"]["narrowed"] = wide.astype("float32")

    for place, strings in [
        ("field", ["ρ <a> & b", "", "last"]),
        ("cell", ["é" * (i % 3) for i in range(cells)]),
    ] * with_strings:
        lib.add_strings(dataset, place.upper() + "_DATA", "notes", strings, len(strings))
        expected[place]["notes"] = strings
    lib.set_time(dataset, 0.1)
    expected["field"]["TimeValue"] = np.array([0.1])
    lib.set_component_name(dataset, "POINT_DATA", "velocity", 1, "<north>")
    lib.set_role(dataset, "POINT_DATA", "float32", "ROLE_SCALARS")
    lib.set_role(dataset, "POINT_DATA", "velocity", "ROLE_VECTORS")
    lib.set_role(dataset, "CELL_DATA", "stress", "ROLE_TENSORS")
    return {
        **expected,
        "component names": {"velocity 1": "<north>"},
        "active": {
            "point Scalars": "float32",
            "point Vectors": "velocity",
            "cell Tensors": "stress",
        },
    }


def image(lib):
    frame = {
        "origin": [-1.5, 1 / 3, 1e-300],
        "spacing": [0.5, 0.1, 3e10],
        "direction": [0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1],
    }
    dataset = lib.image_create([5, 4, 3], frame["origin"], frame["spacing"])
    lib.set_first_index(dataset, [-2, 0, 7])
    lib.set_direction(dataset, frame["direction"])
    return dataset, {**frame, "extent": [-2, 2, 0, 3, 7, 9], **add_arrays(lib, dataset, 60, 24)}


def rectilinear(lib):
    axes = [np.geomspace(1, 9, 7), np.arange(5, dtype="float32"), np.zeros(1)]
    dataset = lib.rectilinear_create(*axes[:2], None)
    return dataset, {"axes": axes, "extent": [0, 6, 0, 4, 0, 0], **add_arrays(lib, dataset, 35, 24)}


def structured(lib):
    points = places(24, "float32")
    dataset = lib.structured_create([2, 3, 4], tuple(axis.copy() for axis in points.T))
    return dataset, {
        "points": points,
        "extent": [0, 1, 0, 2, 0, 3],
        **add_arrays(lib, dataset, 24, 6),
    }


def cells_of(*kinds):
    """Cells with distinct ids among 64 points, from pairs of a type's name and a node count."""
    return [
        [CONSTANTS[name], [(5 * index + 3 * node) % 64 for node in range(nodes)]]
        for index, (name, nodes) in enumerate(kinds)
    ]


def set_cells(lib, dataset, cells, dtype="int64", first_id=0, leading=()):
    ends = np.cumsum([*leading, *(len(nodes) for _, nodes in cells)]).astype(dtype)
    ids = np.array([node + first_id for _, nodes in cells for node in nodes], dtype)
    lib.set_cells(dataset, np.array([kind for kind, _ in cells], "int32"), ids, ends, first_id)


def linear_mesh(lib):
    """All that meshio can read."""
    points = places(64, components=2)
    cells = cells_of(*[("TETRA", 4), ("TRIANGLE", 3), ("HEXAHEDRON", 8), ("LINE", 2)] * 3)
    dataset = lib.unstructured_create(points)
    set_cells(lib, dataset, cells, "int32", leading=[0])
    return dataset, {
        "points": padded(points),
        "cells": cells,
        **add_arrays(lib, dataset, 64, len(cells), with_strings=False),
    }


def curved_mesh(lib):
    points = places(64)
    cells = cells_of(
        ("POLYHEDRON", 4),
        ("LAGRANGE_HEXAHEDRON", 27),
        ("WEDGE", 6),
        ("BEZIER_HEXAHEDRON", 64),
        ("POLYHEDRON", 4),
        ("BEZIER_TRIANGLE", 10),
    )
    faces = [
        [[a, b, c], [a, d, b], [b, d, c], [c, d, a]] for a, b, c, d in [cells[0][1], cells[4][1]]
    ]
    stream = [
        value
        for solid in faces
        for value in [4, *(v for face in solid for v in [3, *np.add(face, 1)])]
    ]
    dataset = lib.unstructured_create(points)
    set_cells(lib, dataset, cells, first_id=1)
    lib.set_faces(dataset, np.array(stream, "int32"))
    return dataset, {
        "points": points,
        "cells": cells,
        "faces": faces,
        **add_arrays(lib, dataset, 64, len(cells)),
    }


def polydata(lib):
    points = places(64, "float32")
    lines, polygons = cells_of(("LINE", 2), ("POLY_LINE", 5)), cells_of(*[("QUAD", 4)] * 3)
    strips = cells_of(("TRIANGLE_STRIP", 6))
    dataset = lib.polydata_create(points)
    lib.set_cells_of_type(dataset, "TRIANGLE_STRIP", np.array([strips[0][1]]), None, 0)
    lib.set_cells_of_type(dataset, "QUAD", np.uint32([nodes for _, nodes in polygons]) + 1, None, 1)
    lib.set_cells_of_type(
        dataset, "POLY_LINE", np.array(lines[0][1] + lines[1][1]), np.array([2, 7]), 0
    )
    lib.set_vertex_cells(dataset)
    cells = [[CONSTANTS["VERTEX"], [point]] for point in range(64)] + lines + polygons + strips
    return dataset, {"points": points, "cells": cells, **add_arrays(lib, dataset, 64, len(cells))}


MODELS = {
    "image.vti": image,
    "rectilinear.vtr": rectilinear,
    "structured.vts": structured,
    "linear.vtu": linear_mesh,
    "curved.vtu": curved_mesh,
    "polydata.vtp": polydata,
}


def write_row(lib, path, arrays):
    """Writes arrays of one length as the point data of an image, and returns the expectation."""
    dataset = lib.image_create([len(next(iter(arrays.values()))), 1, 1], None, None)
    for name, values in arrays.items():
        lib.add_point_array(dataset, name, values)
    lib.write(dataset, path)
    return {path: {"point": arrays}}
