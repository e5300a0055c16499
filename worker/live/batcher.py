"""Turns tickets into outcomes, and keeps the engine's cache in step with what Redis holds."""

import logging
import time
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import ValidationError

from games.errors import UserError
from insight.live.step import LiveEngine
from store.live.messages import GameUpdate
from store.live.queue import IDLE_SECONDS, shard_of
from store.live.tickets import Ticket, TicketResult
from worker import metrics

log = logging.getLogger(__name__)

Job = tuple[Ticket, GameUpdate | None]  # no update: nothing usable waits


class _Cached(NamedTuple):
    revision: bytes
    plies: int
    used_at: float


class GameBatcher:
    """Runs the model step on batches of tickets. Only `batches` and `give_up` may run during another call."""

    def __init__(self, engine: LiveEngine, most_games: int) -> None:
        self._engine = engine
        self._most_games = most_games
        self._cached: OrderedDict[str, _Cached] = OrderedDict()  # least recently used first
        self._given_up: deque[str] = deque()

    def __len__(self) -> int:
        return len(self._cached)

    def batches(self, tickets: list[Ticket], most_positions: int) -> Iterator[list[Job]]:
        """Cut the tickets into batches of distinct games, by their positions to compute. A new game counts in full."""
        batch: list[Job] = []
        positions = 0
        seen = set()
        for ticket in tickets:
            if ticket.game_id in seen:
                batch.append((ticket._replace(state=b""), None))
                continue
            seen.add(ticket.game_id)
            update = _parse(ticket)
            cost = self._positions_to_compute(ticket, update) if update else 0
            if positions and positions + cost > most_positions:
                yield batch
                batch, positions = [], 0
            batch.append((ticket, update))
            positions += cost
        if batch:
            yield batch

    def analyse(self, batch: list[Job], revision: bytes) -> list[tuple[Ticket, TicketResult | None]]:
        """Run one model step. The caller stores the outcomes under this revision."""
        for ticket, update in batch:
            if update and not self._usable(ticket):
                self._forget(ticket.game_id)
        updates = [update for _, update in batch if update]
        outcomes = self._step(updates) if updates else {}
        now = time.monotonic()
        for update in updates:
            game = update.game
            if game.finished or game.id not in outcomes:
                self._forget(game.id)
            else:
                self._cached[game.id] = _Cached(revision, len(game.moves), now)
                self._cached.move_to_end(game.id)
        self.evict()
        return [(ticket, outcomes.get(ticket.game_id) if update else None) for ticket, update in batch]

    def give_up(self, game_ids: Iterable[str]) -> None:
        """Note that another lane's batcher has these games now."""
        self._given_up.extend(game_id for game_id in game_ids if game_id in self._cached)

    def evict(self) -> None:
        """Forget games that were given up or fell silent, and the least recently moved when there are too many."""
        while self._given_up:
            self._forget(self._given_up.popleft())
        silent_since = time.monotonic() - IDLE_SECONDS
        while self._cached:
            game_id, oldest = next(iter(self._cached.items()))
            if len(self._cached) <= self._most_games and oldest.used_at > silent_since:
                break
            self._forget(game_id)

    def keep_only(self, shards: set[int]) -> None:
        for game_id in [game_id for game_id in self._cached if shard_of(game_id) not in shards]:
            self._forget(game_id)

    def _usable(self, ticket: Ticket) -> _Cached | None:
        """Return the game's cached state, if Redis still holds what we last wrote of it."""
        cached = self._cached.get(ticket.game_id)
        return cached if cached and cached.revision == ticket.revision else None

    def _positions_to_compute(self, ticket: Ticket, update: GameUpdate) -> int:
        cached, plies = self._usable(ticket), len(update.game.moves)
        return max(plies - cached.plies, 1) if cached and cached.plies <= plies else plies + 1

    def _step(self, updates: list[GameUpdate]) -> dict[str, TicketResult]:
        try:
            advances = self._engine.step([update.game for update in updates])
        except Exception:
            for update in updates:
                self._forget(update.game.id)
            if len(updates) > 1:  # find the one at fault, and spare the others
                return {key: outcome for update in updates for key, outcome in self._step([update]).items()}
            log.exception("The model step failed", extra={"game": updates[0].game.id})
            metrics.BAD_MESSAGES.inc()
            return {}
        outcomes = {}
        for update, advance in zip(updates, advances, strict=True):
            if isinstance(advance, UserError):
                _drop(update.game.id, str(advance))
            else:
                outcomes[update.game.id] = TicketResult(update, advance.first, advance.records)
        return outcomes

    def _forget(self, game_id: str) -> None:
        self._cached.pop(game_id, None)
        self._engine.forget(game_id)


def _parse(ticket: Ticket) -> GameUpdate | None:
    if not ticket.state:
        return None
    try:
        update = GameUpdate.model_validate_json(ticket.state)
    except ValidationError as error:
        _drop(ticket.game_id, error.errors()[0]["msg"])
        return None
    if update.game.id != ticket.game_id:
        _drop(ticket.game_id, "it is another game's")
        return None
    return update


def _drop(game_id: str, reason: str) -> None:
    log.warning("Dropped a state of game %r: %s", game_id, reason, extra={"game": game_id})
    metrics.BAD_MESSAGES.inc()
