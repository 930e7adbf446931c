"""release_files.py tests/releases/X.Y writes that release's files, and records their values.

The values are those that VTK finds in XML and h5py in VTKHDF, which must also be those that went
in. VTKHDF goes into an archive, since such small files are mostly empty nodes of HDF5's indexes."""
import ctypes
import json
import os
import shutil
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

from binding import LIBRARY, Library, view_of
from delta_decoder import TYPES, decode
from delta_modes import DELTA, all_modes, modes_of
from dump_steps import compact
from environment import BUILD, COMMAND, PLUGINS, lacking, run
from kept_values import hashed, named_arrays
from ranks import join_world, launch_script
from readers import assert_has, read
from runs import CUTS, TIMES, Writer, amr_run, blocks_run, grid_run, solid_run, surface_run
from test_composites import read as read_composites
from test_delta_format import Inventor

# Where Debian has H5Z-ZFP.
ZFP_PLUGINS = list(Path("/usr/lib").glob("*/hdf5/serial/plugins"))
PLUGIN_PATH = os.pathsep.join(map(str, [PLUGINS, *ZFP_PLUGINS]))
BOUND, FILL = 2.0**-10, 0.0

# ---- Every kind, alone and in series ----

KINDS = {
    "fixed-mesh": solid_run([[3]]),
    "moving-mesh": solid_run([[3, 0, 2]], moves=True),
    "polyhedra": solid_run([[2], [3, 1, 2], [0], [2]], moves=True, first_faces=1),
    "surface": surface_run([[2], [1, 0, 2]]),
    "image": grid_run("image", [5, 3, 3], CUTS),
    "flat-image": grid_run("image", [4, 1, 3], CUTS),
    "rectilinear": grid_run("rectilinear", [5, 2, 3], CUTS),
    "flat-rectilinear": grid_run("rectilinear", [1, 1, 4], CUTS),
    "structured": grid_run("structured", [5, 2, 3], CUTS),
    "flat-structured": grid_run("structured", [4, 1, 3], CUTS),
    "blocks": blocks_run(
        fluid=grid_run("image", [5, 2, 3], CUTS),
        **{"ρ.walls": blocks_run(z=solid_run([[1, 2]]), a=surface_run([[1]]))},
        particles=surface_run([[], [], [2]]),
    ),
    "amr": amr_run(1),
    "flat-amr": amr_run(0),
}
PREDICTED = "mpi-schedule=predicted mpi-extra-space=0 block-size=100"
# A file is named after its kind. It has options, and as many steps as a number says. Three ranks
# write those that have "ranks" in their names.
FILES = {
    **{f"{kind}.vtkhdf": ("", None) for kind in KINDS},
    **{f"{kind}_steps.vtkhdf": ("", 2 if "amr" in kind else 3) for kind in KINDS},
    "image_one_step.vtkhdf": ("", 1),
    "image_plain_steps.vtkhdf": ("codec=none", 3),
    "image_delta_steps.vtkhdf": (f"codec=delta abs-error={BOUND}", 3),
    "image_zfp_steps.vtkhdf": (f"codec=zfp abs-error={BOUND}", 3),
    "fixed-mesh_replaced_steps.vtkhdf": ("same-time=replace", 3),
    "moving-mesh_delta_steps.vtkhdf": ("codec=delta", 3),
    "moving-mesh_killed_steps.vtkhdf": ("mode=async", 3),
    "moving-mesh_ranks.vtkhdf": ("", None),
    "image_ranks_delta.vtkhdf": (f"codec=delta {PREDICTED}", None),
    "polyhedra_ranks_steps.vtkhdf": (PREDICTED, 3),
    "blocks_ranks_steps.vtkhdf": ("mode=async", 3),
    "flat-amr_ranks_steps.vtkhdf": ("", 2),
    "moving-mesh.vtu": ("", None),
    "polyhedra.pvtu": ("", None),
    "surface.vtp": ("", None),
    "image.pvti": ("", None),
    "rectilinear.vtr": ("", None),
    "structured_ranks.vts": (PREDICTED, None),
    "surface_ranks.pvtp": ("mpi-files=2", None),
    "blocks.vtm": ("", None),
    "blocks_ranks.vtm": ("mpi-files=3", None),
    "flat-amr.vthb": ("", None),
    "amr_ranks.vthb.series": ("", 1),
    "fixed-mesh_steps.vtu.series": ("", 2),
    "fixed-mesh_killed_steps.vtu.series": ("", 2),
}
CONVERTED = "fixed-mesh_converted.vtkhdf"


def kind_of(path):
    return KINDS[path.name.split(".")[0].split("_")[0]]


def series_prefix(path):
    return "hdf5_" * (path.suffix == ".vtkhdf")


def model_of(path, steps):
    """`steps` is None for a file without steps, which has the second."""
    writer = Writer(Library(), is_series=steps is not None)
    found = [kind_of(path)(writer, step)[1] for step in ([1] if steps is None else steps)]
    return {"times": [TIMES[step] for step in steps or []], "steps": compact(found, np.asarray)}


