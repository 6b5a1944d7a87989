"""True pictures by supersampling, and saved files as other people's viewers draw them.

Colours here are premultiplied RGBA in 0..1, so that they can be averaged and subtracted.
"""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from oracles.rays import RayOracle, pixel_centres
from planecut.scene.lights import AMBIENT
from planecut.scene.shading import studio_lights


def face_colors(scene, camera, shaded=True):
    """(m, 4) straight RGBA: each face lit once, at its centre, on the side that the camera sees."""
    colors = np.array(scene.face_colors)
    if not shaded or not len(colors):
        return colors
    a, b, c = scene.triangles.transpose(1, 0, 2)
    normals = np.zeros((len(colors), 3))
    np.add.at(normals, scene.triangle_faces, np.cross(b - a, c - a))
    centres = np.add.reduceat(scene.vertices[scene.corners], scene.offsets[:-1])
    centres /= np.diff(scene.offsets)[:, None]
    sight = camera.axes[2] if camera.is_orthographic else centres - camera.eye
    normals = _unit(normals) * np.where((normals * sight).sum(axis=1, keepdims=True) > 0, -1, 1)

    return _lit(colors, centres, normals, scene.lights or studio_lights(camera), not scene.lights)


def _lit(colors, points, normals, lights, is_studio=False):
    light = np.full((len(colors), 3), AMBIENT)
    for lamp in lights:
        toward = lamp.direction if lamp.position is None else _unit(lamp.position - points)
        light += (normals * toward).sum(axis=1, keepdims=True).clip(0) * lamp.color * lamp.intensity
    if is_studio:  # A parabola from (0.82, 0.82) levels off at (1.18, 1).
        light = np.where(light < 0.82, light, 1 - (1.18 - light).clip(0) ** 2 / 0.72)
    return np.column_stack([(colors[:, :3] * light).clip(0, 1), colors[:, 3]])


def _lit_at_hits(scene, camera, points, hits):
    """With `falloff`, a lamp's light varies over a face."""
    origins, directions = camera.rays(points[hits.rays])
    normals = scene.face_normals[hits.faces]
    normals = normals * -np.sign((normals * directions).sum(axis=1, keepdims=True))
    places = origins + hits.depths[:, None] * directions
    return _lit(scene.face_colors[hits.faces], places, normals, scene.lights)


