import sys
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from models.inference.predictor import Predictor


def uci() -> None:
    """The bot as a UCI engine, for a chess GUI or lichess-bot. It needs no Redis."""
    import asyncio

    from bot.uci.engine import UciEngine

    asyncio.run(UciEngine(_load, lambda line: print(line, flush=True)).run(_lines()))


def _load() -> "Predictor":
    import torch

    from models.inference.predictor import Predictor

    torch.set_num_threads(1)  # one position at a time gains nothing from more
    return Predictor.load()


async def _lines() -> AsyncIterator[str]:
    """Yield standard input's lines from a daemon thread, which suits any input and does not hold up the exit."""
    import asyncio
    import threading

    loop, arrived = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def read() -> None:
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            for line in stream:
                loop.call_soon_threadsafe(arrived.put_nowait, line)
                if line.split() == [b"quit"]:
                    return
        loop.call_soon_threadsafe(arrived.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await arrived.get():
        yield line.decode(errors="surrogateescape")
