import asyncio
import sys
from collections import Counter
from random import Random

import chess
import numpy as np
import pytest
from chess.engine import Limit
from hypothesis import given
from hypothesis import strategies as st

from insight.play import engine as engine_module
from insight.play.chooser import CLUB_RATING, Skill, choose, next_move
from insight.play.engine import AsyncStockfish
from insight.play.fallback import fallback_move
from insight.play.pace import MIN_RESERVE, Clock
from insight.play.turn import STRONGEST, WEAKEST, PolicyRequest, Preference
from plyprint.evaluation.bot import matches
from plyprint.evaluation.bot.player import OfflineBot

QUEEN_ATTACKED = "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R b KQkq - 0 3"


@pytest.fixture
async def engine():
    async with AsyncStockfish() as engine:
        yield engine


def favouring(board, **odds):
    return {move.uci(): odds.get(move.uci(), 1e-5) for move in board.legal_moves}


@pytest.fixture
def policy():
    """It always wants 1.e4, and keeps the requests in `asked`."""

    async def answer(request):
        answer.asked.append(request)
        return favouring(chess.Board(), e2e4=1)

    answer.asked = []
    return answer


async def choices(board, odds, rating, engine, times=20):
    rng = Random(1)
    return Counter([(await choose(board, odds, rating, engine, rng)).move.uci() for _ in range(times)])


async def test_sound_moves_are_drawn_by_their_odds(engine):
    board = chess.Board()
    drawn = await choices(board, favouring(board, e2e4=0.7, d2d4=0.3), WEAKEST, engine, 200)
    assert set(drawn) == {"e2e4", "d2d4"}
    assert 120 < drawn["e2e4"] < 175


async def test_mate_in_one_is_never_missed_at_club_level(engine):
    board = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
    assert set(await choices(board, favouring(board, e1e2=1), CLUB_RATING, engine)) == {"a1a8"}


async def test_the_veto_grows_with_the_rating(engine):
    board = chess.Board(QUEEN_ATTACKED)
    odds = favouring(board, a7a6=0.9, h4e4=0.1)
    hung = [(await choices(board, odds, rating, engine, 40))["a7a6"] for rating in (WEAKEST, 2250, STRONGEST)]
    assert hung[0] > hung[1] > hung[2] == 0


async def test_a_won_ending_is_neither_repeated_nor_stalemated(engine):
    board = chess.Board("7k/8/5K2/8/8/8/8/3Q4 w - - 0 1")
    for uci in ("d1d2", "h8h7", "d2d1", "h7h8"):
        board.push_uci(uci)
    assert "d1d2" not in await choices(board, favouring(board, d1d2=1), WEAKEST, engine, 5)
    board = chess.Board("7k/8/5K2/8/8/8/8/1Q6 w - - 0 1")
    assert "b1g6" not in await choices(board, favouring(board, b1g6=1), WEAKEST, engine, 5)


@pytest.mark.parametrize(("ending", "rating"), [("queen", CLUB_RATING), *(("rook", it) for it in (CLUB_RATING, 2500))])
async def test_it_mates_a_bare_king_within_the_fifty_moves(engine, predictor, ending, rating):
    """The defender has an engine of its own, so that its searches teach the bot's nothing."""
    async with AsyncStockfish() as defender:
        player = OfflineBot(predictor, engine, Random(1))
        assert await matches.conversion(player, rating, matches.ENDINGS[ending], defender)


async def test_a_stalled_ending_is_not_valued_as_that_would_clear_the_hash_table(engine, policy):
    for plies_without_progress in (0, 30):
        board = chess.Board(f"8/8/8/4k3/8/8/8/KR6 w - - {plies_without_progress} 40")
        await next_move(board, PolicyRequest(moves=(), fen=board.fen(), rating=1500), policy, engine, Random(1))
    assert [bool(request.values) for request in policy.asked] == [True, False]


async def test_without_odds_or_time_it_still_saves_its_queen(engine):
    board = chess.Board(QUEEN_ATTACKED)
    for seconds in (None, 0):
        move = (await choose(board, None, 1500, engine, Random(1), seconds)).move
        assert move.from_square == chess.H4
    assert (await engine.lines(board, Limit(depth=4)))[0].pv[0] == "h4e4"


