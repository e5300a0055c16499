"""A file, compressed or not, as lines of text within the limits."""

import bz2
import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, cast

from games.formats.limits import MB, Limits, ReadError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK = 1 << 16
UNPACKERS: dict[bytes, Callable[[BinaryIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh": bz2.BZ2File,
    b"\x28\xb5\x2f\xfd": zstd.ZstdFile,
    b"\x50\x2a\x4d\x18": zstd.ZstdFile,  # pzstd, which packs Lichess's monthly dumps, starts with a skippable frame
}


class _Counted(io.RawIOBase):
    """Counts what is read, and leaves the caller's stream open."""

    def __init__(self, stream: BinaryIO | io.BufferedIOBase, check: Callable[[int], None] | None = None) -> None:
        self._stream, self._check, self.count = stream, check, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._stream.read(len(view))
        view[: len(data)] = data
        self.count += len(data)
        if self._check:
            self._check(self.count)
        return len(data)


@contextmanager
def _unpacked(stream: BinaryIO, limits: Limits) -> Iterator[io.BufferedReader]:
    counted = _Counted(stream)
    packed = io.BufferedReader(counted, CHUNK)
    start = packed.peek(4)
    unpack = next((unpack for magic, unpack in UNPACKERS.items() if start.startswith(magic)), None)

    def check(size: int) -> None:
        if limits.max_bytes is not None and size > limits.max_bytes:
            raise ReadError(f"the file holds more than {limits.max_bytes / MB:g} MB of text, which is the limit")
        if size > max(limits.ratio_after, limits.max_ratio * counted.count):
            raise ReadError(
                f"the file unpacks to more than {limits.max_ratio} times its size, which is the limit;"
                " if it really holds games, unpack it first"
            )

    try:
        with unpack(packed) if unpack else packed as plain:
            yield io.BufferedReader(_Counted(plain, check), CHUNK)
    except (EOFError, OSError, zlib.error, zstd.ZstdError) as error:
        if unpack is None:
            raise
        raise ReadError(f"the compressed file is damaged or incomplete: {error}") from error


def _look_ahead(stream: BinaryIO, limits: Limits) -> None:
    """Unpacking is far quicker than reading games, so a dry run refuses a bomb at once."""
    start = stream.tell()
    with _unpacked(stream, limits) as plain:
        size = 0
        while size <= (limits.max_bytes or limits.ratio_after) and (chunk := plain.read(CHUNK)):
            size += len(chunk)
            if limits.max_bytes is None and (stream.tell() - start) * limits.max_ratio > limits.ratio_after + CHUNK:
                break  # what is left of the dry run cannot go over the ratio
    stream.seek(start)


def lines_of(stream: BinaryIO, limits: Limits) -> Iterator[str]:
    """No line is longer than one character over the limit of a game, whose reader then refuses it."""
    if stream.seekable():
        _look_ahead(stream, limits)
    with _unpacked(stream, limits) as plain:
        if b"\0" in plain.peek(64)[:64]:
            raise ReadError(
                "this is not UTF-8 text: unpack a .zip or .7z, export a database as PGN, or save UTF-16 text as UTF-8"
            )
        text = io.TextIOWrapper(cast(BinaryIO, plain), encoding="utf-8-sig", errors="replace")
        yield from iter(partial(text.readline, limits.max_game_chars + 1), "")


def too_long(number: int, limits: Limits) -> ReadError:
    return ReadError(
        f"game {number}, with the text around it, is over {limits.max_game_chars:,} characters, which is the limit"
    )
