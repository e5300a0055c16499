"""Training MoveNet to predict people's moves."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.features.game_arrays import Array, GameArrays
from models.inference.devices import DeviceConfig
from models.nets.move_net import MoveNet, MoveNetConfig, PlayerContext
from models.nets.weights_file import load_weights
from models.training.feeding import made_ahead
from models.training.loop import Run, fit
from models.training.move_batches import MoveBatch, dropped_out, validation_moves
from models.training.muon import Muon, others
from models.training.sampler import Sampler
from models.training.splits import games_per_player, validation_players

_PERSONAL_PLAYERS, _PERSONAL_RANK, _PERSONAL_SHARE = 20_000, 32, 0.3


class PersonalisedNet(nn.Module):
    """MoveNet with a preference vector for each frequent player, so that move vectors keep what sets people apart."""

    def __init__(self, net: MoveNet, arrays: GameArrays) -> None:
        super().__init__()
        counts = games_per_player(arrays) * ~validation_players(arrays)
        frequent = np.argsort(-counts, kind="stable")[: min(_PERSONAL_PLAYERS, (counts >= 20).sum())]
        self.slot = np.zeros(len(counts) + 1, np.int64)  # by player; 0 is anybody
        self.slot[frequent] = 1 + np.arange(len(frequent))
        self.net = net
        self.people = nn.Embedding(len(frequent) + 1, _PERSONAL_RANK, padding_idx=0)
        self.spread = nn.Linear(_PERSONAL_RANK, net.config.width, bias=False)
        nn.init.zeros_(self.people.weight)


def train_moves(run: Run, arrays: GameArrays, config: MoveNetConfig, batch: int, start: Path | None = None) -> MoveNet:
    """Train a MoveNet with `batch` positions a step. With `start`, it begins as those weights, and has their size."""
    torch.manual_seed(run.seed)
    net = _from_weights(start) if start else MoveNet(config)
    device = run.device_config.device
    learner = PersonalisedNet(net, arrays).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    sampler = Sampler(arrays, batch, run.seed)

    def batch_at(step: int) -> tuple[MoveBatch]:
        random = run.random(step)
        games, plies = sampler.draw(step * run.world + run.rank, random)
        slots = learner.slot[arrays.info["player"][games, plies % 2]] * (random.random(len(games)) < _PERSONAL_SHARE)
        context = dropped_out(PlayerContext.at(arrays, games, plies), random)
        return (MoveBatch.at(run.device_config, arrays, games, plies, context, slots),)

    def loss_of(moves: MoveBatch) -> Tensor:
        personal = learner.spread(learner.people(moves.slots))
        return functional.nll_loss(moves.log_probs(run.device_config, net, personal), moves.played)

    # Muon takes the hidden layers' matrices. Tables, biases and the sparse or narrow layers are left to AdamW.
    layers: tuple[nn.Module, ...] = (net.resnet, net.squares, net.facts, net.deep, net.mix, net.board[2], net.gate)
    layers += (net.attention.hidden, net.attention.gate) if net.attention else ()
    matrices = [parameter for layer in layers for parameter in layer.parameters() if parameter.ndim > 1]
    optimisers = (
        Muon(matrices, 4e-3, 0.02),
        torch.optim.AdamW(others(learner, matrices), 1.2e-3, (0.9, 0.995), weight_decay=0.03, fused=True),
    )
    recipe = json.dumps(net.config.model_dump() | {"batch": batch, "seed": run.seed, "plies": len(arrays.moves)})
    fit(
        run, "moves", recipe, learner, optimisers, batch_at, loss_of, partial(_validate, run.device_config, net, arrays)
    )
    return net


def _from_weights(path: Path) -> MoveNet:
    """Load a MoveNet, and add the attention among moves if it has none."""
    header, tensors = load_weights(path)
    net = MoveNet(MoveNetConfig(**header["shape"] | {"move_attention": True}))
    net.load_state_dict(net.state_dict() | tensors)
    return net


@torch.no_grad()
def _validate(config: DeviceConfig, net: MoveNet, arrays: GameArrays) -> str:
    def batch_of(at: Array) -> MoveBatch:
        return MoveBatch.at(config, arrays, at[0], at[1], PlayerContext.at(arrays, *at), np.zeros_like(at[0]))

    figures = []
    for kind, most in (("online", 50_000), ("over the board", 15_000)):
        chosen, hits, loss = np.stack(validation_moves(arrays, kind != "online", most)), 0.0, 0.0
        if not (count := chosen.shape[1]):
            continue
        for moves in made_ahead(config, batch_of, np.split(chosen, range(config.batch, count, config.batch), 1)):
            log_probs = moves.log_probs(config, net)
            hits += (log_probs.argmax(1) == moves.played).sum().item()
            loss += functional.nll_loss(log_probs, moves.played, reduction="sum").item()
        figures.append(f"{kind} top-1 {hits / count:.1%}, log-loss {loss / count:.4f}")
    return "; ".join(figures) or "too few games"
