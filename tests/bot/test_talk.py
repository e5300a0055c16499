"""The chat, against a real worker."""

import asyncio
import math
import re

import pytest

from bot.chat.commands import COMMANDS, parse
from games.game import Player
from insight import calls
from insight.calls import ProfileRequest
from insight.style.gallery import Gallery
from store.calls.client import OTHER_CALLS
from store.people import enrolment, profiles
from tests.bot.helpers import CLASSICS, SCRIPT, add_history, begin, hears, play_to
from tests.waiting import until
from worker.service import serve

OFFER = "I'll aim to play like"
MOVE = re.compile(r"\b([KQRBN]?[a-h]?x?[a-h][1-8]|O-O)\b")


def masters_in(text):
    return [name for name in Gallery.load().names if name in text]


async def ask(game, text, words, **options):
    game.say(text, **options)
    return await hears(game, words, options.get("room", "player"))


async def test_a_whole_game(api, start_bot, turns, worker, monkeypatch):
    monkeypatch.setattr("worker.calls.play.REVIEW_SECONDS", 0)  # the summary must do without a review that is late
    add_history(api)
    await start_bot()
    game = await play_to(await begin(api), 2)
    await hears(game, OFFER)
    greeting = game.lines_of_bot()[0]
    assert "Ann" in greeting and "3 of your games" in greeting and masters_in(greeting)
    assert game.chat[0].plies >= 2
    for lines, plies in ((3, 22), (4, 42)):
        await play_to(game, plies)
        await until(lambda: len(game.lines_of_bot()) == lines)  # noqa: B023
    await play_to(game, len(SCRIPT) - 3)
    await ask(game, "!style", "Your nearest at move")
    during = game.lines_of_bot()
    game.resign()
    await until(lambda: MOVE.search(" ".join(game.lines_of_bot()[len(during) :])))
    summary = " ".join(line.text for line in game.chat if not line.running)
    assert masters_in(summary) and MOVE.search(summary)
    assert not re.search("surpris|odds|expected|suggest", " ".join(during)) and not MOVE.search(" ".join(during))
    assert len([line for line in during[2:] if not line.startswith(("Your nearest at", "In 3 of your"))]) <= 3
    assert game.lines_of_bot("spectator") == []
    assert api.standin.seen("/games/user/")[0].headers["User-Agent"].startswith("plyprint/")


async def test_the_summary_has_the_match_and_then_what_stockfish_found(api, start_bot, turns, worker, monkeypatch):
    for limit in ("worker.calls.play.REVIEW_SECONDS", "bot.chat.chatter.SUMMARY_SECONDS"):
        monkeypatch.setattr(limit, 600)
    await start_bot()
    game = await play_to(await begin(api), 20)
    await hears(game, OFFER)
    game.resign()
    await until(lambda: re.search("winning chances|clean game|move of the game", " ".join(game.lines_of_bot())))
    assert masters_in(game.lines_of_bot()[2])


async def test_slow_history_and_failing_chat_delay_no_move(api, start_bot, turns):
    await start_bot(timing={"greeting": 0})
    api.standin.hang("/games/user/")
    api.standin.fail("/chat", 400)
    api.standin.hang("/chat")
    game = await play_to(await begin(api), 2)
    await until(lambda: len(api.standin.seen("/chat")) == 2)
    await play_to(game, 12)


async def test_a_line_whose_answer_was_lost_is_not_said_twice_and_one_that_failed_is_said(api, start_bot, turns):
    await start_bot()
    api.standin.fail("/chat", 504, html=True)
    api.lose_answers["chat"] = 1
    game = await play_to(await begin(api), 2)
    await hears(game, OFFER)
    assert len(game.lines_of_bot()) == 2
    assert "too early to tell" in game.lines_of_bot()[0].lower()


async def test_it_keeps_under_the_flood_limit(api, start_bot):
    api.flood_seconds = 0.5
    await start_bot(timing={"chat_window": 0.5})
    game = await begin(api)
    for _ in range(4):
        game.say("!help")
    await until(lambda: len(game.lines_of_bot()) == 8)


async def test_after_a_crash_it_resumes_in_the_same_style_and_does_not_greet_again(api, start_bot, turns, redis):
    bot = await start_bot()
    game = await play_to(await begin(api), 2)
    await hears(game, OFFER)
    await ask(game, "!as tal", "style of Mikhail Tal")
    await bot.crash()
    await redis.flushall()
    game.say("!help")
    game.move(SCRIPT[2])
    await start_bot()
    await hears(game, "!forget")
    await play_to(game, 6)
    assert turns[-1].style == "Mikhail Tal"
    assert len(game.lines_of_bot()) == 5


async def test_a_dropped_stream_brings_no_second_greeting_and_loses_no_command(api, start_bot, turns):
    await start_bot()
    game = await play_to(await begin(api), 2)
    await hears(game, OFFER)
    await ask(game, "!as Tal", "Mikhail Tal")
    api.standin.silence_streams("/game/stream/")
    game.say("!as off")
    await until(lambda: all(reader.empty() for reader in game.readers))
    api.standin.cut_streams("/game/stream/")
    await hears(game, "Back to playing")
    assert len(game.lines_of_bot()) == 4


async def test_mirror_plays_with_the_challengers_taste(api, start_bot, turns, worker, redis):
    add_history(api)
    await start_bot()
    game = await begin(api)
    await ask(game, "!mirror", "your own style, as I learned it from 3 of your games")
    await play_to(game, 2)
    assert turns[-1].style.values == (await profiles.load(redis, "Ann")).taste
    assert [side.player.name for side in turns[-1].style.openings] == ["Ann"] * 3


