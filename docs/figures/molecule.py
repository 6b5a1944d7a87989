"""Buckminsterfullerene, as balls and sticks."""

from itertools import product

import numpy as np

import planecut as pc

GOLDEN = (1 + 5**0.5) / 2

# The corners of a truncated icosahedron with edges of 2.
seeds = np.array([(0, 1, 3 * GOLDEN), (1, 2 + GOLDEN, 2 * GOLDEN), (GOLDEN, 2, 2 * GOLDEN + 1)])
signed = np.concatenate([seeds * signs for signs in product((1, -1), repeat=3)])
xyz = np.unique(np.concatenate([np.roll(signed, turn, axis=1) for turn in range(3)]), axis=0)
first, second = np.nonzero(np.triu(np.linalg.norm(xyz[:, None] - xyz, axis=2) < 2.1, 1))
atoms = pc.exact_shapes.spheres(xyz, 0.5, "steelblue")
bonds = pc.exact_shapes.cylinders(xyz[first], xyz[second], 0.14, "silver")
picture = pc.render([atoms, bonds], view=(1, -2.2, 0.9), size=(360, 360), background="white")
picture.save("molecule.svg")
