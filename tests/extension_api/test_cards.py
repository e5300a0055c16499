import aiohttp
import pytest
from playwright.async_api import expect

from games.game import Player
from insight.card.image import draw_card, draw_teaser
from insight.schema.profile import Profile
from store.people import profiles
from tests.extension_api.helpers import PUBLIC, add_history, blitz, checked_card, get, pgn, signed_in
from tests.insight.test_card import ITALIAN, game
from tests.waiting import until
from worker.calls import profiles as handlers

pytestmark = pytest.mark.usefixtures("worker")

MISSED = game(f"{ITALIAN} O-O O-O Re1 Nh5 h3 Qh4 a3 Qxf2+", white=Player(name="Ann"))


def form(*files, players=()):
    data = aiohttp.FormData()
    for number, file in enumerate(files, 1):
        data.add_field("games", file, filename=f"{number}.pgn")
    for name in players:
        data.add_field("player", name)
    return data


async def test_the_engines_part_fills_in_and_a_renewal_checks_only_new_games(redis, lichess, serve_api, monkeypatch):
    seen, check_side = [], handlers.check_side
    monkeypatch.setattr(handlers, "check_side", lambda *args: seen.append(args[-1]) or check_side(*args))
    lichess.add_game("Ann", "Bob").play(list(MISSED.moves)).finish()
    client = await serve_api()
    first = await get(client, "players/Ann")
    assert first["progress"] is not None and (first["profile"]["engine"], first["profile"]["puzzles"]) == (
        "pending",
        [],
    )
    card = await checked_card(client, first["id"])
    assert card["profile"]["engine"] == "done" and card["profile"]["puzzles"][0]["solutions"][0]["san"] == "Nxh4"

    async def renewed():
        await profiles.save(redis, (await profiles.load(redis, "Ann")).model_copy(update={"fetched_at": 0}))
        return await get(client, "players/Ann")

    assert await renewed() == card
    lichess.add_game("Ann", "Cy").play("d4 d5 c4 e6").finish()
    assert (await renewed())["profile"]["engine"] == "pending"
    assert (await checked_card(client, "ann"))["profile"]["puzzles"] == card["profile"]["puzzles"]
    assert [len(side.game.moves) for side in seen] == [18, 4]
    await client.delete("/api/v1/me?viewer=Ann")
    assert not await redis.keys("*:ann")


async def test_without_stockfish_the_first_view_is_the_card(lichess, serve_api, monkeypatch):
    monkeypatch.setenv("PLYPRINT_STOCKFISH", "/nowhere")
    add_history(lichess, "Ann", (1,))
    client = await serve_api()
    first = await get(client, "players/Ann")
    assert (await checked_card(client, "Ann"))["profile"] == first["profile"] | {"engine": "missing"}


async def test_several_files_make_one_card_that_is_kept_only_on_request(redis, serve_api):
    client, annie = await serve_api(), Player(name="annie")
    lichess_file = pgn(blitz(8, 0), blitz(8, 1, black=Player(name="Cy")), site="https://lichess.org")
    other = pgn(*(blitz(8, n, white=Player(name=f"P{n}"), black=annie) for n in (2, 3, 4)), site="Chess.com")
    card = await (await client.post("/api/v1/profiles", data=form(lichess_file, other))).json()
    assert (card["player"], card["games"], card["in_file"], card["id"], card["progress"]) == ("Ann", 5, 5, None, None)
    assert [(it["name"], it["games"]) for it in card["profile"]["scales"]] == [("chess.com", 3), ("Lichess", 2)]
    assert not await redis.keys("*:profile:*")

    kept = await (await client.post("/api/v1/profiles?keep=true", data=form(other, players=["P2"]))).json()
    assert (await checked_card(client, kept["id"]))["player"] == "P2" and await profiles.load(redis, "P2") is None
    assert [0 < await redis.ttl(key) <= 3600 for key in await redis.keys("*file-*")] == [True, True]
    assert "an hour" in (await get(client, f"profiles/{profiles.new_file_id()}", 404))["error"]
    for data, words in [
        (form(other, b"Dear diary"), "2.pgn: "),
        (form(lichess_file, other, players=["Cy"]), "2.pgn: no player is named 'Cy'"),
    ]:
        response = await client.post("/api/v1/profiles", data=data)
        assert response.status == 422 and words in (await response.json())["error"]


async def test_a_link_preview_needs_no_sign_in_and_shows_only_the_masters(redis, lichess, serve_api):
    add_history(lichess, "Ann", (1,))
    client, carl = await serve_api(**PUBLIC), await signed_in(redis, "Carl")

    async def picture(**options):
        return await (await client.get("/api/v1/profiles/Ann/image.png", **options)).read()

    assert await picture() == draw_teaser() and not lichess.seen("/api/games/user/Ann")
    await get(client, "players/Ann", headers=carl)
    profile = Profile.model_validate((await checked_card(client, "Ann", headers=carl))["profile"])
    assert await picture() == draw_card(profile, whole=False) != draw_card(profile) == await picture(headers=carl)
    await get(client, "profiles/Ann", 401)
    assert f'og:image" content="{client.make_url("/api/v1/profiles/Ann/image.png")}"' in (
        await (await client.get("/players/Ann")).text()
    )
    assert "<b>" not in await (await client.get('/players/"><b>')).text()
    lichess.add_game("Carl", "Ann")

    async def held_back():
        return await picture(headers=carl) == draw_teaser()

    await until(held_back)
    assert (await get(client, "profiles/Ann", 403, headers=carl))["code"] == "held_back"


async def test_an_unrated_players_miss_becomes_a_puzzle(serve_api):
    client, files = await serve_api(), form(pgn(MISSED), pgn(blitz(8, 4, black=Player(name="Cy"))))
    first = await (await client.post("/api/v1/profiles?keep=true", data=files)).json()
    assert (await checked_card(client, first["id"]))["profile"]["puzzles"]


async def test_a_miss_is_retried_on_the_board_and_the_card_outlasts_a_reload(serve_api, page):
    def club(game):
        return b'[WhiteElo "1500"]\n' + pgn(game, site="https://lichess.org")

    client = await serve_api()
    await page.goto(str(client.make_url("/players")))
    for name, played in (("a.pgn", MISSED), ("b.pgn", blitz(8, 4, black=Player(name="Cy")))):
        await page.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": club(played)})
    await page.get_by_role("button", name="Read the files").click()
    await expect(page.locator(".hero")).to_contain_text("From 2 games")
    await expect(page.locator("#retry")).to_contain_text("Find a better move than 9.\u00a0a3")
    await page.reload()
    await page.get_by_role("textbox", name="Type a move").fill("a3")
    await page.keyboard.press("Enter")
    await expect(page.locator("#retry")).to_contain_text("is the move that was played")
    box = await page.locator("#retry cg-board").bounding_box()
    for file, rank in ((5.5, 5.5), (7.5, 4.5)):
        await page.mouse.click(box["x"] + box["width"] * file / 8, box["y"] + box["height"] * rank / 8)
    await expect(page.locator("#retry")).to_contain_text("Right. 9.\u00a0Nxh4")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download as PGN").click()
    assert "9. Nxh4" in (await (await download.value).path()).read_text()
