"""The games that a benchmark plays."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chess

from games.formats.reader import read_games
from games.game import Game, Player
from models.inference.predictor import Predictor

LONG_PLIES = 124  # enough to time the moves around move 60
LONG_GAMES = 6
FILE_GAMES = 300


@dataclass
class LoadBoard:
    """One board of the load. When its game is over, the game starts again."""

    game: Game
    ply: int

    def now(self) -> Game:
        return self.game.cut(self.ply)

    def advance(self) -> Game:
        self.ply = (self.ply + 1) % (len(self.game.moves) + 1)
        return self.now()


def tables(games: Sequence[Game], count: int) -> list[LoadBoard]:
    """Boards at every stage of these games, as on a busy site."""
    chance = random.Random(0)
    picks = chance.choices(games, weights=[len(game.moves) + 1 for game in games], k=count)
    return [
        LoadBoard(
            game.model_copy(update={"id": f"bench{number}", "finished": True}), chance.randint(0, len(game.moves))
        )
        for number, game in enumerate(picks)
    ]


def file_games(path: Path) -> list[Game]:
    games = list(islice((game for game in read_games(path) if isinstance(game, Game) and game.moves), FILE_GAMES))
    if not games:
        raise ValueError(f"no game in {path} could be used")
    return games


def usual_lengths(long_games: Sequence[Game]) -> list[Game]:
    """Games of 20 to 110 plies: the mean, 65, is Lichess's."""
    return [game.cut(plies) for game in long_games for plies in range(20, 111, 10)]


def self_played(predictor: Predictor) -> list[Game]:
    """Long blitz games in which each move is drawn from the model's own odds."""
    return [_long_game(predictor, random.Random(seed)) for seed in range(LONG_GAMES)]


def _long_game(predictor: Predictor, chance: random.Random) -> Game:
    players = Player(name="White", rating=1700), Player(name="Black", rating=1700)
    game = Game(white=players[0], black=players[1], base=300, speed="blitz", site="lichess")
    board = chess.Board()
    while len(game.moves) < LONG_PLIES:
        odds = predictor.next_odds(game)
        for _ in odds:  # a move that ends the game is taken back, and another is drawn
            [move] = chance.choices(list(odds), [p + 1e-9 for p in odds.values()])
            board.push_uci(move)
            if any(board.legal_moves):
                break
            board.pop()
            odds = {other: p for other, p in odds.items() if other != move}
        else:
            return _long_game(predictor, chance)
        clock = round(300 * 0.98 ** len(game.moves), 2)
        game = game.model_copy(update={"moves": (*game.moves, move), "clocks": (*game.clocks, clock)})
    return game
