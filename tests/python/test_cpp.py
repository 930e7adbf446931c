"""What C++ programs write, as real readers see it, and what compilers make of the header."""
import collections
import json
import re

import numpy as np
import pytest

from environment import BUILD, ROOT, lacking, need_programs, run
from readers import VTK_READERS, assert_has, assert_read, interpreter_of, read

CORNERS = np.float64([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
INCLUDE = f"-I{ROOT / 'include'}"


def built(path):
    if not (BUILD / path).exists():
        lacking("g++, and expat, MPI and HDF5")
    return BUILD / path


def counting(count, dtype="float32"):
    return np.arange(count, dtype=dtype)


def types_model():
    names = "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8 i8 u8 u1".split()
    pairs, rows = np.float32([[1, 2], [3, 4]]), np.float64([[1, 2, 3], [4, 5, 6]])
    arrays = {str(number): np.array([1, 2], name) for number, name in enumerate(names)}
    arrays.update(flags=np.uint8([1, 0]), materials=np.int16([-1, 7]), rows=rows, C=rows)
    arrays.update(waves=pairs, own=pairs, pointer=pairs, span=rows[1, :2])
    return {"point": {**arrays, "tensors": np.int16([[1, 2, 3, 4], [5, 6, 7, 8]])}}


def views_model():
    ghosted, inner = counting(120).reshape(4, 5, 6), counting(24)
    interior = ghosted[1:-1, 1:-1, 1:-1].ravel()
    return {
        "origin": [1, 2, 3],
        "spacing": [0.5, 0.25, 2],
        "direction": [0, -1, 0, 1, 0, 0, 0, 0, 1],
        "cell": {"tuples": inner.reshape(6, 4)},
        "point": {
            "interior": interior,
            "interior pairs": np.column_stack([2 * interior, 2 * interior + 1]),
            "box": ghosted[1:3, :3, 2:].ravel(),
            "z fastest": inner.reshape(4, 3, 2).T.ravel(),
            "backwards": inner[::-1],
            "separate": np.column_stack([inner, inner + 100]),
            "padded": np.column_stack([interior, ghosted[:2, :3, :4].ravel(), 0 * inner]),
            "by tuple": np.column_stack([inner / 2, np.full(24, -1.0)]),
            "by block": counting(48, "int32").reshape(24, 2),
        },
    }


@pytest.mark.parametrize("reader", VTK_READERS)
def test_every_view_and_kind_of_file(tmp_path, reader):
    run(built("tests/cpp/test_cpp_files"), cwd=tmp_path)
    rows = [{"cell": {"row": 4 * row + counting(4)}} for row in range(3)]
    both = {"extent": [0, 4, 0, 2, 0, 0], "cell": {"row": counting(8)}}
    tetras = {
        "points": CORNERS,
        "cells": [[10, [0, 1, 2, 3]], [10, [1, 2, 3, 4]]],
        "point": {"place <&>": np.float32(CORNERS)},
        "cell": {"names": ["a", "b"]},
        "field": {"notes": ["one", "", " two"], "TimeValue": np.float64([2.5])},
        "component names": {"place <&> 0": "up"},
        "active": {"point Vectors": "place <&>"},
    }
    expectations = {
        "types.vti": types_model(),
        "views.vti": views_model(),
        "plane.vti": {"point": {"inside": counting(24).reshape(4, 6)[1:-1, 1:-1].ravel()}},
        "particles.vtp": {
            "points": CORNERS[[1, 4]],
            "cells": [[1, [0]], [1, [1]]],
            "point": {"id": np.int32([5, 6]), "velocity": 1 + counting(6).reshape(2, 3)},
        },
        "new/folder/tetras.vtu": tetras,
        "reloaded.vtu": tetras,
        "mixed.vtu": {
            "cells": [[42, [0, 1, 2, 3]], [5, [1, 2, 4]]],
            "faces": [[[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]],
        },
        "surface.vtp": {"cells": [[3, [0, 4]], [9, [0, 1, 2, 3]], [5, [1, 2, 4]]]},
        "axes.vtr": {"axes": [counting(4), np.zeros(1), 5 + counting(3)]},
        "curve.vts": {"points": CORNERS},
        "rows.pvti": both,
        "whole.pvti": both,
        "blocks.vtm": {"blocks": [["rows", both]]},
        "tree.vtm": {"blocks": [["both", {"blocks": [["south", rows[0]], [None, rows[1]]]}]]},
        "levels/levels_box1.vti": {"spacing": [0.5] * 3, **rows[1]},
        "steps_000001.vti": rows[2],
        "converted.vti": rows[0],
        "own.vti": {"point": {"appended": counting(4), "inline": counting(4, "int16")}},
    }
    if reader == "paraview":
        expectations["steps.pvd"] = {"times": [1, 2, 7]}
    assert_read(reader, {tmp_path / name: model for name, model in expectations.items()})


def test_writes_end_although_their_owners_have_died(tmp_path):
    run(built("tests/cpp/test_cpp_owners"), cwd=tmp_path)
    firsts = {"kept.vti": 3, "order.vti": -119, "at_exit.vti": 7}
    numbers = counting(20000, "int32")
    models = {tmp_path / name: {"point": {"a": numbers + first}} for name, first in firsts.items()}
    assert_read("vtk", models)


def test_hdf5_and_two_ranks(tmp_path):
    run(ROOT / "scripts/mpirun", 2, built("tests/cpp/test_cpp_mpi_hdf5"), cwd=tmp_path)
    numbers = counting(8, "int32")
    models = {
        "alone.vtkhdf": numbers[:4] + 100,
        "converted.vtkhdf": numbers[:4] + 100,
        "shared.vti": numbers,
        "shared.vtkhdf": numbers,
        "ranks_000003.vti": numbers + 300,
        "forwarded_000000.vti": numbers[:4] + 200,
    }
    cells = {tmp_path / name: {"cell": {"number": model}} for name, model in models.items()}
    assert_read("current-vtk", cells)
    listing = "import h5py; print({k: v[()].tolist() for k, v in h5py.File('own.h5').items()})"
    found = run(interpreter_of("h5py"), "-c", listing, cwd=tmp_path).stdout.decode()
    assert found.strip() == str({"table": counting(6).reshape(2, 3).tolist()})


def test_the_example_turns_its_dye_and_tracers(tmp_path):
    report = run(built("bin/example-vortex"), cwd=tmp_path).stdout.decode()
    (_, fluid), (_, tracers) = read("vtk", [tmp_path / "vortex_000003.vtm"])[0]["blocks"]
    y, x = np.indices((64, 64)).reshape(2, -1) * (1 / 63)
    np.testing.assert_allclose(fluid["point"]["wind"].T, [0.5 - y, x - 0.5, 0 * x], atol=1e-15)
    turn = (1 + 1j / 252) ** 400
    places = 0.5 + 0.5j + 0.05 * np.arange(8) * turn
    np.testing.assert_allclose(tracers["points"].T, [places.real, places.imag, np.zeros(8)])
    assert_has(tracers["point"], {"id": counting(8, "int32")})
    peak = fluid["point"]["dye"].argmax()
    assert abs(x[peak] + 1j * y[peak] - (0.5 + 0.5j + 0.25 * turn)) < 0.03
    assert report.split()[-2:] == [f"{x[peak]:g}", f"{y[peak]:g}"]


WARNINGS = """-Werror -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef
-Wcast-qual -Wdouble-promotion -Wnon-virtual-dtor -Wold-style-cast -Wzero-as-null-pointer-constant
-Wextra-semi""".split()


# The build itself has compiled them with its compiler as C++17.
@pytest.mark.parametrize("compiler, standard", [("g++", 20), ("clang++", 17), ("clang++", 20)])
def test_the_header_gives_no_warning(compiler, standard):
    need_programs(compiler)
    built("tests/cpp/test_cpp_mpi_hdf5")
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    (command,) = [entry["command"] for entry in commands if entry["file"].endswith("mpi_hdf5.cpp")]
    flags = re.findall(r"-D\w+_SKIP_MPICXX|-isystem \S+", command)
    # As one unit, they take the time of one. Between them, they use every template.
    tests = "".join(
        f'#define main main_of_{path.stem}\n#include "{path}"\n#undef main\n'
        for path in sorted((ROOT / "tests/cpp").glob("*.cpp"))
    )
    words = [f"-std=c++{standard}", *WARNINGS, INCLUDE, *" ".join(flags).split(), "-fsyntax-only"]
    run(compiler, *words, "-xc++", "-", input=tests.encode())


def test_the_header_compiles_after_the_macros_of_qt_and_x11():
    need_programs("g++")
    macros = "emit= signals=public slots= foreach=for Status=int Bool=int None=0 Success=0".split()
    words = ["-std=c++17", *(f"-D{macro}" for macro in macros), INCLUDE, "-fsyntax-only"]
    run("g++", *words, "-xc++", "-", input=b"#include <vtkpress/vtkpress.hpp>")


SURROUNDINGS = """#include <list>
#include <vtkpress/vtkpress.hpp>
using namespace vtkpress;
using std::vector;
struct Point { double x, y, z; };
struct Wide { float x, y, z, w; };
template <> struct vtkpress::Element<Wide> : TupleOf<float, 3> {};
template <class T> T &named();
template <class T> T temporary();
"""
# A compiler reports each instance of a template once, so the lines differ in their types.
MISTAKES = {
    'd.add_point_array("a", vector<double>(3))': "a temporary cannot be borrowed",
    'd.add_point_array("a", std::move(named<vector<float>>()))': "a temporary cannot be borrowed",
    "view(temporary<const vector<int>>())": "a temporary cannot be borrowed",
    "view(std::array<const int, 2>{ 1, 2 })": "a temporary cannot be borrowed",
    "interior(vector<short>(27), { 1, 1, 1 }, 1)": "a temporary cannot be borrowed",
    "member(vector<Point>(2), &Point::x)": "a temporary cannot be borrowed",
    "padded(vector<long>(2), 3)": "a temporary cannot be borrowed",
    "owned(named<vector<double>>())": "moved or copied into it",
    "view(named<vector<long double>>())": "values must be",
    "view(named<vector<Point>>())": "values must be",
    "view(named<std::string>())": "values must be",
    "view(named<vector<vector<double>>>())": "values must be",
    "view(named<vector<Wide>>())": "components and nothing else",
    "view(named<std::list<double>>())": "no contiguous container",
    "view(named<vector<bool>>())": "no contiguous container",
    'd.add_point_array("a", named<double *>())': "for a pointer, use packed()",
    "packed(named<double[2][3][4]>(), 24)": "needs the number of components",
    "packed(named<const float (*)[4]>(), 8)": "needs the number of components",
    "strided(named<int (*)[3]>(), { 2, 3, 1 }, { 12, 4, 0 })": "needs the number of components",
    "d.set_cells_of_type(VTKP_LINE, named<vector<double>>())": "integers of 32 or 64 bits",
    "d.set_faces(named<vector<int16_t>>())": "integers of 32 or 64 bits",
    "separate(named<vector<float>>(), named<vector<double>>())": "must have one type",
    "s.read(named<const vector<double>>())": "nothing can be read into",
    "s.read(padded(named<vector<float>>(), 3))": "nothing can be read into",
    "s.read(named<bool[2]>())": "read into uint8_t",
    "computed(3, [n = 0](int64_t) mutable { return n++; })": "must not be mutable",
    "computed<float>(3, 1, [](int64_t, int64_t, double *) {})": "T *values",
    "c.set_progress([](int64_t, int64_t) { return false; })": "cancels by throwing",
    "ImageData(c, { 1.5, 2, 3 })": "must be integers",
    "ImageData(c, { 2, 3 })": "no matching",
    "UnstructuredGrid(c, named<vector<double>>())": "tuples(xyz, 3)",
    "PolyData(c, named<const float[6]>())": "tuples(xyz, 3)",
    "StructuredGrid(c, { 2, 1, 1 }, named<std::array<double, 6>>())": "tuples(xyz, 3)",
    "c.set_int(VTKP_OPT_ABS_ERROR, 0.5)": "Integer",
    'c.hdf5_write(d, "a.vtkhdf")': "vtkp_hdf5_write",
}


def errors_by_line(report, is_clang):
    """Clang names the user's line after an error within a template, and GCC before it."""
    errors, waiting, place = collections.defaultdict(str), "", None
    for line in report.splitlines():
        found = re.match(r"mistakes:(\d+):", line)
        place = int(found[1]) if found else place
        waiting += line if " error: " in line else ""
        if found or not is_clang:
            errors[place] += waiting
            waiting = ""
    return errors


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("g++", ["-fno-diagnostics-show-caret"]),
        ("clang++", ["-fno-caret-diagnostics", "-ferror-limit=0"]),
    ],
)
def test_mistakes_do_not_compile(compiler, flags):
    need_programs(compiler)
    source = f'{SURROUNDINGS}#line 1 "mistakes"\n' + "".join(
        f"void f{number}(Context &c, Dataset &d, LazyArray &s) {{ {mistake}; }}\n"
        for number, mistake in enumerate(MISTAKES)
    )
    words = [compiler, "-std=c++17", INCLUDE, "-fsyntax-only", *flags, "-xc++", "-"]
    report = run(*words, input=source.encode(), status=1, env={"LC_ALL": "C"}).stderr.decode()
    errors = errors_by_line(report, compiler == "clang++")
    for line, (mistake, cause) in enumerate(MISTAKES.items(), 1):
        assert cause in errors[line], mistake
