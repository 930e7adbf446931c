"""VTKHDF of every kind, with and without steps and from several ranks, as real readers see it."""
import os
import signal
import time

import numpy as np
import pytest

from binding import Failure, need_function
from environment import COMMAND, PLUGINS, READERS, run
from models import library
from readers import assert_has, read
from runs import RUNS, TIMES, Writer, expectation, launch, noise, solid_run, write_run

h5py = pytest.importorskip("h5py")

# The minor version of VTK 9 in each reader. ParaView 6.0 has VTK 9.5.
READER_VERSIONS = {"h5py": 7, "current-vtk": 7, "9.6-vtk": 6}
if (READERS / "paraview6/bin/pvpython").exists():
    READER_VERSIONS["6-paraview"] = 5
OPTIONS = ["", "codec=none mode=async", "block-size=200 mode=borrow", "codec=delta mode=hybrid"]
ONE_OF_EACH_KIND = ["moving points", "later polyhedra", "changing surface", "image in boxes"]
ONE_OF_EACH_KIND += ["rectilinear", "structured", "blocks", "amr"]
ALL_STEPS = range(len(TIMES))


@pytest.fixture(autouse=True)
def hdf5(monkeypatch):
    need_function("hdf5_series_create", "libhdf5-dev")
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(PLUGINS))


def assert_steps(reader, files):
    """`files` maps each path to the name of its run and its steps."""
    files = {path: job for path, job in files.items() if RUNS[job[0]][1] <= READER_VERSIONS[reader]}
    results = read(reader, list(files), by_steps=True)
    for (path, (name, steps)), found in zip(files.items(), results):
        expected = expectation(name, steps)
        assert_has(found["steps"], expected, f"{path.name} ({name})")
        assert_has(found.get("backwards", found["steps"]), expected, f"{name}, backwards")
        if len(expected) > 1 or reader == "h5py" and not isinstance(steps, int):
            assert found["times"] == [TIMES[step] for step in steps]
        if reader == "h5py" and steps == ALL_STEPS:
            assert "{}.{}".format(*found["version"]) == RUNS[name][2]


@pytest.fixture(scope="module")
def written_alone(tmp_path_factory):
    need_function("hdf5_series_create", "libhdf5-dev")
    folder, files = tmp_path_factory.mktemp("steps"), {}
    for number, name in enumerate(RUNS):
        jobs = [("", 2), ("", range(1)), ("", ALL_STEPS), (OPTIONS[1 + number % 3], ALL_STEPS)]
        for options, steps in jobs:
            path = folder / f"{len(files)}.vtkhdf"
            write_run(Writer(library(options)), name, path, steps=steps)
            files[path] = name, steps
    return files


@pytest.mark.parametrize("reader", READER_VERSIONS)
def test_every_kind_reads_back_forwards_and_backwards(written_alone, reader):
    assert_steps(reader, written_alone)


def without_fields_of_blocks(found):
    if "blocks" not in found:
        return found
    blocks = [[name, dict(without_fields_of_blocks(block))] for name, block in found["blocks"]]
    for _, block in blocks:
        block.pop("field", None)
    return {"blocks": blocks}


def steps_that_the_cache_spoils(name):
    """VTK 9.7 gets these wrong on the way back, whoever wrote the file; see docs/hdf5.md."""
    if any(kind in name for kind in ["image", "rectilinear", "structured", "blocks"]):
        return {0}  # A grid at the step that was read first.
    # A piece, or the only box of a level, that has been missing since it was last read.
    pieces = {"changing mesh": {2}, "later polyhedra": {2}, "changing surface": {2}}
    return {**pieces, "amr": {3}, "flat amr": {3}}.get(name, set())


@pytest.mark.parametrize("reader", [reader for reader in READER_VERSIONS if reader != "h5py"])
def test_a_reader_with_its_default_cache_keeps_what_stays_the_same(written_alone, reader):
    files = {
        name: path
        for path, (name, steps) in written_alone.items()
        if steps == ALL_STEPS and RUNS[name][1] <= READER_VERSIONS[reader]
    }
    results = read(reader, list(files.values()), by_steps=True, keeps_defaults=True)
    has_cache = READER_VERSIONS[reader] == 7
    for name, found in zip(files, results):
        for step, expected in enumerate(expectation(name)):
            # That cache also confuses the blocks' field arrays, since they have the same names.
            expected = without_fields_of_blocks(expected) if has_cache else expected
            assert_has(found["steps"][step], expected, f"{name} at {step}")
            if not has_cache or step not in steps_that_the_cache_spoils(name):
                assert_has(found["backwards"][step], expected, f"{name}, back at {step}")


