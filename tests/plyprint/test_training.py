"""The commands that make and measure weights, on a made-up league whose players each favour one kind of piece."""

import json
import re
import socket
import subprocess
import sys
import zlib
from itertools import chain, count, islice

import pytest
import torch
from typer.testing import CliRunner

from fairplay.calibration.calibration import CalibrationError
from games.errors import UserError
from models.inference.devices import DeviceConfig
from models.nets.weights_file import load_weights
from models.training import loop
from plyprint.cli import app
from tests.models.made_games import league, write_pgn


def names(number, held_out):
    return list(islice((f"p{n}" for n in count() if (zlib.crc32(f"p{n}".encode()) % 8 == 0) == held_out), number))


def plyprint(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def losses(result):
    return [float(loss) for loss in re.findall(r": loss ([\d.]+)", result.stderr)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_pgn(folder / "online-train.pgn", chain(league(names(4, False), 21, 40), league(names(3, True), 21, 40)))
    write_pgn(folder / "masters-train.pgn", league(["Ada Knight", "Bo Bishop", "Cy Rook"], 52, 40, site="otb"))
    write_pgn(folder / "online-test.pgn", league(["t1", "t2"], 42, 40))
    (folder / "test-players.json").write_text(json.dumps({"online": ["t1", "t2"]}))
    return folder


def tiny(corpus, out, steps):
    return (
        "train",
        "moves",
        corpus / "online-train.pgn",
        "--out",
        out,
        "--size",
        "tiny",
        "--batch",
        32,
        "--steps",
        steps,
    )


def test_train_rebuild_and_eval(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("plyprint.evaluation.models.policy.ENGINE_MOVES", 50)
    out, files = tmp_path / "weights", sorted(corpus.glob("*-train*"))
    moves = losses(plyprint(*tiny(corpus, out, 80)))
    assert moves[-1] < moves[0]
    style = losses(plyprint("train", "style", *files, "--out", out, "--steps", 30, "--games", 6))
    assert style[-1] < style[0] / 2
    where = corpus, "--weights", out, "--work", out / "work"
    with pytest.raises(UserError, match=r"has no identify\.safetensors"):
        plyprint("eval", *where)
    with pytest.raises(CalibrationError, match="needs 20 rated players"):
        plyprint("rebuild", *where)
    assert sorted(path.name for path in out.glob("*.safetensors")) == ["moves.safetensors", "style.safetensors"]
    assert "a gallery of 3 masters" in plyprint("rebuild", *where, "--no-fair-play").stdout
    figures = [json.loads(line) for line in plyprint("eval", *where, "--json").stdout.splitlines()]
    assert all(figure["low"] - 1e-6 <= figure["value"] <= figure["high"] + 1e-6 for figure in figures)
    found = {(figure["section"], figure["name"]): figure for figure in figures}
    assert found["Online, k=0, 20 + 20 games", "Top-1 from moves"]["of"] == "2 players, 9 candidates"
    assert found["Move odds", "Change in log-loss with a taste from 20 games, online players"]["value"] < 0


def test_rebuild_never_writes_into_the_package(corpus):
    with pytest.raises(UserError, match="never overwritten"):
        plyprint("rebuild", corpus)


def test_an_interrupted_run_ends_where_an_unbroken_one_does(corpus, tmp_path, monkeypatch):
    plyprint(*tiny(corpus, tmp_path / "whole", 12))
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        pace = loop.lr_schedule
        patch.setattr(loop, "lr_schedule", lambda step, *rest: 1 / 0 if step == 5 else pace(step, *rest))
        plyprint(*tiny(corpus, tmp_path / "broken", 12))
    assert "resuming at step 5" in plyprint(*tiny(corpus, tmp_path / "broken", 12)).stderr
    whole, broken = (load_weights(tmp_path / run / "moves.safetensors")[1] for run in ("whole", "broken"))
    torch.testing.assert_close(whole, broken, atol=2e-3, rtol=0)
    with pytest.raises(UserError, match="other games or settings"):
        plyprint(*tiny(corpus, tmp_path / "broken", 20), "--seed", 1)


def test_a_run_that_diverges_stops_and_keeps_its_last_sound_checkpoint(corpus, tmp_path, monkeypatch):
    plyprint(*tiny(corpus, tmp_path, 4))
    before = {path: path.read_bytes() for path in (tmp_path / "moves.safetensors", tmp_path / "work/moves.checkpoint")}
    monkeypatch.setattr(loop, "lr_schedule", lambda *_: 3000)
    with pytest.raises(UserError, match="has diverged"):
        plyprint(*tiny(corpus, tmp_path, 50))
    assert {path: path.read_bytes() for path in before} == before


def test_a_last_step_with_a_sound_loss_and_no_finite_gradient_is_not_saved(tmp_path):
    net = torch.nn.Linear(1, 1)
    run, optimisers = loop.Run(DeviceConfig.on(torch.device("cpu")), tmp_path, 1), [torch.optim.SGD(net.parameters())]
    with pytest.raises(UserError, match="has diverged"):
        loop.fit(run, "root", "", net, optimisers, lambda _: (), lambda: (0 * net.weight).sqrt().sum(), str)
    assert not list(tmp_path.iterdir())


def test_a_snapshot_alone_carries_a_run_to_another_machine(corpus, tmp_path):
    snapshot = "--snapshot", tmp_path / "run.snapshot"
    plyprint(*tiny(corpus, tmp_path / "here", 12), *snapshot)
    assert "step 6: validation" in plyprint(*tiny(corpus, tmp_path / "there", 12), *snapshot).stderr
    here, there = (load_weights(tmp_path / run / "moves.safetensors")[1] for run in ("here", "there"))
    torch.testing.assert_close(here, there, atol=0, rtol=0)
    plyprint(*tiny(corpus, tmp_path / "there", 14), *snapshot)
    assert "resuming at step 14" in plyprint(*tiny(corpus, tmp_path / "here", 15), *snapshot).stderr


def test_two_processes_under_torchrun(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYPRINT_DEVICE", "cpu")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"--master-addr=127.0.0.1 --master-port={free.getsockname()[1]}".split()
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address, "-m", "plyprint"
    result = subprocess.run(
        [*torchrun, *map(str, tiny(corpus, tmp_path, 60))], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    assert "2 × cpu" in result.stderr
    assert losses(result)[-1] < losses(result)[0]
    assert load_weights(tmp_path / "moves.safetensors")[0]["shape"]["width"] == 32


def test_the_papers_model_learns(corpus, tmp_path):
    options = "--model", "paper-small", "--players", 3, "--games", 3, "--steps", 50
    seen = losses(plyprint("train", "style", corpus / "online-train.pgn", "--out", tmp_path, *options))
    assert sum(seen[-3:]) < 0.7 * sum(seen[:3])


def test_too_few_players_and_bad_games_are_named(tmp_path):
    games = write_pgn(tmp_path / "few.pgn", league(["Ann"], 2))
    with pytest.raises(UserError, match="two players with 8 games"):
        plyprint("train", "style", games, "--out", tmp_path)
    with games.open("a") as file:
        file.write('[White "Bob"]\n\n1. e4 e5 2. Ke3 1-0\n')
    result = plyprint("train", "moves", games, "--out", tmp_path, "--size", "tiny", "--batch", 8, "--steps", 1)
    assert "game 3: illegal move 2. Ke3" in result.stderr
