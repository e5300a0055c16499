"""The model step for live games: one MoveNet pass for each new ply, and a cached StyleNet step at each checkpoint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import cast

import numpy as np
import torch
from msgspec import Struct

from games.game import BareGame, Game
from insight.live.pending import PendingPosition, PlayedBatch
from insight.live.rating_probs import RatingProbs
from insight.live.records import NOBODY, MoveProbs, MoverRecord, pack, pack_brief
from models.features.game_arrays import Array, GameArrays, IllegalGame, ranges
from models.inference.checkpoints import checkpoint
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.inference.self_check import for_embeddings, in_graphs
from models.inference.style_stream import StyleStream
from models.nets.move_net import PlayerContext

__all__ = ["BRIEF_BATCHES", "IllegalGame", "LiveEngine", "RecordUpdate", "analyse"]

BRIEF_BATCHES = 2  # this many batches of brief records take as long as one of full records


class RecordUpdate(Struct):
    """Keep a game's records before `first`, and append these. A game of n plies has n + 1 records."""

    first: int
    records: list[bytes]


@dataclass(slots=True)
class _LiveGame:
    """The cached state of one game. `slots` are its two players' places in the StyleNet cache."""

    slots: tuple[int, int]
    records: int = 0
    inputs: tuple[bytes, ...] = ()  # what those records were computed from; it only grows while they stay right
    movers: list[MoverRecord] = field(default_factory=lambda: [NOBODY] * 2)
    pending: PendingPosition | None = None


class LiveEngine:
    """Computes the records of many games' new plies in batches.

    Its state is only a cache: a game that it has not seen, or whose past has changed, is read from its start.
    Brief records hold no odds, so they are computed in the lowest precision that keeps the style vectors right.
    """

    def __init__(self, predictor: Predictor, *, brief: bool = False, traced: bool = True) -> None:
        quick = for_embeddings(predictor) if brief else predictor
        self._predictor, self._brief = in_graphs(quick) if traced else quick, brief
        self._styles = StyleStream(self._predictor, None if quick is predictor else predictor)
        self._games: dict[str, _LiveGame] = {}

    def __len__(self) -> int:
        return len(self._games)

    def forget(self, game_id: str) -> None:
        """Drop a game from the cache."""
        if state := self._games.pop(game_id, None):
            for slot in state.slots:
                self._styles.cache.give_back(slot)

    @torch.inference_mode()
    def step(self, games: Sequence[Game | BareGame]) -> list[RecordUpdate | IllegalGame]:
        """Return each game's new records, or the error if it has an illegal move.

        The ids must be distinct, and only brief records can be made of a BareGame.
        """
        arrays = GameArrays.of_moves(games) if self._brief else GameArrays.of(cast(Sequence[Game], games))
        inputs = list(self._inputs(arrays))
        states = [self._continued(game.id, now) for game, now in zip(games, inputs, strict=True)]
        firsts = np.array([state.records if state else 0 for state in states], np.int64)
        illegal = arrays.first_illegal(np.maximum(firsts - 1, 0))
        legal = {i: states[i] or self._start(games[i].id) for i in (illegal < 0).nonzero()[0].tolist()}
        for state in legal.values():
            state.records = 0  # so that a step that fails halfway leaves no cache that looks sound
        which, plies = ranges(firsts, (np.diff(arrays.starts) + 1 - firsts) * (illegal < 0))
        records: list[bytes] = []
        read = self._read_brief if self._brief else self._read
        size = self._predictor.device_config.batch * (BRIEF_BATCHES if self._brief else 1)
        for at in range(0, len(which), size):
            some = which[at : at + size]
            records += read(arrays, some, plies[at : at + size], [legal[i] for i in some.tolist()])
        results: list[RecordUpdate | IllegalGame] = []
        each_record = iter(records)
        for i, (game, first) in enumerate(zip(games, firsts.tolist(), strict=True)):
            if i in legal:
                legal[i].inputs, legal[i].records = inputs[i], len(game.moves) + 1
                results.append(RecordUpdate(first, list(islice(each_record, len(game.moves) + 1 - first))))
            else:
                results.append(IllegalGame(game, illegal[i]))
        return results

    def _inputs(self, arrays: GameArrays) -> Iterator[tuple[bytes, ...]]:
        """Yield the parts of each game that its records depend on, as bytes that are quick to compare."""
        for game, (first, end) in enumerate(pairwise(arrays.starts.tolist())):
            moves = arrays.moves[first:end].tobytes()
            if self._brief:
                yield (moves,)
            else:  # the last mover's clock matters only at their next turn
                yield moves, arrays.clocks[first : max(first, end - 1)].tobytes(), arrays.info[game].tobytes()

    def _continued(self, game_id: str, inputs: tuple[bytes, ...]) -> _LiveGame | None:
        """Return the game's state, if nothing has changed since but that moves were added."""
        state = self._games.get(game_id)
        return state if state and state.records and all(map(bytes.startswith, inputs, state.inputs)) else None

    def _start(self, game_id: str) -> _LiveGame:
        self.forget(game_id)
        state = self._games[game_id] = _LiveGame((self._styles.cache.take(), self._styles.cache.take()))
        return state

    def _read_brief(self, arrays: GameArrays, games: Array, plies: Array, states: list[_LiveGame]) -> list[bytes]:
        """Return the brief records of these positions, each of which needs only the position before it."""
        moved = plies.nonzero()[0]
        if not len(moved):
            return [b""] * len(plies)
        played = plies[moved] - 1
        slots = _slots([states[i] for i in moved.tolist()], played)
        vectors = self._styles.append_moves(arrays, games[moved], played, slots)
        records = iter(pack_brief((played // 2 + 1).tolist(), vectors))
        return [next(records) if ply else b"" for ply in plies.tolist()]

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
    ) -> Iterator[MoverRecord]:
        """Yield each player's record after their move in the corresponding pending position."""
        played = PlayedBatch.of(pending, arrays.played(games, plies).tolist())
        vectors = iter(self._styles.append_tokens(played.tokens, plies // 2, _slots(states, plies)))
        rated = (~np.isnan(arrays.info["rating"][games, plies % 2])).tolist()
        for i, (state, ply) in enumerate(zip(states, plies.tolist(), strict=True)):
            before, moves = state.movers[ply % 2], ply // 2 + 1
            vector = next(vectors).copy() if checkpoint(moves) == moves else before.vector
            tally = before.tally + played.tallies[i]
            state.movers[ply % 2] = MoverRecord(moves, rated[i], played.ranks[i], played.probs[i], tally, vector)
            yield state.movers[ply % 2]


def _slots(states: list[_LiveGame], plies: Array) -> Array:
    return np.array([state.slots[ply % 2] for state, ply in zip(states, plies.tolist(), strict=True)])


def analyse(predictor: Predictor, games: Sequence[Game]) -> list[list[bytes]]:
    """Return each game's records, with nothing cached. Raises IllegalGame."""
    numbered = [game.model_copy(update={"id": str(i)}) for i, game in enumerate(games, 1)]
    records = []
    for result in LiveEngine(predictor, traced=False).step(numbered):
        if isinstance(result, IllegalGame):
            raise result
        records.append(result.records)
    return records
