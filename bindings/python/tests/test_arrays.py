"""Values of any type and layout arrive in VTK as they were given, and wrong ones are refused."""

import itertools
import tracemalloc

import numpy as np
import pytest
from judges import DIMS, flat, need, noise, point_array, vtk_read

import vtkpress

# Its arrays have several blocks, which start within a row.
LARGE = (37, 29, 23)


def written(values, dims=DIMS, **options):
    vtkpress.write_image("a.vti", dims=dims, point_data={"p": values}, **options)
    return point_array("a.vti")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split())
def test_types(code, order):
    values = noise(*DIMS, dtype=order + code)
    result = written(values)
    assert result.dtype == ("f4" if code == "f2" else code)
    assert np.array_equal(result, flat(values))


def test_bools_become_bytes():
    values = noise(*DIMS) > 50
    assert written(values).dtype == np.uint8
    assert np.array_equal(written(values), flat(values))


@pytest.mark.parametrize("dtype", ["f4", ">f8"])
@pytest.mark.parametrize("components", [(), (3,), (3, 3)])
def test_random_strides(components, dtype):
    random = np.random.default_rng(1)
    shape = (13, 7, 5, *components)
    for _ in range(12):
        order, steps = random.permutation(len(shape)), random.choice([-2, -1, 1, 2], len(shape))
        whole = noise(*(np.array(shape) * abs(steps))[order], dtype=dtype)
        values = whole.transpose(np.argsort(order))[tuple(slice(None, None, s) for s in steps)]
        result = written(values, shape[:3], block_size=1000)
        assert np.array_equal(result.ravel(), flat(values).ravel())


def test_broadcast_unaligned_and_read_only_arrays():
    rows = np.broadcast_to(noise(5, 1, 1), DIMS)
    assert np.array_equal(written(rows), flat(rows))
    records = np.zeros(DIMS, [("tag", "u1"), ("v", "f8", 3)])
    records["v"] = noise(*DIMS, 3)
    assert np.array_equal(written(records["v"]), flat(records["v"]))


def test_flat_arrays_and_lists():
    values = noise(*DIMS, 2)
    assert np.array_equal(written(flat(values)), flat(values))
    assert np.array_equal(written(values.tolist()), flat(values))


@pytest.mark.parametrize("dims", [(4, 3, 1), (4, 1, 3), (1, 4, 3)])
def test_flat_axes_may_be_left_out(dims):
    values = noise(*dims, 3)
    assert np.array_equal(written(values.squeeze(), dims), flat(values))


def test_separate_components():
    u, v, w = (noise(*LARGE, seed=seed) for seed in range(3))
    for parts in [(u, v, w), (u, u), (u, np.asfortranarray(v), w.astype(">f4")), (u,)]:
        expected = flat(np.stack(parts, axis=-1)).squeeze()
        assert np.array_equal(written(parts, LARGE, block_size=30000), expected)


def test_padded():
    u, v = noise(*DIMS), noise(*DIMS, seed=1)
    expected = flat(np.stack([u, v, 0 * u], axis=-1))
    pairs = np.stack([u, v], axis=-1)
    for values in [(u, v), pairs, pairs.astype(">f8"), vtkpress.Derived(lambda *a: a, u, v)]:
        assert np.array_equal(written(vtkpress.Padded(values), roles={"vectors": "p"}), expected)


@pytest.mark.parametrize("mode", ["sync", "async", "borrow", "hybrid"])
def test_computed_and_derived(mode):
    u, v = noise(*LARGE), np.asfortranarray(noise(*LARGE, 2, seed=1))
    squares = vtkpress.Computed(lambda start, stop: np.arange(start, stop) ** 2, LARGE, "u4")
    data = {"squares": squares, "product": vtkpress.Derived(lambda u, v: u[:, None] * v, u, v)}
    vtkpress.write_image("a.vti", point_data=data, mode=mode, block_size=30000)
    vtkpress.wait()
    assert np.array_equal(point_array("a.vti", "squares"), np.arange(u.size) ** 2)
    assert np.array_equal(point_array("a.vti", "product"), flat(u[..., None] * v))


@pytest.mark.parametrize(
    "function, error, words",
    [
        (lambda start, stop: 1 / 0, ZeroDivisionError, "division"),
        (lambda start, stop: None, vtkpress.ArgumentError, "'p': the function was asked for"),
        (lambda start, stop: np.ones(stop - start), TypeError, "'p': the function gave float64"),
        (lambda start, stop: np.arange(start, stop), vtkpress.ArgumentError, "uint8 cannot hold"),
    ],
)
def test_a_failing_function_fails_the_write_and_leaves_the_older_file(function, error, words):
    older = written(noise(*DIMS))
    with pytest.raises(error, match=words):
        written(vtkpress.Computed(function, LARGE, "u1"), LARGE, block_size=4096)
    assert np.array_equal(point_array("a.vti"), older)


@pytest.mark.parametrize("kind", ["C", "F", "strided", "bool", "swapped", "separate", "derived"])
def test_no_array_is_copied(kind):
    whole = noise(128, 128, 128, dtype="f4")
    values = {
        "C": lambda: whole,
        "F": lambda: whole.T,
        "strided": lambda: whole[::-1].swapaxes(0, 1),
        "bool": lambda: whole > 50,
        "swapped": lambda: whole.astype(">f4"),
        "separate": lambda: vtkpress.Padded((whole, whole.T)),
        "derived": lambda: vtkpress.Derived(np.sqrt, whole),
    }[kind]()
    tracemalloc.start()
    vtkpress.write_image("a.vti", point_data={"p": values}, threads=2, block_size="64K")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < whole.size / 2


