"""Colour maps as users give them, turned into tables of colours."""

from functools import lru_cache
from typing import Any

import numpy as np

from planecut.base.arguments import is_list, refuse
from planecut.base.arrays import Floats, frozen
from planecut.base.colors import as_colors
from planecut.errors import InputError

ColormapLike = Any
"""A name, a Colormap of Matplotlib or of the cmap library, or a list of colours to blend."""

SHADES = 256
"""In the table of a continuous map."""


def table_of(cmap: ColormapLike, bands: int | None) -> Floats:
    """(k, 4) colours that share the range equally. A list with one for each band is taken as it is."""
    if isinstance(cmap, str):
        return _named(cmap)
    if hasattr(cmap, "color_stops"):
        is_listed = cmap.interpolation == "nearest"
        return as_colors(cmap.color_stops.color_array if is_listed else cmap.lut(SHADES).clip(0, 1))
    if callable(cmap) and hasattr(cmap, "N"):
        return as_colors(cmap(np.arange(cmap.N)))
    if not (is_list(cmap) or isinstance(cmap, np.ndarray)) or not len(stops := as_colors(cmap)):
        refuse("cmap", "a name such as 'viridis', a Colormap or a list of colours", cmap)
    return stops if len(stops) == bands else stretched(stops, max(SHADES, len(stops)))


def stretched(stops: Floats, count: int) -> Floats:
    """(count, k) rows that run evenly through the stops, from the first to the last."""
    positions = np.linspace(0, len(stops) - 1, count)
    return np.column_stack([np.interp(positions, np.arange(len(stops)), column) for column in stops.T])


def extremes_of(cmap: ColormapLike) -> dict[str, Any]:
    """The colours that a Colormap object was given for NaN and for values beyond its range."""
    if hasattr(cmap, "color_stops"):
        found = {"nan_color": cmap.bad_color, "below_color": cmap.under_color, "above_color": cmap.over_color}
        return {name: tuple(color) for name, color in found.items() if color is not None}
    if not hasattr(cmap, "get_bad"):
        return {}
    pairs = {  # Matplotlib answers with its defaults where none was set.
        "nan_color": (cmap.get_bad(), (0, 0, 0, 0)),
        "below_color": (cmap.get_under(), cmap(0)),
        "above_color": (cmap.get_over(), cmap(cmap.N - 1)),
    }
    return {name: color for name, (color, usual) in pairs.items() if not np.array_equal(color, usual)}


@lru_cache(maxsize=64)
def _named(name: str) -> Floats:
    from cmap import Colormap

    catalog, plain = Colormap.catalog(), name.removesuffix("_r")
    try:
        # In full, or the library warns of each name that two collections have.
        return frozen(table_of(Colormap(catalog.resolve(plain) + name[len(plain) :]), None))
    except (KeyError, ValueError):
        from difflib import get_close_matches

        near = get_close_matches(plain.lower(), catalog.unique_keys(normalized_names=True))
        choices = ", ".join(near or ("viridis", "plasma", "coolwarm", "turbo"))
        raise InputError(f"unknown colour map {name!r}: try {choices}") from None
