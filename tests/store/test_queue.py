import asyncio

import pytest

from games.game import Game, Player
from store.keys import RUNNING_GAMES, game_key, records_key
from store.live import overlays, queue, tickets, workers
from store.live.messages import GameUpdate
from store.live.notices import Notices
from store.live.tickets import TicketResult
from tests.waiting import until

MOVES = ("e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "g8f6")
ALL_SHARDS = range(queue.SHARDS)


def game(plies, finished=False, id="g1"):
    return Game(id=id, white=Player(name="Ann"), black=Player(name="Bob"), moves=MOVES[:plies], finished=finished)


async def take(redis, worker="w", lane=queue.Lane.OTHERS):
    await tickets.rewind(redis, worker, ALL_SHARDS, lane)
    return await tickets.take(redis, worker, ALL_SHARDS, lane, 1000, 0.001)


async def settle(redis, taken, first=0, revision=b"r1", brief=False, weights="w1"):
    """Store records that name their ply and their revision."""
    results = []
    for ticket in taken:
        update = GameUpdate.model_validate_json(ticket.state)
        records = [b"%d %s" % (ply, revision) for ply in range(first, len(update.game.moves) + 1)]
        results.append((ticket, TicketResult(update, first, records, brief)))
    await tickets.settle(redis, results, revision, weights, 600)


@pytest.mark.parametrize(
    ("source", "behind", "finished", "plies", "shown"),
    [
        ("tv", 0, False, 8, 5),
        ("bot", 0, False, 2, 0),
        ("lichess", 3, False, 8, 8),
        ("lichess", 1, False, 8, 6),
        ("lichess", 5, False, 8, 8),
        ("upload", 0, False, 8, 5),
        ("tv", 0, True, 8, 8),
        ("replay", 0, False, 8, 8),
    ],
)
async def test_a_running_game_is_three_plies_behind(redis, source, behind, finished, plies, shown):
    await queue.submit(redis, game(plies, finished), source, behind=behind)
    assert (await queue.waiting(redis, "g1")).game.moves == MOVES[:shown]


async def test_a_game_needs_an_id(redis):
    with pytest.raises(ValueError, match="needs an id"):
        await queue.submit(redis, game(1, id=""), "replay", behind=0)


async def test_a_game_changes_to_the_watched_lane_with_its_first_ticket_after_a_follower_comes(redis):
    await queue.submit_many(redis, [game(1), game(1, id="g2")], "replay", behind=0)
    taken = await take(redis)
    async with Notices(redis) as notices, notices.follow("g1") as changes:
        await anext(changes)
        await queue.submit_many(redis, [game(2), game(2, id="g2")], "replay", behind=0)
        await settle(redis, taken)
    assert await queue.backlog(redis) == 2
    assert [ticket.game_id for ticket in await take(redis, lane=queue.Lane.WATCHED)] == ["g1"]
    assert [ticket.game_id for ticket in await take(redis)] == ["g2"]


async def test_a_backlog_holds_only_the_newest_state_of_each_game(redis):
    for plies in range(8):
        await queue.submit_many(redis, [game(plies), game(plies, id="g2")], "replay", behind=0)
    assert await queue.backlog(redis) == 2
    await settle(redis, await take(redis))
    assert await queue.backlog(redis) == 0
    assert len((await overlays.read(redis, "g2")).records) == 8


async def test_a_state_that_arrives_during_the_model_step_is_not_lost(redis):
    await queue.submit(redis, game(2), "replay", behind=0)
    taken = await take(redis)
    await queue.submit(redis, game(3), "replay", behind=0)
    await settle(redis, taken)
    await settle(redis, await take(redis), first=3, revision=b"r2")
    assert (await overlays.read(redis, "g1", first=2)).records == [b"2 r1", b"3 r2"]
    assert await take(redis) == []


async def test_a_takeback_shortens_the_records(redis):
    for plies, first in ((5, 0), (2, 3)):
        await queue.submit(redis, game(plies), "replay", behind=0)
        await settle(redis, await take(redis), first)
    assert len((await overlays.read(redis, "g1")).records) == 3


async def test_a_worker_that_stalled_cannot_overwrite_newer_work(redis):
    await queue.submit(redis, game(2), "replay", behind=0)
    stalled = await take(redis, "stalled")
    await queue.submit(redis, game(4), "replay", behind=0)
    await settle(redis, await take(redis, "heir"), revision=b"heir")
    await queue.submit(redis, game(5), "replay", behind=0)
    await settle(redis, stalled, revision=b"late")
    assert (await overlays.read(redis, "g1")).records[-1] == b"4 heir"
    assert await queue.backlog(redis) == 1


async def test_lost_records_are_not_appended_to(redis):
    await queue.submit(redis, game(2), "replay", behind=0)
    await settle(redis, await take(redis))
    await redis.delete(records_key("g1"))
    await queue.submit(redis, game(3), "replay", behind=0)
    await settle(redis, await take(redis), first=3)
    [again] = await take(redis)
    assert again.state
    assert again.revision == b""


async def test_the_first_reader_waits_for_full_records_and_the_game_stays_open(redis):
    await workers.renew(redis, "w", 600)
    await queue.submit(redis, game(2), "replay", behind=0)
    [ticket] = await take(redis)
    assert not ticket.opened
    await settle(redis, [ticket], brief=True)
    assert (await overlays.peek(redis, "g1", 2)).records == [b"2 r1"]
    assert await queue.backlog(redis) == 0

    reading = asyncio.create_task(overlays.read(redis, "g1", 2))
    await until(lambda: queue.backlog(redis))
    await settle(redis, await take(redis), revision=b"full")
    assert (await reading).records == [b"2 full"]
    await queue.submit(redis, game(3), "replay", behind=0)
    assert [ticket.opened for ticket in await take(redis)] == [True]


async def test_a_game_that_is_opened_during_its_brief_step_is_done_again(redis):
    await queue.submit(redis, game(2), "replay", behind=0)
    taken = await take(redis)
    assert await overlays.read(redis, "g1") is None
    await settle(redis, taken, brief=True)
    assert [ticket.opened for ticket in await take(redis)] == [True]


async def test_records_of_other_weights_are_never_shown(redis):
    for id, weights in (("g1", "old"), ("g2", "new")):
        await queue.submit(redis, game(2, id=id), "replay", behind=0)
        await settle(redis, await take(redis), weights=weights)
    assert (await overlays.peek(redis, "g1")).records == []
    assert await overlays.read(redis, "g1") is None  # at once, as no worker is running
    assert (await queue.waiting(redis, "g1")).game == game(2)


async def test_a_slow_source_cannot_reopen_a_finished_game(redis):
    await queue.submit(redis, game(8, finished=True), "bot", behind=0)
    await queue.submit(redis, game(5), "lichess", behind=3)
    assert (await queue.waiting(redis, "g1")).game.finished
    assert await overlays.running_games_of(redis, "ann") == []


async def test_a_player_is_known_to_be_playing_before_any_worker_runs(redis):
    await queue.submit(redis, game(4), "lichess", behind=3)
    await queue.submit(redis, game(4, id="replayed"), "replay", behind=0)
    assert [update.game.id for update in await overlays.running_games_of(redis, "BOB")] == ["g1"]
    await queue.submit(redis, game(8, finished=True), "lichess", behind=3)
    assert await overlays.running_games_of(redis, "bob") == []


async def test_running_games_are_listed_first_and_uploads_never(redis):
    for id, finished, source in (("a", False, "tv"), ("b", True, "tv"), ("c", False, "tv"), ("d", True, "upload")):
        await queue.submit(redis, game(6, finished, id), source, behind=0)
        await settle(redis, await take(redis))
    assert [update.game.id for update in await overlays.listed(redis, 10)] == ["c", "a", "b"]
    assert len(await overlays.listed(redis, 2)) == 2
    await overlays.forget_running(redis)
    assert [update.game.id for update in await overlays.listed(redis, 10)] == ["b"]


async def test_games_leave_redis(redis):
    await queue.submit_many(redis, [game(4), game(8, True, "over")], "lichess", behind=3)
    await settle(redis, await take(redis))
    assert 0 < await redis.ttl(game_key("over")) <= 600
    assert 0 < await redis.ttl(records_key("over")) <= 600
    assert 600 < await redis.ttl(game_key("g1")) <= queue.IDLE_SECONDS
    await redis.delete(game_key("g1"))  # as when it expires
    await overlays.prune_lists(redis)
    assert await redis.zcard(RUNNING_GAMES) == 0
    assert len(await overlays.listed(redis, 10)) == 1


async def test_a_move_extends_a_games_life_unless_that_was_done_this_minute(redis):
    async def move(plies):
        await queue.submit(redis, game(plies), "replay", behind=0)
        await settle(redis, await take(redis), first=plies if plies > 1 else 0)

    await move(1)
    await redis.hset(game_key("g1"), "extended", "long ago")
    for key in (game_key("g1"), records_key("g1")):
        await redis.expire(key, 100)
    await redis.delete(RUNNING_GAMES)
    await move(2)
    await move(3)
    assert min(await redis.ttl(game_key("g1")), await redis.ttl(records_key("g1"))) > queue.IDLE_SECONDS - 120
    assert await redis.zrange(RUNNING_GAMES, 0, -1) == [b"g1"]


async def test_a_worker_that_waits_gets_the_next_ticket_whatever_its_games_id(redis):
    await take(redis)
    taking = asyncio.create_task(tickets.take(redis, "w", ALL_SHARDS, queue.Lane.OTHERS, 10, 60))
    await queue.submit(redis, game(2, id=" a 1\n% "), "replay", behind=0)
    await settle(redis, await taking)
    assert len((await overlays.read(redis, " a 1\n% ")).records) == 3
    assert await queue.backlog(redis) == 0
