"""Run by a reader's own Python: dump.py READER.

Each line of its input names a folder. There, `job` lists files as JSON, and `out` gets what the
reader made of each, pickled without NumPy's classes, which differ between versions. Loading a
reader takes up to seconds, so that is done once, and each job runs in a fresh fork."""
import functools
import importlib
import json
import os
import pickle
import signal
import sys
import traceback

import numpy as np

ROLES = [
    "Scalars",
    "Vectors",
    "Normals",
    "TCoords",
    "Tensors",
    "GlobalIds",
    "PedigreeIds",
    "Tangents",
    "RationalWeights",
    "HigherOrderDegrees",
]


def plain(array):
    array = np.asarray(array)
    return (array.dtype.name, array.shape, array.tobytes())


def values(array):
    from vtkmodules.util.numpy_support import vtk_to_numpy

    if array.IsA("vtkStringArray"):
        return [array.GetValue(i) for i in range(array.GetNumberOfValues())]
    if array.IsA("vtkBitArray"):
        return plain(np.uint8([array.GetValue(i) for i in range(array.GetNumberOfValues())]))
    return plain(vtk_to_numpy(array))


def listed(ids):
    return [ids.GetId(i) for i in range(ids.GetNumberOfIds())]


def describe_arrays(found, place, data):
    found[place] = {}
    for array in map(data.GetAbstractArray, range(data.GetNumberOfArrays())):
        found[place][array.GetName()] = values(array)
        for component in range(array.GetNumberOfComponents()):
            if array.GetComponentName(component):
                found["component names"][f"{array.GetName()} {component}"] = array.GetComponentName(
                    component
                )
    for role in ROLES if place != "field" else []:
        if getattr(data, "Get" + role)() is not None:
            found["active"][f"{place} {role}"] = getattr(data, "Get" + role)().GetName()


def describe_cells(found, data):
    found["cells"], found["faces"] = [], []
    for cell in map(data.GetCell, range(data.GetNumberOfCells())):
        found["cells"].append([cell.GetCellType(), listed(cell.GetPointIds())])
        if cell.GetCellType() == 42:
            found["faces"].append(
                [listed(cell.GetFace(i).GetPointIds()) for i in range(cell.GetNumberOfFaces())]
            )


def joined(partitions):
    from vtkmodules.vtkFiltersCore import vtkAppendFilter

    append = vtkAppendFilter()
    for i in range(partitions.GetNumberOfPartitions()):
        append.AddInputData(partitions.GetPartition(i))
    append.Update()
    append.GetOutput().SetFieldData(partitions.GetFieldData())
    return append.GetOutput()


