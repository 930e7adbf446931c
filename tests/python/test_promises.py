"""What earlier releases promised still holds. Nothing under tests/releases/ may change to pass."""
import importlib.util
import os
import re
import shutil
import sys

import numpy as np
import pytest

import models
from cpp_names import uses_of
from environment import BUILD, ROOT, lacking, need_programs, run
from promises import (
    IN_PLACE,
    contents,
    exported_symbols,
    installed_names,
    interface,
    kept_files,
    python_interface,
)
from readers import interpreter_of, read
from test_packaging import flags_of, installed, need_add_on  # noqa: F401
from test_reader import DATASETS, assert_loads_as_in_vtk

RELEASES = sorted(path for path in (ROOT / "tests/releases").iterdir() if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def each_kept(pattern):
    paths = sorted(ROOT.glob(f"tests/releases/*/{pattern}"))
    return pytest.mark.parametrize("path", paths, ids=lambda path: "-".join(path.parts[-3:]))


def lines_of(path):
    lines = path.read_text().splitlines()
    assert lines
    return set(lines)


def test_the_shared_library_exports_what_is_listed_and_declared():
    header = (ROOT / "include/vtkpress/vtkpress.h").read_text()
    listed = set().union(*(lines_of(release / "symbols.txt") for release in RELEASES))
    declared = re.findall(r"^VTKP_API .*?(\w+)\(", header, re.M)
    assert exported_symbols() == sorted(declared)
    assert listed <= set(declared)
    assert all(name.startswith("vtkp_") for name in declared)
    assert b"[libvtkpress.so.1]" in run("readelf", "-d", BUILD / "lib/libvtkpress.so").stdout


@each_kept("add-on-symbols.txt")
def test_nothing_is_gone_from_the_shared_add_ons(path):
    listed = [line.split() for line in lines_of(path)]
    for soname in {soname for soname, _ in listed}:
        if not (BUILD / "lib" / soname).exists():
            lacking(f"what {soname} needs")
        assert {name for own, name in listed if own == soname} <= set(exported_symbols(soname))
        assert f"soname: [{soname}]".encode() in run("readelf", "-d", BUILD / "lib" / soname).stdout


@each_kept("installed.txt")
def test_nothing_is_gone_from_a_full_build(path):
    need_add_on("mpi_hdf5_fortran")
    assert lines_of(path) - set(installed_names()) == set()


@each_kept("cpp.txt")
def test_no_name_is_gone_from_cpp(path):
    need_programs("c++")
    source = uses_of(lines_of(path)).encode()
    run("c++", "-std=c++17", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-", input=source)


@each_kept("python.txt")
def test_nothing_is_gone_from_python(path):
    interpreter_of("h5py")
    assert lines_of(path) - set(python_interface()) == set()


@each_release
def test_nothing_is_gone_from_the_interface(release):
    assert lines_of(release / "interface.txt") - set(interface(with_prefixes=True)) == set()


@each_release
def test_kept_files_hold_what_they_held(release):
    for path in kept_files(release):
        run(BUILD / "bin/vtkpress", "check", path)
    found = {line for path in kept_files(release) for line in contents(path)}
    assert lines_of(release / "contents.txt") - found == set()


@each_release
def test_kept_files_read_as_in_vtk(tmp_path, release):
    paths = [path for path in kept_files(release) if re.fullmatch(DATASETS, path.name)]
    assert_loads_as_in_vtk("vtk", paths, tmp_path)


@each_kept("files/*.pvd")
def test_a_kept_pvd_can_be_continued(tmp_path, path):
    name = path.stem
    for file in path.parent.glob(f"{name}*"):
        shutil.copy(file, tmp_path)
    lib = models.library("")
    image = lib.image_create([3, 2, 1], None, None)
    lib.add_point_array(image, "p", np.full(6, -1.0))
    series = lib.series_restart(tmp_path / f"{name}.pvd", 3)
    lib.series_write(series, image, 3)
    lib.series_close(series)
    files = re.findall(r'file="(.*?)"', (tmp_path / f"{name}.pvd").read_text())
    steps = read("vtk", [tmp_path / file for file in files])
    assert [step["field"]["TimeValue"][0] for step in steps] == [0.1, 2.5, 3]
    assert [step["point"]["p"][0] > 0 for step in steps] == [True, True, False]


@each_kept("programs/*.sh")
def test_kept_scripts_run(tmp_path, path):
    if "vtkhdf" in path.read_text():
        need_add_on("hdf5")
    run("sh", path, cwd=tmp_path, env={"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})


def launcher(is_parallel):
    return [ROOT / "scripts/mpirun", 3] if is_parallel else []


@each_kept("programs/*.py")
def test_kept_python_programs_run(tmp_path, path):
    modules = re.findall(r"^ *(?:import|from) (\w+)", path.read_text(), re.M)
    for module in set(modules) - {"vtkpress"}:
        if not importlib.util.find_spec(module):
            lacking(f"the Python module {module}")
    is_parallel = "mpi4py" in modules
    need_add_on("mpi_hdf5" if is_parallel else "hdf5")
    # Through mpi4py, a failure on one rank ends them all.
    python = [sys.executable, "-B", *["-m", "mpi4py"] * is_parallel]
    run(*launcher(is_parallel), *python, path, cwd=tmp_path, env=IN_PLACE)


CPP = ["c++", "-std=c++17", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
COMPILERS = {".c": ["cc"], ".cpp": CPP, ".f90": ["gfortran"]}
ADD_ON_OF = {name: name for name in ["mpi_hdf5", "mpi", "hdf5", "particles"]}
ADD_ON_OF |= {"link": "mpi", "stream": "mpi"}


def add_ons_of(source):
    """Those whose headers it includes, or whose modules it uses."""
    names = re.findall(r"(?:#include <vtkpress/|use vtkpress_)(\w+)", source.read_text())
    add_ons = sorted({ADD_ON_OF[name] for name in names if name != "vtkpress"})
    if source.suffix == ".f90":
        return [f"{name}_fortran" for name in add_ons] + ["fortran"]
    return add_ons


@each_kept("programs/*.[cf]*")
def test_a_program_written_against_a_release_still_works(tmp_path, installed, path):  # noqa: F811
    add_ons, compiler = add_ons_of(path), COMPILERS[path.suffix]
    for name in add_ons:
        need_add_on(name)
    is_parallel = any("mpi" in name for name in add_ons)
    if is_parallel and path.suffix == ".f90":
        compiler = ["mpifort"]
    packages = [f"vtkpress-{name.replace('_', '-')}" for name in add_ons] or ["vtkpress"]
    run(*compiler, path, *flags_of(installed, *packages), "-lm", cwd=tmp_path)
    run(*launcher(is_parallel), "./a.out", cwd=tmp_path)


def header_of(release):
    """The release's vtkpress.h, made again from its lists."""
    lines, symbols = sorted(lines_of(release / "interface.txt")), lines_of(release / "symbols.txt")
    callbacks = [line for line in lines if "_fn)(" in line]
    functions = [line for line in lines if set(re.findall(r"^[\w *]*?(\w+)\(", line)) & symbols]
    assert len(functions) == len(symbols)
    types = set(re.findall(r"\b(vtkp_\w+) \*", " ".join(functions)))
    declarations = [
        *(f"typedef struct {name} {name}" for name in types),
        *(f"enum {{ {line} }}" for line in lines if line.startswith("VTKP_")),
        *(line for line in lines if line.startswith("struct ")),
        *(f"typedef {line}" for line in callbacks),
        *(f"LINKAGE {line}" for line in functions),
    ]
    return (
        "#include <stddef.h>\n#include <stdint.h>\n"
        '#ifdef __cplusplus\n#define LINKAGE extern "C"\n#else\n#define LINKAGE\n#endif\n'
    ) + "".join(f"{declaration};\n" for declaration in declarations)


@each_release
def test_programs_that_were_linked_against_a_release_run_with_this_library(tmp_path, release):
    """They are built with nothing of today's: a library of empty functions stands for the
    release's. Each asks the loader for all of its symbols at once."""
    symbols = sorted(lines_of(release / "symbols.txt"))
    (tmp_path / "vtkpress").mkdir()
    (tmp_path / "vtkpress/vtkpress.h").write_text(header_of(release))
    (tmp_path / "empty.c").write_text("".join(f"void {name}(void) {{}}\n" for name in symbols))
    table = f"void (*const every_symbol[])(void) = {{ {', '.join(symbols)} }};\n"
    (tmp_path / "all.c").write_text("".join(f"void {name}(void);\n" for name in symbols) + table)
    shared = "-shared -fPIC -Wl,-soname,libvtkpress.so.1 -o libvtkpress.so".split()
    run("cc", "empty.c", *shared, cwd=tmp_path)
    run("cc", "-c", "-fPIC", "all.c", cwd=tmp_path)
    sources = [
        path
        for earlier in RELEASES[: RELEASES.index(release) + 1]
        for path in earlier.glob("programs/*.c*")
        if re.findall(r"<vtkpress/(.*)>", path.read_text()) == ["vtkpress.h"]
    ]
    assert sources
    for source in sources:
        linking = ["all.o", "-L.", "-lvtkpress", "-lm", "-Wl,-z,now"]
        run(*COMPILERS[source.suffix], "-I.", source, *linking, cwd=tmp_path)
        run("./a.out", cwd=tmp_path, env={"LD_LIBRARY_PATH": str(BUILD / "lib")})


def test_fast_gives_the_recorded_bytes(tmp_path):
    """A better encoder may change them; then record what build/tests/hashes prints."""
    found = run(BUILD / "tests/hashes", cwd=tmp_path).stdout.decode()
    assert found.splitlines() == (ROOT / "tests/cross/hashes.txt").read_text().splitlines()
