"""Reading gives what VTK wrote or reads, and slices are NumPy's."""

import gc
import json
import os
from pathlib import Path

import numpy as np
import pytest
from judges import CUBE, contents, flat, need, noise, point_array, run_python, samples, vtk_read

import vtkpress
from vtkpress import _gate, _lazy


def vtk_write(path, data):
    if path.endswith(".vtk"):
        writer = need("vtkmodules.vtkIOLegacy").vtkDataSetWriter()
    else:
        writer = need("vtkmodules.vtkIOXML").vtkXMLDataSetWriter()
    writer.SetFileName(path)
    writer.SetInputData(data)
    assert writer.Write()


@pytest.mark.parametrize("kind", samples())
def test_files_of_vtk(kind):
    vtkpress.write(f"ours.{kind}", samples()[kind])
    vtk_write(f"a.{kind}", vtk_read(f"ours.{kind}"))
    expected = contents(vtk_read(f"a.{kind}"))
    for source in (f"a.{kind}", Path(f"a.{kind}").read_bytes()):
        mesh = vtkpress.read(source)
        assert isinstance(mesh, type(samples()[kind]))
        assert vtkpress.open(source).kind == type(mesh).__name__
        assert np.array_equal(mesh.point_data["u"], samples()[kind].point_data["u"])
        assert contents(mesh.to_vtk()) == expected
        vtkpress.write(f"again.{kind}", mesh)
        assert contents(vtk_read(f"again.{kind}")) == expected


@pytest.mark.parametrize("kind", ["vts", "vtu", "vtp"])
@pytest.mark.parametrize("path", ["a.vtk", "a.vtkhdf"])
def test_legacy_and_vtkhdf(path, kind):
    need("vtkmodules")
    mesh = samples()[kind]
    vtk_write(path, mesh.to_vtk()) if path == "a.vtk" else vtkpress.write(path, mesh)
    os.rename(path, "nameless")
    found = vtkpress.read("nameless")
    assert np.allclose(found.points, mesh.points)
    assert np.allclose(found.point_data["u"], mesh.point_data["u"])
    assert contents(found.to_vtk())["cells"] == contents(mesh.to_vtk())["cells"]


def random_index(random, shape):
    def item(length):
        ends = [random.choice([None, *range(-length - 2, length + 2)]) for _ in range(2)]
        step = random.choice([None, 1, 2, 3, 50, -1, -2, -3])
        one, many = random.integers(-length, length), random.integers(-length, length, 3)
        choices = [slice(*ends, step), slice(None, None, step), slice(None), one, int(one), many]
        return choices[random.integers(len(choices))]

    items = [item(length) for length in shape]
    start, stop = sorted(random.integers(len(items) + 1, size=2))
    if random.random() < 0.3:
        items[start:stop] = [...]
    if random.random() < 0.2:
        items.insert(start, None)
    return tuple(items)


@pytest.mark.parametrize("slab_size, gap", [(1 << 20, 1 << 20), (2000, 1 << 20), (1 << 20, 1)])
@pytest.mark.parametrize("path", ["a.vti", "a.vtkhdf", "a.vtp"])
def test_random_indices_are_those_of_numpy(path, slab_size, gap, monkeypatch):
    monkeypatch.setattr(_lazy, "_SLAB_SIZE", slab_size)
    monkeypatch.setattr(_lazy, "_LEAST_GAP", gap)
    is_grid = path != "a.vtp"
    mesh = vtkpress.ImageData((9, 7, 8), first_index=(3, -2, 1))
    mesh = mesh if is_grid else vtkpress.PolyData(noise(300, 3))
    mesh.point_data["p"], mesh.cell_data["u"] = noise(*mesh.point_shape), noise(*mesh.cell_shape, 3)
    vtkpress.write(path, mesh, block_size=512)
    random = np.random.default_rng(2)
    with vtkpress.open(path) as file:
        pairs = [(file.point_data["p"], mesh.point_data["p"])]
        for lazy, array in pairs + [(file.cell_data["u"], mesh.cell_data["u"])]:
            assert (lazy.shape, lazy.dtype, len(lazy)) == (array.shape, array.dtype, len(array))
            special = [(), ..., [], -1, array > 50, array[..., 0] > 50, np.eye(2, dtype=int), True]
            special = special if array.ndim > 1 else special[:5]
            for key in special + [random_index(random, array.shape) for _ in range(100)]:
                found, expected = lazy[key], array[key]
                assert type(found) is type(expected) and np.array_equal(found, expected), key


