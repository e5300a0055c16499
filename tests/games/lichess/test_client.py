import asyncio
import math
from contextlib import aclosing
from datetime import UTC, datetime

import pytest
from prometheus_client import REGISTRY

from games.formats.reader import Skipped
from games.lichess.client import (
    Forbidden,
    Lichess,
    LichessSettings,
    LocalLimiter,
    NotFound,
    OutOfReach,
    RateLimited,
    Rejected,
    Silent,
    Unreachable,
)
from tests.standin.model import LiveGame, seat
from tests.waiting import until

MOVES = "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6 d3 O-O"
ROUND = "/api/broadcast/round/Round001.pgn"


def finished(lichess, count, **fields):
    """Their ids, newest first."""
    return [lichess.add_game(**fields).play(MOVES).finish().id for _ in range(count)][::-1]


def ids(games):
    return [game.id for game in games]


async def test_a_players_latest_finished_standard_games(lichess, client):
    played = finished(lichess, 5)
    finished(lichess, 1, variant="atomic")
    lichess.add_game().play(MOVES)
    counts = []
    games = await client.user_games("aNN", 3, progress=counts.append)
    assert ids(games) == played[:3]
    assert counts == [1, 2, 3]
    assert games[0].moves[6] == "e1g1"


async def test_a_players_running_games_include_correspondence(lichess, client):
    finished(lichess, 1)
    running = [lichess.add_game(clock=clock).play(MOVES).id for clock in (None, (180, 2))]
    games = [it.game for it in await client.running_games("ann")]
    assert [(game.id, game.finished, len(game.moves)) for game in games] == [(it, False, 7) for it in running[::-1]]
    lichess.cut_after("/api/games/user", 1, times=math.inf)
    with pytest.raises(Unreachable):
        await client.running_games("ann")


async def test_only_a_failure_to_connect_is_out_of_reach(lichess):
    async def failures():
        asks = (client.user_status(["Ann"]), client.running_games("Ann"), client.request("GET", "/api/account"))
        return {type(error) for error in await asyncio.gather(*asks, return_exceptions=True)}

    async with Lichess(lichess.settings(timeout_seconds=0.5), LocalLimiter()) as client:
        lichess.fail("", 500, times=math.inf)
        assert await failures() == {Unreachable}
        lichess.mend()
        lichess.hang("/api/account")
        with pytest.raises(Unreachable) as caught:
            await client.request("GET", "/api/account")
        assert caught.type is Unreachable
        await lichess.go_away()
        assert await failures() == {OutOfReach}


async def test_games_before_a_moment(lichess, client):
    played = finished(lichess, 4)
    moment = datetime.fromtimestamp(lichess.games[played[1]].created_at / 1000, UTC)
    assert ids(await client.user_games("Ann", 10, until=moment)) == played[2:]


async def test_every_clock_is_in_seconds(lichess, client):
    game = await client.export_game(finished(lichess, 1)[0])
    assert (game.base, game.increment, game.clocks[:3]) == (180, 2, (180, 180, 180.63))
    assert len(game.clocks) == len(game.moves)
    assert game.date.startswith("2025-")
    assert await client.user_games("Ann", 1) == [game]


async def test_correspondence_has_no_clocks(lichess, client):
    finished(lichess, 1, clock=None)
    (game,) = await client.user_games("Ann", 1)
    assert (game.clocks, game.base, game.speed, game.clock_before(4)) == ((), None, "correspondence", None)


async def test_ai_anonymous_and_berserk_players(lichess, client):
    game = await client.export_game(finished(lichess, 1, white={"aiLevel": 3}, black={})[0])
    assert (game.white.ai_level, game.black.name) == (3, "?")
    game = await client.export_game(finished(lichess, 1, black=seat("Bob", berserk=True))[0])
    assert (game.white.berserk, game.black.berserk) == (False, True)


async def test_a_players_private_link_is_not_sent(lichess, client):
    (game_id,) = finished(lichess, 1)
    assert (await client.export_game(game_id + "s3cr")).id == game_id
    assert not lichess.seen("s3cr")


async def test_requests_name_the_app_and_its_operator(lichess):
    finished(lichess, 1)
    lichess.add_account("Ann", token="secret")
    async with Lichess(lichess.settings(operator="ann", token=" secret\n"), LocalLimiter()) as client:
        await client.user_games("Ann", 1)
        await client.user_status(["Ann"])
    assert all(seen.headers["User-Agent"].startswith("plyprint/") for seen in lichess.requests)
    assert all(seen.headers["User-Agent"].endswith(" user:ann") for seen in lichess.requests)


