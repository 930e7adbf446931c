"""Files that bend the format as real programs do, and files that only look sound."""
import base64
import json
import struct

import numpy as np
import pytest

import models
from binding import need_function
from by_hand import (
    POINTS,
    THREE,
    appended,
    array,
    cells,
    extracted,
    inline,
    save,
    save_mesh,
    save_row,
    tool,
)
from readers import assert_has, assert_read, read

P = np.array([1.0, 2, 3, 4])
pytestmark = pytest.mark.usefixtures("folder")


def loaded(path):
    """Writes the dataset as we read it to a new file, which VTK can then judge."""
    lib, copy = models.library(""), path.with_name(f"loaded-{path.stem}.{path.suffix[-3:]}")
    opened = lib.reader_open(path)
    lib.write(lib.read_dataset(opened), copy)
    lib.close(opened)
    return copy


def assert_holds(expectations, vtk_reads_originals=True):
    """Every command takes the files, and VTK finds the values in what is made of them."""
    judged = {}
    for path, expected in expectations.items():
        converted = path.with_name("converted-" + path.name)
        for words in [["info"], ["check"], ["convert", converted], ["diff", converted]]:
            tool(words[0], path, *words[1:])
        for copy in [loaded(path), *([path, converted] if vtk_reads_originals else [])]:
            judged[copy] = expected
    assert_read("vtk", judged)


def with_two_elements(path, element, values):
    first = array("a", "Float64", "1 2 3 4") + array("both", "Float64", "0 0 0 0")
    second = array("b", "Float64", values) + array("both", "Float64", "9 9 9 9")
    return save_mesh(
        path,
        f'<{element} Scalars="a">{first}</{element}>{POINTS}{cells()}'
        f'<{element} Scalars="b">{second}</{element}>',
    )


@pytest.mark.parametrize("place, count", [("cell", 2), ("point", 4)])
def test_a_second_element_of_data_is_read(place, count):
    path = with_two_elements("two.vtu", f"{place.title()}Data", "3 4 5 6")
    arrays = {"b": P[:count] + 2, "both": np.full(count, 9.0)}
    assert_holds({path: {place: arrays, "active": {f"{place} Scalars": "b"}}})
    assert extracted(path, "a", "float64") == P[:count].tolist()
    other = with_two_elements("other.vtu", f"{place.title()}Data", "3 7 5 6")
    assert f"{place} array 'b': 1 of {count} values differ" in tool("diff", path, other, status=1)


def test_a_second_element_of_data_reaches_vtkhdf(folder):
    need_function("hdf5_write", "hdf5")
    tool("convert", with_two_elements("two.vtu", "CellData", "3 4"), "two.vtkhdf")
    assert_read("current-vtk", {folder / "two.vtkhdf": {"cell": {"a": P[:2], "b": P[2:]}}})


def test_of_two_geometries_the_last_counts():
    earlier = POINTS.replace("1 0 0 0 1", "7 0 0 0 7") + cells("0 1 2 0 1 3")
    path = save_mesh("a.vtu", earlier + POINTS + cells())
    expected = {"points": np.eye(4, 3, -1), "cells": [[5, [0, 1, 2]], [5, [1, 3, 2]]]}
    assert_holds({path: expected})


def abutting(kind, cuts, cell_data=False):
    """Gives the pieces of a grid of 4 x 2 points, each with the columns from one cut to another."""
    pieces = ""
    for low, high in cuts:
        grid = [(x, y) for y in range(2) for x in range(low, high + 1)]
        values = array("p", "Float64", " ".join(str(x + 10 * y) for x, y in grid))
        points = array("Points", "Float64", " ".join(f"{x} {y} 0" for x, y in grid), THREE)
        axes = [" ".join(map(str, range(low, high + 1))), "0 1", "0"]
        axes = "".join(array("axis", "Float64", axis) for axis in axes)
        pieces += (
            f'<Piece Extent="{low} {high} 0 1 0 0"><PointData>{values}</PointData>'
            f'<CellData>{array("c", "Int8", "1 1 1") * cell_data}</CellData>'
            + f"<Points>{points}</Points>" * (kind == "StructuredGrid")
            + f"<Coordinates>{axes}</Coordinates>" * (kind == "RectilinearGrid")
            + "</Piece>"
        )
    return pieces


