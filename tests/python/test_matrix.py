"""Dataset kind x encoding x codec x header width, in tiny blocks, read value for value."""
import itertools

import pytest

from models import CODECS, ENCODINGS, MODELS, library
from readers import VTK_READERS, assert_read


@pytest.fixture(scope="module", params=CODECS)
def matrix(request, tmp_path_factory):
    folder, expectations = tmp_path_factory.mktemp(request.param), {}
    for encoding, header in itertools.product(ENCODINGS, ["uint32", "uint64"]):
        # 61 splits tuples, and is rounded differently for each size of value.
        lib = library(
            f"codec={request.param} encoding={encoding} header-type={header} "
            "block-size=61 threads=3"
        )
        for name, model in MODELS.items():
            path = folder / f"{request.param}-{encoding}-{header}-{name}"
            dataset, expectations[path] = model(lib)
            lib.write(dataset, path)
    return expectations


@pytest.mark.parametrize("reader", VTK_READERS)
def test_vtk_reads_every_form(matrix, reader):
    assert_read(reader, matrix)


def test_meshio_reads_every_form_that_it_knows(matrix):
    assert_read(
        "meshio",
        {
            path: {
                "points": model["points"],
                "nodes": [nodes for _, nodes in model["cells"]],
                "point": model["point"],
                "cell": model["cell"],
            }
            for path, model in matrix.items()
            if path.name.endswith("linear.vtu")
            and (not path.name.startswith("lz4") or "ascii" in path.name)
        },
    )
