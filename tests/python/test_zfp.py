"""codec=zfp, read by h5py and VTK through the plugin H5Z-ZFP."""
import re

import numpy as np
import pytest

from binding import Failure, need_function
from environment import BUILD, COMMAND, ROOT, lacking, need_programs, run
from models import library, linear_mesh
from pieces import BOXES, ramp
from readers import assert_has, assert_vtkhdf_read, interpreter_of, read
from test_mpi import launch

DIMS = [37, 22, 19]


@pytest.fixture(autouse=True)
def plugin():
    need_function("hdf5_write", "libhdf5-dev")
    try:
        library("codec=zfp")
    except Failure:
        lacking("libzfp-dev")
    probe = "import h5py; print(h5py.h5z.filter_avail(32013))"
    if run(interpreter_of("h5py"), "-c", probe).stdout.strip() != b"True":
        lacking("hdf5-filter-plugin-zfp-serial")


def waves(dtype, components):
    z, y, x, c = np.indices([*DIMS[::-1], components])
    values = (50 * np.sin(x / 9 + c) * np.cos(y / 7) + z).astype(dtype)
    return values.reshape(-1, components).squeeze(1 if components == 1 else ())


@pytest.mark.parametrize("reader", ["h5py", "vtk"])
@pytest.mark.parametrize("options", ["", "block-size=3K store=f32"])
def test_every_value_keeps_its_bound(tmp_path, reader, options):
    lib, path = library(f"codec=zfp rel-error=1e-3 {options}"), tmp_path / "a.vtkhdf"
    arrays = {"p": waves("float32", 1), "u": waves("float64", 3), "id": waves("int16", 1)}
    image = lib.image_create(DIMS, None, None)
    for name, values in arrays.items():
        lib.add_point_array(image, name, values)
    lib.hdf5_write(image, path)
    (found,) = read(reader, [path])
    assert_has(found["point"]["id"], arrays["id"])
    for name in "pu":
        error = np.abs(found["point"][name].astype("float64") - arrays[name]).max()
        assert 0 < error <= 1e-3 * np.ptp(arrays[name])
    assert path.stat().st_size < sum(values.nbytes for values in arrays.values()) / 4


def test_without_a_bound_a_mesh_is_exact(tmp_path):
    lib = library("codec=zfp block-size=100")
    mesh, expected = linear_mesh(lib)
    lib.hdf5_write(mesh, tmp_path / "a.vtkhdf")
    parts = {key: expected[key] for key in ["points", "cells", "point", "cell"]}
    assert_vtkhdf_read("h5py", {tmp_path / "a.vtkhdf": parts})


def test_the_command_needs_no_plugin_and_names_what_it_refuses(tmp_path):
    values = waves("float32", 1)
    pack = [COMMAND, "pack", "-", "--type=f32", "--dims=37,22,19"]
    lossy = ["--codec=zfp", "--abs-error=0.01"]
    run(*pack, "a.vti", input=values.tobytes(), cwd=tmp_path)
    run(*pack, "a.h5", *lossy, input=values.tobytes(), cwd=tmp_path)
    run(COMMAND, "convert", "a.vti", "b.h5", *lossy, cwd=tmp_path, env={"HDF5_PLUGIN_PATH": "."})
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()
    assert b"H5Z-ZFP" in (tmp_path / "a.h5").read_bytes()
    values[1000] = np.nan
    failure = run(*pack, "c.h5", *lossy, input=values.tobytes(), cwd=tmp_path, status=1)
    assert b"'values'" in failure.stderr and b"NaN" in failure.stderr
    assert not (tmp_path / "c.h5").exists()


def test_ranks_share_a_file_under_both_schedules(tmp_path):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    options = "codec=zfp block-size=1K rel-error=1e-3 mpi-schedule="
    paths = {schedule: tmp_path / f"{schedule}.vtkhdf" for schedule in ["exact", "predicted"]}
    jobs = [
        {"kind": "ramp", "options": options + schedule, "path": str(path)}
        for schedule, path in paths.items()
    ]
    launch(tmp_path, 3, jobs)  # The first rank, which declares the filter, has no values.
    whole = ramp(*BOXES[1])
    for found in read("h5py", list(paths.values())):
        assert 0 < np.abs(found["point"]["ramp"] - whole).max() <= 1e-3 * np.ptp(whole)


def test_any_shape_reads_back_and_a_loaded_plugin_changes_no_byte(tmp_path):
    """The build may link a parallel HDF5, so the add-on is compiled again for the plugin's."""
    need_programs("pkg-config")
    (tmp_path / "lib").mkdir()
    run(
        *"cc -shared -fPIC -std=c11 -DVTKP_HAVE_ZFP=1 -o lib/libvtkpress.so".split(),
        *(f"-I{ROOT / folder}" for folder in ["include", "src"]),
        *(ROOT / "src/hdf5").rglob("*.c"),
        f"-Wl,--whole-archive,{BUILD / 'lib/libvtkpress.a'},--no-whole-archive",
        *re.findall(r" (-l\w+)", (BUILD / "vtkpress-static.pc").read_text()),
        "-lzfp",
        *run("pkg-config", "--cflags", "--libs", "hdf5-serial").stdout.decode().split(),
        cwd=tmp_path,
    )
    script = ROOT / "tests/python/beside_zfp.py"
    run(interpreter_of("h5py"), script, cwd=tmp_path, env={"VTKP_BUILD": str(tmp_path)})
