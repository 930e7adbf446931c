"""Which names of steps and blocks `diff` accepts as the same in VTKHDF as in XML."""
import pytest

from binding import need_function
from environment import COMMAND, run

IMAGE = """<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 1 0 1">
<Piece Extent="0 1 0 1 0 1"/></ImageData></VTKFile>"""


@pytest.fixture(autouse=True)
def hdf5():
    need_function("hdf5_series_create", "libhdf5-dev")


def write_index(path, names):
    (path.parent / "part.vti").write_text(IMAGE)
    kind = "Collection" if path.suffix == ".pvd" else "vtkMultiBlockDataSet"
    entries = "".join(
        f'<DataSet {"timestep" if path.suffix == ".pvd" else "index"}="{number}" file="part.vti"'
        + ("/>" if name is None else f' name="{name}"/>')
        for number, name in enumerate(names)
    )
    path.write_text(f'<VTKFile type="{kind}" version="1.0"><{kind}>{entries}</{kind}></VTKFile>')
    return path


@pytest.mark.parametrize("extension", ["vtm", "pvd"])
@pytest.mark.parametrize(
    "names", [[None, None], ["", "wall"], ["wall", "wall", "wall"], ["Block 1", None]]
)
def test_the_names_that_a_conversion_makes_are_no_difference(tmp_path, extension, names):
    index, copy = write_index(tmp_path / f"a.{extension}", names), tmp_path / "a.vtkhdf"
    run(COMMAND, "convert", index, copy)
    run(COMMAND, "diff", index, copy)
    run(COMMAND, "diff", copy, index)


@pytest.mark.parametrize(
    "first, second, extension",
    [
        (None, "wall", "vtkhdf"),
        ("wall", None, "vtkhdf"),
        ("wall", "walls", "vtkhdf"),
        ("wall", "wall 2a", "vtkhdf"),
        ("wall 2", "wall", "vtkhdf"),
        ("wall", "wall 2", "vtm"),
        (None, "Block 0", "vtm"),
    ],
)
def test_any_other_name_is_a_difference(tmp_path, first, second, extension):
    index, other = write_index(tmp_path / "a.vtm", [first]), tmp_path / f"c.{extension}"
    run(COMMAND, "convert", write_index(tmp_path / "b.vtm", [second]), other)
    for files in [(index, other), (other, index)]:
        assert b"another name" in run(COMMAND, "diff", *files, status=1).stdout
