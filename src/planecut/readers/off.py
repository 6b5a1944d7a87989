"""Geomview's Object File Format, as text: OFF, COFF, NOFF, STOFF and their combinations.

Faces may have colours. Colour-map numbers are ignored, and so is alpha that is zero throughout.
"""

import re
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, ranges_of, take_runs
from planecut.base.colors import INK_COLOR, SURFACE_COLOR
from planecut.base.files import read_bytes
from planecut.errors import ReadError
from planecut.readers.parts import finite, out_of_range, unit_alphas, unit_colors
from planecut.readers.text import Rows, TextFile
from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

# The keyword is optional, and some data sets run the counts into it: "OFF490 518 0".
_HEADER = re.compile(
    rb"(?:\s++|#[^\r\n]*+)*+(?:(?P<uv>ST)?(?P<flags>C?N?|NC)(?P<other>4?n?)OFF(?P<binary>[ \t]+BINARY)?)?",
    re.IGNORECASE,
)


def read(path: Path) -> Scene:
    text = TextFile(read_bytes(path))
    header = _HEADER.match(text.data, text.start)
    assert header is not None
    if header["binary"] or header["other"]:
        text.fail(header.end(), "only OFF as text, in three dimensions, is supported")
    rows = text.scan(start=header.end())[""]
    flags = (header["flags"] or b"").upper()
    rows = _by_record(rows, 3 + 3 * (b"N" in flags) + 4 * (b"C" in flags) + 2 * bool(header["uv"]))
    vertex_count, face_count = _counts(text, rows)
    vertex_rows = rows.between(1, 1 + vertex_count)
    face_rows = rows.between(1 + vertex_count, rows.size)
    text.require_numbers(vertex_rows)
    text.require(vertex_rows, vertex_rows.lengths >= 3, "a vertex needs 3 coordinates")
    vertices = vertex_rows.columns(0, 3)
    options = _vertex_attributes(vertex_rows, b"N" in flags, bool(header["uv"]))
    if not face_count:
        return Scene([Points(vertices, options.get("vertex_colors"), path.stem)] if vertex_count else [])

    corners, offsets, colors = _faces(text, face_rows, vertex_count)
    sizes = np.diff(offsets)
    objects: list[Geometry] = []
    # A face of two vertices is an edge, and one of a single vertex is a point.
    for size in (3, 2, 1):
        if not len(chosen := np.flatnonzero(np.minimum(sizes, 3) == size)):
            continue
        indices, bounds = take_runs(offsets, chosen)
        used = corners[indices]
        default = SURFACE_COLOR if size == 3 else INK_COLOR
        own = None if colors is None else np.where(np.isnan(colors[chosen]), default, colors[chosen])
        if size == 3:
            extras = {key: value if key == "vertex_colors" else value[used] for key, value in options.items()}
            if own is not None:
                extras.pop("vertex_colors", None)
            objects.append(Mesh(vertices, used, own, path.stem, offsets=bounds, **extras))
        elif size == 2:
            objects.append(Lines(vertices[used], own, path.stem, offsets=bounds))
        else:
            objects.append(Points(vertices[used], own, path.stem))
    return Scene(objects)


def _by_record(rows: Rows, width: int) -> Rows:
    """A row for the counts and for each vertex and face, though the file may break its lines anywhere.

    Args:
        width: how many numbers a vertex has, if its line does not tell.
    """
    if len(rows.values) < 3 or out_of_range(rows.values[:2], len(rows.values)) is not None:
        return rows
    vertex_count, face_count = map(int, rows.values[:2])
    lengths, firsts = rows.lengths, rows.values[rows.offsets[:-1]]
    if rows.size == 1 + vertex_count + face_count and lengths[0] in (2, 3):
        least = np.concatenate([np.full(vertex_count, 3), firsts[1 + vertex_count :] + 1])
        if (lengths[1:] >= least).all():
            return rows
    for start, has_colors in product((2, 3) if lengths[0] == 2 else (3,), (False, True)):
        end = start + width * vertex_count
        bounds = _face_bounds(rows, end, has_colors)
        if len(bounds) == face_count + 1 and bounds[-1] == len(rows.values):
            return rows.regrouped(np.concatenate([[0], np.arange(start, end, width), bounds]))
    return rows


