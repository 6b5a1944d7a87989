"""The attributes of a figure's dict, over those of its template, as checked values."""

import base64
import math
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Floats
from planecut.base.colors import as_color
from planecut.errors import InputError

_TYPED_ARRAYS = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")
_LARGEST = 1e150  # Products must stay finite.
_FUNCTIONAL_COLOR = re.compile(r"(rgb|hsl|hsv)a?\s*\((.*)\)")


class Spec:
    """One object of a figure, such as a trace or an axis. A key may be a path, as "marker.line.width".

    Args:
        layers: its own dict, and then those that it takes defaults from.
        path: its place in the figure, for messages.
    """

    def __init__(self, layers: Sequence[Any], path: str) -> None:
        self.path = path
        self._layers: list[Mapping[str, Any]] = [{} if layer is None else layer for layer in layers]
        for layer in self._layers:
            if not isinstance(layer, Mapping):
                raise InputError(f"{path} must be an object with named attributes, not {layer!r:.60}")

    def __getitem__(self, key: str) -> "Spec":
        """A numbered one, such as scene2, also takes the defaults of the plain one."""
        name, _, rest = key.partition(".")
        layers = [layer.get(name) for layer in self._layers]
        if (plain := name.rstrip("0123456789")) != name:
            layers += [layer.get(plain) for layer in self._layers[1:]]
        if name == "title":  # It was once the text itself.
            layers = [{"text": layer} if isinstance(layer, str) else layer for layer in layers]
        child = Spec(layers, f"{self.path}.{name}")
        return child[rest] if rest else child

    @property
    def own(self) -> "Spec":
        """Without the template."""
        return Spec(self._layers[:1], self.path)

    def as_dict(self) -> Mapping[str, Any]:
        """For keys that are the user's own text, and no paths."""
        return ChainMap(*map(dict, self._layers))

    def only(self, *keys: str) -> "Spec":
        return Spec([{key: self.get(key) for key in keys}], self.path)

    def get(self, key: str, default: Any = None) -> Any:
        parent, _, name = key.rpartition(".")
        layers = (self[parent] if parent else self)._layers
        return next((layer[name] for layer in layers if layer.get(name) is not None), default)

    def has(self, key: str) -> bool:
        return self.get(key) is not None

    def is_array(self, key: str) -> bool:
        value = self.get(key)
        return not isinstance(value, str) and np.iterable(value)

    def members(self, key: str) -> list["Spec"]:
        """Those of a list such as annotations, with the template's named ones."""
        own, *others = (layer.get(key, ()) for layer in self._layers)
        if not all(isinstance(each, list | tuple) for each in (own, *others)):
            self.refuse(key, "a list")
        defaults, path = self.get(key.removesuffix("s") + "defaults"), f"{self.path}.{key}"
        named = {Spec([item], path).text("name"): item for items in others for item in items}
        wanted = [Spec([item], path).text("templateitemname", "\0") for item in own]
        layers = [[item, named.get(name), defaults] for item, name in zip(own, wanted, strict=True)]
        layers += [[item, defaults] for name, item in named.items() if name and name not in wanted]
        members = (Spec(each, f"{path}[{number}]") for number, each in enumerate(layers))
        return [member for member in members if member.flag("visible", True)]

    def refuse(self, key: str, wanted: str) -> NoReturn:
        raise InputError(f"{self.path}.{key} must be {wanted}, not {self.get(key)!r:.60}")

    def number(self, key: str, default: float, least: float = -math.inf, most: float = math.inf) -> float:
        if not self.has(key):
            return default
        value = as_float(self.get(key))
        if abs(value) > _LARGEST:
            self.refuse(key, f"at most {_LARGEST:g} in size")
        if not least <= value <= most:
            limit = f" of at least {least:g}" if least > -math.inf else ""
            self.refuse(key, f"a number in {least:g}..{most:g}" if most < math.inf else f"a number{limit}")
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        if not isinstance(value := self.get(key, default), bool | np.bool_):
            self.refuse(key, "true or false")
        return bool(value)

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.get(key, default), str | int | float):
            self.refuse(key, "text")
        return str(value)

    def choice(self, key: str, *choices: str) -> str:
        """By default the first."""
        if (value := self.text(key, choices[0])) not in choices:
            self.refuse(key, "one of " + ", ".join(map(repr, choices)))
        return value

    def vector(self, key: str, default: Sequence[float]) -> Floats:
        return np.array(
            [self.number(f"{key}.{name}", usual) for name, usual in zip("xyz", default, strict=True)]
        )

    def color(self, key: str, default: Any) -> Floats:
        try:
            return rgba_of(self.get(key, default))
        except InputError:
            self.refuse(key, "a colour")

    def array(self, key: str) -> NDArray[Any]:
        """Of whatever it holds. One that is missing is empty, and short rows are filled with None."""
        value = self.get(key, ())
        if isinstance(value, Mapping):
            return self._decoded(key, value)
        if isinstance(value, str) or not np.iterable(value):
            self.refuse(key, "an array")
        if not isinstance(value, list | tuple):
            return np.asarray(value)
        if value and all(isinstance(row, list | tuple | np.ndarray) for row in value):
            width = max(map(len, value))
            value = [[*row, *[None] * (width - len(row))] for row in value]
        return np.array(value, object)

    def floats(self, key: str) -> Floats:
        """With NaN for what is no finite number."""
        return as_numbers(self.array(key))

    def each(self, key: str, default: Any, count: int) -> NDArray[Any]:
        """One value or many, as so many."""
        values = np.full(count, default if self.is_array(key) else self.get(key, default), object)
        if self.is_array(key):
            given = self.array(key).ravel()[:count]
            values[: len(given)] = np.where(np.equal(given.astype(object), None), default, given)  # type: ignore[call-overload]
        return values

    def _decoded(self, key: str, typed: Mapping[str, Any]) -> NDArray[Any]:
        kind = str(typed.get("dtype")).removesuffix("c")
        try:
            if kind in _TYPED_ARRAYS:
                shape = [int(side) for side in re.findall(r"\d+", str(typed.get("shape", "")))]
                return np.frombuffer(base64.b64decode(typed["bdata"]), "<" + kind).reshape(shape or -1)
        except (KeyError, TypeError, ValueError):
            pass
        self.refuse(key, "an array, or a typed one whose bdata fits its dtype and shape")


