"""Runs a test's script on several ranks."""

import ctypes
import json
import sys

from binding import LIBRARY
from environment import ROOT, run


def launch_script(script, folder, ranks, jobs):
    (folder / "job").write_text(json.dumps(jobs))
    run(ROOT / "scripts/mpirun", ranks, sys.executable, script, "job", cwd=folder)


def join_world():
    """Starts MPI, and gives the communicator, this rank and the number of ranks."""
    rank, ranks = ctypes.c_int(), ctypes.c_int()
    LIBRARY.join_world.restype = ctypes.c_void_p
    world = ctypes.c_void_p(LIBRARY.join_world(ctypes.byref(rank), ctypes.byref(ranks)))
    return world, rank.value, ranks.value
