"""Hidden lines against ray casts and Open CASCADE, and pen travel against vpype."""

import time

import harness
from harness import Row
from oracles.lines import doubled_length, faults

import planecut as pc

_MODELS = (
    "teapot.obj",
    "fandisk.obj",
    "featuretype.STL",
    "box_sides.3mf",
    "suzanne.obj",
    "spot.obj",
    "SchoolBus.obj",
    "CesiumMilkTruck.glb",
    "dodeca_chain_loop_color.3mf",
    "AngelHouse_Bauhaus-in-Israel-r2.obj",
    "stanford-bunny.obj",
)
_SAMPLES = 20_000  # In each of two views of a model: a single wrong one is a quarter of the target.
_MILLIMETRE = 96 / 25.4  # In vpype's pixels.


def rows():
    scenes = {name: pc.load(harness.model(name)) for name in _MODELS}
    yield from _accuracy(scenes.values())
    bunny = scenes["stanford-bunny.obj"]
    yield Row("Bunny, all edges, one thread", _all_edges(bunny, pc.Camera.fit(bunny)))
    for name in "teapot", "fandisk":
        scene = scenes[f"{name}.obj"]
        camera = pc.Camera.fit(scene, ortho=True)
        ours, peer = _all_edges(scene, camera), _open_cascade(scene, camera)
        yield Row(
            f"{name.title()}, all edges, one thread",
            ours,
            peer,
            against="HLRBRep_PolyAlgo, removal alone",
            speedup=10,
        )
    yield _pen_travel(bunny)


def _accuracy(scenes):
    worst, doubled = 0, 0
    for scene in scenes:
        wrong = 0
        for camera in pc.Camera.fit(scene), pc.Camera.fit(scene, "front", ortho=True):
            edges = pc.edges(scene, camera, crease=0)
            wrong += sum(faults(edges, scene, camera, _SAMPLES)) / 2
            doubled += doubled_length(edges.visible + edges.hidden)
        worst = max(worst, wrong)
    yield Row(
        f"Visible length missing or spurious, worst of {len(_MODELS)} models",
        100 * worst,
        unit="%",
        at_most=0.01,
    )
    yield Row("Length drawn twice, all models together", doubled, unit="px", at_most=0)


def _all_edges(scene, camera):
    """From bare arrays to visible and hidden polylines, with welding, crossings, merging and chaining."""
    vertices, faces = scene.vertices, scene.triangle_vertices

    def find():
        edges = pc.edges(pc.Mesh(vertices, faces), camera, crease=0, threads=1)
        return edges.visible, edges.hidden

    return harness.best_time(find, repeats=9)


def _open_cascade(scene, camera):
    """The seconds to remove hidden lines from a shape that is built and loaded. The view is orthographic."""
    try:
        from OCP import BRepBuilderAPI, BRepMesh, HLRAlgo, HLRBRep, Poly, gp
    except ImportError:
        raise harness.UnavailableError("Open CASCADE is missing: pip install cadquery-ocp-novtk") from None
    mesh = Poly.Poly_Triangulation(len(scene.vertices), len(scene.triangle_vertices), False)
    for number, vertex in enumerate(scene.vertices.tolist(), 1):
        mesh.SetNode(number, gp.gp_Pnt(*vertex))
    for number, corners in enumerate((scene.triangle_vertices + 1).tolist(), 1):
        mesh.SetTriangle(number, Poly.Poly_Triangle(*corners))
    maker = BRepBuilderAPI.BRepBuilderAPI_MakeShapeOnMesh(mesh)
    maker.Build()
    shape = maker.Shape()
    BRepMesh.BRepMesh_IncrementalMesh(shape, 1.0)
    frame = gp.gp_Ax2(gp.gp_Pnt(*camera.target), gp.gp_Dir(*-camera.axes[2]), gp.gp_Dir(*camera.axes[0]))

    times = []
    for _ in range(3):
        algorithm, result = HLRBRep.HLRBRep_PolyAlgo(), HLRBRep.HLRBRep_PolyHLRToShape()
        algorithm.Load(shape)
        algorithm.Projector(HLRAlgo.HLRAlgo_Projector(frame))
        start = time.perf_counter()
        algorithm.Update()
        result.Update(algorithm)
        times.append(time.perf_counter() - start)
        assert not result.VCompound().IsNull(), "Open CASCADE found no lines"
    return min(times)


def _pen_travel(bunny):
    try:
        from vpype_cli import execute
    except ImportError:
        raise harness.UnavailableError("vpype is missing: pip install vpype") from None
    path = harness.scratch("bunny.svg")
    pc.plot(bunny, slices=50).save(path)
    ours, peer = (
        execute(f"read '{path}' {steps}").pen_up_length() / _MILLIMETRE
        for steps in ("", "linemerge linesort --two-opt")
    )
    return Row(
        "Pen-up travel, bunny with 50 slices",
        ours,
        peer,
        unit="mm",
        against="after vpype's `linemerge linesort --two-opt`",
        at_most=1.1,
    )


if __name__ == "__main__":
    harness.main(rows)
