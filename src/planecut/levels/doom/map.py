"""A Doom map, as segments and as a scene."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, frozen
from planecut.base.files import warn
from planecut.errors import InputError
from planecut.levels.doom.artwork import Artwork
from planecut.levels.doom.doors import PLAYER_HEIGHT, opened
from planecut.levels.doom.meshes import plain_mesh, textured_mesh
from planecut.levels.doom.records import Linedef, Sector, Start, segments_of
from planecut.levels.doom.regions import VOID, Subdivision
from planecut.levels.doom.surfaces import Face, Shell
from planecut.levels.level import Level, Player
from planecut.scene.camera import Camera
from planecut.scene.lights import AMBIENT, Light
from planecut.scene.objects import mark_sources
from planecut.scene.scene import Scene
from planecut.scene.textures import Texture

if TYPE_CHECKING:
    from planecut.drawing import Drawing

# Doom's player, a little smaller, as maps have gaps of just its size. Gravity is a unit per tic squared.
PLAYER = Player(radius=15, height=PLAYER_HEIGHT - 1, eye=41, step=24.5, speed=290, gravity=35**2)
_FOV = 65  # With the picture's shape, about Doom's 90 degrees across.
_SIZE = (1280, 800)
_PARTS = ("floors", "ceilings", "walls", "grates")


class DoomMap:
    """One map of a WAD, in Doom's units: x is east, y north and z up. `planecut.doom_map` reads one.

    Attributes:
        lines, sectors: as the map stores them, and in its order.
        start: the first player's, or None.
        doors: for each sector that an action opens, whether its ceiling rises (or else its floor sinks).
    """

    sources: frozenset[Path] = frozenset()

    def __init__(
        self,
        name: str,
        lines: Sequence[Linedef],
        sectors: Sequence[Sector],
        start: Start | None,
        doors: dict[int, bool],
        artwork: Artwork,
    ) -> None:
        self.name, self.lines, self.sectors = name, tuple(lines), tuple(sectors)
        self.start, self.doors, self._artwork = start, doors, artwork

    @cached_property
    def segments(self) -> Floats:
        """(n, 2, 2): each line's start and end. Its front is on the right."""
        return frozen(segments_of(self.lines))

    @cached_property
    def sides(self) -> Ints:
        """(n,): 1 for a wall, and 2 for a line with a sector on both sides."""
        return frozen(np.array([bool(line.front) + bool(line.back) for line in self.lines], np.int64))

    @cached_property
    def side_segments(self) -> Floats:
        """(k, 2, 2): a segment for each side, with its sector on the right. Node builders count these."""
        fronts, backs = np.array([(bool(line.front), bool(line.back)) for line in self.lines]).T
        return frozen(np.concatenate([self.segments[fronts], self.segments[backs, ::-1]]))

    @cached_property
    def blocking(self) -> Bools:
        """(n,): whether a line stops the player both ways, with the doors open. A ledge does not."""
        sectors = opened(self.sectors, self.lines, self.doors)

        def stops(line: Linedef) -> bool:
            if not (line.front and line.back):
                return bool(line.front or line.back)
            front, back = sectors[line.front.sector], sectors[line.back.sector]
            return (
                line.blocks or min(front.ceiling, back.ceiling) - max(front.floor, back.floor) < PLAYER_HEIGHT
            )

        return frozen(np.array([stops(line) for line in self.lines]))

    def drawing(self) -> "Drawing":
        """The map from above: walls, doors, steps, changes of ceiling and the start."""
        from planecut.levels.doom.automap import draw_automap

        return draw_automap(self.lines, self.sectors, self.doors, self.start).made_from(self.sources)

    @cached_property
    def _division(self) -> Subdivision:
        return Subdivision.mended([line for line in self.lines if line.front or line.back])

    def scene(self, *, open_doors: bool = True, ceilings: bool = True) -> Level:
        """Textured floors, ceilings, walls, grates and sky, seen from the player's start.

        Colours are brightened by a gamma of 0.75. The sky has its mean colour, and the viewer shows the
        panorama there. A door is a sector that is too low for the player, and that some line's action opens.

        Apart from the grates, the faces close even in a faulty map. A side that names the wrong sector is
        outvoted by the rest of its region. Loose ends of walls are joined to the nearest others. The
        neighbour's flat stands in for a missing upper or lower texture. Over a sector that refers to itself,
        such as deep water, the floor around it runs on, and its true floor is in `obstacles`.

        Args:
            open_doors: whether doors stand open, or shut as when the game begins.
            ceilings: without them and the sky, the rooms can be seen from above.
        """
        division, artwork = self._division, self._artwork
        sectors = opened(self.sectors, self.lines, self.doors) if open_doors else self.sectors
        shell = Shell(division, division.apparent_sectors, sectors, artwork)
        groups: dict[tuple[str, str], list[Face]] = defaultdict(list)
        for face in (*shell.flats(), *shell.walls(), *shell.grates()):
            groups[face.part, "" if face.part == "sky" else face.texture].append(face)
        if not groups:
            raise InputError(f"{self.name} encloses no space")
        meshes = [
            textured_mesh(division, faces, artwork)
            for wanted in _PARTS
            for (part, _), faces in groups.items()
            if part == wanted and (ceilings or part != "ceilings")
        ]
        sky = self._sky() if ceilings and ("sky", "") in groups else None
        if sky:
            # The rows above the horizon.
            color = sky.pixels[: math.ceil(len(sky.pixels) * 0.6)].mean(axis=(0, 1)).round() / 255
            meshes.append(plain_mesh(division, groups["sky", ""], "sky", color))
        self._report_missing()
        mark_sources(meshes, self.sources)
        feet, heading = self._standpoint(sectors)
        eye = feet + np.array([0, 0, PLAYER.eye])
        return Level(
            meshes,
            start=feet,
            heading=heading,
            body=PLAYER,
            obstacles=partial(self._obstacles, sectors),
            sky=sky,
            is_interior=True,
            camera=Camera(eye, eye + 256 * heading, fov=_FOV, size=_SIZE) if ceilings else None,
            lights=_even_lights(),
        )

    def _obstacles(self, sectors: Sequence[Sector]) -> Scene:
        shell = Shell(self._division, self._division.sectors, sectors, self._artwork)
        parts = {"shell": [*shell.flats(), *shell.walls()], "barriers": list(shell.barriers())}
        return Scene([plain_mesh(self._division, faces, name) for name, faces in parts.items() if faces])

    def _standpoint(self, sectors: Sequence[Sector]) -> tuple[Floats, Floats]:
        """The player's start. Without one that lies in a room, a place before the longest wall."""
        division = self._division
        if self.start and (sector := division.sector_at(*self.start[:2])) != VOID:
            angle = math.radians(self.start.angle)
            heading = np.round([math.cos(angle), math.sin(angle), 0], 15) + 0.0
            return np.array([*self.start[:2], sectors[sector].floor], np.float64), heading
        tails = division.points[division.tails]
        ways = tails[np.arange(len(tails)) ^ 1] - tails
        headroom = np.array([sector.ceiling - sector.floor for sector in sectors] + [0])[division.sectors]
        half = int(np.argmax(np.hypot(*ways.T) * np.clip(headroom, 0, PLAYER_HEIGHT) ** 4))
        inward = np.array([-ways[half, 1], ways[half, 0], 0]) / np.hypot(*ways[half])
        middle = np.array([*(tails[half] + ways[half] / 2), sectors[division.sectors[half]].floor])
        return middle + inward * (PLAYER.radius + 1), inward

    def _sky(self) -> Texture:
        """Doom changes the sky with each episode, and Doom II at maps 12 and 21."""
        number = 1
        if episode := re.fullmatch(r"E(\d)M\d+", self.name):
            number = int(episode[1])
        elif level := re.fullmatch(r"MAP(\d\d)", self.name):
            number += (int(level[1]) >= 12) + (int(level[1]) >= 21)
        return self._artwork.texture(f"SKY{number if self._artwork.has_wall(f'SKY{number}') else 1}", "wall")

    def _report_missing(self) -> None:
        if missing := sorted(self._artwork.missing):
            names = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if len(missing) > 5 else "")
            warn(f"{self.name}: using plain colours for textures that were not found: {names}")

    def _repr_svg_(self) -> str:
        return self.drawing()._repr_svg_()

    def __repr__(self) -> str:
        return f"<DoomMap {self.name}: {len(self.lines):,} lines, {len(self.sectors):,} sectors>"


def _even_lights() -> list[Light]:
    """Suns that light every wall, floor and ceiling fully and alike, since a map's light is in its colours.

    Five around the horizon add up to between 1.54 and 1.62 of one, whichever way a wall faces.
    """
    around = [(math.cos(angle), math.sin(angle), 0) for angle in np.arange(5) * math.tau / 5]
    return [
        *(Light(direction=way, intensity=(1 - AMBIENT) / 1.58) for way in around),
        *(Light(direction=(0, 0, up), intensity=1 - AMBIENT) for up in (1, -1)),
    ]
