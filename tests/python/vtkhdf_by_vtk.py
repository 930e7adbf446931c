"""Run by the Python of a recent VTK: vtkhdf_by_vtk.py FOLDER OUT.

It has vtkHDFWriter add its own files to the folder. Then it reads every VTKHDF file there, and
pickles what it finds in the form that contents() of test_vtkhdf_reading.py gives."""
import pickle
import signal
import sys
from pathlib import Path

import numpy as np
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkPoints, vtkStringArray
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOHDF import vtkHDFReader, vtkHDFWriter

from dump import listed, plain, values

ALARM_SECONDS = 40  # The writer never returns from some inputs, such as steps of a flat image.
TETRA_FACES = [4, 3, 0, 1, 2, 3, 0, 3, 1, 3, 1, 3, 2, 3, 2, 3, 0]
random = np.random.default_rng(1)


def named(name, array):
    made = numpy_to_vtk(array, deep=True)
    made.SetName(name)
    return made


def points(count):
    made = vtkPoints()
    made.SetData(named("Points", random.random((count, 3), "float32")))
    return made


def with_arrays(data):
    data.GetPointData().SetVectors(named("v", random.random((data.GetNumberOfPoints(), 3))))
    data.GetPointData().AddArray(named("i", random.integers(0, 99, data.GetNumberOfPoints(), "i2")))
    data.GetCellData().SetScalars(named("c", random.random(data.GetNumberOfCells(), "float32")))
    data.GetFieldData().AddArray(named("f", random.random((2, 3))))
    return data


def mesh(size, polyhedra=False):
    data = model.vtkUnstructuredGrid()
    data.SetPoints(points(4 + size))
    for cell in range(size):
        data.InsertNextCell(10, 4, range(cell, cell + 4))
        data.InsertNextCell(3, 2, [cell, 0])
        if polyhedra:
            faces = model.vtkCellArray()
            for face in np.reshape(TETRA_FACES[1:], (4, 4)):
                faces.InsertNextCell(3, face[1:] + cell)
            data.InsertNextCell(42, 4, range(cell, cell + 4), faces)
    return with_arrays(data)


def polydata(size):
    data = model.vtkPolyData()
    data.SetPoints(points(5 + size))
    data.AllocateEstimate(size, 4)
    for kind, nodes in [(1, 1), (4, 3), (7, 5)]:
        for cell in range(size):
            data.InsertNextCell(kind, nodes, range(cell, cell + nodes))
    return with_arrays(data)


def grid(kind, dims):
    data = getattr(model, kind)()
    data.SetDimensions(dims)
    if kind == "vtkStructuredGrid":
        data.SetPoints(points(np.prod(dims)))
    for axis, length in zip("XYZ", dims if kind == "vtkRectilinearGrid" else []):
        getattr(data, f"Set{axis}Coordinates")(named(axis, np.cumsum(random.random(length))))
    return with_arrays(data)


def partitioned(*pieces):
    data = model.vtkPartitionedDataSet()
    for index, piece in enumerate(pieces):
        data.SetPartition(index, piece)
    return data


def multiblock(**blocks):
    data = model.vtkMultiBlockDataSet()
    for index, (name, block) in enumerate(blocks.items()):
        data.SetBlock(index, block)
        data.GetMetaData(index).Set(data.NAME(), name)
    return data


def collection(*blocks):
    data, assembly = model.vtkPartitionedDataSetCollection(), model.vtkDataAssembly()
    for index, block in enumerate(blocks):
        data.SetPartitionedDataSet(index, block)
        assembly.AddDataSetIndex(assembly.AddNode(f"node{index}"), index)
    data.SetDataAssembly(assembly)
    return data


def with_strings(data):
    strings = vtkStringArray()
    strings.SetName("notes")
    for text in ["one", "", "three words here"]:
        strings.InsertNextValue(text)
    data.GetFieldData().AddArray(strings)
    return data


class Steps(VTKPythonAlgorithmBase):
    def __init__(self, steps):
        super().__init__(nInputPorts=0, outputType=steps[0].GetClassName())
        self.steps = steps

    def RequestInformation(self, request, inputs, outputs):
        count, information = len(self.steps), outputs.GetInformationObject(0)
        information.Set(Pipeline.TIME_STEPS(), [step / 2 for step in range(count)], count)
        information.Set(Pipeline.TIME_RANGE(), [0, (count - 1) / 2], 2)
        return 1

    def RequestData(self, request, inputs, outputs):
        time = outputs.GetInformationObject(0).Get(Pipeline.UPDATE_TIME_STEP())
        self.GetOutputDataObject(0).ShallowCopy(self.steps[round(2 * time)])
        return 1


MAKERS = {
    "mesh": lambda step: with_strings(mesh(5 + step)),
    "polyhedra": lambda step: mesh(3 + step, polyhedra=True),
    "polydata": lambda step: polydata(4 + step),
    "image": lambda step: grid("vtkImageData", (5, 4, 3)),
    "rectilinear": lambda step: grid("vtkRectilinearGrid", (5, 4, 3)),
    "structured": lambda step: grid("vtkStructuredGrid", (5, 4, 3)),
    "meshes": lambda step: partitioned(mesh(3 + step), mesh(40), mesh(2)),
    "polydatas": lambda step: partitioned(polydata(3), polydata(2 + step)),
    "many_polyhedra": lambda step: partitioned(mesh(2, True), mesh(3 + step, True)),
    "multiblock": lambda step: multiblock(
        z=mesh(3 + step), inner=multiblock(b=polydata(2), a=mesh(2)), m=polydata(3)
    ),
    "collection": lambda step: collection(
        partitioned(mesh(2), mesh(3 + step)), partitioned(polydata(2))
    ),
}
# VTK 9.7.0 fails to write these, or writes offsets by which it then reads arbitrary memory.
BEYOND_THE_WRITER = ["structured_steps", "many_polyhedra_outside", "many_polyhedra_steps"]


