"""Draws a card as one picture, in the size that chats use for link previews. It does not import torch."""

import io
import re
from functools import cache
from pathlib import Path

import chess
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from insight.card.words import headline, level_text, spoken
from insight.schema.profile import Profile

WIDTH, HEIGHT, MARGIN, BOARD = 1200, 630, 56, 416
_ZOOM = 2  # it is drawn larger and then shrunk, since Pillow's shapes have no anti-aliasing
_PAPER, _INK, _DIM, _ACCENT, _CHIP = "#14181b", "#f1efe9", "#a3aeb3", "#5ccbbb", "#263136"
_LIGHT, _DARK, _ARROW = "#f0dfc0", "#bf9a70", (123, 63, 196, 210)
_SANS, _SERIF, _PIECES = "NotoSans-Regular", "NotoSerif-Bold", "NotoSansSymbols2-Regular"
_DRAWABLE = re.compile(
    "[ -\u017f\u0218-\u021b\u0370-\u045f\u0490\u0491\u1ea0-\u1ef9\u2010-\u2027]*"
)  # the fonts' range
_TEXT_WIDTH = WIDTH - 3 * MARGIN - BOARD


def draw_card(profile: Profile, whole: bool = True) -> bytes:
    """Return a PNG of the card. Unless it is `whole`, it says only who the nearest masters are."""
    canvas, (first, *others) = _Canvas(), profile.style.masters
    name = spoken(profile.player) if _DRAWABLE.fullmatch(profile.player) else "This player"
    y = canvas.text(MARGIN - 8, f"{name} {headline(profile.style)}", _SERIF, 34, _INK, shrink=True)
    y = canvas.text(y - 6, first.name, _SERIF, 72, _ACCENT, shrink=True)
    y = canvas.text(y, f"then {' and '.join(master.name for master in others)}", _SANS, 23, _DIM, shrink=True)
    y = canvas.text(y + 22, why := profile.style.why * whole or first.about, _SANS, 27, _INK, lines=4)
    if why != first.about and y < 320:
        y = canvas.text(y + 10, f"{first.surname}: {first.about}", _SANS, 21, _DIM, lines=3 if y < 290 else 2)
    caption = f"From {profile.games:,} game{'s' * (profile.games != 1)}"
    if not whole:
        return canvas.finish(chess.STARTING_FEN, caption)
    canvas.chips(max(y + 14, 410), [trait.label for trait in profile.traits])
    if profile.scales:
        canvas.text(484, level_text(profile.scales[0], brief=True), _SANS, 23, _DIM, shrink=True)
    habit = next((trait for trait in profile.traits if trait.examples and trait.z > 0 and trait.key != "hangs"), None)
    if pair := first.positions:
        return canvas.finish(pair.player.fen, caption, pair.player.uci, f"{pair.player.san}, as {first.surname} played")
    if habit:
        example = habit.examples[0]
        return canvas.finish(example.fen, caption, example.uci, f"{habit.label}: {example.san}")
    return canvas.finish(chess.STARTING_FEN, caption)


@cache
def draw_teaser() -> bytes:
    """Return a PNG for a link whose card has not been made, or may not be shown."""
    canvas = _Canvas()
    y = canvas.text(130, "Which master do you play like?", _SERIF, 64, _ACCENT, lines=2)
    canvas.text(y + 24, "Your style, your habits and where your points go, from your own games.", _SANS, 27, _INK, 3)
    return canvas.finish(chess.STARTING_FEN, "")


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(__file__).with_name("fonts") / f"{name}.ttf", size * _ZOOM)


def _length(text: str, font: str, size: int) -> float:
    return _font(font, size).getlength(text) / _ZOOM


class _Canvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM), _PAPER)
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def text(self, y: float, text: str, font: str, size: int, fill: str, lines: int = 1, shrink: bool = False) -> float:
        """Write in the left column, wrapped or shrunk to fit and else cut short. Return the y below it."""
        if shrink:
            size = max(min(size, int(size * _TEXT_WIDTH / max(_length(text, font, size), 1))), size // 2)
        rows = [""]
        for word in text.split():
            if rows[-1] and len(rows) < lines and _length(f"{rows[-1]} {word}", font, size) > _TEXT_WIDTH:
                rows.append("")
            rows[-1] = f"{rows[-1]} {word}".strip()
        for row in rows:
            while _length(row, font, size) > _TEXT_WIDTH + size / 2:
                row = f"{row[:-2]}…"
            self._write(MARGIN, y, row, font, size, fill)
            y += 1.36 * size
        return y

    def chips(self, y: float, labels: list[str]) -> None:
        x: float = MARGIN
        for label in labels:
            if (right := x + _length(label, _SANS, 23) + 36) <= MARGIN + _TEXT_WIDTH:
                self._draw.rounded_rectangle([_ZOOM * it for it in (x, y, right, y + 48)], 24 * _ZOOM, _CHIP)
                self._write(x + 18, y + 23, label, _SANS, 23, _INK, "lm")
                x = right + 10

    def finish(self, fen: str, footer: str, uci: str = "", caption: str = "") -> bytes:
        """Add the board, seen from the mover's side, and the footer. Return the PNG."""
        board, left, side = chess.Board(fen), WIDTH - MARGIN - BOARD, BOARD // 8

        def centre(square: int) -> np.ndarray:
            seen = square if board.turn else 63 - square
            return np.array([left + side * (seen % 8 + 0.5), MARGIN + side * (7.5 - seen // 8)])

        for square in chess.SQUARES:
            middle = centre(square)
            corners = _ZOOM * np.array([middle - side / 2, middle + side / 2])
            self._draw.rectangle(corners.ravel().tolist(), _LIGHT if (square + square // 8) % 2 else _DARK)
        for square, piece in board.piece_map().items():
            x, y = centre(square) + np.array([0, 0.38 * side])
            solid, outline = (chess.Piece(piece.piece_type, white).unicode_symbol() for white in (False, True))
            self._write(x, y, solid, _PIECES, side + 2, "#fff" if piece.color else "#1b1b1b", "ms")
            if piece.color:
                self._write(x, y, outline, _PIECES, side + 2, "#1b1b1b", "ms")
        if uci:
            start, end = (centre(chess.parse_square(name)) for name in (uci[:2], uci[2:4]))
            length = float(np.linalg.norm(end - start))
            along = (end - start) / length
            half = [(10, 5), (length - 24, 5), (length - 24, 15), (length, 0)]
            shape = np.array([*half, *((x, -y) for x, y in reversed(half))]) @ [along, [-along[1], along[0]]]
            self._draw.polygon((_ZOOM * (start + shape)).ravel().tolist(), _ARROW)
        self._write(left + BOARD / 2, MARGIN + BOARD + 12, caption, _SANS, 23, _DIM, "ma")
        self._write(MARGIN, HEIGHT - 40, "plyprint", _SERIF, 28, _INK, "ls")
        self._write(WIDTH - MARGIN, HEIGHT - 40, footer, _SANS, 21, _DIM, "rs")
        self._image.reduce(_ZOOM).save(png := io.BytesIO(), "PNG")
        return png.getvalue()

    def _write(self, x: float, y: float, text: str, font: str, size: int, fill: str, anchor: str = "la") -> None:
        self._draw.text((_ZOOM * x, _ZOOM * y), text, fill, _font(font, size), anchor)
