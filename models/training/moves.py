"""Training MoveNet to predict people's moves."""

import json
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.features.game_arrays import SITES, Array, GameArrays, ranges
from models.nets.move_net import MoveNet, MoveNetConfig, PlayerContext, Positions
from models.nets.weights_file import load_weights
from models.training.loop import Run, fit, prefetching
from models.training.muon import Muon, others
from models.training.sampler import Sampler
from models.training.splits import games_per_player, validation_games, validation_players

FIRST_SCORED_PLY = 10
CONTEXT_DROPOUT = 0.06  # how often each part of the context is hidden, so that the network can do without it
_PERSONAL_PLAYERS, _PERSONAL_RANK, _PERSONAL_SHARE = 20_000, 32, 0.3


class MoveBatch(NamedTuple):
    positions: Positions
    context: Tensor  # [positions, CONTEXT]
    played: Tensor  # [positions]: the place of the move played among the position's legal moves

    @classmethod
    def at(cls, arrays: GameArrays, games: Array, plies: Array, context: PlayerContext) -> "MoveBatch":
        positions = Positions.at(arrays, games, plies)
        played = positions.rows_of(arrays.played(games, plies)) - positions.offsets[:-1]
        return cls(positions, context.features(), torch.from_numpy(played))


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

    def batch_at(step: int) -> tuple[MoveBatch, Tensor]:
        random = run.random(step)
        games, plies = sampler.draw(step * run.world + run.rank, random)
        slots = learner.slot[arrays.info["player"][games, plies % 2]] * (random.random(len(games)) < _PERSONAL_SHARE)
        context = dropped_out(PlayerContext.at(arrays, games, plies), random)
        return MoveBatch.at(arrays, games, plies, context), torch.from_numpy(slots)

    def loss_of(moves: MoveBatch, slots: Tensor) -> Tensor:
        personal = learner.spread(learner.people(slots.to(device)))
        return nn.functional.nll_loss(_log_probs(run, net, moves, personal), moves.played.to(device))

    # Muon takes the hidden layers' matrices. Tables, biases and the sparse or narrow layers are left to AdamW.
    layers: tuple[nn.Module, ...] = (net.resnet, net.squares, net.facts, net.deep, net.mix, net.board[2], net.gate)
    layers += (net.attention.hidden, net.attention.gate) if net.attention else ()
    matrices = [parameter for layer in layers for parameter in layer.parameters() if parameter.ndim > 1]
    optimisers = (
        Muon(matrices, 4e-3, 0.02),
        torch.optim.AdamW(others(learner, matrices), 1.2e-3, (0.9, 0.995), weight_decay=0.03, fused=True),
    )
    recipe = json.dumps(net.config.model_dump() | {"batch": batch, "seed": run.seed, "plies": len(arrays.moves)})
    with prefetching(run, batch_at) as fetch:
        fit(
            run,
            "moves",
            recipe,
            learner,
            optimisers,
            lambda step: loss_of(*fetch(step)),
            partial(_validate, run, net, arrays),
        )
    return net


def _from_weights(path: Path) -> MoveNet:
    """Load a MoveNet, and add the attention among moves if it has none."""
    header, tensors = load_weights(path)
    net = MoveNet(MoveNetConfig(**header["shape"] | {"move_attention": True}))
    net.load_state_dict(net.state_dict() | tensors)
    return net


def scored_moves(arrays: GameArrays, games: Array, first: int = FIRST_SCORED_PLY) -> tuple[Array, Array]:
    """Return the games and plies that are scored: from ply `first`, in blitz or slower, with 30 seconds or more."""
    which, plies = ranges(np.full(len(games), first), (arrays.plies(games) - first).clip(0))
    games = games[which]
    keep = ~(arrays.duration(games, plies % 2) < 180) & ~(arrays.clock(games, plies) < 30)
    return games[keep], plies[keep]


def _validation_moves(arrays: GameArrays, over_the_board: bool, most: int) -> tuple[Array, Array]:
    """Return the games and plies of up to `most` scored moves, spread evenly over the validation games."""
    games = np.unique(np.linspace(0, len(arrays) - 1, 1_000_003).astype(np.int64))
    games = games[validation_games(games)]
    games, plies = scored_moves(arrays, games[(arrays.info["site"][games] == SITES.index("otb")) == over_the_board])
    every = 1 + len(games) // most | 1  # odd, to take both colours
    return games[::every].copy(), plies[::every].copy()


@torch.no_grad()
def _validate(run: Run, net: MoveNet, arrays: GameArrays) -> str:
    figures = []
    for kind, most in (("online", 50_000), ("over the board", 15_000)):
        games, plies = _validation_moves(arrays, kind != "online", most)
        hits = loss = 0.0
        for first in range(0, len(games), run.device_config.batch):
            at = games[first : first + run.device_config.batch], plies[first : first + run.device_config.batch]
            moves = MoveBatch.at(arrays, *at, PlayerContext.at(arrays, *at))
            log_probs = _log_probs(run, net, moves).cpu()
            hits += (log_probs.argmax(1) == moves.played).sum().item()
            loss += nn.functional.nll_loss(log_probs, moves.played, reduction="sum").item()
        if len(games):
            figures.append(f"{kind} top-1 {hits / len(games):.1%}, log-loss {loss / len(games):.4f}")
    return "; ".join(figures) or "too few games"


def dropped_out(context: PlayerContext, random: np.random.Generator) -> PlayerContext:
    everything, *each = random.random((5, len(context.site))) < CONTEXT_DROPOUT
    fields = (
        np.where(everything | lost, np.float32("nan"), field) for field, lost in zip(context[:4], each, strict=True)
    )
    rating, opponent, duration, clock = fields
    return PlayerContext(rating, opponent, duration, clock, context.site * ~everything)


def _log_probs(run: Run, net: MoveNet, moves: MoveBatch, personal: Tensor | float = 0.0) -> Tensor:
    """Return [positions, most legal moves], on the run's device."""
    device, positions = run.device_config.device, moves.positions
    with run.device_config.precision(training=True):
        vectors = net(*positions.inputs(device, (run.device_config.steps[0], max(512, run.device_config.steps[1]))))
    preferences = net.taste(moves.context.to(device)) + personal
    rows, legal = positions.grid(device)
    owner = torch.from_numpy(positions.owner).to(device)
    # Row by row: the gradient of a batch of thin matrix products takes a sixth of a step on a CPU.
    logits: Tensor = (vectors[: len(owner)].float() * preferences.index_select(0, owner)).sum(1)
    return logits[rows].masked_fill(~legal, -1e4).log_softmax(1)
