"""`convert` with several files or a folder."""
import json

import numpy as np
import pytest

from binding import Library
from environment import COMMAND, ROOT, run
from readers import read


def write_step(path, value, time=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    field = "" if time is None else f"FIELD FieldData 1\nTIME 1 1 float\n{time}\n"
    path.write_text(
        f"# vtk DataFile Version 2.0\nstep\nASCII\nDATASET STRUCTURED_POINTS\n{field}"
        f"DIMENSIONS 2 1 1\nPOINT_DATA 2\nSCALARS p float\nLOOKUP_TABLE default\n{value} -1\n"
    )
    return path


def steps_of(index):
    parts = json.loads(run(COMMAND, "info", "--json", index).stdout)["parts"]
    raws = [run(COMMAND, "extract", index.parent / part["file"], "p", "-").stdout for part in parts]
    return [(part["time"], np.frombuffer(raw, "f4")[0]) for part, raw in zip(parts, raws)]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_folder_becomes_a_series_that_paraview_plays(tmp_path):
    for number in [10, 2, 0, 100]:
        write_step(tmp_path / f"old/flow{number}.vtk", number + 0.5)
    (tmp_path / "old/notes.txt").write_text("not a step")
    (tmp_path / "old/._flow3.vtk").write_text("nor is this")
    indexes = [tmp_path / "a.pvd", tmp_path / "b.vti.series", tmp_path / "c.pvd"]
    for index in indexes[:2]:
        run(COMMAND, "convert", tmp_path / "old", index)
    Library().convert(tmp_path / "old", indexes[2])
    assert b"vtkZLibDataCompressor" in (tmp_path / "b/b_3.vti").read_bytes()
    for found in read("paraview", indexes):
        assert found["times"] == [0, 2, 10, 100]
        assert [step["point"]["p"][0] for step in found["steps"]] == [0.5, 2.5, 10.5, 100.5]


@pytest.mark.parametrize(
    "names, times",
    [
        (["data.0009", "data.0010", "data.0011"], [9, 10, 11]),
        (["run1.9", "run1.10"], [9, 10]),
        (["block0.9", "block0.10"], [9, 10]),
        (["t_0.25", "t_0.5"], [0.25, 0.5]),
        (["t_0.5", "t_1", "t_10.25"], [0.5, 1, 10.25]),
        (["u5.0e-02_r0", "u1.0e-01_r0"], [0.05, 0.1]),
        (["100_2d", "200_2d"], [100, 200]),
        (["only7"], [7]),
        (["only"], [0]),
    ],
)
def test_the_numbers_in_the_names_are_the_times(tmp_path, names, times):
    for value, name in enumerate(names):
        write_step(tmp_path / f"old3/{name}.vtk", value)
    run(COMMAND, "convert", "old3/", "run.pvd", cwd=tmp_path)
    assert steps_of(tmp_path / "run.pvd") == [(time, value) for value, time in enumerate(times)]


@pytest.mark.parametrize(
    "stated, times", [([0.1, 0.3], [0.1, 0.3]), ([0, 0], [4, 5]), ([0.1, None], [4, 5])]
)
def test_the_times_in_the_files_count_if_all_rise(tmp_path, stated, times):
    paths = [write_step(tmp_path / f"s{4 + i}.vtk", i, time) for i, time in enumerate(stated)]
    run(COMMAND, "convert", *reversed(paths), tmp_path / "run.pvd")
    assert steps_of(tmp_path / "run.pvd") == [(times[0], 0), (times[1], 1)]


def test_two_series_in_a_folder_are_refused_but_named_files_keep_their_order(tmp_path):
    names = ["wall1", "flow1", "flow2"]
    paths = [write_step(tmp_path / f"old/{name}.vtk", i) for i, name in enumerate(names)]
    refusal = run(COMMAND, "convert", tmp_path / "old", tmp_path / "run.pvd", status=2).stderr
    assert b"flow1.vtk and " in refusal and b"wall1.vtk differ" in refusal
    run(COMMAND, "convert", *paths, tmp_path / "run.pvd")
    assert steps_of(tmp_path / "run.pvd") == [(0, 0), (1, 1), (2, 2)]


def test_a_damaged_step_leaves_nothing_or_is_skipped(tmp_path):
    paths = [write_step(tmp_path / f"old/s{i}.vtk", i, i / 4) for i in range(3)]
    paths[1].write_text(paths[1].read_text()[:-4])
    before = files_in(tmp_path)
    message = run(COMMAND, "convert", "old", "run.pvd", status=1, cwd=tmp_path).stderr
    assert b"old/s1.vtk: line " in message and b"--skip-unreadable" in message
    flags = ["--skip-unreadable", "--dry-run"]
    plan = run(COMMAND, "convert", "old", "run.pvd", *flags, cwd=tmp_path).stdout
    assert sorted(plan.split()[::2]) == [b"create"] * 3 + [b"skip"]
    assert files_in(tmp_path) == before
    run(COMMAND, "convert", "old", "run.pvd", flags[0], cwd=tmp_path)
    assert steps_of(tmp_path / "run.pvd") == [(0, 0), (0.5, 2)]


def test_files_go_into_a_folder_and_a_failure_stops_no_other(tmp_path):
    for name in ["a/one.vtk", "a/two.1.vtk", "b/one.vtk"]:
        write_step(tmp_path / name, len(name))
    (tmp_path / "a/bad.vtk").write_text("# vtk DataFile Version 2.0\n")
    errors = run(COMMAND, "convert", "a", "b/one.vtk", "new", status=1, cwd=tmp_path).stderr
    assert b"a/bad.vtk: " in errors and b"b/one.vtk: it would become new/one.vti" in errors
    assert files_in(tmp_path / "new") == ["one.vti", "two.1.vti"]
    run(COMMAND, "diff", "a/two.1.vtk", "new/two.1.vti", cwd=tmp_path)


def test_the_files_of_an_index_are_converted_with_it_and_only_once(tmp_path):
    for i in range(2):
        write_step(tmp_path / f"old/s{i}.vtk", i)
    (tmp_path / "old/run.vtk.series").write_text('{"files": ["s0.vtk", "s1.vtk"]}')
    run(COMMAND, "convert", "old", "new/", cwd=tmp_path)
    assert files_in(tmp_path / "new") == ["run.pvd", "run/run_0.vti", "run/run_1.vti"]


def test_no_input_is_overwritten(tmp_path):
    legacy = write_step(tmp_path / "a1.vtk", 1)
    other = write_step(tmp_path / "a2.vtk", 2)
    (tmp_path / "a1.vti").write_bytes((ROOT / "tests/samples/pieces.vti").read_bytes())
    before = [path.read_bytes() for path in [legacy, other]]
    assert b"only XML" in run(COMMAND, "convert", legacy, legacy, status=2).stderr
    assert b"must be .vti" in run(COMMAND, "convert", legacy, other, status=2).stderr
    assert b"is neither" in run(COMMAND, "convert", legacy, legacy, other, status=2).stderr
    assert b".vti.series" in run(COMMAND, "convert", legacy, other, "a.series", status=2).stderr
    for inputs in [[tmp_path], [legacy, tmp_path / "a1.vti"]]:
        assert b"a1.vtk: it would" in run(COMMAND, "convert", *inputs, tmp_path, status=1).stderr
    assert [path.read_bytes() for path in [legacy, other]] == before
    run(COMMAND, "diff", tmp_path / "a1.vti", ROOT / "tests/samples/pieces.vti")
