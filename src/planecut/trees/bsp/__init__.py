"""Binary space partitions of polygons in 3D and segments in 2D."""

from planecut.trees.bsp.build_options import SPLITTERS
from planecut.trees.bsp.tree import BSP

__all__ = ["BSP", "SPLITTERS"]
