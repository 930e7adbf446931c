import os
import resource

import pytest

from binding import need_function
from environment import COMMAND, run
from models import TYPES, numbers
from readers import assert_read

SHAPE = ["--type", "f32", "--dims", "40,30,20"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers("float32", 24000).tofile("in.raw")
    (tmp_path / "out.vti").write_text("old")
    return tmp_path


def test_pack_takes_every_type(folder):
    expectations = {}
    for index, dtype in enumerate(TYPES):
        values, short = numbers(dtype, 60, 1 + index % 3), dtype[0] + dtype.lstrip("uintfloa")
        values.tofile("in.raw")
        run(
            COMMAND,
            "pack",
            "in.raw",
            f"{short}.vti",
            "--type",
            short,
            "--dims=5,4,3",
            "--components",
            values.shape[1],
            "--name",
            "ρ <1>",
            "--encoding",
            ["raw", "base64", "inline", "ascii"][index % 4],
        )
        expectations[folder / f"{short}.vti"] = {
            "extent": [0, 4, 0, 3, 0, 2],
            "point": {"ρ <1>": values},
        }
    assert_read("vtk", expectations)


def test_pipes_threads_and_instruction_sets_give_the_same_file(folder):
    pack = [COMMAND, "pack", *SHAPE, "--block-size", "10K"]
    run(*pack, "in.raw", "out.vti")
    expected = (folder / "out.vti").read_bytes()
    for flags in [["--threads", "1"], ["--threads", "7"], ["--cpu", "portable"]]:
        assert (
            run(*pack, *flags, "-", "/dev/stdout", input=(folder / "in.raw").read_bytes()).stdout
            == expected
        )
    for variables in [{"OMP_THREAD_LIMIT": "2"}, {"OMP_DYNAMIC": "true"}]:
        assert (
            run(*pack, "--threads", "5", "in.raw", "/dev/stdout", env=variables).stdout == expected
        )


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))


@pytest.mark.parametrize(
    "words, status, cause",
    [
        ("pack in.raw out.vti --type f32 --dims 40,30,21", 1, "in.raw: its size is 96000 bytes"),
        ("pack - out.vti --type u8 --dims 2", 1, "its size is over 2 bytes"),
        ("pack missing.raw out.vti SHAPE", 1, "missing.raw: cannot open: No such file"),
        ("pack . out.vti SHAPE", 1, "Is a directory"),
        (
            "pack in.raw missing/out.vti SHAPE",
            1,
            "missing/out.vti: cannot create the file: No such",
        ),
        ("pack in.raw out.vti SHAPE", 1, "out.vti: cannot write: File too large"),
        ("pack in.raw out.vtu SHAPE", 2, "must end in .vti"),
        ("pack out.vti out.vti --type u8 --dims 3", 2, "the same file"),
        ("pack in.raw SHAPE", 2, "usage: vtkpress pack"),
        ("pack in.raw out.vti --type f32", 2, "needs --dims"),
        ("pack in.raw out.vti SHAPE --type f16", 2, "not 'f16'"),
        ("pack in.raw out.vti SHAPE --dims 4,-1,2", 2, "not '4,-1,2'"),
        ("pack in.raw out.vti SHAPE --dims 2000000000,2000000000,2000000000", 2, "overflows"),
        ("pack in.raw out.vti SHAPE --name=", 2, "the name is empty"),
        ("pack in.raw out.vti SHAPE --colour red", 2, "unknown option '--colour'"),
        ("pack in.raw out.vti SHAPE --codec gzip", 2, "not 'gzip'"),
        ("pack in.raw out.vti SHAPE --level 11", 2, "levels 1 to 9"),
        ("pack in.raw out.vti SHAPE --level", 2, "--level needs a value"),
        ("un\x1b[2Jpack", 2, r"unknown command 'un\u001b[2Jpack'"),
    ],
)
def test_a_failure_names_its_cause_and_loses_nothing(folder, words, status, cause):
    result = run(
        COMMAND,
        *words.replace("SHAPE", " ".join(SHAPE)).split(),
        status=status,
        input=b"abc",
        preexec_fn=limit_file_size,
    )
    assert cause in result.stderr.decode()
    assert sorted(os.listdir()) == ["in.raw", "out.vti"]
    assert (folder / "out.vti").read_text() == "old"


def test_help_shows_examples_and_options():
    text = run(COMMAND, "--help").stdout.decode()
    assert "vtkpress pack p.f32" in text and "--block-size BYTES" in text
    assert run(COMMAND, "--version").stdout.startswith(b"vtkpress 1.")


def test_a_flag_that_would_do_nothing_is_refused():
    for words in [["diff", "a", "b", "--abs-error=1"], ["extract", "a", "p", "-", "--store=f32"]]:
        assert f"does not apply to {words[0]}" in run(COMMAND, *words, status=2).stderr.decode()
    assert b"/dev/stdout" in run(COMMAND, "convert", "a.vti", "-", status=2).stderr


@pytest.mark.parametrize(
    "words, made",
    [
        (["pack", "in.raw", "a/b/new.vti", *SHAPE], "new.vti"),
        (["convert", "in.vti", "a/b/new.vti", "--sync"], "new.vti"),
        (["convert", "in.vti", "a/b/"], "in.vti"),
        (["convert", "run.pvd", "a/b/new.pvd"], "new.pvd"),
        (["convert", "in.vti", "a/b/new.vtkhdf"], "new.vtkhdf"),
        (["convert", "run.pvd", "a/b/new.vtkhdf"], "new.vtkhdf"),
        (["extract", "in.vti", "p", "a/b/p.raw"], "p.raw"),
    ],
)
def test_folders_are_made_only_on_request(folder, words, made):
    if made.endswith("vtkhdf"):
        need_function("hdf5_write", "libhdf5-dev")
    run(COMMAND, "pack", "in.raw", "in.vti", *SHAPE, "--name", "p")
    (folder / "run.pvd").write_text(
        '<VTKFile type="Collection"><Collection><DataSet timestep="0" file="in.vti"/>'
        "</Collection></VTKFile>"
    )
    assert run(COMMAND, *words, status=1).stderr.endswith(b"folder, add --create-folders\n")
    if words[0] == "convert":
        run(COMMAND, *words, "--create-folders", "--dry-run")
    assert not (folder / "a").exists()
    run(COMMAND, *words, "--create-folders")
    run(COMMAND, *words[:2], *(word.replace("a/b/", "./") for word in words[2:]))
    assert (folder / "a/b" / made).read_bytes() == (folder / made).read_bytes()
