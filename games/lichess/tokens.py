"""What a Lichess token may do, and what to tell a user whose token will not serve."""

from typing import Literal

from games.errors import UserError

Scope = Literal["bot:play", "study:read"]

_LABELS: dict[Scope, str] = {
    "bot:play": "Play games with the bot API",
    "study:read": "Read private studies and broadcasts",
}
_MAKE_ONE = "Make one on Lichess under Preferences, API access tokens"
NOT_ACCEPTED = "Lichess does not accept PLYPRINT_LICHESS_TOKEN: it is mistyped, expired or revoked."


class TokenError(UserError):
    """The token is missing, is not accepted, or lacks a scope. Trying again will not help."""


def how_to_get(scope: Scope) -> str:
    return f'{_MAKE_ONE}, with "{_LABELS[scope]}" ({scope}).'


def token_problem(scope: Scope, *, is_set: bool, is_accepted: bool = False) -> str:
    """Say why the configured token does not give this scope, and how to get one that does."""
    if not is_set:
        why = f"PLYPRINT_LICHESS_TOKEN must be set to a token with the scope {scope}."
    else:
        why = f"PLYPRINT_LICHESS_TOKEN lacks the scope {scope}." if is_accepted else NOT_ACCEPTED
    return f"{why} {how_to_get(scope)}"
