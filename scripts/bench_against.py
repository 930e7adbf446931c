#!/usr/bin/python3
"""Times the write, read and MPI benchmarks of this tree against those of an earlier commit.

The two builds take turns on each part of a benchmark, so that a drift of the machine hits both
alike. A ratio above 1 means that this tree is slower.

With --headline, this tree's benchmark loads the earlier library instead, and times the cases that
the manual leads with. Its tables say which way their ratios go.
"""
import argparse
import csv
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Optional, Union

ROOT = Path(__file__).resolve().parents[1]
Word = Union[str, Path]


class Part(NamedTuple):
    suite: str
    name: str
    runs: int  # Each round gives the median of this many runs.
    size: int = 256


SHORT_PARTS = [
    Part("write", "plain", 3),
    Part("write", "layouts", 3),
    Part("write", "arrays", 3),
    Part("write", "mesh", 3),
    Part("read", "cube", 3),
    Part("pieces", "", 3),
]
QUICK_PARTS = [*SHORT_PARTS, Part("mpi", "disk", 3, 128), Part("mpi", "disk-lossy", 3, 128)]
ALL_PARTS = [
    *SHORT_PARTS,
    Part("write", "codecs", 1),
    Part("read", "blocks", 1),
    Part("read", "cold", 1),
    *(Part("mpi", table, 1) for table in ["disk", "disk-lossy", "balanced", "slow"]),
]
# The parts of `vtkpress-bench against`, with their runs in quick mode.
HEADLINE_RUNS = dict(encoder=6, own=3, lossy=15, tiled=3, plain=5, sync=7, small=15, axes=3)
ROUNDS = 10
# Quick mode starts no round that it expects to end later than this.
QUICK_SECONDS = 190
# These rows run none of our code, so their ratios show the noise of the machine.
CONTROLS = ("plain write()", "plain read()", "HDF5's")
PIECES_SOURCES = ["read_pieces.c", "harness.c", "options.c"]
# Two builds are compared only if these entries of their CMake caches agree.
SETTINGS = ["CMAKE_BUILD_TYPE", "CMAKE_C_COMPILER", "CMAKE_C_FLAGS", "CMAKE_C_FLAGS_RELEASE"]


def run(*command: Word, stdin: Optional[bytes] = None) -> bytes:
    result = subprocess.run(command, input=stdin, capture_output=True)
    if result.returncode != 0:
        output = (result.stdout + result.stderr).decode(errors="replace")
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    return result.stdout


def settings_of(folder: Path) -> dict[str, str]:
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (folder / "CMakeCache.txt").read_text(), re.M))
    return {name: cache.get(name, "") for name in SETTINGS}


def build(source: Path, folder: Path, settings: dict[str, str]) -> Path:
    if not (folder / "CMakeCache.txt").exists():
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        run("cmake", "-S", source, "-B", folder, *definitions)
    targets = ["vtkpress-bench", "vtkpress_shared"]
    if (folder / "bench/CMakeFiles/vtkpress-bench-mpi.dir").exists():
        targets.append("vtkpress-bench-mpi")
    run("cmake", "--build", folder, "-j", str(os.cpu_count()), "--target", *targets)
    return folder


def build_commit(revision: str, settings: dict[str, str]) -> Path:
    git: list[Word] = ["git", "-C", ROOT]
    found = run(*git, "rev-parse", "--short", "--verify", f"{revision}^{{commit}}")
    commit = found.decode().strip()
    folder = ROOT / f"build-{commit}"
    if not (folder / "CMakeCache.txt").exists():
        (folder / "source").mkdir(parents=True, exist_ok=True)
        run("tar", "-x", "-C", folder / "source", stdin=run(*git, "archive", commit))
    return build(folder / "source", folder, settings)


