"""Style vectors of running games, a move at a time."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays, ranges
from models.inference import staging
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.nets.style_net import StyleCache, StyleNet

# A style vector of one move has no others to even out the rounding of a lower precision. And these first plies have
# only 9,322 move orders, so their exact tokens are kept.
OPENING_PLIES = 3


class StyleStream:
    """Appends moves to the slots of a StyleNet cache, each of which holds one side of one game.

    A slot's moves must come in order. `numbers` counts them from 0, and the result is [moves, size]: the side's style
    vector after each. `exact` is for a predictor in a lower precision, and reads the first plies of games.
    """

    def __init__(self, predictor: Predictor, exact: Predictor | None = None) -> None:
        self._predictor, self._exact = predictor, exact
        self.cache = StyleCache(predictor.style_net)
        self._spare_slot = self.cache.take()  # for padding
        self._openings: dict[bytes, Tensor] = {}

    def append_moves(self, arrays: GameArrays, games: Array, plies: Array, slots: Array) -> Array:
        """Append the moves played at these plies. It takes one copy to the device, and one back."""
        places, ends = self._rounds(plies // 2, slots)
        early = plies < OPENING_PLIES
        if not self._exact or not early.any():
            tokens, sent = _tokens(self._predictor, arrays, games, plies, places)
            return self._step(tokens, sent, ends)
        tokens = self._opening_tokens(self._exact, arrays, games[early], plies[early])
        if not early.all():
            tokens = torch.cat([tokens, *_tokens(self._predictor, arrays, games[~early], plies[~early])])
        places[0] = np.argsort(np.argsort(~early, kind="stable"))[places[0]]
        return self._step(tokens, torch.from_numpy(places), ends)

    def append_tokens(self, tokens: Tensor, numbers: Array, slots: Array) -> Array:
        """Append moves whose style tokens are known."""
        (places, ends), device = self._rounds(numbers, slots), self._predictor.device
        return self._step(tokens.to(device), torch.from_numpy(places).to(device), ends)

    def _opening_tokens(self, exact: Predictor, arrays: GameArrays, games: Array, plies: Array) -> Tensor:
        firsts = arrays.starts[games]
        lines = [arrays.moves[first : last + 1].tobytes() for first, last in zip(firsts, firsts + plies, strict=True)]
        if new := {line: number for number, line in enumerate(lines) if line not in self._openings}:
            at = list(new.values())
            self._openings.update(zip(new, _tokens(exact, arrays, games[at], plies[at])[0], strict=True))
        return torch.stack([self._openings[line] for line in lines])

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
        net, config, cache = self._predictor.style_net, self._predictor.device_config, self.cache
        vectors = tokens.new_empty(len(tokens) + 1, net.config.size)
        with config.precision():
            for start, end in pairwise([0, *ends]):
                moves, rows, numbers, slots = places[:, start:end]
                inputs = tokens.index_select(0, moves), numbers, slots, cache.sums, *cache.memory
                vectors.index_copy_(0, rows, config.run(StyleNet.step, net, *inputs))
        return vectors[:-1].cpu().numpy()


def _tokens(predictor: Predictor, arrays: GameArrays, games: Array, plies: Array, *others: Array) -> list[Tensor]:
    """Return the tokens of the moves played, and then the other arrays, which go to the device in the same copy."""
    config = predictor.device_config
    positions, (*inputs, played) = staging.staged(config, arrays, games, plies, *others, played=True)
    own = len(inputs) - len(others)
    return [PolicyOutput.of(predictor.move_net, config, positions, inputs[:own]).tokens(played), *inputs[own:]]
