import math
from itertools import pairwise

import pytest

from games.replay import think_time
from tests.games.watching import MOVES, Recorder, streamed, watching
from tests.standin.model import LiveGame, seat
from tests.waiting import until


async def only_streams(lichess, *games):
    """From here on, whatever arrives has come through a move stream."""
    await until(lambda: streamed(lichess) == {game.id for game in games})
    lichess.hang("_ids", times=math.inf)


def assert_only_grew(states):
    assert all(len(a.moves) < len(b.moves) or b.finished for a, b in pairwise(states))
    assert all(b.moves[: len(a.moves)] == a.moves for a, b in pairwise(states))


@pytest.mark.parametrize("king_takes_rook", [True, False])
@pytest.mark.parametrize("clock", [(180, 2), None])
async def test_a_stream_stays_three_plies_behind_until_the_end(lichess, king_takes_rook, clock):
    game = lichess.add_game(king_takes_rook=king_takes_rook, clock=clock)
    async with watching(lichess, f"game:{game.id}") as sink:
        await only_streams(lichess, game)
        for move in MOVES[:30]:
            await sink.caught_up(game.play(move))
        await sink.caught_up(game.finish("resign", "black"))
    states = sink.shown[game.id]
    assert_only_grew(states)
    assert (states[-1].moves[20], states[-1].moves[25], states[-1].result) == ("e1c1", "e8c8", "0-1")
    assert bool(states[-1].clocks) == bool(clock)


async def test_polling_never_shows_the_last_three_plies_even_in_the_opening(lichess):
    game = lichess.add_game()
    async with watching(lichess, f"game:{game.id}", move_streams=0) as sink:
        for played, move in enumerate(MOVES[:10], 1):
            game.play(move)
            polls = len(lichess.requests)
            await until(lambda: len(lichess.requests) > polls + 1)  # noqa: B023
            assert len(sink.shown[game.id][-1].moves) <= max(played - 3, 0)
        await sink.caught_up(game)
    assert_only_grew(sink.shown[game.id])


async def test_think_time_comes_from_the_clocks_not_from_arrival(lichess):
    game = lichess.add_game(clock=(60, 0))
    async with watching(lichess, game.id) as sink:
        await only_streams(lichess, game)
        await sink.caught_up(game.play(MOVES[:9], [6000, 6000, 5600, 5900, 5500, 5700, 100, 100, 100]))
    shown = sink.shown[game.id][-1]
    assert shown.clocks == (60, 60, 56, 59, 55, 57)
    assert [think_time(shown, ply) for ply in range(2, 6)] == [4, 1, 1, 2]


async def test_a_finished_game_ends_as_its_export(lichess, client):
    game = lichess.add_game(black=seat("Bob", berserk=True)).play(MOVES[:10])
    async with watching(lichess, game.id) as sink:
        await until(lambda: streamed(lichess))
        exported = await client.export_game(game.play(MOVES[10:20]).finish().id)
        await until(lambda: sink.shown[game.id][-1] == exported and not sink.latest.games)
    assert exported.black.berserk


@pytest.mark.parametrize("fault", ["cut_streams", "silence_streams"])
async def test_reconnects_neither_lose_nor_repeat_a_move(lichess, fault):
    game = lichess.add_game().play(MOVES[:10])
    async with watching(lichess, game.id, silence_seconds=0.5) as sink:
        await only_streams(lichess, game)
        for start in (10, 15, 20):
            await until(lambda: streamed(lichess))
            getattr(lichess, fault)()
            await sink.caught_up(game.play(MOVES[start : start + 5]))
    assert [len(state.moves) for state in sink.shown[game.id]] == list(range(7, 23))
    assert len(lichess.seen("/api/stream/game")) >= 4


async def test_keep_alives_hold_a_quiet_stream_open(lichess):
    game = lichess.add_game().play(MOVES[:10])
    async with watching(lichess, game.id) as sink:
        await until(lambda: len(lichess.seen("_ids")) > 3 and sink.latest.streams)
        await sink.caught_up(game.play(MOVES[10]))
    assert len(lichess.seen("/api/stream/game")) == 1


