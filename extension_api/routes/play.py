"""Playing the bot on a page. The browser holds the game, so the server keeps nothing and needs no account."""

from collections.abc import AsyncIterator
from random import Random
from typing import Literal

import chess
from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.templating import render
from extension_api.routes.lines import MAX_PLIES, Moves, moves_of, play_out
from games.game import Game, Player, Result
from insight import calls
from insight.access import EVERYTHING, Access
from insight.calls import ProfileRequest
from insight.play.chooser import choose
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.engine import AsyncStockfish
from insight.play.pace import Clock
from insight.play.summary import SummaryRequest
from insight.play.turn import STRONGEST, USUAL, WEAKEST, PolicyRequest
from insight.profiles import compute_profile
from insight.style.gallery import Gallery, UnknownMaster

routes = Routes("Play")

ENGINE = web.AppKey("engine", AsyncStockfish)
MAX_EARLIER, MAX_EARLIER_PLIES = 20, 160
WORKER_SECONDS = 30
PACE = Clock(90, 90, 0)  # the page has no clock, and nobody wants to wait
GUEST = Player(name="Guest")
_ENDINGS = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient material",
}


class PlayRequest(BaseModel):
    moves: Moves = []
    colour: Literal["white", "black"] = Field("white", description="The person's side.")
    rating: int = Field(USUAL, ge=WEAKEST, le=STRONGEST, description="What the bot plays like.")

    @property
    def side(self) -> int:
        return int(self.colour == "black")


class MoveRequest(PlayRequest):
    master: str = Field("", max_length=100, description="Whose style the bot plays in, if anybody's.")


class Position(BaseModel):
    moves: list[str] = Field(description="With the bot's reply, if it was its turn.")
    san: list[str]
    fen: str
    check: bool
    legal: list[str] = Field(description="The person's moves; none once the game is over.")
    result: Result
    ending: str | None = Field(description="Why the game is over.")
    master: str | None = Field(description="The master's full name.")
    pause: float = Field(description="The seconds that a person might have taken over the reply.")


class CommentsRequest(PlayRequest):
    over: bool = Field(False, description="The person has resigned.")
    seed: str = Field("", max_length=64, description="The same seed gives the same wording.")
    earlier: list[PlayRequest] = Field([], max_length=MAX_EARLIER, description="The person's finished games.")


class Comments(BaseModel):
    greeting: str
    remarks: dict[int, str] = Field(description="By the person's move.")
    summary: list[str]


async def lifetime(app: web.Application) -> AsyncIterator[None]:
    """Keep the engine that checks the bot's moves for as long as the application runs."""
    async with AsyncStockfish() as app[ENGINE]:
        yield


@routes.get("/play", auth="none")
async def play_page(call: RequestContext) -> web.Response:
    limits = {"weakest": WEAKEST, "strongest": STRONGEST, "usual": USUAL, "most_earlier": MAX_EARLIER}
    return render(call, "play.html", masters=sorted(Gallery.load().names), remark_moves=REMARK_MOVES, **limits)


@routes.post("/api/v1/play/move")
async def play_move(call: RequestContext, body: MoveRequest) -> Position:
    """The position, after the bot's reply if it is its turn.

    It is refused to someone in a running game on Lichess, and for a position that follows from one.
    """
    _admit(call)
    board, pause = play_out(body.moves), 0.0
    await call.require(await call.line(moves_of(board), first=board.ply()))
    try:
        master = Gallery.load().find(body.master) if body.master.strip() else None
    except UnknownMaster as error:
        raise Problem(422, f"Style: {error}.") from None
    if board.ply() % 2 != body.side and not _ending(board):
        turn = PolicyRequest(moves=moves_of(board), rating=body.rating, style=master)
        probs = (await calls.POLICY(call.redis, turn, WORKER_SECONDS)).odds
        choice = await choose(board, probs, body.rating, call.request.app[ENGINE], Random(), WORKER_SECONDS)
        pause = PACE.pause(board.ply(), choice.doubt, Random())
        board.push(choice.move)
    ending, replay = _ending(board), chess.Board()
    return Position(
        moves=[move.uci() for move in board.move_stack],
        san=[replay.san_and_push(move) for move in board.move_stack],
        fen=board.fen(),
        check=board.is_check(),
        legal=[] if ending else [move.uci() for move in board.legal_moves],
        result=("0-1" if board.turn else "1-0") if board.is_checkmate() else "1/2-1/2" if ending else "*",
        ending=ending,
        master=master,
        pause=round(pause, 2),
    )


@routes.post("/api/v1/play/comments", costly=True, auth="none")
async def play_comments(call: RequestContext, body: CommentsRequest) -> Comments:
    """All that the bot has to say of a game so far, as it would in its chat on Lichess.

    It is refused to someone in a running game on Lichess, and for a position that follows from one. Nothing is stored.
    """
    await call.identify()
    _admit(call)
    board = play_out(body.moves)
    over = body.over or _ending(board) is not None
    # Only the summary names moves and their odds, and it may do so for any position of the game.
    ends = [play_out(it.moves).fen() for it in body.earlier]
    await call.require(await call.line(moves_of(board), first=0 if over else board.ply(), fens=ends))
    earlier = [_game(it, finished=True) for it in body.earlier if len(it.moves) > it.side]
    # The start of a long game says enough, and keeps the work in bounds.
    earlier = [game.model_copy(update={"moves": game.moves[:MAX_EARLIER_PLIES]}) for game in earlier]
    past = await compute_profile(call.redis, ProfileRequest(player=GUEST.name, games=earlier)) if earlier else None
    request = SummaryRequest(game=_game(body, finished=over), colour=body.side)
    summary = await calls.SUMMARY(call.redis, request, WORKER_SECONDS)
    commentator, playing = Commentator(body.seed, body.side, None, past, rated=False), Access("own", colour=body.side)
    remarks = {move: commentator.remark(move, summary, playing) for move in REMARK_MOVES if move in summary.checkpoints}
    return Comments(
        greeting=commentator.greeting(playing),
        remarks={move: remark for move, remark in remarks.items() if remark},
        summary=commentator.summary(summary, EVERYTHING) if over else [],
    )


def _admit(call: RequestContext) -> None:
    """Require sign-in unless the operator has opened the page, since a logged-out player could ask it for moves."""
    if not call.settings.open_play:
        call.require_sign_in()


def _ending(board: chess.Board) -> str | None:
    """Return why the game is over, or None if it is not."""
    if (outcome := board.outcome()) and outcome.termination in _ENDINGS:
        return _ENDINGS[outcome.termination]
    if board.is_repetition(3):
        return "repetition"
    return "the fifty-move rule" if board.is_fifty_moves() else "length" if board.ply() >= MAX_PLIES else None


def _game(played: PlayRequest, *, finished: bool) -> Game:
    moves = moves_of(play_out(played.moves))
    bot = Player(rating=played.rating)
    white, black = (bot, GUEST) if played.side else (GUEST, bot)
    return Game(white=white, black=black, moves=moves, site="lichess", finished=finished)
