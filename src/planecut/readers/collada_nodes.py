"""Where COLLADA's nodes stand, and where a skin's joints take its vertices."""

from collections import ChainMap, defaultdict
from collections.abc import Callable
from functools import cached_property, reduce
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats, normalized, offsets_of, owners_of
from planecut.errors import ReadError
from planecut.readers.collada_assets import Assets
from planecut.readers.markup import numbers_of, place_of, whole_of
from planecut.readers.nodes import affine
from planecut.readers.parts import out_of_range
from planecut.readers.skins import vertex_matrices
from planecut.scene.transforms import rotation, scaling, translation

_IDENTITY = np.eye(4)
_TRANSFORMS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}


class Placements:
    """The matrices of a visual scene, in the scene's coordinates."""

    def __init__(self, scene: Element | None, assets: Assets) -> None:
        self._scene, self._assets = Element("") if scene is None else scene, assets
        self._skeletons: dict[Element, dict[str | None, Element]] = {}

    def local(self, node: Element) -> Floats:
        steps = [_matrix(child) for child in node if child.tag in _TRANSFORMS]
        return self._assets.converted(node, reduce(np.matmul, steps)) if steps else _IDENTITY

    def bind_shape(self, controller: Element) -> Floats:
        bind = controller.find("skin/bind_shape_matrix")
        return _IDENTITY if bind is None else self._assets.converted(controller, _matrix_of(bind))

    @cached_property
    def _world(self) -> dict[Element, Floats]:
        world = {self._scene: np.eye(4)}
        for parent in self._scene.iter():
            for node in parent.iterfind("node") if parent in world else ():
                world[node] = world[parent] @ self.local(node)
        return world

    def pose(
        self,
        instance: Element,
        controller: Element,
        follow: Callable[[Element], Element],
        table: Callable[[Element], Floats],
    ) -> Floats | None:
        """(n, 3, 4): what takes each position of a skin into the world; None without a whole skeleton.

        Args:
            follow, table: give the source that an input names, and its numbers.
        """
        names, binds, weights = (
            controller.find(f"skin/{holder}/input[@semantic='{semantic}']")
            for holder, semantic in (("joints", "JOINT"), ("joints", "INV_BIND_MATRIX"), ("*", "WEIGHT"))
        )
        lists = controller.find("skin/vertex_weights")
        if names is None or binds is None or weights is None or lists is None:
            return None
        if not (joints := self._joints(instance, follow(names))):
            return None
        if (inverses := table(binds)).shape != (len(joints), 16):
            raise ReadError(f"its {len(joints):,} joints do not have an inverse bind matrix each")
        # The joint -1 stands for the bind shape itself.
        matrices = [
            self._world[joint] @ self._assets.converted(controller, affine(inverse.reshape(4, 4)[:3]))
            for joint, inverse in zip(joints, inverses, strict=True)
        ]
        moves = np.array([np.eye(4), *matrices]) @ self.bind_shape(controller)

        offsets = {link.get("semantic"): whole_of(link, "offset", 0) for link in lists.iterfind("input")}
        counts, pairs = (numbers_of(next(lists.iterfind(tag), Element(tag))) for tag in ("vcount", "v"))
        width = 1 + max(offsets.values(), default=0)
        if out_of_range(counts, len(pairs) + 1) is not None or counts.sum() * width != len(pairs):
            raise ReadError(f"{place_of(lists)}: <v> does not hold what <vcount> promises")
        numbers, indices = (pairs[offsets.get(key, 0) :: width] for key in ("JOINT", "WEIGHT"))
        if out_of_range(indices, len(values := table(weights)[:, 0])) is not None:
            raise ReadError(f"{place_of(lists)}: a weight's index is out of range")
        vertices = owners_of(offsets_of(counts.astype(np.int64)))
        return vertex_matrices(len(counts), vertices, numbers + 1, values[indices.astype(np.int64)], moves)

    def _joints(self, instance: Element, source: Element) -> list[Element]:
        """Those that a source names, if all are there. Names hold within the instance's own skeletons."""
        tops = [(link.text or "").strip().removeprefix("#") for link in instance.iterfind("skeleton")]
        names = (source.findtext("Name_array") or source.findtext("IDREF_array") or "").split()
        by_id = self._by_id
        by_sid: ChainMap[str | None, Element] = ChainMap()
        if source.find("Name_array") is not None:
            roots = [node for top in dict.fromkeys(tops) for node in by_id.get(top, ())] or [self._scene]
            by_sid = ChainMap(*map(self._by_sid, reversed(roots)))
        if not all(name in by_sid or name in by_id for name in names):
            return []
        return [by_sid[name] if name in by_sid else by_id[name][-1] for name in names]

    @cached_property
    def _by_id(self) -> dict[str | None, list[Element]]:
        nodes = defaultdict(list)
        for node in self._world:
            nodes[node.get("id")].append(node)
        return nodes

    def _by_sid(self, root: Element) -> dict[str | None, Element]:
        if root not in self._skeletons:
            self._skeletons[root] = {n.get("sid"): n for n in root.iter("node") if n in self._world}
        return self._skeletons[root]


def _matrix_of(element: Element) -> Floats:
    return affine(numbers_of(element, count=16).reshape(4, 4)[:3])


def _matrix(element: Element) -> Floats:
    values = numbers_of(element, count=_TRANSFORMS[element.tag])
    match element.tag:
        case "matrix":
            return _matrix_of(element)
        case "translate":
            return translation(values)
        case "scale":
            return scaling(values)
        case "rotate":
            return rotation(values[3], values[:3]) if values[3] and values[:3].any() else np.eye(4)
        case "lookat":
            eye, target, up = values.reshape(3, 3)
            back = normalized(eye - target)
            right = normalized(np.cross(up, back))
            return affine(np.column_stack([right, np.cross(back, right), back, eye]))
    raise ReadError(f"{place_of(element)}: this transform is not supported")
