"""Reads the part of stored profiles from which the match of a live game starts."""

from pydantic import BaseModel
from redis.asyncio import Redis

from games.game import Game
from store.keys import profile_key

Priors = tuple[tuple[float, ...], ...]  # White's and Black's, each empty if there is no profile
NO_PRIORS: Priors = ((), ())


class _StoredPrior(BaseModel):
    match_prior: tuple[float, ...] = ()


async def load_priors(redis: Redis, game: Game) -> Priors:
    """Return the priors of a Lichess game's players. A name from anywhere else may be another person's."""
    if game.site != "lichess":
        return NO_PRIORS
    stored = await redis.mget([profile_key(player.name) for player in game.players])
    return tuple(_StoredPrior.model_validate_json(each).match_prior if each else () for each in stored)
