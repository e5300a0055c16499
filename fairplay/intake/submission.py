"""Holds an event as it was handed to the server, until a worker reads it."""

import io
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from fairplay.intake.event import Case, EventOptions, prepare
from fairplay.report.schema import EventSummary
from games.errors import UserError
from games.formats.reader import UPLOAD_LIMITS, ReadError, Skipped, read_games
from games.game import Game

MAX_EARLIER_GAMES = 20_000
FETCHED: TypeAdapter[list[Game | Skipped]] = TypeAdapter(list[Game | Skipped])


class Submission(BaseModel):
    """What was asked for. It is stored ahead of its files: the event's games, unless fetched, then the histories."""

    format: Literal[1] = 1
    source: str
    fetch: bool
    options: EventOptions


def open_submission(submission: Submission, files: Sequence[bytes]) -> tuple[EventSummary, list[Case]]:
    """Read the files and return what `prepare` does. A fetched event's first file holds its games as FETCHED JSON."""
    games = FETCHED.validate_json(files[0]) if submission.fetch else _read(files[:1], "The games")
    return prepare(submission.source, games, _read(files[1:], "The earlier games"), submission.options)


def _read(files: Sequence[bytes], what: str) -> Iterator[Game | Skipped]:
    try:
        games = (game for file in files for game in read_games(io.BytesIO(file), UPLOAD_LIMITS))
        for number, game in enumerate(games):
            if number == MAX_EARLIER_GAMES:
                raise ReadError(f"there are more than {MAX_EARLIER_GAMES:,}, which is the limit")
            yield game
    except ReadError as error:
        raise UserError(f"{what} cannot be read: {error}.") from None
