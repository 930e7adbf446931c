"""Decodes `delta` chunks with NumPy. It was written from docs/delta-format.md alone."""
import zlib

import numpy as np

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


class Refusal(Exception):
    pass


def require(condition):
    if not condition:
        raise Refusal


def wrapped(integer, dtype):
    return np.array(integer % 2**64, "u8").astype(dtype)


class Items:
    """Reads a chunk from front to back. `notes` collects the format's choices that it meets."""

    def __init__(self, data, notes=None):
        self.data, self.at, self.notes = data, 0, [] if notes is None else notes

    def note(self, *choice):
        self.notes.append(choice)

    def take(self, size):
        self.at += size
        require(self.at <= len(self.data))
        return self.data[self.at - size : self.at]

    def number(self, allowed=range(2**64)):
        value = 0
        for shift in range(0, 70, 7):
            (byte,) = self.take(1)
            value |= (byte & 127) << shift
            if byte < 128:
                require(value in allowed)
                return value
        raise Refusal

    def signed(self):
        n = self.number()
        return -(n + 1) // 2 if n % 2 else n // 2

    def real(self, dtype):
        bits = self.number(range(256**dtype.itemsize))
        value = np.array(bits, f"u{dtype.itemsize}").view(dtype)
        require(np.isfinite(value))
        return value

    def stream(self, size):
        data = self.take(self.number(range(size + 1)))
        self.note("stream", "deflated" if len(data) < size else "stored" if size else "empty")
        if len(data) < size:
            inflater = zlib.decompressobj()
            data = inflater.decompress(data, size + 1)
            require(len(data) == size and inflater.eof and not inflater.unused_data)
        return np.frombuffer(data, "u1")


