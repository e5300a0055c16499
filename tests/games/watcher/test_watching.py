"""The watcher and the replay, wired to a real Redis."""

import asyncio
import json
import math
import sys

import pytest

from games.classics import classic_games
from games.formats.reader import read_games
from plyprint.up.private_redis import PrivateRedis
from plyprint.up.watching import run_replay, run_watcher
from store.connection import connect
from store.keys import game_key
from store.live import overlays, queue, wanted
from tests.games.watching import MOVES, running, streamed
from tests.standin.model import LiveGame
from tests.waiting import until
from tests.worker.games import assert_same_records


async def queued(redis, game_id, plies):
    async def there():
        update = await queue.waiting(redis, game_id)
        return update if update and len(update.game.moves) == plies else None

    return await until(there)


async def test_with_no_targets_it_follows_tv(lichess, redis):
    assert (await wanted.lichess_status(redis)).state == "off"
    game = lichess.tv["best"] = lichess.add_game().play(MOVES[:12])
    async with running(run_watcher(redis)):
        assert (await queued(redis, game.id, 9)).source == "tv"

        async def streaming():
            status = await wanted.lichess_status(redis)
            return (status.state, status.games, status.streams) == ("ok", 1, 1)

        await until(streaming)
    assert not await redis.keys("plyprint:lichess:*:holders")


async def test_games_that_are_looked_at_are_fetched_or_explained(lichess, redis):
    over, variant = lichess.add_game().play(MOVES[:12]).finish(), lichess.add_game(variant="horde")
    await queue.submit(redis, classic_games()[0].cut(4), "replay", behind=0)
    for game_id in (over.id, variant.id, "immortal", "../../api"):
        await wanted.want(redis, game_id)
    async with running(run_watcher(redis, tv=False)):
        assert (await queued(redis, over.id, 12)).over
        assert "horde" in await until(lambda: wanted.skip_reason(redis, variant.id))
    assert await wanted.wanted(redis) == [variant.id]
    assert {game_id for seen in lichess.requests for game_id in seen.body.split(",")} == {over.id, variant.id}


async def test_a_game_that_ends_while_redis_is_away_arrives(lichess, tmp_path):
    game = lichess.add_game().play(MOVES[:12])
    with PrivateRedis(tmp_path) as server:
        async with connect(server.url) as redis, running(run_watcher(redis, [game.id])):
            await until(lambda: streamed(lichess))
            server.process.kill()
            await asyncio.to_thread(server.process.wait)
            game.play(MOVES[12:20]).finish()
            await until(lambda: not streamed(lichess))
            await asyncio.to_thread(server.start)
            await until(lambda: redis.hexists(game_key(game.id), "finished"))
            assert len((await queue.waiting(redis, game.id)).game.moves) == 20


async def test_the_watch_command(lichess, redis, redis_url, monkeypatch):
    monkeypatch.setenv("PLYPRINT_REDIS_URL", redis_url)
    game = lichess.add_game().play(MOVES[:12])
    watcher = await asyncio.create_subprocess_exec(sys.executable, "-m", "plyprint", "watch", "ann")
    replay = await asyncio.create_subprocess_exec(sys.executable, "-m", "plyprint", "watch", "--replay", "--speed=999")
    try:
        await queued(redis, game.id, 9)
    finally:
        watcher.terminate()
        assert (await watcher.wait(), await replay.wait()) == (0, 0)
    for classic in classic_games():
        assert (await queue.waiting(redis, classic.id)).game == classic


async def final_results(redis, predictor, games, feed):
    """Each game's stored state and records, once a worker has its end. They are then cleared."""
    from worker.service import serve

    live = len(games) < 50  # else the worker starts afterwards, since large batches take far less time
    if not live:
        await feed
    results = []
    async with running(serve(redis, predictor)):
        if live:
            await feed
        for game in games:

            async def ended(game=game):
                stored = await overlays.read(redis, game.id)
                return stored if stored and stored.update.game.finished else None

            results.append(await until(ended, 600))
    await redis.flushall()
    return results


async def through_streams(lichess, redis, exports):
    """Plays the games as an arena, eight at a time. Polling is broken, so every move must come by stream."""
    lichess.add_event("arena", "Arena001")
    lichess.fail("_ids", 503, times=math.inf)
    exports = sorted(exports, key=lambda data: data["createdAt"])
    async with running(run_watcher(redis, ["https://lichess.org/tournament/Arena001"])):
        for start in range(0, len(exports), 8):
            wave = {lichess.add(LiveGame.from_export(data, arena="Arena001")): data for data in exports[start:][:8]}
            for game in wave:
                await wanted.want(redis, game.id)
            await until(lambda: streamed(lichess) == {game.id for game in wave})  # noqa: B023
            for game, data in wave.items():
                game.play(data["moves"].split()[:9], data.get("clocks", ()))
            lichess.cut_streams(next(iter(wave)).id)
            for game, data in wave.items():
                await until(lambda: game.id in streamed(lichess) and len(game.listeners) == 1)  # noqa: B023
                game.play(data["moves"].split()[9:], data.get("clocks", ())[9:])
                game.finish(data["status"], data.get("winner"))

            async def all_ended(wave=wave):
                return all([await redis.hexists(game_key(game.id), "finished") for game in wave])

            await until(all_ended)
    assert lichess.over_limit == 0


@pytest.fixture(params=["classics", "sample"])
def arena_file(request, tmp_path):
    if request.param == "sample":
        return request.getfixturevalue("shared") / "samples" / "lichess-arena.ndjson"
    games = (LiveGame().play(game.moves, range(18000, 0, -200)).finish() for game in classic_games())
    path = tmp_path / "classics.ndjson"
    path.write_text("".join(json.dumps(game.export(clocks=True)) + "\n" for game in games))
    return path


async def test_an_arena_through_streams_ends_as_it_does_by_replay(lichess, redis, predictor, arena_file):
    games, exports = list(read_games(arena_file)), map(json.loads, arena_file.read_text().splitlines())
    replayed = await final_results(redis, predictor, games, run_replay(redis, arena_file, speed=1e6))
    watched = await final_results(redis, predictor, games, through_streams(lichess, redis, exports))
    for game, by_replay, by_stream in zip(games, replayed, watched, strict=True):
        assert by_stream.update.game == by_replay.update.game == game
        assert (by_stream.update.source, len(by_stream.records)) == ("lichess", len(game.moves) + 1)
        assert_same_records(by_stream.records, by_replay.records)
