"""Series that have gone through a stream, read by VTK. CTest runs this, under the label staging."""
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from environment import BUILD, ROOT, run
from readers import assert_has, interpreter_of, read, with_arrays

MPIRUN = ROOT / "scripts/mpirun"
EXAMPLE, STAGE = BUILD / "bin/example-staged", BUILD / "bin/vtkpress-stage"
SHAPES = [(1, 1), (3, 1), (3, 2), (8, 3)]


def read_series(paths, folder):
    (folder / "job").write_text(json.dumps([str(path) for path in paths]))
    script = Path(__file__).with_name("dump_composites.py")
    run(interpreter_of("vtk"), script, "vtk", folder / "job", folder / "out")
    found = with_arrays(pickle.loads((folder / "out").read_bytes()))
    assert not any(series["complaints"] for series in found)
    return found


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    for solvers, consumers in SHAPES:
        here = folder / f"{solvers}-to-{consumers}"
        here.mkdir()
        program = BUILD / "tests/mpi/stream/test_mpi_staged_scenes"
        run(MPIRUN, solvers + consumers, program, solvers, cwd=here)
    return folder


def assert_staged_as_direct(direct, read_all):
    staged = [path.with_name(path.name.replace("direct", "staged")) for path in direct]
    found = read_all(direct + staged)
    for path, expected, series in zip(staged, found, found[len(direct) :]):
        assert series["times"] == [0.25, 1.25]
        assert_has(series, expected, str(path))
        assert_has(expected, series, str(path))


def test_xml_series_have_the_values_of_direct_ones(scenes):
    direct = sorted([*scenes.glob("*/direct*.pvd"), *scenes.glob("*/direct*.series")])
    assert len(direct) == 12 * len(SHAPES)
    assert_staged_as_direct(direct, lambda paths: read_series(paths, scenes))


def need_hdf5():
    if not (BUILD / "lib/libvtkpress_hdf5.a").exists():
        pytest.skip("this build has no HDF5")


def test_vtkhdf_series_have_the_values_of_direct_ones(scenes):
    need_hdf5()
    direct = sorted(scenes.glob("*/direct*.vtkhdf"))
    assert len(direct) == 4 * len(SHAPES)
    assert_staged_as_direct(direct, lambda paths: read("current-vtk", paths, by_steps=True))


def assert_wave(times, heights, steps, solvers, error=1e-12):
    j, i = np.mgrid[: 32 * solvers + 1, :128]
    assert times == steps
    for step, height in zip(steps, heights):
        assert np.abs(height.reshape(i.shape) - step * np.sin(0.1 * (i + j - step))).max() <= error


def test_a_rank_of_the_same_program_analyses():
    lines = run(MPIRUN, 3, EXAMPLE).stdout.decode().splitlines()
    assert lines == [f"time {step}: the peak is {step}.00" for step in range(4)]


def beside(folder, *arguments, status=0):
    command = [MPIRUN, 3, EXAMPLE, "--beside", ":", "-n", 2, STAGE, *arguments]
    return run(*command, cwd=folder, status=status).stderr.decode()


def test_the_ready_consumer_runs_beside_the_solver(tmp_path):
    beside(tmp_path, "--abs-error", 0.01, "--mpi-files=2", "--sync", "wave.pvti.series")
    (series,) = read_series([tmp_path / "wave.pvti.series"], tmp_path)
    heights = [step["point"]["height"] for step in series["steps"]]
    assert_wave(series["times"], heights, [0, 1, 2, 3], 3, error=0.01)
    assert b'MaxError="0.01"' in next(tmp_path.glob("*/*.vti")).read_bytes()


@pytest.mark.parametrize(
    "arguments, cause",
    [(["missing/wave.pvd"], "missing/wave.pvd"), (["--colour=red", "wave.pvd"], "'colour'")],
)
def test_its_errors_reach_the_solver(tmp_path, arguments, cause):
    lines = [line for line in beside(tmp_path, *arguments, status=1).splitlines() if cause in line]
    assert sum(line.startswith("vtkpress-stage: ") for line in lines) == 1
    assert sum(line.startswith("consumer: ") for line in lines) == 3


def spawn(folder, path):
    command = [MPIRUN, 2, EXAMPLE, "--spawn", STAGE, "--restart", path]
    run(*command, cwd=folder, env={"MPIRUN_SPAWNS": "1"})


def test_it_is_spawned_and_released_twice(tmp_path):
    need_hdf5()
    spawn(tmp_path, "wave.vtkhdf")
    (series,) = read("current-vtk", [tmp_path / "wave.vtkhdf"], by_steps=True)
    heights = [step["parts"][0]["point"]["height"] for step in series["steps"]]
    assert_wave(series["times"], heights, [0, 1, 2, 3, 10, 11, 12, 13], 2)


def test_the_benchmark_runs(tmp_path):
    program = BUILD / "bin/vtkpress-bench-stream"
    rows = run(MPIRUN, 2, program, "--size", 20, "--runs", 1, "--csv", cwd=tmp_path).stdout.decode()
    assert "consumer writes a .pvd" in rows and "nan" not in rows
    assert not list(tmp_path.iterdir())
