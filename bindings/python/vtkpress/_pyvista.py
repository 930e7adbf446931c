"""Has PyVista save and read through vtkpress."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from . import _file
from ._errors import UnsupportedError
from ._write import write
from ._writer import Writer

_WRITTEN = (".vti", ".vtr", ".vts", ".vtu", ".vtp", ".vtm", ".vtkhdf")
_READ = (*_WRITTEN, ".pvti", ".pvtr", ".pvts", ".pvtu", ".pvtp", ".vtk")


def _save(defaults: dict[str, Any], dataset: Any, path: str, /, **options: Any) -> None:
    # PyVista expects the file to be there on return.
    write(path, dataset, **{**defaults, **options, "mode": "sync"})


def _read(threads: int | None, path: str, /) -> Any:
    pyvista = importlib.import_module("pyvista")
    if "://" in path:
        raise pyvista.LocalFileRequiredError
    try:
        with _file.open(path, threads=threads) as file:
            dataset = (file.steps[0] if file.kind == _file.SERIES else file).read()
    except UnsupportedError:
        # Tables, graphs and the like are still PyVista's to read.
        return pyvista.get_reader(path).read()
    mesh = dataset.to_pyvista()
    mesh._post_file_load_processing()
    return mesh


def register_pyvista(*, reading: bool = True, writing: bool = True, **options: Any) -> None:
    """Makes `mesh.save()` and `pyvista.read()` use vtkpress for VTK's XML and VTKHDF files.

    It needs PyVista 0.48 or later, and lasts as long as the process.

    Args:
        reading: Whether to take over `pyvista.read()`, which then covers legacy files too.
        writing: Whether to take over `mesh.save()`, which then accepts the keywords of `write`.
        **options: The keywords of `write`, for all files that are saved.
    """
    pyvista = importlib.import_module("pyvista")
    if not hasattr(pyvista, "register_writer"):
        raise UnsupportedError(
            f"PyVista {pyvista.__version__} has no hooks; install 0.48 or later, or call "
            "vtkpress.write(path, mesh) and vtkpress.read(path).to_pyvista()"
        )
    Writer(**options).close()  # It refuses wrong options now, and not at the first save.
    for extension in _WRITTEN if writing else ():
        pyvista.register_writer(extension, functools.partial(_save, options), override=True)
    for extension in _READ if reading else ():
        handler = functools.partial(_read, options.get("threads"))
        pyvista.register_reader(extension, handler, override=True)
