import numpy as np
import pytest

from environment import BUILD, run
from readers import VTK_READERS, assert_has, read


def run_example(name, folder, *arguments):
    return run(BUILD / f"bin/example-{name}", *arguments, cwd=folder).stdout.decode()


@pytest.mark.parametrize("reader", VTK_READERS)
def test_the_examples_write_what_they_compute(tmp_path, reader):
    files = ["minimal.vti", "own_xml.vti", "beam.vtu", "particles.vtp"]
    for file in files:
        run_example(file[:-4], tmp_path)
    minimal, own_xml, beam, particles = read(reader, [tmp_path / file for file in files])

    k, j, i = np.indices((32, 32, 32)).reshape(3, -1)
    assert_has(minimal, {"point": {"pressure": np.float32(i * j + k)}})
    index = np.arange(100000, dtype="int32")
    assert_has(own_xml, {"point": {"depth": index / 4, "layer": index // 1000}})

    unit_cube = [
        [0, 0, 0],
        [1, 0, 0],
        [1, 1, 0],
        [0, 1, 0],
        [0, 0, 1],
        [1, 0, 1],
        [1, 1, 1],
        [0, 1, 1],
    ]
    corners = beam["points"][[nodes for _, nodes in beam["cells"]]]
    assert len(corners) == 640 and (corners - corners[:, :1] == unit_cube).all()
    assert beam["point"]["displacement"][:, 2].min() == pytest.approx(-2e-4 * 40**3)

    assert_has(
        particles, {"point": {"id": index[:50000], "mass": np.float32(1 + index[:50000] % 7)}}
    )
    assert np.abs((particles["points"] * particles["point"]["velocity"]).sum(axis=1)).max() < 1e-12
    velocity, mass = particles["point"]["velocity"], particles["point"]["mass"]
    assert velocity.shape == (50000, 3) and velocity[1:, :2].all() and not velocity[:, 2].any()
    assert np.allclose(particles["point"]["energy"], mass * (velocity**2).sum(axis=1) / 2, 1e-14)


def test_a_restarted_solver_ends_with_the_same_series(tmp_path):
    run_example("waves", tmp_path)
    uninterrupted = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    (tmp_path / "waves_000012.vti").write_text("lost in a crash")
    run_example("waves", tmp_path, 300)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == uninterrupted
    (last,) = read("vtk", [tmp_path / "waves_000016.vti"])
    height, wall = last["point"]["height"], last["point"]["wall"]
    assert last["field"]["TimeValue"] == [400] and height.max() > 1 and not height[wall == 1].any()


def test_the_demo_reports_zlib_beside_the_default(tmp_path):
    report = run_example("demo", tmp_path)
    assert "zlib level 6" in report and "codec fast" in report
    food = read("vtk", [tmp_path / "demo.vti"])[0]["point"]["food"]
    assert len(food) == 128**3 and 0 < food.min() < food.max() <= 1
