"""Chooses a move as a person of some rating would: it samples the model's policy, and an engine may veto the result."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from random import Random
from typing import NamedTuple

import chess
import numpy as np
from chess.engine import Limit

from games.engine.stockfish import EngineLine
from insight.masters.book import book_moves
from insight.play.engine import TIMEOUT_SECONDS, AsyncEngine
from insight.play.fallback import fallback_move
from insight.play.turn import Policy, PolicyRequest

CLUB_RATING = 1200  # from here up, mate in one is never missed and a won ending never given away
WON, WON_ENDING = 400, 150  # centipawns; an engine's value for a won ending fades as the fifty moves run down
ENDING_PIECES, BARE_PIECES = 12, 7
MIN_P = 0.03  # min-p sampling, as a share of the top probability: the model's long tail is mostly its own error
MAX_VETOES = 4
MIN_CHECK_SECONDS = 0.1  # with less for a move, the network's odds go unchecked
# The longer without progress, the harder the engine looks.
TECHNIQUE_NODES, NODES_A_PLY = 40_000, 2000


class Skill(NamedTuple):
    temperature: float  # under 1, likely moves become likelier still
    vigilance: float  # the share of moves that the engine checks
    tolerance: float  # the most expected score that a checked move may lose
    depth: float
    patience: float  # plies without a capture or pawn move in a won ending, before the engine takes over

    @classmethod
    def at(cls, rating: int) -> "Skill":
        return cls(*(float(np.interp(rating, list(SKILLS), column)) for column in zip(*SKILLS.values(), strict=True)))


# Drawn as they are, the engine-checked odds err about as often as people do, in training games up to 2200. Masters see
# deeper than the values behind those odds, so from there the engine has more say.
SKILLS = {
    800: Skill(1.0, 0.0, 0.15, 4, 16),
    1800: Skill(1.0, 0.0, 0.10, 4, 10),
    2200: Skill(0.9, 0.3, 0.06, 6, 8),
    2400: Skill(0.65, 1.0, 0.045, 7, 7),
    2600: Skill(0.6, 1.0, 0.03, 8, 6),
}


class Choice(NamedTuple):
    move: chess.Move
    doubt: float  # 1 minus the top probability: 0 for a move that anyone would play at once
    p: float = 0


async def next_move(
    board: chess.Board,
    request: PolicyRequest,
    policy: Callable[[PolicyRequest], Awaitable[Policy | None]],
    engine: AsyncEngine,
    rng: Random,
    seconds: float = TIMEOUT_SECONDS,
    among: Collection[str] = (),
) -> Choice:
    """Play from a master's book while it lasts, and then from the odds that `policy` gives for the engine's values.

    The engine gets `seconds` in all. The move is one of `among`, if any of those is legal.
    """
    among = {move.uci() for move in board.legal_moves if move.uci() in among}

    def allowed(probs: Policy | None) -> Policy:
        return {uci: p for uci, p in (probs or {}).items() if not among or uci in among}

    master = request.style if isinstance(request.style, str) and not board.is_repetition(2) else None
    if master and (book := allowed(book_moves(master, board))):
        (uci,) = rng.choices(list(book), list(book.values()))
        return Choice(chess.Move.from_uci(uci), 1 - max(book.values()), book[uci])
    began = time.monotonic()
    # Valuing the moves clears the engine's hash table, which its technique builds on from move to move.
    grinding = board.occupied.bit_count() <= BARE_PIECES and board.halfmove_clock >= Skill.at(request.rating).patience
    if seconds >= MIN_CHECK_SECONDS and not grinding:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds / 2):
                request = request.model_copy(update={"values": await engine.values(board)})
    seconds -= time.monotonic() - began
    return await choose(board, allowed(await policy(request)), request.rating, engine, rng, seconds)


async def choose(
    board: chess.Board,
    probs: Policy | None,
    rating: int,
    engine: AsyncEngine,
    rng: Random,
    seconds: float | None = None,
) -> Choice:
    """Choose one of the moves in `probs`, or any legal move if there are none. The engine gets `seconds` at most."""
    board, skill = board.copy(), Skill.at(rating)
    given = {move: probs[move.uci()] for move in board.legal_moves if move.uci() in probs} if probs else {}
    moves = list(given or board.legal_moves)
    mates = [move for move in moves if _mates(board, move)]
    if len(moves) == 1 or (mates and (rating >= CLUB_RATING or not given)):
        forced = max(mates or moves, key=lambda move: given.get(move, 0))
        return Choice(forced, 0, given.get(forced, 0))
    move = None
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            if weights := given or await _engine_policy(board, rating, engine):
                move = _sample(weights, skill, rng)
                move = await _vetted(board, move, weights, rating, engine, rng)
    move = move or fallback_move(board, rng)
    return Choice(move, 1 - max(given.values(), default=0.5), given.get(move, 0))


async def _vetted(
    board: chess.Board,
    move: chess.Move,
    probs: dict[chess.Move, float],
    rating: int,
    engine: AsyncEngine,
    rng: Random,
) -> chess.Move:
    """Return the move, or another if the engine vetoes it."""
    skill, ending = Skill.at(rating), board.occupied.bit_count() <= ENDING_PIECES
    vigilant = rng.random() < skill.vigilance
    stalled = board.halfmove_clock >= skill.patience * (1 if ending else 2)
    if _mates(board, move) or not (vigilant or ending or stalled or _is_drawish(board, move)):
        return move
    limit, remaining = Limit(depth=round(skill.depth)), dict(probs)
    among = list(probs) if len(probs) < board.legal_moves.count() else None
    if not (lines := await engine.lines(board, limit, among=among)):
        return move
    best = lines[0]
    won = best.value >= (WON_ENDING if ending else WON)
    if won and stalled:
        technique = Limit(nodes=TECHNIQUE_NODES + NODES_A_PLY * board.halfmove_clock)
        return _first_move((await engine.lines(board, technique, among=among) or lines)[0])

    async def vetoed(move: chess.Move) -> bool:
        if won and _is_drawish(board, move):
            return True
        if not vigilant and not (won and ending and rating >= CLUB_RATING):
            return False
        found = await engine.lines(board, limit, among=[move])
        return bool(found) and _loses_too_much(best, found[0], skill.tolerance)

    for _ in range(MAX_VETOES):
        if move == _first_move(best) or not await vetoed(move):
            return move
        del remaining[move]
        move = _sample(remaining, skill, rng)
    return _first_move(best)


def _first_move(line: EngineLine) -> chess.Move:
    return chess.Move.from_uci(line.pv[0])


def _loses_too_much(best: EngineLine, line: EngineLine, tolerance: float) -> bool:
    """Compare expected scores, and also centipawns, because expected score saturates far ahead or behind."""
    return best.expected_score - line.expected_score > tolerance or min(best.value, 1200) - max(line.value, -1200) > 450


def _sample(probs: dict[chess.Move, float], skill: Skill, rng: Random) -> chess.Move:
    top = max(*probs.values(), 1e-30)
    weights = [(p / top) ** (1 / skill.temperature) if p >= MIN_P * top else 1e-12 for p in probs.values()]
    return rng.choices(list(probs), weights)[0]


async def _engine_policy(board: chess.Board, rating: int, engine: AsyncEngine) -> dict[chess.Move, float]:
    """Return unnormalised weights for a shallow search's best moves, for use when the model gives no policy."""
    lines = await engine.lines(board, Limit(depth=3), most=6)
    temperature_cp = float(np.interp(rating, (800, 1500, 2600), (250, 110, 30)))
    return {_first_move(line): math.exp(min(line.value - lines[0].value, 0) / temperature_cp) for line in lines}


def _mates(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    mates = board.is_checkmate()
    board.pop()
    return mates


def _is_drawish(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    drawish = board.is_stalemate() or board.is_repetition(2)
    board.pop()
    return drawish
