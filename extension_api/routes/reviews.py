"""Fair-play reviews, each private to the API key that made it."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.shares import compute
from extension_api.http.templating import render
from extension_api.routes.reviews_intake import ACCEPTS, read_submission
from fairplay.report.export import WRITERS, file_name
from fairplay.report.record import case_file, from_findings, opened
from fairplay.report.schema import CaseFile, Report
from games.errors import UserError
from games.players import UnknownPlayer
from games.scheduling import SHARE
from insight.access import Line
from store import api_keys, reviews
from store.reviews import Job

routes = Routes("Fair play")

_MEDIA = {"json": "application/json", "html": "text/html", "csv": "text/csv"}


class JobPath(BaseModel):
    id: str = Field(max_length=64)


class ReportQuery(BaseModel):
    format: Literal["json", "html", "csv"] = "json"
    edition: int | None = Field(None, ge=1, description="From 1. The latest, if it is not given.")


class CaseQuery(ReportQuery):
    player: str = Field(max_length=200, description="A name as in the report, or a surname that only one player has.")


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
    with _refusals():
        return await reviews.submit(call.redis, owner, title, [submission.model_dump_json().encode(), *files])


@routes.post("/api/v1/reviews/{id}/games", status=202, costly=True, auth="key", accepts=ACCEPTS)
async def add_to_review(call: RequestContext, path: JobPath) -> Job:
    """Add a round to a review, or mend what it assumed.

    It takes what a new review does. Games that the review has already are not analysed again, and options that are
    given replace the earlier ones. Without games, an event that came by address is fetched again.
    """
    submission, files = await read_submission(call, adding_to=await _job(call, path))
    with _refusals():
        await reviews.extend(call.redis, await _owner(call), path.id, [submission.model_dump_json().encode(), *files])
    return await _job(call, path)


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
    return await _as_file(call, await _report(call, path, query), query)


@routes.get("/api/v1/reviews/{id}/case-file", auth="key", model=CaseFile)
async def review_case_file(call: RequestContext, path: JobPath, query: CaseQuery) -> web.Response:
    """One player's case file, which names nobody else but their opponents."""
    report = await _report(call, path, query)
    try:
        return await _as_file(call, await compute(case_file, report, query.player), query)
    except UnknownPlayer as error:
        raise Problem(404, f"In this review, {error}.") from None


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
        SHARE.set(SHARE.get()._replace(client=found.id))
        return found.id
    problem = "This API key is not valid." if call.bearer else "Send an API key as `Authorization: Bearer KEY`."
    message = f"{problem} The server's operator makes one with `plyprint keys create NAME`."
    raise Problem(401, message, headers={"WWW-Authenticate": "Bearer"})


async def _job(call: RequestContext, path: JobPath) -> Job:
    if job := await reviews.find(call.redis, await _owner(call), path.id):
        return job
    raise Problem(404, "This key has no such review.")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except reviews.TooManyReviews as error:
        raise Problem(429, str(error)) from None
    except reviews.CannotExtend as error:
        raise Problem(409, str(error)) from None


async def _report(call: RequestContext, path: JobPath, query: ReportQuery) -> Report:
    job = await _job(call, path)
    await call.read_owner()
    await call.require(Line(from_file=True))
    if not job.editions:
        waiting = job.state in ("queued", "running")
        raise Problem(409, job.error or f"The review is {job.state}.", "pending" if waiting else "conflict")
    if stored := await reviews.report(call.redis, job.id, query.edition or job.editions):
        return await compute(lambda: opened(zlib.decompress(stored)))
    if query.edition not in (None, 1) or not (findings := await reviews.findings(call.redis, job.id)):
        raise Problem(404, f"The review's last edition is number {job.editions}.")
    try:
        return await compute(from_findings, *findings)
    except UserError as error:
        raise Problem(409, str(error)) from None


async def _as_file(call: RequestContext, record: Report | CaseFile, query: ReportQuery) -> web.Response:
    # A file's results are anybody's to write, so its positions may be a running game's.
    players = record.players if isinstance(record, Report) else [record.player]
    await call.require(await call.line(fens=(move.fen for each in players for move in each.moves), from_file=True))
    name = quote(file_name(record, query.format))
    headers = {"Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"}
    return web.Response(
        text=await compute(WRITERS[query.format], record), content_type=_MEDIA[query.format], headers=headers
    )
