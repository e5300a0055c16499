import asyncio
import random
import threading
from contextlib import asynccontextmanager

import pytest
from prometheus_client import REGISTRY

from games.game import Game, Player
from insight.live.step import LiveEngine, analyse
from store.keys import notice_channel, records_key
from store.live import overlays, queue, workers
from store.live.messages import GameUpdate
from store.live.notices import Notices
from store.live.tickets import Ticket
from tests.waiting import until
from tests.worker.games import assert_same_records, assert_same_styles, random_moves, send_bad_messages
from worker.live.batcher import GameBatcher
from worker.service import serve
from worker.settings import WorkerSettings


def whole_game(chance, id, plies=40):
    moves = random_moves(chance, plies)
    clocks = tuple(180 - 1.5 * ply for ply in range(len(moves)))
    return Game(id=id, white=Player(rating=1400), black=Player(rating=2000), moves=moves, clocks=clocks, base=180)


def metric(name):
    return REGISTRY.get_sample_value(f"plyprint_{name}")


@asynccontextmanager
async def running(redis, predictor, **settings):
    task = asyncio.create_task(serve(redis, predictor, WorkerSettings(**settings)))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


@asynccontextmanager
async def watched(redis, id):
    async def left():
        return not (await redis.pubsub_numsub(notice_channel(id)))[0][1]

    async with Notices(redis) as notices, notices.follow(id) as changes:
        await anext(changes)
        yield changes
    await until(left)


async def play(redis, *games):
    async def drained():
        return not await queue.backlog(redis)

    await queue.submit_many(redis, games, "replay", behind=0)
    await until(drained)


async def assert_as_offline(redis, predictor, *games):
    for game, records in zip(games, analyse(predictor, games), strict=True):
        assert_same_styles((await overlays.peek(redis, game.id)).records, records)
        stored = await overlays.read(redis, game.id)
        assert stored.update.game == game
        assert_same_records(stored.records, records)


@pytest.mark.parametrize("seed", range(4))
async def test_the_overlay_equals_the_offline_one_through_repeats_gaps_takebacks_and_restarts(redis, predictor, seed):
    chance = random.Random(seed)
    lines = [[whole_game(chance, f"g{number}") for _ in range(2)] for number in range(4)]
    plies = [0] * len(lines)
    for _restart in range(3):
        async with running(redis, predictor, batch=chance.choice((8, 512))):
            for _ in range(8):
                for number, line in enumerate(lines):
                    plies[number] = max(plies[number] + chance.choice((1, 1, 1, 1, 0, 4, -1, -2)), 0)
                    if chance.random() < 0.05:
                        line.reverse()  # other moves altogether
                games = [line[0].cut(ply) for line, ply in zip(lines, plies, strict=True)]
                await play(redis, *games)
                await assert_as_offline(redis, predictor, *games[:2])
                for game, records in zip(games[2:], analyse(predictor, games[2:]), strict=True):  # nobody opens these
                    assert_same_styles((await overlays.peek(redis, game.id)).records, records)


async def test_each_ply_is_computed_once_and_a_finished_game_leaves_memory(redis, predictor, worker):
    game = whole_game(random.Random(0), "g", 12)
    before = metric("positions_total")
    for ply in range(12):
        await play(redis, game.cut(ply))
        await play(redis, game.cut(ply))
    assert metric("worker_cached_games") == 1
    await play(redis, game)
    await until(lambda: metric("positions_total") - before >= 13)
    assert metric("positions_total") - before == 13
    assert metric("worker_cached_games") == 0


async def test_a_watched_game_does_not_wait_for_the_others(redis, predictor, worker, monkeypatch):
    step, began, go_on = LiveEngine.step, threading.Event(), threading.Event()

    def slow_step(engine, games):
        if any(game.id == "other" for game in games):
            began.set()
            go_on.wait(60)
        return step(engine, games)

    monkeypatch.setattr(LiveEngine, "step", slow_step)
    game, other = (whole_game(random.Random(0), id, 6) for id in ("g", "other"))
    await queue.submit(redis, other, "replay", behind=0)
    await until(began.is_set)
    async with watched(redis, "g") as changes:
        await queue.submit(redis, game, "replay", behind=0)
        await anext(changes)
    still_waiting = await queue.waiting(redis, "other")
    go_on.set()
    assert still_waiting.game == other
    await assert_as_offline(redis, predictor, game)


async def test_a_game_stays_right_and_is_held_once_as_viewers_come_and_go(redis, predictor, worker):
    game = whole_game(random.Random(0), "g", 12)
    for ply in range(0, 12, 3):
        await play(redis, game.cut(ply))
        await assert_as_offline(redis, predictor, game.cut(ply))
        async with watched(redis, "g"):
            await play(redis, game.cut(ply + 1))
            await play(redis, game.cut(ply + 2))
        await assert_as_offline(redis, predictor, game.cut(ply + 2))
    await play(redis, game)
    await until(lambda: metric("worker_cached_games") == 0)


