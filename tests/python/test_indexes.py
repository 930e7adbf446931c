"""Pieces, multiblock trees and time series."""
import numpy as np
import pytest

from models import AWKWARD_NAME, MODELS, library, numbers, places
from readers import VTK_READERS, assert_has, assert_read, read


def write_structured_pieces(lib, path):
    """Cuts a 7 x 5 x 2 grid in three, with an empty piece among them."""
    extension = path.suffix[2:]
    axes = [np.arange(7.0) ** 2, np.arange(5.0), np.arange(2.0)]
    points = np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1)
    nodal, zonal = numbers("float32", 2, 5, 7), numbers("int16", 1, 4, 6)
    extents = [[0, 3, 0, 4, 0, 1], [0, -1, 0, -1, 0, -1], [3, 6, 0, 2, 0, 1], [3, 6, 2, 4, 0, 1]]
    files = [f"<{number}> & co.{extension}" for number in range(len(extents))]
    for name, extent in zip(files, extents):
        spans = [slice(low, high + 1) for low, high in zip(extent[::2], extent[1::2])]
        cells = [slice(span.start, max(span.stop - 1, 0)) for span in spans]
        dims, box = [span.stop - span.start for span in spans], tuple(spans[::-1])
        piece = {
            "vti": lambda: lib.image_create(dims, [1, 2, 3], [0.5, 1, 2]),
            "vtr": lambda: lib.rectilinear_create(*(a[span] for a, span in zip(axes, spans))),
            "vts": lambda: lib.structured_create(dims, points[box].reshape(-1, 3)),
        }[extension]()
        lib.set_first_index(piece, extent[::2])
        lib.add_point_array(piece, AWKWARD_NAME, nodal[box].ravel())
        lib.add_cell_array(piece, "zone", zonal[tuple(cells[::-1])].ravel())
        lib.write(piece, path.with_name(name))
    lib.write_piece_index(piece, len(files), files, extents, path)
    geometry = {
        "vti": {"origin": [1, 2, 3], "spacing": [0.5, 1, 2]},
        "vtr": {"axes": axes},
        "vts": {"points": points.reshape(-1, 3)},
    }[extension]
    return {
        "extent": [0, 6, 0, 4, 0, 1],
        "point": {AWKWARD_NAME: nodal.ravel()},
        "cell": {"zone": zonal.ravel()},
        **geometry,
    }


def write_triangle_pieces(lib, path, counts, time=2.5):
    """Each piece has `count` triangles; an empty one passes NULL. The last serves as the model."""
    extension, total = path.suffix[2:], sum(counts)
    points, zones = places(3 * total, components=2), numbers("int64", total)
    files = [f"{path.stem}-{number}.{extension}" for number in range(len(counts))]
    for name, count, end in zip(files, counts, np.cumsum(counts)):
        own = points[3 * (end - count) : 3 * end]
        piece = (lib.unstructured_create if extension == "vtu" else lib.polydata_create)(own)
        lib.set_cells_of_type(piece, "TRIANGLE", np.arange(3 * count), None, 0)
        lib.add_point_array(piece, "place", own)
        lib.set_array_options(piece, "POINT_DATA", "place", "store=f32")
        lib.set_role(piece, "POINT_DATA", "place", "ROLE_SCALARS")
        lib.add_cell_array(piece, "zone", zones[end - count : end])
        lib.set_time(piece, time)
        lib.write(piece, path.with_name(name))
    lib.write_piece_index(piece, len(files), files, None, path)
    return {
        "points": np.pad(points, [(0, 0), (0, 1)]),
        "point": {"place": points.astype("float32")},
        "cell": {"zone": zones},
        "active": {"point Scalars": "place"},
        "cells": [[5, [3 * i, 3 * i + 1, 3 * i + 2]] for i in range(total)],
    }


@pytest.mark.parametrize("reader", VTK_READERS)
def test_pieces_read_as_the_whole(tmp_path, reader):
    lib, expectations = library(""), {}
    for extension in ["pvti", "pvtr", "pvts"]:
        path = tmp_path / f"grid.{extension}"
        expectations[path] = write_structured_pieces(lib, path)
    for extension in ["pvtu", "pvtp"]:
        for counts in [(2, 3, 1), (0, 1, 0), (0, 0, 0)]:
            path = tmp_path / f"mesh{sum(counts)}.{extension}"
            expectations[path] = write_triangle_pieces(lib, path, counts)
            if reader == "paraview":
                expectations[path]["times"] = [2.5]
    assert_read(reader, expectations)


@pytest.mark.parametrize("reader", VTK_READERS)
def test_a_nested_tree(tmp_path, reader):
    lib, leaves = library(""), []
    for name, model in MODELS.items():
        dataset, expected = model(lib)
        lib.write(dataset, tmp_path / name)
        leaves.append(expected)
    files = list(MODELS)
    outline = [
        (files[0], "fluid", 0),
        (None, "<solids> & ρ", 0),
        (files[1], "a", 1),
        (None, "deep", 1),
        (files[2], "b", 2),
        (files[3], "c", 2),
        (None, "gap", 0),
        (files[4], "d", 0),
    ]
    lib.write_multiblock(len(outline), *zip(*outline), [1.5], tmp_path / "tree.vtm")
    solids = {
        "blocks": [["a", leaves[1]], ["deep", {"blocks": [["b", leaves[2]], ["c", leaves[3]]]}]]
    }
    expected = {
        "blocks": [["fluid", leaves[0]], ["<solids> & ρ", solids], ["gap", None], ["d", leaves[4]]],
        "field": {"TimeValue": np.array([1.5])},
    }
    assert_read(
        reader,
        {tmp_path / "tree.vtm": {**expected, **({"times": [1.5]} if reader == "paraview" else {})}},
    )


def test_paraview_opens_a_restarted_series_while_it_is_written(tmp_path):
    lib, path, values = library(""), tmp_path / "a & b.pvd", np.zeros(64)
    dataset, expected = MODELS["curved.vtu"](lib)
    lib.add_point_array(dataset, "step", values)
    lib.set_array_options(dataset, "GEOMETRY", None, "static=on")
    for restart, times in [(0, range(13)), (10, [10, 8e6, 8e6 + 0.1])]:
        series = lib.series_restart(path, restart)
        for time in times:
            values[:] = time + restart
            lib.series_write(series, dataset, time)
        (while_open,) = read("paraview", [path])
        lib.series_close(series)

    times = [*range(11), 8e6, 8e6 + 0.1]
    steps = [
        {
            "points": expected["points"],
            "cells": expected["cells"],
            "field": {"TimeValue": np.array([float(time)])},
            "point": {"step": np.full(64, time + (10.0 if time >= 10 else 0.0))},
        }
        for time in times
    ]
    assert_has(while_open, {"times": times, "steps": steps})
    assert_read("paraview", {path: {"times": times, "steps": steps}})


def test_paraview_opens_a_series_of_pieces(tmp_path):
    lib, steps = library(""), []
    series = lib.series_create(tmp_path / "run.pvd")
    for step in range(3):
        steps.append(write_triangle_pieces(lib, tmp_path / f"step{step}.pvtu", (step, 2), step / 4))
        lib.series_add(series, f"step{step}.pvtu", step / 4)
    lib.series_close(series)
    assert_read("paraview", {tmp_path / "run.pvd": {"times": [0, 0.25, 0.5], "steps": steps}})
