#!/usr/bin/python3
"""Times VTK on a 128^3 field that 64 ranks wrote into one file, beside the same in one piece."""
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from vtkmodules.vtkIOXML import vtkXMLImageDataReader

ROOT = Path(__file__).resolve().parents[1]
RUNS = 9
LAYOUTS = {
    "one piece": (1, ""),
    "64 pieces": (64, ""),
    "64 pieces in usual blocks": (64, "block-size=128K"),
}


def write(path: Path, ranks: int, options: str) -> None:
    bench = [f"{ROOT}/build/bin/vtkpress-bench-mpi", "--size", "128", "--options", options]
    subprocess.run([f"{ROOT}/scripts/mpirun", str(ranks), *bench, "--file", path], check=True)


def read(path: Path) -> tuple[float, bytes]:
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    start = time.perf_counter()
    reader.Update()
    seconds = time.perf_counter() - start
    return seconds, bytes(memoryview(reader.GetOutput().GetPointData().GetArray("values")))


def compare(folder: Path, bound: str) -> None:
    paths = {name: folder / f"{number}.vti" for number, name in enumerate(LAYOUTS)}
    for name, (ranks, options) in LAYOUTS.items():
        write(paths[name], ranks, f"{options} {bound} predict=off")
    assert len({read(path)[1] for path in paths.values()}) == 1, "the values differ"
    rounds = [[read(path)[0] for path in paths.values()] for _ in range(RUNS)]
    times = [statistics.median(column) for column in zip(*rounds)]
    sizes = [path.stat().st_size for path in paths.values()]
    print(f"{bound or 'lossless':28}      ms  against one piece  size against one piece")
    for name, seconds, size in zip(paths, times, sizes):
        print(f"{name:28}{1e3 * seconds:8.1f}{seconds / times[0]:19.2f}{size / sizes[0]:24.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for option in ["", "rel-error=1e-3"]:
            compare(Path(scratch), option)
