"""Fair-play reviews, each private to the API key that made it."""

import asyncio
from collections.abc import Callable
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.templating import render
from extension_api.routes.reviews_intake import ACCEPTS, read_submission
from fairplay.report.export import as_csv, as_html
from fairplay.report.schema import EventSummary, Finding, Report, assemble
from games.errors import UserError
from insight.access import Line
from store import api_keys, reviews
from store.reviews import Job

routes = Routes("Fair play")

_MEDIA = {"json": "application/json", "html": "text/html", "csv": "text/csv"}
_WRITERS: dict[str, Callable[[Report], str]] = {"json": Report.model_dump_json, "html": as_html, "csv": as_csv}


class JobPath(BaseModel):
    id: str = Field(max_length=64)


class ReportQuery(BaseModel):
    format: Literal["json", "html", "csv"] = "json"


class Jobs(BaseModel):
    reviews: list[Job]


@routes.post("/api/v1/reviews", status=202, costly=True, auth="key", accepts=ACCEPTS)
async def submit_review(call: RequestContext) -> Job:
    """Review an event.

    Send the address of an arena, a Swiss or a broadcast, or a file of games: as JSON, as a form, or the file
    alone as the body. Only finished games are read.
    """
    owner = await _owner(call)
    submission, files = await read_submission(call)
    title = submission.options.title or submission.source
    try:
        return await reviews.submit(call.redis, owner, title, [submission.model_dump_json().encode(), *files])
    except reviews.TooManyReviews as error:
        raise Problem(429, str(error)) from None


@routes.get("/api/v1/reviews", auth="key")
async def list_reviews(call: RequestContext) -> Jobs:
    """This key's reviews, newest first."""
    return Jobs(reviews=await reviews.listed(call.redis, await _owner(call)))


@routes.get("/api/v1/reviews/{id}", auth="key")
async def review_progress(call: RequestContext, path: JobPath) -> Job:
    """A review's state and progress."""
    return await _job(call, path)


@routes.get("/api/v1/reviews/{id}/report", auth="key", model=Report)
async def review_report(call: RequestContext, path: JobPath, query: ReportQuery) -> web.Response:
    """A finished review's report, as JSON, one printable HTML file, or CSV."""
    job = await _job(call, path)
    await call.read_owner()
    await call.require(Line(from_file=True))
    if job.state != "done" or not (stored := await reviews.results(call.redis, job.id)):
        waiting = job.state in ("queued", "running")
        raise Problem(409, job.error or f"The review is {job.state}.", "pending" if waiting else "conflict")
    try:
        report = await asyncio.to_thread(_assemble, *stored)
    except UserError as error:
        raise Problem(409, str(error)) from None
    # A file's results are anybody's to write, so its positions may be a running game's.
    fens = (move.fen for player in report.players for move in player.moves)
    await call.require(await call.line(fens=fens, from_file=True))
    text = await asyncio.to_thread(_WRITERS[query.format], report)
    disposition = f'attachment; filename="review-{job.id}.{query.format}"'
    return web.Response(text=text, content_type=_MEDIA[query.format], headers={"Content-Disposition": disposition})


@routes.post("/api/v1/reviews/{id}/cancel", auth="key")
async def cancel_review(call: RequestContext, path: JobPath) -> Job:
    """Stop a review. One that has ended stays as it is."""
    await reviews.cancel(call.redis, (await _job(call, path)).id)
    return await _job(call, path)


@routes.delete("/api/v1/reviews/{id}", status=204, auth="key")
async def delete_review(call: RequestContext, path: JobPath) -> None:
    """Erase a review with its games and results."""
    await reviews.delete(call.redis, await _owner(call), (await _job(call, path)).id)


@routes.get("/reviews", auth="none")
async def reviews_page(call: RequestContext) -> web.Response:
    return render(call, "reviews.html")


async def _owner(call: RequestContext) -> str:
    if call.bearer and (found := await api_keys.check(call.redis, call.bearer)):
        return found.id
    problem = "This API key is not valid." if call.bearer else "Send an API key as `Authorization: Bearer KEY`."
    message = f"{problem} The server's operator makes one with `plyprint keys create NAME`."
    raise Problem(401, message, headers={"WWW-Authenticate": "Bearer"})


async def _job(call: RequestContext, path: JobPath) -> Job:
    if job := await reviews.find(call.redis, await _owner(call), path.id):
        return job
    raise Problem(404, "This key has no such review.")


def _assemble(summary: bytes, findings: list[bytes]) -> Report:
    return assemble(EventSummary.model_validate_json(summary), map(Finding.model_validate_json, findings))
