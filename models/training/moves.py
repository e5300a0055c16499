"""Training MoveNet to give the odds of people's moves."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from models.features.game_arrays import SITES, Array, GameArrays, ranges
from models.nets.move_net import MoveNet, MoveNetConfig, PlayerContext, Positions
from models.nets.weights_file import load_weights
from models.training.loop import Run, fit
from models.training.muon import Muon, others
from models.training.splits import games_per_player, validation_games, validation_players

MAX_GAMES = 2500  # a player with more is thinned to this many, so that nobody dominates
FIRST_SCORED_PLY = 10
FORGET = 0.06  # how often each part of the context is hidden, so that the network can do without it
_TASTED_PLAYERS, _TASTE_RANK, _TASTE_SHARE = 20_000, 32, 0.3


class Sampler:
    """Visits every ply of the table once before any twice, in memory that does not grow with the table."""

    def __init__(self, table: GameArrays, batch: int, seed: int) -> None:
        self.table, self.batch, self.total = table, batch, len(table.moves)
        self.origin = int(np.random.default_rng(seed).integers(self.total))
        self.stride = round(self.total * 0.6180339887)
        while math.gcd(self.stride, self.total) != 1:
            self.stride += 1
        self.share = np.append((MAX_GAMES / games_per_player(table).clip(1)).clip(max=1), 1)
        self.span = math.ceil(1.15 * batch / max(0.01, self._weights(*self._visit(0, 20_000)).mean()))

    def draw(self, number: int, random: np.random.Generator) -> tuple[Array, Array]:
        """The games and plies of one batch."""
        games, plies = self._visit(number * self.span, self.span)
        chosen = np.argsort(random.random(self.span) / (self._weights(games, plies) + 1e-12))[: self.batch]
        chosen = chosen[~validation_games(games[chosen])]
        return games[chosen], plies[chosen]

    def _visit(self, first: int, count: int) -> tuple[Array, Array]:
        at = ((self.origin + first * self.stride) % self.total + np.arange(count) * self.stride) % self.total
        games = self.table.starts.searchsorted(at, "right") - 1
        return games, at - self.table.starts[games]

    def _weights(self, games: Array, plies: Array) -> Array:
        """Masters' games, bullet and first moves are plentiful beside what most users play."""
        info = self.table.info[games]
        weights: Array = self.share[info["player"][np.arange(len(games)), plies % 2]] * ~validation_games(games)
        weights *= np.where(info["site"] == SITES.index("otb"), 0.08, 1) * np.where(plies < 8, 0.25, 1)
        return weights * np.where(self.table.duration(games, plies % 2) < 180, 0.5, 1)


class Learner(nn.Module):
    """MoveNet with a taste for each frequent player, so that move vectors keep what differs between people."""

    def __init__(self, net: MoveNet, table: GameArrays) -> None:
        super().__init__()
        counts = games_per_player(table) * ~validation_players(table)
        frequent = np.argsort(-counts, kind="stable")[: min(_TASTED_PLAYERS, (counts >= 20).sum())]
        self.slot = np.zeros(len(counts) + 1, np.int64)
        self.slot[frequent] = 1 + np.arange(len(frequent))
        self.net = net
        self.people = nn.Embedding(len(frequent) + 1, _TASTE_RANK, padding_idx=0)
        self.spread = nn.Linear(_TASTE_RANK, net.shape.width, bias=False)
        nn.init.zeros_(self.people.weight)