def write(folder):
    for name, make in MAKERS.items():
        for form in ["plain", "gzip", "steps", "outside"]:
            if f"{name}_{form}" in BEYOND_THE_WRITER:
                continue
            writer = vtkHDFWriter()
            writer.SetFileName(str(folder / f"vtk_{name}_{form}.vtkhdf"))
            writer.SetChunkSize(16)
            writer.SetCompressionLevel(0 if form == "plain" else 4)
            writer.SetUseExternalComposite(form == "outside")
            writer.SetUseExternalPartitions(form == "outside")
            source = Steps([make(step) for step in range(3)])
            if form == "steps":
                writer.SetInputConnection(source.GetOutputPort())
            else:
                writer.SetInputData(source.steps[0])
            writer.Write()


def cell_arrays(prefix, cells):
    if cells is None or cells.GetNumberOfCells() == 0:
        return {}
    return {
        f"{prefix}connectivity": plain(np.int64(vtk_to_numpy(cells.GetConnectivityArray()))),
        f"{prefix}offsets": plain(np.int64(vtk_to_numpy(cells.GetOffsetsArray()))[1:]),
    }


def geometry(data):
    found = {}
    if data.IsA("vtkPointSet") and data.GetNumberOfPoints():
        found["points"] = values(data.GetPoints().GetData())
    for axis in "XYZ" if data.IsA("vtkRectilinearGrid") else "":
        found[axis.lower()] = values(getattr(data, f"Get{axis}Coordinates")())
    for kind in ["Verts", "Lines", "Polys", "Strips"] if data.IsA("vtkPolyData") else []:
        found.update(cell_arrays(f"{kind.lower()}/", getattr(data, f"Get{kind}")()))
    if data.IsA("vtkUnstructuredGrid") and data.GetNumberOfCells():
        types = [data.GetCellType(cell) for cell in range(data.GetNumberOfCells())]
        found.update(cell_arrays("", data.GetCells()), types=plain(np.uint8(types)))
        faces = []
        for cell in (data.GetCell(cell) for cell, kind in enumerate(types) if kind == 42):
            faces.append(cell.GetNumberOfFaces())
            for face in map(cell.GetFace, range(cell.GetNumberOfFaces())):
                faces += [face.GetNumberOfPoints(), *listed(face.GetPointIds())]
        found.update({"faces": plain(np.int64(faces))} if faces else {})
    return found


def arrays(data):
    listing = map(data.GetAbstractArray, range(data.GetNumberOfArrays()))
    return {array.GetName(): values(array) for array in listing if array.GetName() != "Time"}


def piece(data):
    found = {"geometry": geometry(data)}
    if data.GetNumberOfPoints():
        found.update(point=arrays(data.GetPointData()), cell=arrays(data.GetCellData()))
    if data.IsA("vtkImageData"):
        found["dims"] = list(data.GetDimensions())
        found["corner"] = [round(value, 9) for value in data.GetPoint(0)]
        found["spacing"] = list(data.GetSpacing())
    return found


def blocks(data, depth):
    for index in range(data.GetNumberOfBlocks()):
        block, name = data.GetBlock(index), data.GetMetaData(index).Get(data.NAME())
        nests = block is not None and block.IsA("vtkMultiBlockDataSet")
        yield [name, depth, None if nests else describe(block)]
        yield from blocks(block, depth + 1) if nests else []


def describe(data):
    if data is None:
        return None
    if data.IsA("vtkMultiBlockDataSet"):
        return {"blocks": list(blocks(data, 0))}
    if data.IsA("vtkOverlappingAMR"):
        found = []
        for level in range(data.GetNumberOfLevels()):
            found.append([f"Level{level}", 0, None])
            for box in range(data.GetNumberOfBlocks(level)):
                image = data.GetDataSetAsImageData(level, box)
                image.GetCellData().RemoveArray("vtkGhostType")
                found.append([None, 1, describe(image)])
        return {"blocks": found}
    if data.IsA("vtkPartitionedDataSetCollection"):
        sets = map(data.GetPartitionedDataSet, range(data.GetNumberOfPartitionedDataSets()))
        names = (data.GetMetaData(index).Get(data.NAME()) for index in range(sys.maxsize))
        return {"blocks": [[name, 0, describe(block)] for block, name in zip(sets, names)]}
    pieces = [data]
    if data.IsA("vtkPartitionedDataSet"):
        pieces = [data.GetPartition(index) for index in range(data.GetNumberOfPartitions())]
    fields = {**arrays(pieces[0].GetFieldData()), **arrays(data.GetFieldData())} if pieces else {}
    return {"pieces": list(map(piece, pieces)), "field": fields}


def read_step(path, step):
    """Each step gets a reader of its own, since VTK 9.7.0 keeps values that it should not."""
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.SetUseCache(False)
    reader.SetStep(step)
    reader.Update()
    return reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()), describe(
        reader.GetOutputDataObject(0)
    )


def read(path):
    times, first = read_step(path, 0)
    if not times:
        return first
    return {"steps": [[time, read_step(path, step)[1]] for step, time in enumerate(times)]}


if __name__ == "__main__":
    signal.alarm(ALARM_SECONDS)
    write(Path(sys.argv[1]))
    found = {path.name: read(path) for path in sorted(Path(sys.argv[1]).glob("*hdf"))}
    Path(sys.argv[2]).write_bytes(pickle.dumps(found))
