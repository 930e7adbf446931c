"""One import makes h5py read and write `delta`."""

import math
import os
import subprocess
import sys
from fractions import Fraction

import h5py
import numpy as np
import pytest

import vtkpress
from vtkpress.h5py import PLUGIN_PATH, Delta

DELTA = 47987


def waves(dtype="f4"):
    x, y, z = np.ix_(np.arange(20) / 7, np.arange(30) / 9, np.arange(40) / 11)
    return (50 + 50 * np.sin(x + y + z) * np.cos(x / 3)).astype(dtype)


def round_trip(path, values, **keywords):
    """Returns the values that come back, and the bytes that they took."""
    with h5py.File(path, "w") as file:
        file.create_dataset("a", data=values, chunks=values.shape, **keywords)
    with h5py.File(path) as file:
        dataset = file["a"]
        assert dataset.id.get_create_plist().get_filter(0)[0] == DELTA
        assert dataset.id.get_chunk_info(0).filter_mask == 0
        return dataset[...], dataset.id.get_storage_size()


def python(code, folder, **variables):
    environment = {**os.environ, "HDF5_PLUGIN_PATH": str(folder / "none"), **variables}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f4", "i2", "u8"])
def test_values_are_exact_without_a_bound(tmp_path, dtype):
    values = waves(dtype)
    found, size = round_trip(tmp_path / "a.h5", values, **Delta())
    assert (found.dtype, found.tobytes()) == (values.dtype, values.tobytes())
    assert size < values.nbytes


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("bound", [2, 0.05, 1 / 300, np.float32(0.01)])
def test_floats_keep_the_bound(tmp_path, dtype, bound):
    values = waves(dtype)
    found, size = round_trip(tmp_path / "a.h5", values, compression=Delta(abs_error=bound))
    assert bound / 2 < abs(found.astype("f8") - values).max() <= bound
    assert size < round_trip(tmp_path / "a.h5", values, compression=Delta())[1]


@pytest.mark.parametrize("bound", [5e-324, 1e-300, 1e-30, 3e12, sys.float_info.max])
def test_extreme_bounds_hold(tmp_path, bound):
    values = waves("f8") * min(bound, 1e300)
    found, _ = round_trip(tmp_path / "a.h5", values, **Delta(abs_error=bound))
    assert abs(found - values).max() <= bound


def test_the_parameters_are_just_within_any_bound():
    assert dict(Delta(abs_error=0.005)) == {"compression": DELTA, "compression_opts": (5, 3)}
    assert Delta(abs_error=200).filter_options == (200, 0)
    assert Delta(abs_error=0) == Delta()
    for bound in 10 ** np.random.default_rng(1).uniform(-300, 9, 2000):
        m, e = Delta(abs_error=bound).filter_options
        assert 0 < m < 2**32 and e >= 0
        assert bound * (1 - 2e-8) < float(Fraction(m, 10**e)) <= bound


@pytest.mark.parametrize("bound", [-1e-3, math.nan, math.inf, "0.1", None])
def test_a_wrong_bound_is_refused_by_name(bound):
    with pytest.raises(ValueError if isinstance(bound, float) else TypeError, match="abs_error"):
        Delta(abs_error=bound)


def test_only_the_import_makes_h5py_read_it(tmp_path):
    round_trip(tmp_path / "a.h5", waves("i2"), **Delta())
    read = "import h5py; print(h5py.File('a.h5')['a'][...].sum())"
    assert "OSError" in python(f"import vtkpress; {read}", tmp_path).stderr
    expected = f"{waves('i2').sum()}\n"
    assert python(f"import vtkpress.h5py; {read}", tmp_path).stdout == expected
    assert python(read, tmp_path, HDF5_PLUGIN_PATH=PLUGIN_PATH).stdout == expected


def test_h5py_reads_what_we_write_with_delta(tmp_path):
    values = waves()
    vtkpress.write_image(tmp_path / "a.vtkhdf", point_data={"p": values}, codec="delta")
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        dataset = file["VTKHDF/PointData/p"]
        assert dataset.id.get_create_plist().get_filter(0)[0] == DELTA
        assert np.array_equal(dataset[...].T, values)
