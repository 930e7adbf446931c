"""Converting an index: its plan, aliases of its files, and what an interruption leaves."""
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import costly
from binding import need_function
from by_hand import appended, save, save_collection, save_row, tool
from environment import BUILD, COMMAND, ROOT, lacking, run
from models import library, numbers, write_row
from readers import VTK_READERS, read
from test_costly import REFUSAL, limited
from test_tools import everything_in

INPUTS = ROOT / "tests/inputs"
VALUES = np.arange(12) / 7
pytestmark = pytest.mark.usefixtures("folder")


def write_piece(path, values=VALUES):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    lib = library("codec=none")
    piece = lib.unstructured_create(np.zeros((len(values), 3)))
    lib.set_cells_of_type(piece, "VERTEX", np.arange(len(values)), None, 0)
    lib.add_point_array(piece, "p", values)
    lib.write(piece, path)


def write_index(path, *files):
    kind, entry = {
        ".pvd": ("Collection", '<DataSet timestep="{}" file="{}"/>'),
        ".vtm": ("vtkMultiBlockDataSet", '<DataSet index="{}" file="{}"/>'),
        ".pvtu": ("PUnstructuredGrid", '<Piece Source="{1}"/>'),
    }[Path(path).suffix]
    text = "".join(entry.format(*pair) for pair in enumerate(files))
    if kind == "PUnstructuredGrid":
        text += '<PPointData><PDataArray type="Float64" Name="p"/></PPointData>'
        text += '<PPoints><PDataArray type="Float64" NumberOfComponents="3"/></PPoints>'
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f'<VTKFile type="{kind}" version="1.0"><{kind}>{text}</{kind}></VTKFile>')


def write_run(path, values=VALUES):
    """Two steps of two pieces, with the names that a conversion would give them."""
    stem = Path(path).stem
    steps = [f"{stem}/{stem}_{step}" for step in range(2)]
    for step in (Path(path).parent / step for step in steps):
        pieces = [f"{step.name}/{step.name}_{piece}.vtu" for piece in range(2)]
        for piece in pieces:
            write_piece(step.parent / piece, values)
        write_index(f"{step}.pvtu", *pieces)
    write_index(path, *(f"{step}.pvtu" for step in steps))


def steps_of(path):
    return [Path(path).parent / name for name in re.findall('file="(.*?)"', Path(path).read_text())]


def seen_by_vtk(*paths):
    return [found["point"]["p"].tolist() for found in read("vtk", paths)]


def narrowed(values):
    return np.float32(values).tolist()


def plan_of(*words):
    lines = run(COMMAND, "convert", *words, "--dry-run").stdout.decode().splitlines()
    return {Path(line[8:]): line[:8].strip() for line in lines}


