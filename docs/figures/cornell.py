"""Draws docs/images/cornell.jpg: a room after the Cornell box, lit only by the panel in its ceiling."""

from pathlib import Path

import planecut as pc

WHITE, RED, GREEN = (0.87, 0.86, 0.84), (0.82, 0.26, 0.22), (0.38, 0.68, 0.33)
CORNERS = [(x, y, z) for z in (0, 2) for y in (-1, 1) for x in (-1, 1)]
WALLS = [(0, 1, 3, 2), (4, 6, 7, 5), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
PANEL = [(-0.24, -0.2, 1.99), (-0.24, 0.2, 1.99), (0.24, 0.2, 1.99), (0.24, -0.2, 1.99)]


def block(height, degrees, x, y):
    upright = pc.shapes.box_between((-0.3, -0.3, 0), (0.3, 0.3, height), colors=WHITE)
    return upright.rotated(degrees, (0, 0, 1)).translated((x, y, 0))


room = pc.Mesh(CORNERS, WALLS, colors=[WHITE, WHITE, WHITE, RED, GREEN])
lamp = pc.Mesh(PANEL, [(0, 1, 2, 3)], colors=(1, 0.93, 0.8), material=pc.Material(radiance=17))
scene = pc.Scene([room, lamp, block(1.2, 18, -0.33, 0.3), block(0.6, -17, 0.33, -0.37)])
camera = pc.Camera((0, -3.85, 1), (0, 0, 1), fov=38.5, size=(320, 320))
picture = pc.render(scene, camera, method="ray", background="black", samples=16)
picture.save(Path(__file__).parents[1] / "images" / "cornell.jpg")
