"""Threads, signals, background writes, forks and exits lose nothing and crash nothing."""

import gc
import itertools
import os
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from judges import flat, noise, point_array, run_python, samples

import vtkpress
from vtkpress import _context, _gate


def image(value=1.0, size=16):
    return vtkpress.ImageData(point_data={"p": np.full((size,) * 3, value)})


def drain(path):
    """Reads a FIFO, on which a write has been waiting."""
    Path("drained.vti").write_bytes(Path(path).read_bytes())
    return point_array("drained.vti")


def test_other_threads_run_during_a_write():
    os.mkfifo("pipe.vti")
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(drain, "pipe.vti")
        # It is larger than the pipe, so it ends only if the other thread reads meanwhile.
        vtkpress.write("pipe.vti", image(size=64), codec="none")
        assert (reading.result() == 1).all()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
@pytest.mark.parametrize("path", ["a.vti", "a.vtkhdf"])
def test_a_signal_cancels_and_leaves_the_older_file(path, number, tmp_path, capfd, monkeypatch):
    vtkpress.write(path, image(7))
    is_under_way, tell_progress = threading.Event(), _context._tell_progress

    def note_progress(trap, progress, user, done, total):
        if done > 0:
            is_under_way.set()
        return tell_progress(trap, progress, user, done, total)

    def interrupt():
        if is_under_way.wait(60):
            os.kill(os.getpid(), number)

    monkeypatch.setattr(_context, "_tell_progress", note_progress)
    earlier = signal.signal(number, signal.default_int_handler)
    shape = (1024,) * 3
    try:
        for p in (np.broadcast_to(noise(1024, 1, 1), shape), vtkpress.Computed(np.arange, shape)):
            is_under_way.clear()
            with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
                pool.submit(interrupt)
                vtkpress.write_image(path, point_data={"p": p}, codec="zlib", block_size="64K")
        assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, earlier)
    assert (point_array(path) == 7).all() and len(list(tmp_path.iterdir())) == 1
    assert capfd.readouterr().err == ""


def test_a_handler_that_does_not_raise_may_write_and_cancels_nothing():
    earlier = signal.signal(signal.SIGUSR1, lambda *_: vtkpress.write("checkpoint.vti", image(2)))
    try:
        vtkpress.write("a.vti", image(3), progress=lambda *_: signal.raise_signal(signal.SIGUSR1))
    finally:
        signal.signal(signal.SIGUSR1, earlier)
    assert (point_array("a.vti") == 3).all() and (point_array("checkpoint.vti") == 2).all()


def test_a_signal_at_any_point_leaves_no_wrong_file_and_nothing_locked():
    result = run_python(
        """
        import inspect, itertools, signal
        class Stop(Exception): pass
        def stop(*_): raise Stop
        signal.signal(signal.SIGALRM, stop)
        swapped = np.arange(10**3, dtype=">f8").reshape(10, 10, 10)
        mesh = vtkpress.ImageData(point_data={"p": swapped})
        vtkpress.write("a.vti", mesh, block_size=4096, threads=1)
        whole, file = open("a.vti", "rb").read(), vtkpress.open("a.vti")
        p, writer = file.point_data["p"], vtkpress.Writer(block_size=4096, threads=1)

        # Python runs a signal's handler when a function starts, and after a built-in one.
        def count_down(frame, event, _):
            global left
            starts = event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR
            if (starts or event == "c_return") and frame.f_globals["__name__"] != "enum":
                left -= 1
                if left == 0:
                    signal.raise_signal(signal.SIGALRM)

        for point in itertools.count(1):
            left = point
            try:
                sys.setprofile(count_down)
                p[3]
                writer.write("b.vti", mesh)
                sys.setprofile(None)
            except Stop:
                sys.setprofile(None)
            else:
                assert left > 0, f"the signal at point {point} was lost"
                break
            assert signal.getsignal(signal.SIGALRM) is stop, point
            if os.path.exists("b.vti"):
                assert open("b.vti", "rb").read() == whole, point
                os.remove("b.vti")
        assert point > 500 and open("b.vti", "rb").read() == whole and (p[3] == swapped[3]).all()
    """
    )
    assert result.stderr == ""


def test_a_callback_cannot_enter_its_own_call():
    with vtkpress.Series("run.pvd", block_size=1024) as series:
        closing = vtkpress.Computed(lambda *_: series.close(), (32, 32, 32))
        with pytest.raises(RuntimeError, match="callback"):
            series.write(vtkpress.ImageData(point_data={"p": closing}), 0)
        series.write(image(), 0)
    assert (point_array("run_000000.vti") == 1).all()


