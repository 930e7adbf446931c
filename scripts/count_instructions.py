#!/usr/bin/python3
"""Counts the AArch64 instructions that the encoder runs per input byte, under qemu-user.

It compares an earlier commit with this tree. These are counts under emulation, not timings: they
ignore caches, mispredicted branches, and how many instructions of a kind a core runs at once.
It needs gcc-aarch64-linux-gnu, and a qemu-aarch64 that takes plugins, as Debian's does.
"""
import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Union

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "bench/instructions"
Word = Union[str, Path]

# Four blocks of an array show its kind, and keep the run short.
MOST_BYTES = 4 << 20
# A last extent up to this is the number of components, as in the benchmark of codecs.
MOST_COMPONENTS = 9


class Array(NamedTuple):
    name: str
    data: bytes
    value_size: int
    components: int


class Column(NamedTuple):
    tree: str
    heading: str
    program: Path
    path: str


class Result(NamedTuple):
    per_byte: dict[str, float]  # for each function
    streams: bytes


def run(*command: Word, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        result = subprocess.run(command, input=stdin, capture_output=True)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not installed")
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr.decode(errors='replace')}")
    return result


def load_arrays(folder: Path) -> list[Array]:
    arrays = []
    for file in sorted(folder.glob("*")):
        kind = re.search(r"(?:x(\d+))?\.[fiu](8|16|32|64)$", file.name)
        if kind and file.stat().st_size > 0:
            last = int(kind[1] or 1)
            with file.open("rb") as source:
                data = source.read(MOST_BYTES)
            components = last if 0 < last <= MOST_COMPONENTS else 1
            arrays.append(Array(file.name, data, int(kind[2]) // 8, components))
    if not arrays:
        sys.exit(f"{folder} has no arrays with names like velocity_1000x3.f64")
    return arrays


def build_plugin(folder: Path) -> Path:
    major = int(re.findall(rb"\d+(?=\.)", run("qemu-aarch64", "--version").stdout)[0])
    version = f"-DPLUGIN_VERSION={2 if major >= 9 else 1}"
    run("cc", "-O2", "-shared", "-fPIC", version, PROGRAMS / "plugin.c", "-o", folder / "plugin.so")
    return folder / "plugin.so"


def check_out(earlier: str, folder: Path) -> Path:
    if (Path(earlier) / "src/deflate").is_dir():
        return Path(earlier)
    archive = run("git", "-C", ROOT, "archive", earlier, "include", "src").stdout
    run("tar", "-x", "-C", folder, stdin=archive)
    return folder


def build_encoder(tree: Path, effort: str, program: Path) -> Path:
    """The optimisation is that of a release build. Release 1.0 has only one effort."""
    flags = ["-std=c11", "-O3", "-DNDEBUG", f"-I{tree}/include", f"-I{tree}/src"]
    if "effort" in (tree / "src/deflate/deflate.h").read_text():
        flags.append(f"-DEFFORT=VTKP_EFFORT_{effort.upper()}")
    sources = [PROGRAMS / "encode.c", *sorted((tree / "src/deflate").rglob("*.c"))]
    linking = ["-static", "-Wl,--wrap=vtkp_kernels_neon", "-lm"]
    run("aarch64-linux-gnu-gcc", *flags, *sources, *linking, "-o", program)
    return program


def emulate(plugin: Path, column: Column, array: Array) -> tuple[Counter[str], bytes]:
    arguments = [column.path, str(array.value_size), str(array.components)]
    # Another processor would have the C library choose other routines, such as those for SVE.
    qemu: list[Word] = ["qemu-aarch64", "-cpu", "neoverse-n1", "-plugin", plugin]
    result = run(*qemu, column.program, *arguments, stdin=array.data)
    counts: Counter[str] = Counter()
    for line in result.stderr.decode().splitlines():
        runs, length, _, function = line.split()
        counts[function.split(".")[0]] += int(runs) * int(length)
    return counts, result.stdout


def inflate(streams: bytes) -> bytes:
    blocks = []
    while streams:
        inflater = zlib.decompressobj()
        blocks.append(inflater.decompress(streams))
        streams = inflater.unused_data
    return b"".join(blocks)


def measure(plugin: Path, column: Column, array: Array) -> Result:
    counts, streams = emulate(plugin, column, array)
    if inflate(streams) != array.data:
        sys.exit(f"{column.tree}, {column.heading}: the streams do not hold {array.name}")
    start_up, _ = emulate(plugin, column, array._replace(data=b""))
    return Result({name: n / len(array.data) for name, n in (counts - start_up).items()}, streams)


def print_row(name: str, counts: list[float]) -> None:
    _, then_neon, _, mixed, neon = counts
    ratios = [then_neon / mixed, mixed / neon, then_neon / neon]
    print(f"{name:42}" + "".join(f"{figure:9.2f}" for figure in [*counts, *ratios]))


def print_table(arrays: list[Array], columns: list[Column], rows: list[list[Result]]) -> None:
    print("AArch64 instructions per input byte, counted under qemu. These are not timings.")
    print("'mixed' is NEON with the portable emitter. The gains are ratios of counts: 'rest' is")
    print("the earlier NEON over mixed, 'emitter' is mixed over NEON, and 'both' their product.\n")
    print(f"{'':42}{'earlier':>18}{'this tree':>27}{'gain':>27}")
    headings = [*(column.heading for column in columns), "rest", "emitter", "both"]
    print(f"{'array':42}" + "".join(f"{heading:>9}" for heading in headings))
    totals = [[sum(result.per_byte.values()) for result in row] for row in rows]
    for array, counts in zip(arrays, totals):
        print_row(array.name, counts)
    print_row("geometric mean", [statistics.geometric_mean(counts) for counts in zip(*totals)])


def print_functions(columns: list[Column], rows: list[list[Result]]) -> None:
    for column, results in zip(columns, zip(*rows)):
        print(f"\nArithmetic means by function: {column.tree}, {column.heading}")
        names = {name for result in results for name in result.per_byte}
        means = {n: statistics.fmean(r.per_byte.get(n, 0) for r in results) for n in names}
        for name in sorted(names, key=lambda n: -means[n]):
            if means[name] >= 0.01:
                print(f"{name:42}{means[name]:9.2f}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("earlier", help="a commit, or a folder that has its source")
    add("corpus", type=Path, help="a folder of raw arrays with names like velocity_1000x3.f64")
    add("--effort", choices=["least", "usual"], default="usual", help="where a tree has a choice")
    add("--functions", action="store_true", help="also show where the instructions are run")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    arrays = load_arrays(arguments.corpus)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(scratch)
        plugin = build_plugin(folder)
        trees = [check_out(arguments.earlier, folder), ROOT]
        programs = [folder / "then", folder / "now"]
        then, now = pool.map(build_encoder, trees, [arguments.effort] * 2, programs)
        columns = [
            Column("earlier", "portable", then, "portable"),
            Column("earlier", "NEON", then, "neon"),
            Column("this tree", "portable", now, "portable"),
            Column("this tree", "mixed", now, "mixed"),
            Column("this tree", "NEON", now, "neon"),
        ]
        rows = list(pool.map(lambda array: [measure(plugin, c, array) for c in columns], arrays))
    for array, row in zip(arrays, rows):
        if len({result.streams for result in row[2:]}) > 1:
            sys.exit(f"The paths of this tree give different bytes for {array.name}")
    print_table(arrays, columns, rows)
    if arguments.functions:
        print_functions(columns, rows)


if __name__ == "__main__":
    main()