@pytest.mark.parametrize(
    ("scopes", "sent_to"),
    [(None, []), ("bot:play", ["/api/games/user/Ann"]), ("bot:play,study:read", ["/api/games/user/Ann", ROUND])],
)
async def test_a_token_goes_only_where_it_serves(lichess, scopes, sent_to):
    (game_id,) = finished(lichess, 1)
    lichess.add_event("round", "Round001").games.append(LiveGame().play(MOVES))
    if scopes:  # otherwise it has been revoked
        lichess.add_account("Ann", token="secret", scopes=scopes)
    async with Lichess(lichess.settings(token="secret"), LocalLimiter()) as client:
        assert await client.user_games("Ann", 1)
        assert await client.event_games("round:Round001")
        assert await client.user_status(["Ann"])
        assert await client.export_game(game_id)
    assert [seen.path for seen in lichess.requests if "Authorization" in seen.headers] == sent_to
    assert len(lichess.seen("/api/token/test")) == 1


async def test_a_token_that_is_revoked_later_is_dropped(lichess):
    finished(lichess, 1)
    lichess.add_account("Ann", token="secret")
    async with Lichess(lichess.settings(token="secret"), LocalLimiter()) as client:
        await client.user_games("Ann", 1)
        lichess.tokens.clear()
        with pytest.raises(Rejected, match="Check PLYPRINT_LICHESS_TOKEN"):
            await client.user_games("Ann", 1)
        assert await client.user_games("Ann", 1)


@pytest.mark.parametrize(
    ("token", "words"),
    [(None, "must be set to a token with the scope study:read"), ("bots", "lacks the scope study:read")],
)
async def test_a_refused_broadcast_names_the_missing_scope(lichess, token, words):
    lichess.add_event("round", "Round001").private = True
    lichess.add_account("PlyBot", token="bots", scopes="bot:play")
    async with Lichess(lichess.settings(token=token), LocalLimiter()) as client:
        with pytest.raises(Forbidden, match=words):
            await client.event_games("round:Round001")
    assert len(lichess.seen(ROUND)) == 1


async def test_anonymous_broadcast_downloads_go_one_at_a_time(lichess, client):
    lichess.add_event("round", "Round001").games += [LiveGame().play(MOVES) for _ in range(3)]
    lichess.games_per_second = 50
    rounds = await asyncio.gather(*(client.event_games("round:Round001") for _ in range(3)))
    assert ([len(games) for games in rounds], lichess.over_limit) == ([3, 3, 3], 0)


async def test_an_html_404_is_not_reported_as_no_such_player(lichess, client):
    finished(lichess, 1)
    lichess.fail("/api/games/user", 404, html=True)
    with pytest.raises(Rejected, match="Ann is on Lichess") as caught:
        await client.user_games("Ann", 5)
    assert not isinstance(caught.value, NotFound)


@pytest.mark.parametrize(
    ("name", "message"), [("Nobody", "no player named"), ("Gone", "is closed"), ("../account", "cannot be a Lichess")]
)
async def test_missing_players(lichess, client, name, message):
    lichess.add_account("Gone", disabled=True)
    with pytest.raises(NotFound, match=message):
        await client.user_games(name, 5)
    assert not lichess.seen("account")


async def test_an_export_that_dies_is_resumed(lichess, client):
    played = finished(lichess, 12)
    lichess.games[played[3]].created_at = lichess.games[played[2]].created_at
    lichess.cut_after("/api/games/user", 3, times=4)
    games = await client.user_games("Ann", 10)
    assert sorted(ids(games)) == sorted(played[:10])
    assert ["until" in seen.query for seen in lichess.requests[:2]] == [False, True]


async def test_what_arrived_is_kept_when_resuming_fails(lichess, client):
    played = finished(lichess, 6)
    lichess.cut_after("/api/games/user", 4)
    lichess.fail("/api/games/user", 502, times=math.inf, html=True)
    assert ids(await client.user_games("Ann", 6)) == played[:4]


async def test_an_event_is_whole_or_an_error(lichess, client):
    played = finished(lichess, 6, arena="Arena001")
    lichess.cut_after("/games", 4)
    assert ids(await client.event_games("https://lichess.org/tournament/Arena001")) == played
    lichess.cut_after("/games", 4, times=math.inf)
    with pytest.raises(Unreachable):
        await client.event_games("arena:Arena001")


