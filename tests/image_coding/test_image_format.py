import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import planecut as pc
from planecut.image_coding.codec import CodedImage, decode_image
from planecut.image_coding.entropy import Meter, RangeDecoder, RangeEncoder, signed

pytestmark = pytest.mark.core

SAMPLE = (Path(__file__).parents[1] / "released" / "rgba.bspi").read_bytes()


def sealed(data):
    """With a checksum that matches."""
    return data[:5] + struct.pack("<I", zlib.crc32(data[9:])) + data[9:]


def test_every_changed_byte_and_every_truncation_is_refused():
    for place in range(len(SAMPLE)):
        changed = SAMPLE[:place] + bytes([SAMPLE[place] ^ 1 << place % 8]) + SAMPLE[place + 1 :]
        for data in (changed, SAMPLE[:place]):
            with pytest.raises(pc.ReadError):
                decode_image(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"GIF89a" + SAMPLE, "not a coded image"),
        (b"BSPI\x02", "version 2.*upgrade"),
        (sealed(SAMPLE + b"\0"), "goes on"),
        (sealed(SAMPLE[:60]), "damaged"),
        (sealed(SAMPLE[:9] + bytes(2) + SAMPLE[11:]), "header"),
        (sealed(SAMPLE[:9] + b"\xff" * 4 + SAMPLE[13:]), "65,535 x 65,535.*MAX_PIXELS"),
        ("picture.bspi", "must be bytes"),
    ],
    ids=["foreign", "newer", "longer", "shorter", "empty", "absurd", "text"],
)
def test_a_refusal_names_its_cause(data, message):
    with pytest.raises(pc.Error, match=message):
        decode_image(data)


def test_nonsense_with_a_good_checksum_is_refused_or_painted():
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        data = bytearray(SAMPLE)
        data[rng.integers(13, len(data))] = rng.integers(256)
        try:
            assert CodedImage(sealed(data)).pixels().shape[:2] == (48, 64)
        except pc.ReadError:
            refused += 1
    assert 0 < refused < 150


@pytest.mark.parametrize("count", [0, 1, 5, 40, 3000])
def test_the_reader_returns_what_was_written_and_the_meter_knows_its_length(count):
    rng = np.random.default_rng(count)
    contexts, counts = rng.integers(4, size=count), rng.integers(1, 50_000, count)
    values = [rng.random(count) < 0.02, counts - 1, (rng.laplace(size=count) ** 5).astype(np.int64)]

    def code(coder, flags, numbers, wholes):
        return (
            coder.flags("a", contexts, flags),
            coder.uniform(counts, numbers),
            signed(coder, "b", contexts, wholes),
        )

    code(writer := RangeEncoder(), *values)
    code(meter := Meter(), *values)
    data = writer.finish()
    assert 0 <= meter.length() - len(data) <= 1
    found = code(reader := RangeDecoder(data), *map(np.zeros_like, values))
    reader.finish()
    assert all(map(np.array_equal, found, values))
