"""Training MoveNet to predict people's moves."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.features.game_arrays import Array, GameArrays
from models.nets.move_net import MoveNet, MoveNetConfig, PlayerContext
from models.nets.weights_file import load_weights
from models.training.feeding import made_ahead
from models.training.loop import Run, fit
from models.training.move_batches import MoveBatch, dropped_out, validation_moves
from models.training.muon import Muon, others
from models.training.sampler import Sampler
from models.training.splits import games_per_player, validation_players

_PERSONAL_PLAYERS, _PERSONAL_RANK, _PERSONAL_SHARE = 20_000, 32, 0.3
_TAUGHT_SHARE = 0.85  # of a pupil's loss, in the end; the rest is on the move played
_TAUGHT_FROM, _TAUGHT_BY = 0.05, 0.3  # the shares of a run between which the teacher becomes worth learning from
_USUAL_BATCH = 2048  # a larger one takes a higher learning rate


class PersonalisedNet(nn.Module):
    """MoveNet with a preference vector for each frequent player, so that move vectors keep what sets people apart."""

    def __init__(self, net: MoveNet, players: int) -> None:
        super().__init__()
        self.net = net
        self.people = nn.Embedding(players + 1, _PERSONAL_RANK, padding_idx=0)
        self.spread = nn.Linear(_PERSONAL_RANK, net.config.width, bias=False)
        nn.init.zeros_(self.people.weight)

    def forward(self, slots: Tensor) -> Tensor:
        preferences: Tensor = self.spread(self.people(slots))
        return preferences


def train_moves(run: Run, arrays: GameArrays, nets: Sequence[MoveNet], batch: int) -> None:
    """Train the networks on the same batches. If there are two, the first also learns from the second's odds."""
    config, counts = run.device_config, games_per_player(arrays) * ~validation_players(arrays)
    frequent = np.argsort(-counts, kind="stable")[: min(_PERSONAL_PLAYERS, (counts >= 20).sum())]
    slot_of = np.zeros(len(counts) + 1, np.int64)  # by player; 0 is anybody
    slot_of[frequent] = 1 + np.arange(len(frequent))
    people = [PersonalisedNet(net, len(frequent)) for net in nets]
    learner = nn.ModuleList(people).to(config.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    sampler = Sampler(arrays, batch, run.seed)

    def batch_at(step: int) -> tuple[int, MoveBatch]:
        random = run.random(step)
        games, plies = sampler.draw(step * run.world + run.rank, random)
        slots = slot_of[arrays.info["player"][games, plies % 2]] * (random.random(len(games)) < _PERSONAL_SHARE)
        context = dropped_out(PlayerContext.at(arrays, games, plies), random)
        return step, MoveBatch.at(config, arrays, games, plies, context, slots)

    def loss_of(step: int, moves: MoveBatch) -> Tensor:
        first, *teachers = (moves.log_probs(config, each.net, each(moves.slots)) for each in people)
        loss = functional.nll_loss(first, moves.played)
        for teacher in teachers:
            share = float(np.interp(step / run.steps, (_TAUGHT_FROM, _TAUGHT_BY), (0, _TAUGHT_SHARE)))
            taught = -(teacher.detach().exp() * first).sum(1).mean()
            loss = loss.lerp(taught, share) + functional.nll_loss(teacher, moves.played)
        return loss

    shapes = [net.config.model_dump() for net in nets]
    recipe = json.dumps({"shapes": shapes, "batch": batch, "seed": run.seed, "plies": len(arrays.moves)})
    optimisers = optimisers_of(learner, nets, batch * run.world)
    fit(run, "moves", recipe, learner, optimisers, batch_at, loss_of, partial(_validate, run, nets, arrays))


def optimisers_of(learner: nn.Module, nets: Sequence[MoveNet], batch: int) -> list[torch.optim.Optimizer]:
    """Muon takes the hidden layers' matrices. Tables, biases and the sparse or narrow layers are left to AdamW."""
    layers: list[nn.Module] = []
    for net in nets:
        layers += net.resnet, net.squares, net.facts, net.deep, net.mix, net.board[2], net.gate
        layers += (net.attention.hidden, net.attention.gate) if net.attention else ()
    matrices = [parameter for layer in layers for parameter in layer.parameters() if parameter.ndim > 1]
    pace = max(1, batch / _USUAL_BATCH) ** 0.5
    return [
        Muon(matrices, 4e-3 * pace, 0.02),
        torch.optim.AdamW(others(learner, matrices), 1.2e-3 * pace, (0.9, 0.995), weight_decay=0.03, fused=True),
    ]


def from_weights(path: Path) -> MoveNet:
    """Load a MoveNet, and add the attention among moves if it has none."""
    header, tensors = load_weights(path)
    net = MoveNet(MoveNetConfig(**header["shape"] | {"move_attention": True}))
    net.load_state_dict(net.state_dict() | tensors)
    return net


@torch.no_grad()
def _validate(run: Run, nets: Sequence[MoveNet], arrays: GameArrays) -> str:
    figures, config = [], run.device_config

    def batch_of(at: Array) -> MoveBatch:
        return MoveBatch.at(config, arrays, at[0], at[1], PlayerContext.at(arrays, *at), np.zeros_like(at[0]))

    for kind, most in (("online", 50_000), ("over the board", 15_000)):
        chosen, sums = np.stack(validation_moves(arrays, kind != "online", most)), np.zeros((len(nets), 2))
        if not (count := chosen.shape[1]):
            continue
        for moves in made_ahead(config, batch_of, np.split(chosen, range(config.batch, count, config.batch), 1)):
            for row, net in zip(sums, nets, strict=True):
                log_probs = moves.log_probs(config, net)
                hits = (log_probs.argmax(1) == moves.played).sum()
                row += hits.item(), functional.nll_loss(log_probs, moves.played, reduction="sum").item()
        each = (f"top-1 {hits:.1%}, log-loss {loss:.4f}" for hits, loss in sums / count)
        figures.append(f"{kind} {', teacher '.join(each)}")
    return "; ".join(figures) or "too few games"