WHOLE = 'WholeExtent="0 3 0 1 0 0"'


def test_pieces_may_abut():
    expectations = {}
    for kind, geometry in [
        ("StructuredGrid", {"points": np.array([[x, y, 0.0] for y in (0, 1) for x in range(4)])}),
        ("RectilinearGrid", {"axes": [np.arange(4.0), np.arange(2.0), np.zeros(1)]}),
        ("ImageData", {}),
    ]:
        for number, cuts in enumerate([[(0, 1), (2, 3)], [(2, 3), (0, 2)], [(0, 2), (3, 3)]]):
            path = save(f"{number}.vt{kind[0].lower()}", kind, abutting(kind, cuts), WHOLE)
            expectations[path] = {"point": {"p": np.array([0.0, 1, 2, 3, 10, 11, 12, 13])}}
            expectations[path].update(geometry)
            report = json.loads(tool("info", path, "--json"))
            assert (report["points"], report["cells"]) == (8, 3)
    assert_holds(expectations)


def test_values_that_no_piece_has_are_an_error():
    save("cells.vti", "ImageData", abutting("ImageData", [(0, 1), (2, 3)], True), WHOLE)
    assert len(extracted("cells.vti", "p", "float64")) == 8
    assert "cell array 'c': piece 0 borders on a gap" in tool("check", "cells.vti", status=1)
    save("points.vti", "ImageData", abutting("ImageData", [(0, 1), (3, 3)]), WHOLE)
    assert "point array 'p': piece 0 borders on a gap" in tool("check", "points.vti", status=1)


def overstated(values, factor=4):
    return struct.pack("<I", factor * values.nbytes) + values.tobytes()


def with_overstated_counts(path, encoding, p=P):
    """The array q follows p, with values that would spoil a bound that is relative to p's range."""
    stored = [overstated(p), overstated(1e300 * P, 1), overstated(np.uint8([5, 5]))]
    names, types = ["p", "q", "types"], ["Float64", "Float64", "UInt8"]
    if encoding == "inline":
        tags, data = list(map(inline, names, types, stored)), None
    else:
        stored = stored if encoding == "raw" else list(map(base64.b64encode, stored))
        offsets = np.cumsum([0, *map(len, stored)])
        tags = list(map(appended, names, types, offsets))
        data = b"".join(stored)
    topology = cells().replace(array("types", "UInt8", "5 5"), tags[2])
    contents = f"<PointData>{tags[0]}{tags[1]}</PointData>{POINTS}{topology}"
    return save_mesh(path, contents, data=data, encoding=encoding)


@pytest.mark.parametrize("encoding", ["raw", "base64", "inline"])
def test_a_byte_count_may_be_too_large(encoding):
    path = with_overstated_counts("a.vtu", encoding)
    assert_holds({path: {"point": {"p": P}, "cells": [[5, [0, 1, 2]], [5, [1, 3, 2]]]}})
    tool("convert", path, "lossy.vtu", "--rel-error", "1e-3")
    assert extracted("lossy.vtu", "p", "float64") == pytest.approx(P, abs=3e-3)
    short = with_overstated_counts("short.vtu", encoding, P[:3])
    assert "'p': its data needs 96 bytes" in tool("check", short, status=1)


def test_a_byte_count_is_trusted_where_nothing_else_gives_the_length():
    field = f'<FieldData>{inline("f", "Float64", overstated(P))}</FieldData>'
    save("a.vti", "ImageData", field)
    assert "its data needs 128 bytes" in tool("check", "a.vti", status=1)


def test_an_offset_within_another_array_does_not_cut_that_short():
    arrays = appended("p", "Float64", 0) + appended("unused", "Int8", 12)
    save_row("a.vti", 4, arrays, data=overstated(P, 1))
    assert extracted("a.vti", "p", "float64") == P.tolist()