def true_pixels(scene, camera, centres, *, samples=6, shaded=True, falloff=False):
    """(n, 4): the mean of samples x samples rays over each pixel, with translucent faces blended."""
    oracle, colors = RayOracle(scene, camera), face_colors(scene, camera, shaded)
    # Each ray has a row and a column of its own, which measures level and upright edges finely.
    coarse = np.indices((samples, samples)).reshape(2, -1).T
    pattern = (coarse + (coarse[:, ::-1] + (0.501, 0.498)) / samples) / samples - 0.5
    means = []
    for batch in np.array_split(centres, len(centres) * len(pattern) // 250_000 + 1):
        points = (batch[:, None] + pattern).reshape(-1, 2)
        hits = oracle.all_hits(points)
        at_hits = _lit_at_hits(scene, camera, points, hits) if falloff else colors[hits.faces]
        at_hits[:, :3] *= at_hits[:, 3:]
        means.append(_blend(hits, at_hits, len(points)).reshape(-1, len(pattern), 4).mean(axis=1))
    return np.concatenate(means)


def true_picture(scene, camera, **options):
    """(height, width, 4), with the options of `true_pixels`."""
    return true_pixels(scene, camera, pixel_centres(camera.size), **options).reshape(*camera.size[::-1], 4)


def rasterize(path, size, scale=1):
    """An SVG in resvg or a PDF in PDFium, antialiased, at `scale` times `size`: (height, width, 4)."""
    width, height = (round(side * scale) for side in size)
    image = _draw_pdf(path, width) if Path(path).suffix.lower() == ".pdf" else _draw_svg(path, width, height)
    assert image.size == (width, height), f"{path} has the shape {image.size}, not {(width, height)}"
    rgba = np.asarray(image.convert("RGBA"), np.float32) / 255
    rgba[..., :3] *= rgba[..., 3:]
    return rgba


def color_error(path, scene, camera, *, pixels=4000, **options):
    """The file's mean error on white, in steps of 1/255, over a sample of the pixels that are not empty."""
    drawn = rasterize(path, camera.size).reshape(-1, 4)
    centres = pixel_centres(camera.size)
    tried = np.random.default_rng(0).permutation(len(centres))[: 10 * pixels]
    chosen = tried[(drawn[tried, 3] > 0) | (RayOracle(scene, camera).first(centres[tried])[0] >= 0)][:pixels]
    difference = on_white(drawn[chosen]) - on_white(true_pixels(scene, camera, centres[chosen], **options))
    return 255 * np.abs(difference).mean()


def excess(drawn, truth, reach=1):
    """(height, width): how far each pixel lies outside the range of the true ones within `reach` of it.

    Away from edges that is its whole error. At an edge, any mix of the two sides passes, and nothing else.
    """
    from scipy.ndimage import maximum_filter, minimum_filter

    drawn, truth = (np.atleast_3d(np.asarray(picture, float)) for picture in (drawn, truth))
    window = (2 * reach + 1, 2 * reach + 1, 1)
    beyond = np.maximum(drawn - maximum_filter(truth, window), minimum_filter(truth, window) - drawn)
    return beyond.max(axis=2).clip(0)


def worst_error(drawn, truth, reach=1):
    """The largest `excess` of either picture over the other: of what was added, or of what was left out."""
    return max(excess(drawn, truth, reach).max(), excess(truth, drawn, reach).max())


def worst_inside(drawn, truth, reach=2):
    """The largest error where both are even for `reach` pixels around: for methods whose edges differ."""
    drawn, truth = (np.atleast_3d(np.asarray(picture, float)) for picture in (drawn, truth))
    step = truth.max() / 50
    return np.abs(drawn - truth)[_is_even(drawn, reach, step) & _is_even(truth, reach, step)].max()


def wrong_pixels(path, scene, camera, **options):
    """Each (row, column) of the whole file, on white, whose `excess` is over 4/255.

    Viewers blend the edges of translucent layers one by one, so there 24/255 is allowed at an edge.
    """
    drawn = on_white(rasterize(path, camera.size))
    truth = _at_pixel_centres(scene, camera, **options)
    is_opaque = (scene.face_colors[:, 3] == 1).all()
    allowed = np.where(is_opaque | _is_even(truth, 2, 4 / 255), 4, 24) / 255
    doubts = np.argwhere(excess(drawn, truth, 2) > allowed)
    if not 0 < len(doubts) < 1000:
        return doubts.tolist()
    # One ray in each pixel misses slivers, so the pixels in doubt are judged again by many.
    around = doubts[:, None, ::-1] + 0.5 + (np.indices((9, 9)).reshape(2, -1).T - 4) / 4
    near = on_white(true_pixels(scene, camera, around.reshape(-1, 2), samples=1, **options))
    near, places = near.reshape(len(doubts), -1, 3), tuple(doubts.T)
    beyond = np.maximum(drawn[places] - near.max(axis=1), near.min(axis=1) - drawn[places]).max(axis=1)
    return doubts[beyond > allowed[places]].tolist()


def _is_even(picture, reach, step):
    from scipy.ndimage import morphological_gradient

    return morphological_gradient(picture, (2 * reach + 1, 2 * reach + 1, 1)).max(axis=2) <= step


@lru_cache(maxsize=16)
def _at_pixel_centres(scene, camera, **options):
    return on_white(true_picture(scene, camera, samples=1, **options))


def interior(scene, camera):
    """(height, width): the pixels that lie, with two more on every side, inside the silhouette."""
    from scipy.ndimage import binary_erosion

    covered = RayOracle(scene, camera).first(pixel_centres(camera.size))[0] >= 0
    return binary_erosion(covered.reshape(camera.size[::-1]), np.ones((5, 5)))


def bleed(path, inside, scale=1):
    """The share of the background that shows through an opaque picture, over the mask from `interior`."""
    alpha = rasterize(path, inside.shape[::-1], scale)[..., 3]
    mask = np.asarray(Image.fromarray(inside).resize(alpha.shape[::-1], Image.Resampling.NEAREST))
    return float((1 - alpha[mask]).mean())


def on_white(rgba):
    return rgba[..., :3] + 1 - rgba[..., 3:]


def to_image(rgba):
    """A Pillow image on white, to look at."""
    return Image.fromarray((on_white(rgba).clip(0, 1) * 255).round().astype(np.uint8))


def _blend(hits, colors, count):
    blended = np.zeros((count, 4))
    layers = np.arange(len(hits.rays)) - np.searchsorted(hits.rays, hits.rays)
    for layer in range(layers.max(initial=-1) + 1):
        rays = hits.rays[layers == layer]
        clear = 1 - blended[rays, 3:]
        if not clear.any():
            break
        blended[rays] += clear * colors[layers == layer]
    return blended


def _draw_svg(path, width, height):
    import resvg_py

    png = resvg_py.svg_to_bytes(svg_path=str(path), width=width, height=height, dpi=96)
    return Image.open(io.BytesIO(bytes(png)))


def _draw_pdf(path, width):
    import pypdfium2

    with pypdfium2.PdfDocument(path) as document:
        page = document[0]
        # The bitmap's size is rounded up, and the page is then stretched to fill it.
        return page.render(scale=(width - 0.01) / page.get_width(), fill_color=(0, 0, 0, 0)).to_pil().copy()


def _unit(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
