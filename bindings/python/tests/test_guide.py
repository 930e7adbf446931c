"""The code of the guide, the README and the example runs."""

import re
import runpy
from pathlib import Path

import numpy as np
from judges import ROOT, flat, need, point_array

import vtkpress


def test_the_guide():
    registries = [need(f"pyvista.core.utilities.{name}_registry") for name in ("reader", "writer")]
    states = [registry._save_registry_state() for registry in registries]
    page = (ROOT / "docs/python.md").read_text()
    # The blocks share their variables. Those for MPI are run by the tests of MPI.
    blocks = [
        code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "mpi4py" not in code
    ]
    variables = {}
    try:
        for code in blocks:
            exec(code, variables)
    finally:
        for registry, state in zip(registries, states):
            registry._restore_registry_state(state)
    assert len(blocks) > 8 and np.allclose(variables["plane"], variables["p"][5:9, :, 7], atol=1e-2)
    assert [name for name in vtkpress.__all__ if not re.search(rf"\b{name}\b", page)] == []


def test_the_readme():
    variables = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S):
        exec(code, variables)
    (path,) = Path().glob("*.vti")
    assert np.allclose(point_array(path), flat(variables["p"]), atol=1e-2)


def test_the_example():
    runpy.run_path(str(ROOT / "examples/diffusion.py"), run_name="__main__")
    first, last = (point_array(f"diffusion/run_00000{step}.vti", "heat") for step in (0, 9))
    assert last.max() < first.max() and np.isclose(last.sum(), first.sum(), rtol=1e-2)
