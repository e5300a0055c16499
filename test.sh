#!/usr/bin/env bash
# Installs what is missing, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/install.sh
unset PLYPRINT_REDIS_URL # the tests start a Redis of their own
install_programs
install_package dev
install_test_tools
"$VENV/bin/python" -c "from models.features.warm_up import warm_up; warm_up()" # once, rather than in every process
# Three processes, as many tests wait on clocks and sockets. In the folders' order, the slow files start early.
exec "$VENV/bin/python" -m pytest -n 3 --dist loadfile --no-loadscope-reorder "$@"