async def test_a_game_that_ends_while_its_stream_is_down(lichess):
    game = lichess.add_game().play(MOVES[:10])
    async with watching(lichess, game.id) as sink:
        await until(lambda: streamed(lichess))
        lichess.fail("/api/stream", 503, times=math.inf)
        lichess.cut_streams()
        await sink.caught_up(game.play(MOVES[10:20]).finish())


@pytest.mark.parametrize("streams", [8, 0])
@pytest.mark.parametrize("plies", [1, 2, 6])
async def test_takebacks(lichess, streams, plies):
    game = lichess.add_game().play(MOVES[:16])
    async with watching(lichess, game.id, move_streams=streams) as sink:
        await sink.caught_up(game)
        if streams:
            await only_streams(lichess, game)
        game.take_back(plies)
        for _ in range(5):
            game.play(min(move.uci() for move in game.board.legal_moves))
        await sink.caught_up(game)
        await sink.caught_up(game.finish())


@pytest.mark.parametrize("streams", [8, 0])
@pytest.mark.parametrize(("plies", "left"), [(20, 16), (20, 19), (12, 5), (10, 4)])
async def test_a_takeback_restores_the_delay_before_the_next_move(lichess, streams, plies, left):
    game = lichess.add_game().play(MOVES[:plies])
    async with watching(lichess, game.id, move_streams=streams) as sink:
        await sink.caught_up(game)
        await until(lambda: len(streamed(lichess)) == bool(streams))
        await sink.caught_up(game.take_back(plies - left))
        since = len(sink.shown[game.id])
        for _ in range(6):
            game.play(min(move.uci() for move in game.board.legal_moves))
        await sink.caught_up(game)
    played = tuple(move.uci() for move in game.board.move_stack)
    assert all(state.moves == played[: len(state.moves)] for state in sink.shown[game.id][since:])


async def test_hundreds_of_games_and_eight_streams_for_those_looked_at(lichess):
    games = [lichess.add_game(f"White{n}", f"Black{n}", arena="Arena001").play(MOVES[:9]) for n in range(250)]
    async with watching(lichess, "arena:Arena001") as sink:
        await sink.caught_up(*games)
        for looked_at in (games[:8], games[100:112]):
            sink.looked_at = [game.id for game in looked_at]
            await until(lambda: len(streamed(lichess) & set(sink.looked_at)) == 8)
        await sink.caught_up(*(game.play(MOVES[9]) for game in games))
    assert (lichess.most_open["moves"], lichess.over_limit) == (8, 0)
    assert max(len(seen.body.split(",")) for seen in lichess.seen("_ids")) == 100


async def test_a_game_that_was_looked_at_is_followed_to_its_end(lichess):
    game, daily = lichess.add_game().play(MOVES[:9]), lichess.add_game(clock=None).play(MOVES[:9])
    async with watching(lichess) as sink:
        sink.looked_at = [game.id, daily.id]
        await sink.caught_up(game, daily)
        sink.looked_at = []
        await until(lambda: sink.latest.games == 1)
        await sink.caught_up(game.finish())


async def test_skipped_games_have_their_reasons(lichess):
    variant = lichess.add_game(variant="atomic")
    set_up = lichess.add_game(variant="fromPosition", initial_fen="4k3/8/8/8/8/8/4P3/4K3 w - - 0 1")
    async with watching(lichess, variant.id, set_up.id, "game:Nothing1") as sink:
        await until(lambda: len(sink.reasons) == 3)
    assert "atomic, not standard chess" in sink.reasons[variant.id]
    assert "set-up position" in sink.reasons[set_up.id]
    assert sink.reasons["Nothing1"] == "Lichess has no game Nothing1."
    assert not sink.shown and not lichess.seen("/api/stream")


async def test_the_limit_of_games_is_a_reason(lichess):
    games = [lichess.add_game() for _ in range(3)]
    async with watching(lichess, most_games=2) as sink:
        sink.looked_at = [game.id for game in games]
        await until(lambda: sink.reasons and len(sink.shown) == 2)
    assert "already follows 2 games" in sink.reasons.popitem()[1]


