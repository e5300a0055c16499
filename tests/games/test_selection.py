import io

import pytest

from games.formats.reader import read_raw
from games.players import UnknownPlayer, sides_of
from games.selection import select, select_from_all
from tests.cases import CASES


def selected(text, name=None, max_games=None):
    return select(lambda: read_raw(io.BytesIO(text.encode())), name, max_games)


def test_a_players_games_under_every_spelling_and_each_once():
    text = (CASES / "name-split-forms.pgn").read_text()
    found = selected(text.replace(" 23. Be7#", "") + "\n" + text, "ilse tamm")
    assert (found.player, list(found.sides)) == ("Tamm, Ilse", [7, 2, 3, 4, 5, 6])
    assert [item.number for item in found.skipped] == [1, 8, 9, 10, 11, 12]
    assert "Tamm,I" in found.notes[0]
    assert len(sides_of([side.game for side in found.sides.values()], found.player)) == 6
    assert list(selected(text + "\n" + text, max_games=2).sides) == [6, 5]


def test_a_short_game_may_be_played_twice():
    game = '[White "Ann"]\n[Black "Bob"]\n[Round "{}"]\n\n1. e4 e5 1/2-1/2\n\n'
    assert list(selected("".join(map(game.format, (1, 2, 2)))).sides) == [1, 2]


def export(*pairings):
    game = '[White "{}"]\n[Black "{}"]\n[Date "2020.01.{:02}"]\n\n1. e4 e5 1-0\n\n'
    return "".join(game.format(*pairing) for pairing in pairings).encode()


def from_all(files, *names, max_games=None):
    named = [(f"{n}.pgn", lambda text=text: read_raw(io.BytesIO(text))) for n, text in enumerate(files, 1)]
    return select_from_all(named, names, max_games)


def test_exports_from_two_sites_make_one_player():
    files = export(("Ann", "Bob", 1), ("Cy", "Ann", 4)), export(("Bob", "annie", 2), ("annie", "Di", 3))
    for names in ((), ("annie", "ann")):
        found = from_all(files, *names)
        assert [(n, side.player.name, side.colour) for n, side in found.sides.items()] == [
            (2, "Ann", 1),
            (4, "Ann", 0),
            (3, "Ann", 1),
            (1, "Ann", 0),
        ]
        assert found.notes == ["Taken as one player: Ann; annie."]
    assert list(from_all(files, max_games=2).sides) == [2, 4]
    assert list(from_all(files, "Bob").sides) == [3, 1]
    with pytest.raises(UnknownPlayer, match=r"2\.pgn: no player is named 'Cy'"):
        from_all(files, "Cy")


def test_files_of_one_game_each_give_the_player_whom_they_share():
    files = [export(("Bob", "Ann", 1)), export(("Cy", "Ann", 2)), export(("Cy", "Ann", 2))]
    found = from_all(files)
    assert (found.player, len(found.sides), len(found.skipped)) == ("Ann", 2, 1)
    with pytest.raises(UnknownPlayer, match="name the player"):
        from_all([files[0], export(("Cy", "Di", 1))])
