"""Run by a VTK's own Python.

write FOLDER      writes every form of legacy file, and a .vthb, into the folder
read OUT FILE...  pickles what VTK finds in each legacy file, as dump.py does for other formats
levels FILE       prints the boxes of a .vthb as JSON, with their point array p"""
import json
import pickle
import sys

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkIOLegacy, vtkIOXML

from dump import describe

TYPES = "Char SignedChar UnsignedChar Short UnsignedShort Int UnsignedInt Long UnsignedLong"
TYPES += " LongLong UnsignedLongLong IdType Float Double"
TETRAHEDRON = [4, 3, 5, 1, 2, 3, 5, 1, 3, 3, 5, 2, 3, 3, 1, 2, 3]


def array(kind, name, tuples, components=1):
    made = getattr(core, f"vtk{kind}Array")()
    made.SetName(name)
    made.SetNumberOfComponents(components)
    made.SetNumberOfTuples(tuples)
    for i in range(tuples * components):
        value = (i * 37 + len(name)) % 101 - (0 if "Unsigned" in kind else 50)
        value = value / 7 * 10.0 ** (i % 9 - 4) if kind in ("Float", "Double") else value
        if kind == "String":
            made.SetValue(i, ["", "a b", "100%", "é" * 40, "x\ny", "SCALARS"][i % 6])
        else:
            value = value % 2 if kind == "Bit" else value
            made.SetComponent(i // components, i % components, value)
    return made


def add_arrays(data, tuples, has_colours):
    scalars = array(*(["UnsignedChar", "colours"] if has_colours else ["Float", "a b"]), tuples, 3)
    data.SetScalars(scalars)
    if not has_colours:
        table = core.vtkLookupTable()
        table.SetNumberOfTableValues(3)
        table.Build()
        scalars.SetLookupTable(table)
    data.SetVectors(array("Double", "velocity", tuples, 3))
    data.GetVectors().SetComponentName(1, "along y")
    data.GetVectors().GetRange(-1)
    data.GetVectors().GetInformation().Set(scalars.UNITS_LABEL(), "m s")
    data.SetNormals(array("Float", "normals", tuples, 3))
    data.SetTCoords(array("Float", "uv", tuples, 2))
    data.SetTensors(array("Float", "stress", tuples, 6 if has_colours else 9))
    data.SetGlobalIds(array("IdType", "ids", tuples))
    data.SetPedigreeIds(array("String" if has_colours else "Int", "parents", tuples))
    for number, kind in enumerate(TYPES.split()):
        data.AddArray(array(kind, kind, tuples, 1 + number % 3))
    data.AddArray(array("Bit", "bits", tuples))
    data.AddArray(array("String", "NAME", tuples))
    data.AddArray(array("Int", "12", tuples))


def with_points(dataset, count):
    points = core.vtkPoints()
    points.SetData(array("Float", "", count, 3))
    dataset.SetPoints(points)
    return dataset


def id_list(ids):
    made = core.vtkIdList()
    for number in ids:
        made.InsertNextId(number)
    return made


def mesh(cells, kind=model.vtkUnstructuredGrid):
    made = with_points(kind(), 30)
    made.Allocate(len(cells))
    for cell_type, ids in cells:
        made.InsertNextCell(cell_type, id_list(ids))
    return made


def datasets():
    image, flat, axes = model.vtkImageData(), model.vtkImageData(), model.vtkRectilinearGrid()
    grid = with_points(model.vtkStructuredGrid(), 24)
    for structured in image, axes, grid:
        structured.SetExtent(1, 4, -1, 1, 0, 1)
    image.SetOrigin(0.5, -1e-7, 3e20)
    image.SetSpacing(0.25, 2, 1e-3)
    flat.SetDimensions(40, 1, 30)
    axes.SetXCoordinates(array("Float", "", 4))
    axes.SetYCoordinates(array("Double", "", 3))
    axes.SetZCoordinates(array("Int", "", 2))
    mixed = [(1, [7]), (12, range(8)), (5, [3, 2, 1]), (2, range(30)), (72, range(27))]
    surface = [(1, [0]), (2, [1, 2]), (4, [3, 4, 5]), (5, [0, 1, 2]), (7, range(6)), (6, range(5))]
    return {
        "image": image,
        "flat": flat,
        "axes": axes,
        "grid": grid,
        "mixed": mesh(mixed),
        "tetrahedra": mesh([(10, [i % 27, i % 27 + 1, 28, 29]) for i in range(900)]),
        "polyhedra": mesh([(3, [9, 8]), (42, TETRAHEDRON), (10, range(4)), (42, TETRAHEDRON)]),
        "surface": mesh(surface, model.vtkPolyData),
        "cloud": mesh([], model.vtkPolyData),
        "nothing": model.vtkUnstructuredGrid(),
    }


def write_amr(path):
    amr = model.vtkOverlappingAMR()
    try:
        amr.Initialize([1, 2])
    except TypeError:
        amr.Initialize(2, [1, 2])
    amr.SetOrigin([0, 0, 0])
    for level, index in (0, 0), (1, 0), (1, 1):
        box, spacing = model.vtkUniformGrid(), [1 / (1 + level)] * 3
        box.SetDimensions(3, 3, 3)
        box.SetSpacing(spacing)
        box.SetOrigin(index, 0, 0)
        box.GetCellData().AddArray(array("Short", "n" * (1 + level + index), 8))
        amr.SetSpacing(level, spacing)
        amr.SetAMRBox(level, index, model.vtkAMRBox([2 * index, 0, 0], [2 * index + 1, 1, 1]))
        amr.SetDataSet(level, index, box)
    writer = vtkIOXML.vtkXMLUniformGridAMRWriter()
    writer.SetInputData(amr)
    writer.SetFileName(path)
    writer.Write()


def write(folder):
    writers = {"vtkImageData": "vtkStructuredPoints"}
    for version in 42, 51:
        for name, dataset in datasets().items():
            if dataset.GetNumberOfPoints():
                add_arrays(dataset.GetPointData(), dataset.GetNumberOfPoints(), version == 42)
            if dataset.GetNumberOfCells():
                add_arrays(dataset.GetCellData(), dataset.GetNumberOfCells(), version == 51)
            for kind, tuples in ("Double", 1), ("String", 7), ("Short", 0):
                dataset.GetFieldData().AddArray(array(kind, f"field {kind}", tuples))
            kind = dataset.GetClassName()
            writer = getattr(vtkIOLegacy, writers.get(kind, kind) + "Writer")()
            writer.SetInputData(dataset)
            writer.SetFileVersion(version)
            if hasattr(writer, "SetWriteExtent"):
                writer.SetWriteExtent(version == 51)
            for form, file_type in ("ascii", 1), ("binary", 2):
                writer.SetFileType(file_type)
                writer.SetFileName(f"{folder}/{name}-{version}-{form}.vtk")
                writer.Write()
    write_amr(f"{folder}/levels.vthb")


def read(out, *paths):
    found, window = [], core.vtkStringOutputWindow()
    core.vtkOutputWindow.SetInstance(window)
    for path in paths:
        reader = vtkIOLegacy.vtkDataSetReader()
        for section in "Scalars Vectors Normals Tensors ColorScalars TCoords Fields".split():
            getattr(reader, f"ReadAll{section}On")()
        reader.SetFileName(path)
        reader.Update()
        assert "ERROR" not in window.GetOutput(), (path, window.GetOutput())
        found.append(describe(reader.GetOutput()))
    with open(out, "wb") as file:
        pickle.dump(found, file, protocol=4)


def levels(path):
    reader = vtkIOXML.vtkXMLUniformGridAMRReader()
    reader.SetFileName(path)
    reader.SetMaximumLevelsToReadByDefault(0)
    reader.Update()
    amr, found = reader.GetOutputDataObject(0), []
    for level in range(amr.GetNumberOfLevels()):
        found.append([])
        for index in range(amr.GetNumberOfBlocks(level)):
            image, cells = amr.GetDataSetAsImageData(level, index), [0] * 6
            amr.GetAMRBox(level, index).GetDimensions(cells)
            p = image.GetPointData().GetArray("p")
            values = [p.GetValue(i) for i in range(p.GetNumberOfValues())]
            found[-1].append({"cells": cells, "corner": image.GetBounds()[::2], "p": values})
    print(json.dumps(found))


if __name__ == "__main__":
    {"write": write, "read": read, "levels": levels}[sys.argv[1]](*sys.argv[2:])
