"""The options of `render` that concern pixels, and which method takes which."""

from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from planecut.base.arguments import Check, as_flag, convert_fields
from planecut.base.arrays import as_number, as_positive, as_whole
from planecut.errors import check_choice

ANTIALIASING = ("box", "jitter")
SHADINGS = ("flat", "smooth")
TEXTURE_FILTERS = ("linear", "nearest")
ORDERS = ("bsp", "nearest", "farthest", "centre")
LINE_ALGORITHMS = ("antialiased", "midpoint", "parametric")
TONE_MAPS = ("clip", "reinhard", "aces")
MOST_SAMPLES = 1024
MOST_BOUNCES = 64

_SCANNING = ("zbuffer", "painter", "warnock")
_CHECKS: dict[str, Check] = {
    "samples": partial(as_whole, most=MOST_SAMPLES),
    "bounces": partial(as_whole, least=0, most=MOST_BOUNCES),
    "exposure": as_positive,
    "min_weight": partial(as_number, least=0, most=1),
    "subdivision": as_flag,
}


def _option(*methods: str, choices: tuple[str, ...] = ()) -> Any:
    """An option that is None until it is given, and that only these methods take."""
    return field(default=None, metadata={"methods": methods, "choices": choices})


@dataclass(frozen=True, kw_only=True)
class PixelSettings:
    """See `planecut.render`."""

    samples: int | None = _option(*_SCANNING, "ray")
    antialias: str | None = _option(*_SCANNING, "ray", choices=ANTIALIASING)
    shading: str | None = _option(*_SCANNING, "ray", choices=SHADINGS)
    texture_filter: str | None = _option(*_SCANNING, "ray", choices=TEXTURE_FILTERS)
    line_algorithm: str | None = _option(*_SCANNING, "ray", choices=LINE_ALGORITHMS)
    order: str | None = _option("zbuffer", "painter", choices=ORDERS)
    subdivision: bool | None = _option("warnock")
    bounces: int | None = _option("ray")
    min_weight: float | None = _option("ray")
    tone_map: str | None = _option("ray", choices=TONE_MAPS)
    exposure: float | None = _option("ray")

    def __post_init__(self) -> None:
        for option in fields(self):
            if option.metadata["choices"] and getattr(self, option.name) is not None:
                check_choice(option.name, getattr(self, option.name), option.metadata["choices"])
        convert_fields(self, _CHECKS)

    def given(self) -> dict[str, tuple[str, ...]]:
        """The options that were given, each with the methods that take it."""
        values = vars(self) | {"subdivision": self.subdivision or None}
        return {
            option.name: option.metadata["methods"]
            for option in fields(self)
            if values[option.name] is not None
        }

    def for_pixels_only(self) -> list[str]:
        """Those of them that no vector picture can honour."""
        return [name for name in self.given() if name != "order"]
