"""The commands info, check, extract, diff and convert."""
import json
import os
import pty
import re
import resource
import subprocess

import numpy as np
import pytest

from by_hand import tool
from environment import COMMAND, ROOT, run
from models import library, numbers, write_row
from readers import assert_read
from test_indexes import write_triangle_pieces

HOSTILE = 'a\x9b2J\u202e"\\\n'
pytestmark = pytest.mark.usefixtures("folder")


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_series(lib, folder):
    series = lib.series_create(folder / "run.pvd")
    for step in range(2):
        expected = write_triangle_pieces(lib, folder / f"step{step}.pvtu", (step, 2))
        lib.series_add(series, f"step{step}.pvtu", step / 4)
    lib.series_close(series)
    return expected


def test_info_gives_shapes_blocks_and_ratios(folder):
    write_row(library("block-size=4000"), folder / "a.vti", {HOSTILE: np.zeros((1000, 3), "int32")})
    report = json.loads(tool("info", "a.vti", "--json"))
    assert (report["kind"], report["extent"], report["compressor"]) == (
        "ImageData",
        [0, 999, 0, 0, 0, 0],
        "zlib",
    )
    (array,) = report["arrays"]
    stored = re.search(rb"<AppendedData.*?_(.*)\n  </App", (folder / "a.vti").read_bytes(), re.S)[1]
    assert array == {
        "name": HOSTILE,
        "place": "point",
        "type": "Int32",
        "tuples": 1000,
        "components": 3,
        "blocks": 3,
        "bytes": 12000,
        "stored_bytes": len(stored),
        "ratio": pytest.approx(12000 / len(stored), abs=1e-4),
    }
    table = tool("info", "a.vti")
    assert (
        re.search(r'point +a\\u009b2J\\u202e"\\\\u000a +Int32 +1000 x 3 +3 ', table)
        and table.isascii()
    )


def test_info_and_check_go_on_after_a_missing_part(folder):
    write_series(library(""), folder)
    os.remove("step0-1.vtu")
    result = run(COMMAND, "info", "run.pvd", "--json", status=1)
    assert [(part["time"], part.get("cells")) for part in json.loads(result.stdout)["parts"]] == [
        (0, None),
        (0.25, 3),
    ]
    assert "step0-1.vtu: cannot open" in result.stderr.decode()
    report = tool("check", "run.pvd", "step1.pvtu", status=1)
    assert "step0-1.vtu" in report and "step1.pvtu: ok" in report and "run.pvd: ok" not in report


def test_check_names_the_file_array_and_block_or_the_cell(folder):
    write_row(library("block-size=800"), folder / "a.vti", {HOSTILE: numbers("int64", 300)})
    damaged = bytearray((folder / "a.vti").read_bytes())
    damaged[-100] ^= 1
    (folder / "a.vti").write_bytes(damaged)
    assert "a.vti: point array 'a\\u009b2J\\u202e\"\\\\u000a': block 2 of 3 is damaged" in tool(
        "check", "a.vti", status=1
    )
    (folder / "b.vtu").write_text(
        (ROOT / "tests/samples/new_faces.vtu").read_text().replace("3 4 0 1 2 4", "3 5 0 1 2 4")
    )
    assert "b.vtu: Cells: cell 1: point id 5 is out of range" in tool("check", "b.vtu", status=1)


def test_extract_asks_where_it_cannot_know(folder):
    lib = library("")
    expected = write_series(lib, folder)
    assert "choose one of its parts" in tool("extract", "run.pvd", "zone", "out.raw", status=2)
    tool("extract", "run.pvd", "zone", "out.raw", "--part", "1")
    assert (folder / "out.raw").read_bytes() == expected["cell"]["zone"].tobytes()
    tool("extract", "run.pvd", "zone", "out.raw", "--part", "1,0")
    assert (folder / "out.raw").read_bytes() == expected["cell"]["zone"][:1].tobytes()

    dataset = lib.image_create([2, 1, 1], None, None)
    lib.add_point_array(dataset, "p", np.int8([65, 66]))
    lib.add_cell_array(dataset, "p", np.int8([67]))
    lib.write(dataset, "a.vti")
    assert "choose with --place" in tool("extract", "a.vti", "p", "-", status=2)
    assert tool("extract", "a.vti", "p", "-", "--place", "cell") == "C"
    assert "there is no array 'q'" in tool("extract", "a.vti", "q", "-", status=1)
    assert "the same file" in tool("extract", "a.vti", "p", "./a.vti", status=2)


