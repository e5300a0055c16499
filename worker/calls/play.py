"""The worker's answers to the bot, the play page and the analysis board."""

from insight.calls import OverlayRequest
from insight.live.overlay import describe
from insight.live.step import analyse
from insight.play.summary import GameSummary, SummaryRequest, summarise_side
from insight.play.turn import PolicyReply, PolicyRequest
from insight.schema.game import LineOverlay
from worker.context import WorkerContext


async def policy(context: WorkerContext, request: PolicyRequest) -> PolicyReply:
    return PolicyReply(odds=await context.compute(request.probs, context.predictor))


async def summary(context: WorkerContext, request: SummaryRequest) -> GameSummary:
    def read() -> GameSummary:
        return summarise_side(request.game, request.colour, analyse(context.predictor, [request.game])[0])

    return await context.compute(read)


async def overlay(context: WorkerContext, request: OverlayRequest) -> LineOverlay:
    def read() -> LineOverlay:
        records = analyse(context.predictor, [request.game])[0]
        return LineOverlay(first=request.first, plies=describe(request.game, records[request.first :], request.first))

    return await context.compute(read)
