"""Leanings: the plain mean of how a player's moves differ from what anybody would have played.

StyleNet learns from a few thousand players, and leans on their openings. This mean has nothing to overfit, and keeps
what the network passes over.
"""

from torch import Tensor

from models.features.game_arrays import Array
from models.nets.style_net import StyleNet

_FIRST_MOVE = 4
_PULL = 10  # a game with this many moves counts half


def leanings(style: StyleNet, width: int, tokens: Tensor, numbers: Tensor, real: Tensor) -> Array:
    """A vector for each game, from StyleNet's arguments. A token's first `width` numbers are the move itself."""
    counted = (real & (numbers >= _FIRST_MOVE)).float()[:, None]
    sums = (counted @ tokens[..., width:].float())[:, 0]
    vectors: Array = (sums / (counted.sum(2) + _PULL) / style.spread[width:]).cpu().numpy()
    return vectors
