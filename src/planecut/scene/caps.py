"""The faces that close solids where a plane has cut them.

The cut's segments are linked into rings, solid by solid. A ring that runs against the one around it is a
hole, and one that runs with it is a solid inside a solid. A ring goes straight across a flaw in the surface,
but a sheet has no inside, and gets no cap even where its rim closes: see holes.py.

A cap has the colour and the opacity of its solid, and there is none if that is wholly clear. A solid of
several colours gets a neutral grey, since its inside is not known. A volume shows its cells' colours, or its
field without hatching.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planecut._core import lines
from planecut.base.arrays import Bools, Floats, Indices, Ints, offsets_of, runs_of, split_runs, take_runs
from planecut.geometry.filling import Regions, fill_regions, nested
from planecut.geometry.paths import Paths
from planecut.geometry.precision import CONTACT
from planecut.geometry.topology import components
from planecut.scene.holes import bridges, flaws_at
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.stitching import leaders_among
from planecut.scene.transforms import axes_about
from planecut.scene.volumes import NEUTRAL, SAME_COLOR, inner_color


class _Ring(NamedTuple):
    nodes: Indices
    is_directed: bool
    """Whether all its faces agree on the way it runs."""
    rims: Ints
    """The segments of the cut that it is made of."""


class _CutSegments(NamedTuple):
    """Segments of the cut."""

    ends: Floats
    faces: Indices
    colors: Floats
    """(n, 4): what each would have its cap be."""
    holes: Ints
    cracks: Floats


def caps_of(scene: Scene, rims: Floats, crossed: Ints, below: Bools, normal: Floats) -> list[Mesh]:
    """A mesh for each solid that the (n, 2, 3) segments, one from each `crossed` triangle, enclose.

    Args:
        below: for all the scene's triangles, which corners lie below the plane.
    """
    frame = axes_about(normal[None])[0, :2]
    faces, solids = scene.triangle_faces[crossed], _solids(scene)
    flaws = flaws_at(scene, solids, crossed, below)
    colors = _inner_colors(scene, faces)
    every = _CutSegments(rims, faces, colors, flaws.holes, flaws.cracks)
    # By colour too, so that solids which touch at a point keep to their own rings.
    order = np.lexsort((*colors.T, solids[faces]))
    order = order[~flaws.is_sheet[order]]
    caps = (
        _cap(scene, _CutSegments._make(column[order[start:end]] for column in every), frame)
        for start, end in runs_of(solids[faces[order]])
    )
    return [cap for cap in caps if cap is not None]


def _cap(scene: Scene, rims: _CutSegments, frame: Floats) -> Mesh | None:
    points = rims.ends.reshape(-1, 3)
    flat = (points - points[0]) @ frame.T
    contacts = scene.face_precision[rims.faces, CONTACT].repeat(2)
    leaders, labels = np.unique(leaders_among(flat, contacts), return_inverse=True)
    nodes = flat[leaders]
    rings = list(_rings(nodes, *_bridged(nodes, labels.reshape(-1, 2), rims)))
    outlines = Paths.of(nodes[ring.nodes] for ring in rings)
    members, offsets = nested(outlines, np.array([ring.is_directed for ring in rings], bool))
    shown = np.flatnonzero([rims.colors[rings[first].rims, 3].any() for first in members[offsets[:-1]]])
    if not len(shown):
        return None
    indices, offsets = take_runs(offsets, shown)
    corners, owners = fill_regions(outlines, Regions(members[indices], offsets))
    triangles = np.concatenate([ring.nodes for ring in rings])[corners]
    shapes = [[rings[number] for number in own] for own in split_runs(members[indices], offsets)]
    colors, precision = [], []
    for shape in shapes:
        own = np.concatenate([ring.rims for ring in shape])
        colors.append(inner_color(rims.colors[own]))
        precision.append(scene.face_precision[rims.faces[own]].max(axis=0))
    name = scene.part_names[scene.face_parts[rims.faces[shapes[0][0].rims[0]]]]
    return Mesh(points[leaders], triangles, np.array(colors)[owners], name).with_precision(
        np.array(precision)[owners]
    )


def _solids(scene: Scene) -> Ints:
    """A number for each face: that of its part. Parts that make one surface together share one."""
    pairs = scene.topology.adjacent_faces
    return components(len(scene.part_names), scene.face_parts[pairs])[scene.face_parts]


def _inner_colors(scene: Scene, faces: Indices) -> Floats:
    """The faces' colours, but neutral on a shell of several, since nothing says what lies inside that."""
    colors, pairs = scene.face_colors[faces], scene.topology.adjacent_faces
    is_masked = np.array([mesh.material.alpha_mode == "mask" for mesh in scene.meshes], bool)
    colors[is_masked[scene.face_meshes[faces]] & (colors[:, 3] > 0), 3] = 1  # That is only a mean.
    differ = np.zeros(len(pairs), bool)
    for channel in scene.face_colors.T[:3]:
        differ |= np.abs(channel[pairs[:, 0]] - channel[pairs[:, 1]]) > SAME_COLOR
    if differ.any():
        shells = components(scene.face_count, pairs)
        colors[np.isin(shells[faces], shells[pairs[differ, 0]]), :3] = NEUTRAL
    return colors


