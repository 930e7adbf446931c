"""Other builds give the same bytes, the source keeps its layers, and the benchmarks run."""
import graphlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from binding import need_function
from environment import BUILD, ROOT, lacking, need_programs, run
from models import numbers, places
from readers import interpreter_of

ENCODER = [
    *(path for path in (ROOT / "src/deflate").rglob("*.c") if path.name != "avx512.c"),
    ROOT / "src/base/cpu.c",
    ROOT / "tests/cross/digests.c",
    ROOT / "tests/support/patterns.c",
]
OPTIONAL = ["OPENMP", "LIBDEFLATE", "LZ4", "LZMA", "ZFP", "EXPAT", "MPI", "HDF5", "FORTRAN"]
FLAGS = ["-std=c11", "-O2", *(f"-I{ROOT / name}" for name in ["include", "src", "tests/support"])]


@pytest.fixture(scope="module")
def digests():
    return run(BUILD / "tests/digests", "portable").stdout.splitlines()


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
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DVTKP_WITH_CXX=OFF",
        *(f"-DVTKP_WITH_{name}=OFF" for name in OPTIONAL),
    )
    run("cmake", "--build", folder, "-j2", "--target", "vtkpress_command", "vtkpress_plugin")
    return folder


@pytest.fixture(scope="module")
def bare_command(bare_build, tmp_path_factory):
    """A copy of the command, since serial_hdf5_build goes on to change the build."""
    return Path(shutil.copy(bare_build / "bin/vtkpress", tmp_path_factory.mktemp("command")))


@pytest.fixture(scope="module")
def serial_hdf5_build(bare_build, bare_command):
    """The bare build with HDF5 added. It asks for bare_command so that the copy is made first."""
    need_programs("h5cc")
    need_function("hdf5_write", "libhdf5-dev")
    run("cmake", bare_build, "-DVTKP_WITH_HDF5=ON")
    run("cmake", "--build", bare_build, "-j2", "--target", "vtkpress_command")
    return bare_build


def test_a_build_with_only_zlib_and_no_openmp_gives_the_same_files(bare_command, tmp_path):
    command = bare_command
    assert b"omp_get" not in command.read_bytes()
    pack = ["pack", "-", "/dev/stdout", "--type=i16", "--dims=100,100,100", "--threads=3"]
    values = (numbers("int16", 1000000) >> 9).tobytes()
    for options in [[], ["--level=6"], ["--encoding=base64"]]:
        is_same = (
            run(command, *pack, *options, input=values).stdout
            == run(BUILD / "bin/vtkpress", *pack, *options, input=values).stdout
        )
        assert is_same, options
    xml_file = ROOT / "tests/samples/pieces.vti"
    assert b"install libexpat1-dev" in run(command, "info", xml_file, status=1).stderr
    assert b"install libzfp-dev" in run(command, *pack, "--codec=zfp", status=1).stderr
    assert b"install liblz4-dev" in run(command, *pack, "--codec=lz4", status=1).stderr
    pack[2] = tmp_path / "a.vtkhdf"
    assert b"install libhdf5-dev" in run(command, *pack, status=1, input=values).stderr


@pytest.mark.parametrize(
    "threads, variable, team", [(3, "", 3), (0, "3", 3), (2, "3", 2), (1, "3", 1), (0, "1", 1)]
)
def test_a_build_without_openmp_has_threads_of_its_own(bare_command, threads, variable, team):
    """A pipe that nobody reads holds up the write, and with it the threads."""
    pack = ["pack", "-", "/dev/stdout", "--type=i32", "--dims=200,200,50", f"--threads={threads}"]
    variables = {**os.environ, "OMP_NUM_THREADS": variable}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [bare_command, *pack, "--encoding=inline", "--codec=none"]
    with subprocess.Popen(command, env=variables, **pipes) as writer:
        writer.stdin.write(numbers("int32", 2000000).tobytes())
        writer.stdin.close()
        writer.stdout.read(1 << 20)
        assert len(list(Path(f"/proc/{writer.pid}/task").iterdir())) == team
        writer.stdout.read()
    assert writer.returncode == 0


