"""What a picture is to look like, checked once before any renderer runs."""

from dataclasses import dataclass, field, fields
from typing import Any

from planecut.base.arguments import as_flag
from planecut.base.colors import Color, as_color
from planecut.base.jobs import thread_count
from planecut.errors import InputError, check_choice
from planecut.options.lines import LineSettings
from planecut.options.pixels import PixelSettings

STYLES = ("shaded", "unlit", "lines", "technical", "wireframe", "hatched")
LIT_STYLES = ("shaded", "hatched")
METHODS = ("exact", "painter", "warnock", "zbuffer", "ray")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """See `planecut.render`."""

    style: str = "shaded"
    method: str | None = None
    background: Color | None = None
    cull: bool = False
    shadows: bool = False
    threads: int | None = None
    lines: LineSettings = field(default_factory=LineSettings)
    pixels: PixelSettings = field(default_factory=PixelSettings)

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        """From one flat set of options, each of which goes to the part that declares it."""
        parts = {"lines": LineSettings, "pixels": PixelSettings}
        homes = {
            item.name: kind
            for kind in (cls, *parts.values())
            for item in fields(kind)
            if item.name not in parts
        }
        for name in options:
            check_choice("option", name, tuple(homes))

        def belonging_to(kind: type) -> dict[str, Any]:
            return {name: value for name, value in options.items() if homes[name] is kind}

        made: dict[str, Any] = {name: kind(**belonging_to(kind)) for name, kind in parts.items()}
        return cls(**belonging_to(cls), **made)

    def __post_init__(self) -> None:
        check_choice("style", self.style, STYLES)
        if self.method is not None:
            check_choice("method", self.method, METHODS)
        if self.background is not None:
            as_color(self.background)
        for name in ("cull", "shadows"):
            object.__setattr__(self, name, as_flag(getattr(self, name), name))
        if self.shadows and self.style not in LIT_STYLES:
            raise InputError(f"shadows need the style hatched or shaded: {self.style} has no light")
        thread_count(self.threads)
