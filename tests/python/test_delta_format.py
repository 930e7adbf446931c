"""The plugin and a decoder that follows docs/delta-format.md agree on every kind of chunk."""
import itertools
import random
import zlib

import numpy as np
import pytest

import delta_decoder
from binding import need_function
from delta_decoder import TYPES, Refusal, decode, word_sizes
from environment import PLUGINS
from models import library
from readers import interpreter_of

DELTA = 47987
# Linear and cubic interpolation, and the orders of differences.
PREDICTORS = [1, 2, *itertools.product(range(3), repeat=3)]


@pytest.fixture(scope="module")
def h5py():
    interpreter_of("h5py")
    module = __import__("h5py")
    module.h5pl.append(bytes(PLUGINS))
    return module


def number(value):
    groups = [value >> shift & 127 for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


class Inventor(random.Random):
    """Makes sound chunks from random choices, which include all that an encoder avoids."""

    def __init__(self):
        super().__init__(1)
        self.made = set()
        self.predictors = {size: itertools.cycle(PREDICTORS + [1, 2] * 9) for size in [2, 4, 8]}

    def numbers(self, *values):
        return b"".join(map(number, values))

    def stream(self, data):
        stored = min(data, zlib.compress(data), key=len)
        self.made.add(("deflated", stored != data))
        return number(len(stored)) + stored

    def segments(self, total, size):
        out = b""
        while total > 0:
            count = self.choice([total, self.randint(1, total)])
            b, planes = self.choice([0, 1, 2, 4, 8]), self.randint(0, size)
            self.made.add(("segment", size, b, planes))
            heads = self.choices([0, 2**b - 1, self.getrandbits(b), self.getrandbits(b)], k=count)
            out += self.numbers(count, b, planes)
            if b:
                packed = sum(head << b * index for index, head in enumerate(heads))
                out += self.stream(packed.to_bytes((count * b + 7) // 8, "little"))
            for _ in range(planes):
                out += self.stream(self.randbytes(heads.count(2**b - 1)))
            total -= count
        return out

    def signed(self):
        return number(self.getrandbits(self.choice([3, 16, 32, 64])))

    def field(self, box, sizes):
        size = self.choice(sizes)
        predictor = next(self.predictors[size])
        self.made.add(("field", size, predictor))
        shifts = [self.choice([0, 3, self.randrange(8 * size)]) for _ in range(4)]
        interpolates = predictor in (1, 2)
        start = number(size) + self.signed()
        start += self.numbers(predictor, *shifts) if interpolates else self.numbers(0, *predictor)
        return start + self.segments(int(np.prod(box)) - interpolates, size)

    def exact(self, box, dtype):
        shift = self.choice([0, self.randrange(8 * dtype.itemsize)])
        return number(shift) + self.field(box, word_sizes(dtype)[1:])

    def real(self, dtype):
        value = np.array(self.uniform(-1, 1) * 10.0 ** self.choice([-42, -3, 0, 5, 38]), dtype)
        return number(int(value.view(f"u{dtype.itemsize}")))

    def quantised(self, box, dtype):
        out = self.field(box, word_sizes(dtype)) + self.signed()
        out += self.real(dtype) + self.real(dtype)
        mask = self.field(box, [4])
        words = delta_decoder.field(delta_decoder.Items(mask), box, [4])
        count = self.choice([0, int((words & 1).sum())])
        self.made.add(("exceptions", dtype.name, count > 0))
        return out + number(count) + (mask + self.exact([1, 1, count], dtype) if count else b"")

    def chunk(self, dtype, method):
        components = self.choice([1] * 20 + [2, 3, 3, 17])
        box = self.sample([self.choice([1, 2, 5]), self.randint(1, 9), self.randint(1, 70)], 3)
        box = [min(length, 3) for length in box] if components > 3 else box
        self.made.add(("method", dtype.name, method))
        out = b"VPD" + self.numbers(1, TYPES.index(dtype.str[1:]) + 1, components)
        out += b"".join(self.numbers(length, self.choice([0, 0, 2])) for length in box)
        out += number(method)
        if method == 0:
            size = int(np.prod(box)) * components * dtype.itemsize
            out += self.stream(bytes(self.choices(self.randbytes(3), k=size)))
        for _ in range(components * method):
            kind = int(dtype.kind == "f" and self.random() < 0.7)
            out += number(kind) + (self.quantised if kind else self.exact)(box, dtype)
        return sealed(out)


def sealed(data):
    return data + zlib.crc32(data).to_bytes(4, "little")


def decoded_by_plugin(file, chunk, size):
    """Returns the bytes of a chunk, or None if the plugin refuses it."""
    dataset = file.create_dataset(None, (size,), "u1", chunks=(size,), compression=DELTA)
    dataset.id.write_direct_chunk((0,), chunk)
    try:
        return dataset[...].tobytes()
    except OSError as error:
        assert "vtkpress delta" in str(error)
        return None


@pytest.fixture
def file(h5py, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w", rdcc_nbytes=0) as opened:
        yield opened


def test_invented_chunks_of_every_kind(file):
    inventor = Inventor()
    for index, name in enumerate([*TYPES, "f4", "f8", "f8", "i8", "u8"] * 35):
        chunk = inventor.chunk(np.dtype(name), method=int(index % 7 > 0))
        expected = decode(chunk).tobytes()
        is_same = decoded_by_plugin(file, chunk, len(expected)) == expected
        assert is_same, (index, name)
    assert inventor.made == {
        *(("method", np.dtype(name).name, method) for name in TYPES for method in [0, 1]),
        *(("exceptions", name, has) for name in ["float32", "float64"] for has in [False, True]),
        *(("field", size, predictor) for size in [2, 4, 8] for predictor in PREDICTORS),
        *(("segment", n, b, p) for n in [2, 4, 8] for b in [0, 1, 2, 4, 8] for p in range(n + 1)),
        *(("deflated", is_deflated) for is_deflated in [False, True]),
    }


def test_both_refuse_the_same_chunks(file):
    """Each has one byte changed and a checksum that fits, so only its items can give it away."""
    inventor, refusals = Inventor(), 0
    for index, name in enumerate(["u1", "i4", "f4", "f8"] * 20):
        sound = inventor.chunk(np.dtype(name), method=int(index % 7 > 0))
        size = decode(sound).nbytes
        for _ in range(10):
            data = bytearray(sound[:-4])
            at = inventor.randrange(min(len(data), inventor.choice([40, 10**6])))
            data[at] = inventor.choice([data[at] ^ 1, data[at] ^ 2, inventor.randrange(256)])
            try:
                expected = decode(sealed(bytes(data))).tobytes()
            except (Refusal, zlib.error):
                expected = None
            refusals += expected is None
            found = decoded_by_plugin(file, sealed(bytes(data)), len(expected or bytes(size)))
            is_same = found == expected
            assert is_same, (index, at, data[:40], found is None)
    assert 200 < refusals < 700


@pytest.mark.parametrize("bound", [0, 1e-9, 1e-3, 0.3])
def test_our_writers_chunks(h5py, tmp_path, bound):
    need_function("hdf5_write", "libhdf5-dev")
    z, y, x = np.ogrid[:21, :34, :47]
    smooth = (60 + 50 * np.sin(x / 17 + y / 19) * np.cos(z / 15)).ravel()
    rough = smooth + np.random.default_rng(1).normal(0, 1, smooth.size)
    arrays = [values.astype(name) for name in TYPES for values in [smooth, rough]]
    arrays += [np.where(smooth > 100, np.nan, np.stack([smooth, rough, -smooth])).T]
    lib = library(f"codec=delta abs-error={bound} block-size=100000")
    dataset = lib.image_create([47, 34, 21], None, None)
    for index, values in enumerate(arrays):
        lib.add_point_array(dataset, str(index), values)
    lib.hdf5_write(dataset, tmp_path / "a.vtkhdf")
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        for index, values in enumerate(arrays):
            stored = file[f"VTKHDF/PointData/{index}"]
            whole = np.zeros(stored.shape, stored.dtype)
            for place in stored.iter_chunks():
                _, chunk = stored.id.read_direct_chunk([part.start for part in place])
                inside = tuple(slice(part.stop - part.start) for part in place)
                whole[place] = decode(chunk).reshape(stored.chunks)[inside]
            is_same = whole.tobytes() == stored[...].tobytes()
            assert is_same, index
            allowed = bound * (values.dtype.kind == "f")
            np.testing.assert_allclose(whole.reshape(values.shape), values, 0, allowed)
