"""A series of XML files into one VTKHDF file, and the example that writes such a file itself."""
import re
import resource
import shutil

import numpy as np
import pytest

from binding import need_function
from environment import BUILD, COMMAND, run
from models import library
from readers import assert_has, read
from runs import RUNS, TIMES, Writer, expectation, write_run

h5py = pytest.importorskip("h5py")


@pytest.fixture(autouse=True)
def hdf5():
    need_function("hdf5_series_create", "libhdf5-dev")


def write_index(name, path):
    writer = Writer(library(""))
    series = writer.lib.series_create(path)
    for step, time in enumerate(TIMES):
        writer.lib.series_write(series, RUNS[name][0](writer, step)[0], time)
    writer.lib.series_close(series)


def test_converting_finds_what_stays_the_same(tmp_path):
    names = ["fixed mesh", "surface", "image in boxes", "flat image (7, 1, 8)", "structured"]
    paths = [tmp_path / f"{number}.vtkhdf" for number in range(len(names))]
    for name, path in zip(names, paths):
        write_index(name, path.with_suffix(".pvd"))
        run(COMMAND, "convert", path.with_suffix(".pvd"), path)
    for name, found in zip(names, read("current-vtk", paths, by_steps=True)):
        assert_has(found, {"times": TIMES, "steps": expectation(name)}, name)
    with h5py.File(paths[0]) as mesh, h5py.File(paths[-1]) as grid:
        lengths = {"Points": 200, "Types": 100, "PointData/fixed id": 200, "FieldData/notes": 9}
        assert {key: len(mesh["VTKHDF"][key]) for key in lengths} == lengths
        slots = {"Points": 3, "CellData/pressure": 5, "CellData/fixed material": 1}
        assert {key: len(grid["VTKHDF"][key]) for key in slots} == slots


# Flat grids change their form, and a .pvd cannot have a step without pieces.
@pytest.mark.parametrize("name", [run for run in RUNS if not re.match("flat|upright|vanish", run)])
def test_diff_confirms_a_conversion(tmp_path, name):
    write_index(name, tmp_path / "a.pvd")
    run(COMMAND, "convert", "a.pvd", "a.vtkhdf", cwd=tmp_path)
    run(COMMAND, "diff", "a.pvd", "a.vtkhdf", cwd=tmp_path)
    run(COMMAND, "diff", "a.vtkhdf", "a.pvd", cwd=tmp_path)


def test_diff_still_sees_another_place_size_or_time_in_vtkhdf(tmp_path):
    lib = library("encoding=ascii")

    def write(name, dims=(4, 3, 2), first=(5, -7, 2)):
        image = lib.image_create(list(dims), [0.1, 0.2, 0.3], [0.1, 1 / 3, 7.0])
        lib.set_first_index(image, list(first))
        series = lib.series_create(tmp_path / f"{name}.pvd")
        for time in (1.5, 2.5):
            lib.series_write(series, image, time)
        lib.series_close(series)

    write("a")
    run(COMMAND, "convert", "a.pvd", "a.vtkhdf", cwd=tmp_path)
    run(COMMAND, "diff", "a.pvd", "a.vtkhdf", cwd=tmp_path)
    write("moved", first=(5, -6, 2))
    write("turned", dims=(4, 2, 3))
    step = tmp_path / "a_000001.vti"
    step.write_text(step.read_text().replace("2.5", "3.5"))
    for name, words in [("moved", b"y of the first"), ("turned", b"along z"), ("a", b"TimeValue")]:
        said = run(COMMAND, "diff", f"{name}.pvd", "a.vtkhdf", cwd=tmp_path, status=1).stdout
        assert words in said


def test_the_command_converts_a_folder_of_vtkhdf_files(tmp_path):
    write_index("image", tmp_path / "a.pvd")
    (tmp_path / "steps").mkdir()
    for step in tmp_path.glob("a_*.vti"):
        run(COMMAND, "convert", step, tmp_path / "steps" / f"{step.stem}.vtkhdf")
    run(COMMAND, "convert", "steps", "b.pvd", cwd=tmp_path)
    run(COMMAND, "convert", "steps", "single/", cwd=tmp_path)
    for files in ("b/*.vti", "single/*.vti"):
        converted = sorted(tmp_path.glob(files))
        assert len(converted) == len(TIMES)
        for step, path in zip(sorted(tmp_path.glob("steps/*")), converted):
            run(COMMAND, "diff", step, path)


