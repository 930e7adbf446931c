"""The manual's code compiles, and its table of options is the library's."""
import ctypes
import itertools
import json
import re

import pytest

from binding import CONSTANTS, LIBRARY, need_function
from environment import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPETS = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```c\n(.*?)```", page.read_text(), re.S))
]
# What a snippet may take for granted.
SURROUNDINGS = """
#include <stdio.h>
#include <vtkpress/vtkpress.h>
extern vtkp_context *context;
extern vtkp_dataset *dataset;
extern vtkp_section *section;
extern FILE *file;
extern double *pressure, *x, *y, *z, start_time, time;
extern int32_t *ids, *ends;
extern uint8_t *types;
extern int64_t nx, ny, nz, point_count, cell_count, id_count;
"""


@pytest.mark.parametrize("code", SNIPPETS)
def test_code_compiles(code):
    includes = ""
    if "MPI_" in code or "hid_t" in code:
        need_function("mpi_hdf5_write", "libopenmpi-dev and libhdf5-openmpi-dev")
        includes = "#include <vtkpress/mpi_hdf5.h>"
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    flags = "".join(entry["command"] for entry in commands if "/src/mpi_hdf5/" in entry["file"])
    run(
        "cc",
        "-std=c11",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Wno-unused-variable",
        "-fno-builtin",
        "-fsyntax-only",
        f"-I{ROOT / 'include'}",
        *(f"-isystem{folder}" for folder in re.findall(r"-isystem (\S+)", flags)),
        "-xc",
        "-",
        input=f"{includes}{SURROUNDINGS}void snippet(void)\n{{\n{code}}}\n".encode(),
    )


def test_every_option_is_described_as_the_library_does():
    page = (ROOT / "docs/options.md").read_text()
    LIBRARY.vtkp_option_info.restype = ctypes.c_char_p
    for key in itertools.takewhile(
        lambda key: LIBRARY.vtkp_option_info(key, 0), itertools.count(1)
    ):
        name, values, default, meaning = (
            LIBRARY.vtkp_option_info(key, CONSTANTS[f"OPTION_{field}"]).decode()
            for field in ["NAME", "VALUES", "DEFAULT", "HELP"]
        )
        assert f"| `{name}` | {values.replace('|', ', ')} | {default} | {meaning} |" in page


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^:)#]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
