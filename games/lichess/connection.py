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
from urllib3.exceptions import MaxRetryError
from yarl import URL

from games.formats.movetext import printable
from games.lichess.failures import LichessError, NotFound, OutOfReach, RateLimited, Rejected, Silent, Unreachable
from games.lichess.limiter import CALLS, Limiter, Pool
from games.lichess.settings import LichessSettings

T = TypeVar("T")
CONNECT_SECONDS = 10
LONGEST_LINE = 1 << 20
TLS_ERRORS = (aiohttp.ClientSSLError, requests.exceptions.SSLError)
CONNECT_ERRORS = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)

log = logging.getLogger(__name__)
RATE_LIMITED = Counter("plyprint_lichess_429", "Answers of 429 Too Many Requests from Lichess")


class _BerserkSession(requests.Session):
    """berserk sets no time-out, and writes booleans as "True", which Lichess has read as false."""

    timeout: tuple[float, float]

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        params = options.get("params") or {}
        options["params"] = {name: json.dumps(it) if isinstance(it, bool) else it for name, it in params.items()}
        options["timeout"] = self.timeout
        return super().request(method, url, *args, **options)


class Connection:
    """An async context manager.

    During a pause a `patient` connection waits, and any other raises RateLimited at once,
    as it does when its turn does not come within the time-out.
    A `background` one lets the others go first.
    """

    def __init__(
        self, settings: LichessSettings, limiter: Limiter, *, patient: bool = True, background: bool = False
    ) -> None:
        self.settings, self.limiter, self.patient, self.background = settings, limiter, patient, background
        self.trouble: str | None = None  # why Lichess could not be reached, until it is reached again
        self.reached_at = -math.inf

    async def __aenter__(self) -> Self:
        operator = f" user:{self.settings.operator}" if self.settings.operator else ""
        agent = {"User-Agent": f"plyprint/{version('plyprint')}{operator}"}
        use_proxy = URL(self.settings.url).host not in ("127.0.0.1", "localhost", "::1")
        self._http = aiohttp.ClientSession(
            headers=agent,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=use_proxy,
            read_bufsize=LONGEST_LINE // 2,
        )
        self._session = _BerserkSession()
        self._session.headers.update(agent | self._authorization(None))
        self._session.timeout, self._session.trust_env = (CONNECT_SECONDS, self.settings.timeout_seconds), use_proxy
        self._berserk = berserk.Client(self._session, base_url=self.settings.url)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()
        self._session.close()

    async def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, str] | None = None,
        data: Mapping[str, str] | str | None = None,
        token: str | None = None,
        urgent: bool = False,
        seconds: float | None = None,
    ) -> Any:
        """One try, for the JSON of the answer (None if it is empty).

        `token` replaces the configured one, and "" sends none. An `urgent` request waits for no turn and no pause.
        """
        timeout = aiohttp.ClientTimeout(total=seconds or self.settings.timeout_seconds, sock_connect=CONNECT_SECONDS)
        options = {"params": params, "data": data, "timeout": timeout}
        async with self._turn(CALLS, urgent), self._open(method, path, "application/json", token, options) as response:
            body = await response.read()
        return self._json(body) if body else None

    async def lines(
        self,
        path: str,
        *,
        accept: str = "application/x-ndjson",
        pool: Pool | None = None,
        urgent: bool = False,
        silence: float | None = None,
    ) -> AsyncGenerator[bytes, None]:
        """A stream's lines, blank ones too, until Lichess ends it. Close it, with `aclosing`, to free its slot."""
        read_seconds = silence or self.settings.silence_seconds
        options = {"timeout": aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=read_seconds)}
        async with self._turn(pool, urgent), self._open("GET", path, accept, None, options) as response:
            try:
                async for line in response.content:
                    yield line
            except TimeoutError:
                raise Silent(f"Lichess's stream was silent for {read_seconds:g} seconds.") from None
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError) as error:
                raise Unreachable("Lichess's stream broke off.") from error

    async def stream(
        self, path: str, *, pool: Pool | None = None, urgent: bool = False, silence: float | None = None
    ) -> AsyncGenerator[dict[str, Any], None]:
        """The objects of an NDJSON stream, as `lines`. One try: the caller knows how to pick up again."""
        async with aclosing(self.lines(path, pool=pool, urgent=urgent, silence=silence)) as lines:
            async for line in lines:
                if line.strip() and isinstance(message := self._json(line), dict):
                    yield message

    async def through_berserk(
        self, pool: Pool, fetch: Callable[[berserk.Client], Iterable[T]]
    ) -> AsyncGenerator[T, None]:
        """What `fetch` yields, as it arrives. One try."""
        try:
            async with self._turn(pool, urgent=False):
                try:
                    async with aclosing(_in_thread(lambda: fetch(self._berserk))) as items:
                        async for item in items:
                            self._reached()
                            yield item
                    self._reached()
                except berserk.exceptions.ResponseError as error:
                    # Before the slot is freed, so that nobody slips in between a 429 and its pause.
                    raise await self._failure(
                        error.status_code, error.response.content, error.response.headers
                    ) from None
        except (berserk.exceptions.ApiError, requests.RequestException, ValueError) as error:
            raise self._unreachable(error) from error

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
        self, method: str, path: str, accept: str, token: str | None, options: Mapping[str, Any]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Accept": accept} | self._authorization(token)
        url = self.settings.url + "/" + path.lstrip("/")
        try:
            async with self._http.request(method, url, headers=headers, allow_redirects=False, **options) as response:
                if response.status >= 300:
                    raise await self._failure(response.status, await response.read(), response.headers)
                self._reached()
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from error

    def _authorization(self, token: str | None) -> dict[str, str]:
        if token is None and self.settings.token:
            token = self.settings.token.get_secret_value()
        return {"Authorization": f"Bearer {token}"} if token else {}

    def _json(self, text: bytes) -> Any:
        try:
            return json.loads(text)
        except ValueError as error:
            raise self._unreachable(error) from error

    def _reached(self) -> None:
        self.trouble, self.reached_at = None, time.monotonic()

    def _unreachable(self, error: Exception | str) -> Unreachable:
        """The libraries' own messages are left out: they are long, and may quote a request."""
        cause = error.error if isinstance(error, berserk.exceptions.ApiError) else error
        why = (
            cause if isinstance(cause, str)
            else "no answer in time" if isinstance(cause, TimeoutError | requests.Timeout)
            else "its certificate is not valid" if isinstance(cause, TLS_ERRORS)
            else "its answer was garbled" if isinstance(cause, ValueError)
            else "the connection failed"
        )  # fmt: skip
        self.trouble = f"Lichess cannot be reached at {self.settings.url} ({why})."
        return (OutOfReach if _never_connected(cause) else Unreachable)(self.trouble)

    async def _failure(self, status: int, content: bytes, headers: Mapping[str, str]) -> LichessError:
        if not 400 <= status < 500:
            return self._unreachable(f"it answered {status}")
        if status in (401, 403):
            self.trouble = f"Lichess turns our requests away ({status}). If PLYPRINT_LICHESS_TOKEN is set, check it."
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
        hint = " Check PLYPRINT_LICHESS_TOKEN." if status == 401 else ""
        return Rejected(f"Lichess refused the request ({status}{said}).{hint}", status, body)


def _never_connected(error: object) -> bool:
    if isinstance(error, TLS_ERRORS):
        return False
    if isinstance(error, requests.ConnectionError):  # it wraps urllib3's error, which is this kind only for connecting
        return any(isinstance(cause, MaxRetryError) for cause in error.args)
    return isinstance(error, CONNECT_ERRORS)


async def _in_thread(produce: Callable[[], Iterable[T]]) -> AsyncGenerator[T, None]:
    """The thread is a daemon, unlike an executor's, so that a blocked read does not hold up the process's exit."""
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
