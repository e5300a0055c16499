"""Game files to a table on disk, once. Memory grows with the number of players, not of games."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from games.errors import UserError
from games.formats.reader import RawGame, Skipped, check_moves, read_raw
from games.game import UNKNOWN, Game
from models.features.game_arrays import INFO, Array, GameArrays, clocks_of, info_of, whole_seconds
from models.features.move_codes import CODE
from models.features.rules import moves_from_san

FORMAT = 2
_COLUMNS: dict[str, Any] = {"moves": np.uint16, "clocks": np.uint16, "starts": np.int64, "info": INFO}
_CHUNK = 2000
_DATE = re.compile(r"(\d{4})(?:-(\d\d))?")

OnSkip = Callable[[Path, Skipped], None]
Read = Callable[[Path], Iterable[RawGame | Skipped]]
Progress = Callable[[str, int, int], None]  # what, how many done, and of how many (0 if unknown)


def table_folder(work: Path, files: Sequence[Path]) -> Path:
    """Return a folder named after the files as they are now, so that a changed file is prepared again."""
    sources = [FORMAT, *([str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns] for path in files)]
    return work / f"games-{hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:12]}"


def prepare(
    files: Sequence[Path], folder: Path, on_skip: OnSkip, progress: Progress = lambda *_: None, read: Read = read_raw
) -> GameArrays:
    """Return the files' games, from their `table_folder` if it holds them already."""
    names = folder / "names.json"  # moved in last, so it marks a whole table
    if not names.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as name:  # another command may be preparing or reading the same files
            draft = Path(name)
            (draft / names.name).write_text(json.dumps(_write(files, draft, on_skip, progress, read)))
            for path in sorted(draft.iterdir(), key=lambda path: path.name == names.name):
                path.replace(folder / path.name)
    moves, clocks, starts, info = (np.asarray(np.memmap(folder / name, kind, "r")) for name, kind in _COLUMNS.items())
    return GameArrays(moves, clocks, starts, info, json.loads(names.read_text()))


def games_by_file(folder: Path) -> list[int]:
    """Return how many games of a prepared table come from each of its files."""
    counts: list[int] = json.loads((folder / "counts.json").read_text())
    return counts


def _write(files: Sequence[Path], folder: Path, on_skip: OnSkip, progress: Progress, read: Read) -> list[str]:
    players: dict[str, tuple[int, str]] = {}

    def number(name: str) -> int:
        return -1 if name == UNKNOWN else players.setdefault(name.casefold(), (len(players), name))[0]

    with ExitStack() as stack:
        out = {name: stack.enter_context((folder / name).open("wb")) for name in _COLUMNS}
        out["starts"].write(np.zeros(1, np.int64).tobytes())
        counts = dict.fromkeys(files, 0)
        played, plies, games = _played(files, on_skip, read, counts), 0, 0
        while chunk := list(islice(played, _CHUNK)):
            ends = plies + np.cumsum([len(moves) for _, moves in chunk])
            info = [
                info_of(game, (number(game.white.name), number(game.black.name)), _month(game)) for game, _ in chunk
            ]
            clocks = [clock for game, moves in chunk for clock in clocks_of(game, len(moves))]
            out["moves"].write(np.concatenate([moves for _, moves in chunk]).tobytes())
            out["clocks"].write(whole_seconds(clocks).tobytes())
            out["starts"].write(ends.tobytes())
            out["info"].write(np.array(info, INFO).tobytes())
            plies = int(ends[-1])
            progress("preparing games", games := games + len(chunk), 0)
    if not plies:
        raise UserError(f"no game with moves in {', '.join(map(str, files))}")
    (folder / "counts.json").write_text(json.dumps(list(counts.values())))
    return [name for _, name in players.values()]


def _played(
    files: Sequence[Path], on_skip: OnSkip, read: Read, counts: dict[Path, int]
) -> Iterator[tuple[Game, Array]]:
    for path in files:
        for raw in read(path):
            item = raw if isinstance(raw, Skipped) else _resolve(raw)
            if isinstance(item, Skipped):
                on_skip(path, item)
            elif len(item[1]):
                counts[path] += 1
                yield item


def _resolve(raw: RawGame) -> tuple[Game, Array] | Skipped:
    """Turn SAN into move codes. The compiled code takes plain SAN, and the reader all other spellings and errors."""
    moves = np.empty(len(raw.san), np.uint16)
    if moves_from_san(np.frombuffer(" ".join([*raw.san, ""]).encode(), np.uint8), moves):
        return raw.game, moves
    game = check_moves(raw)
    return game if isinstance(game, Skipped) else (game, np.array([CODE[move] for move in game.moves], np.uint16))


def _month(game: Game) -> int:
    date = _DATE.match(game.date)
    return 12 * int(date[1]) + int(date[2] or 1) - 1 if date else 0
