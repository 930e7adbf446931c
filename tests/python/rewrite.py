"""Run by a reader's own Python: rewrite.py FOLDER FILE... has VTK write each file in many forms."""
import itertools
import os
import sys

from vtkmodules import vtkIOXML
from vtkmodules.vtkCommonCore import vtkBitArray


def forms():
    yield "Ascii", False, "None", "UInt32", "LittleEndian"
    for (mode, encoded), *rest in itertools.product(
        [("Binary", False), ("Appended", False), ("Appended", True)],
        ["None", "ZLib", "LZ4", "LZMA"],
        ["UInt32", "UInt64"],
        ["LittleEndian", "BigEndian"],
    ):
        yield (mode, encoded, *rest)


def rewrite(path, folder):
    reader = vtkIOXML.vtkXMLGenericDataObjectReader()
    reader.SetFileName(path)
    reader.Update()
    data, bits = reader.GetOutput(), vtkBitArray()
    bits.SetName("bits")
    for point in range(data.GetNumberOfPoints()):
        bits.InsertNextValue(point % 3 == 0)
    data.GetPointData().AddArray(bits)
    for number, (mode, encoded, compressor, header, order) in enumerate(forms()):
        writer = getattr(vtkIOXML, f"vtkXML{data.GetClassName()[3:]}Writer")()
        for setting in [
            f"DataModeTo{mode}",
            f"CompressorTypeTo{compressor}",
            f"HeaderTypeTo{header}",
            f"ByteOrderTo{order}",
        ]:
            getattr(writer, "Set" + setting)()
        writer.SetEncodeAppendedData(encoded)
        writer.SetBlockSize(64)
        writer.SetInputData(data)
        writer.SetFileName(os.path.join(folder, f"{number}-{os.path.basename(path)}"))
        writer.Write()


if __name__ == "__main__":
    for source in sys.argv[2:]:
        rewrite(source, sys.argv[1])
