"""What a reader finds in a VTKHDF file of any kind, step by step and partition by partition.

The functions for h5py follow the format's specification, and know nothing of our writer."""
import functools

import numpy as np

from dump import describe_arrays, describe_cells, plain, values

PLACES = {"point": "PointData", "cell": "CellData"}
LISTS = {"Vertices": (1, 1, 2), "Lines": (2, 3, 4), "Polygons": (3, 5, 7), "Strips": (0, 6, 6)}


def compact(found, pack=plain):
    """Turns the long lists into arrays, which are far quicker to compare."""
    if isinstance(found, list):
        return [compact(item, pack) for item in found]
    if not isinstance(found, dict):
        return found
    flat = {
        "places": lambda places: np.array(places, "float64"),
        "cells": lambda cells: np.int64([n for kind, ids in cells for n in [-kind, *ids]]),
        "faces": lambda solids: np.int64([n for faces in solids for f in faces for n in [-1, *f]]),
    }
    return {k: pack(flat[k](v)) if k in flat else compact(v, pack) for k, v in found.items()}


# ---- VTK ----


def describe_piece(data):
    found = {"active": {}, "component names": {}}
    describe_arrays(found, "point", data.GetPointData())
    describe_arrays(found, "cell", data.GetCellData())
    if data.IsA("vtkPointSet"):
        found["points"] = values(data.GetPoints().GetData())
    else:
        copy = data.NewInstance()  # before that, VTK 9.6 leaves an image's direction unapplied
        copy.ShallowCopy(data)
        found["places"] = [list(copy.GetPoint(i)) for i in range(data.GetNumberOfPoints())]
    if data.IsA("vtkUnstructuredGrid") or data.IsA("vtkPolyData"):
        describe_cells(found, data)
    return found


def describe(data):
    if data is None:
        return {"parts": []}
    if data.IsA("vtkMultiBlockDataSet"):
        names = [data.GetMetaData(i).Get(data.NAME()) for i in range(data.GetNumberOfBlocks())]
        return {"blocks": [[name, describe(data.GetBlock(i))] for i, name in enumerate(names)]}
    if data.IsA("vtkOverlappingAMR"):
        count = getattr(data, "GetNumberOfBlocks", None) or data.GetNumberOfDataSets
        box = getattr(data, "GetDataSetAsImageData", None) or data.GetDataSet
        levels = range(data.GetNumberOfLevels())
        return {"levels": [[describe_piece(box(k, i)) for i in range(count(k))] for k in levels]}
    parts = [data]
    if data.IsA("vtkPartitionedDataSet"):
        parts = map(data.GetPartition, range(data.GetNumberOfPartitions()))
    found = {"parts": [describe_piece(p) for p in parts if p and p.GetNumberOfPoints()]}
    found["component names"] = {}
    describe_arrays(found, "field", data.GetFieldData())
    return found


def read_with_vtk(path, keeps_defaults=False):
    """Goes forwards in time, and then backwards with the same reader."""
    from vtkmodules.vtkCommonCore import vtkVersion
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOHDF import vtkHDFReader

    reader = vtkHDFReader()
    # The cache of VTK 9.7 has faults that no writer can avoid, which docs/hdf5.md lists.
    if vtkVersion.GetVTKMinorVersion() == 7 and not keeps_defaults:
        reader.SetUseCache(False)
    reader.SetFileName(path)
    reader.UpdateInformation()
    for name in ["energy", "probes", "notes"]:  # VTK 9.6 and 9.7 do not list those of blocks
        reader.GetFieldDataArraySelection().EnableArray(name)
    times = list(reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or [])
    found = []
    for time in times + times[::-1] or [0, 0]:
        reader.UpdateTimeStep(time)
        found.append(compact(describe(reader.GetOutputDataObject(0))))
    half = len(found) // 2
    return {"times": times, "steps": found[:half], "backwards": found[half:][::-1]}


# ---- h5py ----


@functools.lru_cache(maxsize=256)
def whole(group, name):
    return group[name][()]


