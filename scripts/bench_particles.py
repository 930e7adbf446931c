"""bench_particles.py [PARTICLES...] fits the same cells with vtkpress and with scikit-learn.

Each runs on one core, for each number of particles per cell. Run it with the package vtkpress and
Debian's python3-sklearn; docs/particles.md explains the columns.
"""
import sys
import time
from typing import Any, Callable, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import jensenshannon
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import vtkpress

Array = NDArray[Any]
CELLS, MAX_GAUSSIANS, RUNS = 16, 8, 3
BINS = {1: 100, 2: 32, 3: 12}
POINTS_PER_BIN = 3  # A mixture is integrated at so many points along each axis of a bin.


class Mixture(NamedTuple):
    weights: Array
    means: Array
    covariances: Array

    def log_density(self, velocities: Array) -> Array:
        terms = [np.log(w) + multivariate_normal(m, c).logpdf(velocities) for w, m, c in zip(*self)]
        return np.asarray(logsumexp(terms, axis=0))

    def draw(self, count: int, random: np.random.Generator) -> Array:
        counts = random.multinomial(count, self.weights / self.weights.sum())
        parts = zip(self.means, self.covariances, counts)
        return np.concatenate([random.multivariate_normal(*part) for part in parts])


def beams(*rows: tuple[float, list[float], list[float]]) -> Callable[..., Array]:
    """Each row has a weight, a mean and a thermal speed along each axis."""
    weights, means, speeds = map(np.array, zip(*rows))
    return Mixture(weights, means, np.array([np.diag(row**2) for row in speeds])).draw


def ring(count: int, random: np.random.Generator) -> Array:
    angle = random.uniform(0, 2 * np.pi, count)
    return np.asarray(random.normal(3 * np.column_stack([np.cos(angle), np.sin(angle)]), 0.5))


def kappa(count: int, random: np.random.Generator) -> Array:
    """A kappa distribution of index 4 is Student's with 7 degrees of freedom."""
    normal = random.normal(size=(count, 3))
    return np.asarray(normal / np.sqrt(random.chisquare(7, (count, 1)) / 7))


CASES: dict[str, Callable[[int, np.random.Generator], Array]] = {
    "Maxwellian, 3-D": beams((1, [0, 0, 0], [1, 1, 1])),
    "Two beams, 3-D": beams((0.5, [-3, 0, 0], [1, 1, 1]), (0.5, [3, 0, 0], [1, 1, 1])),
    "Bump on a tail, 1-D": beams((0.9, [0], [1]), (0.1, [4], [0.5])),
    "Bump on a tail, 3-D": beams((0.9, [0, 0, 0], [1, 1, 1]), (0.1, [4, 0, 0], [0.5, 0.5, 0.5])),
    "Ring, 2-D": ring,
    "Kappa, 3-D": kappa,
}


def timed(function: Callable[[], Any], runs: int) -> tuple[Any, float]:
    best = np.inf
    for _ in range(runs):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return result, best


def fit_ours(cells: list[Array], random: np.random.Generator) -> tuple[list[Mixture], float]:
    """The time includes sorting shuffled particles into their cells."""
    order = random.permutation(CELLS * len(cells[0]))
    positions = np.repeat(np.arange(CELLS) + 0.5, len(cells[0]))[order]
    velocities, grid = np.concatenate(cells)[order], vtkpress.ImageData((CELLS + 1,))
    mesh, seconds = timed(
        lambda: vtkpress.particles.fit(
            grid, positions, velocities, max_gaussians=MAX_GAUSSIANS, threads=1
        ),
        RUNS,
    )
    arrays, axes = mesh.point_data, cells[0].shape[1]
    entries = {1: [[0]], 2: [[0, 2], [2, 1]], 3: [[0, 3, 5], [3, 1, 4], [5, 4, 2]]}[axes]
    columns = (
        arrays["weight"] / len(cells[0]),
        arrays["velocity"].reshape(-1, axes),
        arrays["covariance"].reshape(mesh.point_count, -1)[:, entries],
    )
    return [Mixture(*(c[arrays["cell"] == i] for c in columns)) for i in range(CELLS)], seconds


def search_with_sklearn(velocities: Array) -> Mixture:
    """Adds Gaussians for as long as the BIC improves, as vtkpress does."""
    best, least = GaussianMixture(), np.inf
    for count in range(1, MAX_GAUSSIANS + 1):
        model = GaussianMixture(count, random_state=0).fit(velocities)
        criterion = model.bic(velocities)
        if criterion >= least:
            break
        best, least = model, criterion
    return Mixture(best.weights_, best.means_, best.covariances_)


def divergence(mixture: Mixture, velocities: Array) -> float:
    """The Jensen-Shannon divergence in bits of the mixture from the particles' histogram."""
    axes = velocities.shape[1]
    counts, edges = np.histogramdd(velocities, BINS[axes])
    steps = (np.arange(BINS[axes] * POINTS_PER_BIN) + 0.5) / (BINS[axes] * POINTS_PER_BIN)
    nodes = np.meshgrid(*(edge[0] + steps * np.ptp(edge) for edge in edges), indexing="ij")
    density = np.exp(mixture.log_density(np.stack(nodes, -1).reshape(-1, axes)))
    binned = density.reshape((BINS[axes], POINTS_PER_BIN) * axes).sum((1, 3, 5)[:axes])
    return float(jensenshannon(counts.ravel(), binned.ravel(), 2) ** 2)


def compare(name: str, count: int) -> None:
    random = np.random.default_rng(count)
    cells = [CASES[name](count, random) for _ in range(CELLS)]
    ours, seconds = fit_ours(cells, random)
    theirs, search = timed(lambda: [search_with_sklearn(cell) for cell in cells], 1)
    models = [GaussianMixture(len(mixture.weights), random_state=0) for mixture in theirs]
    _, told = timed(lambda: [model.fit(cell) for model, cell in zip(models, cells)], 1)
    pairs = [list(zip(side, cells)) for side in (ours, theirs)]
    sizes = [np.mean([len(mixture.weights) for mixture, _ in side]) for side in pairs]
    scores = [np.mean([mixture.log_density(cell) for mixture, cell in side]) for side in pairs]
    gaps = [np.mean([divergence(*pair) for pair in side]) for side in pairs]
    print(
        f"| {name} | {count} | {1e3 * seconds / CELLS:.2f} | {search / seconds:.0f} "
        f"| {told / seconds:.0f} | {sizes[0]:.1f}, {sizes[1]:.1f} | {scores[0]:.3f} "
        f"| {100 * (scores[0] - scores[1]) / abs(scores[1]):+.2f}% "
        f"| {gaps[0]:.4f}, {gaps[1]:.4f} |",
        flush=True,
    )


if __name__ == "__main__":
    print(
        "| Cells | Particles | ms per cell | Times its search | Times its one fit | Components "
        "| Log-likelihood | Above its | Jensen-Shannon |\n" + "|---" * 9 + "|"
    )
    with threadpool_limits(1):
        search_with_sklearn(ring(100, np.random.default_rng(0)))  # It loads what it needs.
        for particles in sys.argv[1:] or ["1000", "10000"]:
            for case in CASES:
                compare(case, int(particles))
