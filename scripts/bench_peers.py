"""Times `codec=delta` beside SZ 2, SZ3, ZFP and deflate, on one core and in one run.

Run it with build-readers/h5py/bin/python, which scripts/install-readers makes. The contenders take
turns, so that a drift of the machine hits all alike. In HDF5, each writes one dataset into a real
file of its own, and the time runs from creating or opening that dataset to closing it.

SZ 2 and SZ3 get each component whole, as one chunk, and the bound in absolute terms. Taking the
components apart and measuring the range are left out of their times, but not out of ours.
"""
import argparse
import csv
import math
import os
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Optional

import h5py
import hdf5plugin
import matplotlib.pyplot as plt
import numpy as np

from bench_against import ROOT, Word, build_commit, run, settings_of

BOUNDS = ["1e-2", "1e-3", "1e-4"]
MAIN_BOUND, EXACT = "1e-3", "exact"
PEERS = {"SZ 2": hdf5plugin.SZ, "SZ3": hdf5plugin.SZ3}
EARLIER_FAST, GZIP = "earlier fast", "shuffle and gzip 4"
# These are the headings of vtkpress-bench.
RATIO, FILE_RATIO, SPEED, DECODING = "ratio", "ratio of the file", "MB/s", "decoding MB/s"
ERROR = "maximum error / bound"
FIGURES = [RATIO, FILE_RATIO, SPEED, DECODING, ERROR]
WITH_FILL = " with its fill value"
MOST_COMPONENTS = 9


class Array(NamedTuple):
    name: str
    components: Any  # A NumPy array, whose first axis counts the components.
    range: float


