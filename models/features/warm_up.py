"""Compile the chess code, or load it from Numba's cache, before the first real position."""

import sys
from functools import cache
from typing import Any

import numpy as np
from numba.core import event

from models.features import CACHE, read_only
from models.features.context import context_features
from models.features.encode import encode
from models.features.rules import START, boards_at, first_illegal, moves_from_san, moves_from_uci
from models.features.softmax import expected, log_softmax


class _CompileNotice(event.Listener):
    """Tells the user, once, that Numba has begun to compile."""

    told = False

    def on_start(self, _event: event.Event) -> None:
        if not self.told:
            when = "once" if CACHE else "at every start, as no cache folder is writable (set XDG_CACHE_HOME)"
            print(f"Compiling the chess code. This happens {when}, and takes about half a minute.", file=sys.stderr)
        self.told = True

    def on_end(self, _event: event.Event) -> None:
        pass


@cache
def warm_up() -> None:
    """Call each compiled function once."""
    moves, zero = np.zeros(0, np.uint16), np.zeros(1, np.int64)
    ones, offsets = np.ones((5, 1), np.float32), np.array([0, 5])
    with event.install_listener("numba:compile", _CompileNotice()):
        _load(first_illegal, START, moves, np.zeros(2, np.int64), zero)
        _load(boards_at, START, moves, zero, zero)
        _load(context_features, ones, 0, 0)
        _load(log_softmax, ones, ones[:1, None], offsets)
        _load(expected, ones, ones, offsets)
        _load(moves_from_san, np.frombuffer(b"", np.uint8), moves)
        _load(moves_from_uci, np.frombuffer(b"", np.uint8), moves)
        _load(encode, read_only(START), read_only(moves), read_only(zero), read_only(zero))


def _load(function: Any, *arguments: object) -> None:
    try:
        function(*arguments)
    except OSError as error:
        print(f"The compiled code cannot be kept in {CACHE}: {error.strerror}.", file=sys.stderr)
        function._cache.disable()
        function(*arguments)
    except Exception:  # unpickling a damaged cache can raise anything, and a real fault is raised again below
        function.recompile()  # empties the function's cache
        function(*arguments)
