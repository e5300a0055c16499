import pytest

from games.accounts import PlayerAccount, parse_account
from games.chesscom.client import user_games
from games.lichess.failures import NotFound, Rejected, Unreachable
from games.lichess.limiter import LocalLimiter
from tests.standin.chesscom import add_game

OPENING = ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann", ("Ann", "lichess")),
        ("https://lichess.org/@/Ann/all", ("Ann", "lichess")),
        (" Ann_2@Chess.com ", ("Ann_2", "chess.com")),
        ("https://www.chess.com/member/ann?tab=games", ("ann", "chess.com")),
        ("chess.com/de/member/ann/stats", ("ann", "chess.com")),
        ("ann@example.com", None),
        ("../ann@chess.com", None),
        ("games.pgn", None),
    ],
)
def test_accounts_as_people_write_them(text, expected):
    assert parse_account(text) == expected
    assert expected is None or parse_account(PlayerAccount(*expected).id) == expected


async def test_the_latest_games_come_from_as_few_months_as_needed(lichess):
    for plies, month in enumerate(("2025/09", "2026/10", "2026/10", "2026/12"), 2):
        add_game(lichess, "Ann", "Bob", OPENING[:plies], month=month)
    add_game(lichess, "Ann", "Bob", OPENING, rules="chess960")
    del add_game(lichess, "Ann", "Bob", OPENING)["pgn"]
    lichess.archives["ann"]["2026/11"] = []
    games = await user_games("ANN", 2, LocalLimiter(), "ann@example.org")
    assert [(len(game.moves), game.site, game.speed) for game in games] == [(n, "chess.com", "rapid") for n in (5, 4)]
    assert not lichess.seen("2025")
    assert all("contact: ann@example.org" in seen.headers["User-Agent"] for seen in lichess.requests)


async def test_a_redirect_is_followed_and_a_429_is_tried_again(lichess):
    add_game(lichess, "Ann", "Bob", OPENING)
    lichess.fail("anne/games/archives", 301, headers={"Location": "/pub/player/ann/games/archives"})
    lichess.fail("anne/games/2026", 429)
    lichess.fail("anne/games/2026", 301, headers={"Location": "/pub/player/ann/games/2026/12"})
    assert len(await user_games("Anne", 5, LocalLimiter())) == 1


@pytest.mark.parametrize(
    ("path", "status", "error", "words"),
    [
        ("archives", 404, NotFound, "chess.com has no player named Ann"),
        ("archives", 403, Rejected, "PLYPRINT_CHESSCOM_CONTACT"),
        ("archives", 200, Unreachable, "garbled"),
        ("2026", 200, Unreachable, "garbled"),
        ("2026", 502, Unreachable, "it answered 502"),
    ],
)
async def test_failures_name_their_cause(lichess, path, status, error, words):
    add_game(lichess, "Ann", "Bob", OPENING)
    lichess.fail(path, status, html=True)
    with pytest.raises(error, match=words):
        await user_games("Ann", 5, LocalLimiter())
