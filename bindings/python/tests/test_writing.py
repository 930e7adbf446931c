"""Every kind of dataset, and series, as VTK reads them."""

import copy
import errno
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from judges import CUBE, CUBE_FACES, DIMS, ROOT, TETRA_FACES, cells_of, contents, flat, need, noise
from judges import point_array, samples, values_of, vtk_read

import vtkpress
from vtkpress import _library


def points_of(data):
    return np.array(contents(data)["points"])


@pytest.mark.parametrize("kind", samples())
def test_arrays_roles_and_names_of_each_kind(kind):
    mesh = samples()[kind]
    mesh.time = 2.5
    vtkpress.write(Path(f"a.{kind}"), mesh)
    found = contents(vtk_read(f"a.{kind}"))
    in_order = flat if kind in ("vti", "vtr", "vts") else np.asarray
    assert found["Point", "p"] == ("float64", in_order(mesh.point_data["p"]).tolist(), [None], 0)
    u = in_order(mesh.point_data["u"]).tolist()
    assert found["Point", "u"] == ("float32", u, ["east", None, "up"], 1)
    assert found["Cell", "id"][:2] == ("int16", in_order(mesh.cell_data["id"]).tolist())
    field = [found["Field", name][1] for name in ("solver", "cycle", "TimeValue")]
    assert field == [["flöw <3>"], [7], [2.5]]
    for twin in (mesh, copy.deepcopy(mesh), pickle.loads(pickle.dumps(mesh))):
        assert vtkpress.to_bytes(twin) == Path(f"a.{kind}").read_bytes()


def test_a_time_for_one_file_and_a_dict_for_all_arrays():
    mesh = samples()["vtp"]
    mesh.field_data = {"TimeValue": np.float32(0.1)}
    vtkpress.write("a.vtp", mesh, time=3)
    vtkpress.write("b.vtp", mesh)
    assert contents(vtk_read("a.vtp"))["Field", "TimeValue"][1] == [3]
    found = vtkpress.read("b.vtp")
    assert found.time == np.float32(0.1) and contents(found.to_vtk()) == contents(vtk_read("b.vtp"))


def test_image_geometry():
    vtkpress.write("a.vti", samples()["vti"])
    image = vtk_read("a.vti")
    assert image.GetExtent() == (2, 6, -1, 2, 0, 2)
    assert image.GetPoint(0) == (2, 3, 3) and image.GetPoint(59) == (-1, 5, 7)
    vtkpress.write_image("a.vti", dims=(2, 2), spacing=0.25, origin=(1, 2))
    assert vtk_read("a.vti").GetPoint(3) == (1.25, 2.25, 0)


def test_grid_geometry():
    axes = [np.sort(noise(n)) for n in DIMS]
    grid = np.meshgrid(*axes, indexing="ij")
    expected = flat(np.stack(grid, axis=-1))
    vtkpress.write_rectilinear("a.vtr", *axes)
    assert np.array_equal(points_of(vtk_read("a.vtr")), expected)
    for given in [(grid,), (list(grid),), (np.stack(grid, axis=-1),), (expected, DIMS)]:
        vtkpress.write_structured("a.vts", *given)
        assert np.array_equal(points_of(vtk_read("a.vts")), expected)
    vtkpress.write_structured("a.vts", np.stack(grid, axis=-1)[:, :, 0, :2])
    assert np.array_equal(points_of(vtk_read("a.vts")), expected[:20] * (1, 1, 0))


def test_mixed_cells_and_polyhedra():
    vtkpress.write("a.vtu", samples()["vtu"])
    assert np.array_equal(points_of(vtk_read("a.vtu")), CUBE)
    assert cells_of(vtk_read("a.vtu")) == [
        (10, [0, 1, 3, 4]),
        (42, CUBE_FACES),
        (42, TETRA_FACES),
        (13, [0, 3, 1, 4, 7, 5]),
        (7, [0, 1, 2]),
        (7, [4, 5, 6, 7]),
    ]


