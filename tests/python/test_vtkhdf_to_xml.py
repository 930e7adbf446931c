"""`convert` makes XML of VTKHDF of every kind, with its steps."""
import json
import re

import numpy as np
import pytest

from binding import need_function
from environment import COMMAND, CORPUS, run
from readers import assert_has, interpreter_of, read
from test_legacy import SCRIPT
from test_many_files import steps_of, write_step

interpreter_of("h5py")
import h5py  # noqa: E402
import vtkhdf_by_hand as by_hand  # noqa: E402


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_function("hdf5_enable", "libhdf5-dev")
    made = tmp_path_factory.mktemp("to_xml")
    by_hand.write_all(made)
    for path in CORPUS.glob("vtkhdf/*.vtkhdf"):
        (made / path.name).symlink_to(path)
    run(COMMAND, "convert", *made.glob("*.vtkhdf"), made / "xml")
    return made


def test_each_file_keeps_its_values(folder):
    copies = [path for path in (folder / "xml").iterdir() if path.is_file()]
    assert len(copies) == len(list(folder.glob("*.vtkhdf")))
    for copy in copies:
        run(COMMAND, "diff", folder / f"{copy.stem}.vtkhdf", copy)
    datasets = [path for path in copies if re.fullmatch(r"\.vt[irsupm]", path.suffix)]
    read("current-vtk", [*datasets, *(folder / "xml").glob("*/*_1.vt[irsup]")])


def test_paraview_plays_the_steps(folder):
    original = h5py.File(folder / "image_steps.vtkhdf")["VTKHDF"]
    (found,) = read("paraview", [folder / "xml/image_steps.pvd"])
    assert found["times"] == original["Steps/Values"][()].tolist()
    for name, values in original["PointData"].items():
        for step, expected in zip(found["steps"], values):
            assert np.array_equal(step["point"][name].ravel(), expected.ravel())


def test_vtk_finds_the_levels_and_boxes_of_amr(folder):
    found = run(interpreter_of("current-vtk"), SCRIPT, "levels", folder / "xml/amr.vthb")
    assert not found.stderr
    original = h5py.File(folder / "amr.vtkhdf")["VTKHDF"]
    for level, boxes in zip(["Level0", "Level1"], json.loads(found.stdout), strict=True):
        assert [box["cells"] for box in boxes] == original[level]["AMRBox"][()].tolist()
        assert sum((box["p"] for box in boxes), []) == original[level]["PointData/p"][()].tolist()
        spacing = original[level].attrs["Spacing"]
        for box in boxes:
            assert box["corner"] == list(original.attrs["Origin"] + spacing * box["cells"][::2])
    assert (folder / "xml/amr_steps/amr_steps_1.vthb").exists()


def test_a_legacy_file_survives_the_way_through_vtkhdf_with_its_recorded_error(folder, tmp_path):
    original, direct, middle, last = tmp_path / "a.vtk", "a.vtu", "b.vtkhdf", "c.vtu"
    original.write_text(
        "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 2 float\n"
        "0 0 0 1 1 1\nCELLS 1 3\n2 0 1\nCELL_TYPES 1\n3\nPOINT_DATA 2\nSCALARS p float\n0.1 7.7\n"
    )
    run(COMMAND, "convert", original, direct, "--abs-error", 0.25, cwd=tmp_path)
    run(COMMAND, "convert", direct, middle, cwd=tmp_path)
    run(COMMAND, "convert", middle, last, cwd=tmp_path)
    first, second = read("vtk", [tmp_path / direct, tmp_path / last])
    assert_has(second, first)
    assert b"abs-error" in run(COMMAND, "info", tmp_path / last).stdout


def test_a_folder_of_legacy_steps_becomes_one_vtkhdf_file_and_then_a_pvd(folder, tmp_path):
    for number in [9, 10]:
        write_step(tmp_path / f"old/s{number}.vtk", number)
    run(COMMAND, "convert", "old", "run.vtkhdf", cwd=tmp_path)
    run(COMMAND, "convert", "run.vtkhdf", "run.pvd", cwd=tmp_path)
    assert steps_of(tmp_path / "run.pvd") == [(9, 9), (10, 10)]