@pytest.mark.parametrize("fault", ["sys.exit(1)", "time.sleep(600)", "print('bestmove a1a1', flush=True)"])
async def test_a_faulty_engine_costs_no_move(tmp_path, monkeypatch, policy, fault):
    program = tmp_path / "engine"
    answers = {"uci": "uciok", "isready": "readyok"}
    program.write_text(
        f"#!{sys.executable}\nimport sys, time\nfor line in sys.stdin:\n"
        f"    if line.startswith('go'): {fault}\n    else: print({answers}.get(line.strip(), ''), flush=True)\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PLYPRINT_STOCKFISH", str(program))
    monkeypatch.setattr(engine_module, "TIMEOUT_SECONDS", 2)
    board = chess.Board()
    async with AsyncStockfish() as engine, asyncio.timeout(120):
        choice = await next_move(board, PolicyRequest(moves=(), rating=STRONGEST), policy, engine, Random(1), 1)
    assert choice.move.uci() == "e2e4"
    assert [request.values for request in policy.asked] == [None]


async def test_the_odds_are_checked_by_the_engine_unless_time_is_short(engine, predictor, policy):
    for seconds in (60, Clock(5, 60, 0).patience):
        await next_move(chess.Board(), PolicyRequest(moves=(), rating=1500), policy, engine, Random(1), seconds)
    checked, hurried = policy.asked
    assert len(checked.values) == 20 and hurried.values is None
    assert checked.probs(predictor) != hurried.probs(predictor)


@pytest.mark.parametrize("rating", [WEAKEST, STRONGEST])
async def test_a_master_plays_from_their_book_at_any_rating(engine, policy, rating):
    async def first_moves(master, among=()):
        request, rng = PolicyRequest(moves=(), rating=rating, style=master), Random(1)
        drawn = [await next_move(chess.Board(), request, policy, engine, rng, among=among) for _ in range(100)]
        return Counter(choice.move.uci() for choice in drawn)

    assert (await first_moves("Tigran Petrosian"))["e2e4"] < 20 < 80 < (await first_moves("Bobby Fischer"))["e2e4"]
    assert set(await first_moves("Tigran Petrosian", ["e2e4", "depth"])) == {"e2e4"}
    assert policy.asked == []
    board = chess.Board()
    for uci in (moves := ("a2a3", "h7h5")):
        board.push_uci(uci)
    await next_move(board, PolicyRequest(moves=moves, rating=rating, style="Bobby Fischer"), policy, engine, Random(1))
    assert len(policy.asked) == 1


def test_the_fallback_plays_whole_legal_games():
    board, rng = chess.Board(), Random(1)
    while not board.is_game_over() and board.ply() < 120:
        move = fallback_move(board, rng)
        assert board.is_legal(move)
        board.push(move)


def test_skill_never_falls_as_the_rating_rises():
    temperature, vigilance, tolerance, depth, patience = np.diff(
        [Skill.at(it) for it in range(600, 2900, 50)], axis=0
    ).T
    assert all((change >= -1e-9).all() for change in (-temperature, vigilance, -tolerance, depth, -patience))


def test_a_style_changes_the_odds_unless_other_weights_made_it(predictor):
    def odds(style):
        return PolicyRequest(moves=("e2e4",), rating=1500, style=style).probs(predictor)

    values = [0.1] * len(predictor.move_net.taste_prior)
    assert odds("Tal") != odds(None) != odds(Preference(weights=predictor.weights_id, values=values))
    assert odds(Preference(weights="older", values=values)) == odds(None)


@given(st.sampled_from([0, 15, 60, 180, 600, 3600]), st.sampled_from([0, 1, 2, 30]), st.integers(0, 1000))
def test_pauses_never_touch_the_reserve(base, increment, seed):
    left, rng = max(base, 3), Random(seed)
    for ply in range(0, 600, 2):
        left += increment - Clock(left, base, increment).pause(ply, 1, rng)
        assert left >= min(MIN_RESERVE, max(base, 3)) - 1e-9


@pytest.mark.parametrize(("base", "increment"), [(60, 0), (3, 2), (180, 0)])
def test_waiting_out_both_deadlines_on_every_move_never_loses_on_time(base, increment):
    left = base
    for _ in range(300):
        left -= 2 * Clock(left, base, increment).patience
        assert left > 1
        left += increment


def test_a_hard_move_takes_longer_than_an_obvious_one():
    clock = Clock(300, 300, 0)
    assert clock.pause(30, 0.8, Random(1)) > 3 * clock.pause(30, 0.05, Random(1))
