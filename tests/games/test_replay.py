import asyncio

import pytest

from games.classics import classic_games
from games.formats.reader import ReadError, Skipped
from games.replay import replay


async def replayed(games, sent=None, **options):
    sent = [] if sent is None else sent

    async def send(game):
        sent.append(game)
        await asyncio.sleep(0)

    await replay(games, send, speed=1e6, **options)
    return sent


async def test_every_state_of_every_game_several_at_a_time():
    games, in_play, most = classic_games(), set(), 0

    async def send(game):
        nonlocal most
        sent.append(game)
        (in_play.discard if game.finished else in_play.add)(game.id)
        most = max(most, len(in_play))
        if most == 3:
            all_begun.set()
        await all_begun.wait()

    sent, all_begun = [], asyncio.Event()
    assert await replay(games, send, speed=1e6, at_once=3) == len(games)
    assert most == 3
    for game in games:
        assert [it for it in sent if it.id == game.id] == [game.cut(ply) for ply in range(len(game.moves) + 1)]


async def test_games_without_ids_and_copies_get_ids_of_their_own():
    first, second = (game.model_copy(update={"id": ""}) for game in classic_games()[:2])
    ids = [game.id for game in await replayed([first, second, first]) if game.finished]
    assert len(set(ids)) == 3
    assert (await replayed([second]))[0].id in ids


async def test_a_game_that_may_be_running_is_not_replayed(caplog):
    assert await replayed([classic_games()[0].cut(20), Skipped(2, "illegal move 3. Ke3")]) == []
    assert "game 1: it may still be running" in caplog.text
    assert "game 2: illegal move 3. Ke3" in caplog.text


async def test_games_in_play_are_finished_when_the_file_turns_out_damaged():
    def games():
        yield classic_games()[0]
        raise ReadError("damaged")

    sent = []
    with pytest.raises(ReadError):
        await replayed(games(), sent)
    assert sent[-1].finished
