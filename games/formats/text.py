"""Turns a file's bytes into lines of text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import chardetng_py

from games.formats.containers import unpack
from games.formats.limits import Limits
from games.scheduling import checkpoint, with_checkpoints

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Where files were joined end to end, UTF-16 starts at its byte-order mark and ends at a tag or mark in 8-bit text.
_JOINT = re.compile(rb'(?=\xff\xfe[\t-~]\0|\xfe\xff\0|\xef\xbb\xbf|\[\w+ ")')


def lines_of(stream: BinaryIO, limits: Limits) -> Iterator[str]:
    """Yield the lines of a plain, compressed or zipped file. Raises ReadError as `unpack` does."""
    return chain.from_iterable(text_lines(blocks, limits) for blocks in unpack(stream, limits))


def text_lines(blocks: Iterable[bytes], limits: Limits) -> Iterator[str]:
    """Yield the lines, each ending in "\\n". A line that is past the limit of a game comes in pieces that are too."""
    newlines, unfinished = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in _decoded(blocks):
        *lines, unfinished = (unfinished + newlines.decode(text)).split("\n")
        yield from with_checkpoints([line + "\n" for line in lines])
        if len(unfinished) > limits.max_game_chars:
            yield unfinished
            unfinished = ""
    if unfinished := unfinished + newlines.decode("", final=True):
        yield unfinished


def _decoded(blocks: Iterable[bytes]) -> Iterator[str]:
    utf16 = None
    for block in blocks:
        for piece in with_checkpoints(_JOINT.split(block)) if b"\0" in block else (block,):
            if piece.startswith(_UTF16_MARKS):
                utf16 = codecs.getincrementaldecoder("utf-16")("replace")
            elif _JOINT.match(piece):
                utf16 = None
            yield utf16.decode(piece) if utf16 else _decode(piece)


def _decode(data: bytes) -> str:
    """Decode each line, and each comment in it, by itself: joined files differ, and short texts are quick to tell."""
    if data.isascii():
        return data.decode()
    if len(parts := data.splitlines(keepends=True)) > 1:
        return "".join(map(_decode, parts))
    if len(parts := data.split(b"{")) > 1:
        return "{".join(map(_decode, parts))
    checkpoint()
    return data.decode(chardetng_py.detect(data, allow_utf8=True), "replace").replace("\ufeff", "")
