"""How many characters of two texts, or names of two paths, are the same at one end."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def shared_end(one: Sequence[str], other: Sequence[str]) -> int:
    return shared_start(one[::-1], other[::-1])
