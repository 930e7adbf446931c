"""Links and streams. As a script, this file is what each of three ranks runs."""

import gc
import itertools
import re
import sys
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest
from judges import ROOT, flat, launch, need, noise, point_array

import vtkpress
from vtkpress import ArgumentError, DataError, Link, Stream, StreamSeries

WHOLE = noise(13, 4, 3)


def laid_out(values, rng):
    """Gives the same values with axes in any order in memory, some with gaps or backwards."""
    order, steps = rng.permutation(values.ndim), rng.choice([1, 1, 1, 2, -1], values.ndim)
    memory = np.zeros([values.shape[axis] * abs(steps[axis]) for axis in order], values.dtype)
    array = memory.transpose(np.argsort(order))[(*(slice(None, None, s) for s in steps), ...)]
    array[...] = values
    return array


def any_layout_reaches_any_other(link, left, right, rank):
    rng = np.random.default_rng(rank)
    shapes = [(), (0, 3), (7,), (150, 130), (9, 1, 8), (20, 30, 25, 3), (4, 5, 6, 70), (3,) * 6]
    for shape, dtype, codec in itertools.product(shapes, "f8 f4 i2 c16 ?".split(), [None, "fast"]):
        numbers = np.arange(np.prod(shape, dtype=int)).reshape(shape) % 251
        sent, expected = (
            np.asarray((numbers - r) * (1 + 2j if dtype == "c16" else 1), dtype)
            for r in (rank, left)
        )
        out = laid_out(np.zeros_like(sent), rng)
        link.exchange(laid_out(sent, rng), right, out, left, codec=codec)
        assert np.array_equal(out, expected), (shape, dtype, codec)
        out = np.zeros(sent.size, dtype)
        link.exchange(np.array(sent, order="F" if rank else "C"), right, out, left, codec=codec)
        assert np.array_equal(out, expected.ravel()), (shape, dtype, codec)


def options_apply_to_one_message(link, left, right):
    smooth = np.sin(np.indices((40, 40, 40)).sum(0) / 20)
    out = np.empty_like(smooth)
    link.exchange(smooth, right, out, left, codec="delta", abs_error=1e-3)
    assert 0 < abs(out - smooth).max() <= 1e-3
    assert link.report().codec == "delta" and link.report().stored_bytes < smooth.nbytes / 8
    assert (link.report().raw_bytes, link.report().max_error) == (smooth.nbytes, 1e-3)
    link.exchange(smooth, right, out, left)
    assert np.array_equal(out, smooth) and link.report().codec == "none"


def started_messages_hold_their_arrays(link, left, right):
    sent, out = np.arange(1e5), np.zeros(100000)
    alive = weakref.ref(sent)
    link.start_send(sent[::-1], right, tag=3)
    link.start_receive(out, left, tag=3)
    link.start_receive(None, None)
    del sent
    assert alive() is not None
    while link.progress() > 0:
        pass
    link.wait()
    assert alive() is None and np.array_equal(out, np.arange(1e5)[::-1])


def no_mistake_leaves_a_rank_waiting(link, rank):
    big = np.ones(100000)
    wrong_sends = [(["a"], {}), (big.astype("f2"), {}), (big.astype(">f8"), {}), (big, {"no": 1})]
    for (array, options), send in itertools.product(wrong_sends, [link.send, link.start_send]):
        if rank == 0:
            with pytest.raises(TypeError):
                send(array, 1, **options)
            link.wait()
        elif rank == 1:
            with pytest.raises(DataError, match="from rank 0"):
                link.receive(big, 0)
    wrong_outs = [([0.0], TypeError), (np.broadcast_to(0.0, 100000), TypeError)]
    wrong_outs += [(big[1:], DataError), (big.astype("f4"), DataError)]
    for (out, error), receive in itertools.product(wrong_outs, [link.receive, link.start_receive]):
        link.send(big * 2, 1 if rank == 0 else None)
        if rank == 1:
            with pytest.raises(error):
                receive(out, 0)
                link.wait()
            link.wait()
    with pytest.raises(ArgumentError, match="overlaps"):
        link.exchange(big[1:], rank, big[:-1], rank)
    for to, tag in [(3, 0), (2**32, 0), (0, 2**32), (0, -1)]:
        with pytest.raises(ArgumentError):
            link.send(big, to, tag)
    assert big.max() == 1


