"""Adaptive arithmetic coding, in whole numbers.

The writer, the reader and the meter have the same two methods, which take values and return them. The reader
ignores the values that it is given. So the syntax of a file is written down once, for all three.
"""

import math
from collections import defaultdict
from typing import Protocol

import numpy as np

from planecut.base.arrays import Bools, Ints
from planecut.errors import ReadError

_WINDOW_BYTES = 6
_FULL = 1 << 8 * _WINDOW_BYTES
_TOP_SHIFT = 8 * (_WINDOW_BYTES - 1)
_NARROW = 1 << _TOP_SHIFT
_CONTEXTS = 64
"""For each kind of flag."""

LONGEST_NUMBER = 24
"""In bits, without the sign."""


class Coder(Protocol):
    def flags(self, kind: str, contexts: Ints, values: Bools) -> Bools:
        """Bits whose odds are learnt, apart for each kind and context."""

    def uniform(self, counts: Ints, values: Ints) -> Ints:
        """Numbers below `counts`, all equally likely."""


def _new_tallies() -> defaultdict[str, list[list[int]]]:
    """How often each context has seen 0 and 1, counting from one each (Laplace's rule)."""
    return defaultdict(lambda: [[1, 1] for _ in range(_CONTEXTS)])


class RangeEncoder:
    def __init__(self) -> None:
        self._tallies = _new_tallies()
        self._output = bytearray()
        self._low, self._range = 0, _FULL

    def flags(self, kind: str, contexts: Ints, values: Bools) -> Bools:
        tallies = self._tallies[kind]
        for context, value in zip(contexts.tolist(), values.tolist(), strict=True):
            zeros, ones = tally = tallies[context]
            self._narrow(zeros if value else 0, tally[value], zeros + ones)
            tally[value] += 1
        return values

    def uniform(self, counts: Ints, values: Ints) -> Ints:
        for count, value in zip(counts.tolist(), values.tolist(), strict=True):
            self._narrow(value, 1, count)
        return values

    def finish(self) -> bytes:
        """One more byte names a point of the last interval, given that the reader pads with zeros."""
        self._low += _NARROW - 1
        self._shift()
        return bytes(self._output)

    def _narrow(self, start: int, width: int, total: int) -> None:
        unit = self._range // total
        self._low += unit * start
        self._range = unit * width
        while self._range < _NARROW:
            self._shift()

    def _shift(self) -> None:
        if self._low >= _FULL:
            last = len(self._output) - 1
            while self._output[last] == 255:
                self._output[last] = 0
                last -= 1
            self._output[last] += 1
        self._output.append(self._low >> _TOP_SHIFT & 255)
        self._low = self._low % _NARROW << 8
        self._range <<= 8


class RangeDecoder:
    def __init__(self, data: bytes) -> None:
        self._tallies = _new_tallies()
        self._input = iter(data + bytes(_WINDOW_BYTES - 1))
        self._offset, self._range = 0, 1
        self._refill()
        self._offset, self._range = self._offset << 8 | self._next_byte(), _FULL

    def flags(self, kind: str, contexts: Ints, values: Bools) -> Bools:
        tallies, found = self._tallies[kind], []
        for context in contexts.tolist():
            zeros, ones = tally = tallies[context]
            unit = self._range // (zeros + ones)
            if value := self._offset >= unit * zeros:
                self._offset -= unit * zeros
            self._range = unit * tally[value]
            tally[value] += 1
            found.append(value)
            if self._range < _NARROW:
                self._refill()
        return np.array(found, bool)

    def uniform(self, counts: Ints, values: Ints) -> Ints:
        found = []
        for count in counts.tolist():
            self._range //= count
            value, self._offset = divmod(self._offset, self._range)
            if value >= count:
                raise ReadError("the coded image is damaged: a number is out of range")
            found.append(value)
            self._refill()
        return np.array(found, np.int64)

    def finish(self) -> None:
        if next(self._input, None) is not None:
            raise ReadError("the coded image is damaged: it goes on after its last cell")

    def _refill(self) -> None:
        while self._range < _NARROW:
            self._offset = self._offset << 8 | self._next_byte()
            self._range <<= 8

    def _next_byte(self) -> int:
        byte = next(self._input, None)
        if byte is None:
            raise ReadError("the coded image is damaged: it ends early")
        return byte


class Meter:
    """Finds the writer's length without writing. Under Laplace's rule the flags' order does not matter."""

    def __init__(self) -> None:
        self._tallies: defaultdict[str, Ints] = defaultdict(lambda: np.zeros(2 * _CONTEXTS, np.int64))
        self._uniform_bits = 0.0

    def flags(self, kind: str, contexts: Ints, values: Bools) -> Bools:
        self._tallies[kind] += np.bincount(2 * contexts + values, minlength=2 * _CONTEXTS)
        return values

    def uniform(self, counts: Ints, values: Ints) -> Ints:
        self._uniform_bits += float(np.log2(counts).sum())
        return values

    def length(self) -> int:
        """In bytes, and never less than the writer's."""
        nats = sum(
            math.lgamma(zeros + ones + 2) - math.lgamma(zeros + 1) - math.lgamma(ones + 1)
            for tallies in self._tallies.values()
            for zeros, ones in tallies.reshape(-1, 2).tolist()
            if zeros or ones
        )
        # The writer's divisions round down, which costs far less than the bit that is added.
        return int(nats / math.log(2) + self._uniform_bits + 1) // 8 + 1


def unary(coder: Coder, kind: str, contexts: Ints, values: Ints, most: int, learnt: int) -> Ints:
    """Numbers up to `most`, as flags for "more". The first `learnt` places have their own odds."""
    found, active = np.zeros(len(contexts), np.int64), np.arange(len(contexts))
    for place in range(most):
        if not len(active):
            break
        active = active[
            coder.flags(kind, contexts[active] * learnt + min(place, learnt - 1), values[active] > place)
        ]
        found[active] += 1
    return found


def signed(coder: Coder, kind: str, contexts: Ints, values: Ints) -> Ints:
    """Whole numbers: the length in bits, the bit after the first, the rest and the sign."""
    sizes = np.abs(values)
    lengths = unary(coder, kind, contexts, np.frexp(sizes)[1].astype(np.int64), most=LONGEST_NUMBER, learnt=4)
    found = np.minimum(lengths, 1)

    long = np.flatnonzero(lengths > 1)
    weights = 1 << lengths[long] - 2
    upper = coder.flags(f"{kind} upper", np.minimum(lengths[long] - 2, 1), sizes[long] & weights > 0)
    found[long] = (2 + upper) * weights + coder.uniform(weights, sizes[long] % weights)

    some = np.flatnonzero(lengths)
    found[some] *= 1 - 2 * coder.uniform(np.full(len(some), 2), (values[some] < 0).astype(np.int64))
    return found
