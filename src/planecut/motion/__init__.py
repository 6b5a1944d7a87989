"""Bodies that move through a scene: sweeps, overlap tests, sliding, walking and paths."""

from planecut.motion.collider import Collider
from planecut.motion.crowd import Contacts
from planecut.motion.overlap import Penetration, overlaps, penetration, push_out
from planecut.motion.pairs import Separation, separation
from planecut.motion.paths.ground import GroundPlanner
from planecut.motion.paths.planner import Path, Planner, find_path
from planecut.motion.shapes import Box, Capsule, Shape, Sphere
from planecut.motion.sweeps import Impact, slide, sweep
from planecut.motion.walker import Walker

__all__ = [
    "Box",
    "Capsule",
    "Collider",
    "Contacts",
    "GroundPlanner",
    "Impact",
    "Path",
    "Penetration",
    "Planner",
    "Separation",
    "Shape",
    "Sphere",
    "Walker",
    "find_path",
    "overlaps",
    "penetration",
    "push_out",
    "separation",
    "slide",
    "sweep",
]
