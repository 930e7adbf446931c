"""VTKHDF from one process and from the command, read by VTK, ParaView, h5py and h5dump."""
import numpy as np
import pytest

from binding import need_function
from environment import COMMAND, need_programs, run
from models import TYPES, library, linear_mesh, numbers
from readers import VTK_READERS, assert_vtkhdf_read, interpreter_of

TURN = [0, -1, 0, 1, 0, 0, 0, 0, 1]


@pytest.fixture(autouse=True)
def hdf5():
    need_function("hdf5_write", "libhdf5-dev")


def image(lib, dims):
    dataset = lib.image_create(dims, [1, 2, 3], [0.5, 1, 2])
    lib.set_first_index(dataset, [2, 0, 0])
    lib.set_direction(dataset, TURN)
    point = {dtype: numbers(dtype, np.prod(dims)) for dtype in TYPES}
    point["ρ <u> 50%"] = numbers("float32", np.prod(dims), 3)
    for name, values in point.items():
        lib.add_point_array(dataset, name, values)
    lib.add_strings(dataset, "FIELD_DATA", "notes", ["ρ", "", "last"], 3)
    lib.set_time(dataset, 0.5)
    return dataset, {
        "point": point,
        "field": {"notes": ["ρ", "", "last"], "TimeValue": np.array([0.5])},
        "extent": [0, dims[0] - 1, 0, dims[1] - 1, 0, dims[2] - 1],
        "origin": [1, 3, 3],
        "spacing": [0.5, 1, 2],
        "direction": TURN,
    }


def mesh(lib):
    dataset, expected = linear_mesh(lib)
    for name in expected["field"]:
        if name != "TimeValue":
            lib.remove_array(dataset, "FIELD_DATA", name)
    return dataset, {key: expected[key] for key in ["points", "cells", "point", "cell"]}


@pytest.mark.parametrize("reader", [*VTK_READERS, "h5py"])
def test_images_and_meshes_read_back(tmp_path, reader):
    expectations = {}
    for options in ["", "block-size=100", "block-size=999 codec=libdeflate", "codec=none"]:
        lib = library(options)
        models = [image(lib, [7, 5, 11]), mesh(lib)]
        if reader in ("current-vtk", "h5py"):  # older ones abort on a flat image
            models += [image(lib, [7, 50, 1]), image(lib, [300, 1, 1]), image(lib, [1, 4, 5])]
        for dataset, expected in models:
            path = tmp_path / f"{len(expectations)}.vtkhdf"
            lib.hdf5_write(dataset, path)
            expectations[path] = expected
    assert_vtkhdf_read(reader, expectations)


def test_pack_and_convert_write_shuffled_and_deflated_chunks(tmp_path):
    need_programs("h5dump")
    interpreter_of("h5py")
    values = np.sin(np.arange(90 * 80 * 70) / 100).astype("float32")
    pack = [COMMAND, "pack", "-", "--type=f32", "--dims=90,80,70"]
    for name in ["a.vti", "a.vtkhdf"]:
        run(*pack, tmp_path / name, input=values.tobytes())
    run(COMMAND, "convert", "a.vti", "b.vtkhdf", cwd=tmp_path)
    assert (tmp_path / "a.vtkhdf").read_bytes() == (tmp_path / "b.vtkhdf").read_bytes()
    assert (tmp_path / "a.vtkhdf").stat().st_size < 0.9 * values.nbytes
    assert_vtkhdf_read("vtk", {tmp_path / "a.vtkhdf": {"point": {"values": values}}})
    dump = ["h5dump", "-p", "-d", "/VTKHDF/PointData/values", "-b", "LE", "-o", "raw", "a.vtkhdf"]
    header = run(*dump, cwd=tmp_path).stdout
    assert b"SHUFFLE" in header and b"DEFLATE" in header
    assert (tmp_path / "raw").read_bytes() == values.tobytes()


@pytest.mark.parametrize("name", ["b.vti", "b.vtkhdf"])
def test_no_writer_compresses_noise_for_a_fast_sink(tmp_path, name):
    values = np.random.default_rng(1).integers(0, 256, 64**3, dtype="uint8")
    pack = [COMMAND, "pack", "-", "--type=u8", "--dims=64,64,64"]
    run(*pack, tmp_path / "a.vti", input=values.tobytes())
    run(*pack, tmp_path / name, "--codec=none", input=values.tobytes())
    plain = (tmp_path / name).read_bytes()
    run(*pack, tmp_path / name, "--sink-speed=50000", input=values.tobytes())
    assert (tmp_path / name).read_bytes() == plain
    run(COMMAND, "convert", "a.vti", name, "--codec=none", cwd=tmp_path)
    plain = (tmp_path / name).read_bytes()
    run(COMMAND, "convert", "a.vti", name, "--sink-speed=50000", cwd=tmp_path)
    assert (tmp_path / name).read_bytes() == plain
    if name.endswith("hdf"):
        assert_vtkhdf_read("vtk", {tmp_path / name: {"point": {"values": values}}})
