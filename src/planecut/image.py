"""A picture in pixels, and what lies under each pixel's centre."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from planecut.base.arrays import Bytes, Floats, Indices, Ints
from planecut.base.atomic import PathLike, protecting
from planecut.base.colors import to_bytes
from planecut.base.once import once
from planecut.display_list.page import Length
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

if TYPE_CHECKING:
    import PIL.Image


def blank(size: tuple[int, int], color: Floats) -> Bytes:
    """(height, width, 4) pixels of one straight colour."""
    rgba = np.zeros((size[1], size[0], 4), np.uint8)
    if color[3] > 0:
        rgba.view(np.uint32).fill(to_bytes(color).view(np.uint32)[0])
    return rgba


def blend_into(rgba: Bytes, rows: Ints, columns: Ints, colors: Floats) -> None:
    """Paint straight colours over these pixels. A pixel that is named twice gets only the later."""
    old = rgba[rows, columns] / 255
    kept = old[:, 3:] * (1 - colors[:, 3:])
    alphas = colors[:, 3:] + kept
    mixed = (colors[:, :3] * colors[:, 3:] + old[:, :3] * kept) / np.where(alphas > 0, alphas, 1)
    rgba[rows, columns] = to_bytes(np.hstack([mixed, alphas]))


class Painted(NamedTuple):
    rgba: Bytes
    """(height, width, 4), with straight alpha, over the background if there is one."""
    counts: dict[str, Any]
    """The method's own statistics."""


class GBuffer(NamedTuple):
    """A geometry buffer: the nearest surface under each pixel's centre, as (height, width) arrays."""

    faces: Indices
    depth: Floats
    normals: Callable[[], Floats]
    """Gives (height, width, 3) unit normals in world space, turned toward the eye; zero on a miss."""


class Image:
    """A picture in pixels, and what lies under each pixel's centre.

    The arrays have the top row first, and each is computed when it is first asked for. `np.asarray` gives
    `rgba`. Threads may share an image, and it pickles.

    `faces`, `depth` and `normals` ignore lines and points. A translucent face counts, but a wholly clear one,
    or a hole in a texture, does not. The caps of a section are numbered after the scene's faces.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        method: str,
        paint: Callable[[], Painted],
        trace: Callable[[], GBuffer],
        size: tuple[int, int] | None = None,
    ) -> None:
        self.size = size or camera.size
        self.scene, self.camera, self.method = scene, camera, method
        self._paint, self._trace = paint, trace

    @once
    def _painted(self) -> Painted:
        start = time.perf_counter()
        rgba, counts = self._paint()
        return Painted(rgba, {"method": self.method, "seconds": time.perf_counter() - start} | counts)

    @once
    def _gbuffer(self) -> GBuffer:
        return self._trace()

    @property
    def rgba(self) -> Bytes:
        """(height, width, 4) uint8, with straight alpha."""
        return self._painted.rgba

    @property
    def stats(self) -> dict[str, Any]:
        """The `method`, the `seconds` that the colours took, and the method's own counts.

        The zbuffer, painter and warnock methods count `samples` (in a pixel), `covered` (samples that met a
        face), `written` (times that a face took or tinted one) and `overdraw` (written over covered). The ray
        method counts `rays`, `shadow_rays` and `dropped_rays`.
        """
        return self._painted.counts

    @property
    def faces(self) -> Indices:
        """(height, width): the nearest face at each pixel's centre, or -1."""
        return self._gbuffer.faces

    @property
    def depth(self) -> Floats:
        """(height, width): that face's distance along the view axis, or inf."""
        return self._gbuffer.depth

    @once
    def normals(self) -> Floats:
        """(height, width, 3): its unit normal in world space, turned toward the eye, or zero."""
        return self._gbuffer.normals()

    def of_original(self, scene: Scene, renumbered: Callable[[Indices], Indices]) -> "Image":
        """The same picture, as one of the scene that this one's stands for."""
        return Image(
            scene,
            self.camera,
            self.method,
            self._paint,
            lambda: (hits := self._trace())._replace(faces=renumbered(hits.faces)),
        )

    def save(
        self,
        path: PathLike,
        *,
        buffer: str = "rgba",
        width: Length | None = None,
        height: Length | None = None,
    ) -> None:
        """Write an image file or an array, whole or not at all.

        Any buffer can be a .npy, and a .npz holds all four under their names. In image files they are stored
        so:

        - rgba: losslessly with alpha in .png, .webp, .tif and .tga; on the background or on white in .jpg,
          .bmp, .gif and .ppm.
        - depth: as float32 in .tif. In .png it is a 16-bit grey g, which stands for near + (far - near) g /
          65534, with `near` and `far` in text chunks; 65535 is a miss.
        - normals: in .png, RGB is (normal + 1) / 2, and a miss is transparent.
        - faces: as int32 in .tif. In .png, R + 256 G + 65536 B is the face plus one.

        Args:
            path: its suffix names the format.
            buffer: "rgba", "depth", "normals" or "faces".
            width, height: the size on paper, such as "90mm", which a PNG, TIFF, JPEG or BMP keeps as its
                resolution.
        """
        from planecut.writers.pixels import write_buffers

        with protecting(self.scene.sources):
            write_buffers(partial(getattr, self), self.size, path, buffer, width, height)

    def to_pillow(self) -> "PIL.Image.Image":
        """The colours as a Pillow image."""
        import PIL.Image

        return PIL.Image.fromarray(self.rgba)

    def _repr_png_(self) -> bytes:
        from planecut.writers.pixels import png_of

        return png_of(self.rgba)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.rgba, dtype) if copy else np.asarray(self.rgba, dtype)

    def __getstate__(self) -> dict[str, Any]:
        """Every array is computed, since what would draw them cannot be pickled."""
        kept = {
            name: getattr(self, name) for name in ("scene", "camera", "size", "method", "_painted", "normals")
        }
        return kept | {"_gbuffer": GBuffer(self.faces, self.depth, self.normals.copy)}

    def __repr__(self) -> str:
        return f"<Image: {self.size[0]} x {self.size[1]}, {self.method}>"
