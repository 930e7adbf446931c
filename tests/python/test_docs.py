"""The manual's code compiles, its names and links exist, and its options are the library's."""
import json
import re

import pytest

from binding import need_function
from environment import BUILD, COMMAND, ROOT, lacking, need_programs, run
from promises import command_flags, option_table

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)


def snippets(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks_of(page, language))
    ]


# What a snippet may take for granted.
SURROUNDINGS = """
#include <stdio.h>
#include <vtkpress/particles.h>
extern vtkp_context *context;
extern vtkp_dataset *dataset;
extern vtkp_section *section;
extern FILE *file;
extern double *pressure, *x, *y, *z, start_time, time;
extern int32_t *ids, *ends;
extern uint8_t *types;
extern int64_t nx, ny, nz, point_count, cell_count, id_count;
"""


ADD_ON_HEADERS = ["link", "mpi_hdf5", "stream"]


def check_syntax(compiler, language, source, *flags):
    """Warnings are errors. The headers of MPI and HDF5 are added if the source needs them."""
    if "MPI_" in source or "hdf5" in source:
        need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
        source = "".join(f"#include <vtkpress/{name}.h>\n" for name in ADD_ON_HEADERS) + source
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    known = "".join(entry["command"] for entry in commands if "/src/mpi_hdf5/" in entry["file"])
    run(
        compiler,
        *flags,
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Wno-unused-variable",
        "-fno-builtin",
        "-fsyntax-only",
        f"-I{ROOT / 'include'}",
        *(f"-isystem{folder}" for folder in re.findall(r"-isystem (\S+)", known)),
        f"-x{language}",
        "-",
        input=source.encode(),
    )


def as_function(code):
    return f"{SURROUNDINGS}void snippet(void)\n{{\n{code}}}\n"


@pytest.mark.parametrize("code", snippets("c"))
def test_code_compiles(code):
    check_syntax("cc", "c", as_function(code), "-std=c11")


def test_the_first_c_programs_are_cpp_too():
    need_programs("c++")
    readme = [as_function(code) for code in blocks_of(ROOT / "README.md", "c")]
    assert readme
    for source in [*readme, (ROOT / "examples/minimal.c").read_text()]:
        check_syntax("c++", "c++", source, "-std=c++17", "-Wpedantic")


CPP_SURROUNDINGS = """
#include <iostream>
#include <vtkpress/particles.h>
#include <vtkpress/vtkpress.hpp>
namespace manual {
extern vtkpress::Context context;
extern vtkpress::ImageData grid;
extern std::vector<double> pressure, kelvin;
extern size_t nx, ny, nz, count, cell_count;
extern double time, start_time;
void copy_from_device(float *to, int64_t first, int64_t count);
bool user_has_pressed_stop(int64_t done, int64_t total);
}
"""


def test_cpp_compiles():
    """The header takes a second to parse, so all snippets are one program."""
    need_programs("c++")
    source = CPP_SURROUNDINGS
    for number, (code,) in enumerate(snippet.values for snippet in snippets("cpp")):
        function = f"namespace manual {{ void f{number}() {{\n{code}}}}}\n"
        source += code if "template <>" in code else function
    assert source != CPP_SURROUNDINGS
    without_old_bindings = ["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
    check_syntax("c++", "c++", source, "-std=c++17", "-Wpedantic", *without_old_bindings)


def test_the_fortran_of_particles_compiles(tmp_path):
    """The tests of Fortran run the code of its own page."""
    if not (BUILD / "fortran/vtkpress_particles.mod").exists():
        lacking("gfortran")
    (code,) = [one.values[0] for one in snippets("fortran") if not one.id.startswith("fortran.md")]
    (tmp_path / "snippet.f90").write_text(
        "use vtkpress\nuse vtkpress_particles\nimplicit none\n"
        "real(8), target :: xyz(3, 9), u(3, 9)\ntype(vtkp_context) :: context\n"
        f"type(vtkp_dataset) :: grid, mesh\ninteger :: status\n{code}end\n"
    )
    flags = ["-std=f2018", "-fsyntax-only", f"-I{BUILD / 'fortran'}"]
    run("gfortran", *flags, "snippet.f90", cwd=tmp_path)


def test_the_options_are_those_of_the_library():
    page = (ROOT / "docs/options.md").read_text()
    assert re.findall(r"^\| `.* \| (?:context|array).*", page, re.M) == [
        f"| `{name}` | {values.replace('|', ', ')} | {default} | {scope} | {meaning} |"
        for name, values, default, meaning, scope in option_table()
    ]


def test_the_man_page_says_what_the_command_does():
    need_programs("groff")
    made = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", ROOT / "docs/vtkpress.1")
    page = " ".join(made.stdout.decode().split())
    assert not made.stderr
    flags = dict(command_flags())
    assert all(f"vtkpress {command} " in page for command in flags)
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == set().union(*flags.values())
    usage = run(COMMAND, "--help").stdout.decode()
    options = re.findall(r"(--.*?)  \(default: (.*?)\)\n +(.*)", usage)
    assert len(options) > 10
    for flag, default, meaning in options:
        entry = f"{flag} {meaning} The default is {default}."
        assert entry.replace(" ", "") in page.replace(" ", "")


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    """GitHub's rule: a heading in lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^:)#]*)(?:#([^)]*))?\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_names_in_the_prose_exist():
    """A name that ends in an underscore stands for all that start with it."""
    name = r"\b(?:vtkp|VTKP)_\w+"
    sources = [ROOT / "CMakeLists.txt"]
    for folder in ["include", "src", "cmake", "bench", "scripts", "tests"]:
        sources += [path for path in (ROOT / folder).rglob("*") if path.is_file()]
    text = " ".join(path.read_text(errors="ignore") for path in sources)
    known = set(re.findall(name, text))
    packages = re.findall(r"vtkp_(?:choice|find_library)\((\w+)", text)
    known |= {f"VTKP_WITH_{package}" for package in packages}
    known |= {word[: end.end()] for word in known for end in re.finditer("_", word)}
    used = {(page.name, word) for page in PAGES for word in re.findall(name, prose_of(page))}
    assert used and not [(page, word) for page, word in sorted(used) if word not in known]
