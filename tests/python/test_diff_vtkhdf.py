"""Which names and times of steps and blocks `diff` accepts as the same in VTKHDF as in XML."""
import pytest

from binding import need_function
from environment import COMMAND, run

IMAGE = """<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 1 0 1">{}
<Piece Extent="0 1 0 1 0 1"/></ImageData></VTKFile>"""


@pytest.fixture(autouse=True)
def hdf5():
    need_function("hdf5_series_create", "libhdf5-dev")


def write_index(path, names):
    (path.parent / "part.vti").write_text(IMAGE.format(""))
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


def time_value(time, type="Float32"):
    array = f'<DataArray type="{type}" Name="TimeValue" NumberOfTuples="1" format="ascii">'
    return "" if time is None else f"<FieldData>{array}{time}</DataArray></FieldData>"


def write_composite(path, outer, inner):
    path.with_suffix(".vti").write_text(IMAGE.format(inner))
    entry = f'<DataSet index="0" amr_box="0 0 0 0 0 0" file="{path.stem}.vti"/>'
    kind, body = "vtkMultiBlockDataSet", f">{entry}"
    if path.suffix == ".vthb":
        kind = "vtkOverlappingAMR"
        body = f' origin="0 0 0"><Block level="0" spacing="1 1 1">{entry}</Block>'
    path.write_text(f'<VTKFile type="{kind}" version="1.1"><{kind}{body}</{kind}>{outer}</VTKFile>')
    return path


@pytest.mark.parametrize("extension", ["vtm", "vthb"])
@pytest.mark.parametrize("type", ["Float32", "Float64"])
@pytest.mark.parametrize("outer, inner", [(1, 1), (1, None), (None, 1)])
@pytest.mark.parametrize("is_step", [False, True])
def test_a_time_is_the_same_wherever_it_is_stated(tmp_path, extension, type, outer, inner, is_step):
    def write(name, time):
        stated = [time_value(where and time, type) for where in (outer, inner)]
        path = write_composite(tmp_path / f"{name}.{extension}", *stated)
        if is_step:
            step = f'<Collection><DataSet timestep="0.1" file="{path.name}"/></Collection>'
            path = path.with_suffix(".pvd")
            path.write_text(f'<VTKFile type="Collection">{step}</VTKFile>')
        return path

    same, later, copy = write("a", 0.1), write("b", 0.1001), tmp_path / "a.vtkhdf"
    run(COMMAND, "convert", same, copy)
    for order in (1, -1):
        run(COMMAND, "diff", *[same, copy][::order])
        assert b"TimeValue" in run(COMMAND, "diff", *[later, copy][::order], status=1).stdout
