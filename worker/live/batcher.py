"""Turns tickets into outcomes, and keeps the engine's cache in step with what Redis holds."""

import logging
import time
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec import DecodeError, Struct, field, json, structs
from pydantic import ValidationError

from games.errors import UserError
from games.game import BareGame, Game
from insight.live.step import BRIEF_BATCHES, LiveEngine, RecordUpdate
from models.inference.predictor import Predictor
from store.live.messages import BareUpdate, GameUpdate
from store.live.queue import IDLE_SECONDS, shard_of
from store.live.tickets import Ticket, TicketResult
from worker import metrics
from worker.settings import WorkerSettings

log = logging.getLogger(__name__)

PIECES = 4  # of a long game, in a batch's worth of positions

_read_bare = json.Decoder(BareUpdate).decode

Results = list[tuple[Ticket, TicketResult | None]]


class GameJob(Struct):
    ticket: Ticket
    update: GameUpdate | BareUpdate | None  # None if nothing usable waits
    brief: bool
    known: int  # how far the cache has the game, or -1 if it cannot be continued from
    first: int = 0
    records: list[bytes] = field(default_factory=list)  # from ply `first`, as far as they are computed

    @property
    def positions(self) -> int:
        """Return how many are left to compute."""
        if not self.update:
            return 0
        plies = len(self.update.game.moves)
        return (plies - self.known or 1) if self.known <= plies else plies + 1

    @property
    def is_next_move(self) -> bool:
        """Return whether one move was added. A game's last state may bring finer clocks for all its moves."""
        return bool(self.update and len(self.update.game.moves) == self.known + 1 and not self.update.game.finished)

    def add(self, advance: RecordUpdate) -> None:
        kept = self.records[: max(advance.first - self.first, 0)]
        self.first, self.records = advance.first - len(kept), kept + advance.records


class _Cached(Struct, gc=False):
    revision: bytes
    plies: int
    brief: bool
    used_at: float


