"""Files from 1, 2, 3 and 8 ranks, read value for value by VTK, ParaView and h5py."""
import json

import numpy as np
import pytest

from binding import need_function
from environment import COMMAND, run
from pieces import FIRST, ORIGIN, SPACING, TETRA_FACES, launch, patches, whole_grid, whole_mesh
from readers import VTK_READERS, assert_has, assert_read, assert_vtkhdf_read, read

LAYOUTS = [
    ("", "mpi-schedule=exact"),
    ("", "mpi-schedule=predicted mpi-extra-space=0 block-size=100"),
    ("", "codec=none"),
    ("", "codec=zlib encoding=base64 header-type=uint32"),
    ("p", "mpi-files=0"),
    ("p", "mpi-files=2 mpi-schedule=predicted"),
]
COUNTS = {1: [700], 2: [0, 1500], 3: [0, 1, 0], 8: [5, 0, 1300, 2, 0, 0, 40, 0]}


def cases_of(ranks):
    """Each is a kind, the cells per rank, and the whole."""
    return [
        *((kind, None, whole_grid(kind)) for kind in ["vti", "vtr", "vts"]),
        *((kind, COUNTS[ranks], whole_mesh(COUNTS[ranks])) for kind in ["vtu", "vtp"]),
        ("vtu", [0] * ranks, {"point count": 0, "cells": []}),
    ]


@pytest.fixture(scope="module", params=COUNTS)
def written(request, tmp_path_factory):
    need_function("mpi_write", "libopenmpi-dev")
    ranks, folder, jobs, expectations = request.param, tmp_path_factory.mktemp("ranks"), [], {}
    solids = {
        "faces": [np.add(TETRA_FACES, 4 * rank).tolist() for rank in range(1, ranks, 2)],
        "points": np.concatenate([np.eye(4, 3) + rank for rank in range(ranks)]),
    }
    for kind, counts, whole in [*cases_of(ranks), ("solids", None, solids)]:
        for prefix, options in LAYOUTS:
            path = folder / f"{len(jobs)}.{prefix}{kind.replace('solids', 'vtu')}"
            jobs.append({"kind": kind, "counts": counts, "options": options, "path": str(path)})
            expectations[path] = whole
    for files, mode in [(1, "sync"), (2, "async"), (8, "borrow")]:
        options = f"mpi-files={files} mode={mode}"
        jobs.append({"kind": "vti", "options": options, "path": f"{files}.pvd"})
    launch(folder, ranks, jobs)
    return folder, expectations


@pytest.mark.parametrize("reader", VTK_READERS)
def test_vtk_reads_every_layout(written, reader):
    assert_read(reader, written[1])


def test_empty_ranks_keep_all_arrays(written):
    paths = [path for path, whole in written[1].items() if whole.get("point count") == 0]
    for found in read("current-vtk", paths):
        assert (list(found["point"]), list(found["cell"])) == (["velocity"], ["material"])


def test_paraview_opens_a_series(written):
    series = {"times": [0.5, 2], "steps": [whole_grid("vti")] * 2}
    assert_read("paraview", {path: series for path in written[0].glob("*.pvd")})


def test_our_reader_finds_all_layouts_alike(written):
    paths = list(written[1])
    for number, path in enumerate(paths):
        run(COMMAND, "diff", paths[number - number % len(LAYOUTS)], path)
    run(COMMAND, "check", *paths, *written[0].glob("*.pvd"))


def test_an_index_of_shared_files_can_be_converted(written, tmp_path):
    sources = [path for path in written[1] if path.suffix in (".pvti", ".pvtu")][1::2]
    for path in sources:
        run(COMMAND, "convert", path, tmp_path / path.name, "--codec=none")
        run(COMMAND, "convert", tmp_path / path.name, tmp_path / path.name)
        assert len(list((tmp_path / path.stem).iterdir())) <= 2
    assert_read("vtk", {tmp_path / path.name: written[1][path] for path in sources})


@pytest.fixture(scope="module", params=COUNTS)
def written_as_hdf5(request, tmp_path_factory):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    ranks, folder, jobs, expectations = request.param, tmp_path_factory.mktemp("ranks"), [], {}
    for kind, counts, whole in cases_of(ranks)[::3]:
        if kind == "vti":
            origin = (ORIGIN + FIRST * SPACING).tolist()
            whole = {**whole, "origin": origin, "extent": [0, 12, 0, 8, 0, 10]}
        for _, options in LAYOUTS[:3]:
            path = folder / f"{len(jobs)}.vtkhdf"
            jobs.append({"kind": kind, "counts": counts, "options": options, "path": str(path)})
            expectations[path] = {**whole, "field": {"table": np.arange(5.0)}}
    launch(folder, ranks, jobs)
    return expectations


@pytest.mark.parametrize("reader", [*VTK_READERS, "h5py"])
def test_readers_join_the_pieces_of_a_vtkhdf_file(written_as_hdf5, reader):
    assert_vtkhdf_read(reader, written_as_hdf5)


def test_a_block_of_a_shared_image_is_the_fewest_slices_that_reach_4_kib(tmp_path):
    need_function("mpi_write", "libopenmpi-dev")
    launch(tmp_path, 2, [{"kind": "vti", "options": "", "path": "a.vti"}])
    arrays = json.loads(run(COMMAND, "info", tmp_path / "a.vti", "--json").stdout)["arrays"]
    blocks = {array["name"]: array["blocks"] for array in arrays}
    # Slices of 2,808, 117 and 384 bytes; the pieces have 5 and 9 of points.
    assert_has(blocks, {"velocity": 3 + 5, "label": 1 + 1, "pressure": 1 + 1})


@pytest.mark.parametrize("reader", VTK_READERS)
def test_cells_keep_their_points_after_ranks_without_such_cells(tmp_path, reader):
    need_function("mpi_write", "libopenmpi-dev")
    cases = [
        ("vtu", [[], [], [5]]),
        ("vtu", [[], [5], [4]]),
        ("vtp", [[5], [4, 5], [4]]),
        ("vtp", [[], [2], [2, 4, 5, 6]]),
    ]
    jobs = [
        {"kind": kind, "types": types, "options": "mpi-files=2", "path": f"{number}.{prefix}{kind}"}
        for number, (kind, types) in enumerate(cases)
        for prefix in ["", "p"]
    ]
    launch(tmp_path, 3, jobs)
    for job, found in zip(jobs, read(reader, [tmp_path / job["path"] for job in jobs])):
        x = found["points"][:, 0]
        assert (x == found["point"]["x"]).all()
        assert "table" in found["field"] or ".p" in job["path"]
        assert sorted(x[ids].tolist() for _, ids in found["cells"]) == [
            [10 * rank + i for i in range(3)] for rank in range(3) for _ in job["types"][rank]
        ]


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_arrays_that_overflow_on_every_rank_read_back(tmp_path, ranks):
    need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
    job = {"kind": "patches", "options": "mpi-schedule=predicted mpi-extra-space=0"}
    launch(tmp_path, ranks, [{**job, "path": path} for path in ["a.vti", "a.vtkhdf"]])
    whole = {"point": {name: planes.ravel() for name, planes in patches(ranks).items()}}
    assert_read("vtk", {tmp_path / "a.vti": whole, tmp_path / "a.vtkhdf": whole})
    assert_read("h5py", {tmp_path / "a.vtkhdf": whole})
