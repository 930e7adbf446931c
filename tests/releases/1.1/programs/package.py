"""Uses the Python package as release 1.1 has it, and checks the results. It needs VTKHDF."""

import contextlib
import errno
import os

import h5py
import meshio
import numpy as np

import vtkpress
import vtkpress.h5py

random = np.random.default_rng(1)
p = random.random((12, 10, 8))
POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], float)
FACES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]


def same(found, wanted):
    assert np.array_equal(found, wanted), (found, wanted)


@contextlib.contextmanager
def raising(*kinds):
    try:
        yield
    except Exception as error:
        assert all(isinstance(error, kind) for kind in kinds), repr(error)
    else:
        raise AssertionError(f"no {kinds[0].__name__}")


def make_mesh():
    return vtkpress.UnstructuredGrid(
        POINTS,
        {"tetra": [[0, 1, 2, 3]], vtkpress.CellType.TRIANGLE: [[1, 2, 4]], "polyhedron": [FACES]},
        point_data={"velocity": POINTS * 2},
        cell_data={"material": [1, 2, 3]},
        field_data={"solver": "flow", "cycle": 120},
        roles={"vectors": "velocity"},
        component_names={"velocity": ["east", None, "up"]},
        time=2.5,
    )


def images():
    turn = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    arrays = {
        "p": p,
        "high": p > 0.5,
        "planar": vtkpress.Padded((p, -p), components=3),
        "sum": vtkpress.Derived(np.add, p, p),
        "index": vtkpress.Computed(np.arange, p.shape, dtype="i4"),
    }
    place = {"origin": (1, 2, 3), "spacing": 0.5, "direction": turn, "first_index": (4, 0, 0)}
    bounds = {"p": {"abs_error": 0.01}}
    vtkpress.write_image("a.vti", point_data=arrays, array_options=bounds, time=7, **place)
    with vtkpress.open("a.vti", threads=1) as file:
        assert isinstance(file, vtkpress.File) and file.kind == "ImageData"
        assert (file.dims, file.first_index) == (p.shape, (4, 0, 0))
        assert (file.extent, file.time) == ((4, 15, 0, 9, 0, 7), 7)
        assert (file.point_count, file.cell_count) == (960, 693)
        assert (file.origin, file.spacing) == ((1, 2, 3), (0.5, 0.5, 0.5))
        same(file.direction, turn)
        lossy = file.point_data["p"]
        assert isinstance(lossy, vtkpress.LazyArray) and lossy.name == "p"
        assert (lossy.shape, lossy.ndim, lossy.size, len(lossy)) == (p.shape, 3, 960, 12)
        assert lossy.dtype == np.float64 and 0 < lossy.stored_bytes < p.nbytes
        assert 0 < abs(np.asarray(lossy) - p).max() <= lossy.max_error == 0.01
        same(file.point_data["sum"][5:9, ::-2, 7], 2 * p[5:9, ::-2, 7])
        same(file.point_data["planar"][1, 2, 3], [p[1, 2, 3], -p[1, 2, 3], 0])
        same(file.point_data["index"][1, 2, 3], 1 + 12 * (2 + 10 * 3))
        padded = np.zeros((14, 12, 10), "f4")
        file.point_data["high"].read_into(padded[1:-1, 1:-1, 1:-1])
        same(padded[1:-1, 1:-1, 1:-1], p > 0.5)
        assert list(file.read(arrays=["sum"]).point_data) == ["sum"]


