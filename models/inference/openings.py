"""How much of a player's games serves as precedents. Free of torch, for the processes that only pass them on."""

from collections.abc import Sequence

from games.game import Side

PLIES = 50  # later positions seldom resemble those of another game
MAX_GAMES = 200


def openings(sides: Sequence[Side]) -> list[Side]:
    return [Side(side.game.cut(PLIES), side.colour) for side in sides[:MAX_GAMES]]
