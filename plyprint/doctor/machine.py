"""The checks of this machine: settings, Redis, Stockfish, the device and the weights."""

import asyncio
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import chess
from chess.engine import Limit
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.settings import BotSettings
from extension_api.settings import ApiSettings
from games.chesscom.settings import ChessComSettings
from games.engine.stockfish import Stockfish, find_stockfish
from games.errors import UserError
from games.game import Game
from games.lichess.limiter import Limiter, LocalLimiter
from insight.style.gallery import Gallery
from models.inference.devices import DeviceConfig
from models.inference.predictor import Predictor
from plyprint.doctor.checklist import CheckFailed, Checklist, NotChecked
from plyprint.settings import Settings
from plyprint.up.private_redis import PrivateRedis
from store.connection import connect, run_script
from store.limiter import RedisLimiter
from worker.settings import WorkerSettings

MIN_REDIS = 6
SECONDS = 5


async def check_machine(checklist: Checklist, stack: AsyncExitStack) -> Limiter:
    """Run the checks, and return the limiter that a running plyprint uses if there is one. `stack` closes it."""
    limiter: Limiter = LocalLimiter()

    async def redis_check() -> str:
        nonlocal limiter
        settings = Settings()
        if settings.redis_url:
            redis = await stack.enter_async_context(connect(settings.redis_url))
            found, limiter = await _shared_redis(redis), RedisLimiter(redis)
            return found
        with suppress(UserError, RedisError, TimeoutError):  # no `up` is running
            redis = await stack.enter_async_context(connect(settings.find_redis()))
            found, limiter = await _redis_version(redis), RedisLimiter(redis)
            return f"{found}, started by the running `plyprint up`"
        return await _trial_redis(settings.data_dir)

    await checklist.check("Settings", _settings)
    await checklist.check("Redis", redis_check)
    await checklist.check("Stockfish", partial(asyncio.to_thread, _stockfish))
    await checklist.check("Device", _device, "Unset PLYPRINT_DEVICE, or set it to cpu.")
    await checklist.check("Weights", _weights, "Unset PLYPRINT_WEIGHTS, or install plyprint again.")
    return limiter


async def _settings() -> str:
    for settings in (Settings, ApiSettings, BotSettings, WorkerSettings, ChessComSettings):
        settings()
    return f"valid; the data folder is {Settings().data_dir}"


async def _redis_version(redis: Redis) -> str:
    """Return the server's version, having run a script on it. Raises CheckFailed if it is too old."""
    async with asyncio.timeout(SECONDS):
        version = str((await redis.info("server"))["redis_version"])
        await run_script(redis, "return 1")
    if int(version.split(".")[0]) < MIN_REDIS:
        raise CheckFailed(f"Redis {version} is too old. Install version {MIN_REDIS} or newer.")
    return f"version {version}"


async def _shared_redis(redis: Redis) -> str:
    try:
        version = await _redis_version(redis)
        keeps_data = (await redis.info("persistence")).get("aof_enabled")
    except (RedisError, TimeoutError) as error:
        why = str(error).rstrip(".") or "no answer in time"
        raise CheckFailed(f"{why}. Start that Redis, or correct or unset PLYPRINT_REDIS_URL.") from None
    return f"{version} at PLYPRINT_REDIS_URL" + ("" if keeps_data else "; set `appendonly yes`, or a crash loses data")


async def _trial_redis(data_dir: Path) -> str:
    """Start a Redis as `up` would, but in a folder of its own."""
    data_dir.mkdir(parents=True, exist_ok=True)  # noqa: ASYNC240 (nothing else is running)
    with TemporaryDirectory(dir=data_dir) as folder, PrivateRedis(Path(folder)) as server:
        async with connect(server.url) as redis:
            return f"{await _redis_version(redis)} starts"


def _stockfish() -> str:
    with closing(Stockfish(program := find_stockfish(), 2 * SECONDS)) as engine:
        engine.analyse(chess.STARTING_FEN, Limit(depth=1))
        return f"{engine.name} at {program}"


async def _device() -> str:
    return str(DeviceConfig.best().device)


async def _weights() -> str:
    try:
        DeviceConfig.best()
    except ValueError:
        raise NotChecked("there is no device to run them on") from None
    predictor = Predictor.load()
    probs = predictor.next_probs(Game())
    if not abs(sum(probs.values()) - 1) < 0.01:  # also if it is NaN
        raise CheckFailed(f"The move model gives no probabilities on {predictor.device}.")
    return f"{predictor.weights_id} in {predictor.folder}, with {len(Gallery.load(predictor.folder).names)} masters"
