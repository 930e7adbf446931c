"""Real readers open files of `codec=delta` through the plugin, and h5py and h5repack write them."""
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from binding import need_function
from environment import BUILD, COMMAND, PLUGINS, ROOT, need_programs, run
from models import TYPES, library, numbers
from pieces import whole_grid, whole_mesh
from readers import H5PY_READERS, VTK_READERS, assert_has, interpreter_of, read
from test_mpi import launch

PLUGIN = PLUGINS / "libvtkpress_delta.so"
GOLD_EXPORTS = {"__bss_start", "_edata", "_end"}  # That linker adds them to every library.
DIMS, BOUND, FILL = [37, 29, 23], 0.01, -999.5
VALUES = "/VTKHDF/PointData/values"


@pytest.fixture(autouse=True)
def plugin_path(monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(PLUGINS))


def test_the_plugin_stands_alone():
    assert list(PLUGINS.iterdir()) == [PLUGIN]
    exports = run("nm", "-D", "--defined-only", PLUGIN).stdout.decode().split()[2::3]
    assert set(exports) - GOLD_EXPORTS == {"H5PLget_plugin_info", "H5PLget_plugin_type"}
    needed = re.findall(r"NEEDED.*\[lib(\w+)", run("readelf", "-d", PLUGIN).stdout.decode())
    assert "c" in needed and set(needed) <= {"c", "m", "dl", "z", "deflate"}


def waves(dims, components=1):
    z, y, x, c = np.ix_(*map(np.arange, [*dims[::-1], components]))
    field = 60 + 50 * np.sin(x / 7 + y / 9 + c) * np.cos(z / 5 - y / 11)
    return field.reshape(-1, components).squeeze(1 if components == 1 else ())


def add_arrays(lib, dataset):
    """Adds smooth values and noise of each type, and floats that no bound may change."""
    arrays = {f"smooth {dtype}": waves(DIMS).astype(dtype) for dtype in TYPES}
    arrays.update({f"noise {dtype}": numbers(dtype, np.prod(DIMS)) for dtype in TYPES})
    for dtype, components in [("float32", 3), ("float64", 9)]:
        values = arrays[f"masked {dtype}"] = waves(DIMS, components).astype(dtype)
        values[values > 100] = FILL
        values[5:8, 1] = [np.nan, np.inf, -np.inf]
    for name, values in arrays.items():
        lib.add_point_array(dataset, name, values)
    return arrays


def image(lib):
    dataset = lib.image_create(DIMS, None, None)
    return dataset, {"point": add_arrays(lib, dataset)}


