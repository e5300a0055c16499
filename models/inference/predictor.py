"""Loads the trained networks and runs them on games. A Predictor may be shared between threads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from games.engine.move_values import MoveValues
from games.errors import UserError
from games.game import Game, Side
from models import location
from models.features.game_arrays import Array, GameArrays, IllegalGame, SideMoves, ranges
from models.features.move_codes import UCI
from models.features.warm_up import warm_up
from models.inference.devices import DeviceConfig
from models.inference.policy import PolicyOutput
from models.inference.precedents import Precedents
from models.inference.preference import MAX_MOVES, ObservedMoves, fit_preference
from models.nets.engine_head import EngineHead, EngineHeadConfig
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
        raise UserError(f"{path} was trained on another MoveNet than the one beside it; run `plyprint train style`")
    net = StyleNet(StyleNetConfig(**header["shape"]))
    net.load_state_dict(tensors)
    return net


def load_engine_head(folder: Path) -> EngineHead:
    header, tensors = load_weights(location.head_file(folder))
    head = EngineHead(EngineHeadConfig(**header["shape"]))
    head.load_state_dict(tensors)
    return head.eval().requires_grad_(False)


def legal_arrays(games: Sequence[Game], fen: str | None = None) -> GameArrays:
    """Convert games to arrays. Raises IllegalGame, or UserError for a `fen` that is not a legal position."""
    arrays = GameArrays.of(games, fen)
    for game, ply in zip(games, arrays.first_illegal(), strict=True):
        if ply >= 0:
            raise IllegalGame(game, ply)
    return arrays


def _side_arrays(sides: Sequence[Side]) -> tuple[GameArrays, Array, Array]:
    """Return the arrays of these sides' games, and each side's game index and colour."""
    colours = np.array([side.colour for side in sides], int)
    return legal_arrays([side.game for side in sides]), np.arange(len(sides)), colours


@dataclass(frozen=True)
class EncodedMoves:
    """MoveNet's output for the moves of a batch of sides."""

    arrays: GameArrays
    moves: SideMoves
    policy: PolicyOutput
    rows: Array  # the rows of `policy` that hold the moves played

    @classmethod
    def of(cls, net: MoveNet, device_config: DeviceConfig, arrays: GameArrays, moves: SideMoves) -> "EncodedMoves":
        policy = PolicyOutput.at(net, device_config, arrays, moves.games, moves.plies)
        return cls(arrays, moves, policy, policy.positions.rows_of(arrays.played(moves.games, moves.plies)))

    @property
    def context(self) -> PlayerContext:
        return PlayerContext.at(self.arrays, self.moves.games, self.moves.plies)

    @cached_property
    def tokens(self) -> Tensor:
        return self.policy.tokens(self.rows)

    @cached_property
    def style_inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return StyleNet's inputs: tokens [sides, moves, token], move numbers and the padding mask."""
        device = self.tokens.device
        rows, mask = (torch.from_numpy(array).to(device) for array in self.moves.grid())
        return self.tokens[rows], torch.from_numpy(self.moves.plies // 2).to(device)[rows], mask

    def observed(self) -> ObservedMoves:
        return ObservedMoves.of(self.policy, self.context, self.rows, self.moves.plies)


@dataclass(frozen=True)
class Predictor:
    move_net: MoveNet
    style_net: StyleNet
    device_config: DeviceConfig
    folder: Path
    moves_id: str
    weights_id: str

    @classmethod
    def load(cls, folder: Path | None = None, device_config: DeviceConfig | None = None) -> "Predictor":
        folder, device_config = folder or location.weights_folder(), device_config or DeviceConfig.best()
        moves, style = load_move_net(location.weights_file(folder, location.MOVES_FILE)), load_style_net(folder)
        for net in (moves, style):
            net.to(device_config.device).eval().requires_grad_(False)
        warm_up()
        return cls(moves, style, device_config, folder, location.moves_id(folder), location.weights_id(folder))

    @property
    def device(self) -> torch.device:
        return self.device_config.device

    @cached_property
    def head(self) -> EngineHead:
        return load_engine_head(self.folder)

    def game_probs(self, games: Sequence[Game], preference: Array | None = None) -> list[list[dict[str, float]]]:
        """Return, by game and ply, each legal move's probability at the mover's rating and clock."""
        arrays = legal_arrays(games)
        which, plies = ranges(np.zeros(len(games), np.int64), np.diff(arrays.starts))
        probs = self._probs(arrays, which, plies, preference)
        return [[next(probs) for _ in game.moves] for game in games]

    def probs_at(
        self, games: Sequence[Game], which: Array, plies: Array, values: Sequence[MoveValues] | None = None
    ) -> Iterator[dict[str, float]]:
        """Yield the move probabilities at ply `plies[i]` of `games[which[i]]`, checked by the engine's `values[i]`."""
        return self._probs(legal_arrays(games), which, plies, values=values)

    def next_probs(
        self,
        game: Game,
        preference: Array | None = None,
        fen: str | None = None,
        earlier: Sequence[Side] = (),
        values: MoveValues | None = None,
    ) -> dict[str, float]:
        """Return the next move's probabilities. `earlier` gives precedents, and `fen` is the start position."""
        at, precedents = (np.array([0]), np.array([len(game.moves)])), None
        if earlier:
            precedents = Precedents(self.move_net, self.device_config, *_side_arrays(earlier))
        return next(self._probs(legal_arrays([game], fen), *at, preference, precedents, [values] if values else None))

    def game_vectors(self, sides: Sequence[Side], skip_moves: int = 0) -> Array:
        """Return a unit style vector for each side, or zeros if it has no move after `skip_moves`."""
        vectors = np.zeros((len(sides), self.style_net.config.size), np.float32)
        for encoded in self.encode(sides, skip_moves):
            vectors[encoded.moves.sides] = self.embed(encoded)
        return vectors

    def fit_preference(self, sides: Sequence[Side]) -> Array:
        """Fit a personal preference vector to about the first MAX_MOVES moves of these sides."""
        enough = 1 + int(np.searchsorted(np.cumsum([len(side.plies) for side in sides]), MAX_MOVES))
        return fit_preference(
            [encoded.observed() for encoded in self.encode(sides[:enough])], self.move_net.taste_prior
        )

    def encode(self, sides: Sequence[Side], skip_moves: int = 0) -> Iterator[EncodedMoves]:
        return self.encode_arrays(*_side_arrays(sides), skip_moves)

    def encode_arrays(
        self, arrays: GameArrays, games: Array, colours: Array, skip_moves: int = 0, until: int | None = None
    ) -> Iterator[EncodedMoves]:
        for moves in SideMoves.batches(arrays, games, colours, skip_moves, self.device_config.batch, until):
            yield EncodedMoves.of(self.move_net, self.device_config, arrays, moves)

    def embed(self, encoded: EncodedMoves) -> Array:
        vectors: Array = self.style_net(*encoded.style_inputs).cpu().numpy()
        return vectors

    def _probs(
        self,
        arrays: GameArrays,
        games: Array,
        plies: Array,
        preference: Array | None = None,
        precedents: Precedents | None = None,
        values: Sequence[MoveValues] | None = None,
    ) -> Iterator[dict[str, float]]:
        personal = 0.0 if preference is None else preference.astype(np.float32)
        for first in range(0, len(games), self.device_config.batch):
            batch = slice(first, first + self.device_config.batch)
            at = games[batch], plies[batch]
            policy = PolicyOutput.at(self.move_net, self.device_config, arrays, *at)
            context = PlayerContext.at(arrays, *at).column()
            log_probs = policy.log_probs(context, personal)
            log_probs = (self.head.correct(policy, context, log_probs, values[batch]) if values else log_probs)[:, 0]
            if precedents:
                log_probs = precedents.adjust(arrays, *at, policy.positions, log_probs)
            probs = np.exp(log_probs).tolist()
            moves = [UCI[code] for code in policy.positions.codes.tolist()]
            for start, end in pairwise(policy.positions.offsets.tolist()):
                yield dict(zip(moves[start:end], probs[start:end], strict=True))