def as_if_killed(lib, path):
    """Gives the bytes once the background is idle, but before any call has taken note of that."""
    with tempfile.TemporaryDirectory() as folder:
        marker = Path(folder, "last.vti")
        lib.write(lib.image_create([1, 1, 1], None, None), marker)
        while not marker.exists():
            time.sleep(0.01)
        return path.read_bytes()


def write_kind(path, world=(), rank=0, ranks=1):
    options, steps = FILES[path.name]
    lib, mpi = Library(options), "mpi_" * len(world)
    writer, at = Writer(lib, rank, ranks), kind_of(path)
    if steps is None:
        return getattr(lib, f"{mpi}{series_prefix(path)}write")(*world, at(writer, 1)[0], path)
    series = getattr(lib, f"{mpi}{series_prefix(path)}series_create")(*world, path)
    for step in range(steps):
        for given in [step + 1] * ("replace" in options) + [step]:
            getattr(lib, f"{mpi}series_write")(series, at(writer, given)[0], TIMES[step])
    unclosed = as_if_killed(lib, path) if "killed" in path.name else None
    getattr(lib, f"{mpi}series_close")(series)
    if unclosed:
        path.write_bytes(unclosed)


def write_kinds(folder):
    for name in FILES:
        if "ranks" not in name:
            write_kind(folder / name)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [str(folder / name) for name in FILES if "ranks" in name]
        launch_script(__file__, Path(scratch), 3, paths)
    run(COMMAND, "convert", "fixed-mesh_steps.vtu.series", CONVERTED, cwd=folder)
    models = {CONVERTED: model_of(folder / CONVERTED, range(2))}
    for name, (_, steps) in FILES.items():
        if name.endswith(".vtkhdf"):
            # Readers do not yet see the step that the background wrote last.
            models[name] = model_of(folder / name, steps and range(steps - ("killed" in name)))
    return models


# ---- Codecs ----

DIMS = [19, 11, 7]


def wave(height=1.0):
    z, y, x = np.indices(DIMS[::-1])
    return height * (1.25 + np.sin(x / 7 + y / 9) * np.cos(z / 5)).ravel()


def with_exceptions(dtype):
    """Their words have each size, and the rare values give the encoder each of its reasons."""
    coarse = BOUND * 2.0 ** np.finfo(dtype).nmant  # Here the floats are a bound apart.
    rare = [np.nan, np.inf, -np.inf, FILL, 1e30, BOUND / 8, *(coarse * np.linspace(1, 2, 9))]
    for name, height in [("small", 0.1), ("large", coarse / 1000), ("coarse", coarse / 2)]:
        values = wave(height).astype(dtype)
        values[50 : 50 + 90 * len(rare) : 90] = rare
        yield f"{name} {dtype}", values


