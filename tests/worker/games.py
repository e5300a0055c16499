"""Games and messages, good and bad, to put through the queue."""

from itertools import product

import chess
import numpy as np

from games.game import Game
from insight.live.records import unpack
from models.inference.checkpoints import checkpoint
from models.inference.self_check import MIN_COSINE
from store.keys import game_key
from store.live import queue
from store.live.messages import GameUpdate


def random_moves(chance, plies):
    board = chess.Board()
    while len(board.move_stack) < plies and (legal := list(board.legal_moves)):
        board.push(chance.choice(legal))
    return tuple(move.uci() for move in board.move_stack)


async def send_bad_messages(redis):
    """Every kind of bad message, in each lane of every shard."""
    ids = {queue.shard_of(id): id for id in (f"bad{number}" for number in range(200))}
    another_games = GameUpdate(game=Game(id="other"), source="tv").model_dump_json()
    states = (b"\xff not JSON", b"", b"[]", b'{"game": {"moves": ["e9"]}, "source": "tv"}', another_games)
    pipe = redis.pipeline()
    for (shard, id), lane in product(ids.items(), queue.Lane):
        stream = queue.stream_key(shard, lane)
        pipe.xadd(stream, {"nonsense": "1"}).xadd(stream, {"game": b"\xff"}).xadd(stream, {"game": "unheard-of"})
        for number, state in enumerate(states):
            pipe.hset(game_key(f"{id}-{number}"), "next", state)
            pipe.xadd(stream, {"game": f"{id}-{number}"}).xadd(stream, {"game": f"{id}-{number}"})
        for number, moves in enumerate((("e2e4", "e9"), ("e2e4 e7e5",), ("",))):
            game = Game.model_construct(id=f"{id}-moves{number}", moves=moves)
            pipe.hset(game_key(game.id), "next", GameUpdate(game=game, source="tv").model_dump_json())
            pipe.xadd(stream, {"game": game.id})
    await pipe.execute()
    await queue.submit_many(redis, [Game(id=id, moves=("e2e4", "e2e4")) for id in ids.values()], "tv", behind=0)


def assert_same_records(records, expected):
    """To 1e-4. A rank may differ at a near tie, and so the probabilities are compared instead."""
    assert len(records) == len(expected)
    for (mover, legal), (true_mover, true_legal) in zip(map(unpack, records), map(unpack, expected), strict=True):
        assert mover.moves == true_mover.moves
        assert legal.codes.tolist() == true_legal.codes.tolist()
        ours = np.hstack([mover.p, mover.tally, mover.vector, legal.probs, legal.by_rating.ravel()])
        true = true_mover.p, true_mover.tally, true_mover.vector, true_legal.probs, true_legal.by_rating.ravel()
        np.testing.assert_allclose(ours, np.hstack(true), rtol=1e-4, atol=1e-4)


def assert_same_styles(records, expected):
    """Brief or full records have the style vector of each checkpoint."""
    assert len(records) == len(expected)
    for (mover, _), (true_mover, _) in zip(map(unpack, records[1:]), map(unpack, expected[1:]), strict=True):
        if checkpoint(true_mover.moves) == true_mover.moves:
            assert mover.moves == true_mover.moves
            assert mover.vector @ true_mover.vector > MIN_COSINE
