"""Small files that ask for much work are read in little memory, or refused by the budget."""
import json
import os
import resource

import numpy as np
import pytest

import costly
from by_hand import appended, extracted, save_collection, save_row, tool
from models import library, write_row
from readers import read

REFUSAL = "beyond the reader's budget"
pytestmark = pytest.mark.usefixtures("folder")


def limited(*words, mib=1024, **arguments):
    """Two threads keep the stacks and the heaps of a large machine from using up the limit."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    env = {"MALLOC_ARENA_MAX": "1"}
    return tool(*words, "--threads=2", preexec_fn=limit, env=env, **arguments)


@pytest.mark.parametrize(
    "make, commands",
    [
        (costly.pieces_share_an_offset, "check diff convert"),
        (costly.arrays_share_an_offset, "check diff convert"),
        (costly.one_name_shares_an_offset, "convert"),
        (costly.arrays_overlap, "check convert"),
        (costly.piece_listed_again, "check diff"),
        (costly.piece_in_many_indexes, "check diff"),
        (costly.empty_pieces, "info"),
        (costly.slabs_that_cross, "check"),
    ],
)
def test_work_beyond_the_budget_is_refused(make, commands):
    path = make()
    for command in commands.split():
        report = limited(command, *[path] * (1 + (command in ("diff", "convert"))), status=1)
        assert report.count(REFUSAL) == 1, report[:1000]


def test_overlapping_slabs_are_read():
    path = costly.slabs(200)
    assert "ok" in limited("check", path)
    assert set(extracted(path, "p", "uint64")) == {0}


def test_a_few_arrays_may_share_their_data():
    arrays = "".join(appended(name, "UInt8", 0) for name in "abc")
    path = save_row("a.vti", costly.SIZE, arrays, **costly.zeros())
    assert "ok" in limited("check", path)


@pytest.mark.parametrize("codec", ["zlib", "lz4"])
def test_the_best_that_a_codec_can_do_costs_nothing(codec):
    """The file expands to more than the whole budget."""
    values = np.broadcast_to(np.int64(0), 17 << 20)
    write_row(library(f"codec={codec} level=1"), "a.vti", {"a": values, "b": values, "c": values})
    assert "ok" in limited("check", "a.vti", mib=256)


def test_a_step_may_be_listed_any_number_of_times():
    path = costly.step_listed_again()
    assert "ok" in limited("check", path)
    assert limited("diff", path, path) == ""
    parts = json.loads(limited("info", path, "--json"))["parts"]
    assert len(parts) == 5000 and all(part["arrays"] == parts[0]["arrays"] for part in parts)
    lib = library("")
    index = lib.reader_open(path)
    for step in range(8):
        values = np.ones((costly.SIZE // 12, 3), "float32")
        opened = lib.reader_open_part(index, step)
        lib.read_array(opened, 0, values)
        lib.close(opened)
        assert not values.any()
        lib.borrowed.clear()
    lib.close(index)


def test_repeated_steps_are_still_told_apart():
    for number in range(100):
        write_row(library(""), f"{number}.vti", {"a": np.int8([number])})
    os.link("1.vti", "link.vti")
    files = 3 * [f"{number}.vti" for number in range(100)]
    save_collection("a.pvd", files + ["1.vti", "1.vti", "1.vti"])
    save_collection("b.pvd", files + ["2.vti", "link.vti", "2.vti"])
    first, again = limited("diff", "a.pvd", "b.pvd", status=1).splitlines()
    assert first.startswith("part 300: point array 'a': 1 of 1 values differ")
    assert again == "part 302: it differs as part 300 does"
    with open("7.vti", "r+b") as file:
        file.truncate(100)
    assert limited("check", "a.pvd", status=1).count("7.vti: the file is cut short") == 3


def test_a_repeated_name_is_one_array():
    assert len(json.loads(limited("info", costly.one_name_again(), "--json"))["arrays"]) == 1


def test_diff_looks_only_at_components_with_names(folder):
    text = costly.named_components().read_bytes()
    text = text.replace(b'"c7"', b'"other"').replace(b'ComponentName9="c9"', b"")
    (folder / "other.vti").write_bytes(text)
    for pair in [("named.vti", "other.vti"), ("other.vti", "named.vti")]:
        assert limited("diff", *pair, status=1).splitlines() == [
            f"point array 'a': component {number} has another name" for number in (7, 9)
        ]
    wide = costly.many_components(100_000_000)
    assert limited("diff", wide, wide, mib=176) == ""


def test_diff_finds_a_difference_in_any_window():
    """The windows end within tuples, rows and pieces."""
    values = np.zeros((2, 700_000, 2, 3))
    paths = []
    for name, changes in [("a.vti", {}), ("b.vti", {(1, 500_000, 1, 1): 0.5, (1, -1, 1, 2): -1})]:
        values[0, 0, 0, 0] = 100
        for index, value in changes.items():
            values[index] = value
        paths.append(costly.in_two_pieces(name, values))
    psnr = 40 - 10 * np.log10(1.25 / values.size)
    assert limited("diff", *paths, status=1) == (
        f"point array 'a': 2 of {values.size} values differ; maximum error 1, PSNR {psnr:.2f} dB; "
        "the first is in tuple 2400001: 0 against 0.5\n"
    )


def test_a_long_comment_is_passed():
    assert extracted(costly.long_comment(), "a", "int8") == [7]


@pytest.mark.parametrize("layout", ["old", "new"])
def test_polyhedra_are_counted_and_checked_without_being_held(layout):
    """As Int64, their faces alone would take more than the limit."""
    count = 800_000
    path = costly.polyhedra(count, layout)
    arrays = json.loads(limited("info", path, "--json", mib=96))["arrays"]
    assert [array["tuples"] for array in arrays if array["name"] == "faces"] == [17 * count]
    assert "ok" in limited("check", path, mib=96)


def test_faces_are_found_across_windows_in_any_order():
    (judged,) = read("vtk", [costly.polyhedra(1)])
    expected = [4, *(value for face in judged["faces"][0] for value in [3, *face])]
    for layout, is_shuffled in [("old", False), ("new", False), ("new", True)]:
        path = costly.polyhedra(150_000, layout, is_shuffled)
        assert extracted(path, "faces", "int64") == 150_000 * expected
