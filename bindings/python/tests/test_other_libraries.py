"""To and from VTK, PyVista and meshio."""

import gc
from pathlib import Path

import numpy as np
import pytest
from judges import CUBE, CUBE_FACES, TETRA_FACES, cells_of, contents, flat, need, noise
from judges import point_array, run_python, samples, vtk_read

import vtkpress


@pytest.fixture
def pyvista():
    return need("pyvista")


@pytest.fixture
def meshio():
    return need("meshio")


@pytest.fixture
def hooked(pyvista):
    registries = [need(f"pyvista.core.utilities.{name}_registry") for name in ("reader", "writer")]
    states = [registry._save_registry_state() for registry in registries]
    yield pyvista
    for registry, state in zip(registries, states):
        registry._restore_registry_state(state)


@pytest.mark.parametrize("kind", samples())
def test_to_and_from_vtk(kind):
    vtkpress.write(f"a.{kind}", samples()[kind])
    expected = contents(vtk_read(f"a.{kind}"))
    converted = samples()[kind].to_vtk()
    back = vtkpress.as_dataset(vtk_read(f"a.{kind}"))
    gc.collect()
    litter = [np.full(size, 255, "u1") for size in range(1, 2000, 8)]
    assert litter and contents(converted) == expected
    vtkpress.write(f"b.{kind}", back)
    assert contents(vtk_read(f"b.{kind}")) == expected


def test_arrays_that_only_vtk_has():
    core, data = need("vtkmodules.vtkCommonCore"), vtkpress.PolyData(CUBE).to_vtk()
    bits, unnamed = core.vtkBitArray(), core.vtkIdTypeArray()
    bits.SetName("bits")
    for index in range(8):
        bits.InsertNextValue(index % 3 == 0)
        unnamed.InsertNextValue(index)
    data.GetPointData().AddArray(bits)
    data.GetPointData().SetGlobalIds(unnamed)
    vtkpress.write("a.vtp", data)
    assert point_array("a.vtp", "bits").tolist() == [1, 0, 0, 1, 0, 0, 1, 0]
    assert vtk_read("a.vtp").GetPointData().GetGlobalIds().GetTuple1(7) == 7
    with pytest.raises(TypeError, match="vtkTable"):
        vtkpress.write("a.vtp", need("vtkmodules.vtkCommonDataModel").vtkTable())


@pytest.mark.parametrize(
    "cells", [("line", [0, 8], [2]), ("line", [0, 1], [5]), (42, [0], [1], [1, 9])]
)
def test_cells_that_would_crash_vtk_are_refused(cells):
    need("vtkmodules")
    with pytest.raises(vtkpress.DataError):
        vtkpress.UnstructuredGrid(CUBE, vtkpress.Cells(*cells)).to_vtk()


def pyvista_meshes(pyvista):
    image = pyvista.ImageData(dimensions=(4, 3, 2), spacing=(1, 2, 3), offset=(1, 0, 0))
    image["p"] = noise(24)
    meshes = [
        ("vti", image),
        ("vtr", image.cast_to_rectilinear_grid()),
        ("vts", image.cast_to_structured_grid()),
        ("vtu", image.cast_to_unstructured_grid()),
        ("vtu", image.clip(normal=(1, 1, 1))),
        ("vtu", pyvista.UnstructuredGrid({10: np.array([[0, 1, 3, 4]])}, CUBE)),
        ("vtu", pyvista.UnstructuredGrid()),
        ("vtp", pyvista.Sphere(theta_resolution=5, phi_resolution=5)),
        ("vtp", pyvista.PolyData(CUBE)),
        ("vtp", pyvista.Spline(CUBE, 10)),
    ]
    inner = pyvista.MultiBlock({"sphere": meshes[7][1], "none": None})
    return meshes + [("vtm", pyvista.MultiBlock({"image": image, "inner": inner}))]


def test_pyvistas_meshes_are_written_and_read_as_pyvista_does(pyvista):
    for kind, mesh in pyvista_meshes(pyvista):
        vtkpress.write(f"ours.{kind}", mesh)
        mesh.save(f"theirs.{kind}")
        expected = pyvista.read(f"theirs.{kind}")
        assert contents(pyvista.read(f"ours.{kind}")) == contents(expected)
        found = vtkpress.read(f"theirs.{kind}").to_pyvista()
        assert type(found) is type(expected) and contents(found) == contents(expected)


def test_pyvista_shares_memory_and_has_x_fastest(pyvista):
    p = np.asfortranarray(noise(4, 3, 2))
    image = vtkpress.ImageData(point_data={"p": p}).to_pyvista()
    assert (
        np.shares_memory(image["p"], p)
        and image["p"][image.find_closest_point((3, 1, 0))] == p[3, 1, 0]
    )
    assert np.shares_memory(vtkpress.as_dataset(image).point_data["p"], p)


