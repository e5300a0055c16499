"""Style vectors of running games, a move at a time."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.inference import staging
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.nets.style_net import StyleCache


class StyleStream:
    """Appends moves to the slots of a StyleNet cache, each of which holds one side of one game.

    A slot's moves must come in order. `numbers` counts them from 0, and the result is [moves, size]: the side's style
    vector after each.
    """

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self.cache = StyleCache(predictor.style_net)

    def append_moves(self, arrays: GameArrays, games: Array, plies: Array, slots: Array) -> Array:
        """Append the moves played at these plies. It takes one copy to the device, and one back."""
        net, config = self._predictor.move_net, self._predictor.device_config
        positions, (order, ends) = staging.encoded(config, arrays, games, plies), _rounds(slots)
        rows = positions.rows_of(arrays.played(games, plies))
        *inputs, played, places = staging.send(
            config, positions, rows, np.stack([order, plies[order] // 2, slots[order]])
        )
        return self._step(PolicyOutput.of(net, config, positions, inputs).tokens(played), places, ends)

    def append_tokens(self, tokens: Tensor, numbers: Array, slots: Array) -> Array:
        """Append moves whose style tokens are known."""
        (order, ends), device = _rounds(slots), self._predictor.device
        places = torch.from_numpy(np.stack([order, numbers[order], slots[order]]))
        return self._step(tokens.to(device), places.to(device), ends)

    def _step(self, tokens: Tensor, places: Tensor, ends: list[int]) -> Array:
        net = self._predictor.style_net
        vectors = tokens.new_empty(len(tokens), net.config.size)
        with self._predictor.device_config.precision():
            for start, end in pairwise([0, *ends]):
                at, numbers, slots = places[:, start:end]
                vectors.index_copy_(0, at, net.step(tokens.index_select(0, at), numbers, self.cache, slots))
        return vectors.cpu().numpy()


def _rounds(slots: Array) -> tuple[Array, list[int]]:
    """Sort moves into rounds of distinct slots, as StyleNet needs. Return their order, and where each round ends."""
    by_slot = np.argsort(slots, kind="stable")
    rounds = np.arange(len(slots)) - np.searchsorted(slots[by_slot], slots[by_slot])
    return by_slot[np.argsort(rounds, kind="stable")], np.bincount(rounds).cumsum().tolist()