def train_moves(run: Run, table: GameArrays, shape: MoveNetConfig, batch: int, start: Path | None = None) -> MoveNet:
    torch.manual_seed(run.seed)
    if start:
        header, tensors = load_weights(start)
        net = MoveNet(MoveNetConfig(**header["shape"]))
        net.load_state_dict(tensors)
    else:
        net = MoveNet(shape)
    device = run.runner.device
    learner = Learner(net, table).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    sampler = Sampler(table, batch, run.seed)

    def loss_at(step: int) -> Tensor:
        random = run.random(step)
        games, plies = sampler.draw(step * run.world + run.rank, random)
        who = learner.slot[table.info["player"][games, plies % 2]] * (random.random(len(games)) < _TASTE_SHARE)
        personal = learner.spread(learner.people(torch.from_numpy(who).to(device)))
        context = _forget(PlayerContext.at(table, games, plies), random)
        odds, played = _predict(run, net, table, games, plies, context, personal)
        return nn.functional.nll_loss(odds, played)

    @torch.no_grad()
    def validate() -> str:
        games, plies = _validation_moves(table)
        hits = loss = 0.0
        for first in range(0, len(games), batch):
            at = games[first : first + batch], plies[first : first + batch]
            odds, played = _predict(run, net, table, *at, PlayerContext.at(table, *at))
            hits += (odds.argmax(1) == played).sum().item()
            loss += nn.functional.nll_loss(odds, played, reduction="sum").item()
        return f"top-1 {hits / len(games):.1%}, log-loss {loss / len(games):.3f}" if len(games) else "too few games"

    layers = (net.resnet, net.squares, net.facts, net.deep, net.mix, net.board[2], net.gate)
    matrices = [parameter for layer in layers for parameter in layer.parameters() if parameter.ndim > 1]
    optimisers = (
        Muon(matrices, 6e-3, 0.01),
        torch.optim.AdamW(others(learner, matrices), 1.5e-3, (0.9, 0.995), weight_decay=0.03, fused=True),
    )
    recipe = f"{net.shape} batch={batch} seed={run.seed} plies={len(table.moves)}"
    fit(run, "moves", recipe, learner, optimisers, loss_at, validate)
    return net


def scored_moves(table: GameArrays, games: Array, first: int = FIRST_SCORED_PLY) -> tuple[Array, Array]:
    """The moves that odds are scored on: from ply `first`, in blitz or slower, with at least 30 seconds left."""
    which, plies = ranges(np.full(len(games), first), (table.plies(games) - first).clip(0))
    games = games[which]
    keep = ~(table.duration(games, plies % 2) < 180) & ~(table.clock(games, plies) < 30)
    return games[keep], plies[keep]


def _validation_moves(table: GameArrays, most: int = 20_000) -> tuple[Array, Array]:
    games = np.unique(np.linspace(0, len(table) - 1, 1_000_003).astype(np.int64))
    games = games[validation_games(games)]
    online = games[table.info["site"][games] != SITES.index("otb")]
    games, plies = scored_moves(table, online if len(online) else games)
    every = 1 + len(games) // most | 1  # odd, to take both colours
    return games[::every].copy(), plies[::every].copy()


def _forget(context: PlayerContext, random: np.random.Generator) -> PlayerContext:
    everything, *each = random.random((5, len(context.site))) < FORGET
    fields = (
        np.where(everything | lost, np.float32("nan"), field) for field, lost in zip(context[:4], each, strict=True)
    )
    rating, opponent, duration, clock = fields
    return PlayerContext(rating, opponent, duration, clock, context.site * ~everything)


def _predict(
    run: Run,
    net: MoveNet,
    table: GameArrays,
    games: Array,
    plies: Array,
    context: PlayerContext,
    personal: Tensor | float = 0.0,
) -> tuple[Tensor, Tensor]:
    """Log odds [positions, moves], and the slots of the moves played."""
    device, positions = run.runner.device, Positions.at(table, games, plies)
    with run.runner.precision(training=True):
        vectors = net(*positions.inputs(device, (run.runner.steps[0], max(512, run.runner.steps[1]))))
    tastes = net.taste(context.features().to(device)) + personal
    rows, legal = positions.grid(device)
    owner = torch.from_numpy(positions.owner).to(device)
    # Row by row: the gradient of a batch of thin matrix products takes a sixth of a step on a CPU.
    logits = (vectors[: len(owner)].float() * tastes.index_select(0, owner)).sum(1)
    played = torch.from_numpy(positions.rows_of(table.played(games, plies)) - positions.offsets[:-1]).to(device)
    return logits[rows].masked_fill(~legal, -1e4).log_softmax(1), played
