"""Holds an event as it was handed in, round after round."""

import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from fairplay.intake.event import Case, EventOptions, prepare
from fairplay.report.schema import EventSummary
from games.errors import UserError
from games.formats.reader import UPLOAD_LIMITS, ReadError, Skipped, read_games
from games.game import Game
from games.lichess.client import Lichess
from games.lichess.failures import Forbidden, NotFound
from games.lichess.targets import Target, parse_target

MAX_GAMES, MAX_EARLIER_GAMES = UPLOAD_LIMITS.max_games or 5000, 20_000


class Round(BaseModel):
    """Games that came together, from a file or an address. They may be of any number of an event's rounds."""

    source: str
    games: list[Game | Skipped]
    name: str = ""  # as Lichess gives it
    running: bool = False


class Event(BaseModel):
    """All that an organiser has supplied for one review."""

    format: Literal[1] = 1
    options: EventOptions = EventOptions()
    name: str = ""
    running: bool = False
    sources: list[str] = []
    notes: list[str] = []
    games: list[Game | Skipped] = []
    history: list[Game | Skipped] = []

    def add(self, new: Round) -> None:
        """Add the games that are new. A game that comes again, perhaps finished by now, keeps its number."""
        had, ended, places = len(self.games), 0, defaultdict(list)
        for at, old in enumerate(self.games):
            if isinstance(old, Game):
                places[_pairing(old)].append((at, old))
        for item in new.games:
            if isinstance(item, Skipped):
                if not had:
                    self.games.append(item)
                elif item not in self.games[item.number - 1 : min(item.number, had)]:
                    reason = f"{item.reason} (game {item.number} of {new.source})"
                    self.games.append(Skipped(len(self.games) + 1, reason))
            elif same := next((pair for pair in places[_pairing(item)] if _continues(pair[1], item)), None):
                places[_pairing(item)].remove(same)
                at, old = same
                self.games[at] = old if item.result == "*" != old.result else item
                ended += old.result == "*" != item.result
            else:
                self.games.append(item)
        if self.sources:
            added = len(self.games) - had + ended
            self.notes.append(
                f"Added from {new.source}, new games: {added}; already in the review: {len(new.games) - added}."
            )
        self.sources = list(dict.fromkeys([*self.sources, new.source]))
        self.name, self.running = self.name or new.name, new.running

    def prepare(self, history: Iterable[Game | Skipped] | None = None) -> tuple[EventSummary, list[Case]]:
        """Return what `prepare` does, with these earlier games or else its own."""
        options = self.options.model_copy(update={"title": self.options.title or self.name})
        history = self.history if history is None else history
        summary, cases = prepare(", ".join(self.sources), self.games, history, options)
        summary.notes += self.notes
        summary.running = self.running or any(isinstance(game, Game) and not game.finished for game in self.games)
        return summary, cases

    def packed(self) -> bytes:
        return zlib.compress(self.model_dump_json().encode())


class Submission(BaseModel):
    """What was asked of the server. It is stored ahead of its files: the games, if it has any, then the histories."""

    format: Literal[1] = 1
    source: str  # empty where only options or earlier games are added to a review
    fetch: bool
    options: EventOptions


async def fetch_event(lichess: Lichess, address: str, max_games: int | None = None) -> Round:
    """Return the games of an arena, a Swiss or a broadcast. Raises UserError past `max_games`, or LichessError."""
    target, name, running = parse_target(address), "", False
    for kind in ("arena", "swiss", "broadcast"):  # asked first, so that none is taken as over with games missing
        if target.kind in (kind, "any") and not name:
            with suppress(NotFound, Forbidden):
                progress = await lichess.event_progress(Target(kind, target.id))
                name, running = progress.name, not progress.over
    games = await lichess.event_games(target, most=max_games and max_games + 1)
    _check_size(games, max_games)
    return Round(source=address, games=games, name=name[:200], running=running)


def receive(kept: bytes, submission: Submission, files: Sequence[bytes]) -> Event:
    """Return the event that was kept, if any, with the submission added.

    A fetched event's first file is its Round as JSON. Options that are given replace the earlier ones.
    """
    event = Event.model_validate_json(zlib.decompress(kept)) if kept else Event()
    event.options = event.options.model_copy(update={name: value for name, value in submission.options if value})
    if submission.fetch:
        event.add(Round.model_validate_json(files[0]))
    elif submission.source:
        event.add(Round(source=submission.source, games=list(_read(files[:1], "The games"))))
    _check_size(event.games, MAX_GAMES)
    known = set(event.history)
    for game in _read(files[bool(submission.source) :], "The earlier games"):
        if game not in known:
            event.history.append(game)
        if len(event.history) > MAX_EARLIER_GAMES:
            raise UserError(f"There are more than {MAX_EARLIER_GAMES:,} earlier games, which is the limit.")
    return event


def _pairing(game: Game) -> tuple[str, ...]:
    return game.white.name, game.black.name, game.round


def _continues(old: Game, new: Game) -> bool:
    """Return whether two games of one pairing are one game, of which either may have been saved before its end."""
    if old.id and new.id:
        return old.id == new.id
    shorter, longer = sorted((old, new), key=lambda game: len(game.moves))
    may_go_on = shorter.result == "*" or len(shorter.moves) == len(longer.moves)
    return old.date == new.date and may_go_on and longer.moves[: len(shorter.moves)] == shorter.moves


def _check_size(games: Sequence[object], max_games: int | None) -> None:
    if max_games and len(games) > max_games:
        raise UserError(f"The event has over {max_games:,} games, the server's limit. `plyprint review` has none.")


def _read(files: Sequence[bytes], what: str) -> Iterator[Game | Skipped]:
    try:
        for file in files:
            yield from read_games(io.BytesIO(file), UPLOAD_LIMITS)
    except ReadError as error:
        raise UserError(f"{what} cannot be read: {error}.") from None
