"""The light on small spheres and cylinders as gradients, which take a tenth of the room of level sets.

Each solid's gradient is fitted to its true colours, and checked against them. One that fails gets none.
A sphere gets a second gradient as its shade, and one for each highlight. The mean error is at most 2/255, or
40/255 over the radius in pixels. A solid that is translucent, in shadow or under ambient occlusion gets level
sets, as any smooth mesh does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, groups_of, normalized
from planecut.display_list.gradients import Gradients, radial_offsets
from planecut.geometry.paths import Paths
from planecut.geometry.projection import from_screen, homogeneous, to_pixels, view_vectors
from planecut.scene.shading import brightness, highlights, illumination, lights_of
from planecut.scene.transforms import axes_about
from planecut.vector.gradient_fit import RadialShapes, disc_samples, fitted_shapes, stop_solver, stop_weights
from planecut.visibility.solids import Solids

_SMALLEST, _LARGEST = 1e-3, 120  # Radii, in pixels. On a larger solid, a gradient's stops would show.
_SPECK = 5  # Pixels. Up to this radius, one gradient takes in the highlights too.
_MOST_FITS = 64  # Spheres that are lit alike share the shape of their gradients, though not its colours.
_BATCH = 1 << 16  # Samples in memory.
_SHINE_KNOTS = np.array([0, 0.12, 0.24, 0.37, 0.52, 0.7, 1])
_TURNS = np.exp(2j * np.pi * np.arange(8) / 8)
_IN_LINE = 1 / 255
# Up to each radius: the samples on a sphere, their reach, and the knots of each of its gradients.
_SPHERE_PLANS = (
    (16, 40, 0.95, [np.array([0, 0.4, 0.6, 0.8, 1])]),
    (_LARGEST, 160, 0.98, [np.linspace(0, 1, 8).round(2), np.array([0, 0.4, 0.58, 0.7, 0.8, 0.91, 1])]),
)
_CYLINDER_PLANS = (
    (4, 4),
    (24, 7),
    (24, 9),
    (_LARGEST, 13),
    (_LARGEST, 21),
)  # Up to each radius: the number of stops.


class SolidLight(NamedTuple):
    gradients: Gradients
    choices: Ints
    """Each solid's gradient, or -1. A cylinder's is for its side."""
    colors: Floats
    """(solids, 4): the mean of each gradient."""


class _Fit(NamedTuple):
    """Gradients for some solids: a layer of colour, perhaps one of shade, and then any highlights."""

    members: Ints
    layers: list[tuple[Floats, Floats, Floats]]
    """The frames, the foci and the (n, k, 4) stops."""
    wanted: Floats
    shown: Floats
    """(n, samples, 3), like `wanted`."""
    shine_count: int = 0


def solid_light(solids: Solids, among: Bools) -> SolidLight | None:
    """For those among the opaque solids of one colour that gradients suit, if there are any."""
    ahead = homogeneous(solids.camera, solids.centres)[:, 2] > solids.widths + np.linalg.norm(
        solids.axes, axis=1
    )
    able = solids.is_opaque & solids.is_far & ahead & among & (solids.radii > _SMALLEST)
    choices, colors = np.full(len(solids), -1), solids.colors.copy()
    frames, foci, stops, shades, shines, count = [], [], [], [], [], 0

    are_glossy = solids.material_values("gloss").any(axis=1) & (solids.radii > _SPECK)

    def waiting(kind: Bools, largest: float) -> Ints:
        return np.flatnonzero(able & kind & (choices < 0) & (solids.radii <= largest))

    def fits() -> Iterator[_Fit]:
        """The briefest first. Each is tried on the solids that those before it did not suit."""
        for largest, samples, reach, layers in _SPHERE_PLANS:
            for is_glossy in False, True:
                if len(members := waiting(solids.is_sphere & (are_glossy == is_glossy), largest)):
                    yield _on_spheres(solids, members, samples, reach, layers, is_glossy)
        for largest, knots in _CYLINDER_PLANS:
            every = waiting(solids.is_cylinder, largest)
            for members in _batches(every[_show_sides(solids.eyes[every])], knots * knots):
                yield _on_cylinders(solids, members, knots)

    for fit in fits():
        good = np.flatnonzero(_are_close(fit, solids.radii[fit.members]))
        choices[fit.members[good]] = count + np.arange(len(good))
        colors[fit.members, :3] = fit.wanted.mean(axis=1)
        matte = len(fit.layers) - fit.shine_count
        numbers = count + np.arange(len(fit.layers) * len(good)).reshape(len(fit.layers), len(good))
        shade, shine = np.full((2, *numbers.shape), -1)
        shade[: matte - 1] = numbers[1:matte]
        shine[[0, *range(matte, len(numbers))][:-1]] = numbers[matte:]
        shades.append(shade.ravel())
        shines.append(shine.ravel())
        count += numbers.size
        for own_frames, own_foci, own_stops in fit.layers if len(good) else ():
            frames.append(own_frames[good])
            foci.append(own_foci[good])
            stops.append(_thinned(own_stops[good]))
    if not count:
        return None
    every = Gradients(
        np.concatenate(frames),
        np.concatenate(foci),
        Paths.joined(stops),
        np.concatenate(shades),
        np.concatenate(shines),
    )
    return SolidLight(every, choices, colors)


def _are_close(fit: _Fit, radii: Floats) -> Bools:
    """A mean error of 2/255 passes, or on a small solid that of moving its light by half a pixel."""
    errors, allowed = np.abs(fit.shown - fit.wanted).mean(axis=2), np.maximum(2, 40 / radii) / 255
    close: Bools = (errors.mean(axis=1) <= allowed) & (errors.max(axis=1) <= 6 * allowed)
    return close


def _thinned(stops: Floats) -> Paths:
    """(n, k, 4) stops, without those that lie in line with their neighbours. No two in a row are left out."""
    kept = np.ones(stops.shape[:2], bool)
    for place in range(1, stops.shape[1] - 1):
        before, here, after = stops[:, place - 1 : place + 2].swapaxes(0, 1)
        between = before + (after - before) * ((here - before) / (after - before + 1e-300))[:, :1]
        kept[:, place] = ~kept[:, place - 1] | (np.abs(here - between).max(axis=1) > _IN_LINE)
    kept[:, 0] = ~kept[:, 1] | (np.abs(stops[:, 0, 1:] - stops[:, 1, 1:]).max(axis=1) > _IN_LINE)
    return Paths.uniform(stops).with_points(kept.ravel())


def _batches(members: Ints, samples: int) -> list[Ints]:
    return [members[start : start + _BATCH // samples] for start in range(0, len(members), _BATCH // samples)]


def _on_spheres(
    solids: Solids, members: Ints, count: int, reach: float, knots: list[Floats], is_glossy: bool
) -> _Fit:
    points, discs = disc_samples(count, reach), _outlines(solids, members)
    pixels = np.column_stack([points.real, points.imag, np.ones(count)]) @ discs
    wanted = _sphere_colors(solids, members, pixels, 0 if is_glossy else None)
    greys = wanted @ np.ones(3)
    greys /= np.maximum(greys.max(axis=1, keepdims=True), 1e-9)
    kinds = _alike(greys @ np.column_stack([points.real, points.imag, abs(points) ** 2]) / count)
    means = np.array([greys[own].mean(axis=0) for _, own in groups_of(kinds)])
    (shapes, _), *shading = fitted_shapes(points, means, knots)

    weights, layers = stop_weights(shapes.positions(points), shapes.knots), []
    for shade, values in shading:
        weights *= stop_weights(shade.positions(points), shade.knots) @ values[..., None]
        layers.append(_radial(shade, kinds, discs, values[kinds, :, None].repeat(3, axis=2)))
    ramps = (stop_solver(weights)[kinds] @ wanted).clip(0, 1)
    layers, shown = [_radial(shapes, kinds, discs, ramps), *layers], weights[kinds] @ ramps
    light_count = len(lights_of(solids.scene, solids.camera)) * is_glossy
    for light in range(light_count):
        layers.append(shine := _highlight(solids, members, light))
        shown += (1 - shown) * (
            stop_weights(radial_offsets(*shine[:2], pixels), _SHINE_KNOTS) @ shine[2][..., 1:]
        )
    if light_count:
        wanted = _sphere_colors(solids, members, pixels, light_count)
    return _Fit(members, layers, wanted, shown, light_count)


def _highlight(solids: Solids, members: Ints, number: int) -> tuple[Floats, Floats, Floats]:
    """A gradient that adds one light's highlight to those of the lights before it, when it is screened.

    The highlight is even where the mirrored sight makes one angle with the light. That is nearly an ellipse.
    """
    camera, light = solids.camera, lights_of(solids.scene, solids.camera)[number]
    shininess = np.maximum(solids.material_values("shininess")[members, None], 1)
    typical, last = (np.arccos(share ** (1 / shininess)) for share in (0.35, 0.004))
    cone = np.append(0, _TURNS) * np.sin(typical)
    mirrored = np.dstack([cone.real, cone.imag, np.sqrt(1 - abs(cone) ** 2)])
    points = solids.centres[members, None].repeat(cone.shape[1], axis=1)
    for _ in range(3):  # In perspective, and under a lamp, the directions depend a little on the point.
        toward = np.broadcast_to(light.toward(points[:, 0]), points[:, 0].shape)
        normals = normalized(mirrored @ axes_about(toward) - normalized(view_vectors(camera, points)))
        points = _in_world(solids, members, normalized(normals @ solids.frames[members, :3, :3]))
    pixels = to_pixels(camera, homogeneous(camera, points))
    ring = _ellipses(pixels[:, 1:])
    focus = ((pixels[:, :1] - ring[:, 2:]) @ np.linalg.inv(ring[:, :2]))[:, 0] @ (1, 1j)
    way, foci, growth = np.exp(1j * np.angle(focus)), np.minimum(abs(focus), 0.8), (last / typical)[:, 0]
    axes = np.column_stack([way * growth, 1j * way * growth, way * foci * (1 - growth)])
    frames = np.stack([axes.real, axes.imag, np.broadcast_to((0, 0, 1), axes.shape)], axis=-1) @ ring

    offsets = np.linspace(0.03, 0.9, 10).repeat(len(_TURNS))
    samples = foci[:, None] * (1 - offsets) + offsets * np.tile(_TURNS, 10)
    pixels = np.dstack([samples.real, samples.imag, np.ones(samples.shape)]) @ frames
    before, after = (_sphere_colors(solids, members, pixels, count) for count in (number, number + 1))
    is_seen = radial_offsets(_outlines(solids, members), np.zeros(len(members)), pixels) < 1
    room, weights = (1 - before) * is_seen[..., None], stop_weights(offsets, _SHINE_KNOTS)[:, :-1]
    # For each channel, by least squares. The last stop is black, and so is one that changes nothing.
    matrices = np.einsum("nsc,sj,sk->ncjk", room**2, weights, weights, optimize=True) + 1e-4 * np.eye(
        weights.shape[1]
    )
    ramps = np.linalg.solve(matrices, ((room * (after - before)).swapaxes(1, 2) @ weights)[..., None])[..., 0]
    ramps = np.pad(ramps.swapaxes(1, 2).clip(0, 1), ((0, 0), (0, 1), (0, 0)))
    return frames, foci, np.dstack([np.broadcast_to(_SHINE_KNOTS, ramps.shape[:2]), ramps])


def _alike(features: Floats) -> Ints:
    """Numbers from 0 that rows share if they are close, on the finest lattice that gives few enough."""
    step = 2e-4
    while True:
        cells = np.rint(features / step).astype(np.int64) @ (1 << 40, 1 << 20, 1)
        found, kinds = np.unique(cells, return_inverse=True)
        if len(found) <= _MOST_FITS:
            return kinds
        step *= 1.5


def _radial(shapes: RadialShapes, kinds: Ints, discs: Floats, ramps: Floats) -> tuple[Floats, Floats, Floats]:
    axes, foci, offsets = shapes._replace(numbers=shapes.numbers[kinds]).placed()
    frames = np.stack([axes.real, axes.imag, np.broadcast_to((0, 0, 1), axes.shape)], axis=-1) @ discs
    return frames, foci, np.dstack([offsets, ramps])


def _outlines(solids: Solids, members: Ints) -> Floats:
    """(n, 3, 2): frames that take the unit disc to these spheres' outlines, without turning it."""
    eyes, turns = solids.eyes[members], np.linspace(0, 2 * np.pi, 8, endpoint=False)
    heights = (eyes[:, 3] / np.linalg.norm(eyes[:, :3], axis=1))[:, None]
    circle = np.sqrt(1 - heights**2) * np.exp(1j * turns)
    own = np.dstack(np.broadcast_arrays(circle.real, circle.imag, heights)) @ axes_about(
        normalized(eyes[:, :3])
    )
    return _ellipses(to_pixels(solids.camera, homogeneous(solids.camera, _in_world(solids, members, own))))


