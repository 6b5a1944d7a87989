"""Whitted's ray tracer as a wavefront: all rays of one generation are cast, shaded and bounced together.

A ray carries a weight, the part of its sample's colour that it decides. A face keeps some of that for its
own lit colour, and hands the rest to a mirrored and a transmitted ray. Translucent faces that bend nothing
start no new ray: the layers along the old one are composited, so coplanar ones all show, in their order.

After the last bounce, mirrors show their own colour and glass bends nothing. A ray enters glass at a face's
front and leaves at its back, into air. Through glass a transparent background stays transparent. `cull`
applies to rays from the eye only.
"""

from collections import Counter
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from planecut._core import tracing
from planecut.base.arrays import Bools, Floats, Ints, dots
from planecut.raytrace.crossings import Intersections, rows_joined
from planecut.raytrace.indirect import IndirectLight
from planecut.raytrace.lamps import SHADOW_RAYS, GlowingFaces, unshadowed
from planecut.raytrace.tone import GAMMA, ToneMap
from planecut.raytrace.world import World
from planecut.scene.lights import AMBIENT, Light
from planecut.scene.shading import brightness, highlight, rolled_off
from planecut.vector.occlusion import Occlusion

RAYS_AT_ONCE = 1 << 16
"""Enough that NumPy's overhead is small, and few enough that their arrays stay in the cache."""

_UNSEEN_PIXELS = 0.05  # A new ray may start this far off its face, however vast the scene.
_DARKEST = 1e-30  # What an opaque layer lets through, so that it has a logarithm.


class Wave(NamedTuple):
    origins: Floats
    directions: Floats
    weights: Floats
    tints: Floats  # (n, 3): what metal and glass have left of each channel.
    samples: Ints
    mirrored: Bools  # Whether the ray has been reflected. If so, it cannot make its sample transparent.

    def part(self, first: int) -> "Wave":
        return Wave._make(column[first : first + RAYS_AT_ONCE] for column in self)


class Film:
    """What has reached each of some samples."""

    def __init__(self, seeds: Ints) -> None:
        count, self.seeds = len(seeds), seeds  # Where each sample starts in a sequence of points on lights.
        self.light = np.zeros((3, count))
        self.clear = np.zeros(count)  # The weight that went through everything and out of the scene.
        self.counts: Counter[str] = Counter()

    def add(self, samples: Ints, rgb: Floats) -> None:
        for channel, values in zip(self.light, rgb.T, strict=True):
            channel += np.bincount(samples, values, len(channel))


