import pytest

from tests.cases import games_in
from tests.games.formats.test_reader import MOVES, with_tags

GAME = "https://lichess.org/game/Ab3dEf7h"
BROADCAST = "https://lichess.org/broadcast/open/round-1/AbCd0000/EfGh0001"
STUDY = "https://lichess.org/study/AbCd0000/EfGh0001"


def test_todays_game_address():
    (game,) = games_in("lichess-game-address")
    assert (game.site, game.id, game.url) == ("lichess", "AbCd0000", "https://lichess.org/game/AbCd0000")
    assert game.finished


def test_an_export_of_a_running_game():
    assert [game.finished for game in games_in("lichess-game-running")] == [False]


@pytest.mark.parametrize(
    "tags",
    [
        {"Site": GAME, "WhiteFideId": "99000001"},
        {"Site": GAME, "Event": "Club", "TimeControl": "-"},
        {"Site": "https://lichess.org"},
        {"Site": "?", "Link": GAME},
        {"Site": "Oslo", "GameURL": BROADCAST},
        {"Site": "Chess.com", "Link": "https://www.chess.com/events/open/01/a-b"},
    ],
)
def test_a_relayed_or_online_game_without_a_result_is_running_whoever_rated_it(tags):
    assert not with_tags(f"{MOVES} *", Result="*", **tags).finished


@pytest.mark.parametrize(
    ("name", "site"),
    [("scale-fide-on-chesscom", "otb"), ("scale-lichess-home", "lichess"), ("scale-study", "unknown")],
)
def test_whose_ratings_the_cases_have(name, site):
    assert {game.site for game in games_in(name)} == {site}


@pytest.mark.parametrize(
    ("tags", "site"),
    [
        *(({"Site": place}, "lichess") for place in (GAME, "https://lichess.org/Ab3dEf7h", "lichess", "Lichess.org")),
        ({"Site": "https://lichess.org/tournament/Ab3dEf7h"}, "lichess"),
        ({"Site": "Online", "Event": "Rated blitz game"}, "lichess"),
        ({"Site": "Club night on Lichess"}, "lichess"),
        ({"Site": "?", "WhiteRatingDiff": "+6", "UTCTime": "18:40:56"}, "lichess"),
        ({"Site": "lichess.org INT"}, "unknown"),
        ({"Site": GAME, "White": "ilse_t", "WhiteFideId": "99000001"}, "unknown"),
        ({"Site": STUDY, "GameId": "Ab3dEf7h"}, "lichess"),
        ({"Site": "Chess.com", "White": "ilse_t"}, "chess.com"),
        ({"Site": "?", "Link": "https://www.chess.com/game/live/1"}, "chess.com"),
        *(({"Site": place}, "otb") for place in ("otb", "St. Louis USA", "Chessington ENG", "Corrientes", BROADCAST)),
        ({"Site": STUDY, "BlackFideId": "99000001"}, "otb"),
        ({"Site": "Oslo", "ChapterURL": STUDY}, "otb"),
        ({"Site": "chess.com INT", "WhiteFideId": "99000001"}, "otb"),
        ({"Site": "Chess.com", "Link": "https://www.chess.com/events/open/01/a-b"}, "otb"),
        ({"Site": GAME, "WhiteFideId": "0"}, "lichess"),
        ({"Site": "Chess.com", "White": "Tamm, Ilse"}, "unknown"),
        *(({"Site": place}, "unknown") for place in ("?", "chess24.com INT", "FICS freechess.org", STUDY)),
    ],
)
def test_whose_ratings(tags, site):
    assert with_tags(**tags).site == site


@pytest.mark.parametrize("name", ["imported-otb", "imported.ndjson"])
def test_games_imported_into_lichess(name):
    for game in games_in(name):
        assert (game.speed, game.site, game.finished) == (None, "unknown", True)
        assert ("Tamm, Ilse", 2350) in [(player.name, player.rating) for player in game.players]


def test_lichess_own_correspondence_is_no_import():
    game = with_tags(Site=GAME, Event="Rated correspondence game", White="ann", Black="bob", TimeControl="-")
    assert (game.site, game.speed) == ("lichess", "correspondence")


def test_a_chess_com_archive():
    games = games_in("chesscom-archive.json")
    assert (games[0].site, games[0].speed, games[0].white.name) == ("chess.com", "blitz", "ilse_t")
    assert len(games) == 2 and all(len(game.clocks) == len(game.moves) > 30 for game in games)