def _ellipses(pixels: Floats) -> Floats:
    """(n, 3, 2): the frames of the ellipses round which (n, 8, 2) points are evenly spread."""
    centres = pixels.mean(axis=1, keepdims=True)
    spread = (pixels - centres).swapaxes(1, 2) @ (pixels - centres) / 4
    squares, axes = np.linalg.eigh(spread)
    roots = axes * np.sqrt(squares.clip(1e-12))[:, None] @ axes.swapaxes(1, 2)
    return np.concatenate([roots, centres], axis=1)


def _in_world(solids: Solids, members: Ints, own: Floats) -> Floats:
    return own @ solids.frames[members, :3, :3].swapaxes(1, 2) + solids.centres[members, None]


def _sphere_colors(solids: Solids, members: Ints, pixels: Floats, shining: int | None) -> Floats:
    """Where the rays through (n, k, 2) pixels meet these spheres, or pass closest."""
    if len(batches := _batches(np.arange(len(members)), pixels.shape[1])) > 1:
        return np.concatenate([_sphere_colors(solids, members[own], pixels[own], shining) for own in batches])
    camera, shape = solids.camera, (*pixels.shape[:2], 3)
    starts = from_screen(camera, np.pad(pixels.reshape(-1, 2), ((0, 0), (0, 1)))).reshape(shape)
    inverses = solids.inverses[members].swapaxes(1, 2)
    ways = normalized(view_vectors(camera, starts) @ inverses)
    own = (starts - solids.centres[members, None]) @ inverses
    own -= dots(own, ways)[..., None] * ways
    own -= np.sqrt(np.maximum(1 - dots(own, own), 0))[..., None] * ways
    return _colors_at(solids, members, own, own, shining)


