"""Reviews through the API, the page and real workers."""

import asyncio
import itertools
import json
import shutil
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import pytest
from playwright.async_api import expect
from typer.testing import CliRunner

from fairplay.settings import ReviewSettings
from plyprint.cli import app
from store import api_keys, reviews, scrub
from tests.cases import CASES
from tests.fairplay.fixtures import as_pgn, human_games
from tests.games.formats.test_reader import zipped
from tests.waiting import until
from worker.context import WorkerContext
from worker.reviews import jobs as review_worker
from worker.reviews.pieces import Pieces
from worker.reviews.stages import ReviewStages

REVIEWS = "/api/v1/reviews"
WORKER = """
import asyncio, sys
from store.connection import connect
from worker.context import WorkerContext
from worker.reviews.jobs import serve
asyncio.run(serve(WorkerContext(connect(sys.argv[1]), None)))
"""


@asynccontextmanager
async def reviewing(redis):
    task = asyncio.create_task(review_worker.serve(WorkerContext(redis, None)))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


@pytest.fixture
async def secret(redis):
    return await api_keys.create(redis, "club")


@pytest.fixture
async def client(serve_api, secret):
    client = await serve_api()
    client.session.headers["Authorization"] = f"Bearer {secret}"
    return client


@pytest.fixture
def work(review_env, redis, predictor):
    """Runs the queue's tasks in this process, which is quicker than a worker's, up to a stage or to the end."""
    with ReviewStages(ReviewSettings(), lambda _: None) as stages:
        stages._predictor = predictor

        async def run(until=None):
            while task := await reviews.next_turn(redis, 600):
                if task.stage == until:
                    return await reviews.release(redis, task)
                await reviews.finish(redis, task, stages.run(task, await reviews.inputs_of(redis, task)))

        yield run


async def submitted(client, **body):
    response = await client.post(REVIEWS, **body)
    assert response.status == 202, await response.text()
    return f"{REVIEWS}/{(await response.json())['id']}"


async def ended(client, address):
    async def look():
        job = await (await client.get(address)).json()
        return job["state"] not in ("queued", "running") and job

    return await until(look, 600)


def form(**fields):
    data = aiohttp.FormData(default_to_multipart=True)
    for name, value in fields.items():
        data.add_field(name, value, filename=f"{name}.txt" if isinstance(value, bytes) else None)
    return data


async def test_reviews_are_private_to_their_key(client, redis):
    address = await submitted(client, data=b"1. e4 e5 1-0")
    stranger = {"Authorization": f"Bearer {await api_keys.create(redis, 'other')}"}
    for method, path in (
        *(("GET", path) for path in ("", "/report", "/case-file?player=Ann")),
        *(("POST", "/cancel"), ("POST", "/games"), ("DELETE", "")),
    ):
        assert (await client.request(method, address + path, headers=stranger)).status == 404
        assert (await client.request(method, address + path, headers={"Authorization": "Bearer no"})).status == 401
    assert await (await client.get(REVIEWS, headers=stranger)).json() == {"reviews": []}
    assert (await client.post(REVIEWS, data=b"1. e4", headers={"Authorization": ""})).status == 401
    assert (await (await client.get(f"{address}/report")).json())["code"] == "pending"
    assert (await (await client.post(f"{address}/cancel")).json())["state"] == "cancelled"
    assert (await client.delete(address)).status == 204
    assert (await client.get(address)).status == 404


async def test_bad_submissions_name_the_cause(client, serve_api, secret):
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    for body, cause in (
        ({"json": {}}, "either `url`"),
        ({"json": {"url": "https://lichess.org/@/Ann"}}, "not the address of an arena"),
        ({"json": {"games": "1. e4", "ratings": {"Ann": 9}}}, "ratings.Ann"),
        ({"json": {"games": "1. e4", "histroy": ""}}, "histroy"),
        ({"data": form(games=b"1. e4", ratings=b"Ann,1500\nBob,15oo")}, "Line 2"),
        ({"data": form(games=b"1. e4", ratings=b"")}, "ratings.txt is empty"),
        ({"data": b"--x\r\nbroken", "headers": multipart}, "cut short"),
    ):
        response = await client.post(REVIEWS, **body)
        assert (response.status, cause in (await response.json())["error"]) == (400, True), cause
    small = await serve_api(upload_bytes=100)
    for data in (b"e4 " * 100, form(games=b"e4 " * 100)):
        assert (await small.post(REVIEWS, data=data, headers={"Authorization": f"Bearer {secret}"})).status == 413


