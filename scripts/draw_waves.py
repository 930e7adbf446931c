"""draw_waves.py STEP OUT draws a .vti step of examples/waves.c, as VTK reads it."""
import sys

import matplotlib.pyplot as plt
from vtkmodules.util import numpy_support
from vtkmodules.vtkIOXML import vtkXMLImageDataReader


def draw(path: str, out: str) -> None:
    reader = vtkXMLImageDataReader()
    reader.SetFileName(path)
    reader.Update()
    nx, ny, _ = reader.GetOutput().GetDimensions()
    arrays = reader.GetOutput().GetPointData()
    height, wall = (
        numpy_support.vtk_to_numpy(arrays.GetArray(name)).reshape(ny, nx)
        for name in ["height", "wall"]
    )
    picture = plt.get_cmap("RdBu")(0.5 + height)
    picture[wall == 1] = (0, 0, 0, 1)
    plt.imsave(out, picture, origin="lower")


if __name__ == "__main__":
    draw(*sys.argv[1:])
