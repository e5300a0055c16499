"""Every fault, under load, against separate processes; then the check that nothing was lost."""

import asyncio
import random
import time
from contextlib import ExitStack, suppress

import aiohttp

from insight.live.overlay import describe
from insight.live.step import analyse
from plyprint.evaluation.bench.rig import Rig
from store import api_keys
from store.connection import connect
from store.live import overlays, queue, wanted
from store.people import profiles
from tests.chaos.crowd import ARENA, Follower, Players, stalled_client
from tests.standin.server import StandIn
from tests.worker.games import assert_same_records, assert_same_styles, random_moves, send_bad_messages

SECONDS_A_ROUND = 900  # far more than it takes
DELIVERY_SECONDS = 10  # for an update that is already stored to reach a socket


async def weather(folder, predictor, games, rounds, seed):
    async with StandIn() as standin, aiohttp.ClientSession() as session:
        with Rig(folder, standin.url) as rig, ExitStack() as stalled:
            rig.environment |= {
                "PLYPRINT_LICHESS_POLL_SECONDS": "0.5",
                "PLYPRINT_LICHESS_PAUSE_SECONDS": "1",
                "PLYPRINT_REVIEW_LEASE_SECONDS": "5",
                "PLYPRINT_REVIEW_NICENESS": "0",
            }
            try:
                async with connect(rig.redis.url) as redis, asyncio.timeout(SECONDS_A_ROUND * rounds):
                    storm = Storm(rig, standin, redis, session, stalled, games, random.Random(seed))
                    return await storm.run(predictor, rounds)
            except BaseException:
                print(rig.log.read_text()[-5000:])
                raise


class Storm:
    def __init__(self, rig, standin, redis, session, stalled, games, chance):
        self.rig, self.standin, self.redis, self.session, self.chance = rig, standin, redis, session, chance
        self.stalled = stalled
        self.players = Players(standin, redis, games, chance)
        self.workers, self.apis = [], {}
        self.profiles, self.reviews, self.take_overs = [], [], []
        ids = list(self.players.moves)
        self.followers = [Follower(session, self.apis, id, chance) for id in ids[:4] + ids[-4:]]

    async def run(self, predictor, rounds):
        self.key = {"Authorization": f"Bearer {await api_keys.create(self.redis, 'chaos')}"}
        self.rig.start("watch", f"https://lichess.org/tournament/{ARENA}")  # the requests go to the stand-in
        await self.mend()
        async with asyncio.TaskGroup() as tasks:
            following = [tasks.create_task(follower.follow()) for follower in self.followers]
            playing = tasks.create_task(self.players.play())
            for number in range(rounds):
                if number:
                    await self.mend()
                await self.one_round(f"Person{number}")
            playing.cancel()
            await self.players.finish()
            await self.rig.until(self.all_stored, every=0.2)
            for follower in self.followers:
                await self.check_follower(follower)
            for task in following:
                task.cancel()
        await self.check(predictor)
        return {
            "games": len(self.players.moves),
            "plies": sum(self.players.plies.values()),
            "profiles": len(self.profiles),
            "reviews": len(self.reviews),
            "take_over_seconds": self.take_overs,
        }

    async def mend(self):
        self.workers += [self.rig.start_worker() for _ in range(2 - len(self.workers))]
        for process, url in await asyncio.gather(*(self.rig.start_api() for _ in range(2 - len(self.apis)))):
            self.apis[url] = process
        await self.rig.until_sharing(self.redis, 2)

    async def one_round(self, name):
        await self.rig.until(self.streaming)
        for url in self.apis:
            self.stalled.enter_context(stalled_client(url, self.followers[-1].game_id))
        await send_bad_messages(self.redis)
        self.standin.cut_streams()
        self.standin.fail("^/api/games/export", 429)

        game = self.standin.add_game(name, "Rival").play(random_moves(self.chance, 24)).finish()
        review = await self.ask("POST", "/reviews", data=game.pgn().encode())
        self.reviews.append(review["id"])
        profile = asyncio.create_task(self.ask("GET", f"/players/{name}"))
        await self.kill_worker()
        self.profiles.append((await profile)["player"])

        await self.restart_redis()
        await self.rig.until(self.streaming)
        self.standin.cut_streams()
        self.rig.kill(self.apis.pop(self.chance.choice(list(self.apis))))
        await self.rig.until(self.reviews_ended, every=0.2)

    async def kill_worker(self):
        self.rig.kill(self.workers.pop(self.chance.randrange(2)))
        killed_at = time.monotonic()
        await self.rig.until_sharing(self.redis, 1)
        self.take_overs.append(round(time.monotonic() - killed_at, 1))

    async def restart_redis(self):
        self.rig.redis.process.kill()
        self.rig.redis.process.wait()
        await asyncio.sleep(1)  # the length of the outage
        await asyncio.to_thread(self.rig.redis.start)

    async def ask(self, method, path, **options):
        url = f"{self.chance.choice(list(self.apis))}/api/v1{path}"
        headers = self.key if path.startswith("/reviews") else None
        while True:
            async with self.session.request(method, url, headers=headers, **options) as response:
                if "slow down" not in await response.text():  # the pause after our own 429
                    assert response.ok, await response.text()
                    return await response.json()
            await asyncio.sleep(0.5)

    async def streaming(self):
        return self.standin.streams("^/api/stream/game/")

    async def reviews_ended(self):
        return all(job["state"] in ("done", "failed") for job in (await self.ask("GET", "/reviews"))["reviews"])

    async def all_stored(self):
        """The watcher lets a game go only after its last export, whose finer clocks change the records once more."""
        watcher = await wanted.lichess_status(self.redis)
        if watcher.state == "off" or watcher.games or await queue.backlog(self.redis):
            return False
        finished = {update.game.id for update in await overlays.listed(self.redis, 10**6) if update.game.finished}
        return finished >= set(self.players.moves) and all(follower.finished for follower in self.followers)

    async def check_follower(self, follower):
        update, records, _ = await overlays.read(self.redis, follower.game_id)
        stored = [ply.model_dump(mode="json") for ply in describe(update.game, records)]
        with suppress(TimeoutError):
            async with asyncio.timeout(DELIVERY_SECONDS), follower.updated:
                await follower.updated.wait_for(lambda: follower.plies == stored)
        assert follower.plies == stored, follower.game_id

    async def check(self, predictor):
        for id in self.players.moves:
            unopened = await overlays.peek(self.redis, id)
            update, records, _ = await overlays.read(self.redis, id)
            assert update.game.moves == self.players.played(id), id
            [offline] = analyse(predictor, [update.game])
            assert_same_styles(unopened.records, offline)
            assert_same_records(records, offline)
        for name in self.profiles:
            assert await profiles.load(self.redis, name), name
        for id in self.reviews:
            assert (await self.ask("GET", f"/reviews/{id}/report"))["players"]
