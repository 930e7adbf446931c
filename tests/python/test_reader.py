"""Our reader against VTK's, on files that others wrote."""
import base64
import json
import re
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import models
from by_hand import extracted
from environment import COMMAND, CORPUS, ROOT, run
from readers import assert_has, interpreter_of, read
from test_indexes import write_structured_pieces, write_triangle_pieces

SAMPLES = ROOT / "tests/samples"
DATASETS = r".*\.p?vt[irsup]"


def corpus_files(pattern):
    paths = sorted(
        path for path in (CORPUS / "files").rglob("*") if re.fullmatch(pattern, path.name)
    )
    if not paths:
        pytest.skip(f"there is no corpus in {CORPUS}")
    return paths


def as_vtk_reads(reader, paths):
    return [{**found, "complaints": ""} for found in read(reader, paths, may_complain=True)]


def assert_same(found, expected, where):
    assert_has(found, expected, where)
    assert_has(expected, found, where)


def assert_loads_as_in_vtk(reader, paths, folder):
    """Only VTK looks at what is written from the loaded dataset."""
    lib, copies = models.library(""), []
    for number, path in enumerate(paths):
        copies.append(folder / f"loaded{number}.{path.suffix[-3:]}")
        opened = lib.reader_open(path)
        lib.write(lib.read_dataset(opened), copies[-1])
        lib.close(opened)
    for path, found, expected in zip(paths, read(reader, copies), as_vtk_reads(reader, paths)):
        assert_has(found, expected, path.name)


def test_the_corpus_reads_as_in_vtk(tmp_path):
    paths = corpus_files(DATASETS)
    assert_loads_as_in_vtk("vtk", paths, tmp_path)
    for path, expected in zip(paths, as_vtk_reads("vtk", paths)):
        for place in ["point", "cell", "field"]:
            for name, values in expected[place].items():
                raw = run(COMMAND, "extract", "--place", place, "--", path, name, "-").stdout
                is_text = isinstance(values, list)
                assert raw == (
                    b"".join(text.encode() + b"\0" for text in values)
                    if is_text
                    else values.tobytes()
                ), (path, name)
    run(COMMAND, "check", *corpus_files(r".*\.(p?vt.|pvd)"))


@pytest.mark.parametrize(
    "options", ["", "--encoding inline --level 1 --header-type uint32", "--encoding ascii"]
)
def test_vtk_reads_the_same_after_convert(tmp_path, options):
    paths = [
        *sorted(SAMPLES.glob("*.vt?")),
        *(corpus_files(DATASETS + r"|.*\.vtm") if CORPUS.exists() else []),
    ]
    copies = [tmp_path / f"{number}{path.suffix}" for number, path in enumerate(paths)]
    for path, copy in zip(paths, copies):
        run(COMMAND, "convert", path, copy, *options.split())
        run(COMMAND, "diff", path, copy)
    for path, found, expected in zip(
        paths, as_vtk_reads("current-vtk", copies), as_vtk_reads("current-vtk", paths)
    ):
        assert_same(found, expected, path.name)


def test_paraview_reads_the_same_series_after_convert_in_place(tmp_path):
    paths = corpus_files(r".*\.pvd")
    copies = [
        shutil.copytree(path.parent, tmp_path / path.stem, copy_function=shutil.copyfile)
        / path.name
        for path in paths
    ]
    for copy in copies:
        for folder in [copy.parent, *(path for path in copy.parent.rglob("*") if path.is_dir())]:
            folder.chmod(0o755)
    elsewhere = [tmp_path / path.name for path in paths]
    for path, copy, other in zip(paths, copies, elsewhere):
        run(COMMAND, "convert", copy, copy)
        run(COMMAND, "convert", path, other.with_name("new-" + other.name))
        run(COMMAND, "diff", path, other.with_name("new-" + other.name))
    # This ParaView cannot open the originals that are not padded.
    converted = read(
        "paraview", [*copies, *(other.with_name("new-" + other.name) for other in elsewhere)]
    )
    for path, in_place, moved in zip(paths, converted, converted[len(paths) :]):
        times = {
            part["time"]
            for part in json.loads(run(COMMAND, "info", "--json", path).stdout)["parts"]
        }
        assert in_place["times"] == sorted(times)
        assert_same(in_place, moved, path.name)


@pytest.mark.parametrize("writer", ["vtk", "current-vtk"])
def test_every_form_that_vtk_writes(tmp_path, writer):
    lib = models.library("")
    for name, model in models.MODELS.items():
        dataset = model(lib)[0]
        lib.remove_array(dataset, "CELL_DATA", models.AWKWARD_NAME)  # VTK does not escape it
        lib.set_component_name(dataset, "POINT_DATA", "velocity", 1, "north")
        lib.write(dataset, tmp_path / name)
    (tmp_path / "forms").mkdir()
    run(
        interpreter_of(writer),
        Path(__file__).with_name("rewrite.py"),
        tmp_path / "forms",
        *(tmp_path / name for name in models.MODELS),
    )
    paths = sorted((tmp_path / "forms").iterdir())
    assert len(paths) == 49 * len(models.MODELS)
    assert_loads_as_in_vtk(writer, paths, tmp_path)


