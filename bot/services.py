"""What all of the bot's games share."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.account import Account
from bot.brain import Brain
from bot.settings import BotSettings, Timing
from games.lichess import Lichess


@dataclass(frozen=True)
class Services:
    redis: Redis
    lichess: Lichess
    brain: Brain
    account: Account
    settings: BotSettings
    timing: Timing