def as_float(value: Any) -> float:
    """NaN for what is no finite number."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def as_numbers(values: NDArray[Any]) -> Floats:
    """With NaN for what is no number, or a vast one."""
    try:
        numbers = values.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array([as_float(value) for value in values.flat]).reshape(values.shape)
    return np.where(np.abs(numbers) <= _LARGEST, numbers, np.nan)


def rgba_of(color: Any) -> Floats:
    """As in CSS, where channels may have fractions and alpha runs to 1."""
    if not isinstance(color, str) or not (match := _FUNCTIONAL_COLOR.fullmatch(color.strip().lower())):
        return as_color(color)
    words = re.split(r"[\s,/]+", match[2].strip())
    wholes = (255, 255, 255, 1) if match[1] == "rgb" else (360, 100, 100, 1)
    values = [
        as_float(word.removesuffix("%")) / (100 if word.endswith("%") else whole)
        for word, whole in zip(words, wholes, strict=False)
    ]
    if len(words) not in (3, 4) or np.isnan(values).any():
        raise InputError(f"unknown colour {color!r}")
    first, second, third, alpha = np.clip([*values, 1][:4], 0, 1).tolist()
    if match[1] != "rgb":
        from colorsys import hls_to_rgb, hsv_to_rgb

        hue = values[0] % 1
        first, second, third = (
            hls_to_rgb(hue, third, second) if match[1] == "hsl" else hsv_to_rgb(hue, second, third)
        )
    return np.array([first, second, third, alpha])
