"""Playing the bot on a page. The browser holds the game, so the server keeps nothing and needs no account."""

from random import Random
from typing import Literal

import chess
from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from extension_api.http.templating import render
from extension_api.routes.lines import MAX_PLIES, Moves, moves_of, play_out
from extension_api.routes.people import CardId, kept_profile, owner_of
from games.game import Game, Player, Result
from games.scheduling import with_checkpoints
from insight import calls
from insight.access import EVERYTHING, Access
from insight.calls import ProfileRequest
from insight.play.comments import REMARK_MOVES, Commentator
from insight.play.pace import Clock
from insight.play.summary import SummaryRequest
from insight.play.turn import STRONGEST, USUAL, WEAKEST, PolicyRequest, Preference
from insight.profiles import compute_profile
from insight.schema.game import Label, ReviewSummary
from insight.style.gallery import Gallery, UnknownMaster

routes = Routes("Play")

MAX_EARLIER, MAX_EARLIER_PLIES = 20, 160
WORKER_SECONDS = 30
PACE = Clock(90, 90, 0)  # the page has no clock, and nobody wants to wait
GUEST = Player(name="Guest")
_ENDINGS = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient material",
}


class PlayedMoves(BaseModel):
    moves: Moves = []
    colour: Literal["white", "black"] = Field("white", description="The person's side.")

    @property
    def side(self) -> int:
        return int(self.colour == "black")


class PlayRequest(PlayedMoves):
    rating: int = Field(USUAL, ge=WEAKEST, le=STRONGEST, description="What the bot plays like.")


class MoveRequest(PlayedMoves):
    rating: int | None = Field(
        None, ge=WEAKEST, le=STRONGEST, description=f"What the bot plays like. By default {USUAL}, or a mirror's own."
    )
    master: str = Field("", max_length=100, description="Whose style the bot plays in, if anybody's.")
    mirror: CardId | None = Field(
        None,
        description="In place of `master`: the id of a card that the server holds. The bot plays its player's openings "
        "and in their style. `rating` is then on the scale of their games.",
    )


class Position(BaseModel):
    moves: list[str] = Field(description="With the bot's reply, if it was its turn.")
    san: list[str]
    fen: str
    check: bool
    legal: list[str] = Field(description="The person's moves; none once the game is over.")
    result: Result
    ending: str | None = Field(description="Why the game is over.")
    master: str | None = Field(description="The master's full name.")
    mirror: str | None = Field(description="The name of the player whose mirror the bot is.")
    rating: int = Field(description="What the bot plays like.")
    pause: float = Field(description="The seconds that a person might have taken over the reply.")


class CommentsRequest(PlayRequest):
    over: bool = Field(False, description="The person has resigned.")
    seed: str = Field("", max_length=64, description="The same seed gives the same wording.")
    earlier: list[PlayRequest] = Field([], max_length=MAX_EARLIER, description="The person's finished games.")


class Comments(BaseModel):
    greeting: str
    remarks: dict[int, str] = Field(description="By the person's move.")
    summary: list[str]
    labels: dict[int, Label] = Field(description="Of a finished game's errors and brilliancies, by ply from 0.")
    review: ReviewSummary | None = Field(description="Of a finished game, if the server has Stockfish.")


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
    board, pause = await compute(play_out, body.moves), 0.0
    await call.require(await call.line(moves_of(board), first=board.ply()))
    style, master, mirror = await _style(call, body)
    rating = body.rating or (style.rating if isinstance(style, Preference) else USUAL)
    if board.ply() % 2 != body.side and not await compute(_ending, board):
        turn = PolicyRequest(moves=moves_of(board), rating=rating, style=style)
        choice = await calls.MOVE(call.redis, turn, WORKER_SECONDS)
        pause = PACE.pause(board.ply(), choice.doubt, Random())
        board.push_uci(choice.uci)

    def position() -> Position:
        ending, replay = _ending(board), chess.Board()
        return Position(
            moves=[move.uci() for move in board.move_stack],
            san=[replay.san_and_push(move) for move in with_checkpoints(board.move_stack)],
            fen=board.fen(),
            check=board.is_check(),
            legal=[] if ending else [move.uci() for move in board.legal_moves],
            result=_result(board),
            ending=ending,
            master=master,
            mirror=mirror,
            rating=rating,
            pause=round(pause, 2),
        )

    return await compute(position)


@routes.post("/api/v1/play/comments", costly=True, auth="none")
async def play_comments(call: RequestContext, body: CommentsRequest) -> Comments:
    """All that the bot has to say of a game so far, as it would in its chat on Lichess.

    It is refused to someone in a running game on Lichess, and for a position that follows from one. Only Stockfish's
    findings are kept, by position.
    """
    await call.identify()
    _admit(call)
    game, ends, earlier = await compute(_games, body)
    # Only the summary names moves and their odds, and it may do so for any position of the game.
    await call.require(await call.line(game.moves, first=0 if game.finished else len(game.moves), fens=ends))
    past = await compute_profile(call.redis, ProfileRequest(player=GUEST.name, games=earlier)) if earlier else None
    request = SummaryRequest(game=game, colour=body.side, review=game.finished)
    summary = await calls.SUMMARY(call.redis, request, WORKER_SECONDS)
    checked = summary.findings.checked if summary.findings else None
    if checked:
        await call.require(await call.line(game.moves))  # a game may have begun while Stockfish worked
    commentator, playing = Commentator(body.seed, body.side, None, past, rated=False), Access("own", colour=body.side)
    remarks = {move: commentator.remark(move, summary, playing) for move in REMARK_MOVES if move in summary.checkpoints}
    return Comments(
        greeting=commentator.greeting(playing),
        remarks={move: remark for move, remark in remarks.items() if remark},
        summary=commentator.summary(summary, EVERYTHING) if game.finished else [],
        labels=checked.labels if checked else {},
        review=checked.summary if checked else None,
    )


async def _style(call: RequestContext, body: MoveRequest) -> tuple[str | Preference | None, str | None, str | None]:
    """Return the style to play in, and its name as a master's or as a mirror's."""
    if body.mirror:
        call.require_sign_in()
        stored = await kept_profile(call, body.mirror)
        await call.require(await owner_of(call, stored))
        return await compute(Preference.of, stored), None, stored.player
    try:
        master = Gallery.load().find(body.master) if body.master.strip() else None
    except UnknownMaster as error:
        raise Problem(422, f"Style: {error}.") from None
    return master, master, None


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


def _result(board: chess.Board) -> Result:
    return ("0-1" if board.turn else "1-0") if board.is_checkmate() else "1/2-1/2" if _ending(board) else "*"


def _games(body: CommentsRequest) -> tuple[Game, list[str], list[Game]]:
    """Return the game, the last positions of the earlier ones, and those of them that have a move of the person's."""
    board, boards = play_out(body.moves), [play_out(it.moves) for it in body.earlier]
    result = _result(board)
    if result == "*" and body.over:
        result = "1-0" if body.side else "0-1"
    game = _game(body, moves_of(board)).model_copy(update={"finished": result != "*", "result": result})
    # The start of a long game says enough, and keeps the work in bounds.
    played = zip(body.earlier, boards, strict=True)
    earlier = [_game(it, moves_of(end)[:MAX_EARLIER_PLIES]) for it, end in played if len(it.moves) > it.side]
    return game, [end.fen() for end in boards], earlier


def _game(played: PlayRequest, moves: tuple[str, ...]) -> Game:
    bot = Player(rating=played.rating)
    white, black = (bot, GUEST) if played.side else (GUEST, bot)
    return Game(white=white, black=black, moves=moves, site="lichess")
