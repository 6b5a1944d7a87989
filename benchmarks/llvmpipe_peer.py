"""Mesa's llvmpipe on one thread, driven without a screen through OSMesa."""

import ctypes
import ctypes.util
import os
from ctypes import c_char_p, c_double, c_float, c_ssize_t, c_uint, c_void_p

import harness
import numpy as np

from planecut.scene.lights import AMBIENT
from planecut.scene.shading import lights_of
from planecut.scene.smoothing import corner_normals

# From GL/gl.h.
_TRIANGLES, _UNSIGNED_BYTE, _FLOAT, _RGBA, _RENDERER = 0x0004, 0x1401, 0x1406, 0x1908, 0x1F01
_VERTEX_ARRAY, _NORMAL_ARRAY, _ARRAY_BUFFER, _STATIC_DRAW = 0x8074, 0x8075, 0x8892, 0x88E4
_PROJECTION, _DEPTH_TEST = 0x1701, 0x0B71
_LIGHTING, _COLOR_MATERIAL, _LIGHT0, _LIGHT_MODEL_AMBIENT = 0x0B50, 0x0B57, 0x4000, 0x0B53
_DIFFUSE, _POSITION, _COLOR_AND_DEPTH = 0x1201, 0x1203, 0x4100


class Llvmpipe:
    """One view of a scene in one colour, lit at its corners, with a sample a pixel. It is uploaded first."""

    def __init__(self, scene, camera):
        name = ctypes.util.find_library("OSMesa")
        if name is None:
            raise harness.UnavailableError("OSMesa is missing: apt-get install libosmesa6-dev")
        os.environ.update(GALLIUM_DRIVER="llvmpipe", LP_NUM_THREADS="0")  # It draws on the caller's thread.
        gl = self._gl = ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
        gl.OSMesaCreateContext.restype, gl.glGetString.restype = c_void_p, c_char_p
        self._pixels = np.zeros((*camera.size[::-1], 4), np.uint8)
        context = c_void_p(gl.OSMesaCreateContext(_RGBA, None))
        made = gl.OSMesaMakeCurrent(context, c_void_p(self._pixels.ctypes.data), _UNSIGNED_BYTE, *camera.size)
        if not made or b"llvmpipe" not in gl.glGetString(_RENDERER):
            raise harness.UnavailableError("OSMesa could not make a context on llvmpipe")

        to_eye = camera.axes.T * (1, -1, -1)
        corners = (scene.triangles - camera.eye) @ to_eye
        normals = corner_normals(scene)[scene.triangle_corners] @ to_eye
        self._count = 3 * len(corners)
        self._upload(np.concatenate([corners, normals], axis=2).astype(np.float32))
        self._light(scene, camera, to_eye)
        near, far = 0.9 * -corners[..., 2].max(), 1.1 * -corners[..., 2].min()
        x, y = np.array(camera.size) / 2 / camera.focal_length * near
        gl.glMatrixMode(_PROJECTION)
        gl.glFrustum(*map(c_double, (-x, x, -y, y, near, far)))

    def draw(self):
        """(height, width, 4), with the top row first."""
        self._gl.glClear(_COLOR_AND_DEPTH)
        self._gl.glDrawArrays(_TRIANGLES, 0, self._count)
        self._gl.glFinish()
        return self._pixels[::-1]

    def _upload(self, rows):
        gl, buffer = self._gl, c_uint()
        gl.glGenBuffers(1, ctypes.byref(buffer))
        gl.glBindBuffer(_ARRAY_BUFFER, buffer)
        gl.glBufferData(_ARRAY_BUFFER, c_ssize_t(rows.nbytes), c_void_p(rows.ctypes.data), _STATIC_DRAW)
        gl.glEnableClientState(_VERTEX_ARRAY)
        gl.glEnableClientState(_NORMAL_ARRAY)
        gl.glVertexPointer(3, _FLOAT, 24, c_void_p(0))
        gl.glNormalPointer(_FLOAT, 24, c_void_p(12))

    def _light(self, scene, camera, to_eye):
        gl, four = self._gl, c_float * 4
        for switch in (_DEPTH_TEST, _LIGHTING, _COLOR_MATERIAL):
            gl.glEnable(switch)
        gl.glColor4fv(four(*scene.face_colors[0]))
        gl.glLightModelfv(_LIGHT_MODEL_AMBIENT, four(AMBIENT, AMBIENT, AMBIENT, 1))
        for number, light in enumerate(lights_of(scene, camera), _LIGHT0):
            gl.glEnable(number)
            gl.glLightfv(number, _POSITION, four(*light.direction @ to_eye, 0))
            gl.glLightfv(number, _DIFFUSE, four(*light.color * light.intensity, 1))
