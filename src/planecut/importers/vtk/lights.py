"""`vtkLight`s as a scene's lights."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from planecut.importers.vtk.arrays import Vtk
from planecut.scene.camera import Camera
from planecut.scene.lights import Light


def lights_like(shining: list[Vtk], camera: Camera, distance: float) -> list[Light]:
    """With none there is a headlight. `distance` is from the eye to the focal point."""
    # A scene with no light at all would get the studio's.
    stand_in = Light(
        direction=-camera.axes[2], color="black" if shining else "white", intensity=1, casts_shadow=False
    )
    return list(_lights(shining, camera, distance)) or [stand_in]


def _lights(lights: list[Vtk], camera: Camera, distance: float) -> Iterator[Light]:
    for light in lights:
        color, power = np.clip(light.GetDiffuseColor(), 0, 1), light.GetIntensity()
        position, focus = np.array([light.GetTransformedPosition(), light.GetTransformedFocalPoint()])
        if light.LightTypeIsHeadlight():
            position, focus = camera.eye, camera.target
        elif light.LightTypeIsCameraLight():  # There the eye is at z = 1, and looks at the origin.
            own = np.array([light.GetPosition(), light.GetFocalPoint()]) * (1, -1, -1)
            position, focus = camera.target + distance * own @ camera.axes
        if power <= 0 or (position == focus).all():
            continue
        casts = not light.LightTypeIsHeadlight()
        if not light.GetPositional():
            yield Light(direction=position - focus, color=color, intensity=power, casts_shadow=casts)
            continue
        lamp: dict[str, Any] = {"attenuation": light.GetAttenuationValues(), "casts_shadow": False}
        if (cone := light.GetConeAngle()) < 90:  # Of lamps, only these cast shadows in VTK.
            lamp |= {
                "aim": focus - position,
                "cone": max(cone, 0),
                "focus": light.GetExponent(),
                "casts_shadow": casts,
            }
        yield Light(position, color=color, intensity=power, **lamp)
