"""The package that pip has installed is whole, and works where it lies."""

import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLImageDataWriter

import vtkpress
import vtkpress.h5py

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = Path(vtkpress.__file__).parent
COMMAND = Path(sys.executable).with_name("vtkpress")
VALUES = np.random.default_rng(1).random((9, 8, 7), np.float32)


@pytest.fixture(scope="module", autouse=True)
def distribution():
    if not (PACKAGE / "_native").exists():
        give_up = pytest.fail if os.environ.get("VTKP_NO_SKIPS") else pytest.skip
        give_up("missing: a package that pip has installed, as scripts/test-python makes")
    return importlib.metadata.distribution("vtkpress")


def run(*command, status=0, **keywords):
    result = subprocess.run(command, capture_output=True, timeout=120, **keywords)
    assert result.returncode == status, result.stderr.decode()
    return result


def image_in_vtk(path):
    reader = vtkXMLImageDataReader() if path.suffix == ".vti" else vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutputDataObject(0)


def values_in_vtk(path, name):
    image = image_in_vtk(path)
    values = vtk_to_numpy(image.GetPointData().GetArray(name))
    return values.reshape(image.GetDimensions(), order="F")


def test_it_holds_what_runs_and_nothing_else(distribution):
    files = [path.as_posix() for path in distribution.files if path.parts[0] == "vtkpress"]
    assert {name for name in files if not re.fullmatch(r"vtkpress/(\w+\.py|.*\.pyc)", name)} == {
        "vtkpress/py.typed",
        "vtkpress/_native/bin/vtkpress",
        "vtkpress/_native/bin/vtkpress-hdf5",
        "vtkpress/_native/lib/libvtkpress.so",
        "vtkpress/_native/lib/libvtkpress_hdf5_shared.so",
        "vtkpress/_native/lib/libvtkpress_mpi_shared.so",
        "vtkpress/_native/lib/libvtkpress_mpi_hdf5_shared.so",
        "vtkpress/_native/lib/hdf5/plugin/libvtkpress_delta.so",
    }
    folders = {path.parts[0] for path in distribution.files}
    assert folders == {"..", "vtkpress", f"vtkpress-{distribution.version}.dist-info"}


def test_it_needs_numpy_alone_and_serves_every_python(distribution):
    assert distribution.requires == ["numpy"]
    assert re.search(r"^Tag: py3-none-(?!any)", distribution.read_text("WHEEL"), re.M)
    assert distribution.version == vtkpress.__version__


@pytest.mark.parametrize("name", ["a.vti", "a.vtkhdf"])
def test_vtk_reads_what_it_writes(tmp_path, name):
    vtkpress.write_image(tmp_path / name, point_data={"p": VALUES})
    assert np.array_equal(values_in_vtk(tmp_path / name, "p"), VALUES)
    assert np.array_equal(vtkpress.read(tmp_path / name).point_data["p"], VALUES)


def test_it_reads_what_vtk_writes(tmp_path):
    vtkpress.write_image(tmp_path / "ours.vti", point_data={"p": VALUES})
    writer = vtkXMLImageDataWriter()
    writer.SetInputData(image_in_vtk(tmp_path / "ours.vti"))
    writer.SetFileName(str(tmp_path / "theirs.vti"))
    assert writer.Write()
    with vtkpress.open(tmp_path / "theirs.vti") as file:
        assert np.array_equal(file.point_data["p"][2:5, :, 3], VALUES[2:5, :, 3])


@pytest.mark.parametrize("name", ["a.vti", "a.vtkhdf"])
def test_the_command_writes_what_vtk_reads(tmp_path, name):
    words = ["pack", "-", tmp_path / name, "--type=f32", "--dims=9,8,7"]
    run(COMMAND, *words, input=VALUES.tobytes("F"))
    assert np.array_equal(values_in_vtk(tmp_path / name, "values"), VALUES)


def test_the_command_gets_its_words_and_gives_its_status(tmp_path):
    path = tmp_path / "größe and space.vti"
    direct = subprocess.run([PACKAGE / "_native/bin/vtkpress", "info", path], capture_output=True)
    assert direct.returncode != 0
    assert run(COMMAND, "info", path, status=direct.returncode).stderr == direct.stderr
    vtkpress.write_image(path, point_data={"p": VALUES})
    facts = json.loads(run(sys.executable, "-m", "vtkpress", "info", path, "--json").stdout)
    assert [array["name"] for array in facts["arrays"]] == ["p"]


def test_a_moved_copy_loads_its_own_libraries_and_mpi_only_on_demand(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "vtkpress")
    code = """if True:
        import numpy, vtkpress
        for name in ["a.vti", "a.vtkhdf"]:
            vtkpress.write_image(name, point_data={"p": numpy.ones((2, 2, 2))})
            print(open("/proc/self/maps").read(), end="\\0")
    """
    xml, hdf5, _ = run(sys.executable, "-c", code, cwd=tmp_path).stdout.decode().split("\0")
    assert "libhdf5" not in xml and "libmpi" not in hdf5
    assert set(re.findall(r"/.*libvtkpress.*", hdf5)) == {
        str(tmp_path / f"vtkpress/_native/lib/libvtkpress{name}.so")
        for name in ["", "_hdf5_shared"]
    }


@pytest.mark.parametrize("scope", ["RTLD_GLOBAL", "RTLD_LOCAL"])
def test_an_add_on_is_refused_if_it_would_use_another_core(tmp_path, scope):
    shutil.copy(PACKAGE / "_native/lib/libvtkpress.so", tmp_path)
    code = f"""if True:
        import ctypes, numpy
        ctypes.CDLL("./libvtkpress.so", ctypes.{scope})
        import vtkpress
        for name in ["a.vti", "a.vtkhdf"]:
            vtkpress.write_image(name, point_data={{"p": numpy.ones((2, 2, 2))}})
    """
    assert b"another copy" in run(sys.executable, "-c", code, cwd=tmp_path, status=1).stderr
    assert values_in_vtk(tmp_path / "a.vti", "p").sum() == 8


def test_the_code_of_the_manual_runs(tmp_path):
    page = (ROOT / "docs/python-install.md").read_text()
    blocks = re.findall(r"```(sh|python)\n(.*?)```", page, re.S)
    blocks = [(language, code) for language, code in blocks if "pip install" not in code]
    assert {language for language, _ in blocks} == {"sh", "python"}
    vtkpress.write_image(tmp_path / "flow.vti", point_data={"p": VALUES})
    variables = {**os.environ, "PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
    for language, code in blocks:
        run(language, "-ec" if language == "sh" else "-c", code, cwd=tmp_path, env=variables)
    with h5py.File(tmp_path / "state.h5") as file:
        assert np.array_equal(file["exact"][...].T, VALUES)
        assert 0 < abs(file["close"][...].T - VALUES).max() <= 1e-3
