"""Datasets that are cut into uneven pieces, some of them empty, and what they add up to.

Run under mpirun as pieces.py JOB, it writes those that JOB lists as JSON."""
import ctypes
import json
import sys

import numpy as np

from binding import CONSTANTS, LIBRARY, Library
from models import numbers
from ranks import join_world, launch_script

FIRST, DIMS = np.array([-2, 3, 1]), np.array([13, 9, 11])
# The first and last point along x, y and z, for each number of ranks. One pair overlaps.
BOXES = {
    1: [(0, 12, 0, 8, 0, 10)],
    2: [(0, 12, 0, 8, 0, 4), (0, 12, 0, 8, 2, 10)],
    3: [(0, -1, 0, -1, 0, -1), (0, 5, 0, 8, 0, 10), (5, 12, 0, 8, 0, 10)],
    8: [
        (0, 5, 0, 3, 0, 4),
        (5, 12, 0, 3, 0, 10),
        (0, 2, 3, 8, 0, 10),
        (0, -1, 0, -1, 0, -1),
        (0, 5, 0, 3, 4, 10),
        (2, 12, 3, 8, 0, 1),
        (2, 12, 3, 8, 1, 10),
        (0, -1, 0, -1, 0, -1),
    ],
}
SPACING, ORIGIN = [0.5, 1, 2], [1, 2, 3]


def add_arrays(lib, dataset, arrays):
    for place, named in arrays.items():
        for name, values in named.items():
            getattr(lib, f"add_{place}_array")(dataset, name, values)
    lib.add_field_array(dataset, "table", np.arange(5.0))
    lib.set_role(dataset, "POINT_DATA", "velocity", "ROLE_VECTORS")


def grid_part(box):
    """Values are a function of the place in the whole grid."""

    def part(dtype, components, is_cells):
        whole = numbers(dtype, *(DIMS[::-1] - is_cells), components)
        x, y, z = (slice(box[i], max(box[i + 1] + 1 - is_cells, 0)) for i in (0, 2, 4))
        return whole[z, y, x].reshape(-1, components).squeeze(1 if components == 1 else ())

    return {
        "point": {"velocity": part("float64", 3, 0), "label": part("uint8", 1, 0)},
        "cell": {"pressure": part("float32", 1, 1)},
    }, part("float32", 3, 0)


def axes_of(box):
    return [np.arange(box[i], box[i + 1] + 1.0) ** 2 for i in (0, 2, 4)]


def grid_piece(lib, kind, box):
    arrays, points = grid_part(box)
    dims = np.subtract(box[1::2], box[::2]) + 1
    if kind == "vti":
        dataset = lib.image_create(dims, ORIGIN, SPACING)
    elif kind == "vtr":
        dataset = lib.rectilinear_create(*axes_of(box))
    else:
        dataset = lib.structured_create(dims, points)
    lib.set_first_index(dataset, FIRST + box[::2])
    add_arrays(lib, dataset, arrays)
    return dataset


def whole_grid(kind):
    (box,) = BOXES[1]
    arrays, points = grid_part(box)
    geometry = {
        "vti": {"origin": ORIGIN, "spacing": SPACING},
        "vtr": {"axes": axes_of(box)},
        "vts": {"points": points},
    }
    return {**arrays, **geometry[kind], "extent": (FIRST.repeat(2) + box).tolist()}


def mesh_part(cells):
    """Triangles without shared points."""
    points = numbers("float32", 3 * cells, 3)
    return {
        "point": {"velocity": numbers("float64", 3 * cells, 3)},
        "cell": {"material": numbers("int16", cells)},
    }, points


def mesh_piece(lib, kind, rank, counts):
    arrays, points = mesh_part(counts[rank])
    dataset = (lib.unstructured_create if kind == "vtu" else lib.polydata_create)(points)
    ids = np.arange(len(points), dtype="int64" if rank % 4 == 2 else "int32").reshape(-1, 3)
    lib.set_cells_of_type(dataset, "TRIANGLE", ids, None, 0)
    add_arrays(lib, dataset, arrays)
    return dataset


def whole_mesh(counts):
    parts = [mesh_part(cells) for cells in counts]
    return {
        **{
            place: {key: np.concatenate([part[place][key] for part, _ in parts]) for key in named}
            for place, named in parts[0][0].items()
        },
        "points": np.concatenate([points for _, points in parts]),
        "cells": [[5, [3 * i, 3 * i + 1, 3 * i + 2]] for i in range(sum(counts))],
    }


TETRA_FACES = [[0, 1, 2], [0, 1, 3], [1, 2, 3], [0, 2, 3]]


def solid_piece(lib, rank):
    """Rank 6 has no cell, and the others a tetrahedron, which odd ranks give as a polyhedron."""
    dataset = lib.unstructured_create(np.eye(4, 3) + rank)
    ids = np.arange(4 * (rank != 6)).reshape(-1, 4)
    lib.set_cells_of_type(dataset, 42 if rank % 2 else 10, ids, None, 0)
    if rank % 2:
        lib.set_faces(dataset, np.hstack([4, *([3, *face] for face in TETRA_FACES)]))
    return dataset


