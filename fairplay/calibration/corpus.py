"""Draws seeded samples of players from the research corpus, to fit and to measure the shipped calibration."""

import io
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from games.errors import UserError
from games.formats.reader import FILE_LIMITS, read_games
from games.formats.text import lines_of
from games.game import UNKNOWN, Game, Side, Speed, speed_of

PLAYERS = 600
EVENT_GAMES = 12
MIN_GAMES = 9
EARLIER_GAMES = 24
STRONG_BOT = 2500


class _UnparsedSide(NamedTuple):
    """One side of a game, kept as text because parsing every game's moves would take minutes."""

    text: str
    colour: int
    rating: int
    site: str
    speed: Speed | None
    date: str
    title: str


def calibration_players(corpus: Path) -> list[list[Side]]:
    """Return each player's consecutive games at one speed, then earlier ones. Any prefix is a stratified sample."""
    rng = random.Random(1)
    shards = [*sorted(corpus.glob("online-train-*.pgn.zst")), corpus / "masters-train-0.pgn.zst"]
    if not shards[-1].exists():
        raise UserError(f"{corpus} is not the research corpus, which has {shards[-1].name}. Name the games' files.")
    strata = defaultdict(list)
    for entries in _players(shards).values():
        speed = Counter(entry.speed for entry in entries).most_common(1)[0][0]
        entries = [entry for entry in entries if entry.speed == speed]
        rng.shuffle(entries)
        entries.sort(key=lambda entry: entry.date)
        if len(entries) < MIN_GAMES:
            continue
        start = rng.randrange(max(1, len(entries) - EVENT_GAMES + 1))
        event = entries[start : start + EVENT_GAMES]
        others = (entries[:start][::-1] + entries[start + EVENT_GAMES :])[:EARLIER_GAMES]
        band = min(max(sum(entry.rating for entry in event) // len(event) // 300, 3), 9)
        if speed != "correspondence":
            strata[event[0].site, speed, band].append((event, others))
    placed = []
    for stratum in strata.values():
        rng.shuffle(stratum)
        share = min(len(stratum), 150) ** 0.6  # flattens the corpus's lopsided mix
        placed += [((number + rng.random()) / share, player) for number, player in enumerate(stratum)]
    placed.sort(key=lambda each: each[0])
    return [_sides(event + others) for _, (event, others) in placed[:PLAYERS]]


def held_out_players(corpus: Path, kind: str, count: int, max_games: int) -> list[list[Side]]:
    """Return the rated games of the first `count` test players of a kind, "online" or "masters"."""
    names = set(json.loads((corpus / "test-players.json").read_text())[kind])
    players = _players([corpus / f"{kind}-test.pgn.zst"])
    chosen = [entries for name, entries in players.items() if name in names][:count]
    return [_sides(entries[:max_games]) for entries in chosen]


def strong_bots(corpus: Path, games: int) -> list[list[Side]]:
    players = _players([corpus / "engines.pgn.zst"]).values()
    bots = [[entry for entry in entries if entry.title == "BOT"][:games] for entries in players]
    return [_sides(entries) for entries in bots if len(entries) == games and entries[0].rating >= STRONG_BOT]


def _players(shards: Iterable[Path]) -> dict[str, list[_UnparsedSide]]:
    players = defaultdict(list)
    for shard in shards:
        with shard.open("rb") as file:
            blocks = "".join(lines_of(file, FILE_LIMITS)).split("\n\n")
        for head, moves in zip(blocks[::2], blocks[1::2], strict=False):
            tags, text = dict(re.findall(r'\[(\w+) "(.*)"\]', head)), f"{head}\n\n{moves}\n\n"
            control = re.fullmatch(r"(\d+)(?:\+(\d+))?", tags.get("TimeControl", ""))
            speed = speed_of(int(control[1]), int(control[2] or 0)) if control else None
            for colour, seat in enumerate(("White", "Black")):
                rating, title = tags.get(f"{seat}Elo", ""), tags.get(f"{seat}Title", "")
                if tags[seat] != UNKNOWN and rating.isdigit():
                    players[tags[seat]].append(
                        _UnparsedSide(text, colour, int(rating), tags["Site"], speed, tags["Date"], title)
                    )
    return players


def _sides(entries: Sequence[_UnparsedSide]) -> list[Side]:
    games = read_games(io.BytesIO("".join(entry.text for entry in entries).encode()))
    sides = [Side(game, entry.colour) for game, entry in zip(games, entries, strict=True) if isinstance(game, Game)]
    return [side for side in sides if side.player.rating is not None]
