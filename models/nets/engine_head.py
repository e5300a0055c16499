"""EngineHead: a small network that corrects MoveNet's policy from Stockfish's shallow values of the legal moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from games.engine.move_values import DEPTHS, MoveValues
from games.engine.stockfish import WIN_SLOPE, EngineError
from models.features.context import CONTEXT
from models.features.game_arrays import Array
from models.features.move_codes import UCI
from models.features.move_features import MOVE_FEATURES
from models.inference.policy import PolicyOutput
from models.nets.move_net import PlayerContext, Positions

_VALUE_FEATURES, _POLICY_FEATURES = 8 * len(DEPTHS), 4 + 2 * len(DEPTHS)
_MAX_VALUE = 3000  # centipawns; all mates count as this


class EngineHeadConfig(BaseModel, frozen=True):
    width: int = 48


class HeadInputs(NamedTuple):
    """One row for each legal move of a batch of positions, at k contexts each."""

    values: Tensor  # [rows, _VALUE_FEATURES]
    features: Tensor  # [rows, MOVE_FEATURES]
    owner: Tensor  # [rows]: the position of each row
    log_probs: Tensor  # [rows, k]
    context: Tensor  # [positions, k, CONTEXT]

    @classmethod
    def of(
        cls, positions: Positions, context: PlayerContext, log_probs: Array, values: Sequence[MoveValues]
    ) -> "HeadInputs":
        arrays = _value_features(positions, values), positions.features, positions.owner, log_probs.astype(np.float32)
        return cls._make([*map(torch.from_numpy, arrays), context.features()])


def _value_features(positions: Positions, values: Sequence[MoveValues]) -> Array:
    """Describe each move's value at each depth, against the best move's. The first columns are the losses."""
    try:
        moves = zip(positions.owner.tolist(), positions.codes.tolist(), strict=True)
        rows = [values[position][UCI[code]] for position, code in moves]
    except KeyError as move:
        raise EngineError(f"The engine did not value the legal move {move}. Is it Stockfish?") from None
    value = np.array(rows, np.float32).clip(-_MAX_VALUE, _MAX_VALUE)
    best = np.fmax.reduceat(value, positions.offsets[:-1])[positions.owner]
    searched = ~np.isnan(value)
    worst = np.fmin.reduceat(value, positions.offsets[:-1])[positions.owner]
    for depth in range(1, len(DEPTHS)):  # a move that a search left out keeps its loss, but is no better than the rest
        carried = np.minimum(value[:, depth - 1] + best[:, depth] - best[:, depth - 1], worst[:, depth])
        value[:, depth] = np.where(searched[:, depth], value[:, depth], carried)
    chances, gap = np.tanh(WIN_SLOPE / 2 * best), best - value
    columns = (
        2 * (chances - np.tanh(WIN_SLOPE / 2 * value)),
        (np.arcsinh(best / 100) - np.arcsinh(value / 100)) / 2,
        np.exp(-gap / 25),
        np.exp(-gap / 100),
        searched & (gap == 0),
        searched,
        chances,
        np.sign(value) * (abs(value) >= _MAX_VALUE),
    )
    return np.concatenate(columns, 1, dtype=np.float32)


class EngineHead(nn.Module):
    """It reads MoveNet's probabilities and not its vectors, so one head serves any MoveNet. It runs on the CPU."""

    def __init__(self, config: EngineHeadConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.values = nn.Linear(_VALUE_FEATURES, width)
        self.features = nn.Linear(MOVE_FEATURES, width, bias=False)
        self.policy = nn.Linear(_POLICY_FEATURES, width, bias=False)
        self.position = nn.Sequential(nn.Linear(width + CONTEXT, width), nn.ReLU(), nn.Linear(width, 2 * width))
        self.hidden, self.out = nn.Linear(width, width), nn.Linear(width, 2, bias=False)
        self.skill = nn.Linear(CONTEXT, 2)
        for layer in (self.features, self.out, self.skill):
            nn.init.zeros_(layer.weight)

    def forward(self, inputs: HeadInputs) -> Tensor:
        """Return the corrected log-probabilities, [rows, k]."""
        values, features, owner, log_probs, context = inputs
        log_probs = log_probs.clamp(min=-20)[..., None]
        probs = log_probs.exp()

        def total(x: Tensor) -> Tensor:
            return x.new_zeros(len(context), *x.shape[1:]).index_add(0, owner, x)

        losses = values[:, None, : len(DEPTHS)]
        usual = total(probs * torch.cat([losses.expand(-1, probs.shape[1], -1), log_probs / 3], 2))[owner]
        policy = torch.cat([log_probs / 3, probs, probs.sqrt(), usual, (losses - usual[..., :-1]).mul(4).tanh()], 2)
        x = ((self.values(values) + self.features(features))[:, None] + self.policy(policy)).relu()
        shift, scale = self.position(torch.cat([total(probs * x), context], 2)).index_select(0, owner).chunk(2, 2)
        x = x + (self.hidden(x) * (1 + scale) + shift).relu()
        # A move is either seen as MoveNet sees it, or found by calculation, however unnatural it looks.
        seen, found = self.out(x).unbind(2)
        trust, skill = self.skill(context).index_select(0, owner).unbind(2)
        logits = torch.logaddexp(log_probs[..., 0] + seen * (1 + trust), found + skill - 6).clamp(-30, 30)
        corrected: Tensor = logits - total(logits.exp()).log().index_select(0, owner)
        return corrected

    @torch.inference_mode()
    def correct(
        self, policy: PolicyOutput, context: PlayerContext, log_probs: Array, values: Sequence[MoveValues]
    ) -> Array:
        """Correct `policy.log_probs(context)`, [rows, k], from each position's values. Raises EngineError."""
        if not len(log_probs):
            return log_probs
        corrected: Array = self(HeadInputs.of(policy.positions, context, log_probs, values)).numpy()
        return corrected
