"""Requests and streams to Lichess, within its limits and with time-outs."""

import asyncio
import json
import logging
import math
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any, Self, TypeVar

import aiohttp
import berserk
import requests
from prometheus_client import Counter
from pydantic import BaseModel, TypeAdapter, ValidationError
from urllib3.exceptions import MaxRetryError
from yarl import URL

from games.formats.movetext import printable
from games.lichess.failures import LichessError, NotFound, OutOfReach, RateLimited, Rejected, Silent, Unreachable
from games.lichess.limiter import CALLS, Limiter, Pool
from games.lichess.settings import LichessSettings
from games.lichess.tokens import NOT_ACCEPTED, Scope, token_problem

T = TypeVar("T")
CONNECT_SECONDS = 10
MAX_LINE_BYTES = 1 << 20
TLS_ERRORS = (aiohttp.ClientSSLError, requests.exceptions.SSLError)
CONNECT_ERRORS = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)

log = logging.getLogger(__name__)
RATE_LIMITED = Counter("plyprint_lichess_429", "Answers of 429 Too Many Requests from Lichess")


class _TokenInfo(BaseModel):
    scopes: str  # with commas between


class _BerserkSession(requests.Session):
    """Adds a time-out, which berserk lacks, and writes booleans as "true": Lichess has read "True" as false."""

    timeout: tuple[float, float]

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        params = options.get("params") or {}
        options["params"] = {name: json.dumps(it) if isinstance(it, bool) else it for name, it in params.items()}
        options["timeout"] = self.timeout
        return super().request(method, url, *args, **options)


