"""Small files of the kinds that people bring: classic games under made-up names. `ref-*` are the clean twins."""

from pathlib import Path

from games.formats.reader import read_games

CASES = Path(__file__).parent


def games_in(name):
    return list(read_games(CASES / (name if "." in name else f"{name}.pgn")))
