"""The names of models that are more than a path."""

import re

GENERATED = ("demo:", "dungeon:")
"""How the names of those without a file begin."""


def split_wad(source: str) -> tuple[str, str | None] | None:
    """The file and the map of "FILE.wad" or "FILE.wad:MAP"; None for anything else."""
    match = re.fullmatch(r"(.*\.wad)(?::([^:./]*)|(?:/\.?)*)", source, re.IGNORECASE | re.DOTALL)
    return (match[1], match[2]) if match else None
