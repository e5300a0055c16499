"""The route that prepares one player for another, from the finished games behind their cards."""

import chess
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from extension_api.routes.cards import CardPath
from extension_api.routes.lines import WORKER_SECONDS
from extension_api.routes.people import CardId, owner_of, stored_card
from games.players import sides_of
from insight import calls
from insight.live.overlay import likely_moves
from insight.play.turn import PolicyRequest, Preference
from insight.repertoire.prepare import preparation
from insight.schema.profile import Profile
from insight.schema.repertoire import Guess, LikelyLine, Preparation

routes = Routes("People")

GUESSES = 2


class OwnCard(BaseModel):
    against: CardId = Field(description="An account, or the id of a kept card, whose openings the opponent will meet.")


@routes.get("/api/v1/profiles/{id}/preparation", costly=True)
async def get_preparation(call: RequestContext, path: CardPath, query: OwnCard) -> Preparation:
    """What a player is likely to play against another's openings, and where they go wrong.

    It is refused to someone in a running game, and to someone who has a correspondence game against that player.
    """
    theirs, mine = await stored_card(call, path.id), await stored_card(call, query.against)

    def prepare() -> tuple[Preparation, Preference]:
        own, known = sides_of(mine.games, mine.player), Profile.model_validate(theirs.profile)
        return preparation(own, sides_of(theirs.games, theirs.player), known.repertoire), Preference.of(theirs)

    found, mirror = await compute(prepare)
    for line in (*found.white.lines, *found.black.lines):
        if line.new_to == "them":
            line.guesses = await _guesses(call, line, mirror)
    await call.require(await owner_of(call, theirs))  # a game may have begun meanwhile
    return found


async def _guesses(call: RequestContext, line: LikelyLine, mirror: Preference) -> list[Guess]:
    """Return the mirror's likeliest moves at the end of the line, unless the gate holds that position back."""
    moves = tuple(line.moves.uci)
    if (await call.judge(await call.line(moves, first=len(moves), from_file=True))).level != "everything":
        return []
    request = PolicyRequest(moves=moves, rating=mirror.rating, style=mirror)
    probs = (await calls.POLICY(call.redis, request, WORKER_SECONDS)).odds
    return [Guess(san=it.san, p=round(it.p, 3)) for it in likely_moves(chess.Board(line.moves.fen), probs)[:GUESSES]]
