"""VTKHDF files as a solver's own code would write them with HDF5, in many layouts."""
import zlib

import h5py
import numpy as np

random = np.random.default_rng(2)
SHAPE = (9, 14, 21)
GZIP = {"compression": "gzip", "shuffle": True}


def describe(group, kind, version=(2, 5), **attributes):
    group.attrs.update(Version=version, Type=np.bytes_(kind), **attributes)
    return group


def root(file, kind, **attributes):
    return describe(file.create_group("VTKHDF", track_order=True), kind, **attributes)


def image(file, shape=SHAPE):
    extent = [bound for length in shape[::-1] for bound in (0, length - 1)]
    grid = {"Origin": [1.0, 2, 3], "Spacing": [0.5, 1, 2], "Direction": np.eye(3).ravel()}
    return root(file, "ImageData", WholeExtent=extent, **grid)


def noise(shape, kind="f4"):
    return (100 * random.random(shape)).astype(kind)


def steps(group, count, **tables):
    made = group.require_group("Steps")
    made.attrs["NSteps"] = count
    made["Values"] = np.arange(count) / 4
    for name, table in tables.items():
        made[name.replace("__", "/")] = table
    return made


def add_virtual(group, name, shape, mappings, kind="f4"):
    layout = h5py.VirtualLayout(shape, kind)
    for place, source in mappings:
        layout[place] = source
    group.create_virtual_dataset(name, layout, fillvalue=-7)


def layouts(file):
    points = image(file).create_group("PointData")
    for name, kind, tail, settings in [
        ("contiguous", "f8", (), {}),
        ("contiguous big-endian", ">i4", (2,), {}),
        ("plain chunks", "u2", (), {"chunks": (4, 5, 6)}),
        ("slabs", "f8", (3,), {"chunks": (2, 14, 21, 3), **GZIP}),
        ("boxes", "f4", (), {"chunks": (4, 5, 8), **GZIP}),
        ("one chunk", "i8", (), {"chunks": SHAPE, "compression": "gzip"}),
        ("bytes", "i1", (), {"chunks": (1, 3, 21), **GZIP}),
        ("components apart", "f4", (3,), {"chunks": (3, 4, 16, 1), **GZIP}),
        ("components in pairs", ">f8", (5,), {"chunks": (9, 2, 3, 2), **GZIP}),
        ("long tuples", "u4", (20,), {"chunks": (2, 9, 4, 9), "compression": "gzip"}),
        ("only shuffled", "i2", (), {"chunks": (5, 5, 5), "shuffle": True}),
        ("checksums", "f4", (), {"chunks": (4, 5, 8), "fletcher32": True, **GZIP}),
        ("scaled", "i4", (), {"chunks": (4, 5, 8), "scaleoffset": 0}),
    ]:
        points.create_dataset(name, data=noise(SHAPE + tail, kind), **settings)
    holes = points.create_dataset("holes", SHAPE, "f4", chunks=(4, 5, 8), fillvalue=3, **GZIP)
    holes[2:6, 6:, :9] = noise((4, 8, 9))
    points.create_dataset("unwritten", SHAPE, "f8", fillvalue=2)
    skipped = points.create_dataset("skipped", data=noise(SHAPE), chunks=(2, 14, 21), **GZIP)
    plain = noise((2, 14, 21 * 4), "u1").tobytes()  # In any order, these bytes make no NaN.
    skipped.id.write_direct_chunk((0, 0, 0), zlib.compress(plain), filter_mask=1)
    skipped.id.write_direct_chunk((2, 0, 0), plain, filter_mask=2)
    skipped.id.write_direct_chunk((4, 0, 0), plain, filter_mask=3)
    file["VTKHDF"].create_dataset("CellData/c", data=noise((8, 13, 20)), chunks=(3, 3, 3), **GZIP)
    file["VTKHDF/FieldData/table"] = noise((4, 2))
    file["VTKHDF/FieldData/notes"] = np.array([b"a", b"two words"], h5py.string_dtype("ascii"))


