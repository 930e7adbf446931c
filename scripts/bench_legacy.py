"""bench_legacy.py [FOLDER] times reading legacy files beside VTK's reader, in alternating rounds.

Both read a whole file from the page cache into a new dataset, vtkpress on two threads. It needs a
build in build/, NumPy and VTK's Python modules, and 100 MB in FOLDER."""
import ctypes
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules import vtkIOLegacy
from vtkmodules.vtkCommonCore import vtkVersion

LIBRARY = ctypes.CDLL(str(Path(__file__).resolve().parents[1] / "build/lib/libvtkpress.so"))
ROUNDS = 5
SIDE = 80
RANDOM = np.random.default_rng(1)


def rows(values: NDArray[Any], row_format: str) -> str:
    return (row_format + "\n") * (values.size // row_format.count("%")) % tuple(values.flat)


def field(count: int, components: int) -> NDArray[Any]:
    return RANDOM.normal(size=(count, components)) * 10.0 ** RANDOM.integers(-3, 3, (count, 1))


def point_data(count: int, kind: str, number: str) -> str:
    return (
        f"POINT_DATA {count}\nSCALARS p {kind}\nLOOKUP_TABLE default\n"
        + rows(field(count, 1), number)
        + f"VECTORS u {kind}\n"
        + rows(field(count, 3), 3 * number)
    )


def image(kind: str, number: str) -> str:
    frame = f"DIMENSIONS {SIDE} {SIDE} {SIDE}\nORIGIN 0 0 0\nSPACING 1 1 1\n"
    return "STRUCTURED_POINTS\n" + frame + point_data(SIDE**3, kind, number)


def mesh(nodes: dict[int, int], has_offsets: bool) -> str:
    """`nodes` has the number of nodes of each type of cell."""
    points, count = SIDE**3 // 4, SIDE**3 // len(nodes)
    blocks = [RANDOM.integers(0, points, (count, size)) for size in nodes.values()]
    cells, ids = count * len(nodes), sum(block.size for block in blocks)
    text = f"UNSTRUCTURED_GRID\nPOINTS {points} double\n" + rows(field(points, 3), "%.16g " * 3)
    if has_offsets:
        offsets = np.cumsum([0, *np.repeat(list(nodes.values()), count)])
        text += f"CELLS {cells + 1} {ids}\nOFFSETS vtktypeint64\n" + rows(offsets, "%d")
        text += "CONNECTIVITY vtktypeint64\n"
    else:
        text += f"CELLS {cells} {cells + ids}\n"
    for block, size in zip(blocks, nodes.values()):
        text += rows(block, ("" if has_offsets else f"{size} ") + "%d " * size)
    text += f"CELL_TYPES {cells}\n" + rows(np.repeat(list(nodes), count), "%d")
    return text + point_data(points, "float", "%g ")


def cases() -> Iterator[tuple[str, str, str]]:
    yield "Image, floats as %g", "3.0", image("float", "%g ")
    yield "Image, doubles as %.17g", "3.0", image("double", "%.17g ")
    yield "Image, floats as %16.7E", "3.0", image("float", "%16.7E")
    yield "Tetrahedra, version 2.0", "2.0", mesh({10: 4}, False)
    yield "Mixed cells, version 2.0", "2.0", mesh({10: 4, 12: 8}, False)
    yield "Mixed cells, version 5.1", "5.1", mesh({10: 4, 12: 8}, True)


def read_with_vtk(path: Path) -> object:
    with path.open("rb") as file:
        kind = "UnstructuredGrid" if b"UNSTRUCTURED" in file.read(100) else "StructuredPoints"
    reader = getattr(vtkIOLegacy, f"vtk{kind}Reader")()
    reader.SetFileName(str(path))
    reader.Update()
    assert reader.GetOutput().GetPointData().GetNumberOfArrays() == 2
    return reader


def read_with_vtkpress(path: Path) -> object:
    context, reader, dataset = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    LIBRARY.vtkp_context_create(ctypes.byref(context))
    LIBRARY.vtkp_set_options(context, b"threads=2")
    LIBRARY.vtkp_reader_open(context, bytes(path), ctypes.byref(reader))
    assert LIBRARY.vtkp_read_dataset(reader, ctypes.byref(dataset)) == 0
    LIBRARY.vtkp_reader_close(reader)
    LIBRARY.vtkp_dataset_destroy(dataset)
    return LIBRARY.vtkp_context_destroy(context)


def milliseconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return 1e3 * (time.perf_counter() - start)


def main(path: Path) -> None:
    print(f"{'':28}{'MB':>6}{'VTK ' + vtkVersion.GetVTKVersion():>12}{'vtkpress':>10}{'ratio':>7}")
    for name, version, text in cases():
        path.write_text(f"# vtk DataFile Version {version}\nbench\nASCII\nDATASET {text}")
        rounds = [
            [milliseconds(read, path) for read in (read_with_vtk, read_with_vtkpress)]
            for _ in range(ROUNDS)
        ]
        theirs, ours = (statistics.median(times) for times in zip(*rounds))
        print(f"{name:28}{len(text) / 1e6:6.0f}{theirs:9.0f} ms{ours:7.1f} ms{theirs / ours:7.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if len(sys.argv) > 1 else ".") as scratch:
        main(Path(scratch) / "bench.vtk")