def test_a_flat_axis_may_have_no_coordinate():
    def save_grid(path, extent, axes):
        values = f'<PointData>{array("p", "Float64", "1 2 3 4")}</PointData>'
        piece = f'<Piece Extent="{extent}">{values}<Coordinates>{axes}</Coordinates></Piece>'
        return save(path, "RectilinearGrid", piece, f'WholeExtent="{extent}"')

    pair, nothing = array("a", "Float64", "1 2"), array("a", "Float64")
    line = array("a", "Float64", "1 2 3 4") + 2 * inline("a", "Float64", bytes(4))
    zero = np.zeros(1)
    expectations = {
        save_grid("z.vtr", "0 1 0 1 0 0", pair + pair + nothing): {"axes": [P[:2], P[:2], zero]},
        save_grid("x.vtr", "0 0 0 1 0 1", nothing + pair + pair): {"axes": [zero, P[:2], P[:2]]},
        save_grid("line.vtr", "0 3 0 0 0 0", line): {"axes": [P, zero, zero]},
    }
    assert_holds(expectations, vtk_reads_originals=False)
    thick = save_grid("thick.vtr", "0 1 0 1 0 0", pair + nothing + nothing)
    assert "'y': it has 0 values" in tool("check", thick, status=1)


def test_a_blank_number_of_components_is_one():
    expectations = {}
    for blank in ["", " "]:
        more = f'NumberOfComponents="{blank}"'
        values = f'<PointData>{array("p", "Float64", "1 2 3 4", more)}</PointData>'
        path = save_mesh(f"{len(blank)}.vtu", values + POINTS + cells(more=more))
        expectations[path] = {"point": {"p": P}, "cells": [[5, [0, 1, 2]], [5, [1, 3, 2]]]}
    # VTK 9.1 may hang on the originals.
    assert_holds(expectations, vtk_reads_originals=False)
    converted = {path: path.with_name("converted-" + path.name) for path in expectations}
    assert_read("vtk", {converted[path]: expected for path, expected in expectations.items()})


def test_numbers_may_touch_the_next_sign():
    long_run = -np.arange(1, 9000) / 8
    cases = [
        ("Float64", "1.000E+00-2.000E+00-3.000E+00 4.000E+00", [1, -2, -3, 4]),
        ("Float32", "-1.5-200.25+3.0-1e-2-100", [-1.5, -200.25, 3, -0.01, -100]),
        ("Int32", "-1-200-3 4+5", [-1, -200, -3, 4, 5]),
        ("Float64", "".join(f"{value:.3f}" for value in long_run), long_run),
    ]
    expectations = {}
    for number, (name, text, values) in enumerate(cases):
        path = save_row(f"{number}.vti", len(values), array("p", name, text + " "))
        expectations[path] = {"point": {"p": np.array(values, name.lower())}}
    assert_holds(expectations)


def test_a_bare_exponent_is_no_number_of_its_own():
    """VTK reads two numbers here. The lengths differ, so that a window ends at every place."""
    words = [f"-0.{'5771964'[: 1 + i % 7]}{'-+'[i % 2]}{100 + i % 101}" for i in range(30000)]
    save_row("a.vti", len(words), array("p", "Float64", "".join(words)))
    assert extracted("a.vti", "p", "float64") == [float(f"{w[:-4]}e{w[-4:]}") for w in words]


def test_large_integers_may_have_an_exponent():
    words = {
        "1e19": 10**19,
        "1.8446744073709551615E+19": 2**64 - 1,
        "9007199254740993.000": 2**53 + 1,
        "0.00123D20": 123 * 10**15,
        "10000000000000000000e-1": 10**18,
    }
    save_row("a.vti", len(words), array("p", "UInt64", " ".join(words)))
    assert extracted("a.vti", "p", "uint64") == list(words.values())
    for name, word in [
        ("UInt64", "1.8446744073709551616e19"),
        ("UInt64", "1e300"),
        ("UInt64", "9007199254740993.5"),
        ("Int64", "1e19"),
    ]:
        save_row("a.vti", 1, array("p", name, word))
        assert f"is no {name}" in tool("check", "a.vti", status=1)


def polyhedron(faces):
    ends = array("faceoffsets", "Int32", len(faces.split()))
    return cells("0 1 2 3", "4", "42", faces=(array("faces", "Int32", faces) + ends) * bool(faces))


