"""bench_read.py [FOLDER] times the reader beside VTK's, and beside fio, in alternating rounds.

It needs a build in build/. The part `cube` needs VTK's Python modules, and `cold` needs fio and
1.2 GB in FOLDER."""
import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from vtkmodules import vtkCommonCore, vtkIOXML

PROGRAMS = Path(__file__).resolve().parents[1] / "build/bin"
ROUNDS = 5


def output_of(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, text=True
    ).stdout


def pack(path: Path, dims: tuple[int, int, int], codec: str) -> None:
    raw = path.with_suffix(".raw")
    np.random.default_rng(1).random(dims, "float32").tofile(raw)
    output_of(
        PROGRAMS / "vtkpress",
        "pack",
        raw,
        path,
        "--type=f32",
        f"--dims={dims[0]},{dims[1]},{dims[2]}",
        f"--codec={codec}",
    )
    raw.unlink()


def bench(part: str, path: Path) -> dict[str, float]:
    text = output_of(
        PROGRAMS / "vtkpress-bench",
        "read",
        "--only",
        part,
        "--file",
        path,
        "--threads",
        2,
        "--runs",
        3,
        "--csv",
    )
    return {row[1]: float(row[2]) for row in csv.reader(text.splitlines()) if row[:1] == [part]}


def time_vtk(path: Path, copy: Path | None = None) -> float:
    reader = vtkIOXML.vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    start = time.perf_counter()
    reader.Update()
    milliseconds = 1e3 * (time.perf_counter() - start)
    if copy:
        writer = vtkIOXML.vtkXMLImageDataWriter()
        writer.SetInputData(reader.GetOutput())
        writer.SetFileName(str(copy))
        writer.EncodeAppendedDataOff()
        writer.Write()
    return milliseconds


def fio(path: Path) -> float:
    """The best of a few shapes of request, in MiB/s."""
    with open(path) as file:
        os.fsync(file.fileno())
    reports = [
        output_of(
            "fio",
            "--name=read",
            f"--filename={path}",
            "--readonly",
            "--rw=read",
            "--direct=1",
            "--ioengine=io_uring",
            f"--bs={size}",
            f"--iodepth={depth}",
            "--output-format=json",
        )
        for size, depth in [("128k", 32), ("1M", 8), ("1M", 32), ("4M", 4)]
    ]
    return max(float(json.loads(report)["jobs"][0]["read"]["bw"]) / 1024 for report in reports)


def medians_of(rounds: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}


def compare_with_vtk(folder: Path) -> None:
    ours, theirs = folder / "vtkpress.vti", folder / "vtk.vti"
    pack(ours, (256, 256, 256), "fast")
    time_vtk(ours, theirs)
    vtk = f"VTK {vtkCommonCore.vtkVersion.GetVTKVersion()}"
    for path in [ours, theirs]:
        times = medians_of([{vtk: time_vtk(path), **bench("cube", path)} for _ in range(ROUNDS)])
        print(f"256^3 in {path.name}: ms, and times as fast as VTK")
        for name, milliseconds in times.items():
            print(f"  {name:30} {milliseconds:8.1f} {times[vtk] / milliseconds:6.2f}")


def compare_with_fio(folder: Path) -> None:
    large = folder / "large.vti"
    pack(large, (1000, 1000, 250), "none")
    speeds = medians_of([{"fio": fio(large), **bench("cold", large)} for _ in range(ROUNDS)])
    print("1 GB, uncompressed and cold: MiB/s, and against fio")
    for name, speed in speeds.items():
        print(f"  {name:30} {speed:8.1f} {speed / speeds['fio']:6.2f}")


def main() -> None:
    parts = {"cube": compare_with_vtk, "cold": compare_with_fio}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=".")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        for name in [arguments.only] if arguments.only else parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
