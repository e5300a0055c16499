"""Reads an event that is handed in as JSON, as a form, or as a file alone."""

import asyncio
from collections.abc import Mapping
from typing import Any

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError
from pydantic import Field, ValidationError

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem, invalid
from extension_api.http.routing import BODY_SECONDS, read_body
from fairplay.intake.event import EventOptions
from fairplay.intake.ratings import read_ratings
from fairplay.intake.submission import Submission
from games.errors import UserError
from games.formats.movetext import printable
from games.lichess.client import EVENTS
from games.lichess.targets import parse_target

MAX_FIELDS = 500
_QUERY_OPTIONS = ("title", "rating_scale", "time_control")
UPLOADED = "an uploaded file"


class ReviewRequest(EventOptions):
    url: str = Field("", max_length=500, description="Of a Lichess arena, Swiss, broadcast or broadcast round.")
    games: str = Field("", description="PGN or JSON, in place of `url`.")
    history: str = Field("", description="The players' earlier games, as PGN or JSON.")


_FILE = {"type": "string", "format": "binary"}
_JSON = ReviewRequest.model_json_schema()
_FORM_FILES = {"games": _FILE, "history": {"type": "array", "items": _FILE}, "ratings": _FILE}
ACCEPTS: dict[str, dict[str, Any]] = {
    "application/json": _JSON,
    "multipart/form-data": {"type": "object", "properties": _JSON["properties"] | _FORM_FILES},
    "application/octet-stream": _FILE,
}


async def read_submission(call: RequestContext) -> tuple[Submission, list[bytes]]:
    """Return the submission and its files, the event's games first. Raises Problem for a bad request."""
    request, max_bytes, name = call.request, call.settings.upload_bytes, UPLOADED
    try:
        if request.content_type == "multipart/form-data":
            fields, files, name = await _form(request, max_bytes)
            games, history = files["games"], files["history"]
            ratings = [await asyncio.to_thread(read_ratings, each) for each in files["ratings"]]
            if len(games) > 1 or len(ratings) > 1:
                raise Problem(400, "Send one file of games and one of ratings.")
            asked = ReviewRequest.model_validate({**fields, "ratings": ratings[0] if ratings else {}})
        elif request.content_type == "application/json":
            asked = ReviewRequest.model_validate_json(await read_body(request, max_bytes))
            games, history = ([text.encode()] if text else [] for text in (asked.games, asked.history))
        else:
            fields = {option: request.query[option] for option in _QUERY_OPTIONS if option in request.query}
            asked, body = ReviewRequest.model_validate(fields), await read_body(request, max_bytes)
            games, history = [body] if body else [], []
        if bool(asked.url) == bool(games):
            raise Problem(400, "Give either `url`, the address of an event, or `games`, a file that is not empty.")
        if asked.url and parse_target(asked.url).kind not in (*EVENTS, "any"):
            raise Problem(400, "That is not the address of an arena, a Swiss or a broadcast.")
    except ValidationError as error:
        raise invalid(error, "body") from None
    except UserError as error:
        raise Problem(400, str(error)) from None
    options = EventOptions.model_validate(asked.model_dump(include=set(EventOptions.model_fields)))
    return Submission(source=asked.url.strip() or name, fetch=bool(asked.url), options=options), [*games, *history]


async def _form(request: web.Request, max_bytes: int) -> tuple[Mapping[str, str], dict[str, list[bytes]], str]:
    """Return the text fields, the files, and the name of the games' file. Browsers' empty fields are dropped."""
    fields: dict[str, str] = {}
    files: dict[str, list[bytes]] = {name: [] for name in _FORM_FILES}
    name, size, count = UPLOADED, 0, 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for part in await request.multipart():
                if not isinstance(part, BodyPartReader) or (count := count + 1) > MAX_FIELDS:
                    raise Problem(400, f"A form may have {MAX_FIELDS} plain fields at most.")
                data = bytearray()
                while not part.at_eof():
                    data += (chunk := await part.read_chunk(2**16))
                    if (size := size + len(chunk)) > max_bytes:
                        raise Problem(413, f"The request is larger than the limit of {max_bytes / 2**20:.3g} MiB.")
                if data and part.name in files:
                    files[part.name].append(bytes(data))
                    name = printable(part.filename, 200) if part.name == "games" and part.filename else name
                elif data:
                    fields[part.name or ""] = data.decode(errors="replace")
    except TimeoutError:
        raise Problem(400, f"The request did not arrive within {BODY_SECONDS} s.") from None
    except (ValueError, AssertionError, HttpProcessingError, web.RequestPayloadError, ConnectionError):
        raise Problem(400, "The form was cut short or badly encoded.") from None
    return fields, files, name
