import io

from games.formats.reader import read_raw
from games.players import sides_of
from games.selection import select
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
