"""Stockfish's value of every legal move at several shallow depths: what the engine head and a review's screening read.

People see what is shallow and miss what is deep, so how a value changes with depth says how hard a move is to find.
"""

from functools import cached_property
from pathlib import Path
from statistics import mean

import chess
from chess.engine import Limit

from games.engine.stockfish import MATE, EngineError, EngineLine, Stockfish

DEPTHS = (1, 2, 4, 6, 8)
ALL_MOVES = 256
TIMEOUT_SECONDS = 300  # a search at the lowest priority may wait long for a busy machine
_SEARCHES = (((1, 2, 4), ALL_MOVES), ((6,), 4), ((8,), 1))  # the depths that each search reports, and its lines

# An engine's scale is measured on level positions from which one pawn or knight is taken.
_LEVEL = (
    "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2Q1RK1 w - - 0 1",
    "2r2rk1/pp2bppp/2n1pn2/3p4/3P1B2/2N1PN2/PP3PPP/2R2RK1 w - - 0 1",
    "r1bq1rk1/2ppbppp/p1n2n2/1p2p3/4P3/1B3N2/PPPP1PPP/RNBQR1K1 w - - 0 1",
)
_TAKEN = (chess.A2, chess.B2, chess.G2, chess.H2, chess.A7, chess.G7, chess.H7, chess.F3, chess.F6)
_STANDARD_ODDS = 251  # their mean value to Stockfish 15.1, in centipawns

# By UCI move, the mover's value at each of DEPTHS, in standard centipawns. Every move has the first three. Only the
# best four have one at depth 6, and only the best at depth 8; the others have None.
MoveValues = dict[str, list[int | None]]


class ValueEngine(Stockfish):
    """A Stockfish whose `move_values` depend on the position alone, and not on the size of its version's pawn."""

    def __init__(self, program: Path, timeout: float = TIMEOUT_SECONDS) -> None:
        super().__init__(program, timeout, {"Threads": 1, "Hash": 1})  # a small table is quick to clear

    @cached_property
    def scale(self) -> float:
        """The standard centipawns in one of this engine's. Measuring it takes a few milliseconds."""
        values = []
        for fen in _LEVEL:
            for square in _TAKEN:
                board = chess.Board(fen)
                if board.remove_piece_at(square):
                    self.new_game()
                    values.append(abs(self.analyse(board.fen(), Limit(depth=4))[0].value))
        return round(_STANDARD_ODDS / max(mean(values), 1), 2)

    def standard(self, value: int) -> int:
        """Convert one of this engine's values to standard centipawns. Mates stay as they are."""
        return value if abs(value) > MATE - 300 else round(value * self.scale)

    def best_lines(self, position: str, depth: int, lines: int) -> list[EngineLine]:
        """Return the best lines from an EPD, best first. The table doubles with each ply past 12, like the search."""
        self.set_option("Hash", 2 ** min(max(depth - 12, 0), 8))
        self.new_game()
        found = self.analyse(f"{position} 0 1", Limit(depth=depth), lines=lines)
        self.set_option("Hash", 1)
        return [EngineLine(pv, self.standard(value)) for pv, value in found]

    def move_values(self, position: str) -> MoveValues:
        """Search a position, given as an EPD or a FEN, which must have a legal move. It takes 5 to 15 ms."""
        fen = " ".join([*position.split()[:4], "0 1"])
        self.new_game()
        reports = [(depths, self.iterations(fen, Limit(depth=depths[-1]), lines=n)) for depths, n in _SEARCHES]
        found: MoveValues = {}
        for depths, by_depth in reports:
            for depth in depths:
                if depth not in by_depth:
                    raise EngineError(f"{self.name} gave no ranked moves at depth {depth}. Is it Stockfish?")
                for pv, value in by_depth[depth]:
                    found.setdefault(pv[0], [None] * len(DEPTHS))[DEPTHS.index(depth)] = self.standard(value)
        return found
