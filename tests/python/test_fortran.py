"""What the Fortran tests, the manual and the example write, as real readers see it."""
import re
import zlib

import numpy as np
import pytest

from environment import BUILD, ROOT, lacking, need_programs, run
from readers import VTK_READERS, assert_has, assert_read, read
from test_packaging import FIND, build_project, flags_of, program

CORNERS = np.float64([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
VALUES = np.arange(1, 13, dtype="float32")


def built(path):
    if not (BUILD / path).exists():
        lacking(f"{path}, which needs a Fortran compiler, and may need MPI, HDF5 or expat")
    return BUILD / path


def compiler():
    built("lib/libvtkpress_fortran.a")
    return re.search(r"^CMAKE_Fortran_COMPILER:\w+=(.*)", cmake_cache(), re.M)[1]


def cmake_cache():
    return (BUILD / "CMakeCache.txt").read_text()


def run_test(name, folder, ranks=None):
    launcher = [ROOT / "scripts/mpirun", ranks] if ranks else []
    run(*launcher, built(f"tests/fortran/test_fortran_{name}"), cwd=folder)


def arrays_in(path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(path) as file:
        return {name: dataset[()] for name, dataset in file.items()}


def assert_arrays(found, expected):
    assert {name: a.shape for name, a in found.items()} == {n: a.shape for n, a in expected.items()}
    assert_has(found, expected)


def assert_steps(folder, expectations):
    """`expectations` maps each VTKHDF file to its steps by time, and each step to its parts."""
    for reader in ["h5py", "current-vtk"]:
        results = read(reader, [folder / name for name in expectations], by_steps=True)
        for (name, steps), found in zip(expectations.items(), results):
            assert_has(found["steps"], [{"parts": parts} for parts in steps.values()], name)
            assert len(steps) == 1 or found["times"] == list(steps)


def ramp(scale, tuples, components=1, zeros=0):
    """What the filler of that name in fillers.f90 gives."""
    values = scale * np.arange(1.0, tuples + 1)[:, None] + np.arange(1, components + 1)
    return np.pad(values, [(0, 0), (0, zeros)])


@pytest.mark.parametrize("reader", VTK_READERS)
def test_every_kind_of_file(tmp_path, reader):
    run_test("writing", tmp_path)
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
    run_test("ranks", tmp_path, ranks=3)
    signs = {"shared.vti": 1, "spread.pvti": 1, "ranks_000000.vti": 1, "ranks_000001.vti": -1}
    numbers = np.arange(1, 9, dtype="int32")
    models = {tmp_path / name: {"cell": {"number": sign * numbers}} for name, sign in signs.items()}
    assert_read("vtk", models)


def test_steps_that_have_gone_through_a_stream(tmp_path):
    run_test("in_transit", tmp_path, ranks=3)
    numbers = np.arange(1, 9, dtype="int32")
    files = {tmp_path / f"forwarded_00000{step - 2}.vti": step * numbers for step in (2, 3)}
    assert_read("vtk", {path: {"cell": {"number": model}} for path, model in files.items()})


def test_computed_and_padded_arrays(tmp_path):
    run_test("computed", tmp_path)
    count = 30000
    saw = np.arange(1, count + 1) % 101 - 50
    types = {name: saw.astype(name) for name in "int8 uint8 int16 int32 int64 float32".split()}
    pairs = np.float32([[1, 2, 0], [3, 4, 0], [5, 6, 0], [7, 8, 0]])
    expectations = {
        "for/types.vti": {**types, "vectors": ramp(10, count, 2), "padded": ramp(10, count, 2, 1)},
        "padded.vti": {"packed": pairs, "separate": pairs[:, [1, 0, 2]]},
        **{f"modes_00000{mode}.vti": {"ramp": ramp(mode, count)} for mode in range(4)},
    }
    folder = tmp_path / "made"
    assert_read("vtk", {folder / name: {"point": arrays} for name, arrays in expectations.items()})


def test_memory_sections_and_blocks(tmp_path):
    run_test("bytes", tmp_path)
    noise = np.int32(np.arange(1, 100001) ** 2 * 7919 % 2147483647)
    plain = {"point": {"noise": noise, "backwards": noise[::-1]}}
    own = {**plain, "field": {"thirds": np.float32(np.arange(1, 4) / 3)}}
    models = {"memory.vti": plain, "compressed.vti": own, "reserved.vti": own}
    assert_read("vtk", {tmp_path / name: model for name, model in models.items()})
    assert zlib.decompress((tmp_path / "block.zlib").read_bytes()) == noise[:1000].tobytes()


def test_hdf5(tmp_path):
    def image(scale):
        return {"point": {"inner": inner, "ramp": ramp(scale, 24, 2, 1)}}

    run_test("vtkhdf", tmp_path)
    inner, u = np.arange(1, 25, dtype="float32"), np.arange(1, 73, dtype="float32")
    steps = {time: [image(time)] for time in [1, 2, 4, 5]}
    assert_steps(tmp_path, {"image.vtkhdf": {0: [image(1)]}, "steps.vtkhdf": steps})
    assert_read("vtk", {tmp_path / "converted.vti": image(1)})
    u = u.reshape(3, 2, 3, 4)
    arrays = {"as it lies": u, "tensors": u, "vectors": np.moveaxis(u, 0, -1)}
    arrays.update(inner=inner.reshape(2, 3, 4), flat=ramp(1, 5, 2).ravel(), padded=ramp(1, 2, 2, 1))
    assert_arrays(arrays_in(tmp_path / "own.h5"), arrays)


def test_hdf5_from_three_ranks(tmp_path):
    run_test("vtkhdf_ranks", tmp_path, ranks=3)
    parts = [
        {"points": np.full((rank, 3), rank, "float32"), "point": {"ramp": ramp(10 * rank, rank)}}
        for rank in [1, 2]
    ]
    files = {"shared.vtkhdf": {0: parts}, "ranks.vtkhdf": {1: parts, 2: parts[::-1]}}
    assert_steps(tmp_path, files)


def test_the_first_program_of_the_manual(tmp_path):
    run_test("first_program", tmp_path)
    image = {"spacing": [0.1] * 3, "point": {"pressure": np.full(32 * 24 * 16, 101325.0)}}
    assert_read("vtk", {tmp_path / "first.vti": image})


def test_the_code_of_the_manual(tmp_path):
    run_test("manual", tmp_path, ranks=1)
    pressure = np.arange(1.0, 121).reshape(4, 5, 6)[1:-1, 1:-1, 1:-1]
    u, n = np.arange(1.0, 73).reshape(2, 3, 4, 3), np.arange(1.0, 9)
    grid = {"point": {"pressure": pressure.ravel(), "velocity": u.reshape(-1, 3)}}
    arrays = {"mass": n, "velocity": np.outer(n, [1, 0, -1]), "wind": np.outer(n, [3, 4, 0])}
    mesh = {"points": np.arange(1.0, 25).reshape(8, 3), "point": arrays}
    files = {"out.vti": grid, "results/run_000000.vtu": mesh, "flow.pvtu": mesh}
    assert_read("vtk", {tmp_path / name: model for name, model in files.items()})
    speed = read("vtk", [tmp_path / "flow.pvtu"])[0]["point"]["speed"]
    np.testing.assert_allclose(speed.ravel(), 5 * n, rtol=1e-14)
    names = ["mesh", "run", "flow", "shared"]
    assert_steps(tmp_path, {f"{name}.vtkhdf": {0.5: [mesh]} for name in names})
    assert_arrays(arrays_in(tmp_path / "state.h5"), {"pressure": pressure, "velocity": u})
    assert "```fortran" not in (ROOT / "docs/fortran.md").read_text(), "only f90 is extracted"


# The functions of C that Fortran does without, by the reason.
NOT_IN_FORTRAN = {
    "vtkp_view() takes any section": ["packed", "interior", "interior_2d", "box"],
    "Fortran has units and no FILE": ["stdio_write", "stdio_write_at"],
    "results go into Fortran's own arrays": ["read_all", "free"],
    "Fortran cannot free memory by a C address": ["context_create_with_allocator"],
}


def test_every_function_of_c_has_a_counterpart(tmp_path):
    built("lib/libvtkpress_mpi_hdf5_fortran.a")
    excused = {f"vtkp_{name}" for names in NOT_IN_FORTRAN.values() for name in names}
    lines, declared = [], set()
    for header in (ROOT / "include/vtkpress").glob("*.h"):
        module = "vtkpress" if header.stem == "vtkpress" else f"vtkpress_{header.stem}"
        names = set(re.findall(r"^VTKP_API [^(]*?(\w+)\(", header.read_text(), re.M))
        names |= set(re.findall(r"\b(VTKP_\w+) =", header.read_text()))
        lines += [f"use {module}, only: {name}" for name in names - excused]
        declared |= names
    assert len(declared) > 200 and excused < declared
    # A name that the module offers could not be declared again.
    sources = "".join(path.read_text() for path in (ROOT / "src/fortran").rglob("*.f90"))
    public = re.findall(r"\w+", " ".join(re.findall(r"^ *public :: (.*)", sources, re.M)))
    hidden = excused | {name for name in public if not name.startswith("vtkp_")}
    lines += ["use vtkpress", *(f"integer :: {name}" for name in hidden), "end\n"]
    (tmp_path / "names.f90").write_text("\n".join(lines))
    run(compiler(), "-c", f"-I{BUILD / 'fortran'}", "names.f90", cwd=tmp_path)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    built("lib/libvtkpress_mpi_hdf5_fortran.a")
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def assert_links(program, folder):
    """Runs a program that was made from linked.f90."""
    run(program, cwd=folder)
    (found,) = read("h5py", [folder / "linked.vtkhdf"])
    assert_has(found, {"point": {"values": VALUES[:4]}})
    (folder / "linked.vtkhdf").unlink()


def test_the_installed_add_ons_link(tmp_path, installed):
    source = ROOT / "tests/fortran/linked.f90"
    text = FIND + program("linked", source, "mpi_hdf5_fortran")
    choices = [f"-DCMAKE_PREFIX_PATH={installed}", f"-DCMAKE_Fortran_COMPILER={compiler()}"]
    build_project(tmp_path, "Fortran", text, *choices)
    assert_links("build/linked", tmp_path)
    run(compiler(), source, *flags_of(installed, "vtkpress-mpi-hdf5-fortran"), cwd=tmp_path)
    assert_links("./a.out", tmp_path)


def test_programs_of_releases_work_with_this_compiler(tmp_path, installed):
    """Those that need MPI's own module are left out, since it is built for one compiler."""
    sources = ROOT.glob("tests/releases/*/programs/*.f90")
    serial = [source for source in sources if "use mpi" not in source.read_text()]
    assert serial
    flags = flags_of(installed, "vtkpress-hdf5-fortran", "vtkpress-particles-fortran")
    for source in serial:
        folder = tmp_path / source.stem
        folder.mkdir()
        run(compiler(), source, *flags, cwd=folder)
        run("./a.out", cwd=folder)


def test_a_file_from_the_fortran_module_of_hdf5(tmp_path, installed):
    wrapper = "h5pfc" if "/h5pcc\n" in cmake_cache() else "h5fc"
    need_programs(wrapper)
    flags = flags_of(installed, "vtkpress-hdf5-fortran")
    run(wrapper, "-shlib", ROOT / "tests/fortran/beside_hdf5.f90", *flags, cwd=tmp_path)
    run("./a.out", cwd=tmp_path)
    assert_arrays(arrays_in(tmp_path / "beside.h5"), {"values": VALUES.reshape(3, 4)})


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
