"""What the Fortran tests and the example write, as real readers see it."""
import numpy as np
import pytest

from environment import BUILD, ROOT, lacking, run
from readers import VTK_READERS, assert_has, assert_read, read

CORNERS = np.float64([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
VALUES = np.arange(1, 13, dtype="float32")


def built(path):
    if not (BUILD / path).exists():
        lacking("gfortran")
    return BUILD / path


@pytest.mark.parametrize("reader", VTK_READERS)
def test_every_kind_of_file(tmp_path, reader):
    run(built("tests/fortran/test_fortran_writing"), cwd=tmp_path)
    rows = [{"cell": {"row": VALUES[:4]}}, {"cell": {"row": VALUES[4:8]}}]
    expectations = {
        "tetras.vtu": {
            "points": CORNERS,
            "cells": [[10, [0, 1, 2, 3]], [10, [1, 2, 3, 4]]],
            "point": {"place <&>": np.float32(CORNERS[:, ::-1])},
            "cell": {"vtkGhostType": np.uint8([0, 1])},
            "field": {"notes": ["one", "", " two"], "TimeValue": np.float64([2.5])},
            "component names": {"place <&> 0": "up"},
            "active": {"point Vectors": "place <&>"},
        },
        "mixed.vtu": {
            "cells": [[42, [0, 1, 2, 3]], [5, [1, 2, 4]]],
            "faces": [[[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]],
        },
        "polygons.vtp": {
            "points": CORNERS * [1, 1, 0],
            "cells": [[9, [0, 1, 2, 3]], [5, [1, 2, 4]]],
        },
        "turned.vti": {
            "origin": [1, 2, 3],
            "direction": [0, -1, 0, 1, 0, 0, 0, 0, 1],
            "point": {"copied": -VALUES, "rounded": VALUES},
        },
        "axes.vtr": {"axes": [VALUES[:4], np.zeros(1), VALUES[::4]]},
        "curve.vts": {"points": CORNERS},
        "whole.pvti": {"extent": [0, 4, 0, 2, 0, 0], "cell": {"row": VALUES[:8]}},
        "tree.vtm": {"blocks": [["both", {"blocks": [["west", rows[0]], [None, rows[1]]]}]]},
        "parts.vtm": {"blocks": [["rows", {"cell": {"row": VALUES[:8]}}]]},
        "levels/levels_box0.vti": {"origin": [3, 2, 0], **rows[1]},
        "steps_000001.vti": {"point": {"state": np.float32([2] * 4)}},
    }
    if reader == "paraview":
        expectations["steps.pvd"] = {"times": [1, 2, 7]}
    assert_read(reader, {tmp_path / name: model for name, model in expectations.items()})
    assert 'amr_box="1 4 1 1 0 -1"' in (tmp_path / "levels.vthb").read_text()


def test_three_ranks(tmp_path):
    run(ROOT / "scripts/mpirun", 3, built("tests/fortran/test_fortran_ranks"), cwd=tmp_path)
    signs = {"shared.vti": 1, "spread.pvti": 1, "ranks_000000.vti": 1, "ranks_000001.vti": -1}
    numbers = np.arange(1, 9, dtype="int32")
    models = {tmp_path / name: {"cell": {"number": sign * numbers}} for name, sign in signs.items()}
    assert_read("vtk", models)


def smoke_after(steps):
    """The example's scheme, in NumPy's order of axes."""
    smoke, wind = np.zeros((18, 26, 50)), np.arange(1, 17).reshape(-1, 1, 1) / 16
    inner = (slice(1, -1),) * 3
    for _ in range(steps):
        around = sum(np.roll(smoke, by, axis) for axis in range(3) for by in (-1, 1))[inner]
        here, west = smoke[inner], np.roll(smoke, 1, 2)[inner]
        smoke[inner] = here - 0.25 * wind * (here - west) + 0.025 * (around - 6 * here)
        smoke[8, 12, 8] += 0.25
    return smoke[inner].ravel()


def test_the_example_solver_restarts_and_computes_what_it_should(tmp_path):
    for _ in range(2):
        run(built("bin/example-plume"), cwd=tmp_path)
    last, tracers = read("vtk", [tmp_path / "plume_000007.vti", tmp_path / "tracers.vtp"])
    assert last["field"]["TimeValue"] == [20] and last["extent"] == [0, 48, 0, 24, 0, 16]
    np.testing.assert_allclose(last["cell"]["smoke"], smoke_after(80), rtol=1e-9, atol=1e-15)
    k = np.arange(1, 17, dtype="int32")
    assert_has(last["cell"]["wind"], np.float32(np.outer(np.repeat(k / 16, 48 * 24), [1, 0, 0])))
    places = np.column_stack([20 * k / 16, np.full(16, 12), k - 0.5])
    assert_has(tracers, {"points": places, "point": {"id": k}})
