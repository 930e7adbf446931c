"""Finds the shared libraries, and declares their functions to ctypes."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from pathlib import Path
from typing import Any

from ._errors import UnsupportedError

PREFIX = Path(os.environ.get("VTKPRESS_PREFIX") or Path(__file__).parent / "_native").absolute()
"""The folder that has lib/ and bin/, as a build folder does."""

POINT_DATA, CELL_DATA, FIELD_DATA, GEOMETRY = range(4)
NO_ANSWER = -(2**31)

Handle = ctypes.c_void_p
Triple = ctypes.c_int64 * 3
ProgressFunction = ctypes.CFUNCTYPE(ctypes.c_int, Handle, ctypes.c_int64, ctypes.c_int64)
FillFunction = ctypes.CFUNCTYPE(ctypes.c_int, Handle, ctypes.c_int64, ctypes.c_int64, Handle)


class CArray(ctypes.Structure):
    """C's vtkp_array."""

    _fields_ = [
        ("data", Handle),
        ("component_data", Handle),
        ("type", ctypes.c_int32),
        ("components", ctypes.c_int32),
        ("extent", Triple),
        ("stride", Triple),
        ("component_stride", ctypes.c_int64),
        ("reserved", ctypes.c_int64 * 4),
    ]


_TYPES: dict[str, Any] = {
    "void": None,
    "int": ctypes.c_int,
    "int64": ctypes.c_int64,
    "double": ctypes.c_double,
    "text": ctypes.c_char_p,
    "pointer": Handle,
    "array": CArray,
    "array*": ctypes.POINTER(CArray),
    # The size of an MPI_Comm depends on the MPI, so the caller gives a value of the right type.
    "comm": type("Comm", (), {"from_param": staticmethod(lambda value: value)}),
}

# Each function has its result and then its parameters. These keep the GIL, since getting it back
# from a busy thread takes far longer than they do.
QUICK_FUNCTIONS = {
    "version": "text",
    "computed": "array int pointer pointer int64 int",
    "padded": "array array* int",
    "context_create": "int pointer",
    "message": "text pointer",
    "set_progress": "int pointer pointer pointer",
    "get_int": "int pointer int pointer",
    "set_options": "int pointer text",
    "option_info": "text int int",
    "image_create": "int pointer pointer pointer pointer pointer",
    "rectilinear_create": "int pointer array* array* array* pointer",
    "structured_create": "int pointer pointer array* pointer",
    "unstructured_create": "int pointer array* pointer",
    "polydata_create": "int pointer array* pointer",
    "dataset_destroy": "void pointer",
    "dataset_message": "text pointer",
    "set_first_index": "int pointer pointer",
    "set_direction": "int pointer pointer",
    "set_ghost_layers": "int pointer int",
    "set_time": "int pointer double",
    "set_cells": "int pointer array* array* array* int",
    "set_cells_of_type": "int pointer int array* array* int",
    "set_vertex_cells": "int pointer",
    "set_faces": "int pointer array*",
    "add_point_array": "int pointer text array*",
    "add_cell_array": "int pointer text array*",
    "add_field_array": "int pointer text array*",
    "add_strings": "int pointer int text pointer int64",
    "rebind_array": "int pointer int text array*",
    "remove_array": "int pointer int text",
    "set_array_options": "int pointer int text text",
    "set_component_name": "int pointer int text int text",
    "set_role": "int pointer int text int",
    "pieces_create": "int pointer pointer",
    "pieces_add": "int pointer pointer",
    "multiblock_create": "int pointer pointer",
    "multiblock_add": "int pointer text pointer",
    "amr_create": "int pointer pointer int pointer pointer",
    "amr_add": "int pointer int pointer",
    "free": "void pointer pointer",
    "report_int": "int64 pointer int int64",
    "report_real": "double pointer int int64",
    "report_text": "text pointer int int64",
    "reader_close": "void pointer",
    "query_int": "int64 pointer int int64",
    "query_real": "double pointer int int64",
    "query_text": "text pointer int int64",
    "query_component_name": "text pointer int64 int",
    "hdf5_enable": "int pointer",
    "stream_series_query": "int64 pointer int",
    "stream_series_fail": "int pointer int text",
    "stream_query": "int64 pointer int",
    "stream_fail": "int pointer int text",
}

