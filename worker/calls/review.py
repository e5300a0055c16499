"""Has Stockfish check a game for somebody who is looking at it, a few positions in each call."""

import asyncio
import time
from weakref import WeakValueDictionary

from games.game import Game
from games.stockfish import NoStockfish
from insight.calls import GameReviewRequest
from insight.review.judge import review_ply
from insight.review.summary import summarise
from insight.schema.game import GameReview, ReviewedPly
from store import reviewed_plies
from worker.context import WorkerContext

SLICE_SECONDS = 0.4
NO_STOCKFISH = "This server has no Stockfish, so it says how likely each move is, but not how good."
NOT_SEARCHED = "Sign in with Lichess to have Stockfish check the moves."

_searching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def review(context: WorkerContext, request: GameReviewRequest) -> GameReview:
    """Return what is kept of the game, after searching the position in view or else the next that are missing."""
    game, first = request.game, request.first
    keys = reviewed_plies.keys_of(game, context.predictor.weights_id)
    entries = await reviewed_plies.load(context.redis, keys)
    wanted = [ply for ply in range(first, len(keys)) if not entries[ply]]
    in_view = [ply for ply in wanted if request.at in (ply, ply + 1)]
    missing = NOT_SEARCHED if wanted and not request.search else None
    started = time.monotonic()
    try:
        for ply in () if missing else in_view or wanted:
            entries[ply] = await _search(context, game, ply, keys[ply])
            if not in_view and time.monotonic() - started > SLICE_SECONDS:
                break
    except NoStockfish:
        missing = NO_STOCKFISH

    def reply() -> GameReview:
        whole = all(entries)
        plies = [ReviewedPly.model_validate_json(entry) for entry in entries[0 if whole else first :] if entry]
        return GameReview(
            plies=plies[first:] if whole else plies,
            pending=0 if missing else entries[first:].count(None),
            summary=summarise(game, plies) if whole else None,
            missing=missing,
        )

    return await context.compute(reply)


async def _search(context: WorkerContext, game: Game, ply: int, key: str) -> bytes:
    """Return one position's entry. All the viewers of a game ask at once, and only the first has it searched."""
    async with _searching.setdefault(key, asyncio.Lock()):
        (entry,) = await reviewed_plies.load(context.redis, [key])
        if not entry:
            entry = (await context.search(review_ply, context.predictor, game, ply)).model_dump_json().encode()
            await reviewed_plies.save(context.redis, key, entry)
        return entry
