"""The files of a release that has a values.txt still read, restart and sample as they did."""
import ctypes
import shutil
import tarfile

import numpy as np
import pytest

from binding import need_function
from delta_decoder import decode
from delta_modes import (
    all_exceptions,
    all_modes,
    chunks_of,
    delta_datasets,
    exceptions_of,
    modes_of,
)
from environment import COMMAND, ROOT, lacking, run
from kept_values import hashed, read_with_ours
from models import library
from readers import read
from release_files import (
    BOUND,
    CONVERTED,
    FILES,
    FILL,
    PLUGIN_PATH,
    ZFP_PLUGINS,
    assert_holds,
    bound_of,
    call_particles,
    is_step,
    kind_of,
    model_of,
    read_with_real_readers,
    series_prefix,
    sums_in_cells,
)
from runs import TIMES, Writer
from test_delta_format import h5py  # noqa: F401
from test_vtkhdf_reading import arrays
from test_vtkhdf_reading import library as library_with_vtkhdf

RELEASES = sorted(path.parent for path in ROOT.glob("tests/releases/*/values.txt"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def folder(request, tmp_path_factory):
    """A copy of all the release's files, beside which values.txt lies."""
    need_function("hdf5_write", "libhdf5-dev")
    copy = shutil.copytree(request.param, tmp_path_factory.mktemp("release") / "copy")
    with tarfile.open(copy / "vtkhdf.tar.xz") as archive:
        archive.extractall(copy / "files")
    return copy / "files"


def recorded(folder, name=None):
    lines = (folder.parent / "values.txt").read_text("utf-8").splitlines()
    chosen = {line for line in lines if name in (None, line.split()[0])}
    assert chosen, name
    return chosen


def need_zfp_plugin():
    if not any((path / "libh5zzfp.so").exists() for path in ZFP_PLUGINS):
        lacking("hdf5-filter-plugin-zfp-serial")


def test_the_library_reads_every_value(folder):
    paths = [path for path in folder.iterdir() if path.is_file() and not is_step(path)]
    assert {path.name for path in paths} == {line.split()[0] for line in recorded(folder)}
    paths, lib = [path for path in paths if "zfp" not in path.name], library_with_vtkhdf()
    for path in paths:
        found = set(hashed(path.name, read_with_ours(lib, path)))
        assert recorded(folder, path.name) - found == set()
    run(COMMAND, "check", *paths)


def test_the_command_reads_zfp_through_its_plugin(folder, tmp_path):
    need_zfp_plugin()
    paths = sorted(folder.glob("*zfp*"))
    assert paths
    for path in paths:
        copy = tmp_path / path.name
        run(COMMAND, "convert", path, copy, env={"HDF5_PLUGIN_PATH": PLUGIN_PATH})
        found = set(hashed(path.name, read_with_ours(library_with_vtkhdf(), copy)))
        assert recorded(folder, path.name) - found == set()


@pytest.fixture
def delta(folder, h5py):  # noqa: F811
    files = [h5py.File(path) for path in sorted(folder.glob("*delta*"))]
    yield [dataset for file in files for dataset in delta_datasets(file)]
    for file in files:
        file.close()


def test_the_plugin_reads_every_value(folder, monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", PLUGIN_PATH)
    paths = sorted(folder.glob("*delta*"))
    for path, found in zip(paths, read("h5py", paths, by_steps=True)):
        assert recorded(folder, path.name) - set(hashed(path.name, found)) == set()


def test_the_independent_decoder_agrees_with_the_plugin_on_every_chunk(delta):
    assert delta
    for dataset in delta:
        for corner, chunk in chunks_of(dataset):
            stored = dataset[tuple(slice(at, at + n) for at, n in zip(corner, dataset.chunks))]
            decoded = decode(chunk).ravel().view(dataset.dtype).reshape(dataset.chunks)
            is_same = decoded[tuple(map(slice, stored.shape))].tobytes() == stored.tobytes()
            assert is_same, (dataset.file.filename, dataset.name, corner)


def test_the_chunks_have_every_mode_of_the_format(delta):
    chunks = [chunk for dataset in delta for _, chunk in chunks_of(dataset)]
    assert {mode for chunk in chunks for mode in modes_of(chunk)} == set(all_modes())


def test_the_chunks_have_every_kind_of_exception(delta):
    own = [dataset for dataset in delta if "delta-exceptions" in dataset.file.filename]
    chunks = [chunk for dataset in own for _, chunk in chunks_of(dataset)]
    found = {kind for chunk in chunks for kind in exceptions_of(chunk, BOUND, FILL)}
    assert found == all_exceptions()


SERIES = {name: facts for name, facts in {**FILES, CONVERTED: ("", 2)}.items() if facts[1]}


@pytest.mark.parametrize("dropped", [0, 1])
@pytest.mark.parametrize("form", ["vtkhdf", "series", "zfp"])
def test_every_series_can_be_continued(folder, tmp_path, monkeypatch, form, dropped):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", PLUGIN_PATH)
    if form == "zfp":
        need_zfp_plugin()
    copy, first_new = shutil.copytree(folder, tmp_path / "files"), {}
    for name, (options, steps) in SERIES.items():
        if form != ("zfp" if "zfp" in name else name.split(".")[-1]):
            continue
        path, lib, first = copy / name, library(options), steps - dropped
        series = getattr(lib, f"{series_prefix(path)}series_restart")(path, TIMES[first])
        for step in [first, first + 1]:
            lib.series_write(series, kind_of(path)(Writer(lib), step)[0], TIMES[step])
        lib.series_close(series)
        first_new[path] = first
    assert first_new
    for name, found in read_with_real_readers(list(first_new), tmp_path).items():
        first = first_new[copy / name]
        assert found["times"] == TIMES[: first + 2], name
        kept = {line for line in recorded(folder, name) if float(line.split()[2]) < TIMES[first]}
        assert kept - set(hashed(name, found)) == set()
        assert_holds(found, model_of(copy / name, [first, first + 1]), bound_of(name), name)


@pytest.mark.parametrize("count", [40, 655, 3000])
def test_particles_drawn_from_the_mixtures_have_the_sums_of_those_that_went_in(folder, count):
    paths, lib = sorted(folder.glob("mixtures-*")), library_with_vtkhdf()
    assert paths
    for path in paths:
        reader = lib.reader_open(path)
        mixtures, sums = lib.read_dataset(reader), arrays(lib, reader)["field"]["sums"]
        lib.close(reader)
        drawn = np.zeros(count), np.zeros((count, sums.shape[1] - 2)), np.zeros(count)
        call_particles(lib, "sample", mixtures, ctypes.c_int64(1), *drawn)
        np.testing.assert_allclose(sums_in_cells(*drawn), sums, 1e-11)
        beams = drawn[1][drawn[0] < 1].mean(1)
        assert 0.3 < np.mean(beams > 1) < 0.7 and np.mean(np.abs(beams - 1) < 1) < 0.05
