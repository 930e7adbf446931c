"""The values of a file as named arrays, in one form for real readers, models and our own reader.

A name has the step's time, the number of the dataset among those of the step that have points, and
the array. The partitions of VTKHDF count as datasets, while the pieces of XML are joined."""
import hashlib
import itertools

import numpy as np

from dump_steps import compact, lattice
from test_vtkhdf_reading import arrays, query

# For each list of PolyData, the cell type of each count of nodes, and that of any other count.
LISTS = {"verts": ({1: 1}, 2), "lines": ({2: 3}, 4), "polys": ({3: 5, 4: 9}, 7), "strips": ({}, 6)}
GEOMETRY = ["points", "places", "cells", "faces"]


def places_of(dataset):
    if "axes" in dataset:
        return lattice(dataset["axes"])
    bounds = np.reshape(dataset["extent"], (3, 2))
    steps = lattice([np.arange(low, high + 1) for low, high in bounds]) * dataset["spacing"]
    return steps @ np.reshape(dataset["direction"], (3, 3)).T + dataset["origin"]


def datasets_in(found):
    if "blocks" in found or "pieces" in found:
        parts = found.get("pieces") or [block for _, block in found.get("blocks", [])]
        for part in filter(None, parts):
            yield from datasets_in(part)
    elif "levels" in found:
        for box in itertools.chain(*found["levels"]):  # VTK adds the ghosts.
            yield {**box, "cell": {k: v for k, v in box["cell"].items() if k != "vtkGhostType"}}
    elif "parts" in found:
        yield from ({**part, "field": found.get("field", {})} for part in found["parts"])
    else:
        yield found


def block_names(found, above=""):
    for name, block in found.get("blocks", []):
        yield f"{above}/{name}"
        yield from block_names(block or {}, f"{above}/{name}")


def arrays_of_step(found):
    named = {f"block {name}": np.zeros(0) for name in block_names(found)}
    datasets = (d for d in datasets_in(found) if any(map(len, d.get("point", {}).values())))
    for number, dataset in enumerate(datasets):
        geometry = {key: dataset[key] for key in GEOMETRY if len(dataset.get(key, []))}
        if "axes" in dataset or "spacing" in dataset:
            geometry["places"] = places_of(dataset)
        for key, values in geometry.items():
            values = compact({key: values}, np.asarray)[key] if type(values) is list else values
            named[f"{number} {key}"] = np.float64(values) + 0.0 if key == "places" else values
        for place in ["point", "cell", "field"]:
            for name, values in dataset.get(place, {}).items():
                named[f"{number} {place} {name}"] = values
    return named


def named_arrays(found):
    """`found` is in the form of dump_steps.py, or of dump_composites.py."""
    times = [f"at {float(time)} " for time in found.get("times", [])] or [""]
    steps = zip(times, found.get("steps", [found]))
    return {at + key: values for at, step in steps for key, values in arrays_of_step(step).items()}


def hashed(file_name, found):
    for name, values in named_arrays(found).items():
        values = np.array(values, "U") if isinstance(values, list) else values
        data = values.astype(values.dtype.newbyteorder("<")).tobytes()
        facts = f"{values.dtype.str[1:]} {len(values)} {hashlib.sha256(data).hexdigest()[:12]}"
        yield f"{file_name} {name}" + f": {facts}" * (len(values) > 0)


# ---- Our own reader ----


def split_ids(geometry, prefix):
    ids, ends = (geometry[prefix + name].ravel() for name in ["connectivity", "offsets"])
    return [nodes.tolist() for nodes in np.split(ids, ends)[:-1]]


def split_faces(stream):
    def counted(take):
        return [take() for _ in range(next(numbers))]

    numbers = iter(stream.ravel().tolist())
    return [[counted(numbers.__next__) for _ in range(faces)] for faces in numbers]


def our_dataset(lib, reader):
    found = arrays(lib, reader)
    geometry, kind = found.pop("geometry"), query(reader, "KIND")
    if kind == "ImageData":
        for fact, count in {"extent": 6, "origin": 3, "spacing": 3, "direction": 9}.items():
            found[fact] = [query(reader, fact.upper(), index) for index in range(count)]
    elif kind == "RectilinearGrid":
        found["axes"] = [geometry[axis].ravel() for axis in "xyz"]
    else:
        found["points"] = geometry.get("points", [])
    if "types" in geometry:
        found["cells"] = list(zip(geometry["types"].ravel().tolist(), split_ids(geometry, "")))
        found["faces"] = split_faces(geometry.get("faces", np.zeros(0)))
    for name, (types, other) in LISTS.items():
        if f"{name}/offsets" in geometry:
            cells = [[types.get(len(ids), other), ids] for ids in split_ids(geometry, f"{name}/")]
            found["cells"] = found.get("cells", []) + cells
    return found


def our_blocks(lib, reader, joins):
    lists = [[]]
    for part in range(query(reader, "PART_COUNT")):
        depth, block = query(reader, "PART_DEPTH", part), {"blocks": []}
        if query(reader, "PART_FILE", part):
            block = our_contents(lib, lib.reader_open_part(reader, part), joins)
        lists[depth].append([query(reader, "PART_NAME", part), block])
        lists[depth + 1 :] = [block.get("blocks")]
    return {"blocks": lists[0]}


def our_contents(lib, reader, joins):
    """Closes the reader."""
    kind, parts = query(reader, "KIND"), range(query(reader, "PART_COUNT"))
    opened = (lib.reader_open_part(reader, part) for part in parts)
    if kind == "Collection":
        found = {"times": [query(reader, "PART_TIME", part) for part in parts]}
        found["steps"] = [our_contents(lib, step, joins) for step in opened]
    elif kind == "vtkMultiBlockDataSet":
        found = our_blocks(lib, reader, joins)
    elif joins:
        found = our_dataset(lib, reader)
    else:
        found = {"parts": [our_contents(lib, piece, True) for piece in opened]}
        found["field"] = arrays(lib, reader)["field"]
    lib.close(reader)
    return found


def read_with_ours(lib, path):
    return our_contents(lib, lib.reader_open(path), joins=path.suffix != ".vtkhdf")
