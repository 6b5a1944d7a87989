"""The bytes of a coded image. Version 1 has these fields, little-endian, each after its size in bytes:

4: "BSPI".
1: the version. A newer one is refused.
4: the CRC-32 of all that follows.
2, 2: width and height.
1: channels, 1 to 4.
1: shrink. The tree's grid is the size divided by this, rounded up.
1: the quantiser's step, as a code c for (8 + c % 8) * 2 ** (c // 8) / 128.
6: smoothing weights, signed, in 64ths.
2 a channel: the mean premultiplied colour, in 256ths of a level.
the rest: the nodes, level by level, as `syntax` defines them.
"""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from planecut import limits
from planecut.base.arrays import Indices
from planecut.errors import LimitError, ReadError
from planecut.geometry.paths import Paths
from planecut.image_coding.entropy import RangeDecoder, RangeEncoder
from planecut.image_coding.smoothing import WEIGHT_COUNT
from planecut.image_coding.syntax import Nodes, code_nodes
from planecut.image_coding.tree import CutTree, Size

MAGIC = b"BSPI"
VERSION = 1
MAX_SIDE = 65_535

_PREFIX = struct.Struct("<4sBI")  # Magic, version, and the CRC-32 of all that follows.
_FIELDS = struct.Struct(f"<HHBBB{WEIGHT_COUNT}b")
_STEPS = [(8 + code % 8) * (1 << code // 8) / 128 for code in range(256)]  # Eight to the octave, all exact.
_MEAN_UNITS = 256


class Header(NamedTuple):
    size: Size
    shrink: int
    """The tree is drawn on a grid this many times coarser than the image."""
    step: float
    weights: tuple[int, ...]
    """Of the smoothing filter."""
    mean: tuple[float, ...]
    """Of each channel, premultiplied."""

    @property
    def grid(self) -> Size:
        return grid_of(self.size, self.shrink)


def grid_of(size: Size, shrink: int) -> Size:
    return -(-size[0] // shrink), -(-size[1] // shrink)


def header_length(channels: int) -> int:
    return _PREFIX.size + _FIELDS.size + 2 * channels


def nearest_step(step: float) -> float:
    """The nearest that a header can hold."""
    return min(_STEPS, key=lambda stored: abs(stored - step))


def nearest_mean(mean: float) -> float:
    return round(mean * _MEAN_UNITS) / _MEAN_UNITS


def check_size(size: Size) -> None:
    width, height = size
    if max(size) > MAX_SIDE:
        raise LimitError(f"{width:,} x {height:,} pixels are past the limit of {MAX_SIDE:,} a side")
    limits.check("MAX_PIXELS", width * height, f"pixels ({width:,} x {height:,})")


def pack(header: Header, tree: CutTree, nodes: Nodes) -> bytes:
    writer, hints = RangeEncoder(), np.zeros(1, np.int64)
    for level in np.split(np.arange(len(tree)), tree.levels[1:-1]):
        hints = code_nodes(writer, tree.cells.take(level), hints, nodes.where(level)).hints()
    channels = len(header.mean)
    body = (
        _FIELDS.pack(*header.size, channels, header.shrink, _STEPS.index(header.step), *header.weights)
        + struct.pack(f"<{channels}H", *(round(value * _MEAN_UNITS) for value in header.mean))
        + writer.finish()
    )
    return _PREFIX.pack(MAGIC, VERSION, zlib.crc32(body)) + body


def unpack(data: bytes) -> tuple[Header, CutTree, Nodes]:
    header = _header_of(data)
    channels = len(header.mean)
    reader, levels = RangeDecoder(data[header_length(channels) :]), list[Nodes]()

    def read_level(cells: Paths) -> Indices:
        hints = levels[-1].hints() if levels else np.zeros(1, np.int64)
        levels.append(code_nodes(reader, cells, hints, Nodes.blank(len(cells), channels)))
        return levels[-1].cuts

    tree = CutTree.grown(header.grid, read_level)
    if levels[-1].cuts.any():
        raise ReadError("the coded image is damaged: its tree is too deep")
    reader.finish()
    return header, tree, Nodes(*map(np.concatenate, zip(*levels, strict=True)))


def _header_of(data: bytes) -> Header:
    if not data.startswith(MAGIC):
        raise ReadError(f"not a coded image: it does not start with {MAGIC.decode()}")
    if len(data) > len(MAGIC) and (version := data[len(MAGIC)]) > VERSION:
        raise ReadError(
            f"the coded image has version {version}, and this planecut reads up to {VERSION}: upgrade it"
        )
    if len(data) < header_length(1):
        raise ReadError("the coded image is damaged: it ends early")
    if _PREFIX.unpack_from(data)[1:] != (VERSION, zlib.crc32(data[_PREFIX.size :])):
        raise ReadError("the coded image is damaged or incomplete: its checksum is wrong")
    width, height, channels, shrink, step, *weights = _FIELDS.unpack_from(data, _PREFIX.size)
    if not (width and height and shrink and 1 <= channels <= 4 and len(data) > header_length(channels)):
        raise ReadError("the coded image is damaged: its header is impossible")
    check_size((width, height))
    mean = struct.unpack_from(f"<{channels}H", data, header_length(0))
    return Header((width, height), shrink, _STEPS[step], tuple(weights), tuple(v / _MEAN_UNITS for v in mean))
