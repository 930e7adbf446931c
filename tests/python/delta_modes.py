"""All that docs/delta-format.md lets a chunk choose, and what a given chunk has chosen."""
import itertools

import numpy as np

from delta_decoder import TYPES, decode, word_sizes

DELTA = 47987
FLOATS = ["f4", "f8"]
EXCEPTIONS = ["NaN", "+Inf", "-Inf", "fill value", "too large", "misses the bound", "becomes fill"]


def all_modes():
    yield from (("method", name, method) for name in TYPES for method in [0, 1])
    yield from (("several components", method) for method in [0, 1])
    yield from (("padding", axis, method) for axis in "zyx" for method in [0, 1])
    yield from (("stream", form) for form in ["deflated", "stored", "empty"])
    yield from (("last segment", is_last) for is_last in [False, True])
    for name, flag in itertools.product(TYPES, [False, True]):
        sizes = word_sizes(np.dtype(name))
        yield from (("exact", name, size, flag) for size in sizes[1:])
        yield from (("quantised", name, size, flag) for size in sizes if name in FLOATS)
    for size in [2, 4, 8]:
        yield from (("differences", size, *on) for on in itertools.product(range(3), repeat=3))
        yield from (("interpolation", size, predictor) for predictor in [1, 2])
        yield from (("segment", size, b, p) for b in [0, 1, 2, 4, 8] for p in range(size + 1))


def all_exceptions():
    return set(itertools.product(FLOATS, EXCEPTIONS))


def notes_of(chunk):
    notes = []
    decode(chunk, notes)
    return notes


def modes_of(chunk):
    """A predictor counts only in a box that is large enough to tell it from every other."""
    for what, *facts in notes_of(chunk):
        if what == "chunk":
            name, method, components, *padding = facts
            yield "method", name, method
            yield from [("several components", method)] * (components > 1)
            yield from (("padding", axis, method) for axis, more in zip("zyx", padding) if more)
        elif what == "differences":
            if min(facts[-3:]) > 2:
                yield (what, *facts[:-3])
        elif what == "interpolation":
            # All three steps are taken, and a level lies above those with a shift of their own.
            if min(facts[-3:]) > 2 and max(facts[-3:]) > 16 and any(facts[2:6]):
                yield (what, *facts[:2])
        elif what != "exceptions":
            yield (what, *facts)


def exceptions_of(chunk, bound, fill):
    """Tells why the encoder has made each, from the value that its word would have given."""
    for _, values, quantised, step, size in (n for n in notes_of(chunk) if n[0] == "exceptions"):
        with np.errstate(invalid="ignore", over="ignore"):
            errors = np.abs(np.float64(values) - quantised)
            reasons = [
                np.isnan(values),
                values == np.inf,
                values == -np.inf,
                values == fill,
                np.isfinite(values) & (np.abs(np.float64(values) / step) > 256.0**size),
                (errors >= bound) & (errors < 4 * bound) & (values != fill),
                (errors < bound) & (quantised == fill) & (values != fill),
            ]
        yield from ((values.dtype.str[1:], why) for why, at in zip(EXCEPTIONS, reasons) if at.any())


def delta_datasets(file):
    """Those of an open HDF5 file."""
    names = []
    file.visit(names.append)
    for dataset in map(file.get, names):
        if getattr(dataset, "chunks", None) and dataset.id.get_create_plist().get_nfilters():
            if dataset.id.get_create_plist().get_filter(0)[0] == DELTA:
                yield dataset


def chunks_of(dataset):
    """Gives the place and the bytes of each chunk that is stored."""
    for index in range(dataset.id.get_num_chunks()):
        corner = dataset.id.get_chunk_info(index).chunk_offset
        yield corner, dataset.id.read_direct_chunk(corner)[1]
