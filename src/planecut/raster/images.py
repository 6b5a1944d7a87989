"""A frame's faces, with its edges, lines and points painted over them."""

from planecut.image import Image, Painted
from planecut.options.settings import has_lines
from planecut.raster.frames import Frame
from planecut.scene.scene import Scene


def image_of(frame: Frame, method: str, inked: Scene | None = None) -> Image:
    return Image(frame.scene, frame.camera, method, lambda: painted(frame, inked), frame.trace)


def painted(frame: Frame, inked: Scene | None = None) -> Painted:
    """`inked` holds the lines and points, if they have moved from where the frame's scene has them."""
    if not frame.is_filled:  # Faces are then drawn without their textures.
        from planecut.vector.cutouts import cut_outs

        if cut := cut_outs(frame.scene, [frame.camera], frame.settings):
            frame = Frame(cut.scene, frame.camera, frame.settings)
    result, inked = frame.paint(), frame.scene if inked is None else inked
    if has_lines(frame.settings):
        from planecut.raster.edges import draw_edges

        draw_edges(result.rgba, frame)
    elif inked.has_ink:
        from planecut.raster.ink import draw_ink

        draw_ink(result.rgba, inked, frame.camera, frame.settings, frame)
    return result
