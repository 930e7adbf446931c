"""What the conversions to and from meshio share."""

from __future__ import annotations

from ._cells import CellType

NAMES = {
    CellType.VERTEX: "vertex",
    CellType.LINE: "line",
    CellType.TRIANGLE: "triangle",
    CellType.POLYGON: "polygon",
    CellType.QUAD: "quad",
    CellType.TETRA: "tetra",
    CellType.HEXAHEDRON: "hexahedron",
    CellType.WEDGE: "wedge",
    CellType.PYRAMID: "pyramid",
    CellType.PENTAGONAL_PRISM: "penta_prism",
    CellType.HEXAGONAL_PRISM: "hexa_prism",
    CellType.QUADRATIC_EDGE: "line3",
    CellType.QUADRATIC_TRIANGLE: "triangle6",
    CellType.QUADRATIC_QUAD: "quad8",
    CellType.QUADRATIC_TETRA: "tetra10",
    CellType.QUADRATIC_HEXAHEDRON: "hexahedron20",
    CellType.QUADRATIC_WEDGE: "wedge15",
    CellType.QUADRATIC_PYRAMID: "pyramid13",
    CellType.BIQUADRATIC_QUAD: "quad9",
    CellType.TRIQUADRATIC_HEXAHEDRON: "hexahedron27",
    CellType.QUADRATIC_LINEAR_QUAD: "quad6",
    CellType.QUADRATIC_LINEAR_WEDGE: "wedge12",
    CellType.BIQUADRATIC_QUADRATIC_WEDGE: "wedge18",
    CellType.BIQUADRATIC_QUADRATIC_HEXAHEDRON: "hexahedron24",
    CellType.BIQUADRATIC_TRIANGLE: "triangle7",
    CellType.CUBIC_LINE: "line4",
    **{kind: f"VTK_{kind.name}" for kind in CellType if kind >= CellType.LAGRANGE_CURVE},
}
"""meshio's name for each type that it has, but for polyhedra, whose names end in their size."""

WEDGE_ORDER = [0, 2, 1, 3, 5, 4]
"""meshio mirrors VTK's linear wedge, and no other type. This order leads either way."""
