"""Light that varies across faces, as paint: on curved surfaces, under lamps and in highlights.

A face over which the light does not change stays one fill. Parts of one colour each, under lights of one
colour, need only opaque levels. Highlights, and light over many colours or a texture, are further levels
with a blend mode. So is the cast of nearly white lights, which takes few. Under strongly coloured ones,
each channel has its own.

Shades are 2 steps of 8-bit colour apart: half that where they are wide, and more where they would be thinner
than two pixels. The light is sampled about every two pixels, so a gentle crease between faces under four
pixels across is smoothed over.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from planecut._core import contours
from planecut.base.arrays import Floats, Indices, Ints, dots, normalized, owners_of, take_runs
from planecut.base.jobs import in_chunks
from planecut.display_list.images import ImagePaint
from planecut.display_list.paints import BlendedPaint, BlendMode, Paint, SolidPaint, lowest
from planecut.geometry.projection import view_vectors
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.group import face_values
from planecut.scene.lights import AMBIENT
from planecut.scene.materials import PLAIN_RESPONSE
from planecut.scene.scene import Scene
from planecut.scene.shading import brightness, facing_frames, highlights, illumination, lights_of
from planecut.scene.smoothing import corner_normals
from planecut.vector.level_sets import STEP, LatticeSamples, faintness, tiny_size
from planecut.visibility.kernel import OPAQUE, Rings

if TYPE_CHECKING:
    from planecut.vector.occlusion import Occlusion

_FLAT = 1e-3  # Normals that differ by less change no colour.
_GENTLE = 0.6  # Between normals, about 35 degrees: among tiny faces, a gentler crease is only roughness.
_SMALLEST_PLANE = 16  # In tiny faces' areas.
_PALE = 0.25  # A cast that takes less from a channel needs few levels.
_OVER_STEP = 2.5 / 255  # Of light that multiplies other colours, few of which are white.
_SPECK_AREA = 1.5  # Pixels: the facets of a mesh with smaller faces cannot be told apart.
_FEW_RINGS = 20_000
_LEAST_MATTE = 1 / 64  # Of a colour, under the brightest highlight.


class SurfaceLight:
    """The light on the rings of one layer. A ring over which it does not change keeps one colour.

    A surface of colour c shows as c * diffuse + shine. That equals c * gain, screened with the shine, where
    gain = diffuse / (1 - shine). So under white light, two families of levels give any highlight.

    Args:
        reached: (rings, lights): the part of each light that gets to each ring; by default all of it.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        rings: Rings,
        reached: Floats | None,
        settings: Settings,
        occlusion: "Occlusion | None" = None,
    ) -> None:
        self._scene, self._camera, self._rings, self._reached = scene, camera, rings, reached
        self._threads, self._lights = settings["threads"], lights_of(scene, camera)
        self._corner_normals = corner_normals(scene, settings["shading"], self._threads)
        self._responses = face_values(scene, "response", rings.faces).reshape(-1, 3)
        self._is_plain = bool((self._responses == PLAIN_RESPONSE).all())
        self._specular, self._shininess = (
            face_values(scene, name, rings.faces) for name in ("specular", "shininess")
        )
        self._meshes, count = scene.face_meshes.take(rings.faces), len(rings.faces)
        self._centres, self._normals = np.empty((count, 3)), np.empty((count, 3))
        self._sides, self._varies = np.empty(count), np.empty(count, bool)
        in_chunks(self._orient, count, self._threads)
        self._varies[self._specks(settings["shading"] != "flat")] = True
        self._is_local = self._specular.any() or any(light.position is not None for light in self._lights)
        if not all(light.is_even for light in self._lights):
            self._varies[:] = True
        elif self._is_local:
            flat = np.flatnonzero(~self._varies)
            self._varies[flat] = self._change_across(flat) > STEP
        self._occlusion, self._is_opaque = occlusion, rings.layers == OPAQUE
        if occlusion is not None:
            self._varies |= self._is_opaque
        self._varies &= (self._responses[:, 0] > 0) | (self._specular > 0)

    def _orient(self, rows: slice) -> None:
        faces = self._rings.faces[rows]
        self._centres[rows], normals = facing_frames(self._scene, self._camera, faces, 1)
        own, spreads = contours.mean_normals(self._corner_normals, self._scene.offsets, faces, 1)
        self._sides[rows], self._varies[rows] = np.where(dots(own, normals) < 0, -1, 1), spreads > _FLAT
        np.multiply(own, self._sides[rows, None], out=self._normals[rows])

    @property
    def is_flat(self) -> bool:
        """Whether each ring gets one shade."""
        return not self._varies.any()

    def on_colors(self, colors: Floats) -> Paint:
        """The paint for rings with these (n, 4) colours."""
        flat, varying = np.flatnonzero(~self._varies), np.flatnonzero(self._varies)
        diffuse, shine = self._flat_light
        lit = colors.copy()
        lit[flat, :3] = np.minimum(colors[flat, :3] * diffuse + shine, 1)
        if not len(varying):
            return SolidPaint(lit)
        meshes, of_meshes = self._meshes[varying].astype(np.intp), np.zeros(len(self._scene.meshes), np.intp)
        of_meshes[meshes] = varying
        if (colors.take(of_meshes[meshes], axis=0) != colors.take(varying, axis=0)).any():
            return self._laid_over(SolidPaint(lit), np.ones_like(diffuse), np.zeros_like(shine))

        (diffuse, shine), tint = self._sampled_light, self._tint
        shines = bool(self._specular.any() and shine.max(initial=0) > STEP / 2)
        gains = _gains(diffuse, shine) if shines else diffuse
        is_tinted = shines and (shine[:, 1:] != shine[:, :1]).any()
        if tint is None or is_tinted or (self._occlusion and tint.min() < 1):
            own, greys = colors[:, :3].take(self._samples.rings, axis=0), _brightest(gains)
            brighter = np.minimum(own * greys[:, None], 1)
            casts = _ratios(np.minimum(own * gains, 1), brighter)
            if not _is_pale(casts, brighter):
                return self._samples.color_paint(own * diffuse + shine, lit)
            paint = self._cast(
                self._in_one_color(colors, lit, greys, np.ones(3)), "multiply", casts, brighter
            )
        else:
            paint = self._in_one_color(colors, lit, gains[:, tint.argmax()], tint)
        return self._blended(paint, "screen", np.zeros((len(flat), 3)), shine) if shines else paint

    def _in_one_color(self, colors: Floats, lit: Floats, gains: Floats, tint: Floats) -> Paint:
        """Opaque levels, for light with this tint and these gains in its brightest channel."""
        unlit = brightness(np.full((len(colors), 1), AMBIENT), self._responses)
        # A dark or faint colour changes less, and needs fewer levels.
        scales = np.maximum(_brightest(colors) * np.sqrt(colors[:, 3]), STEP)

        def ramp(values: Floats, rings: Indices) -> Floats:
            values = values / scales[rings]
            gains = np.where(values > 1, np.exp(np.minimum(values, 9) - 1), values)[:, None]
            return colors[rings, :3] * (unlit[rings] + (gains - unlit[rings]) * tint)

        # Past 1, equal ratios of gain show as equal steps.
        values = np.where(gains > 1, 1 + np.log(np.maximum(gains, 1)), gains) if gains.max() > 1 else gains
        return self._samples.paint(values * scales[self._samples.rings], STEP, ramp, lit)

    def over(self, paint: Paint) -> Paint:
        """Another paint of the same rings, such as a field's or a texture's, under levels of this light."""
        return self._laid_over(paint, *self._flat_light)

    def across(self, triangles: Ints, rings: Ints, weights: Floats) -> tuple[Floats, Floats]:
        """As `light_at`, for (k, 3) barycentric weights on each triangle of the scene, with its ring."""
        scene, corners = self._scene, self._scene.triangle_corners[triangles]
        normals = normalized(weights @ self._corner_normals[corners]) * self._sides[rings, None, None]
        points = weights @ scene.vertices[scene.corners[corners]]
        return self.light_at(points.reshape(-1, 3), normals.reshape(-1, 3), rings.repeat(len(weights)))

    def light_at(self, points: Floats, normals: Floats, rings: Ints | Indices) -> tuple[Floats, Floats]:
        """(n, 3) twice: what multiplies the colour at points of these rings, and what is then added to it."""
        reached = None if self._reached is None else self._reached[rings]
        diffuse = illumination(points, normals, self._lights, reached)
        if self._occlusion is not None:
            solid = np.flatnonzero(self._is_opaque[rings])
            diffuse[solid] *= self._occlusion.light_at(points[solid], normals[solid])[:, None]
        diffuse = diffuse if self._is_plain else brightness(diffuse, self._responses[rings])
        if not self._specular.any():
            return diffuse, np.broadcast_to(0.0, diffuse.shape)
        shine = np.zeros(diffuse.shape)
        shiny = np.flatnonzero(self._specular[rings])
        points, normals, rings = points[shiny], normals[shiny], rings[shiny]
        gloss = face_values(self._scene, "gloss", self._rings.faces[rings]).reshape(-1, 3)
        shininess, reached = self._shininess[rings], None if reached is None else reached[shiny]
        shine[shiny] = highlights(self._camera, self._lights, points, normals, gloss, shininess, reached)
        return diffuse, shine

    def _laid_over(self, paint: Paint, flat_diffuse: Floats, flat_shine: Floats) -> Paint:
        diffuse, shine = self._sampled_light
        step = _OVER_STEP * (1 if isinstance(lowest(paint), ImagePaint) else faintness(lowest(paint).colors))
        gains = _gains(flat_diffuse, flat_shine), _gains(diffuse, shine)
        paint = self._blended(paint, "multiply", np.minimum(gains[0], 1), np.minimum(gains[1], 1), step)
        flat, sampled = (1 - 1 / np.maximum(gain, 1) for gain in gains)
        paint = self._blended(paint, "color-dodge", flat, sampled)
        return self._blended(paint, "screen", flat_shine, shine)

    def _blended(
        self, paint: Paint, mode: BlendMode, flat: Floats, sampled: Floats, step: float = STEP
    ) -> Paint:
        """A paint under the colours of the flat rings and of the samples, if these would change it."""
        neutral = float(mode == "multiply")
        if all(np.abs(values - neutral).max(initial=0) < STEP / 2 for values in (flat, sampled)):
            return paint
        colors = np.ones((len(self._varies), 4))
        colors[~self._varies, :3] = np.minimum(flat, 1)
        if not len(sampled):
            return BlendedPaint(paint, SolidPaint(colors), mode)
        sampled = np.minimum(sampled, 1)
        if (over := self._samples.curve_paint(sampled, colors, step)) is not None:
            return BlendedPaint(paint, over, mode)
        # Each mode multiplies or divides by these, so two blends do as one with their product.
        factors = sampled if neutral else 1 - sampled
        greys = _brightest(factors)[:, None].repeat(3, axis=1)
        if not _is_pale(casts := _ratios(factors, greys), greys):
            return BlendedPaint(paint, self._samples.rgb_paint(sampled, colors, step), mode)
        paint = self._blended(paint, mode, flat, greys if neutral else 1 - greys, step)
        return self._cast(paint, mode, casts, np.ones(1) if mode == "color-dodge" else greys)

    def _cast(self, paint: Paint, mode: BlendMode, casts: Floats, weights: Floats) -> Paint:
        """A paint under the little colour that the samples' light has, which shows by these weights."""
        if ((1 - casts) * weights).max() < STEP / 2:
            return paint
        colors = np.ones((len(self._varies), 4))
        if mode != "multiply":
            casts, colors[:, :3] = 1 - casts, 0
        return BlendedPaint(paint, self._samples.color_paint(casts, colors, STEP, weights), mode)

    @cached_property
    def _samples(self) -> LatticeSamples:
        labels = self._meshes.astype(np.int64)
        for fractions in () if self._reached is None else self._reached.T:
            kinds, own = np.unique(fractions, return_inverse=True)
            labels = np.unique(labels * len(kinds) + own, return_inverse=True)[1]
        labels[~self._varies] = -1
        return LatticeSamples(
            self._scene, self._camera, self._rings, labels, self._corner_normals, self._threads, _GENTLE
        )

    @cached_property
    def _sampled_light(self) -> tuple[Floats, Floats]:
        if not self._varies.any():
            return np.empty((0, 3)), np.empty((0, 3))
        samples = self._samples
        # Matte surfaces under suns look the same anywhere.
        is_anywhere, is_matte = not (self._is_local or self._occlusion), not self._specular.any()
        diffuse, shine = np.empty((3, len(samples))).T, np.zeros((3, 1 if is_matte else len(samples))).T

        def shade(rows: slice) -> None:
            rings = samples.rings[rows].astype(np.intp)
            normals = np.asfortranarray(samples.at_corners(self._corner_normals, rows))
            normals *= (self._sides[rings] / np.maximum(np.sqrt(dots(normals, normals)), 1e-300))[:, None]
            points = normals if is_anywhere else samples.at_vertices(self._scene.vertices, rows)
            diffuse[rows], own = self.light_at(points, normals, rings)
            if not is_matte:
                shine[rows] = own

        in_chunks(shade, len(samples), self._threads)
        return diffuse, np.broadcast_to(shine, diffuse.shape)

    @cached_property
    def _flat_light(self) -> tuple[Floats, Floats]:
        flat = np.flatnonzero(~self._varies)
        return self.light_at(self._centres[flat], self._normals[flat], flat)

    @property
    def _tint(self) -> Floats | None:
        """The colour that all the lights share, at full brightness, if they do."""
        colors = [light.color for light in self._lights if light.color.any()] or [np.ones(3)]
        tints = [color / color.max() for color in colors]
        return tints[0] if np.allclose(tints, tints[0]) else None

    def _specks(self, blurs: bool) -> Ints:
        """Tiny flat rings amid a curved mesh that are no part of a larger plane. Each would cost a fill.

        Args:
            blurs: whether a mesh of very small flat faces counts as curved.
        """
        meshes = self._meshes.astype(np.intp)
        is_curved = 10 * np.bincount(meshes, self._varies) > np.bincount(meshes)
        if blurs and len(meshes) > _FEW_RINGS and not is_curved[meshes].all():
            areas = np.bincount(meshes, self._rings.paths.signed_areas())
            is_curved |= areas < _SPECK_AREA * np.bincount(meshes)
        flat = np.flatnonzero(~self._varies & is_curved[meshes])
        if not len(flat):
            return flat
        paths, tiny = self._rings.paths.take(flat), tiny_size(self._camera)
        directions = np.rint(self._normals[flat] / _FLAT) @ (4 / _FLAT) ** np.arange(3)
        planes = np.unique(directions, return_inverse=True)[1]
        is_small = np.bincount(planes, paths.signed_areas())[planes] < _SMALLEST_PLANE * tiny**2
        low, high = paths.boxes()
        specks: Ints = flat[is_small & ((high - low).max(axis=1) < tiny)]
        return specks

    def _change_across(self, rings: Ints) -> Floats:
        """A bound on how much the light differs over each of these flat rings' faces."""
        scene, centres, normals = self._scene, self._centres[rings], self._normals[rings]
        corners, offsets = take_runs(scene.offsets, self._rings.faces[rings])
        spokes = scene.vertices[scene.corners[corners]] - centres[owners_of(offsets)]
        radii = np.sqrt(np.maximum.reduceat(dots(spokes, spokes), offsets[:-1]))

        def half_angles(viewpoint: Floats | None) -> Floats:
            if viewpoint is None:
                return np.zeros(len(rings))
            distances = np.linalg.norm(centres - viewpoint, axis=1)
            return np.where(
                radii < distances, np.arcsin(radii / np.maximum(distances, radii + 1e-300)), np.pi
            )

        sight = normalized(view_vectors(self._camera, centres))
        mirrored = sight - 2 * dots(sight, normals)[:, None] * normals
        from_eye = half_angles(None if self._camera.is_orthographic else self._camera.eye)
        change = np.zeros(len(rings))
        for index, light in enumerate(self._lights):
            toward, from_light = light.toward(centres), half_angles(light.position)
            shining = self._specular[rings] * _fall(
                dots(mirrored, toward), from_eye + from_light, self._shininess[rings]
            )
            fraction = (dots(normals, toward) > 0) * (
                1 if self._reached is None else self._reached[rings, index]
            )
            change += (_fall(dots(normals, toward), from_light, 1) + shining) * light.intensity * fraction
        return change


def _fall(cosines: Floats, slack: Floats, power: Floats | float) -> Floats:
    """How much a power of a cosine can differ while its angle changes by `slack` either way."""
    angles = np.arccos(cosines.clip(-1, 1))
    most, least = (np.cos((angles + turn).clip(0, np.pi / 2)) ** power for turn in (-slack, slack))
    fall: Floats = most - least
    return fall


def _gains(diffuse: Floats, shine: Floats) -> Floats:
    return diffuse / np.maximum(1 - shine, _LEAST_MATTE)


def _brightest(colors: Floats) -> Floats:
    return np.maximum(np.maximum(colors[:, 0], colors[:, 1]), colors[:, 2])


def _ratios(colors: Floats, brighter: Floats) -> Floats:
    """Near black, they stay near 1."""
    return (colors + STEP) / (brighter + STEP)


def _is_pale(casts: Floats, weights: Floats) -> bool:
    return bool(((1 - casts) * weights).max() < _PALE)