def other_kinds():
    axes = [np.arange(n) ** 2.0 for n in p.shape]
    vtkpress.write_rectilinear("a.vtr", *axes, point_data={"p": p})
    with vtkpress.open("a.vtr") as file:
        same(file.coordinates[1], axes[1])
    grid = vtkpress.read("a.vtr")
    assert isinstance(grid, vtkpress.RectilinearGrid) and grid.cell_shape == (11, 9, 7)
    same(grid.z, axes[2])
    vtkpress.write_structured("a.vts", np.meshgrid(*axes, indexing="ij"), point_data={"p": p})
    grid = vtkpress.read("a.vts")
    assert isinstance(grid, vtkpress.StructuredGrid) and grid.dims == grid.point_shape == p.shape
    same(grid.points[1, 2, 3], [1, 4, 9])
    vtkpress.write_polydata("a.vtp", POINTS, lines=[[0, 1, 2], [3, 4]], polys=FACES)
    surface = vtkpress.read("a.vtp")
    assert isinstance(surface, vtkpress.PolyData) and surface.cell_count == 6
    same(surface.lines.offsets, [0, 3, 5])
    cells = vtkpress.Cells("triangle", connectivity=np.ravel(FACES), offsets=[3, 6, 9, 12])
    vtkpress.write_unstructured("flat.vtu", tuple(POINTS.T), cells, encoding="inline")
    same(meshio.read("flat.vtu").cells_dict["triangle"], FACES)


def meshes():
    vtkpress.write("b.vtu", make_mesh())
    vtkpress.write("b.vtkhdf", make_mesh())
    same(vtkpress.read("b.vtkhdf").point_data["velocity"], POINTS * 2)
    for source in ("b.vtu", vtkpress.to_bytes(make_mesh(), codec="zlib")):
        mesh = vtkpress.read(source)
        assert isinstance(mesh, vtkpress.Mesh) and isinstance(mesh, vtkpress.Dataset)
        assert (mesh.time, mesh.point_data.roles) == (2.5, {"vectors": "velocity"})
        assert list(mesh.point_data.component_names["velocity"]) == ["east", None, "up"]
        assert (mesh.field_data["solver"][0], mesh.field_data["cycle"][0]) == ("flow", 120)
        same(mesh.cells.types, [10, 5, 42])
        same(mesh.cells.connectivity[mesh.cells.offsets[1] : mesh.cells.offsets[2]], [1, 2, 4])
        same(mesh.cells.faces[:5], [4, 3, 0, 2, 1])
    with vtkpress.open("b.vtu") as file:
        assert file.point_data.roles == {"vectors": "velocity"}
        assert file.point_data["velocity"].component_names == ["east", None, "up"]
        same(file.points[4], POINTS[4])
    triangles = vtkpress.read("flat.vtu")
    for other in (triangles.to_vtk(), triangles.to_meshio()):
        same(vtkpress.as_dataset(other).cells.connectivity.ravel(), np.ravel(FACES))


def composites():
    tiles = [vtkpress.ImageData(cell_data={"p": p[i : i + 6]}, first_index=(i,)) for i in (0, 6)]
    blocks = vtkpress.MultiBlock({"fluid": vtkpress.Pieces(tiles), "none": None})
    blocks["solid"] = make_mesh()
    vtkpress.write("all.vtm", blocks)
    with vtkpress.open("all.vtm") as file:
        assert file.kind == "vtkMultiBlockDataSet" and file.blocks["none"] is None
        same(file.blocks["fluid"].cell_data["p"], p)
        same(file.blocks["fluid"].pieces[1].cell_data["p"], p[6:])
    assert list(vtkpress.read("all.vtm")) == ["fluid", "none", "solid"]
    amr = vtkpress.AMR(spacings=[1, 0.5], origin=(0, 0, 0))
    amr.add_box(level=0, first_index=(0, 0, 0), cell_data={"p": p})
    amr.add_box(level=1, first_index=(2, 2, 2), cell_data={"p": p[:4, :4, :4]})
    vtkpress.write("amr.vthb", amr)
    _, fine = vtkpress.read("amr.vthb").values()
    (box,) = fine.values()
    assert box.spacing == amr.spacings[1] and len(amr.levels[1]) == 1
    same(box.cell_data["p"], p[:4, :4, :4])


def writers():
    image, calls = vtkpress.ImageData(point_data={"p": p}), []
    with vtkpress.Writer(rel_error=1e-2, create_folders=True) as writer:
        writer.write("out/c.vti", image, progress=lambda done, total: calls.append(done == total))
        (row,) = writer.report()
        writer.write("out/d.vti", image, rel_error=None, mode="borrow")
        writer.wait()
        same(vtkpress.read("out/d.vti").point_data["p"], p)
    assert calls[-1] and isinstance(row, vtkpress.ArrayReport)
    assert (row.place, row.name, row.codec, row.raw_bytes) == ("point_data", "p", "fast", p.nbytes)
    assert row.stored_bytes < row.raw_bytes and 0 < row.max_error <= 1e-2
    narrow = {"points": {"store": "f32"}}
    vtkpress.write("e.vtu", make_mesh(), mode="async", geometry_options=narrow)
    vtkpress.wait()
    assert vtkpress.read("e.vtu").points.dtype == np.float32


