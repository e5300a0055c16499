"""Lichess's Bot API."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, Literal

from pydantic import AliasPath, BaseModel, Field

from games.lichess.connection import Connection
from games.lichess.failures import Rejected
from games.lichess.limiter import CALLS
from games.lichess.tokens import TokenError, token_problem

CHAT_SECONDS = 5


class Account(BaseModel, frozen=True):
    id: str
    name: str = Field(alias="username")
    title: str | None = None
    games: int = Field(0, validation_alias=AliasPath("count", "all"))

    @property
    def is_bot(self) -> bool:
        return self.title == "BOT"


class PastChatLine(BaseModel, frozen=True):
    user: str
    text: str


class BotClient:
    """Each method makes one try, and raises a LichessError if it fails. `seconds` is the time-out of most.

    What a running clock depends on is urgent: it waits for no turn, and not for the pause after a 429.
    """

    def __init__(self, lichess: Connection, seconds: float | None = None) -> None:
        self._lichess, self._seconds, self._token = lichess, seconds, lichess.token

    async def account(self) -> Account:
        """Return the token's account. Raises TokenError unless Lichess accepts the token and it may play."""
        # Urgent, because after a crash there may be games whose clocks are running.
        scopes = await self._lichess.token_scopes(urgent=True)
        if scopes is None or "bot:play" not in scopes:
            raise TokenError(await self._lichess.why_not("bot:play"))
        with _token_errors():
            answer = await self._lichess.request("GET", "/api/account", token=self._token, urgent=True)
        return self._lichess.parse(Account, answer)

    async def playing_account(self) -> Account:
        """Return the token's account, as `account` does, but raise TokenError also if it is not a BOT account."""
        account = await self.account()
        if not account.is_bot:
            raise TokenError(
                f"{account.name} is not a BOT account. `plyprint bot upgrade` makes a new account into one."
            )
        return account

    async def upgrade(self) -> None:
        """Make the account a BOT account, for good."""
        await self._post("/api/bot/account/upgrade")

    async def events(self, silence: float) -> AsyncGenerator[dict[str, Any], None]:
        """Yield challenges and game starts, the current ones first. Raises TokenError if the token was revoked."""
        stream = self._lichess.stream("/api/stream/event", token=self._token, urgent=True, silence=silence)
        with _token_errors():
            async with aclosing(stream):
                async for event in stream:
                    yield event

    async def accept(self, challenge_id: str) -> None:
        await self._post(f"/api/challenge/{challenge_id}/accept")

    async def decline(self, challenge_id: str, reason: str) -> None:
        await self._post(f"/api/challenge/{challenge_id}/decline", data={"reason": reason})

    def game_events(self, game_id: str, silence: float) -> AsyncGenerator[dict[str, Any], None]:
        """Yield the whole game, and then each change and chat line until it ends."""
        return self._lichess.stream(f"/api/bot/game/stream/{game_id}", token=self._token, urgent=True, silence=silence)

    async def move(self, game_id: str, uci: str) -> None:
        await self._post(f"/api/bot/game/{game_id}/move/{uci}", urgent=True)

    async def abort(self, game_id: str) -> None:
        await self._post(f"/api/bot/game/{game_id}/abort", urgent=True)

    async def claim_victory(self, game_id: str) -> None:
        await self._post(f"/api/bot/game/{game_id}/claim-victory", urgent=True)

    async def answer_offer(self, game_id: str, offer: Literal["draw", "takeback"], agreed: bool) -> None:
        await self._post(f"/api/bot/game/{game_id}/{offer}/{'yes' if agreed else 'no'}", urgent=True)

    async def say(self, game_id: str, room: str, text: str) -> None:
        path, line = f"/api/bot/game/{game_id}/chat", {"room": room, "text": text}
        await self._lichess.request("POST", path, data=line, token=self._token, seconds=CHAT_SECONDS)

    async def chat_history(self, game_id: str) -> list[PastChatLine]:
        """Return what has been said in the players' room."""
        path = f"/api/bot/game/{game_id}/chat"
        async with aclosing(self._lichess.lines(path, token=self._token, pool=CALLS, silence=self._seconds)) as lines:
            parts = [self._lichess.json(line) async for line in lines if line.strip()]
        # The spec calls it NDJSON but shows an array, so either will do.
        said = [line for part in parts for line in (part if isinstance(part, list) else [part])]
        return self._lichess.parse(list[PastChatLine], said)

    async def _post(self, path: str, data: dict[str, str] | None = None, *, urgent: bool = False) -> None:
        await self._lichess.request("POST", path, data=data, token=self._token, urgent=urgent, seconds=self._seconds)


@contextmanager
def _token_errors() -> Iterator[None]:
    try:
        yield
    except Rejected as error:
        if not error.is_about_access:
            raise
        raise TokenError(token_problem("bot:play", is_set=True, is_accepted=error.status == 403)) from None
