"""Charts: the regions of the picture that each become one image.

A texture runs on without a break within a chart, so every contour, uv seam and change of tint is the edge
of one, and stays a vector path.

1. Join faces along the edges where their texture is continuous. A large patch that an affine map places
   stays apart, to keep its own pixels.
2. Where a chart hides a part of itself, cut it at a depth between the two, until none does.
3. If that leaves very many, let those that do not touch share an image.
"""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, groups_of, owners_of, successors_of, take_runs
from planecut.geometry.paths import Paths
from planecut.geometry.projection import depths_of
from planecut.geometry.scan import labels_at
from planecut.geometry.topology import components
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.textures.triangles import TexturedTriangles

GRID = 1200  # The most points along a side of the picture at which faces are found to be neighbours.
_LEAST_PATCH = 48**2  # Square pixels. Own pixels do not pay for the seams around a smaller one.
_LEVEL = 1e-4  # The change in w, as a share of it, below which a face may be free of perspective.
_STEPS = 1 << 24  # To the scene's size, or a unit of uv or tint: what is nearer than one is the same.
_LEAST_JUMP = 0.5  # Pixels that the texture must be shifted by across a contour, for it to show.
_MOST_CUTS = 24  # Rounds. Each halves the contours within a chart, at worst.
_MOST_CHARTS = 400  # Of one mesh, each with an image.
_MOST_WASTE = 4  # How many times over the boxes of a mesh's charts may cover the box of them all.


class TexturedFaces:
    """The textured faces that a camera sees, numbered by their place in `faces`, which ascends."""

    def __init__(self, scene: Scene, camera: Camera, faces: Ints) -> None:
        self.scene, self.camera, self.faces = scene, camera, faces
        self.triangles = TexturedTriangles.of(scene, camera, faces)
        self.meshes = scene.face_meshes[faces]
        self.leaders = self.triangles.largest()

    @cached_property
    def links(self) -> Ints:
        """(n, 2): the faces of one mesh that share an edge, with its uv and tint, and show the same side."""
        triangles = self.triangles
        owners = owners_of(triangles.starts).repeat(3)
        # Faces that each work out a shared corner for themselves may differ in its last digits.
        positions = self._positions - self._positions.min(axis=(0, 1))
        rows = np.hstack(
            [
                positions.reshape(-1, 3) / (positions.max() or 1),
                triangles.uv.reshape(-1, 2),
                triangles.tints.reshape(-1, 4),
                self.meshes[owners, None],
            ]
        )
        # A hash is far faster to sort than rows. One that collides only costs an edge its sharpness.
        bits = (np.floor(rows * _STEPS + 0.3) + 0.0).view(np.uint64)
        factors = np.random.default_rng(0).integers(1 << 62, size=rows.shape[1], dtype=np.uint64) * 2 + 1
        starts = (bits ^ bits >> np.uint64(32)) @ factors
        ends = starts[successors_of(3 * np.arange(len(triangles.uv) + 1))]
        keys = np.minimum(starts, ends) * factors[0] + np.maximum(starts, ends)
        order = np.argsort(keys, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])[np.diff(keys[order]) == 0]
        # Two triangles lie on either side of their edge unless the surface folds over there.
        sides = np.sign(triangles.turns).repeat(3) * np.where(starts < ends, 1, -1)
        pairs = owners[pairs[sides[pairs].prod(axis=1) < 0]]
        return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])

    @cached_property
    def _positions(self) -> Floats:
        scene = self.scene
        return scene.vertices[scene.triangle_vertices[take_runs(scene.triangle_offsets, self.faces)[0]]]

    @cached_property
    def depths(self) -> Floats:
        return depths_of(self.camera, self._positions[self.leaders].mean(axis=1))

    def jumps(self, pairs: Ints, pixels: Floats) -> Bools:
        """Whether the texture is seen to break between pairs of faces that meet near these points."""
        maps = self.triangles.maps(self.leaders[pairs.ravel()]).reshape(-1, 2, 3, 3)
        around = np.insert(pixels[:, None] + np.array([(0, 0), (1, 0), (0, 1)]), 2, 1, axis=2)
        with np.errstate(all="ignore"):
            found = around[:, None] @ maps.transpose(0, 1, 3, 2)
            uv = found[..., :2] / found[..., 2:]
            steps = np.abs(uv[:, :, 1:] - uv[:, :, :1]).max(axis=(2, 3)).sum(axis=1)
            gaps: Floats = np.abs(uv[:, 0, 0] - uv[:, 1, 0]).max(axis=1)
            return np.asarray(~(gaps <= (1 + _LEAST_JUMP) * steps))


def charts_of(textured: TexturedFaces, rings: Paths, faces: Ints) -> Ints:
    """The chart of each ring, from 0 up. The rings are those of one layer, and `faces` are theirs."""
    count = len(textured.faces)
    areas = np.bincount(faces, rings.signed_areas(), count).astype(np.float64)
    links = textured.links[(areas[textured.links] > 0).all(axis=1)]
    links = links[~_end_affine_patches(textured, links, areas)]
    neighbours, pixels = _neighbours(rings, faces, textured.camera.size)
    charts = _without_contours(textured, links, neighbours, pixels)
    charts = _shared(charts, textured.meshes, neighbours, rings, faces)
    return np.unique(charts[faces], return_inverse=True)[1]


