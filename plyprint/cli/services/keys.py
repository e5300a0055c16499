from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from games.errors import UserError

if TYPE_CHECKING:
    from redis.asyncio import Redis

app = typer.Typer(help="API keys for fair-play reviews.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Whose key it is.")]


@app.command()
def create(name: Name) -> None:
    """Make a key and print it. Only its hash is stored, so it is never shown again."""
    from store import api_keys

    async def act(redis: "Redis") -> None:
        print(await api_keys.create(redis, name))

    _run(act)


@app.command("list")
def list_keys() -> None:
    """List the keys' names, and how many reviews each has."""
    from store import api_keys, reviews

    async def act(redis: "Redis") -> None:
        for key in await api_keys.listed(redis):
            print(f"{key.name}\tmade {key.created:%Y-%m-%d}\t{len(await reviews.listed(redis, key.id))} reviews")

    _run(act)


@app.command()
def rotate(name: Name) -> None:
    """Replace a lost or leaked key with a new one, which keeps its reviews."""
    from store import api_keys

    async def act(redis: "Redis") -> None:
        print(await api_keys.rotate(redis, name))

    _run(act)


@app.command()
def revoke(
    name: Name, erase_reviews: Annotated[bool, typer.Option("--erase-reviews", help="Needed if it has any.")] = False
) -> None:
    """End a key for good."""
    from store import api_keys, reviews

    async def act(redis: "Redis") -> None:
        owner = (await api_keys.named(redis, name)).id
        if await reviews.listed(redis, owner) and not erase_reviews:
            raise UserError(
                f"{name!r} has reviews, which no other key can read. Add --erase-reviews to erase them, "
                "or use `plyprint keys rotate` to keep them under a new secret."
            )
        await api_keys.revoke(redis, name)
        for job in await reviews.listed(redis, owner):
            await reviews.delete(redis, owner, job.id)

    _run(act)


def _run(act: Callable[["Redis"], Awaitable[None]]) -> None:
    import asyncio

    from plyprint.settings import Settings
    from store.connection import CONNECTION_ERRORS, connect

    async def connected() -> None:
        async with connect(Settings().find_redis()) as redis:
            await act(redis)

    try:
        asyncio.run(connected())
    except CONNECTION_ERRORS as error:
        raise UserError(f"Redis cannot be reached ({error}). Is `plyprint up` running?") from None
