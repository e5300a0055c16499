"""What breaks first on a library that is too old. scripts/check_lowest.sh runs it on the lowest that we allow."""

import importlib
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from plyprint import cli

ROOT = Path(__file__).parents[2]


def commands(command, words=()):
    yield words
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, (*words, name))


@pytest.mark.parametrize("words", list(commands(get_command(cli.app))), ids=" ".join)
def test_every_command_has_help(words):
    result = CliRunner().invoke(cli.app, [*words, "--help"], catch_exceptions=False)
    assert result.exit_code == 0 and "Usage" in result.output


def test_every_module_can_be_imported():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
    files = [file for package in packages for file in (ROOT / package).rglob("*.py") if not file.stem.startswith("__")]
    assert len(files) > 100
    for file in files:
        importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