def test_extract_overwrites_no_file_of_its_input(folder):
    lib = library("")
    expected = write_series(lib, folder)
    (folder / "sub").mkdir()
    (folder / "sub/odd.raw").write_bytes((folder / "step1-0.vtu").read_bytes())
    (folder / "all.vtm").write_text(
        '<VTKFile type="vtkMultiBlockDataSet" version="1.0"><vtkMultiBlockDataSet><Block>'
        '<DataSet file="sub\\odd.raw"/></Block></vtkMultiBlockDataSet></VTKFile>'
    )
    index = (folder / "run.pvd").read_text()
    (folder / "run.pvd").write_text(
        index.replace("</Coll", '<DataSet timestep="1" file="all.vtm"/></Coll')
    )
    os.symlink("step1-1.vtu", "link.raw")
    before = everything_in(folder)
    for path in before:
        assert "RAW" in tool("extract", "run.pvd", "zone", path, "--part", "0", status=2)
    assert "FILE lists" in tool("extract", "step0.pvtu", "zone", "step0-1.vtu", status=2)
    assert everything_in(folder) == before

    # Files that it does not list are replaced, whatever they hold.
    (folder / "other.vtu").write_bytes(before[folder / "step0-0.vtu"])
    for name in ["other.vtu", "other.vtu", "out.raw", "out.raw"]:
        tool("extract", "run.pvd", "zone", name, "--part", "1")
        assert (folder / name).read_bytes() == expected["cell"]["zone"].tobytes()

    # A damaged step protects its files too, and is no obstacle otherwise.
    (folder / "step0-0.vtu").write_text("damaged")
    for name in ["step0-0.vtu", "step0-1.vtu", "step0.pvtu"]:
        assert "FILE lists" in tool("extract", "run.pvd", "zone", name, "--part", "1", status=2)
    tool("extract", "run.pvd", "zone", "out.raw", "--part", "1")


@pytest.mark.parametrize(
    "arrays, difference",
    [
        (
            {"a": np.array([0.0, 1, 2.5])},
            "'a': 1 of 3 values differ; maximum error 0.5, PSNR 16.81 dB; "
            "the first is in tuple 2: 2 against 2.5",
        ),
        ({"a": np.array([-0.0, 1, 2])}, "1 of 3 values differ; maximum error 0, PSNR inf"),
        ({"a": np.array([0, np.nan, 2])}, "maximum error inf"),
        ({"a": np.float32([0, 1, 2])}, "3 x 1 Float64 against 3 x 1 Float32"),
        ({"a": np.arange(4.0)}, "extent: 2 against 3"),
        ({"a": np.arange(3.0), "b": np.arange(3.0)}, "'b': only in the second file"),
    ],
)
def test_diff_says_what_differs(arrays, difference):
    write_row(library(""), "a.vti", {"a": np.arange(3.0)})
    write_row(library("encoding=ascii"), "b.vti", arrays)
    assert difference in tool("diff", "a.vti", "b.vti", status=1)