@pytest.mark.parametrize("dtype", ["i4", "u8", ">i4", "u1"])
def test_each_form_of_cells(dtype):
    ids = np.array(CUBE_FACES, dtype)
    ends = np.arange(4, 25, 4).astype(dtype)
    for cells in [
        {"quad": ids},
        {"quad": np.asfortranarray(ids)},
        [(9, ids[:2]), ("quad", ids[2:].tolist()), ("tetra", [])],
        vtkpress.Cells("quad", ids.ravel(), ends),
        vtkpress.Cells(np.full(6, 9, dtype), ids),
        vtkpress.Cells([9] * 6, ids.ravel(), [0, *ends.tolist()]),
    ]:
        vtkpress.write_unstructured("a.vtu", tuple(CUBE.T), cells, cell_data={"c": range(6)})
        assert cells_of(vtk_read("a.vtu")) == [(9, face) for face in CUBE_FACES]


@pytest.mark.parametrize(
    "cells, error, words",
    [
        ({"tetra": [[0, 1, 2]]}, vtkpress.DataError, r"a.vtu: cell 0: 3 nodes, but type 10"),
        ({"line": [[0, 8]]}, vtkpress.DataError, "cell 0"),
        ({"line": [[0.0, 1.0]]}, TypeError, "connectivity must be integers"),
        ({"line": np.arange(4)}, ValueError, r"\(cells, nodes\), or offsets"),
        ({"tet": [[0, 1, 2, 3]]}, ValueError, "unknown cell type 'tet'"),
        ({"polyhedron": CUBE_FACES}, ValueError, "list of faces"),
        (CUBE_FACES, TypeError, "must say their type"),
    ],
)
def test_wrong_cells(cells, error, words):
    with pytest.raises(error, match=words):
        vtkpress.write_unstructured("a.vtu", CUBE, cells)


def test_polydata():
    vtkpress.write("a.vtp", samples()["vtp"])
    faces = [(9, face) for face in CUBE_FACES]
    lists = [(1, [0]), (2, [1, 2]), (4, [0, 1, 2]), *faces, (6, [0, 1, 3, 2])]
    assert cells_of(vtk_read("a.vtp")) == lists
    vtkpress.write_polydata("a.vtp", CUBE[:, :2], cell_data={"c": range(8)})
    assert cells_of(vtk_read("a.vtp")) == [(1, [i]) for i in range(8)]
    vtkpress.write_polydata("a.vtp", CUBE, verts=[])
    assert cells_of(vtk_read("a.vtp")) == []


def test_empty_meshes():
    for cells in ([], {"tetra": np.empty((0, 4), int)}, vtkpress.Cells("tetra", [])):
        vtkpress.write_unstructured("a.vtu", np.empty((0, 3)), cells, point_data={"p": []})
        assert vtk_read("a.vtu").GetNumberOfPoints() == 0 == vtkpress.read("a.vtu").point_count


@pytest.mark.parametrize("path", ["a.vti", "a.pvti", "a.vtkhdf"])
def test_pieces(path):
    p = noise(9, 4, 3)
    tiles = [vtkpress.ImageData(point_data={"p": p[i : i + 5]}, first_index=[i]) for i in (0, 4)]
    vtkpress.write(path, vtkpress.Pieces(tiles))
    assert np.array_equal(point_array(path), flat(p))


def test_multiblock():
    meshes = samples()
    inner = vtkpress.MultiBlock({"mesh": meshes["vtu"], "none": None})
    vtkpress.write("a.vtm", vtkpress.MultiBlock({"fluid": meshes["vti"], "solids": inner}))
    vtkpress.write("a.vti", meshes["vti"])
    vtkpress.write("a.vtu", meshes["vtu"])
    assert contents(vtk_read("a.vtm")) == [
        ("fluid", contents(vtk_read("a.vti"))),
        ("solids", [("mesh", contents(vtk_read("a.vtu"))), ("none", None)]),
    ]
    meshes["vtu"].point_data["p"] = [1]
    with pytest.raises(ValueError, match="block 'solids': block 'mesh': point array 'p'"):
        vtkpress.write("a.vtm", vtkpress.MultiBlock({"solids": inner}))
    with pytest.raises(TypeError, match="dict by name, not list"):
        vtkpress.MultiBlock([inner, inner])
    inner["mesh"] = inner
    with pytest.raises(ValueError, match="nest at most"):
        vtkpress.write("a.vtm", inner)