def test_strings():
    names = np.array([f"né {i}" for i in range(60)]).reshape(DIMS)
    for values in (names, names.astype(object), names.tolist(), np.char.encode(names)):
        assert written(values).tolist() == flat(names).tolist()


@pytest.mark.parametrize(
    "values, error, words",
    [
        (np.zeros((5, 4, 2)), ValueError, r"its shape is \(5, 4, 2\), but must be \(5, 4, 3\)"),
        (np.zeros((3, 4, 5)), ValueError, r"give `array.T`"),
        (np.zeros((3, 5, 4, 3)), ValueError, r"give `tuple\(array\)`"),
        (np.zeros((20, 3)), ValueError, "its shape"),
        (1.5, ValueError, "its shape"),
        ((np.zeros(DIMS), np.zeros(60)), ValueError, "different shapes"),
        (np.zeros(DIMS, complex), TypeError, "no type for complex128"),
        (np.zeros(DIMS, "M8[s]"), TypeError, "no type for datetime64"),
        (np.full(DIMS, None), TypeError, "NoneType"),
        (["a"] * 59 + [1], TypeError, "of type int"),
        (["a"] * 59 + ["b\0"], ValueError, "NUL"),
        (np.ma.masked_equal(np.zeros(DIMS), 0), TypeError, "no masks"),
        (vtkpress.Padded(np.zeros((60, 4))), ValueError, "cannot be padded"),
    ],
)
def test_wrong_values_are_refused_by_name(values, error, words, tmp_path):
    with pytest.raises(error, match=f"point array 'p'.*{words}"):
        written(values)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "data, dims",
    [
        ({"point_data": {"u": np.zeros((4, 3, 2)), "p": np.zeros((4, 3))}}, (4, 3, 1)),
        ({"point_data": {"u": np.zeros((4, 3, 2, 3))}}, (4, 3, 2)),
        ({"point_data": {"u": (np.zeros((4, 3)),) * 2}}, (4, 3, 1)),
        ({"cell_data": {"p": np.zeros((4, 3))}}, (5, 4, 1)),
        ({"cell_data": {"p": np.zeros((4, 3, 1))}}, (5, 4, 2)),
        ({"point_data": {"p": np.zeros(4)}, "cell_data": {"c": np.zeros(3)}}, (4, 1, 1)),
    ],
)
def test_an_image_takes_its_dims_from_its_arrays(data, dims):
    vtkpress.write_image("a.vti", **data)
    assert vtk_read("a.vti").GetDimensions() == dims


def test_options_of_the_file_and_of_arrays():
    p = noise(*LARGE)
    own = {"exact": {"rel_error": 0}, "narrow": {"store": "f32", "abs_error": 1}}
    data = dict.fromkeys(["p", "exact", "narrow"], p)
    vtkpress.write_image("a.vti", point_data=data, rel_error=1e-3, array_options=own)
    errors = {name: abs(point_array("a.vti", name) - flat(p)).max() for name in data}
    assert errors["exact"] == 0 < errors["p"] <= 0.1 < errors["narrow"] <= 1
    assert point_array("a.vti", "narrow").dtype == np.float32
    assert np.array_equal(written(p, LARGE), flat(p)), "options must not stay for the next write"


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"rel_eror": 1}, TypeError, "unknown option 'rel_eror'; did you mean 'rel_error'"),
        ({"compress": True}, TypeError, "unknown option 'compress'$"),
        ({"codec": "zip"}, ValueError, "option 'codec' takes"),
        ({"codec": "zlib rel-error=1"}, ValueError, "option 'codec' cannot be"),
        ({"level": [1]}, TypeError, "option 'level' takes"),
        ({"abs_error": 1, "rel_error": 1}, ValueError, "exclude each other"),
        ({"array_options": {"q": {"store": "f32"}}}, ValueError, "names 'q'"),
        ({"array_options": {"p": {"codec": "lz4"}}}, ValueError, "'p'.*on a context"),
        ({"geometry_options": {"point": {}}}, ValueError, "not for 'point'"),
        ({"roles": {"vectors": "p"}}, ValueError, "'p': 1 components, but Vectors need 3"),
        ({"roles": {"colour": "p"}}, ValueError, "unknown role 'colour'"),
        ({"roles": {"scalars": "q"}}, ValueError, "no array 'q'"),
        ({"spacing": (1, 2, 3, 4)}, ValueError, "spacing must be"),
        ({"first_index": (2**64, 0, 0)}, ValueError, "first_index must be"),
        ({"dry_run": True}, TypeError, "'dry_run' is only for convert"),
        ({"skip_unreadable": True}, TypeError, "'skip_unreadable' is only for convert"),
        ({"mode": "async", "progress": print}, ValueError, "background"),
    ],
)
def test_wrong_options_are_refused_by_name(options, error, words):
    with pytest.raises(error, match=words):
        written(noise(*DIMS), **options)


def test_a_misspelt_keyword_is_blamed_before_what_follows_from_it():
    with pytest.raises(TypeError, match="unknown option 'pointData'"):
        vtkpress.write_image("a.vti", pointData={"p": noise(*DIMS)})


def test_encodings_and_codecs():
    p = noise(*DIMS)
    for encoding, codec in itertools.product(["raw", "inline", "ascii"], ["none", "zlib"]):
        assert np.array_equal(written(p, encoding=encoding, codec=codec), flat(p))


def test_h5py_finds_the_values_of_vtkhdf():
    p = noise(*LARGE, dtype=">f4")
    vtkpress.write_image("a.vtkhdf", point_data={"p": p})
    with need("h5py").File("a.vtkhdf") as file:
        assert np.array_equal(file["VTKHDF/PointData/p"], p.T)
