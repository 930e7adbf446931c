"""A consumer that draws a plane of each step of an image to a PNG file, while the solver goes on.

    mpirun -n 3 example-halo_mpi stream : -n 1 python3 draw_steps.py

A solver may also spawn it. With several ranks, each draws its own part.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from mpi4py import MPI

import vtkpress


def draw(image: vtkpress.ImageData, name: str, path: str) -> None:
    """Draws the middle plane across y, or all of an image that is flat."""
    values = np.asarray(image.point_data[name])
    if values.ndim > 3:
        values = np.linalg.norm(values, axis=-1)
    across = image.dims.index(1) if 1 in image.dims else 1
    plane = values.take(image.dims[across] // 2, across)
    axes = [axis for axis in range(3) if axis != across]
    origin, spacing = np.asarray(image.origin), np.asarray(image.spacing)
    left, right, bottom, top = (
        origin[axis] + spacing[axis] * (image.first_index[axis] + index - 0.5)
        for axis in axes
        for index in (0, image.dims[axis])
    )
    limit = float(np.nanmax(np.abs(plane))) or 1.0

    figure = Figure(figsize=(5, 4), layout="constrained")
    plot = figure.subplots()
    box = (left, right, bottom, top)
    colours = plot.imshow(plane.T, "RdBu_r", vmin=-limit, vmax=limit, origin="lower", extent=box)
    plot.set(title=f"t = {image.time:g}", xlabel="xyz"[axes[0]], ylabel="xyz"[axes[1]])
    figure.colorbar(colours, label=name)
    figure.savefig(path)


def main() -> None:
    parent = MPI.Comm.Get_parent()
    world = MPI.COMM_WORLD
    comm, intercomm = (world, parent) if parent else vtkpress.stream_split(world, "consumer")
    suffix = f"_{comm.rank}" if comm.size > 1 else ""

    # Whatever is raised within this block reaches the solver too.
    with vtkpress.Stream(comm, intercomm) as stream:
        parser = argparse.ArgumentParser(description="Draws each step that a solver sends.")
        parser.add_argument("--array", help="a point array; the default is the first")
        parser.add_argument("--prefix", default="step", help="how the files' names start")
        arguments = parser.parse_args()
        for number, step in enumerate(stream):
            if isinstance(step, vtkpress.Pieces) and not step.pieces:
                continue  # There are more consumers than solver ranks.
            if not isinstance(step, vtkpress.ImageData):
                raise TypeError(f"only an image can be drawn, and not {step!r}")
            name = arguments.array or next(iter(step.point_data))
            draw(step, name, f"{arguments.prefix}_{number:04}{suffix}.png")
    if comm.rank == 0:
        facts = stream.query()
        print(f"Drew {facts.steps} steps; {facts.dropped} were dropped.")
    if parent:
        parent.Disconnect()


if __name__ == "__main__":
    main()