def test_amr_also_by_way_of_vtk():
    amr = vtkpress.AMR([1, 0.5], origin=(1, 1, 1))
    amr.add_box(0, (0, 0, 0), cell_data={"p": noise(4, 4, 4)})
    amr.add_box(1, (2, 2, 2), cell_data={"p": noise(2, 4, 2)})
    vtkpress.write("a.vthb", amr)
    vtkpress.write("b.vthb", vtk_read("a.vthb"))
    for path in ("a.vthb", "b.vthb"):
        box = vtk_read(path).GetDataSet(1, 0)
        assert box.GetBounds() == (2, 3, 2, 4, 2, 3)
        assert np.array_equal(values_of(box.GetCellData().GetArray("p")), flat(noise(2, 4, 2)))
    assert amr.to_vtk().GetBlock(1).GetBlock(0).GetBounds() == (2, 3, 2, 4, 2, 3)


@pytest.mark.parametrize("kind", ["vtu", "vtp"])
def test_vtkhdf(kind):
    for path in (f"a.{kind}", "a.vtkhdf"):
        vtkpress.write(path, samples()[kind])
    ours, xml = contents(vtk_read("a.vtkhdf")), contents(vtk_read(f"a.{kind}"))
    assert (ours["points"], ours["cells"]) == (xml["points"], xml["cells"])
    assert ours["Point", "u"][:2] == xml["Point", "u"][:2]


def test_folders_and_errors_of_the_system():
    mesh = samples()["vti"]
    with pytest.raises(FileNotFoundError, match="new/folder/a.vti") as caught:
        vtkpress.write("new/folder/a.vti", mesh)
    assert caught.value.errno == errno.ENOENT and isinstance(caught.value, vtkpress.FileError)
    vtkpress.write("new/folder/a.vti", mesh, create_folders=True)
    with vtkpress.Series("other/run.pvd", create_folders=True) as series:
        series.write(mesh, 0)
    assert np.array_equal(point_array("new/folder/a.vti"), point_array("other/run_000000.vti"))
    with pytest.raises(ValueError, match="NUL"):
        vtkpress.write("a.vti\0.vti", mesh)
    with pytest.raises(ValueError, match=r"\.vti"):
        vtkpress.write("a.vtu", mesh)
    with pytest.raises(TypeError, match="not ndarray"):
        vtkpress.write("a.vti", np.zeros(3))
    with pytest.raises(TypeError, match="`comm` is for files"):
        vtkpress.to_bytes(mesh, comm=object())


def test_progress_and_report():
    calls, p = [], noise(40, 40, 40)
    with vtkpress.Writer(abs_error=0.5, block_size="64K") as writer:
        image = vtkpress.ImageData(point_data={"p": p})
        writer.write("a.vti", image, progress=lambda *counts: calls.append(counts) or True)
        (row,) = writer.report()
    assert len(calls) > 1 and calls == sorted(calls) and calls[-1] == (p.nbytes, p.nbytes)
    assert (row.place, row.name, row.raw_bytes, row.codec) == ("point_data", "p", p.nbytes, "fast")
    assert row.stored_bytes < Path("a.vti").stat().st_size and row.max_error == 0.5
    with pytest.raises(ValueError, match="closed"):
        writer.write("a.vti", image)


def steps_of(path):
    """Gives the time and the array `p` of each step."""
    if path.endswith(".vtkhdf"):
        with need("h5py").File(path) as file:
            times = file["VTKHDF/Steps/Values"][:].tolist()
        return [(time, point_array(vtk_read(path, time)).tolist()) for time in times]
    entries = ElementTree.parse(path).iter("DataSet")
    return [(float(e.get("timestep")), point_array(e.get("file")).tolist()) for e in entries]


