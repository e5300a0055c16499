"""The model step for live games: one MoveNet pass and one cached StyleNet step for each new ply."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from games.game import Game
from insight.live.pending import PendingPosition, PlayedBatch
from insight.live.rating_probs import RatingProbs
from insight.live.records import NOBODY, MoveProbs, MoverRecord, pack
from insight.style.gallery import Gallery
from models.features.game_arrays import Array, GameArrays, IllegalGame, ranges
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.nets.move_net import PlayerContext
from models.nets.style_net import StyleCache

__all__ = ["IllegalGame", "LiveEngine", "RecordUpdate", "analyse"]


class RecordUpdate(NamedTuple):
    """Keep a game's records before `first`, and append these. A game of n plies has n + 1 records."""

    first: int
    records: list[bytes]


class _GameInputs(NamedTuple):
    """The parts of a game that its records depend on, as bytes that are quick to compare."""

    header: bytes
    moves: bytes
    clocks: bytes

    @classmethod
    def of(cls, arrays: GameArrays, game: int) -> "_GameInputs":
        first, end = arrays.starts[game : game + 2].tolist()
        clocks = arrays.clocks[first : max(first, end - 1)]  # the last mover's clock matters only at their next turn
        return cls(arrays.info[game : game + 1].tobytes(), arrays.moves[first:end].tobytes(), clocks.tobytes())

    def continues(self, old: "_GameInputs") -> bool:
        """Return whether this is `old` with nothing changed but moves added."""
        return self.header == old.header and self.moves.startswith(old.moves) and self.clocks.startswith(old.clocks)


@dataclass(slots=True)
class _LiveGame:
    """The cached state of one game. `slots` are its two players' places in the StyleNet cache."""

    slots: tuple[int, int]
    tallies: list[Array] = field(default_factory=lambda: [NOBODY.tally] * 2)
    seen: _GameInputs | None = None
    pending: PendingPosition | None = None
    records: int = 0


