import pytest

from games.classics import classic_games
from games.game import Player
from store import profiles
from store.profiles import ProfileRequest
from worker.calls.profiles import embed_enrolled, profile
from worker.context import WorkerContext

GAMES = [game.model_copy(update={"white": Player(name="Ann")}) for game in classic_games()[:2]]


async def ask(context, games):
    await profiles.expect(context.redis, "Ann")
    return await profile(context, ProfileRequest(player="ann", games=games, keep=True).model_dump_json().encode())


async def test_a_running_game_never_enters_a_profile(redis, predictor):
    context = WorkerContext(redis, predictor)
    assert await ask(context, [GAMES[0], GAMES[1].cut(20)]) == await ask(context, GAMES[:1])
    with pytest.raises(ValueError, match="no finished games"):
        await ask(context, [GAMES[1].cut(20)])


async def test_enrolment_keeps_a_profile_and_new_weights_embed_it_again(redis, predictor):
    context = WorkerContext(redis, predictor)
    assert not await profiles.enrol(redis, "Ann")
    await ask(context, GAMES)
    (name,) = await redis.keys("*:profile:*")
    assert await redis.ttl(name) > 0 and await profiles.enrol(redis, "ANN")

    stored = await profiles.load(redis, "Ann")
    await profiles.save(redis, stored.model_copy(update={"weights": "older", "vector": [1.0]}))
    await embed_enrolled(context)
    (entry,) = await profiles.enrolled(redis)
    assert entry.weights == predictor.weights_id and entry.vector == pytest.approx(stored.vector, abs=1e-4)
    assert await redis.ttl(name) == -1

    await profiles.withdraw(redis, "Ann")
    assert await redis.ttl(name) > 0
    await profiles.erase(redis, "Ann")
    await profiles.save(redis, stored)
    assert await redis.keys() == []


async def test_a_profile_that_is_erased_while_it_is_being_made_is_not_kept(redis, predictor):
    await profiles.expect(redis, "Ann")
    await profiles.erase(redis, "ANN")
    request = ProfileRequest(player="ann", games=GAMES, keep=True)
    assert (await profile(WorkerContext(redis, predictor), request.model_dump_json().encode())).games == 2
    assert await redis.keys() == []
