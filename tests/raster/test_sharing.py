"""Pictures among threads and processes."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import planecut as pc
from planecut.image import Painted
from planecut.options.settings import METHODS
from planecut.writers import BUFFERS

KNOT = pc.demo("knot")
CAMERA = pc.Camera.fit(KNOT, size=(120, 90))


@pytest.mark.parametrize("method", METHODS)
def test_threads_may_share_a_picture_and_its_image_pickles(method):
    shared, alone = (pc.render(KNOT, CAMERA, method=method) for _ in range(2))
    with ThreadPoolExecutor(len(BUFFERS)) as pool:
        arrays = list(pool.map(lambda name: getattr(shared, name), BUFFERS))
    loaded = pickle.loads(pickle.dumps(alone.image))
    for name, array in zip(BUFFERS, arrays, strict=True):
        assert np.array_equal(array, getattr(loaded, name))
    assert np.array_equal(np.asarray(shared), loaded.rgba)


def test_different_images_are_painted_at_the_same_time():
    both = Barrier(2, timeout=10)
    images = [pc.Image(KNOT, CAMERA, "test", lambda: Painted(both.wait(), {}), None) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda image: image.rgba, images)) == [0, 1]
