"""Real readers, each in its own process, and the comparison of what they read."""
import functools
import importlib.util
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from environment import READERS, lacking

INTERPRETERS = {
    "vtk": Path(sys.executable),
    "meshio": Path(sys.executable),
    "h5py": Path(sys.executable),
    "current-vtk": READERS / "vtk/bin/python",
    "9.6-vtk": READERS / "vtk96/bin/python",
    "current-h5py": READERS / "h5py/bin/python",
    "6-paraview": READERS / "paraview6/bin/pvpython",
    "paraview": READERS / "paraview/bin/pvpython",
}
MODULES = {"vtk": "vtkmodules", "meshio": "meshio", "h5py": "h5py"}
VTK_READERS = ["vtk", "current-vtk", "paraview"]
H5PY_READERS = ["h5py", "current-h5py"]


def with_arrays(found):
    if isinstance(found, tuple):
        return np.frombuffer(found[2], found[0]).reshape(found[1])
    if isinstance(found, dict):
        return {key: with_arrays(value) for key, value in found.items()}
    return [with_arrays(item) for item in found] if isinstance(found, list) else found


def interpreter_of(reader):
    if reader in MODULES and not importlib.util.find_spec(MODULES[reader]):
        lacking(f"the Python module {MODULES[reader]}")
    if not INTERPRETERS[reader].exists():
        (lacking if shutil.which("micromamba") else pytest.skip)(
            f"{reader}, which scripts/install-readers gets with micromamba"
        )
    return INTERPRETERS[reader]


@functools.lru_cache(maxsize=None)
def process_of(reader, plugins):
    """HDF5 looks at its path of plugins only once. The process ends when its input does."""
    command = [interpreter_of(reader), Path(__file__).with_name("dump.py"), reader]
    variables = {**os.environ, "LD_PRELOAD": ""}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)


def read(reader, paths, may_complain=False, by_steps=False, keeps_defaults=False):
    """`by_steps` gives what dump_steps.py makes of VTKHDF files, and `keeps_defaults` then leaves
    the cache of VTK 9.7 on."""
    process = process_of(reader, os.environ.get("HDF5_PLUGIN_PATH"))
    with tempfile.TemporaryDirectory() as folder:
        job = {"cwd": os.getcwd(), "paths": [str(path) for path in paths], "by steps": by_steps}
        Path(folder, "job").write_text(json.dumps({**job, "keeps defaults": keeps_defaults}))
        os.write(process.stdin.fileno(), f"{folder}\n".encode())
        status = next((line for line in process.stdout if line.startswith(b"status ")), None)
        assert status, f"{reader} has ended"
        assert status == b"status 0\n", Path(folder, "log").read_text(errors="replace")
        results = with_arrays(pickle.loads(Path(folder, "out").read_bytes()))
    assert len(results) == len(paths) > 0
    for path, result in zip(paths, results):
        assert may_complain or not result.get("complaints"), (path, result["complaints"])
    return results


def assert_has(found, expected, where=""):
    """Arrays must agree in type, shape and every bit. `found` may have more keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{where} lacks {key}"
            assert_has(found[key], value, f"{where}/{key}")
    elif isinstance(expected, np.ndarray):
        assert (found.dtype, found.size, len(found)) == (
            expected.dtype,
            expected.size,
            len(expected),
        ), where
        is_same = found.tobytes() == expected.tobytes()
        assert is_same, f"{where}: {found} != {expected}"
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for index, pair in enumerate(zip(found, expected)):
            assert_has(*pair, f"{where}/{index}")
    else:
        assert found == expected, where


def assert_read(reader, expectations):
    """`expectations` maps each path to what it must hold."""
    for (path, expected), found in zip(expectations.items(), read(reader, list(expectations))):
        assert_has(found, expected, Path(path).name)


def assert_vtkhdf_read(reader, expectations):
    """VTK 9.1 and ParaView 5.11 complain of an image's cell and field data, and leave them out."""
    results = read(reader, list(expectations), may_complain=True)
    for (path, expected), found in zip(expectations.items(), results):
        is_old = reader in ("vtk", "paraview")
        if is_old and "extent" in expected and ("cell" in expected or "field" in expected):
            expected = {**expected, "cell": {}, "field": {}}
        else:
            assert not found.get("complaints"), (path, found["complaints"])
        assert_has(found, expected, Path(path).name)
