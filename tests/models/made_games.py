"""Games made up for tests."""

import random

import chess
from hypothesis import strategies as st

from games.game import Game, Player


def random_game(seed, plies, *, liking=None, start=(), **fields):
    """Random legal moves. `liking` maps a colour to the kind of piece that its player prefers to move."""
    rng, board = random.Random(seed), chess.Board()
    for uci in start:
        board.push_uci(uci)
    while board.ply() < plies and (moves := list(board.legal_moves)):
        liked = (liking or {}).get(board.ply() % 2)
        special = [board.is_castling(move) or board.is_en_passant(move) for move in moves]
        weights = [1 + 12 * (board.piece_type_at(move.from_square) == liked) for move in moves]
        board.push(rng.choices(moves, [weight + 30 * rare for weight, rare in zip(weights, special, strict=True)])[0])
    return Game(moves=[move.uci() for move in board.move_stack], **fields)


def games(most=120):
    return st.builds(random_game, st.integers(0, 10**6), st.integers(0, most))


def league(names, each, plies=44, seed=0, **fields):
    """Each player meets nobody in particular, with both colours, and has a favourite kind of piece."""
    for player, name in enumerate(names):
        for number in range(each):
            colour, who = number % 2, Player(name=name, rating=1200 + 37 * player)
            side = {"black" if colour else "white": who}
            yield random_game(f"{seed}{name}{number}", plies, liking={colour: 1 + player % 6}, **side, **fields)


def write_pgn(path, games):
    with path.open("w") as file:
        for game in games:
            board = chess.Board()
            site = game.site if game.site != "unknown" else "lichess"
            tags = {"Event": "?", "Site": site, "White": game.white.name, "Black": game.black.name, "Result": "1-0"}
            tags |= {f"{tag}Elo": p.rating for tag, p in zip(("White", "Black"), game.players, strict=True) if p.rating}
            tags |= {"TimeControl": f"{game.base:.0f}+0"} if game.base else {}
            words = [board.san_and_push(chess.Move.from_uci(uci)) for uci in game.moves]
            for ply, clock in enumerate(game.clocks):
                words[ply] += f" {{[%clk 0:{clock // 60:02.0f}:{clock % 60:02.0f}]}}"
            print(
                *(f'[{tag} "{value}"]' for tag, value in tags.items()),
                "",
                " ".join(words) + " 1-0\n",
                sep="\n",
                file=file,
            )
    return path
