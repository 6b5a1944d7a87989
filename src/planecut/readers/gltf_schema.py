"""The shape of what is read of glTF's JSON. What has passed `check` can be used without further tests.

A shape is a dict for an object, in which "key!" is required and "*" stands for every key; a list of one shape
for an array; or a `_Value`. Other keys are not looked at.
"""

import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

from planecut import limits
from planecut.errors import ReadError

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}


class _Value(NamedTuple):
    expected: str
    test: Callable[[Any], bool]


def _one_of(*choices: object) -> _Value:
    return _Value(f"one of {', '.join(map(str, choices))}", lambda value: value in choices)


def _numbers(*counts: int) -> _Value:
    return _Value(
        f"{counts[0]} finite numbers",
        lambda value: isinstance(value, list) and len(value) in counts and all(map(_NUMBER.test, value)),
    )


_NUMBER = _Value("a number", lambda v: isinstance(v, int | float) and abs(v) <= limits.MAX_COORDINATE)
_WHOLE = _Value("a whole number from 0", lambda value: type(value) is int and 0 <= value < 2**53)
_TEXT = _Value("text", lambda value: isinstance(value, str))
_FLAG = _one_of(False, True)
_LIST = _Value("a list", lambda value: isinstance(value, list))
_NAMED = {"*": _WHOLE}
_PLACE = {"bufferView!": _WHOLE, "byteOffset": _WHOLE}
_UV_TRANSFORM = {"offset": _numbers(2), "scale": _numbers(2), "rotation": _NUMBER, "texCoord": _WHOLE}
_TEXTURE = {"index!": _WHOLE, "texCoord": _WHOLE, "extensions": {"KHR_texture_transform": _UV_TRANSFORM}}

ITEMS: dict[str, Any] = {
    "accessors": {
        "componentType!": _one_of(*COMPONENTS),
        "type!": _one_of(*WIDTHS),
        "count!": _WHOLE,
        "bufferView": _WHOLE,
        "byteOffset": _WHOLE,
        "sparse": {
            "count!": _WHOLE,
            "indices!": {**_PLACE, "componentType!": _one_of(5121, 5123, 5125)},
            "values!": _PLACE,
        },
    },
    "buffers": {"uri": _TEXT},
    "bufferViews": {"buffer!": _WHOLE, "byteLength!": _WHOLE, "byteOffset": _WHOLE, "byteStride": _WHOLE},
    "cameras": {
        "perspective": {"yfov!": _NUMBER, "aspectRatio": _NUMBER},
        "orthographic": {"xmag!": _NUMBER, "ymag!": _NUMBER},
    },
    "images": {"uri": _TEXT, "bufferView": _WHOLE},
    "materials": {
        "pbrMetallicRoughness": {
            "baseColorFactor": _numbers(4, 3),
            "baseColorTexture": _TEXTURE,
            "roughnessFactor": _NUMBER,
        },
        "emissiveFactor": _numbers(3, 4),
        "emissiveTexture": _TEXTURE,
        "alphaMode": _TEXT,
        "alphaCutoff": _NUMBER,
        "doubleSided": _FLAG,
        "extensions": {
            "KHR_materials_pbrSpecularGlossiness": {
                "diffuseFactor": _numbers(4, 3),
                "diffuseTexture": _TEXTURE,
                "specularFactor": _numbers(3),
                "glossinessFactor": _NUMBER,
            },
            "KHR_materials_emissive_strength": {"emissiveStrength": _NUMBER},
            "KHR_materials_transmission": {"transmissionFactor": _NUMBER},
            "KHR_materials_ior": {"ior": _NUMBER},
            "KHR_materials_volume": {"thicknessFactor": _NUMBER},
        },
    },
    "meshes": {
        "primitives!": [
            {
                "attributes!": _NAMED,
                "indices": _WHOLE,
                "material": _WHOLE,
                "mode": _one_of(*range(7)),
                "targets": [_NAMED],
                "extensions": {"KHR_draco_mesh_compression": {"bufferView!": _WHOLE, "attributes!": _NAMED}},
            }
        ],
        "weights": [_NUMBER],
    },
    "nodes": {
        "children": [_WHOLE],
        "mesh": _WHOLE,
        "skin": _WHOLE,
        "camera": _WHOLE,
        "matrix": _numbers(16),
        "translation": _numbers(3),
        "rotation": _numbers(4),
        "scale": _numbers(3),
        "weights": [_NUMBER],
        "extensions": {
            "EXT_mesh_gpu_instancing": {"attributes!": _NAMED},
            "KHR_node_visibility": {"visible": _FLAG},
        },
    },
    "samplers": {"wrapS": _one_of(*WRAPS), "wrapT": _one_of(*WRAPS)},
    "scenes": {"nodes": [_WHOLE]},
    "skins": {"joints!": [_WHOLE], "inverseBindMatrices": _WHOLE},
    "textures": {"source": _WHOLE, "sampler": _WHOLE, "extensions": {"*": {"source": _WHOLE}}},
}
ROOT = {
    "asset!": {"version!": _Value("a version", lambda value: isinstance(value, str | int | float))},
    "extensionsRequired": [_TEXT],
    "scene": _WHOLE,
}
LISTS = dict.fromkeys(ITEMS, _LIST)


def check(value: Any, shape: Any, place: str) -> None:
    if isinstance(shape, list):
        check(value, _LIST, place)
        for number, item in enumerate(value):
            check(item, shape[0], f"{place}[{number}]")
    elif isinstance(shape, _Value):
        if not shape.test(value):
            raise ReadError(f"{place} must be {shape.expected}, not {reprlib.repr(value)}")
    elif not isinstance(value, dict):
        raise ReadError(f"{place} must be an object, not {reprlib.repr(value)}")
    else:
        for key in shape:
            if key.endswith("!") and key[:-1] not in value:
                raise ReadError(f"{place}: {key[:-1]!r} is missing")
        for key, item in list(value.items()):
            if item is None and f"{key}!" not in shape:  # Some exporters write null for what is absent.
                del value[key]
            elif inner := shape.get(key) or shape.get(f"{key}!") or shape.get("*"):
                check(item, inner, f"{place}.{key}")
