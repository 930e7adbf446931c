"""Other builds give the same bytes, and an installed copy serves an outside program."""
import platform
import re
from pathlib import Path

import pytest

from binding import need_function
from environment import BUILD, ROOT, lacking, need_programs, run
from models import numbers, places
from readers import assert_has, read

ENCODER = [
    *(path for path in (ROOT / "src/deflate").rglob("*.c") if path.name != "avx512.c"),
    ROOT / "src/base/cpu.c",
    ROOT / "tests/cross/digests.c",
    ROOT / "tests/support/patterns.c",
]
OPTIONAL = ["OPENMP", "LIBDEFLATE", "LZ4", "LZMA", "EXPAT", "MPI", "HDF5"]
FLAGS = ["-std=c11", "-O2", *(f"-I{ROOT / name}" for name in ["include", "src", "tests/support"])]


@pytest.fixture(scope="module")
def digests():
    return run(BUILD / "tests/digests", "portable").stdout.splitlines()


def test_arm_gives_the_same_streams(tmp_path, digests):
    need_programs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    run(
        "aarch64-linux-gnu-gcc",
        *FLAGS,
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Werror",
        "-static",
        *ENCODER,
        "-o",
        tmp_path / "digests",
    )
    for path in ["neon", "portable"]:
        assert run("qemu-aarch64", tmp_path / "digests", path).stdout.splitlines() == digests


def test_emulated_avx512_gives_the_same_streams(tmp_path, digests):
    if platform.system() != "Linux" or "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the emulation needs AVX2")
    if not Path("/usr/include/simde").exists():
        lacking("libsimde-dev")
    run(
        "gcc",
        *FLAGS,
        "-march=haswell",
        "-include",
        ROOT / "tests/cross/emulate_avx512.h",
        "-c",
        ROOT / "src/deflate/x86/avx512.c",
        "-o",
        tmp_path / "avx512.o",
    )
    run("gcc", *FLAGS, *ENCODER, tmp_path / "avx512.o", "-o", tmp_path / "digests")
    assert run(tmp_path / "digests", "avx512").stdout.splitlines() == digests


@pytest.fixture(scope="module")
def bare_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        folder,
        "-DVTKP_BUILD_TESTS=OFF",
        *(f"-DVTKP_WITH_{name}=OFF" for name in OPTIONAL),
    )
    run("cmake", "--build", folder, "-j2", "--target", "vtkpress_command")
    return folder


def test_a_build_with_only_zlib_and_no_openmp_gives_the_same_files(bare_build):
    command = bare_build / "bin/vtkpress"
    assert b"omp_get" not in command.read_bytes()
    pack = ["pack", "-", "/dev/stdout", "--type=i16", "--dims=100,100,100", "--threads=3"]
    values = (numbers("int16", 1000000) >> 9).tobytes()
    for options in [[], ["--level=6"], ["--encoding=base64"]]:
        is_same = (
            run(command, *pack, *options, input=values).stdout
            == run(BUILD / "bin/vtkpress", *pack, *options, input=values).stdout
        )
        assert is_same, options
    assert b"install libexpat1-dev" in run(command, "info", ROOT / "README.md", status=1).stderr
    assert b"install liblz4-dev" in run(command, *pack, "--codec=lz4", status=1).stderr
    pack[2] = bare_build / "a.vtkhdf"
    assert b"install libhdf5-dev" in run(command, *pack, status=1, input=values).stderr


def test_a_serial_hdf5_gives_the_same_file(bare_build):
    need_programs("h5cc")
    need_function("hdf5_write", "libhdf5-dev")
    run("cmake", bare_build, "-DVTKP_WITH_HDF5=ON")
    run("cmake", "--build", bare_build, "-j2", "--target", "vtkpress_command")
    assert b"mpi" not in run("ldd", bare_build / "bin/vtkpress-hdf5").stdout
    values = (numbers("int16", 1000000) >> 9).tobytes()
    for name, build in [("serial", bare_build), ("usual", BUILD)]:
        out = bare_build / f"{name}.vtkhdf"
        run(build / "bin/vtkpress", "pack", "-", out, "--type=i16", "--dims=1000000", input=values)
    assert (bare_build / "serial.vtkhdf").read_bytes() == out.read_bytes()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def assert_writes_the_minimal_file(program, folder, **variables):
    run(BUILD / "bin/example-minimal", cwd=folder)
    expected = (folder / "minimal.vti").read_bytes()
    (folder / "minimal.vti").unlink()
    run(program, cwd=folder, env=variables)
    assert (folder / "minimal.vti").read_bytes() == expected