def test_amr_stays_amr(tmp_path):
    """Its boxes move, and the first step lacks the finest level."""
    expected = {}
    for number, name in enumerate(["amr", "flat amr"]):
        index, path = tmp_path / f"{number}.pvd", tmp_path / f"{number}.vtkhdf"
        write_index(name, index)
        run(COMMAND, "convert", index, path, "--codec=delta")
        assert not run(COMMAND, "convert", path, path).stderr
        expected[path] = {"times": TIMES, "steps": expectation(name)}
        step = tmp_path / f"{number}_000001.vthb"
        run(COMMAND, "convert", step, step.with_suffix(".vtkhdf"))
        expected[step.with_suffix(".vtkhdf")] = {"steps": expectation(name)[1:2]}
    for path, found in zip(expected, read("current-vtk", list(expected), by_steps=True)):
        assert_has(found, expected[path], path.name)
    with h5py.File(step.with_suffix(".vtkhdf")) as file:
        assert file["VTKHDF/FieldData/TimeValue"][0] == TIMES[1]


def test_a_solver_continues_converted_amr_with_a_level_that_it_has_not_used(tmp_path):
    index, path = tmp_path / "a.pvd", tmp_path / "a.vtkhdf"
    write_index("fixed amr", index)
    run(COMMAND, "convert", index, path)
    write_run(Writer(library("")), "fixed amr", path, steps=range(3, 5), restarts=True)
    found = read("current-vtk", [path], by_steps=True, keeps_defaults=True)[0]
    expected = expectation("fixed amr")
    assert_has(found, {"times": TIMES, "steps": expected, "backwards": expected})


def test_amr_that_vtk_could_not_read_becomes_a_multiblock_with_a_note(tmp_path):
    write_index("amr", tmp_path / "run.pvd")
    index = tmp_path / "run_000001.vthb"
    index.write_text(re.sub(r'origin="\S+', 'origin="0.123', index.read_text()))
    note = run(COMMAND, "convert", index, tmp_path / "a.vtkhdf").stderr
    assert b"the AMR is written as a multiblock: box 0 of level 0: its corner" in note
    levels = expectation("amr")[1]["levels"]
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        assert file["VTKHDF"].attrs["Type"] == b"MultiBlockDataSet"
        for number, boxes in enumerate(levels):
            blocks = file[f"VTKHDF/Assembly/Level{number}"].values()
            found = [block["CellData/pressure"][()].ravel().tolist() for block in blocks]
            assert found == [np.ravel(box["cell"]["pressure"]).tolist() for box in boxes]


def amr_index(path, corners, names="p"):
    """Each corner gives the level of a box, and its place along x. Returns the boxes' files."""
    lib = library("encoding=ascii")
    amr = lib.amr_create([0, 0, 0], 2, [1, 1, 1, 0.5, 0.5, 0.5])
    for number, (level, x) in enumerate(corners):
        box = lib.image_create([3, 3, 3], [x, 0, 0], [0.5**level] * 3)
        for name in names:
            lib.add_cell_array(box, name, box_values(number))
        lib.amr_add(amr, level, box)
    lib.write(amr, path)
    return [path.parent / name for name in re.findall(r'file="(.*?)"', path.read_text())]


def box_values(number):
    return np.arange(8) * 1.37 + number


def list_steps(path, *files):
    steps = "".join(f'<DataSet timestep="{i}" file="{file}"/>' for i, file in enumerate(files))
    path.write_text(f'<VTKFile type="Collection"><Collection>{steps}</Collection></VTKFile>')


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