@pytest.fixture(scope="module", params=[1, 2, 3, 8])
def written_by_ranks(request, tmp_path_factory):
    """A single process starts each series, and goes further than the restart keeps."""
    need_function("mpi_hdf5_series_create", "libopenmpi-dev and libhdf5-openmpi-dev")
    ranks, folder, jobs, files = request.param, tmp_path_factory.mktemp("ranks"), [], {}
    # Many ranks on few cores are slow, so the variants of a kind are left to the smaller runs.
    names = ONE_OF_EACH_KIND if ranks in (1, 8) else RUNS
    for number, name in enumerate(names):
        options = OPTIONS[(number + ranks) % 4] + " mpi-schedule=predicted" * (number % 3 == 0)
        path, first = folder / f"{number}.vtkhdf", 2 * (number % 2)
        write_run(Writer(library(options)), name, path, steps=range(2 * first))
        job = {"name": name, "options": options}
        jobs.append({**job, "path": path.name, "steps": [*ALL_STEPS[first:]], "restarts": True})
        files[path] = name, ALL_STEPS
        if (number + ranks) % 2:
            jobs.append({**job, "path": f"{number}-plain.vtkhdf", "steps": 2})
            files[folder / jobs[-1]["path"]] = name, 2
    launch(folder, ranks, jobs)
    return files


@pytest.mark.parametrize("reader", READER_VERSIONS)
def test_ranks_with_uneven_pieces_write_and_restart_every_kind(written_by_ranks, reader):
    assert_steps(reader, written_by_ranks)


def test_files_have_plain_datasets_and_the_oldest_version_that_holds_them(written_alone):
    versions = {"fixed mesh": "1.0", "image": "1.0", "amr": "1.0", "surface": "2.0"}
    for path, (name, steps) in written_alone.items():
        with h5py.File(path) as file:
            assert not file.visititems(lambda _, item: getattr(item, "is_virtual", None) or None)
            if isinstance(steps, int) and name in versions:
                assert "{}.{}".format(*file["VTKHDF"].attrs["Version"]) == versions[name]


def test_what_stays_the_same_is_stored_once_also_over_a_restart(tmp_path):
    path = tmp_path / "run.vtkhdf"
    for name, moves in [("fixed mesh", False), ("moving points", True)]:
        write_run(Writer(library("")), name, path, steps=range(2))
        write_run(Writer(library("")), name, path, steps=range(2, 5), restarts=True)
        with h5py.File(path) as file:
            root = file["VTKHDF"]
            assert len(root["Connectivity"]) == sum(root["NumberOfConnectivityIds"])
            assert len(root["PointData/fixed id"]) == sum(root["NumberOfPoints"])
            assert len(set(root["Steps/PointOffsets"])) == (5 if moves else 1)
            assert len(set(root["Steps/PointDataOffsets/velocity"])) == 5
            assert len(root["FieldData/notes"]) == 3 * 3
    write_run(Writer(library("")), "image in boxes", path)
    with h5py.File(path) as file:
        assert [len(file["VTKHDF/CellData"][k]) for k in ["pressure", "fixed material"]] == [5, 3]


def test_a_static_array_is_stored_again_once_it_is_rebound(tmp_path):
    lib, first, second = library(""), np.arange(6.0), np.arange(6.0) + 1
    image = lib.image_create([3, 2, 1], None, None)
    lib.add_point_array(image, "p", first)
    lib.set_array_options(image, "POINT_DATA", "p", "static=on")
    series = lib.hdf5_series_create(tmp_path / "a.vtkhdf")
    for step, values in enumerate([first, None, second, second.copy()]):
        if values is not None:
            lib.rebind_array(image, "POINT_DATA", "p", values)
        lib.series_write(series, image, step)
    lib.series_close(series)
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        assert file["VTKHDF/Steps/PointDataOffsets/p"][()].tolist() == [0, 0, 1, 1]
        assert (file["VTKHDF/PointData/p"][()].ravel() == [*first, *second]).all()


