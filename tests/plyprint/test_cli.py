import json
import subprocess
import sys

import pytest

from games.errors import UserError
from plyprint import cli
from plyprint.settings import Settings
from tests.plyprint.running import run


def test_help_loads_nothing_heavy():
    heavy = {"torch", "numba", "numpy", "scipy", "aiohttp", "redis", "chess"}
    script = "import sys, plyprint.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not heavy & set(loaded)


def ending(monkeypatch, action):
    monkeypatch.setattr(cli, "app", action)
    with pytest.raises(SystemExit) as ended:
        cli.main()
    return ended.value.code


def test_a_bad_setting_is_named_as_the_user_wrote_it(monkeypatch):
    monkeypatch.setenv("PLYPRINT_METRICS_PORT", "ninety")
    assert ending(monkeypatch, Settings).startswith("plyprint: PLYPRINT_METRICS_PORT: Input should be a valid integer")


def test_a_users_error_in_a_task_group_is_one_line_and_a_bug_is_not_hidden(monkeypatch):
    def fail(*errors):
        raise ExceptionGroup("parts", [ExceptionGroup("inner", list(errors))])

    assert ending(monkeypatch, lambda: fail(UserError("no such\x1b thing"))) == "plyprint: no such  thing"
    with pytest.raises(ExceptionGroup):
        ending(monkeypatch, lambda: fail(UserError(), KeyError()))
    with pytest.raises(ValueError, match="invalid literal"):
        ending(monkeypatch, lambda: int("a bug"))


def test_logs_can_be_json(monkeypatch):
    monkeypatch.setenv("PLYPRINT_LOG_FORMAT", "json")
    script = """
import logging
from plyprint.cli import service
async def work(): logging.getLogger("part").warning("a %s", "line\\nbreak", extra={"game": "g1"})
service.run(work())
"""
    line = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr)
    assert line.pop("timestamp")
    assert line == {"level": "WARNING", "logger": "part", "message": "a line\nbreak", "game": "g1"}


def test_the_benchmark_gives_every_figure():
    result = run("bench", "--json", "--games", 12, "--watched", 3, "--seconds", 0.3)
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    for name in ("pipeline_moves_per_s", "model_moves_per_s", "baseline_moves_per_s", "p99_ms", "late_over_early_cost"):
        assert figures[name] > 0