def write_codecs(folder):
    labels = np.uint16(np.arange(np.prod(DIMS)) // 5 * 7919 % 11 * 4099)
    # The efforts part ways only on an array of some length.
    long = np.uint16(np.tile(labels, 12) + np.arange(12 * labels.size) // 700)
    fields = {"wave": np.float32(wave()), "labels": labels}
    vectors = {"vectors": np.c_[wave(), wave(-3), wave(0.01)]}
    typed = {name: wave(50).astype(name) for name in TYPES[:-1]}
    rough = dict([*with_exceptions("f4"), *with_exceptions("f8")])
    lossy, models = f"abs-error={BOUND}", {}
    for name, options, arrays in [
        *((f"effort-{e}.vti", f"effort={e}", {"labels": long}) for e in ["least", "usual", "most"]),
        ("rounded.vti", lossy, fields),
        ("delta-exact.vtkhdf", "codec=delta", {**typed, "labels": labels}),
        ("delta-lossy.vtkhdf", f"codec=delta {lossy} block-size=4K", {**fields, **vectors}),
        ("delta-exceptions.vtkhdf", f"codec=delta {lossy} fill-value={FILL}", rough),
        ("zfp-exact.vtkhdf", "codec=zfp", fields),
        ("zfp-lossy.vtkhdf", f"codec=zfp {lossy} block-size=4K", {**fields, **vectors}),
    ]:
        lib = Library(options)
        layers = len(next(iter(arrays.values()))) // np.prod(DIMS[:2])
        image = lib.image_create([*DIMS[:2], layers], None, None)
        for array in arrays.items():
            lib.add_point_array(image, *array)
        getattr(lib, f"{series_prefix(folder / name)}write")(image, folder / name)
        models[name] = {"point": arrays, "bound": BOUND * (lossy in options)}
    return models


def invented_chunks():
    """An encoder avoids most of what the format allows. These few chunks have all of it."""
    inventor, missing = Inventor(), set(all_modes())
    names = [*TYPES, "f4", "f8", "f8", "i8", "u8"] * 700
    chunks = (inventor.chunk(np.dtype(name), int(i % 7 > 0)) for i, name in enumerate(names))
    modes = {chunk: set(modes_of(chunk)) for chunk in chunks}
    while missing:
        best = max(modes, key=lambda chunk: len(modes[chunk] & missing) / (len(chunk) + 200))
        assert modes[best] & missing, missing
        missing -= modes[best]
        yield best


def write_invented(folder):
    """Each chunk is a field array of bytes."""
    import h5py

    lib, path, fields = Library(), folder / "delta-invented.vtkhdf", {}
    image = lib.image_create([2, 2, 2], None, None)
    lib.add_point_array(image, "p", np.zeros(8))
    lib.hdf5_write(image, path)
    with h5py.File(path, "r+", libver=("v110", "v110")) as file:
        for index, chunk in enumerate(invented_chunks()):
            values = fields[f"{index:03}"] = decode(chunk).view("u1").ravel()
            file["VTKHDF/FieldData"].create_dataset(
                f"{index:03}", values.shape, "u1", chunks=values.shape, compression=DELTA
            ).id.write_direct_chunk((0,), chunk)
    return {path.name: {"point": {"p": np.zeros(8)}, "field": fields}}


# ---- Particles ----

CELLS = 3


def call_particles(lib, name, *arguments):
    path = BUILD / "lib/libvtkpress_particles_shared.so"
    if not path.exists():
        lacking("the shared add-ons")
    views = (ctypes.byref(view_of(a)) if isinstance(a, np.ndarray) else a for a in arguments)
    status = ctypes.CDLL(str(path))[f"vtkp_particles_{name}"](lib.context, *views)
    assert status == 0, LIBRARY.vtkp_message(lib.context)


def sums_in_cells(x, velocities, weights):
    """Mass, momentum and energy."""
    each = np.c_[np.ones(len(x)), velocities, (velocities**2).sum(1) / 2] * weights[:, None]
    return np.array([each[np.floor(x) == cell].sum(0) for cell in range(CELLS)])


def write_mixtures(folder):
    """The cells have two beams, a cold beam, and too few particles to fit. A field array has the
    sums of the particles that went in."""
    random = np.random.default_rng(1)
    x = np.repeat([0, 1, 2], [600, 50, 5]) + random.uniform(0.1, 0.9, 655)
    for axes, extension in [(1, "vtu"), (2, "vtkhdf"), (3, "vtu")]:
        velocities = random.normal(size=(len(x), axes)) + random.choice([-3, 5], (len(x), 1))
        velocities[600:650] = 2
        weights = random.uniform(1, 2, len(x)) if axes > 1 else np.ones(len(x))
        lib, mixtures = Library(), ctypes.c_void_p()
        grid = lib.image_create([CELLS + 1, 1, 1], None, None)
        defaults = 0, ctypes.c_int64(0)
        call_particles(lib, "fit", grid, x, velocities, weights, *defaults, ctypes.byref(mixtures))
        lib.add_field_array(mixtures, "sums", sums_in_cells(x, velocities, weights))
        path = folder / f"mixtures-{axes}v.{extension}"
        getattr(lib, f"{series_prefix(path)}write")(mixtures, path)
        LIBRARY.vtkp_dataset_destroy(mixtures)


# ---- Recording ----


def assert_holds(found, model, bound, where):
    found = named_arrays(found)
    for name, values in named_arrays(model).items():
        if bound and (" point " in name or " cell " in name) and values.dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, 0, bound, err_msg=f"{where} {name}")
        else:
            assert_has(found[name], values, f"{where} {name}")


def bound_of(name):
    return BOUND * ("abs-error" in FILES.get(name, [""])[0])


def read_with_real_readers(paths, scratch):
    vtkhdf = [path for path in paths if path.suffix == ".vtkhdf"]
    xml = [path for path in paths if path.suffix != ".vtkhdf"]
    found = read("h5py", vtkhdf, by_steps=True) if vtkhdf else []
    found += read_composites("vtk", list(map(str, xml)), scratch) if xml else []
    assert not any(file.get("complaints") for file in found), found
    return {path.name: file for path, file in zip(vtkhdf + xml, found)}


def is_step(path):
    return path.stem[-6:].isdigit()


def anonymous(entry):
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry


def record(release, scratch):
    os.environ["HDF5_PLUGIN_PATH"] = PLUGIN_PATH
    folder = release / "files"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    models = {**write_kinds(folder), **write_codecs(folder), **write_invented(folder)}
    write_mixtures(folder)
    paths = sorted(path for path in folder.iterdir() if path.is_file() and not is_step(path))
    found = read_with_real_readers(paths, scratch)
    for name, model in models.items():
        assert_holds(found[name], model, model.get("bound", bound_of(name)), name)
    lines = [line for path in paths for line in hashed(path.name, found[path.name])]
    (release / "values.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    with tarfile.open(release / "vtkhdf.tar.xz", "w:xz", format=tarfile.USTAR_FORMAT) as archive:
        for path in sorted(folder.glob("*.vtkhdf")):
            archive.add(path, path.name, filter=anonymous)
            path.unlink()


def write_as_rank(paths):
    world, rank, ranks = join_world()
    for path in paths:
        write_kind(Path(path), [world], rank, ranks)
    LIBRARY.MPI_Finalize()


if __name__ == "__main__":
    if sys.argv[1] == "job":
        write_as_rank(json.loads(Path("job").read_text()))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            record(Path(sys.argv[1]).resolve(), Path(temporary))
