"""Small scenes for the tests of motion."""

import numpy as np
from oracles.sweeps import random_rotations

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.motion import Box, Capsule, Sphere

KINDS = ("point", "sphere", "capsule", "box")
# Scales, distances from the origin in scene units, and whether the scene is turned.
FRAMES = [(1, 0, False), (1, 0, True), (1e-12, 0, True), (1e12, 30, True), (1, 1e7, False), (1e-3, 1e7, True)]


def tree_of(triangles, **options):
    corners = np.reshape(triangles, (-1, 3))
    return BSPTree(pc.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), **options)


def blocks(*corners):
    return pc.Scene([pc.shapes.box_between(low, high) for low, high in corners])


def loop(*corners):
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1).astype(float)


def tiled_floor():
    """16 solid tiles with their tops in z = 0, from -4 to 4, and a wall that stands on them at x = 3."""
    tiles = [((x, y, -1), (x + 2, y + 2, 0)) for x in range(-4, 4, 2) for y in range(-4, 4, 2)]
    return blocks(*tiles, ((3, -4, 0), (3.5, 4, 3))).triangles


class Frame:
    """A scene and its bodies, scaled, turned and moved together."""

    def __init__(self, scale, distance, turned):
        self.scale, self.offset = scale, np.array([1, -0.7, 0.3]) * distance * scale
        self.rotation = random_rotations(np.random.default_rng(1), 1)[0] if turned else np.eye(3)
        self.error = 1e-11 + distance * 1e-12

    def to_world(self, points):
        return np.asarray(points, float) @ self.rotation.T * self.scale + self.offset

    def to_local(self, points):
        return (points - self.offset) @ self.rotation / self.scale

    def body(self, kind):
        """A shape, and how far it reaches along x and along z."""
        size = self.scale
        return {
            "point": (Sphere(0), 0, 0),
            "sphere": (Sphere(0.3 * size), 0.3, 0.3),
            "capsule": (Capsule(0.3 * size, 0.4 * size, self.rotation[:, 0]), 0.5, 0.3),
            "box": (Box(np.array([0.6, 0.5, 0.8]) * size, self.rotation), 0.3, 0.4),
        }[kind]


def random_body(kind, rng, dimensions=3):
    """A shape, and its radius and (k, 3) arms for the oracle."""
    turn = random_rotations(rng, 1, dimensions)[0]
    axes, size = np.pad(turn.T, ((0, 0), (0, 3 - dimensions))), rng.uniform(0.05, 0.5, dimensions)
    return {
        "point": (Sphere(), 0, ()),
        "sphere": (Sphere(size[0]), size[0], ()),
        "capsule": (Capsule(size[0], 2 * size[1], turn[:, 0]), size[0], axes[:1] * size[1]),
        "needle": (Capsule(0, 2 * size[1], turn[:, 0]), 0, axes[:1] * size[1]),
        "box": (Box(2 * size, turn), 0, axes * size[:, None]),
        "aligned": (Box(2 * size), 0, np.eye(3)[:dimensions] * size[:, None]),
    }[kind]
