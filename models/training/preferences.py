"""The prior on personal tastes, from how the training players differ."""

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import GameArrays, SideMoves
from models.identify.cohort import Cohort
from models.inference.predictor import EncodedMoves
from models.inference.preference import fit_prior, slope_and_curvature
from models.nets.move_net import MoveNet
from models.training.loop import Run
from models.training.splits import games_per_player, validation_players

_PLAYERS, _GAMES, _ENOUGH_PLAYERS = 600, 20, 50


@torch.no_grad()
def preference_prior(run: Run, table: GameArrays, net: MoveNet) -> Tensor:
    """With too few players to learn it from, the network keeps the prior that it has."""
    frequent = (games_per_player(table) >= _GAMES) & ~validation_players(table)
    order = np.random.default_rng(run.seed).permutation(len(frequent))
    players = Cohort.of(table, frequent & (order < 20 * _PLAYERS * len(order) / max(1, frequent.sum())), _GAMES)
    players = players.only(players.counts == _GAMES)
    if len(players) < _ENOUGH_PLAYERS:
        return net.taste_prior
    players = players.only(
        np.argsort(np.argsort(order[players.players] * np.where(players.plays_on("otb"), 8, 1))) < _PLAYERS
    )
    zero, found = net.taste_prior.new_zeros(net.shape.width), []
    for sides in players.each():
        batches = SideMoves.batches(table, sides // 2, sides % 2, 0, run.runner.batch)
        found.append(
            slope_and_curvature([EncodedMoves.of(net, run.runner, table, moves).choices() for moves in batches], zero)
        )
        run.progress("comparing tastes", len(found), len(players))
    slopes, curvatures = (torch.stack(column) for column in zip(*found, strict=True))
    return fit_prior(slopes, curvatures)
