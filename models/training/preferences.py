"""Fits the Gaussian prior on personal preferences, from how the training players differ."""

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import GameArrays, SideMoves
from models.identify.cohort import Cohort
from models.inference.predictor import EncodedMoves
from models.inference.preference import fit_prior
from models.nets.move_net import MoveNet
from models.training.loop import Run
from models.training.splits import games_per_player, validation_players

_PLAYERS, _GAMES, _ENOUGH_PLAYERS = 600, 20, 50


@torch.no_grad()
def preference_prior(run: Run, arrays: GameArrays, net: MoveNet) -> Tensor:
    """Return a root of the prior's covariance, or the network's current one if the players are too few."""
    frequent = (games_per_player(arrays) >= _GAMES) & ~validation_players(arrays)
    order = np.random.default_rng(run.seed).permutation(len(frequent))
    players = Cohort.of(arrays, frequent & (order < 20 * _PLAYERS * len(order) / max(1, frequent.sum())), _GAMES)
    players = players.only(players.counts == _GAMES)
    if len(players) < _ENOUGH_PLAYERS:
        return net.taste_prior
    players = players.only(
        np.argsort(np.argsort(order[players.players] * np.where(players.plays_on("otb"), 8, 1))) < _PLAYERS
    )
    zero, found = np.zeros(net.config.width), []
    for sides in players.each():
        batches = SideMoves.batches(arrays, sides // 2, sides % 2, 0, run.device_config.batch)
        observed = [EncodedMoves.of(net, run.device_config, arrays, moves).observed() for moves in batches]
        gradient = np.sum([part.log_likelihood(zero)[1] for part in observed], 0)
        found.append((gradient, np.sum([part.curvature() for part in observed], 0)))
        run.progress("comparing tastes", len(found), len(players))
    gradients, curvatures = (torch.from_numpy(np.stack(column)) for column in zip(*found, strict=True))
    return fit_prior(gradients, curvatures)
