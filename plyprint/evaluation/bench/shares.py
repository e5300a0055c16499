"""Measures how much one client's heaviest loads slow another client, on a server that others can reach."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer
from redis.asyncio import Redis
from rich.progress import Progress
from rich.table import Table

from games.errors import UserError
from plyprint.cli.terminal import console, progress_bar, step
from plyprint.evaluation.bench.clients import ALL_PROBES, LOADS, PROBES, REVIEW_LOADS, Client, Refusal, lichess_games
from plyprint.evaluation.bench.rig import Rig
from store.calls.client import OTHER_CALLS, request_key
from store.connection import connect
from store.keys import key
from store.live import queue

LEAD_SECONDS = 0.1  # from the start of a load to the first probe
MIN_ROUNDS = 2
UNLIMITED = str(10**9)  # so that a load can be kept up, which is harsher than the rate limits allow

Samples = dict[str, list[float]]


def run(loads: str, seconds: float, *, as_json: bool) -> None:
    """Print each probe's quiet median, and the ratio to it of its median under each of these loads.

    There are many loads, so each gets half of `seconds`.
    """
    names = list(LOADS) if loads == "all" else loads.split(",")
    if unknown := set(names) - set(LOADS):
        raise UserError(f"There is no load {min(unknown)!r}. There are: {', '.join(LOADS)}.")
    with progress_bar() as progress, TemporaryDirectory() as folder:
        figures = asyncio.run(_measure(Path(folder), names, seconds / 2, progress))
    if as_json:
        print(json.dumps(figures))
        return
    table = Table("Under", *figures["quiet_ms"], "slowest", "the load's answers", box=None)
    table.add_row("nothing", *(f"{ms:.0f} ms" for ms in figures["quiet_ms"].values()))
    for name, load in figures["loads"].items():
        ratios = (f"{load['ratios'][it]:.1f}" if it in load["ratios"] else "" for it in figures["quiet_ms"])
        answers = ", ".join(f"{answer}: {times}" for answer, times in load["answers"].items())
        table.add_row(name, *ratios, f"{max(load['slowest_ms'].values()):,} ms", answers)
    console().print(table)


async def _measure(folder: Path, names: Sequence[str], seconds: float, progress: Progress) -> dict[str, Any]:
    unlimited = aiohttp.TCPConnector(limit=0)
    async with TestServer(idle_lichess()) as lichess, aiohttp.ClientSession(connector=unlimited) as session:
        with Rig(folder, str(lichess.make_url("")).rstrip("/")) as rig:
            rig.environment |= {"PLYPRINT_TRUSTED_PROXIES": "1"}  # it still listens on loopback alone
            rig.environment |= {"PLYPRINT_READS_PER_MINUTE": UNLIMITED, "PLYPRINT_COSTLY_PER_MINUTE": UNLIMITED}
            async with connect(rig.redis.url) as redis:
                with step(progress, "Starting a worker and the API"):
                    rig.start_worker()
                    _, url = await rig.start_api()
                    await rig.until_sharing(redis, 1)
                    bystander = await Client.sign_in(redis, session, url, 0)
                    await bystander.prepare()
                    await rig.until(lambda: _drop_work(redis))
                    await _probe(bystander, 0, names)
                with step(progress, "Timing a quiet server"):
                    quiet = await _probe(bystander, seconds, names)
                loaded = {}
                for number, name in enumerate(names, 1):
                    with step(progress, f"Timing under {name}"):
                        flooder = await Client.sign_in(redis, session, url, number)
                        flooder.long_game, flooder.long_card = bystander.long_game, bystander.long_card
                        loaded[name] = await _under(name, flooder, bystander, seconds)
                        await rig.until(lambda: _drop_work(redis))
                with step(progress, "Timing a quiet server again"):
                    for probe, samples in (await _probe(bystander, seconds, names)).items():
                        quiet[probe] += samples
    base = {probe: median(samples) for probe, samples in quiet.items()}
    loads = {
        name: {
            "ratios": {probe: round(median(each) / base[probe], 2) for probe, each in samples.items()},
            "slowest_ms": {probe: round(1000 * max(each)) for probe, each in samples.items()},
            "answers": answers,
        }
        for name, (samples, answers) in loaded.items()
    }
    return {"quiet_ms": {probe: round(1000 * it, 1) for probe, it in base.items()}, "loads": loads}


async def _probe(client: Client, seconds: float, loads: Sequence[str]) -> Samples:
    """Send each probe that these loads call for in turn, round after round, and return their times."""
    probes = ALL_PROBES if set(loads) & set(REVIEW_LOADS) else PROBES
    samples: Samples = {name: [] for name in probes}
    until = time.perf_counter() + seconds
    for rounds in count():
        if rounds >= MIN_ROUNDS and time.perf_counter() > until:
            break
        for name, probe in probes.items():
            started = time.perf_counter()
            try:
                await probe(client)
            except Refusal as refusal:
                raise UserError(f"The bystander's {name} was refused with {refusal}") from None
            samples[name].append(time.perf_counter() - started)
    return samples


async def _under(name: str, flooder: Client, bystander: Client, seconds: float) -> tuple[Samples, Counter[str]]:
    """Keep up the load while the bystander is timed. Also return how its requests were answered."""
    answers = Counter[str]()

    async def keep_sending(request: Callable[[Client], Awaitable[object]]) -> None:
        while True:
            try:
                await request(flooder)
                answers["served"] += 1
            except Refusal as refusal:
                answers[str(refusal.status)] += 1
                if refusal.status == 429:  # so the load stays at the limit
                    return
                await asyncio.sleep(1)

    at_once, request = LOADS[name]
    senders = asyncio.gather(*(keep_sending(request) for _ in range(at_once)))
    try:
        await asyncio.sleep(LEAD_SECONDS)
        samples = await _probe(bystander, seconds, [name])
    finally:
        senders.cancel()
        with suppress(asyncio.CancelledError):
            await senders
    await flooder.leave()
    return samples, answers


async def _drop_work(redis: Redis) -> bool:
    """Withdraw the calls that a load has left behind, and return whether the worker has nothing more to do."""
    if names := [*await redis.keys(request_key("*")), *await redis.keys(key("job", "*"))]:
        await redis.delete(*names)
    return not await redis.xlen(OTHER_CALLS) and not await queue.backlog(redis)


def idle_lichess() -> web.Application:
    """Return a Lichess where nobody is playing, and which sends its games at once."""

    async def status(_: web.Request) -> web.Response:
        return web.json_response([])

    async def games(request: web.Request) -> web.Response:
        running = request.query.get("finished", "").lower() == "false"
        found = [] if running else lichess_games(request.match_info["name"])
        return web.Response(
            text="".join(f"{json.dumps(game)}\n" for game in found), content_type="application/x-ndjson"
        )

    app = web.Application()
    app.add_routes([web.get("/api/users/status", status), web.get("/api/games/user/{name}", games)])
    return app
