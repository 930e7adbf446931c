"""VTK XML files put together as text, in forms that no writer at hand would give."""
import base64
import struct
import zlib
from pathlib import Path

import numpy as np

from environment import COMMAND, run


def tool(*words, status=0, **arguments):
    result = run(COMMAND, *words, status=status, **arguments)
    return (result.stdout + result.stderr).decode()


def extracted(path, name, dtype):
    return np.frombuffer(run(COMMAND, "extract", path, name, "-").stdout, dtype).tolist()


def array(name, type_name, text="", more="", form="ascii"):
    return f'<DataArray type="{type_name}" Name="{name}" format="{form}" {more}>{text}</DataArray>'


def appended(name, type_name, offset, more=""):
    return array(name, type_name, "", f'offset="{offset}" {more}', "appended")


def inline(name, type_name, stored, more=""):
    return array(name, type_name, base64.b64encode(stored).decode(), more, "binary")


def compressed(data, block=1 << 20):
    """Gives the header and the blocks. Blocks that repeat are compressed only once."""
    pieces = [bytes(data[at : at + block]) for at in range(0, len(data), block)]
    known = {piece: zlib.compress(piece) for piece in set(pieces)}
    blocks = [known[piece] for piece in pieces]
    words = [len(blocks), block, len(data) % block, *map(len, blocks)]
    return struct.pack(f"<{len(words)}I", *words) + b"".join(blocks)


ZLIB = 'compressor="vtkZLibDataCompressor"'


def save(path, kind, body, attributes="", root="", data=None, encoding="raw"):
    text = (
        f'<?xml version="1.0"?>\n<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" '
        f"{root}>\n<{kind} {attributes}>{body}</{kind}>\n"
    ).encode()
    if data is not None:
        text += f'<AppendedData encoding="{encoding}">\n_'.encode() + data + b"\n</AppendedData>\n"
    Path(path).write_bytes(text + b"</VTKFile>\n")
    return Path(path).absolute()


def save_row(path, points, arrays, **arguments):
    extent = f'"0 {points - 1} 0 0 0 0"'
    piece = f"<Piece Extent={extent}><PointData>{arrays}</PointData></Piece>"
    return save(path, "ImageData", piece, f"WholeExtent={extent}", **arguments)


def save_collection(path, files):
    steps = (f'<DataSet timestep="{time}" file="{file}"/>' for time, file in enumerate(files))
    return save(path, "Collection", "".join(steps))


THREE = 'NumberOfComponents="3"'
POINTS = f'<Points>{array("Points", "Float64", "0 0 0 1 0 0 0 1 0 0 0 1", THREE)}</Points>'


def cells(connectivity="0 1 2 1 3 2", offsets="3 6", types="5 5", more="", faces=""):
    return (
        f'<Cells>{array("connectivity", "Int32", connectivity, more)}'
        f'{array("offsets", "Int32", offsets, more)}{array("types", "UInt8", types, more)}'
        f"{faces}</Cells>"
    )


def save_mesh(path, contents, cell_count=2, **arguments):
    """The mesh has four points."""
    piece = f'<Piece NumberOfPoints="4" NumberOfCells="{cell_count}">{contents}</Piece>'
    return save(path, "UnstructuredGrid", piece, **arguments)