@pytest.mark.parametrize(
    "topology, cause",
    [
        (polyhedron(""), "cell 0: it is a polyhedron, but <Cells> has neither the array 'faces'"),
        (polyhedron("0"), "cell 0: it has no faces"),
        (polyhedron("2 3 0 1 2 2 0 1"), "cell 0: face 1: it has under 3 points"),
        (polyhedron("1 3 0 1 4"), "cell 0: face 0: point id 4 is out of range"),
        (polyhedron("2 3 0 1 2 9 0 1"), "cell 0: its faces are damaged"),
        (cells("0 1 2 3", "4", "99"), "cell 0: unknown cell type 99"),
        (cells("0 1 2 3", "4", "5"), "cell 0: 4 nodes, but type 5 (triangle) has 3"),
        (cells("0 1 -2", "3", "5"), "cell 0: point id -2 is out of range"),
        (cells("0 1", "3", "5"), "'connectivity': it has 2 values"),
        (cells("0 1 2", "2 1 3", "3 2 2"), "cell 1: the offsets decrease"),
        (cells("0 1 2", "4 3", "2 2"), "cell 0: its offset 4 lies beyond the 3 ids"),
    ],
    ids=lambda text: "" if "<DataArray" in text else text,
)
def test_a_wrong_cell_is_explained_in_terms_of_the_file(topology, cause):
    count = len(topology.split('Name="types"')[1].split(">")[1].split("<")[0].split())
    report = tool("check", save_mesh("a.vtu", POINTS + topology, count), status=1)
    assert f"a.vtu: Cells: {cause}" in report and "vtkp_" not in report


def test_converting_a_polyhedron_without_faces_names_no_function():
    need_function("hdf5_write", "hdf5")
    save_mesh("a.vtu", POINTS + polyhedron(""), 1)
    report = tool("convert", "a.vtu", "a.vtkhdf", status=1)
    assert "polyhedr" in report and "vtkp_" not in report


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"Float64" Name="p"', '"Float32" Name="p"', "'p': b.vtu: it has 1 x Float32 here"),
        ('"Float64" Name="p"', '"Int64" Name="p"', "the index declares 1 x Float64"),
        ('Name="p"', 'Name="p" NumberOfComponents="2"', "it has 2 x Float64 here"),
        ('"Float64" Name="Points"', '"Float32" Name="Points"', "b.vtu: it has 3 x Float32 here"),
    ],
)
def test_check_reports_a_piece_that_differs_from_its_index(folder, old, new, cause):
    values = f'<PointData>{array("p", "Float64", "1 2 3 4 5 6 7 8")}</PointData>'
    text = save_mesh("a.vtu", values + POINTS + cells()).read_text()
    (folder / "b.vtu").write_text(text)
    save(
        "whole.pvtu",
        "PUnstructuredGrid",
        '<PPointData><PDataArray type="Float64" Name="p"/></PPointData>'
        f'<PPoints><PDataArray type="Float64" {THREE}/></PPoints>'
        '<Piece Source="b.vtu"/><Piece Source="a.vtu"/>',
    )
    tool("check", "whole.pvtu")
    (folder / "b.vtu").write_text(text.replace(old, new))
    assert cause in tool("check", "whole.pvtu", status=1)


def test_vtk_does_misread_such_a_piece(folder):
    narrow = inline("p", "Float32", overstated(P.astype("float32"), 1))
    save_mesh("a.vtu", f"<PointData>{narrow}</PointData>{POINTS}{cells()}")
    index = save(
        "whole.pvtu",
        "PUnstructuredGrid",
        '<PPointData><PDataArray type="Float64" Name="p"/></PPointData>'
        f'<PPoints><PDataArray type="Float64" {THREE}/></PPoints><Piece Source="a.vtu"/>',
    )
    with pytest.raises(AssertionError):
        assert_has(read("vtk", [index], may_complain=True)[0], {"point": {"p": P}})
    assert extracted(index, "p", "float64") == P.tolist()


def test_a_switch_can_be_turned_off():
    save_row("a.vti", 1, "")
    table, report = tool("info", "a.vti"), tool("info", "a.vti", "--json")
    for off, on in [("no", "yes"), ("off", "ON"), ("0", "1"), ("false", "true")]:
        assert tool("info", "a.vti", "--json", f"--json={off}") == table
        assert tool("info", "a.vti", f"--json={on}") == report
    assert "--json takes off|on, not 'maybe'" in tool("info", "a.vti", "--json=maybe", status=2)
