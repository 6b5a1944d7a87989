"""A scene and a camera to an exact Drawing."""

from planecut.drawing import Drawing
from planecut.options.settings import Settings, has_lines
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.fills import Layered, in_paint_order, opacities_to_paint, rings_to_paint, surfaces_of
from planecut.vector.round_faces import rounded
from planecut.visibility.occluders import Occluders
from planecut.visibility.view_breps import fine_for_view


def draw(scene: Scene, camera: Camera, settings: Settings) -> Drawing:
    if has_lines(settings) or settings["shadows"] or settings["ambient_occlusion"]:
        from planecut.vector.cutouts import with_holes

        scene = with_holes(scene, [camera], settings)
    scene, round_faces = rounded(fine_for_view(scene, camera, settings), camera, settings)
    if has_lines(settings):
        from planecut.vector import line_art

        return Drawing(
            camera.size,
            line_art.draw(scene, camera, settings, round_faces),
            background=settings["background"],
        )
    opacities = opacities_to_paint(scene, camera, settings)
    occluders = Occluders.of(scene, camera, opacities, settings["cull"], settings["threads"])
    slabs = rings_to_paint(scene, camera, occluders.visibility, settings)
    ink: list[Layered] = []
    if scene.has_ink:
        from planecut.vector.object_lines import all_ink

        ink += all_ink(scene, occluders, settings)
    del occluders  # Shading can use its memory.
    items = [*surfaces_of(scene, camera, slabs, settings, round_faces, {layer for layer, _ in ink}), *ink]
    return Drawing(camera.size, in_paint_order(items), background=settings["background"])
