"""The context of a player's moves: rating, time control and rating pool, as regression features."""

import numpy as np

from fairplay.stats.segments import Floats
from games.game import Game, Side, Speed

FEATURES = ("1", "rating", "rating²", "time", "rating × time", "chess.com", "rating × chess.com", "over the board")
RATING = FEATURES.index("rating")
CENTRE, UNIT = 1900, 600
LOWEST, HIGHEST = 600, 3100

_USUAL_SECONDS: dict[Speed | None, float] = {"ultraBullet": 15, "bullet": 60, "blitz": 260, "rapid": 600}


def context_of(side: Side) -> Floats:
    """Return the side's FEATURES. Ratings of unknown origin count as over-the-board ones, which expect the most."""
    game = side.game
    assert side.player.rating is not None
    rating = (min(max(side.player.rating, LOWEST), HIGHEST) - CENTRE) / UNIT
    online = game.site in ("lichess", "chess.com")
    base, increment = game.time_control(side.colour)
    if base is not None:
        seconds = base + 40 * increment
    else:
        seconds = _USUAL_SECONDS.get(game.speed, 600 if online and game.speed is None else 1800)
    time = np.log(min(max(seconds, 30), 1800) / 300) / 1.2
    chess_com = game.site == "chess.com"
    return np.array([1, rating, rating**2, time, rating * time, chess_com, rating * chess_com, not online], float)


def with_rating(side: Side, rating: int) -> Side:
    player = side.player.model_copy(update={"rating": rating})
    game: Game = side.game.model_copy(update={("white", "black")[side.colour]: player})
    return Side(game, side.colour)


def with_rating_offset(side: Side, points: int) -> Side:
    assert side.player.rating is not None
    return with_rating(side, side.player.rating + points)
