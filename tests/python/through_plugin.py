"""Run by an h5py's own Python, with the plugin on its path: through_plugin.py CHECK.

Each check writes through the filter in the current folder, and asserts what comes back."""
import itertools
import sys

import h5py
import numpy as np

DELTA = 47987
TYPES = [f"{kind}{size}" for kind in "iu" for size in [1, 2, 4, 8]] + ["f4", "f8"]


def waves(*shape):
    """A smooth field between 0 and 100."""
    axes = np.ix_(*(np.arange(length) / (9 + axis) for axis, length in enumerate(shape)))
    return 50 + 50 * np.sin(sum(axes)) * np.cos(axes[0] / 3)


def round_trip(values, **options):
    """Returns the values that come back, and their ratio."""
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("a", data=values, compression=DELTA, **options)
    with h5py.File("a.h5") as file:
        dataset = file["a"]
        # The filter is optional, so HDF5 would skip it after a failure.
        for index in range(dataset.id.get_num_chunks()):
            assert dataset.id.get_chunk_info(index).filter_mask == 0
        return dataset[...], values.nbytes / dataset.id.get_storage_size()


def assert_kept(values, **options):
    found, ratio = round_trip(values, **options)
    assert (found.dtype, found.tobytes()) == (values.dtype, values.tobytes()), values.dtype
    return ratio


def largest_error(found, values):
    return abs(found.astype("f8") - values).max()


def failure_of(action):
    try:
        action()
    except (OSError, ValueError, RuntimeError) as error:
        return str(error)
    raise AssertionError("no error")


def all_types_and_shapes_are_exact():
    random = np.random.default_rng(1)
    layouts = [
        ((1,), (1,)),
        ((1000,), (300,)),
        ((50, 3), (16, 2)),
        ((9, 1, 40), (4, 1, 17)),
        ((11, 12, 13, 3), (5, 7, 13, 3)),
        ((3, 4, 5, 6, 20), (2, 3, 4, 5, 7)),
    ]
    for dtype, (shape, chunks) in itertools.product(TYPES, layouts):
        values = waves(*shape).astype(dtype)
        assert_kept(values, chunks=chunks)
        noise = np.frombuffer(random.bytes(values.nbytes), dtype).reshape(shape)
        assert_kept(noise, chunks=chunks)
    assert assert_kept(np.arange(30000) * 977, chunks=(30000,)) > 100


def floats_keep_the_bound():
    for dtype, (m, e) in itertools.product(["f4", "f8"], [(5, 2), (2, 0), (1, 4)]):
        values = waves(40, 50, 60).astype(dtype)
        special = [np.nan, np.inf, -np.inf, -999.123]
        values[3:7, 5, 7] = special
        options = {"chunks": (32, 32, 60), "fillvalue": -999.123}
        found, ratio = round_trip(values, compression_opts=(m, e), **options)
        assert found[3:7, 5, 7].tobytes() == values[3:7, 5, 7].tobytes()
        is_finite, bound = np.isfinite(values), float(f"{m}e-{e}")
        assert bound / 2 < largest_error(found[is_finite], values[is_finite]) <= bound
        assert ratio > 1.5 * assert_kept(values, **options)


def other_types_are_exact_under_a_bound():
    field = waves(20, 30, 3)
    record = np.zeros(field.shape, [("mass", "f4"), ("id", "i2"), ("place", "f8", 3)])
    record["mass"], record["place"][..., 1] = field, -field
    arrays = [field.astype(dtype) for dtype in [">f4", ">f8", ">i2", "i4", "f2", "c8", "c16", "S5"]]
    for values in [*arrays, field > 50, record]:
        assert_kept(values, chunks=(7, 30, 3), compression_opts=(1, 0))
    long = field.astype(np.longdouble)
    assert (round_trip(long, compression_opts=(1, 0))[0] == long).all()


def values_are_exact_among_other_filters():
    values = waves(30, 40).astype("f4")
    assert_kept(values, chunks=(16, 16), shuffle=True, compression_opts=(1, 0))
    assert_kept(values, chunks=(16, 16), fletcher32=True)
    # Both of these change the size of a chunk before the filter gets it.
    for add_filter in [h5py.h5p.PropDCID.set_deflate, h5py.h5p.PropDCID.set_fletcher32]:
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        add_filter(properties)
        assert_kept(values, chunks=(16, 16), dcpl=properties, compression_opts=(1, 0))


def partial_writes_add_no_error():
    """Without a cache, HDF5 decodes and encodes a whole chunk for each write into it."""
    smooth = waves(24, 33, 65) * 0.05
    rough = smooth + np.random.default_rng(1).normal(0, 0.02, smooth.shape)
    # These have values near the fill value, and values at the precision of each type.
    odd = [(rough - 9, 0.01), (rough * 3e4, 0.03), (rough * 1e13, 0.01)]
    # In these the largest values are too large for the lattice, and the others are not.
    odd += [(rough**8 * 3, 0.07), (rough**8 * 2e9, 0.07)]
    cases = [(rough, 0), (smooth, 0.01), (rough, 0.03), *odd]
    for dtype, (field, bound) in itertools.product(["f4", "f8"], cases):
        values = field.astype(dtype)
        with h5py.File("a.h5", "w", rdcc_nbytes=0) as file:
            dataset = file.create_dataset(
                "a",
                (0, 33, 65),
                dtype,
                maxshape=(None, 33, 65),
                chunks=(17, 33, 65),
                compression=DELTA,
                compression_opts=(round(bound * 100), 2),
                fillvalue=-7,
            )
            for z, plane in enumerate(values):
                dataset.resize(z + 1, axis=0)
                dataset[z] = plane
            for y in range(0, 33, 4):
                values[:, y] = values[::-1, y] + y % 3
                dataset[:, y] = values[:, y]
        with h5py.File("a.h5") as file:
            found = file["a"][...]
        assert largest_error(found, values) <= bound
        assert ((found == -7) == (values == -7)).all()


def damage_is_an_error():
    values = waves(2, 8, 16).astype("f4")
    for parameters in [(), (1, 2)]:
        sound, _ = round_trip(values, chunks=(1, 8, 16), compression_opts=parameters)
        with h5py.File("a.h5", "r+", rdcc_nbytes=0) as file:
            chunk = file["a"].id.read_direct_chunk((0, 0, 0))[1]
            other = file.create_dataset("b", data=values[0, :4], chunks=(4, 16), compression=DELTA)
            damaged = [other.id.read_direct_chunk((0, 0))[1], chunk + b"\0"]
            for at in range(len(chunk)):
                flipped = chunk[:at] + bytes([chunk[at] ^ 1 << at % 8]) + chunk[at + 1 :]
                damaged += [flipped, chunk[: max(at, 1)]]
            for data in damaged:
                file["a"].id.write_direct_chunk((0, 0, 0), data)
                assert "vtkpress delta: a chunk is damaged" in failure_of(lambda: file["a"][0])
            assert (file["a"][1] == sound[1]).all()


def wrong_parameters_are_refused():
    for parameters in [(3,), (1, 2, 3)]:
        message = failure_of(lambda: round_trip(waves(9), compression_opts=parameters))
        assert "m * 10^-e" in message
    with h5py.File("a.h5", "w") as file:
        huge = {"shape": (2**31,), "chunks": (2**31,), "dtype": "u1", "compression": DELTA}
        assert "larger than 2016 MiB" in failure_of(lambda: file.create_dataset("a", **huge))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