@pytest.mark.parametrize("reader", READER_VERSIONS)
def test_a_step_at_the_same_time_replaces_the_latest(tmp_path, reader):
    files = {}
    for name in ["changing mesh", "changing surface", "image", "amr", "blocks"]:
        path, writer = tmp_path / f"{name}.vtkhdf", Writer(library("same-time=replace"))
        series = writer.lib.hdf5_series_create(path)
        for step in ALL_STEPS:
            for given in [4 - step, 3, step]:
                writer.lib.series_write(series, RUNS[name][0](writer, given)[0], TIMES[step])
        writer.lib.series_close(series)
        write_run(writer, name, path, steps=range(3, 5), restarts=True)
        files[path] = name, ALL_STEPS
    assert_steps(reader, files)


def waves(step):
    z, y, x = np.indices((21, 20, 19))
    return (step + 1) * np.sin(x / 3 + y / 5 + z / 7 + step)


@pytest.mark.parametrize("options", ["", "codec=delta", "codec=delta store=f32 mode=async"])
def test_a_bound_holds_at_every_step_and_the_file_states_the_largest(tmp_path, options):
    lib = library(f"rel-error=1e-3 {options}")
    series = lib.hdf5_series_create(tmp_path / "a.vtkhdf")
    for step in [0, 2, 1]:
        whole = lib.pieces_create()
        for first, end in [(0, 8), (7, 19)]:
            piece = lib.image_create([end - first, 20, 21], None, None)
            lib.set_first_index(piece, [first, 0, 0])
            lib.add_point_array(piece, "w", waves(step)[..., first:end].ravel())
            lib.pieces_add(whole, piece)
        lib.series_write(series, whole, step * 2 % 3 + (step > 0) * 0.5)
    lib.series_close(series)
    found = read("current-vtk", [tmp_path / "a.vtkhdf"], by_steps=True)[0]["steps"]
    for step, own in zip([0, 2, 1], found):
        error = np.abs(own["parts"][0]["point"]["w"] - waves(step).ravel()).max()
        assert 0.2e-3 < error / np.ptp(waves(step)) <= 1e-3
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        stated = file["VTKHDF/PointData/w"].attrs
        assert (stated["ErrorMode"], stated["ErrorBound"]) == (b"rel-error", 1e-3)
        assert stated["MaxError"] == pytest.approx(1e-3 * np.ptp(waves(2)))


def test_a_step_that_does_not_fit_is_refused_and_the_series_goes_on(tmp_path):
    lib = library("")

    def image(dims=(3, 2, 1), origin=None, **arrays):
        dataset = lib.image_create(dims, origin, None)
        for name, dtype in (arrays or {"p": "float32"}).items():
            lib.add_point_array(dataset, name, noise(dtype, np.prod(dims)))
        return dataset

    series = lib.hdf5_series_create(tmp_path / "a.vtkhdf")
    lib.series_write(series, image(), 0)
    for dataset, cause in [
        (image(p="float32", q="int8"), "'q': the steps before lack it"),
        (lib.image_create([3, 2, 1], None, None), "lacks an array of the steps before"),
        (image(p="float64"), "'p': the steps before have it as 1 x Float32"),
        (image((2, 3, 1)), "another extent, origin, spacing or direction.*unlike a .pvd"),
        (image(origin=[1, 0, 0]), "another extent, origin, spacing or direction"),
        (solid_run([[1]])(Writer(lib), 0)[0], "ImageData instead of UnstructuredGrid, and a ser"),
        (lib.pieces_create(), "its pieces at every step"),
        (lib.multiblock_create(), "other blocks or levels"),
    ]:
        with pytest.raises(Failure, match=cause):
            lib.series_write(series, dataset, 1)
    lib.set_options("codec=none")
    with pytest.raises(Failure, match="cannot change its filter"):
        lib.series_write(series, image(), 1)
    lib.set_options("codec=zlib")
    with pytest.raises(Failure, match="same-time=replace"):
        lib.series_write(series, image(), 0)
    lib.series_write(series, image(), 1)
    lib.series_close(series)
    step = {"parts": [{"point": {"p": noise("float32", 6)}}]}
    found = read("current-vtk", [tmp_path / "a.vtkhdf"], by_steps=True)[0]
    assert_has(found, {"times": [0, 1], "steps": [step, step]})


