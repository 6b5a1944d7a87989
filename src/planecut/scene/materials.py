"""What a surface is like, besides its colour."""

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real

import numpy as np

from planecut.base.arguments import as_flag
from planecut.base.arrays import Floats
from planecut.base.colors import Color, as_color
from planecut.errors import InputError, check_choice
from planecut.scene.lights import AMBIENT
from planecut.scene.textures import ImageLike, Texture

ALPHA_MODES = ("opaque", "mask", "blend")
NO_CEILING = 1e30
PLAIN_RESPONSE = (1, 0, NO_CEILING)
_RANGES = {
    "alpha_cutoff": (0, 1),
    "ambient": (0, 1),
    "diffuse": (0, 1),
    "specular": (0, 1),
    "shininess": (0, math.inf),
    "reflectivity": (0, 1),
    "refractive_index": (0.001, 10),
    "emission": (0, 1),
    "radiance": (0, 1e9),
    "tint": (0, 1),
}


@dataclass(frozen=True)
class Material:
    """How a mesh's colours are textured, let light through, and shine.

    Attributes:
        texture: a `Texture` that multiplies the mesh's colours, or None. An image becomes one that repeats.
        alpha_mode: "blend" mixes by alpha, "opaque" ignores it, and "mask" draws a point opaque if its alpha
            reaches `alpha_cutoff`, and otherwise not at all.
        ambient: the part of its colour that shows where no light falls.
        diffuse: how much of the lights' light it scatters.
        saturates: whether it shows no more than its own colour, however much light it scatters.
        specular: the strength of highlights.
        shininess: their Phong exponent.
        specular_color: multiplies their colour, which is the light's.
        reflectivity: the part of the colour that is a mirror image.
        refractive_index: of what lies behind a translucent face; 1 bends nothing.
        emission: the part of the colour that the surface gives off itself, whatever light falls on it.
        radiance: the light that its front sheds on other faces in the ray method, in multiples of its colour.
        tint: how far a mirror image, and light that passes through glass, take on the colour's hue.
        single_sided: whether a face that is seen from behind is left out. It still casts its shadow.
    """

    texture: ImageLike = None
    _: KW_ONLY
    alpha_mode: str = "blend"
    alpha_cutoff: float = 0.5
    ambient: float = AMBIENT
    diffuse: float = 1.0
    saturates: bool = False
    specular: float = 0.0
    shininess: float = 32.0
    specular_color: Color = (1.0, 1.0, 1.0)
    reflectivity: float = 0.0
    refractive_index: float = 1.0
    emission: float = 0.0
    radiance: float = 0.0
    tint: float = 1.0
    single_sided: bool = False

    def __post_init__(self) -> None:
        check_choice("alpha_mode", self.alpha_mode, ALPHA_MODES)
        for name in ("single_sided", "saturates"):
            object.__setattr__(self, name, as_flag(getattr(self, name), name))
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, Real) or not low <= float(value) <= high or math.isinf(value):
                raise InputError(f"{name} must be a finite number in {low}..{high}, not {value!r}")
            object.__setattr__(self, name, float(value))
        object.__setattr__(self, "specular_color", tuple(as_color(self.specular_color)[:3].tolist()))
        if not isinstance(self.texture, Texture | None):
            object.__setattr__(self, "texture", Texture(self.texture))

    @property
    def response(self) -> tuple[float, float, float]:
        """A factor, a term and a ceiling, which turn the light on a plain surface into that on this one."""
        lit = 1 - self.emission
        term = self.emission + lit * (self.ambient - self.diffuse * AMBIENT)
        return lit * self.diffuse, term, 1 if self.saturates else NO_CEILING

    @property
    def gloss(self) -> Floats:
        """(3,): what multiplies a light's colour in its highlight."""
        return np.multiply(self.specular_color, self.specular, dtype=np.float64)

    def with_alpha_mode(self, rgba: Floats) -> Floats:
        """(..., 4) colours as they are drawn."""
        if self.alpha_mode == "blend":
            return rgba
        drawn = np.array(rgba)
        drawn[..., 3] = 1 if self.alpha_mode == "opaque" else rgba[..., 3] >= self.alpha_cutoff
        return drawn


PLAIN = Material()
