"""Boxes from the command, as VTK cuts them, and a restart on another number of ranks."""
import shutil

import numpy as np
import pytest

import models
from environment import BUILD, COMMAND, ROOT, lacking, run
from readers import interpreter_of, read

FIRST, DIMS = [-2, 3, 10], [7, 5, 4]


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    path = tmp_path_factory.mktemp("grid") / "grid.vtr"
    lib = models.library("block-size=64")
    dataset = lib.rectilinear_create(*(np.arange(length) ** 2.0 for length in DIMS))
    lib.set_first_index(dataset, FIRST)
    lib.add_point_array(dataset, "p", np.arange(3 * 140, dtype="int16").reshape(-1, 3))
    lib.add_cell_array(dataset, "c", np.arange(72, dtype="float32"))
    lib.add_field_array(dataset, "f", np.arange(3.0))
    lib.write(dataset, path)
    return path


@pytest.mark.parametrize(
    "extent",
    [[-2, 4, 3, 7, 10, 13], [-1, 2, 4, 7, 11, 12], [0, 3, 5, 5, 10, 13], [4, 4, 3, 6, 13, 13]],
)
def test_an_extent_gives_what_vtk_cuts_out(grid, extent):
    interpreter_of("vtk")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersExtraction import vtkExtractRectilinearGrid
    from vtkmodules.vtkIOXML import vtkXMLRectilinearGridReader

    reader, cutter = vtkXMLRectilinearGridReader(), vtkExtractRectilinearGrid()
    reader.SetFileName(str(grid))
    reader.Update()
    cutter.SetInputData(reader.GetOutput())
    cutter.SetVOI(*extent)
    cutter.Update()
    box = cutter.GetOutput()
    arrays = [box.GetPointData().GetArray("p"), box.GetCellData().GetArray("c")]
    for name, array in zip("pcy", [*arrays, box.GetYCoordinates()]):
        found = run(COMMAND, "extract", grid, name, "-", "--extent", ",".join(map(str, extent)))
        assert found.stdout == vtk_to_numpy(array).tobytes(), name


@pytest.mark.parametrize(
    "name, extent, words",
    [
        ("p", "0,1,3,4,10", "takes X0,X1"),
        ("p", "0,1,3,4,10,11,", "takes X0,X1"),
        ("p", "1,0,3,4,10,11", "below its first"),
        ("c", "0,1,3,8,10,11", "along y is 3,7"),
        ("p", "0,1,3,4,10,99999999999999999999", "along z is 10,13"),
        ("f", "0,1,3,4,10,11", "structured grid"),
    ],
)
def test_a_wrong_extent_is_wrong_usage(grid, name, extent, words):
    result = run(COMMAND, "extract", grid, name, "-", "--extent", extent, status=2)
    assert words in result.stderr.decode() and not result.stdout


def test_a_restart_on_more_ranks_continues_bit_for_bit(tmp_path):
    program = BUILD / "bin/example-heat_mpi"
    if not program.exists():
        lacking("libopenmpi-dev")
    (tmp_path / "2").mkdir()
    run(ROOT / "scripts/mpirun", 2, program, cwd=tmp_path / "2")
    steps = [f"heat_00000{step}.vti" for step in range(5)]
    for ranks in (3, 8):
        folder = shutil.copytree(tmp_path / "2", tmp_path / str(ranks))
        for name in steps[2:]:
            (folder / name).unlink()
        run(ROOT / "scripts/mpirun", ranks, program, 200, cwd=folder)
        assert (folder / "heat.pvd").read_text() == (tmp_path / "2/heat.pvd").read_text()
        pieces = [(folder / name).read_bytes().count(b"<Piece ") for name in steps]
        assert pieces == [2, 2, ranks, ranks, ranks]
    found = read("vtk", [tmp_path / folder / name for folder in "238" for name in steps])
    temperatures = [step["point"]["temperature"].tobytes() for step in found]
    assert len(set(temperatures)) == 5
    assert temperatures[:5] == temperatures[5:10] == temperatures[10:]