@pytest.mark.parametrize("source", ["a.vthb", "a.pvd"])
@pytest.mark.parametrize("change", [('Name="q"', 'Name="r"'), ("Float64", "Float32")])
def test_boxes_with_different_arrays_become_a_multiblock(tmp_path, source, change):
    edit(amr_index(tmp_path / "a.vthb", [(0, 0), (1, 0)], "pq")[1], *change)
    list_steps(tmp_path / "a.pvd", "a.vthb", "a.vthb")
    note = run(COMMAND, "convert", source, "a.vtkhdf", cwd=tmp_path).stderr
    assert b"the AMR is written as a multiblock: box 0 of level 1: it has cell array" in note
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        for level in range(2):
            found = file[f"VTKHDF/Assembly/Level{level}/Block 0/CellData/p"][()].ravel()
            assert np.array_equal(found, box_values(level).astype(found.dtype))


@pytest.mark.parametrize("source", ["a.vthb", "a.pvd"])
@pytest.mark.parametrize(
    "change",
    [
        ('level="0"', 'name="coarse" level="0"'),
        ('level="1"', 'level="2"'),
        ("spacing=", "unknown="),
        ("origin=", "unknown="),
    ],
)
def test_amr_without_plain_levels_becomes_a_multiblock_with_a_note(tmp_path, source, change):
    amr_index(tmp_path / "a.vthb", [(0, 0), (1, 0)])
    edit(tmp_path / "a.vthb", *change)
    list_steps(tmp_path / "a.pvd", "a.vthb", "a.vthb")
    note = run(COMMAND, "convert", source, "a.vtkhdf", cwd=tmp_path).stderr
    assert b"the AMR is written as a multiblock: AMR needs an origin" in note
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        levels = file["VTKHDF/Assembly"].values()
        found = [level["Block 0/CellData/p"][()].ravel() for level in levels]
        assert np.array_equal(found, [box_values(0), box_values(1)])


def test_the_first_step_decides_whether_amr_stays_amr(tmp_path):
    amr_index(tmp_path / "good.vthb", [(0, 0), (1, 0)])
    shutil.copy(tmp_path / "good.vthb", tmp_path / "bad.vthb")
    edit(tmp_path / "bad.vthb", 'origin="0', 'origin="0.123')
    convert = [COMMAND, "convert", "a.pvd", "a.vtkhdf"]
    list_steps(tmp_path / "a.pvd", "good.vthb", "bad.vthb")
    said = run(*convert, cwd=tmp_path, status=2).stderr
    assert b"at time 1: it cannot be written as AMR, unlike the steps before: box 0 of" in said
    assert b"multiblock" not in said
    amr_index(tmp_path / "moved.vthb", [(0, 0), (1, 1)])
    list_steps(tmp_path / "a.pvd", "bad.vthb", "moved.vthb")
    said = run(*convert, cwd=tmp_path, status=2).stderr
    assert re.search(rb"as AMR \(box 0 of.*nor as a multiblock: the step at time 1", said)
    add_field_data(tmp_path / "good.vthb", energy=1)
    list_steps(tmp_path / "a.pvd", "bad.vthb", "good.vthb")
    said = run(*convert, cwd=tmp_path).stderr
    assert re.search(b"the AMR is written as a multiblock.*left out.*'energy'", said)
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        assert file["VTKHDF/Steps/Values"][()].tolist() == [0, 1]
        found = file["VTKHDF/Assembly/Level1/Block 0/CellData/p"][()].ravel()
        assert np.array_equal(found, box_values(1))


@pytest.mark.parametrize(
    "roundings, expected",
    [
        (["", "--abs-error=0.5"], {"ErrorMode": b"abs-error", "MaxError": 0.5}),
        (["--abs-error=0.01", "--abs-error=0.5", ""], {"ErrorBound": 0.5, "MaxError": 0.5}),
        (["--rel-error=1e-4", "--abs-error=0.5"], {"ErrorMode": b"abs-error", "ErrorBound": 0.5}),
        (["--keep-bits=9", "--keep-bits=4"], {"ErrorMode": b"keep-bits", "ErrorBound": 4}),
        (["--keep-bits=4", "--abs-error=0.01"], None),
    ],
)
def test_a_level_records_the_loosest_bound_of_its_boxes(tmp_path, roundings, expected):
    boxes = amr_index(tmp_path / "a.vthb", [(0, 2 * i) for i in range(len(roundings))])
    for box, rounding in zip(boxes, roundings):
        run(COMMAND, "convert", box, box, *rounding.split())
    list_steps(tmp_path / "a.pvd", "a.vthb")
    for source in ["a.vthb", "a.pvd"]:
        convert = [COMMAND, "convert", source, "a.vtkhdf"]
        if not expected:
            assert b"cannot mix keep-bits" in run(*convert, cwd=tmp_path, status=2).stderr
            continue
        run(*convert, cwd=tmp_path)
        with h5py.File(tmp_path / "a.vtkhdf") as file:
            assert_has(dict(file["VTKHDF/Level0/CellData/p"].attrs), expected)


