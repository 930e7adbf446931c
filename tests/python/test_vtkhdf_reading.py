"""VTKHDF from any writer reads as in VTK, in any box; and a bad file is refused with its place."""
import ctypes
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from binding import CONSTANTS, LIBRARY, Failure, Library, View, need_function
from environment import COMMAND, CORPUS, ROOT, run
from readers import assert_has, interpreter_of, with_arrays
from runs import Writer, write_run

interpreter_of("h5py")
import h5py  # noqa: E402
import vtkhdf_by_hand as by_hand  # noqa: E402

TYPES = [None, "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
PLACES = ["point", "cell", "field", "geometry"]


@pytest.fixture(autouse=True, scope="module")
def built_with_hdf5():
    need_function("hdf5_enable", "libhdf5-dev")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("vtkhdf")
    by_hand.write_all(made)
    return made


def library(options=""):
    lib = Library(options)
    lib.hdf5_enable()
    return lib


def call(name, result, *arguments):
    function = LIBRARY[f"vtkp_{name}"]
    function.restype = result
    return function(*arguments)


def query(reader, fact, index=0):
    number = CONSTANTS[f"QUERY_{fact}"]
    name, result = [("int", ctypes.c_int64), ("real", ctypes.c_double), ("text", ctypes.c_char_p)][
        max(number // 100 - 2, 0)
    ]
    found = call(f"query_{name}", result, reader, number, ctypes.c_int64(index))
    return found.decode() if isinstance(found, bytes) else found


def check(lib, status):
    if status:
        raise Failure(LIBRARY.vtkp_message(lib.context).decode())


def arrays(lib, reader):
    found = {place: {} for place in PLACES}
    for array in range(query(reader, "ARRAY_COUNT")):
        memory, size = ctypes.c_void_p(), ctypes.c_int64()
        pointers = ctypes.byref(memory), ctypes.byref(size)
        check(lib, LIBRARY.vtkp_read_all(reader, ctypes.c_int64(array), *pointers))
        data = ctypes.string_at(memory, size.value)
        LIBRARY.vtkp_free(lib.context, memory)
        name, kind = query(reader, "ARRAY_NAME", array), query(reader, "ARRAY_TYPE", array)
        place = PLACES[query(reader, "ARRAY_PLACE", array)]
        if kind == CONSTANTS["STRING"]:
            values = data.decode().split("\0")[:-1]
        else:
            values = np.frombuffer(data, TYPES[kind])
            values = values.reshape(-1, query(reader, "ARRAY_COMPONENTS", array))
        is_of_ids = place == "geometry" and name.endswith(("connectivity", "offsets"))
        found[place][name] = np.int64(values) if is_of_ids else values
    return found


def piece(lib, reader):
    found = arrays(lib, reader)
    if query(reader, "KIND") == "ImageData":
        extent = np.reshape([query(reader, "EXTENT", bound) for bound in range(6)], (3, 2))
        spacing = [query(reader, "SPACING", axis) for axis in range(3)]
        corner = [query(reader, "ORIGIN", axis) for axis in range(3)] + extent[:, 0] * spacing
        found.update(dims=list(np.diff(extent)[:, 0] + 1), spacing=spacing, corner=list(corner))
    return found


def contents(lib, reader):
    """Gives nested dictionaries of all that the reader has, and closes it."""
    kind, parts = query(reader, "KIND"), range(query(reader, "PART_COUNT"))

    def part(index):
        has_file = query(reader, "PART_FILE", index)
        return contents(lib, lib.reader_open_part(reader, index)) if has_file else None

    if kind == "Collection":
        found = {"steps": [[query(reader, "PART_TIME", i), part(i)] for i in parts]}
    elif kind == "vtkMultiBlockDataSet":
        facts = [[query(reader, fact, i) for fact in ("PART_NAME", "PART_DEPTH")] for i in parts]
        found = {"blocks": [[*facts[i], part(i)] for i in parts]}
    else:
        pieces = [lib.reader_open_part(reader, index) for index in parts]
        found = {"pieces": [piece(lib, one) for one in pieces], **arrays(lib, reader)}
        for name, values in found["point"].items():
            assert values.tobytes() == b"".join(p["point"][name].tobytes() for p in found["pieces"])
        for one in pieces:
            lib.close(one)
    lib.close(reader)
    return found


def read(path, options=""):
    lib = library(options)
    return contents(lib, lib.reader_open(path))


def test_every_kind_from_every_writer_reads_as_in_vtk(folder, tmp_path):
    files = shutil.copytree(folder, tmp_path / "files")
    for path in [*CORPUS.glob("vtkhdf/*hdf"), *ROOT.glob("tests/releases/*/files/*.vtkhdf")]:
        shutil.copy(path, files)
    script = Path(__file__).with_name("vtkhdf_by_vtk.py")
    vtk = interpreter_of("current-vtk")
    assert not run(vtk, "-Wignore", script, files, tmp_path / "out").stderr
    expectations = with_arrays(pickle.loads((tmp_path / "out").read_bytes()))
    assert len(expectations) > 50
    for name, expected in expectations.items():
        assert_has(read(files / name), expected, name)
    run(COMMAND, "check", *(files / name for name in expectations))


def view_of_box(memory):
    """Takes an array with the axes (z, y, x, component), in any order of memory."""
    return View(
        data=memory.ctypes.data,
        type=CONSTANTS[memory.dtype.name.upper()],
        components=memory.shape[3],
        extent=memory.shape[2::-1],
        stride=memory.strides[2::-1],
        component_stride=memory.strides[3],
    )


def read_box(lib, reader, name, low, memory):
    array = call("find_array", ctypes.c_int64, reader, CONSTANTS["POINT_DATA"], name.encode())
    first, count = ((ctypes.c_int64 * 3)(*box[2::-1]) for box in (low, memory.shape))
    view = ctypes.byref(view_of_box(memory))
    check(lib, LIBRARY.vtkp_read_box(reader, ctypes.c_int64(array), first, count, view))
    return memory


@pytest.mark.parametrize("name", ["layouts", "virtual"])
def test_any_box_and_range_is_what_h5py_gives(folder, name):
    lib, random = library("threads=3"), np.random.default_rng(3)
    path = folder / f"{name}.vtkhdf"
    with h5py.File(path) as file:
        expectations = {key: value[()] for key, value in file["VTKHDF/PointData"].items()}
    for key, values in expectations.items():
        values = values.reshape(*by_hand.SHAPE, -1).astype(values.dtype.newbyteorder("="))
        shared = lib.reader_open(path)
        for trial in range(24):
            reader = shared if trial % 2 else lib.reader_open(path)
            bounds = [sorted(random.choice(n + 1, 2, replace=False)) for n in by_hand.SHAPE]
            expected = values[tuple(slice(*pair) for pair in bounds)]
            kind = values.dtype if trial % 3 else "f8"
            memory = np.zeros(expected.shape, kind, "CF"[trial > 15])
            found = read_box(lib, reader, key, [low for low, _ in bounds], memory)
            assert np.array_equal(found, expected), (key, bounds)
            tuples = values.reshape(-1, values.shape[3])
            first = random.integers(len(tuples))
            memory = np.zeros_like(tuples[first : first + (len(tuples) >> trial % 8)])
            lib.read_range(reader, list(expectations).index(key), first, memory)
            assert np.array_equal(memory, tuples[first : first + len(memory)]), (key, first)
            if reader is not shared:
                lib.close(reader)
        lib.close(shared)


@pytest.mark.parametrize("codec", ["none", "fast", "delta"])
def test_our_own_files_are_checked_compared_and_converted(tmp_path, codec):
    k, j, i = np.indices((70, 90, 110), "f4")
    values = np.stack([np.sin(i / 9 + j / 7) * k, i * j], axis=-1)
    values.tofile(tmp_path / "in.raw")
    shape = ["--dims", "110,90,70", "--type", "f32", "--components", 2, "--name", "v"]

    def command(*words, status=0):
        return run(COMMAND, *words, cwd=tmp_path, status=status).stdout

    command("pack", "in.raw", "a.vti", *shape)
    command("pack", "in.raw", "a.vtkhdf", *shape, "--codec", codec)
    command("check", "a.vtkhdf")
    command("diff", "a.vti", "a.vtkhdf")
    found = command("extract", "a.vtkhdf", "v", "-", "--extent", "3,100,40,41,7,69")
    assert found == values[7:, 40:42, 3:101].tobytes()
    facts = json.loads(command("info", "a.vtkhdf", "--json"))
    assert facts["compressor"] == {"fast": "zlib"}.get(codec, codec)
    assert (facts["arrays"][0]["ratio"] > 1.05) == (codec != "none")
    command("convert", "a.vtkhdf", "b.vtkhdf", "--rel-error", "1e-3")
    assert b"lossy: rel-error 0.001" in command("info", "b.vtkhdf")
    assert b"values differ" in command("diff", "a.vtkhdf", "b.vtkhdf", status=1)
    command("convert", "a.vtkhdf", "a.vtkhdf")
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        assert file["VTKHDF/PointData/v"].compression == "gzip"
        assert np.array_equal(file["VTKHDF/PointData/v"], values)


def test_a_part_is_a_step(folder):
    path = folder / "image_steps.vtkhdf"
    with h5py.File(path) as file:
        expected = file["VTKHDF/PointData/p"][2, 3:4]
    found = run(COMMAND, "extract", path, "p", "-", "--part", 2, "--extent", "0,20,0,13,3,3")
    assert found.stdout == expected.tobytes()
    assert b"--part" in run(COMMAND, "extract", path, "p", "-", status=2).stderr


def test_an_index_may_list_vtkhdf_and_memory_may_hold_it(folder, tmp_path):
    path = folder / "partitions.vtkhdf"
    entry = f'<Collection><DataSet timestep="2" file="{path}"/></Collection>'
    (tmp_path / "a.pvd").write_text(f'<VTKFile type="Collection">{entry}</VTKFile>')
    assert_has(read(tmp_path / "a.pvd"), {"steps": [[2, read(path)]]})
    assert b"vtkpress-hdf5" in run(COMMAND, "check", tmp_path / "a.pvd", status=1).stderr
    entry = f'<PUnstructuredGrid><Piece Source="{path}"/></PUnstructuredGrid>'
    (tmp_path / "a.pvtu").write_text(f'<VTKFile type="PUnstructuredGrid">{entry}</VTKFile>')
    with pytest.raises(Failure, match="an HDF5 file cannot be part of a PUnstructuredGrid"):
        read(tmp_path / "a.pvtu")
    for path in folder / "image_steps.vtkhdf", folder / "layouts.vtkhdf":
        lib, data = library(), np.fromfile(path, "u1")
        reader = lib.reader_open_memory(ctypes.c_void_p(data.ctypes.data), len(data))
        assert_has(contents(lib, reader), read(path))


def test_without_the_add_on_the_error_says_what_to_do(folder):
    with pytest.raises(Failure, match=r"HDF5 file.*vtkp_hdf5_enable\(\)"):
        Library().reader_open(folder / "user_block.vtkhdf")


@pytest.mark.parametrize("text", [b"# notes\n", b"# VTKHDF of run 7\n", b'{"run": 7}', b"  "])
def test_a_user_block_may_start_like_another_format(folder, tmp_path, text):
    blank, noted = folder / "user_block.vtkhdf", tmp_path / "noted.vtkhdf"
    noted.write_bytes(text + blank.read_bytes()[len(text) :])
    assert_has(read(noted), read(blank))


LEGACY_BYTES = (
    b"# vtk DataFile Version 3.0\n\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS 4096 1 1\n"
    b"POINT_DATA 4096\nSCALARS a unsigned_char\nLOOKUP_TABLE default\n"
)
XML_BYTES = (
    b'<VTKFile type="ImageData"><ImageData WholeExtent="0 4095 0 0 0 0">'
    b'<Piece Extent="0 4095 0 0 0 0"><PointData>'
    b'<DataArray type="UInt8" Name="a" format="appended" offset="0"/></PointData></Piece>'
    b'</ImageData><AppendedData encoding="raw">_\0\x10\0\0'
)


@pytest.mark.parametrize("lead", [b"", b"\xef\xbb\xbf", b" "])
@pytest.mark.parametrize(
    "head, tail",
    [(LEGACY_BYTES, b"\n"), (XML_BYTES, b"</AppendedData></VTKFile>")],
    ids=["legacy", "xml"],
)
def test_values_that_look_like_the_signature_of_hdf5_are_values(tmp_path, lead, head, tail):
    values = (b"\0" * (-len(lead + head) % 8) + b"\x89HDF\r\n\x1a\n" * 512)[:4096]
    (tmp_path / "bytes").write_bytes(lead + head + values + tail)
    assert_has(read(tmp_path / "bytes"), {"point": {"a": np.frombuffer(values, "u1")}})


def test_other_spellings_read_like_the_usual(tmp_path):
    def odd(file):
        group = by_hand.image(file, (1, 2, 3))
        group.attrs["Type"] = "ImageData "
        group.attrs["WholeExtent"] = np.float32([4, 6, -1, 0, 7, 7])
        del group.attrs["Direction"]
        group["PointData/flags"] = np.eye(2, 3, dtype=bool)[None]
        group["PointData/half"] = np.eye(2, 3, dtype="f2")
        group["PointData"].attrs["Scalars"] = "half"
        group["FieldData/scalar"], group["FieldData/fixed"] = 2.5, np.array([b"abc", b"d"])

    path = by_hand.write(tmp_path / "odd.h5", odd)
    point = {"flags": np.eye(2, 3, dtype="i1").ravel(), "half": np.eye(2, 3, dtype="f4").ravel()}
    field = {"scalar": np.float64([2.5]), "fixed": ["abc", "d"]}
    assert_has(read(path), {"point": point, "field": field})
    lib = library()
    reader = lib.reader_open(path)
    assert [query(reader, "ARRAY_ROLES", array) for array in (0, 1)] == [0, 1]
    assert [query(reader, "EXTENT", bound) for bound in range(6)] == [4, 6, -1, 0, 7, 7]
    lib.close(reader)


def replace(name, values):
    def change(group):
        del group[name]
        if values is not None:
            group[name] = values

    return change


def set_attribute(name, key, value):
    return lambda group: group[name].attrs.create(key, value)


def add_array(name, *arguments, **settings):
    return lambda group: group.create_dataset(f"PointData/{name}", *arguments, **settings)


def add_source(file, name):
    mappings = [(np.s_[:], h5py.VirtualSource(file, name, (6, 7)))]
    return lambda group: by_hand.add_virtual(group["PointData"], "a", (6, 7), mappings)


def spoil_chunk(group):
    group["PointData/p"].id.write_direct_chunk((2, 4, 5, 16), b"\x78\x9c" + bytes(20))


def make_vast(group):
    group.attrs["WholeExtent"] = [0, 9999] * 3
    del group["PointData/v"], group["CellData"]
    group.create_dataset("PointData/a", (10000,) * 3, "f8", chunks=(10,) * 3)


def make_circle(group):
    group.attrs["Type"] = "MultiBlockDataSet"
    group["Assembly/a/b"] = group.create_group("Assembly")


FAULTS = [
    ("image_steps", spoil_chunk, "part 2: point array 'p': /VTKHDF/PointData/p: "),
    ("image_steps", spoil_chunk, "the chunk at (2, 4, 5, 16): it is damaged"),
    ("image_steps", replace("Steps/PointDataOffsets/static", [0, 0, 1]), "1 rows, but 2 are"),
    ("image_steps", replace("Steps/FieldDataSizes/f", [[4, 1]] * 3), "3 columns, but 4 are"),
    ("image_steps", replace("Steps/Values", [1.0]), "Steps/Values: it has 1 rows, but 3"),
    ("image_steps", set_attribute("Steps", "NSteps", 2**30), "steps are beyond the reader's"),
    ("image_steps", set_attribute("Steps", "NSteps", np.nan), "'NSteps': it does not fit"),
    ("plane", replace("CellData/c", np.ones((6, 5))), "its shape (6, 5) does not fit the grid"),
    ("plane", set_attribute(".", "Spacing", [1, 2]), "'Spacing': it has 2 values, not 3"),
    ("plane", set_attribute(".", "Type", "Table"), "VTKHDF of type Table cannot be read"),
    ("plane", lambda group: group.file.move("VTKHDF", "other"), "lacks the group /VTKHDF"),
    ("plane", add_array("a", (6, 7), "c8"), "PointData/a: it holds neither numbers nor strings"),
    ("plane", add_array("a", (6, 7), "f4", compression="lzf"), "lacks its filter 32000 (lzf)"),
    ("plane", add_source("gone.h5", "a"), "gone.h5, which has some of its values, is missing"),
    ("plane", add_source(".", "/gone"), "PointData/a: /gone: HDF5 says"),
    ("plane", add_source(".", "/VTKHDF/PointData/a"), "or form a circle"),
    ("plane", replace("CellData/c", h5py.SoftLink("/gone")), "CellData/c: HDF5 says"),
    ("plane", make_vast, "never written"),
    ("plane", make_circle, "or includes itself"),
    ("partitions", replace("NumberOfCells", None), "lacks the dataset 'NumberOfCells'"),
    ("partitions", replace("NumberOfCells", [3, 0, -1, 5, 40]), "NumberOfCells: row 2 has -1"),
    ("partitions", replace("NumberOfCells", [3]), "NumberOfCells: it has 1 rows, but 2"),
    ("partitions", replace("CellData/c", np.ones(740)), "piece 4: /VTKHDF/CellData/c: it has 740"),
    ("partitions", replace("Offsets", 2 * np.arange(753)), "row 5 has 10, but a partition's"),
    ("partitions", replace("Connectivity", np.full(1496, 800)), "point id 800 is out of range"),
    ("static_mesh", replace("Steps/PointOffsets", None), "lacks the dataset 'PointOffsets'"),
    ("static_mesh", replace("Steps/NumberOfParts", [2, 2, 2**40]), "1099511627776 partitions"),
    ("amr", replace("Level1/AMRBox", [[0, 2**30] * 3]), "the size of box 0 overflows"),
    ("amr", replace("Level1/AMRBox", [[0, 1, 0, 1]]), "AMRBox: it has 4 columns, but 5"),
]


@pytest.mark.parametrize("name, change, words", FAULTS)
def test_a_bad_file_is_refused_with_its_place(folder, tmp_path, name, change, words):
    path = shutil.copy(folder / f"{name}.vtkhdf", tmp_path)
    with h5py.File(path, "r+") as file:
        change(file["VTKHDF"])
    message = run(COMMAND, "check", path, status=1, env={"HDF5_PLUGIN_PATH": str(tmp_path)}).stderr
    assert words in message.decode() and message.startswith(f"vtkpress: {path}: ".encode())
    assert b"HDF5-DIAG" not in message


def test_a_file_that_is_cut_short_is_refused(folder, tmp_path):
    (tmp_path / "a.vtkhdf").write_bytes((folder / "layouts.vtkhdf").read_bytes()[:-100])
    with pytest.raises(Failure, match="a.vtkhdf: HDF5 says: truncated file"):
        read(tmp_path / "a.vtkhdf")


def test_chunks_outside_the_box_are_not_needed(folder, tmp_path):
    path = shutil.copy(folder / "layouts.vtkhdf", tmp_path)
    with h5py.File(path, "r+") as file:
        dataset = file["VTKHDF/PointData/boxes"]
        expected = dataset[4:8, 5:10, 8:16]
        for corner in np.ndindex(3, 3, 3):
            if corner != (1, 1, 1):
                dataset.id.write_direct_chunk(tuple(np.multiply(corner, (4, 5, 8))), b"spoilt")
    lib = library()
    reader = lib.reader_open(path)
    for _ in range(3):
        found = read_box(lib, reader, "boxes", (4, 5, 8), np.zeros((4, 5, 8, 1), "f4"))
        assert found.tobytes() == expected.tobytes()
    lib.close(reader)


def test_a_static_mesh_is_checked_once_but_data_shared_otherwise_is_paid_for(tmp_path):
    def long_run(file):
        group = by_hand.root(file, "UnstructuredGrid")
        by_hand.add_static_mesh(group, [100000], 1)
        del group["Steps"]
        tables = ["PartOffsets", "PointOffsets", "CellOffsets", "ConnectivityIdOffsets"]
        by_hand.steps(group, 400, **dict.fromkeys(tables, [0] * 400), NumberOfParts=[1] * 400)

    def shared(file):
        points = by_hand.image(file, (100, 1000, 1000)).create_group("PointData")
        settings = {"chunks": (1, 1000, 1000), "compression": "gzip"}
        array = points.create_dataset("a", (100, 1000, 1000), "u1", **settings)
        array[0] = 1
        for k in range(1, 100):
            array.id.write_direct_chunk((k, 0, 0), array.id.read_direct_chunk((0, 0, 0))[1])
        for name in range(1000):
            points[str(name)] = array

    path = by_hand.write(tmp_path / "long.vtkhdf", long_run)
    for words in ["check", path], ["info", path], ["diff", path, path]:
        run(COMMAND, *words)
    path = by_hand.write(tmp_path / "shared.vtkhdf", shared)
    assert b"budget" in run(COMMAND, "check", path, status=1).stderr


def test_steps_that_differ_only_late_are_told_apart(folder, tmp_path):
    path = shutil.copy(folder / "static_mesh.vtkhdf", tmp_path)
    with h5py.File(path, "r+") as file:
        file["VTKHDF/Steps/PointDataOffsets/p"][2] = 12
    found = run(COMMAND, "diff", folder / "static_mesh.vtkhdf", path, status=1).stdout
    assert found.startswith(b"part 2: point array 'p': 12 of 12") and found.count(b"\n") == 1


@pytest.mark.parametrize("name", ["image_steps", "changing_mesh", "static_mesh", "amr"])
def test_steps_and_blocks_survive_conversion_to_xml(folder, tmp_path, name):
    path, xml = folder / f"{name}.vtkhdf", tmp_path / ("a.vthb" if name == "amr" else "a.pvd")
    run(COMMAND, "convert", path, xml)
    assert run(COMMAND, "diff", path, xml).stdout == b""


@pytest.mark.parametrize("codec", ["fast", "delta"])
@pytest.mark.parametrize("name", ["rectilinear_steps", "structured_steps", "static_mesh"])
def test_our_own_series_hold_what_they_were_given(folder, tmp_path, name, codec):
    path = folder / f"{name}.vtkhdf"
    run(COMMAND, "convert", path, tmp_path / "ours.vtkhdf", "--codec", codec)
    ours, theirs = read(tmp_path / "ours.vtkhdf"), read(path)
    for _, step in theirs["steps"]:
        del step["pieces"]
    assert_has(ours, theirs)


def test_a_block_without_a_type_is_empty_although_it_has_steps(tmp_path):
    def blocks(file):
        group = by_hand.root(file, "MultiBlockDataSet")
        mesh = by_hand.describe(group.create_group("a"), "UnstructuredGrid")
        by_hand.add_static_mesh(mesh, [1], 2)
        by_hand.steps(group.create_group("b"), 2)
        for name in "ab":
            group[f"Assembly/{name}"] = h5py.SoftLink(f"/VTKHDF/{name}")

    step = {"blocks": [["a", 0, {"pieces": [{}]}], ["b", 0, None]]}
    found = read(by_hand.write(tmp_path / "a.vtkhdf", blocks))
    assert_has(found, {"steps": [[0, step], [0.25, step]]})


def add_stored_bytes(lib, reader, totals):
    for array in range(query(reader, "ARRAY_COUNT")):
        name = query(reader, "ARRAY_NAME", array)
        totals[name] = totals.get(name, 0) + query(reader, "ARRAY_STORED_BYTES", array)
    has_parts = query(reader, "KIND") in ("Collection", "vtkMultiBlockDataSet")
    for part in range(query(reader, "PART_COUNT") * has_parts):
        if query(reader, "PART_FILE", part):
            add_stored_bytes(lib, lib.reader_open_part(reader, part), totals)
    lib.close(reader)
    return totals


@pytest.mark.parametrize("options", ["", "block-size=200"])
@pytest.mark.parametrize("name", ["moving points", "changing surface", "rectilinear", "amr"])
def test_the_stored_sizes_of_small_steps_add_up_to_those_in_hdf5(tmp_path, name, options):
    """The rows between the steps are unused, and must not get a part of the bytes."""
    lib, path, expected = library(options), tmp_path / "a.vtkhdf", {}
    write_run(Writer(lib), name, path)

    def add(path, item):
        key = path.rpartition("/")[2].replace("Points", "points")
        if key in ("velocity", "pressure", "probes", "points") and "Steps" not in path:
            expected[key] = expected.get(key, 0) + item.id.get_storage_size()

    with h5py.File(path) as file:
        file.visititems(add)
    totals = add_stored_bytes(lib, lib.reader_open(path), {})
    assert len(expected) >= 2
    assert {key: totals[key] for key in expected} == pytest.approx(expected, rel=0.03)
