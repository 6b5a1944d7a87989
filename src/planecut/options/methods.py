"""Which method draws a picture. No option is ignored: a method that cannot honour one is refused."""

from planecut.errors import InputError
from planecut.options.declaration import given
from planecut.options.pixels import PixelOptions
from planecut.options.settings import FILLED_STYLES, Settings, has_lines
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

VECTOR_METHODS = ("exact", "painter")

_ZBUFFER_STYLES = ("lines", "wireframe")  # Of the line drawings. The exact method takes all.


def pixel_method(settings: Settings, scene: Scene | None = None) -> str:
    """The method asked for; else the best one that honours every option."""
    has_faces = settings["style"] in FILLED_STYLES
    for name in given(PixelOptions, settings):
        if not has_faces and name != "line_algorithm" and (name, settings["style"]) != ("shading", "hatched"):
            raise InputError(
                f"the option {name} concerns faces, and the style {settings['style']} draws none"
            )
    if (
        has_faces
        and not settings["section"]
        and scene is not None
        and any(map(_varies_across_faces, scene.meshes))
    ):
        # The pixel methods work these out at every sample, and the exact method only in levels.
        return _choose(settings, ("zbuffer", "painter", "warnock", "ray", "exact"))
    if not has_lines(settings):
        return _choose(settings, ("zbuffer", "exact", "painter", "warnock", "ray"))
    return _choose(settings, ("exact", "zbuffer", "painter", "warnock", "ray"))


def pixels_only(settings: Settings) -> list[str]:
    """The options given that no vector picture can honour."""
    return [
        name for name in given(PixelOptions, settings) if name not in ("order", "shading", "texture_filter")
    ]


def _varies_across_faces(mesh: Mesh) -> bool:
    return any(
        each is not None for each in (mesh.material.texture, mesh.normals, mesh.vertex_colors, mesh.scalars)
    )


def vector_method(settings: Settings) -> str:
    if settings["subdivision"] and pixels_only(settings) == ["subdivision"]:
        return _choose(settings, ("warnock",))
    if settings["method"] not in (None, *VECTOR_METHODS):
        raise InputError(
            f"the {settings['method']} method gives only pixels:"
            " write a PNG, or use the method exact or painter"
        )
    if names := pixels_only(settings):
        raise InputError(f"the option {names[0]} applies only to pixels, not to a vector picture")
    method = _choose(settings, VECTOR_METHODS)
    if method == "painter" and settings["shading"] == "smooth":
        raise InputError("the painter method gives each vector face one shade: use exact for smooth shading")
    if method == "painter" and settings["texture_filter"]:
        raise InputError("the painter method gives each vector face one colour: use exact for texture_filter")
    return method


def _choose(settings: Settings, methods: tuple[str, ...]) -> str:
    demands = {what: [name for name in able if name in methods] for what, able in _demands(settings).items()}
    candidates = methods if settings["method"] is None else (settings["method"],)
    for method in candidates:
        if all(method in able for able in demands.values()):
            return method
    if settings["method"] is None:
        needs = "; ".join(f"{what} needs {' or '.join(able)}" for what, able in demands.items())
        raise InputError(f"no method takes all these options: {needs}")
    what, able = next((what, able) for what, able in demands.items() if settings["method"] not in able)
    raise InputError(f"the {settings['method']} method does not take {what}: use {' or '.join(able)}")


def _demands(settings: Settings) -> dict[str, tuple[str, ...]]:
    """Each option given that not every method takes, and the methods that do."""
    demands = {
        f"the option {name}": option.methods
        for name, option in given(Settings, settings).items()
        if option.methods and (name != "shadows" or settings["shadows"])
    }
    if settings["order"] not in (None, "bsp"):
        demands[f"the order {settings['order']}"] = ("painter",)
    if settings["style"] not in FILLED_STYLES:
        demands[f"the style {settings['style']}"] = (
            ("exact", "zbuffer") if settings["style"] in _ZBUFFER_STYLES else ("exact",)
        )
    return demands
