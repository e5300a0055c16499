"""Learns who somebody is on Lichess, by OAuth with PKCE and no scopes."""

import base64
import hashlib
from contextlib import suppress
from urllib.parse import urlencode

from games.errors import UserError
from games.lichess.connection import Connection
from games.lichess.failures import LichessError, Rejected, Unreachable

CLIENT_ID = "plyprint"


class CodeRefused(UserError):
    """The code is wrong, has been used, or does not belong to the verifier."""


def authorization_url(lichess: Connection, redirect_uri: str, state: str, verifier: str) -> str:
    """Return the page on which Lichess asks the user to approve the sign-in."""
    query = {
        "response_type": "code",
        "client_id": CLIENT_ID,
        "redirect_uri": redirect_uri,
        "code_challenge_method": "S256",
        "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("="),
        "state": state,
    }
    return f"{lichess.settings.url}/oauth?{urlencode(query)}"


async def redeem_code(lichess: Connection, code: str, verifier: str, redirect_uri: str) -> str:
    """Return the name of the user who approved. The token is used once, for that name, and then revoked.

    Raises CodeRefused, or a LichessError.
    """
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "code_verifier": verifier,
        "redirect_uri": redirect_uri,
        "client_id": CLIENT_ID,
    }
    try:
        token = _text(await lichess.request("POST", "/api/token", data=form), "access_token")
    except Rejected:
        raise CodeRefused("Lichess did not accept this sign-in. Try again.") from None
    try:
        return _text(await lichess.request("GET", "/api/account", token=token), "username")
    finally:
        with suppress(LichessError):  # it has no scopes, and nobody has a copy
            await lichess.request("DELETE", "/api/token", token=token)


def _text(answer: object, field: str) -> str:
    value = answer.get(field) if isinstance(answer, dict) else None
    if not isinstance(value, str) or not value:
        raise Unreachable(f"Lichess's answer has no {field}.")
    return value
