import json

import pytest

from games.errors import UserError
from games.game import Game, Player
from tests.models.made_games import league, random_game, write_pgn
from tests.plyprint.test_training import plyprint


def identify(tmp_path, reference, query, *options):
    files = write_pgn(tmp_path / "reference.pgn", reference), write_pgn(tmp_path / "query.pgn", query)
    result = plyprint("identify", "--reference", files[0], "--query", files[1], "--json", *options)
    return {line["player"]: line["ranking"] for line in map(json.loads, result.stdout.splitlines())}


@pytest.mark.parametrize("skip", [0, 15])
def test_players_are_named_by_their_moves_not_their_names(tmp_path, skip):
    known, asked = league(["Ann", "Bob", "Cy"], 8, 70), league(["Cy", "x", "Ann"], 8, 70, seed=1)
    rankings = identify(tmp_path, known, asked, "--skip-moves", skip)
    assert {player: ranking[0] for player, ranking in rankings.items()} == {"Cy": "Ann", "x": "Bob", "Ann": "Cy"}
    assert all(sorted(ranking) == ["Ann", "Bob", "Cy"] for ranking in rankings.values())


def test_think_time_tells_apart_players_whose_moves_are_the_same(tmp_path):
    def games(name, seconds, first):
        clocks = tuple(600 - seconds * (ply // 2) for ply in range(50))
        return [
            random_game(seed, 50, white=Player(name=name), base=600, clocks=clocks) for seed in range(first, first + 4)
        ]

    rankings = identify(tmp_path, games("Quick", 1, 0) + games("Slow", 4, 0), games("a", 4, 9) + games("b", 1, 9))
    assert (rankings["a"][0], rankings["b"][0]) == ("Slow", "Quick")


@pytest.mark.parametrize("skip", [0, 7, 10, 15])
def test_merely_having_clocks_does_not_make_two_players_alike(tmp_path, skip):
    def timed(games, seconds):
        clocks = tuple(900 - seconds * (ply // 2) - ply * ply % 7 for ply in range(70))
        return [game.model_copy(update={"base": 900, "clocks": clocks[: len(game.moves)]}) for game in games]

    known = list(league(["Ann", "Bob"], 12, 70))
    asked = timed(league(["x"], 12, 70, seed=1), 7)
    assert identify(tmp_path, known[:12] + timed(known[12:], 14), asked, "--skip-moves", skip)["x"][0] == "Ann"


def test_nothing_is_ranked_without_moves_or_names(tmp_path):
    short = [Game(white=Player(name="x"), moves=["e2e4", "e7e5"])]
    assert identify(tmp_path, league(["Ann", "Bob"], 1), short, "--skip-moves", 5) == {"x": []}
    with pytest.raises(UserError, match="names a player"):
        identify(tmp_path, [Game(moves=["e2e4"])], short)
