"""Units of length, of models and on paper."""

UNITS = {"um": 0.001, "mm": 1.0, "cm": 10.0, "dm": 100.0, "m": 1e3, "km": 1e6, "in": 25.4, "ft": 304.8}
"""Those of models, in millimetres."""

RULER_UNITS = ("mm", "cm", "in")
POINTS_PER = {"px": 0.75, "pt": 1.0} | {unit: 72 / (UNITS["in"] / UNITS[unit]) for unit in RULER_UNITS}
"""Those of pictures, in points. A pixel is that of CSS."""
