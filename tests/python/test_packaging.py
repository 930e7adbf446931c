"""Outside programs build and run through each way of getting the library."""
import re
import shutil
import tarfile

import pytest

from environment import BUILD, ROOT, lacking, need_programs, run
from readers import assert_has, interpreter_of, read

MINIMAL = ROOT / "examples/minimal.c"
LINKAGES = ["vtkpress", "static", "shared"]
FIND = "find_package(vtkpress 1.0 REQUIRED)\n"
ONLY_ZLIB = [f"-DVTKP_WITH_{name}=OFF" for name in ["LIBDEFLATE", "LZ4", "LZMA", "ZFP", "EXPAT"]]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    with tarfile.open(next(folder.glob("vtkpress-*.tar.gz"))) as archive:
        archive.extractall(folder / "moved")
    return next((folder / "moved").iterdir())


@pytest.fixture(params=["installed", "unpacked"])
def prefix(request):
    return request.getfixturevalue(request.param)


def need_add_on(name):
    if not (BUILD / f"lib/libvtkpress_{name}.a").exists():
        lacking(f"what vtkpress::{name} needs")


def assert_writes_the_minimal_file(program, is_shared, **variables):
    folder = program.parent
    run(BUILD / "bin/example-minimal", cwd=folder)
    expected = (folder / "minimal.vti").read_bytes()
    (folder / "minimal.vti").unlink()
    run(program, cwd=folder, env=variables)
    assert (folder / "minimal.vti").read_bytes() == expected
    assert (b"[libvtkpress.so.1]" in run("readelf", "-d", program).stdout) == is_shared


def build_project(folder, languages, text, *arguments, status=0):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(solver {languages})\n{text}"
    )
    result = run("cmake", "-S", folder, "-B", folder / "build", *arguments, status=status)
    if status == 0:
        run("cmake", "--build", folder / "build", "-j2")
    return result


def program(name, source, library):
    return f"add_executable({name} {source})\ntarget_link_libraries({name} vtkpress::{library})\n"


def minimal_programs(folder, suffixes):
    """Returns the CMake text, and whether each program is to be linked with the shared library."""
    for suffix in suffixes:
        shutil.copy(MINIMAL, folder / f"minimal.{suffix}")
    cases = [(f"{suffix}_{name}", suffix, name) for suffix in suffixes for name in LINKAGES]
    text = "".join(program(target, f"minimal.{suffix}", name) for target, suffix, name in cases)
    return text, {folder / "build" / target: name == "shared" for target, _, name in cases}


@pytest.mark.parametrize("language, suffix", [("C", "c"), ("CXX", "cpp")])
def test_find_package(tmp_path, prefix, language, suffix):
    text, programs = minimal_programs(tmp_path, [suffix])
    build_project(tmp_path, language, FIND + text, f"-DCMAKE_PREFIX_PATH={prefix}")
    for path, is_shared in programs.items():
        assert_writes_the_minimal_file(path, is_shared)


def flags_of(prefix, *words):
    need_programs("pkg-config")
    folder = next(prefix.rglob("vtkpress.pc")).parent
    found = run("pkg-config", "--cflags", "--libs", *words, env={"PKG_CONFIG_PATH": str(folder)})
    return [*found.stdout.decode().split(), f"-Wl,-rpath,{folder.parent}"]


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_pkg_config(tmp_path, prefix, compiler, language):
    for words, linking, is_shared in [
        (["vtkpress"], [], True),
        (["vtkpress-static"], [], False),
        (["--static", "vtkpress"], ["-static"], False),
    ]:
        solver = tmp_path / "solver"
        run(compiler, "-x", language, MINIMAL, *flags_of(prefix, *words), *linking, "-o", solver)
        assert_writes_the_minimal_file(solver, is_shared)


def test_every_header_is_installed(prefix):
    need_add_on("mpi_hdf5")
    for header in (ROOT / "include/vtkpress").rglob("*.*"):
        assert (prefix / header.relative_to(ROOT)).read_bytes() == header.read_bytes()


def test_the_archive_has_the_command_and_its_page(tmp_path, unpacked):
    need_add_on("hdf5")
    out = tmp_path / "a.vtkhdf"
    run(unpacked / "bin/vtkpress", "pack", "-", out, "--type=u8", "--dims=2,2,2", input=b"abcdefgh")
    assert read("h5py", [out])[0]["point"]["values"].tobytes() == b"abcdefgh"
    assert (unpacked / "share/man/man1/vtkpress.1").stat().st_size > 0


def test_the_plugin_is_installed(tmp_path, prefix):
    (plugin,) = prefix.rglob("hdf5/plugin/*")
    check = [ROOT / "tests/python/through_plugin.py", "floats_keep_the_bound"]
    run(interpreter_of("h5py"), *check, cwd=tmp_path, env={"HDF5_PLUGIN_PATH": str(plugin.parent)})


