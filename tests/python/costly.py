"""Small files that ask for much work. Each function makes one in the current folder."""
import numpy as np

from by_hand import THREE, ZLIB, appended, array, compressed, save, save_collection, save_row

SIZE = 64 << 20


def zeros(size=SIZE):
    return {"root": ZLIB, "data": compressed(bytes(size))}


def slabs(n=400, step=1):
    """With a step of 2, only the slabs along z cover the image, and each comes in two parts."""
    values = f'<PointData>{appended("p", "UInt8", 0)}</PointData>'
    extents = []
    for axis in range(3):
        for at in range(0, n - 1, step if axis < 2 else 1):
            is_whole = axis < 2 or step == 1
            for low, high in [(0, n - 1)] if is_whole else [(0, n // 2), (n // 2, n - 1)]:
                extents.append([low, high, 0, n - 1, 0, n - 1])
                extents[-1][2 * axis : 2 * axis + 2] = at, at + 1
    pieces = (f'<Piece Extent="{" ".join(map(str, e))}">{values}</Piece>' for e in extents)
    return save("slabs.vti", "ImageData", "".join(pieces), **zeros(2 * n * n))


def slabs_that_cross():
    return slabs(2000, 2)


def cloud(points):
    values = f'<PointData>{appended("p", "Float32", 0, THREE)}</PointData>'
    geometry = f'<Points>{appended("Points", "Float32", 0, THREE)}</Points>'
    return f'<Piece NumberOfPoints="{points}">{values}{geometry}</Piece>'


def pieces_share_an_offset():
    return save("pieces.vtu", "UnstructuredGrid", 40 * cloud(SIZE // 12), **zeros())


def arrays_share_an_offset():
    arrays = "".join(appended(f"a{i}", "UInt8", 0) for i in range(3000))
    return save_row("arrays.vti", SIZE, arrays, **zeros())


def one_name_shares_an_offset():
    return save_row("name.vti", SIZE, 3000 * appended("a", "UInt8", 0), **zeros())


def arrays_overlap():
    """Each header lies within the data of the arrays before it."""
    size, count = 1 << 20, 20000
    data = np.arange(size - 4, -1, -4, dtype="<u4").tobytes()
    arrays = "".join(appended(f"a{i}", "UInt8", 4 * i) for i in range(count))
    return save_row("overlap.vti", size - 4 * count, arrays, data=data)


def save_index(path, files):
    declared = f'<PPointData><PDataArray type="Float32" Name="p" {THREE}/></PPointData>'
    pieces = "".join(f'<Piece Source="{file}"/>' for file in files)
    return save(path, "PUnstructuredGrid", declared + pieces)


def save_piece():
    return save("piece.vtu", "UnstructuredGrid", cloud(SIZE // 12), **zeros()).name


def piece_listed_again():
    return save_index("again.pvtu", 5000 * [save_piece()])


def piece_in_many_indexes():
    piece = save_piece()
    return save_collection("many.pvd", [save_index(f"{i}.pvtu", [piece]).name for i in range(500)])


def step_listed_again():
    piece = save_piece()
    return save_collection("again.pvd", ["./" * (i % 50) + piece for i in range(5000)])


def empty_pieces():
    arrays = "".join(array(f"a{i}", "Int8", "1") for i in range(30000))
    first = f'<Piece NumberOfPoints="1"><PointData>{arrays}</PointData></Piece>'
    return save("empty.vtu", "UnstructuredGrid", first + 100000 * '<Piece NumberOfPoints="0"/>')


def one_name_again():
    return save_row("name.vti", 1, 200000 * array("a", "Float32", "1"))


def many_components(count=500_000_000):
    arrays = appended("a", "UInt8", 0, f'NumberOfComponents="{count}"')
    return save_row("wide.vti", 1, arrays, **zeros(count))


def in_two_pieces(path, values):
    """The values go by z, y, x and component, and each piece has one x."""
    depth, height, _, components = values.shape
    pieces, data = "", b""
    for x in range(2):
        tag = appended("a", "Float64", len(data), f'NumberOfComponents="{components}"')
        extent = f"{x} {x} 0 {height - 1} 0 {depth - 1}"
        pieces += f'<Piece Extent="{extent}"><PointData>{tag}</PointData></Piece>'
        data += compressed(values[:, :, x].tobytes())
    return save(path, "ImageData", pieces, root=ZLIB, data=data)


def named_components():
    names = " ".join(f'ComponentName{i}="c{i}"' for i in range(50000))
    arrays = appended("a", "UInt8", 0, f'NumberOfComponents="50000" {names}')
    return save_row("named.vti", 1, arrays, **zeros(50000))


def long_comment():
    return save_row("comment.vti", 1, f"<!--{'x' * 40_000_000}-->" + array("a", "Int8", "7"))


def polyhedra(count, layout="old", is_shuffled=False):
    """All are one tetrahedron, so that the file is small. Its faces may be listed far apart."""
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])
    ends = np.arange(1, count + 1)
    arrays = {
        "connectivity": np.tile(np.arange(4), count),
        "offsets": 4 * ends,
        "types": np.full(count, 42, "uint8"),
    }
    if layout == "old":
        arrays["faces"] = np.tile([4, *np.insert(faces, 0, 3, axis=1).flat], count)
        arrays["faceoffsets"] = 17 * ends
    else:
        order = np.arange(4 * count).reshape(count, 4)
        if is_shuffled:
            order[::2] = order[::2][::-1].copy()
        arrays["face_connectivity"] = np.tile(faces.ravel(), count)
        arrays["face_offsets"] = 3 * np.arange(1, 4 * count + 1)
        arrays["polyhedron_to_faces"] = order.ravel()
        arrays["polyhedron_offsets"] = 4 * ends
    tags, data = "", b""
    for name, values in arrays.items():
        tags += appended(name, "UInt8" if name == "types" else "Int64", len(data))
        data += compressed(values.data.cast("B"), 17 * 8 << 12)
    points = array("Points", "Float32", "0 0 0 1 0 0 0 1 0 0 0 1", THREE)
    piece = (
        f'<Piece NumberOfPoints="4" NumberOfCells="{count}"><Points>{points}</Points>'
        f"<Cells>{tags}</Cells></Piece>"
    )
    return save("polyhedra.vtu", "UnstructuredGrid", piece, root=ZLIB, data=data)
