"""gl2ps at its most correct (BSP sort, best root, occlusion cull), driven without a screen through OSMesa."""

import ctypes
import ctypes.util
from ctypes import c_char_p, c_double, c_int, c_void_p
from functools import cache
from typing import NamedTuple

import harness
import numpy as np
from oracles.pictures import face_colors

# From GL/gl.h and gl2ps.h.
_TRIANGLES, _UNSIGNED_BYTE, _FLOAT, _RGBA = 0x0004, 0x1401, 0x1406, 0x1908
_PROJECTION, _VERTEX_ARRAY, _COLOR_ARRAY = 0x1701, 0x8074, 0x8076
_SVG, _BSP_SORT, _SUCCESS = 4, 3, 0
_SILENT, _BEST_ROOT, _OCCLUSION_CULL = 1 << 2, 1 << 3, 1 << 4


class Result(NamedTuple):
    seconds: float
    file_size: int


def measure(scene, camera, path=None):
    """gl2ps's best time from arrays to SVG on disk. It is handed shaded triangles in eye space for free."""
    path = path or harness.scratch("gl2ps.svg")
    corners = ((scene.triangles - camera.eye) @ camera.axes.T * (1, -1, -1)).astype(np.float32)
    colors = face_colors(scene, camera)[scene.triangle_faces].repeat(3, axis=0).astype(np.float32)
    _set_camera(camera, -corners[..., 2])
    seconds = harness.best_time(lambda: _write(corners, colors, camera.size, path), repeats=3)
    return Result(seconds, path.stat().st_size)


@cache
def _libraries():
    names = [ctypes.util.find_library(name) for name in ("OSMesa", "gl2ps", "c")]
    if None in names:
        raise harness.UnavailableError("gl2ps is missing: apt-get install libgl2ps-dev libosmesa6-dev")
    # OSMesa goes first, with global symbols, so that gl2ps's calls to OpenGL reach it.
    gl, gl2ps, libc = (ctypes.CDLL(name, ctypes.RTLD_GLOBAL) for name in names)
    gl.OSMesaCreateContext.restype = libc.fopen.restype = c_void_p
    gl.frame = ctypes.create_string_buffer(4)  # Feedback mode draws nothing, so one pixel serves.
    context = c_void_p(gl.OSMesaCreateContext(_RGBA, None))
    if not gl.OSMesaMakeCurrent(context, gl.frame, _UNSIGNED_BYTE, 1, 1):
        raise harness.UnavailableError("OSMesa could not make an OpenGL context")
    return gl, gl2ps, libc


def _set_camera(camera, depths):
    gl = _libraries()[0]
    far = 1.1 * float(depths.max())
    near = max(0.9 * float(depths.min()), far / 1000)
    x, y = np.array(camera.size) / 2 / camera.focal_length * (1 if camera.is_orthographic else near)
    gl.glViewport(0, 0, *camera.size)
    gl.glMatrixMode(_PROJECTION)
    gl.glLoadIdentity()
    (gl.glOrtho if camera.is_orthographic else gl.glFrustum)(*map(c_double, (-x, x, -y, y, near, far)))


def _write(corners, colors, size, path):
    gl, gl2ps, libc = _libraries()
    stream = c_void_p(libc.fopen(bytes(path), b"wb"))
    viewport = (c_int * 4)(0, 0, *size)
    mode = (_SVG, _BSP_SORT, _SILENT | _BEST_ROOT | _OCCLUSION_CULL, _RGBA)
    no_palette = (0, None, 0, 0, 0)
    floats = 23 * len(corners) + 1024
    gl2ps.gl2psBeginPage(
        b"peer", b"gl2ps", viewport, *mode, *no_palette, floats, stream, c_char_p(bytes(path))
    )
    gl.glEnableClientState(_VERTEX_ARRAY)
    gl.glEnableClientState(_COLOR_ARRAY)
    gl.glVertexPointer(3, _FLOAT, 0, c_void_p(corners.ctypes.data))
    gl.glColorPointer(4, _FLOAT, 0, c_void_p(colors.ctypes.data))
    gl.glDrawArrays(_TRIANGLES, 0, 3 * len(corners))
    status = gl2ps.gl2psEndPage()
    libc.fclose(stream)
    if status != _SUCCESS:
        raise RuntimeError(f"gl2ps failed with status {status}")