def _face_bounds(rows: Rows, start: int, has_colors: bool) -> list[int]:
    """As far as the values make faces. A colour, of up to four numbers, runs to the end of its line."""
    values, line_ends, bounds = rows.values, np.repeat(rows.offsets[1:], rows.lengths), [start]
    while bounds[-1] < len(values) and 1 <= (size := values[bounds[-1]]) < len(values) - bounds[-1]:
        last = bounds[-1] + int(size)
        bounds.append(int(line_ends[last]) if has_colors and line_ends[last] - last <= 5 else last + 1)
    return bounds


def _counts(text: TextFile, rows: Rows) -> tuple[int, int]:
    if not rows.size:
        raise ReadError("truncated: the numbers of vertices and faces are missing")
    first = rows.between(0, 1)
    if len(first.values) not in (2, 3) or out_of_range(first.values, 2**62) is not None:
        text.forbid(first, "expected OFF and the numbers of vertices, faces and edges")
    vertex_count, face_count = (int(count) for count in first.values[:2])
    promise = f"the header promises {vertex_count:,} vertices and {face_count:,} faces"
    if rows.size - 1 < vertex_count + face_count:
        text.fail(int(rows.positions[-1]), f"truncated: {promise}, but only {rows.size - 1:,} lines follow")
    if rows.size - 1 > vertex_count + face_count:
        text.fail(int(rows.positions[1 + vertex_count + face_count]), f"{promise}, but more lines follow")
    limits.check_faces(face_count)
    return vertex_count, face_count


def _vertex_attributes(rows: Rows, has_normals: bool, has_uv: bool) -> dict[str, Any]:
    """After its position, a vertex has its normal, colour and uv, in that order."""
    options = {}
    color_start = 6 if has_normals else 3
    color_end = int(rows.lengths.min(initial=1 << 30)) - 2 * has_uv if rows.size else 0
    if has_normals:
        options["normals"] = finite(rows.columns(3, 3))
    if color_end - color_start in (3, 4):
        alphas = rows.columns(color_start + 3, color_end - color_start - 3)
        options["vertex_colors"] = np.hstack([unit_colors(rows.columns(color_start, 3)), unit_alphas(alphas)])
    if has_uv and color_end >= color_start:
        options["uv"] = finite(rows.columns(color_end, 2))
    return options


def _faces(text: TextFile, rows: Rows, vertex_count: int) -> tuple[Ints, Ints, Floats | None]:
    """Corners, offsets, and if any face has a colour, RGBA with NaN for those that have none."""
    text.require_numbers(rows)
    starts = rows.offsets[:-1]
    declared = rows.values[starts]
    valid = (declared >= 1) & (declared < rows.lengths) & (declared % 1 == 0)
    text.require(rows, valid, "a face must start with its number of vertices, and then list them")
    sizes = declared.astype(np.int64)
    indices, offsets = ranges_of(starts + 1, sizes)
    corners = rows.values[indices]
    if (wrong := out_of_range(corners, vertex_count)) is not None:
        cause = f"is out of range: the file has {vertex_count:,}, numbered from 0"
        text.fail(rows.position_of(int(indices[wrong])), f"vertex index {corners[wrong]:.15g} {cause}")

    channels = rows.lengths - 1 - sizes  # A single one is an index in a colour map that the file lacks.
    colors = None
    if (colored := channels >= 3).any():
        colors = np.full((rows.size, 4), np.nan)
        first = starts + 1 + sizes
        colors[colored, :3] = unit_colors(rows.values[first[colored, None] + np.arange(3)])
        colors[channels >= 4, 3] = unit_alphas(rows.values[first[channels >= 4] + 3])
    return corners.astype(np.int64), offsets, colors