def limit(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


@pytest.mark.parametrize("name", ["r.pvd", "r/r_0.pvtu", "r/r_0/r_0_0.vtu"])
def test_a_copy_made_of_hard_links_is_another_place(folder, name):
    write_run("run/r.pvd")
    run("cp", "-al", "run", "small")
    before = everything_in(folder / "run")
    tool("convert", f"run/{name}", f"small/{name}", "--store", "f32")
    assert everything_in(folder / "run") == before
    assert seen_by_vtk("small/r/r_0/r_0_0.vtu") == [narrowed(VALUES)]
    tool("convert", "small/r.pvd", "small/r.pvd", "--store", "f32")
    assert everything_in(folder / "run") == before


@pytest.mark.parametrize(
    "aliases",
    [
        "cp -as $PWD/run small",
        "mkdir small && ln -s ../run/r.pvd small",
        "mkdir small && ln -s ../run/r small",
        "mkdir -p small/r && ln -s ../../run/r/r_1 small/r",
        "cp -al run small && ln -sf $PWD/run/r/r_0/r_0_1.vtu small/r/r_1/r_1_1.vtu",
    ],
)
def test_a_new_name_never_leads_back_to_an_original(folder, aliases):
    write_run("run/r.pvd")
    run("sh", "-c", aliases)
    before = everything_in(folder)
    for flag in ["--dry-run", "--rel-error=1e-2"]:
        message = tool("convert", "run/r.pvd", "small/r.pvd", flag, status=2)
        assert "one of the files being converted" in message
    assert everything_in(folder) == before


def test_two_outputs_cannot_be_one_file(folder):
    write_run("r.pvd")
    os.makedirs("out/out_0")
    os.symlink("out_0_0.vtu", "out/out_0/out_0_1.vtu")
    assert "it is the same file as" in tool("convert", "r.pvd", "out.pvd", status=2)


@pytest.mark.parametrize("out", ["alias/r.pvd", "run/../run/./r.pvd", "run/latest.pvd"])
def test_another_path_to_the_same_index_is_in_place(folder, out):
    write_run("run/r.pvd")
    os.symlink("run", "alias")
    os.symlink("r.pvd", "run/latest.pvd")
    names = set(everything_in(folder))
    assert tool("convert", "run/r.pvd", out, "--store", "f32") == ""
    assert set(everything_in(folder)) == names
    assert seen_by_vtk(*steps_of("run/r.pvd")) == [narrowed(VALUES) * 2] * 2


@pytest.mark.parametrize("out", ["r.pvd", "new.pvd", "older.pvd"])
@pytest.mark.parametrize("store", ["native", "f32"])
def test_a_dry_run_lists_just_the_files_that_then_change(folder, out, store):
    write_run("r.pvd")
    write_run("older.pvd", -VALUES)
    os.remove("older/older_1/older_1_0.vtu")
    before, times = everything_in(folder), [path.stat() for path in [folder, folder / "r"]]
    plan = plan_of("r.pvd", out, "--store", store)
    assert everything_in(folder) == before and not os.path.exists("new")
    assert [facts.st_mtime_ns for facts in times] == [os.stat(p).st_mtime_ns for p in [".", "r"]]
    tool("convert", "r.pvd", out, "--store", store)
    assert plan == {
        path.resolve(): "replace" if path in before else "create"
        for path, contents in everything_in(folder).items()
        if contents != before.get(path)
    }


@pytest.mark.parametrize("source", ["a.vtu", "r.pvd"])
@pytest.mark.parametrize(
    "extension, flag, status, cause",
    [(None, "--codec=delta", 1, "only for HDF5"), (".vtkhdf", "--encoding=ascii", 2, "be raw")],
)
def test_a_dry_run_refuses_the_same_options(folder, source, extension, flag, status, cause):
    if extension:
        need_function("hdf5_write", "libhdf5-dev")
    write_piece("a.vtu")
    write_run("r.pvd")
    words = ["convert", source, "b" + (extension or source[1:]), flag]
    before = everything_in(folder)
    said = tool(*words, status=status)
    assert cause in said and tool(*words, "--dry-run", status=status) == said
    assert everything_in(folder) == before


def test_no_other_command_or_format_writes_in_a_dry_run(folder):
    write_piece("a.vtu")
    assert plan_of("a.vtu", "a.vtkhdf") == {folder.resolve() / "a.vtkhdf": "create"}
    assert "does not apply to pack" in tool("pack", "a.vtu", "b.vti", "--dry-run", status=2)
    assert os.listdir() == ["a.vtu"]


def test_in_place_each_file_that_lies_elsewhere_is_named(folder):
    outside = ["up.vtu", "absolute.vtu", "linked.vtu", "scratch/a.vtu", "far/piece.vtu"]
    inside = ["run/plain.vtu", "run/sibling.vtu"]
    for name in outside + inside:
        write_piece(name)
    os.symlink("../linked.vtu", "run/link.vtu")
    os.symlink("../scratch", "run/folder")
    write_index("far/index.pvtu", "piece.vtu")
    write_index("run/deep/index.pvtu", "../sibling.vtu")
    listed = ["../up.vtu", folder / "absolute.vtu", "link.vtu", "folder/a.vtu", "./plain.vtu"]
    write_index("run/r.pvd", *listed, "../far/index.pvtu", "deep/index.pvtu", "../linked.vtu")
    plan = plan_of("run/r.pvd", "run/r.pvd")
    assert plan == {Path(name).resolve(): "replace" for name in outside + inside}
    notes = tool("convert", "run/r.pvd", "run/r.pvd", "--abs-error", 0.01)
    assert re.findall("note: (.*?): ", notes) == [str(Path(name).resolve()) for name in outside]
    assert os.path.islink("run/link.vtu")
    for name in outside + inside:
        assert b'MaxError="0.01"' in Path(name).read_bytes()


@pytest.mark.parametrize("out", ["w.pvtu", "older.pvtu"])
def test_a_limit_on_the_size_of_files_stops_it_with_nothing_changed(folder, out):
    write_piece("w0.vtu")
    write_piece("w1.vtu", numbers("int32", 5000).astype("float64"))
    write_index("w.pvtu", "w0.vtu", "w1.vtu")
    tool("convert", "w.pvtu", "older.pvtu")
    before = everything_in(folder)
    small = limit(resource.RLIMIT_FSIZE, 4096)
    assert "File too large" in tool("convert", "w.pvtu", out, "--store=f32", status=1, **small)
    assert everything_in(folder) == before


def test_indexes_that_share_a_piece_change_their_types_together(folder):
    write_piece("wall.vtu")
    write_piece("small.vtu")
    write_piece("large.vtu", numbers("int32", 5000).astype("float64"))
    write_index("a.pvtu", "small.vtu", "wall.vtu")
    write_index("b.pvtu", "./wall.vtu", "large.vtu")
    write_index("r.pvd", "wall.vtu", "a.pvtu", "b.pvtu")
    before = everything_in(folder)
    tool("convert", "r.pvd", "r.pvd", "--store=f32", status=1, **limit(resource.RLIMIT_FSIZE, 4096))
    assert everything_in(folder) == before
    tool("convert", "r.pvd", "r.pvd", "--store=f32")
    a, b = seen_by_vtk("a.pvtu", "b.pvtu")
    assert a == narrowed(VALUES) * 2 and b[: len(VALUES)] == narrowed(VALUES)


@pytest.mark.parametrize("out", ["older.pvd", "new.pvd"])
def test_a_damaged_later_step_leaves_the_output_as_it_was(folder, out):
    write_run("older.pvd", -VALUES)
    write_run("r.pvd")
    piece = Path("r/r_1/r_1_1.vtu")
    tool("convert", piece, piece)
    damaged = bytearray(piece.read_bytes())
    damaged[-40] ^= 1
    piece.write_bytes(damaged)
    before = everything_in(folder)
    assert "is damaged" in tool("convert", "r.pvd", out, status=1)
    assert everything_in(folder) == before and not os.path.exists("new")


def test_an_index_with_the_extension_of_a_piece_converts_in_place():
    for name in ["index_named_serial.vtu", "ok.vtu"]:
        shutil.copyfile(INPUTS / name, name)
    tool("convert", "index_named_serial.vtu", "index_named_serial.vtu", "--store", "f32")
    os.symlink("index_named_serial.vtu", "for_vtk.pvtu")
    assert seen_by_vtk("for_vtk.pvtu") == [[1, 2, 3, 4]]
    assert b"Float32" in Path("ok.vtu").read_bytes()


@pytest.mark.parametrize("out", ["last_missing.pvd", "new.pvd"])
def test_the_error_for_a_missing_step_names_the_flag_that_converts_the_rest(out):
    for name in ["last_missing.pvd", "ok.vtu"]:
        shutil.copyfile(INPUTS / name, name)
    message = tool("convert", "last_missing.pvd", out, status=1)
    (flag,) = re.findall("--[a-z-]+", message)
    assert "gone.vtu" in message and "gone.vtu" in tool("convert", "last_missing.pvd", out, flag)
    first, *rest = steps_of(out)
    assert rest == ([] if out == "new.pvd" else [Path("gone.vtu")])
    assert seen_by_vtk(first) == [[1, 2, 3, 4]] and b"AppendedData" in first.read_bytes()


@pytest.mark.parametrize("size", [None, 0, 100, -60])
def test_a_step_is_skipped_with_all_its_pieces(folder, size):
    write_run("r.pvd")
    piece = Path("r/r_0/r_0_1.vtu")
    piece.unlink() if size is None else piece.write_bytes(piece.read_bytes()[:size])
    write_index("tree.vtm", piece, "r/r_1/r_1_0.vtu")
    before = everything_in(folder / "r/r_0")
    assert plan_of("r.pvd", "r.pvd", "--skip-unreadable")[Path("r/r_0.pvtu").resolve()] == "skip"
    for source, out in [("r.pvd", "new.pvd"), ("tree.vtm", "copy.vtm"), ("r.pvd", "r.pvd")]:
        assert "r_0_1.vtu" in tool("convert", source, out, "--skip-unreadable", "--store=f32")
    assert everything_in(folder / "r/r_0") == before
    assert seen_by_vtk(*steps_of("new.pvd"), "r/r_1.pvtu") == [narrowed(VALUES) * 2] * 2
    assert 'timestep="1"' in Path("new.pvd").read_text()
    blocks = [block for _, block in read("vtk", ["copy.vtm"])[0]["blocks"]]
    assert blocks[0] is None and blocks[1]["point"]["p"].tolist() == narrowed(VALUES)
    tool("convert", "r/r_0.pvtu", "none.pvtu", "--skip-unreadable", status=1)


def test_a_file_that_is_listed_again_is_converted_once(folder):
    write_row(library(""), "zeros.vti", {"a": np.broadcast_to(np.int8(0), 64 << 20)})
    write_index("many.pvd", *["zeros.vti", "./zeros.vti"] * 2500)
    assert len(plan_of("many.pvd", "many.pvd")) == 1 and len(plan_of("many.pvd", "out.pvd")) == 2
    tool("convert", "many.pvd", "out.pvd")
    assert steps_of("out.pvd") == [Path("out/out_0.vti")] * 5000

    write_piece("wall.vtu")
    write_index("wall.pvtu", "wall.vtu")
    write_index("tree.vtm", "wall.pvtu", "wall.vtu")
    write_index("r.pvd", "wall.vtu", "tree.vtm", "wall.pvtu")
    os.makedirs("new/elsewhere/deep")
    os.symlink("elsewhere/deep", "new/new_1")
    tool("convert", "r.pvd", "new.pvd")
    wall, tree, index = steps_of("new.pvd")
    assert list(Path("new").rglob("*.vtu")) == [wall]
    assert seen_by_vtk(index, *steps_of(tree)) == [VALUES.tolist()] * 3


def index_arrays_share_an_offset():
    arrays = "".join(appended(f"a{i}", "UInt8", 0) for i in range(3000))
    fields = f"<FieldData>{arrays}</FieldData>"
    return save("a.vtm", "vtkMultiBlockDataSet", fields, **costly.zeros())


def files_each_within_the_budget():
    arrays = "".join(appended(name, "UInt8", 0) for name in "abc")
    text = save_row("a.vti", costly.SIZE, arrays, **costly.zeros()).read_bytes()
    for number in range(50):
        Path(f"{number}.vti").write_bytes(text)
    return save_collection("a.pvd", [f"{number}.vti" for number in range(50)])


@pytest.mark.parametrize(
    "make", [costly.one_name_again, index_arrays_share_an_offset, files_each_within_the_budget]
)
def test_all_that_is_copied_counts_against_one_budget(make):
    path = make()
    assert REFUSAL in limited("convert", path, f"out{path.suffix}", "--skip-unreadable", status=1)
    assert not list(Path().glob("out*"))


def test_polyhedra_pass_through_without_being_held():
    """Their faces alone are larger than the limit."""
    path = costly.polyhedra(800_000)
    limited("convert", path, "out.vtu", mib=96)
    assert tool("diff", path, "out.vtu") == ""


@pytest.mark.parametrize("index", ["r.pvd", "r.pvtu"])
def test_listed_hard_links_are_converted_once_and_stay_linked(folder, index):
    write_piece("unlisted.vtu")
    names = [f"{number}.vtu" for number in range(3)]
    for name in names:
        os.link("unlisted.vtu", name)
    write_index(index, *names)
    before = Path("unlisted.vtu").read_bytes()
    tool("convert", index, f"new{Path(index).suffix}")
    assert os.listdir("new") == ["new_0.vtu"]
    tool("convert", index, index, "--store=f32")
    assert Path("unlisted.vtu").read_bytes() == before and not list(folder.glob(".*"))
    assert [os.stat(name).st_nlink for name in names] == [3, 3, 3]
    assert seen_by_vtk(*names) == [narrowed(VALUES)] * 3


@pytest.fixture(scope="module")
def end_states(tmp_path_factory):
    """Each distinct state after a failure of each system call, a kill at each, and random kills."""
    program, states = BUILD / "tests/test_interruptions", tmp_path_factory.mktemp("states")
    if not program.exists():
        lacking("libcmocka-dev and glibc")
    quick = "/dev/shm" if os.path.isdir("/dev/shm") else states
    run(program, env={"VTKP_END_STATES": str(states)}, cwd=quick)
    return sorted(states.iterdir())


@pytest.mark.parametrize("reader", VTK_READERS[:2])
def test_after_any_interruption_vtk_reads_old_or_new_values_or_complains(end_states, reader):
    names = {"in": ("run.pvd", "run_s{}.pvtu"), "new": ("out.pvd", "out/out_{}.pvtu")}
    cases = [(state, *names[state.name.split("-")[0]]) for state in end_states]
    paths = [state / pattern.format(step) for state, _, pattern in cases for step in range(2)]
    found = iter(read(reader, paths, may_complain=True))
    outcomes = set()
    for state, index, _ in cases:
        versions = []
        for step, result in zip(range(2), found):
            exact = 0.1 + 10 * step + np.array([0, 0, 2, 2]) + [0, 1, 0, 1]
            older = (100.1 + 10 * step + np.array([0, 0, 2, 2]) + [0, 1, 0, 1])[: 4 - 2 * step]
            if result["complaints"]:
                assert result["point count"] == 0, state
                versions.append("refused")
                continue
            values = result["point"]["p"].tolist()
            is_new = values == (narrowed(exact) if "f32" in state.name else exact.tolist())
            assert is_new or values == (exact if index == "run.pvd" else older).tolist(), state
            versions.append("new" if is_new else "old")
        check = subprocess.run(
            [COMMAND, "check", state / index],
            capture_output=True,
            env={**os.environ, "LD_PRELOAD": ""},
        )
        if "refused" in versions or (index == "out.pvd" and len(set(versions)) > 1):
            assert check.returncode == 1, state
            assert b"has not finished" in check.stderr or not (state / index).exists(), state
        outcomes |= {(state.name.split(".")[0], version) for version in versions}
    jobs = ["in-place-f32", "new-name", "new-name-f32"]
    expected = {(job, version) for job in jobs for version in ["old", "new", "refused"]}
    assert outcomes == expected | {("in-place", "new")}


def test_an_unfinished_step_is_only_converted_the_way_it_was_begun(end_states, folder):
    state = next(
        state
        for state in end_states
        if state.name.startswith("in-place")
        if b"Unfinished" in (state / "run_s0.pvtu").read_bytes()
    )
    shutil.copytree(state, "run")
    for words in [("run/run.pvd",), ("new.pvd", "--store=f32")]:
        assert "store=f32" in tool("convert", "run/run.pvd", *words, status=1)
    tool("convert", "run/run.pvd", "run/run.pvd", "--store=f32")
    tool("check", "run/run.pvd")
