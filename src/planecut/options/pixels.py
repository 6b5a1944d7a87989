"""The options that concern pixels."""

from functools import partial
from typing import Annotated, Literal, TypedDict

from planecut.base.arrays import as_number, as_positive, as_whole
from planecut.options.declaration import Option

_SamplingOption = partial(Option, methods=("zbuffer", "painter", "warnock", "ray"))
_RayOption = partial(Option, methods=("ray",))

Shading = Annotated[
    Literal["flat", "smooth"] | None,
    Option(
        "By default curved surfaces are smooth. Flat gives each face one shade."
        " Smooth also rounds coarse shapes, across edges of under 40 degrees."
    ),
]


class ScanOptions(TypedDict, total=False):
    """Those that the z-buffer takes."""

    samples: Annotated[
        int | None,
        _SamplingOption(
            "In each pixel, up to 1,024: 4 by default. 1 turns antialiasing off.",
            partial(as_whole, most=1024),
            metavar="N",
        ),
    ]
    antialias: Annotated[
        Literal["box", "jitter"] | None,
        _SamplingOption(
            "By default samples lie on a lattice. Jitter averages views with seeded random shifts."
        ),
    ]
    shading: Shading
    texture_filter: Annotated[
        Literal["linear", "nearest"] | None,
        Option("By default linear, with mipmaps. Nearest keeps texels square."),
    ]
    line_algorithm: Annotated[
        Literal["antialiased", "midpoint", "parametric"] | None,
        _SamplingOption(
            "For lines: by default antialiased. Midpoint joins whole pixels, and parametric the true ends."
        ),
    ]
    order: Annotated[
        Literal["bsp", "nearest", "farthest", "centre"] | None,
        Option(
            "The order of painting. Only bsp, the painter's default, is always right.",
            methods=("zbuffer", "painter"),
        ),
    ]


class PixelOptions(ScanOptions, total=False):
    subdivision: Annotated[
        bool, Option("Draw the squares of the warnock method.", default=False, methods=("warnock",))
    ]
    bounces: Annotated[
        int | None,
        _RayOption(
            "The most reflections and refractions of a ray, up to 64: 8 by default.",
            partial(as_whole, least=0, most=64),
            metavar="N",
        ),
    ]
    min_weight: Annotated[
        float | None,
        _RayOption("Drop a ray that counts for less: 1/512 by default.", partial(as_number, least=0, most=1)),
    ]
    tone_map: Annotated[
        Literal["clip", "reinhard", "aces"] | None,
        _RayOption("What the ray method does with light past white: by default clip it."),
    ]
    exposure: Annotated[
        float | None, _RayOption("Multiplies the ray method's light: 1 by default.", as_positive)
    ]
