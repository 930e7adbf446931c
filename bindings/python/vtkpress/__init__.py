"""Writes compressed VTK files at about the cost of uncompressed ones, and reads them.

vtkpress.write_image("a.vti", point_data={"p": p}, spacing=(h, h, h), rel_error=1e-3)
vtkpress.write("b.vtu", mesh)  # ours, PyVista's, VTK's or meshio's
with vtkpress.Series("run.pvd") as series:
    series.write(mesh, time=t)
with vtkpress.open("a.vti") as file:
    plane = file.point_data["p"][5:9, :, 7]
vtkpress.read("b.vtu").to_pyvista()
"""

from . import particles
from ._adapt import as_dataset
from ._cells import Cells, CellType
from ._composites import AMR, MultiBlock, Pieces
from ._convert import convert
from ._datasets import (
    Dataset,
    ImageData,
    Mesh,
    PolyData,
    RectilinearGrid,
    StructuredGrid,
    UnstructuredGrid,
)
from ._errors import ArgumentError, DataError, Error, FileError, UnsupportedError
from ._file import File, open, read
from ._lazy import LazyArray
from ._library import core as _core
from ._link import Link
from ._pyvista import register_pyvista
from ._reports import ArrayReport, PlannedFile
from ._series import Series
from ._stream import Stream
from ._stream_ends import StreamFacts, stream_split
from ._stream_series import StreamSeries
from ._values import Computed, Derived, Padded
from ._write import (
    to_bytes,
    wait,
    write,
    write_image,
    write_polydata,
    write_rectilinear,
    write_structured,
    write_unstructured,
)
from ._writer import Writer

__version__: str = _core.version().decode()

__all__ = [
    "AMR",
    "ArgumentError",
    "ArrayReport",
    "CellType",
    "Cells",
    "Computed",
    "DataError",
    "Dataset",
    "Derived",
    "Error",
    "File",
    "FileError",
    "ImageData",
    "LazyArray",
    "Link",
    "Mesh",
    "MultiBlock",
    "Padded",
    "Pieces",
    "PlannedFile",
    "PolyData",
    "RectilinearGrid",
    "Series",
    "Stream",
    "StreamFacts",
    "StreamSeries",
    "StructuredGrid",
    "UnstructuredGrid",
    "UnsupportedError",
    "Writer",
    "as_dataset",
    "convert",
    "open",
    "particles",
    "read",
    "register_pyvista",
    "stream_split",
    "to_bytes",
    "wait",
    "write",
    "write_image",
    "write_polydata",
    "write_rectilinear",
    "write_structured",
    "write_unstructured",
]
