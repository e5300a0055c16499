"""Compares the bot's errors with people's, in the same positions and at the same rating and clock."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import chess
from chess.engine import Limit

from games.engine.stockfish import EngineLine
from games.errors import UserError
from games.formats.reader import RawGame, check_moves, read_raw
from games.game import UNKNOWN, Game
from insight.play.engine import AsyncStockfish
from plyprint.evaluation.bot.player import OfflineBot

RATINGS, WIDTH = (1000, 1400, 1800, 2200), 200
FIRST_PLY, MIN_CLOCK = 10, 30
GAMES_EACH, ONE_MOVE_IN = 6, 8  # so that no player and no game weighs much
JUDGE = Limit(depth=9)
BLUNDER = 0.15  # of the expected score, as Lichess marks them
PIECE = 200  # centipawns


class MoveError(NamedTuple):
    blunder: bool
    hangs_piece: bool  # a blunder, which the capture of a piece punishes at once
    loss: float


def sample(files: Sequence[Path], count: int, rng: Random) -> dict[int, list[tuple[Game, int]]]:
    """Return up to `count` (game, ply) pairs for each rating, from Lichess games slower than bullet."""
    raws = [raw for file in files for raw in read_raw(file) if isinstance(raw, RawGame)]
    raws = [raw for raw in raws if raw.game.site == "lichess" and raw.game.speed not in ("ultraBullet", "bullet")]
    sides = [(raw, colour) for raw in raws for colour in (0, 1)]
    found: dict[int, list[tuple[Game, int]]] = {rating: [] for rating in RATINGS}
    used: Counter[str] = Counter()
    for raw, colour in rng.sample(sides, len(sides)):
        player = raw.game.players[colour]
        band = next((found[it] for it in RATINGS if -WIDTH <= (player.rating or 0) - it < WIDTH), None)
        if band is None or len(band) >= count or player.title == "BOT" or used[player.name] >= GAMES_EACH:
            continue
        if isinstance(game := check_moves(raw), Game):
            used[player.name] += player.name != UNKNOWN
            plies = range(FIRST_PLY + colour, len(game.moves), 2)
            unhurried = (ply for ply in plies if (clock := game.clock_before(ply)) is None or clock >= MIN_CLOCK)
            band += [(game, ply) for ply in unhurried if rng.randrange(ONE_MOVE_IN) == 0]
    if not any(found.values()):
        raise UserError("These files have no Lichess games, slower than bullet, of players rated 800 to 2400.")
    return {rating: positions[:count] for rating, positions in found.items() if positions}


async def compare(game: Game, ply: int, player: OfflineBot, judge: AsyncStockfish) -> tuple[MoveError, MoveError]:
    """Return the person's error and the bot's."""
    board = chess.Board()
    for uci in game.moves[:ply]:
        board.push_uci(uci)
    times = {"base": game.base, "increment": game.increment, "clock": game.clock_before(ply) or game.base}
    known = {name: seconds for name, seconds in times.items() if seconds is not None}
    theirs = game.moves[ply]
    ours = (await player.move(board, game.players[ply % 2].rating or 0, **known)).uci()
    (best,) = await judge.lines(board, JUDGE)
    lines = {best.pv[0]: best}
    for move in player.rng.sample([theirs, ours], 2):  # the later search gains from the earlier
        if move not in lines:
            (lines[move],) = await judge.lines(board, JUDGE, among=[chess.Move.from_uci(move)])
    return _error(board, best, lines[theirs]), _error(board, best, lines[ours])


def _error(board: chess.Board, best: EngineLine, line: EngineLine) -> MoveError:
    loss, after = max(best.expected_score - line.expected_score, 0), board.copy(stack=False)
    after.push_uci(line.pv[0])
    taken = after.piece_type_at(chess.parse_square(line.pv[1][2:4])) if len(line.pv) > 1 else None
    hangs = taken not in (None, chess.PAWN) and best.value - line.value >= PIECE
    return MoveError(loss >= BLUNDER, loss >= BLUNDER and hangs, loss)
