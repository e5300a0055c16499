import pytest

from games.classics import classic_games
from games.errors import UserError
from games.game import Player
from insight.calls import ProfileRequest
from store import scrub
from store.people import enrolment, profiles
from worker.calls.profiles import embed_enrolled, profile
from worker.context import WorkerContext

GAMES = [game.model_copy(update={"white": Player(name="Ann")}) for game in classic_games()[:2]]


async def ask(context, games):
    return await profile(context, ProfileRequest(player="ann", games=games, games_asked=60))


async def test_a_running_game_never_enters_a_profile(redis, predictor):
    context = WorkerContext(redis, predictor)
    assert await ask(context, [GAMES[0], GAMES[1].cut(20)]) == await ask(context, GAMES[:1])
    with pytest.raises(UserError, match="no finished games"):
        await ask(context, [GAMES[1].cut(20)])


async def test_enrolment_keeps_a_profile_and_new_weights_embed_it_again(redis, predictor):
    context = WorkerContext(redis, predictor)
    assert not await enrolment.enrol(redis, "Ann")
    await ask(context, GAMES)
    (name,) = await redis.keys("*:profile:*")
    assert await redis.ttl(name) > 0 and await enrolment.enrol(redis, "ANN")

    stored = await profiles.load(redis, "Ann")
    await profiles.save(redis, stored.model_copy(update={"weights": "older", "vector": [1.0]}))
    await embed_enrolled(context)
    (entry,) = await enrolment.entries(redis)
    assert entry.weights == predictor.weights_id and entry.vector == pytest.approx(stored.vector, abs=1e-4)
    assert await redis.ttl(name) == -1

    await enrolment.withdraw(redis, "Ann")
    assert await redis.ttl(name) > 0
    await profiles.erase(redis, "Ann")
    await profiles.save(redis, stored)
    assert set(await redis.keys()) == {profiles.ERASED.encode(), scrub.MARKS.encode()}


async def test_a_profile_that_is_erased_while_it_is_being_made_is_not_kept(redis, predictor):
    await profiles.erase(redis, "ANN")
    request = ProfileRequest(player="ann", games=GAMES, games_asked=60)
    assert (await profile(WorkerContext(redis, predictor), request)).games == 2
    assert set(await redis.keys()) == {profiles.ERASED.encode(), scrub.MARKS.encode()}
