"""Game ids and user names, as they arrive in requests."""

import re
from typing import Annotated

from pydantic import AfterValidator, StringConstraints


def is_player_id(game_id: str) -> bool:
    """Return whether this is a player's own id of a game: the public id and four secret characters."""
    return re.fullmatch(r"[A-Za-z0-9]{8}[A-Za-z0-9_-]{4}", game_id) is not None


def is_lichess_id(game_id: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9]{8}", game_id) is not None


def public_id(game_id: str) -> str:
    """Return the id without a player's secret characters."""
    return game_id[:8] if is_player_id(game_id) else game_id


GameId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$"), AfterValidator(public_id)]
UserName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{2,30}$")]
