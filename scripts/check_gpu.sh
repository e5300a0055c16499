#!/usr/bin/env bash
# On a machine with a GPU: tests that it agrees with the CPU, then runs the benchmark. Arguments go to `plyprint bench`.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/install.sh
install_programs
install_package dev
"$VENV/bin/python" -c 'import sys, torch; torch.cuda.is_available() or sys.exit("PyTorch finds no CUDA device.")'
"$VENV/bin/python" -m pytest -q tests/models/test_agreement.py tests/insight/test_live.py
PLYPRINT_DEVICE=cuda exec "$VENV/bin/python" -m plyprint bench --games 10000 "$@"
