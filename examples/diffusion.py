"""Heat spreads over a periodic plate. Open diffusion/run.pvd in ParaView."""

import numpy as np

import vtkpress

SIZE, STEPS_PER_OUTPUT = 128, 20

x, y = np.meshgrid(*[np.linspace(-1, 1, SIZE)] * 2, indexing="ij")
heat = np.where(np.hypot(x - 0.3, y) < 0.3, 1.0, 0.0)
flux = np.zeros((2, SIZE, SIZE))

# The image shares these arrays, so each step of the series has their present values.
plate = vtkpress.ImageData(
    point_data={"heat": heat, "flux": vtkpress.Padded(tuple(flux))},
    origin=(-1, -1),
    spacing=2 / (SIZE - 1),
    roles={"scalars": "heat", "vectors": "flux"},
)

with vtkpress.Series("diffusion/run.pvd", create_folders=True, rel_error=1e-4) as series:
    for step in range(10 * STEPS_PER_OUTPUT):
        for axis in (0, 1):
            flux[axis] = heat - np.roll(heat, -1, axis)
        if step % STEPS_PER_OUTPUT == 0:
            series.write(plate, time=step)
        for axis in (0, 1):
            heat += 0.2 * (np.roll(flux[axis], 1, axis) - flux[axis])

with vtkpress.open("diffusion/run.pvd") as run:
    for output in run.steps:
        print(f"time {output.time:3.0f}: {output.point_data['heat'][64, 64, 0]:.3f} in the middle")
