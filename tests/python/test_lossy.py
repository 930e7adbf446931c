"""Rounded values and arrays of mixed methods, as real readers and the commands see them."""
import json
import re

import numpy as np
import pytest

from by_hand import tool
from environment import COMMAND, run
from models import library, write_row
from readers import VTK_READERS, assert_read, read

COUNT = 100_000
FILL = -999.0


def field(dtype, components=1):
    x = np.linspace(0, 40, COUNT)[:, None] + np.arange(components)
    values = (300 + 20 * np.sin(x) + np.random.default_rng(1).random(x.shape)).astype(dtype)
    values[5:9, 0] = [np.nan, np.inf, -np.inf, FILL]
    return values.squeeze()


def assert_within(found, given, bound):
    special = ~np.isfinite(given) | (given == FILL)
    np.testing.assert_array_equal(found[special], given[special])
    error = np.abs(found[~special].astype("float64") - given[~special]).max()
    assert bound / 4 < error <= bound


def range_of(values):
    return np.ptp(values[np.isfinite(values) & (values != FILL)].astype("float64"))


@pytest.mark.parametrize("reader", VTK_READERS)
def test_readers_find_every_value_within_its_bound(tmp_path, reader):
    arrays = {"single": field("float32", 3), "double": field("float64")}
    forms = {
        "abs-error=0.03": lambda values: 0.03,
        "abs-error=0.03 store=f32 encoding=ascii": lambda values: 0.03,
        "rel-error=1e-3 mode=hybrid codec=zlib": lambda values: 1e-3 * range_of(values),
        "rel-error=1e-2 store=f32 mode=async": lambda values: 1e-2 * range_of(values),
        "keep-bits=9 codec=none": lambda values: 2.0**-2,
    }
    paths = [tmp_path / f"{number}.vti" for number in range(len(forms))]
    for path, options in zip(paths, forms):
        lib = library(f"fill-value={FILL} {options}")
        write_row(lib, path, arrays)
        lib.wait()
    for found, bound_of in zip(read(reader, paths), forms.values()):
        for name, values in arrays.items():
            assert_within(found["point"][name], values, bound_of(values))


@pytest.mark.parametrize("reader", VTK_READERS)
def test_stored_and_compressed_arrays_share_a_file(tmp_path, reader):
    noise = np.frombuffer(np.random.default_rng(2).bytes(4 * COUNT), "uint32")
    arrays = {"noise": noise, "few": noise % 3, "zeros": noise * 0}
    forms = ["sink-speed=1", "sink-speed=300", "sink-speed=1e5", "codec=zlib", "min-saving=1"]
    expectations = {tmp_path / f"{n}.vti": {"point": arrays} for n in range(len(forms))}
    for path, options in zip(expectations, forms):
        write_row(library(options), path, arrays)
    assert_read(reader, expectations)


def test_convert_rounds_only_the_fields_and_the_tools_tell_of_it(tmp_path):
    exact, lossy, again = (tmp_path / f"{name}.vtp" for name in ["exact", "lossy", "again"])
    points, values = np.random.default_rng(3).random((COUNT, 3)), field("float64")
    ids = np.arange(COUNT)
    lib = library("")
    dataset = lib.polydata_create(points)
    lib.add_point_array(dataset, "values", values)
    lib.add_point_array(dataset, "ids", ids)
    lib.write(dataset, exact)
    tool("convert", exact, lossy, "--abs-error", 0.1, "--fill-value", FILL)
    tool("convert", lossy, again, "--abs-error", 0.4, "--fill-value", FILL)

    results = read("vtk", [lossy, again])
    for path, found, bound in zip([lossy, again], results, [0.1, 0.5]):
        assert (found["points"] == points).all() and (found["point"]["ids"] == ids).all()
        assert_within(found["point"]["values"], values, bound)
        arrays = json.loads(tool("info", path, "--json"))["arrays"]
        assert [
            (array["name"], array["error_mode"], array["error_bound"])
            for array in arrays
            if "error_mode" in array
        ] == [("values", "abs-error", bound)]
    assert re.search(r"values.*abs-error.0\.1", tool("info", lossy))

    ordinary = np.isfinite(values) & (values != FILL)
    errors = results[0]["point"]["values"][ordinary] - values[ordinary]
    report = tool("diff", exact, lossy, "--fill-value", FILL, status=1)
    largest, psnr = re.search(r"maximum error (\S+), PSNR (\S+) dB", report).groups()
    assert float(largest) == pytest.approx(np.abs(errors).max(), rel=1e-2)
    expected = 10 * np.log10(range_of(values) ** 2 / np.mean(errors**2))
    assert float(psnr) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("bound", ["-1", "nan", "inf"])
def test_a_senseless_flag_is_wrong_usage(tmp_path, bound):
    result = run(COMMAND, "convert", "a.vti", "b.vti", "--abs-error", bound, status=2, cwd=tmp_path)
    assert b"abs-error" in result.stderr