def mesh(lib):
    points, ids = waves(DIMS, 3), np.arange(4000).reshape(-1, 4) * 5
    dataset = lib.unstructured_create(points)
    lib.set_cells_of_type(dataset, "TETRA", ids, None, 0)
    cell = {"material": numbers("int16", len(ids))}
    lib.add_cell_array(dataset, "material", cell["material"])
    cells = [[10, nodes] for nodes in ids.tolist()]
    arrays = add_arrays(lib, dataset)
    return dataset, {"points": points, "cells": cells, "cell": cell, "point": arrays}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Maps each file to what it must hold, and to the bound on its point data."""
    need_function("hdf5_write", "libhdf5-dev")
    folder, files = tmp_path_factory.mktemp("delta"), {}
    # Small chunks do not divide the grid, so those at its edges are ragged.
    for model, chunks in [(image, ""), (image, "block-size=9000"), (mesh, "block-size=50000")]:
        for bound in [0, BOUND]:
            lib = library(f"codec=delta {chunks} abs-error={bound} fill-value={FILL}")
            dataset, expected = model(lib)
            path = folder / f"{len(files)}.vtkhdf"
            lib.hdf5_write(dataset, path)
            files[path] = expected, bound
    return files


def assert_within(found, values, bound, name):
    assert (found.dtype, found.shape) == (values.dtype, values.shape), name
    is_kept = ~np.isfinite(values) | (values == FILL)
    assert found[is_kept].tobytes() == values[is_kept].tobytes(), name
    error = abs(found[~is_kept].astype("float64") - values[~is_kept]).max()
    assert error <= bound and (error > 0 or name.startswith("noise")), name


@pytest.mark.parametrize("reader", [*VTK_READERS, *H5PY_READERS])
def test_readers_get_every_value(written, reader):
    for (path, (expected, bound)), found in zip(written.items(), read(reader, list(written))):
        exact = dict(expected["point"])
        for name, values in expected["point"].items():
            if bound and values.dtype.kind == "f":
                assert_within(found["point"][name], exact.pop(name), bound, name)
        assert_has(found, {**expected, "point": exact}, path.name)


def test_the_files_have_the_filter_and_ragged_chunks(written):
    h5py = pytest.importorskip("h5py")
    with h5py.File(list(written)[2]) as file:
        for dataset in file["VTKHDF/PointData"].values():
            assert dataset.id.get_create_plist().get_filter(0)[0] == 47987
        dataset = file["VTKHDF/PointData/smooth float64"]
        assert all(length % chunk for length, chunk in zip(dataset.shape[:2], dataset.chunks))


@pytest.fixture(scope="module")
def written_by_ranks(tmp_path_factory):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    folder, counts, jobs, files = tmp_path_factory.mktemp("ranks"), [700, 0, 90], [], {}
    grid = {"point": whole_grid("vti")["point"]}
    for kind, whole in [("vti", grid), ("vtu", whole_mesh(counts))]:
        for schedule in ["exact", "predicted block-size=999"]:
            path = folder / f"{len(jobs)}.vtkhdf"
            options = f"codec=delta mpi-schedule={schedule}"
            jobs.append({"kind": kind, "counts": counts, "options": options, "path": str(path)})
            files[path] = whole
    launch(folder, 3, jobs)
    return files


@pytest.mark.parametrize("reader", [*VTK_READERS, *H5PY_READERS])
def test_readers_get_every_value_of_a_shared_file(written_by_ranks, reader):
    found = read(reader, list(written_by_ranks), may_complain=True)
    assert_has(found, list(written_by_ranks.values()))
    assert all(b"vtkpress delta" in path.read_bytes() for path in written_by_ranks)


@pytest.mark.parametrize("reader", H5PY_READERS)
@pytest.mark.parametrize(
    "check",
    [
        "all_types_and_shapes_are_exact",
        "floats_keep_the_bound",
        "other_types_are_exact_under_a_bound",
        "values_are_exact_among_other_filters",
        "partial_writes_add_no_error",
        "damage_is_an_error",
        "wrong_parameters_are_refused",
    ],
)
def test_h5py_writes_through_the_plugin(tmp_path, reader, check):
    run(interpreter_of(reader), Path(__file__).with_name("through_plugin.py"), check, cwd=tmp_path)


def pack(path, *flags, **arguments):
    need_function("hdf5_write", "libhdf5-dev")
    need_programs("h5repack", "h5dump")
    values = waves(DIMS).astype("float32")
    shape = ["--type=f32", "--dims=" + ",".join(map(str, DIMS))]
    run(COMMAND, "pack", "-", path, *shape, *flags, input=values.tobytes(), **arguments)
    return values


def values_in(*paths):
    return [found["point"]["values"] for found in read("h5py", paths)]


def test_h5repack_encodes(tmp_path):
    paths = [tmp_path / f"{name}.vtkhdf" for name in ["plain", "exact", "lossy"]]
    values = pack(paths[0], "--codec=none")
    run("h5repack", "-f", "UD=47987,0,0", paths[0], paths[1])
    run("h5repack", "-f", "UD=47987,0,2,1,2", paths[0], paths[2])
    exact, lossy = values_in(*paths[1:])
    assert_has(exact, values)
    assert_within(lossy, values, 0.01, "values")
    sizes = [path.stat().st_size for path in paths]
    assert sizes[0] > sizes[1] > sizes[2]


def test_other_chunks_add_no_error_to_our_file(tmp_path):
    paths = [tmp_path / "a.vtkhdf", tmp_path / "b.vtkhdf"]
    pack(paths[0], "--codec=delta", "--abs-error=0.3")
    run("h5repack", "-l", f"{VALUES}:CHUNK=10x11x20", *paths)
    header = run("h5dump", "-pH", paths[1]).stdout
    assert b"( 10, 11, 20 )" in header and b"FILTER_ID 47987" in header
    assert_has(*values_in(*paths))


def test_without_the_plugin_the_file_is_the_same_and_has_a_hint(tmp_path):
    without = {"HDF5_PLUGIN_PATH": str(tmp_path / "none")}
    paths = [tmp_path / "a.vtkhdf", tmp_path / "b.vtkhdf"]
    pack(paths[0], "--codec=delta")
    pack(paths[1], "--codec=delta", env=without)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    dump = run("h5dump", "-p", "-d", VALUES, paths[1], env=without, status=1)
    assert b"set HDF5_PLUGIN_PATH to lib/hdf5/plugin of vtkpress" in dump.stdout


@pytest.mark.parametrize("reader", VTK_READERS)
def test_vtk_reports_a_damaged_chunk(tmp_path, reader):
    path = tmp_path / "a.vtkhdf"
    pack(path, "--codec=delta")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    (found,) = read(reader, [path], may_complain=True)
    assert found["complaints"] and "values" not in found["point"]


def test_the_code_of_the_guide_runs(tmp_path):
    need_function("hdf5_write", "libhdf5-dev")
    need_programs("h5repack", "h5dump")
    interpreter_of("vtk")
    values = waves([64, 48, 32]).astype("float32")
    values.tofile(tmp_path / "p.raw")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/choosing.md").read_text(), re.S)
    script = "\n".join(
        code if language == "sh" else f"{sys.executable} - <<'END'\n{code}END"
        for language, code in blocks
    )
    variables = {"PREFIX": str(BUILD), "HDF5_PLUGIN_PATH": ""}
    shell = [shutil.which("sh"), "-ec", f'PATH="{COMMAND.parent}:$PATH"\n{script}']
    assert b"ERR" not in run(*shell, cwd=tmp_path, env=variables).stderr
    names = ["p", "portable", "exact", "small"]
    first, portable, exact, small = values_in(*(tmp_path / f"{name}.vtkhdf" for name in names))
    assert_within(first, values, 0.01, "p")
    assert_has([portable, exact], [first, first])
    assert abs(small.astype("float64") - first).max() <= 0.005
    has_filter = [b"vtkpress delta" in (tmp_path / f"{name}.vtkhdf").read_bytes() for name in names]
    assert has_filter == [True, False, True, True]
