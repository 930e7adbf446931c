"""Legacy files, .vthb and .series read as in VTK."""
import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from environment import COMMAND, CORPUS, ROOT, run
from readers import assert_has, interpreter_of, read, with_arrays

SCRIPT = Path(__file__).with_name("legacy_with_vtk.py")
SAMPLES = ROOT / "tests/fuzz/legacy"
VTKS = ["vtk", "current-vtk"]


@pytest.fixture(scope="module", params=VTKS)
def written(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    run(interpreter_of(request.param), SCRIPT, "write", folder)
    return request.param, folder


def assert_converts_as_vtk_reads(reader, paths, folder):
    """VTK reads both the original and the XML that is made of it."""
    run(COMMAND, "check", *paths)
    run(COMMAND, "convert", *paths, f"{folder}/xml/")
    copies = [next((folder / "xml").glob(path.stem + ".vt?")) for path in paths]
    run(interpreter_of(reader), SCRIPT, "read", folder / "found", *paths)
    originals = with_arrays(pickle.loads((folder / "found").read_bytes()))
    converted = read(reader, copies, may_complain=True)
    for path, copy, found, expected in zip(paths, copies, converted, originals):
        # VTK warns of pedigree ids in any XML, unless they have its own type for ids.
        complaints = found["complaints"].split("\n\n")
        assert all("IdType" in text for text in complaints if text.strip()), path.name
        expected["kind"] = expected["kind"].replace("StructuredPoints", "ImageData")
        assert_has(found, expected, path.name)
        for part in ["point", "cell", "field", "active", "component names"]:
            assert found[part].keys() == expected[part].keys(), path.name
        run(COMMAND, "diff", path, copy)


def test_all_that_vtk_writes_reads_as_in_vtk(written, tmp_path):
    reader, folder = written
    paths = sorted(folder.glob("*.vtk"))
    assert len(paths) == 40
    assert_converts_as_vtk_reads(reader, paths, tmp_path)


def test_the_corpus_reads_as_in_vtk(tmp_path):
    paths = sorted((CORPUS / "legacy").glob("*.vtk"))
    if not paths:
        pytest.skip(f"there is no corpus in {CORPUS}")
    assert_converts_as_vtk_reads("vtk", paths, tmp_path)


def test_what_solvers_write_reads_as_in_vtk(tmp_path):
    assert_converts_as_vtk_reads("vtk", sorted(SAMPLES.glob("*.vtk")), tmp_path)


def extract(path, name, dtype):
    return np.frombuffer(run(COMMAND, "extract", path, name, "-").stdout, dtype)


@pytest.mark.parametrize("version", ["vtk42", "vtk51"])
@pytest.mark.parametrize("is_binary", [False, True])
def test_what_meshio_writes_has_its_values(tmp_path, version, is_binary):
    interpreter_of("meshio")
    import meshio

    random = np.random.default_rng(1)
    cells = [(kind, random.integers(0, 50, (9, n))) for kind, n in [("quad", 4), ("line", 2)]]
    data = {name: random.uniform(0, 99, (50, 2)).astype(name) for name in ["i4", "u8", "f4", "f8"]}
    mesh = meshio.Mesh(random.normal(size=(50, 3)), cells, point_data=dict(data))
    meshio.write(tmp_path / "a.vtk", mesh, file_format=version, binary=is_binary)
    run(COMMAND, "convert", tmp_path / "a.vtk", tmp_path / "a.vtu")
    (found,) = read("meshio", [tmp_path / "a.vtu"])
    assert found["nodes"] == [cell.tolist() for _, block in cells for cell in block]
    assert_has(found, {"points": mesh.points, "point": mesh.point_data})


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
        lambda text: b" " + text + b"\n\n\0\x1a",
        lambda text: re.sub(rb"(?m)^([A-Z_]+) ", rb" \1\t", text),
    ],
)
def test_the_spelling_of_blanks_does_not_matter(tmp_path, change):
    for path in SAMPLES.glob("*.vtk"):
        (tmp_path / path.name).write_bytes(change(path.read_bytes()))
        run(COMMAND, "diff", path, tmp_path / path.name)


def test_a_vthb_lists_its_levels_and_converts(written, tmp_path):
    _, folder = written
    original, copy = folder / "levels.vthb", tmp_path / "copy.vthb"
    levels = json.loads(run(COMMAND, "info", "--json", original).stdout)["parts"]
    assert [part["depth"] for part in levels] == [0, 1, 0, 1, 1]
    assert [levels[0]["name"], levels[2]["name"]] == ["Level0", "Level1"]
    assert extract(folder / levels[4]["file"], "nnn", "i2")[:2].tolist() == [-47, -10]
    run(COMMAND, "check", original)
    run(COMMAND, "convert", original, copy)
    run(COMMAND, "diff", original, copy)
    for attribute in ["amr_box", "spacing", "level", "origin", "grid_description"]:
        pattern = f'{attribute}="[^"]*"'
        assert re.findall(pattern, copy.read_text()) == re.findall(pattern, original.read_text())
    refusal = run(COMMAND, "convert", original, tmp_path / "copy.vtm", status=2)
    assert b".vthb" in refusal.stderr


def test_a_series_lists_its_steps(tmp_path):
    (tmp_path / "c").mkdir()
    for name in ["a.vtk", "b.vtk", "c/d.vtk"]:
        shutil.copy(SAMPLES / "mesh.vtk", tmp_path / name)
    series = shutil.copy(SAMPLES / "run.vtk.series", tmp_path)
    steps = json.loads(run(COMMAND, "info", "--json", series).stdout)["parts"]
    assert [(step["file"], step["time"]) for step in steps] == [
        ("a.vtk", 0.5),
        ("b.vtk", 1),
        ("c/d.vtk", 2),
    ]
    raw = run(COMMAND, "extract", series, "material", "-", "--part", 2).stdout
    assert np.frombuffer(raw, "i4").tolist() == [7, -8, 9]
    for name in ["new.pvd", "other.vtu.series"]:
        run(COMMAND, "convert", series, tmp_path / name)
        run(COMMAND, "diff", series, tmp_path / name)
    (tmp_path / "b.vtk").write_text("# vtk DataFile Version 2.0\n")
    assert b"b.vtk: " in run(COMMAND, "check", series, status=1).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"files": [\n{"name": "a" "time": 1}]}', "line 2, column 14: expected ',' or '}'"),
        ('{"files": [{"time": 1}]}', 'line 1, column 12: expected a step with a "name"'),
        ('{"files": [{"name": "a", "time": 0,5}]}', "column 36: expected a string"),
        ('{"files": [{"name": "a", "time": NaN}]}', "column 34: expected a finite number"),
        ('{"files": ["out\\step.vtk"]}', "a backslash must be written twice"),
        ('{"files": [\n\n{"name": "a', "cut short, in line 3"),
        ('{"steps": []}', 'lacks the list "files"'),
        ('{"a": ' + "[" * 200, "nests over 128 deep"),
    ],
)
def test_a_damaged_series_names_the_place(tmp_path, text, message):
    (tmp_path / "a.series").write_text(text)
    assert message in run(COMMAND, "info", tmp_path / "a.series", status=1).stderr.decode()
