"""Opens a plain, compressed or zipped file within the limits on size."""

import bz2
import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, BinaryIO

from games.formats.limits import Limits, ReadError
from games.scheduling import checkpoint

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK = 1 << 16
ZIP_MAGIC = b"PK\3\4"
_UNPACKERS: dict[bytes, Callable[[BinaryIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh": bz2.BZ2File,
    b"\x28\xb5\x2f\xfd": zstd.ZstdFile,
    b"\x50\x2a\x4d\x18": zstd.ZstdFile,  # pzstd, which packs Lichess's monthly dumps, starts with a skippable frame
}
_ARCHIVE_SUFFIXES = (".zip", ".gz", ".bz2", ".zst", ".7z", ".rar", ".xz")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError)


class _Counted(io.RawIOBase):
    """Counts what is read, and leaves the caller's stream open."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, check: Callable[[int], None] | None = None) -> None:
        self._stream, self._check, self.count = stream, check, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        checkpoint()
        view = memoryview(buffer)
        data = self._stream.read(len(view))
        view[: len(data)] = data
        self.count += len(data)
        if self._check:
            self._check(self.count)
        return len(data)


def unpack(stream: BinaryIO, limits: Limits) -> Iterator[Iterator[bytes]]:
    """Yield the contents of each file in a zip archive, or else of the stream itself, in blocks.

    A block ends with a line, unless that line is very long. Raises ReadError for a file that is damaged or past the
    limits; where the stream is seekable, the limits are checked before the first block.
    """
    if stream.seekable():
        start, magic = stream.tell(), stream.read(len(ZIP_MAGIC))
        stream.seek(start)
        if magic == ZIP_MAGIC:
            archive = open_zip(stream, limits)
            yield from (_unzip(archive, member) for member in archive.infolist() if _is_content(member))
            return
        _look_ahead(stream, limits)
    yield _decompress(stream, limits)


def open_zip(stream: BinaryIO, limits: Limits) -> zipfile.ZipFile:
    """Return the archive, or raise ReadError if it is damaged or past the limits.

    The sizes that an archive states can be trusted, because `zipfile` never reads past them.
    """
    with _zip_errors():
        archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    if len(members) > limits.max_members:
        raise ReadError(f"the archive holds more than {limits.max_members:,} files, which is the limit")
    limits.check_size(sum(member.file_size for member in members), stream.seek(0, io.SEEK_END))
    for member in members:
        if member.flag_bits & 1:
            raise ReadError("the archive has a password: unpack it first")
        # zipfile unpacks the other methods without a bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ReadError("the archive is not packed with Deflate, the usual method: unpack it first")
        if member.filename.lower().endswith(_ARCHIVE_SUFFIXES) and _is_content(member):
            raise ReadError(f"the archive holds another one, {member.filename[:100]!r}: unpack it first")
    return archive


def _is_content(member: zipfile.ZipInfo) -> bool:
    """Return False for folders, and for the hidden files that macOS adds."""
    return not member.filename.endswith("/") and not PurePosixPath(member.filename).name.startswith(".")


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise ReadError(f"the .zip file is damaged or incomplete: {error}") from error


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    with _zip_errors(), archive.open(member) as plain:
        yield from _blocks(_Counted(plain))


def _decompress(stream: BinaryIO, limits: Limits) -> Iterator[bytes]:
    counted = _Counted(stream)
    packed = io.BufferedReader(counted, CHUNK)
    start = packed.peek(4)
    unpacker = next((each for magic, each in _UNPACKERS.items() if start.startswith(magic)), None)
    try:
        with unpacker(packed) if unpacker else packed as plain:
            yield from _blocks(_Counted(plain, lambda size: limits.check_size(size, counted.count)))
    except (EOFError, OSError, zlib.error, zstd.ZstdError) as error:
        if unpacker is None:
            raise
        raise ReadError(f"the compressed file is damaged or incomplete: {error}") from error


def _blocks(plain: _Counted) -> Iterator[bytes]:
    buffered = io.BufferedReader(plain, CHUNK)
    while block := buffered.read(CHUNK) + buffered.readline(CHUNK):
        yield block


def _look_ahead(stream: BinaryIO, limits: Limits) -> None:
    """Refuse a bomb at once with a dry run: unpacking is far quicker than reading games."""
    start, size = stream.tell(), 0
    for block in _decompress(stream, limits):
        size += len(block)
        within_ratio = (stream.tell() - start) * limits.max_ratio > limits.ratio_after + 2 * CHUNK
        if limits.max_bytes is None and (size > limits.ratio_after or within_ratio):
            break
    stream.seek(start)
