import asyncio
import gzip
import io
import json

import pytest

from games.game import Player
from store.people import profiles
from tests.cases import CASES
from tests.extension_api.helpers import PUBLIC, add_history, blitz, checked_card, get, message, pgn, signed_in
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("worker")


async def test_a_card_comes_from_finished_games_is_cached_and_holds_no_vector(lichess, serve_api):
    add_history(lichess, "Ann")
    lichess.add_game("Ann", "Bob").play("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O")
    client = await serve_api(me="Carl")
    card = await checked_card(client, (await get(client, "players/ANN"))["id"])
    assert (card["player"], card["games"]) == ("Ann", 3)
    assert card["masters"] == [master["name"] for master in card["profile"]["style"]["masters"]]
    assert "vector" not in json.dumps(card) and "taste" not in json.dumps(card)
    assert (
        await get(client, "players/ann") == card
        and len(lichess.seen("/api/games/user/ANN")) == 1
        and not lichess.seen("/api/games/user/ann")
    )


async def test_a_card_says_why_it_cannot_be_made(lichess, serve_api):
    lichess.add_account("Newcomer")
    client = await serve_api()
    assert "no player named Nobody" in (await get(client, "players/Nobody", 404))["error"]
    assert "no finished games" in (await get(client, "players/Newcomer", 422))["error"]
    await lichess.go_away()
    assert "cannot be reached" in (await get(client, "players/Newcomer", 503))["error"]


async def test_an_old_profile_serves_while_lichess_is_away_and_follows_new_weights(redis, lichess, serve_api):
    add_history(lichess, "Ann")
    client = await serve_api()
    await get(client, "players/Ann")
    card = await checked_card(client, "Ann")
    stored = await profiles.load(redis, "Ann")
    await profiles.save(redis, stored.model_copy(update={"weights": "older", "profile": {}, "fetched_at": 0}))
    await lichess.go_away()
    assert (await get(client, "players/Ann"))["masters"] == card["masters"]
    assert await checked_card(client, "Ann") == card
    assert (await profiles.load(redis, "Ann")).weights == stored.weights


async def test_the_search_finds_only_people_who_enrolled_and_have_not_left(redis, lichess, serve_api):
    client = await serve_api(**PUBLIC)
    people = {}
    for name, colour in [("Ann", 0), ("Twin", 0), ("Other", 1), ("Shy", 0)]:
        add_history(lichess, name, (0, 1), colour)
        people[name] = {"headers": await signed_in(redis, name)}
    await get(client, "players/Shy", **people["Ann"])
    for name in ("Other", "Twin", "Ann"):
        assert (await client.put("/api/v1/me/enrolment?viewer=Shy", **people[name])).status == 204

    async def found():
        return (await get(client, "me/similar", **people["Ann"]))["players"]

    twin, other = await found()
    assert (twin["name"], other["name"]) == ("Twin", "Other") and twin["similarity"] == pytest.approx(1, abs=0.01)
    await client.delete("/api/v1/me/enrolment", **people["Twin"])
    assert await found() == [other]
    await client.delete("/api/v1/me", **people["Other"])
    assert await found() == []


async def test_erasure_leaves_nothing(redis, lichess, serve_api):
    add_history(lichess, "Zelda", (1,))
    client = await serve_api(**PUBLIC)
    here, elsewhere = await signed_in(redis, "Zelda"), await signed_in(redis, "Zelda")
    await client.put("/api/v1/me/enrolment", headers=here)
    assert (await get(client, "me", headers=here))["enrolled"]
    assert (await client.delete("/api/v1/me", headers=here)).status == 204
    await get(client, "me", 401, headers=elsewhere)
    assert "zelda" not in str([(name, await redis.dump(name)) for name in await redis.keys()]).lower()


async def test_after_erasure_nothing_is_stored_until_the_player_asks(redis, lichess, serve_api):
    add_history(lichess, "Ann")
    client = await serve_api(**PUBLIC)
    await get(client, "players/Ann", headers=(ann := await signed_in(redis, "Ann")))
    await client.delete("/api/v1/me", headers=ann)
    ann, carl = await signed_in(redis, "Ann"), await signed_in(redis, "Carl")
    assert (await get(client, "me", headers=ann))["erased"]
    assert (await client.post("/api/v1/me/card?viewer=Ann", headers=carl)).status == 404  # Carl's own, and he has none
    for path, viewer in [("players/ANN", ann), ("players/ann", carl), ("me/similar", ann)]:
        assert (await get(client, path, 410, headers=viewer))["code"] == "erased"
    assert await profiles.load(redis, "Ann") is None

    assert (await (await client.post("/api/v1/me/card", headers=ann)).json())["games"] == 3
    assert (await get(client, "players/Ann", headers=carl))["games"] == 3


