"""Trains the engine head on a frozen MoveNet, from the values of one or more versions of Stockfish."""

from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np
import torch
from torch import Tensor

from games.engine.move_values import MoveValues
from games.engine.pool import EnginePool
from models.features.game_arrays import SITES, Array, GameArrays
from models.features.move_codes import UCI
from models.inference.policy import PolicyOutput
from models.nets.engine_head import EngineHead, EngineHeadConfig, HeadInputs
from models.nets.move_net import MoveNet, PlayerContext, Positions
from models.training.free_pieces import attentive_players, copies_of, doubted, free_captures, with_loose_piece
from models.training.loop import Run, fit
from models.training.move_batches import dropped_out
from models.training.muon import Muon, others
from models.training.sampler import Sampler

DRAW, BATCH = 1000, 200  # positions that one engine values in its turn, and positions in a step
_HELD_OUT = 11  # one batch in this many
# Loose pieces are rare, but a model that is wrong about them is not believed. One draw in this many has nothing else.
_LOOSE_EVERY, _LOOSE_SEARCH = 7, 45  # the second is the number of draws that are searched for them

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

    def batch_at(step: int) -> Batch:
        epoch, place = divmod(step, len(training))
        return training[int(run.random(epoch).permutation(len(training))[place])]

    def loss_of(inputs: HeadInputs, played: Tensor) -> Tensor:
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
    fit(run, "head", recipe, head, optimisers, batch_at, loss_of, validate)
    return head


@torch.no_grad()
def _batches(run: Run, arrays: GameArrays, net: MoveNet, engines: Sequence[EnginePool], draws: int) -> Iterator[Batch]:
    sampler, loose = Sampler(arrays, DRAW, run.seed), Sampler(arrays, DRAW, run.seed + 1)
    for number in range(draws):
        random = run.random(number)
        games, plies = sampler.draw(number, random)
        if number % _LOOSE_EVERY == _LOOSE_EVERY - 1:
            searched = range(number * _LOOSE_SEARCH, (number + 1) * _LOOSE_SEARCH)
            games, plies = np.hstack([with_loose_piece(arrays, *loose.draw(each, random)) for each in searched])
        for part in filter(len, np.array_split(random.permutation(len(games))[:DRAW], DRAW // BATCH)):
            values = engines[number % len(engines)].values(epds(arrays, games[part], plies[part]))
            yield _batch(run, arrays, net, games[part], plies[part], values, random)
        run.progress("asking Stockfish", (number + 1) * DRAW, draws * DRAW)


def _batch(
    run: Run,
    arrays: GameArrays,
    net: MoveNet,
    games: Array,
    plies: Array,
    values: Sequence[MoveValues],
    random: np.random.Generator,
) -> Batch:
    """Return these moves, and copies of the positions with a free piece, in which an attentive player takes it."""
    positions = Positions.at(arrays, games, plies)
    context, moves = dropped_out(PlayerContext.at(arrays, games, plies), random), arrays.played(games, plies)
    free = np.flatnonzero((captures := free_captures(positions, values)) >= 0)
    doubtful = free[arrays.info["site"][games[free]] == SITES.index("otb")]
    real, copies = np.setdiff1d(np.arange(len(games)), doubtful), free.repeat(copies_of(positions, captures[free]))
    kept, moves = np.append(real, copies), np.append(moves[real], positions.codes[captures[copies]])
    context = PlayerContext(*(field[real] for field in context))
    if len(copies):
        context = PlayerContext(*map(np.append, context, attentive_players(len(copies), random)))
    policy, context = PolicyOutput.at(net, run.device_config, arrays, games[kept], plies[kept]), context.column()
    played = policy.positions.rows_of(moves)
    log_probs = doubted(policy.positions, policy.log_probs(context), played, len(real), random)
    inputs = HeadInputs.of(policy.positions, context, log_probs, [values[int(at)] for at in kept])
    return inputs, torch.from_numpy(played)
