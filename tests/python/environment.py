"""Where the tests find the build, the readers and the corpus, and what they do without one."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VTKP_BUILD", ROOT / "build")).resolve()
CORPUS = Path(os.environ.get("VTKP_CORPUS", ROOT.parent / "shared/corpus"))
COMMAND = BUILD / "bin/vtkpress"
PLUGINS = BUILD / "lib/hdf5/plugin"
READERS = Path(os.environ.get("VTKP_READERS", ROOT / "build-readers"))


def lacking(what):
    """Skips the test, unless every tool is meant to be there."""
    (pytest.fail if os.environ.get("VTKP_NO_SKIPS") else pytest.skip)(f"missing: {what}")


def need_programs(*names):
    for name in names:
        if not shutil.which(name):
            lacking(name)


def run(*command, status=0, env=None, **arguments):
    """Runs a program, without the sanitizer runtime that this process may have preloaded."""
    variables = {**os.environ, "LD_PRELOAD": "", **(env or {})}
    result = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        env=variables,
        timeout=600,
        **arguments,
    )
    assert result.returncode == status, (result.stdout + result.stderr).decode(errors="replace")
    return result