class LiveEngine:
    """Computes the records of many games' new plies in batches.

    Its state is only a cache: a game that it has not seen, or whose past has changed, is read from its start.
    """

    def __init__(self, predictor: Predictor, gallery: Gallery | None = None) -> None:
        self._predictor, self._gallery = predictor, gallery or Gallery.load(predictor.folder)
        self._cache = StyleCache(predictor.style_net)
        self._games: dict[str, _LiveGame] = {}

    def __len__(self) -> int:
        return len(self._games)

    def forget(self, game_id: str) -> None:
        """Drop a game from the cache."""
        if state := self._games.pop(game_id, None):
            for slot in state.slots:
                self._cache.give_back(slot)

    @torch.inference_mode()
    def step(self, games: Sequence[Game]) -> list[RecordUpdate | IllegalGame]:
        """Return each game's new records, or the error if it has an illegal move. The ids must be distinct."""
        arrays = GameArrays.of(games)
        seen = [_GameInputs.of(arrays, i) for i in range(len(games))]
        firsts = np.array([self._records_kept(game.id, now) for game, now in zip(games, seen, strict=True)], np.int64)
        illegal = arrays.first_illegal((firsts - 1).clip(0))
        results: list[RecordUpdate | IllegalGame] = []
        states: dict[int, _LiveGame] = {}
        for i, (game, first, ply) in enumerate(zip(games, firsts.tolist(), illegal.tolist(), strict=True)):
            results.append(IllegalGame(game, ply) if ply >= 0 else RecordUpdate(first, []))
            if ply < 0:
                states[i] = self._games[game.id] if first else self._start(game.id)
                states[i].seen = None  # so that a step that fails halfway leaves no cache that looks sound
        which, plies = ranges(firsts, (np.diff(arrays.starts) + 1 - firsts) * (illegal < 0))
        size = self._predictor.device_config.batch
        for at in range(0, len(which), size):
            some = which[at : at + size]
            records = self._read(arrays, some, plies[at : at + size], [states[i] for i in some.tolist()])
            for i, record in zip(some.tolist(), records, strict=True):
                if isinstance(result := results[i], RecordUpdate):
                    result.records.append(record)
        for i, state in states.items():
            state.seen, state.records = seen[i], len(games[i].moves) + 1
        return results

    def _records_kept(self, game_id: str, now: _GameInputs) -> int:
        state = self._games.get(game_id)
        return state.records if state and state.seen and now.continues(state.seen) else 0

    def _start(self, game_id: str) -> _LiveGame:
        self.forget(game_id)
        state = self._games[game_id] = _LiveGame((self._cache.take(), self._cache.take()))
        return state

    def _read(self, arrays: GameArrays, games: Array, plies: Array, states: list[_LiveGame]) -> list[bytes]:
        """Return the records of these positions. Those of one game must come in order."""
        policy = PolicyOutput.at(self._predictor.move_net, self._predictor.device_config, arrays, games, plies)
        rating_probs = RatingProbs.of(policy, PlayerContext.at(arrays, games, plies))
        pending: list[PendingPosition] = []
        for state, now in zip(states, PendingPosition.each(policy, rating_probs), strict=True):
            if state.pending:
                pending.append(state.pending)
            state.pending = now
        movers = [NOBODY] * len(states)
        if pending:
            moved = plies.nonzero()[0]
            found = self._movers(arrays, games[moved], plies[moved] - 1, [states[i] for i in moved.tolist()], pending)
            for i, mover in zip(moved.tolist(), found, strict=True):
                movers[i] = mover
        legal_moves = MoveProbs(policy.positions.codes, rating_probs.odds[:, 0], rating_probs.odds[:, 2:-1])
        return pack(movers, legal_moves, rating_probs.offsets.tolist())

    def _movers(
        self, arrays: GameArrays, games: Array, plies: Array, states: list[_LiveGame], pending: list[PendingPosition]
    ) -> list[MoverRecord]:
        """Return each player's record after their move in the corresponding pending position."""
        played, colours = PlayedBatch.of(pending, arrays.played(games, plies).tolist()), plies % 2
        slots = [state.slots[colour] for state, colour in zip(states, colours.tolist(), strict=True)]
        vectors = self._embed(played.tokens, plies // 2, slots)
        masters, similarities = self._gallery.nearest(vectors)
        rated = (~np.isnan(arrays.info["rating"][games, colours])).tolist()
        movers = []
        for i, (state, ply) in enumerate(zip(states, plies.tolist(), strict=True)):
            tally = state.tallies[ply % 2] = state.tallies[ply % 2] + played.tallies[i]
            mover = MoverRecord(
                ply // 2 + 1, rated[i], played.ranks[i], played.probs[i], tally, masters[i], similarities[i], vectors[i]
            )
            movers.append(mover)
        return movers

    def _embed(self, moves: Tensor, numbers: Array, slots: list[int]) -> Array:
        """Return [moves, size]: each player's style vector after each move token.

        StyleNet takes one move a player in each step, so a player with several new moves needs several steps.
        """
        style, device = self._predictor.style_net, self._predictor.device
        if len(set(slots)) == len(slots):
            number, where = torch.from_numpy(np.array([numbers, slots])).to(device)
            return style.step(moves, number, self._cache, where).cpu().numpy()
        taken: Counter[int] = Counter()
        rounds = np.empty(len(slots), np.int64)
        for i, slot in enumerate(slots):
            rounds[i] = taken[slot]
            taken[slot] += 1
        vectors = moves.new_empty(len(slots), style.config.size)
        columns = np.stack([np.arange(len(slots)), numbers, slots])
        for turn in range(rounds.max() + 1):
            at, number, where = torch.from_numpy(columns[:, rounds == turn]).to(device)
            vectors[at] = style.step(moves[at], number, self._cache, where)
        return vectors.cpu().numpy()


def analyse(predictor: Predictor, games: Sequence[Game]) -> list[list[bytes]]:
    """Return each game's records, with nothing cached. Raises IllegalGame."""
    numbered = [game.model_copy(update={"id": str(i)}) for i, game in enumerate(games, 1)]
    records = []
    for result in LiveEngine(predictor).step(numbered):
        if isinstance(result, IllegalGame):
            raise result
        records.append(result.records)
    return records