def test_convert_keeps_what_it_does_not_understand(folder):
    extras = [
        '<InformationKey name="L2_NORM_RANGE" length="1">',
        '<Value index="0"> a &amp; b </Value>',
        "<!-- by hand -->",
        "<?tool x?>",
    ]
    text = (ROOT / "tests/samples/pieces.vti").read_text()
    text = text.replace(
        "13</DataArray>",
        f"13{extras[0]}{extras[1]}</InformationKey></DataArray>{extras[2]}{extras[3]}",
    )
    (folder / "a.vti").write_text(text.replace("<Piece ", '<Piece colour="&lt;red&gt;" '))
    for encoding in ["raw", "inline", "base64", "ascii"]:
        tool("convert", "a.vti", "a.vti", "--encoding", encoding)
        assert all(
            part.encode() in (folder / "a.vti").read_bytes()
            for part in [*extras, 'colour="&lt;red&gt;"']
        )
    tool("diff", "a.vti", ROOT / "tests/samples/pieces.vti")


def test_convert_narrows_the_pieces_and_their_index(folder):
    lib, values = library(""), np.array([0.1, 0.2])
    dataset = lib.image_create([2, 1, 1], None, None)
    lib.add_point_array(dataset, "p", values)
    lib.write(dataset, "piece.vti")
    lib.write_piece_index(dataset, 1, ["piece.vti"], [0, 1, 0, 0, 0, 0], "whole.pvti")
    tool("convert", "whole.pvti", "whole.pvti", "--store", "f32")
    assert_read(
        "vtk",
        {
            folder / name: {"point": {"p": values.astype("float32")}}
            for name in ["piece.vti", "whole.pvti"]
        },
    )


def test_a_convert_that_fails_loses_nothing(folder):
    lib = library("codec=none")
    write_series(lib, folder)
    (folder / "b").mkdir()
    write_row(lib, "b/b_0.vti", {"a": np.zeros(9)})
    write_row(lib, "b/b_1.vti", {"a": np.ones(9)})
    lib.write_multiblock(2, ["b/b_1.vti", "b/b_0.vti"], None, None, None, "a.vtm")
    (folder / "step1-1.vtu").write_bytes((folder / "step1-1.vtu").read_bytes()[:-40])
    (folder / "odd.vti").write_bytes(
        (folder / "b/b_0.vti").read_bytes().replace(b"</Piece>", b'<Blob offset="0"/></Piece>')
    )
    before = everything_in(folder)

    assert re.search(
        "step1-1.vtu: point array 'place': .* cut short",
        tool("convert", "run.pvd", "run.pvd", status=1),
    )
    assert "one of the files being converted" in tool("convert", "a.vtm", "b.vtm", status=2)
    assert "cannot keep the appended data of <Blob>" in tool(
        "convert", "odd.vti", "odd.vti", status=1
    )
    assert "the extension must be .vtm" in tool("convert", "a.vtm", "a.vtu", status=2)
    assert "File too large" in tool(
        "convert",
        "a.vtm",
        "a.vtm",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)),
    )
    assert everything_in(folder) == before


def test_convert_holds_one_array_at_a_time():
    size = 40 << 20
    write_row(
        library(""), "a.vti", {name: np.broadcast_to(np.int8(1), size) for name in "abcdefgh"}
    )
    tool(
        "convert",
        "a.vti",
        "a.vti",
        "--threads",
        "1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * size, 2 * size)),
    )


def test_a_long_run_shows_progress_on_a_terminal_only():
    numbers("int8", 1 << 20).tofile("in.raw")
    leader, follower = pty.openpty()
    # The run lasts as long as its input is held back.
    script = f"(sleep 0.7; cat in.raw) | {COMMAND} pack - out.vti --type i8 --dims 1048576"
    subprocess.run(
        script, shell=True, stderr=follower, check=True, env={**os.environ, "LD_PRELOAD": ""}
    )
    assert re.fullmatch(rb"(\r\x1b\[K *\d+% out.vti)+\r\x1b\[K", os.read(leader, 4096))
    assert run("sh", "-c", script).stderr == b""


@pytest.mark.parametrize("name", ["pack", "convert", "info", "check", "extract", "diff"])
def test_help_has_examples(name):
    assert (
        f"\n  vtkpress {name} " in tool(name, "--help")
        and tool(name, "--help").count("usage:") == 1
    )
