"""One MoveNet pass over some positions, and all that is read from it: odds at any taste, and style tokens."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.features.move_features import MOVE_FEATURES
from models.features.softmax import expected, log_softmax, openness
from models.inference.devices import DeviceConfig
from models.nets.move_net import MoveNet, PlayerContext, Positions

LOG_P = -4  # the column of a token that holds the move's log odds


def token_size(width: int) -> int:
    return 2 * width + MOVE_FEATURES + 4


class BaselinePolicy(NamedTuple):
    """The odds for a player of whom nothing is known, so that style depends on moves alone."""

    log_p: Array  # [rows]
    expected: Array  # [positions, width + MOVE_FEATURES + 3]: the mean vector and facts, and how open the choice is


@dataclass(frozen=True)
class PolicyOutput:
    net: MoveNet
    positions: Positions
    vectors: Tensor  # [rows, width], on the network's device

    @classmethod
    def at(cls, net: MoveNet, runner: DeviceConfig, table: GameArrays, games: Array, plies: Array) -> "PolicyOutput":
        positions = Positions.at(table, games, plies)
        with runner.precision():
            vectors = net(*positions.inputs(runner.device, runner.steps))
        return cls(net, positions, vectors[: len(positions.codes)].float())

    def log_odds(self, context: PlayerContext, personal: Array | float = 0.0) -> Array:
        """[rows, tastes], from a context of shape [positions, tastes]."""
        tastes: Array = _tastes(self.net, context) + personal
        return log_softmax(self._on_host, tastes, self.positions.offsets)

    @cached_property
    def anybody(self) -> BaselinePolicy:
        offsets = self.positions.offsets
        logs = log_softmax(self._on_host, _anybodys_taste(self.net).repeat(len(self.positions), 0), offsets)
        means = (expected(np.exp(logs), values, offsets)[:, 0] for values in (self._on_host, self.positions.facts))
        return BaselinePolicy(logs.ravel(), np.concatenate([*means, openness(logs.ravel(), offsets)], 1))

    def tokens(self, rows: Array) -> Tensor:
        """The token of one move in each position."""
        vectors = self.vectors[torch.from_numpy(rows)]
        return tokens(vectors, self.positions.facts[rows], self.anybody.log_p[rows], self.anybody.expected)

    @cached_property
    def _on_host(self) -> Array:
        return self.vectors.cpu().numpy()


def tokens(vectors: Tensor, facts: Array, log_p: Array, expected: Array) -> Tensor:
    """What was played, and how it differs from what anybody would have played: the choice without the position."""
    width = vectors.shape[1]
    parts = expected[:, :width], facts - expected[:, width:-3], np.maximum(log_p, -12)[:, None], expected[:, -3:]
    rest = torch.from_numpy(np.concatenate(parts, 1)).to(vectors.device)
    return torch.cat([vectors, vectors - rest[:, :width], rest[:, width:]], 1)


def _tastes(net: MoveNet, context: PlayerContext) -> Array:
    tastes: Array = net.taste(context.features().to(net.taste_prior.device)).cpu().numpy()
    return tastes


@lru_cache(1)
def _anybodys_taste(net: MoveNet) -> Array:
    return _tastes(net, PlayerContext.anybody().column())
