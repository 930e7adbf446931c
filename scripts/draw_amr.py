"""draw_amr.py STEP OUT draws a .vthb step of examples/amr_mpi.c with its boxes, as VTK reads it."""
import sys

import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle
from vtkmodules.util import numpy_support
from vtkmodules.vtkIOXML import vtkXMLUniformGridAMRReader


def draw(path: str, out: str) -> None:
    reader = vtkXMLUniformGridAMRReader()
    reader.SetFileName(path)
    reader.SetMaximumLevelsToReadByDefault(0)
    reader.Update()
    figure = plt.figure(figsize=(5.12, 5.12), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1))
    boxes = reader.GetOutput().NewIterator()  # It goes from coarse to fine.
    boxes.InitTraversal()
    while not boxes.IsDoneWithTraversal():
        box = boxes.GetCurrentDataObject()
        nx, ny, _ = box.GetDimensions()
        left, right, bottom, top = box.GetBounds()[:4]
        dye = numpy_support.vtk_to_numpy(box.GetCellData().GetArray("dye")).reshape(ny - 1, nx - 1)
        axes.imshow(dye, "Blues", vmin=0, vmax=1, origin="lower", extent=(left, right, bottom, top))
        outline = Rectangle((left, bottom), right - left, top - bottom, fill=False, lw=0.4)
        axes.add_patch(outline)
        boxes.GoToNextItem()
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    figure.savefig(out)


if __name__ == "__main__":
    draw(*sys.argv[1:])