async def test_a_game_that_nobody_opens_keeps_only_its_style_vectors(redis, predictor, worker):
    game = whole_game(random.Random(0), "g")
    await play(redis, game)
    brief = (await overlays.peek(redis, "g")).records
    assert [ply for ply, record in enumerate(brief) if record] == [1, 2, 9, 10, 19, 20, 29, 30, 39, 40]
    await assert_as_offline(redis, predictor, game)
    assert 8 * sum(map(len, brief)) < sum(map(len, (await overlays.peek(redis, "g")).records))


def test_long_games_are_computed_in_pieces_and_hold_up_no_short_one(predictor):
    def ticket(game):
        return Ticket(b"", b"", game.id, GameUpdate(game=game, source="upload").model_dump_json().encode(), b"", False)

    games = {id: whole_game(random.Random(0), id, plies) for id, plies in (("long", 50), ("mid", 30), ("short", 4))}
    batcher, done = GameBatcher(predictor, WorkerSettings(batch=8)), {}
    arrivals = [["long"], [], ["mid", "long"], ["short"], *[[]] * 50]
    for number, ids in enumerate(arrivals):
        if number == 8:
            batcher.give_up(["long"])  # its cache is lost halfway
        for part, batch in enumerate(batcher.batches([ticket(games[id]) for id in ids])):
            done |= {each.game_id: result for each, result in batcher.analyse(batch, b"%d.%d" % (number, part))}
        if ids == ["short"]:
            assert list(done) == ["short"]
    assert list(done) == ["short", "mid", "long"]
    assert not batcher.catching_up
    for id, result in done.items():
        assert result.first == 0
        assert_same_records(result.records, analyse(predictor, [games[id]])[0])


async def test_bad_messages_block_nobody(redis, predictor, worker):
    game = whole_game(random.Random(0), "g")
    await play(redis, game.cut(10))
    await send_bad_messages(redis)
    await play(redis, game.cut(10).model_copy(update={"moves": (*game.moves[:10], "a1a1"), "finished": True}))
    await assert_as_offline(redis, predictor, game.cut(10))
    await queue.submit(redis, game.cut(11), "lichess", behind=3)
    await play(redis)
    await assert_as_offline(redis, predictor, game.cut(11))
    assert [update.game.id for update in await overlays.listed(redis, 100)] == ["g"]


async def test_a_game_that_breaks_the_model_step_spares_its_batch(redis, predictor, monkeypatch):
    step = LiveEngine.step

    def fragile_step(engine, games):
        if any(game.id == "poison" for game in games):
            raise RuntimeError
        return step(engine, games)

    monkeypatch.setattr(LiveEngine, "step", fragile_step)
    good, poison = (whole_game(random.Random(0), id, 6) for id in ("good", "poison"))
    await queue.submit_many(redis, [good, poison], "replay", behind=0)
    async with running(redis, predictor):
        await play(redis)
        await assert_as_offline(redis, predictor, good)
    assert await overlays.read(redis, "poison") is None


@pytest.mark.parametrize("lose", [lambda redis: redis.flushall(), lambda redis: redis.delete(records_key("g"))])
async def test_what_redis_loses_is_made_again(redis, predictor, worker, lose):
    game = whole_game(random.Random(0), "g")
    await play(redis, game.cut(10))
    await lose(redis)
    await play(redis, game.cut(11))
    await until(lambda: workers.alive(redis))  # its heartbeat was lost too, and a game opens only beside a worker
    await assert_as_offline(redis, predictor, game.cut(11))


async def test_more_games_than_the_cache_holds(redis, predictor):
    games = [whole_game(random.Random(number), f"g{number}") for number in range(6)]
    async with running(redis, predictor, cached_games=2):
        for ply in range(4):
            await play(redis, *(game.cut(ply) for game in games))
        assert metric("worker_cached_games") == 2
        await assert_as_offline(redis, predictor, *(game.cut(3) for game in games))


async def test_games_move_to_a_second_worker_and_back(redis, predictor):
    async def shared_evenly():
        return list((await workers.shares(redis)).values()) == [queue.SHARDS // 2] * 2

    games = [whole_game(random.Random(number), f"g{number}") for number in range(12)]
    async with running(redis, predictor, lease_seconds=1):
        await play(redis, *(game.cut(4) for game in games))
        async with running(redis, predictor, lease_seconds=1):
            await until(shared_evenly)
            await play(redis, *(game.cut(6) for game in games))
        await play(redis, *(game.cut(7) for game in games))
        await assert_as_offline(redis, predictor, *(game.cut(7) for game in games))
    assert await workers.alive(redis) == 0
