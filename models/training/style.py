"""Training game vectors with GE2E: StyleNet on a frozen MoveNet, or the paper's model from the boards up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.features.game_arrays import Array, GameArrays
from models.identify.cohort import Cohort
from models.identify.scorer import LATE
from models.nets.ge2e import GE2E, CentroidLoss, PlayerBatches
from models.nets.paper_net import WINDOW, PaperNet, PaperNetConfig
from models.nets.style_net import StyleNet, StyleNetConfig
from models.training.loop import Run, fit
from models.training.muon import Muon, others
from models.training.splits import games_per_player, validation_players
from models.training.token_store import TokenStore

_VALIDATION_GAMES, _VALIDATION_PLAYERS = 10, 300
_MAX_PLAYERS = 50_000
MASTER_GAMES = 100  # beside online players, a master needs this many: masters are plentiful, and reading takes time
MASTER_GAMES_USED = 40


@dataclass(frozen=True)
class StyleBatchConfig:
    players: int  # in a batch
    games: int  # of each, in a batch
    most_games: int = 100  # of one player, in all


def split_players(table: GameArrays, plan: StyleBatchConfig) -> tuple[Cohort, Cohort]:
    """Training players, and validation players with two sets of ten games."""
    counts = games_per_player(table)
    wanted = np.zeros(len(counts), bool)
    wanted[np.random.default_rng(0).permutation(np.flatnonzero(counts >= plan.games))[:_MAX_PLAYERS]] = True
    everyone = Cohort.of(table, wanted, plan.most_games)
    everyone = everyone.only(everyone.counts >= plan.games)
    otb = everyone.plays_on("otb")
    if not otb.all():
        everyone = everyone.only(~otb | (everyone.counts >= min(MASTER_GAMES, plan.most_games)))
        everyone = everyone.games(0, np.where(everyone.plays_on("otb"), MASTER_GAMES_USED, plan.most_games))
    held_out, otb = validation_players(table)[everyone.players], everyone.plays_on("otb")
    validation = everyone.only(held_out & (everyone.counts >= 2 * _VALIDATION_GAMES) & (otb.all() | ~otb))
    validation = validation.only(np.arange(len(validation)) < _VALIDATION_PLAYERS)
    return everyone.only(~held_out), validation.games(0, 2 * _VALIDATION_GAMES)


def train_style(run: Run, store: TokenStore, shape: StyleNetConfig, plan: StyleBatchConfig) -> StyleNet:
    torch.manual_seed(run.seed)
    training, validation = split_players(store.table, plan)
    batches = PlayerBatches(training, plan.players, plan.games)
    store.fill(np.concatenate([training.sides, validation.sides])[run.rank :: run.world])
    run.barrier()
    net, losses = StyleNet(shape), (GE2E(), CentroidLoss())
    learner = nn.ModuleList([net, *losses]).to(run.runner.device)
    tokens, _, real = store.window(np.random.default_rng(0).choice(training.sides, 2000), 0, shape.numbers)
    net.centre.copy_(tokens[real].float().mean(0))
    net.spread.copy_(tokens[real].float().std(0) + 0.02)

    def loss_at(step: int) -> Tensor:
        random = run.random(step)
        sides = batches.draw(random)
        skip = (0, LATE, 0, 8, LATE)[step % 5]
        tokens, numbers, real = store.window(sides.ravel(), skip, 32)
        with run.runner.precision(training=True):
            vectors = net(tokens.to(torch.bfloat16 if run.runner.half else torch.float32), numbers, real)
        return torch.stack([loss(vectors.view(*sides.shape, -1)) for loss in losses]).sum()

    def validate() -> str:
        return _validate(validation, lambda skip: torch.from_numpy(store.embed(net, validation.sides, skip)))

    matrices = [layer.weight for layer in net.modules() if isinstance(layer, nn.Linear)]
    optimisers = (
        Muon(matrices, 0.02, 0.06),
        torch.optim.AdamW(others(learner, matrices), 3e-3, weight_decay=0, fused=True),
    )
    fit(run, "style", f"{shape} {plan} seed={run.seed} {store.name}", learner, optimisers, loss_at, validate)
    return net


def train_paper(run: Run, table: GameArrays, shape: PaperNetConfig, plan: StyleBatchConfig) -> PaperNet:
    torch.manual_seed(run.seed)
    training, validation = split_players(table, plan)
    batches, net, loss = PlayerBatches(training, plan.players, plan.games), PaperNet(shape), GE2E()
    learner = nn.ModuleList([net, loss]).to(run.runner.device)

    def loss_at(step: int) -> Tensor:
        random = run.random(step)
        sides = batches.draw(random, alike=False).ravel()
        skip = random.integers((table.moves_made(sides // 2, sides % 2) - WINDOW).clip(0) + 1)
        return loss.forward(net.embed(run.runner, table, sides, skip).view(batches.players, plan.games, -1))

    @torch.no_grad()
    def embed(skip: int) -> Tensor:
        parts: list[Array] = np.split(validation.sides, len(validation))
        return torch.cat([net.embed(run.runner, table, sides, skip) for sides in parts])

    optimiser = torch.optim.SGD(learner.parameters(), 0.01, momentum=0.9)
    recipe = f"{shape} {plan} seed={run.seed} plies={len(table.moves)}"
    fit(run, "paper", recipe, learner, [optimiser], loss_at, lambda: _validate(validation, embed))
    return net


def _validate(players: Cohort, embed: Callable[[int], Tensor]) -> str:
    if len(players) < 2:
        return "too few players"
    found = []
    for skip in (0, LATE):
        first, second = functional.normalize(
            embed(skip).view(len(players), 2, _VALIDATION_GAMES, -1).sum(2), dim=2
        ).unbind(1)
        hits = (first @ second.T).argmax(1).cpu() == torch.arange(len(players))
        found.append(f"{hits.float().mean():.1%} at k={skip}")
    return f"top-1 {', '.join(found)} among {len(players)} players, {_VALIDATION_GAMES} + {_VALIDATION_GAMES} games"