# These release the GIL.
SLOW_FUNCTIONS = {
    "context_destroy": "int pointer",
    "write": "int pointer pointer text",
    "write_memory": "int pointer pointer pointer pointer",
    "wait": "int pointer",
    "series_create": "int pointer text pointer",
    "series_restart": "int pointer text double pointer",
    "series_write": "int pointer pointer double",
    "series_add": "int pointer text double",
    "series_close": "int pointer",
    "reader_open": "int pointer text pointer",
    "reader_open_memory": "int pointer pointer int64 pointer",
    "reader_open_dataset": "int pointer pointer pointer",
    "reader_open_part": "int pointer int64 pointer",
    "read_array": "int pointer int64 array*",
    "read_range": "int pointer int64 int64 array*",
    "read_box": "int pointer int64 pointer pointer array*",
    "read_all": "int pointer int64 pointer pointer",
    "convert": "int pointer text text",
    "hdf5_write": "int pointer pointer text",
    "hdf5_series_create": "int pointer text pointer",
    "hdf5_series_restart": "int pointer text double pointer",
    "particles_fit": "int pointer pointer array* array* array* int int64 pointer",
    "particles_sample": "int pointer pointer int64 array* array* array*",
    "particles_query": "int pointer pointer int pointer",
    "mpi_write": "int pointer comm pointer text",
    "mpi_series_create": "int pointer comm text pointer",
    "mpi_series_restart": "int pointer comm text double pointer",
    "mpi_series_write": "int pointer pointer double",
    "mpi_series_close": "int pointer",
    "link_create": "int pointer comm pointer",
    "link_close": "int pointer",
    "link_exchange": "int pointer array* int array* int int",
    "link_start_send": "int pointer array* int int",
    "link_start_receive": "int pointer array* int int",
    "link_progress": "int pointer pointer",
    "link_wait": "int pointer",
    "stream_split": "int pointer comm int pointer pointer",
    "stream_series_create": "int pointer comm comm pointer",
    "stream_open": "int pointer comm comm pointer",
    "stream_receive": "int pointer pointer pointer",
    "stream_forward": "int pointer pointer",
    "stream_close": "int pointer",
    "mpi_hdf5_write": "int pointer comm pointer text",
    "mpi_hdf5_series_create": "int pointer comm text pointer",
    "mpi_hdf5_series_restart": "int pointer comm text double pointer",
}

_PACKAGES = {
    "hdf5": "libhdf5-dev",
    "mpi": "libopenmpi-dev",
    "particles": "a linker for ELF libraries",
    "mpi_hdf5": "libhdf5-dev and libopenmpi-dev",
}


class Library:
    """A shared library, whose attributes are its functions without the prefix `vtkp_`."""

    def __init__(self, path: Path) -> None:
        self.symbols = ctypes.CDLL(str(path))

    def __getattr__(self, name: str) -> Any:
        signature = QUICK_FUNCTIONS.get(name) or SLOW_FUNCTIONS.get(name)
        if signature is None:
            raise AttributeError(name)
        prototype: Any = ctypes.PYFUNCTYPE if name in QUICK_FUNCTIONS else ctypes.CFUNCTYPE
        types = (_TYPES[word] for word in signature.split())
        function = prototype(*types)(("vtkp_" + name, self.symbols))
        setattr(self, name, function)
        return function


def _path_of(name: str) -> Path:
    return PREFIX / "lib" / f"lib{name}.{'dylib' if sys.platform == 'darwin' else 'so'}"


@functools.lru_cache(maxsize=None)
def add_on(name: str) -> Library:
    """Loads the library "hdf5", "mpi", "mpi_hdf5" or "particles"."""
    try:
        library = Library(_path_of(f"vtkpress_{name}_shared"))
    except OSError as error:
        raise UnsupportedError(
            f"this needs vtkpress's add-on '{name}'; install {_PACKAGES[name]} or your system's "
            f"equivalent, and then install vtkpress again ({error})"
        ) from None
    # The add-on would hand our objects to that copy, which does not recognise all of them.
    if {_core_in(library.symbols), _core_in(ctypes.CDLL(None))} - {_core_in(core.symbols), None}:
        raise UnsupportedError(
            f"the add-on '{name}' cannot be used, as this process has another copy of vtkpress; "
            "link the program with the shared library, and name its folder in VTKPRESS_PREFIX"
        )
    return library


def writing_function(name: str, uses_mpi: bool, uses_hdf5: bool) -> Any:
    """Finds a function such as "write" in the core, or its twin in the add-on that is needed."""
    prefix = "_".join(["mpi"] * uses_mpi + ["hdf5"] * uses_hdf5)
    return getattr(add_on(prefix), f"{prefix}_{name}") if prefix else getattr(core, name)


def _core_in(symbols: ctypes.CDLL) -> int | None:
    """Gives an address that tells which copy of the core is found there, if any is."""
    function = getattr(symbols, "vtkp_context_create_with_allocator", None)
    return ctypes.cast(function, Handle).value if function else None


try:
    core = Library(_path_of("vtkpress"))
except OSError as error:
    raise ImportError(
        f"cannot load vtkpress's library; install the package with pip, or set VTKPRESS_PREFIX to "
        f"a build folder ({error})"
    ) from None
