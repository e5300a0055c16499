"""The output of one MoveNet pass, from which the policy at any rating and the style tokens are read."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import Array, GameArrays
from models.features.move_features import MOVE_FEATURES
from models.features.softmax import expected, log_softmax, policy_stats
from models.inference.devices import DeviceConfig
from models.nets.move_net import MoveNet, PlayerContext, Positions

LOG_P = -4  # the column of a token that holds the move's log-probability


def token_size(width: int) -> int:
    return 2 * width + MOVE_FEATURES + 4


class BaselinePolicy(NamedTuple):
    """The policy with no rating, clock or site given. Tokens use it, so that style depends on moves alone."""

    log_probs: Array  # [rows]
    expected: Array  # [positions, width + MOVE_FEATURES + 3]: mean move vector, mean features, `policy_stats`


@dataclass(frozen=True)
class PolicyOutput:
    net: MoveNet
    positions: Positions
    vectors: Tensor  # [rows, width], on the network's device

    @classmethod
    def at(
        cls, net: MoveNet, device_config: DeviceConfig, arrays: GameArrays, games: Array, plies: Array
    ) -> "PolicyOutput":
        positions = Positions.at(arrays, games, plies)
        with device_config.precision():
            vectors = net(*positions.inputs(device_config.device, device_config.steps))
        return cls(net, positions, vectors[: len(positions.codes)].float())

    def log_probs(self, context: PlayerContext, personal: Array | float = 0.0) -> Array:
        """Return log-probabilities [rows, k], for contexts [positions, k] plus a personal preference [width]."""
        preferences: Array = _preferences(self.net, context) + personal
        return log_softmax(self._on_host, preferences, self.positions.offsets)

    @cached_property
    def baseline(self) -> BaselinePolicy:
        offsets = self.positions.offsets
        log_probs = log_softmax(self._on_host, _baseline_preference(self.net).repeat(len(self.positions), 0), offsets)
        means = (
            expected(np.exp(log_probs), values, offsets)[:, 0] for values in (self._on_host, self.positions.features)
        )
        return BaselinePolicy(log_probs.ravel(), np.concatenate([*means, policy_stats(log_probs.ravel(), offsets)], 1))

    def tokens(self, rows: Array) -> Tensor:
        """Return the style tokens [positions, token] of the moves in `rows`, one in each position."""
        vectors = self.vectors[torch.from_numpy(rows)]
        return tokens(vectors, self.positions.features[rows], self.baseline.log_probs[rows], self.baseline.expected)

    @cached_property
    def _on_host(self) -> Array:
        return self.vectors.cpu().numpy()


def tokens(vectors: Tensor, features: Array, log_probs: Array, expected: Array) -> Tensor:
    """Build style tokens, which describe a move and how it differs from the baseline policy's expectation.

    The columns are the move vector, its residual, the features' residuals, the log-probability, and three statistics of
    the policy.
    """
    width = vectors.shape[1]
    parts = expected[:, :width], features - expected[:, width:-3], np.maximum(log_probs, -12)[:, None], expected[:, -3:]
    rest = torch.from_numpy(np.concatenate(parts, 1)).to(vectors.device)
    return torch.cat([vectors, vectors - rest[:, :width], rest[:, width:]], 1)


def _preferences(net: MoveNet, context: PlayerContext) -> Array:
    preferences: Array = net.taste(context.features().to(net.taste_prior.device)).cpu().numpy()
    return preferences


@lru_cache(1)
def _baseline_preference(net: MoveNet) -> Array:
    return _preferences(net, PlayerContext.anybody().column())