def virtual(file):
    points, count = image(file).create_group("PointData"), iter(range(99))

    def source(shape, kind="f4", holder=file):
        made = holder.create_dataset(f"source{next(count)}", data=noise(shape, kind), **GZIP)
        place = "." if holder is file else holder.filename.rsplit("/")[-1]
        return h5py.VirtualSource(place, made.name, shape, kind)

    part = np.s_
    with h5py.File(file.filename + ".data", "w") as other:
        slices = [(part[k], source((14, 21), holder=other)) for k in range(9)]
        other["linked"] = noise(SHAPE)
    add_virtual(points, "slices", SHAPE, slices)
    points["linked"] = h5py.ExternalLink(file.filename.rsplit("/")[-1] + ".data", "linked")
    halves = [(part[..., :12], source((9, 14, 12))), (part[..., 10:], source((9, 14, 11), "i2"))]
    add_virtual(points, "overlap", SHAPE, halves)
    add_virtual(points, "inner", SHAPE, [(part[:], source((3, 12, 20, 30))[1, 2:11, 3:17, 4:25])])
    ends = [(part[:3], source((3, 14, 21))), (part[5], source((14, 21)))]
    add_virtual(points, "gap", SHAPE, ends)
    add_virtual(points, "reshaped", SHAPE, [(part[:], source((9 * 14 * 21,)))])
    strides = [(part[0::2], source((5, 14, 21))), (part[1::2], source((4, 14, 21)))]
    add_virtual(points, "strided", SHAPE, strides)
    add_virtual(points, "joined", SHAPE + (2,), [(part[..., c], source(SHAPE)) for c in (0, 1)])
    nested = h5py.VirtualSource(".", "/VTKHDF/PointData/slices", SHAPE)
    add_virtual(points, "nested", SHAPE, [(part[:4], nested[5:]), (part[4:], nested[:5])])


def plane(file):
    group = image(file, (1, 6, 7))
    group["PointData/v"], group["CellData/c"] = noise((6, 7, 3)), noise((5, 6))


def image_steps(file):
    group = image(file)
    group.create_dataset("PointData/p", data=noise((3, *SHAPE)), chunks=(2, 4, 5, 8), **GZIP)
    group["PointData/static"], group["CellData/c"] = noise((1, *SHAPE, 2)), noise((3, 8, 13, 20))
    group["FieldData/f"] = noise((7, 3))
    sizes = [[3, 1], [2, 4], [3, 2]]
    tables = {"FieldDataOffsets__f": [0, 1, 5], "FieldDataSizes__f": sizes}
    steps(group, 3, PointDataOffsets__static=[0, 0, 0], **tables)


def rectilinear_steps(file):
    group = root(file, "RectilinearGrid", Dimensions=[4, 3, 2])
    for axis, length in zip("XYZ", [8, 3, 2]):
        group[f"{axis}Coordinates"] = np.cumsum(noise(length))
    group["PointData/p"] = noise((2, 2, 3, 4))
    steps(group, 2, XCoordinatesOffsets=[0, 4])


def structured_steps(file):
    group = root(file, "StructuredGrid", Dimensions=[4, 3, 2])
    group["Points"], group["CellData/c"] = noise((2, 2, 3, 4, 3)), noise((3, 1, 2, 3))
    steps(group, 3, PointOffsets=[0, 0, 1])