def test_find_package(tmp_path, prefix):
    targets = ["vtkpress", "static", "shared"]
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(solver C)\nfind_package(vtkpress REQUIRED)\n"
        + "".join(
            f"add_executable(with_{name} {ROOT}/examples/minimal.c)\n"
            f"target_link_libraries(with_{name} vtkpress::{name})\n"
            for name in targets
        )
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    for name in targets:
        assert_writes_the_minimal_file(tmp_path / f"build/with_{name}", tmp_path)


def test_find_package_with_mpi_and_hdf5(tmp_path, prefix):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(solver C)\nfind_package(vtkpress REQUIRED)\n"
        f"add_executable(heat {ROOT}/examples/heat_mpi.c)\n"
        "target_link_libraries(heat vtkpress::mpi_hdf5)\n"
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    steps = []
    for ranks in [1, 3]:
        run(ROOT / "scripts/mpirun", ranks, "build/heat", cwd=tmp_path)
        steps += read("vtk", [tmp_path / "heat_000004.vti"])
    temperature = steps[0]["point"]["temperature"]
    assert 0 < temperature.mean() < temperature.max() == 1
    assert_has(steps[1], steps[0])


def test_pkg_config_as_cpp(tmp_path, prefix):
    need_programs("pkg-config", "c++")
    folder = next(prefix.rglob("vtkpress.pc")).parent
    flags = run(
        "pkg-config", "--cflags", "--libs", "vtkpress", env={"PKG_CONFIG_PATH": str(folder)}
    )
    run(
        "c++",
        "-x",
        "c++",
        ROOT / "examples/minimal.c",
        *flags.stdout.decode().split(),
        "-o",
        tmp_path / "solver",
    )
    assert_writes_the_minimal_file(
        tmp_path / "solver", tmp_path, LD_LIBRARY_PATH=str(folder.parent)
    )


def test_the_shared_library_exports_just_what_the_header_declares():
    header = (ROOT / "include/vtkpress/vtkpress.h").read_text()
    symbols = run("nm", "-D", "--defined-only", BUILD / "lib/libvtkpress.so").stdout.decode()
    assert sorted(re.findall(r"(\S+)$", symbols, re.M)) == sorted(
        re.findall(r"^VTKP_API .*?(\w+)\(", header, re.M)
    )


def test_modules_depend_one_way():
    rows = [
        ["base"],
        ["array", "io"],
        ["deflate"],
        ["codec"],
        ["block"],
        ["dataset"],
        ["write", "read"],
        ["series", "convert"],
        ["mpi", "hdf5"],
        ["mpi_hdf5", "cli"],
    ]
    rank = {module: row for row, modules in enumerate(rows) for module in modules}
    for path in (ROOT / "src").rglob("*.[ch]"):
        module = path.relative_to(ROOT / "src").parts[0]
        for used in re.findall(r'#include "(\w+)/', path.read_text()):
            assert used == module or rank[used] < rank[module], path


@pytest.mark.parametrize(
    "suite, parts, row",
    [
        ("codec", "", "noise_10000x3.f32,"),
        ("write", "plain,codecs,threads,serial,layouts,corpus,zlib-scaling", "noise_10000x3.f32,"),
        ("read", "cube", "cube,vtkpress,"),
        ("lossy", "", "means,fast,1,"),
        ("insitu", "modes,choice,saving,estimate", "modes,async throttled,"),
        ("hdf5", "arrays,tiled,cube", "tiled,noise_10000x3.f32,"),
        ("mpi", "balanced-lossy", "balanced-lossy,predicted and ordered,"),
    ],
)
def test_the_benchmark_runs(tmp_path, suite, parts, row):
    places(10000, "float32").tofile(tmp_path / "noise_10000x3.f32")
    program = [BUILD / "bin/vtkpress-bench", suite]
    if suite in ("mpi", "hdf5"):
        need_function(f"{suite}_write", suite)
    if suite == "mpi":
        program = [ROOT / "scripts/mpirun", 2, BUILD / "bin/vtkpress-bench-mpi"]
    rows = run(
        *program,
        "--size",
        32,
        "--runs",
        1,
        "--csv",
        "--corpus",
        tmp_path,
        "--dir",
        tmp_path,
        "--only",
        parts,
    ).stdout.decode()
    assert row in rows and "nan" not in rows
    assert [path.name for path in tmp_path.iterdir()] == ["noise_10000x3.f32"]
