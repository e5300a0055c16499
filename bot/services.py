"""What all of the bot's games share."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.game.move_selector import MoveSelector
from bot.lobby.account import Account
from bot.settings import BotSettings, Timing
from games.lichess.client import Lichess


@dataclass(frozen=True)
class BotServices:
    redis: Redis
    lichess: Lichess
    brain: MoveSelector
    account: Account
    settings: BotSettings
    timing: Timing