@pytest.mark.parametrize("reader", READER_VERSIONS)
def test_amr_gains_levels_but_drops_none(tmp_path, reader):
    """Each step has a number of levels, of which some have a box."""
    lib, path = library(""), tmp_path / "a.vtkhdf"
    steps = [(1, 1), (2, 2), (3, 2), (3, 2), (5, 4), (5, 5)]

    def amr(step, levels, used, coarsest=1.0):
        spacings = np.repeat(coarsest / 2.0 ** np.arange(levels), 3).reshape(-1, 3)
        whole = lib.amr_create([0, 0, 0], levels, spacings)
        for level in range(used):
            box = lib.image_create([3, 3, 3], None, spacings[level])
            lib.add_cell_array(box, "p", noise("float32", 8, seed=9 * step + level))
            lib.amr_add(whole, level, box)
        return whole

    series = lib.hdf5_series_create(path)
    for step, counts in enumerate([*steps[:3], (6, 6)]):
        lib.series_write(series, amr(step, *counts), step)
    lib.series_close(series)
    series = lib.hdf5_series_restart(path, 3)
    with pytest.raises(Failure, match="before have 3 levels and this one has 2"):
        lib.series_write(series, amr(3, 2, 2), 3)
    with pytest.raises(Failure, match="another origin or spacing"):
        lib.series_write(series, amr(3, 4, 2, coarsest=2.0), 3)
    for step in range(3, len(steps)):
        lib.series_write(series, amr(step, *steps[step]), step)
    lib.series_close(series)
    found = read(reader, [path], by_steps=True)[0]["steps"]
    for step, (_, used) in enumerate(steps):
        boxes = [[{"cell": {"p": noise("float32", 8, seed=9 * step + k)}}] for k in range(used)]
        assert_has(found[step], {"levels": boxes + [[]] * (5 - used)}, f"step {step}")


def test_no_write_replaces_a_running_series(tmp_path):
    writer, path, link = Writer(library("")), tmp_path / "a.vtkhdf", tmp_path / "link.vtkhdf"
    lib, at, lock = writer.lib, RUNS["image"][0], tmp_path / ".vtkpress-a.vtkhdf.lock"
    link.symlink_to(path)
    (tmp_path / "a.raw").write_bytes(bytes(8))
    pack = [COMMAND, "pack", tmp_path / "a.raw", path, "--type=u8", "--dims=2,2,2"]
    series = lib.hdf5_series_create(path)
    for step, name in enumerate([path, link]):
        lib.series_write(series, at(writer, step)[0], TIMES[step])
        with pytest.raises(Failure, match="another writer has this series open"):
            lib.hdf5_write(at(writer, 4)[0], name)
    assert b"another writer has this series open" in run(*pack, status=1).stderr
    lib.series_write(series, at(writer, 2)[0], TIMES[2])
    lib.series_close(series)
    assert_steps("h5py", {path: ("image", range(3))})
    # Neither what a killed series has left is in the way, nor anything else of that name.
    for step, make in enumerate([lock.touch, lock.mkdir]):
        make()
        write_run(writer, "image", path, steps=step)
        assert_steps("h5py", {path: ("image", step)})


@pytest.mark.parametrize("reader", READER_VERSIONS)
def test_a_series_opens_between_its_steps_and_before_the_first(tmp_path, reader):
    path, writer = tmp_path / "run.vtkhdf", Writer(library(""))
    series = writer.lib.hdf5_series_create(path)
    assert read(reader, [path], by_steps=True)[0]["times"] == []
    for step in range(3):
        writer.lib.series_write(series, RUNS["image"][0](writer, step)[0], TIMES[step])
        assert_steps(reader, {path: ("image", range(step + 1))})
    writer.lib.series_close(series)


def test_vtk_sees_only_whole_steps_after_a_kill(tmp_path):
    writer, paths = Writer(library("threads=1")), []
    steps = [RUNS["changing surface"][0](writer, step)[0] for step in ALL_STEPS]
    for delay in np.random.default_rng(3).random(8) / 300:
        paths.append(tmp_path / f"{len(paths)}.vtkhdf")
        ready, tell = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                series = writer.lib.hdf5_series_create(paths[-1])
                for number in range(10000):
                    writer.lib.series_write(series, steps[number % len(steps)], number)
                    if number == 1:
                        os.close(tell)
            finally:
                os._exit(1)
        os.close(tell)
        os.read(ready, 1)
        os.close(ready)
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
    expected = expectation("changing surface")
    for found in read("current-vtk", paths, by_steps=True):
        assert len(found["times"]) >= 2
        assert_has(found["steps"], [expected[int(t) % len(expected)] for t in found["times"]])
