"""Cuts a player's games down to the part that serves as precedents. It does not import torch."""

from collections.abc import Sequence

from games.game import Side

PLIES = 50  # later positions seldom resemble those of another game
MAX_GAMES = 200


def openings(sides: Sequence[Side]) -> list[Side]:
    return [Side(side.game.cut(PLIES), side.colour) for side in sides[:MAX_GAMES]]
