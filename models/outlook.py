"""One MoveNet pass over some positions, and all that is read from it: odds at any taste, and style tokens."""

from dataclasses import dataclass

import torch
from torch import Tensor

from models.compiled.facts import FACTS
from models.devices import Runner
from models.move_net import Context, MoveNet, Positions, log_odds
from models.table import Array, GameTable

LOG_P = -4  # the column of a token that holds the move's log odds
_ANYBODY = Context.anybody().features()


def token_size(width: int) -> int:
    return 2 * width + FACTS + 4


@dataclass(frozen=True)
class Outlook:
    net: MoveNet
    positions: Positions
    vectors: Tensor  # [positions, most moves, width]
    facts: Tensor  # [positions, most moves, FACTS]
    legal: Tensor  # [positions, most moves]

    @classmethod
    def at(cls, net: MoveNet, runner: Runner, table: GameTable, games: Array, plies: Array) -> "Outlook":
        positions = Positions.at(table, games, plies)
        inputs = positions.inputs(runner.device, runner.steps)
        with runner.precision():
            vectors = net(*inputs)
        rows, legal = positions.grid(runner.device)
        vectors, facts = (x.index_select(0, rows.flatten()).unflatten(0, rows.shape) for x in (vectors, inputs[3]))
        return cls(net, positions, vectors.float(), facts, legal)

    def log_odds(self, context: Context, personal: Tensor | float = 0.0) -> Tensor:
        """[positions, tastes, most moves], from a context of shape [positions, tastes]."""
        return log_odds(self.vectors, self.net.taste(context.features().to(self.legal.device)) + personal, self.legal)

    def choices(self) -> tuple[Tensor, Tensor]:
        """What `tokens` needs: a row for each legal move, and each position's expectation of that row.

        The expectation is anybody's, so that style depends on moves alone.
        """
        taste = self.net.taste(_ANYBODY.to(self.legal.device)).expand(len(self.legal), 1, -1)
        logs = log_odds(self.vectors, taste, self.legal)
        rows, p = torch.cat([self.vectors, self.facts, logs.mT], 2), logs.exp()
        return rows, torch.cat([(p @ rows)[:, 0], p.amax(2), self.legal.sum(1, keepdim=True).log1p()], 1)

    def tokens(self, slots: Array) -> Tensor:
        """The token of one move in each position."""
        rows, expected = self.choices()
        return tokens(rows[torch.arange(len(slots)), torch.from_numpy(slots)], expected)


def tokens(played: Tensor, expected: Tensor) -> Tensor:
    """What was played, and how it differs from what anybody would have played: the choice without the position."""
    log_p, mean_log_p = played[:, -1:], expected[:, -3:-2]
    vector, residual = played[:, : -1 - FACTS], played[:, :-1] - expected[:, :-3]
    return torch.cat([vector, residual, log_p.clamp(min=-12), -mean_log_p, expected[:, -2:]], 1)
