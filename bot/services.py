"""What all of the bot's games share."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.game.move_selector import MoveSelector
from bot.settings import BotSettings, Timing
from games.lichess.bot_client import Account, BotClient
from games.lichess.client import Lichess


@dataclass(frozen=True)
class BotServices:
    redis: Redis
    lichess: Lichess
    selector: MoveSelector
    account: Account
    settings: BotSettings
    timing: Timing

    @property
    def bot_client(self) -> BotClient:
        return BotClient(self.lichess, self.timing.call)