@pytest.mark.parametrize("key", [5, -6, (0, 0, 0, 0), 1.0, "x", [9], (..., ...), np.ones(4, bool)])
def test_wrong_indices(key):
    with pytest.raises(IndexError):
        vtkpress.open(vtkpress.to_bytes(samples()["vti"])).point_data["p"][key]


def test_a_slice_reads_only_the_blocks_that_it_needs():
    p = noise(32, 32, 32).round()
    damaged = bytearray(vtkpress.to_bytes(vtkpress.ImageData(point_data={"p": p}), block_size=8192))
    damaged[-3000] ^= 0xFF
    with vtkpress.open(damaged) as file:
        assert np.array_equal(file.point_data["p"][5:9, :, 7], p[5:9, :, 7])
        with pytest.raises(vtkpress.DataError, match="point array 'p'"):
            file.point_data["p"][...]


def test_facts_strings_and_reading_into_own_memory():
    mesh = samples()["vti"]
    mesh.time = 1.5
    mesh.point_data["name"] = names = np.arange(60).astype(str).reshape(mesh.dims)
    vtkpress.write("a.vti", mesh, array_options={"p": {"abs_error": 0.25}})
    with vtkpress.open("a.vti") as file:
        assert (file.kind, file.dims, file.first_index) == ("ImageData", (5, 4, 3), (2, -1, 0))
        assert (file.point_count, file.cell_count, file.time) == (60, 24, 1.5)
        assert (file.origin, file.spacing) == (mesh.origin, mesh.spacing)
        assert file.point_data.roles == {"scalars": "p", "vectors": "u"}
        assert (file.point_data["p"].max_error, file.point_data["u"].max_error) == (0.25, None)
        assert 0 < file.point_data["p"].stored_bytes < 600
        assert file.point_data["name"][1:, 2].tolist() == names[1:, 2].tolist()
        padded = np.zeros((3, 7, 6, 5))
        inside = np.moveaxis(padded, 0, -1)[1:-1, 1:-1, 1:-1]
        u = file.point_data["u"]
        u.read_into(inside)
        assert np.array_equal(inside, mesh.point_data["u"]) and np.array_equal(u, inside)
        assert np.count_nonzero(padded) == inside.size
        for wrong in (
            inside[1:],
            inside.astype(">f8"),
            inside[..., 0],
            np.broadcast_to(0.0, u.shape),
        ):
            with pytest.raises((TypeError, ValueError), match="'u'"):
                u.read_into(wrong)
        with pytest.raises(KeyError, match="no point array 'q' among"):
            file.point_data["q"]
        with pytest.raises(ValueError, match="ImageData has no steps"):
            file.steps
    with pytest.raises(ValueError, match="closed"):
        u[0]
    only = vtkpress.read("a.vti", arrays=["u"])
    assert (list(only.point_data), only.point_data.roles) == (["u"], {"vectors": "u"})
    with pytest.raises(KeyError, match="no array 'q'"):
        vtkpress.read("a.vti", arrays=["q"])


