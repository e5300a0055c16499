"""The Lichess client: games and players in this project's own types."""

import io
import logging
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

import berserk
from pydantic import BaseModel, Field
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_exponential

from games.formats.lichess_json import raw_export
from games.formats.reader import ReadError, Skipped, check_moves, read_games
from games.game import Game, Speed
from games.lichess.connection import Connection
from games.lichess.failures import LichessError, NotFound, OutOfReach, RateLimited, Rejected, Silent, Unreachable
from games.lichess.limiter import CALLS, EXPORTS, LocalLimiter
from games.lichess.settings import LichessSettings
from games.lichess.targets import GAME_ID, USER_NAME, Kind, Target, parse_target

__all__ = [
    "Exported",
    "Lichess",
    "LichessError",
    "LichessSettings",
    "LocalLimiter",
    "NotFound",
    "OutOfReach",
    "RateLimited",
    "Rejected",
    "Silent",
    "Unreachable",
    "UserStatus",
]

T = TypeVar("T")
Progress = Callable[[int], object]  # told how many games have arrived
STANDARD_SPEEDS = "ultraBullet,bullet,blitz,rapid,classical,correspondence"
EVENTS: dict[Kind, str] = {"arena": "arena", "swiss": "Swiss", "round": "broadcast round", "broadcast": "broadcast"}
STATUS_BATCH = 100

log = logging.getLogger(__name__)


class UserStatus(BaseModel, frozen=True):
    name: str
    playing: bool = False
    playing_id: str | None = Field(None, alias="playingId")

    @property
    def id(self) -> str:
        return self.name.lower()


class Exported(NamedTuple):
    id: str
    created_at: datetime | None
    game: Game | Skipped


