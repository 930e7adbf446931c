#!/usr/bin/python3
"""Times a series in VTKHDF beside a .pvd and VTK's own vtkHDFWriter, the cost of a late step, and
VTK's reading of many pieces. Usage: bench_series.py CORPUS [writers|steps|pieces]...

It calls the build's library as the tests do. VTK runs in the readers of scripts/install-readers."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/python"))

Array = np.ndarray[Any, Any]
STEPS, RUNS, PIECES = 100, 5, 512


def load_mesh(corpus: Path) -> tuple[Array, Array]:
    points = np.fromfile(corpus / "arrays/tet4_points_50000x3.f32", "<f4").reshape(-1, 3)
    return points, np.fromfile(corpus / "arrays/tet4_connectivity_206208x4.i32", "<i4")


def fields_at(points: Array, step: int) -> dict[str, Array]:
    """A scalar and a vector wave that run through the mesh."""
    phase = 8 * points.astype("float64") / np.maximum(np.ptp(points, axis=0), 1e-3) + step / 10
    return {"pressure": np.sin(phase.sum(axis=1)), "velocity": np.cos(phase).astype("float32")}


def in_vtk(reader: str, *words: object) -> float:
    """Runs this script in a reader's own Python, and returns the seconds that it prints."""
    from environment import READERS

    command = [READERS / reader / "bin/python", __file__, "--in-vtk", *map(str, words)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def write_with_vtk(corpus: str, path: str, level: str) -> float:
    """The source hands over the same mesh each time, so that the writer stores it once."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOHDF import vtkHDFWriter

    points, ids = load_mesh(Path(corpus))
    mesh, cells, steps = vtkUnstructuredGrid(), vtkCellArray(), []
    mesh.SetPoints(vtkPoints())
    mesh.GetPoints().SetData(numpy_to_vtk(points))
    cells.SetData(4, numpy_to_vtkIdTypeArray(ids.astype("int64"), deep=True))
    cells.ConvertTo32BitStorage()
    mesh.SetCells(10, cells)
    for step in range(STEPS):
        steps.append({k: numpy_to_vtk(v, deep=True) for k, v in fields_at(points, step).items()})

    class Source(VTKPythonAlgorithmBase):  # type: ignore[misc]
        def RequestInformation(self, _: Any, __: Any, outputs: Any) -> int:
            outputs.GetInformationObject(0).Set(Pipeline.TIME_STEPS(), range(STEPS), STEPS)
            outputs.GetInformationObject(0).Set(Pipeline.TIME_RANGE(), [0, STEPS - 1], 2)
            return 1

        def RequestData(self, _: Any, __: Any, outputs: Any) -> int:
            step = int(outputs.GetInformationObject(0).Get(Pipeline.UPDATE_TIME_STEP()))
            output = vtkUnstructuredGrid.GetData(outputs)
            output.ShallowCopy(mesh)
            for name, array in steps[step].items():
                array.SetName(name)
                output.GetPointData().AddArray(array)
            return 1

    source, writer = Source(0, None, 1, "vtkUnstructuredGrid"), vtkHDFWriter()
    writer.SetInputConnection(source.GetOutputPort())
    writer.SetFileName(path)
    writer.SetWriteAllTimeSteps(True)
    writer.SetCompressionLevel(int(level))
    return seconds_of(writer.Write)


def read_with_vtk(path: str) -> float:
    from vtkmodules.vtkIOHDF import vtkHDFReader

    def read() -> None:
        reader = vtkHDFReader()
        reader.SetFileName(path)
        reader.Update()
        assert reader.GetOutputDataObject(0).GetNumberOfPartitions() == PIECES

    return statistics.median(seconds_of(read) for _ in range(RUNS))


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def make_mesh(lib: Any, points: Array, ids: Array, fields: dict[str, Array]) -> Any:
    mesh = lib.unstructured_create(points)
    lib.set_cells_of_type(mesh, "TETRA", ids.reshape(-1, 4), None, 0)
    for name, values in fields.items():
        lib.add_point_array(mesh, name, values)
    return mesh


def compare_writers(corpus: Path, folder: Path) -> None:
    from binding import Library

    points, ids = load_mesh(corpus)
    steps, lib = [fields_at(points, step) for step in range(STEPS)], Library("threads=1")

    def write_series(path: Path, marks_mesh: bool) -> None:
        mesh = make_mesh(lib, points, ids, steps[0])
        lib.set_array_options(mesh, "GEOMETRY", None, f"static={int(marks_mesh)}")
        series = (lib.series_create if path.suffix == ".pvd" else lib.hdf5_series_create)(path)
        for step, fields in enumerate(steps):
            for name, values in fields.items():
                lib.rebind_array(mesh, "POINT_DATA", name, values)
            lib.series_write(series, mesh, step)
        lib.series_close(series)

    def take_size() -> int:
        size = sum(path.stat().st_size for path in folder.iterdir())
        for path in list(folder.iterdir()):
            path.unlink()
        return size

    def measure(write: Callable[[], float], runs: int) -> tuple[float, int]:
        return sorted((write(), take_size()) for _ in range(runs))[runs // 2]

    def ours(name: str, marks_mesh: bool) -> tuple[float, int]:
        return measure(lambda: seconds_of(lambda: write_series(folder / name, marks_mesh)), RUNS)

    def theirs(level: int) -> tuple[float, int]:
        return measure(lambda: in_vtk("vtk", "write", corpus, folder / "a.vtkhdf", level), 1)

    rows = {
        "VTKHDF, static mesh": ours("a.vtkhdf", True),
        "VTKHDF, mesh not marked": ours("a.vtkhdf", False),
        ".pvd, static mesh": ours("a.pvd", True),
        **{f"vtkHDFWriter, level {level}": theirs(level) for level in [0, 1, 4]},
    }
    least = 0
    for step, fields in enumerate(steps):
        lib.hdf5_write(make_mesh(lib, points, ids, fields), folder / "one.vtkhdf")
        least += stored_bytes(folder / "one.vtkhdf", "VTKHDF/PointData" if step else "VTKHDF")
    first = rows["VTKHDF, static mesh"]
    print(f"{STEPS} steps on one thread         ms        MB   time against the first")
    for name, (seconds, size) in rows.items():
        print(f"{name:26}{1e3 * seconds:10.0f}{size / 1e6:10.2f}{seconds / first[0]:25.1f}")
    print(f"The first has {first[1] / least:.4f} times the chunks of one mesh and all fields.")


def stored_bytes(path: Path, group: str) -> int:
    import h5py

    items: list[Any] = []
    with h5py.File(path) as file:
        file[group].visititems(lambda _, item: items.append(item))
        return sum(item.id.get_storage_size() for item in items if hasattr(item, "shape"))


def time_late_steps(corpus: Path, folder: Path) -> None:
    """The mesh is tiny, so that only the metadata counts."""
    from binding import Library

    lib, points = Library("threads=1"), load_mesh(corpus)[0][:100]
    mesh = make_mesh(lib, points, np.arange(100, dtype="int32"), fields_at(points, 0))
    series, costs, memory = lib.hdf5_series_create(folder / "late.vtkhdf"), [], []
    for step in range(3010):
        costs.append(seconds_of(lambda: lib.series_write(series, mesh, step)))
        lib.borrowed.pop()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        memory.append(pages * os.sysconf("SC_PAGE_SIZE"))
    lib.series_close(series)
    for step in [10, 300, 3000]:
        cost = statistics.median(costs[step - 5 : step + 6])
        print(f"around step {step:4}: {1e3 * cost:.2f} ms, {memory[step] / 1e6:.1f} MB resident")


def compare_layouts(corpus: Path, folder: Path) -> None:
    import h5py
    from binding import Library

    lib, points, random = Library(), load_mesh(corpus)[0], np.random.default_rng(1)
    print(f"{PIECES} uneven pieces, ms in VTK    fast    h5py, deflated      none    contiguous")
    for mean in [100, 4000]:
        pieces = lib.pieces_create()
        for count in random.integers(mean // 2, mean * 3 // 2, PIECES) // 4 * 4:
            own = points[random.integers(30000) :][:count]
            ids = np.arange(count, dtype="int32")
            lib.pieces_add(pieces, make_mesh(lib, own, ids, fields_at(own, count)))
        paths = [folder / f"{n}.vtkhdf" for n in ["fast", "deflated", "none", "contiguous"]]
        for path in paths[::2]:
            lib.set_options(f"codec={path.stem}")
            lib.hdf5_write(pieces, path)
        for path, filters in zip(paths[1::2], [{"shuffle": True, "compression": 1}, {}]):
            with h5py.File(paths[0]) as ours, h5py.File(path, "w") as plain:
                plain.create_group("VTKHDF").attrs.update(ours["VTKHDF"].attrs)
                names: list[str] = []
                ours.visit(names.append)
                for name in [name for name in names if hasattr(ours[name], "shape")]:
                    plain.create_dataset(name, data=ours[name][()], **filters)
        for reader in ["vtk", "vtk96"]:
            times = [1e3 * in_vtk(reader, "read", path) for path in paths]
            columns = "{:12.0f}{:18.0f}{:10.0f}{:14.0f}".format(*times)
            print(f"{mean:5} points each, {reader:6}{columns}")


if __name__ == "__main__":
    if sys.argv[1] == "--in-vtk":
        job, *words = sys.argv[2:]
        print(write_with_vtk(*words) if job == "write" else read_with_vtk(*words))
    else:
        parts = {"writers": compare_writers, "steps": time_late_steps, "pieces": compare_layouts}
        for part in sys.argv[2:] or parts:
            with tempfile.TemporaryDirectory() as scratch:
                parts[part](Path(sys.argv[1]), Path(scratch))
