"""A cone that a plane cuts in an ellipse."""

import numpy as np

import planecut as pc

slope, level, turn = 0.45, 1.0, np.linspace(0, 2 * np.pi, 241)
rim = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
radii = (2 - level) / (2 + slope * np.cos(turn))  # Where the plane meets the cone.
ellipse = rim * radii[:, None] + np.outer(2 - 2 * radii, (0, 0, 1))
sheet = [(x, y, level + slope * x) for x, y in [(-1.1, -0.9), (0.95, -0.9), (0.95, 0.9), (-1.1, 0.9)]]

scene = [
    pc.exact_shapes.Cone(1, 2).translated((0, 0, 1)).recolored("#f2d9a6"),
    pc.Mesh(sheet, [(0, 1, 2, 3)], (0.35, 0.6, 0.9, 0.3)),
    pc.Lines([ellipse], "firebrick", width="1pt", hidden=True),
    pc.Lines([rim], hidden=True),
    pc.Arrow((0, 0, 0), (1.6, 0, 0), text="$x$", hidden=True),
    pc.Arrow((0, 0, 0), (0, 0, 2.45), text="$z$", hidden=True),
    pc.Arrow((-0.85, 0, 0.6175), (-1.1, 0, 1.173), "steelblue", text=r"$\vec{n}$"),
    pc.Angle((0, 0, 0), (1, 0, 0), (0, 0, 2), r"$\alpha$", radius=0.3, hidden=True),
    pc.Dimension((0, 0, 0), (1, 0, 0), "$R$", offset=(0, 0, -0.55), hidden=True),
    pc.Label(ellipse[225], r"$r = \dfrac{p}{1 + e \cos\theta}$", offset=("12mm", "17mm"), leader=True),
]
picture = pc.render(
    scene,
    outline=True,
    font_size="9pt",
    view=(0.12, -1, 0.42),
    ortho=True,
    size=(900, 700),
    background="white",
)
picture.save("conic.svg", width="90mm")