class GameBatcher:
    """Runs the model step on batches of tickets. Only `give_up` may run during another call.

    A game with more than a batch of positions to compute is set aside. An empty batch then stands for one piece of
    the game that is nearest to done, so that a long game holds up no other.
    """

    def __init__(self, predictor: Predictor, settings: WorkerSettings, parts: int = 1) -> None:
        self.weights_id = predictor.weights_id
        self._size = settings.batch or predictor.device_config.batch
        self.most_tickets = BRIEF_BATCHES * self._size
        self._engines = {brief: LiveEngine(predictor, brief=brief) for brief in (False, True)}
        self._most_games = -(-settings.cached_games // parts)  # its share of the lane's
        self._cached: OrderedDict[str, _Cached] = OrderedDict()  # least recently used first
        self._given_up: deque[str] = deque()
        self._long: dict[str, GameJob] = {}

    def __len__(self) -> int:
        return len(self._cached)

    @property
    def catching_up(self) -> bool:
        """Return whether there is work even without new tickets."""
        return bool(self._long)

    def batches(self, tickets: list[Ticket]) -> Iterator[list[GameJob]]:
        """Cut the tickets into batches of distinct games, by their positions to compute. A new game counts in full."""
        batch: list[GameJob] = []
        positions = 0.0
        seen = set()
        for ticket in tickets:
            if ticket.game_id in self._long:  # it was delivered again
                continue
            if ticket.game_id in seen:
                ticket = structs.replace(ticket, state=b"")
            seen.add(ticket.game_id)
            job = self._job(ticket)
            cost = job.positions / (BRIEF_BATCHES if job.brief else 1)
            if positions and positions + cost > self._size:
                yield batch
                batch, positions = [], 0
            batch.append(job)
            positions += cost
        if batch:
            yield batch
        if self._long:
            yield []

    def analyse(self, batch: list[GameJob], revision: bytes) -> Results:
        """Run one model step. The caller stores the outcomes under this revision."""
        results: Results = []
        work: dict[bool, list[tuple[GameJob, Game | BareGame]]] = {False: [], True: []}
        for job in batch:
            if not job.update:
                results.append((job.ticket, None))
            elif job.positions > self._size:
                self._long[job.ticket.game_id] = job
            else:
                self._long.pop(job.ticket.game_id, None)
                work[job.brief].append((job, job.update.game))
        if not batch and self._long and (job := min(self._long.values(), key=attrgetter("positions"))).update:
            work[job.brief].append((job, job.update.game.cut(job.known + max(self._size // PIECES, 1))))
        for brief, pieces in work.items():
            if pieces:
                results += self._advance(pieces, brief, revision)
        self.evict()
        return results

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

    def _job(self, ticket: Ticket) -> GameJob:
        """Return the ticket's job. The cache counts only while Redis holds what we last wrote of the game."""
        update, cached = _parse(ticket), self._cached.get(ticket.game_id)
        brief = type(update) is BareUpdate
        is_current = cached and cached.revision == ticket.revision and cached.brief == brief
        return GameJob(ticket, update, brief, cached.plies if cached and is_current else -1)

    def _advance(
        self, pieces: list[tuple[GameJob, Game | BareGame]], brief: bool, revision: bytes
    ) -> Iterator[tuple[Ticket, TicketResult | None]]:
        """Compute each job up to that state of its game, and yield the outcomes of those that are done."""
        for job, game in pieces:
            if job.known < 0:
                self._forget(game.id)
        advances, now = self._step(self._engines[brief], [game for _, game in pieces]), time.monotonic()
        for (job, game), advance in zip(pieces, advances, strict=True):
            if advance and not game.finished:
                self._cached[game.id] = _Cached(revision, len(game.moves), brief, now)
                self._cached.move_to_end(game.id)
            else:
                self._forget(game.id)
            outcome = None
            if advance and job.update:
                job.add(advance)
                if game is not job.update.game:
                    job.known = len(game.moves)
                    continue
                outcome = TicketResult(job.update, job.first, job.records, brief)
            self._long.pop(game.id, None)
            yield job.ticket, outcome

    def _step(self, engine: LiveEngine, games: list[Game | BareGame]) -> list[RecordUpdate | None]:
        try:
            advances = engine.step(games)
        except Exception:
            for game in games:
                engine.forget(game.id)
            if len(games) > 1:  # find the one at fault, and spare the others
                return [self._step(engine, [game])[0] for game in games]
            log.exception("The model step failed", extra={"game": games[0].id})
            metrics.BAD_MESSAGES.inc()
            return [None]
        for game, advance in zip(games, advances, strict=True):
            if isinstance(advance, UserError):
                _drop(game.id, str(advance))
        return [None if isinstance(advance, UserError) else advance for advance in advances]

    def _forget(self, game_id: str) -> None:
        self._cached.pop(game_id, None)
        if job := self._long.get(game_id):
            job.known = -1
        for engine in self._engines.values():
            engine.forget(game_id)


def _parse(ticket: Ticket) -> GameUpdate | BareUpdate | None:
    """Return the ticket's state, as a BareUpdate if brief records will do."""
    if not ticket.state:
        return None
    try:
        update: GameUpdate | BareUpdate | None = None if ticket.opened else _read_bare(ticket.state)
        if update is None or update.source == "upload":  # an upload's sender is about to open it
            update = GameUpdate.model_validate_json(ticket.state)
    except (DecodeError, ValidationError, UnicodeDecodeError, RecursionError) as error:
        _drop(ticket.game_id, error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error))
        return None
    if update.game.id != ticket.game_id:
        _drop(ticket.game_id, "it is another game's")
        return None
    return update


def _drop(game_id: str, reason: str) -> None:
    log.warning("Dropped a state of game %r: %s", game_id, reason, extra={"game": game_id})
    metrics.BAD_MESSAGES.inc()