async def test_events_by_address_and_failures(review_env, client, redis, lichess, engine_games):
    for game in engine_games:
        lichess.add_game("Eve", "Bob" + game.black.name[-1], swiss="swiss001").play(game.moves).finish()
    lichess.add_game("Eve", "Cy", swiss="swiss001").play(engine_games[0].moves[:30])
    missing = await submitted(client, json={"url": "https://lichess.org/tournament/nothere1"})
    junk = await submitted(client, data=b"Dear organiser,")
    swiss = await submitted(client, json={"url": "https://lichess.org/swiss/swiss001", "ratings": {"eve": 1400}})
    async with reviewing(redis):
        assert "no arena nothere1" in (await ended(client, missing))["error"]
        assert "no games found" in (await ended(client, junk))["error"]
        assert (await ended(client, swiss))["state"] == "done"
    report = await (await client.get(f"{swiss}/report")).json()
    assert (report["event"]["title"], report["event"]["running"]) == ("Test Swiss", True)
    assert "review-test-swiss.csv" in (await client.get(f"{swiss}/report?format=csv")).headers["Content-Disposition"]
    eve = report["players"][0]
    assert (eve["status"], eve["rating"]["stated"], eve["games_left_out"]) == ("review", 1400, {"unfinished": 1})
    assert eve["think_time"]["tested"]
    assert eve["moves"][0]["url"].endswith(f"#{eve['moves'][0]['ply'] + 1}")
    offline = await asyncio.to_thread(CliRunner().invoke, app, ["review", "swiss:swiss001", "--json"])
    assert json.loads(offline.stdout)["event"]["digest"] == report["event"]["digest"]


async def test_a_job_survives_a_killed_worker(review_env, client, redis, redis_url, event_pgn, monkeypatch):
    monkeypatch.setenv("PLYPRINT_REVIEW_LEASE_SECONDS", "2")
    address = await submitted(client, data=form(games=event_pgn.encode()))
    doomed = await asyncio.create_subprocess_exec(sys.executable, "-c", WORKER, redis_url)

    async def holds_a_player():
        return await redis.hexists(f"plyprint:review:{address.rpartition('/')[2]}:work", "holder:screen:0")

    try:
        await until(holds_a_player, 600)
    finally:
        doomed.kill()
        await doomed.wait()
    monkeypatch.delenv("PLYPRINT_REVIEW_LEASE_SECONDS")
    async with reviewing(redis):
        job = await ended(client, address)
    assert (job["state"], job["title"], job["players_done"]) == ("done", "games.txt", 15)
    assert "Eve,review" in await (await client.get(f"{address}/report?format=csv")).text()


async def test_a_task_that_keeps_killing_workers_fails_its_job(client, redis):
    address = await submitted(client, data=b"1. e4 e5 1-0")
    for _ in range(reviews.MAX_ATTEMPTS):
        await reviews.next_turn(redis, -1)
    async with reviewing(redis):
        assert "several times" in (await ended(client, address))["error"]


async def test_the_page_from_key_to_saved_report(review_env, client, secret, redis, page, event_pgn):
    await page.goto(str(client.make_url("/reviews")))
    for key in ("wrong", secret):
        await page.get_by_label("API key").fill(key)
        await page.get_by_role("button", name="Use this key").click()
        await expect(page.locator("#problem" if key == "wrong" else "#desk")).to_be_visible()
    pgn = event_pgn.replace("Hana", "<b>Hana</b>").encode()
    await page.get_by_label("Or its games").set_input_files(
        {"name": "open.pgn", "mimeType": "text/plain", "buffer": pgn}
    )
    await page.get_by_role("button", name="Start the review").click()
    await expect(page.locator("#jobs")).to_contain_text("Waiting for a worker")
    async with reviewing(redis):
        await expect(page.locator(".lead")).to_contain_text("1 of 2 tested", timeout=600_000)
    await page.get_by_role("link", name="<b>Hana</b>", exact=True).click()
    await expect(page.locator("#player-2 figure").first).to_be_visible()
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Save as JSON").click()
    assert json.loads((await (await download.value).path()).read_text())["for_review"] == 1
    await page.get_by_label("Report or case file").select_option("Eve")
    await expect(page.locator(".report h1")).to_have_text("Eve")
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Save as printable HTML").click()
    assert (await download.value).suggested_filename == "case-eve-open-pgn.html"
    await page.get_by_role("button", name="Add a round").click()
    await page.get_by_text("Title, time control").click()
    await page.get_by_label("Time control, only").fill("15+10")
    await page.get_by_role("button", name="Update the review").click()
    await expect(page.locator("#jobs")).to_contain_text("Waiting for a worker")
    await page.get_by_role("button", name="Cancel").click()
    await expect(page.locator("#jobs")).to_contain_text("the report is as it was")
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Delete").click()
    await expect(page.locator("#jobs")).to_have_text("None yet.")
    await expect(page.locator(".report")).to_have_count(0)


