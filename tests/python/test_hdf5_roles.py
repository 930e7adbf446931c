"""Active arrays in VTKHDF, and the cells whose shape depends on them, judged by the current VTK."""
import json

import numpy as np
import pytest

from binding import need_function
from environment import COMMAND, run
from models import library, numbers
from pieces import curved_piece, launch
from readers import assert_read, assert_vtkhdf_read, interpreter_of

# Each has its name in VTK, and a number of components.
ROLES = {
    "SCALARS": ("Scalars", 1),
    "VECTORS": ("Vectors", 3),
    "NORMALS": ("Normals", 3),
    "TANGENTS": ("Tangents", 3),
    "TENSORS": ("Tensors", 9),
    "TEXTURE_COORDINATES": ("TCoords", 2),
    "GLOBAL_IDS": ("GlobalIds", 1),
    "PEDIGREE_IDS": ("PedigreeIds", 1),
    "RATIONAL_WEIGHTS": ("RationalWeights", 1),
    "HIGHER_ORDER_DEGREES": ("HigherOrderDegrees", 3),
}

PRINT_MIDDLES = """
import json, sys
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkIOHDF import vtkHDFReader

reader = vtkHDFReader(file_name=sys.argv[1])
reader.Update()
whole = reader.GetOutputDataObject(0)
is_cut = whole.IsA("vtkPartitionedDataSet")
middles = []
for grid in map(whole.GetPartition, range(whole.GetNumberOfPartitions())) if is_cut else [whole]:
    for cell in map(grid.GetCell, range(grid.GetNumberOfCells())):
        middles.append([0.0] * 3)
        cell.EvaluateLocation(reference(0), [0.5, 0.5, 0], middles[-1], [0.0] * 64)
print(json.dumps(middles))
"""


@pytest.fixture(autouse=True)
def hdf5():
    need_function("hdf5_write", "libhdf5-dev")


def assert_curved(path, heights):
    """The cells of curved_piece() have their middles on circles of radius 1, 1.5 and 2."""
    result = run(interpreter_of("current-vtk"), "-c", PRINT_MIDDLES, path)
    middles = [[r * 0.5**0.5, r * 0.5**0.5, z] for z in heights for r in [1, 1.5, 2]]
    assert np.allclose(json.loads(result.stdout), middles, rtol=0, atol=1e-12), result.stderr


@pytest.mark.parametrize("kind", ["image", "mesh"])
def test_every_role_is_active_on_points_and_on_cells(tmp_path, kind):
    lib, active = library(""), {}
    if kind == "image":
        dataset, counts = lib.image_create([3, 3, 3], None, None), {"point": 27, "cell": 8}
    else:
        dataset, counts = lib.unstructured_create(np.eye(3)), {"point": 3, "cell": 3}
        lib.set_vertex_cells(dataset)
    for place, count in counts.items():
        for role, (name, components) in ROLES.items():
            values = numbers("int64" if "IDS" in role else "float64", count, components)
            getattr(lib, f"add_{place}_array")(dataset, role, values)
            lib.set_role(dataset, f"{place.upper()}_DATA", role, f"ROLE_{role}")
            active[f"{place} {name}"] = role
    lib.hdf5_write(dataset, tmp_path / "a.vtkhdf")
    for reader in ["current-vtk", "h5py"]:
        assert_read(reader, {tmp_path / "a.vtkhdf": {"active": active}})


def test_rational_cells_and_degrees_by_axis_keep_their_shape(tmp_path):
    lib = library("")
    piece = curved_piece(lib, 0)
    lib.hdf5_write(piece, tmp_path / "written.vtkhdf")
    lib.write(piece, tmp_path / "a.vtu")
    run(COMMAND, "convert", "a.vtu", "converted.vtkhdf", cwd=tmp_path)
    for name in ["written.vtkhdf", "converted.vtkhdf"]:
        assert_curved(tmp_path / name, [0])
    # The weights and the degrees have further roles, which only the groups can state.
    active = {"point Scalars": "weights", "cell Vectors": "degrees"}
    assert_vtkhdf_read("h5py", {tmp_path / "written.vtkhdf": {"active": active}})


def test_the_cells_of_all_ranks_keep_their_shape(tmp_path):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    launch(tmp_path, 3, [{"kind": "curved", "options": "", "path": "a.vtkhdf"}])
    assert_curved(tmp_path / "a.vtkhdf", [0, 1, 2])