@pytest.mark.parametrize("path", ["run.pvd", "run.vtm.series", "run.vtkhdf"])
def test_steps_blocks_and_pieces(path):
    def cloud(value):
        return vtkpress.PolyData(CUBE, point_data={"p": np.full(8, value)})

    with vtkpress.Series(path) as series:
        for time in (0.5, 1.5, 2.5):
            inner = vtkpress.MultiBlock({"dust": vtkpress.Pieces([cloud(time), cloud(-time)])})
            series.write(vtkpress.MultiBlock({"one": cloud(time), "inner": inner}), time)
    with vtkpress.open(path) as file:
        assert (file.kind, file.times) == ("Collection", [0.5, 1.5, 2.5])
        assert [step.time for step in file.steps[::-2]] == [2.5, 0.5]
        assert list(file.steps[1].blocks) == ["one", "inner"]
        dust = file.steps[1].blocks["inner"].blocks["dust"]
        assert dust.point_data["p"][7:9].tolist() == [1.5, -1.5]
        assert [piece.point_data["p"][0] for piece in dust.pieces] == [1.5, -1.5]
    with pytest.raises(ValueError, match="closed"):
        dust.point_data["p"][0]
    last = vtkpress.read(path, step=-1)
    assert last.time == 2.5 and last["inner"]["dust"].point_count == 16
    with pytest.raises(ValueError, match="3 steps; say which"):
        vtkpress.read(path)


def test_indexes_of_other_programs():
    for name in ("a.vtp", "b.vtkhdf"):
        vtkpress.write(name, samples()["vtp"])
    entries = "".join(f'<DataSet timestep="{time}" file="a.vtp"/>' for time in (2, 1, 2))
    Path("a.pvd").write_text(
        f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>'
    )
    with vtkpress.open("a.pvd") as file:
        assert [step.kind for step in file.steps] == ["PolyData", "vtkMultiBlockDataSet"]
        assert [step.time for step in file.steps] == [1, 2]
        assert [block.point_count for block in file.steps[1].read().values()] == [8, 8]
    index = {"file-series-version": "1.0", "files": [{"name": "b.vtkhdf", "time": 3}]}
    Path("b.vtkhdf.series").write_text(json.dumps(index))
    assert np.array_equal(vtkpress.read("b.vtkhdf.series").points, CUBE)
    files = vtkpress.convert("b.vtkhdf.series", "c.pvd")
    (step,) = (file.path for file in files if file.path.endswith(".vtp"))
    assert np.array_equal(point_array(step), samples()["vtp"].point_data["p"])


def write_index(path, files):
    kind = "Collection" if path.endswith(".pvd") else "vtkMultiBlockDataSet"
    entries = "".join(
        f'<DataSet timestep="{i}" index="{i}" name="{file}" file="{file}"/>'
        for i, file in enumerate(files)
    )
    Path(path).write_text(f'<VTKFile type="{kind}"><{kind}>{entries}</{kind}></VTKFile>')


@pytest.mark.parametrize("name", ["b.vtkhdf", "nameless"])
def test_an_index_may_list_hdf5_under_any_name_and_at_any_depth(name):
    mesh = samples()["vtp"]
    for path in ("a.vtp", "b.vtkhdf"):
        vtkpress.write(path, mesh)
    os.rename("b.vtkhdf", name)
    write_index("blocks.vtm", ["a.vtp", name])
    write_index("flat.pvd", ["a.vtp", name])
    write_index("nested.pvd", ["blocks.vtm"])
    for found in (
        vtkpress.read("flat.pvd", step=1),
        *vtkpress.read("blocks.vtm").values(),
        *vtkpress.read("nested.pvd").values(),
    ):
        assert np.array_equal(found.point_data["p"], mesh.point_data["p"])


def test_a_file_takes_turns_with_hdf5_from_its_first_part_that_needs_it():
    for path in ("a.vtp", "b.vtkhdf"):
        vtkpress.write(path, samples()["vtp"])
    write_index("run.pvd", ["a.vtp", "b.vtkhdf"])
    with vtkpress.open("run.pvd") as run:
        held = [run.steps[0].points]
        cleanup = held[0]._reader._cleanup
        assert np.array_equal(_gate.HDF5_GATE.run(lambda: held[0][...]), CUBE)
        assert np.array_equal(run.steps[1].points, CUBE) and np.array_equal(held[0], CUBE)
        with pytest.raises(RuntimeError, match="within a call on VTKHDF"):
            _gate.HDF5_GATE.run(lambda: held[0][...])

        def drop():
            held.clear()
            gc.collect()
            assert not cleanup.has_run

        _gate.HDF5_GATE.run(drop)
        assert cleanup.has_run


