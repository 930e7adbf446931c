"""The solver with a halo exchange, and the consumer that draws it."""
import re
import sys
from importlib.util import find_spec

import numpy as np

from environment import BUILD, ROOT, lacking, run
from readers import read

MPIRUN, SOLVER = ROOT / "scripts/mpirun", BUILD / "bin/example-halo_mpi"


def pressure_after(steps):
    """The example's scheme, in NumPy's order of axes."""
    z, y, x = np.ogrid[1:95, 1:95, 1:95]
    across = (x - 48) ** 2 + (y - 48) ** 2
    courant = np.where(across + (z - 56) ** 2 < 150, 0.1, 0.25)
    before = now = np.exp(-(across + (z - 32) ** 2) / 16)
    for _ in range(steps):
        p = np.pad(now, 1)
        around = sum(np.roll(p, by, axis) for axis in range(3) for by in (-1, 1))[1:-1, 1:-1, 1:-1]
        before, now = now, 2 * now - before + courant * (around - 6 * now)
    return np.pad(now, 1).ravel()


def test_the_field_does_not_depend_on_the_ranks_or_on_an_exact_codec(tmp_path):
    runs = {"one": [1], "none": [3], "fast": [3, "codec=fast"]}
    runs["delta"] = [3, "codec=delta", "abs-error=1e-7"]
    for name, (ranks, *options) in runs.items():
        told = run(MPIRUN, ranks, SOLVER, f"{name}.pvd", *options, cwd=tmp_path).stdout.decode()
        assert ranks == 1 or re.search(r"went as (\w+)", told)[1] == name
    paths = [tmp_path / "one_000000.vti", *(tmp_path / f"{name}_000003.vti" for name in runs)]
    first, one, plain, fast, delta = (step["point"]["pressure"] for step in read("vtk", paths))
    np.testing.assert_allclose(first.ravel(), pressure_after(25), rtol=0, atol=1e-13)
    assert abs(one).max() > 1e-2 and one.tobytes() == plain.tobytes() == fast.tobytes()
    assert 0 < abs(delta - one).max() < 1e-4


def run_with_consumer(folder, *arguments, status=0):
    if not find_spec("mpi4py") or not find_spec("matplotlib"):
        lacking("python3-mpi4py and python3-matplotlib")
    consumer = [":", "-n", 1, sys.executable, "-B", ROOT / "examples/draw_steps.py", *arguments]
    variables = {"PYTHONPATH": str(ROOT / "bindings/python"), "VTKPRESS_PREFIX": str(BUILD)}
    return run(MPIRUN, 3, SOLVER, "stream", *consumer, cwd=folder, env=variables, status=status)


def test_python_draws_each_step(tmp_path):
    assert b"Drew 4 steps; 0 were dropped" in run_with_consumer(tmp_path).stdout
    from matplotlib.image import imread

    pictures = [imread(path) for path in sorted(tmp_path.glob("step_*.png"))]
    # This is the plot without its colour bar. The waves are red and blue, and they spread.
    redness = [(picture[..., 0] - picture[..., 2])[:, :370] for picture in pictures]
    assert len(pictures) == 4 and all(red.min() < -0.1 and red.max() > 0.1 for red in redness)
    assert np.sum(abs(redness[0]) > 0.05) < np.sum(abs(redness[1]) > 0.05)