class Lichess(Connection):
    """A running game in an export lacks its last three plies, but has its first five."""

    async def user_games(
        self,
        name: str,
        most: int,
        *,
        until: datetime | None = None,
        speed: Speed | None = None,
        progress: Progress | None = None,
    ) -> list[Game | Skipped]:
        """A player's latest finished games of standard chess, newest first, begun before `until`.

        An export that breaks off is resumed; if that fails too, what has arrived is returned.
        """
        if not USER_NAME.fullmatch(name):
            raise NotFound(f"{name[:40]!r} cannot be a Lichess name.")
        found: dict[str, Exported] = {}

        def fetch(client: berserk.Client) -> Iterable[Any]:
            oldest = min((each.created_at for each in found.values() if each.created_at), default=None)
            # `until` is exclusive; one more millisecond keeps a second game that began in the same one.
            before = _milliseconds(oldest) + 1 if oldest else _milliseconds(until) if until else None
            again = sum(each.created_at == oldest for each in found.values())
            speeds: Any = speed or STANDARD_SPEEDS
            return client.games.export_by_player(
                name, until=before, max=most - len(found) + again, perf_type=speeds, clocks=True, evals=False
            )

        try:
            await self._collect(lambda: self._exports(fetch), found, most, progress)
        except NotFound:
            raise await self._why_no_export(name) from None
        except (Unreachable, RateLimited) as error:
            if not found:
                raise
            log.warning("Only %d of %s's games arrived. %s", len(found), name, error)
        return _numbered(found.values())

    async def running_games(self, name: str) -> list[Game | Skipped]:
        """Return all of a player's running games, including the correspondence games that user status leaves out.

        Each lacks its last three plies. Raises NotFound for an unknown or closed account, and another LichessError
        rather than return only some of them.
        """
        if not USER_NAME.fullmatch(name):
            raise NotFound(f"{name[:40]!r} cannot be a Lichess name.")
        found: dict[str, Exported] = {}

        def fetch(client: berserk.Client) -> Iterable[Any]:
            return client.games.export_by_player(name, ongoing=True, finished=False, clocks=True, evals=False)

        try:
            await self._collect(lambda: self._exports(fetch), found, None, None)
        except NotFound:
            raise await self._why_no_export(name) from None
        return _numbered(found.values())

    async def export_game(self, game_id: str) -> Game | Skipped:
        """A game by its id, or by a player's longer one, whose private part is not sent."""
        if GAME_ID.fullmatch(game_id[:8]):
            with suppress(NotFound):
                return _exported(await self.call(lambda client: client.games.export(game_id[:8], clocks=True))).game
        raise NotFound(f"Lichess has no game {game_id[:8]!r}.")

    async def event_games(
        self, target: Target | str, *, most: int | None = None, progress: Progress | None = None
    ) -> list[Game | Skipped]:
        """Every game of an arena, a Swiss or a broadcast, running ones too, or the first `most` that Lichess sends.

        It raises rather than return a part of the event.
        """
        target = parse_target(target) if isinstance(target, str) else target
        bare_id = target.kind == "any" and GAME_ID.fullmatch(target.id)
        if target.kind not in EVENTS and not bare_id:
            raise NotFound("That is not the address or id of an arena, a Swiss or a broadcast.")
        for kind in EVENTS if bare_id else (target.kind,):
            found: dict[str, Exported] = {}
            with suppress(NotFound):
                await self._collect(lambda: self.event_export(Target(kind, target.id)), found, most, progress)  # noqa: B023
                return _numbered(found.values())
        raise NotFound(f"Lichess has no {EVENTS.get(target.kind, 'arena, Swiss or broadcast')} {target.id}.")

    async def user_status(self, names: Iterable[str]) -> list[UserStatus]:
        """Names that Lichess does not know are left out."""
        ids = list(dict.fromkeys(name.lower() for name in names if USER_NAME.fullmatch(name)))
        found: list[UserStatus] = []
        for start in range(0, len(ids), STATUS_BATCH):
            found += await self._status(ids[start : start + STATUS_BATCH])
        return found

    async def call(self, ask: Callable[[berserk.Client], T]) -> T:
        """Any one-off call of berserk's that is safe to repeat."""
        async for attempt in self._retrying():
            with attempt:
                (answer,) = [answer async for answer in self.through_berserk(CALLS, lambda client: [ask(client)])]
        return answer

    def export_games(self, ids: Sequence[str]) -> AsyncGenerator[Exported, None]:
        """Up to 300 games, as they arrive, in one try. Unknown ids are left out."""
        return self._exports(lambda client: client.games.export_multi(*ids, clocks=True, evals=False))

    def event_export(self, event: Target) -> AsyncGenerator[Exported, None]:
        """An event's games as they arrive, in one try: an arena's newest first, a Swiss's oldest first."""
        if event.kind == "arena":
            return self._exports(lambda it: it.tournaments.export_arena_games(event.id, clocks=True, evals=False))
        if event.kind == "swiss":
            return self._exports(lambda it: it.tournaments.export_swiss_games(event.id, clocks=True, evals=False))

        def fetch(client: berserk.Client) -> Iterator[Exported]:
            export = client.broadcasts.get_round_pgns if event.kind == "round" else client.broadcasts.get_pgns
            for number, game in enumerate(game for pgn in export(event.id) for game in broadcast_games(pgn.encode())):
                yield Exported(game.id if isinstance(game, Game) and game.id else str(number), None, game)

        return self.through_berserk(EXPORTS, fetch)

    def _exports(self, fetch: Callable[[berserk.Client], Iterable[Any]]) -> AsyncGenerator[Exported, None]:
        return self.through_berserk(EXPORTS, lambda client: map(_exported, fetch(client)))

    async def _status(self, ids: Sequence[str]) -> list[UserStatus]:
        return await self.call(
            lambda client: [
                UserStatus.model_validate(user) for user in client.users.get_realtime_statuses(*ids, with_game_ids=True)
            ]
        )

    async def _collect(
        self,
        export: Callable[[], AsyncGenerator[Exported, None]],
        found: dict[str, Exported],
        most: int | None,
        progress: Progress | None,
    ) -> None:
        """Goes on trying for as long as tries bring new games."""
        had, fruitless = 0, 0

        def give_up(_: RetryCallState) -> bool:
            nonlocal had, fruitless
            had, fruitless = len(found), 0 if len(found) > had else fruitless + 1
            return fruitless >= 3

        async for attempt in self._retrying().copy(stop=give_up):
            with attempt:
                async with aclosing(export()) as games:
                    async for game in games:
                        if most is not None and len(found) >= most:
                            return
                        found.setdefault(game.id, game)
                        if progress:
                            progress(len(found))

    def _retrying(self) -> AsyncRetrying:
        return AsyncRetrying(
            retry=retry_if_exception_type((Unreachable, RateLimited) if self.patient else Unreachable),
            stop=stop_after_attempt(3 if self.patient else 2),
            wait=wait_exponential(self.settings.poll_seconds / 10, max=self.settings.poll_seconds),
            reraise=True,
        )

    async def _why_no_export(self, name: str) -> LichessError:
        """A 404 for an export does not show that there is no such account."""
        try:
            account = await self.call(lambda client: client.users.get_public_data(name))
        except NotFound:
            return NotFound(f"Lichess has no player named {name}.")
        if account.get("disabled"):
            return NotFound(f"The Lichess account {name} is closed, so its games cannot be fetched.")
        return Rejected(
            f"{name} is on Lichess, but Lichess would not export their games. Download them there, and use the file.",
            404,
        )


def broadcast_games(pgn: bytes) -> list[Game | Skipped]:
    """A broadcast game is running until it has a result, whatever its organiser wrote as its site."""
    try:
        games = list(read_games(io.BytesIO(pgn))) if pgn.strip() else []
    except ReadError as error:
        return [Skipped(1, str(error))]
    return [it.model_copy(update={"finished": it.result != "*"}) if isinstance(it, Game) else it for it in games]


def _exported(data: Any) -> Exported:
    if not isinstance(data, dict):
        raise ValueError("a game is a JSON object")
    return Exported(str(data.get("id")), data.get("createdAt"), check_moves(raw_export(data)))


def _numbered(games: Iterable[Exported]) -> list[Game | Skipped]:
    return [
        Skipped(number, f"{each.game.reason} ({each.id})") if isinstance(each.game, Skipped) else each.game
        for number, each in enumerate(games, 1)
    ]


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
