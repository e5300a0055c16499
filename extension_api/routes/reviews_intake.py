"""Reads an event that is handed in as JSON, as a form, or as a file alone."""

from typing import Any

from pydantic import Field, ValidationError

from extension_api.http.context import RequestContext
from extension_api.http.forms import FILE_SCHEMA, read_form
from extension_api.http.problems import Problem, invalid
from extension_api.http.routing import read_body
from extension_api.http.shares import compute
from fairplay.intake.event import EventOptions
from fairplay.intake.ratings import read_ratings
from fairplay.intake.submission import Submission
from games.errors import UserError
from games.lichess.client import EVENTS
from games.lichess.targets import parse_target
from store.reviews import Job

_QUERY_OPTIONS = ("title", "rating_scale", "time_control")
UPLOADED = "an uploaded file"


class ReviewRequest(EventOptions):
    url: str = Field("", max_length=500, description="Of a Lichess arena, Swiss, broadcast or broadcast round.")
    games: str = Field("", description="PGN or JSON, in place of `url`.")
    history: str = Field("", description="The players' earlier games, as PGN or JSON.")


_JSON = ReviewRequest.model_json_schema()
_FORM_FILES = {"games": FILE_SCHEMA, "history": {"type": "array", "items": FILE_SCHEMA}, "ratings": FILE_SCHEMA}
ACCEPTS: dict[str, dict[str, Any]] = {
    "application/json": _JSON,
    "multipart/form-data": {"type": "object", "properties": _JSON["properties"] | _FORM_FILES},
    "application/octet-stream": FILE_SCHEMA,
}


async def read_submission(call: RequestContext, adding_to: Job | None = None) -> tuple[Submission, list[bytes]]:
    """Return the submission and its files, the event's games first. Raises Problem for a bad request."""
    try:
        asked, games, history, name = await _request(call)
        options = EventOptions.model_construct(**{name: getattr(asked, name) for name in EventOptions.model_fields})
        url = asked.url.strip() or (adding_to.url if adding_to and not games else "")
        only_mends = adding_to and (history or any(value for _, value in options))
        if (url and games) or not (url or games or only_mends):
            raise Problem(400, "Give either `url`, the address of an event, or `games`, a file that is not empty.")
        if url and parse_target(url).kind not in (*EVENTS, "any"):
            raise Problem(400, "That is not the address of an arena, a Swiss or a broadcast.")
    except ValidationError as error:
        raise invalid(error, "body") from None
    except UserError as error:
        raise Problem(400, str(error)) from None
    return Submission(source=name if games else url, fetch=bool(url), options=options), [*games, *history]


async def _request(call: RequestContext) -> tuple[ReviewRequest, list[bytes], list[bytes], str]:
    """Return what was asked, the files of games and of earlier games, and the name of the first."""
    request, max_bytes = call.request, call.settings.upload_bytes
    if request.content_type == "application/json":
        asked = await compute(ReviewRequest.model_validate_json, await read_body(request, max_bytes))
        games, history = ([text.encode()] if text else [] for text in (asked.games, asked.history))
        return asked, games, history, UPLOADED
    if request.content_type != "multipart/form-data":
        fields = {option: request.query[option] for option in _QUERY_OPTIONS if option in request.query}
        asked, body = ReviewRequest.model_validate(fields), await read_body(request, max_bytes)
        return asked, [body] if body else [], [], UPLOADED
    parts = await read_form(request, max_bytes)
    if empty := next((part.filename for part in parts if part.filename and not part.data), None):
        raise Problem(400, f"The file {empty} is empty.")
    parts = [part for part in parts if part.data]  # a browser sends the fields that were left blank too
    games, history, ratings = ([part.data for part in parts if part.name == name] for name in _FORM_FILES)
    if len(games) > 1 or len(ratings) > 1:
        raise Problem(400, "Send one file of games and one of ratings.")
    fields = {part.name: part.data.decode(errors="replace") for part in parts if part.name not in _FORM_FILES}
    listed = await compute(read_ratings, ratings[0]) if ratings else {}
    name = next((part.filename for part in parts if part.name == "games"), "")
    return ReviewRequest.model_validate({**fields, "ratings": listed}), games, history, name or UPLOADED
