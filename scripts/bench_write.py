"""bench_write.py [FOLDER] times the writer beside VTK's and beside zlib, in alternating rounds.

It needs a build in build/, and VTK's Python modules."""
import csv
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench_read import PROGRAMS, ROUNDS, medians_of, output_of, pack
from vtkmodules import vtkIOXML

SIZES: dict[str, float] = {}


def measure(name: str, write: Callable[[], object], path: Path) -> dict[str, float]:
    start = time.perf_counter()
    write()
    milliseconds = 1e3 * (time.perf_counter() - start)
    SIZES[name] = path.stat().st_size / 2**20
    path.unlink()
    return {name: milliseconds}


def time_vtk(cube: Path, path: Path) -> dict[str, float]:
    reader, writer = vtkIOXML.vtkXMLImageDataReader(), vtkIOXML.vtkXMLImageDataWriter()
    reader.SetFileName(str(cube))
    reader.Update()
    writer.SetInputData(reader.GetOutput())
    writer.SetFileName(str(path))
    writer.EncodeAppendedDataOff()
    compressed = measure("VTK, zlib", writer.Write, path)
    writer.SetCompressorTypeToNone()
    return compressed | measure("VTK, uncompressed", writer.Write, path)


def time_ours(raw: Path, path: Path) -> dict[str, float]:
    words = ["pack", raw, path, "--type=f32", "--dims=256,256,256", "--threads=2", "--level=6"]
    times = measure("zlib 6, two threads", lambda: output_of(PROGRAMS / "vtkpress", *words), path)
    words = ["write", "--only", "plain", "--threads", "2", "--csv", "--dir", path.parent]
    for row in csv.reader(output_of(PROGRAMS / "vtkpress-bench", *words).splitlines()):
        if len(row) == 6 and row[1].endswith(" (new file)"):
            name = row[1].removesuffix(" (new file)")
            times[name], SIZES[name] = float(row[2]), float(row[5])
    return times


def main(folder: Path) -> None:
    cube, raw, out = (folder / name for name in ["cube.vti", "values.raw", "out.vti"])
    pack(cube, (256, 256, 256), "none")
    output_of(PROGRAMS / "vtkpress", "extract", cube, "values", raw)
    rounds = [time_vtk(cube, out) | time_ours(raw, out) for _ in range(ROUNDS)]
    times = medians_of(rounds)
    print("256^3 random Float32: ms, against fast, and MiB")
    for name, milliseconds in times.items():
        ratio = milliseconds / times["fast"]
        print(f"  {name:30} {milliseconds:8.1f} {ratio:6.2f} {SIZES[name]:6.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if len(sys.argv) > 1 else ".") as scratch:
        main(Path(scratch))