def _bridged(nodes: Floats, links: Ints, rims: _CutSegments) -> tuple[Indices, Ints]:
    """The links and after them those that span holes and cracks; and the rim that each belongs to."""
    sources = np.flatnonzero(links[:, 0] != links[:, 1])
    ends = links[sources].ravel()
    loose = np.flatnonzero(np.bincount(ends)[ends] == 1)
    if len(loose):
        # A rim of no length, where the plane meets a corner, may be the one that lies at the hole.
        holes = np.full(len(nodes), -1)
        np.maximum.at(holes, links.ravel(), rims.holes.repeat(2))
        pairs = loose[bridges(nodes[ends[loose]], holes[ends[loose]], rims.cracks[sources[loose // 2]])]
        pairs = np.where(pairs[:, :1] % 2, pairs, pairs[:, ::-1])  # On from where a rim ends.
        ends, sources = np.append(ends, ends[pairs]), np.append(sources, sources[pairs[:, 0] // 2])
    return ends.reshape(-1, 2).astype(np.int32), sources


def _rings(nodes: Floats, links: Indices, rims: Ints) -> Iterator[_Ring]:
    turns, indices = _one_node_for_each_passage(links)
    steps, offsets = lines.chains(nodes[indices], turns, np.zeros(len(links), np.int32))
    for start, end in pairwise(offsets.tolist()):
        own = steps[start:end]
        if turns.ravel()[own[0]] != turns.ravel()[own[-1] ^ 1]:
            continue
        backwards = own % 2
        walk = own[::-1] ^ 1 if backwards.all() else own
        for cycle in _simple_cycles(links.ravel()[walk].tolist()):
            corners = links.ravel()[walk[cycle]]
            x, y = (nodes[corners] - nodes[corners[0]]).T
            if x[:-1] @ y[1:] != x[1:] @ y[:-1]:
                yield _Ring(corners, bool(np.ptp(backwards) == 0), rims[walk[cycle] // 2])


def _one_node_for_each_passage(links: Indices) -> tuple[Indices, Ints]:
    """Where several rings pass through a node, pairs each link that arrives with one that leaves.

    Returns the links over new nodes, and the old node of each.
    """
    count = int(links.max(initial=0)) + 1
    leaving, arriving = (np.bincount(column, minlength=count) for column in links.T)
    turns = np.zeros(links.shape, np.int64)
    for end, degrees in enumerate((leaving, arriving)):
        order = np.argsort(links[:, end], kind="stable")
        turns[order, end] = np.arange(len(links)) - offsets_of(degrees)[links[order, end]]
    keys, numbers = np.unique(turns * (leaving == arriving)[links] * count + links, return_inverse=True)
    return numbers.reshape(-1, 2).astype(np.int32), keys % count


def _simple_cycles(walk: list[int]) -> Iterator[list[int]]:
    """Indices into a closed walk, which is split wherever it touches itself."""
    trail: dict[int, int] = {}
    for index, node in enumerate([*walk, walk[0]]):
        cycle = []
        while node in trail:
            cycle.append(trail.popitem()[1])
        if cycle:
            yield cycle[::-1]
        trail[node] = index