def _show_sides(eyes: Floats) -> Bools:
    outside: Bools = np.hypot(*eyes[:, :2].T) > 1.001 * eyes[:, 3] + 1e-9 * np.abs(eyes[:, 2])
    return outside


def _on_cylinders(solids: Solids, members: Ints, count: int) -> _Fit:
    """Light is even along a cylinder, so its gradient runs from one outline to the other."""
    eyes = solids.eyes[members]
    knots = np.round(0.5 - np.cos(np.linspace(0, np.pi, count)) / 2, 2 + (count > 13))
    # Three rows of samples across it, and last the ends of its outlines.
    across = np.append(np.tile(np.sin(np.linspace(-1.3, 1.3, 2 * count)), 3), (-1, 1, -1, 1))
    along = np.append(np.repeat([-0.6, 0, 0.6], 2 * count), (-1, -1, 1, 1))
    reach = np.arccos(eyes[:, 3] / np.hypot(*eyes[:, :2].T)) * 2 / np.pi
    angles = np.arctan2(eyes[:, 1], eyes[:, 0])[:, None] + reach[:, None] * np.arcsin(across)
    own = np.dstack(np.broadcast_arrays(np.cos(angles), np.sin(angles), along))
    pixels = to_pixels(solids.camera, homogeneous(solids.camera, _in_world(solids, members, own)))
    a, b, c, d = pixels[:, -4:].swapaxes(0, 1)
    lengthwise = normalized(c + d - a - b)
    sideways = lengthwise[:, ::-1] * (1, -1)
    span = dots((b + d - a - c) / 2, sideways)[:, None]
    span = np.copysign(np.maximum(abs(span), _SMALLEST), span)
    frames = np.stack([sideways * span, lengthwise * span, (a + c) / 2], axis=1)
    weights = stop_weights(dots(pixels[:, :-4] - frames[:, None, 2], (sideways / span)[:, None]), knots)
    wanted = _colors_at(solids, members, own[:, :-4], own[:, :-4] * (1, 1, 0))
    ramps = (stop_solver(weights) @ wanted).clip(0, 1)
    stops = np.dstack([np.broadcast_to(knots, ramps.shape[:2]), ramps])
    return _Fit(members, [(frames, np.full(len(members), np.nan), stops)], wanted, weights @ ramps)


def _colors_at(
    solids: Solids, members: Ints, own: Floats, own_normals: Floats, shining: int | None = None
) -> Floats:
    """(n, k, 3): the lit colours at points of these solids, which are given in their own spaces.

    Args:
        shining: how many of the lights give highlights; by default all.
    """
    camera, lights = solids.camera, lights_of(solids.scene, solids.camera)
    points = _in_world(solids, members, own).reshape(-1, 3)
    normals = normalized(own_normals @ solids.inverses[members]).reshape(-1, 3)
    responses, gloss, shininess = (
        solids.material_values(name)[members].repeat(own.shape[1], axis=0)
        for name in ("response", "gloss", "shininess")
    )
    colors = brightness(illumination(points, normals, lights), responses)
    colors *= solids.colors[members, :3].repeat(own.shape[1], axis=0)
    if gloss.any():
        colors += highlights(camera, lights[:shining], points, normals, gloss, shininess)
    return np.minimum(colors, 1).reshape(own.shape)
