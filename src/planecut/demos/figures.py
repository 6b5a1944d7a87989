"""Abstract scenes, most of which no sorting of faces can draw."""

import numpy as np

from planecut.base.colors import as_colors
from planecut.scene import shapes
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_RED, _AMBER, _TEAL = (0.95, 0.42, 0.36), (1.0, 0.78, 0.33), (0.29, 0.76, 0.69)
_BLUE, _VIOLET, _IVORY = (0.35, 0.6, 0.93), (0.66, 0.54, 0.9), (0.97, 0.95, 0.9)


def cycle() -> Scene:
    """Three beams, each resting on the next: cyclic overlap."""
    beam = shapes.box((6, 0.7, 0.36)).rotated(8, (0, 1, 0)).translated((0, -1, 0))
    colors = {"red": _RED, "amber": _AMBER, "blue": _BLUE}
    return Scene(
        Mesh(beam.vertices, beam.faces, color, name).rotated(45 + 120 * turn).rotated(30, (1, 1, 0))
        for turn, (name, color) in enumerate(colors.items())
    )


def crossing() -> Scene:
    """Two height fields that cross, in 13,924 triangles."""
    x, y = np.meshgrid(np.linspace(-3, 3, 60), np.linspace(-3, 3, 60))
    radius = np.hypot(x, y)
    fields = {
        "waves": (0.65 * np.sin(1.5 * x) * np.cos(1.3 * y), _BLUE),
        "ripple": (1.3 * np.cos(2 * radius) * np.exp(-0.35 * radius), _AMBER),
    }
    meshes = []
    for name, (z, color) in fields.items():
        quads = shapes.height_field(x, y, z)
        halves = quads.corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        meshes.append(Mesh(quads.vertices, halves, color, name))
    return Scene(meshes)


def triangles() -> Scene:
    """300 large triangles that cross at random."""
    # The raw bits of a generator are the same in every NumPy release; its distributions need not be.
    corners = np.random.PCG64(1).random_raw(2700).reshape(900, 3) / 2.0**63 - 1
    colors = np.resize([_RED, _AMBER, _TEAL, _BLUE, _VIOLET, _IVORY], (300, 3))
    return Scene(Mesh(corners, np.arange(900).reshape(300, 3), colors, "triangles"))


def glass() -> Scene:
    """Three translucent panes that cross each other, a ball and a ring."""
    square = 1.5 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    panes = [
        Mesh(np.roll(square, turn, axis=1), [[0, 1, 2, 3]], (*color, 0.45), name).rotated(15)
        for turn, (name, color) in enumerate({"amber": _AMBER, "red": _RED, "blue": _BLUE}.items())
    ]
    ball = shapes.sphere(0.65, colors=_IVORY, name="ball")
    ring = shapes.torus(1.15, 0.11, tube_segments=16, colors=_TEAL, name="ring").rotated(25, (1, 0.3, 0))
    return Scene([ball, ring, *panes])


def knot() -> Scene:
    """A closed tube tied in a trefoil."""
    rings, segments = 240, 24
    angles = np.linspace(0, 2 * np.pi, rings, endpoint=False)
    radii = 2 + 0.9 * np.cos(3 * angles)
    path = np.column_stack([radii * np.cos(2 * angles), radii * np.sin(2 * angles), 0.9 * np.sin(3 * angles)])
    stops = as_colors([_BLUE, _VIOLET, _RED, _AMBER, _TEAL])
    stop_angles = np.linspace(0, 2 * np.pi, len(stops), endpoint=False)
    colors = np.column_stack(
        [np.interp(angles, stop_angles, channel, period=2 * np.pi) for channel in stops.T]
    )
    mesh = shapes.tube(
        path, 0.48, closed=True, segments=segments, colors=colors.repeat(segments, axis=0), name="knot"
    )
    return Scene(mesh.rotated(15).rotated(42, (1, 1, 0)))
