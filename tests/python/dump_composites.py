"""Run by a reader's own Python: dump_composites.py READER JOB OUT.

As dump.py, for the XML files of composites: it also describes AMR, joins the pieces of a block,
and goes through a series forwards and then backwards."""
import json
import pickle
import sys
from pathlib import Path
from xml.etree import ElementTree

import dump


def describe_levels(amr):
    count = getattr(amr, "GetNumberOfBlocks", None) or amr.GetNumberOfDataSets
    box = getattr(amr, "GetDataSetAsImageData", None) or amr.GetDataSet
    levels = range(amr.GetNumberOfLevels())
    return {"levels": [[dump.describe(box(k, i)) for i in range(count(k))] for k in levels]}


def describe(data):
    if data is None:
        return None
    if data.IsA("vtkOverlappingAMR"):
        return describe_levels(data)
    if data.IsA("vtkMultiBlockDataSet"):
        names = [data.GetMetaData(i).Get(data.NAME()) for i in range(data.GetNumberOfBlocks())]
        return {"blocks": [[name, describe(data.GetBlock(i))] for i, name in enumerate(names)]}
    return dump.describe(data)


def listed_steps(path):
    if path.endswith(".series"):
        steps = json.loads(Path(path).read_text())["files"]
        return [(step["name"], step["time"]) for step in steps]
    steps = ElementTree.parse(path).iter("DataSet")
    return [(step.get("file"), float(step.get("timestep"))) for step in steps]


def read_with_vtk(path):
    """VTK has no reader for a series, so this opens the files that the index lists."""
    from vtkmodules import vtkIOXML

    if path.endswith((".pvd", ".series")):
        files, times = zip(*listed_steps(path))
        steps = [read_with_vtk(str(Path(path).parent / file)) for file in files]
        return {"times": list(times), "steps": steps}
    if path.endswith(".vthb"):
        reader = vtkIOXML.vtkXMLUniformGridAMRReader()
        reader.SetMaximumLevelsToReadByDefault(0)
    elif path.endswith(".vtm"):
        reader = vtkIOXML.vtkXMLMultiBlockDataReader()
    else:
        return dump.read_with_vtk(path)
    reader.SetFileName(path)
    reader.Update()
    return describe(reader.GetOutputDataObject(0))


def read_with_paraview(path):
    from paraview import simple

    source = simple.OpenDataFile(path)
    if hasattr(source, "DefaultNumberOfLevels"):
        source.DefaultNumberOfLevels = 0
    is_series = path.endswith((".pvd", ".series"))
    times = [float(time) for time in source.TimestepValues] if is_series else []
    steps = []
    for time in times + times[::-1] or [None]:
        source.UpdatePipeline(time)
        steps.append(describe(source.GetClientSideObject().GetOutputDataObject(0)))
    simple.Delete(source)
    if not is_series:
        return steps[0]
    return {"times": times, "steps": steps[: len(times)], "backwards": steps[len(times) :][::-1]}


def main(reader, job, out):
    read = read_with_paraview if "paraview" in reader else read_with_vtk
    results = [dump.with_complaints(read, path) for path in json.loads(Path(job).read_text())]
    Path(out).write_bytes(pickle.dumps(results, protocol=4))


if __name__ == "__main__":
    main(*sys.argv[1:])
