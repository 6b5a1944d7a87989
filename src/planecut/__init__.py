"""planecut: what is in front of what, exactly, with no GPU."""

from importlib import import_module
from typing import TYPE_CHECKING

# Names load on first use, so that a command pays only for what it runs.
_HOMES = {
    "BSPForestClassifier": "bsp_process.forest",
    "BSPForestRegressor": "bsp_process.forest",
    "BSPProcess": "bsp_process.process",
    "BSPTree": "bsp_tree.tree",
    "BatchReport": "batches.batch",
    "BezierPatch": "scene.exact_shapes_bezier",
    "Camera": "scene.camera",
    "CodedImage": "image_coding.codec",
    "Collider": "motion.collider",
    "Comparison": "comparison.methods",
    "DoomMap": "levels.doom.map",
    "Drawing": "drawing",
    "Dungeon": "levels.dungeons.dungeon",
    "Edges": "vector.edges",
    "Error": "errors",
    "Image": "image",
    "Index": "trees.index",
    "InputError": "errors",
    "Level": "levels.level",
    "Light": "scene.lights",
    "LimitError": "errors",
    "Lines": "scene.lines",
    "Material": "scene.materials",
    "Mesh": "scene.mesh",
    "MissingExtraError": "errors",
    "Partition": "bsp_process.partition",
    "Pen": "display_list.items",
    "Picture": "picture",
    "Plane": "scene.plane",
    "Plot": "drafting.plots",
    "PointIndex": "trees.points",
    "Points": "scene.lines",
    "Rasterizer": "raster.zbuffer",
    "ReadError": "errors",
    "Scene": "scene.scene",
    "Sheet": "drafting.sheets",
    "Texture": "scene.textures",
    "View": "visibility.visible",
    "Walker": "motion.walker",
    "WriteError": "errors",
    "batch": "batches.batch",
    "compare": "comparison.methods",
    "decode_image": "image_coding.codec",
    "demo": "demos",
    "doom_map": "levels.wad",
    "doom_maps": "levels.wad",
    "dungeon": "levels.dungeons.dungeon",
    "edges": "vector.edges",
    "encode_image": "image_coding.codec",
    "find_path": "motion.paths.planner",
    "load": "readers",
    "plot": "drafting.plots",
    "progress": "base.jobs",
    "render": "picture",
    "sheet": "drafting.sheets",
    "turntable": "batches.turntables",
    "view": "viewer.window",
    "visible": "visibility.visible",
}
_MODULES = {
    "display_list": "display_list",
    "exact_shapes": "scene.exact_shapes",
    "limits": "limits",
    "motion": "motion",
    "shapes": "scene.shapes",
}
# The forests need an extra, so a star import leaves them out.
__all__ = sorted(name for name in _HOMES | _MODULES if not name.startswith("BSPForest"))

if TYPE_CHECKING:
    from planecut import display_list as display_list
    from planecut import limits as limits
    from planecut import motion as motion
    from planecut.base.jobs import progress as progress
    from planecut.batches.batch import BatchReport as BatchReport
    from planecut.batches.batch import batch as batch
    from planecut.batches.turntables import turntable as turntable
    from planecut.bsp_process.forest import BSPForestClassifier as BSPForestClassifier
    from planecut.bsp_process.forest import BSPForestRegressor as BSPForestRegressor
    from planecut.bsp_process.partition import Partition as Partition
    from planecut.bsp_process.process import BSPProcess as BSPProcess
    from planecut.bsp_tree.tree import BSPTree as BSPTree
    from planecut.comparison.methods import Comparison as Comparison
    from planecut.comparison.methods import compare as compare
    from planecut.demos import demo as demo
    from planecut.display_list.items import Pen as Pen
    from planecut.drafting.plots import Plot as Plot
    from planecut.drafting.plots import plot as plot
    from planecut.drafting.sheets import Sheet as Sheet
    from planecut.drafting.sheets import sheet as sheet
    from planecut.drawing import Drawing as Drawing
    from planecut.errors import Error as Error
    from planecut.errors import InputError as InputError
    from planecut.errors import LimitError as LimitError
    from planecut.errors import MissingExtraError as MissingExtraError
    from planecut.errors import ReadError as ReadError
    from planecut.errors import WriteError as WriteError
    from planecut.image import Image as Image
    from planecut.image_coding.codec import CodedImage as CodedImage
    from planecut.image_coding.codec import decode_image as decode_image
    from planecut.image_coding.codec import encode_image as encode_image
    from planecut.levels.doom.map import DoomMap as DoomMap
    from planecut.levels.dungeons.dungeon import Dungeon as Dungeon
    from planecut.levels.dungeons.dungeon import dungeon as dungeon
    from planecut.levels.level import Level as Level
    from planecut.levels.wad import doom_map as doom_map
    from planecut.levels.wad import doom_maps as doom_maps
    from planecut.motion.collider import Collider as Collider
    from planecut.motion.paths.planner import find_path as find_path
    from planecut.motion.walker import Walker as Walker
    from planecut.picture import Picture as Picture
    from planecut.picture import render as render
    from planecut.raster.zbuffer import Rasterizer as Rasterizer
    from planecut.readers import load as load
    from planecut.scene import exact_shapes as exact_shapes
    from planecut.scene import shapes as shapes
    from planecut.scene.camera import Camera as Camera
    from planecut.scene.exact_shapes_bezier import BezierPatch as BezierPatch
    from planecut.scene.lights import Light as Light
    from planecut.scene.lines import Lines as Lines
    from planecut.scene.lines import Points as Points
    from planecut.scene.materials import Material as Material
    from planecut.scene.mesh import Mesh as Mesh
    from planecut.scene.plane import Plane as Plane
    from planecut.scene.scene import Scene as Scene
    from planecut.scene.textures import Texture as Texture
    from planecut.trees.index import Index as Index
    from planecut.trees.points import PointIndex as PointIndex
    from planecut.vector.edges import Edges as Edges
    from planecut.vector.edges import edges as edges
    from planecut.viewer.window import view as view
    from planecut.visibility.visible import View as View
    from planecut.visibility.visible import visible as visible
else:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            value = import_module(f"planecut.{_MODULES[name]}")
        elif name in _HOMES:
            value = getattr(import_module(f"planecut.{_HOMES[name]}"), name)
        else:
            raise AttributeError(f"module 'planecut' has no attribute {name!r}")
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