@dataclass(frozen=True, kw_only=True)
class Tracer:
    world: World
    lights: tuple[Light, ...] | None
    """None leaves colours unlit."""
    sky: Floats
    """The RGB that a mirror shows where it shows nothing of the scene."""
    tone_map: ToneMap
    shadows: bool
    occlusion: Occlusion | None
    glowing: GlowingFaces | None
    indirect: IndirectLight | None
    """It takes the place of the ambient light."""
    cull: bool
    bounces: int
    min_weight: float

    def trace(self, samples: Floats, seeds: Ints, stopped: Event) -> Film:
        """The light at (n, 2) picture points, or part of it if the work is stopped."""
        count, film = len(samples), Film(seeds)
        first = Wave(
            *self.world.camera.rays(samples),
            np.ones(count),
            np.ones((count, 3)),
            np.arange(count),
            np.zeros(count, bool),
        )
        waves = [(0, first)]
        # Depth first, so memory stays bounded though each bounce may double the rays.
        while waves and not stopped.is_set():
            bounce, wave = waves.pop()
            children = self._advance(wave, bounce, film)
            if not children:
                continue
            born = rows_joined(children)
            waves += [(bounce + 1, born.part(at)) for at in range(0, len(born.weights), RAYS_AT_ONCE)]
        return film

    def _advance(self, wave: Wave, bounce: int, film: Film) -> list[Wave]:
        world, may_bounce = self.world, bounce < self.bounces
        cast = world.cast(wave.origins, wave.directions, self.cull and bounce == 0)
        found = world.first(cast)
        film.counts["rays"] += len(wave.weights)
        film.counts["covered"] += 0 if bounce else len(found.rays)
        escaping = wave.weights.copy()
        escaping[found.rays] = 0
        colors = world.shader.colors_at(found)
        ends = colors[:, 3] == 1
        # Glass ends its ray too, so what lies farther on matters only if it is flush.
        glass = ~ends & may_bounce
        if glass.any():
            glass &= world.shader.value_at("refractive_index", found) != 1
            glass &= ~world.shader.is_hole(found, colors) & world.are_alone(cast, found)
        ends |= glass
        front, colors = found.where(ends), colors if ends.all() else colors.compress(ends, axis=0)
        children = self._shade(wave, front, colors, wave.weights[front.rays], glass[ends], may_bounce, film)

        for layers in world.layers(cast, found.rays[~ends]):
            colors = world.shader.colors_at(layers)
            bends = self._bends(wave, layers, colors) & may_bounce
            passing = np.where(bends, 0, 1 - colors[:, 3])
            weights = wave.weights[layers.rays] * _products_before(passing, layers.leading)
            last = np.roll(layers.leading, -1)
            escaping[layers.rays[last]] = (weights * passing)[last]
            # The nearest layer counts whatever the threshold.
            seen = ((weights >= max(self.min_weight, 2 * _DARKEST)) | layers.leading) & (
                (colors[:, 3] > 0) | bends
            )
            children += self._shade(
                wave, layers.where(seen), colors[seen], weights[seen], bends[seen], may_bounce, film
            )

        if bounce == 0:
            film.clear += escaping
            return children
        # Only what passes in every channel is transparency. The rest is a tint, and needs a colour behind it.
        rows = np.flatnonzero(escaping)
        tints = wave.tints.take(rows, axis=0) * escaping[rows, None]
        clear = np.minimum(np.minimum(tints[:, 0], tints[:, 1]), tints[:, 2]) * ~wave.mirrored[rows]
        film.clear += np.bincount(wave.samples[rows], clear, len(film.clear))
        film.add(wave.samples[rows], (tints - clear[:, None]) * self.sky)
        return children

    def _bends(self, wave: Wave, layers: Intersections, colors: Floats) -> Bools:
        """Which layers refract. Glass flush with an opaque face does not, nor does a joint of two panes."""
        bends: Bools = (colors[:, 3] < 1) & (self.world.shader.value_at("refractive_index", layers) != 1)
        if bends.any():
            bends &= ~self.world.shader.is_hole(layers, colors)
            rows = np.flatnonzero(bends[:-1])
            rows = rows[layers.flush(rows, rows + 1, wave.directions)]
            on_glass = bends[rows + 1]
            bends[rows[on_glass | (colors[rows + 1, 3] == 1)]] = False
            bends[rows[on_glass & (dots(layers.normals[rows], layers.normals[rows + 1]) < 0)] + 1] = False
        return bends

    def _shade(
        self,
        wave: Wave,
        found: Intersections,
        colors: Floats,
        weights: Floats,
        bends: Bools,
        may_bounce: bool,
        film: Film,
    ) -> list[Wave]:
        """Adds the faces' own light to the film, and returns the rays that leave them."""
        if not len(weights):
            return []
        film.counts["shaded"] += len(weights)
        view, shader = self._view_of(found, wave.directions), self.world.shader
        light, glints = (
            (np.ones(found.points.shape), np.zeros(found.points.shape))
            if self.lights is None
            else self._lit(found, view, colors, film, film.seeds[wave.samples[found.rays]])
        )
        shading = _Shading(
            weights=weights,
            colors=colors,
            light=light,
            glints=glints,
            reflectivities=shader.value_at("reflectivity", found) * may_bounce,
            refractive_indices=np.where(bends, shader.value_at("refractive_index", found), 1),
            tinting=shader.value_at("tint", found),
        )
        born, dropped = tracing.scatter(
            wave, found, view, shading, self.tone_map.ceiling, self.min_weight, film.light
        )
        film.counts["dropped_rays"] += dropped
        return [Wave(*born)]

    def _view_of(self, found: Intersections, directions: Floats) -> "FacingHits":
        flush, later = np.zeros(len(found.t), bool), np.flatnonzero(~found.leading)
        flush[later] = found.flush(later - 1, later, directions)
        heights = 2 * found.slack + np.minimum(
            found.floor, _UNSEEN_PIXELS * self.world.shader.pixel_sizes(found.points)
        )
        vectors = np.empty((4, len(heights), 3))
        tracing.face_rays(found, directions, heights, vectors)
        incoming, normals, smooth, starts = vectors
        return FacingHits(incoming, normals, smooth, starts, heights, flush)

    def _lit(
        self, found: Intersections, view: "FacingHits", colors: Floats, film: Film, seeds: Ints
    ) -> tuple[Floats, Floats]:
        """What multiplies the colours, by Lambert's law, and Phong's highlights."""
        light_sum = np.full(found.points.shape, AMBIENT if self.indirect is None else 0.0)
        gloss, glints = self.world.shader.value_at("gloss", found), np.zeros(found.points.shape)
        shiny = np.flatnonzero(gloss @ np.ones(3))
        for light in self.lights or ():
            toward = light.toward(found.points)
            cosines = dots(view.smooth, toward)
            if self.shadows and light.casts_shadow:
                reaching = self._reaching(view, cosines > 0, light, film, seeds)
            else:
                reaching = np.broadcast_to((cosines[:, None] > 0).astype(np.float64), light_sum.shape)
            power, strengths = light.color * light.intensity, light.strength_at(found.points)
            falling = cosines * strengths
            for channel in range(3):  # NumPy is slow along rows of three.
                light_sum[:, channel] += falling * power[channel] * reaching[:, channel]
            if len(shiny):
                shininess = self.world.shader.value_at("shininess", found)[shiny]
                peaks = highlight(view.incoming[shiny], view.smooth[shiny], toward[shiny], shininess)
                peaks *= np.broadcast_to(strengths, cosines.shape)[shiny]
                glints[shiny] += np.outer(peaks, power) * gloss[shiny] * reaching[shiny]
        light_sum = rolled_off(light_sum, self.lights or ())
        if self.glowing is not None:
            shed = self.glowing.falling_on(
                self.world if self.shadows else None, view.starts, view.smooth, seeds
            )
            if self.indirect is not None:
                shed = (shed + self.indirect.falling_on(found.points, view.smooth)) * self.indirect.gain
            light_sum = (light_sum**GAMMA + shed) ** (1 / GAMMA)
        if self.occlusion is not None:
            solid = np.flatnonzero(colors[:, 3] == 1)
            light_sum[solid] *= self.occlusion.light_at(found.points[solid], view.smooth[solid])[:, None]
        responses = self.world.shader.value_at("response", found)
        if self.glowing is not None:  # A lamp gives off at least as much as it sheds.
            emission = self.world.shader.value_at("emission", found)
            glow = np.minimum(self.world.shader.value_at("radiance", found), 1)
            more = np.maximum(glow - emission, 0) / np.maximum(1 - emission, 1e-12)
            responses[:, :2] += ((0, 1) - responses[:, :2]) * more[:, None]
        return brightness(light_sum, responses), glints

    def _reaching(self, view: "FacingHits", facing: Bools, light: Light, film: Film, seeds: Ints) -> Floats:
        """How much of the light gets to each crossing. Coplanar layers share one shadow ray."""
        casts = facing & ~(view.flush & np.roll(facing, 1))
        rows = np.flatnonzero(casts)
        film.counts["shadow_rays"] += len(rows) * (SHADOW_RAYS if light.size else 1)
        passed = unshadowed(self.world, light, view.starts.take(rows, axis=0), seeds[rows])
        return np.vstack([np.zeros(3), passed]).take(np.cumsum(casts) * facing, axis=0)


class FacingHits(NamedTuple):
    """Crossings as their rays see them: the normals are turned to the side that the ray came from."""

    incoming: Floats
    normals: Floats
    smooth: Floats
    starts: Floats  # Of shadow rays.
    heights: Floats  # Above the face, from which a ray starts clear of it.
    flush: Bools  # Whether it is coplanar with the crossing before it.


class _Shading(NamedTuple):
    """What the core needs to add each crossing to the film, and to send its rays on."""

    weights: Floats
    colors: Floats
    light: Floats
    glints: Floats
    reflectivities: Floats
    refractive_indices: Floats  # 1 where nothing is bent.
    tinting: Floats


def _products_before(factors: Floats, leading: Bools) -> Floats:
    """For each factor, the product of the earlier ones in its run."""
    logarithms = np.log(np.maximum(factors, _DARKEST))
    before = np.cumsum(logarithms) - logarithms
    products: Floats = np.exp(before - before[leading][np.cumsum(leading) - 1])
    return products
