"""The trained networks, behind the few questions that the product asks of them. Safe to share between threads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from games.game import Game, Side
from models import location
from models.features.game_arrays import Array, GameArrays, IllegalGame, SideMoves, ranges
from models.features.move_codes import UCI
from models.features.warm_up import warm_up
from models.inference.devices import DeviceConfig
from models.inference.policy import PolicyOutput
from models.inference.precedents import Precedents
from models.inference.preference import MAX_MOVES, ObservedMoves, fit_preference
from models.nets.move_net import MoveNet, MoveNetConfig, PlayerContext
from models.nets.style_net import StyleNet, StyleNetConfig
from models.nets.weights_file import load_weights


def load_move_net(path: Path) -> MoveNet:
    header, tensors = load_weights(path)
    net = MoveNet(MoveNetConfig(**header["shape"]))
    net.load_state_dict(tensors)
    return net.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def load_style_net(folder: Path) -> StyleNet:
    path = location.weights_file(folder, location.STYLE_FILE)
    header, tensors = load_weights(path)
    if header["moves"] != location.moves_id(folder):
        raise ValueError(f"{path} was trained on another MoveNet than the one beside it; run `plyprint train style`")
    net = StyleNet(StyleNetConfig(**header["shape"]))
    net.load_state_dict(tensors)
    return net


def checked_table(games: Sequence[Game], fen: str | None = None) -> GameArrays:
    table = GameArrays.of(games, fen)
    for game, ply in zip(games, table.first_illegal(), strict=True):
        if ply >= 0:
            raise IllegalGame(game, ply)
    return table


def _tabled(sides: Sequence[Side]) -> tuple[GameArrays, Array, Array]:
    """A table, and the sides' games and colours in it."""
    colours = np.array([side.colour for side in sides], int)
    return checked_table([side.game for side in sides]), np.arange(len(sides)), colours


@dataclass(frozen=True)
class EncodedMoves:
    """MoveNet's pass over the moves of a few sides."""

    table: GameArrays
    moves: SideMoves
    outlook: PolicyOutput
    rows: Array  # of the moves played

    @classmethod
    def of(cls, net: MoveNet, runner: DeviceConfig, table: GameArrays, moves: SideMoves) -> "EncodedMoves":
        outlook = PolicyOutput.at(net, runner, table, moves.games, moves.plies)
        return cls(table, moves, outlook, outlook.positions.rows_of(table.played(moves.games, moves.plies)))

    @property
    def context(self) -> PlayerContext:
        return PlayerContext.at(self.table, self.moves.games, self.moves.plies)

    @cached_property
    def tokens(self) -> Tensor:
        return self.outlook.tokens(self.rows)

    @cached_property
    def by_game(self) -> tuple[Tensor, Tensor, Tensor]:
        """StyleNet's arguments."""
        device = self.tokens.device
        rows, real = (torch.from_numpy(array).to(device) for array in self.moves.grid())
        return self.tokens[rows], torch.from_numpy(self.moves.plies // 2).to(device)[rows], real

    def choices(self) -> ObservedMoves:
        return ObservedMoves.of(self.outlook, self.context, self.rows, self.moves.plies)


@dataclass(frozen=True)
class Predictor:
    moves: MoveNet
    style: StyleNet
    runner: DeviceConfig
    folder: Path
    moves_id: str
    weights_id: str

    @classmethod
    def load(cls, folder: Path | None = None, runner: DeviceConfig | None = None) -> "Predictor":
        folder, runner = folder or location.weights_folder(), runner or DeviceConfig.best()
        moves, style = load_move_net(location.weights_file(folder, location.MOVES_FILE)), load_style_net(folder)
        for net in (moves, style):
            net.to(runner.device).eval().requires_grad_(False)
        warm_up()
        return cls(moves, style, runner, folder, location.moves_id(folder), location.weights_id(folder))

    @property
    def device(self) -> torch.device:
        return self.runner.device

    def odds(self, games: Sequence[Game], taste: Array | None = None) -> list[list[dict[str, float]]]:
        """[game][ply]: the odds that each legal move had, at the mover's rating and clock."""
        table = checked_table(games)
        which, plies = ranges(np.zeros(len(games), np.int64), np.diff(table.starts))
        odds = self._odds(table, which, plies, taste)
        return [[next(odds) for _ in game.moves] for game in games]

    def odds_at(self, games: Sequence[Game], which: Array, plies: Array) -> Iterator[dict[str, float]]:
        """The odds at `plies[i]` of `games[which[i]]`, for those who need only some."""
        return self._odds(checked_table(games), which, plies, None)

    def next_odds(
        self, game: Game, taste: Array | None = None, fen: str | None = None, earlier: Sequence[Side] = ()
    ) -> dict[str, float]:
        """The odds after the game's last move, for a mover with `earlier` games. A `fen` is where the moves start."""
        at, precedents = (np.array([0]), np.array([len(game.moves)])), None
        if earlier:
            precedents = Precedents(self.moves, self.runner, *_tabled(earlier))
        return next(self._odds(checked_table([game], fen), *at, taste, precedents))

    def game_vectors(self, sides: Sequence[Side], skip_moves: int = 0) -> Array:
        """Unit vectors from moves alone; zeros for a side that has no moves left."""
        vectors = np.zeros((len(sides), self.style.shape.size), np.float32)
        for reading in self.read(sides, skip_moves):
            vectors[reading.moves.sides] = self.embed(reading)
        return vectors

    def fit_taste(self, sides: Sequence[Side]) -> Array:
        """From the first few thousand moves of these sides."""
        enough = 1 + int(np.searchsorted(np.cumsum([len(side.plies) for side in sides]), MAX_MOVES))
        return fit_preference([reading.choices() for reading in self.read(sides[:enough])], self.moves.taste_prior)

    def read(self, sides: Sequence[Side], skip_moves: int = 0) -> Iterator[EncodedMoves]:
        return self.read_table(*_tabled(sides), skip_moves)

    def read_table(
        self, table: GameArrays, games: Array, colours: Array, skip_moves: int = 0, until: int | None = None
    ) -> Iterator[EncodedMoves]:
        for moves in SideMoves.batches(table, games, colours, skip_moves, self.runner.batch, until):
            yield EncodedMoves.of(self.moves, self.runner, table, moves)

    def embed(self, reading: EncodedMoves) -> Array:
        vectors: Array = self.style(*reading.by_game).cpu().numpy()
        return vectors

    def _odds(
        self, table: GameArrays, games: Array, plies: Array, taste: Array | None, precedents: Precedents | None = None
    ) -> Iterator[dict[str, float]]:
        personal = 0.0 if taste is None else taste.astype(np.float32)
        for first in range(0, len(games), self.runner.batch):
            at = games[first : first + self.runner.batch], plies[first : first + self.runner.batch]
            outlook = PolicyOutput.at(self.moves, self.runner, table, *at)
            logs = outlook.log_odds(PlayerContext.at(table, *at).column(), personal)[:, 0]
            odds = np.exp(precedents.sway(table, *at, outlook.positions, logs) if precedents else logs).tolist()
            moves = [UCI[code] for code in outlook.positions.codes.tolist()]
            for start, end in pairwise(outlook.positions.offsets.tolist()):
                yield dict(zip(moves[start:end], odds[start:end], strict=True))