def test_borrowed_arrays_live_until_they_are_written():
    os.mkfifo("pipe.vti")
    with vtkpress.Writer(mode="borrow") as writer:
        p = noise(40, 40, 40)
        alive = weakref.ref(p)
        writer.write("pipe.vti", vtkpress.ImageData(point_data={"p": p}))
        del p
        gc.collect()
        was_alive = alive() is not None
        assert np.array_equal(drain("pipe.vti"), flat(noise(40, 40, 40))) and was_alive
        writer.wait()
        assert alive() is None


@pytest.mark.parametrize("mode", ["async", "borrow", "hybrid"])
@pytest.mark.parametrize("path", ["run.pvd", "run.vtkhdf"])
def test_functions_run_only_within_the_call(path, mode):
    value = [1.0]
    p = vtkpress.Computed(lambda start, stop: np.full(stop - start, value[0]), (64, 64, 64))
    with vtkpress.Series(path, mode=mode, codec="zlib", block_size="16K") as series:
        series.write(vtkpress.ImageData(point_data={"p": p}), 0)
        value.clear()
    assert (point_array(path.replace(".pvd", "_000000.vti")) == 1).all()


@pytest.mark.parametrize("mode", ["sync", "async", "hybrid", "borrow"])
def test_a_long_series_does_not_keep_its_arrays(mode):
    alive = []
    with vtkpress.Series(
        "run.pvd", mode=mode, background_memory="100K", static_mesh=True
    ) as series:
        for step in range(20):
            mesh = image(step)
            alive.append(weakref.ref(mesh.point_data["p"]))
            series.write(mesh, step)
            del mesh
            assert sum(array() is not None for array in alive) <= (4 if mode == "borrow" else 0)


@pytest.mark.parametrize("mode", ["async", "borrow", "hybrid"])
def test_a_failure_in_the_background_is_raised_or_logged(mode, caplog):
    def failing():
        writer = vtkpress.Writer(mode=mode)
        writer.write("none/a.vti", image())
        return writer

    for end in ("wait", "close", "report"):
        with pytest.raises(FileNotFoundError, match="in the background.*none/a.vti"):
            getattr(failing(), end)()
    for end in (vtkpress.wait, lambda: vtkpress.write("a.vtkhdf", image())):
        vtkpress.write("none/a.vti", image(), mode=mode)
        with pytest.raises(FileNotFoundError):
            end()
    assert not caplog.text
    failing()
    assert "none/a.vti" in caplog.text


@pytest.mark.parametrize("path", ["run.pvd", "run.vtkhdf"])
def test_objects_may_be_dropped_in_any_order(path):
    gc.collect()
    gc.freeze()  # Collecting is slow with VTK's many objects.
    before = set(_gate._cleanups), len(os.listdir("/dev/fd"))
    for count, order in enumerate(itertools.permutations(range(4))):
        series, mesh = vtkpress.Series(path, mode="borrow"), image(count)
        series.write(mesh, 0)
        if count % 2:
            mesh.cycle = series.cycle = [series, mesh]
        del series, mesh
        gc.collect()
        file = vtkpress.open(path)
        step = file.steps[0]
        objects = [file, step, step.point_data, step.point_data["p"]]
        objects[count % 4].cycle = objects[count % 4]
        del file, step
        for index in order:
            assert objects[3] is None or objects[3][1, 2, 3] == count
            dropping = threading.Thread(target=objects.__setitem__, args=(index, None))
            dropping.start()
            dropping.join()
            gc.collect()
    gc.unfreeze()
    assert (set(_gate._cleanups), len(os.listdir("/dev/fd"))) == before


@pytest.mark.parametrize("path", ["a.vti", "a.vtkhdf"])
def test_threads_share_a_writer_and_a_file_that_is_closed_under_them(path):
    p = noise(24, 24, 24)
    mesh = vtkpress.ImageData(point_data={"p": p})
    vtkpress.write(path, mesh, block_size=4096)
    file, writer = vtkpress.open(path), vtkpress.Writer(mode="borrow", static_mesh=True)
    has_ended = [threading.Event() for _ in range(60)]

    def work(index):
        try:
            writer.write(f"{index}{path}", mesh)
            assert np.array_equal(file.pieces[0].point_data["p"][index % 24], p[index % 24])
        except vtkpress.ArgumentError as error:
            assert "closed" in str(error) and index >= 30
        finally:
            has_ended[index].set()
        if index == 40:
            assert all(event.wait(60) for event in has_ended[:30])
            file.close()
            writer.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(60)))
    assert {Path(f"{index}{path}").read_bytes() for index in range(30)} == {
        Path(f"0{path}").read_bytes()
    }
    assert np.array_equal(point_array(f"40{path}"), flat(p))


