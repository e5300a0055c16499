"""The output of one MoveNet pass, from which the policy at any rating and the style tokens are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from games.scheduling import checkpoint
from models.features.game_arrays import Array, GameArrays
from models.features.move_features import MOVE_FEATURES
from models.features.softmax import log_softmax
from models.inference import staging
from models.inference.devices import DeviceConfig
from models.nets.move_net import MoveNet, PlayerContext, Positions

LOG_P = -4  # the column of a token that holds the move's log-probability


def token_size(width: int) -> int:
    return 2 * width + MOVE_FEATURES + 4


class BaselinePolicy(NamedTuple):
    """The policy with no rating, clock or site given. Tokens use it, so that style depends on moves alone."""

    log_probs: Tensor  # [rows]
    # [positions, width + MOVE_FEATURES + 3]: the mean move vector, the mean features, the entropy in nats, the highest
    # probability, and ln(1 + legal moves)
    expected: Tensor


@dataclass(frozen=True)
class PolicyOutput:
    """The tensors are on the network's device, and have a row for each legal move."""

    net: MoveNet
    device_config: DeviceConfig
    positions: Positions
    vectors: Tensor  # [rows, width]
    features: Tensor
    owner: Tensor

    @classmethod
    def at(
        cls, net: MoveNet, device_config: DeviceConfig, arrays: GameArrays, games: Array, plies: Array
    ) -> "PolicyOutput":
        checkpoint()
        return cls.of(net, device_config, *staging.staged(device_config, arrays, games, plies))

    @classmethod
    def of(
        cls, net: MoveNet, device_config: DeviceConfig, positions: Positions, inputs: Sequence[Tensor]
    ) -> "PolicyOutput":
        """Run the network on positions whose `inputs` are on its device already."""
        with device_config.precision():
            vectors = device_config.run(MoveNet.forward, net, *inputs)
        rows, (*_, features, owner) = len(positions.codes), inputs
        features = torch.from_numpy(positions.features) if features.is_cpu else features  # as they were before rounding
        return cls(net, device_config, positions, vectors[:rows].float(), features[:rows], owner[:rows])

    def log_probs(self, context: PlayerContext, personal: Array | float = 0.0) -> Array:
        """Return log-probabilities [rows, k], for contexts [positions, k] plus a personal preference [width]."""
        features = context.features().to(self.vectors.device)
        preferences: Array = self.device_config.run(_preferences, self.net, features).cpu().numpy() + personal
        return log_softmax(self.host_vectors, preferences, self.positions.offsets)

    def baseline(self) -> BaselinePolicy:  # not a cached_property, whose lock in Python 3.11 all threads would share
        starts = torch.searchsorted(self.owner, torch.arange(len(self.positions) + 1, device=self.owner.device))
        inputs = self.vectors, self.features, self.owner, starts
        return BaselinePolicy(*self.device_config.run(_baseline, self.net, *inputs))

    def tokens(self, rows: Array | Tensor) -> Tensor:
        """Return the style tokens [positions, token] of the moves in `rows`, one in each position."""
        at = torch.as_tensor(rows, device=self.vectors.device)
        log_probs, expected = self.baseline()
        return tokens(self.vectors.index_select(0, at), self.features.index_select(0, at), log_probs[at], expected)

    @cached_property
    def host_vectors(self) -> Array:
        return self.vectors.cpu().numpy()


def tokens(vectors: Tensor, features: Tensor, log_probs: Tensor, expected: Tensor) -> Tensor:
    """Build style tokens, which describe a move and how it differs from the baseline policy's expectation.

    The columns are the move vector, its residual, the features' residuals, the log-probability, and three statistics of
    the policy.
    """
    residuals = torch.cat([vectors, features], 1) - expected[:, :-3]
    return torch.cat([vectors, residuals, log_probs.clamp(min=-12)[:, None], expected[:, -3:]], 1)


def _baseline(net: MoveNet, vectors: Tensor, features: Tensor, owner: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
    logits = vectors @ _baseline_preference(net)
    rows, firsts = torch.arange(owner.shape[0], device=owner.device), offsets[:-1]

    def sums(values: Tensor, weights: Tensor | None = None) -> Tensor:
        return functional.embedding_bag(rows, values, firsts, mode="sum", per_sample_weights=weights)

    logits -= logits.new_zeros(firsts.shape).scatter_reduce_(0, owner, logits, "amax", include_self=False)[owner]
    totals = sums(logits.exp()[:, None]).clamp_(min=1)  # only a position with no legal move has less
    log_probs = logits - totals.log()[owner, 0]
    probs = log_probs.exp()
    stats = sums(-log_probs[:, None], probs), 1 / totals, offsets.diff().log1p()[:, None]
    return log_probs, torch.cat([sums(vectors, probs), sums(features, probs), *stats], 1)


def _preferences(net: MoveNet, context: Tensor) -> Tensor:
    preferences: Tensor = net.taste(context)
    return preferences


@lru_cache(4)
def _baseline_preference(net: MoveNet) -> Tensor:
    return _preferences(net, PlayerContext.anybody().features().to(net.taste_prior.device))[0]