async def test_commands_that_cannot_be_met_say_why_and_quote_nobody(api, start_bot):
    await start_bot()
    game = await begin(api)
    await ask(game, "!mirror", "can't copy your style")
    await ask(game, "!join", "not enrolled")
    await ask(game, "!as", "Name one of my")
    await ask(game, "!as http://evil.com/buy", "No master has that name")
    await ask(game, "!as Alexander", "More than one master")
    assert "evil" not in " ".join(game.lines_of_bot())


async def test_quiet_silences_all_but_answers(api, start_bot, turns, worker):
    await start_bot()
    game = await begin(api)
    await ask(game, "!quiet", "keep quiet")
    (await play_to(game, 24)).resign()
    await until(lambda: [it for it in api.standin.seen("/chat") if it.method == "GET"])
    assert len(game.lines_of_bot()) == 1


async def test_spectators_get_names_only_and_cannot_command(api, start_bot, turns, worker):
    add_history(api)
    await start_bot()
    game = await play_to(await begin(api), 14)
    for text in ("!as Tal", "!quiet", "!forget"):
        game.say(text, user="Eve", room="spectator")
    line = await ask(game, "!style", "Ann's nearest at move 5", user="Eve", room="spectator")
    assert game.lines_of_bot("spectator") == [line]
    assert masters_in(line) and "%" not in line
    await play_to(game, 16)
    assert turns[-1].style is None


async def test_join_and_forget(api, start_bot, turns, worker, redis):
    games = [game.model_copy(update={"white": Player(name="Bob")}) for game in CLASSICS[:2]]
    await calls.PROFILE(redis, ProfileRequest(player="Bob", games=games, games_asked=60), 120)
    await enrolment.enrol(redis, "Bob")
    add_history(api)
    await start_bot(timing={"linger": 1})
    game = await begin(api)
    await ask(game, "!join", "You're in")
    assert await enrolment.is_enrolled(redis, "Ann")
    (await play_to(game, 4)).resign()
    game.say("!forget")  # the stream has closed by now
    await hears(game, "Enrolled players most like you: Bob.")
    await hears(game, "Erased")
    assert not await enrolment.is_enrolled(redis, "Ann")
    assert await profiles.load(redis, "Ann") is None
    assert not any("Bob" in line.text for line in game.chat if line.running)


async def test_forget_holds_while_their_games_are_still_being_read(api, start_bot, turns, redis, predictor):
    add_history(api)
    await start_bot()
    game = await begin(api)
    await until(lambda: redis.xlen(OTHER_CALLS))
    await ask(game, "!forget", "Erased")
    worker = asyncio.create_task(serve(redis, predictor))
    try:
        (await play_to(game, 2)).resign()
        await until(lambda: [it for it in api.standin.seen("/chat") if it.method == "GET"])
    finally:
        worker.cancel()
        await asyncio.wait([worker])
    assert await profiles.load(redis, "Ann") is None


async def test_the_summary_holds_back_its_figures_from_somebody_in_another_game(api, start_bot, turns, worker):
    await start_bot()
    game, other = await play_to(await begin(api), 20), api.start(api.challenge())
    await play_to(other, 6)
    game.resign()
    await hears(game, "holding back")
    assert not MOVE.search(" ".join(game.lines_of_bot()))


@pytest.mark.parametrize("other", ["blitz", "status down", "games down", "same position"])
async def test_the_summary_asks_lichess_about_games_that_the_server_does_not_follow(
    api, start_bot, turns, worker, other
):
    await start_bot()
    game = await play_to(await begin(api), 24)
    if other == "blitz":
        api.standin.add_game("Ann", "Bob")
    elif other == "same position":
        api.standin.add_game("Ann", "Bob", clock=None).play(list(SCRIPT[:20]))
    else:
        api.standin.fail("/api/users/status" if other == "status down" else "/api/games/user", 500, times=math.inf)
    game.resign()
    await hears(game, "holding back")
    assert not MOVE.search(" ".join(game.lines_of_bot()))


async def test_after_forget_no_game_is_read_until_join(api, start_bot, turns, worker, redis):
    add_history(api)
    await profiles.erase(redis, "Ann")
    await start_bot()
    game = await begin(api)
    await ask(game, "!mirror", "can't copy your style")
    assert api.standin.seen("/games/user/") == [] and await profiles.load(redis, "Ann") is None
    await ask(game, "!join", "You're in")
    assert len((await profiles.load(redis, "Ann")).games) == 3


async def test_a_guest_is_greeted_and_a_bot_is_not(api, start_bot, turns, worker):
    await start_bot(opponents="both")
    rival, guest = await play_to(await begin(api, title="BOT"), 4), await play_to(await begin(api, name=None), 2)
    await hears(guest, OFFER)
    guest.resign()
    await hears(guest, "tell your style from that")
    assert not re.search(r"!\w", " ".join(guest.lines_of_bot()))
    assert rival.chat == [] and api.standin.seen("/games/user/") == []


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("!style", ("style", "")),
        ("  !STYLE please", ("style", "please")),
        ("!style2", ("style", "")),
        ("!stylee", ("style", "")),
        ("!help!", ("help", "")),
        ("!as Judit Polgar", ("as", "judit polgar")),
        ("!ask me", None),
        ("!jointly", None),
        ("try !forget", None),
    ],
)
def test_commands_match_by_prefix(text, parsed):
    assert parse(text) == (parsed and (COMMANDS[parsed[0]], parsed[1]))


async def test_help_and_the_manual_list_every_command(api, start_bot, request):
    await start_bot()
    game = await begin(api)
    await ask(game, "!help", "!forget")
    manual = (request.config.rootpath / "docs" / "bot.md").read_text()
    for command in COMMANDS.values():
        assert f"{command.usage}: {command.help}" in " ".join(game.lines_of_bot())
        assert f"`{command.usage}`" in manual