def test_the_plugin_needs_only_zlib_to_build(bare_build, tmp_path):
    check = [ROOT / "tests/python/through_plugin.py", "floats_keep_the_bound"]
    plugins = {"HDF5_PLUGIN_PATH": str(bare_build / "lib/hdf5/plugin")}
    run(interpreter_of("h5py"), *check, cwd=tmp_path, env=plugins)


def test_a_serial_hdf5_gives_the_same_file(serial_hdf5_build, tmp_path):
    assert b"mpi" not in run("ldd", serial_hdf5_build / "bin/vtkpress-hdf5").stdout
    values = (numbers("int16", 1000000) >> 9).tobytes()
    for name, build in [("serial", serial_hdf5_build), ("usual", BUILD)]:
        out = tmp_path / f"{name}.vtkhdf"
        run(build / "bin/vtkpress", "pack", "-", out, "--type=i16", "--dims=1000000", input=values)
    assert (tmp_path / "serial.vtkhdf").read_bytes() == out.read_bytes()


def test_packages_that_are_installed_after_a_first_configuring_are_found(tmp_path):
    """As when scripts/test follows scripts/demo on a fresh machine."""

    def choices(*arguments, **variables):
        words = ["cmake", "-S", ROOT, "-B", tmp_path, "-DVTKP_BUILD_TESTS=OFF", *arguments]
        result = run(*words, env=variables)
        assert b"Warning" not in result.stderr
        return dict(re.findall(r"vtkpress: (\w+) ([01])", result.stdout.decode()))

    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    need_programs("gfortran")
    hidden = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ["PROGRAM", "INCLUDE"]]
    cache = (BUILD / "CMakeCache.txt").read_text()
    zlib = re.search(r"^ZLIB_INCLUDE_DIR:.*", cache, re.M)[0]
    hidden += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", f"-D{zlib}", "-DCMAKE_MAKE_PROGRAM=make"]
    before = choices(*hidden, CC=shutil.which("cc"), FC="missing")
    after = choices("-UCMAKE_FIND_ROOT_PATH*")
    for name in ["MPI", "HDF5", "FORTRAN", "EXPAT"]:
        assert (before[name], after[name]) == ("0", "1"), name


def test_modules_depend_one_way():
    rows = [
        ["base"],
        ["array", "io"],
        ["deflate"],
        ["inflate"],
        ["codec"],
        ["filter", "parallel"],
        ["block"],
        ["context"],
        ["dataset"],
        ["xml"],
        ["write", "read"],
        ["series", "convert"],
        ["mpi", "hdf5", "fortran", "particles"],
        ["mpi_hdf5", "mpi_fortran", "hdf5_fortran", "particles_fortran", "cli"],
        ["mpi_hdf5_fortran"],
    ]
    rank = {module: row for row, modules in enumerate(rows) for module in modules}
    for path in (ROOT / "src").rglob("*.[ch]"):
        module = path.relative_to(ROOT / "src").parts[0]
        for used in re.findall(r'#include "(\w+)/', path.read_text()):
            assert used == module or rank[used] < rank[module], path


def test_no_two_types_or_inline_functions_have_the_same_name():
    """C allows it in separate files, but a debugger then shows the wrong one."""
    text = "".join(path.read_text() for path in (ROOT / "src").rglob("*.[ch]"))
    names = re.findall(r"^(?:struct|enum) (vtkp_\w+) {", text, re.M)
    names += re.findall(r"^VTKP_INLINE [^(]*\b(vtkp_\w+\()", text, re.M)
    assert {"vtkp_view", "vtkp_width("} <= set(names)
    assert {name for name in names if names.count(name) > 1} == set()


def test_no_files_call_each_other_in_a_circle():
    objects = list((BUILD / "src/CMakeFiles").rglob("*.c.o"))
    homes, needs = {}, {}
    for line in run("nm", "-A", *objects).stdout.decode().splitlines():
        path, kind, name = re.fullmatch(r".*\.dir/(.*)\.o:\w* +(\w) (.*)", line).groups()
        if kind == "T" and (ROOT / "src" / path).exists():
            homes[name] = path
        elif kind == "U":
            needs.setdefault(path, set()).add(name)
    calls = {path: {homes[name] for name in names & homes.keys()} for path, names in needs.items()}
    assert "block/queue.c" in calls["xml/framing.c"]
    graphlib.TopologicalSorter(calls).prepare()


