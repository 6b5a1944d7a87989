"""Ethene between the two lobes of its pi orbital."""

import numpy as np

import planecut as pc

atoms = np.array(
    [(x, 0, 0) for x in (-0.67, 0.67)] + [(x, y, 0) for x in (-1.23, 1.23) for y in (-0.92, 0.92)]
)
balls = pc.exact_shapes.spheres(atoms, [0.3] * 2 + [0.22] * 4, ["#555555"] * 2 + ["#eeeeee"] * 4)
bonds = pc.exact_shapes.cylinders(atoms[[0, 0, 0, 1, 1]], atoms[1:], 0.07, "silver")
lobe = pc.exact_shapes.Sphere().scaled((1.15, 0.6, 0.42))
lobes = [
    lobe.translated((0, 0, z)).recolored(color) for z, color in [(0.75, "#d6404066"), (-0.75, "#3a6fd866")]
]
labels = [pc.Label(xyz, "C", "white", hide=True, radius=0.3) for xyz in atoms[:2]]
labels += [pc.Label(xyz, "H", hide=True, radius=0.22) for xyz in atoms[2:]]

legend = {r"$\psi_\pi > 0$": "#d6404066", r"$\psi_\pi < 0$": "#3a6fd866"}
picture = pc.render(
    [balls, bonds, lobes, labels],
    legend=legend,
    triad=True,
    view=(0.2, -1, 0.55),
    ortho=True,
    size=(900, 600),
    background="white",
)
picture.save("ethene.svg", width="90mm")
