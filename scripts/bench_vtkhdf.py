"""bench_vtkhdf.py [FOLDER [SIDE]] times reading a VTKHDF cube with gzip beside h5py, in turns.

Both open the file and read the array into new memory, and into memory that has been touched. It
needs a build in build/ with HDF5, and h5py, which writes the files."""
import csv
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np

PROGRAMS = Path(__file__).resolve().parents[1] / "build/bin"
ARRAY = "VTKHDF/PointData/values"
ROUNDS = 3


def cubes(side: int) -> dict[str, Any]:
    k, j, i = np.ogrid[:side, :side, :side]
    smooth = np.sin(0.05 * i + 0.03 * j) * np.cos(0.04 * k)
    return {
        "random": np.random.default_rng(1).random((side,) * 3, "float32"),
        "smooth": smooth.astype("float32"),
    }


def layouts(side: int) -> dict[str, dict[str, Any]]:
    return {
        "h5py's chunks": {},
        "the same, shuffled": {"shuffle": True},
        "slices, shuffled": {"shuffle": True, "chunks": (1, side, side)},
    }


def write(path: Path, values: Any, layout: dict[str, Any]) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset(ARRAY, data=values, compression="gzip", **layout)
        extent = [0, len(values) - 1] * 3
        file["VTKHDF"].attrs.update(Version=[1, 0], Type="ImageData", WholeExtent=extent)
    command = [str(PROGRAMS / "vtkpress"), "extract", str(path), "values", "-"]
    if subprocess.run(command, check=True, capture_output=True).stdout != values.tobytes():
        sys.exit(f"{path}: wrong values")


def time_h5py(path: Path, touched: Any) -> dict[str, float]:
    start = time.perf_counter()
    with h5py.File(path) as file:
        file[ARRAY].read_direct(touched)
    middle = time.perf_counter()
    with h5py.File(path) as file:
        fresh = file[ARRAY][()]
    end = time.perf_counter()
    del fresh
    return {"touched": 1e3 * (middle - start), "fresh": 1e3 * (end - middle)}


def time_vtkpress(path: Path) -> dict[str, float]:
    command = [str(PROGRAMS / "vtkpress-bench"), "boxes", "--file", str(path)]
    flags = ["--threads", "2", "--runs", "3", "--csv"]
    text = subprocess.run(command + flags, check=True, capture_output=True, text=True).stdout
    return {row["memory"]: float(row["ms"]) for row in csv.DictReader(text.splitlines())}


def main(folder: str = ".", side: str = "256") -> None:
    print(f"h5py {h5py.__version__} with HDF5 {h5py.version.hdf5_version}; vtkpress on two threads")
    print("values,chunks,memory,h5py ms,vtkpress ms,times as fast")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        path = Path(scratch, "cube.vtkhdf")
        for name, values in cubes(int(side)).items():
            for chunks, layout in layouts(int(side)).items():
                write(path, values, layout)
                touched = np.ones_like(values)
                rounds = [(time_h5py(path, touched), time_vtkpress(path)) for _ in range(ROUNDS)]
                for memory in "touched", "fresh":
                    theirs, ours = (statistics.median(r[i][memory] for r in rounds) for i in (0, 1))
                    print(f'{name},"{chunks}",{memory},{theirs:.1f},{ours:.1f},{theirs / ours:.2f}')


if __name__ == "__main__":
    main(*sys.argv[1:])
