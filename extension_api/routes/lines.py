"""Routes about a line of moves, from an analysis board, a study or a broadcast game."""

from contextlib import suppress
from typing import Annotated, Literal

import chess
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from games.game import Game, Player, Uci
from games.scheduling import with_checkpoints
from insight import calls
from insight.calls import GameReviewRequest, MasterOdds, MasterOddsRequest, OverlayRequest
from insight.live.overlay import likely_moves
from insight.schema.game import GameReview, LikelyMove, LineOverlay

routes = Routes("Lines")

MAX_PLIES = 600  # where Lichess draws a game
WORKER_SECONDS = 90  # a search that is cut short is lost, so a busy worker must be given time to end one

Moves = Annotated[list[Uci], Field(max_length=MAX_PLIES, description="From the starting position, in UCI.")]
MasterName = Annotated[str, Field(max_length=100, description="A name from the gallery, or enough of it: `tal`.")]
Rating = Annotated[int, Field(ge=1, le=4000)]
First = Annotated[int, Field(ge=0, description="The first ply to answer for. The caller holds those before it.")]
InView = Annotated[
    int | None, Field(ge=0, description="The position in view. It and the move that led there are searched first.")
]


class LineMoves(BaseModel):
    moves: Moves


class LineRequest(LineMoves):
    first: First = 0
    white_rating: Rating | None = None
    black_rating: Rating | None = None
    site: Literal["lichess", "otb"] = Field("lichess", description="Whose scale the ratings are on.")


class LineReviewRequest(LineRequest):
    at: InView = None


class MasterPath(BaseModel):
    master: MasterName


class MasterMoves(MasterOdds):
    ply: int
    fen: str
    likely: list[LikelyMove] = Field(description="The five likeliest moves.")


@routes.post("/api/v1/lines", sign_in=True)
async def get_line(call: RequestContext, body: LineRequest) -> LineOverlay:
    """The overlay for a line of moves: one entry for each position from `first` to its end.

    It is refused to someone in a running game, and for a position that follows from one.
    """
    game = await _game_of(body)
    # An entry also gives the odds that its move had in the position before.
    await call.require(await call.line(game.moves, first=max(body.first - 1, 0)))
    return await calls.OVERLAY(call.redis, OverlayRequest(game=game, first=body.first), WORKER_SECONDS)


@routes.post("/api/v1/lines/review", sign_in=True)
async def get_line_review(call: RequestContext, body: LineReviewRequest) -> GameReview:
    """What Stockfish says of a line of moves, as for a game.

    It is refused to someone in a running game, and for a line that passes through a position of one.
    """
    game = await _game_of(body)
    await call.require(await call.line(game.moves))  # the summary tells of the plies before `first` too
    request = GameReviewRequest(game=game, first=body.first, at=body.at)
    return await calls.GAME_REVIEW(call.redis, request, WORKER_SECONDS)


@routes.post("/api/v1/lines/masters/{master}", sign_in=True)
async def get_line_master_moves(call: RequestContext, path: MasterPath, body: LineMoves) -> MasterMoves:
    """What a master would play at the end of a line of moves."""
    board = await compute(play_out, body.moves)
    await call.require(await call.line(moves_of(board), first=board.ply()))
    return await master_moves(call, path.master, board)


async def master_moves(call: RequestContext, master: str, board: chess.Board) -> MasterMoves:
    """Ask a worker what this master would play. The caller has asked the gate."""
    request = MasterOddsRequest(game=Game(moves=moves_of(board)), master=master)
    answer = await calls.MASTER_ODDS(call.redis, request, WORKER_SECONDS)
    return MasterMoves(**dict(answer), ply=board.ply(), fen=board.fen(), likely=likely_moves(board, answer.odds))


async def _game_of(body: LineRequest) -> Game:
    moves = moves_of(await compute(play_out, body.moves))
    if body.first > len(moves):
        raise Problem(400, f"first: The line has only {len(moves)} plies.")
    white, black = Player(rating=body.white_rating), Player(rating=body.black_rating)
    return Game(white=white, black=black, moves=moves, site=body.site)


def play_out(moves: list[str]) -> chess.Board:
    """Return the board after these moves, which may spell castling either way. Raises a 422 for an illegal one."""
    board = chess.Board()
    for uci in with_checkpoints(moves):
        move = chess.Move.null()  # which is also what python-chess makes of "a1a1"
        with suppress(chess.IllegalMoveError, chess.InvalidMoveError):
            move = board.parse_uci(uci)
        if not move:
            raise Problem(422, f"Move {board.fullmove_number} is illegal: {uci}.")
        board.push(move)
    return board


def moves_of(board: chess.Board) -> tuple[str, ...]:
    return tuple(move.uci() for move in board.move_stack)