def _end_affine_patches(textured: TexturedFaces, links: Ints, areas: Floats) -> Bools:
    """Which links lie on the edge of a large patch that one affine map places."""
    triangles, leaders = textured.triangles, textured.leaders
    is_level = np.ptp(triangles.corners[leaders, :, 2], axis=1) < _LEVEL
    level = links[is_level[links].all(axis=1)]
    patches = components(len(areas), level[triangles.fit(*leaders[level].T)])
    members = np.flatnonzero(is_level & (np.bincount(patches, areas)[patches] >= _LEAST_PATCH))
    # Small faces fit their neighbours on a curved surface too.
    strays = members[~triangles.fit(leaders[members], leaders[patches[members]])]
    is_large = np.isin(patches, np.setdiff1d(patches[members], patches[strays]))
    ends: Bools = (patches[links[:, 0]] != patches[links[:, 1]]) & is_large[links].any(axis=1)
    return ends


def _neighbours(rings: Paths, faces: Ints, size: tuple[int, int]) -> tuple[Ints, Floats]:
    """(n, 2) faces that lie side by side in the picture, and a point between each two."""
    step, low = max(1, max(size) / GRID), np.floor(rings.points.min(axis=0))
    width, height = ((rings.points.max(axis=0) - low) // step + 1).astype(int).tolist()
    grid = labels_at(Paths((rings.points - low) / step, rings.offsets), faces, (width, height))
    pairs, points = [], []
    for down, across in (0, 1), (1, 0):
        first, second = grid[: height - down, : width - across], grid[down:, across:]
        rows, columns = np.nonzero((first != second) & (first >= 0) & (second >= 0))
        pairs.append(np.sort([first[rows, columns], second[rows, columns]], axis=0).T)
        points.append(np.column_stack([columns + (1 + across) / 2, rows + (1 + down) / 2]))
    every = np.concatenate(pairs).astype(np.int64)
    firsts = np.unique(every[:, 0] << 32 | every[:, 1], return_index=True)[1]
    return every[firsts], np.concatenate(points)[firsts] * step + low


def _without_contours(textured: TexturedFaces, links: Ints, neighbours: Ints, pixels: Floats) -> Ints:
    """Each face's chart, named by its lowest face."""
    count, depths = len(textured.faces), textured.depths
    charts = components(count, links)
    inner = np.flatnonzero(charts[neighbours[:, 0]] == charts[neighbours[:, 1]])
    inner = inner[~np.isin(neighbours[inner] @ (count, 1), np.sort(links) @ (count, 1))]
    contours = neighbours[inner[textured.jumps(neighbours[inner], pixels[inner])]]
    for _ in range(_MOST_CUTS):
        ends = depths[contours]
        contours = contours[(charts[contours[:, 0]] == charts[contours[:, 1]]) & (ends[:, 0] != ends[:, 1])]
        if not len(contours):
            break
        owners, middles = charts[contours[:, 0]], depths[contours].mean(axis=1)
        order = np.lexsort((middles, owners))
        cut, firsts, counts = np.unique(owners[order], return_index=True, return_counts=True)
        levels = np.full(count, np.inf)
        levels[cut] = middles[order[firsts + counts // 2]]
        is_far = depths > levels[charts]
        links = links[is_far[links[:, 0]] == is_far[links[:, 1]]]
        charts = components(count, links)
    return charts


def _shared(charts: Ints, meshes: Indices, neighbours: Ints, rings: Paths, faces: Ints) -> Ints:
    """The charts of a mesh that has too many, or too sprawling ones, gathered by greedy colouring."""
    seen, members = np.unique(charts[faces], return_inverse=True)
    lows, highs = np.full((len(seen), 2), np.inf), np.full((len(seen), 2), -np.inf)
    for bounds, extreme, corners in zip((lows, highs), (np.minimum, np.maximum), rings.boxes(), strict=True):
        extreme.at(bounds, members, corners)
    pairs = np.sort(charts[neighbours])
    pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & (meshes[pairs[:, 0]] == meshes[pairs[:, 1]])]
    pairs = pairs[np.argsort(pairs[:, 1], kind="stable")]
    starts = np.searchsorted(pairs[:, 1], np.arange(len(charts) + 1))
    names = np.arange(len(charts))
    for _, own in groups_of(meshes[seen]):
        boxes, whole = (highs[own] - lows[own]).prod(axis=1), highs[own].max(axis=0) - lows[own].min(axis=0)
        if len(own) <= _MOST_CHARTS and boxes.sum() <= _MOST_WASTE * whole.prod():
            continue
        images: list[int] = []
        for chart in seen[own].tolist():
            taken = set(names[pairs[starts[chart] : starts[chart + 1], 0]].tolist())
            names[chart] = next((image for image in images if image not in taken), chart)
            if names[chart] == chart:
                images.append(chart)
    return names[charts]
