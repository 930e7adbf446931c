"""Composites whose parts are dealt unevenly to ranks, and what they add up to.

Run under mpirun as composites.py JOB, it writes those that JOB lists as JSON."""
import json
import sys

import numpy as np

from binding import LIBRARY, Library
from models import numbers
from pieces import (
    BOXES,
    FIRST,
    TETRA_FACES,
    grid_part,
    grid_piece,
    mesh_piece,
    solid_piece,
    sparse_piece,
    whole_grid,
    whole_mesh,
)
from ranks import join_world, launch_script

# The rank of each of eight parts. Some ranks have none, and among them is the first.
OWNERS = {1: [0] * 8, 2: [1] * 8, 3: [0, 0, 0, 0, 0, 2, 2, 2], 8: [1, 1, 1, 2, 4, 4, 5, 7]}
CELLS = [5, 0, 300, 2, 0, 0, 40, 1]
TIMES = [0.5, 2, 3]
# The points of the first two come before any line, so the third must open the file.
SPARSE = [[], [5], [4, 5], [4], [], [5], [], []]

AMR_ORIGIN, RATIOS = [1, -2, 0.5], [1, 2, 8, 16]
# The level, first cell and number of cells of each box. The finest level is never used.
AMR_BOXES = [
    (1, (2, 2, 0), (4, 2, 6)),
    (0, (0, 0, 0), (3, 5, 4)),
    (2, (12, 8, 4), (8, 4, 4)),
    (0, (3, 0, 0), (4, 5, 4)),
    (1, (6, 2, 0), (6, 4, 2)),
    (1, (0, 8, 6), (2, 2, 2)),
    (2, (24, 8, 0), (4, 8, 4)),
    (2, (28, 12, 0), (4, 4, 4)),
]
FLAT_AXES = {"amr": None, "amr-xy": 2, "amr-xz": 1}


def boxes_at(kind, step):
    """The second step has lost a level, and the third has it back."""
    for part, (level, first, cells) in enumerate(AMR_BOXES):
        first, cells = np.array(first), np.array(cells)
        if FLAT_AXES[kind] is not None:
            first[FLAT_AXES[kind]] = cells[FLAT_AXES[kind]] = 0
        if level < 2 or step != 1:
            yield part, level, first, cells


def box_arrays(part, cells, step):
    return {
        "point": {"flow": numbers("float32", np.prod(cells + 1), 3) + part},
        "cell": {"density": np.arange(np.prod(np.maximum(cells, 1))) + 0.25 * part + 1000 * step},
    }


