"""Gaussian mixtures, judged by NumPy's sums and by what VTK and meshio read."""

import re

import numpy as np
import pytest
from judges import ROOT, cells_of, need, point_array, values_of, vtk_read

import vtkpress
from vtkpress import particles

GRID = vtkpress.ImageData((4, 3), origin=(-1, 0), spacing=(0.5, 2))


def plasma(count=3000):
    """Five cells have two beams, and the last has five particles."""
    random = np.random.default_rng(count)
    cells = np.r_[random.integers(0, 5, count - 5), [5] * 5]
    x = (np.c_[cells % 3, cells // 3] + random.random((count, 2))) * (0.5, 2) + (-1, 0)
    v = random.normal(size=(count, 3)) @ [[1, 0, 0], [0, 1, 0.5], [0, 0, 2]]
    v[:, 0] += random.choice([-6, 6], count)
    return x, v, 0.5 + random.random(count)


def sums(x, v, w, variance=0):
    cells = (x[:, 0] + 1) // 0.5 + 3 * (x[:, 1] // 2)
    terms = 1, *v.T, (v**2).sum(1) + variance
    return np.array([np.bincount(cells.astype(int), w * term) for term in terms])


def assert_conserved(found, wanted):
    mass, energy = wanted[[0, -1]]
    scales = np.array([mass, *[np.sqrt(mass * energy)] * 3, energy])
    assert np.all(abs(found - wanted) <= 1e-12 * scales)


@pytest.mark.parametrize("count", [None, 12, 20001])
def test_a_sample_has_the_sums_of_each_cell(count):
    drawn = particles.sample(particles.fit(GRID, *plasma()), count, seed=3)
    assert drawn.weights.shape == (count or 3000,)
    assert_conserved(sums(*drawn), sums(*plasma()))


@pytest.mark.parametrize("name", ["a.vtu", "a.vtkhdf"])
def test_vtk_reads_exact_mixtures_whatever_the_options(name):
    x, v, w = plasma()
    mixtures = particles.fit(GRID, x, v, w)
    vtkpress.write(name, mixtures, rel_error=0.01, store="f32")
    data = vtk_read(name)
    assert cells_of(data) == [(1, [point]) for point in range(15)]
    weight, mean, covariance = (point_array(data, n) for n in ("weight", "velocity", "covariance"))
    points = values_of(data.GetPoints().GetData())
    assert_conserved(sums(points, mean, weight, covariance[:, :3].sum(1)), sums(x, v, w))
    assert np.allclose(covariance[:10].mean(0), [1, 1, 4.25, 0, 0.5, 0], atol=0.3)
    assert np.array_equal(points[10:, :2], x[-5:]) and np.array_equal(mean[10:], v[-5:])
    assert point_array(data, "kept").tolist() == [0] * 10 + [1] * 5
    if name == "a.vtu":
        assert data.GetPointData().GetTensors().GetName() == "covariance"
    direct = particles.sample(mixtures, seed=1)
    for source in data, vtkpress.read(name):
        assert all(map(np.array_equal, particles.sample(source, seed=1), direct))


def test_meshio_reads_them_too():
    vtkpress.write("a.vtu", particles.fit(GRID, *plasma()), encoding="inline")
    assert_conserved(sums(*particles.sample(need("meshio").read("a.vtu"))), sums(*plasma()))


def test_an_array_is_still_rounded_on_request():
    mixtures = particles.fit(GRID, *plasma())
    vtkpress.write("a.vtu", mixtures, array_options={"velocity": {"store": "f32"}})
    assert point_array("a.vtu", "velocity").dtype == np.float32


def test_any_layout_and_any_threads_give_the_same_file():
    x, v, w = plasma()
    plain = particles.fit(GRID, x, v, w, threads=1)
    other = particles.fit(GRID, tuple(x.T), np.asfortranarray(v), w.astype(">f8"), threads=3)
    assert vtkpress.to_bytes(plain) == vtkpress.to_bytes(other)


def test_one_component_has_no_axis_and_limits_hold():
    x, v, _ = plasma()
    line = vtkpress.ImageData((4,), origin=-1, spacing=0.5)
    mixtures = particles.fit(line, x[:, 0], v[:, 0], max_gaussians=1)
    assert mixtures.point_count == 3
    assert [array.shape for array in particles.sample(mixtures, 7)] == [(7,)] * 3
    assert particles.fit(line, x[:, 0], v[:, 0], min_particles=3001).point_count == 3000
    empty = particles.sample(particles.fit(GRID, x[:0], v[:0]))
    assert [array.shape for array in empty] == [(0, 2), (0, 3), (0,)]


def test_refusals_name_their_cause():
    x, v, w = plasma()
    mixtures = particles.fit(GRID, x, v)
    w[[17, 40]] = -1
    with pytest.raises(vtkpress.DataError, match="particle 17: its weight is negative"):
        particles.fit(GRID, x, v, w)
    with pytest.raises(vtkpress.ArgumentError, match="2999 tuples, but there are 3000"):
        particles.fit(GRID, x, v[1:])
    with pytest.raises(vtkpress.ArgumentError, match="max_gaussians must be an integer of 32"):
        particles.fit(GRID, x, v, max_gaussians=2**32 + 1)
    with pytest.raises(vtkpress.ArgumentError, match="it takes 12"):
        particles.sample(mixtures, 11)
    with pytest.raises(vtkpress.ArgumentError, match="must not be negative"):
        particles.sample(mixtures, -1)
    with pytest.raises(vtkpress.DataError, match="no result of a fit"):
        particles.sample(GRID)
    with pytest.raises(ZeroDivisionError):
        particles.fit(GRID, x, v, progress=lambda done, total: 1 / 0)


def test_the_manual_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/particles.md").read_text(), re.S)
    random = np.random.default_rng(0)
    names = dict(vtkpress=vtkpress, x=random.random((9000, 3)), v=random.normal(size=(9000, 3)))
    names.update(nx=4, ny=4, nz=4, h=0.25)
    exec(code, names)
    assert names["v"].shape == (9000, 3) and np.allclose(names["w"], 1)
