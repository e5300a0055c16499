"""Style vectors of running games, a move at a time."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays, ranges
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
        self._spare_slot = self.cache.take()  # for padding

    def append_moves(self, arrays: GameArrays, games: Array, plies: Array, slots: Array) -> Array:
        """Append the moves played at these plies. It takes one copy to the device, and one back."""
        net, config = self._predictor.move_net, self._predictor.device_config
        places, ends = self._rounds(plies // 2, slots)
        positions, (*inputs, sent, played) = staging.staged(config, arrays, games, plies, places, played=True)
        return self._step(PolicyOutput.of(net, config, positions, inputs).tokens(played), sent, ends)

    def append_tokens(self, tokens: Tensor, numbers: Array, slots: Array) -> Array:
        """Append moves whose style tokens are known."""
        (places, ends), device = self._rounds(numbers, slots), self._predictor.device
        return self._step(tokens.to(device), torch.from_numpy(places).to(device), ends)

    def _rounds(self, numbers: Array, slots: Array) -> tuple[Array, list[int]]:
        """Sort moves into rounds of distinct slots, as StyleNet needs, each padded like a batch of positions.

        Return each entry's move, row of the result, number and slot as [4, entries], and where each round ends.
        """
        by_slot, step = np.argsort(slots, kind="stable"), self._predictor.device_config.steps[0]
        rounds = np.arange(len(slots)) - np.searchsorted(slots[by_slot], slots[by_slot])
        order, counts = by_slot[np.argsort(rounds, kind="stable")], np.bincount(rounds)
        sizes = counts + -counts % step
        ends = sizes.cumsum()
        places = np.array([[0], [len(slots)], [0], [self._spare_slot]]).repeat(ends[-1], 1)
        places[:, ranges(ends - sizes, counts)[1]] = order, order, numbers[order], slots[order]
        return places, ends.tolist()

    def _step(self, tokens: Tensor, places: Tensor, ends: list[int]) -> Array:
        net = self._predictor.style_net
        vectors = tokens.new_empty(len(tokens) + 1, net.config.size)
        with self._predictor.device_config.precision():
            for start, end in pairwise([0, *ends]):
                moves, rows, numbers, slots = places[:, start:end]
                vectors.index_copy_(0, rows, net.step(tokens.index_select(0, moves), numbers, self.cache, slots))
        return vectors[:-1].cpu().numpy()
