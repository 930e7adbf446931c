"""Ranks of mpi4py write together. As a script, this file is what each rank runs."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from judges import ROOT, flat, launch, need, noise, point_array

import vtkpress

RANKS = 3
WHOLE = noise(4 * RANKS + 1, 4, 3)


def on_each_rank(comm):
    def tile(rank, factor=1):
        p = WHOLE[4 * rank : 4 * rank + 5] * factor
        return vtkpress.ImageData(point_data={"p": p}, first_index=(4 * rank, 0, 0))

    page = (ROOT / "docs/python.md").read_text()
    exec(
        re.search(r"```python\n(from mpi4py.*?)```", page, re.S)[1],
        {"np": np, "vtkpress": vtkpress},
    )
    own = tile(comm.rank)
    for path in ("a.vti", "a.pvti", "a.vtkhdf"):
        vtkpress.write(path, own, comm=comm)
    all_or_none = vtkpress.Pieces(map(tile, range(RANKS)) if comm.rank == 1 else [])
    vtkpress.write("one.vti", all_or_none, comm=comm)
    for path in ("run.pvd", "run.vtkhdf"):
        freed = comm.Dup()
        with vtkpress.Series(path, comm=freed, mode="borrow") as series:
            freed.Free()
            for time in (1, 2, 3):
                series.write(tile(comm.rank, time), time)
        with vtkpress.Series(path, comm=comm, restart=3) as series:
            series.write(tile(comm.rank, 4), 4)

    # What goes wrong on one rank is raised on all, and leaves none waiting.
    failing = vtkpress.Computed(lambda *_: 1 / 0, own.dims)
    for wrong, errors in [([1], vtkpress.ArgumentError), (failing, ZeroDivisionError)]:
        own.point_data["p"] = wrong if comm.rank == 1 else np.zeros(own.dims)
        with pytest.raises(errors if comm.rank == 1 else vtkpress.Error) as caught:
            vtkpress.write("a.vti", own, comm=comm)
        assert comm.rank == 1 or "rank 1" in str(caught.value)
    point = {"points": [0]}
    for write, right, wrong in [
        (vtkpress.write_image, {"dims": (2, 2)}, {}),
        (vtkpress.write_rectilinear, {}, {"roles": {"scalars": "none"}}),
        (vtkpress.write_structured, {"points": WHOLE}, {"points": WHOLE, "dims": ()}),
        (vtkpress.write_unstructured, {**point, "cells": []}, {**point, "cells": {-1: 0}}),
        (vtkpress.write_polydata, point, {**point, "lines": [0, 0]}),
    ]:
        with pytest.raises(vtkpress.ArgumentError) as caught:
            write("never", comm=comm, **(wrong if comm.rank == 1 else right))
        assert comm.rank == 1 or "rank 1" in str(caught.value)
    with pytest.raises(KeyError if comm.rank == 2 else vtkpress.Error):
        with vtkpress.Series("short.pvd", comm=comm) as series:
            series.write(tile(comm.rank), 0)
            if comm.rank == 2:
                raise KeyError
            series.write(tile(comm.rank), 1)
    with pytest.raises(vtkpress.ArgumentError, match="freed"):
        vtkpress.write("a.vti", own, comm=freed)
    vtkpress.Series("open.pvd", comm=comm, mode="async").write(tile(comm.rank), 0)


def test_ranks_write_together():
    result = launch(RANKS, __file__)
    assert "open.pvd: the ranks have not closed it" in result.stderr
    for path in ("a.vti", "a.pvti", "one.vti", "short_000000.vti"):
        assert np.array_equal(point_array(path), flat(WHOLE))
    assert point_array("shared.vti", "rank").max() == RANKS - 1
    steps = list(ElementTree.parse("run.pvd").iter("DataSet"))
    assert [float(step.get("timestep")) for step in steps] == [1, 2, 4]
    for step, factor in zip(steps, (1, 2, 4)):
        assert np.array_equal(point_array(step.get("file")), flat(WHOLE * factor))
    with need("h5py").File("a.vtkhdf") as one, need("h5py").File("run.vtkhdf") as run:
        assert np.array_equal(one["VTKHDF/PointData/p"], WHOLE.T)
        assert np.array_equal(run["VTKHDF/PointData/p"], [WHOLE.T * f for f in (1, 2, 4)])


if __name__ == "__main__":
    on_each_rank(need("mpi4py.MPI").COMM_WORLD)
