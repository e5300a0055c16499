"""Challenges, the event stream, and starting and stopping."""

import asyncio
import re
from itertools import pairwise

import pytest

from bot.events import Challenge
from bot.lobby.challenge_filter import decline_reason
from bot.service import serve
from bot.settings import BotSettings
from games.errors import UserError
from tests.bot.helpers import HOUR, begin, play_to
from tests.standin.bot import TOKEN
from tests.standin.spec import Spec
from tests.waiting import until


@pytest.mark.parametrize(
    ("fields", "settings", "reason"),
    [
        ({}, {}, None),
        ({"name": None}, {}, None),
        ({"variant": "chess960"}, {}, "standard"),
        ({"variant": "fromPosition"}, {}, "standard"),
        ({"clock": None}, {}, "tooSlow"),
        ({"clock": (30, 0), "speed": "bullet"}, {}, "tooFast"),
        ({"clock": (60, 0), "speed": "bullet"}, {}, None),
        ({"clock": (60, 0), "speed": "bullet"}, {"speeds": "blitz, Rapid"}, "tooFast"),
        ({}, {"speeds": "bullet"}, "tooSlow"),
        ({}, {"speeds": "bullet,rapid"}, "timeControl"),
        ({"rated": True}, {}, "casual"),
        ({}, {"modes": "rated"}, "rated"),
        ({"rated": True, "title": "BOT"}, {"modes": "both", "opponents": "both"}, None),
        ({"title": "BOT"}, {}, "noBot"),
        ({"title": "GM"}, {"opponents": "bots"}, "onlyBot"),
    ],
)
async def test_decline_reasons(api, fields, settings, reason):
    challenge = Challenge.model_validate(api.challenge_event(api.challenge(**fields))["challenge"])
    assert decline_reason(challenge, BotSettings(**settings)) == reason


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("PLYPRINT_BOT_SPEEDS", "blitz,rapid")
    assert BotSettings().speeds == {"blitz", "rapid"}
    monkeypatch.setenv("PLYPRINT_BOT_SPEEDS", "blits")
    with pytest.raises(ValueError, match="'blitz'"):
        BotSettings()


async def test_challenges_that_arrive_together_wait_their_turn(api, start_bot):
    first, gone, second, spare = (api.challenge(name, clock=HOUR) for name in ("Ann", "Bob", "Cy", "Di"))
    rated = api.challenge("Ed", rated=True)
    await start_bot(games=1, queue=2)
    await until(lambda: len(api.declined) == 2 and first.readers)
    assert api.declined == {spare.id: "later", rated.id: "casual"}
    assert list(api.games) == [first.id]
    api.cancel(gone)
    api.challenge("Flo", rated=True)
    await until(lambda: len(api.declined) == 3)
    first.resign()  # the event stream says nothing of it
    await until(lambda: second.readers)
    assert len(api.standin.seen("/accept")) == 2


async def test_one_person_cannot_take_every_seat(api, start_bot):
    await start_bot(games=2)
    first, again, other = api.challenge("Ann"), api.challenge("Ann"), api.challenge("Bob")
    await until(lambda: first.readers and other.readers)
    assert again.id in api.pending
    first.resign()
    await until(lambda: again.readers)


async def test_its_own_challenges_are_left_alone(api, start_bot):
    await start_bot()
    own = api.challenge(api.name)
    await begin(api)
    assert own.id in api.pending


async def test_a_lost_answer_to_an_acceptance_still_gives_a_game(api, start_bot, turns):
    await start_bot()
    api.lose_answers["accept"] = 1
    await play_to(await begin(api), 2)


async def test_a_challenge_that_is_gone_frees_its_seat(api, start_bot):
    api.standin.fail("/accept", 404)
    api.challenge("Gone")
    await start_bot(games=1)
    await begin(api)


async def test_a_new_event_stream_repeats_nothing(api, start_bot, turns):
    await start_bot(games=1)
    game, waiting = await begin(api), api.challenge("Bob")
    api.standin.cut_streams("/stream/event")
    await until(lambda: len(api.standin.seen("/stream/event")) == 2)
    await play_to(game, 4)
    assert (len(api.standin.seen("/game/stream/")), len(api.standin.seen("/accept"))) == (1, 1)
    assert waiting.id in api.pending


