"""The bot as a service."""

import asyncio
import logging
import signal
from collections.abc import Awaitable

from redis.asyncio import Redis

from bot import retries
from bot.game.move_selector import MoveSelector
from bot.limiter import BotLimiter
from bot.lobby.lobby import Lobby
from bot.lobby.ownership import Ownership
from bot.services import BotServices
from bot.settings import BotSettings, Timing
from games.lichess.bot_client import Account, BotClient
from games.lichess.client import Lichess, LichessSettings
from insight.masters.book import Books
from insight.play.engine import AsyncStockfish
from insight.style.gallery import Gallery

log = logging.getLogger(__name__)


async def serve(
    redis: Redis,
    settings: BotSettings | None = None,
    lichess_settings: LichessSettings | None = None,
    timing: Timing | None = None,
) -> None:
    """Play until cancelled, and then finish the running games. Raises TokenError if the token cannot play."""
    settings, timing = settings or BotSettings(), timing or Timing()
    async with Lichess(lichess_settings or LichessSettings(), BotLimiter(redis)) as lichess, AsyncStockfish() as engine:
        account: Account = await retries.sign_in(timing)(BotClient(lichess).playing_account)
        Gallery.load()  # now, rather than during a game
        Books.load()
        await engine.ready()
        services = BotServices(redis, lichess, MoveSelector(redis, engine), account, settings, timing)
        ownership = Ownership(redis, account.id, timing.lease)
        try:
            while True:
                await ownership.acquire()
                log.info("The bot is taking challenges as %s.", account.name)
                await _host(Lobby(services), ownership)
        finally:
            await ownership.release()


async def _host(lobby: Lobby, ownership: Ownership) -> None:
    """Run the lobby until another process takes the account over. If cancelled, finish the games first."""
    tasks: list[asyncio.Future[object]] = []

    async def first_of(*more: Awaitable[object]) -> None:
        tasks.extend(map(asyncio.ensure_future, more))
        for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            task.result()

    try:
        await first_of(lobby.run(), ownership.keep())
    except asyncio.CancelledError:
        if lobby.playing:
            log.info("Finishing the bot's games (%d). Ctrl-C again leaves them for the next start.", lobby.playing)
        await first_of(lobby.finish(), _second_interrupt())
        raise
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def _second_interrupt() -> None:
    await asyncio.sleep(1)  # a terminal and a wrapper script may each pass on the first
    pressed = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, pressed.set)
    await pressed.wait()