@pytest.mark.parametrize("path", ["_ids", "/api/stream/game"])
async def test_nothing_is_asked_during_the_pause_after_a_429(lichess, path):
    game = lichess.add_game().play(MOVES[:9])
    lichess.fail(path, 429, html=True)
    async with watching(lichess, f"game:{game.id}", pause_seconds=1) as sink:
        await until(lambda: lichess.seen(path))
        refused = lichess.seen(path)[0]
        await sink.caught_up(game.play(MOVES[9:12]))
        await until(lambda: lichess.requests[-1].time > refused.time + 1)
    later = [seen for seen in lichess.requests if seen.time > refused.time]
    assert sum(seen.time < refused.time + 1 for seen in later) <= (path != "_ids")  # a poll may be under way


async def test_the_status_tells_of_a_pause(lichess):
    lichess.fail("", 429)
    async with watching(lichess, "Ann", pause_seconds=60) as sink:
        await until(lambda: sink.latest.state == "paused")
    assert len(lichess.requests) == 1


async def test_it_says_once_that_lichess_is_away_and_keeps_trying(lichess, caplog):
    game = lichess.tv["best"] = lichess.add_game().play(MOVES[:9])
    await lichess.go_away()
    async with watching(lichess, "tv") as sink:
        await until(lambda: sink.latest.state == "unreachable")
        assert lichess.url in sink.latest.message
        await lichess.come_back()
        await sink.caught_up(game)
        await until(lambda: sink.latest.state == "ok")
    assert caplog.text.count("cannot be reached") == 1
    assert "--replay" in caplog.text


async def test_refusals_show_in_the_status(lichess):
    lichess.fail("", 401, times=math.inf)
    async with watching(lichess, "tv") as sink:
        await until(lambda: "turns our requests away (401)" in sink.latest.message)


async def test_a_bad_token_is_named_and_the_watching_goes_on_without_it(lichess, caplog):
    game = lichess.add_game(arena="Arena001").play(MOVES[:9])
    async with watching(lichess, "arena:Arena001", token="revoked") as sink:
        await sink.caught_up(game)
    assert caplog.text.count("does not accept PLYPRINT_LICHESS_TOKEN") == 1


async def test_a_bug_is_logged_once_with_its_traceback_and_ends_nothing(lichess, caplog, monkeypatch):
    game, bugs, wanted = lichess.add_game().play(MOVES[:9]), [KeyError("odd")] * 2, Recorder.wanted

    async def buggy(sink):
        if bugs:
            raise bugs.pop()
        return await wanted(sink)

    monkeypatch.setattr(Recorder, "wanted", buggy)
    async with watching(lichess) as sink:
        sink.looked_at = [game.id]
        await sink.caught_up(game)
    assert caplog.text.count("Traceback") == 1


async def test_a_second_429_for_a_stream_leaves_the_game_to_polling(lichess):
    game = lichess.add_game().play(MOVES[:9])
    lichess.fail("/api/stream/game", 429, times=math.inf)
    async with watching(lichess, f"game:{game.id}") as sink:
        await until(lambda: len(lichess.seen("/api/stream/game")) >= 2)
        for move in MOVES[9:14]:
            await sink.caught_up(game.play(move))


async def test_tv_follows_its_channels_and_the_next_featured_game(lichess):
    first, rapid, wild = (lichess.add_game(variant=it).play(MOVES[:9]) for it in ("standard", "standard", "atomic"))
    lichess.tv = {"best": first, "rapid": rapid, "atomic": wild}
    async with watching(lichess, "tv") as sink:
        await sink.caught_up(first, rapid)
        lichess.fail("/api/tv/channels", 404, times=math.inf)
        second = lichess.tv["best"] = lichess.add_game().play(MOVES[:12])
        await sink.caught_up(second, first.finish())
    assert sink.sources == dict.fromkeys([first.id, rapid.id, second.id], "tv")
    assert not sink.reasons


