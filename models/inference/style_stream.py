"""Style vectors of running games, as their moves arrive."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.inference import staging
from models.inference.checkpoints import CHECKPOINT_MOVES, checkpoint
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.nets.style_net import StyleCache, StyleNet

# A style vector of one move has no others to even out the rounding of a lower precision. And these first plies have
# only 9,322 move orders, so their exact tokens are kept.
OPENING_PLIES = 3


class _Plan(NamedTuple):
    """Moves sorted into rounds, in each of which a slot reaches one checkpoint at most.

    A round has four lists: its tokens, their places in the cache, and the slots to be read, with their move numbers.
    """

    indices: Array  # every round's lists, joined
    sizes: list[int]  # of those lists
    rows: list[int]  # of the checkpoints' vectors among the results of all rounds, in the order of the moves


class StyleStream:
    """Appends moves to the slots of a StyleNet cache, each of which holds one side of one game.

    A slot's moves must come in order. `numbers` counts them from 0. The result has a style vector for each move that is
    a checkpoint; the others' tokens wait for it. `exact` is for a predictor in a lower precision, and reads the first
    plies of games.
    """

    def __init__(self, predictor: Predictor, exact: Predictor | None = None) -> None:
        self._predictor, self._exact = predictor, exact
        self.cache = StyleCache(predictor.style_net, CHECKPOINT_MOVES)
        self._spare_slot = self.cache.take()  # for padding
        self._openings: dict[bytes, Tensor] = {}

    def append_moves(self, arrays: GameArrays, games: Array, plies: Array, slots: Array) -> Array:
        """Append the moves played at these plies. It takes one copy to the device, and one back."""
        early = plies < OPENING_PLIES
        if not self._exact or not early.any():
            plan = self._plan(np.arange(len(slots)), plies // 2, slots)
            tokens, sent = _tokens(self._predictor, arrays, games, plies, plan.indices)
            return self._step(tokens, sent, plan)
        tokens = self._opening_tokens(self._exact, arrays, games[early], plies[early])
        if not early.all():
            tokens = torch.cat([tokens, *_tokens(self._predictor, arrays, games[~early], plies[~early])])
        plan = self._plan(np.argsort(np.argsort(~early, kind="stable")), plies // 2, slots)
        return self._step(tokens, torch.from_numpy(plan.indices), plan)

    def append_tokens(self, tokens: Tensor, numbers: Array, slots: Array) -> Array:
        """Append moves whose style tokens are known."""
        plan, device = self._plan(np.arange(len(slots)), numbers, slots), self._predictor.device
        return self._step(tokens.to(device), torch.from_numpy(plan.indices).to(device), plan)

    def _opening_tokens(self, exact: Predictor, arrays: GameArrays, games: Array, plies: Array) -> Tensor:
        firsts = arrays.starts[games]
        lines = [arrays.moves[first : last + 1].tobytes() for first, last in zip(firsts, firsts + plies, strict=True)]
        if new := {line: number for number, line in enumerate(lines) if line not in self._openings}:
            at = list(new.values())
            self._openings.update(zip(new, _tokens(exact, arrays, games[at], plies[at])[0], strict=True))
        return torch.stack([self._openings[line] for line in lines])

    def _plan(self, tokens: Array, numbers: Array, slots: Array) -> _Plan:
        """Plan the moves whose tokens are in these rows. The slots to be read are padded like a batch of positions."""
        rounds: defaultdict[int, tuple[list[int], ...]] = defaultdict(lambda: ([], [], [], []))
        reached: dict[int, int] = {}
        results = []
        for token, number, slot in zip(tokens.tolist(), numbers.tolist(), slots.tolist(), strict=True):
            sources, places, read, last = rounds[at := reached.get(slot, 0)]
            sources.append(token)
            places.append(slot * CHECKPOINT_MOVES + number % CHECKPOINT_MOVES)
            if checkpoint(number + 1) > number:
                reached[slot] = at + 1
                results.append((at, len(read)))
                read.append(slot)
                last.append(number)
        firsts = [0]
        for *_, read, last in rounds.values():
            padding = -len(read) % self._predictor.device_config.steps[0]
            read += [self._spare_slot] * padding
            last += [0] * padding
            firsts.append(firsts[-1] + len(read))
        lists = list(chain.from_iterable(rounds.values()))
        indices = np.fromiter(chain.from_iterable(lists), np.int64)
        return _Plan(indices, list(map(len, lists)), [firsts[at] + row for at, row in results])

    def _step(self, tokens: Tensor, indices: Tensor, plan: _Plan) -> Array:
        net, config, lists = self._predictor.style_net, self._predictor.device_config, iter(indices.split(plan.sizes))
        vectors = []
        for sources, places, slots, last in zip(lists, lists, lists, lists, strict=True):
            self.cache.put(places, tokens.index_select(0, sources))
            if len(slots):
                with config.precision():
                    vectors.append(config.run(StyleNet.step, net, slots, last, *self.cache.tensors))
        return torch.cat(vectors).cpu().numpy()[plan.rows] if vectors else np.zeros((0, net.config.size), np.float32)


def _tokens(predictor: Predictor, arrays: GameArrays, games: Array, plies: Array, *others: Array) -> list[Tensor]:
    """Return the tokens of the moves played, and then the other arrays, which go to the device in the same copy."""
    config = predictor.device_config
    positions, (*inputs, played) = staging.staged(config, arrays, games, plies, *others, played=True)
    own = len(inputs) - len(others)
    return [PolicyOutput.of(predictor.move_net, config, positions, inputs[:own]).tokens(played), *inputs[own:]]
