"""Leanings: a game's mean residual, the difference between the moves played and the baseline policy's expectation.

StyleNet is trained on a few thousand players and relies on their openings. This mean has no parameters to overfit, and
keeps what the network ignores.
"""

from torch import Tensor

from models.features.game_arrays import Array
from models.nets.style_net import StyleNet

_FIRST_MOVE = 4
_SHRINKAGE = 10  # a game with this many moves counts half


def leanings(style: StyleNet, width: int, tokens: Tensor, numbers: Tensor, mask: Tensor) -> Array:
    """Return [games, token - width] from StyleNet's inputs. The first `width` columns, the move vector, are dropped."""
    counted = (mask & (numbers >= _FIRST_MOVE)).float()[:, None]
    sums = (counted @ tokens[..., width:].float())[:, 0]
    vectors: Array = (sums / (counted.sum(2) + _SHRINKAGE) / style.spread[width:]).cpu().numpy()
    return vectors
