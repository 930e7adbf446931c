"""draw_two_stream.py FOLDER OUT draws what examples/two_stream.c has left in a folder.

It writes two_stream_energy.png and two_stream_phase.png into the folder OUT.
"""
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def draw_energy(folder: Path, out: Path) -> None:
    time, unbroken, restarted = np.loadtxt(folder / "energy.csv", delimiter=",", skiprows=1).T
    start = time[np.isfinite(restarted)][0]
    figure, (whole, late) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
    for axes, shown in (whole, time >= 0), (late, time >= start - 10):
        axes.plot(time[shown], unbroken[shown], "k", label="unbroken run")
        axes.plot(time[shown], restarted[shown], "--", color="tab:orange", label="restarted")
        axes.axvline(start, color="0.7", linewidth=0.8)
        axes.set(xlabel="time", ylabel="field energy")
    whole.set_yscale("log")
    whole.legend(loc="lower right")
    figure.savefig(out / "two_stream_energy.png", dpi=90)


def draw_phase_space(folder: Path, out: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained", sharey=True)
    titles = {"before": "The particles that were saved", "after": "Those drawn from the mixtures"}
    densest = None
    for axes, (name, title) in zip(panels, titles.items()):
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(folder / f"{name}.vtp"))
        reader.Update()
        x, v, _ = np.asarray(reader.GetOutput().GetPoints().GetData()).T
        box = (0, x.max()), (-2.6, 2.6)
        counts = np.histogram2d(x, v, (192, 104), box)[0]
        densest = densest or counts.max()
        axes.imshow(
            np.sqrt(counts.T / densest),
            cmap="Blues",
            vmax=1,
            origin="lower",
            extent=(*box[0], *box[1]),
            aspect="auto",
            interpolation="nearest",
        )
        axes.set(title=title, xlabel="position")
    panels[0].set_ylabel("velocity")
    figure.savefig(out / "two_stream_phase.png", dpi=90)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    draw_energy(source, target)
    draw_phase_space(source, target)
