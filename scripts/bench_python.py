"""bench_python.py CORPUS [FOLDER] times the Python package beside C, PyVista, meshio and pyevtk.

All take turns in one process, in a changing order, and each figure is a median. vtkpress has two
threads. It needs those packages and vtkpress itself; files go into FOLDER."""

import ctypes
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import meshio
import numpy as np
import pyvista
from pyevtk.hl import unstructuredGridToVTK

import vtkpress
from vtkpress._library import CArray, Handle, Triple, core

Array = np.ndarray[Any, Any]
Job = Callable[[], object]

THREADS, FLOAT32, TETRA = 2, 9, 10
CUBE_ROUNDS, MESH_ROUNDS = 41, 9


def measure(
    jobs: dict[str, Job], rounds: int, prepare: Callable[[str], object]
) -> dict[str, float]:
    """Gives the median milliseconds of each job. A first round warms up and does not count."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    shuffler = random.Random(1)
    for _ in range(rounds + 1):
        for name in shuffler.sample(list(jobs), len(jobs)):
            prepare(name)
            start = time.perf_counter()
            jobs[name]()
            times[name].append(1e3 * (time.perf_counter() - start))
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def write_in_c(cube: Array, path: Path) -> Job:
    """Describes the cube once, so that the job is one call of vtkp_write() and nothing else."""
    context, image = Handle(), Handle()
    dims = Triple(*cube.shape)
    view = CArray(cube.ctypes.data, None, FLOAT32, 1, dims, Triple(*cube.strides))
    core.context_create(ctypes.byref(context))
    core.set_options(context, f"threads={THREADS}".encode())
    core.image_create(context, dims, None, None, ctypes.byref(image))
    core.add_point_array(image, b"p", view)
    job = partial(core.write, context, image, bytes(path))
    if job() != 0:
        sys.exit(core.message(context).decode())
    return job


def time_cube(path: Path) -> None:
    cube = np.random.default_rng(0).random((256, 256, 256), np.float32)
    orders = {"x fastest (order F)": cube.T, "z fastest (order C)": cube}
    jobs = {}
    for order, p in orders.items():
        jobs[f"C, {order}"] = write_in_c(p, path)
        jobs[f"Python, {order}"] = partial(
            vtkpress.write_image, path, point_data={"p": p}, threads=THREADS
        )
    times = measure(jobs, CUBE_ROUNDS, lambda _: path.unlink())
    print(f"{'256^3 random Float32':32} {'C, ms':>8} {'Python, ms':>10} {'ratio':>6}")
    for order in orders:
        in_c, in_python = times[f"C, {order}"], times[f"Python, {order}"]
        print(f"  {order:30} {in_c:8.1f} {in_python:10.1f} {in_python / in_c:6.2f}")


def load_mesh(corpus: Path) -> tuple[Array, Array, dict[str, Array]]:
    """Gives a mesh of tetrahedra, with fields that are the first values of two other runs."""

    def load(name: str, dtype: str, width: int) -> Array:
        return np.fromfile(corpus / "arrays" / name, dtype).reshape(-1, width)

    points = load("tet4_points_50000x3.f32", "<f4", 3)
    fields = {
        "velocity": load("openfoam_velocity_126286x3.f64", "<f8", 3)[: len(points)],
        "speed": load("hurricane_speed_25x125x125.f64", "<f8", 1)[: len(points), 0],
    }
    return points, load("tet4_connectivity_206208x4.i32", "<i4", 4), fields


def time_mesh(corpus: Path, folder: Path) -> None:
    points, ids, fields = load_mesh(corpus)
    ours = vtkpress.UnstructuredGrid(points, {"tetra": ids}, point_data=fields)
    of_meshio = meshio.Mesh(points, [("tetra", ids)], point_data=dict(fields))
    of_pyvista = pyvista.UnstructuredGrid({TETRA: ids}, points)
    of_pyvista.point_data.update(fields)
    for_pyevtk = (*points.T.copy(), ids.ravel(), 4 * np.arange(1, len(ids) + 1, dtype=ids.dtype))
    types = np.full(len(ids), TETRA, np.uint8)
    split = {name: tuple(v.T.copy()) if v.ndim > 1 else v for name, v in fields.items()}

    writers: dict[str, Callable[[Path], object]] = {
        "vtkpress": lambda path: vtkpress.write(path, ours, threads=THREADS),
        "vtkpress, PyVista's mesh": lambda path: vtkpress.write(path, of_pyvista, threads=THREADS),
        "vtkpress, meshio's mesh": lambda path: vtkpress.write(path, of_meshio, threads=THREADS),
        "PyVista": lambda path: of_pyvista.save(path),
        "meshio": lambda path: meshio.write(path, of_meshio),
        "pyevtk, uncompressed": lambda path: unstructuredGridToVTK(
            str(path.with_suffix("")), *for_pyevtk, types, pointData=split
        ),
    }
    paths = {name: folder / f"{index}.vtu" for index, name in enumerate(writers)}
    jobs: dict[str, Job] = {name: partial(write, paths[name]) for name, write in writers.items()}
    times = measure(jobs, MESH_ROUNDS, lambda name: paths[name].unlink(missing_ok=True))
    print(f"\nWriting {len(points)} points, {len(ids)} tetrahedra and two fields")
    print(f"{'':32} {'ms':>8} {'MB':>6} {'x PyVista':>10} {'x meshio':>10}")
    for name, ms in times.items():
        ratios = f"{times['PyVista'] / ms:10.1f} {times['meshio'] / ms:10.1f}"
        print(f"  {name:30} {ms:8.1f} {paths[name].stat().st_size / 1e6:6.2f} {ratios}")
    time_reading(paths)


def time_reading(paths: dict[str, Path]) -> None:
    """Each pair reads the same file into the same kind of object."""
    cases = {
        "vtkpress's file, into PyVista": (paths["vtkpress"], pyvista.read, "to_pyvista"),
        "PyVista's file, into PyVista": (paths["PyVista"], pyvista.read, "to_pyvista"),
        "meshio's file, into meshio": (paths["meshio"], meshio.read, "to_meshio"),
    }

    def read(path: Path, method: str) -> object:
        return getattr(vtkpress.read(path, threads=THREADS), method)()

    jobs: dict[str, Job] = {}
    for name, (path, peer, method) in cases.items():
        jobs[f"peer {name}"], jobs[name] = partial(peer, path), partial(read, path, method)
    times = measure(jobs, 2 * MESH_ROUNDS, lambda _: None)
    print(f"\n{'Reading it':32} {'they, ms':>8} {'we, ms':>10} {'ratio':>6}")
    for name in cases:
        peer_ms, ms = times[f"peer {name}"], times[name]
        print(f"  {name:30} {peer_ms:8.1f} {ms:10.1f} {peer_ms / ms:6.1f}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(dir=sys.argv[2] if len(sys.argv) > 2 else ".") as scratch:
        time_cube(Path(scratch) / "cube.vti")
        time_mesh(Path(sys.argv[1]), Path(scratch))