def test_writes_in_flight_are_finished_at_exit_and_failures_are_told():
    result = run_python(
        """
        import threading
        def image(value): return vtkpress.ImageData(point_data={"p": np.full((64,) * 3, value)})
        slow = {"mode": "borrow", "codec": "zlib"}
        series = [vtkpress.Series(path, **slow) for path in ("run.pvd", "run.vtkhdf")]
        for each in series:
            each.write(image(1.0), 0)
        vtkpress.write("a.vti", image(2.0), **slow)
        vtkpress.write("none/a.vti", image(2.0), **slow)
        def forever():
            while True:
                vtkpress.write("daemon.vti", image(3.0))
                has_started.set()
        has_started = threading.Event()
        threading.Thread(target=forever, daemon=True).start()
        has_started.wait()
        raise SystemExit(3)
        """,
        status=3,
    )
    assert "none/a.vti" in result.stderr and "Traceback" not in result.stderr
    for path, value in [("run_000000.vti", 1), ("run.vtkhdf", 1), ("a.vti", 2)]:
        assert (point_array(path) == value).all()


def test_a_writer_still_works_after_the_cleanups_at_exit():
    """That is when daemon threads and the handlers that were registered before ours may write."""
    result = run_python(
        """
        image = vtkpress.ImageData(point_data={"p": np.ones((8, 8, 8))})
        writer = vtkpress.Writer(mode="async")
        vtkpress.write("early.vti", image)
        vtkpress._gate.run_cleanups()
        writer.write("a.vti", image)
        vtkpress.write("b.vti", image, mode="borrow")
        os._exit(0)
    """
    )
    assert result.stderr == "" and point_array("a.vti").all() and point_array("b.vti").all()


def test_forks_with_writes_in_flight():
    result = run_python(
        """
        import multiprocessing, threading, warnings
        warnings.simplefilter("ignore")
        def image(value): return vtkpress.ImageData(point_data={"p": np.full((48,) * 3, value)})
        def in_worker(): vtkpress.write("worker.vti", image(4.0), mode="async", codec="zlib")
        vtkpress.write("a.vti", image(1.0))
        file = vtkpress.open("a.vti")
        series = vtkpress.Series("run.pvd", mode="borrow", codec="zlib")
        series.write(image(2.0), 0)
        busy, inside, go_on = vtkpress.Writer(), threading.Event(), threading.Event()
        pause = {"progress": lambda *_: (inside.set(), go_on.wait())}
        threading.Thread(target=busy.write, args=("busy.vti", image(5.0)), kwargs=pause).start()
        inside.wait()
        if os.fork() == 0:
            vtkpress.write("child.vti", image(file.point_data["p"][1, 2, 3] + 2))
            try:
                busy.write("never.vti", image(0.0))
            except RuntimeError:
                sys.exit(0)
            sys.exit(1)
        status = os.wait()[1]
        go_on.set()
        series.write(image(2.5), 1)
        worker = multiprocessing.get_context("fork").Process(target=in_worker)
        worker.start()
        worker.join()
        series.close()
        assert status == worker.exitcode == 0 and vtkpress.open("run.pvd").times == [0, 1]
    """
    )
    assert result.stderr == ""
    values = {"run_000000": 2, "run_000001": 2.5, "child": 3, "worker": 4, "busy": 5}
    for name, value in values.items():
        assert (point_array(f"{name}.vti") == value).all()


def test_memory_stays_flat(monkeypatch):
    # glibc counts the freed blocks that a thread has cached as in use.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    Path("a.vtu").write_bytes(vtkpress.to_bytes(samples()["vtu"]))
    run_python(
        """
        import contextlib, ctypes, gc
        class Usage(ctypes.Structure):
            _fields_ = [("counts", ctypes.c_size_t * 10)]
        usage = ctypes.CDLL(None).mallinfo2
        usage.restype = Usage
        def cycle():
            mesh = vtkpress.read("a.vtu")
            mesh.point_data["swapped"] = mesh.point_data["p"].astype(">f8")
            with vtkpress.Series("run.pvd", static_mesh=True, mode="async", threads=1) as series:
                series.write(vtkpress.MultiBlock({"a": mesh}), 0)
            vtkpress.open("run.pvd").steps[0].blocks["a"].field_data["solver"][0]
            vtkpress.to_bytes(mesh, threads=1)
            lossy_ids = {"id": {"abs_error": 1}}
            for wrong in (lambda: vtkpress.open("none"), lambda: vtkpress.Writer(level=99),
                          lambda: vtkpress.write("b.vtu", mesh, array_options=lossy_ids)):
                with contextlib.suppress(vtkpress.Error):
                    wrong()
        def measure(count):
            for _ in range(count):
                cycle()
            gc.collect()
            return np.array([usage().counts[7], sys.getallocatedblocks()])
        # A leak shows in every round, while one of Python's tables grows in a single one.
        growth = np.diff([measure(40) for _ in range(5)], axis=0)
        assert (growth.min(axis=0) < (40 * 200, 40 * 2)).all(), growth
    """
    )