def test_fetch_content_with_only_zlib_leaves_the_parent_alone(tmp_path):
    need_programs("git")
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in [["init"], ["add", "."], ["commit", "-m", "all"], ["tag", "wanted"]]:
        run(*git, *words)
    text, programs = minimal_programs(tmp_path, ["c", "cpp"])
    fetch = (
        "enable_testing()\ninclude(FetchContent)\n"
        f"FetchContent_Declare(vtkpress GIT_REPOSITORY file://{origin} GIT_TAG wanted)\n"
        "FetchContent_MakeAvailable(vtkpress)\n"
    )
    build_project(tmp_path, "C CXX", fetch + text, *ONLY_ZLIB, "-DCMAKE_C_FLAGS=-ffast-math")
    for path, is_shared in programs.items():
        assert_writes_the_minimal_file(path, is_shared)

    build = tmp_path / "build"
    needed = run("readelf", "-d", next(build.rglob("libvtkpress.so"))).stdout
    assert b"omp" in needed and not any(name in needed for name in [b"deflate", b"lz4", b"expat"])
    assert b"Total Tests: 0" in run("ctest", "-N", cwd=build).stdout
    assert {path.name for path in build.rglob("*.a")} == {"libvtkpress.a"}
    flags = (build / "CMakeFiles/c_static.dir/flags.make").read_text().splitlines()
    assert {"C_FLAGS = -ffast-math", "C_DEFINES = "} <= set(flags)
    cache = (build / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not any(f"\n{name}" in cache for name in ["MPI_", "HDF5_", "CMAKE_Fortran", "CPACK_"])
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_a_missing_component_is_named(tmp_path, installed):
    text = "find_package(vtkpress REQUIRED COMPONENTS static nonsense)\n"
    result = build_project(tmp_path, "C", text, f"-DCMAKE_PREFIX_PATH={installed}", status=1)
    assert b"built without 'nonsense'" in result.stderr


def own_libraries_of(program):
    return re.findall(r"\[(libvtkpress\w*)\.so", run("readelf", "-d", program).stdout.decode())


def test_find_package_with_mpi_and_hdf5(tmp_path, installed):
    need_add_on("mpi_hdf5")
    source = ROOT / "examples/heat_mpi.c"
    text = program("heat", source, "mpi_hdf5") + program("shared", source, "mpi_hdf5_shared")
    build_project(tmp_path, "C", FIND + text, f"-DCMAKE_PREFIX_PATH={installed}")
    assert not own_libraries_of(tmp_path / "build/heat")
    assert "libvtkpress_mpi_shared" in own_libraries_of(tmp_path / "build/shared")
    steps = []
    for ranks, name in [(1, "heat"), (3, "heat"), (2, "shared")]:
        run(ROOT / "scripts/mpirun", ranks, f"build/{name}", cwd=tmp_path)
        steps += read("vtk", [tmp_path / "heat_000004.vti"])
        (tmp_path / "heat_000004.vti").unlink()
    temperature = steps[0]["point"]["temperature"]
    assert 0 < temperature.mean() < temperature.max() == 1
    assert_has(steps[1:], [steps[0]] * 2)


@pytest.mark.parametrize("name", ["hdf5", "mpi", "mpi_hdf5"])
def test_pkg_config_links_an_add_on_statically_unless_asked(tmp_path, prefix, name):
    need_add_on(name)
    call = f"vtkp_{name}_series_create(NULL, {'MPI_COMM_NULL, ' * ('mpi' in name)}NULL, NULL)"
    (tmp_path / "solver.c").write_text(
        f"#include <vtkpress/{name}.h>\n"
        f"int main(void) {{ return {call} != VTKP_ERROR_ARGUMENT; }}\n"
    )
    package = f"vtkpress-{name.replace('_', '-')}"
    assert f"-lvtkpress_{name}" in flags_of(prefix, package)  # Makefiles have copies of this.
    for suffix, needed in [("", []), ("-shared", [f"libvtkpress_{name}_shared"])]:
        run("cc", "solver.c", *flags_of(prefix, package + suffix), cwd=tmp_path)
        run("./a.out", cwd=tmp_path)
        assert own_libraries_of(tmp_path / "a.out")[:1] == needed


@pytest.mark.parametrize("package", ["vtkpress-mpi", "vtkpress-mpi-shared"])
def test_links_and_streams_come_with_the_mpi_add_on(tmp_path, installed, package):
    need_add_on("mpi")
    run("cc", ROOT / "examples/halo_mpi.c", *flags_of(installed, package), "-lm", cwd=tmp_path)
    assert b"usage" in run("./a.out", cwd=tmp_path, status=2).stderr


def test_find_package_from_fortran_alone(tmp_path, installed):
    need_add_on("fortran")
    text = FIND + program("plume", ROOT / "examples/plume.f90", "fortran")
    build_project(tmp_path, "Fortran", text, f"-DCMAKE_PREFIX_PATH={installed}")
    run("build/plume", cwd=tmp_path)
    assert (tmp_path / "tracers.vtp").exists()


def test_pkg_config_for_fortran_with_mpi(tmp_path, installed):
    need_add_on("mpi_fortran")
    sources = [ROOT / f"tests/fortran/{name}.f90" for name in ["checks", "ranks"]]
    run("mpifort", *sources, *flags_of(installed, "vtkpress-mpi-fortran"), cwd=tmp_path)
    run(ROOT / "scripts/mpirun", 2, "./a.out", cwd=tmp_path)
