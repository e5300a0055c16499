"""The worker's answers to the bot and the play page."""

from insight.live.step import analyse
from insight.play.summary import GameSummary, SummaryRequest, read_side
from insight.play.turn import PolicyReply, PolicyRequest
from worker.context import Handler, WorkerContext


async def bot_odds(context: WorkerContext, payload: bytes) -> PolicyReply:
    return PolicyReply(odds=await context.compute(PolicyRequest.model_validate_json(payload).odds, context.predictor))


async def bot_reading(context: WorkerContext, payload: bytes) -> GameSummary:
    request = SummaryRequest.model_validate_json(payload)

    def read() -> GameSummary:
        return read_side(request.game, request.colour, analyse(context.predictor, [request.game])[0])

    return await context.compute(read)


HANDLERS: dict[str, Handler] = {"bot_odds": bot_odds, "bot_reading": bot_reading}