class Step:
    """A group at one step. `steps` has its offsets in time, unless the file has none."""

    def __init__(self, group, steps, number):
        self.group, self.steps, self.number = group, steps, number

    def offset(self, name, column=0):
        if self.steps is None:
            return 0
        return int(np.ravel(whole(self.steps, name)[self.number])[column])

    def rows(self, name, first, count):
        rows = whole(self.group, name)[first : first + count]
        assert len(rows) == count, name
        return rows

    def arrays(self, place, before, count):
        group = PLACES[place]
        return {
            name: plain(
                self.rows(f"{group}/{name}", self.offset(f"{group}Offsets/{name}") + before, count)
            )
            for name in self.group[group]
        }

    def fields(self):
        found = {}
        for name, array in self.group["FieldData"].items():
            count = len(array) if self.steps is None else self.offset(f"FieldDataSizes/{name}", 1)
            rows = self.rows(f"FieldData/{name}", self.offset(f"FieldDataOffsets/{name}"), count)
            found[name] = [row.decode() for row in rows] if array.dtype == object else plain(rows)
        return found


def split(ids, ends):
    assert ends[0] == 0 and ends[-1] == len(ids)
    return [ids[a:b].tolist() for a, b in zip(ends, ends[1:])]


class Partition:
    def __init__(self, step, number):
        self.step, self.number, self.first = step, number, step.offset("PartOffsets")

    def counts(self, name):
        """Those of the partitions before, and its own."""
        counts = self.step.rows(name, self.first, self.number + 1)
        return int(counts[:-1].sum()), int(counts[-1])

    def rows(self, name, counted, offset, column=0, are_ends=False):
        before, count = self.counts(counted)
        before += self.step.offset(offset, column) + are_ends * (self.first + self.number)
        return self.step.rows(name, before, count + are_ends)

    def cells(self, at="", column=0):
        counted = at + "NumberOfConnectivityIds"
        return split(
            self.rows(at + "Connectivity", counted, "ConnectivityIdOffsets", column),
            self.rows(at + "Offsets", at + "NumberOfCells", "CellOffsets", column, True),
        )

    def faces(self):
        polygons = split(
            self.rows("FaceConnectivity", "NumberOfFaceConnectivityIds", "FaceConnectivityOffsets"),
            self.rows("FaceOffsets", "NumberOfFaces", "FaceOffsetsOffsets", 0, True),
        )
        solids = split(
            self.rows(
                "PolyhedronToFaces", "NumberOfPolyhedronToFaceIds", "PolyhedronToFaceIdOffsets"
            ),
            self.rows("PolyhedronOffsets", "NumberOfCells", "CellOffsets", 0, True),
        )
        return [[polygons[face] for face in solid] for solid in solids if solid]

    def describe(self):
        group = self.step.group
        if "Types" in group:
            types = self.rows("Types", "NumberOfCells", "CellOffsets").tolist()
            cells = [list(cell) for cell in zip(types, self.cells())]
            before = self.counts("NumberOfCells")[0]
        else:
            cells = [
                [usual if len(ids) == nodes else other, ids]
                for column, (name, (nodes, usual, other)) in enumerate(LISTS.items())
                for ids in self.cells(name + "/", column)
            ]
            before = sum(self.counts(name + "/NumberOfCells")[0] for name in LISTS)
        return {
            "points": plain(self.rows("Points", "NumberOfPoints", "PointOffsets")),
            "cells": cells,
            "faces": self.faces() if "NumberOfFaces" in group else [],
            "point": self.step.arrays("point", *self.counts("NumberOfPoints")),
            "cell": self.step.arrays("cell", before, len(cells)),
        }


def lattice(axes):
    return np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], -1).reshape(-1, 3)


