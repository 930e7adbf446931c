"""Uses the Python package's calls for MPI as release 1.1 has them, on two or more ranks."""

import numpy as np
from mpi4py import MPI

import vtkpress

world = MPI.COMM_WORLD


def whole(ranks):
    return np.random.default_rng(1).random((4 * ranks + 1, 4, 3))


def tile(comm, factor=1):
    first = 4 * comm.rank
    p = whole(comm.size)[first : first + 5] * factor
    return vtkpress.ImageData(point_data={"p": p}, first_index=(first, 0, 0))


def files():
    for path in ("a.vti", "a.pvti", "a.vtkhdf"):
        vtkpress.write(path, tile(world), comm=world)
    for path in ("run.pvd", "run.vtkhdf"):
        with vtkpress.Series(path, comm=world) as series:
            series.write(tile(world), time=1)
    world.Barrier()
    for path in ("a.vti", "a.pvti", "a.vtkhdf", "run.pvd", "run.vtkhdf") * (world.rank == 0):
        assert np.array_equal(vtkpress.read(path).point_data["p"], whole(world.size))


def messages():
    left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
    wave = np.sin(np.arange(50000) / 100)
    out = np.empty_like(wave)
    with vtkpress.Link(world, threads=1) as link:
        link.exchange(wave + world.rank, to=right, out=out, source=left, tag=1)
        assert np.array_equal(out, wave + left)
        link.start_receive(out, source=right, tag=2)
        link.start_send(wave, to=left, tag=2, codec="fast", abs_error=1e-3)
        assert link.progress() in (0, 1, 2)
        link.wait()
        report = link.report()
        assert report.codec == "fast" and report.stored_bytes < report.raw_bytes == wave.nbytes
        assert 0 < abs(out - wave).max() <= 1e-3
        link.send(-wave, 1 if world.rank == 0 else None)
        link.receive(out, 0 if world.rank == 1 else None)
        assert world.rank != 1 or np.array_equal(out, -wave)


def solve(comm, intercomm):
    for _ in range(2):
        with vtkpress.StreamSeries(comm, intercomm, stream_queue=4) as series:
            for time in (1, 2, 3):
                series.write(tile(comm, time), time)
        assert (series.query().steps, series.query().dropped) == (3, 0)
    try:
        with vtkpress.StreamSeries(comm, intercomm) as series:
            series.fail("diverged")
    except vtkpress.Error:
        return
    raise AssertionError("the failure was not raised")


def consume(comm, intercomm):
    p = whole(world.size - 1)
    with vtkpress.Stream(comm, intercomm) as stream:
        steps = [stream.receive(arrays=["p"]), *stream]
    assert [step.time for step in steps] == [1, 2, 3]
    assert all(np.array_equal(step.point_data["p"], p * step.time) for step in steps)
    facts = stream.query()
    assert isinstance(facts, vtkpress.StreamFacts) and facts.has_ended and facts.bytes > 0
    assert (facts.steps, facts.dropped, facts.waits) == (3, 0, 0)
    with vtkpress.Series("forwarded.pvd", comm=comm) as series:
        with vtkpress.Stream(comm, intercomm) as stream:
            stream.forward(series)
    assert np.array_equal(vtkpress.read("forwarded.pvd", step=-1).point_data["p"], 3 * p)
    try:
        with vtkpress.Stream(comm, intercomm) as stream:
            stream.receive()
    except vtkpress.DataError as error:
        assert "diverged" in str(error)
    else:
        raise AssertionError("the solver's failure did not arrive")


files()
messages()
side = "consumer" if world.rank == 0 else "solver"
(consume if side == "consumer" else solve)(*vtkpress.stream_split(world, side))