def test_a_composite_may_have_more_files_than_can_be_open(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    boxes = amr_index(tmp_path / "a.vthb", [(0, 2 * i) for i in range(150)])
    library("").write_multiblock(150, [str(b) for b in boxes], None, None, None, tmp_path / "a.vtm")
    list_steps(tmp_path / "a.pvd", "a.vthb")
    for source in ["a.vtm", "a.vthb", "a.pvd", "a.vtkhdf"]:
        run(COMMAND, "convert", source, "a.vtkhdf", cwd=tmp_path, preexec_fn=limit)
        with h5py.File(tmp_path / "a.vtkhdf") as file:
            root = file["VTKHDF"]
            groups = root["Assembly"].values() if source == "a.vtm" else [root["Level0"]]
            found = np.concatenate([group["CellData/p"][()].ravel() for group in groups])
        assert np.array_equal(found, np.ravel([box_values(i) for i in range(150)]))


def add_field_data(path, before="</VTKFile>", **values):
    array = '<DataArray Name="{}" type="Float32" NumberOfTuples="1" format="ascii">{}</DataArray>'
    arrays = "".join(array.format(*item) for item in values.items())
    edit(path, before, f"<FieldData>{arrays}</FieldData>{before}")


def left_out(source, path):
    note = run(COMMAND, "convert", source, path).stderr.decode()
    return re.findall(r"'(\w+)'|\.\.\.", note.partition("these field arrays are left out")[2])


@pytest.mark.parametrize("name", ["a.vthb", "a.vtm"])
def test_a_composite_keeps_its_time_and_names_the_field_data_that_it_loses(tmp_path, name):
    index, series, path = tmp_path / name, tmp_path / "a.pvd", tmp_path / "a.vtkhdf"
    (box,) = amr_index(tmp_path / "a.vthb", [(0, 0)])
    library("").write_multiblock(1, [str(box)], ["box"], None, None, tmp_path / "a.vtm")
    plain = index.read_text()
    add_field_data(index, TimeValue=2.5)
    for source in [index, path]:
        assert not run(COMMAND, "convert", source, path).stderr
        with h5py.File(path) as file:
            assert file["VTKHDF/FieldData/TimeValue"][()].tolist() == [2.5]
    add_field_data(box, "<Piece", TimeValue=7)
    assert left_out(index, path) == ["TimeValue"]

    index.write_text(plain)
    add_field_data(index, energy=1, mass=2)
    assert left_out(index, path) == ["energy", "mass"]
    list_steps(series, name, name)
    add_field_data(series, cycle=1)
    assert left_out(series, path) == ["cycle", "energy", "mass", "TimeValue"]
    index.write_text(plain)
    add_field_data(index, **{f"array{i}": i for i in range(100)})
    *names, dots = left_out(index, path)
    assert len(names) > 20 and names == [f"array{i}" for i in range(len(names))] and not dots


def test_a_step_tells_if_its_own_time_is_not_that_of_the_index(tmp_path):
    (box,) = amr_index(tmp_path / "a.vthb", [(0, 0)])
    index, path = tmp_path / "a.pvd", tmp_path / "a.vtkhdf"
    add_field_data(box, "<Piece", TimeValue=1 / 3)
    list_steps(index, box)
    assert left_out(index, path) == ["TimeValue"]
    edit(index, 'timestep="0"', 'timestep="0.333333"')
    assert not run(COMMAND, "convert", index, path).stderr


def test_parts_of_one_time_become_blocks_in_the_order_of_time(tmp_path):
    for name in ["image", "surface"]:
        write_index(name, tmp_path / f"{name}.pvd")
    parts = "".join(
        f'<DataSet timestep="{step}" name="fluid" file="image_00000{step}.vti"/>'
        f'<DataSet timestep="{step}" part="1" file="surface_00000{step}.vtp"/>'
        for step in [2, 0, 1]
    )
    index = f'<VTKFile type="Collection"><Collection>{parts}</Collection></VTKFile>'
    (tmp_path / "both.pvd").write_text(index)
    blocks = ["image_000004.vti", "surface_000004.vtp"]
    library("").write_multiblock(2, blocks, ["fluid", None], None, None, tmp_path / "last.vtm")
    for name in ["both.pvd", "last.vtm"]:
        run(COMMAND, "convert", name, name[:4] + ".vtkhdf", cwd=tmp_path)
    steps = [
        {"blocks": [["fluid", image], ["Block 1", surface]]}
        for image, surface in zip(expectation("image"), expectation("surface"))
    ]
    found = read("9.6-vtk", [tmp_path / "both.vtkhdf", tmp_path / "last.vtkhdf"], by_steps=True)
    assert_has(found, [{"times": [0, 1, 2], "steps": steps[:3]}, {"steps": steps[4:]}])


def test_a_failed_conversion_leaves_the_older_file(tmp_path):
    write_index("image", tmp_path / "run.pvd")
    (tmp_path / "run_000003.vti").unlink()
    (tmp_path / "run.vtkhdf").write_text("older")
    before = set(tmp_path.iterdir())
    convert = [COMMAND, "convert", "run.pvd", "run.vtkhdf"]
    assert b"the step at time 3" in run(*convert, status=1, cwd=tmp_path).stderr
    assert set(tmp_path.iterdir()) == before and (tmp_path / "run.vtkhdf").read_text() == "older"
    assert b"run_000003.vti" in run(*convert, "--skip-unreadable", cwd=tmp_path).stderr
    assert read("h5py", [tmp_path / "run.vtkhdf"], by_steps=True)[0]["times"] == [*TIMES[:3], 1e9]


def test_converting_holds_one_array_at_a_time(tmp_path):
    lib, peaks = library(""), []
    for arrays in [1, 8]:
        image = lib.image_create([128, 128, 64], None, None)
        for number in range(arrays):
            lib.add_point_array(image, f"a{number}", np.broadcast_to(number / 3, 1 << 20))
        series = lib.series_create(tmp_path / "run.pvd")
        lib.series_write(series, image, 0)
        lib.series_close(series)
        convert = [COMMAND, "convert", "run.pvd", "run.vtkhdf", "--threads=1"]
        peaks.append(int(run("/usr/bin/time", "-f%M", *convert, cwd=tmp_path).stderr))
    assert peaks[1] - peaks[0] < 2 * 8 * 1024  # KiB, where an array has 8 MiB


def test_the_lagrangian_example_stores_its_cells_once_and_restarts(tmp_path):
    run(BUILD / "bin/example-blast", cwd=tmp_path)
    shutil.copy(tmp_path / "blast.vtkhdf", tmp_path / "whole.vtkhdf")
    run(BUILD / "bin/example-blast", 12, cwd=tmp_path)
    whole, restarted = read("h5py", [tmp_path / f"{n}.vtkhdf" for n in ["whole", "blast"]], 0, True)
    assert_has(restarted, whole)
    (last,) = whole["steps"][-1]["parts"]
    x, y = np.moveaxis(last["points"][last["cells"].reshape(-1, 5)[:, 1:], :2], 2, 0)
    areas = (x * np.roll(y, -1, 1) - y * np.roll(x, -1, 1)).sum(axis=1) / 2
    assert len(whole["times"]) == 21 and 0 < 4 * areas.min() < areas.max()
    assert np.allclose(areas * last["cell"]["density"], last["cell"]["mass"])
    with h5py.File(tmp_path / "blast.vtkhdf") as file:
        assert len(file["VTKHDF/Types"]) == len(file["VTKHDF/CellData/mass"]) == 48 * 48