async def test_a_bare_id_finds_its_event(lichess, client):
    played = finished(lichess, 2, swiss="Swiss001")
    (variant,) = finished(lichess, 1, swiss="Swiss001", variant="chess960")
    *games, skipped = await client.event_games("Swiss001")
    assert ids(games) == played[::-1]
    assert skipped == Skipped(3, f"it is chess960, not standard chess ({variant})")
    boards = lichess.add_event("round", "Round001").games
    boards += [LiveGame().play(MOVES), LiveGame().play(MOVES).finish()]
    assert [(game.id, game.finished) for game in await client.event_games("Round001")] == [
        (board.id, not board.running) for board in boards
    ]
    with pytest.raises(NotFound, match="no arena, Swiss or broadcast Nothing1"):
        await client.event_games("Nothing1")


async def test_status_is_asked_a_hundred_names_at_a_time(lichess, client):
    names = [lichess.add_account(f"Player{number}")["username"] for number in range(150)]
    game = lichess.add_game("Player149", "Bob")
    users = await client.user_status([*names, "Nobody"])
    assert [user.name for user in users] == names
    assert [user.playing_id for user in users if user.playing] == [game.id]
    assert len(lichess.requests) == 2


@pytest.mark.parametrize("html", [False, True])
async def test_a_429_pauses_everything_and_is_counted(lichess, client, html):
    finished(lichess, 1)
    before = REGISTRY.get_sample_value("plyprint_lichess_429_total")
    lichess.fail("", 429, html=html)
    games, users = await asyncio.gather(client.user_status(["Ann"]), client.user_status(["Bob"]))
    assert games and users
    refused, *later = lichess.requests
    assert all(seen.time - refused.time >= client.settings.pause_seconds for seen in later)
    assert REGISTRY.get_sample_value("plyprint_lichess_429_total") == before + 1


async def test_the_pause_is_a_minute_or_what_lichess_asks_and_spares_urgent_requests(lichess):
    lichess.add_account("Ann")
    assert LichessSettings.model_fields["pause_seconds"].default == 60
    async with Lichess(lichess.settings(pause_seconds=60), LocalLimiter(), patient=False) as client:
        lichess.fail("", 429, html=True, headers={"Retry-After": "600"})
        with pytest.raises(RateLimited, match="600 seconds"):
            await client.request("GET", "/api/user/ann")
        with pytest.raises(RateLimited):
            await client.user_games("Ann", 1)
        assert len(lichess.requests) == 1
        assert await client.request("GET", "/api/user/ann", urgent=True)


async def test_many_exports_take_turns(lichess, client):
    finished(lichess, 3)
    lichess.games_per_second = 50
    assert all(await asyncio.gather(*(client.user_games("Ann", 3) for _ in range(5))))
    assert lichess.over_limit == 0


async def test_no_answer_times_out(lichess):
    lichess.hang("", times=math.inf)
    async with Lichess(lichess.settings(timeout_seconds=0.1), LocalLimiter(), patient=False) as client:
        with pytest.raises(Unreachable, match="no answer in time"):
            await client.user_status(["Ann"])
        with pytest.raises(Unreachable, match="no answer in time"):
            await client.request("GET", "/api/account")


async def test_an_outage_and_its_end(lichess, client):
    finished(lichess, 1)
    await lichess.go_away()
    with pytest.raises(Unreachable, match=f"cannot be reached at {lichess.url}"):
        await client.user_games("Ann", 1)
    assert client.trouble
    await lichess.come_back()
    assert await client.user_games("Ann", 1)
    assert client.trouble is None


async def test_a_page_in_place_of_json_is_an_outage(lichess, client):
    lichess.fail("", 200, html=True, times=math.inf)
    for ask in (client.user_games("Ann", 1), client.user_status(["Ann"]), client.request("GET", "/api/account")):
        with pytest.raises(Unreachable, match="garbled"):
            await ask


async def test_a_silent_stream_times_out(lichess, client):
    game = lichess.add_game()
    async with aclosing(client.stream(f"/api/stream/game/{game.id}", silence=1)) as stream:
        assert (await anext(stream))["id"] == game.id
        lichess.silence_streams()
        with pytest.raises(Silent):
            await anext(stream)
    await until(lambda: not lichess.outlets)
