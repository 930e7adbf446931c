"""Writes with codec=zfp through the HDF5 that h5py uses, before and after that loads H5Z-ZFP.

test_zfp.py runs it in an empty folder, with a build that links that HDF5."""
from pathlib import Path

import h5py
import numpy as np

from models import library, numbers


def cases():
    """Each is some options, the values, and the error that is allowed."""
    random = np.random.default_rng(1)
    for turn in range(120):
        axes = random.integers(1, 7)
        shape = random.integers(1, 7 if axes > 3 else 26, axes)
        dtype = ["float32", "float64"][turn % 2]
        values = (40 * np.sin(np.arange(shape.prod()) / 37)).astype(dtype).reshape(shape)
        options = f"codec=zfp block-size={values.nbytes // random.integers(1, 20)}"
        if turn % 3 == 0:
            yield options, np.frombuffer(random.bytes(values.nbytes), dtype).reshape(shape), 0
        else:
            store = ["f32", "native"][turn % 3 - 1]
            yield f"{options} abs-error=0.003 store={store}", values, 0.003
    yield "codec=zfp", numbers("float32", 2, 2, 90000), 0  # Its rows are too long for one header.


def write(name):
    lib = library("codec=zfp")
    image = lib.image_create([9, 8, 7], None, None)
    lib.add_point_array(image, "p", numbers("float64", 9 * 8 * 7))
    lib.hdf5_write(image, f"{name}.vtkhdf")
    with h5py.File(f"{name}.h5", "w") as file:
        for number, (options, values, _) in enumerate(cases()):
            lib = library(options)
            lib.hdf5_write_array(file.id.id, number, values.ravel(), values.ndim, values.shape)
        assert h5py.h5z.filter_avail(32013)  # This loads it, while the file is not yet flushed.


write("before")
write("after")
for extension in ["h5", "vtkhdf"]:
    assert Path(f"before.{extension}").read_bytes() == Path(f"after.{extension}").read_bytes()
with h5py.File("after.h5") as written:
    for number, (_, given, bound) in enumerate(cases()):
        found = written[str(number)][()]
        if bound:
            assert np.abs(found.astype("float64") - given).max() <= bound, number
        else:
            assert found.tobytes() == given.tobytes(), number
