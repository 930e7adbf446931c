"""Pieces, multiblocks and AMR as XML, from one process and from 1, 2, 3 and 8 ranks, read value for
value by VTK and ParaView."""
import json
import math
import pickle
from pathlib import Path

import pytest

import composites
import readers
from binding import need_function
from composites import CELLS, FLAT_AXES, OWNERS, TIMES, whole_amr, whole_tree
from environment import BUILD, COMMAND, ROOT, run
from pieces import whole_grid, whole_mesh
from readers import INTERPRETERS, assert_has, interpreter_of, with_arrays

READERS = ["vtk", "9.6-vtk", "current-vtk", "paraview"]
READERS += ["6-paraview"] * INTERPRETERS["6-paraview"].exists()
EXACT, PREDICTED = "mpi-schedule=exact", "mpi-schedule=predicted mpi-extra-space=0 block-size=100"


def single_files(ranks):
    """Each is a kind, an extension, options, and the whole. The serial calls count as 0 ranks."""
    for kind in ["vti", "vtr", "vts", "vtu", "vtp", "solids"]:
        extension = kind.replace("solids", "vtu")
        if kind == "solids":
            whole = composites.whole_solids(range(8))
        else:
            whole = whole_mesh(CELLS) if kind in ("vtu", "vtp") else whole_grid(kind)
        yield kind, extension, EXACT if kind in ("vtr", "vtu") else PREDICTED, whole
        # The second file would start with a piece that has no cells, so the next comes first.
        is_moved = kind == "solids" and ranks == 8
        in_two = composites.whole_solids([*range(6), 7, 6]) if is_moved else whole
        yield kind, "p" + extension, "mpi-files=2 codec=none", in_two
        if kind in ("vti", "solids"):
            yield kind, "p" + extension, "encoding=inline mode=async", whole
    for options in [EXACT, "codec=zlib encoding=base64", *["encoding=ascii"] * (ranks == 0)]:
        yield "sparse", "vtp", options, composites.whole_sparse(True)
    yield "tree", "vtm", PREDICTED, whole_tree(False)
    yield "tree", "vtm", "mpi-files=8 encoding=inline", whole_tree(True)
    for kind in FLAT_AXES:
        yield kind, "vthb", "", whole_amr(kind, 0)


def series():
    for kind, options, steps in [
        ("vti", "mode=hybrid", [whole_grid("vti")] * 3),
        ("vtu", "mode=async mpi-files=2", [whole_mesh(CELLS)] * 3),
        ("tree", "mode=async", [whole_tree(False)] * 3),
    ]:
        yield kind, "pvd", options, {"times": TIMES, "steps": steps}
    levels = {"times": TIMES, "steps": [whole_amr("amr", step) for step in range(3)]}
    yield "amr", "vthb.series", "mode=borrow", levels


def jobs_in(folder, ranks, expectations):
    jobs = []
    for kind, extension, options, whole in [*single_files(ranks), *series()]:
        path = str(folder / f"{len(jobs)}-{kind}.{extension}")
        jobs.append({"kind": kind, "options": options, "path": path})
        expectations[path] = whole
    return jobs


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    need_function("mpi_write", "libopenmpi-dev")
    expectations = {}
    for job in jobs_in(tmp_path_factory.mktemp("serial"), 0, expectations):
        composites.write(job, range(8))
    for ranks in OWNERS:
        folder = tmp_path_factory.mktemp(f"{ranks}-ranks")
        composites.launch(folder, ranks, jobs_in(folder, ranks, expectations))
    return expectations


def read(reader, paths, folder):
    (folder / "job").write_text(json.dumps(paths))
    script = Path(__file__).with_name("dump_composites.py")
    run(interpreter_of(reader), script, reader, folder / "job", folder / "out")
    return with_arrays(pickle.loads((folder / "out").read_bytes()))


@pytest.mark.parametrize("reader", READERS)
def test_every_step_block_and_level_reads_back(written, reader, tmp_path):
    paths = list(written)
    for path, found in zip(paths, read(reader, paths, tmp_path)):
        assert not found["complaints"], (path, found["complaints"])
        assert_has(found, written[path], path)
        if "backwards" in found:
            assert_has(found["backwards"], written[path]["steps"], path)


def test_our_reader_finds_the_files_sound(written):
    run(COMMAND, "check", *(path for path in written if "-amr" not in path))


def test_the_example_gives_the_same_levels_on_any_number_of_ranks(tmp_path):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    for ranks in "13":
        (tmp_path / ranks).mkdir()
        run(ROOT / "scripts/mpirun", ranks, BUILD / "bin/example-amr_mpi", cwd=tmp_path / ranks)
    paths = [str(tmp_path / ranks / f"amr_00000{step}.vthb") for ranks in "13" for step in "05"]
    steps = read("vtk", paths, tmp_path)
    assert not any(step["complaints"] for step in steps)
    first, last, *on_three_ranks = [
        [sorted(level, key=lambda box: box["origin"]) for level in step["levels"]] for step in steps
    ]
    assert_has(on_three_ranks, [first, last])
    (one_file,) = readers.read("current-vtk", [tmp_path / "3/amr.vtkhdf"], by_steps=True)
    dye = [
        [{"cell": {"dye": box["cell"]["dye"]}} for box in level] for level in steps[-1]["levels"]
    ]
    assert_has(one_file["steps"][-1]["levels"], dye)
    assert len(first[2]) < len(last[2]) < 16 * 16
    for levels in [first, last]:
        dye = sum(
            box["cell"]["dye"][box["cell"]["vtkGhostType"] == 0].sum() * box["spacing"][0] ** 2
            for level in levels
            for box in level
        )
        assert dye == pytest.approx(math.pi * 0.15**2, rel=0.02)
