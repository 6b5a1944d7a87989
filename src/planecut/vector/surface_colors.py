"""Colours that vary across faces, as paint: fields, and colours at corners.

Where the colour jumps, as between bands, the rings are cut exactly. Where it glides, it becomes level sets.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, groups_of
from planecut.base.colors import to_bytes
from planecut.display_list.paints import BlendedPaint, Paint, SolidPaint
from planecut.scene.camera import Camera
from planecut.scene.color_scale import ColorScale
from planecut.scene.interpolation import FieldLookup
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.vector.bands import banded
from planecut.vector.level_sets import STEP, LatticeSamples, faintness
from planecut.visibility.kernel import Rings

_SHADE = 3 / 255  # Between cut pieces, and between the levels of one channel of corner colours.
_JUMP = 16 / 255  # Neighbours in a colour map that differ by more have a sharp edge between them.
_USUAL_LEVELS = (
    256  # As many as a colour map has entries. One of many hues gets larger steps rather than more.
)
_VAST = 1e30
_OPACITIES = 32  # Across faces whose corners differ in alpha.
_LEAST_AREA = 8  # In square pixels. Smaller faces are finer than level sets, and keep their mean colours.


class ColoredPieces(NamedTuple):
    """Parts of rings, each of which has one opacity and no jump in its colour."""

    rings: Rings
    sources: Ints
    """The ring that each was cut from."""
    colors: Floats
    """(n, 4): its colour, or one of them."""
    ramps: Ints
    """Its number in `SurfaceColors`' ramps, or -1."""
    blends: Bools
    """Whether its corner colours are interpolated."""


class _ScaleRamp(NamedTuple):
    """A stretch of a colour scale without a jump. Values are measured along it in levels."""

    values: Floats
    positions: Floats
    colors: Floats

    @classmethod
    def of(cls, bounds: Floats, colors: Floats) -> "_ScaleRamp":
        positions = np.append(0, np.cumsum(np.abs(np.diff(colors[:, :3], axis=0)).max(axis=1)))
        # A whole number of levels, so that both ends have their own colours.
        count = np.clip(_USUAL_LEVELS, positions[-1] / (2 * STEP), positions[-1] / STEP)
        positions *= np.ceil(count) / positions[-1]
        return cls((bounds[:-1] + bounds[1:]) / 2, positions, colors)

    def colors_at(self, positions: Floats) -> Floats:
        return np.column_stack([np.interp(positions, self.positions, column) for column in self.colors.T[:3]])


