"""The sun at a place and a time."""

import math
from datetime import UTC, datetime, timedelta
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import check_type
from planecut.base.arrays import as_direction, as_number
from planecut.base.colors import Color
from planecut.errors import InputError
from planecut.scene.camera import view_direction
from planecut.scene.lights import Light

_J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
_EXAMPLE = "2025-06-21T15:00+02:00"


class SunOptions(TypedDict, total=False):
    """As `Light` has them."""

    color: Color
    intensity: float
    casts_shadow: bool
    size: float


def sun(
    latitude: float,
    longitude: float,
    time: datetime | str,
    *,
    north: ArrayLike | None = None,
    up: ArrayLike = (0, 0, 1),
    **light: Unpack[SunOptions],
) -> Light:
    """The sun as a light, without the bending of its rays in the air.

    From 1950 to 2100 it is within 0.03 degrees of the library Astral. A time at night is refused.

    Args:
        latitude, longitude: in degrees north and east.
        time: with its time zone, such as "2025-06-21T15:00+02:00".
        north, up: in the scene. North is by default the top of the top view: y, where z is up.
        light: `color`, `intensity`, `casts_shadow` and `size`, as for a `Light`.
    """
    latitude, moment = as_number(latitude, "latitude", -90, 90), _as_time(time)
    longitude, upward = as_number(longitude, "longitude", -180, 360), as_direction(up, "up")
    northward = view_direction("back", upward) if north is None else as_direction(north, "north")
    east = as_direction(np.cross(northward, upward), "the level part of north")
    eastward, poleward, rise = _toward_sun(math.radians(latitude), longitude, moment)
    if rise <= 0:
        depth = -math.degrees(math.asin(max(rise, -1)))
        raise InputError(
            f"the sun is {depth:.1f} degrees below the horizon at {moment.isoformat()},"
            f" at latitude {latitude:g} and longitude {longitude:g}"
        )
    return Light(direction=eastward * east + poleward * np.cross(upward, east) + rise * upward, **light)


def _as_time(time: datetime | str) -> datetime:
    check_type("time", time, datetime | str, f"a datetime, or text such as {_EXAMPLE}")
    try:
        moment = datetime.fromisoformat(time.strip().upper()) if isinstance(time, str) else time
    except ValueError:
        raise InputError(f"time must be such as {_EXAMPLE}, not {time!r}") from None
    if moment.utcoffset() is None:
        raise InputError(f"time needs its time zone, as in {_EXAMPLE}, and {moment.isoformat()} has none")
    return moment


def _toward_sun(latitude: float, longitude: float, time: datetime) -> tuple[float, float, float]:
    """East, north and up, from the sun's mean orbit and two terms of its equation of centre."""
    days = (time - _J2000) / timedelta(days=1)
    anomaly = math.radians(357.528 + 0.9856003 * days)
    along = math.radians(
        280.460 + 0.9856474 * days + 1.915 * math.sin(anomaly) + 0.020 * math.sin(2 * anomaly)
    )
    tilt = math.radians(23.439 - 4e-7 * days)
    sidereal = math.radians(280.46061837 + 360.98564736629 * days + longitude)
    # On the equator's plane, turned so that the real axis is under the meridian; and toward the pole.
    level = complex(math.cos(along), math.cos(tilt) * math.sin(along)) * np.exp(-1j * sidereal)
    polar = math.sin(tilt) * math.sin(along)
    sine, cosine = math.sin(latitude), math.cos(latitude)
    return level.imag, polar * cosine - level.real * sine, polar * sine + level.real * cosine
