#!/usr/bin/env bash
# Runs tests on the lowest version of each library that pyproject.toml allows. Arguments go to pytest.
# PyTorch is left as it is installed: PyPI has its older versions only with gigabytes of CUDA.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/install.sh
lowest=$(cd "$VENV" && pwd)/lowest

pins=$("$VENV/bin/python" -c '
import tomllib
for needed in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]:
    if not needed.startswith("torch"):
        print(needed.replace(">=", "==", 1))')
if [ "$pins" != "$(cat "$lowest/pins.txt" 2>/dev/null)" ]; then
    rm -rf "$lowest"
    pip_install -q --no-compile --no-warn-conflicts --only-binary numpy,scipy,numba --target "$lowest" -r <(echo "$pins")
    echo "$pins" >"$lowest/pins.txt"
fi

[ $# -gt 0 ] || set -- tests/plyprint/test_libraries.py
# Another Numba must not overwrite the compiled code that the usual one has cached.
export PYTHONPATH=$lowest XDG_CACHE_HOME=$lowest/cache
exec "$VENV/bin/python" -m pytest -q --disable-plugin-autoload -p asyncio "$@" # newer libraries register plugins