def residuals(items, total, size):
    parts = [np.zeros(0, f"u{size}")]
    while total > 0:
        count = items.number(range(1, total + 1))
        b, planes = items.number([0, 1, 2, 4, 8]), items.number(range(size + 1))
        items.note("segment", size, b, planes)
        items.note("last segment", count == total)
        heads = np.zeros(count, f"u{size}")
        if b:
            bits = np.unpackbits(items.stream((count * b + 7) // 8), bitorder="little")
            require(not bits[count * b :].any())
            heads[:] = np.packbits(bits[: count * b].reshape(count, b), 1, "little")[:, 0]
        escapes = np.flatnonzero(heads == 2**b - 1)
        overflows = np.zeros((len(escapes), size), "u1")
        for plane in range(planes):
            overflows[:, plane] = items.stream(len(escapes))
        heads[escapes] += overflows.view(f"<u{size}")[:, 0]
        parts.append((heads >> 1) ^ -(heads & 1))
        total -= count
    return np.concatenate(parts).view(f"i{size}")


def sum_differences(words, orders):
    for axis, order in enumerate(orders):
        lines = np.moveaxis(words, axis, 0)
        for first in reversed(range(order)):
            lines[first:] = np.cumsum(lines[first:], 0, words.dtype)
    return words


# The weights a, c and e, by whether A, C and D are within the box.
WEIGHTS = np.zeros((2, 2, 2, 3), "i1")
WEIGHTS[1, 1, 1], WEIGHTS[1, 1, 0], WEIGHTS[0, 1, 1] = (-1, 9, -1), (-2, 6, 0), (0, 12, -2)
WEIGHTS[0, 1, 0], WEIGHTS[1, 0, 0] = (0, 8, 0), (-8, 0, 0)


def interpolate(words, rest, is_cubic, shifts):
    for level in reversed(range((max(words.shape) - 1).bit_length())):
        d = 2**level
        for axis, grid in [(2, (2 * d, 2 * d, d)), (1, (2 * d, d, d)), (0, (d, d, d))]:
            if words.shape[axis] <= d:
                continue
            # Along this view's last axis, the odd places are those to fill in.
            lines = np.moveaxis(words[:: grid[0], :: grid[1], :: grid[2]], axis, -1)
            length = lines.shape[-1]
            at = np.arange(1, length, 2)
            A, B, C, D = (lines.take(at + k, -1, mode="clip") for k in [-3, -1, 1, 3])
            within = [(at >= 3) & is_cubic, at + 1 < length, (at + 3 < length) & is_cubic]
            a, c, e = WEIGHTS[tuple(np.array(within, int))].T
            r, rest = rest[: B.size], rest[B.size :]
            r = np.moveaxis(r.reshape(np.moveaxis(B, -1, axis).shape), axis, -1)
            guess = B + ((a * (A - B) + c * (C - B) + e * (D - B) + 8) >> 4)
            lines[..., 1::2] = guess + (r << shifts[min(level, 3)])
    return words


def field(items, box, sizes):
    shape = sorted(box, key=lambda length: length > 1)
    size = items.number(sizes)
    base, predictor = wrapped(items.signed(), f"i{size}"), items.number(range(3))
    count = int(np.prod(box))
    if predictor == 0:
        orders = [items.number(range(3)) for _ in "zyx"]
        items.note("differences", size, *orders, *shape)
        words = sum_differences(residuals(items, count, size).reshape(shape), orders) + base
    else:
        shifts = [items.number(range(8 * size)) for _ in range(4)]
        items.note("interpolation", size, predictor, *shifts, *shape)
        rest = residuals(items, count - 1, size)
        words = interpolate(np.full(shape, base), rest, predictor == 2, shifts)
    return words.ravel()


def word_sizes(dtype):
    return [2, 4, 8] if dtype.itemsize == 8 else [2, 4]


def exact_values(items, box, dtype):
    bits = 8 * dtype.itemsize
    shift = items.number(range(bits))
    w = field(items, box, word_sizes(dtype)[1:])
    items.note("exact", dtype.str[1:], w.itemsize, shift > 0)
    w = w.astype("i8")
    if dtype.kind == "f":
        w = np.where(w < 0, (-1 - w) << shift | wrapped(1 << bits - 1, "i8"), w << shift)
    else:
        w <<= shift
    return w.astype(f"u{dtype.itemsize}").view(dtype)


def quantised_values(items, box, dtype):
    require(dtype.kind == "f")
    w = field(items, box, word_sizes(dtype))
    wide = f"i{max(w.itemsize, 4)}"
    total = w.astype(wide) + wrapped(items.signed(), wide)
    step, offset = items.real(dtype), items.real(dtype)
    with np.errstate(over="ignore"):
        values = total.astype(dtype) * step + offset
    count = items.number()
    items.note("quantised", dtype.str[1:], w.itemsize, count > 0)
    if count:
        is_exception = field(items, box, [4]) & 1 == 1
        require(is_exception.sum() == count)
        exceptions = exact_values(items, [1, 1, count], dtype)
        items.note("exceptions", exceptions, values[is_exception], step, w.itemsize)
        values[is_exception] = exceptions
    return values


def decode(chunk, notes=None):
    """Returns the padded box as an array of z, y, x and the components."""
    require(zlib.crc32(chunk[:-4]).to_bytes(4, "little") == chunk[-4:])
    items = Items(chunk[:-4], notes)
    require(items.take(3) == b"VPD" and items.number() == 1)
    dtype = np.dtype(TYPES[items.number(range(1, 11)) - 1])
    components = items.number(range(1, 2**64))
    box, padding = zip(*((items.number(range(1, 2**64)), items.number()) for _ in "zyx"))
    z, y, x = (length + more for length, more in zip(box, padding))
    require(z * y * x * components * dtype.itemsize <= 0x7E000000)
    values = np.zeros((z, y, x, components), dtype)
    inside = values[: box[0], : box[1], : box[2]]
    method = items.number(range(2))
    items.note("chunk", dtype.str[1:], method, components, *padding)
    if method == 0:
        inside[:] = items.stream(inside.nbytes).view(dtype.newbyteorder("<")).reshape(inside.shape)
    else:
        for component in range(components):
            read = quantised_values if items.number(range(2)) else exact_values
            inside[..., component] = read(items, box, dtype).reshape(box)
    require(items.at == len(items.data))
    return values
