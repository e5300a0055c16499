"""The context of a player's moves: rating, time control and rating pool, as the calibration knows them."""

import numpy as np

from fairplay.stats.segments import Floats
from games.game import ONLINE, Game, Side, Speed

FEATURES = (
    *("1", "rating", "rating²", "time", "rating × time"),
    *("chess.com", "rating × chess.com", "over the board", "rating × over the board"),
)
RATING, TIME, CHESS_COM, OTB = map(FEATURES.index, ("rating", "time", "chess.com", "over the board"))
CENTRE, UNIT = 1900, 600
LOWEST, HIGHEST = 600, 3100

# In that month, FIDE raised each rating under 2000 by 0.4 of its gap to 2000, and its floor from 1000 to 1400.
FIDE_CHANGE, FIDE_PIVOT, FIDE_KEPT, FIDE_FLOOR = "2024-03", 2000, 0.6, 1400

_CENTRE_SECONDS, _TIME_UNIT = 300, 1.2
_USUAL_SECONDS: dict[Speed | None, float] = {"ultraBullet": 15, "bullet": 60, "blitz": 260, "rapid": 600}


def context_of(side: Side) -> Floats:
    """Return the FEATURES of a side that is `as_calibrated`."""
    game = side.game
    assert side.player.rating is not None
    rating = (min(max(side.player.rating, LOWEST), HIGHEST) - CENTRE) / UNIT
    online = game.site in ONLINE
    base, increment = game.time_control(side.colour)
    if base is not None:
        seconds = base + 40 * increment
    else:
        seconds = _USUAL_SECONDS.get(game.speed, 600 if online and game.speed is None else 1800)
    time = np.log(min(max(seconds, 30), 1800) / _CENTRE_SECONDS) / _TIME_UNIT
    chess_com, otb = game.site == "chess.com", not online
    return np.array(
        [1, rating, rating**2, time, rating * time, chess_com, rating * chess_com, otb, rating * otb], float
    )


def seconds_at(time: float) -> float:
    """Return the length of a game from its feature of time."""
    return float(_CENTRE_SECONDS * np.exp(_TIME_UNIT * time))


def as_calibrated(side: Side) -> Side:
    """Return the side as the models know its kind of game.

    All over-the-board games that they learnt from are classical, have no clocks, and have FIDE's ratings from before
    FIDE_CHANGE. Games of unknown origin count as such games too, which expect the most of a player.
    """
    game = side.game
    if game.site in ONLINE:
        return side
    changes = {"site": "otb", "base": None, "increment": 0, "speed": None, "clocks": ()}
    seats = {
        seat: player.model_copy(update={"rating": to_old_scale(player.rating)})
        for seat, player in zip(("white", "black"), game.players, strict=True)
        if player.rating and has_new_scale(game)
    }
    return Side(game.model_copy(update=changes | seats), side.colour)


def has_new_scale(game: Game) -> bool:
    """Return whether the ratings are FIDE's since FIDE_CHANGE. In doubt they are not, as converting lowers them."""
    is_fide = game.site not in ONLINE and all((player.rating or FIDE_FLOOR) >= FIDE_FLOOR for player in game.players)
    return is_fide and game.date >= FIDE_CHANGE


def to_old_scale(rating: float) -> int:
    return round(min(rating, FIDE_PIVOT - (FIDE_PIVOT - rating) / FIDE_KEPT))


def to_new_scale(rating: float) -> int:
    return round(max(rating, FIDE_PIVOT - (FIDE_PIVOT - rating) * FIDE_KEPT))


def with_rating(side: Side, rating: int) -> Side:
    player = side.player.model_copy(update={"rating": rating})
    game: Game = side.game.model_copy(update={("white", "black")[side.colour]: player})
    return Side(game, side.colour)
