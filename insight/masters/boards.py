"""Replays games into plain arrays of squares. It needs nothing compiled, so that the API and the bot can call it."""

import zlib
from collections.abc import Iterable, Sequence

import chess
import numpy as np

from models.features.game_arrays import Array
from models.features.move_codes import CODE

PAWN, KING, BLACK = chess.PAWN, chess.KING, 6  # a square holds 0, a White piece's type, or a Black one's plus BLACK
_FLIPPED = np.arange(64) ^ 56
_SWAPPED = np.array([0, *range(7, 13), *range(1, 7)], np.uint8)


def squares_of(board: chess.BaseBoard) -> bytes:
    pieces = map(board.piece_at, chess.SQUARES)
    return bytes(piece.piece_type + BLACK * (piece.color == chess.BLACK) if piece else 0 for piece in pieces)


def board_of(squares: Array, ply: int) -> chess.Board:
    """Return the position after `ply` plies. A king and a rook that stand at home may castle."""
    board = chess.Board(None)
    for square, piece in enumerate(squares.tolist()):
        if piece:
            board.set_piece_at(square, chess.Piece.from_symbol("PNBRQKpnbrqk"[piece - 1]))
    board.turn, board.fullmove_number, board.castling_rights = ply % 2 == 0, ply // 2 + 1, chess.BB_CORNERS
    board.castling_rights = board.clean_castling_rights()
    return board


_START = squares_of(chess.Board())


def codes_of(moves: Iterable[str]) -> list[int]:
    return [CODE[move] for move in moves]


def replay(moves: Sequence[int]) -> list[bytes]:
    """Return the 64 squares at the start and after each of these move codes, which must be legal."""
    board, boards = bytearray(_START), [_START]
    for move in moves:
        source, target, promotion = move & 63, move >> 6 & 63, move >> 12
        piece = board[source]
        if piece % BLACK == PAWN and (source - target) % 8 and not board[target]:  # en passant
            board[source & 56 | target & 7] = 0
        elif piece % BLACK == KING % BLACK and abs(source - target) == 2:
            corner = source + 3 if target > source else source - 4
            board[(source + target) // 2], board[corner] = board[corner], 0
        board[source], board[target] = 0, piece + promotion
        boards.append(bytes(board))
    return boards


def position_key(squares: bytes, colour: int) -> int:
    """Hash a position, with `colour` to move, to 32 bits."""
    return zlib.crc32(squares, colour)


def as_white(boards: Array, colours: Array) -> Array:
    """Mirror the boards [n, ..., 64] whose colour is Black, so that the player has the White pieces in all."""
    boards, black = boards.copy(), colours == 1
    boards[black] = _SWAPPED[boards[black][..., _FLIPPED]]
    return boards
