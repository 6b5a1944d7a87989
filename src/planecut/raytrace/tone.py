"""Tone mapping: from light of any strength to what a screen can show."""

from dataclasses import dataclass

import numpy as np

from planecut.base.arrays import Floats

GAMMA = 2.2  # Colours are given, and lit, as a screen shows them. The curves are made for linear light.


@dataclass(frozen=True)
class ToneMap:
    curve: str
    exposure: float

    @property
    def ceiling(self) -> float:
        """Of one surface's light. "clip" cuts it off before it is blended, as the other methods do."""
        return float(self.exposure ** (-1 / GAMMA)) if self.curve == "clip" else np.inf

    def shown(self, rgb: Floats) -> Floats:
        if self.curve == "clip":
            return np.minimum(rgb * float(self.exposure ** (1 / GAMMA)), 1)
        with np.errstate(over="ignore"):
            light = np.minimum(self.exposure * rgb**GAMMA, 1e9)
        if self.curve == "reinhard":
            mapped = light / (1 + light)
        else:  # Narkowicz's fit of the ACES film curve.
            mapped = np.minimum(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), 1)
        encoded: Floats = mapped ** (1 / GAMMA)
        return encoded