def add_lines(group, counts, **settings):
    """Each partition has so many lines, and one point more."""
    group["NumberOfCells"], group["NumberOfConnectivityIds"] = counts, 2 * np.int32(counts)
    offsets = np.concatenate([2 * np.arange(count + 1) for count in counts])
    ids = np.concatenate([np.arange(1, 2 * count + 1) // 2 for count in counts])
    group.create_dataset("Offsets", data=offsets, **settings)
    group.create_dataset("Connectivity", data=np.int32(ids), **settings)


def add_mesh(group, counts, **settings):
    points = [count + (count > 0) for count in counts]
    group["NumberOfPoints"], group["Types"] = points, np.full(sum(counts), 3, "u1")
    group.create_dataset("Points", data=noise((sum(points), 3)), **settings)
    add_lines(group, counts, **settings)
    return sum(points), sum(counts)


def partitions(file):
    group = root(file, "UnstructuredGrid", version=(1, 0))
    points, cells = add_mesh(group, [3, 0, 700, 5, 40], **GZIP)
    group.create_dataset("PointData/v", data=noise((points, 3)), chunks=(100, 1), **GZIP)
    group["CellData/c"] = noise(cells, ">f8")
    group["CellData/c"].attrs["Attribute"] = np.bytes_("Scalars")


def add_static_mesh(group, counts, count):
    points, cells = add_mesh(group, counts, **GZIP)
    group.create_dataset("PointData/p", data=noise(count * points), **GZIP)
    group["CellData/constant"] = noise(cells)
    tables = ["PartOffsets", "PointOffsets", "CellOffsets", "ConnectivityIdOffsets"]
    return steps(
        group,
        count,
        **dict.fromkeys(tables, [0] * count),
        NumberOfParts=[len(counts)] * count,
        PointDataOffsets__p=points * np.arange(count),
    )


def static_mesh(file):
    add_static_mesh(root(file, "UnstructuredGrid"), [4, 6], 3)


def changing_mesh(file):
    """It leaves out all the tables that it may."""
    group = root(file, "UnstructuredGrid")
    points, cells = add_mesh(group, [4, 6, 2, 9])
    group["PointData/p"], group["CellData/c"] = noise(points), noise(cells)
    offsets = {"CellOffsets": [0, 10], "ConnectivityIdOffsets": [0, 20]}
    steps(group, 2, PartOffsets=[0, 2], PointOffsets=[0, 12], **offsets)


def add_amr(file, version, boxes):
    group = root(file, "OverlappingAMR", version=version, Origin=[1.0, 2, 3])
    for level, level_boxes in enumerate(boxes):
        made = group.create_group(f"Level{level}")
        made.attrs["Spacing"], made["AMRBox"] = [0.5**level] * 3, level_boxes
        sides = np.diff(np.reshape(level_boxes, (-1, 3, 2)))[..., 0] + 1
        cells, points = sides.prod(1).sum(), (sides + 1).prod(1).sum()
        made.create_dataset("CellData/c", data=noise((cells, 2)), chunks=(10, 2), **GZIP)
        made["PointData/p"] = noise(points)
        made.create_group("FieldData")
    return group


def amr(file):
    add_amr(file, (1, 0), [[[0, 4, 0, 3, 0, 2]], [[0, 3, 2, 5, 0, 1], [6, 9, 0, 1, 2, 5]]])


def amr_steps(file, version=(2, 3), ending="s"):
    boxes = [[0, 1, 0, 1, 0, 1], [0, 1, 0, 1, 0, 1], [2, 4, 0, 1, 0, 1]]
    level = steps(add_amr(file, version, [boxes]), 2).create_group("Level0")
    level["NumberOfAMRBox" + "es" * len(ending)], level[f"AMRBoxOffset{ending}"] = [1, 2], [0, 1]
    level[f"CellDataOffset{ending}/c"], level[f"PointDataOffset{ending}/p"] = [0, 8], [0, 27]
    level.create_group(f"FieldDataOffset{ending}")


def old_amr_steps(file):
    amr_steps(file, (2, 2), "")


MAKERS = [
    layouts,
    virtual,
    plane,
    image_steps,
    rectilinear_steps,
    structured_steps,
    partitions,
    static_mesh,
    changing_mesh,
    amr,
    amr_steps,
    old_amr_steps,
]


def write(path, maker, **settings):
    with h5py.File(path, "w", **settings) as file:
        maker(file)
    return path


def write_all(folder):
    for maker in MAKERS:
        write(folder / f"{maker.__name__}.vtkhdf", maker)
    write(folder / "newest.vtkhdf", layouts, libver="latest")
    write(folder / "user_block.vtkhdf", layouts, userblock_size=2048)