def describe(data):
    if data is None:
        return None
    if data.GetClassName() == "vtkPartitionedDataSet":
        return describe(joined(data))
    found = {"kind": data.GetClassName(), "active": {}, "component names": {}}
    describe_arrays(found, "field", data.GetFieldData())
    if data.IsA("vtkMultiBlockDataSet"):
        found["blocks"] = [
            [data.GetMetaData(i).Get(data.NAME()), describe(data.GetBlock(i))]
            for i in range(data.GetNumberOfBlocks())
        ]
        return found
    if data.IsA("vtkMultiPieceDataSet"):
        return {"pieces": [describe(data.GetPiece(i)) for i in range(data.GetNumberOfPieces())]}
    describe_arrays(found, "point", data.GetPointData())
    describe_arrays(found, "cell", data.GetCellData())
    found["point count"] = data.GetNumberOfPoints()
    if data.IsA("vtkPointSet") and data.GetPoints():
        found["points"] = values(data.GetPoints().GetData())
    if data.IsA("vtkUnstructuredGrid") or data.IsA("vtkPolyData"):
        describe_cells(found, data)
    else:
        found["extent"] = list(data.GetExtent())
    if data.IsA("vtkImageData"):
        found["origin"], found["spacing"] = list(data.GetOrigin()), list(data.GetSpacing())
        found["direction"] = [data.GetDirectionMatrix().GetElement(i // 3, i % 3) for i in range(9)]
    if data.IsA("vtkRectilinearGrid"):
        found["axes"] = [values(getattr(data, f"Get{axis}Coordinates")()) for axis in "XYZ"]
    return found


def read_with_vtk(path):
    from vtkmodules import vtkIOXML

    kinds = {
        "vti": "ImageData",
        "vtr": "RectilinearGrid",
        "vts": "StructuredGrid",
        "vtu": "UnstructuredGrid",
        "vtp": "PolyData",
        "vtm": "MultiBlockData",
    }
    extension = path.rsplit(".", 1)[1]
    if extension == "vtkhdf":
        from vtkmodules.vtkIOHDF import vtkHDFReader

        reader = vtkHDFReader()
    else:
        name = f"vtkXML{extension[:-3].upper()}{kinds[extension[-3:]]}Reader"
        reader = getattr(vtkIOXML, name)()
    reader.SetFileName(path)
    reader.Update()
    return describe(reader.GetOutputDataObject(0))


def read_with_paraview(path):
    from paraview import simple

    # ParaView 5.11 knows the format only by the extension .hdf.
    is_hdf = path.endswith("vtkhdf")
    source = simple.VTKHDFReader(FileName=[path]) if is_hdf else simple.OpenDataFile(path)
    times = list(np.atleast_1d(source.TimestepValues)) if hasattr(source, "TimestepValues") else []
    steps = []
    for time in times or [None]:
        source.UpdatePipeline(time)
        steps.append(describe(source.GetClientSideObject().GetOutputDataObject(0)))
    simple.Delete(source)
    return {**steps[-1], "times": [float(time) for time in times], "steps": steps}


def read_with_meshio(path):
    import meshio

    mesh = meshio.vtu.read(path)
    return {
        "points": plain(mesh.points),
        "nodes": [cell.tolist() for block in mesh.cells for cell in block.data],
        "point": {name: plain(array) for name, array in mesh.point_data.items()},
        "cell": {name: plain(np.concatenate(parts)) for name, parts in mesh.cell_data.items()},
    }


def cells_in_vtkhdf(root):
    cells, offsets, ids, first_point = [], root["Offsets"][()], root["Connectivity"][()], 0
    for points, count in zip(root["NumberOfPoints"], root["NumberOfCells"]):
        cells += [(ids[a:b] + first_point).tolist() for a, b in zip(offsets[:count], offsets[1:])]
        ids, offsets = ids[offsets[count] :], offsets[count + 1 :]
        first_point += points
    return [list(cell) for cell in zip(root["Types"][()].tolist(), cells)]


def read_with_h5py(path):
    import h5py

    root = h5py.File(path)["VTKHDF"]
    if "Points" in root:
        found, axes = {"points": plain(root["Points"]), "cells": cells_in_vtkhdf(root)}, 1
    else:
        found = {name.lower(): root.attrs[name].tolist() for name in root.attrs if name != "Type"}
        found["extent"] = found["wholeextent"]
        axes = 3 if found["extent"][5] else 2 if found["extent"][3] else 1
    found["active"] = {
        f"{place} {role}": name.decode()
        for place in ["point", "cell"]
        for role, name in root[f"{place.title()}Data"].attrs.items()
    }
    for place in ["point", "cell", "field"]:
        first = 1 if place == "field" else axes
        found[place] = {
            name: array.asstr("utf-8")[()].tolist()
            if array.dtype == object
            else plain(array[()].reshape(-1, *array.shape[first:]))
            for name, array in root[f"{place.title()}Data"].items()
        }
    return found


def with_complaints(read, path):
    """VTK reports a failure only to its output window."""
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

    window = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(window)
    return {**read(path), "complaints": window.GetOutput()}


def run_job(reader, folder):
    with open(f"{folder}/job") as file:
        job = json.load(file)
    os.chdir(job["cwd"])
    read = {"paraview": read_with_paraview}.get(reader, read_with_vtk)
    other = {"meshio": read_with_meshio, "h5py": read_with_h5py}.get(reader)
    if job["by steps"]:
        import dump_steps

        read = functools.partial(dump_steps.read_with_vtk, keeps_defaults=job["keeps defaults"])
        other = other and dump_steps.read_with_h5py
    results = [other(path) if other else with_complaints(read, path) for path in job["paths"]]
    with open(f"{folder}/out", "wb") as file:
        pickle.dump(results, file, protocol=4)


def run_in_child(reader, folder):
    log = os.open(f"{folder}/log", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    signal.alarm(600)
    try:
        run_job(reader, folder)
    except BaseException:
        os.write(log, traceback.format_exc().encode())
        os._exit(1)
    os._exit(0)


def main(reader):
    reader = reader.split("-")[-1]
    modules = {"vtk": "vtkmodules.vtkIOXML", "paraview": "paraview.simple"}
    importlib.import_module(modules.get(reader, reader))
    for line in os.fdopen(0):
        child = os.fork()
        if child == 0:
            run_in_child(reader, line.rstrip("\n"))
        os.write(1, b"\nstatus %d\n" % os.waitpid(child, 0)[1])


if __name__ == "__main__":
    main(*sys.argv[1:])
