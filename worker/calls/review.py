"""Has Stockfish check a game for somebody who is looking at it, a few positions in each call."""

import asyncio
from weakref import WeakValueDictionary

from games.engine.stockfish import NoStockfish
from games.game import Game
from insight.calls import GameReviewRequest
from insight.review.judge import RUN, review_plies
from insight.review.summary import summarise
from insight.schema.game import GameReview, ReviewedPly
from store import reviewed_plies
from store.connection import unless_full
from worker.context import WorkerContext

NO_STOCKFISH = "This server has no Stockfish, so it says how likely each move is, but not how good."
NOT_SEARCHED = "Sign in with Lichess to have Stockfish check the moves."

_searching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def review(context: WorkerContext, request: GameReviewRequest) -> GameReview:
    """Return what is kept of the game, after searching the position in view or else the next that are missing."""
    game, first = request.game, request.first
    keys = reviewed_plies.keys_of(game, context.predictor.weights_id)
    entries = await reviewed_plies.load(context.redis, keys)
    wanted = [ply for ply in range(first, len(keys)) if not entries[ply]]
    missing = NOT_SEARCHED if wanted and not request.search else None
    if wanted and not missing:
        wanted = [ply for ply in wanted if request.at in (ply, ply + 1)] or wanted
        run = slice(wanted[0], wanted[0] + sum(ply == wanted[0] + n for n, ply in enumerate(wanted[:RUN])))
        try:
            entries[run] = await _search(context, game, range(len(keys))[run], keys[run])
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


async def _search(context: WorkerContext, game: Game, plies: range, keys: list[str]) -> list[bytes | None]:
    """Return the entries of successive positions. Of viewers who ask at once, only the first has them searched."""
    async with _searching.setdefault(keys[0], asyncio.Lock()):
        entries = await reviewed_plies.load(context.redis, keys)
        if not entries[0]:
            found = await context.search(review_plies, context.predictor, game, plies)
            made = [ply.model_dump_json().encode() for ply in found]
            with unless_full():
                await reviewed_plies.save(context.redis, keys, made)
            entries[:] = made
        return entries