@pytest.mark.parametrize("mode", ["sync", "async", "borrow", "hybrid"])
@pytest.mark.parametrize("path", ["run.pvd", "run.vtkhdf"])
def test_series_and_restart(path, mode):
    mesh = vtkpress.UnstructuredGrid(CUBE, {"hexahedron": [range(8)]})

    def run(times, value, **options):
        with vtkpress.Series(path, mode=mode, static_mesh=True, **options) as series:
            for time in times:
                mesh.point_data["p"] = np.full(8, value + time)
                series.write(mesh, time=time)

    run([0, 1, 2], 10.0)
    run([2, 3], 20.0, restart=2)
    run([4], 30.0, restart=True)
    assert steps_of(path) == [(t, [p] * 8) for t, p in enumerate([10, 11, 22, 23, 34])]
    with pytest.raises(TypeError, match="unknown option"):
        vtkpress.Series(path, nonsense=1)
    assert len(steps_of(path)) == 5
    run([7], 0.0, restart=False)
    assert steps_of(path) == [(7, [7] * 8)]


def test_a_series_goes_on_after_a_failure_and_lists_other_files():
    mesh = vtkpress.PolyData(CUBE, point_data={"p": np.ones(8)})
    vtkpress.write("own.vtp", mesh)
    with vtkpress.Series("run.pvd") as series:
        series.write(mesh, 1)
        with pytest.raises(vtkpress.ArgumentError, match="does not come after"):
            series.write(mesh, 1)
        with pytest.raises(vtkpress.FileError):
            vtkpress.Series("run.pvd")
        series.add("own.vtp", 2)
    assert steps_of("run.pvd") == [(1, [1] * 8), (2, [1] * 8)]
    with pytest.raises(vtkpress.ArgumentError, match="closed"):
        series.write(mesh, 3)
    series.close()


def test_static_arrays_are_compressed_once_and_never_stale():
    calls = []
    wall = vtkpress.Computed(lambda start, stop: calls.append(1) or np.arange(start, stop), 8)
    mesh = vtkpress.UnstructuredGrid(CUBE, {"quad": CUBE_FACES}, point_data={"wall": wall})
    changes = [
        lambda: mesh.point_data.update(p=noise(8)),
        lambda: setattr(mesh, "points", CUBE + 1),
        lambda: mesh.field_data.update(label="late"),
        lambda: mesh.point_data.pop("p"),
        lambda: mesh.point_data.update(wall=noise(8)),
        lambda: mesh.point_data.update(wall=noise(8, seed=1)),
        lambda: setattr(mesh, "cells", {"tetra": CUBE_FACES}),
        lambda: mesh.point_data.roles.update(scalars="wall"),
    ]
    static = {"array_options": {"wall": {"static": True}}}
    with vtkpress.Writer(**static, geometry_options={"cells": {"static": True}}) as writer:
        writer.write("a.vtu", mesh)
        for change in changes:
            change()
            calls.clear()
            writer.write("a.vtu", mesh)
            assert not calls
            vtkpress.write("b.vtu", mesh)
            assert contents(vtk_read("a.vtu")) == contents(vtk_read("b.vtu"))


def test_the_declarations_agree_with_the_headers():
    text = "".join(path.read_text() for path in (ROOT / "include/vtkpress").glob("*.h"))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    words = {"const char *": "text", "const vtkp_array *": "array*", "vtkp_array": "array"}
    words.update({"int64_t": "int64", "MPI_Comm": "comm"})

    def word_of(declaration):
        c_type = re.sub(r"\w+$", "", declaration.strip()).strip()
        is_pointer = "*" in c_type or "[" in c_type or c_type.endswith("_fn")
        return words.get(c_type, "pointer" if is_pointer else c_type)

    for name, signature in {**_library.QUICK_FUNCTIONS, **_library.SLOW_FUNCTIONS}.items():
        head, parameters = re.search(rf"VTKP_API ([^(]*\bvtkp_{name})\(([^)]*)", text).groups()
        declared = [head] + [item for item in parameters.split(",") if item != "void"]
        assert [word_of(item) for item in declared] == signature.split(), name
    cell_types = re.search(r"enum vtkp_cell_type \{(.*?)\}", text, re.S)[1]
    numbers = {name: int(number) for name, number in re.findall(r"VTKP_(\w+) = (\d+)", cell_types)}
    assert numbers == {kind.name: kind.value for kind in vtkpress.CellType}