def test_only_io_and_base_call_posix():
    """Whatever else the other modules take from the C library must be declared by ISO C alone."""
    libc = run("cc", "-print-file-name=libc.so.6").stdout.decode().strip()
    offered = set(re.findall(r" (\w+)@", run("nm", "-D", libc).stdout.decode()))
    headers = "".join(f"#include <{name}.h>\n" for name in "errno math stdio stdlib string".split())
    standard = run("cc", "-std=c11", "-E", "-", input=headers.encode()).stdout.decode()
    objects = [
        path
        for path in (BUILD / "src").rglob("*.c.o")
        if path.parent.name not in ("io", "base") and "CMakeFiles" in path.parts
    ]
    used = set(re.findall(r" U ([a-z]\w+)", run("nm", "-u", *objects).stdout.decode()))
    assert "strlen" in used and used & offered - set(re.findall(r"\w+", standard)) == set()


def test_a_build_is_timed_against_another(tmp_path):
    script = [sys.executable, ROOT / "scripts/bench_against.py", BUILD, "--build", BUILD]
    lines = run(*script, "--quick", "--rounds=1", "--only", "read", "pieces", "--dir", tmp_path)
    times = r" +[0-9.]+ +[0-9.]+ +([0-9.]+) +\1$"
    for case in ["read cube: vtkpress", "read pieces: open and read"]:
        assert re.search(f"^{case}{times}", lines.stdout.decode(), re.M)
    assert not list(tmp_path.iterdir())


def test_the_headline_figures_are_taken_against_another_build(tmp_path):
    places(10000, "float32").tofile(tmp_path / "noise_10000x3.f32")
    script = [sys.executable, ROOT / "scripts/bench_against.py", BUILD, "--build", BUILD]
    parts = ["encoder", "lossy", "tiled", "sync", "axes"]
    flags = ["--quick", "--cpu=portable", "--size=32", "--corpus", tmp_path, "--dir", tmp_path]
    tables = run(*script, *flags, "--headline", *parts).stdout.decode()
    assert all(f"[{part}]" in tables for part in parts) and "nan" not in tables
    # Both builds are the same one, so their sizes agree.
    assert re.search(r"^  geometric mean( +[0-9.]+){3} +([0-9.]+) +\2 +[0-9.]+$", tables, re.M)
    assert [path.name for path in tmp_path.iterdir()] == ["noise_10000x3.f32"]


def test_the_peers_are_timed_and_drawn(tmp_path):
    need_function("hdf5_write", "libhdf5-dev")
    places(10000, "float32").tofile(tmp_path / "noise_100x100x3.f32")
    script = [interpreter_of("current-h5py"), ROOT / "scripts/bench_peers.py", tmp_path]
    flags = ["--build", BUILD, "--earlier", BUILD, "--rounds=1", "--runs=1", "--dir", tmp_path]
    tables = run(*script, *flags, "--plot", tmp_path / "plot.png").stdout.decode()
    comparisons = tables.split("Delta against the others")[1].strip().splitlines()[2:]
    assert comparisons and all(re.search(r"(\| [0-9.,]+ +){3}\|$", row) for row in comparisons)
    assert {path.suffix for path in tmp_path.iterdir()} == {".f32", ".png"}


def test_builds_with_other_flags_are_not_compared(tmp_path):
    (tmp_path / "CMakeCache.txt").write_text("CMAKE_BUILD_TYPE:STRING=Other\n")
    script = [sys.executable, ROOT / "scripts/bench_against.py", tmp_path, "--build", BUILD]
    assert b"has CMAKE_BUILD_TYPE='Other'" in run(*script, status=1).stderr


@pytest.mark.parametrize(
    "suite, parts, row",
    [
        ("codec", "", "noise_10000x3.f32,"),
        ("write", "plain,codecs,threads,serial,layouts,corpus,zlib-scaling", "noise_10000x3.f32,"),
        ("write", "tiled,sync", "tiled,fast,"),
        ("write", "growth", "growth,10 MiB,"),
        ("read", "cube", "cube,vtkpress,"),
        ("lossy", "", "means,fast,1,"),
        ("insitu", "modes,choice,saving,estimate", "modes,async throttled,"),
        ("hdf5", "arrays,tiled,cube", "tiled,noise_10000x3.f32,"),
        ("hdf5", "exact", "means,delta,1,"),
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
