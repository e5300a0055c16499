"""The worker's answers to the bot and the play page."""

from insight.live.step import analyse
from insight.play.summary import Reading, ReadingRequest, read_side
from insight.play.turn import Turn, TurnOdds
from worker.context import Context, Handler


async def bot_odds(context: Context, payload: bytes) -> TurnOdds:
    return TurnOdds(odds=await context.compute(Turn.model_validate_json(payload).odds, context.predictor))


async def bot_reading(context: Context, payload: bytes) -> Reading:
    request = ReadingRequest.model_validate_json(payload)

    def read() -> Reading:
        return read_side(request.game, request.colour, analyse(context.predictor, [request.game])[0])

    return await context.compute(read)


HANDLERS: dict[str, Handler] = {"bot_odds": bot_odds, "bot_reading": bot_reading}