def test_pyvistas_composites(pyvista):
    sphere = pyvista.Sphere()
    blocks = pyvista.MultiBlock([sphere, sphere])
    blocks.set_block_name(1, blocks.get_block_name(0))
    blocks.field_data["note"] = [1]
    with pytest.warns(UserWarning, match="note"):
        vtkpress.write("a.vtm", blocks)
    assert [block.n_cells // sphere.n_cells for block in pyvista.read("a.vtm")] == [1, 1]
    vtkpress.write("a.vtp", pyvista.PartitionedDataSet([sphere, sphere]))
    assert pyvista.read("a.vtp").n_cells == 2 * sphere.n_cells
    pieces = vtkpress.Pieces([sphere, samples()["vtp"]])
    for parts in (pieces.to_pyvista(), vtkpress.MultiBlock({"a": pieces}).to_pyvista()["a"]):
        assert [part.n_cells for part in parts] == [sphere.n_cells, 10]


def has_a_reading_hook(pyvista):
    return any(reader.extension == ".vtp" for reader in pyvista.registered_readers())


def test_the_hooks_take_over_only_when_asked(hooked):
    mesh = hooked.Sphere()
    mesh["flag"], mesh["wave"] = mesh.points[:, 0] > 0, mesh.points[:, 0].astype(float) * (1 + 2j)
    mesh.user_dict = {"case": 1}
    mesh.save("theirs.vtp")
    assert b'encoding="raw"' not in Path("theirs.vtp").read_bytes()
    assert not has_a_reading_hook(hooked)
    vtkpress.register_pyvista(codec="zlib")
    mesh.save("ours.vtp")
    assert Path("ours.vtp").read_bytes() == vtkpress.to_bytes(mesh, codec="zlib")
    for found in (hooked.read("ours.vtp"), hooked.get_reader("ours.vtp").read()):
        assert found["flag"].dtype == bool and np.array_equal(found["flag"], mesh["flag"])
        assert np.array_equal(found["wave"], mesh["wave"]) and found.user_dict == {"case": 1}
    hooked.Sphere().save("lossy.vtp", keep_bits=2)
    assert 0 < abs(point_array("lossy.vtp", "Normals") - mesh["Normals"]).max() < 0.2
    Path("bad.vtp").write_text("<VTKFile")
    with pytest.raises(vtkpress.DataError):
        hooked.read("bad.vtp")


@pytest.mark.parametrize("reading", [False, True])
def test_only_saving_or_only_reading_is_taken_over(reading, hooked):
    vtkpress.register_pyvista(reading=reading, writing=not reading)
    hooked.Sphere().save("a.vtp")
    assert (Path("a.vtp").read_bytes() == vtkpress.to_bytes(hooked.Sphere())) != reading
    assert has_a_reading_hook(hooked) == reading


def test_the_hooks_change_no_result(hooked):
    meshes = pyvista_meshes(hooked)
    expected = []
    for kind, mesh in meshes:
        mesh.save(f"a.{kind}")
        expected.append(contents(hooked.read(f"a.{kind}")))
    vtkpress.register_pyvista()
    for (kind, mesh), wanted in zip(meshes, expected):
        mesh.save(f"a.{kind}")
        assert contents(hooked.read(f"a.{kind}")) == wanted
    hooked.Sphere().save("a.vtk")
    hooked.Sphere().save("a.vtkhdf")
    assert hooked.PolyData("a.vtk").n_cells == hooked.read("a.vtkhdf").n_cells == 1680


@pytest.mark.parametrize("times", [(), (1,), (1, 2)])
@pytest.mark.parametrize("is_composite", [False, True])
def test_the_hook_reads_a_vtkhdf_file_or_its_first_step(is_composite, times, hooked):
    def dataset(time):
        mesh = vtkpress.PolyData(CUBE, point_data={"p": noise(8) * time})
        return vtkpress.MultiBlock({"dust": mesh}) if is_composite else mesh

    if times:
        with vtkpress.Series("a.vtkhdf") as series:
            for time in times:
                series.write(dataset(time), time)
    else:
        vtkpress.write("a.vtkhdf", dataset(1))
    vtkpress.register_pyvista()
    found = hooked.read("a.vtkhdf")
    assert np.array_equal((found["dust"] if is_composite else found)["p"], noise(8))


def meshio_meshes(meshio):
    blocks = [
        ("wedge", [[0, 1, 3, 4, 5, 7]]),
        ("triangle", [[0, 1, 2], [4, 5, 6]]),
        ("polygon", [[0, 1, 2, 6, 4]]),
        ("quad8", [list(range(8))]),
        ("wedge", [[1, 2, 3, 5, 6, 7]]),
    ]
    polyhedra = [
        (f"polyhedron{size}", [[np.array(face) for face in faces]])
        for size, faces in [(4, TETRA_FACES), (8, CUBE_FACES)]
    ]
    for cells in (blocks, polyhedra):
        data = {"c": [noise(len(block), 2, seed=seed) for seed, (_, block) in enumerate(cells)]}
        yield meshio.Mesh(CUBE, cells, {"p": noise(8)}, data)


def test_meshios_meshes_are_written_and_read_as_meshio_does(meshio):
    def listed(mesh):
        cells = [
            (b.type, [[np.asarray(x).tolist() for x in c] for c in b.data]) for b in mesh.cells
        ]
        data = [
            array.tolist() for array in (mesh.points, mesh.point_data["p"], *mesh.cell_data["c"])
        ]
        return cells, data

    for mesh in meshio_meshes(meshio):
        vtkpress.write("ours.vtu", mesh, encoding="inline")
        meshio.write("theirs.vtu", mesh)
        assert contents(vtk_read("ours.vtu")) == contents(vtk_read("theirs.vtu"))
        assert listed(meshio.read("ours.vtu")) == listed(mesh)
        assert listed(vtkpress.read("theirs.vtu").to_meshio()) == listed(mesh)


def test_meshios_sets_and_unknown_cells(meshio):
    cells = [("line", [[0, 1], [1, 2]]), ("vertex", [[3]])]
    sets = {"point_sets": {"top": [4, 5]}, "cell_sets": {"wall": [[1], None]}}
    vtkpress.write("a.vtu", meshio.Mesh(CUBE[:, :2], cells, field_data={"wall": [1, 2]}, **sets))
    found = contents(vtk_read("a.vtu"))
    assert found["Point", "set:top"][1] == [0, 0, 0, 0, 1, 1, 0, 0]
    assert (found["Cell", "set:wall"][1], found["Field", "wall"][1]) == ([0, 1, 0], [1, 2])
    with pytest.raises(vtkpress.UnsupportedError, match="triangle10"):
        vtkpress.write("a.vtu", meshio.Mesh(CUBE, [("triangle10", [[0] * 10])]))
    with pytest.raises(vtkpress.UnsupportedError, match="convex_point_set"):
        vtkpress.UnstructuredGrid(CUBE, {"convex_point_set": [range(8)]}).to_meshio()


@pytest.mark.parametrize("dims", [(4, 3, 2), (4, 1, 3), (1, 3, 1), (1, 1, 1)])
def test_a_grid_gets_vtks_points_and_cells_in_meshio(dims, meshio):
    structured = vtkpress.StructuredGrid(noise(*dims, 3))
    turn = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    image = vtkpress.ImageData(dims, spacing=(1, 2, 3), direction=turn, first_index=(1, 2, 3))
    for grid in (structured, image, vtkpress.RectilinearGrid(*map(noise, dims))):
        grid.cell_data["c"] = noise(*grid.cell_shape)
        mesh = grid.to_meshio()
        assert np.allclose(mesh.points, contents(grid.to_vtk())["points"])
        assert mesh.cells[0].data.tolist() == [ids for _, ids in cells_of(structured.to_vtk())]
        assert np.array_equal(mesh.cell_data["c"][0], flat(grid.cell_data["c"]))


def test_polydata_is_split_into_meshios_cells(meshio):
    surface = samples()["vtp"]
    surface.cell_data["id"] = np.arange(10)
    mesh = surface.to_meshio()
    assert [(block.type, block.data.tolist()) for block in mesh.cells] == [
        ("vertex", [[0]]),
        ("vertex", [[1], [2]]),
        ("line", [[0, 1], [1, 2]]),
        ("quad", CUBE_FACES),
        ("triangle", [[0, 1, 3], [3, 1, 2]]),
    ]
    assert np.concatenate(mesh.cell_data["id"]).tolist() == [0, 1, 1, 2, 2, *range(3, 10), 9]


def test_no_other_library_is_loaded_unasked():
    run_python(
        """
        vtkpress.write_image("a.vti", point_data={"p": np.ones((2, 2))})
        vtkpress.read("a.vti")
        assert not {"pyvista", "vtkmodules", "meshio", "h5py", "mpi4py"} & set(sys.modules)
        assert vtkpress._library.add_on.cache_info().currsize == 0
        vtkpress._library.PREFIX /= "nowhere"
        try:
            vtkpress.write_image("a.vtkhdf", dims=(2, 2))
        except vtkpress.UnsupportedError as error:
            sys.exit("libhdf5-dev" not in str(error))
        sys.exit("it was written")
    """
    )