class Connection:
    """An async context manager for talking to Lichess. Every failure is raised as a LichessError.

    A request is anonymous unless it is given a `token`. It waits for a slot in its pool and for the end of the pause
    that follows a 429, unless it is `urgent`. A connection that is not `patient` raises RateLimited instead of waiting
    out a pause, or for longer than the time-out. A `background` one lets the others go first.
    """

    def __init__(
        self, settings: LichessSettings, limiter: Limiter, *, patient: bool = True, background: bool = False
    ) -> None:
        self.settings, self.limiter, self.patient, self.background = settings, limiter, patient, background
        self.token = settings.token.get_secret_value() if settings.token else ""
        self.trouble: str | None = None  # why Lichess could not be reached, until it is reached again
        self.reached_at = -math.inf
        self._scopes: frozenset[str] | None = None
        self._token_tested = False

    async def __aenter__(self) -> Self:
        operator = f" user:{self.settings.operator}" if self.settings.operator else ""
        agent = {"User-Agent": f"plyprint/{version('plyprint')}{operator}"}
        use_proxy = URL(self.settings.url).host not in ("127.0.0.1", "localhost", "::1")
        self._http = aiohttp.ClientSession(
            headers=agent,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=use_proxy,
            read_bufsize=MAX_LINE_BYTES // 2,
        )
        self._sessions = {token: _BerserkSession() for token in ("", self.token)}
        for token, session in self._sessions.items():
            session.headers.update(agent | _authorization(token))
            session.timeout, session.trust_env = (CONNECT_SECONDS, self.settings.timeout_seconds), use_proxy
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()
        for session in self._sessions.values():
            session.close()

    async def token_scopes(self, *, urgent: bool = False) -> frozenset[str] | None:
        """Return the configured token's scopes, or None if there is no token or Lichess does not accept it.

        Lichess is asked once, and again after it has refused the token.
        """
        if self.token and not self._token_tested:
            answer = await self.request("POST", "/api/token/test", data=self.token, urgent=urgent)
            info = self.parse(_TokenInfo, it) if (it := self.parse(dict[str, Any], answer).get(self.token)) else None
            self._scopes = frozenset(filter(None, info.scopes.split(","))) if info else None
            self._token_tested = True
        return self._scopes

    async def token_with(self, scope: Scope | None = None) -> str:
        """Return the configured token if Lichess accepts it and it has the scope, and otherwise "".

        Lichess refuses a request with an unfit token even where it would serve an anonymous one.
        """
        is_news = self.token and not self._token_tested
        try:
            scopes = await self.token_scopes()
        except Rejected:  # of the test itself, which says nothing about the request that is to follow
            return ""
        if is_news and scopes is None:
            log.warning("%s Going on without it.", NOT_ACCEPTED)
        return self.token if scopes is not None and (scope is None or scope in scopes) else ""

    async def why_not(self, scope: Scope) -> str:
        """Say why the configured token does not give this scope, and how to get one that does."""
        return token_problem(scope, is_set=bool(self.token), is_accepted=await self.token_scopes() is not None)

    async def request(
        self,
        method: str,
        path: str,
        *,
        data: Mapping[str, str] | str | None = None,
        token: str = "",
        urgent: bool = False,
        seconds: float | None = None,
    ) -> Any:
        """Make one try, and return the JSON of the answer, or None if it is empty."""
        timeout = aiohttp.ClientTimeout(total=seconds or self.settings.timeout_seconds, sock_connect=CONNECT_SECONDS)
        options = {"data": data, "timeout": timeout}
        async with self._turn(CALLS, urgent), self._open(method, path, "application/json", token, options) as response:
            body = await response.read()
        return self.json(body) if body else None

    async def lines(
        self,
        path: str,
        *,
        accept: str = "application/x-ndjson",
        token: str = "",
        pool: Pool | None = None,
        urgent: bool = False,
        silence: float | None = None,
    ) -> AsyncGenerator[bytes, None]:
        """Yield a stream's lines, blank ones too, until Lichess ends it. Raises Silent after `silence` seconds.

        It makes one try. Close it, with `aclosing`, to free its slot.
        """
        read_seconds = silence or self.settings.silence_seconds
        options = {"timeout": aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=read_seconds)}
        async with self._turn(pool, urgent), self._open("GET", path, accept, token, options) as response:
            try:
                async for line in response.content:
                    yield line
            except TimeoutError:
                raise Silent(f"Lichess's stream was silent for {read_seconds:g} seconds.") from None
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError) as error:
                raise Unreachable("Lichess's stream broke off.") from error

    async def stream(
        self,
        path: str,
        *,
        token: str = "",
        pool: Pool | None = None,
        urgent: bool = False,
        silence: float | None = None,
    ) -> AsyncGenerator[dict[str, Any], None]:
        """Yield the objects of an NDJSON stream, as `lines` does its lines."""
        async with aclosing(self.lines(path, token=token, pool=pool, urgent=urgent, silence=silence)) as lines:
            async for line in lines:
                if line.strip() and isinstance(message := self.json(line), dict):
                    yield message

    async def through_berserk(
        self, pool: Pool, fetch: Callable[[berserk.Client], Iterable[T]], *, token: str = ""
    ) -> AsyncGenerator[T, None]:
        """Run `fetch` once, in a thread, and yield its items as they arrive."""
        client = berserk.Client(self._sessions[token], base_url=self.settings.url)
        try:
            async with self._turn(pool, urgent=False):
                try:
                    async with aclosing(_in_thread(lambda: fetch(client))) as items:
                        async for item in items:
                            self._reached()
                            yield item
                    self._reached()
                except berserk.exceptions.ResponseError as error:
                    # Before the slot is freed, so that nobody slips in between a 429 and its pause.
                    answer = error.response
                    raise await self._failure(error.status_code, answer.content, answer.headers, token) from None
        except (berserk.exceptions.ApiError, requests.RequestException, ValueError) as error:
            raise self._unreachable(error) from error

    def json(self, text: bytes) -> Any:
        """Decode an answer. Raises Unreachable if it is not JSON."""
        try:
            return json.loads(text)
        except ValueError as error:
            raise self._unreachable(error) from error

    def parse(self, shape: type[T], answer: object) -> T:
        """Check a decoded answer against a type. Raises Unreachable, naming the field that does not fit."""
        try:
            return TypeAdapter(shape).validate_python(answer)
        except ValidationError as error:
            raise self._unreachable(error) from None  # its own message quotes the answer, which may hold a token

    @asynccontextmanager
    async def _turn(self, pool: Pool | None, urgent: bool) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if not urgent:
                while seconds := await self.limiter.paused_for():
                    if not self.patient:
                        raise RateLimited(seconds)
                    await asyncio.sleep(min(seconds, 1))
                if pool:
                    try:
                        async with asyncio.timeout(None if self.patient else self.settings.timeout_seconds):
                            await stack.enter_async_context(self.limiter.slot(pool, background=self.background))
                    except TimeoutError:
                        raise RateLimited(await self.limiter.paused_for() or self.settings.timeout_seconds) from None
            yield

    @asynccontextmanager
    async def _open(
        self, method: str, path: str, accept: str, token: str, options: Mapping[str, Any]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Accept": accept} | _authorization(token)
        url = self.settings.url + "/" + path.lstrip("/")
        try:
            async with self._http.request(method, url, headers=headers, allow_redirects=False, **options) as response:
                if response.status >= 300:
                    raise await self._failure(response.status, await response.read(), response.headers, token)
                self._reached()
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from error

    def _reached(self) -> None:
        self.trouble, self.reached_at = None, time.monotonic()

    def _unreachable(self, error: Exception | str) -> Unreachable:
        """Note the trouble in our own words: the libraries' messages are long, and may quote a request."""
        cause = error.error if isinstance(error, berserk.exceptions.ApiError) else error
        why = (
            cause if isinstance(cause, str)
            else "no answer in time" if isinstance(cause, TimeoutError | requests.Timeout)
            else "its certificate is not valid" if isinstance(cause, TLS_ERRORS)
            else f"its answer was garbled{_field_at_fault(cause)}" if isinstance(cause, ValueError)
            else "the connection failed"
        )  # fmt: skip
        self.trouble = f"Lichess cannot be reached at {self.settings.url} ({why})."
        return (OutOfReach if _never_connected(cause) else Unreachable)(self.trouble)

    async def _failure(self, status: int, content: bytes, headers: Mapping[str, str], token: str) -> LichessError:
        """Return the error for an answer's status, having started the shared pause if it is a 429."""
        if not 400 <= status < 500:
            return self._unreachable(f"it answered {status}")
        hint = ""
        if status == 401 and token and token == self.token:
            hint, self._token_tested = " Check PLYPRINT_LICHESS_TOKEN.", False
        if status in (401, 403):
            self.trouble = f"Lichess turns our requests away ({status}).{hint}"
        else:
            self._reached()
        body: dict[str, Any] = {}
        with suppress(ValueError, TypeError):  # errors can be HTML
            body = dict(json.loads(content))
        if status == 429:
            RATE_LIMITED.inc()
        if status == 429 and "ratelimit" not in body:  # that one is a bot's daily quota, not this address's limit
            asked = headers.get("Retry-After", "")
            seconds = max(self.settings.pause_seconds, min(int(asked), 3600) if asked.isdecimal() else 0)
            log.warning("Lichess has asked us to slow down; pausing for %g seconds.", seconds)
            await self.limiter.pause(seconds)
            return RateLimited(seconds)
        if status == 404:
            return NotFound("Lichess does not have that.", body)
        said = f": {printable(str(body['error']), 200)}" if "error" in body else ""
        return Rejected(f"Lichess refused the request ({status}{said}).{hint}", status, body)


def _authorization(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def _field_at_fault(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return ""
    first = error.errors()[0]
    return f": {printable('.'.join(map(str, first['loc'])), 80) or 'as a whole'}: {first['msg']}"


def _never_connected(error: object) -> bool:
    if isinstance(error, TLS_ERRORS):
        return False
    if isinstance(error, requests.ConnectionError):  # it wraps urllib3's error, which is this kind only for connecting
        return any(isinstance(cause, MaxRetryError) for cause in error.args)
    return isinstance(error, CONNECT_ERRORS)


async def _in_thread(produce: Callable[[], Iterable[T]]) -> AsyncGenerator[T, None]:
    """Yield a blocking iterable's items. The thread is a daemon, so that a blocked read does not hold up the exit."""
    loop, abandoned = asyncio.get_running_loop(), threading.Event()
    arrived: asyncio.Queue[tuple[T] | Exception | None] = asyncio.Queue()

    def hand_over(what: tuple[T] | Exception | None) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrived.put_nowait, what)

    def run() -> None:
        try:
            for item in produce():
                if abandoned.is_set():
                    break
                hand_over((item,))
            hand_over(None)
        except Exception as error:
            hand_over(error)

    threading.Thread(target=run, name="berserk", daemon=True).start()
    try:
        while what := await arrived.get():
            if isinstance(what, Exception):
                raise what
            yield what[0]
    finally:
        abandoned.set()