def test_pieces_join_as_in_vtk(tmp_path):
    lib = models.library("block-size=20")
    paths = [
        tmp_path / f"whole.{extension}" for extension in ["pvti", "pvtr", "pvts", "pvtu", "pvtp"]
    ]
    for path in paths[:3]:
        write_structured_pieces(lib, path)
    for path in paths[3:]:
        write_triangle_pieces(lib, path, (0, 2, 0, 3))
    assert_loads_as_in_vtk("current-vtk", [*paths, *sorted(SAMPLES.glob("*.vtu"))], tmp_path)


def test_the_samples_with_pieces():
    image, surface = SAMPLES / "pieces.vti", SAMPLES / "pieces.vtp"
    assert extracted(image, "height", "float32") == [
        0.25,
        1,
        2,
        np.float32(-3e-5),
        1000,
        11,
        12,
        13,
    ]
    assert extracted(image, "wet", "uint8") == [1, 0, 1, 1, 0, 1, 1, 0]
    assert extracted(image, "label", "S2") == [letter.encode() for letter in "abcdefgh"]
    assert extracted(image, "zone", "int16") == [7, -8, 9]
    assert extracted(image, "vtkGhostType", "uint8") == [0, 1, 1]
    assert bytes(extracted(image, "notes", "uint8")) == "hé\0\0".encode()
    assert extracted(surface, "order", "int32") == [0, 1, 2, 3, 4]
    assert extracted(surface, "lines/connectivity", "int64") == [2, 1, 3, 4, 4]
    assert extracted(surface, "lines/offsets", "int64") == [2, 4, 5]
    run(COMMAND, "check", image, surface)


@pytest.mark.parametrize(
    "order, block, last", [("<", 40, 0), ("<", 40, 40), (">", 61, 59), ("<", 1 << 33, 120)]
)
def test_headers_as_other_writers_fill_them(tmp_path, order, block, last):
    """The last block's size as 0 or in full; blocks that split values; a block beyond the array."""
    data = np.arange(15, dtype=order + "f8").tobytes()
    blocks = [zlib.compress(data[at : at + block]) + b"junk" for at in range(0, len(data), block)]
    header = struct.pack(f"{order}{3 + len(blocks)}Q", len(blocks), block, last, *map(len, blocks))
    text = (base64.b64encode(header) + base64.b64encode(b"".join(blocks))).decode()
    (tmp_path / "a.vti").write_text(
        f'<VTKFile type="ImageData" header_type="UInt64" compressor="vtkZLibDataCompressor" '
        f'byte_order="{"Big" if order == ">" else "Little"}Endian">'
        '<ImageData><Piece Extent="0 14 0 0 0 0">'
        f'<PointData><DataArray Name="a" type="Float64" format="binary">{text}</DataArray>'
        "</PointData></Piece></ImageData></VTKFile>"
    )
    assert extracted(tmp_path / "a.vti", "a", "float64") == list(range(15))


def in_arrays(change):
    return lambda text: re.sub(r'(?<=format="ascii">)[^<]*', lambda match: change(match[0]), text)


SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no declaration": lambda text: text.split("\n", 1)[1],
    "single quotes": lambda text: text.replace('"', "'"),
    "comments": lambda text: in_arrays(lambda values: values.replace(" 1 ", " 1<!-- 2 --> "))(
        text.replace("\n  <", "<!-- <AppendedData> <Piece> --><")
    ),
    "spaces": lambda text: re.sub(
        r' (\w*Extent|NumberOf\w+)="(.*?)"',
        lambda m: f'\n{m[1]} = " {m[2].replace(" ", "  ")}\t"',
        text,
    ),
    "signs": lambda text: in_arrays(lambda values: re.sub(r"(?<![\w.-])(?=\d)", "+", values))(
        text.replace('Points="', 'Points="+')
    ),
    "fortran": in_arrays(
        lambda values: values.replace("1000", "1.0D+03")
        .replace("1200", "0.12+004")
        .replace(" 2 ", " 002.0 ")
    ),
    "one value a line": in_arrays(lambda values: "\t\r\n".join(values.split())),
    "references": in_arrays(lambda values: "&#10;".join(values.split())),
    "cdata": in_arrays(lambda values: f"<![CDATA[{values}]]>"),
    "wrapped base64": lambda text: text.replace("BAAAAAcA", "\n BAAA\r\nAAcA\n"),
    "unknown things": lambda text: text.replace(
        "<Piece ", '<?tool x?><Note>a &amp; b</Note><Piece colour="red" '
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_files_as_people_save_them(tmp_path, spelling):
    changed = 0
    for sample in SAMPLES.glob("*.vt?"):
        text, path = SPELLINGS[spelling](sample.read_text()), tmp_path / sample.name.upper()
        changed += text != sample.read_text()
        path.write_bytes(text.encode())
        run(COMMAND, "diff", sample, path)
        run(COMMAND, "convert", path, path)
        run(COMMAND, "diff", sample, path)
    assert changed


def test_an_index_from_windows(tmp_path):
    (tmp_path / "sub").mkdir()
    shutil.copy(SAMPLES / "new_faces.vtu", tmp_path / "sub/PIECE.VTU")
    (tmp_path / "WHOLE.PVTU").write_text(
        '<VTKFile type="PUnstructuredGrid"><PUnstructuredGrid>'
        '<Piece Source=".\\sub\\PIECE.VTU"/></PUnstructuredGrid></VTKFile>'
    )
    run(COMMAND, "diff", tmp_path / "WHOLE.PVTU", SAMPLES / "new_faces.vtu")
