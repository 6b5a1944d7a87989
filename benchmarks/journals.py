"""Figures as journals convert them, and parts of an SVG as an editor moves them."""

import harness
import numpy as np
from harness import Row
from oracles import journals
from oracles.journals import OPAQUE, PICTURES, TEXTURED, as_pdf, drawn_by
from oracles.pictures import on_white, rasterize
from scipy.ndimage import binary_erosion

import planecut as pc

SIZE = (800, 600)
BLEED_LIMITS = {1: 0.1, 0.5: 0.5, 4: 0.5}


def rows():
    if absent := journals.missing("gs", "pdftoppm"):
        raise harness.UnavailableError(f"install {' and '.join(absent)}")
    found = {name: _measured(name) for name in PICTURES}

    def worst(what, key, unit, limit):
        value, name = max((own[key], name) for name, own in found.items() if key in own)
        return Row(f"{what} (worst: {name})" if value else what, value, unit=unit, at_most=limit)

    yield worst("Bitmaps after Ghostscript's PDF/A-1 and EPS conversion", "bitmaps", "", 0)
    for kind in "PDF", "EPS":
        yield worst(f"{kind} without transparency against the SVG, mean of drawn pixels", kind, "/ 255", 2)
    for viewer in "PDFium", "Poppler", "resvg":
        for scale, limit in BLEED_LIMITS.items():
            yield worst(f"Background bleed, {viewer} at {scale}x", (viewer, scale), "%", limit)
    parts, away = journals.assembly(SIZE, outline=True), ("transform", "translate(0 9999)")
    left = sum(
        journals.left_behind(parts, name, harness.scratch("parts.svg"), away)
        for name in ("box", "ring", "ball")
    )
    yield Row("Pixels that a moved part leaves behind", left, unit="", at_most=0)


def _measured(name):
    picture, found = journals.picture(name, SIZE), {}
    svg, pdf, eps = (harness.scratch(f"{name}.{suffix}") for suffix in ("svg", "pdf", "eps"))
    picture.save(svg)
    picture.save(pdf, transparency=False)
    picture.save(eps)
    if name not in TEXTURED:
        found["bitmaps"] = journals.bitmaps_after_conversion(pdf)
    # At twice the size, since viewers differ by more than the target in how they smooth a thin line.
    truth = on_white(rasterize(svg, SIZE, 2))
    for kind, path in ("PDF", pdf), ("EPS", as_pdf(eps)):
        found[kind] = 255 * np.abs(on_white(rasterize(path, SIZE, 2)) - truth)[(truth < 1).any(axis=2)].mean()
    if name in OPAQUE:
        found |= _bleeds(picture.drawing)
    return found


def _bleeds(drawing):
    """What changes inside the model between a black and a white background."""
    paths = {}
    for background in None, "black", "white":
        for suffix in "svg", "pdf":
            path = paths[background, suffix] = harness.scratch(f"on-{background}.{suffix}")
            pc.Drawing(SIZE, drawing.items, background=background).save(path)
    found = {}
    for scale in BLEED_LIMITS:
        size, alpha = np.multiply(SIZE, scale).astype(int), rasterize(paths[None, "svg"], SIZE, scale)[..., 3]
        inside = binary_erosion(alpha > 0.5, iterations=int(max(2, 2 * scale)))
        black, white = (drawn_by("pdftoppm", paths[color, "pdf"], size) for color in ("black", "white"))
        found["resvg", scale] = 100 * (1 - alpha[inside]).mean()
        found["PDFium", scale] = 100 * (1 - rasterize(paths[None, "pdf"], SIZE, scale)[inside, 3]).mean()
        found["Poppler", scale] = 100 * (white - black)[inside].mean()
    return found


if __name__ == "__main__":
    harness.main(rows)