def load_arrays(corpus: Path) -> Iterator[Array]:
    """Yields the arrays of `vtkpress-bench lossy`, in the shapes that it gives them."""
    for path in sorted([*corpus.glob("*.f32"), *corpus.glob("*.f64")]):
        values = np.fromfile(path, f"<f{int(path.suffix[2:]) // 8}")
        found = re.search(r"_(\d+(x\d+)*)$", path.stem)
        shape = [int(length) for length in found[1].split("x")] if found else []
        count = shape.pop() if len(shape) > 1 and shape[-1] <= MOST_COMPONENTS else 1
        if math.prod(shape) * count != values.size:
            shape = [values.size // count]
        components = np.ascontiguousarray(np.moveaxis(values.reshape(*shape, count), -1, 0))
        finite = values[np.isfinite(values)].astype("f8")
        yield Array(path.name, components, float(np.ptp(finite)))
        if "masked" in path.name:
            fill = max(finite.min(), finite.max(), key=abs)
            yield Array(path.name + WITH_FILL, components, float(np.ptp(finite[finite != fill])))


def is_in_means(bound: str, array: str) -> bool:
    words = ["offsets"] if bound == EXACT else ["masked", "_fields_"]
    return not any(word in array for word in words)


class Results:
    """Each figure of each round, by bound, compressor and array."""

    def __init__(self) -> None:
        self.rounds: dict[tuple[str, str], dict[str, dict[str, list[float]]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )

    def add(self, bound: str, compressor: str, array: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self.rounds[bound, compressor][array][name].append(value)

    def compressors(self, bound: str) -> list[str]:
        return [compressor for its_bound, compressor in self.rounds if its_bound == bound]

    def arrays(self, bound: str, compressor: str) -> list[str]:
        return list(self.rounds.get((bound, compressor), {}))

    def counted(self, bound: str, compressor: str) -> list[str]:
        return [array for array in self.arrays(bound, compressor) if is_in_means(bound, array)]

    def of(self, bound: str, compressor: str, array: str, figure: str) -> float:
        values = self.rounds[bound, compressor].get(array, {}).get(figure)
        return statistics.median(values) if values else math.nan

    def mean(self, bound: str, compressor: str, figure: str) -> float:
        """Gives the geometric mean over the arrays, or the largest of their errors."""
        values = [self.of(bound, compressor, a, figure) for a in self.counted(bound, compressor)]
        if not values or any(map(math.isnan, values)):
            return math.nan
        return max(values) if figure == ERROR else statistics.geometric_mean(values)


def rows_of(output: bytes) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Yields the table, the name and the numbers of each row that a benchmark has printed."""
    headings: list[str] = []
    for row in filter(None, csv.reader(output.decode().splitlines())):
        if row[0] == "table":
            headings = row
        elif row[0] != "means":
            cells = zip(headings[2:], row[2:])
            yield row[0], row[1], {a: float(b) for a, b in cells if re.fullmatch(r"[0-9.]+", b)}


def try_peer(peer: str, array: Array, bound: str, path: Path, runs: int) -> dict[str, float]:
    # The components follow each other along the slowest axis, since both filters leave a chunk of
    # 1 by N values uncompressed.
    chunk, allowed = array.components.shape[1:], float(bound) * array.range
    values = array.components.reshape(-1, *chunk[1:])
    options = {"chunks": chunk, "compression": PEERS[peer](absolute=allowed)}
    restored, encoding, decoding = np.ones_like(values), [], []
    for _ in range(runs):
        # Without a chunk cache, HDF5 has filtered every chunk when the call returns.
        with h5py.File(path, "w", rdcc_nbytes=0) as file:
            start = time.perf_counter()
            file.create_dataset("values", data=values, **options)
            encoding.append(time.perf_counter() - start)
        with h5py.File(path, rdcc_nbytes=0) as file:
            start = time.perf_counter()
            file["values"].read_direct(restored)
            decoding.append(time.perf_counter() - start)
            stored = file["values"].id.get_storage_size()
        file_size = path.stat().st_size
        path.unlink()
    if stored == values.nbytes:
        sys.exit(f"{peer} has left {array.name} uncompressed, so a comparison would be unfair")
    return {
        RATIO: values.nbytes / stored,
        FILE_RATIO: values.nbytes / file_size,
        SPEED: 1e-6 * values.nbytes / statistics.median(encoding),
        DECODING: 1e-6 * values.nbytes / statistics.median(decoding),
        ERROR: float(np.nanmax(abs(restored.astype("f8") - values)) / allowed),
    }


def measure(arguments: argparse.Namespace, earlier: Optional[Path], scratch: Path) -> Results:
    results, arrays = Results(), list(load_arrays(arguments.corpus))
    flags: list[Word] = ["--csv", "--corpus", arguments.corpus, "--dir", scratch]
    flags += ["--runs", str(arguments.runs)]

    def run_ours(bound: str, *words: str) -> None:
        program = arguments.build / "bin/vtkpress-bench"
        output = run(program, *words, *flags, "--options", f"cpu={arguments.cpu}")
        for array, compressor, figures in rows_of(output):
            results.add(bound, compressor, array, figures)

    start = time.monotonic()
    for done in range(1, arguments.rounds + 1):
        for bound in BOUNDS:
            run_ours(bound, "lossy", "--bound", bound, "--only", "delta,fast,zfp")
            if earlier and bound == MAIN_BOUND:
                output = run(earlier / "bin/vtkpress-bench", "lossy", "--bound", bound, *flags)
                for name, compressor, figures in rows_of(output):
                    if compressor == "fast":
                        results.add(bound, EARLIER_FAST, name, figures)
            for array in arrays:
                for peer in PEERS:
                    figures = try_peer(peer, array, bound, scratch / "peer.h5", arguments.runs)
                    results.add(bound, peer, array.name, figures)
        run_ours(EXACT, "hdf5", "--only", "exact", "--size", "1")
        print(f"Round {done} ended after {time.monotonic() - start:.0f} s.", file=sys.stderr)
    return results


def print_table(title: str, headings: list[str], rows: dict[str, list[str]]) -> None:
    """Prints Markdown, in columns that also read well as they are."""
    lines = [headings, *([name, *cells] for name, cells in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths)), "|")


def cell(value: float, figure: str = RATIO) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if figure in (SPEED, DECODING) else f"{value:,.2f}"


def print_figures(results: Results, bound: str) -> None:
    title = "Exact" if bound == EXACT else f"Within {bound} of the range"
    means = {
        name: [str(len(results.counted(bound, name)))]
        + [cell(results.mean(bound, name, figure), figure) for figure in FIGURES]
        for name in results.compressors(bound)
    }
    print_table(f"{title}: geometric means", ["compressor", "arrays", *FIGURES], means)
    names = ["delta", GZIP, "fast in HDF5"] if bound == EXACT else ["delta", *PEERS]
    shown = [FILE_RATIO, SPEED, DECODING]
    rows = {
        array
        + " *" * (not is_in_means(bound, array)): [
            " / ".join(cell(results.of(bound, name, array, figure), figure) for figure in shown)
            for name in names
        ]
        for array in results.arrays(bound, "delta")
    }
    print_table(f"{title}: {' / '.join(shown)} (* not in the means)", ["array", *names], rows)


def print_comparisons(results: Results) -> None:
    def against(bound: str, figure: str, *others: str) -> tuple[str, list[str]]:
        ours = results.mean(bound, "delta", figure)
        theirs = max(results.mean(bound, other, figure) for other in others)
        name = f"{bound}: {figure}, against {' or '.join(others)}"
        return name, [cell(ours, figure), cell(theirs, figure), cell(ours / theirs)]

    rows = [
        *(against(bound, figure, "SZ3") for figure in [FILE_RATIO, RATIO] for bound in BOUNDS),
        *(against(MAIN_BOUND, SPEED, other) for other in [*PEERS, EARLIER_FAST, "fast"]),
        against(MAIN_BOUND, DECODING, *PEERS),
        *(against(EXACT, figure, GZIP) for figure in [FILE_RATIO, RATIO]),
        *(against(EXACT, SPEED, other) for other in ["fast", "fast in HDF5"]),
    ]
    headings = ["geometric mean", "delta", "the other, or the better", "delta / other"]
    print_table("Delta against the others", headings, dict(rows))


def print_shared_writes(arguments: argparse.Namespace, scratch: Path) -> None:
    program = arguments.build / "bin/vtkpress-bench-mpi"
    flags: list[Word] = ["--csv", "--corpus", arguments.corpus, "--dir", scratch, "--runs", "1"]
    output = run(ROOT / "scripts/mpirun", "2", program, "--only", "slow", *flags)
    shown = ["seconds", "ratio", "against uncompressed", "extra space % of raw"]
    rows = {
        writer: [cell(figures.get(figure, math.nan)) for figure in shown]
        for _, writer, figures in rows_of(output)
    }
    print_table(f"Two ranks, within {MAIN_BOUND}, throttled to 200 MB/s", ["writer", *shown], rows)


def plot(results: Results, path: Path) -> None:
    lines = {
        "delta": ("vtkpress delta", "tab:red"),
        "SZ3": ("SZ3", "tab:blue"),
        "SZ 2": ("SZ 2", "tab:cyan"),
        "ZFP by component": ("ZFP", "tab:green"),
        "fast in HDF5": ("vtkpress fast, no plugin", "tab:orange"),
    }
    figure, axes = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
    for name, (label, colour) in lines.items():
        speeds = [results.mean(bound, name, SPEED) for bound in BOUNDS]
        ratios = [results.mean(bound, name, RATIO) for bound in BOUNDS]
        if not math.isnan(speeds[0]):
            axes.plot(speeds, ratios, "-", color=colour, label=label)
        for speed, ratio, marker in zip(speeds, ratios, "^ov"):
            axes.plot(speed, ratio, marker, color=colour)
    for bound, marker in zip(BOUNDS, "^ov"):
        axes.plot([], [], marker, color="tab:gray", label=f"within {bound} of the range")
    axes.set(xscale="log", yscale="log", xlabel="encoding, MB/s on one core", ylabel="ratio")
    for axis in [axes.xaxis, axes.yaxis]:
        axis.set_major_locator(plt.LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")
    axes.margins(0.1)
    axes.grid(alpha=0.3, which="both")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(path, dpi=110)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="raw arrays, named like velocity_64x32x32x3.f64")
    add("--build", type=Path, default=ROOT / "build", help="this tree's build")
    add("--earlier", help="a commit or the folder of its build, whose lossy `fast` is timed too")
    add("--cpu", default="auto", help="the instruction set of this tree's encoders (auto)")
    add("--mpi", action="store_true", help="also write from two ranks into a slow sink")
    add("--plot", type=Path, help="where to draw ratio against speed")
    add("--rounds", type=int, default=3, help="turns of each contender (3)")
    add("--runs", type=int, default=3, help="runs in each turn, of which the median counts (3)")
    add("--dir", type=Path, help="where files are written (this tree's build)")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    earlier = Path(arguments.earlier) if arguments.earlier else None
    if earlier and not (earlier / "CMakeCache.txt").exists():
        earlier = build_commit(arguments.earlier, settings_of(arguments.build))
    with tempfile.TemporaryDirectory(dir=arguments.dir or arguments.build) as scratch:
        # SZ3 has threads of its own. The programs that start from here inherit the one core.
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cores)})
        results = measure(arguments, earlier, Path(scratch))
        os.sched_setaffinity(0, cores)
        for bound in [*BOUNDS, EXACT]:
            print_figures(results, bound)
        print_comparisons(results)
        if arguments.plot:
            plot(results, arguments.plot)
        if arguments.mpi:
            print_shared_writes(arguments, Path(scratch))


if __name__ == "__main__":
    main()
