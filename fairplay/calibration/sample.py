"""Draws seeded samples of players from the research corpus, to fit and to measure the shipped calibration.

Any prefix of a sample is stratified by site, speed and rating. Every fourth amateur event is held out of the fit.
"""

import io
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from games.errors import UserError
from games.formats.reader import FILE_LIMITS, read_games
from games.formats.text import lines_of
from games.game import UNKNOWN, Game, Side, Speed, speed_of

SHORT_RUN, LONG_RUN, HISTORY = 6, 27, 24  # games
LONG_EVERY = 6  # of the players who have that many games
FIELD_SIZES = range(15, 27)  # players with a SHORT_RUN each; larger events cost more and say no more
FIELD_EVERY = 90  # players
STRONG_BOT = 2500
TRAINING_PLAYERS = 2400  # limited by engine time

_TAG = re.compile(r'\[(\w+) "(.*)"\]')


class _UnparsedSide(NamedTuple):
    """One side of a game, kept as text because parsing every game's moves would take minutes."""

    text: str
    colour: int
    rating: int
    site: str
    speed: Speed | None
    date: str
    event: str
    title: str


@dataclass(frozen=True, eq=False)
class CorpusPlayer:
    run: Sequence[_UnparsedSide]
    others: Sequence[_UnparsedSide] = ()
    field: str = ""  # the event, if all of its players are in the sample

    @cached_property
    def sides(self) -> list[Side]:
        """The consecutive games that the engine analyses."""
        return _sides(self.run)

    @cached_property
    def earlier(self) -> list[Side]:
        """The player's other games, nearest in time first."""
        return _sides(self.others)

    @property
    def stratum(self) -> tuple[str, Speed | None, int]:
        first = self.run[0]
        return first.site, first.speed, min(max(first.rating // 300, 3), 9)


def is_corpus(folder: Path) -> bool:
    return (folder / "masters-train-0.pgn.zst").exists() and (folder / "amateurs").is_dir()


def training_players(corpus: Path) -> tuple[list[CorpusPlayer], list[list[CorpusPlayer]]]:
    """Return the players to fit on, with whole amateur events among them, and the events that are held out."""
    if not is_corpus(corpus):
        raise UserError(f"{corpus} is not the research corpus, with its amateurs. Name the games' files.")
    rng = random.Random(1)
    amateurs = _players(sorted(corpus.glob("amateurs/amateurs-train-*.pgn.zst")))
    events = defaultdict(list)
    for entries in amateurs.values():
        for event, games in Counter(entry.event for entry in entries).items():
            if games >= SHORT_RUN:
                events[event].append(CorpusPlayer([entry for entry in entries if entry.event == event], field=event))
    fields = [players for players in events.values() if len(players) in FIELD_SIZES]
    rng.shuffle(fields)
    held_out = [players for players in fields if _held_out(players[0].field)]
    fitted = [players for players in fields if not _held_out(players[0].field)]

    others = _players([*sorted(corpus.glob("online-train-*.pgn.zst")), corpus / "masters-train-0.pgn.zst"])
    kept = ([entry for entry in entries if not _held_out(entry.event)] for entries in amateurs.values())
    runs = (_run(entries, rng, rng.randrange(LONG_EVERY) == 0) for entries in (*kept, *others.values()))
    players = _stratified(filter(None, runs), rng, cap=150)
    for number, field in reversed(list(enumerate(fitted))):
        place = FIELD_EVERY * number + FIELD_EVERY // 3
        players[place:place] = field
    return players[:TRAINING_PLAYERS], held_out


def held_out_players(corpus: Path) -> list[CorpusPlayer]:
    """Return the test players who have a LONG_RUN of games at one speed."""
    rng, players = random.Random(2), []
    for folder, kinds in ((corpus, ("online", "masters")), (corpus / "amateurs", ("amateurs",))):
        listed = json.loads((folder / "test-players.json").read_text())
        for kind in kinds:
            names = set(listed[kind] if isinstance(listed, dict) else listed)
            found = _players([folder / f"{kind}-test.pgn.zst"])
            players += [_run(entries, rng, long=True) for name, entries in found.items() if name in names]
    return _stratified((each for each in players if each and len(each.run) == LONG_RUN), rng, cap=12)


def strong_bots(corpus: Path, games: int) -> list[CorpusPlayer]:
    players = _players([corpus / "engines.pgn.zst"]).values()
    bots = [[entry for entry in entries if entry.title == "BOT"][:games] for entries in players]
    return [CorpusPlayer(entries) for entries in bots if len(entries) == games and entries[0].rating >= STRONG_BOT]


def _held_out(event: str) -> bool:
    return event != UNKNOWN and crc32(event.encode()) % 4 == 0


def _run(entries: Sequence[_UnparsedSide], rng: random.Random, long: bool) -> CorpusPlayer | None:
    """Choose consecutive games at the player's main speed, or None if there are too few."""
    if len(entries) < SHORT_RUN:
        return None
    speed = Counter(entry.speed for entry in entries).most_common(1)[0][0]
    entries = [entry for entry in entries if entry.speed == speed]
    rng.shuffle(entries)
    entries.sort(key=lambda entry: (entry.date, entry.event))
    size = LONG_RUN if long and len(entries) >= LONG_RUN else SHORT_RUN
    if len(entries) < size or speed == "correspondence":
        return None
    start = rng.randrange(len(entries) - size + 1)
    return CorpusPlayer(entries[start : start + size], (entries[:start][::-1] + entries[start + size :])[:HISTORY])


def _stratified(players: Iterable[CorpusPlayer], rng: random.Random, cap: int) -> list[CorpusPlayer]:
    """Order the players so that a stratum's share of any prefix grows with its size, but only up to `cap`."""
    strata = defaultdict(list)
    for player in players:
        strata[player.stratum].append(player)
    placed = []
    for (site, _, _), stratum in strata.items():
        rng.shuffle(stratum)
        # This flattens the corpus's lopsided mix, and favours the players whom an arbiter brings.
        share = min(len(stratum), cap) ** 0.6 * (2 if site == "otb" else 1)
        placed += [((number + rng.random()) / share, player) for number, player in enumerate(stratum)]
    return [player for _, player in sorted(placed, key=lambda each: each[0])]


def _players(shards: Iterable[Path]) -> Mapping[str, list[_UnparsedSide]]:
    players = defaultdict(list)
    for shard in shards:
        with shard.open("rb") as file:
            blocks = "".join(lines_of(file, FILE_LIMITS)).split("\n\n")
        for head, moves in zip(blocks[::2], blocks[1::2], strict=False):
            tags, text = dict(_TAG.findall(head)), f"{head}\n\n{moves}\n\n"
            base, _, increment = tags.get("TimeControl", "").partition("+")
            speed = speed_of(int(base), int(increment or 0)) if base.isdigit() else None
            for colour, seat in enumerate(("White", "Black")):
                rating, title = tags.get(f"{seat}Elo", ""), tags.get(f"{seat}Title", "")
                if tags[seat] != UNKNOWN and rating.isdigit():
                    facts = tags["Site"], speed, tags["Date"], tags["Event"], title
                    players[tags[seat]].append(_UnparsedSide(text, colour, int(rating), *facts))
    return players


def _sides(entries: Sequence[_UnparsedSide]) -> list[Side]:
    games = read_games(io.BytesIO("".join(entry.text for entry in entries).encode())) if entries else ()
    sides = [Side(game, entry.colour) for game, entry in zip(games, entries, strict=True) if isinstance(game, Game)]
    return [side for side in sides if side.player.rating is not None]
