"""What earlier releases promised still holds. Nothing under tests/releases/ may change to pass."""
import os
import re
import shutil

import numpy as np
import pytest

import models
from environment import BUILD, ROOT, run
from promises import contents, exported_symbols, interface, kept_files
from readers import read
from test_reader import assert_loads_as_in_vtk

RELEASES = sorted(path for path in (ROOT / "tests/releases").iterdir() if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def lines_of(path):
    lines = path.read_text().splitlines()
    assert lines
    return set(lines)


def test_the_shared_library_exports_what_is_listed_and_declared():
    header = (ROOT / "include/vtkpress/vtkpress.h").read_text()
    listed = set().union(*(lines_of(release / "symbols.txt") for release in RELEASES))
    declared = re.findall(r"^VTKP_API .*?(\w+)\(", header, re.M)
    assert exported_symbols() == sorted(declared)
    assert listed <= set(declared)
    assert all(name.startswith("vtkp_") for name in declared)
    assert b"[libvtkpress.so.1]" in run("readelf", "-d", BUILD / "lib/libvtkpress.so").stdout


@each_release
def test_nothing_is_gone_from_the_interface(release):
    assert lines_of(release / "interface.txt") - set(interface(with_prefixes=True)) == set()


@each_release
def test_kept_files_hold_what_they_held(release):
    for path in kept_files(release):
        run(BUILD / "bin/vtkpress", "check", path)
    found = {line for path in kept_files(release) for line in contents(path)}
    assert lines_of(release / "contents.txt") - found == set()


@each_release
def test_kept_files_read_as_in_vtk(tmp_path, release):
    paths = [path for path in kept_files(release) if path.suffix not in (".pvd", ".vtm")]
    assert_loads_as_in_vtk("vtk", paths, tmp_path)


@each_release
@pytest.mark.parametrize("name", ["closed", "killed"])
def test_a_kept_series_can_be_continued(tmp_path, release, name):
    for path in (release / "files").glob(f"{name}*"):
        shutil.copy(path, tmp_path)
    lib = models.library("")
    image = lib.image_create([3, 2, 1], None, None)
    lib.add_point_array(image, "p", np.full(6, -1.0))
    series = lib.series_restart(tmp_path / f"{name}.pvd", 3)
    lib.series_write(series, image, 3)
    lib.series_close(series)
    files = re.findall(r'file="(.*?)"', (tmp_path / f"{name}.pvd").read_text())
    steps = read("vtk", [tmp_path / file for file in files])
    assert [step["field"]["TimeValue"][0] for step in steps] == [0.1, 2.5, 3]
    assert [step["point"]["p"][0] > 0 for step in steps] == [True, True, False]


@each_release
def test_kept_scripts_run(tmp_path, release):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    run("sh", release / "programs/commands.sh", cwd=tmp_path, env={"PATH": path})


def test_fast_gives_the_recorded_bytes(tmp_path):
    """A better encoder may change them; then record what build/tests/hashes prints."""
    found = run(BUILD / "tests/hashes", cwd=tmp_path).stdout.decode()
    assert found.splitlines() == (ROOT / "tests/cross/hashes.txt").read_text().splitlines()
