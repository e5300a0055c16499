"""Cuts JSON into games: Lichess's NDJSON, chess.com's monthly archives, and arrays of either site's games."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from games.formats.lichess_json import raw_export
from games.formats.limits import BadGame, Limits, RawGame, ReadError, Skipped
from games.formats.pgn import read_pgn
from games.formats.tags import require_standard

# All that may stand between two games, in one archive or in several that were joined.
_BETWEEN = re.compile(r'(?:[\s,\[\]}`]++|\{\s*+"games"\s*+:)*+')
_DECODER = json.JSONDecoder()


def read_ndjson(lines: Iterable[str], limits: Limits, first: int = 1) -> Iterator[RawGame | Skipped]:
    """Yield one item for each line, numbered from `first`. Raises ReadError at a line that is too long."""
    number, size = first, 0
    for line in lines:
        size += len(line)
        if size > limits.max_game_chars:
            raise limits.too_long(number)
        if line := line.strip().strip(",`"):
            item = raw_export(line, number)
            yield _other_line(line, item, limits) if isinstance(item, Skipped) else item
            number, size = number + 1, 0


def read_json(texts: Iterable[str], limits: Limits, first: int = 1) -> Iterator[RawGame | Skipped]:
    """Yield one item for each game of a JSON document, numbered from `first`, without holding the whole document.

    Raises ReadError at a game that is too long. A game that is not valid JSON is the last item.
    """
    texts, buffer, at, number = iter(texts), "", 0, first
    while True:
        if len(buffer) - at <= limits.max_game_chars and (more := _take(texts, 2 * limits.max_game_chars)):
            buffer, at = buffer[at:] + more, 0
        if (between := _BETWEEN.match(buffer, at)) and between.end() > at:
            at = between.end()
            continue
        if at == len(buffer):
            if buffer.rstrip().endswith((",", "[")):
                yield Skipped(number, "the JSON is cut off before it")
            return
        try:
            data, at = _DECODER.raw_decode(buffer, at)
        except (ValueError, RecursionError) as error:
            if len(buffer) - at > limits.max_game_chars:
                raise ReadError(f"{limits.too_long(number)}, or it is not valid JSON") from None
            yield Skipped(number, f"the JSON is damaged or cut off from here on ({getattr(error, 'msg', 'too deep')})")
            return
        yield _game(data, number, limits)
        number += 1


def _take(texts: Iterator[str], size: int) -> str:
    taken = []
    while size > 0 and (text := next(texts, None)) is not None:
        taken.append(text)
        size -= len(text)
    return "".join(taken)


def _other_line(line: str, skipped: Skipped, limits: Limits) -> RawGame | Skipped:
    try:
        return _game(json.loads(line), skipped.number, limits)
    except (ValueError, RecursionError):
        return skipped


def _game(data: Any, number: int, limits: Limits) -> RawGame | Skipped:
    """Return a game of chess.com's, which holds its PGN, or else of Lichess's."""
    if not isinstance(data, dict):
        return Skipped(number, "it is not a JSON object")
    if "players" in data or not data.keys() & {"pgn", "rules"}:
        return raw_export(data, number)
    try:
        require_standard(str(data.get("rules", "")), None)
    except BadGame as error:
        return Skipped(number, str(error))
    pgn = data.get("pgn")
    # JSON can spell half a character, which no other format could store.
    lines = pgn.encode(errors="replace").decode().splitlines() if isinstance(pgn, str) else []
    return next(read_pgn((f"{line}\n" for line in lines), limits, number), Skipped(number, "it has no PGN"))
