"""Trains game vectors with the GE2E loss: StyleNet on a frozen MoveNet, or the paper's model from raw boards."""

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
MASTER_GAMES = 100  # needed of a master in a mixed corpus: masters are plentiful, and tokens take time to compute
MASTER_GAMES_USED = 40
CLUB_GAMES, CLUB_GAMES_USED = 20, 12  # of a club player: more players teach more than more games do
_HIDDEN_MOVES = 0.2  # the share that is left out of a game's mean in training, or the games are learned by heart


@dataclass(frozen=True)
class StyleBatchConfig:
    players: int  # in a batch
    games: int  # of each, in a batch
    most_games: int = 100  # of one player, in all


def split_players(arrays: GameArrays, batch_config: StyleBatchConfig) -> tuple[Cohort, Cohort]:
    """Return the training players, and the validation players with twenty games each."""
    counts = games_per_player(arrays)
    wanted = np.zeros(len(counts), bool)
    wanted[np.random.default_rng(0).permutation(np.flatnonzero(counts >= batch_config.games))[:_MAX_PLAYERS]] = True
    everyone = Cohort.of(arrays, wanted, batch_config.most_games)
    everyone = everyone.only(everyone.counts >= batch_config.games)
    otb = everyone.plays_on("otb")
    if not otb.all():
        needed = np.where(everyone.in_clubs, CLUB_GAMES, otb * MASTER_GAMES).clip(max=batch_config.most_games)
        everyone = everyone.only(everyone.counts >= needed)
        kinds = everyone.in_clubs, everyone.plays_on("otb")
        used = np.select(kinds, (CLUB_GAMES_USED, MASTER_GAMES_USED), batch_config.most_games)
        everyone = everyone.games(0, used.clip(batch_config.games))
    held_out, otb = validation_players(arrays)[everyone.players], everyone.plays_on("otb")
    validation = everyone.only(held_out & (everyone.counts >= 2 * _VALIDATION_GAMES) & (otb.all() | ~otb))
    validation = validation.only(np.arange(len(validation)) < _VALIDATION_PLAYERS)
    return everyone.only(~held_out), validation.games(0, 2 * _VALIDATION_GAMES)


def train_style(run: Run, store: TokenStore, config: StyleNetConfig, batch_config: StyleBatchConfig) -> StyleNet:
    torch.manual_seed(run.seed)
    training, validation = split_players(store.arrays, batch_config)
    batches = PlayerBatches(training, batch_config.players, batch_config.games)
    store.fill(np.concatenate([training.sides, validation.sides])[run.rank :: run.world])
    run.barrier()
    net, losses = StyleNet(config), (GE2E(), CentroidLoss())
    learner = nn.ModuleList([net, *losses]).to(run.device_config.device)
    tokens, _, mask = store.window(np.random.default_rng(0).choice(training.sides, 2000), 0, config.numbers)
    net.centre.copy_(tokens[mask].float().mean(0))
    net.spread.copy_(tokens[mask].float().std(0) + 0.02)

    def batch_at(step: int) -> tuple[Tensor, Tensor, Tensor]:
        rng = run.random(step)
        tokens, numbers, mask = store.window(batches.draw(rng).ravel(), (0, LATE, 0, 8, LATE)[step % 5], 32)
        return tokens, numbers, mask & torch.from_numpy(rng.random(mask.shape) >= _HIDDEN_MOVES).to(mask.device)

    def loss_of(tokens: Tensor, numbers: Tensor, mask: Tensor) -> Tensor:
        with run.device_config.precision(training=True):
            vectors = net(tokens.to(torch.bfloat16 if run.device_config.half else torch.float32), numbers, mask)
        return torch.stack([loss(vectors.view(batches.players, batches.games, -1)) for loss in losses]).sum()

    def validate() -> str:
        return _validate(validation, lambda skip: torch.from_numpy(store.embed(net, validation.sides, skip)))

    matrices = [layer.weight for layer in net.modules() if isinstance(layer, nn.Linear)]
    optimisers = (
        Muon(matrices, 0.02, 0.06),
        torch.optim.AdamW(others(learner, matrices), 3e-3, weight_decay=0, fused=True),
    )
    recipe = f"{config} {batch_config} seed={run.seed} {store.name}"
    fit(run, "style", recipe, learner, optimisers, batch_at, loss_of, validate)
    return net


def train_paper(run: Run, arrays: GameArrays, config: PaperNetConfig, batch_config: StyleBatchConfig) -> PaperNet:
    torch.manual_seed(run.seed)
    training, validation = split_players(arrays, batch_config)
    batches, net, loss = PlayerBatches(training, batch_config.players, batch_config.games), PaperNet(config), GE2E()
    learner = nn.ModuleList([net, loss]).to(run.device_config.device)

    def batch_at(step: int) -> tuple[Array, Array]:
        rng = run.random(step)
        sides = batches.draw(rng, alike=False).ravel()
        return sides, rng.integers((arrays.moves_made(sides // 2, sides % 2) - WINDOW).clip(0) + 1)

    def loss_of(sides: Array, skip: Array) -> Tensor:
        return loss.forward(
            net.embed(run.device_config, arrays, sides, skip).view(batches.players, batch_config.games, -1)
        )

    @torch.no_grad()
    def embed(skip: int) -> Tensor:
        parts: list[Array] = np.split(validation.sides, len(validation))
        return torch.cat([net.embed(run.device_config, arrays, sides, skip) for sides in parts])

    optimiser = torch.optim.SGD(learner.parameters(), 0.01, momentum=0.9)
    recipe = f"{config} {batch_config} seed={run.seed} plies={len(arrays.moves)}"
    fit(run, "paper", recipe, learner, [optimiser], batch_at, loss_of, lambda: _validate(validation, embed))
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