def grid_in_hdf5(step):
    group, attributes = step.group, step.group.attrs
    dims = attributes["Dimensions"] if "Dimensions" in attributes else None
    dims = attributes["WholeExtent"][1::2] + 1 if dims is None else dims
    has_slots = step.steps is not None and step.steps.attrs["NSteps"] > 1
    axes = 3 if dims[2] > 1 else 2 if dims[1] > 1 else 1

    def array(name, offset):
        own = whole(group, name)[step.offset(offset) if has_slots else ()]
        return plain(own.reshape(-1, *own.shape[axes:]))

    found = {
        place: {name: array(f"{at}/{name}", f"{at}Offsets/{name}") for name in group[at]}
        for place, at in PLACES.items()
    }
    if "Points" in group:
        points = group["Points"][step.offset("PointOffsets") if step.steps else ()]
        assert points.shape == (*dims[::-1], 3)
        return {**found, "points": plain(points.reshape(-1, 3))}
    if "Spacing" in attributes:
        steps = lattice([np.arange(n) for n in dims]) * attributes["Spacing"]
        places = steps @ attributes["Direction"].reshape(3, 3).T + attributes["Origin"]
        return {**found, "places": places.tolist()}
    names = [f"{axis}Coordinates" for axis in "XYZ"]
    lists = [step.rows(name, step.offset(name + "Offsets"), n) for name, n in zip(names, dims)]
    return {**found, "places": lattice(lists).tolist()}


def boxes_in_hdf5(step, origin):
    count = len(step.group["AMRBox"]) if step.steps is None else step.offset("NumberOfAMRBoxes")
    boxes, before = [], {"point": 0, "cell": 0}
    for box in step.rows("AMRBox", step.offset("AMRBoxOffsets"), count):
        axes = [np.arange(low, high + 2) for low, high in box.reshape(3, 2)]
        boxes.append({"places": (origin + lattice(axes) * step.group.attrs["Spacing"]).tolist()})
        for place, fewer in [("point", 0), ("cell", 1)]:
            tuples = int(np.prod([max(len(axis) - fewer, 1) for axis in axes]))
            boxes[-1][place] = step.arrays(place, before[place], tuples)
            before[place] += tuples
    return boxes


def group_in_hdf5(group, number):
    import h5py

    kind, steps = group.attrs.get("Type"), group.get("Steps")
    if kind == b"MultiBlockDataSet" or (kind is None and "Assembly" in group.name):
        tree = group.get("Assembly", group)
        links = {name: tree.get(name, getlink=True) for name in tree}
        at = {k: tree[v.path if isinstance(v, h5py.SoftLink) else k] for k, v in links.items()}
        return {"blocks": [[name, group_in_hdf5(at[name], number)] for name in tree]}
    if kind == b"OverlappingAMR":
        names = [f"Level{k}" for k in range(sum(name.startswith("Level") for name in group))]
        levels = [Step(group[name], steps and steps[name], number) for name in names]
        return {"levels": [boxes_in_hdf5(level, group.attrs["Origin"]) for level in levels]}
    if kind is None:
        return {"parts": []}
    step = Step(group, steps, number)
    if "NumberOfPoints" not in group:
        return {"parts": [grid_in_hdf5(step)], "field": step.fields()}
    count = len(group["NumberOfPoints"]) if steps is None else step.offset("NumberOfParts")
    parts = [Partition(step, i).describe() for i in range(count)]
    return {"parts": [part for part in parts if part["points"][1][0]], "field": step.fields()}


def read_with_h5py(path):
    import h5py

    whole.cache_clear()
    with h5py.File(path) as file:
        root = file["VTKHDF"]
        groups = [group for group in [root, *root.values()] if isinstance(group, h5py.Group)]
        clocks = [group["Steps"] for group in groups if "Steps" in group]
        times = [clock["Values"][()].tolist() for clock in clocks] or [[]]
        assert all(own == times[0] for own in times)
        assert all(clock.attrs["NSteps"] == len(times[0]) for clock in clocks)
        steps = compact([group_in_hdf5(root, i) for i in range(len(times[0]) if clocks else 1)])
        return {"times": times[0], "steps": steps, "version": root.attrs["Version"].tolist()}
