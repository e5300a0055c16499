"""The games that a benchmark plays."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chess
import numpy as np

from games.errors import UserError
from games.formats.reader import read_games
from games.game import Game, Player
from models.inference.predictor import Predictor

LONG_PLIES = 124  # enough to time the moves around move 60
LONG_GAMES = 6
FILE_GAMES = 300


@dataclass
class LoadBoard:
    """One board of the load, which replays its game in a loop."""

    game: Game
    ply: int

    def now(self) -> Game:
        return self.game.cut(self.ply)

    def advance(self) -> Game:
        self.ply = (self.ply + 1) % (len(self.game.moves) + 1)
        return self.now()


def load_boards(games: Sequence[Game], count: int) -> list[LoadBoard]:
    """Return `count` boards at random stages of these games, as on a busy site."""
    rng = random.Random(0)
    picks = rng.choices(games, weights=[len(game.moves) + 1 for game in games], k=count)
    return [
        LoadBoard(game.model_copy(update={"id": f"bench{number}", "finished": True}), rng.randint(0, len(game.moves)))
        for number, game in enumerate(picks)
    ]


def file_games(path: Path) -> list[Game]:
    games = list(islice((game for game in read_games(path) if isinstance(game, Game) and game.moves), FILE_GAMES))
    if not games:
        raise UserError(f"no game in {path} could be used")
    return games


def usual_lengths(long_games: Sequence[Game]) -> list[Game]:
    """Cut the games to 20 to 110 plies, for a mean of 65 as on Lichess."""
    return [game.cut(plies) for game in long_games for plies in range(20, 111, 10)]


def self_played(predictor: Predictor) -> list[Game]:
    """Return long blitz games in which each move is sampled from the model's policy."""
    return [_long_game(predictor, random.Random(seed)) for seed in range(LONG_GAMES)]


def distinct_games(predictor: Predictor, count: int, seed: int) -> list[Game]:
    """Return games of 20 to 110 plies, sampled from the model's policy all at once."""
    rng, moves = random.Random(seed), [list[str]() for _ in range(count)]
    playing = {number: rng.randint(20, 110) for number in range(count)}
    while playing:
        games = [Game.model_construct(moves=tuple(moves[number])) for number in playing]
        policies = predictor.probs_at(games, np.arange(len(games)), np.array([len(game.moves) for game in games]))
        for (number, plies), probs in zip(list(playing.items()), policies, strict=True):
            moves[number] += rng.choices(list(probs), list(probs.values())) if probs else []
            if not probs or len(moves[number]) == plies:
                del playing[number]
    return [Game(moves=tuple(each)) for each in moves]


def _long_game(predictor: Predictor, rng: random.Random) -> Game:
    players = Player(name="White", rating=1700), Player(name="Black", rating=1700)
    game = Game(white=players[0], black=players[1], base=300, speed="blitz", site="lichess")
    board = chess.Board()
    while len(game.moves) < LONG_PLIES:
        probs = predictor.next_probs(game)
        for _ in probs:  # a move that ends the game is taken back, and another is drawn
            [move] = rng.choices(list(probs), [p + 1e-9 for p in probs.values()])
            board.push_uci(move)
            if any(board.legal_moves):
                break
            board.pop()
            probs = {other: p for other, p in probs.items() if other != move}
        else:
            return _long_game(predictor, rng)
        clock = round(300 * 0.98 ** len(game.moves), 2)
        game = game.model_copy(update={"moves": (*game.moves, move), "clocks": (*game.clocks, clock)})
    return game
