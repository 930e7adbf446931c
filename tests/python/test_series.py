"""The formats of a series' index, and steps that replace the latest one."""
import json
import re

import numpy as np
import pytest

from binding import Failure
from environment import ROOT
from models import library
from readers import read

INDEXES = ["run.pvd", "run.vti.series"]


def image(lib, value):
    dataset = lib.image_create([3, 2, 1], None, None)
    lib.add_point_array(dataset, "p", np.full(6, float(value)))
    return dataset


def listed(path):
    if path.suffix == ".pvd":
        steps = re.findall(r'timestep="(.*?)".*?file="(.*?)"', path.read_text())
        return [(float(time), file) for time, file in steps]
    index = json.loads(path.read_text())
    assert index["file-series-version"] == "1.0"
    return [(step["time"], step["name"]) for step in index["files"]]


def test_json_is_valid_after_every_step_and_keeps_any_name(tmp_path):
    lib, path, stem = library(""), tmp_path / 'ρ "a\\b\t.vti.series', 'ρ "a\\b\t'
    series, expected = lib.series_create(path), []
    for step in range(150):
        assert listed(path) == expected
        lib.series_write(series, image(lib, step), step * 1e20 - 0.1)
        expected.append((step * 1e20 - 0.1, f"{stem}_{step:06}.vti"))
    lib.series_close(series)
    whole = path.read_bytes()
    series = lib.series_restart(path, expected[-1][0])
    assert listed(path) == expected[:-1]
    lib.series_write(series, image(lib, 0), expected[-1][0])
    lib.series_close(series)
    assert path.read_bytes() == whole


@pytest.mark.parametrize("name", INDEXES)
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_step_at_the_same_time_replaces_the_latest(tmp_path, name, mode):
    lib, path = library(f"mode={mode}"), tmp_path / name
    series = lib.series_create(path)
    lib.series_write(series, image(lib, 1), 0)
    with pytest.raises(Failure, match="set same-time=replace"):
        lib.series_write(series, image(lib, 2), 0)
    lib.set_options("same-time=replace")
    for value, time in [(3, 0), (4, 0.5), (5, 0.5), (6, 0.5), (7, 2)]:
        lib.series_write(series, image(lib, value), time)
    with pytest.raises(Failure, match="restart the series"):
        lib.series_write(series, image(lib, 8), 0.5)
    lib.series_close(series)
    series = lib.series_restart(path, np.inf)
    lib.series_write(series, image(lib, 9), 2)
    lib.series_write(series, image(lib, 10), 3)
    lib.write(image(lib, 11), tmp_path / "own.vti")
    lib.series_add(series, "own.vti", 3)
    lib.series_close(series)
    files = [f"run_00000{number}.vti" for number in range(3)] + ["own.vti"]
    assert listed(path) == list(zip([0, 0.5, 2, 3], files))
    found = read("paraview", [path])[0]
    assert found["times"] == [0, 0.5, 2, 3]
    assert [step["point"]["p"][0] for step in found["steps"]] == [3, 6, 9, 11]


def test_a_restart_takes_json_as_people_write_it(tmp_path):
    lib, path = library(""), tmp_path / "run.vti.series"
    path.write_text(
        '\ufeff// by hand\n{"note": {"files": [1]}, "files" : [ /* } */\n'
        '{"time":+1.,"name":"a\\u00e9\\/7.vti","kept":true,},\n'
        '{"name":"b.vti","time":5E0},],"file-series-version":"1.0"}'
    )
    series = lib.series_restart(path, 2)
    lib.series_write(series, image(lib, 0), 2)
    lib.series_close(series)
    assert listed(path) == [(1, "aé/7.vti"), (2, "run_000008.vti")]
    assert json.loads(path.read_text())["files"][0]["kept"] is True


@pytest.mark.parametrize("name", ["run.series", "run.vti.series"])
@pytest.mark.parametrize("kept", ["closed.pvd", "killed.pvd"])
def test_a_restart_goes_on_with_the_xml_that_1_0_wrote_under_this_name(tmp_path, kept, name):
    lib, old, path = library(""), ROOT / "tests/releases/1.0/files" / kept, tmp_path / name
    path.write_bytes(old.read_bytes())
    series = lib.series_restart(path, np.inf)
    lib.series_write(series, image(lib, 7), 100)
    lib.series_close(series)
    assert listed(path.rename(tmp_path / "run.pvd")) == [*listed(old), (100, "run_000002.vti")]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("<VTKFile/>", "Collection"),
        ("[]", "no list of files"),
        ('{"files": [{"name": "a.vti", "time": 0}', "cut short after 1 steps"),
        ('{"files": [{"name": "a.vti", "time": "0"}]}', "step 0: its time is missing"),
        ('{"files": [{"time": 0}]}', "names no file"),
        ('{"files": [{"name": "a\\x", "time": 0}]}', "escape"),
        ('{"files": [{"name": [], "time": 0}]}', "plain value"),
        ('{"files": [3]}', "no object"),
    ],
)
def test_a_restart_leaves_broken_json_alone(tmp_path, text, cause):
    path = tmp_path / "run.series"
    path.write_text(text)
    with pytest.raises(Failure, match=cause):
        library("").series_restart(path, 1)
    assert path.read_text() == text


def test_names_that_paraview_could_not_open_are_refused(tmp_path):
    lib = library("")
    with pytest.raises(Failure, match="vtkp_hdf5_series_create"):
        lib.series_create(tmp_path / "run.vtkhdf")
    series = lib.series_create(tmp_path / "run.vtu.series")
    with pytest.raises(Failure, match=r"must end in \.vti\.series"):
        lib.series_write(series, image(lib, 0), 0)
    lib.series_close(series)
