"""Times ADIOS2's SST engine on the steps of vtkpress-bench-stream, and prints the same figures.

It needs a Python with conda-forge's adios2. The writer and the reader are two processes that talk
over loopback, each on a core of its own. The reader fetches each step whole, like the row
"consumer receives".
"""
import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Optional

import numpy as np
from adios2 import bindings

STEPS, PAIRS_OF_SWEEPS = 20, 10  # as in bench/stream/main.c
PARAMETERS = {
    "DataTransport": "WAN",
    "NetworkInterface": "lo",
    "QueueLimit": "2",
    "QueueFullPolicy": "Block",
}


def declare(adios: Any, preload: str) -> Any:
    io = adios.DeclareIO("steps")
    io.SetEngine("SST")
    io.SetParameters({**PARAMETERS, "SpeculativePreloadMode": preload})
    return io


def read(name: str, side: int, preload: str) -> None:
    """Prints a line once it has started, and in the end its share of a core."""
    adios = bindings.ADIOS()
    io = declare(adios, preload)
    field = np.ones((side,) * 3)
    print("ready", flush=True)
    engine = io.Open(name, bindings.Mode.Read)
    start, ticks, steps = time.perf_counter(), time.process_time(), 0
    while engine.BeginStep() == bindings.StepStatus.OK:
        engine.Get(io.InquireVariable("u"), field, bindings.Mode.Deferred)
        engine.EndStep()
        steps += 1
    engine.Close()
    if steps != STEPS:
        sys.exit("steps are missing")
    print((time.process_time() - ticks) / (time.perf_counter() - start))


class Solver:
    def __init__(self, build: Path, side: int) -> None:
        self.library = ctypes.CDLL(str(build / "bench/stream/libvtkpress_bench_solver.so"))
        self.side = side
        self.field, self.scratch = np.ones((side,) * 3), np.ones((side,) * 3)

    def start(self) -> None:
        self.library.start_field(self.field.ctypes, ctypes.c_int64(self.side))
        self.scratch[...] = self.field

    def advance(self, pairs: int) -> None:
        side = ctypes.c_int64(self.side)
        self.library.advance_field(self.field.ctypes, self.scratch.ctypes, side, pairs)

    def time_memcpy(self) -> float:
        copy, seconds = np.ones_like(self.field), []
        for _ in range(STEPS):
            self.advance(1)
            start = time.perf_counter()
            ctypes.memmove(copy.ctypes.data, self.field.ctypes.data, copy.nbytes)
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds)


def solve(solver: Solver, io: Any, engine: Any) -> tuple[float, float]:
    """Gives the median stall and the run, which leaves out the rendezvous but not the close."""
    shape = list(solver.field.shape)
    variable = engine and io.DefineVariable("u", solver.field, shape, [0] * 3, shape, True)
    start, stalls = time.perf_counter(), []
    for _ in range(STEPS):
        solver.advance(PAIRS_OF_SWEEPS)
        before = time.perf_counter()
        if variable is not None:
            engine.BeginStep()
            engine.Put(variable, solver.field, bindings.Mode.Deferred)
            engine.EndStep()
        stalls.append(time.perf_counter() - before)
    if variable is not None:
        engine.Close()
    return statistics.median(stalls), time.perf_counter() - start


def run(solver: Solver, preload: Optional[str], cores: list[int]) -> tuple[float, float, float]:
    """Without a mode of preloading there is no output. Also gives the reader's share of a core."""
    solver.start()
    if not preload:
        return (*solve(solver, None, None), 0)
    with tempfile.TemporaryDirectory() as folder:
        name = os.path.join(folder, "steps")
        command = [sys.executable, __file__, "--size", str(solver.side), "--read", name, preload]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
            os.sched_setaffinity(reader.pid, cores[1:2] or cores)
            assert reader.stdout and reader.stdout.readline()
            adios = bindings.ADIOS()
            io = declare(adios, preload)
            stall, seconds = solve(solver, io, io.Open(name, bindings.Mode.Write))
            return stall, seconds, float(reader.stdout.read())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--read", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        return read(options.read[0], options.size, options.read[1])

    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    solver = Solver(options.build, options.size)
    setups = {"no output": None, "SST pulls": "OFF", "SST pushes": "ON"}
    rounds = [[run(solver, mode, cores) for mode in setups.values()] for _ in range(options.runs)]
    medians, copy = np.median(rounds, axis=0), solver.time_memcpy()
    print(f"{STEPS} steps of {solver.field.nbytes / 1e6:.0f} MB; memcpy takes {1e3 * copy:.2f} ms")
    print("output,stall ms,stall / memcpy,run s,run / no output,consumer's core %")
    for name, (stall, seconds, share) in zip(setups, medians):
        ratios = f"{stall / copy:.2f},{seconds:.2f},{seconds / medians[0][1]:.3f}"
        print(f"{name},{1e3 * stall:.2f},{ratios},{100 * share:.0f}")


if __name__ == "__main__":
    main()