def curved_piece(lib, height):
    """A quarter of a ring, with the degrees 2 along it and 1 across, between its two arcs."""
    arc = np.array([[1.0, 0], [0, 1], [1, 1]])
    dataset = lib.unstructured_create(np.c_[np.vstack([arc, 2 * arc]), np.full(6, height)])
    types = [CONSTANTS[f"BEZIER_{name}"] for name in ["CURVE", "QUADRILATERAL", "CURVE"]]
    ids = [0, 1, 2, *[0, 1, 4, 3, 2, 5], 3, 4, 5]
    lib.set_cells(dataset, np.array(types), np.array(ids), np.array([3, 9, 12]), 0)
    lib.add_point_array(dataset, "weights", np.array([1, 1, 0.5**0.5] * 2))
    lib.add_cell_array(dataset, "degrees", np.array([[2, 0, 0], [2, 1, 0], [2, 0, 0]], "int32"))
    for role in ["RATIONAL_WEIGHTS", "SCALARS"]:
        lib.set_role(dataset, "POINT_DATA", "weights", f"ROLE_{role}")
    for role in ["VECTORS", "HIGHER_ORDER_DEGREES"]:
        lib.set_role(dataset, "CELL_DATA", "degrees", f"ROLE_{role}")
    return dataset


def sparse_piece(lib, kind, types, rank):
    """Three points that tell the rank, and one cell of each type."""
    points = np.arange(3.0) + 10 * rank
    dataset = (lib.unstructured_create if kind == "vtu" else lib.polydata_create)(points)
    lib.add_point_array(dataset, "x", points)
    for cell_type in types:
        lib.set_cells_of_type(dataset, cell_type, np.arange(3).reshape(1, 3), None, 0)
    if rank == 0:
        lib.add_field_array(dataset, "table", points)
    return dataset


def patches(ranks):
    """Planes of noise among zeros, so that estimates err both ways."""
    random, shape = np.random.default_rng(1), (40 * ranks + 1, 32 * 32)
    return {
        name: random.integers(0, 1 << 31, shape, "int32") * (random.random((shape[0], 1)) < 0.4)
        for name in "abcdefghijkl"
    }


def patchy_piece(lib, rank, ranks):
    dataset = lib.image_create([32, 32, 41], None, None)
    lib.set_first_index(dataset, [0, 0, 40 * rank])
    for name, planes in patches(ranks).items():
        lib.add_point_array(dataset, name, planes[40 * rank :][:41].ravel())
    return dataset


def ramp(box):
    """A smooth field, in which each piece has a range of its own."""
    z, y, x = np.indices(DIMS[::-1])
    whole = 7.1 * x + np.sin(y / 3) + z * z / 9
    return whole[box[4] : box[5] + 1, box[2] : box[3] + 1, box[0] : box[1] + 1].ravel()


def ramp_piece(lib, box):
    dataset = lib.image_create(np.subtract(box[1::2], box[::2]) + 1, None, None)
    lib.set_first_index(dataset, box[::2])
    lib.add_point_array(dataset, "ramp", ramp(box))
    return dataset


def has_overflowed(lib):
    def report(fact, index):
        return LIBRARY.vtkp_report_int(lib.context, CONSTANTS[fact], ctypes.c_int64(index))

    return any(
        0 < report("REPORT_SLOT_BYTES", i) < report("REPORT_STORED_BYTES", i)
        for i in range(report("REPORT_ARRAYS", 0))
    )


def make_piece(lib, job, rank, ranks):
    if job["kind"] == "patches":
        return patchy_piece(lib, rank, ranks)
    if job["kind"] == "ramp":
        return ramp_piece(lib, BOXES[ranks][rank])
    if "types" in job:
        return sparse_piece(lib, job["kind"], job["types"][rank], rank)
    if job["kind"] == "curved":
        return curved_piece(lib, rank)
    if job["kind"] == "solids":
        return solid_piece(lib, rank)
    if job["kind"] in ("vtu", "vtp"):
        return mesh_piece(lib, job["kind"], rank, job["counts"])
    return grid_piece(lib, job["kind"], BOXES[ranks][rank])


def launch(folder, ranks, jobs):
    launch_script(__file__, folder, ranks, jobs)


def main(jobs):
    world, rank, ranks = join_world()
    for job in jobs:
        lib = Library(job["options"])
        piece = make_piece(lib, job, rank, ranks)
        if job["path"].endswith("pvd"):
            series = lib.mpi_series_create(world, job["path"])
            for time in [0.5, 2]:
                lib.mpi_series_write(series, piece, time)
            lib.mpi_series_close(series)
        else:
            write = lib.mpi_hdf5_write if job["path"].endswith("hdf") else lib.mpi_write
            write(world, piece, job["path"])
            assert job["kind"] != "patches" or has_overflowed(lib)
    LIBRARY.MPI_Finalize()


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(json.load(file))
