"""Reads a multipart form within limits of size and time."""

import asyncio
from typing import NamedTuple

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from extension_api.http.problems import Problem
from extension_api.http.routing import BODY_SECONDS
from games.formats.movetext import printable

MAX_FIELDS = 500
FILE_SCHEMA = {"type": "string", "format": "binary"}


class FormPart(NamedTuple):
    name: str
    filename: str  # empty if it has none
    data: bytes


async def read_form(request: web.Request, max_bytes: int) -> list[FormPart]:
    """Return the parts in order. Raises a 413 if they are too large together, and a 400 if the form is broken."""
    parts: list[FormPart] = []
    size = 0
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for part in await request.multipart():
                if not isinstance(part, BodyPartReader) or len(parts) == MAX_FIELDS:
                    raise Problem(400, f"A form may have {MAX_FIELDS} plain fields at most.")
                data = bytearray()
                while not part.at_eof():
                    data += (chunk := await part.read_chunk(2**16))
                    if (size := size + len(chunk)) > max_bytes:
                        raise Problem(413, f"The request is larger than the limit of {max_bytes / 2**20:.3g} MiB.")
                parts.append(FormPart(part.name or "", printable(part.filename or "", 200), bytes(data)))
    except TimeoutError:
        raise Problem(400, f"The request did not arrive within {BODY_SECONDS} s.") from None
    except (ValueError, AssertionError, HttpProcessingError, web.RequestPayloadError, ConnectionError):
        raise Problem(400, "The form was cut short or badly encoded.") from None
    return parts
