"""Chooses a move in a few milliseconds, with neither model nor engine."""

from random import Random

import chess

_VALUE = {None: 0, chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 0}


def fallback_move(board: chess.Board, rng: Random) -> chess.Move:
    """Return the move that wins most material after the best capture in reply, preferring the centre."""
    board = board.copy(stack=False)

    def worth(move: chess.Move) -> float:
        inwards = 0 if board.piece_type_at(move.from_square) == chess.KING else _inwards(move)
        board.push(move)
        stalemate = board.is_stalemate()
        board.pop()
        return material_gain(board, move) - 5 * stalemate + 0.1 * inwards + 0.3 * rng.random()

    return max(list(board.legal_moves), key=worth)


def material_gain(board: chess.Board, move: chess.Move) -> int:
    """Return the pawns that a move wins, less the most that one capture in reply wins after the recapture."""
    gain = _VALUE[board.piece_type_at(move.to_square)] + _VALUE[move.promotion]
    board.push(move)
    loss = max((_gain(board, reply) for reply in board.generate_legal_captures()), default=0)
    board.pop()
    return gain - max(loss, 0)


def _gain(board: chess.Board, capture: chess.Move) -> int:
    defended = board.is_attacked_by(not board.turn, capture.to_square)
    return _VALUE[board.piece_type_at(capture.to_square)] - defended * _VALUE[board.piece_type_at(capture.from_square)]


def _inwards(move: chess.Move) -> float:
    def off_centre(square: chess.Square) -> float:
        return max(abs(chess.square_file(square) - 3.5), abs(chess.square_rank(square) - 3.5))

    return off_centre(move.from_square) - off_centre(move.to_square)
