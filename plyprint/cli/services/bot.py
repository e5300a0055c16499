from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.callback(invoke_without_command=True)
def bot(context: typer.Context) -> None:
    """Play on a Lichess BOT account, and tell challengers what their style is like."""
    if context.invoked_subcommand is None:
        from plyprint.cli import service

        service.run(_play())


@app.command()
def upgrade(yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Make the token's account a BOT account. This cannot be undone."""
    import asyncio

    from bot.lobby import account
    from games.lichess.client import Lichess, LichessSettings, LocalLimiter

    async def look() -> account.Account:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            return await account.account_of(lichess)

    async def change() -> None:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            await account.upgrade(lichess)

    found = asyncio.run(look())
    if found.is_bot:
        print(f"{found.name} is already a BOT account.")
        return
    if found.games:
        raise ValueError(f"{found.name} has played games, and Lichess upgrades only an account with none.")
    print(f"This cannot be undone: {found.name} will only ever be able to play as a bot.")
    if not yes and typer.prompt("Type the account's name to go on", "", show_default=False).lower() != found.id:
        raise ValueError("Nothing was changed.")
    asyncio.run(change())
    print(f"{found.name} is now a BOT account. `plyprint up` or `plyprint bot` starts playing.")


@app.command()
def measure(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="Rated online games.")
    ],
    positions: Annotated[int, typer.Option(min=1, help="For each rating.")] = 700,
    games: Annotated[int, typer.Option(min=1, help="For each rating and Stockfish level.")] = 12,
) -> None:
    """Measure the bot's blunders against these people's, its strength against Stockfish, and its endings."""
    import asyncio

    from plyprint.evaluation.bot import print_figures

    asyncio.run(print_figures(files, positions, games))


async def _play() -> None:
    from bot.lobby.account import NO_TOKEN
    from bot.service import serve
    from games.lichess.client import LichessSettings
    from plyprint.settings import Settings
    from store.connection import connect

    if not LichessSettings().token:
        raise ValueError(NO_TOKEN)
    async with connect(Settings().find_redis()) as redis:
        await serve(redis)
