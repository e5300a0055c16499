import pytest
from yarl import URL

from tests.extension_api.helpers import PUBLIC, get

REDIRECT = {"redirect_uri": "https://abcdefghijklmnop.chromiumapp.org/"}


async def approve(client):
    """What an extension has once the user has approved, and it has caught the redirect."""
    attempt = await (await client.post("/api/v1/sign-in", json=REDIRECT)).json()
    assert "scope" not in URL(attempt["url"]).query and attempt["code_verifier"] not in attempt["url"]
    back = URL((await client.session.get(attempt["url"], allow_redirects=False)).headers["Location"])
    assert back.query["state"] == attempt["state"]
    return REDIRECT | {"code": back.query["code"], "code_verifier": attempt["code_verifier"]}


async def test_an_extension_gets_a_revocable_session_and_lichess_token_is_not_kept(redis, lichess, serve_api):
    one, other = await serve_api(**PUBLIC), await serve_api(**PUBLIC)
    session = await (await other.post("/api/v1/sessions", json=await approve(one))).json()
    headers = {"Authorization": f"Bearer {session['token']}"}
    assert session["name"] == (await get(one, "me", headers=headers))["name"] == "Ann"

    stored = str([(name, await redis.dump(name)) for name in await redis.keys()])
    assert lichess.tokens == {} and "lio_" not in stored and session["token"] not in stored

    assert (await other.delete("/api/v1/sessions/current", headers=headers)).status == 204
    assert (await get(one, "me", 401, headers=headers))["code"] == "sign_in"


async def test_a_code_is_useless_without_its_verifier_and_works_once(serve_api):
    client = await serve_api(**PUBLIC)
    assert (
        await client.post("/api/v1/sessions", json=await approve(client) | {"code_verifier": "x" * 43})
    ).status == 401
    approved = await approve(client)
    assert [(await client.post("/api/v1/sessions", json=approved)).status for _ in range(2)] == [201, 401]


async def test_only_an_extension_may_be_the_redirect(serve_api):
    client = await serve_api(**PUBLIC)
    assert (await client.post("/api/v1/sign-in", json={"redirect_uri": "https://other.example/"})).status == 400


@pytest.mark.parametrize(("wish", "lands"), [("/players/Bob", "/players/Bob"), ("//other.example", "/")])
async def test_the_pages_sign_in_with_a_cookie(serve_api, wish, lands):
    client = await serve_api(**PUBLIC)
    address = client.make_url("/auth/sign-in").with_query(next=wish)
    for _ in range(2):
        address = (await client.session.get(address, allow_redirects=False)).headers["Location"]
    callback = await client.session.get(address, allow_redirects=False)
    cookie = callback.cookies["plyprint_session"]
    assert callback.headers["Location"] == lands and cookie["httponly"] and cookie["samesite"] == "Lax"
    assert (await get(client, "me"))["signed_in"]


async def test_a_callback_that_this_browser_did_not_start_or_that_was_declined_signs_nobody_in(lichess, serve_api):
    client = await serve_api(**PUBLIC)
    to_lichess = (await client.get("/auth/sign-in", allow_redirects=False)).headers["Location"]
    callback = (await client.session.get(to_lichess, allow_redirects=False)).headers["Location"]
    await client.get("/auth/sign-in", allow_redirects=False)
    assert (await client.session.get(callback)).status == 400

    lichess.oauth.user = None
    assert "did not sign you in" in await (await client.get("/auth/sign-in")).text()
    assert not (await get(client, "me"))["signed_in"]
