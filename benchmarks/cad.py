"""Drawings of B-reps against Open CASCADE's exact hidden lines.

PLANECUT_PARTS is the number of generated parts (50), PLANECUT_STEP_FILES that of real ones (all), and
PLANECUT_PEER_CACHE a folder that keeps the peer's lines from one run to the next.
"""

import os
import pickle
import statistics
import sys
from functools import partial
from pathlib import Path

import harness
import numpy as np
from harness import Row

import planecut as pc
from planecut.display_list import Text
from planecut.vector.edges.features import features_of

try:
    import build123d
    import cad_parts
    import ezdxf
    from OCP.Message import Message
    from OCP.STEPControl import STEPControl_Reader
    from oracles import exact_lines
except ImportError as error:
    sys.exit(f"{error.name} is missing: pip install 'planecut[cad,dxf]' build123d scipy")

TIMED = (
    "featuretype.STEP",
    "extruder-idler.stp",
    "dm1-id-214.stp",
    "as1-oc-214.stp",
    "extruder-body.stp",
    "Rotation_Pitch_08i.step",
)
VIEWS = ("iso", "front", "top", "side")


def rows():
    Message.DefaultMessenger_s().ChangePrinters().Clear()
    parts = [cad_parts.generated(seed) for seed in range(int(os.environ.get("PLANECUT_PARTS", 50)))]
    names = (*TIMED, "box_sides.STEP", "conical-surface.step")[
        : int(os.environ.get("PLANECUT_STEP_FILES", 8))
    ]
    real = {name: _read(name) for name in names}
    yield from _sizes(parts)
    yield from _lines(f"{len(parts)} generated parts", {f"part {i}": part[0] for i, part in enumerate(parts)})
    if real:
        yield from _lines(f"{len(real)} STEP files", real)
        yield from _times({name: real[name] for name in names if name in TIMED})
        yield _sheets(names)


def _read(name):
    reader = STEPControl_Reader()
    reader.ReadFile(str(harness.model(name)))
    reader.TransferRoots()
    return reader.OneShape()


def _peer_lines(name, shape, view, camera):
    path = Path(os.environ.get("PLANECUT_PEER_CACHE") or harness.scratch("")) / f"{name} {view}.pickle"
    if not path.is_file():
        lines = [exact_lines.polylines(some, camera) for some in exact_lines.compounds(shape, camera)]
        path.write_bytes(pickle.dumps((camera, lines)))
    return pickle.loads(path.read_bytes())


def _lines(what, shapes):
    """Views that differ by more than a hundredth are named on standard error, to be looked at."""
    counts = np.zeros((2, 2))
    for name, shape in shapes.items():
        scene = pc.Scene(shape)
        for view in VIEWS:
            camera, theirs = _peer_lines(name, shape, view, pc.Camera.fit(scene, view, ortho=True))
            strays = exact_lines.strays(exact_lines.drawn(pc.edges(scene, camera).drawing), theirs)
            own = np.array([(is_astray.sum(), len(is_astray)) for _, is_astray in strays])
            counts += own
            if (shares := own[:, 0] / own[:, 1].clip(1)).max() > 0.01:
                print(f"{name}, {view}: {shares[0]:.1%} not found, {shares[1]:.1%} extra", file=sys.stderr)
    found, true = 100 * (1 - counts[:, 0] / counts[:, 1])
    yield Row(f"HLRBRep_Algo's lines found within 0.5 px, {what}, 4 views", found, unit="%", at_least=99)
    yield Row(f"Our lines that it has, {what}", true, unit="%", at_least=99)


def _times(shapes):
    """Like planecut, build123d also draws each line once, and as a line, circle or ellipse if it is one."""
    seconds = []
    for shape in shapes.values():
        camera, part = pc.Camera.fit(shape, "iso", ortho=True), build123d.Compound.cast(shape)
        view = [tuple(vector) for vector in (camera.eye, -camera.axes[1], camera.target)]
        seconds.append(
            [
                harness.best_time(lambda s=shape, c=camera: pc.edges(s, c).drawing, 2),
                harness.best_time(partial(part.drawing_view, *view), 1),
                harness.best_time(partial(exact_lines.compounds, shape, camera), 1),
            ]
        )
    ours, finished, bare = map(statistics.geometric_mean, zip(*seconds, strict=True))
    what = f"Hidden lines with meshing, geometric mean of {len(shapes)} STEP files"
    yield Row(what, ours, finished, against="HLRBRep_Algo through build123d", speedup=10)
    yield Row(what, ours, bare, against="HLRBRep_Algo alone", speedup=10)


def _sizes(parts):
    wrong, worst, path = 0, 0, harness.scratch("part.dxf")
    for shape, sizes, holes in parts:
        scene = pc.Scene(shape)
        texts = {item.text for item in pc.sheet(scene).items if isinstance(item, Text)}
        bores = {f"{2 * c.radius:.6g}" for c in features_of(scene).cylinders if c.is_hole}
        wrong += len({f"{size:.6g}" for size in sizes} - texts) + len({f"{h[2]:.6g}" for h in holes} - bores)
        pc.render(scene, view="top", style="lines").save(path)
        circles = [
            (*c.dxf.center.vec2, c.dxf.radius) for c in ezdxf.readfile(path).modelspace().query("CIRCLE")
        ]
        errors = np.abs(np.array(circles) - (np.array(holes) * (1, 1, 0.5))[:, None]).max(axis=2).min(axis=1)
        worst = max(worst, errors.max() / max(sizes))
    yield Row(f"Sizes and hole diameters wrong to six digits, {len(parts)} parts", wrong, unit="", at_most=0)
    yield Row("Worst centre or radius read back from DXF, of the size", worst, unit="", at_most=1e-6)


def _sheets(names):
    """Start-up is what a plain block takes. Open CASCADE's process is started once, before that."""

    def seconds(path):
        return harness.best_time(lambda: pc.sheet(pc.load(path)).save(harness.scratch("sheet.svg")), 2)

    cad_parts.save(cad_parts.box(1, 2, 3), harness.scratch("block.step"))
    start = seconds(harness.scratch("block.step"))
    times = {
        n: (seconds(harness.model(n)) - start, harness.best_time(lambda n=n: _read(n), 2)) for n in names
    }
    name = max(times, key=lambda name: times[name][0] / times[name][1])
    what = f"STEP file to a sheet, less start-up; the worst is {name}"
    return Row(what, *times[name], against="Open CASCADE's reading", at_most=10)


if __name__ == "__main__":
    harness.main(rows)
