"""The connections and caches that the requests of one API process share."""

from dataclasses import dataclass

from aiohttp import web
from redis.asyncio import Redis

from extension_api.live.rooms import Rooms
from extension_api.settings import ApiSettings
from games.lichess.client import Lichess
from insight.gate.presence import Presence


@dataclass(frozen=True)
class ApiServices:
    redis: Redis
    settings: ApiSettings
    lichess: Lichess
    presence: Presence
    rooms: Rooms


SERVICES = web.AppKey("services", ApiServices)