def check_earlier_build(folder: Path, settings: dict[str, str]) -> None:
    for name, value in settings_of(folder).items():
        if value != settings[name]:
            sys.exit(f"{folder} has {name}='{value}', but this tree's build has '{settings[name]}'")
    for product in ["bin/vtkpress-bench", "lib/libvtkpress.so"]:
        if not (folder / product).exists():
            sys.exit(f"{folder} lacks {product}; build it first")


def link_pieces_benchmark(folder: Path, program: Path) -> Path:
    """Release 1.0 lacks this benchmark, so today's source is linked with each build's library."""
    settings = settings_of(folder)
    compiler = [settings["CMAKE_C_COMPILER"], *shlex.split(settings["CMAKE_C_FLAGS"])]
    flags = ["-O2", f"-I{ROOT}/include", f"-I{ROOT}/src", f"-Wl,-rpath,{folder}/lib"]
    sources = [ROOT / "bench" / name for name in PIECES_SOURCES]
    run(*compiler, *flags, *sources, folder / "lib/libvtkpress.so", "-lm", "-o", program)
    return program


class Contender:
    """One build, and the milliseconds that each case has taken in each round."""

    def __init__(self, folder: Path, pieces_program: Path) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self.commands: dict[str, list[Word]] = {
            "write": [folder / "bin/vtkpress-bench", "write"],
            "read": [folder / "bin/vtkpress-bench", "read"],
            "pieces": [link_pieces_benchmark(folder, pieces_program), "--threads", "2"],
        }
        if (folder / "bin/vtkpress-bench-mpi").exists():
            self.commands["mpi"] = [ROOT / "scripts/mpirun", "2", folder / "bin/vtkpress-bench-mpi"]

    def measure(self, part: Part, flags: list[Word]) -> None:
        own = ["--csv", "--only", part.name, "--runs", str(part.runs), "--size", str(part.size)]
        prefix = "read " if part.suite == "pieces" else f"{part.suite} "
        for case, milliseconds in parse_times(run(*self.commands[part.suite], *own, *flags)):
            self.times[prefix + case].append(milliseconds)


def parse_times(output: bytes) -> Iterator[tuple[str, float]]:
    """Yields each time in the tables, in milliseconds. A speed becomes the time for 1 GiB."""
    headings: list[str] = []
    for row in csv.reader(output.decode().splitlines()):
        if row[:1] == ["table"]:
            headings = row
            continue
        for heading, cell in zip(headings, row):
            if cell in ("", "-"):
                continue
            case = f"{row[0]}: {row[1]}"
            if heading == "ms":
                yield case, float(cell)
            elif heading.endswith(" ms"):
                yield f"{case}, {heading[:-3]}", float(cell)
            elif heading == "seconds":
                yield case, 1e3 * float(cell)
            elif heading == "MiB/s":
                yield case, 1e3 * 1024 / float(cell)


def race(
    pair: list[Contender], parts: list[Part], flags: list[Word], rounds: int, limit: float
) -> None:
    start = time.monotonic()
    for done in range(1, rounds + 1):
        for part in parts:
            # Whoever goes first finds other caches, so the order alternates.
            for contender in pair if done % 2 else reversed(pair):
                contender.measure(part, flags)
        elapsed = time.monotonic() - start
        print(f"Round {done} ended after {elapsed:.0f} s.", file=sys.stderr)
        if elapsed * (done + 1) / done > limit:
            break


def print_ratios(then: Contender, now: Contender) -> None:
    print(f"{'':66}{'median, ms':>18}{'now / then':>16}")
    print(f"{'case':66}{'then':>9}{'now':>9}{'best':>8}{'median':>8}")
    for case in {**then.times, **now.times}:
        old, new = then.times.get(case), now.times.get(case)
        if not old or not new or min(old) == 0:
            print(f"{case:66}  not compared: one build lacks it, or it is too short to time")
            continue
        name = f"{case} (control)" if any(word in case for word in CONTROLS) else case
        medians = statistics.median(old), statistics.median(new)
        # The two times of a round were taken together, so a slow drift cancels in their ratio.
        paired = statistics.median(after / before for before, after in zip(old, new))
        ratios = f"{min(new) / min(old):8.3f}{paired:8.3f}"
        print(f"{name:66}{medians[0]:9.1f}{medians[1]:9.1f}{ratios}")