def messages(world):
    rank = world.rank
    left, right = (rank - 1) % 3, (rank + 1) % 3
    with pytest.raises(TypeError if rank == 1 else ArgumentError, match="link_sped"):
        Link(world, **{"link_sped" if rank == 1 else "link_speed": 125})
    with Link(world, threads=1) as link:
        assert link.report() is None
        no_mistake_leaves_a_rank_waiting(link, rank)
        any_layout_reaches_any_other(link, left, right, rank)
        options_apply_to_one_message(link, left, right)
        started_messages_hold_their_arrays(link, left, right)
    link.close()
    with pytest.raises(ArgumentError, match="closed"):
        link.wait()

    # MPI may still write into the array of a link that has been dropped.
    link, out = Link(world), np.zeros(100000)
    alive = weakref.ref(out)
    link.start_receive(out, left)
    del link, out
    gc.collect()
    assert alive() is not None


def tile(index, factor=1):
    p = WHOLE[4 * index : 4 * index + 5] * factor
    return vtkpress.ImageData(point_data={"p": p, "q": -p}, first_index=(4 * index, 0, 0))


def solve(comm, intercomm):
    """Each series here pairs with a stream of `consume`."""
    own = range(3)[comm.rank :: comm.size] if comm.size == 1 else [[0], [1, 2]][comm.rank]

    def tiles(factor=1):
        return vtkpress.Pieces(tile(index, factor) for index in own)

    with StreamSeries(comm, intercomm, mode="borrow") as series:
        for time in (1, 2):
            series.write(tiles(time), time)
        with pytest.raises(ArgumentError):
            series.write(tiles(), 0)
        series.write(vtkpress.Pieces(tile(index) for index in own if index != 1), 3)
        series.write(vtkpress.MultiBlock({"fluid": tiles(), "none": None}), 4)
    assert series.query().steps == 4 and series.query().bytes > 0

    with StreamSeries(comm, intercomm, stream_compress="solver") as series:
        for time in (1, 2):
            series.write(tiles(time), time * comm.size)

    with StreamSeries(comm, intercomm) as series:
        for time in itertools.takewhile(lambda _: not series.query().has_ended, itertools.count()):
            series.write(tiles(), time)
        dropped = series.query().dropped
        series.write(tiles(), time + 1)
    assert series.query().dropped == dropped + 1

    for error, words in [(DataError, "KeyError: 'lost'"), (vtkpress.Error, "unknown option")]:
        with pytest.raises(error, match=f"consumer.*{words}"):
            with StreamSeries(comm, intercomm) as series:
                for time in itertools.count():
                    series.write(tiles(), time)

    is_last = comm.rank == comm.size - 1
    with pytest.raises(KeyError if is_last else vtkpress.Error):
        with StreamSeries(comm, intercomm) as series:
            series.write(tiles(), 0)
            if is_last:
                raise KeyError("diverged")
            series.write(tiles(), 1)

    with pytest.raises(vtkpress.Error if comm.rank else TypeError, match="unknown option"):
        StreamSeries(comm, intercomm, **({} if comm.rank else {"queue": 2}))


