"""Small simulations of every kind. Each step gives the dataset of one rank, and what a reader must
find in the file of all.

Run under mpirun as runs.py JOB, it writes those that JOB lists as JSON."""
import functools
import json
import sys

import numpy as np

from binding import LIBRARY, Library
from dump_steps import compact, lattice
from ranks import join_world, launch_script

TIMES = [-1.5, 0.0, 0.25, 3.0, 1e9]
FACES = [[0, 1, 2], [0, 1, 3], [1, 2, 3], [0, 2, 3]]


@functools.lru_cache(maxsize=None)
def noise(dtype, *shape, seed=0):
    return (np.random.default_rng([seed, *shape]).random(shape) * 100).astype(dtype)


class Writer:
    """Deals the pieces out to the ranks in turn, but leaves rank 0 and some others without any."""

    def __init__(self, lib, rank=0, ranks=1, is_series=True):
        self.lib, self.rank, self.is_series = lib, rank, is_series
        self.holders = [r for r in range(ranks) if ranks < 3 or r % 3 > 0]

    def owns(self, number, count):
        return self.holders[number * len(self.holders) // count] == self.rank

    def add_arrays(self, dataset, piece, fields):
        for place in ["point", "cell"]:
            for name, values in piece[place].items():
                getattr(self.lib, f"add_{place}_array")(dataset, name, values)
                if name.startswith("fixed"):
                    self.lib.set_array_options(dataset, f"{place.upper()}_DATA", name, "static=on")
        for name, values in fields.items():
            if isinstance(values, list):
                self.lib.add_strings(dataset, "FIELD_DATA", name, values, len(values))
            else:
                self.lib.add_field_array(dataset, name, values)
        return dataset

    def join(self, pieces, make, fields):
        whole = self.lib.pieces_create()
        for number, piece in enumerate(pieces):
            if self.owns(number, len(pieces)):
                self.lib.pieces_add(whole, self.add_arrays(make(self.lib, piece), piece, fields))
        return whole


def arrays_of(points, cells, step, seed=0):
    return {
        "point": {
            "velocity": noise("float64", points, 3, seed=step + 9 * seed),
            "fixed id": noise("int32", points, seed=seed),
        },
        "cell": {
            "pressure": noise("float32", cells, seed=step + 9 * seed),
            "fixed material": noise("uint8", cells, 2, seed=seed),
        },
    }


def fields_of(step):
    return {
        "energy": np.array([step / 3]),
        "probes": noise("int16", 1 + step % 3, 2, seed=step),
        "notes": ["ρ", "", f"part {step // 2}"],
    }


# ---- Meshes ----


def solids(count, step, seed, moves, has_faces):
    """Tetrahedra with lines between them. With faces, the first are given as polyhedra."""
    corners = (np.arange(4 * count) * 7 % max(4 * count, 1)).reshape(-1, 4)
    corners = corners if count % 7 else np.arange(4 * count).reshape(-1, 4)
    cells = [
        cell
        for ids in corners.tolist()
        for cell in [[42 if has_faces else 10, sorted(ids) if has_faces else ids], [3, ids[:2]]]
    ]
    return {
        "points": noise("float32", 4 * count, 3, seed=seed + 9 * step * moves),
        "cells": cells,
        "faces": [np.take(ids, FACES).tolist() for ids in corners] if has_faces else [],
        **arrays_of(4 * count, len(cells), step, seed),
    }


def make_solids(lib, piece):
    dtype, first = ("int64", 1) if len(piece["cells"]) % 3 else ("int32", 0)
    ids = np.array([i for _, ids in piece["cells"] for i in ids], dtype) + first
    ends = np.cumsum([len(ids) for _, ids in piece["cells"]], dtype=dtype)
    types = np.array([kind for kind, _ in piece["cells"]], "uint8")
    dataset = lib.unstructured_create(piece["points"])
    lib.set_cells(dataset, types, ids, ends, first)
    if piece["faces"]:
        faces = np.array(piece["faces"], dtype) + first
        counted = np.insert(faces, 0, 3, axis=2).reshape(len(faces), -1)
        lib.set_faces(dataset, np.insert(counted, 0, 4, axis=1).ravel())
    return dataset


def surface(count, step, seed, changes):
    """If it changes, each kind of cell is missing at some steps."""
    kinds = [(1, 1), (4, 3), (7, 5), (6, 4)]
    cells = [
        [kind, [(i + 2 * node) % (count + 9) for node in range(nodes)]]
        for number, (kind, nodes) in enumerate(kinds)
        for i in range(count * ((number + step * changes) % 3 > 0))
    ]
    points = (count + 9) * (count > 0)
    return {
        "points": noise("float64", points, 3, seed=seed + 9 * step * changes),
        "cells": cells,
        **arrays_of(points, len(cells), step, seed),
    }


def make_surface(lib, piece):
    dataset = lib.polydata_create(piece["points"])
    for kind in sorted({kind for kind, _ in piece["cells"]}):
        ids = np.array([ids for own, ids in piece["cells"] if own == kind], "int32")
        lib.set_cells_of_type(dataset, kind, ids, None, 0)
    return dataset


def mesh(writer, pieces, make, step):
    fields = fields_of(step)
    parts = [piece for piece in pieces if len(piece["points"])]
    return writer.join(pieces, make, fields), {"parts": parts, "field": fields if pieces else {}}


def solid_run(counts, moves=False, first_faces=len(TIMES)):
    def at(writer, step):
        pieces = [
            solids(count, step, i, moves, step in (first_faces, first_faces + 1) and i != 1)
            for i, count in enumerate(counts[step % len(counts)])
        ]
        return mesh(writer, pieces, make_solids, step)

    return at


def surface_run(counts, changes=True):
    def at(writer, step):
        own = counts[step % len(counts)]
        pieces = [surface(count, step, i, changes) for i, count in enumerate(own)]
        return mesh(writer, pieces, make_surface, step)

    return at


# ---- Grids ----

ORIGIN, SPACING, FIRST = np.array([1, 2, 3]), np.array([0.5, 1, 2]), np.array([-2, 3, 1])


def boxes_of(dims, cuts):
    """Uneven boxes of points, the first and the last of each along x, y and z."""
    bounds = [sorted({0, n - 1, *(c for c in own if c < n)}) for n, own in zip(dims, cuts)]
    spans = [list(zip(own, own[1:])) or [(0, 0)] for own in bounds]
    return [(x, y, z) for z in spans[2] for x in spans[0] for y in spans[1]]


def part_of(values, dims, box, fewer):
    shape = [max(n - fewer, 1) for n in dims[::-1]]
    where = tuple(slice(low, max(high + 1 - fewer, low + 1)) for low, high in box[::-1])
    return values.reshape(*shape, *values.shape[1:])[where].reshape(-1, *values.shape[1:])


def thickened(piece, dims, axis, thickness):
    """As the file has a flat axis that VTK could not read: with its points on two sides."""

    def twice(values):
        boxed = np.reshape(values, (*dims[::-1], *np.shape(values)[1:]))
        return boxed.repeat(2, 2 - axis).reshape(-1, *boxed.shape[3:])

    thick = [2 if along == axis else n for along, n in enumerate(dims)]
    side = lattice([np.arange(n) for n in thick]) * np.eye(3)[axis]
    places = (twice(piece["places"]) + side * thickness).tolist()
    point = {name: twice(values) for name, values in piece["point"].items()}
    return {**piece, "point": point, "places": places}, thick


def grid_run(kind, dims, cuts=((), (), ())):
    def at(writer, step):
        whole = arrays_of(np.prod(dims), np.prod(np.maximum(np.subtract(dims, 1), 1)), step)
        axes = [ORIGIN[i] + (FIRST[i] + np.arange(n)) * SPACING[i] for i, n in enumerate(dims)]
        if kind == "rectilinear":
            axes[0] = axes[0] ** 3 + step // 2
        points = noise("float32", np.prod(dims), 3, seed=step // 2)

        def make(lib, piece):
            box = piece["box"]
            own = [high + 1 - low for low, high in box]
            if kind == "image":
                dataset = lib.image_create(own, ORIGIN, SPACING)
            elif kind == "rectilinear":
                dataset = lib.rectilinear_create(*(a[i : j + 1] for a, (i, j) in zip(axes, box)))
            else:
                dataset = lib.structured_create(own, part_of(points, dims, box, 0))
            lib.set_first_index(dataset, FIRST + [low for low, _ in box])
            return dataset

        pieces = [
            {
                "box": box,
                **{
                    place: {k: part_of(v, dims, box, fewer) for k, v in whole[place].items()}
                    for fewer, place in enumerate(["point", "cell"])
                },
            }
            for box in boxes_of(dims, cuts if step != 3 else cuts[::-1])
        ]
        where = {"points": points} if kind == "structured" else {"places": lattice(axes).tolist()}
        found, thick = {**whole, **where}, dims
        for axis in [1, 0] * (kind == "rectilinear" or kind == "image" and writer.is_series):
            if thick[axis] == 1 < thick[axis + 1]:
                found, thick = thickened(found, thick, axis, SPACING[axis] * (kind == "image"))
        expected = {"parts": [found], "field": fields_of(step)}
        return writer.join(pieces, make, fields_of(step)), expected

    return at


# ---- Composites ----


def blocks_run(**blocks):
    def at(writer, step):
        whole, expected = writer.lib.multiblock_create(), []
        for name, block in blocks.items():
            dataset, found = block(writer, step)
            writer.lib.multiblock_add(whole, name, dataset)
            expected.append([name, found if found.get("field", True) else {"parts": []}])
        return whole, {"blocks": expected}

    return at


def amr_run(depth, changes=True):
    """If it changes, the finer boxes move, and the finest are there only at some steps. Otherwise
    the levels have two boxes, one and none."""

    def at(writer, step):
        lib, spacings = writer.lib, np.array([SPACING, SPACING / 2, SPACING / 8])
        age = step * changes
        boxes = [
            [([0, 0, 0], [4, 6, 3]), ([4, 0, 0], [3, 6, 3])],
            [([2 * (age // 2), 2, 0], [4, 4, 2]), ([8, 6, 2 * depth], [2, 4, 2])][: 1 + age % 2],
            [([32, 24, 8 * depth], [8, 4, 4])] * (age % 2),
        ]
        whole, levels = lib.amr_create(ORIGIN, 3, spacings), []
        for level, (spacing, own) in enumerate(zip(spacings, boxes)):
            levels.append([])
            for number, (first, cells) in enumerate(own):
                cells = np.multiply(cells, [1, 1, depth])
                tuples = np.prod(cells + 1), np.prod(np.maximum(cells, 1))
                piece = arrays_of(*tuples, step, 2 * level + number)
                places = ORIGIN + (lattice([np.arange(n + 1) for n in cells]) + first) * spacing
                found = {**piece, "places": places.tolist()}
                levels[-1].append(found if depth else thickened(found, cells + 1, 2, spacing[2])[0])
                if writer.owns(number, len(own)):
                    box = lib.image_create(cells + 1, places[0], spacing)
                    lib.amr_add(whole, level, writer.add_arrays(box, piece, {}))
        return whole, {"levels": levels}

    return at


UNEVEN, CUTS = [[5, 0, 71, 2, 13]], ((3, 4), (5,), (1, 6))
CHANGING = [[3], [3], [60, 0, 9], [0], [11, 12]]
# Each has the minor version of VTK 9 that first reads it, and the version of the format.
RUNS = {
    "fixed mesh": (solid_run([[50]]), 3, "2.0"),
    "moving points": (solid_run(UNEVEN, moves=True), 3, "2.0"),
    "equal pieces": (solid_run([[10] * 6]), 3, "2.0"),
    "changing mesh": (solid_run(CHANGING, moves=True), 3, "2.0"),
    "vanishing mesh": (solid_run([[4, 5], [], [6]]), 3, "2.0"),
    "polyhedra": (solid_run([[70, 3, 2]], first_faces=0), 6, "2.5"),
    "later polyhedra": (solid_run(CHANGING, first_faces=1), 6, "2.5"),
    "surface": (surface_run([[6]]), 3, "2.0"),
    "changing surface": (surface_run(CHANGING), 3, "2.0"),
    "image": (grid_run("image", [5, 4, 3]), 3, "2.0"),
    "image in boxes": (grid_run("image", [9, 7, 8], CUTS), 3, "2.0"),
    **{
        f"flat image {dims}": (grid_run("image", dims, CUTS), 3, "2.0")
        for dims in [(7, 8, 1), (7, 1, 8), (1, 7, 8), (9, 1, 1), (1, 9, 1), (1, 1, 9)]
    },
    "rectilinear": (grid_run("rectilinear", [6, 7, 8], CUTS), 7, "2.7"),
    "flat rectilinear": (grid_run("rectilinear", [6, 7, 1]), 7, "2.7"),
    "upright rectilinear": (grid_run("rectilinear", [1, 1, 7], CUTS), 7, "2.7"),
    "structured": (grid_run("structured", [6, 7, 8], CUTS), 7, "2.7"),
    "flat structured": (grid_run("structured", [6, 1, 8], CUTS), 7, "2.7"),
    "blocks": (
        blocks_run(
            fluid=grid_run("image", [5, 6, 3], CUTS),
            **{"ρ.walls": blocks_run(z=solid_run(UNEVEN), a=surface_run([[4]]))},
            particles=surface_run([[], [], [3], [20, 8], []]),
        ),
        4,
        "2.1",
    ),
    "amr": (amr_run(1), 4, "2.3"),
    "flat amr": (amr_run(0), 4, "2.3"),
    "fixed amr": (amr_run(1, changes=False), 4, "2.3"),
    "fixed surface": (surface_run([[6, 2]], changes=False), 3, "2.0"),
}


def write_run(writer, name, path, world=(), steps=range(len(TIMES)), restarts=False):
    """`world` has the communicator, if there is one. `steps` may be a step for a plain file."""
    lib, at, mpi = writer.lib, RUNS[name][0], "mpi_" * len(world)
    if isinstance(steps, int):
        dataset = at(writer, steps)[0]
        lib.set_time(dataset, TIMES[steps])
        return getattr(lib, f"{mpi}hdf5_write")(*world, dataset, path)
    if restarts:
        series = getattr(lib, f"{mpi}hdf5_series_restart")(*world, path, TIMES[steps[0]])
    else:
        series = getattr(lib, f"{mpi}hdf5_series_create")(*world, path)
    for step in steps:
        getattr(lib, f"{mpi}series_write")(series, at(writer, step)[0], TIMES[step])
    getattr(lib, f"{mpi}series_close")(series)


@functools.lru_cache(maxsize=None)
def expectation(name, steps=range(len(TIMES))):
    is_series = not isinstance(steps, int)
    writer = Writer(Library(), is_series=is_series)
    found = [RUNS[name][0](writer, step)[1] for step in (steps if is_series else [steps])]
    return compact(found, np.asarray)


def launch(folder, ranks, jobs):
    launch_script(__file__, folder, ranks, jobs)


def main(jobs):
    world, rank, ranks = join_world()
    for job in jobs:
        writer = Writer(Library(job.pop("options")), rank, ranks)
        write_run(writer, world=[world], **job)
    LIBRARY.MPI_Finalize()


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(json.load(file))