def show_headline(arguments: argparse.Namespace, current: Path, flags: list[Word]) -> None:
    flags = [*flags, "--threads", str(arguments.threads), "--size", str(arguments.size)]
    flags += ["--options", f"cpu={arguments.cpu}"] if arguments.cpu else []
    flags += ["--fastest"] if arguments.fastest else []
    for part in arguments.headline or HEADLINE_RUNS:
        runs = ["--runs", str(HEADLINE_RUNS[part])] if arguments.quick else []
        command: list[Word] = [current / "bin/vtkpress-bench", "against", "--only", part]
        start = time.monotonic()
        if subprocess.run([*command, *runs, *flags]).returncode != 0:
            sys.exit(f"The part '{part}' failed.")
        print(f"The part '{part}' took {time.monotonic() - start:.0f} s.", file=sys.stderr)


def show_regressions(
    arguments: argparse.Namespace, earlier: Path, current: Path, flags: list[Word]
) -> None:
    then = Contender(earlier, current / "bench/pieces-then")
    now = Contender(current, current / "bench/pieces-now")
    suites = set(arguments.only or (part.suite for part in ALL_PARTS))
    for suite in suites - (then.commands.keys() & now.commands.keys()):
        print(f"Skipped the {suite} benchmark, which one of the builds lacks.")
        suites.remove(suite)
    offered = QUICK_PARTS if arguments.quick else ALL_PARTS
    parts = [part for part in offered if part.suite in suites]
    limit = QUICK_SECONDS if arguments.quick else float("inf")
    race([then, now], parts, flags, arguments.rounds, limit)
    print_ratios(then, now)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("earlier", help="a commit, which is built in build-COMMIT, or a folder that has its build")
    add("--build", type=Path, default=ROOT / "build", help="this tree's build, which is updated")
    add("--build-only", action="store_true", help="stop before timing anything")
    add("--quick", action="store_true", help="fewer cases or runs, for a few minutes in all")
    add("--rounds", type=int, default=ROUNDS, help=f"turns of each build ({ROUNDS})")
    add("--only", nargs="+", choices=sorted({part.suite for part in ALL_PARTS}), help="suites")
    add("--corpus", type=Path, help="for MPI and --headline, in place of the built-in arrays")
    add("--dir", type=Path, help="where files are written (this tree's build)")
    add = parser.add_argument_group("the headline figures").add_argument
    add("--headline", nargs="*", choices=HEADLINE_RUNS, help="all of them, or those named")
    add("--cpu", help="one instruction set, such as avx2 (each vector path of this processor)")
    add("--threads", type=int, default=2, help="of the parallel writes (2)")
    add("--size", type=int, default=256, help="the cube's side; tiled arrays have 3 cubes' bytes")
    add("--fastest", action="store_true", help="the fastest run counts, and not the median")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    current = build(ROOT, arguments.build.resolve(), {})
    settings = settings_of(current)
    earlier = Path(arguments.earlier).resolve()
    if not (earlier / "CMakeCache.txt").exists():
        earlier = build_commit(arguments.earlier, settings)
    check_earlier_build(earlier, settings)
    if arguments.build_only:
        return
    with tempfile.TemporaryDirectory(dir=arguments.dir or current) as scratch:
        flags: list[Word] = ["--dir", scratch]
        flags += ["--corpus", arguments.corpus] if arguments.corpus else []
        if arguments.headline is None:
            show_regressions(arguments, earlier, current, flags)
        else:
            show_headline(arguments, current, [*flags, "--earlier", earlier / "lib/libvtkpress.so"])


if __name__ == "__main__":
    main()
