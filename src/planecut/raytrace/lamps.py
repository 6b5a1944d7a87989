"""Lights that have a size: faces that shed light, and the discs of lamps and suns. Light is linear here."""

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, normalized
from planecut.geometry.planar import area_vectors, areas_of
from planecut.raytrace.tone import GAMMA
from planecut.raytrace.world import World
from planecut.scene.group import face_values
from planecut.scene.lights import Light
from planecut.scene.scene import Scene

SHADOW_RAYS = 8
"""For each sample and each light that has a size."""

SHORT_OF_LAMP = 1 - 1e-6
"""A lamp that lies in a ceiling is not behind it."""

# Glowing faces replace the studio's lights if, spread over the whole scene, they would give this much.
_MAIN_LIGHT = 0.02
_PLASTIC = 1.324717957244746


def spread_points(numbers: Ints) -> Floats:
    """(n, 2): these terms of Roberts's R2 sequence, of which any run covers the unit square evenly."""
    terms = np.outer(numbers + 0.5, (1 / _PLASTIC, 1 / _PLASTIC**2))
    return terms - np.floor(terms)


def on_discs(normals: Floats, squares: Floats) -> Floats:
    """Points of the unit square as points of the unit discs across these unit normals."""
    first = normalized(np.cross(normals, np.eye(3)[np.argmin(np.abs(normals), axis=1)]))
    radii, angles = np.sqrt(squares[:, :1]), 2 * np.pi * squares[:, 1:]
    return radii * (first * np.cos(angles) + np.cross(normals, first) * np.sin(angles))


def unshadowed(world: World, light: Light, starts: Floats, seeds: Ints) -> Floats:
    """(n, 3): the part of a light that reaches each point."""
    if not light.size:
        return _passing(world, light, starts, 0.0)
    toward, total = light.toward(starts), np.zeros_like(starts)
    for ray in range(SHADOW_RAYS):
        total += _passing(world, light, starts, on_discs(toward, spread_points(seeds * SHADOW_RAYS + ray)))
    return total / SHADOW_RAYS


def _passing(world: World, light: Light, starts: Floats, aside: Floats | float) -> Floats:
    """From a place on the light's disc, which is `aside` of its middle by at most 1."""
    if light.position is None:
        ways = normalized(light.toward(starts) + aside * np.tan(np.radians(light.size / 2)))
        return world.transmittance(starts, ways, np.full(len(starts), np.inf))
    ways = light.position + aside * light.size / 2 - starts
    far = np.sqrt(dots(ways, ways))
    ways[far == 0] = 1
    ways /= np.where(far > 0, far, 1)[:, None]
    return world.transmittance(starts, ways, SHORT_OF_LAMP * far)


def on_triangles(triangles: Floats, weights: Floats, squares: Floats) -> tuple[Ints, Floats, Floats]:
    """Points of the unit square spread over triangles by weight: the triangles, points and unit normals."""
    ends = np.cumsum(weights)
    marks = squares[:, 0] * ends[-1]
    chosen = np.minimum(np.searchsorted(ends, marks, "right"), len(ends) - 1)
    out = np.sqrt(np.clip((ends[chosen] - marks) / weights[chosen], 0, 1))[:, None]
    a, b, c = triangles.take(chosen, axis=0).swapaxes(0, 1)
    normals = normalized(area_vectors(triangles)).take(chosen, axis=0)
    return chosen, a + out * (b - a + squares[:, 1:] * (c - b)), normals


class GlowingFaces:
    """The faces with a `radiance`. They shine from their fronts.

    Attributes:
        is_main_light: whether they are enough to light the scene.
    """

    def __init__(self, scene: Scene) -> None:
        radiances = face_values(scene, "radiance", scene.triangle_faces)
        colors = scene.face_colors[scene.triangle_faces, :3] ** GAMMA * radiances[:, None]
        areas = areas_of(scene.triangles)
        powers = colors.max(axis=1) * areas
        kept = powers > 0
        self._triangles, self._powers = scene.triangles[kept], powers[kept]
        self._hues = colors[kept] / colors[kept].max(axis=1, keepdims=True)
        self._patch = float(areas[kept].sum()) / (32 * SHADOW_RAYS)
        self.is_main_light = bool(powers.sum() > _MAIN_LIGHT * areas.sum())

    def falling_on(
        self, world: World | None, points: Floats, normals: Floats, seeds: Ints, rays: int = SHADOW_RAYS
    ) -> Floats:
        """(n, 3): the light that a white face would give back. With no world, nothing casts a shadow."""
        total = np.zeros_like(points)
        for ray in range(rays if len(self._powers) else 0):
            chosen, sources, fronts = on_triangles(
                self._triangles, self._powers, spread_points(seeds * rays + ray)
            )
            offsets = sources - points
            squares, ways = dots(offsets, offsets), normalized(offsets)
            facing = np.maximum(dots(ways, normals), 0) * np.maximum(-dots(ways, fronts), 0)
            rows = np.flatnonzero(facing)
            # Each point stands for a small disc, so that a face right beside it is not burnt out.
            light = self._hues[chosen[rows]] * (facing / (np.pi * squares + self._patch))[rows, None]
            if world is not None:
                light *= world.transmittance(points[rows], ways[rows], SHORT_OF_LAMP * np.sqrt(squares[rows]))
            total[rows] += light
        return total * (float(self._powers.sum()) / rays)
