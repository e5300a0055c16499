"""Makes games/eco.tsv.gz from the files a.tsv to e.tsv of lichess-org/chess-openings, given as arguments."""

import csv
import gzip
import sys
from pathlib import Path

import chess

from games.eco import TABLE

rows: dict[str, tuple[str, str]] = {}
for path in sys.argv[1:]:
    for row in csv.DictReader(Path(path).read_text("utf-8").splitlines(), delimiter="\t"):
        board = chess.Board()
        for san in row["pgn"].split():
            if not san.endswith("."):
                board.push_san(san)
                rows.setdefault(board.epd(), ("", ""))
        rows[board.epd()] = row["eco"], row["name"]
TABLE.write_bytes(gzip.compress("".join("\t".join((epd, *it)) + "\n" for epd, it in rows.items()).encode(), mtime=0))
