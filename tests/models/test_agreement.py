"""Every way of running the networks agrees with float32 on the CPU, in what a person sees."""

import copy
from dataclasses import replace

import chess
import numpy as np
import pytest
import torch

from games.classics import classic_games
from games.game import Game, Side
from insight.live.records import unpack
from insight.live.step import LiveEngine, analyse
from models.features.game_arrays import GameArrays
from models.inference import self_check, staging
from models.inference.devices import DeviceConfig
from models.inference.predictor import Predictor
from models.inference.self_check import MAX_PROB_GAP, MIN_COSINE, Precision
from models.nets.dense import ONEDNN
from models.nets.int8_resnet import Int8ResNet
from models.nets.move_net import Positions
from tests.models.made_games import random_game
from tests.worker.games import assert_same_records, assert_same_styles

CPU = DeviceConfig.on(torch.device("cpu"))
STAGED = replace(CPU, steps=(64, 2048), feeders=3)  # all that an accelerator's path does, but on the CPU
GAMES = [classic_games()[-1].model_copy(update={"id": "classic"}), random_game(1, 70, id="random"), Game(id="new")]


@pytest.fixture(scope="module")
def exact(predictor):
    return predictor if predictor.device_config == CPU else Predictor.load(device_config=CPU)


@pytest.fixture(scope="module")
def expected(exact):
    return analyse(exact, GAMES)


def brief_records(predictor):
    return [update.records for update in LiveEngine(predictor, brief=True).step(GAMES)]


@pytest.mark.skipif(not ONEDNN, reason="this processor computes only in float32")
@pytest.mark.parametrize("precision", [Precision(True, True), Precision(True, False), Precision(False, True)])
def test_each_lower_precision_keeps_the_style_vectors(exact, expected, precision, monkeypatch):
    if precision.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("this processor has no bfloat16")
    monkeypatch.setattr("insight.live.step.for_embeddings", lambda _: self_check.lowered(exact, precision))
    for ours, theirs in zip(brief_records(exact), expected, strict=True):
        assert_same_styles(ours, theirs)


@pytest.mark.skipif(not ONEDNN, reason="this processor computes only in float32")
def test_a_lower_precision_is_used_only_if_it_agrees(exact, monkeypatch):
    assert self_check.for_embeddings(exact) is not exact
    monkeypatch.setattr(self_check, "CHECK_COSINE", 1.01)
    assert self_check.for_embeddings.__wrapped__(exact) is exact


@pytest.mark.skipif(not ONEDNN, reason="this processor computes only in float32")
def test_the_shipped_weights_run_in_the_fastest_precision(exact):
    assert isinstance(self_check.for_embeddings(exact).move_net.resnet, Int8ResNet)


def test_first_moves_are_read_in_full_precision_among_any_others(exact, expected):
    firsts = [Game(id=move.uci(), moves=(move.uci(), "g8f6")) for move in chess.Board().legal_moves]
    engine = LiveEngine(exact, brief=True)
    engine.step([GAMES[0].cut(7), *firsts[:5]])
    later, *updates = engine.step([GAMES[0].cut(10), *(game.model_copy(update={"id": game.id * 2}) for game in firsts)])
    assert_same_styles(later.records, expected[0][later.first : 11])
    for update, records in zip(updates, analyse(exact, firsts), strict=True):
        for ours, theirs in zip(update.records[1:], records[1:], strict=True):
            assert unpack(ours)[0].vector @ unpack(theirs)[0].vector > 0.9999


def test_the_shipped_weights_run_as_graphs(exact):
    assert self_check.in_graphs(exact).device_config.traced
    assert self_check.in_graphs(self_check.for_embeddings(exact)).device_config.traced


def test_graphs_give_the_same_records_at_every_size(exact):
    mate = Game(moves=("f2f3", "e7e5", "g2g4", "d8h4"))
    wholes = [mate, *(random_game(seed, 4) for seed in range(39))]
    expected = analyse(exact, wholes)
    for count in (1, 2, 7, 3, 8, 31, 40, 1):
        engine, games = LiveEngine(exact), [it.model_copy(update={"id": str(n)}) for n, it in enumerate(wholes[:count])]
        steps = [engine.step([game.cut(ply) for game in games]) for ply in range(5)]
        for updates, records in zip(zip(*steps, strict=True), expected, strict=False):
            assert_same_records([record for update in updates for record in update.records], records)


def test_a_graph_that_keeps_its_first_size_is_not_used(exact):
    net = copy.deepcopy(exact.move_net)
    net.facts.register_forward_hook(lambda _layer, _inputs, output: output[: len(output)])
    assert not self_check.in_graphs(replace(exact, move_net=net)).device_config.traced


def test_without_tracing_the_networks_still_run(exact, expected, monkeypatch):
    monkeypatch.delattr(torch.jit, "trace")
    fresh = replace(exact, move_net=copy.deepcopy(exact.move_net))
    assert not self_check.in_graphs(fresh).device_config.traced
    assert_same_records(LiveEngine(fresh).step(GAMES)[0].records, expected[0])


def test_an_accelerators_path_gives_the_same_records(exact, expected):
    staged = replace(exact, device_config=STAGED)
    assert self_check.checked(staged) is staged
    for full, brief, theirs in zip(analyse(staged, GAMES), brief_records(staged), expected, strict=True):
        assert_same_records(full, theirs)
        assert_same_styles(brief, theirs)


def test_an_accelerator_gets_one_buffer_with_few_shapes():
    arrays, plies = GameArrays.of(GAMES[1:2]), np.arange(70)
    positions, sent = staging.staged(STAGED, arrays, 0 * plies, plies, plies)
    alone = Positions.at(arrays, 0 * plies, plies)
    for name, array in vars(alone).items():
        assert np.array_equal(getattr(positions, name), array)
    assert len({tensor.untyped_storage().data_ptr() for tensor in sent}) == 1
    rows = 2048 if len(alone.codes) <= 2048 else 4096
    assert [len(tensor) for tensor in sent] == [128, 128, rows, rows, rows, 70]


@pytest.mark.parametrize(
    ("fault", "said"),
    [(lambda x: x.flip(0), "results differ"), (lambda x: x * np.nan, "results differ"), (lambda x: x[:, :2], "size")],
)
def test_a_faulty_accelerator_is_named_and_the_cpu_is_used(exact, caplog, fault, said):
    net = copy.deepcopy(exact.move_net)
    net.facts.register_forward_hook(lambda _layer, _inputs, output: fault(output))
    assert self_check.checked(replace(exact, move_net=net, device_config=STAGED)).device_config == CPU
    assert "failed its self-check" in caplog.text
    assert said in caplog.text


@pytest.mark.skipif(DeviceConfig.best().device.type == "cpu", reason="there is no GPU")
def test_the_gpu_agrees_with_the_cpu(predictor, exact, expected):
    assert self_check.checked(predictor) is predictor
    for ours, theirs in zip(brief_records(predictor), expected, strict=True):
        assert_same_styles(ours, theirs)
    games = classic_games()
    for ours, theirs in zip(predictor.game_probs(games), exact.game_probs(games), strict=True):
        assert ours == [pytest.approx(probs, abs=MAX_PROB_GAP) for probs in theirs]
    sides = [Side(game, 0) for game in games]
    assert (predictor.game_vectors(sides) * exact.game_vectors(sides)).sum(1).min() > MIN_COSINE