class SurfaceColors:
    """The unlit colours of a scene's faces.

    Args:
        smooth: whether level sets may be used. If not, fields are cut at every shade, and corners averaged.
        blends_corners: whether corner colours are interpolated.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        threads: int | None,
        *,
        smooth: bool = True,
        blends_corners: bool = True,
    ) -> None:
        self._scene, self._camera, self._threads, self._smooth = scene, camera, threads, smooth
        self._fields, self._ramps = FieldLookup(scene), list[_ScaleRamp]()
        self._blends = np.array(
            [smooth and blends_corners and _has_blend(mesh) for mesh in scene.meshes], bool
        )
        if self._blends.any():
            self._corner_colors = scene.corner_values("vertex_colors", np.ones(4))

    @property
    def vary(self) -> bool:
        return bool(self._fields.scales or self._blends.any())

    def pieces(self, rings: Rings) -> ColoredPieces:
        """They keep the rings' order."""
        count = len(rings.faces)
        colors = self._scene.face_colors.take(rings.faces, axis=0)
        whole = ColoredPieces(rings, np.arange(count), colors, np.full(count, -1), np.zeros(count, bool))
        found = [*self._of_fields(whole), *self._of_corners(whole)]
        is_left = np.ones(count, bool)
        for pieces in found:
            is_left[pieces.sources] = False
        every = _joined([*found, _taken(whole, np.flatnonzero(is_left))])
        order = np.argsort(every.sources, kind="stable")
        return _taken(every, order[every.colors[order, 3] > 0])

    def paint(self, pieces: ColoredPieces) -> Paint:
        """For the pieces of one layer."""
        rings, blends = pieces.rings, pieces.blends
        paint: Paint = SolidPaint(pieces.colors)
        if blends.any():
            # The fields are laid over this, so it leaves their pieces white.
            colors = pieces.colors.copy()
            colors[pieces.ramps >= 0, :3] = 1
            labels = np.where(blends, to_bytes(colors[:, 3]).astype(np.int64), -1)
            samples = LatticeSamples(
                self._scene, self._camera, rings, labels, self._corner_colors, self._threads
            )
            paint = samples.color_paint(
                samples.at_corners(self._corner_colors[:, :3]), colors, _SHADE * faintness(colors)
            )
        if (pieces.ramps < 0).all():
            return paint
        if not blends.any():
            return self._field_paint(pieces, pieces.colors)
        return BlendedPaint(paint, self._field_paint(pieces, np.ones_like(pieces.colors)))

    def _field_paint(self, pieces: ColoredPieces, others: Floats) -> Paint:
        scene, values = self._scene, np.nan_to_num(self._fields.corner_values)
        spans = np.array([np.ptp(scale.boundaries) for scale in self._fields.scales])
        sizes = spans[self._fields.face_scales].repeat(np.diff(scene.offsets))
        with np.errstate(over="ignore"):
            scaled = np.clip(values / sizes, -_VAST, _VAST)[:, None]
        samples = LatticeSamples(scene, self._camera, pieces.rings, pieces.ramps, scaled, self._threads)
        positions = samples.at_corners(values)
        for number, rows in groups_of(pieces.ramps[samples.rings]):
            positions[rows] = np.interp(
                positions[rows], self._ramps[number].values, self._ramps[number].positions
            )

        def colors_at(levels: Floats, rings: Indices) -> Floats:
            colors = np.empty((len(levels), 3))
            for number, rows in groups_of(pieces.ramps[rings]):
                colors[rows] = self._ramps[number].colors_at(levels[rows])
            return colors

        return samples.paint(positions, faintness(pieces.colors), colors_at, others)

    def _of_fields(self, whole: ColoredPieces) -> Iterator[ColoredPieces]:
        if not self._fields.scales:
            return
        values, faces = self._fields.corner_values, whole.rings.faces
        # A face that lacks a value lacks all, and has the colour for that already.
        numbers = np.where(np.isnan(values[self._scene.offsets[faces]]), -1, self._fields.face_scales[faces])
        for number, rows in groups_of(numbers):
            if number >= 0:
                jumps, colors, ramps = self._zones_of(self._fields.scales[number])
                pieces, zones = self._cut(_taken(whole, rows), values, jumps)
                yield pieces._replace(colors=colors[zones], ramps=ramps[zones])

    def _zones_of(self, scale: ColorScale) -> tuple[Floats, Floats, Ints]:
        """The values at which the colour jumps; and between those a colour, and a new ramp's number or -1."""
        thresholds, colors = scale.steps
        if not (self._smooth and scale.is_continuous and np.ptp(scale.colors[:, 3]) == 0):
            thresholds, colors = scale.coarsened(_SHADE)
            return thresholds, colors, np.full(len(colors), -1)
        changes = np.abs(np.diff(colors, axis=0))
        jumps = np.flatnonzero((changes.max(axis=1) > _JUMP) | (changes[:, 3] > 0))
        bounds = np.concatenate([scale.thresholds[:1], thresholds, scale.thresholds[-1:]])
        firsts, ramps = np.append(0, jumps + 1), []
        for first, end in zip(firsts, np.append(firsts[1:], len(colors)), strict=True):
            ramps.append(len(self._ramps) if end - first > 1 else -1)
            if end - first > 1:
                self._ramps.append(_ScaleRamp.of(bounds[first : end + 1], colors[first:end]))
        return thresholds[jumps], colors[firsts], np.array(ramps)

    def _of_corners(self, whole: ColoredPieces) -> Iterator[ColoredPieces]:
        if not self._blends.any():
            return
        scene, rings = self._scene, whole.rings
        meshes, areas = scene.face_meshes[rings.faces], np.abs(rings.paths.signed_areas())
        # By the size of the face that a typical pixel shows.
        squares, totals = (np.bincount(meshes, each, len(self._blends)) for each in (areas**2, areas))
        own = _taken(whole, np.flatnonzero((self._blends & (squares > _LEAST_AREA * totals))[meshes]))
        own.blends[:] = True
        mixes = np.array([mesh.material.alpha_mode == "blend" for mesh in scene.meshes])
        alphas, starts = self._corner_colors[:, 3], scene.offsets[:-1]
        fades = (np.minimum.reduceat(alphas, starts) < np.maximum.reduceat(alphas, starts)) & mixes[
            scene.face_meshes
        ]
        yield _taken(own, np.flatnonzero(~fades[own.rings.faces]))
        if len(rows := np.flatnonzero(fades[own.rings.faces])):
            pieces, zones = self._cut(_taken(own, rows), alphas, (np.arange(_OPACITIES) + 0.5) / _OPACITIES)
            pieces.colors[:, 3] = zones / _OPACITIES
            yield pieces

    def _cut(self, pieces: ColoredPieces, values: Floats, bounds: Floats) -> tuple[ColoredPieces, Ints]:
        """The pieces cut at bounds on the corners' values, and the number of bounds below each part."""
        at_corners, starts = np.searchsorted(bounds, values, "right"), self._scene.offsets[:-1]
        low, high = (
            ufunc.reduceat(at_corners, starts)[pieces.rings.faces] for ufunc in (np.minimum, np.maximum)
        )
        whole, crossed = np.flatnonzero(low == high), np.flatnonzero(low < high)
        if not len(crossed):
            return pieces, low
        numbered = pieces.rings.take(crossed)._replace(layers=crossed.astype(np.int32))
        parts, zones = banded(self._scene, self._camera, numbered, values, bounds)
        cut = _taken(pieces, parts.layers.astype(np.int64))
        cut = cut._replace(rings=cut.rings._replace(paths=parts.paths))
        return _joined([_taken(pieces, whole), cut]), np.append(low[whole], zones)


def _has_blend(mesh: Mesh) -> bool:
    colors = mesh.corner_colors if mesh.material.texture is None else None
    return colors is not None and not np.allclose(
        colors, mesh.base_colors.repeat(np.diff(mesh.offsets), axis=0), atol=1e-3
    )


def _taken(pieces: ColoredPieces, rows: Ints) -> ColoredPieces:
    return ColoredPieces._make([pieces.rings.take(rows), *(c[rows] for c in pieces[1:])])


def _joined(parts: list[ColoredPieces]) -> ColoredPieces:
    rings, *columns = zip(*parts, strict=True)
    return ColoredPieces._make([Rings.joining(rings), *map(np.concatenate, columns)])
