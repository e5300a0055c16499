from pathlib import Path
from typing import Annotated

import typer

from games.errors import UserError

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

    from games.lichess.bot_client import Account, BotClient
    from games.lichess.client import Lichess, LichessSettings, LocalLimiter

    async def look() -> Account:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            return await BotClient(lichess).account()

    async def change() -> None:
        async with Lichess(LichessSettings(), LocalLimiter()) as lichess:
            await BotClient(lichess).upgrade()

    found = asyncio.run(look())
    if found.is_bot:
        print(f"{found.name} is already a BOT account.")
        return
    if found.games:
        raise UserError(f"{found.name} has played games, and Lichess upgrades only an account with none.")
    print(f"This cannot be undone: {found.name} will only ever be able to play as a bot.")
    if not yes and typer.prompt("Type the account's name to go on", "", show_default=False).lower() != found.id:
        raise UserError("Nothing was changed.")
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
    from bot.service import serve
    from games.lichess.client import LichessSettings
    from games.lichess.tokens import TokenError, how_to_get
    from plyprint.settings import Settings
    from store.connection import connect

    if not LichessSettings().token:
        raise TokenError(f"The bot needs a token in PLYPRINT_LICHESS_TOKEN. {how_to_get('bot:play')}")
    async with connect(Settings().find_redis()) as redis:
        await serve(redis)
