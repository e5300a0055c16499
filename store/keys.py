"""Key names. They all share one prefix, so that a Redis can hold other things too."""

PREFIX = "plyprint"


def key(*parts: str | int) -> str:
    return ":".join((PREFIX, *map(str, parts)))


def game_key(game_id: str) -> str:
    """Name a game's hash: `next` (the state that waits), `update` (the state analysed), `revision`, `finished`."""
    return key("game", game_id)


def records_key(game_id: str) -> str:
    """Name a game's list, with one record for each position of the analysed state."""
    return key("records", game_id)


def playing_key(name: str) -> str:
    """Name the set of the ids of this player's running games."""
    return key("playing", name.casefold())


def profile_key(name: str) -> str:
    return key("profile", name.casefold())


def notice_channel(game_id: str) -> str:
    return key("changed", game_id)


ENROLLED = key("enrolled")  # a hash, from a name to its StyleEntry
RUNNING_GAMES = key("listed", "running")  # game ids, scored by when they were first seen
FINISHED_GAMES = key("listed", "finished")  # game ids, scored by when they ended