def test_missing_and_damaged_files():
    with pytest.raises(FileNotFoundError, match="none.vti"):
        vtkpress.open("none.vti")
    whole = vtkpress.to_bytes(samples()["vtu"], codec="none")
    for length in range(0, len(whole) - 100, 97):
        with pytest.raises(vtkpress.DataError):
            vtkpress.read(whole[:length])


def test_convert():
    need("vtkmodules")
    mesh = samples()["vtr"]
    vtk_write("old.vtk", mesh.to_vtk())
    planned = vtkpress.convert("old.vtk", "a.vtr", dry_run=True)
    assert planned == [vtkpress.PlannedFile(os.path.realpath("a.vtr"), "create", "")]
    assert not Path("a.vtr").exists()
    calls = []
    vtkpress.convert("old.vtk", "a.vtr", store="f32", progress=lambda *counts: calls.append(counts))
    assert calls and point_array("a.vtr").dtype == np.float32
    assert np.allclose(point_array("a.vtr"), flat(mesh.point_data["p"]))
    with pytest.raises(ZeroDivisionError):
        vtkpress.convert("old.vtk", "a.vtr", progress=lambda *_: 1 / 0)
    assert point_array("a.vtr").dtype == np.float32
    with pytest.raises(FileNotFoundError):
        vtkpress.convert("none.vtk", "a.vtr")


def test_convert_a_series_to_vtkhdf_and_back():
    with vtkpress.Series("run.pvd") as series:
        for time in (1, 2):
            series.write(vtkpress.PolyData(CUBE, point_data={"p": noise(8) * time}), time)
    planned = vtkpress.convert("run.pvd", "run.vtkhdf", dry_run=True)
    assert planned == [vtkpress.PlannedFile(os.path.realpath("run.vtkhdf"), "create", "")]
    assert not Path("run.vtkhdf").exists()
    assert vtkpress.convert("run.pvd", "run.vtkhdf", store="f32") == planned
    with pytest.raises(ZeroDivisionError):
        vtkpress.convert("run.pvd", "run.vtkhdf", progress=lambda *_: 1 / 0)
    expected = (noise(8) * 2).astype("f4")
    assert np.array_equal(point_array(vtk_read("run.vtkhdf", time=2)), expected)
    files = vtkpress.convert("run.vtkhdf", "back.pvd")
    last = max(file.path for file in files if file.path.endswith(".vtp"))
    assert np.array_equal(point_array(last), expected)
    with pytest.raises(FileNotFoundError, match="none.pvd"):
        vtkpress.convert("none.pvd", "run.vtkhdf")
    os.remove("run_000000.vtp")
    files = vtkpress.convert("run.pvd", "run.vtkhdf", skip_unreadable=True)
    assert [file.action for file in files] == ["replace", "skip"] and files[1].notice


def test_hdf5_is_recognised_by_its_contents_and_needs_the_add_on():
    mesh = samples()["vtp"]
    vtkpress.write("a.vtkhdf", mesh)
    os.rename("a.vtkhdf", "nameless")
    vtkpress.convert("nameless", "a.vtp")
    assert np.array_equal(point_array("a.vtp"), mesh.point_data["p"])
    Path("table.vtt").write_text('<VTKFile type="Table"><Table/></VTKFile>')
    run_python(
        """
        import pytest
        vtkpress._library.PREFIX /= "nowhere"
        for path, words in [("nameless", "libhdf5-dev"), ("table.vtt", "Table")]:
            for call in (vtkpress.open, lambda path: vtkpress.convert(path, "b.vtp")):
                with pytest.raises(vtkpress.UnsupportedError, match=words):
                    call(path)
    """
    )