def consume(comm, intercomm):
    with Stream(comm, intercomm) as stream:
        steps = [next(stream), stream.receive(arrays=["p"])]
        with pytest.raises(ArgumentError, match="solver"):
            next(stream)
        steps += stream
    assert [step.time for step in steps] == [1, 2, 3, 4]
    assert (stream.query().steps, stream.query().dropped, stream.query().has_ended) == (4, 0, True)
    if comm.rank == 0:
        assert np.array_equal(steps[0].point_data["q"], -WHOLE)
        assert list(steps[1].point_data) == ["p"]
        assert [piece.first_index[0] for piece in steps[2].pieces] == [0, 8]
        assert np.array_equal(steps[2].pieces[1].point_data["p"], WHOLE[8:])
        assert np.array_equal(steps[3]["fluid"].point_data["p"], WHOLE) and not steps[3]["none"]
    else:
        assert steps[0].pieces == [] and list(steps[3]) == ["fluid", "none"]
    vtkpress.write(f"second{comm.size}.vti", steps[1], comm=comm)

    with vtkpress.Series(f"forwarded{comm.size}.pvd", comm=comm, mode="borrow") as series:
        with Stream(comm, intercomm) as stream:
            with pytest.raises(TypeError, match="comm"):
                stream.forward("run.pvd")
            stream.forward(series)

    with Stream(comm, intercomm) as stream:
        for step in stream:
            if comm.rank == 0:
                break
    assert stream.query().steps == 1
    with pytest.raises(ArgumentError, match="closed"):
        stream.receive()

    is_last = comm.rank == comm.size - 1
    with pytest.raises(KeyError if is_last else DataError, match="lost"):
        with Stream(comm, intercomm) as stream:
            for step in stream:
                if is_last:
                    raise KeyError("lost")
    with pytest.raises(TypeError if is_last else ArgumentError, match="unknown option"):
        Stream(comm, intercomm, **({"thread": 1} if is_last else {}))

    times = []
    with pytest.raises(DataError, match="solver.*KeyError: 'diverged'"):
        with Stream(comm, intercomm) as stream:
            times += (step.time for step in stream)
    assert times == [0]

    with pytest.raises(ArgumentError, match="solver"), Stream(comm, intercomm) as stream:
        stream.receive()


def streams(world):
    with pytest.raises(ArgumentError, match="side"):
        vtkpress.stream_split(world, "solver" if world.rank else "sink")
    for solvers in (1, 2):
        side = "solver" if world.rank < solvers else "consumer"
        comm, intercomm = vtkpress.stream_split(world, side)
        (solve if side == "solver" else consume)(comm, intercomm)

    # Ends that are dropped, or that lose their intercommunicator, must not crash.
    end = StreamSeries if side == "solver" else Stream
    with pytest.raises(ArgumentError, match="intercomm"):
        end(comm, comm)
    end(comm, intercomm)
    orphan = end(comm, intercomm)
    comm.Free()
    intercomm.Free()
    with pytest.raises(vtkpress.Error, match="freed|not been closed"):
        orphan.close()


def the_guide(world):
    page = (ROOT / "docs/python.md").read_text()
    variables = {"np": np, "vtkpress": vtkpress}
    for code in re.findall(r"```python\n(from mpi4py.*?)```", page, re.S)[1:]:
        exec(code, variables)
    assert list(variables["u"][[0, -1], 5, 5]) == [(world.rank - 1) % 3, (world.rank + 1) % 3]
    assert world.rank > 0 or variables["peaks"] == {0: 0, 1: 1, 2: 2}


def spawning():
    intercomm = MPI.COMM_SELF.Spawn(sys.executable, [str(ROOT / "examples/draw_steps.py")], 1)
    with StreamSeries(MPI.COMM_SELF, intercomm) as series:
        series.write(tile(0), 0)
    intercomm.Disconnect()


def test_links_and_streams():
    need("matplotlib")
    result = launch(3, __file__, MPIRUN_SPAWNS="1")
    assert "its consumers go on waiting" in result.stderr
    assert "its solver goes on waiting" in result.stderr
    assert "Drew 1 steps" in result.stdout
    for consumers in (1, 2):
        assert np.array_equal(point_array(f"second{consumers}.vti"), flat(2 * WHOLE))
        steps = list(ElementTree.parse(f"forwarded{consumers}.pvd").iter("DataSet"))
        assert [float(step.get("timestep")) / (3 - consumers) for step in steps] == [1, 2]
        for factor, step in enumerate(steps, start=1):
            assert np.array_equal(point_array(step.get("file")), flat(factor * WHOLE))


if __name__ == "__main__":
    MPI = need("mpi4py.MPI")
    for part in (the_guide, messages, streams):
        part(MPI.COMM_WORLD)
    if MPI.COMM_WORLD.rank == 0:
        spawning()
    late = Link(MPI.COMM_WORLD)
    MPI.Finalize()
    with pytest.raises(vtkpress.Error, match="finalized"):
        late.close()
