"""The images that a model names."""

from pathlib import Path

from planecut import limits
from planecut.base.files import current_reading, find_beside, warn
from planecut.scene.textures import Texture, is_image


def counted(texture: Texture) -> Texture:
    """Add a texture to those of the model, by its header: a few bytes may stand for a vast image."""
    totals = current_reading().totals
    totals["texels"] += texture.pixel_count
    limits.check("MAX_TEXTURE_PIXELS", totals["texels"], "pixels of textures")
    return texture


def open_texture(
    model: Path, name: str, wrap: str | tuple[str, str] = "repeat", data: bytes | None = None
) -> Texture | None:
    """The image of this name, in `data` or beside the model. Without it, the model still has its colours."""
    source = find_beside(model, name) if data is None else data
    if source is None or not is_image(source):
        cause = "was not found" if source is None else "is not in a known image format"
        warn(f"{model}: the texture {name[:200]!r} {cause}; using plain colours")
        return None
    return counted(Texture(source, wrap, name=f"{model}: the texture {name[:200]!r}"))
