"""run.sh, with programs that only note how they were called."""

import os
import subprocess
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "run.sh"


def run_sh(folder, machine, translated=0):
    """Return how it ended, and the arguments of each call of the environment's Python."""
    (folder / "bin").mkdir()
    (calls := folder / "calls").touch()
    scripts = {
        "uname": f'[ "$1" = -sm ] && echo "{machine}" || echo {machine.split()[0]}',
        "sysctl": f"echo {translated}",
        "python": f'echo "$*" >>"{calls}"; [ "$3" != show ]',
    }
    for name in (*scripts, "pip", "plyprint", "redis-server", "stockfish"):
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{scripts.get(name, '')}\n")
        (folder / "bin" / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "PLYPRINT_VENV": str(folder)}
    done = subprocess.run([RUN], env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done, calls.read_text().splitlines()


@pytest.mark.parametrize(("translated", "words"), [(0, "cannot run on an Intel Mac"), (1, "arch -arm64")])
def test_an_intel_mac_is_told_before_anything_is_installed(tmp_path, translated, words):
    done, calls = run_sh(tmp_path, "Darwin x86_64", translated)
    assert (done.returncode, calls) == (1, []) and words in done.stderr


@pytest.mark.parametrize("machine", ["Linux x86_64", "Darwin arm64"])
def test_pip_is_upgraded_first(tmp_path, machine):
    done, calls = run_sh(tmp_path, machine)
    assert done.returncode == 0, done.stderr
    assert calls[0].endswith("--upgrade pip") and calls[-1].endswith("-e .")
