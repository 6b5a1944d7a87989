"""Mirrors and glass beside POV-Ray, from the triangles to a PNG on disk."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import harness
import numpy as np
from harness import Row, best_time

import planecut as pc

SIZE, EYE, TARGET, LAMP, FOV = (800, 600), (0, -11, 6), (0, 0, 0.5), (-6, -8, 12), 35
# Each kind's colour and material, and the same in POV-Ray's words.
KINDS = [
    ("tomato", pc.Material(specular=0.5), "pigment{rgb<1,.39,.28>} finish{phong .5}"),
    ("silver", pc.Material(reflectivity=0.8), "pigment{rgb .75} finish{reflection .8}"),
    (
        (1, 1, 1, 0.05),
        pc.Material(refractive_index=1.5),
        "pigment{rgbt<1,1,1,.95>} finish{reflection{0,1 fresnel} conserve_energy} interior{ior 1.5}",
    ),
]


def ball(rings=53):
    """The vertices and about 11,000 triangles of a unit sphere."""
    down, around = np.meshgrid(
        np.linspace(0.001, np.pi - 0.001, rings + 1), np.arange(2 * rings) * np.pi / rings
    )
    points = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    own = np.arange(down.size).reshape(down.shape)
    beside = np.roll(own, -1, axis=0)
    quads = np.stack([own[:, :-1], own[:, 1:], beside[:, 1:], beside[:, :-1]], axis=-1).reshape(-1, 4)
    return points.reshape(-1, 3), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def balls():
    points, triangles = ball()
    for number, (x, y) in enumerate(np.ndindex(3, 3)):
        yield (
            points + np.array([2.4 * (x - 1), 2.4 * (y - 1), 1.01]),
            points,
            triangles,
            KINDS[(number + x) % 3],
        )


def draw(parts, path):
    meshes = [pc.Mesh(points, faces, colors=kind[0], material=kind[1]) for points, _, faces, kind in parts]
    scene = pc.Scene([*meshes, pc.shapes.box_between((-20, -20, -1), (20, 20, 0))], lights=[pc.Light(LAMP)])
    camera = pc.Camera(EYE, TARGET, fov=FOV, size=SIZE)
    pc.render(scene, camera, method="ray", samples=1, background="white", threads=1).save(path)


def peer_scene(parts):
    def vector(row):
        return "<{:.7g},{:.7g},{:.7g}>".format(*row)

    def vectors(name, rows):
        return f"{name}{{{len(rows)},{','.join(map(vector, rows))}}}\n"

    height = 2 * np.tan(np.radians(FOV / 2))
    text = (
        "global_settings{assumed_gamma 2.2 max_trace_level 9 adc_bailout 1/512} background{rgb 1}\n"
        f"camera{{location {vector(EYE)} sky z up y*{height} right -x*{height * SIZE[0] / SIZE[1]}"
        f" look_at {vector(TARGET)}}} light_source{{{vector(LAMP)} rgb 1}}\n"
        "box{<-20,-20,-1>,<20,20,0> pigment{rgb .8}}\n"
    )
    for points, normals, faces, kind in parts:
        lists = vectors("vertex_vectors", points) + vectors("normal_vectors", normals)
        text += f"mesh2{{{lists}{vectors('face_indices', faces)}{kind[2]}}}\n"
    return text


def rows():
    if not shutil.which("povray"):
        raise harness.UnavailableError("POV-Ray is not installed: install Debian's povray")
    parts = list(balls())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "balls.pov").write_text(peer_scene(parts), encoding="ascii")
        command = ["povray", "balls.pov", f"+W{SIZE[0]}", f"+H{SIZE[1]}", "+WT1", "-A", "-D"]
        peer = best_time(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 2)
        ours = best_time(lambda: draw(parts, Path(folder, "ours.png")), 2)
    count = sum(len(faces) for _, _, faces, _ in parts)
    yield Row(
        f"{count:,} triangles with mirrors and glass, 1 thread", ours, peer, against="POV-Ray", speedup=3
    )


if __name__ == "__main__":
    harness.main(rows)
