"""Help and status, drawn over the picture."""

from functools import lru_cache

import pygame

_FONT_SIZE = 21
_PADDING, _MARGIN, _GUTTER = 9, 10, 16
_PANEL, _TEXT, _KEYS = (22, 25, 31, 205), (235, 237, 240), (255, 208, 120)

Rows = tuple[tuple[str, str], ...]


class Hud:
    def __init__(self) -> None:
        self._font = pygame.font.Font(None, _FONT_SIZE)
        self._panel = lru_cache(maxsize=8)(self._draw_panel)

    def draw(self, screen: pygame.Surface, help_rows: Rows, status: list[str], message: str) -> None:
        screen.blit(self._panel(help_rows), (_MARGIN, _MARGIN))
        bottom = screen.get_height() - _MARGIN
        for row in (("", "  ·  ".join(status)), (message, "")):
            if any(row):
                panel = self._panel((row,))
                screen.blit(panel, (_MARGIN, bottom - panel.get_height()))
                bottom -= panel.get_height() + _MARGIN // 2

    def _draw_panel(self, rows: Rows) -> pygame.Surface:
        """Two columns, the first of them highlighted."""
        font, pitch = self._font, self._font.get_height() + 4
        lines = [(font.render(_shown(a), True, _KEYS), font.render(_shown(b), True, _TEXT)) for a, b in rows]
        left, right = (max(text.get_width() for text in column) for column in zip(*lines, strict=True))
        indent = left + (_GUTTER if all(rows[0]) else 0)
        size = indent + right + 2 * _PADDING, pitch * len(rows) - 4 + 2 * _PADDING
        panel = pygame.Surface(size, pygame.SRCALPHA)
        pygame.draw.rect(panel, _PANEL, panel.get_rect(), border_radius=6)
        for number, (first, second) in enumerate(lines):
            panel.blit(first, (_PADDING, _PADDING + number * pitch))
            panel.blit(second, (_PADDING + indent, _PADDING + number * pitch))
        return panel


def _shown(text: str) -> str:
    """A file's name may hold what no font can draw."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:300])