def series_and_converting():
    mesh = vtkpress.PolyData(POINTS)
    for path in ("run.pvd", "run.vtp.series", "run.vtkhdf"):
        for restart, times in [(None, [0, 1, 2]), (2, [2.5]), (True, [3])]:
            with vtkpress.Series(path, restart=restart, static_mesh=True, mode="async") as series:
                for time in times:
                    mesh.point_data["t"] = np.full(5, float(time))
                    series.write(mesh, time=time)
                series.wait()
        with vtkpress.open(path) as run:
            assert (run.kind, run.times) == ("Collection", [0, 1, 2.5, 3])
            assert all(step.point_data["t"][4] == step.time for step in run.steps)
    with vtkpress.Series("listed.pvd") as series:
        series.add("a.vtp", 9)
    assert vtkpress.read("listed.pvd").time == 9
    (planned,) = vtkpress.convert("run.pvd", "small.vtkhdf", dry_run=True)
    assert isinstance(planned, vtkpress.PlannedFile) and not os.path.exists(planned.path)
    assert (planned.action, planned.notice) == ("create", "")
    vtkpress.convert("run.pvd", "small.vtkhdf", store="f32")
    vtkpress.convert("small.vtkhdf", "back.pvd")
    last = vtkpress.read("back.pvd", step=-1, arrays=["t"]).point_data["t"]
    assert last.dtype == np.float32 and last[0] == 3


def particles():
    x, v, w = random.random((4000, 3)), random.normal(size=(4000, 3)), random.random(4000)
    grid = vtkpress.ImageData((3, 3, 3), spacing=0.5)
    mixtures = vtkpress.particles.fit(grid, x, v, w, max_gaussians=2, min_particles=10)
    vtkpress.write("mixtures.vtu", mixtures, rel_error=0.1)
    drawn = vtkpress.particles.sample(vtkpress.read("mixtures.vtu"), count=1000, seed=1)
    assert drawn.positions.shape == (1000, 3)
    assert np.allclose(drawn.weights @ drawn.velocities, w @ v, rtol=0, atol=1e-8)


def plugin():
    assert os.path.isdir(vtkpress.h5py.PLUGIN_PATH)
    vtkpress.write_image("delta.vtkhdf", point_data={"p": p}, codec="delta")
    with h5py.File("delta.vtkhdf") as file:
        same(file["VTKHDF/PointData/p"], p.T)
    with h5py.File("own.h5", "w") as file:
        file.create_dataset("p", data=p, chunks=p.shape, **vtkpress.h5py.Delta(abs_error=1e-3))
    with h5py.File("own.h5") as file:
        assert 0 < abs(file["p"][...] - p).max() <= 1e-3


def errors():
    with raising(vtkpress.ArgumentError, vtkpress.Error, ValueError):
        vtkpress.write_image("x.vti", dims=(2, 2), point_data={"p": p})
    with raising(vtkpress.DataError, vtkpress.Error, ValueError):
        vtkpress.write_unstructured("x.vtu", POINTS, {"line": [[0, 5]]})
    with raising(vtkpress.FileError, vtkpress.Error, FileNotFoundError):
        vtkpress.open("x.vti")
    with raising(vtkpress.UnsupportedError, vtkpress.Error):
        vtkpress.open(b'<VTKFile type="Table"><Table/></VTKFile>')
    with raising(TypeError):
        vtkpress.Writer(no_such_option=1)
    with raising(KeyError):
        vtkpress.read("a.vti", arrays=["q"])
    try:
        vtkpress.read("x.vti")
    except OSError as error:
        assert error.errno == errno.ENOENT


assert vtkpress.__version__.startswith("1.")
images()
other_kinds()
meshes()
composites()
writers()
series_and_converting()
particles()
plugin()
errors()
