"""Exact shapes by their equations, and the points of saved curves."""

import re

import numpy as np

import planecut as pc


def lattice_molecule(seed=1, material=None):
    """64 atoms on a shaken lattice, and 144 bonds or so."""
    random = np.random.default_rng(seed)
    xyz = np.indices((4, 4, 4)).reshape(3, -1).T * 1.5 + random.normal(0, 0.1, (64, 3))
    first, second = np.nonzero(np.triu(np.linalg.norm(xyz[:, None] - xyz, axis=2) < 1.85, 1))
    kinds = random.integers(0, 4, 64)
    colors = np.array(["#555", "white", "red", "royalblue"])[kinds]
    atoms = pc.exact_shapes.spheres(xyz, np.array([0.42, 0.3, 0.4, 0.4])[kinds], colors, material=material)
    return [atoms, pc.exact_shapes.cylinders(xyz[first], xyz[second], 0.1, "silver", material=material)]


def svg_points(data, count=17):
    """Points along each step of SVG path data that uses only relative commands, by the specification."""
    words, points = re.findall(r"[a-z]|-?(?:\d+\.?\d*|\.\d+)", data), []
    t, pen, start, command = np.linspace(0, 1, count), 0j, 0j, "m"
    while words:
        if words[0].isalpha():
            command = words.pop(0)
        numbers = [float(words.pop(0)) for _ in range({"m": 2, "l": 2, "c": 6, "a": 7, "z": 0}[command])]
        end = pen + complex(*numbers[-2:]) if numbers else start
        if command == "m":
            start, command = end, "l"
        elif command == "c":
            first, second = pen + complex(*numbers[:2]), pen + complex(*numbers[2:4])
            points.append((1 - t) ** 3 * pen + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end)
        elif command == "a":
            half = (end - pen) / 2
            rise = np.sqrt(max(numbers[0] ** 2 / abs(half) ** 2 - 1, 0))
            centre = pen + half * (1 + 1j * rise * (1 if numbers[4] else -1))
            points.append(
                centre + (pen - centre) * np.exp(1j * t * np.angle((end - centre) / (pen - centre)))
            )
        else:
            points.append(pen + t * (end - pen))
        pen = end
    return np.concatenate(points).view(np.float64).reshape(-1, 2)


def first_path(svg):
    return re.search(r' d="([^"]+)"', svg)[1]


def outline_errors(pixels, camera, centre, radius):
    """In pixels: how far each point is from the outline of a sphere."""

    def gaps(at):
        origins, ways = camera.rays(at)
        return (
            np.linalg.norm(np.cross(centre - origins, ways), axis=1) / np.linalg.norm(ways, axis=1) - radius
        )

    slopes = [(gaps(pixels + step) - gaps(pixels - step)) / 0.2 for step in 0.1 * np.eye(2)]
    return np.abs(gaps(pixels)) / np.hypot(*slopes)


def nearest_spheres(pixels, camera, centres, radii):
    """The sphere that each point shows, or -1."""
    origins, ways = camera.rays(pixels)
    ways = ways / np.linalg.norm(ways, axis=1, keepdims=True)
    offsets = centres - origins[:, None]
    along = np.einsum("nki,ni->nk", offsets, ways)
    squares = radii**2 - (offsets**2).sum(axis=2) + along**2
    depths = np.where(squares >= 0, along - np.sqrt(np.abs(squares)), np.inf)
    return np.where(np.isfinite(depths.min(axis=1)), depths.argmin(axis=1), -1)


def distances_to(points, polyline):
    starts, steps = polyline[:-1], np.diff(polyline, axis=0)
    offsets = points[:, None] - starts
    along = ((offsets * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=1), 1e-300)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)
