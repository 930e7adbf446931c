"""The shared add-ons work on the one core in libvtkpress.so, and only on that of their build."""
import re
import shutil
import sys

import pytest

from environment import BUILD, ROOT, lacking, run
from promises import dynamic_symbols, exported_symbols

ADD_ONS = ["mpi", "hdf5", "mpi_hdf5"]
each_add_on = pytest.mark.parametrize("name", ADD_ONS)


def shared(name):
    path = BUILD / f"lib/libvtkpress{name and '_'}{name}.so"
    if not path.exists():
        lacking(f"what vtkpress::{name}_shared needs")
    return path


def private_names(name, which):
    symbols = " ".join(dynamic_symbols(shared(name), which))
    return set(re.findall(r"(\w+)@+VTKPRESS_PRIVATE_", symbols))


def load(library, status=0):
    code = f"import ctypes; ctypes.CDLL({str(library)!r})"
    return run(sys.executable, "-c", code, status=status).stderr.decode()


@each_add_on
def test_it_exports_what_its_header_declares(name):
    stems = {"mpi": ["mpi", "stream"]}.get(name, [name])
    header = "".join((ROOT / f"include/vtkpress/{stem}.h").read_text() for stem in stems)
    declared = re.findall(r"^VTKP_API .*?(\w+)\(", header, re.M)
    assert exported_symbols(shared(name).name) == sorted(declared)


def test_nothing_is_exported_in_private_that_no_add_on_uses():
    exported = set().union(*(private_names(name, "defined") for name in ["", *ADD_ONS]))
    assert exported == set().union(*(private_names(name, "undefined") for name in ADD_ONS))
    assert "vtkp_codec_none" in exported


def test_no_library_has_a_copy_of_a_part_of_another():
    """A second copy of a table or a function would not compare as equal to the first."""
    listings = [run("nm", "--defined-only", shared(name)).stdout for name in ["", *ADD_ONS]]
    archives = [shared(name).with_suffix(".a") for name in ["", *ADD_ONS]]
    for archive in archives:
        own = set(re.findall(rb" (vtkp_\w+)\n", run("nm", "-g", "--defined-only", archive).stdout))
        assert sum(not own.isdisjoint(listing.split()) for listing in listings) == 1


@each_add_on
def test_the_core_of_another_build_is_refused(tmp_path, name):
    for path in [*(BUILD / "lib").glob("libvtkpress*.so.1"), BUILD / "lib/libvtkpress.a"]:
        shutil.copy(path, tmp_path)
    archives = ["libvtkpress.a", *(str(shared(add_on).with_suffix(".a")) for add_on in ADD_ONS)]

    def link_core():
        variables = {"NM": "nm", "ARCHIVE": archives[0], "ARCHIVES": ";".join(archives)}
        variables |= {"HEADERS": ROOT / "include/vtkpress", "SCRIPT": "core.map"}
        definitions = [f"-D{key}={value}" for key, value in variables.items()]
        run("cmake", *definitions, "-P", ROOT / "cmake/version_script.cmake", cwd=tmp_path)
        run(
            *"cc -shared -o libvtkpress.so.1 -Wl,--version-script=core.map".split(),
            "-Wl,--whole-archive,libvtkpress.a,--no-whole-archive",
            *re.findall(r" (-[lL][\w/]\S*)", (BUILD / "vtkpress-static.pc").read_text()),
            cwd=tmp_path,
        )

    add_on = tmp_path / f"{shared(name).name}.1"
    link_core()
    load(add_on)
    run("cc", "-c", "-xc", "-", "-o", "new.o", input=b"int vtkp_new = 1;", cwd=tmp_path)
    run("ar", "r", "libvtkpress.a", "new.o", cwd=tmp_path)
    link_core()
    assert re.search(r"version `VTKPRESS_PRIVATE_\w+' not found", load(add_on, status=1))
