"""One game at a time, with each failure that other bots have met."""

import asyncio

import pytest

from bot.game.move_selector import MoveSelector
from plyprint.up.private_redis import free_port
from store.connection import connect
from store.live import overlays, queue
from tests.bot.helpers import HOUR, SCRIPT, begin, hears, play_to, reply
from tests.waiting import until


def moves_posted(api):
    return [request.path.rpartition("/")[2] for request in api.standin.seen("/move/")]


def streams_opened(api):
    return len(api.standin.seen("/game/stream/"))


@pytest.fixture
def thinking(monkeypatch):
    """The bot thinks until it is cancelled."""
    events = []

    async def choose(*_):
        events.append("began")
        try:
            await asyncio.Future()
        finally:
            events.append("cancelled")

    monkeypatch.setattr(MoveSelector, "choose", choose)
    return events


async def test_it_plays_with_the_workers_odds_at_the_challengers_rating(api, start_bot, worker, monkeypatch):
    answered = []
    ask = MoveSelector._probs

    async def spy(self, turn, seconds):
        answered.append((turn.rating, await ask(self, turn, 60)))
        return answered[-1][1]

    monkeypatch.setattr(MoveSelector, "_probs", spy)
    await start_bot()
    game = await begin(api, rating=1230)
    await reply(game, "e4")
    rating, odds = answered[0]
    assert (rating, len(odds)) == (1230, 20)
    assert odds[game.written[1]] >= 0.03 * max(odds.values())


async def test_a_repeated_state_makes_no_second_move(api, start_bot, turns):
    await start_bot()
    game = await begin(api)
    stale = game.move(SCRIPT[0]).state()
    game.send(stale | {"bdraw": True})
    game.send(stale)
    await play_to(game, 4)
    assert moves_posted(api) == [SCRIPT[1], SCRIPT[3]]
    assert len(turns) == 2


async def test_a_draw_offer_is_answered_and_does_not_corrupt_the_board(api, start_bot, turns):
    await start_bot()
    game = await play_to(await begin(api), 4)
    game.offer_draw()
    await until(lambda: game.answers)
    await play_to(game, 8)
    assert game.answers == ["draw/no"]
    assert turns[-1].moves == SCRIPT[:7]


async def test_it_takes_a_draw_when_it_is_a_queen_down(api, start_bot, turns):
    game = api.start(api.challenge(clock=HOUR)).moves("e4 e5 Nf3 Qh4 Nxh4 a6")
    await start_bot()
    game.offer_draw()
    await until(lambda: not game.running)
    assert game.status == "draw"


async def test_a_final_state_cancels_the_thinking(api, start_bot, thinking):
    await start_bot(games=1)
    game = (await begin(api)).move("e4")
    await until(lambda: thinking)
    game.finish("draw", None)
    await begin(api, name="Bob")
    assert thinking == ["began", "cancelled"]
    assert moves_posted(api) == []


async def test_it_plays_on_where_a_draw_could_be_claimed(api, start_bot):
    game = api.start(api.challenge(clock=(30, 0), bot=0)).moves("Nf3 Nf6 Ng1 Ng8 " * 2)
    assert game.board.is_game_over(claim_draw=True)
    await start_bot()
    await until(lambda: len(game.written) == 9)


@pytest.mark.parametrize("king_takes_rook", [True, False])
async def test_both_spellings_of_castling(api, start_bot, turns, king_takes_rook):
    game = api.start(api.challenge(clock=HOUR, king_takes_rook=king_takes_rook)).moves("e4 e5 Nf3 Nf6 Bc4 Bc5")
    await start_bot()
    await reply(game, "O-O")
    assert game.written[6] == ("e1h1" if king_takes_rook else "e1g1")
    assert turns[-1].moves[6] == "e1g1"


async def test_a_504_and_then_a_400_do_not_end_the_game(api, start_bot, turns, monkeypatch):
    """The move is made, but its answer is lost and the stream goes silent, as when the bot's address changes."""
    choose = MoveSelector.choose

    async def lose_the_line(*arguments):
        if not turns:
            api.lose_answers["move"] = 1
            api.standin.silence_streams("/game/stream/")
        return await choose(*arguments)

    monkeypatch.setattr(MoveSelector, "choose", lose_the_line)
    await start_bot(timing={"call": 1, "game_silence": 600})
    game = await begin(api)
    await reply(game, SCRIPT[0])
    await until(lambda: api.out_of_turn)
    await play_to(game, 6)
    assert moves_posted(api)[:2] == [SCRIPT[1]] * 2


@pytest.mark.parametrize(("status", "html"), [(504, True), (429, True), (429, False)])
async def test_a_failed_move_is_sent_again(api, start_bot, turns, monkeypatch, status, html):
    monkeypatch.setenv("PLYPRINT_LICHESS_PAUSE_SECONDS", "600")  # which a move must not wait for
    await start_bot()
    api.standin.fail("/move/", status, times=2, html=html)
    await reply(await begin(api), SCRIPT[0])
    assert moves_posted(api) == [SCRIPT[1]] * 3


