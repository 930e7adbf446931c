"""Calls the shared library through ctypes, with the signatures read from the public header."""
import ctypes
import re
from pathlib import Path

import numpy as np

from environment import BUILD, ROOT, lacking

HEADERS = "".join(path.read_text() for path in (ROOT / "include/vtkpress").glob("*.h"))
HEADER = re.sub(r"/\*.*?\*/", "", HEADERS, flags=re.S)
CONSTANTS = {name: int(value) for name, value in re.findall(r"VTKP_(\w+) =\s+(\d+)", HEADER)}
# Each of these also gives the functions of the libraries that it needs.
CANDIDATES = [BUILD / f"lib/libvtkpress{end}.so" for end in ["_test_world", "_hdf5_shared", ""]]
LIBRARY = ctypes.CDLL(str(next(filter(Path.exists, CANDIDATES), CANDIDATES[-1])))
SCALARS = {"int": ctypes.c_int, "double": ctypes.c_double}
SCALARS["int64_t"] = SCALARS["hid_t"] = ctypes.c_int64


def need_function(name, packages):
    if not hasattr(LIBRARY, "vtkp_" + name):
        lacking(packages)


class View(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("component_data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("components", ctypes.c_int32),
        ("extent", ctypes.c_int64 * 3),
        ("stride", ctypes.c_int64 * 3),
        ("component_stride", ctypes.c_int64),
        ("reserved", ctypes.c_int64 * 4),
    ]


def view_of(array):
    """Describes a (tuples,) or (tuples, components) array, or a tuple of components, in place."""
    first = array[0] if isinstance(array, tuple) else array
    view = View(
        type=CONSTANTS[first.dtype.name.upper()],
        components=1,
        extent=(len(first), 1, 1),
        stride=(first.strides[0], 0, 0),
    )
    if isinstance(array, tuple):
        view.pointers = (ctypes.c_void_p * len(array))(*(part.ctypes.data for part in array))
        view.component_data, view.components = ctypes.addressof(view.pointers), len(array)
    elif len(array) > 0:
        view.data = array.ctypes.data
    if first.ndim == 2:
        view.components, view.component_stride = array.shape[1], array.strides[1]
    return view


def convert(parameter, value):
    kind = parameter.rsplit(" ", 1)[0]
    if kind in SCALARS and "*" not in parameter and "[" not in parameter:
        return SCALARS[kind](CONSTANTS[value] if isinstance(value, str) else value)
    if value is None or isinstance(value, ctypes.c_void_p):
        return value
    if kind == "const vtkp_array":
        return ctypes.pointer(view_of(value))
    if parameter.startswith("const char *const"):
        return (ctypes.c_char_p * len(value))(
            *(text if text is None else text.encode() for text in value)
        )
    if kind == "const char":
        return str(value).encode()
    return np.ascontiguousarray(value, kind[len("const ") :].replace("_t", "")).ctypes


class Failure(Exception):
    pass


class Library:
    """lib.write(dataset, path) calls vtkp_write(context, dataset, path) and checks the status.

    A handle that the function makes is returned. Constants are given by name, without VTKP_."""

    def __init__(self, options=""):
        self.context, self.borrowed, self.datasets = ctypes.c_void_p(), [], []
        LIBRARY.vtkp_context_create(ctypes.byref(self.context))
        LIBRARY.vtkp_message.restype = LIBRARY.vtkp_dataset_message.restype = ctypes.c_char_p
        self.set_options(options)

    def __del__(self):
        for dataset in self.datasets:
            LIBRARY.vtkp_dataset_destroy(dataset)
        LIBRARY.vtkp_context_destroy(self.context)

    def close(self, reader):
        LIBRARY.vtkp_reader_close(reader)

    def __getattr__(self, name):
        signature = re.search(rf"VTKP_API int vtkp_{name}\((.*?)\);", HEADER, re.S)[1]
        parameters = [" ".join(parameter.split()) for parameter in signature.split(",")]

        def call(*values):
            self.borrowed.append(values)
            made = ctypes.c_void_p() if "**" in parameters[-1] else None
            values = (self.context,) * ("context" in parameters[0]) + values
            assert len(values) + (made is not None) == len(parameters)
            arguments = [convert(*pair) for pair in zip(parameters, values)]
            if getattr(LIBRARY, "vtkp_" + name)(
                *arguments, *[ctypes.byref(made)] if made is not None else []
            ):
                on_dataset = "dataset" in parameters[0]
                raise Failure(
                    (
                        LIBRARY.vtkp_dataset_message(values[0])
                        if on_dataset
                        else LIBRARY.vtkp_message(self.context)
                    ).decode()
                )
            if parameters[-1].endswith("**dataset"):
                self.datasets.append(made)
            return made

        return call
