"""What a viewer is given of a game. Each view is built from an `Access`, and holds no more than it allows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import chess
from pydantic import BaseModel, Field, RootModel

from games.game import Game, Player, Result, Side, Speed
from insight.access import Access, Level, master_names
from insight.live.overlay import position_after
from insight.schema.game import PlyInsight
from store.live.messages import GameUpdate, Source
from store.people.match_priors import Priors

Colour = Literal["white", "black"]
COLOURS: tuple[Colour, Colour] = ("white", "black")


class GameInfo(BaseModel):
    """What stays the same while a game runs."""

    id: str
    white: Player
    black: Player
    source: Source
    speed: Speed | None
    base: float | None = Field(description="Seconds on each clock at the start.")
    increment: float
    event: str
    date: str
    url: str
    finished: bool
    result: Result


class Board(BaseModel):
    fen: str
    uci: str | None = Field(description="The move that led here.")
    san: str | None

    @classmethod
    def of(cls, ply: PlyInsight) -> "Board":
        move = ply.last
        return cls(fen=ply.fen, uci=move.uci if move else None, san=move.san if move else None)


class Masters(BaseModel):
    """Nearest first, as of each player's last fifth move. Empty: too early to tell. Null: held back."""

    white: list[str] | None
    black: list[str] | None


class ListedGame(GameInfo):
    ply: int | None = Field(description="How many half-moves are shown. Null for someone who is playing.")
    board: Board | None = Field(description="Only with `detail`.")
    masters: Masters | None = Field(description="Only with `detail`.")


class GameView(BaseModel):
    """A game as this viewer may see it now. It replaces the view before it, but for `plies` below `first`."""

    type: Literal["game"]
    game: GameInfo
    access: Level = Field(
        description="`everything`; `masters`: the position and both players' masters; `own`: the viewer's own masters "
        "alone; `nothing`."
    )
    held_back: str | None = Field(description="Why the rest is not shown, for the viewer to read.")
    you: Colour | None = Field(description="With `own`: the viewer's side.")
    masters: Masters
    ply: int | None = Field(description="How many half-moves are shown: a running game is three behind.")
    board: Board | None = Field(description="The position after `ply` half-moves.")
    first: int = Field(description="Keep this many of the plies that you have, and append `plies`.")
    plies: list[PlyInsight] = Field(description="One for each position, from `first` to `ply`. Only with `everything`.")


class Waiting(BaseModel):
    """There is no view yet. The socket stays open, and one follows if the game arrives."""

    type: Literal["waiting"]
    code: Literal["pending", "not_found", "sign_in", "unusable"]
    message: str


class Alive(BaseModel):
    """Sent after 20 silent seconds."""

    type: Literal["alive"]


class SocketMessage(RootModel[GameView | Waiting | Alive]):
    pass


def view_without_plies(
    granted: Access, update: GameUpdate, records: Sequence[bytes], first: int, board: Board | None, priors: Priors
) -> GameView:
    """Return the view with an empty list of plies. Pass the last position as `board` if it is known already."""
    moves = _moves_shown(granted, update)
    return GameView(
        type="game",
        game=GameInfo(source=update.source, **vars(update.game)),
        access=granted.level,
        held_back=granted.reason,
        you=None if granted.colour is None else COLOURS[granted.colour],
        masters=_masters(granted, update.game, records, 0, priors),
        ply=None if moves is None else len(moves),
        board=None if moves is None else board or board_after(moves),
        first=first,
        plies=[],
    )


def listed_game(
    granted: Access, update: GameUpdate, last_records: Sequence[bytes] | None, priors: Priors
) -> ListedGame:
    """Return an entry of the list. With the game's last records, it also has the position and the masters."""
    moves = _moves_shown(granted, update)
    board = masters = None
    if last_records is not None:
        board = None if moves is None else board_after(moves)
        masters = _masters(granted, update.game, last_records, len(update.game.moves) + 1 - len(last_records), priors)
    ply = None if moves is None else len(moves)
    return ListedGame(source=update.source, ply=ply, board=board, masters=masters, **vars(update.game))


@lru_cache(1024)
def board_after(moves: tuple[str, ...]) -> Board:
    """Return the position after these legal moves, with the last of them."""
    board = position_after(moves[:-1])
    san = board.san_and_push(chess.Move.from_uci(moves[-1])) if moves else None
    return Board(fen=board.fen(), uci=moves[-1] if moves else None, san=san)


def _moves_shown(granted: Access, update: GameUpdate) -> tuple[str, ...] | None:
    return update.game.moves if granted.level in ("everything", "masters") else None


def _masters(granted: Access, game: Game, records: Sequence[bytes], first: int, priors: Priors) -> Masters:
    white, black = (
        master_names(Side(game, c), records, first, priors[c]) if granted.shows_masters_of(c) else None for c in (0, 1)
    )
    return Masters(white=white, black=black)