async def test_a_service_that_wants_fewer_games_never_shrinks_a_profile(redis, lichess, serve_api):
    add_history(lichess, "Ann")
    few, many = await serve_api(profile_games=1), await serve_api(profile_games=3)
    assert [(await get(client, "players/Ann"))["games"] for client in (few, many, few)] == [1, 3, 3]
    await profiles.save(redis, (await profiles.load(redis, "Ann")).model_copy(update={"fetched_at": 0}))
    assert (await get(few, "players/Ann"))["games"] == 3


async def test_a_file_gives_a_card_and_is_not_stored_under_its_names(redis, serve_api):
    client = await serve_api()
    file = pgn(blitz(40, 0), blitz(30, 1, black=Player(name="Cy"))) + b'\n\n[White "Ann"]\n\n1. e4 e5 2. Ke3 1-0\n'
    card = await (await client.post("/api/v1/profiles", data=gzip.compress(file))).json()
    assert (card["player"], card["games"], card["in_file"], card["players"]) == ("Ann", 2, 3, ["Ann", "Bob", "Cy"])
    assert card["skipped"] == 1 and "Ke3" in card["reasons"][0]
    assert await profiles.load(redis, "Ann") is None
    assert (await (await client.post("/api/v1/profiles?player=cy", data=file)).json())["games"] == 1
    joined = await (await client.post("/api/v1/profiles", data=(CASES / "name-split-forms.pgn").read_bytes())).json()
    assert (joined["games"], len(joined["players"])) == (6, 7) and "Tamm,I" in joined["notes"][0]
    unknown = await client.post("/api/v1/profiles?player=Dora", data=file)
    assert unknown.status == 422 and "Bob" in (await unknown.json())["error"]


async def test_one_game_of_a_file_is_analysed_and_not_listed(serve_api):
    client = await serve_api()
    file = pgn(blitz(40, 0), blitz(30, 1))
    upload = await (await client.post("/api/v1/games?number=2", data=file)).json()
    async with client.ws_connect(f"/api/v1/games/{upload['id']}/ws") as socket:
        assert len((await message(socket))["plies"]) == 31
    assert (await get(client, "games"))["games"] == []
    assert (await client.post("/api/v1/games?number=3", data=file)).status == 422


async def endless():
    for _ in range(10_000):
        yield b" " * 1000


@pytest.mark.parametrize("path", ["games", "profiles"])
async def test_bad_uploads_are_refused_with_their_cause(serve_api, path):
    client = await serve_api(upload_bytes=100_000)
    for body, status, words in [
        (b" " * 100_001, 413, "limit"),
        (endless(), 413, "limit"),
        (gzip.compress(b"\n" * 30_000_000), 422, "limit"),
        (b'[White "Ann"]\n\n1. e4 ' + b"(1. d4 " * 500, 422, "variations"),
        ({"file": io.BytesIO(pgn(blitz()))}, *((415, "not a form") if path == "games" else (400, "no field"))),
        (b"", 422, "empty"),
        (b"Dear diary", 422, "No games"),
    ]:
        response = await client.post(f"/api/v1/{path}", data=body)
        assert response.status == status and words in (await response.json())["error"]


async def test_many_viewers_share_one_status_request(redis, lichess, serve_api):
    client = await serve_api(**PUBLIC, recheck_seconds=5)
    lichess.add_game("Viewer7", "Bob")
    viewers = [await signed_in(redis, f"Viewer{number}") for number in range(40)]
    await asyncio.gather(*(get(client, "me", headers=headers) for headers in viewers))

    async def seen_playing():
        return (await get(client, "me", headers=viewers[7]))["playing"]

    await until(seen_playing)
    assert max(len(request.query["ids"].split(",")) for request in lichess.seen("/api/users/status")) > 10
