"""Plotly's light as a sun and materials.

A surface shows its colour times min(ambient + diffuse cos, 1), plus a highlight. Each trace has a light of
its own, but a scene has one for all: so the other traces' normals are turned as far as their light is off.
"""

from collections.abc import Sequence

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.importers.plotly.box import SceneBox
from planecut.importers.plotly.omissions import left_out
from planecut.importers.plotly.spec import Spec
from planecut.scene.lights import Light
from planecut.scene.materials import Material

_NEAR, _FAR = 0.01, 1000.0
_SURFACE_LIGHT, _MESH_LIGHT = (10, 1e4, 0), (1e5, 1e5, 0)
_FAINTEST = 6 / 255  # A fainter highlight, such as a mesh has by default, only adds bytes.
_FARTHEST_TURN = np.cos(np.radians(75))  # Any farther, and a normal would point into its own face.


class TraceLighting:
    """Of a scene with these lit traces."""

    def __init__(self, traces: Sequence[Spec], box: SceneBox) -> None:
        self._box = box
        # In a mirrored box, Plotly lights the far side of each face.
        self._handedness = float(np.sign(box.factors).prod())
        self._sun = self._direction(traces[0]) if traces else np.array([0.0, 0, 1])
        self.light = Light(direction=self._sun, intensity=1)

    def normals(self, trace: Spec, normals: Floats) -> Floats:
        """Those that the sun lights as the trace's own light does these."""
        own = self._direction(trace)
        if own @ self._sun < _FARTHEST_TURN:
            left_out(f"{trace.path}.lightposition, which is too far from that of the scene's first trace")
            return normals
        # Two reflections make the least turn from one direction to the other.
        for mirror in (own, normalized(own + self._sun)) if (own != self._sun).any() else ():
            normals = normals - 2 * (normals @ mirror)[..., None] * mirror
        return normals

    def material(self, trace: Spec) -> Material:
        """Phong's highlight stands in for Beckmann's, with its height and about its width."""
        spec = trace["lighting"]
        roughness = max(spec.number("roughness", 0.5, 0, 1), 0.01)
        peak = 1 / (np.pi * roughness**2)
        if trace.get("type") != "surface":  # Cook and Torrance's, which is at most 1.
            cosine = max(np.sqrt((1 - self._sun @ self._box.camera.axes[2]) / 2), 0.1)
            peak = min(peak * max(1 - cosine, 0) ** spec.number("fresnel", 0.2, 0, 5) / (np.pi * cosine), 1)
        peak *= spec.number("specular", 0.05, 0, 2) * (self._handedness > 0)
        peak *= peak >= _FAINTEST
        # One that is brighter than white looks wider.
        shininess = max(0.5 / roughness**2 - 1, 0.5) / np.sqrt(max(peak, 1))
        ambient, diffuse = spec.number("ambient", 0.8, 0, 1), spec.number("diffuse", 0.8, 0, 1)
        return Material(
            ambient=ambient, diffuse=diffuse, saturates=True, specular=min(peak, 1), shininess=shininess
        )

    def _direction(self, trace: Spec) -> Floats:
        """Plotly takes `lightposition` from clip space to scaled coordinates, and that as a direction."""
        box, camera = self._box, self._box.camera
        x, y, z = trace.vector(
            "lightposition", _SURFACE_LIGHT if trace.get("type") == "surface" else _MESH_LIGHT
        )
        right, up = np.array([x * camera.size[0], y * camera.size[1]]) / 2 / camera.focal_length
        if camera.is_orthographic:
            seen = np.array([right, -up, (_FAR + _NEAR + z * (_FAR - _NEAR)) / 2])
        else:
            seen = (
                np.array([right, -up, 1]) * 2 * _FAR * _NEAR / ((_FAR + _NEAR - z * (_FAR - _NEAR)) or _NEAR)
            )
        scaled = ((camera.eye + seen @ camera.axes) / box.factors + box.centre) * box.scales
        toward = scaled + (camera.axes @ camera.eye) * (1, -1, -1)
        return (normalized(toward) if toward.any() else -camera.axes[2]) * self._handedness