async def test_a_round_is_added_to_a_review_whose_earlier_edition_stays(client, work):
    games = human_games()
    address = await submitted(client, data=form(games=as_pgn(games[:2]).encode(), ratings=b"Hana,2650"))
    assert (await client.post(f"{address}/games", data=b"1. e4 e5 1-0")).status == 409
    await work()
    first = await (await client.get(f"{address}/report")).json()
    assert (await client.post(f"{address}/games", json={})).status == 400
    assert (await client.post(f"{address}/games", data=as_pgn(games[1:5]).encode())).status == 202
    assert await (await client.get(f"{address}/report")).json() == first
    await work()
    second = await (await client.get(f"{address}/report")).json()
    assert [report["tested"] for report in (first, second)] == [0, 1]
    hana = second["players"][0]
    assert ([game["number"] for game in hana["games"]], hana["rating"]["stated"]) == ([1, 2, 3, 4, 5], 2650)
    assert await (await client.get(f"{address}/report?edition=1")).json() == first
    assert (await client.get(f"{address}/report?edition=3")).status == 404
    assert (await (await client.get(f"{address}/case-file?player=hana")).json())["player"] == hana
    unknown = await client.get(f"{address}/case-file?player=Anna")
    assert (unknown.status, "Hana (5)" in await unknown.text()) == (404, True)


async def test_a_job_keeps_the_calibration_that_it_started_with(client, calibration, tmp_path, monkeypatch, request):
    request.getfixturevalue("review_env")
    monkeypatch.setenv("PLYPRINT_CALIBRATION", str(path := shutil.copy(calibration.path, tmp_path)))
    work, pgn = request.getfixturevalue("work"), as_pgn(human_games()[:1]).encode()
    early = await submitted(client, data=pgn)
    await work(until="screen")
    newer = calibration.params.model_copy(update={"players": 21})
    replace(calibration, params=newer, path=Path(path)).save()
    late = await submitted(client, data=pgn)
    await work()
    reports = [await (await client.get(f"{address}/report")).json() for address in (early, late)]
    assert [report["method"]["calibration"] for report in reports] == [calibration.params.id, newer.id]


async def test_reviews_that_take_turns_give_the_figures_of_one_that_runs_alone(client, redis, work, predictor):
    pieces, order = Pieces(itertools.count().__next__), []  # by this clock, a piece ends at every chance
    stages = ReviewStages(ReviewSettings(), pieces.pause)
    stages._predictor = predictor

    async def ask(task, inputs, held):
        pieces.keep_only(held)
        if inputs:
            pieces.begin(task.token, partial(stages.run, task, inputs))
        order.append((task.job, task.part))
        return pieces.run(task.token)

    pgn, reviewer = as_pgn(human_games()[:4]).encode(), review_worker.Reviewer(redis, SimpleNamespace(ask=ask))
    addresses = [await submitted(client, data=pgn) for _ in range(2)]
    with stages:
        while await reviewer.take_turn() or reviewer.held:
            pass
    screening = [job for job, _ in itertools.groupby(job for job, part in order if part == "screen:0")]
    assert len(screening) > 4
    addresses.append(await submitted(client, data=pgn))
    await work()
    first, second, alone = [(await (await client.get(f"{each}/report")).json())["players"] for each in addresses]
    assert first == second == alone and alone[0]["score"] is not None


async def test_the_keys_command_guards_reviews(redis, redis_url, monkeypatch):
    monkeypatch.setenv("PLYPRINT_REDIS_URL", redis_url)

    async def keys(*arguments):
        return await asyncio.to_thread(CliRunner().invoke, app, ["keys", *arguments])

    owner = await api_keys.check(redis, (await keys("create", "club")).stdout.strip())
    await reviews.submit(redis, owner.id, "event", [b""])
    assert "1 reviews" in (await keys("list")).stdout
    assert "--erase-reviews" in str((await keys("revoke", "club")).exception)
    assert (await keys("revoke", "club", "--erase-reviews")).exit_code == 0
    assert await redis.keys() == [scrub.MARKS.encode()]


async def test_a_job_shows_what_was_assumed_before_any_player_is_analysed(client, redis, work):
    games = zipped({"open.pgn": (CASES / "name-split-forms.pgn").read_text().encode("utf-16")})
    refused = await client.post(REVIEWS, data=form(games=games, time_control="quick"))
    assert refused.status == 400 and "not a time control" in await refused.text()
    ratings = (CASES / "ratings-typo.csv").read_bytes()
    address = await submitted(client, data=form(games=games, ratings=ratings, time_control="15+10"))

    await work(until="screen")
    job = await (await client.get(address)).json()
    assert (job["players"], job["players_done"]) == (7, 0)
    assert all(words in " ".join(job["notes"]) for words in ("15 min + 10 s", "Tamm,I =", "235, is far"))
