"""Where the Stockfish program is."""

import os
import shutil
from pathlib import Path


class NoStockfish(ValueError):
    """Stockfish is not installed, or not where the user said."""


def find_stockfish() -> Path:
    """PLYPRINT_STOCKFISH if set, else `stockfish` on the PATH or in /usr/games, where Debian puts it."""
    if named := os.environ.get("PLYPRINT_STOCKFISH"):
        if found := shutil.which(os.path.expanduser(named)):
            return Path(found)
        raise NoStockfish(f"PLYPRINT_STOCKFISH is {named!r}, which is not a program that can be run.")
    if found := shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games"):
        return Path(found)
    raise NoStockfish(
        "Stockfish was not found. Install it (apt install stockfish, brew install stockfish) "
        "or set PLYPRINT_STOCKFISH to its path."
    )