def refined_cells(kind, step, level, first, cells):
    """VTK hides the cells under finer boxes."""
    is_covered = np.zeros(np.maximum(cells, 1), bool)
    for _, other, low, size in boxes_at(kind, step):
        if other == level + 1:
            ratio = RATIOS[other] // RATIOS[level]
            start = low // ratio - first
            end = start + np.maximum(size // ratio, 1)
            is_covered[tuple(map(slice, np.maximum(start, 0), np.maximum(end, 0)))] = True
    return np.uint8(8 * is_covered.T.ravel())


def whole_amr(kind, step):
    levels = [[] for _ in range(2 if step == 1 else 3)]
    for part, level, first, cells in boxes_at(kind, step):
        box = box_arrays(part, cells, step)
        box["cell"]["vtkGhostType"] = refined_cells(kind, step, level, first, cells)
        box["origin"] = (AMR_ORIGIN + first / RATIOS[level]).tolist()
        box["spacing"] = [1 / RATIOS[level]] * 3
        box["extent"] = np.c_[0 * cells, cells].ravel().tolist()
        levels[level].append(box)
    return {"levels": levels}


def whole_solids(order):
    return {
        "faces": [np.add(TETRA_FACES, 4 * order.index(part)).tolist() for part in [1, 3, 5, 7]],
        "points": np.concatenate([np.eye(4, 3) + part for part in order]),
    }


def whole_sparse(is_one_file):
    order = [2, 0, 1, *range(3, 8)] if is_one_file else range(8)
    x = np.concatenate([np.arange(3.0) + 10 * part for part in order])
    cells = [
        [vtk_type, [3 * place, 3 * place + 1, 3 * place + 2]]
        for vtk_type in [4, 5]
        for place, part in enumerate(order)
        if vtk_type in SPARSE[part]
    ]
    return {"point": {"x": x}, "cells": cells, "field": {"table": np.arange(3.0)}}


def whole_tree(has_file_per_piece):
    fluid, particles = whole_grid("vti"), whole_mesh(CELLS)
    if has_file_per_piece:
        fluid = {"pieces": [tile_of(box) for box in BOXES[8]]}
        particles = {"pieces": [whole_mesh([cells]) if cells else {} for cells in CELLS]}
    walls = [["floor <&>", whole_grid("vts")], ["nothing", None], ["empty", {"blocks": []}]]
    return {"blocks": [["fluid", fluid], ["walls", {"blocks": walls}], ["dust", particles]]}


def tile_of(box):
    if box[1] < 0:
        return None
    return {**grid_part(box)[0], "extent": (FIRST.repeat(2) + box).tolist()}


class Solver:
    """It has the given parts of each composite."""

    def __init__(self, lib, parts):
        self.lib, self.parts, self.amr = lib, parts, None

    def pieces(self, make):
        pieces = self.lib.pieces_create()
        for part in self.parts:
            self.lib.pieces_add(pieces, make(part))
        return pieces

    def regrid(self, kind, step):
        lib = self.lib
        if self.amr is None:
            self.amr = lib.amr_create(AMR_ORIGIN, len(RATIOS), np.repeat(1 / np.array(RATIOS), 3))
        lib.remove_parts(self.amr)
        for part, level, first, cells in boxes_at(kind, step):
            if part not in self.parts:
                continue
            origin = AMR_ORIGIN + first / RATIOS[level] * (part % 2)
            box = lib.image_create(cells + 1, origin, [1 / RATIOS[level]] * 3)
            lib.set_first_index(box, first * (1 - part % 2))
            for place, named in box_arrays(part, cells, step).items():
                getattr(lib, f"add_{place}_array")(box, *next(iter(named.items())))
            lib.amr_add(self.amr, level, box)
        return self.amr

    def tree(self):
        lib = self.lib
        tree, walls = lib.multiblock_create(), lib.multiblock_create()
        lib.multiblock_add(tree, "fluid", self.make("vti"))
        lib.multiblock_add(tree, "walls", walls)
        floor = grid_piece(lib, "vts", BOXES[1][0]) if 5 in self.parts else lib.pieces_create()
        lib.multiblock_add(walls, "floor <&>", floor)
        lib.multiblock_add(walls, "nothing", lib.pieces_create())
        lib.multiblock_add(walls, "empty", lib.multiblock_create())
        lib.multiblock_add(tree, "dust", self.make("vtp"))
        return tree

    def make(self, kind, step=0):
        lib = self.lib
        if kind in FLAT_AXES:
            return self.regrid(kind, step)
        if kind == "tree":
            return self.tree()
        if kind == "solids":
            return self.pieces(lambda part: solid_piece(lib, part))
        if kind == "sparse":
            return self.pieces(lambda part: sparse_piece(lib, "vtp", SPARSE[part], part))
        if kind in ("vtu", "vtp"):
            return self.pieces(lambda part: mesh_piece(lib, kind, part, CELLS))
        return self.pieces(lambda part: grid_piece(lib, kind, BOXES[8][part]))


def write(job, parts, *world):
    """Without a communicator, it uses the serial calls."""
    lib, prefix = Library(job["options"]), "mpi_" * len(world)
    solver = Solver(lib, parts)
    if not job["path"].endswith((".pvd", ".series")):
        getattr(lib, prefix + "write")(*world, solver.make(job["kind"]), job["path"])
        lib.wait()
        return
    series = getattr(lib, prefix + "series_create")(*world, job["path"])
    for step, time in enumerate(TIMES):
        getattr(lib, prefix + "series_write")(series, solver.make(job["kind"], step), time)
    getattr(lib, prefix + "series_close")(series)


def launch(folder, ranks, jobs):
    launch_script(__file__, folder, ranks, jobs)


def main(jobs):
    world, rank, ranks = join_world()
    parts = [part for part, owner in enumerate(OWNERS[ranks]) if owner == rank]
    for job in jobs:
        write(job, parts, world)
    LIBRARY.MPI_Finalize()


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(json.load(file))
