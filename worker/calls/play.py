"""The worker's answers to the bot, the play page and the analysis board."""

import asyncio
from contextlib import suppress
from random import Random

import chess

from games.engine.stockfish import EngineError
from games.game import Side
from games.scheduling import with_checkpoints
from insight.calls import GameReviewRequest, OverlayRequest
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.play.chooser import next_move
from insight.play.engine import AsyncEngine
from insight.play.summary import CheckedGame, GameSummary, SummaryRequest, checked_game, summarise_side
from insight.play.turn import MoveReply, Policy, PolicyReply, PolicyRequest
from insight.schema.game import LineOverlay
from worker.calls.review import review
from worker.context import WorkerContext

ENGINE_SECONDS = 5  # for a move
REVIEW_SECONDS = 20


async def policy(context: WorkerContext, request: PolicyRequest) -> PolicyReply:
    return PolicyReply(odds=await context.compute(request.probs, context.predictor))


async def move(context: WorkerContext, request: PolicyRequest) -> MoveReply:
    """Choose a move as the bot does. The caller has checked that the moves are legal, and that there is another."""

    def replay() -> chess.Board:
        board = chess.Board(request.fen or chess.STARTING_FEN)
        for uci in with_checkpoints(request.moves):
            board.push(chess.Move.from_uci(uci))
        return board

    async def probs(checked: PolicyRequest) -> Policy:
        return (await policy(context, checked)).odds

    board = await context.compute(replay)
    choice = await next_move(board, request, probs, AsyncEngine(context.search), Random(), ENGINE_SECONDS)
    return MoveReply(uci=choice.move.uci(), doubt=choice.doubt)


async def summary(context: WorkerContext, request: SummaryRequest) -> GameSummary:
    side = Side(request.game, request.colour)
    found = await context.compute(
        lambda: summarise_side(side, analyse(context.predictor, [request.game])[0], request.prior)
    )
    if request.review and found.findings:
        with suppress(TimeoutError, EngineError):  # the summary then does without
            async with asyncio.timeout(REVIEW_SECONDS):
                found.findings.checked = await _checked(context, side)
    return found


async def _checked(context: WorkerContext, side: Side) -> CheckedGame | None:
    while (found := await review(context, GameReviewRequest(game=side.game, first=0))).pending:
        pass
    return checked_game(side, found.plies, found.summary) if found.summary else None


async def overlay(context: WorkerContext, request: OverlayRequest) -> LineOverlay:
    def read() -> LineOverlay:
        records = analyse(context.predictor, [request.game])[0]
        return LineOverlay(first=request.first, plies=describe(request.game, records[request.first :], request.first))

    return await context.compute(read)