async def test_players_are_followed_from_game_to_game(lichess):
    lichess.add_account("Margaret")  # eight letters, like an id
    async with watching(lichess, "margaret", "Nobody") as sink:
        await sink.noted("Waiting for Margaret")
        await sink.noted("no player named Nobody")
        for _ in range(2):
            game = lichess.add_game("Bob", "Margaret").play(MOVES[:9])
            await sink.caught_up(game)
            await sink.caught_up(game.finish())


async def test_a_players_own_link_is_never_sent_whole(lichess):
    game = lichess.add_game().play(MOVES[:9])
    async with watching(lichess, game.id + "s3cr", f"https://lichess.org/{game.id}s3cr") as sink:
        await sink.caught_up(game)
    assert "s3cr" not in str(lichess.requests)


@pytest.mark.parametrize("kind", ["arena", "swiss"])
async def test_a_tournament_from_before_its_start_to_its_end(lichess, kind):
    event = lichess.add_event(kind, "Event001")
    async with watching(lichess, "Event001") as sink:
        await sink.noted("has no games yet")
        for event.round in (2, 3):
            lichess.cut_after("Event001/games", 5)
            games = [lichess.add_game(**{kind: event.id}).play(MOVES[:9]) for _ in range(15)]
            await sink.caught_up(*games)
            await sink.caught_up(*(game.finish() for game in games))
        last = lichess.add_game(**{kind: event.id}).play(MOVES[:9]).finish()
        event.finished = True
        await sink.noted("is over")
        assert sink.has(last)


async def test_a_broadcast_round_gets_no_further_delay(lichess):
    boards = lichess.add_event("round", "Round001").games
    boards += [LiveGame().play(MOVES[:9]), LiveGame().play(MOVES[:20]).finish(), LiveGame(variant="chess960")]
    async with watching(lichess, "https://lichess.org/broadcast/open/round-1/Round001") as sink:
        await sink.caught_up(*boards[:2])
        await sink.noted("Chess960, not standard chess")
        lichess.cut_streams()
        await sink.caught_up(boards[0].play(MOVES[9:14]))
        await sink.caught_up(boards[0].finish("draw", None))
    assert len(sink.shown[boards[1].id]) == 1
    assert set(sink.sources.values()) == {"broadcast"}


async def test_a_broadcast_is_followed_though_the_token_is_a_bots(lichess):
    lichess.add_account("PlyBot", token="bots", scopes="bot:play")
    lichess.add_event("round", "Round001").games.append(board := LiveGame().play(MOVES[:9]).finish())
    lichess.add_event("round", "Private1").private = True
    async with watching(lichess, "round:Round001", "round:Private1", token="bots") as sink:
        await sink.caught_up(board)
        await sink.noted("round Private1. PLYPRINT_LICHESS_TOKEN lacks the scope study:read")
    assert len(lichess.seen("Private1")) == 1


@pytest.mark.parametrize(("token", "streams"), [(None, 2), ("reads", 3)])
async def test_a_third_broadcast_needs_the_scope(lichess, token, streams):
    lichess.add_account("Ann", token="reads", scopes="study:read")
    rounds = [lichess.add_event("round", f"Round00{number}") for number in range(3)]
    async with watching(lichess, *(f"round:{it.id}" for it in rounds), token=token) as sink:
        await until(lambda: len(lichess.streams("broadcast")) == streams)
        if not token:
            await sink.noted("Round002 has to wait. For more, PLYPRINT_LICHESS_TOKEN must be set")
    assert lichess.over_limit == 0


@pytest.mark.parametrize(
    ("target", "note"),
    [
        ("Nothing1", "no game, player or event"),
        ("arena:Nothing1", "no arena"),
        ("round:Nothing1", "no broadcast round"),
    ],
)
async def test_a_target_that_does_not_exist_stops_nothing_else(lichess, target, note):
    game = lichess.add_game().play(MOVES[:9])
    async with watching(lichess, target, game.id) as sink:
        await sink.noted(f"{note} Nothing1")
        await sink.caught_up(game)
