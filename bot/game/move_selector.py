"""Chooses the bot's moves, from the worker's move probabilities if they come in time."""

import logging
import time
from random import Random

import chess
from chess.engine import Limit
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot import metrics
from insight import calls
from insight.play.chooser import Choice, next_move
from insight.play.engine import AsyncStockfish
from insight.play.pace import Clock
from insight.play.turn import Policy, PolicyRequest
from store.calls.client import NoAnswer, Refused

FAIR_WAIT = 0.5  # a worker that misses a shorter deadline may be only busy
REST_SECONDS = 3
DRAW_PLIES = 60
LEVEL, WORSE = 40, -200  # centipawns

log = logging.getLogger(__name__)


class MoveSelector:
    """All games share one selector, so that only one of them at a time waits on a worker that is down."""

    def __init__(self, redis: Redis, engine: AsyncStockfish) -> None:
        self._redis, self._engine, self._rng = redis, engine, Random()
        self._down_until: float | None = None

    async def choose(self, board: chess.Board, request: PolicyRequest, clock: Clock) -> Choice:
        async def policy(checked: PolicyRequest) -> Policy | None:
            probs = await self._probs(checked, clock.patience)
            metrics.MOVES.labels("worker" if probs else "fallback").inc()
            return probs

        return await next_move(board.copy(), request, policy, self._engine, self._rng, clock.patience)

    async def takes_draw(self, board: chess.Board, colour: int) -> bool:
        """Return True if `colour` is clearly worse, or no better in a long game."""
        lines = await self._engine.lines(board, Limit(depth=8))
        value = lines[0].value * (1 if board.ply() % 2 == colour else -1) if lines else 0
        return value <= (LEVEL if board.ply() >= DRAW_PLIES else WORSE)

    async def _probs(self, request: PolicyRequest, seconds: float) -> Policy | None:
        if self._down_until is not None:
            if time.monotonic() < self._down_until:
                return None
            self._down_until = time.monotonic() + seconds  # this move is the one that tries again
        try:
            answer = await calls.POLICY(self._redis, request, round(seconds, 3), urgent=True)
        except (NoAnswer, Refused, RedisError) as error:
            if seconds >= FAIR_WAIT:
                if self._down_until is None:
                    log.warning("Playing without the move model until it answers again. %s", error)
                self._down_until = time.monotonic() + REST_SECONDS
            return None
        if self._down_until is not None:
            log.info("The move model is back.")
        self._down_until = None
        return answer.odds
