"""The positions that MoveNet trains and is validated on, as tensors on its device."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.features.game_arrays import SITES, Array, GameArrays, ranges
from models.inference.devices import DeviceConfig
from models.inference.staging import MAX_PIECE, in_one_copy
from models.nets.move_net import MoveNet, PlayerContext, Positions, padded_length
from models.training.splits import validation_games

FIRST_SCORED_PLY = 10
CONTEXT_DROPOUT = 0.06  # how often each part of the context is hidden, so that the network can do without it


class MoveBatch(NamedTuple):
    inputs: list[Tensor]  # MoveNet's arguments, padded
    context: Tensor  # [positions, CONTEXT]
    places: Tensor  # [rows]: each legal move's place among those of its position
    played: Tensor  # [positions]: the place of the move played
    slots: Tensor  # [positions]: whose personal preference counts; 0 is anybody
    most_moves: int

    @classmethod
    def at(
        cls, config: DeviceConfig, arrays: GameArrays, games: Array, plies: Array, context: PlayerContext, slots: Array
    ) -> "MoveBatch":
        pieces = []
        for first in range(0, len(games), MAX_PIECE):
            at = games[first : first + MAX_PIECE], plies[first : first + MAX_PIECE]
            positions = Positions.at(arrays, *at)
            places = np.arange(len(positions.owner)) - positions.offsets[positions.owner]
            planes, flags, features = (
                torch.from_numpy(array).to(torch.bfloat16 if config.half else torch.float32)
                for array in (positions.planes, positions.flags, positions.features)
            )
            indices = positions.seen, positions.owner + first, places, places[positions.rows_of(arrays.played(*at))]
            seen, *others = map(torch.from_numpy, indices)
            pieces.append((planes, flags, seen, features, *others))
        fields = [*zip(*pieces, strict=True), (context.features(),), (torch.from_numpy(slots),)]
        rows, most = sum(map(len, fields[5])), 1 + max(int(places.numpy().max()) for places in fields[5])
        boards, moves = padded_length(len(games), config.steps[0]), padded_length(rows, max(512, config.steps[1]))
        lengths = [boards, boards, moves, moves, moves, rows, len(games), len(games), len(games)]
        *inputs, all_places, played, contexts, people = _sent(fields, lengths, config.device)
        return cls(inputs, contexts, all_places, played, people, most)

    def log_probs(self, config: DeviceConfig, net: MoveNet, personal: Tensor | float = 0.0) -> Tensor:
        """Return [positions, most_moves]."""
        with config.precision(training=True):
            vectors = net(*self.inputs)
        preferences, owner = net.taste(self.context) + personal, self.inputs[-1][: len(self.places)]
        # Row by row: the gradient of a batch of thin matrix products takes a sixth of a step on a CPU.
        logits: Tensor = (vectors[: len(owner)] * preferences.index_select(0, owner)).sum(1)
        table = logits.new_full((len(self.played) * self.most_moves,), -1e4)
        return (
            table.index_copy(0, owner * self.most_moves + self.places, logits).view(-1, self.most_moves).log_softmax(1)
        )


def _sent(fields: list[tuple[Tensor, ...]], lengths: list[int], device: torch.device) -> list[Tensor]:
    if device.type != "cuda":
        return in_one_copy(fields, lengths, device)[1]
    with torch.cuda.stream(stream := _copy_stream(device)):
        sent = in_one_copy(fields, lengths, device)[1]
    stream.synchronize()
    # Or their memory could be handed out again while a step still reads it.
    sent[0].record_stream(torch.cuda.default_stream(device))
    return sent


@cache
def _copy_stream(device: torch.device) -> torch.cuda.Stream:
    """Return the stream on which batches are copied while an earlier step runs."""
    return torch.cuda.Stream(device)


def dropped_out(context: PlayerContext, random: np.random.Generator) -> PlayerContext:
    everything, *each = random.random((5, len(context.site))) < CONTEXT_DROPOUT
    fields = (
        np.where(everything | lost, np.float32("nan"), field) for field, lost in zip(context[:4], each, strict=True)
    )
    rating, opponent, duration, clock = fields
    return PlayerContext(rating, opponent, duration, clock, context.site * ~everything)


def scored_moves(arrays: GameArrays, games: Array, first: int = FIRST_SCORED_PLY) -> tuple[Array, Array]:
    """Return the games and plies that are scored: from ply `first`, in blitz or slower, with 30 seconds or more."""
    which, plies = ranges(np.full(len(games), first), (arrays.plies(games) - first).clip(0))
    games = games[which]
    keep = ~(arrays.duration(games, plies % 2) < 180) & ~(arrays.clock(games, plies) < 30)
    return games[keep], plies[keep]


def validation_moves(arrays: GameArrays, over_the_board: bool, most: int) -> tuple[Array, Array]:
    """Return the games and plies of up to `most` scored moves, spread evenly over the validation games."""
    games = np.linspace(0, len(arrays) - 1, min(len(arrays), 1_000_003)).round().astype(np.int64)
    games = games[validation_games(games)]
    games, plies = scored_moves(arrays, games[(arrays.info["site"][games] == SITES.index("otb")) == over_the_board])
    every = 1 + len(games) // most | 1  # odd, to take both colours
    return games[::every].copy(), plies[::every].copy()
