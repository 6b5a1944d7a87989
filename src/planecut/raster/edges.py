"""A model's edges as depth-tested lines, for the z-buffer's line styles and outlines."""

from weakref import WeakKeyDictionary

import numpy as np

from planecut.base.arrays import Bytes
from planecut.options.pens import EDGE_KINDS, WIREFRAME_PENS, pens_for
from planecut.options.settings import Settings
from planecut.raster.frames import Frame
from planecut.raster.ink import draw_ink, segment_lines
from planecut.scene.lines import Lines
from planecut.scene.scene import Scene
from planecut.vector.cutouts import with_holes
from planecut.vector.edges.curves import KINDS
from planecut.vector.edges.model import EdgeModel

_kept: WeakKeyDictionary[Scene, dict[tuple[float | None, bool], EdgeModel]] = WeakKeyDictionary()


def draw_edges(rgba: Bytes, frame: Frame) -> None:
    """Paint the edges, and the scene's own lines and points, with the pens of the exact method."""
    scene, camera, settings = frame.scene, frame.camera, frame.settings
    is_wireframe = settings["style"] == "wireframe"
    pens = pens_for(settings, WIREFRAME_PENS if is_wireframe else None)
    has_edges = settings["outline"] or not frame.is_filled
    curves = _model_of(frame).curves(camera, EDGE_KINDS if has_edges else (), settings["cull"])
    if is_wireframe:
        # Everything goes down first in the hidden pen, with no faces to test it against.
        pen = pens["hidden"]
        lines = [
            Lines(item.vertices, pen.color, width=pen.width, dashes=item.dashes, offsets=item.offsets)
            for item in scene.lines
            if item.hidden is None
        ]
        bare = Frame(Scene(), camera, settings)
        draw_ink(
            rgba, Scene([segment_lines(curves.ends, pen), *lines]), camera, settings, bare, are_edges=True
        )
    curves = curves.take(np.flatnonzero(~_model_of(frame).are_turned_away(curves, camera)))
    edges = [
        segment_lines(curves.ends[curves.kinds == KINDS.index(kind)], pens[kind]) for kind in EDGE_KINDS[::-1]
    ]
    draw_ink(rgba, Scene(edges), camera, settings, frame, are_edges=True)
    draw_ink(rgba, scene, camera, settings, frame)


def scene_with_edges_of(model: EdgeModel, settings: Settings) -> Scene:
    """Its faces, to be drawn with its own edges: a section's caps have none between their triangles."""
    scene = Scene(model.scene)
    _kept[scene] = {_key_of(settings): model}
    return scene


def _key_of(settings: Settings) -> tuple[float | None, bool]:
    return None if settings["crease"] is None else float(settings["crease"]), settings["style"] == "wireframe"


def _model_of(frame: Frame) -> EdgeModel:
    """Made once for as long as the scene lives, from a scene of its own that does not keep it alive."""
    settings = frame.settings
    scene = with_holes(frame.scene, [frame.camera], settings)
    known, key = _kept.setdefault(scene, {}), _key_of(settings)
    if key not in known:
        known[key] = EdgeModel.seen_by(frame.camera, Scene(scene), settings)
    return known[key]
