"""Games as Lichess writes them in JSON. Unknown fields are ignored."""

from contextlib import suppress
from typing import Annotated, Any, get_args

import chess
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from games.formats.limits import BadGame, RawGame, Skipped
from games.formats.movetext import printable
from games.formats.tags import MAX_TEXT, require_standard, tidy_name, with_berserk
from games.game import MAX_PLIES, Game, Player, Result, Seconds, Speed, speed_of
from games.lichess.addresses import game_url

RUNNING = ("created", "started")
NO_RESULT = (*RUNNING, "aborted", "noStart", "unknownFinish")
IMPORTED = ("import", "importlive")


class ExportUser(BaseModel):
    name: str
    title: str | None = None


class Seat(BaseModel):
    """An account, Lichess's AI, a player of an imported game or, with no fields, an anonymous player."""

    user: ExportUser | None = None
    name: str | None = None  # only in an imported game
    rating: int | None = Field(None, ge=0, lt=10_000)
    provisional: bool = False
    ai_level: int | None = Field(None, alias="aiLevel", ge=0, le=99)
    berserk: bool = False

    def player(self) -> Player:
        nameless = tidy_name(self.name or "") if self.ai_level is None else f"lichess AI level {self.ai_level}"
        return Player(
            name=tidy_name(self.user.name) if self.user else nameless,
            title=printable(self.user.title, 8) if self.user and self.user.title else None,
            rating=self.rating or None,
            provisional=self.provisional,
            ai_level=self.ai_level,
            berserk=self.berserk,
        )


class Seats(BaseModel):
    white: Seat = Seat.model_validate({})
    black: Seat = Seat.model_validate({})


class ExportClock(BaseModel):
    initial: Seconds
    increment: Seconds


class Tournament(BaseModel):
    name: str = ""


class Export(BaseModel):
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    players: Seats
    status: str
    source: str = ""
    variant: str = "standard"
    speed: str | None = None
    winner: str | None = None
    created_at: AwareDatetime | None = Field(None, alias="createdAt")  # milliseconds, or berserk's datetime
    initial_fen: str | None = Field(None, alias="initialFen")
    moves: str | None = None  # SAN
    clock: ExportClock | None = None
    clocks: list[Annotated[float, Field(allow_inf_nan=False)] | None] = []  # centiseconds
    arena: Tournament | None = Field(None, alias="arenaTour")

    def raw(self, number: int) -> RawGame:
        """Return the game with its moves unchecked. Raise BadGame if it cannot be used."""
        require_standard(self.variant, self.initial_fen)
        if self.moves is None:
            raise BadGame("it was exported without its moves")
        san = self.moves.replace("+", "").replace("#", "").split()
        if len(san) > MAX_PLIES:
            raise BadGame(f"it has more than {MAX_PLIES} plies, which is the limit")
        # Lichess adds one more clock to a game that ends with a flag or a resignation.
        clocks = [None if clock is None else max(clock, 0) / 100 for clock in self.clocks[: len(san)]]
        # Lichess calls every imported game correspondence, and its ratings are those of wherever it was played.
        imported = self.source in IMPORTED
        game = Game(
            id=self.id,
            white=self.players.white.player(),
            black=self.players.black.player(),
            clocks=(*clocks, *[None] * (len(san) - len(clocks))) if clocks else (),
            base=self.clock.initial if self.clock else None,
            increment=self.clock.increment if self.clock else 0,
            speed=(None if imported else known_speed(self.speed))
            or (speed_of(self.clock.initial, self.clock.increment) if self.clock else None),
            site="unknown" if imported else "lichess",
            finished=self.status not in RUNNING,
            result=result_of(self.status, self.winner),
            date=self.created_at.isoformat(timespec="seconds").replace("+00:00", "Z") if self.created_at else "",
            event=printable(self.arena.name, MAX_TEXT) if self.arena else "",
            url=game_url(self.id),
        )
        return RawGame(number, with_berserk(game), san)


def set_up_position(data: dict[str, Any]) -> str | None:
    """Return the last known FEN of a game between people that began from a set-up position, and None for any other."""
    with suppress(ValueError):  # not an export, or not legal chess
        export = Export.model_validate(data)
        people = export.players.white.ai_level is export.players.black.ai_level is None
        if people and export.initial_fen and export.variant in ("standard", "fromPosition"):
            board = chess.Board(export.initial_fen)
            for san in (export.moves or "").split():
                board.push_san(san)
            return board.fen()
    return None


def known_speed(name: str | None) -> Speed | None:
    """Return the speed of that name, or None if Lichess has added one."""
    return next((speed for speed in get_args(Speed) if speed == name), None)


def result_of(status: str, winner: str | None) -> Result:
    """Return the result that Lichess's `status` and `winner` stand for."""
    if winner:
        return "1-0" if winner == "white" else "0-1"
    return "*" if status in NO_RESULT else "1/2-1/2"


def raw_export(data: str | dict[str, Any], number: int = 1) -> RawGame | Skipped:
    """Return one exported game, given as JSON text or already parsed, or the reason why it cannot be used."""
    try:
        return (Export.model_validate_json(data) if isinstance(data, str) else Export.model_validate(data)).raw(number)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        return Skipped(number, f"it is not a Lichess game in JSON ({where + ': ' if where else ''}{first['msg']})")
    except BadGame as error:
        return Skipped(number, str(error))
