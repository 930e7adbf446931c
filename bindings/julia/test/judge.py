"""Tells the Julia tests what VTK and h5py find in files, and writes files for them with VTK.

Each line of the input is a command and a path. The answer is TOML, and ends with a line "end"."""
import json
import sys
import xml.etree.ElementTree as ElementTree

import h5py
import numpy
from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

MESSAGES = vtkCommonCore.vtkStringOutputWindow()
vtkCommonCore.vtkOutputWindow.SetInstance(MESSAGES)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def describe_array(array):
    components = array.GetNumberOfComponents()
    if array.IsA("vtkStringArray"):
        kind, values = "string", [array.GetValue(i) for i in range(array.GetNumberOfValues())]
    else:
        numbers = vtk_to_numpy(array)
        kind, values = numbers.dtype.name, numbers.ravel().tolist()
    names = [array.GetComponentName(i) or "" for i in range(components)]
    return {"type": kind, "components": components, "values": values, "names": names}


def describe_place(data):
    arrays = [data.GetAbstractArray(i) for i in range(data.GetNumberOfArrays())]
    return {array.GetName(): describe_array(array) for array in arrays}


def describe_roles(data):
    active = {data.GetAttributeTypeAsString(i): data.GetAbstractAttribute(i) for i in range(10)}
    return {role: array.GetName() for role, array in active.items() if array}


def ids_of(cell):
    return [cell.GetPointId(i) + 1 for i in range(cell.GetNumberOfPoints())]


def describe_cell(cell):
    faces = range(cell.GetNumberOfFaces() if cell.IsA("vtkPolyhedron") else 0)
    return {
        "type": cell.GetCellType(),
        "ids": ids_of(cell),
        "faces": [ids_of(cell.GetFace(i)) for i in faces],
    }


def describe(dataset):
    if dataset is None:
        return {"kind": "empty"}
    facts = {"kind": dataset.GetClassName()}
    if dataset.IsA("vtkMultiBlockDataSet"):
        blocks = range(dataset.GetNumberOfBlocks())
        names = [dataset.GetMetaData(i).Get(dataset.NAME()) or "" for i in blocks]
        return facts | {"names": names, "blocks": [describe(dataset.GetBlock(i)) for i in blocks]}
    if hasattr(dataset, "GetExtent"):
        facts["extent"] = dataset.GetExtent()
    else:
        cells = range(dataset.GetNumberOfCells())
        facts["cells"] = [describe_cell(dataset.GetCell(i)) for i in cells]
    return facts | {
        "points": [x for i in range(dataset.GetNumberOfPoints()) for x in dataset.GetPoint(i)],
        "point": describe_place(dataset.GetPointData()),
        "cell": describe_place(dataset.GetCellData()),
        "field": describe_place(dataset.GetFieldData()),
        "point_roles": describe_roles(dataset.GetPointData()),
        "cell_roles": describe_roles(dataset.GetCellData()),
    }


def read(path):
    if path.endswith(".pvd"):
        steps = ElementTree.parse(path).findall("Collection/DataSet")
        times = [float(step.get("timestep")) for step in steps]
        return {"times": times, "files": [step.get("file") for step in steps]}
    if path.endswith(".series"):
        with open(path) as file:
            steps = json.load(file)["files"]
        return {"times": [s["time"] for s in steps], "files": [s["name"] for s in steps]}
    if path.endswith(".vtkhdf"):
        with h5py.File(path) as file:
            names = []
            file["VTKHDF"].visit(names.append)
            items = {name: file["VTKHDF"][name] for name in names}
            return {n: x[()].ravel().tolist() for n, x in items.items() if hasattr(x, "shape")}
    reader = vtkIOXML.vtkXMLGenericDataObjectReader()
    reader.SetFileName(path)
    reader.Update()
    return describe(reader.GetOutputDataObject(0))


def write(path):
    """Writes an image of 5 x 4 x 3 points, whose arrays count up."""
    image = vtkCommonDataModel.vtkImageData()
    image.SetExtent(2, 6, 0, 3, -1, 1)
    image.SetSpacing(0.5, 1, 2)
    flags = vtkCommonCore.vtkBitArray()
    for i in range(60):
        flags.InsertNextValue(i % 3 == 0)
    vectors = numpy_to_vtk(numpy.arange(1.0, 181).reshape(60, 3), deep=True)
    labels = numpy_to_vtk(numpy.arange(1, 25, dtype=numpy.int16), deep=True)
    for data, name, array in [
        (image.GetPointData(), "flags", flags),
        (image.GetPointData(), "vectors", vectors),
        (image.GetCellData(), "labels", labels),
    ]:
        array.SetName(name)
        data.AddArray(array)
    is_legacy = path.endswith(".vtk")
    writer = vtkIOLegacy.vtkDataSetWriter() if is_legacy else vtkIOXML.vtkXMLImageDataWriter()
    writer.SetInputData(image)
    writer.SetFileName(path)
    return {"status": writer.Write()}


def cell_type(name):
    return {"id": getattr(vtkCommonDataModel, name)}


for line in sys.stdin:
    command, argument = line.rstrip("\n").split(" ", 1)
    earlier = len(MESSAGES.GetOutput())
    try:
        answer = {"read": read, "write": write, "cell_type": cell_type}[command](argument)
        complaint = MESSAGES.GetOutput()[earlier:]
    except Exception as error:
        answer, complaint = {}, repr(error)
    print(f"answer = {toml(answer)}\ncomplaint = {toml(complaint)}\nend", flush=True)
