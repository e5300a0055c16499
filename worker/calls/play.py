"""The worker's answers to the bot, the play page and the analysis board."""

from insight.live.overlay import describe
from insight.live.step import analyse
from insight.play.summary import GameSummary, SummaryRequest, read_side
from insight.play.turn import PolicyReply, PolicyRequest
from insight.schema import LineOverlay
from store.calls.messages import OverlayRequest
from worker.context import Handler, WorkerContext


async def bot_odds(context: WorkerContext, payload: bytes) -> PolicyReply:
    return PolicyReply(odds=await context.compute(PolicyRequest.model_validate_json(payload).odds, context.predictor))


async def bot_reading(context: WorkerContext, payload: bytes) -> GameSummary:
    request = SummaryRequest.model_validate_json(payload)

    def read() -> GameSummary:
        return read_side(request.game, request.colour, analyse(context.predictor, [request.game])[0])

    return await context.compute(read)


async def overlay(context: WorkerContext, payload: bytes) -> LineOverlay:
    request = OverlayRequest.model_validate_json(payload)

    def read() -> LineOverlay:
        records = analyse(context.predictor, [request.game])[0]
        return LineOverlay(first=request.first, plies=describe(request.game, records[request.first :], request.first))

    return await context.compute(read)


HANDLERS: dict[str, Handler] = {"bot_odds": bot_odds, "bot_reading": bot_reading, "overlay": overlay}