async def test_a_move_that_gets_no_answer_is_sent_again(api, start_bot, turns):
    await start_bot(timing={"call": 0.5})
    game = await begin(api)
    api.standin.hang("/move/")
    await reply(game, SCRIPT[0])


async def test_a_game_with_no_clock_is_played(api, start_bot, turns):
    game = api.start(api.challenge(clock=None))
    await start_bot()
    await play_to(game, 4)
    assert turns[-1].clock == 600


async def test_a_game_of_another_variant_is_aborted(api, start_bot):
    game = api.start(api.challenge(variant="fromPosition", initial_fen="4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"))
    await start_bot()
    await until(lambda: game.status == "aborted")


async def test_a_silent_stream_is_opened_again(api, start_bot, turns):
    await start_bot(timing={"game_silence": 1})
    game = await play_to(await begin(api), 2)
    api.standin.silence_streams("/game/stream/")
    await reply(game, SCRIPT[2])
    assert streams_opened(api) >= 2


async def test_a_stream_cut_in_mid_line_is_opened_again(api, start_bot, turns):
    await start_bot()
    api.standin.cut_after("/game/stream/", 3, times=2)
    await play_to(await begin(api), 10)
    assert streams_opened(api) == 3


async def test_clocks_are_in_seconds_whichever_line_brought_them(api, start_bot, turns):
    await start_bot()
    await play_to(await begin(api, clock=(3600, 5), bot=0), 3)
    assert [(turn.base, turn.increment) for turn in turns] == [(3600, 5)] * 2
    assert all(3000 < turn.clock <= 3600 for turn in turns)


async def test_unknown_lines_and_fields_are_ignored(api, start_bot, turns):
    await start_bot()
    api.tell({"type": "somethingNew"})
    game = await begin(api)
    game.send({"type": "somethingNew", "x": 1})
    game.send(game.state() | {"new": True})
    await play_to(game, 2)
    assert streams_opened(api) == 1


@pytest.mark.parametrize(("rated", "answers"), [(False, ["yes", "no"]), (True, ["no", "no"])])
async def test_takebacks_are_given_in_casual_games_up_to_a_limit(api, start_bot, turns, rated, answers):
    await start_bot(takebacks=1, modes="both")
    game = await begin(api, rated=rated)
    for asked in (1, 2):
        (await play_to(game, 6)).ask_takeback()
        await until(lambda: len(game.answers) == asked)  # noqa: B023
    assert game.answers == [f"takeback/{answer}" for answer in answers]
    await play_to(game, 8)
    assert turns[-1].moves == SCRIPT[:7]


@pytest.mark.parametrize("colour", [0, 1])
async def test_it_aborts_when_the_opponent_never_moves(api, start_bot, turns, colour):
    await start_bot(abort_seconds=0.05)
    game = api.challenge(bot=colour)
    await until(lambda: game.status == "aborted")
    assert len(game.written) == 1 - colour


async def test_it_claims_the_win_from_an_opponent_who_left_but_not_one_who_came_back(api, start_bot, turns):
    await start_bot(timing={"call": 0.5})
    game = await play_to(await begin(api), 2)
    game.leave(1)
    game.come_back()
    await play_to(game, 4)
    assert api.standin.seen("claim") == []
    game.leave(1)
    await until(lambda: not game.running)
    assert (game.status, game.winner) == ("timeout", "black")


@pytest.mark.parametrize("trouble", ["no worker", "no Redis", "silent Redis", "nothing at all"])
async def test_it_moves_whatever_is_down(api, start_bot, redis, monkeypatch, trouble):
    held = []
    async with await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0) as silent:
        port = silent.sockets[0].getsockname()[1] if trouble == "silent Redis" else free_port()
        if trouble == "nothing at all":
            monkeypatch.setenv("PLYPRINT_STOCKFISH", "/no/such/engine")
        async with connect(f"redis://127.0.0.1:{port}") as broken:
            bot = await start_bot(redis=redis if trouble == "no worker" else broken, timing={"lease": 1})
            game = api.start(api.challenge(clock=(45, 0)))
            await reply(game, "e4")
            await reply(game, "Nf3")
            assert game.running
            if trouble != "silent Redis":
                await hears(game, "I'll aim to play like a 1500")
            await bot.crash()
        for writer in held:
            writer.close()


async def test_its_games_enter_the_queue_three_plies_behind(api, start_bot, turns, redis):
    await start_bot()
    game = await play_to(await begin(api), 8)

    async def shown(plies):
        update = await queue.waiting(redis, game.id)
        return update and len(update.game.moves) == plies and update

    update = await until(lambda: shown(5))
    assert (update.source, update.game.white.name, update.over) == ("bot", "Ann", False)
    game.resign()
    assert (await until(lambda: shown(8))).game.result == "0-1"


async def test_a_game_that_ended_while_it_was_down_stops_counting_as_running(api, start_bot, turns, redis):
    bot = await start_bot()
    game = await play_to(await begin(api), 4)
    await until(lambda: overlays.running_games_of(redis, "Ann"))
    await bot.crash()
    game.resign()
    await start_bot()

    async def free():
        return not await overlays.running_games_of(redis, "Ann")

    await until(free)