async def test_after_an_outage_it_finds_what_ended_and_what_began(api, start_bot):
    await start_bot(games=1)
    game = await begin(api)
    await api.standin.go_away()
    game.resign()
    later = api.challenge("Bob")
    await api.standin.come_back()
    await until(lambda: later.readers)


async def test_a_silent_event_stream_is_opened_again(api, start_bot):
    await start_bot(timing={"event_silence": 1})
    await until(lambda: api.standin.streams("/stream/event"))
    api.standin.silence_streams("/stream/event")
    await begin(api)


async def test_it_backs_off_when_something_keeps_closing_its_stream(api, start_bot):
    api.standin.cut_after("/stream/event", 0, times=5)
    api.challenge()
    await start_bot(timing={"reopen": 0.04})
    await until(lambda: api.games)
    gaps = [after.time - before.time for before, after in pairwise(api.standin.seen("/stream/event"))]
    assert len(gaps) == 5
    assert gaps[-1] >= 0.04 * 4


async def test_a_429_on_the_event_stream_is_waited_out(api, start_bot):
    api.standin.fail("/stream/event", 429, html=True)
    await start_bot()
    await begin(api)
    refused, opened = api.standin.seen("/stream/event")
    assert opened.time - refused.time >= api.standin.settings().pause_seconds


async def test_a_second_process_stands_by_and_takes_over(api, start_bot, caplog):
    first = await start_bot(timing={"lease": 10})
    await start_bot(wait=False, timing={"lease": 1})
    await until(lambda: "Standing by" in caplog.text)
    assert len(api.standin.seen("/stream/event")) == 1
    await first.crash()
    await begin(api)


async def test_when_stopped_it_finishes_its_games_and_takes_no_more(api, start_bot, turns, worker):
    bot = await start_bot(games=1)
    game, queued = await begin(api), api.challenge("Bob")
    await play_to(game, 2)
    bot.task.cancel()
    await until(lambda: api.declined)
    late = api.challenge("Cy")
    await play_to(game, 22)
    await until(lambda: len(api.declined) == 2)
    assert api.declined == {queued.id: "later", late.id: "later"}
    game.resign()
    await asyncio.wait([bot.task], timeout=120)
    assert bot.task.cancelled()
    await until(lambda: re.search("winning chances|clean game", " ".join(game.lines_of_bot())))  # the summary


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda api: api.standin.tokens.clear(), "mistyped, expired or revoked"),
        (lambda api: api.standin.scopes.update({TOKEN: "board:play,email:read"}), "lacks the scope bot:play"),
        (lambda api: api.account.pop("title"), "PlyBot is not a BOT account"),
    ],
)
async def test_a_token_that_cannot_play_gets_a_clear_message(api, redis, change, words):
    change(api)
    with pytest.raises(UserError, match=words) as raised:
        await serve(redis)
    assert TOKEN not in str(raised.value)


async def test_a_token_revoked_later_stops_it(api, start_bot):
    bot = await start_bot()
    await until(lambda: api.standin.streams("/stream/event"))
    api.standin.tokens.clear()
    api.standin.cut_streams()
    with pytest.raises(UserError, match="revoked"):
        await asyncio.wait_for(bot.task, 120)


async def test_it_waits_for_lichess_at_the_start(api, start_bot):
    api.standin.fail("/token/test", 502, times=2, html=True)
    await start_bot()
    await begin(api)


async def test_the_stand_in_agrees_with_lichesss_own_document(api, shared):
    spec, ndjson = Spec(shared / "lichess-openapi"), "application/x-ndjson"
    game = api.challenge()
    spec.check_reply("GET", "/api/stream/event", ndjson, api.challenge_event(game))
    api.start(game).moves("e4 e5")
    spec.check_reply("GET", "/api/stream/event", ndjson, game.event("gameStart"))
    lines = asyncio.Queue()
    game.readers.add(lines)
    game.say("hi")
    game.offer_draw()
    game.leave(5)
    game.resign()
    for line in (game.full(), *iter(lines.get_nowait, None)):
        spec.check_reply("GET", f"/api/bot/game/stream/{game.id}", ndjson, line)
