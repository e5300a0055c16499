"""Trains the engine head on a frozen MoveNet, from the values of one or more versions of Stockfish."""

from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np
import torch
from torch import Tensor

from games.engine.pool import EnginePool
from models.features.game_arrays import Array, GameArrays
from models.features.move_codes import UCI
from models.inference.policy import PolicyOutput
from models.nets.engine_head import EngineHead, EngineHeadConfig, HeadInputs
from models.nets.move_net import MoveNet, PlayerContext
from models.training.loop import Run, fit
from models.training.moves import dropped_out
from models.training.muon import Muon, others
from models.training.sampler import Sampler

DRAW, BATCH = 1000, 200  # positions that one engine values in its turn, and positions in a step
_HELD_OUT = 11  # one batch in this many

Batch = tuple[HeadInputs, Tensor]  # with the rows of the moves played


def epds(arrays: GameArrays, games: Array, plies: Array) -> list[str]:
    """Return the positions before these moves."""
    found = []
    for start, ply in zip(arrays.starts[games].tolist(), plies.tolist(), strict=True):
        board = chess.Board()
        for code in arrays.moves[start : start + ply].tolist():
            board.push(chess.Move.from_uci(UCI[code]))
        found.append(board.epd())
    return found


def train_head(run: Run, arrays: GameArrays, net: MoveNet, engines: Sequence[EnginePool], positions: int) -> EngineHead:
    """Train on about this many positions, which the engines value by turns."""
    torch.manual_seed(run.seed)
    batches = list(_batches(run, arrays, net, engines, -(-positions // DRAW)))
    validation = batches[::_HELD_OUT]
    training = [batch for number, batch in enumerate(batches) if number % _HELD_OUT]
    head = EngineHead(EngineHeadConfig())

    def loss_at(step: int) -> Tensor:
        epoch, place = divmod(step, len(training))
        inputs, played = training[run.random(epoch).permutation(len(training))[place]]
        loss: Tensor = -head(inputs)[played].mean()
        return loss

    @torch.no_grad()
    def validate() -> str:
        before = torch.cat([inputs.log_probs[played] for inputs, played in validation])
        after = torch.cat([head(inputs)[played] for inputs, played in validation])
        return f"log-loss {-after.mean():.4f}, and {-before.mean():.4f} without the engine"

    layers = head.values, head.hidden, head.position
    matrices = [parameter for layer in layers for parameter in layer.parameters() if parameter.ndim > 1]
    rest = others(head, [*matrices, head.features.weight])
    # The move features are many, and MoveNet has used them already, so they are held close to zero.
    groups: list[dict[str, Any]] = [
        {"params": rest},
        {"params": [head.features.weight], "lr": 1e-3, "weight_decay": 2.0},
    ]
    optimisers = Muon(matrices, 0.01, 0.1), torch.optim.AdamW(groups, 4e-3, weight_decay=0.05)
    recipe = f"{head.config} {[pool.engine_name for pool in engines]} {positions} seed={run.seed} {len(arrays.moves)}"
    fit(run, "head", recipe, head, optimisers, loss_at, validate)
    return head


@torch.no_grad()
def _batches(run: Run, arrays: GameArrays, net: MoveNet, engines: Sequence[EnginePool], draws: int) -> Iterator[Batch]:
    sampler = Sampler(arrays, DRAW, run.seed)
    for number in range(draws):
        random = run.random(number)
        games, plies = sampler.draw(number, random)
        for part in np.array_split(random.permutation(len(games)), DRAW // BATCH):
            at = games[part], plies[part]
            values = engines[number % len(engines)].values(epds(arrays, *at))
            policy = PolicyOutput.at(net, run.device_config, arrays, *at)
            context = dropped_out(PlayerContext.at(arrays, *at), random).column()
            inputs = HeadInputs.of(policy.positions, context, policy.log_probs(context), values)
            yield inputs, torch.from_numpy(policy.positions.rows_of(arrays.played(*at)))
        run.progress("asking Stockfish", (number + 1) * DRAW, draws * DRAW)
