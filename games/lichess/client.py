"""The Lichess client: games, players and events in this project's own types."""

import io
import logging
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Any, TypeVar

import berserk
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_exponential

from games.formats.lichess_json import raw_export, set_up_position
from games.formats.reader import UPLOAD_LIMITS, ReadError, Skipped, check_moves, read_games
from games.game import Game, Speed
from games.lichess import replies
from games.lichess.addresses import GAME_ID, USER_NAME
from games.lichess.connection import Connection
from games.lichess.failures import (
    Forbidden,
    LichessError,
    NotFound,
    OutOfReach,
    RateLimited,
    Rejected,
    Silent,
    Unreachable,
)
from games.lichess.limiter import BROADCAST_DOWNLOADS, CALLS, EXPORTS, LocalLimiter, Pool, broadcast_streams
from games.lichess.replies import EventProgress, Exported, UserStatus
from games.lichess.settings import LichessSettings
from games.lichess.targets import Kind, Target, parse_target

__all__ = [
    "Exported",
    "Forbidden",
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
PGN = "application/x-chess-pgn"

log = logging.getLogger(__name__)


class Lichess(Connection):
    """Methods that return try again after a passing fault. Those that yield make one try, and must be closed.

    A running game in an export lacks its last three plies, but has its first five.
    The token goes only to the exports that it makes faster, and to broadcasts if it has the scope study:read.
    """

    # Players

    async def user_games(
        self,
        name: str,
        most: int,
        *,
        until: datetime | None = None,
        speed: Speed | None = None,
        progress: Progress | None = None,
    ) -> list[Game | Skipped]:
        """Return a player's latest finished games of standard chess that began before `until`, newest first.

        An export that breaks off is resumed; if that fails too, what has arrived is returned.
        Raises NotFound for an unknown or closed account.
        """
        found: dict[str, Exported] = {}

        def export() -> AsyncGenerator[Exported, None]:
            oldest = min((each.created_at for each in found.values() if each.created_at), default=None)
            # `until` is exclusive; one more millisecond keeps a second game that began in the same one.
            before = _milliseconds(oldest) + 1 if oldest else _milliseconds(until) if until else None
            wanted = most - len(found) + sum(each.created_at == oldest for each in found.values())
            return self._user_export(name, until=before, max=wanted, perf_type=speed or STANDARD_SPEEDS)

        try:
            await self._collect(export, found, most, progress)
        except (Unreachable, RateLimited) as error:
            if not found:
                raise
            log.warning("Only %d of %s's games arrived. %s", len(found), name, error)
        return _numbered(found.values())

    async def running_games(self, name: str) -> list[Exported]:
        """Return all of a player's running games, including the correspondence games that user status leaves out.

        Raises NotFound for an unknown or closed account, and another LichessError rather than return only some.
        """
        found: dict[str, Exported] = {}
        await self._collect(lambda: self._user_export(name, ongoing=True, finished=False), found)
        return list(found.values())

    async def user_status(self, names: Iterable[str]) -> list[UserStatus]:
        """Return who of these is in a real-time game. Names that Lichess does not know are left out."""
        ids = list(dict.fromkeys(name.lower() for name in names if USER_NAME.fullmatch(name)))
        found: list[UserStatus] = []
        for start in range(0, len(ids), STATUS_BATCH):
            path = f"/api/users/status?withGameIds=true&ids={','.join(ids[start : start + STATUS_BATCH])}"
            found += await self._get(list[UserStatus], path)
        return found

    async def public_account(self, name: str) -> replies.PublicAccount:
        return await self._get(replies.PublicAccount, f"/api/user/{_checked_name(name)}")

    # Games

    async def export_game(self, game_id: str) -> Game | Skipped:
        """Return a game by its id, or by a player's longer one, whose private part is not sent. Raises NotFound."""
        # The export of a single game is cached, and has refused anonymous requests for older games.
        found: dict[str, Exported] = {}
        if GAME_ID.fullmatch(game_id := game_id[:8]):
            await self._collect(lambda: self.export_games([game_id]), found)
        if game_id not in found:
            raise NotFound(f"Lichess has no game {game_id!r}.")
        return found[game_id].game

    def export_games(self, ids: Sequence[str]) -> AsyncGenerator[Exported, None]:
        """Yield up to 300 games as they arrive. Unknown ids are left out."""
        return self.through_berserk(
            EXPORTS, lambda client: map(_exported, client.games.export_multi(*ids, clocks=True, evals=False))
        )

    async def game_pgn(self, game_id: str) -> bytes:
        """Return the file that a user gets by downloading the game, in one try."""
        lines = self.lines(f"/game/export/{game_id}", accept=PGN, pool=CALLS, silence=self.settings.timeout_seconds)
        async with aclosing(lines):
            return b"".join([line async for line in lines])

    def move_stream(self, game_id: str) -> AsyncGenerator[dict[str, Any], None]:
        """Yield a game's description, and then its positions from the start, three plies late."""
        return self.stream(f"/api/stream/game/{game_id}", pool=Pool("moves", self.settings.move_streams))

    async def tv_channels(self) -> dict[str, str]:
        """Return the id of the game on each TV channel."""
        channels = await self._get(dict[str, replies.TvChannel], "/api/tv/channels")
        return {name: channel.game_id for name, channel in channels.items()}

    async def featured_games(self) -> AsyncGenerator[str, None]:
        """Yield the id of each game that TV features. The feed's own moves have no history and no delay."""
        async with aclosing(self.stream("/api/tv/feed")) as feed:
            async for line in feed:
                if line.get("t") == "featured":
                    yield self.parse(replies.FeaturedGame, line).id

    # Events

    async def event_games(
        self, target: Target | str, *, most: int | None = None, progress: Progress | None = None
    ) -> list[Game | Skipped]:
        """Return every game of an arena, a Swiss or a broadcast, running ones too, or the first `most` that come.

        It raises a LichessError rather than return a part of the event.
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

    def event_export(self, event: Target) -> AsyncGenerator[Exported, None]:
        """Yield an event's games as they arrive: an arena's newest first, a Swiss's oldest first."""
        if event.kind == "arena":
            return self._export(lambda it: it.tournaments.export_arena_games(event.id, clocks=True, evals=False))
        if event.kind == "swiss":
            return self._export(lambda it: it.tournaments.export_swiss_games(event.id, clocks=True, evals=False))
        return self._broadcast(event, live=False)

    def broadcast_stream(self, event: Target) -> AsyncGenerator[Exported, None]:
        """Yield each game of a broadcast or its round, and then the whole of a game whenever it changes."""
        return self._broadcast(event, live=True)

    async def event_progress(self, event: Target) -> EventProgress:
        """Return how far an arena, a Swiss or a whole broadcast has got.

        A broadcast raises Forbidden without a token that has study:read, as Lichess is closing this to others.
        """
        if event.kind == "broadcast":
            if not (token := await self.token_with("study:read")):
                raise Forbidden(await self.why_not("study:read"), 403)
            tour = await self._get(replies.BroadcastInfo, f"/api/broadcast/{event.id}", token)
            return EventProgress(all(each.finished_at for each in tour.rounds), name=tour.name)
        if event.kind == "arena":
            arena = await self._get(replies.ArenaInfo, f"/api/tournament/{event.id}")
            return EventProgress(arena.finished, name=arena.name)
        swiss = await self._get(replies.SwissInfo, f"/api/swiss/{event.id}")
        return EventProgress(swiss.status == "finished", swiss.round, swiss.running_games, swiss.name)

    async def recent_arena(self) -> Target | None:
        """Return the best-attended recent arena of standard chess, a finished one if possible."""
        listed = await self._get(replies.ArenaList, "/api/tournament")
        for arenas in (listed.finished, listed.started):
            if standard := [arena for arena in arenas if arena.variant == "standard"]:
                return Target("arena", max(standard, key=lambda arena: arena.players).id)
        return None

    async def recent_swiss(self) -> Target | None:
        """Return the latest finished Swiss of Lichess's own team."""
        async with aclosing(self.stream("/api/team/lichess-swiss/swiss?status=finished&max=1", pool=CALLS)) as listed:
            swiss = await anext(listed, None)
        return Target("swiss", self.parse(replies.SwissInfo, swiss).id) if swiss else None

    async def recent_broadcast(self) -> replies.ListedBroadcast | None:
        """Return a broadcast whose round is being played, or else one that is over."""
        listed = await self._get(replies.BroadcastList, "/api/broadcast/top", await self.token_with("study:read"))
        return next((broadcast for broadcast in listed.active if broadcast.ongoing), next(iter(listed.past), None))

    async def _get(self, shape: type[T], path: str, token: str = "") -> T:
        async def get() -> T:
            return self.parse(shape, await self.request("GET", path, token=token))

        return await self._call_policy()(get)

    async def _export(self, fetch: Callable[[berserk.Client], Iterable[Any]]) -> AsyncGenerator[Exported, None]:
        """Yield the games of an export that Lichess sends faster to any token."""
        games = self.through_berserk(EXPORTS, lambda it: map(_exported, fetch(it)), token=await self.token_with())
        async with aclosing(games):
            async for game in games:
                yield game

    async def _user_export(self, name: str, **filters: Any) -> AsyncGenerator[Exported, None]:
        _checked_name(name)
        games = self._export(lambda client: client.games.export_by_player(name, clocks=True, evals=False, **filters))
        try:
            async with aclosing(games):
                async for game in games:
                    yield game
        except NotFound:
            raise await self._why_no_export(name) from None

    async def _broadcast(self, event: Target, *, live: bool) -> AsyncGenerator[Exported, None]:
        """Yield the games of a broadcast's download or live stream. Raises Forbidden if we may not see them."""
        token = await self.token_with("study:read")
        if live:
            path = f"/api/stream/broadcast/{'round' if event.kind == 'round' else 'tour'}/{event.id}.pgn"
            lines = self.lines(path, accept=PGN, token=token, pool=broadcast_streams(with_token=bool(token)))
        else:
            path = f"/api/broadcast/{'round/' if event.kind == 'round' else ''}{event.id}.pgn"
            seconds = self.settings.timeout_seconds
            lines = self.lines(path, accept=PGN, token=token, pool=BROADCAST_DOWNLOADS, silence=seconds)
        try:
            async with aclosing(lines):
                number = 0
                async for pgn in _split_pgn(lines):
                    for game in _broadcast_games(pgn):
                        number += 1
                        yield Exported(game.id if isinstance(game, Game) and game.id else str(number), None, game)
        except Rejected as error:
            if not error.is_about_access or (token and error.status == 401):  # the next try goes without the token
                raise
            why = "It may be private." if token else await self.why_not("study:read")
            raise Forbidden(f"Lichess will not send the {EVENTS[event.kind]} {event.id}. {why}", error.status) from None

    async def _collect(
        self,
        export: Callable[[], AsyncGenerator[Exported, None]],
        found: dict[str, Exported],
        most: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Add an export's games to `found`, and start it again for as long as that brings new ones."""
        had, fruitless = 0, 0

        def give_up(_: RetryCallState) -> bool:
            nonlocal had, fruitless
            had, fruitless = len(found), 0 if len(found) > had else fruitless + 1
            return fruitless >= 3

        async for attempt in self._call_policy().copy(stop=give_up):
            with attempt:
                async with aclosing(export()) as games:
                    async for game in games:
                        if most is not None and len(found) >= most:
                            return
                        found.setdefault(game.id, game)
                        if progress:
                            progress(len(found))

    def _call_policy(self) -> AsyncRetrying:
        """Return the retry policy for a request that is safe to repeat."""
        return AsyncRetrying(
            retry=retry_if_exception_type((Unreachable, RateLimited) if self.patient else Unreachable),
            stop=stop_after_attempt(3 if self.patient else 2),
            wait=wait_exponential(self.settings.poll_seconds / 10, max=self.settings.poll_seconds),
            reraise=True,
        )

    async def _why_no_export(self, name: str) -> LichessError:
        """Explain a 404 for a player's export, which does not by itself show that there is no such account."""
        try:
            account = await self.public_account(name)
        except NotFound:
            return NotFound(f"Lichess has no player named {name}.")
        if account.disabled:
            return NotFound(f"The Lichess account {name} is closed, so its games cannot be fetched.")
        return Rejected(
            f"{name} is on Lichess, but Lichess would not export their games. Download them there, and use the file.",
            404,
        )


def _checked_name(name: str) -> str:
    if not USER_NAME.fullmatch(name):
        raise NotFound(f"{name[:40]!r} cannot be a Lichess name.")
    return name


async def _split_pgn(lines: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    """Yield each game as soon as the blank line after its moves has come."""
    pgn, in_moves = bytearray(), False
    async for line in lines:
        if line.strip() and len(pgn) < UPLOAD_LIMITS.max_game_chars:
            pgn += line
            in_moves = not line.startswith(b"[")
        elif in_moves:
            yield bytes(pgn)
            pgn, in_moves = bytearray(), False
    if pgn:
        yield bytes(pgn)


def _broadcast_games(pgn: bytes) -> list[Game | Skipped]:
    """Read a broadcast's PGN. A game there is running until it has a result, whatever its site."""
    try:
        games = list(read_games(io.BytesIO(pgn)))
    except ReadError as error:
        return [Skipped(1, str(error))]
    return [it.model_copy(update={"finished": it.result != "*"}) if isinstance(it, Game) else it for it in games]


def _exported(data: Any) -> Exported:
    if not isinstance(data, dict):
        raise ValueError("a game is a JSON object")  # the connection reports it as a garbled answer
    game = check_moves(raw_export(data))
    set_up = set_up_position(data) if isinstance(game, Skipped) else None
    return Exported(str(data.get("id")), data.get("createdAt"), game, set_up)


def _numbered(games: Iterable[Exported]) -> list[Game | Skipped]:
    return [
        Skipped(number, f"{each.game.reason} ({each.id})") if isinstance(each.game, Skipped) else each.game
        for number, each in enumerate(games, 1)
    ]


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
