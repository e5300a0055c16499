"""Sign-in with Lichess: OAuth with PKCE and no scopes. Its token is used once, for the name, and then revoked.

The client keeps the verifier between the two steps, so the server stores nothing until a sign-in succeeds.
"""

import re
import secrets
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from aiohttp import web
from pydantic import BaseModel, Field

from extension_api.http.context import COOKIE, RequestContext
from extension_api.http.problems import Problem
from extension_api.http.routing import Routes
from extension_api.http.templating import render
from games.lichess import oauth
from games.lichess.client import LichessError
from store import sessions

routes = Routes("Sign-in")

ATTEMPT_COOKIE = "plyprint_sign_in"
ATTEMPT_SECONDS = 600

ExtensionRedirect = Annotated[
    str,
    Field(
        pattern=r"^https://[a-z0-9]{1,64}\.(chromiumapp\.org|extensions\.allizom\.org)/[a-z]{0,20}$",
        description="From `identity.getRedirectURL()`.",
    ),
]


class SignInStart(BaseModel):
    redirect_uri: ExtensionRedirect


class Attempt(BaseModel):
    url: str = Field(description="Open it with `identity.launchWebAuthFlow`.")
    state: str = Field(description="The redirect must bring back this very value.")
    code_verifier: str


class SignInEnd(SignInStart):
    code: str = Field(min_length=1, max_length=512)
    code_verifier: str = Field(pattern=r"^[A-Za-z0-9._~-]{43,128}$")


class NewSession(BaseModel):
    token: str = Field(description="Send it as `Authorization: Bearer TOKEN`.")
    name: str
    expires_in: int = Field(description="Seconds.")


@routes.post("/api/v1/sign-in", auth="none")
async def start_sign_in(call: RequestContext, body: SignInStart) -> Attempt:
    """Start an extension's sign-in."""
    return _attempt(call, body.redirect_uri)


@routes.post("/api/v1/sessions", auth="none", costly=True, status=201)
async def create_session(call: RequestContext, body: SignInEnd) -> NewSession:
    """Finish an extension's sign-in, with the code that Lichess sent back."""
    return await _redeem(call, body.code, body.code_verifier, body.redirect_uri)


@routes.delete("/api/v1/sessions/current", status=204)
async def end_session(call: RequestContext) -> web.Response:
    """Sign out."""
    if call.token:
        await sessions.end(call.redis, call.token)
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


@routes.get("/auth/sign-in", auth="none")
async def leave_for_lichess(call: RequestContext) -> web.Response:
    attempt = _attempt(call, _callback(call))
    kept = {
        "state": attempt.state,
        "verifier": attempt.code_verifier,
        "next": _own_path(call.request.query.get("next")),
    }
    response = web.Response(status=302, headers={"Location": attempt.url})
    _set_cookie(call, response, ATTEMPT_COOKIE, urlencode(kept), ATTEMPT_SECONDS)
    return response


@routes.get("/auth/callback", auth="none", costly=True)
async def return_from_lichess(call: RequestContext) -> web.Response:
    cookie, query = call.request.cookies.get(ATTEMPT_COOKIE, ""), call.request.query
    kept = dict(parse_qsl(cookie)) if cookie.isascii() else {}
    if "state" not in kept or query.get("state") != kept["state"]:
        return render(
            call, "message.html", 400, message="This sign-in did not start here, or took too long. Try again."
        )
    if "code" not in query:
        return render(call, "message.html", 403, message="Lichess did not sign you in.")
    try:
        session = await _redeem(call, query["code"], kept.get("verifier", ""), _callback(call))
    except (Problem, LichessError) as error:
        return render(call, "message.html", error.status if isinstance(error, Problem) else 503, message=str(error))
    response = web.Response(status=302, headers={"Location": _own_path(kept.get("next"))})
    response.del_cookie(ATTEMPT_COOKIE)
    _set_cookie(call, response, COOKIE, session.token, session.expires_in)
    return response


def _attempt(call: RequestContext, redirect_uri: str) -> Attempt:
    state, verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48)
    url = oauth.authorization_url(call.lichess, redirect_uri, state, verifier)
    return Attempt(url=url, state=state, code_verifier=verifier)


async def _redeem(call: RequestContext, code: str, verifier: str, redirect_uri: str) -> NewSession:
    try:
        name = await oauth.redeem_code(call.lichess, code, verifier, redirect_uri)
    except oauth.CodeRefused as error:
        raise Problem(401, str(error)) from None
    return NewSession(token=await sessions.begin(call.redis, name), name=name, expires_in=sessions.SESSION_SECONDS)


def _callback(call: RequestContext) -> str:
    return f"{str(call.settings.public_url or call.request.url.origin()).rstrip('/')}/auth/callback"


def _own_path(path: str | None) -> str:
    """Where to go after sign-in: never another site."""
    return path if path and re.fullmatch(r"(/[A-Za-z0-9_-]{1,64}){1,4}", path) else "/"


def _set_cookie(call: RequestContext, response: web.Response, name: str, value: str, seconds: int) -> None:
    secure = call.settings.public_url is not None and call.settings.public_url.scheme == "https"
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite="Lax", secure=secure)
